//! The pass timeline and the reports.

mod costs;
mod flow;
mod oddities;
mod pressure;
mod table;
mod timeline;

use leptos::prelude::*;
use spillscope_worker::questions::reports::AskHeadline;

use crate::Page;
use crate::extend::Place;
use crate::widgets::{boxed, spans};

pub fn install(page: Page) {
    timeline::install(page);
    page.add(Place::Banner, move || {
        page.draw(|| AskHeadline, move |parts| vec![boxed("headline", spans(page, parts))])
    });
    costs::install(page);
    pressure::install(page);
    flow::install(page);
    oddities::install(page);
}

/// Lessons have pictures of their own.
fn is_offered(page: Page) -> bool {
    !page.settings.is_program.get() && page.panes.read().is_some()
}
