//! The lowering, decision by decision: the panes and the storage picture fill in as it goes.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_core::engine::Change;

use super::timeline::timeline;
use crate::Page;
use crate::extend::Place;
use crate::widgets::paragraph;

pub fn install(page: Page) {
    let count = move || {
        page.shown.get().filter(|shown| !shown.is_lone()).map_or(0, |shown| shown.trace.decisions.len())
    };
    let position =
        Signal::derive(move || (page.settings.step.get().unwrap_or(usize::MAX).min(count()), count()));
    // Other work or another function gets a new timeline, which stops the old one's play.
    let subject = Memo::new(move |_| (count() > 0).then(|| (page.opened_count.get(), page.function.get())));
    page.add(Place::InspectorHeader, move || {
        subject.get().map(|_| timeline("Lowering", position, Arc::new(move |step| go(page, step)))).into_any()
    });
    page.add(Place::Inspector, move || sentence(page));
}

fn go(page: Page, step: usize) {
    let Some(shown) = page.shown.get_untracked() else { return };
    let decisions = &shown.trace.decisions;
    page.settings.step.set((step < decisions.len()).then_some(step));
    page.settings.selected.clear();
    let latest = step.checked_sub(1).and_then(|index| decisions.get(index));
    let instruction = latest
        .and_then(|it| it.cause.instruction.or_else(|| it.changes.iter().find_map(Change::instruction)));
    instruction.into_iter().for_each(|id| page.reveal(id));
}

/// The latest decision, where no selected row stands for it.
fn sentence(page: Page) -> AnyView {
    let sentence = || {
        let (step, shown) =
            (page.settings.step.get().filter(|_| page.settings.selected.get().is_none())?, page.shown.get()?);
        Some(match step.checked_sub(1) {
            Some(index) => format!("Step {step}. {}", shown.trace.decisions.get(index)?.reason),
            None => "Nothing is lowered yet.".to_owned(),
        })
    };
    sentence().map_or(().into_any(), |sentence| paragraph("sentence latest-decision", &sentence))
}
