//! The dock's first tab: the lane grid and the frame map.

use leptos::prelude::*;
use spillscope_core::view::drawing::storage;
use spillscope_core::view::storage::{PictureWidth, shelves};

use crate::widgets::{Picture, boxed, paragraph};
use crate::{Page, Panel, dom};

pub fn install(page: Page) {
    let measure = || match window().inner_width().ok().and_then(|width| width.as_f64()) {
        Some(..560.0) => PictureWidth::Phone,
        _ => PictureWidth::Wide,
    };
    let room = RwSignal::new(measure());
    dom::listen(&window(), "resize", move |_: web_sys::Event| room.set(measure()));

    // Most steps of a lowering place nothing, and leave the picture as it is.
    let picture = Memo::new(move |_| {
        let shelves = shelves(&page.view.get()?.slots, room.get());
        (!shelves.is_empty()).then(|| storage(&shelves, room.get()))
    });
    let draw = move || {
        let picture = picture.get().map(|drawing| view! { <Picture drawing /> }.into_any());
        let nothing = || paragraph("muted", "No slot has a known lane, register or offset here.");
        boxed("storage", vec![picture.unwrap_or_else(nothing)])
    };
    page.add_panel(Panel::Storage, || true, draw);
}
