//! What each pane shows, and the switches for how.

use leptos::prelude::*;
use spillscope_core::engine::{Document, Shown};

use crate::Page;
use crate::extend::Place;
use crate::settings::Choices;
use crate::widgets::{boxed, button, heading, live, select, text, toggle};

pub fn view(page: Page) -> AnyView {
    let Choices { swapped, assembly, .. } = page.settings;
    let swap = move || {
        let is_pair = page.document.read_untracked().as_ref().is_some_and(Document::is_pair);
        is_pair.then(|| {
            button("Swap", "", move || {
                swapped.toggle();
                page.forget_position();
            })
        })
    };
    // A keystroke or a slider's move gives another `Shown`, and mostly the same headers.
    let outline = Memo::new(move |_| {
        let shown = page.shown.get()?;
        let texts = (shown.titles.clone(), shown.passes().to_vec(), shown.stages());
        Some((page.opened_count.get(), texts, [shown.is_lone(), shown.has_assembly()]))
    });
    let shown = move || outline.with(|_| page.shown.get_untracked());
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
        let Some(shown) = shown().filter(|shown| !shown.is_lone()) else { return Vec::new() };
        let title = &shown.titles[0];
        let mut parts = vec![
            heading("Before"),
            text("muted", &if title.is_empty() { page.title() } else { title.clone() }),
        ];
        parts.extend(swap());
        parts.extend([text("spacer", ""), exact()]);
        vec![boxed("pane-header before", parts)]
    };
    let after = move || {
        let Some(shown) = shown() else { return Vec::new() };
        let mut parts = vec![
            heading(if shown.is_lone() { "Listing" } else { "After" }),
            stage(page, &shown),
            text("spacer", ""),
        ];
        parts.extend(
            shown
                .has_assembly()
                .then(|| toggle("Assembly", "", move || assembly.get(), move || assembly.toggle())),
        );
        if shown.is_lone() {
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
fn stage(page: Page, shown: &Shown) -> AnyView {
    let names = |passes: &[&spillscope_core::engine::Pass], separator| {
        passes.iter().map(|pass| pass.name).collect::<Vec<_>>().join(separator)
    };
    let stages = shown.stages();
    if !shown.titles[1].is_empty() {
        text("muted", &shown.titles[1])
    } else if stages.len() < 2 || page.settings.is_program.get() {
        text("muted", &names(shown.passes(), " + "))
    } else {
        let options = stages.iter().map(|stage| (names(stage, ","), names(stage, " + "))).collect();
        select("Stage", options, &names(shown.passes(), ","), move |passes| {
            page.settings.pass.set(passes);
            page.settings.step.clear();
        })
    }
}
