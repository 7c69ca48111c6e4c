//! What each pane shows, and the switches for how.

use leptos::prelude::*;
use spillscope_worker::Choices;
use spillscope_worker::questions::outline::Panes;

use crate::Page;
use crate::extend::Place;
use crate::widgets::{boxed, button, heading, live, select, text, toggle};

pub fn view(page: Page) -> AnyView {
    let Choices { swapped, assembly, shows_mir, .. } = page.settings;
    let is_pair = Memo::new(move |_| page.outline.is(|outline| outline.is_pair));
    let swap = move || {
        is_pair.get().then(|| {
            button("Swap", "", move || {
                swapped.toggle();
                page.forget_position();
            })
        })
    };
    let exact = move || {
        let switch = |label, on| {
            toggle(
                label,
                "Copying always gives the exact text",
                move || page.settings.exact.get() == on,
                move || page.settings.exact.set(on),
            )
        };
        boxed("segmented", vec![switch("Compact", false), switch("Exact", true)])
    };
    let before = move || {
        let Some(panes) = page.panes.get().filter(|panes| !panes.is_lone) else { return Vec::new() };
        let title = &panes.titles[0];
        let mut parts = vec![
            heading("Before"),
            text("muted", &if title.is_empty() { page.title() } else { title.clone() }),
        ];
        parts.extend(swap());
        parts.extend([text("spacer", ""), exact()]);
        vec![boxed("pane-header before", parts)]
    };
    let after = move || {
        let Some(panes) = page.panes.get() else { return Vec::new() };
        let mut parts = vec![
            heading(if panes.is_lone { "Listing" } else { "After" }),
            stage(page, &panes),
            text("spacer", ""),
        ];
        if panes.prefers_assembly {
            parts.push(toggle("Assembly", "", move || !shows_mir.get(), move || shows_mir.toggle()));
        } else if panes.has_assembly {
            parts.push(toggle("Assembly", "", move || assembly.get(), move || assembly.toggle()));
        }
        if panes.is_lone {
            parts.extend(swap());
            parts.push(exact());
        }
        parts
    };
    boxed(
        "listing-header",
        vec![live(before), boxed("pane-header after", vec![live(after), page.parts(Place::AfterHeader)])],
    )
}

/// The passes that made the After pane, as a choice where others can follow.
fn stage(page: Page, panes: &Panes) -> AnyView {
    if !panes.titles[1].is_empty() {
        text("muted", &panes.titles[1])
    } else if panes.stages.len() < 2 || page.settings.is_program.get() {
        text("muted", &panes.stage.1)
    } else {
        select("Stage", panes.stages.clone(), &panes.stage.0, move |passes| {
            page.settings.pass.set(passes);
            page.settings.step.clear();
        })
    }
}
