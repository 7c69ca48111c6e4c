//! The dock's first tab: the lane grid and the frame map.

use leptos::prelude::*;
use spillscope_core::view::storage::{shelves, svg};

use crate::Page;
use crate::widgets::paragraph;

pub fn install(page: Page) {
    page.add_tab(
        "Storage",
        || true,
        move || {
            let shelves = page.view.get().map(|view| shelves(&view.slots)).unwrap_or_default();
            if shelves.is_empty() {
                return paragraph("empty", "No slot has a lane, a register or an offset here.");
            }
            view! { <div class="storage" inner_html=svg(&shelves)></div> }.into_any()
        },
    );
}
