//! Under the panes: tabs of pictures and tables, and why the selected row is there.

use leptos::prelude::*;

use crate::extend::{PanelEntry, Place};
use crate::widgets::{badge, boxed, fresh, heading, live, paragraph, text, toggle};
use crate::{Page, Panel};

pub fn view(page: Page) -> AnyView {
    let entries = move || -> Vec<PanelEntry> { page.extensions.read_value().panels.clone() };
    let offered = Memo::new(move |_| {
        let mut offered: Vec<Panel> =
            entries().iter().filter(|it| (it.offered)()).map(|it| it.panel).collect();
        offered.sort();
        offered
    });
    let open = Memo::new(move |_| {
        let offered = offered.read();
        let wanted = page.settings.panel.get().filter(|wanted| offered.contains(wanted));
        wanted.or(offered.first().copied()).unwrap_or(Panel::Storage)
    });
    let (chosen, tall) = (page.settings.panel, page.settings.tall);

    let tabs = move || {
        let tab = |panels: &[Panel]| {
            let (first, tab) = (panels[0], panels[0].tab());
            toggle(tab.name(), "", move || open.get().tab() == tab, move || chosen.set(first))
        };
        offered.get().chunk_by(|a, b| a.tab() == b.tab()).map(tab).collect()
    };
    let siblings = move || {
        let tab = open.get().tab();
        let mut panels = offered.get();
        panels.retain(|panel| panel.tab() == tab);
        let switch = |&panel: &Panel| {
            toggle(panel.label(), "", move || open.get() == panel, move || chosen.set(panel))
        };
        if panels == [tab] {
            Vec::new()
        } else {
            vec![boxed("segmented", panels.iter().map(switch).collect())]
        }
    };
    let header = vec![
        boxed("tabs", vec![live(tabs)]),
        live(siblings),
        text("spacer", ""),
        toggle("Enlarge", "Give this part more of the window", move || tall.get(), move || tall.toggle()),
    ];
    let panel = move || {
        let panel = open.get();
        vec![live(move || entries().iter().filter(|it| it.panel == panel).map(|it| (it.draw)()).collect())]
    };
    view! {
        <div class=move || if tall.get() { "dock tall" } else { "dock" }>
            <section class="panels" aria-label="Pictures and tables">
                {boxed("pane-header", header)}
                <div class="panel" tabindex="0" role="group" aria-label=move || open.get().name()>{fresh(panel)}</div>
            </section>
            <section class="inspector" aria-label="Why">
                {boxed("pane-header", vec![heading("Why"), text("spacer", ""), page.parts(Place::InspectorHeader)])}
                <div class="panel" tabindex="0">
                    {page.parts(Place::InspectorLead)}
                    <div class="reasons" aria-live="polite">{live(move || explanation(page))}</div>
                    {page.parts(Place::Inspector)}
                </div>
            </section>
        </div>
    }
    .into_any()
}

fn explanation(page: Page) -> Vec<AnyView> {
    let Some(selection) = page.selection.get() else { return Vec::new() };
    let mut parts = Vec::new();
    for (index, sentence) in selection.sentences.iter().enumerate() {
        parts.push(match index {
            0 => {
                boxed("sentence", selection.slot.map(badge).into_iter().chain([text("", sentence)]).collect())
            }
            _ => paragraph("muted", sentence),
        });
    }
    parts.extend(selection.exact.iter().map(|exact| paragraph("mono exact", exact)));
    parts
}
