//! The page's own parts, and how they are put together.

pub mod crash;
mod dock;
pub mod export;
mod handover;
mod headers;
mod highlight;
mod input;
mod introduction;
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

pub use self::input::choose_files;
use self::introduction::Introduction;
use crate::extend::Place;
use crate::widgets::{boxed, button, live, toggle};
use crate::{Mode, Page, dom};

pub fn view(page: Page) -> AnyView {
    let mode = move || match page.mode.get() {
        Mode::Normal => "normal",
        Mode::Embed => "embed",
        Mode::Present => "present",
    };

    // A narrow window has room for one column at a time.
    let showing = RwSignal::new("after");
    let switch =
        move |(name, label)| toggle(label, "", move || showing.get() == name, move || showing.set(name));
    let columns = Memo::new(move |_| {
        let mut columns = vec![("slots", "Slots")];
        if page.has_source.get() {
            columns.push(("source", "Source"));
        }
        if page.panes.get().is_some_and(|panes| panes.is_lone) {
            columns.push(("after", "Listing"));
        } else {
            columns.extend([("before", "Before"), ("after", "After")]);
        }
        columns
    });
    let switches = move || columns.get().into_iter().map(switch).collect();
    Effect::new(move || {
        if !columns.get().iter().any(|(name, _)| *name == showing.get_untracked()) {
            showing.set("after");
        }
    });
    let walk = |(label, forward)| button(label, "outlined", move || page.walk(forward));
    let walks = [("Previous", false), ("Next", true)].map(walk);
    // There, a slot that is pinned from the list or the dock would light rows that are out of sight.
    let bring_into_view = move |event: web_sys::MouseEvent| {
        let Some(bar) = dom::find(".narrow-only").filter(|bar| bar.offset_height() > 0) else { return };
        let is_slot = dom::closest(&event, "[data-frame-index]:not(.listing *)").is_some();
        if is_slot && page.settings.pinned.get_untracked().is_some() {
            showing.update(|showing| *showing = if *showing == "slots" { "after" } else { showing });
            bar.scroll_into_view();
        }
    };

    // An exercise may hide all that the allocator made of its program.
    let is_hidden = Memo::new(move |_| page.settings.hides_solution.get() && page.settings.is_program.get());
    let solution = move |draw: fn(Page) -> AnyView| {
        live(move || if is_hidden.get() { Vec::new() } else { vec![untrack(|| draw(page))] })
    };

    let root = NodeRef::<Div>::new();
    root.on_load(move |root| {
        highlight::install(page, &root);
        input::install(page, &root);
        keys::install(page, &root);
        // After the highlight's listener, which does the pinning.
        dom::listen(&root, "click", bring_into_view);
    });
    view! {
        <div class="page" node_ref=root data-mode=mode>
            {topbar::view(page)}
            <main>
                <Introduction page />
                {notices::view(page)}
                {page.parts(Place::Banner)}
                <div class="view-switch narrow-only">{boxed("segmented", vec![live(switches)])}{walks}</div>
                <div class="workbench" data-showing=move || showing.get()>
                    {vec![source::view(page), page.parts(Place::Side), solution(slots::view), page.parts(Place::BesidePanes), solution(listing::view)]}
                </div>
                {solution(dock::view)}
            </main>
        </div>
    }
    .into_any()
}
