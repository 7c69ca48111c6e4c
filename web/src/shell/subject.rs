//! Which function is shown, and for which target.

use leptos::prelude::*;
use spillscope_core::engine::{Document, Kind, Setting, SettingOrigin, targets};

use crate::extend::Place;
use crate::names::{readable, short};
use crate::settings::Choices;
use crate::widgets::{boxed, field, heading, item, live, menu, paragraph, select, text};
use crate::{Choice, Page};

/// More matches than this are left for the search to narrow.
const MOST_LISTED: usize = 100;

pub fn function_menu(page: Page) -> AnyView {
    let query = RwSignal::new(String::new());
    // Counting reads every function, so it waits until the menu is opened.
    let ranked = Memo::new(move |_| {
        let document = page.document.read();
        let Some(document) = document.as_ref() else { return Vec::new() };
        let names = &document.names;
        let mut ranked: Vec<_> = (0..names.len())
            .map(|index| (document.spill_count(index).value(), index, names[index].to_string()))
            .collect();
        ranked.sort_by_key(|(spills, ..)| std::cmp::Reverse(*spills));
        ranked
    });
    let matches = move || {
        let (query, current, ranked) = (query.get().to_ascii_lowercase(), page.function.get(), ranked.read());
        // A mangled name has the words of the readable one, but not its punctuation.
        let has_words =
            |name: String| query.split([' ', ':', '<', '>', '(', ')', ',']).all(|word| name.contains(word));
        let found: Vec<_> = ranked.iter().filter(|(.., name)| has_words(name.to_ascii_lowercase())).collect();
        let mut items =
            vec![boxed("field label", vec![text("", "Function"), text("", "Spill instructions")])];
        for &&(spills, index, ref name) in found.iter().take(MOST_LISTED) {
            let class = if current == Some(index) { "split mono current" } else { "split mono" };
            let spills = spills.map_or("unknown".to_owned(), |count| count.to_string());
            items.push(item(class, &readable(name), &spills, move || page.select_function(index)));
        }
        match found.len() {
            0 => items.push(paragraph("muted", "No function has that in its name.")),
            count if count > MOST_LISTED => {
                items.push(paragraph("muted", &format!("and {} more", count - MOST_LISTED)))
            }
            _ => {}
        }
        items
    };
    let name = move || match (page.document.read().as_ref(), page.function.get()) {
        (Some(document), Some(index)) => document.names.get(index).cloned(),
        _ => page.original.get().map(|shown| shown.trace.after.name().to_owned()),
    };
    menu(
        "function-button",
        move || match name() {
            None => "No function".to_owned(),
            Some(name) if name.is_empty() => "(unnamed)".to_owned(),
            Some(name) => short(&name),
        },
        move || {
            query.set(String::new());
            let search = view! {
                <input type="search" aria-label="Find a function" placeholder="Find a function" on:input=move |event| query.set(event_target_value(&event)) />
            };
            vec![search.into_any(), live(matches)]
        },
    )
}

pub fn target_menu(page: Page) -> AnyView {
    let Choices { target, cpu, features, relocation_model: relocation, pass, strategy, .. } = page.settings;
    let label = move || {
        let Some(shown) = page.original.get() else { return "Target".to_owned() };
        let (settings, summary) = (shown.settings(), shown.target_summary());
        let assumed = [&settings.triple, &settings.cpu]
            .iter()
            .any(|setting| setting.origin == SettingOrigin::Assumed && !setting.value.is_empty());
        match summary {
            _ if summary.is_empty() => "Unknown target".to_owned(),
            _ if assumed => summary + " (assumed)",
            _ => summary,
        }
    };
    let content = move || {
        let shown = page.original.get();
        let settings = shown.as_ref().map(|shown| shown.settings());
        let settings = settings.as_ref();
        let pick = |name,
                    choice: Choice<Option<String>>,
                    automatic: String,
                    options: Vec<(&str, &str)>,
                    dependents: Vec<Choice<Option<String>>>| {
            let options = [("", &*automatic)]
                .into_iter()
                .chain(options)
                .map(|(value, text)| (value.to_owned(), text.to_owned()));
            let choose = move |value: String| {
                choice.set((!value.is_empty()).then_some(value));
                dependents.iter().for_each(Choice::clear);
                page.settings.step.clear();
            };
            field(name, select(name, options.collect(), &choice.get().unwrap_or_default(), choose))
        };
        let kind = page.document.read().as_ref().map(Document::kind);
        let mut parts = Vec::new();
        if kind == Some(Kind::Trace) {
            parts.push(paragraph("muted", "An exported trace keeps the settings that it was made with."));
        } else if kind == Some(Kind::Assembly) {
            parts.push(paragraph("muted", "Assembly shows its own target."));
        } else {
            let targets = targets().map(|target| (target.name, target.title)).collect();
            let found = automatic(settings.map(|settings| &settings.triple));
            parts.push(pick("Target", target, found, targets, vec![cpu, features, pass, strategy]));
        }
        if let Some(settings) =
            settings.filter(|settings| settings.depends_on_processor && kind != Some(Kind::Trace))
            && let Some(about) = settings.about
        {
            let same = |names: &[&'static str]| names.iter().map(|&name| (name, name)).collect();
            if !about.cpus.is_empty() {
                parts.push(pick(
                    "Processor",
                    cpu,
                    automatic(Some(&settings.cpu)),
                    same(about.cpus),
                    Vec::new(),
                ));
            }
            if !about.features.is_empty() {
                let options = about.features.iter().map(|&(label, value)| (value, label)).collect();
                parts.push(pick("Features", features, automatic(None), options, Vec::new()));
            }
            if page.document.read().as_ref().is_some_and(Document::is_ours_to_lower)
                && !about.passes.is_empty()
            {
                let models = same(&["static", "pic", "dynamic-no-pic"]);
                parts.push(pick(
                    "Relocation",
                    relocation,
                    automatic(Some(&settings.relocation_model)),
                    models,
                    Vec::new(),
                ));
                let passes = about.passes.iter().map(|pass| (pass.name, pass.name)).collect();
                parts.push(pick("Pass", pass, automatic(None), passes, Vec::new()));
            }
        }
        parts.insert(0, heading("Settings"));
        parts.push(page.parts(Place::TargetMenu));
        let lowered_by = shown
            .as_ref()
            .filter(|shown| !shown.passes().is_empty())
            .and_then(|shown| shown.settings().about);
        parts.extend(
            lowered_by
                .map(|target| paragraph("muted", &format!("Lowered by the rules of {}.", target.rules))),
        );
        parts
    };
    menu("target-button", label, content)
}

/// What a setting is when the user leaves it alone, and where that comes from.
fn automatic(setting: Option<&Setting>) -> String {
    match setting.filter(|setting| !setting.value.is_empty()).map(|setting| (&setting.value, setting.origin))
    {
        Some((value, SettingOrigin::RunLine)) => format!("{value} (RUN line)"),
        Some((value, SettingOrigin::Module)) => format!("{value} (from the file)"),
        Some((value, SettingOrigin::Assumed)) => format!("{value} (assumed)"),
        Some((_, SettingOrigin::Option)) | None => "As the file says".to_owned(),
    }
}
