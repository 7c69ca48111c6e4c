//! The dock's first tab: the lane grid and the frame map.

use leptos::prelude::*;
use spillscope_core::view::storage::{PictureWidth, shelves};
use spillscope_draw::storage::svg;

use crate::widgets::markup;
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
        (!shelves.is_empty()).then(|| svg(&shelves, room.get()))
    });
    let nothing = r#"<p class="muted">No slot has a lane, a register or an offset here.</p>"#;
    let draw = move || markup("storage", move || picture.get().unwrap_or(nothing.to_owned()));
    page.add_panel(Panel::Storage, || true, draw);
}
