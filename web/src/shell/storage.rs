//! The dock's first tab: the lane grid and the frame map.

use leptos::prelude::*;
use spillscope_core::view::storage::PictureWidth;
use spillscope_worker::questions::slots::{AskStorage, Storage};

use crate::widgets::{Picture, boxed, paragraph};
use crate::{Page, Panel, dom};

pub fn install(page: Page) {
    let measure = || match window().inner_width().ok().and_then(|width| width.as_f64()) {
        Some(..560.0) => PictureWidth::Phone,
        _ => PictureWidth::Wide,
    };
    let room = RwSignal::new(measure());
    dom::listen(&window(), "resize", move |_: web_sys::Event| room.set(measure()));

    let draw = |storage: &Storage| {
        let picture = storage.drawing.clone().map(|drawing| view! { <Picture drawing /> }.into_any());
        picture.into_iter().chain(storage.remark.iter().map(|remark| paragraph("muted", remark))).collect()
    };
    page.add_panel(
        Panel::Storage,
        || true,
        move || boxed("storage", vec![page.draw(move || AskStorage(room.get()), draw)]),
    );
}
