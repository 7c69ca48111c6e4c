//! The slot list.

use leptos::prelude::*;
use spillscope_core::view::counted;
use web_sys::KeyboardEvent;

use crate::Page;
use crate::widgets::{Scroller, badge, boxed, heading, live, paragraph, text};

pub fn view(page: Page) -> AnyView {
    let count = Signal::derive(move || page.view.get().map_or(0, |view| view.slots.len()));
    let scroller = Scroller::new(count);
    let pinned_position = move || {
        let pinned = page.settings.pinned.get()?;
        page.view.get_untracked()?.slots.iter().position(|slot| slot.object.index == pinned)
    };
    Effect::new(move || pinned_position().into_iter().for_each(|position| scroller.show(position)));

    let key = move |event: KeyboardEvent| {
        let position = match (event.key().as_str(), untrack(pinned_position)) {
            ("ArrowDown" | "ArrowUp", None) => 0,
            ("ArrowDown", Some(position)) => position + 1,
            ("ArrowUp", Some(position)) => position.saturating_sub(1),
            _ => return,
        };
        event.prevent_default();
        if let Some(slot) =
            page.view.get_untracked().and_then(|view| Some(view.slots.get(position)?.object.index))
        {
            page.hovered.set(None);
            page.pin(slot);
        }
    };
    let entries =
        scroller.lines("presentation", move |position| view! { <Entry page position /> }.into_any());
    let is_unknown = Memo::new(move |_| page.view.get().is_some_and(|view| !view.shown.knows_slots()));
    let header = move || {
        let count = if is_unknown.get() { "unknown".to_owned() } else { count.get().to_string() };
        vec![heading("Slots"), text("muted", &count)]
    };
    let none = move || {
        if is_unknown.get() {
            vec![paragraph("muted", "This file does not say which of its accesses are spills.")]
        } else if count.get() == 0 && page.view.read().is_some() {
            vec![paragraph("muted", "This function keeps nothing in a stack slot.")]
        } else {
            Vec::new()
        }
    };
    let label =
        move || if is_unknown.get() { "Unknown slots".to_owned() } else { counted(count.get(), "slot") };
    view! {
        <section class="side slots" aria-label="Slots">
            {boxed("pane-header", vec![live(header)])}
            {live(none)}
            <div
                class="scroller"
                node_ref=scroller.node
                role="listbox"
                tabindex="0"
                aria-label=label
                aria-activedescendant=move || pinned_position().filter(|at| scroller.window.get().contains(at)).map(|at| format!("slot-{at}"))
                on:keydown=key
            >
                {entries}
            </div>
        </section>
    }
    .into_any()
}

#[component]
fn Entry(page: Page, position: Memo<usize>) -> impl IntoView {
    let entry = Memo::new(move |_| {
        let (position, view) = (position.get(), page.view.get()?);
        let slot = view.slots.get(position)?;
        let (index, texts) =
            (slot.object.index, [slot.object.operand(), slot.location(), slot.size(), slot.usage()]);
        Some((position, index, page.settings.pinned.get() == Some(index), texts))
    });
    move || {
        let (position, index, is_pinned, [operand, location, size, usage]) = entry.get()?;
        Some(view! {
            <div class="slot" role="option" id=format!("slot-{position}") title=operand aria-selected=is_pinned.to_string() data-frame-index=index.0>
                {badge(index)}
                <span class="mono">{location}</span>
                <span class="muted">{size}</span>
                <span class="muted accesses">{usage}</span>
            </div>
        })
    }
}
