//! The slot list, grouped by variable where the input names any.

use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::counted;
use spillscope_worker::Destination;
use spillscope_worker::questions::slots::{AskNextSlot, AskSlots, Entry, Role, Slot, Slots, VariableLabel};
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
            "ArrowLeft" => return page.settings.expanded.clear(),
            "ArrowRight" | "Enter" => {
                let entry = slots.get_untracked().and_then(|it| it.excerpt.get(it.pinned?).cloned());
                if let Some(Entry::Variable { label, .. }) = entry {
                    page.settings.expanded.set(label.name);
                }
                return;
            }
            _ => return,
        };
        event.prevent_default();
        page.hovered.set(None);
        page.ask(AskNextSlot(distance), move |(slot, access)| match access {
            Some(access) => show_access(page, Some(access)),
            None => page.pin(slot),
        });
    };
    let held =
        Signal::derive(move || slots.get().map(|slots| (slots.excerpt.count, slots.excerpt.positions())));
    let entries = scroller
        .lines("presentation", held, move |position| view! { <ListEntry page slots position /> }.into_any());
    let is_unknown = Memo::new(move |_| page.panes.read().as_ref().is_some_and(|panes| !panes.knows_slots));
    let totals = Memo::new(move |_| slots.get().map(|slots| (slots.slot_count, slots.is_grouped)));
    let header = move || match totals.get() {
        Some((count, true)) => {
            let slots = if is_unknown.get() { "some slots".to_owned() } else { counted(count, "slot") };
            vec![
                heading("Values"),
                text("muted", &format!("in {slots}")),
                text("spacer", ""),
                text("muted", "Cost"),
            ]
        }
        _ if is_unknown.get() => vec![heading("Slots"), text("muted", "unknown")],
        totals => {
            vec![heading("Slots"), text("muted", &totals.map(|it| it.0.to_string()).unwrap_or_default())]
        }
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
    let label = move || match totals.get() {
        Some(totals) if !is_unknown.get() => counted(totals.0, "slot"),
        _ => "Unknown slots".to_owned(),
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

/// Goes to an access, and pins its slot.
fn show_access(page: Page, access: Option<Destination>) {
    if let Some(access) = access {
        page.settings.value.clear();
        page.settings.pinned.set(access.slot().map(FrameIndex));
        page.go(access);
    }
}

#[component]
fn ListEntry(page: Page, slots: Answer<Slots>, position: Memo<usize>) -> impl IntoView {
    let drawn = Memo::new(move |_| {
        let (slots, position) = (slots.get()?, position.get());
        let entry = slots.excerpt.get(position)?.clone();
        let is_pinned = match &entry {
            Entry::Slot(slot, Role::Alone) => page.settings.pinned.get() == Some(slot.index),
            _ => slots.pinned == Some(position),
        };
        Some((position, is_pinned, entry))
    });
    move || {
        let (position, is_pinned, entry) = drawn.get()?;
        let id = format!("slot-{position}");
        Some(match entry {
            Entry::Slot(slot, role) => slot_entry(page, id, is_pinned, slot, role),
            Entry::Variable { label, usage, is_expanded } => {
                let (parts, title) = (name_and_cost(&label), format!("{}: {usage}", label.name));
                let click = move |_| {
                    page.settings.expanded.set((!is_expanded).then(|| label.name.clone()));
                    if !is_expanded {
                        show_access(page, label.access.clone());
                    }
                };
                view! {
                    <div class="variable" role="option" id=id title=title aria-selected=is_pinned.to_string() data-expanded=is_expanded on:click=click>
                        {parts}
                        {text("muted", &usage)}
                    </div>
                }
                .into_any()
            }
        })
    }
}

fn slot_entry(page: Page, id: String, is_pinned: bool, slot: Slot, role: Role) -> AnyView {
    let Slot { index, operand, holds, location, size, usage } = slot;
    let accesses = || {
        let holds = holds.clone().map(|holds| view! { <code class="holds">{holds}</code>" · " });
        view! { <span class="muted accesses">{holds}{usage.clone()}</span> }.into_any()
    };
    let plain = || vec![text("mono", &location), text("muted", &size), accesses()];
    let (class, title, parts, access) = match role {
        Role::Alone => ("slot", operand, plain(), None),
        Role::Member(access) => ("slot member", operand, plain(), access),
        Role::Whole(label) => {
            let mut parts = name_and_cost(&label);
            parts.push(accesses());
            ("slot", format!("{}: {size} in {operand} {location}", label.name), parts, label.access)
        }
    };
    // The click goes on to the page, which pins the slot or lets it go.
    let click = move |_| {
        if let Some(access) = access.clone()
            && !is_pinned
        {
            page.settings.pinned.clear();
            page.go(access);
        }
    };
    view! {
        <div class=class role="option" id=id title=title aria-selected=is_pinned.to_string() data-frame-index=index.0 on:click=click>
            {badge(index)}
            {parts}
        </div>
    }
    .into_any()
}

fn name_and_cost(label: &VariableLabel) -> Vec<AnyView> {
    let (cost, share) = label.cost.clone();
    let name = if label.is_named {
        text("name", &label.name)
    } else {
        text("name described", label.name.trim_start_matches("value "))
    };
    vec![name, view! { <span class="cost" style=format!("--share:{share}%")>{cost}</span> }.into_any()]
}
