//! The page's own parts, and how they are put together.

pub mod crash;
mod dock;
pub mod export;
mod headers;
mod highlight;
mod input;
mod keys;
mod listing;
mod notices;
mod row;
pub mod share;
mod slots;
mod source;
pub mod storage;
mod subject;
mod topbar;

use leptos::html::Div;
use leptos::prelude::*;

use crate::extend::Place;
use crate::widgets::{boxed, toggle};
use crate::{Mode, Page};

pub fn view(page: Page) -> AnyView {
    let root = NodeRef::<Div>::new();
    root.on_load(move |root| {
        highlight::install(page, &root);
        input::install(page, &root);
        keys::install(page, &root);
    });
    let mode = move || match page.mode.get() {
        Mode::Normal => "normal",
        Mode::Embed => "embed",
        Mode::Present => "present",
    };

    // A narrow window has room for one column at a time.
    let showing = RwSignal::new("after");
    let switch = |(name, label)| toggle(label, "", move || showing.get() == name, move || showing.set(name));
    let switches = [("slots", "Slots"), ("before", "Before"), ("after", "After")].map(switch);

    view! {
        <div class="page" node_ref=root data-mode=mode>
            {topbar::view(page)}
            <main>
                {notices::view(page)}
                {page.parts(Place::Banner)}
                {boxed("segmented view-switch narrow-only", switches.into())}
                <div class="workbench" data-showing=move || showing.get()>
                    {vec![source::view(page), page.parts(Place::Side), slots::view(page), listing::view(page)]}
                </div>
                {dock::view(page)}
            </main>
        </div>
    }
    .into_any()
}
