//! A log's passes above the panes, and the pinned slot's way through them.

use leptos::prelude::*;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::view::slot_label;
use spillscope_worker::questions::passes::{AskJourneys, AskPasses, Pass, Passes, Stage};
use spillscope_worker::{Destination, Phrase};

use crate::Page;
use crate::extend::Place;
use crate::widgets::{badge, boxed, heading, paragraph, prose, select, text};

pub(super) fn install(page: Page) {
    page.add(Place::Banner, move || page.draw(|| AskPasses, move |passes| timeline(page, passes)));
    let journeys = move |journeys: &Vec<Vec<Stage>>| match page.settings.pinned.get() {
        None => vec![paragraph("muted", "Click a slot to follow it through the passes.")],
        Some(_) => vec![boxed("journeys", journeys.iter().map(|stages| journey(page, stages)).collect())],
    };
    page.add(Place::Inspector, move || page.draw(|| AskJourneys, journeys));
}

fn timeline(page: Page, passes: &Passes) -> Vec<AnyView> {
    if passes.all.len() < 2 {
        return Vec::new();
    }
    let option = |(index, pass): (usize, &Pass)| {
        (index.to_string(), format!("{}. {}{}", index + 1, pass.name, suffix(pass)))
    };
    let options = passes.all.iter().enumerate().map(option).collect();
    let choose =
        move |index: String| index.parse().into_iter().for_each(|index| page.select_pass(index, None));
    let picker = select("Pass", options, &passes.current.unwrap_or(0).to_string(), choose);
    let track = passes
        .all
        .iter()
        .enumerate()
        .map(|(index, pass)| stop(page, index, pass, passes.current == Some(index)));
    vec![boxed("timeline", vec![heading("Passes"), picker, boxed("pass-track", track.collect())])]
}

fn suffix(pass: &Pass) -> String {
    let words = pass.effect.as_deref().or(pass.is_idle.then_some("no change"));
    words.map(|words| format!(" · {words}")).unwrap_or_default()
}

/// A chip for a pass that concerns slots or is violated, and a tick for any other, which the drop-down also reaches.
fn stop(page: Page, index: usize, pass: &Pass, is_current: bool) -> AnyView {
    let verdict = match pass.verdict {
        Some(Verdict::Proved) => "proved",
        Some(Verdict::Violated) => "violated",
        Some(Verdict::Unknown) => "unknown",
        None => "",
    };
    let separator = if verdict.is_empty() { "" } else { " · " };
    let title = format!("{}{}{separator}{verdict}", pass.title, suffix(pass));
    let (is_current, go) = (is_current.to_string(), move |_| page.select_pass(index, None));
    match pass.effect.clone().or_else(|| (verdict == "violated").then(|| "is violated".to_owned())) {
        Some(effect) => view! {
            <button data-verdict=verdict title=title aria-current=is_current on:click=go>
                <code>{pass.name.clone()}</code>" "{effect}
            </button>
        }
        .into_any(),
        None => {
            let class = if pass.is_idle { "idle" } else { "" };
            view! { <i class=class title=title aria-current=is_current on:click=go></i> }.into_any()
        }
    }
}

/// A number other than the pinned one is no badge, as here it would light another slot.
fn journey(page: Page, stages: &[Stage]) -> AnyView {
    let stage = |stage: &Stage| {
        let number = if Some(stage.slot) == page.settings.pinned.get() {
            badge(stage.slot)
        } else {
            text("muted", &format!("slot {}", slot_label(stage.slot)))
        };
        let link = prose(
            page,
            &[Phrase::Link(Destination::Pass(stage.pass, Some(stage.slot)), stage.pass_name.clone())],
        );
        view! { <li aria-current=stage.is_current.to_string()>{number}" "{link}" "{stage.event.clone()}</li> }
    };
    view! { <ol>{stages.iter().map(stage).collect_view()}</ol> }.into_any()
}
