//! A value's life through a register allocator: its story under Why, and two pictures under Storage.

mod story;
mod tracks;

use leptos::prelude::*;
use spillscope_worker::questions::values::{AskAllocates, AskChart, AskCourse};

use crate::{Page, Panel, dom};

/// What a column of the chart needs for the number of its line, and the share of the window that the chart has.
const COLUMN_PIXELS: f64 = 52.0;
const CHART_SHARE: f64 = 0.62;
const FEWEST_COLUMNS: usize = 5;

pub fn install(page: Page) {
    story::install(page);
    let allocates = page.watch(|| Some(AskAllocates));
    let is_offered = move || allocates.get().is_some();
    page.add_panel(Panel::Life, is_offered, move || {
        page.draw(|| AskCourse, move |answer| tracks::view(page, "course", answer))
    });
    let columns = RwSignal::new(chart_columns());
    dom::listen(&window(), "resize", move |_: web_sys::Event| columns.set(chart_columns()));
    page.add_panel(Panel::Registers, is_offered, move || {
        page.draw(move || AskChart(columns.get()), move |answer| tracks::view(page, "chart", answer))
    });
}

fn chart_columns() -> usize {
    let width = window().inner_width().ok().and_then(|width| width.as_f64()).unwrap_or_default();
    ((width * CHART_SHARE / COLUMN_PIXELS) as usize).max(FEWEST_COLUMNS)
}
