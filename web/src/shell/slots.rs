//! The slot list.

use leptos::prelude::*;
use spillscope_core::view::{SlotSummary, counted};
use spillscope_draw::{badge, escape};
use web_sys::KeyboardEvent;

use crate::Page;
use crate::widgets::{Scroller, boxed, heading, live, paragraph, text};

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
    scroller.fill(Box::new(move |window| {
        let Some(view) = page.view.get() else { return Vec::new() };
        let pinned = page.settings.pinned.get();
        let entry = |position| {
            view.slots
                .get(position)
                .map(|slot: &SlotSummary| entry(slot, position, pinned == Some(slot.object.index)))
        };
        window.filter_map(entry).collect()
    }));
    let header = move || vec![heading("Slots"), text("muted", &count.get().to_string())];
    let none = move || {
        (count.get() == 0 && page.view.read().is_some())
            .then(|| paragraph("muted", "This function keeps nothing in a stack slot."))
            .into_iter()
            .collect()
    };
    view! {
        <section class="side slots" aria-label="Slots">
            {boxed("pane-header", vec![live(header)])}
            {live(none)}
            <div
                class="scroller"
                node_ref=scroller.node
                role="listbox"
                tabindex="0"
                aria-label=move || counted(count.get(), "slot")
                aria-activedescendant=move || pinned_position().filter(|at| scroller.window.get().contains(at)).map(|at| format!("slot-{at}"))
                on:keydown=key
            >
                <div role="presentation"></div>
            </div>
        </section>
    }
    .into_any()
}

fn entry(slot: &SlotSummary, position: usize, pinned: bool) -> String {
    let index = slot.object.index;
    format!(
        r#"<div class="slot" role="option" id="slot-{position}" title="{}" aria-selected="{pinned}" data-frame-index="{}">{}<span class="mono">{}</span><span class="muted">{}</span><span class="muted accesses">{}</span></div>"#,
        escape(&slot.object.operand()),
        index.0,
        badge(index),
        escape(&slot.location()),
        slot.size(),
        escape(&slot.usage()),
    )
}
