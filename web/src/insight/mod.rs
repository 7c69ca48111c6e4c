//! The pass timeline and the reports.

mod costs;
mod flow;
mod loops;
mod occupancy;
mod oddities;
mod pressure;
mod table;
mod timeline;

use leptos::prelude::*;

use crate::Page;

pub fn install(page: Page) {
    timeline::install(page);
    costs::install(page);
    pressure::install(page);
    occupancy::install(page);
    flow::install(page);
    oddities::install(page);
}

/// Lessons have pictures of their own.
fn is_offered(page: Page) -> bool {
    !page.settings.is_program.get() && page.panes.read().is_some()
}
