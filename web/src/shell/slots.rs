//! The slot list.

use leptos::prelude::*;
use spillscope_core::view::counted;
use spillscope_worker::questions::slots::{AskNextSlot, AskSlots, Slot, Slots};
use web_sys::KeyboardEvent;

use crate::widgets::{Scroller, badge, boxed, heading, live, paragraph, text};
use crate::{Answer, Page};

pub fn view(page: Page) -> AnyView {
    let scroller = Scroller::new();
    let slots = page.watch(move || Some(AskSlots(scroller.span.get())));
    let count = Memo::new(move |_| slots.get().map(|slots| slots.excerpt.count));
    let pinned = Memo::new(move |_| slots.get()?.pinned);
    Effect::new(move || {
        if let (Some(position), Some(count)) = (pinned.get(), count.get_untracked()) {
            scroller.aim(position, count);
            scroller.arrive();
        }
    });

    let key = move |event: KeyboardEvent| {
        let distance = match event.key().as_str() {
            "ArrowDown" => 1,
            "ArrowUp" => -1,
            _ => return,
        };
        event.prevent_default();
        page.hovered.set(None);
        page.ask(AskNextSlot(distance), move |slot| page.pin(slot));
    };
    let held =
        Signal::derive(move || slots.get().map(|slots| (slots.excerpt.count, slots.excerpt.positions())));
    let entries = scroller
        .lines("presentation", held, move |position| view! { <Entry page slots position /> }.into_any());
    let is_unknown = Memo::new(move |_| page.panes.read().as_ref().is_some_and(|panes| !panes.knows_slots));
    let header = move || {
        let count =
            if is_unknown.get() { Some("unknown".to_owned()) } else { count.get().map(|it| it.to_string()) };
        vec![heading("Slots"), text("muted", &count.unwrap_or_default())]
    };
    let none = move || {
        if is_unknown.get() {
            vec![paragraph("muted", "This file does not say which of its accesses are spills.")]
        } else if count.get() == Some(0) {
            vec![paragraph("muted", "This function keeps nothing in a stack slot.")]
        } else {
            Vec::new()
        }
    };
    let label = move || {
        count.get().filter(|_| !is_unknown.get()).map_or("Unknown slots".to_owned(), |it| counted(it, "slot"))
    };
    let active = move || pinned.get().filter(|at| scroller.window(count.get().unwrap_or(0)).contains(at));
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
                aria-activedescendant=move || active().map(|at| format!("slot-{at}"))
                on:keydown=key
            >
                {entries}
            </div>
        </section>
    }
    .into_any()
}

#[component]
fn Entry(page: Page, slots: Answer<Slots>, position: Memo<usize>) -> impl IntoView {
    let entry = Memo::new(move |_| {
        let slot = slots.get()?.excerpt.get(position.get())?.clone();
        Some((position.get(), page.settings.pinned.get() == Some(slot.index), slot))
    });
    move || {
        let (position, is_pinned, Slot { index, operand, location, size, usage }) = entry.get()?;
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
