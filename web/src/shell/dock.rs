//! Under the panes: tabs of pictures and tables, and why the selected row is there.

use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::Side;

use crate::Page;
use crate::extend::{Place, Tab};
use crate::widgets::{badge, boxed, fresh, heading, live, paragraph, text, toggle};

/// A row that more decisions touched shows the first of them.
const MOST_SENTENCES: usize = 6;

pub fn view(page: Page) -> AnyView {
    let tabs = move || -> Vec<Tab> { page.extensions.read_value().tabs.clone() };
    let offered = Memo::new(move |_| {
        tabs().iter().filter(|tab| (tab.offered)()).map(|tab| tab.name).collect::<Vec<_>>()
    });
    let open = Memo::new(move |_| {
        let (offered, wanted) = (offered.get(), page.tab.get());
        offered
            .iter()
            .find(|&&name| wanted.as_deref() == Some(name))
            .or(offered.first())
            .copied()
            .unwrap_or_default()
    });
    let tall = page.choice("tall");

    let tab_button =
        move |name: &'static str| toggle(name, "", move || open.get() == name, move || page.tab.set(name));
    let header = vec![
        boxed("tabs", vec![live(move || offered.get().into_iter().map(tab_button).collect())]),
        text("spacer", ""),
        toggle("Enlarge", "Give this part more of the window", move || tall.is_on(), move || tall.toggle()),
    ];
    let panel = move || {
        let name = open.get();
        vec![live(move || tabs().iter().filter(|tab| tab.name == name).map(|tab| (tab.draw)()).collect())]
    };
    view! {
        <div class=move || if tall.is_on() { "dock tall" } else { "dock" }>
            <section class="panels" aria-label="Pictures and tables">
                {boxed("pane-header", header)}
                <div class="panel" tabindex="0" role="group" aria-label=move || open.get()>{fresh(panel)}</div>
            </section>
            <section class="inspector" aria-label="Why">
                {boxed("pane-header", vec![heading("Why"), text("spacer", ""), page.parts(Place::InspectorHeader)])}
                <div class="panel" tabindex="0">
                    <div class="reasons" aria-live="polite">{live(move || explanation(page))}</div>
                    {page.parts(Place::Inspector)}
                </div>
            </section>
        </div>
    }
    .into_any()
}

fn explanation(page: Page) -> Vec<AnyView> {
    let Some(view) = page.view.get() else { return Vec::new() };
    let Some(row) = page.selected_row().filter(|row| !row.is_label()) else {
        return vec![
            paragraph("sentence", &view.summary()),
            paragraph("muted", "Select an instruction to see why it is there."),
        ];
    };
    let slot: Option<FrameIndex> = row.slots.first().copied();
    let mut sentences = view.reasons(&row);
    if sentences.is_empty() {
        sentences.push(view.describe_untouched(&row));
    }
    for placement in slot.map(|slot| view.placement_reasons(slot)).unwrap_or_default() {
        if !sentences.contains(&placement) {
            sentences.push(placement);
        }
    }
    let mut parts = Vec::new();
    for (index, sentence) in sentences.iter().take(MOST_SENTENCES).enumerate() {
        parts.push(match index {
            0 => boxed("sentence", slot.map(badge).into_iter().chain([text("", sentence)]).collect()),
            _ => paragraph("muted", sentence),
        });
    }
    parts.extend(
        view.text(&row, Side::After)
            .or(view.text(&row, Side::Before))
            .map(|exact| paragraph("mono exact", exact)),
    );
    parts
}
