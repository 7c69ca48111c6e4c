//! Which function is shown, and for which target.

use leptos::prelude::*;
use spillscope_worker::Choices;
use spillscope_worker::questions::subject::{
    AskFunctions, AskTargetMenu, Functions, TargetMenu, TargetSetting,
};

use crate::extend::Place;
use crate::widgets::{boxed, field, heading, item, live, menu, paragraph, select, text};
use crate::{Choice, Page};

pub fn function_menu(page: Page) -> AnyView {
    let label = move || match page.outline.get().map(|outline| outline.function.clone()) {
        None => "…".to_owned(),
        Some(None) => "No function".to_owned(),
        Some(Some(name)) if name.is_empty() => "(unnamed)".to_owned(),
        Some(Some(name)) => name,
    };
    menu("function-button", label, move || {
        let query = RwSignal::new(String::new());
        let search = view! {
            <input type="search" aria-label="Find a function" placeholder="Find a function" on:input=move |event| query.set(event_target_value(&event)) />
        };
        vec![
            search.into_any(),
            page.draw(move || AskFunctions(query.get()), move |found| matches(page, found)),
        ]
    })
}

fn matches(page: Page, found: &Functions) -> Vec<AnyView> {
    let mut items = vec![boxed("field label", vec![text("", "Function"), text("", "Spill instructions")])];
    for function in &found.listed {
        let class = if function.is_current { "split mono current" } else { "split mono" };
        let (spills, key) =
            (function.spills.map_or("unknown".to_owned(), |count| count.to_string()), function.key.clone());
        items.push(item(class, &function.name, &spills, move || page.select_function(key.clone())));
    }
    if found.listed.is_empty() {
        items.push(paragraph("muted", "No function has that in its name."));
    } else if found.rest > 0 {
        items.push(paragraph("muted", &format!("and {} more", found.rest)));
    }
    items
}

pub fn target_menu(page: Page) -> AnyView {
    let label =
        move || page.outline.get().and_then(|outline| outline.target.clone()).unwrap_or("Target".to_owned());
    menu("target-button", label, move || {
        let answer = page.watch(|| Some(AskTargetMenu));
        let rules = move || {
            let rules = answer.get().and_then(|menu| menu.rules.clone());
            rules
                .iter()
                .map(|rules| paragraph("muted", &format!("Lowered by the rules of {rules}.")))
                .collect()
        };
        let pickers = move || answer.get().map(|menu| pickers(page, &menu)).unwrap_or_default();
        vec![heading("Settings"), live(pickers), page.parts(Place::TargetMenu), live(rules)]
    })
}

fn pickers(page: Page, menu: &TargetMenu) -> Vec<AnyView> {
    let Choices { target, cpu, features, relocation_model, pass, strategy, .. } = page.settings;
    let mut parts = Vec::from_iter(menu.remark.iter().map(|remark| paragraph("muted", remark)));
    for (setting, options) in &menu.pickers {
        let (name, choice, dependents) = match setting {
            TargetSetting::Target => ("Target", target, vec![cpu, features, pass, strategy]),
            TargetSetting::Processor => ("Processor", cpu, Vec::new()),
            TargetSetting::Features => ("Features", features, Vec::new()),
            TargetSetting::Relocation => ("Relocation", relocation_model, Vec::new()),
            TargetSetting::Pass => ("Pass", pass, Vec::new()),
        };
        let choose = move |value: String| {
            choice.set((!value.is_empty()).then_some(value));
            dependents.iter().for_each(Choice::clear);
            page.settings.step.clear();
        };
        parts.push(field(name, select(name, options.clone(), &choice.get().unwrap_or_default(), choose)));
    }
    parts
}
