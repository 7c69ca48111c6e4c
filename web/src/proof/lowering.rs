//! The lowering, decision by decision: the panes and the storage picture fill in as it goes.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::panes::AskLowering;

use super::timeline::timeline;
use crate::Page;
use crate::extend::Place;
use crate::widgets::paragraph;

pub fn install(page: Page) {
    let lowering = page.watch(|| Some(AskLowering));
    let count = move || lowering.get().map_or(0, |lowering| lowering.decisions);
    let position =
        Signal::derive(move || (page.settings.step.get().unwrap_or(usize::MAX).min(count()), count()));
    let go = move |step: usize| {
        page.settings.step.set((step < untrack(count)).then_some(step));
        page.reveal_row(AskRow::Step);
    };
    // Other work or another function gets a new timeline, which stops the old one's play.
    let subject =
        Memo::new(move |_| (count() > 0).then(|| (page.opened_count.get(), page.settings.function.get())));
    page.add(Place::InspectorHeader, move || {
        subject.get().map(|_| timeline("Lowering", position, Arc::new(go))).into_any()
    });
    page.add(Place::Inspector, move || {
        let latest = lowering.get().and_then(|lowering| lowering.latest.clone());
        latest.map(|sentence| paragraph("sentence latest-decision", &sentence)).into_any()
    });
}
