//! A log's passes above the panes, and the pinned slot's way through them.

use std::fmt::Write;

use leptos::prelude::*;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::report::counted;
use spillscope_core::engine::{Effect, FrameIndex, Journey, PassRun, Stage};
use spillscope_core::view::slot_label;
use spillscope_draw::{badge, escape};

use super::Insight;
use super::html::link;
use crate::Shared;
use crate::extend::Place;
use crate::widgets::{boxed, heading, live, paragraph, select};

/// Colouring can put many slots in one.
const MOST_JOURNEYS: usize = 6;

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    let current = Memo::new(move |_| page.original.get()?.log_pass());
    let journeys =
        Memo::new(move |_| Some(Shared::new(page.document.read().as_ref()?.journeys(page.function.get()?))));

    page.add(Place::Banner, move || {
        let passes = page.passes.get();
        if passes.len() < 2 {
            return ().into_any();
        }
        // A dump that cannot be read shows nothing, and the timeline is the way on from it.
        let current = current.get().or_else(|| page.settings.log_pass.get());
        let option = |(index, pass): (usize, &PassRun)| {
            (index.to_string(), format!("{}. {}{}", index + 1, pass.name, suffix(pass.effect)))
        };
        let options = passes.iter().enumerate().map(option).collect();
        let choose =
            move |index: String| index.parse().into_iter().for_each(|index| page.select_pass(index, None));
        let picker = select("Pass", options, &current.unwrap_or(0).to_string(), choose);
        let track = live(move || {
            vec![insight.html("pass-track", track(&passes, &page.pass_verdicts.read(), current))]
        });
        boxed("timeline", vec![heading("Passes"), picker, track])
    });

    page.add(Place::Inspector, move || {
        let passes = page.passes.get();
        let Some(pass) = current.get().filter(|_| passes.len() > 1) else { return ().into_any() };
        let Some(slot) = page.settings.pinned.get() else {
            return paragraph("muted", "Click a slot to follow it through the passes.");
        };
        let journeys = journeys.get();
        let through = journeys.iter().flat_map(|all| all.iter()).filter(|journey| journey.is_at(pass, slot));
        insight.html(
            "journeys",
            through.take(MOST_JOURNEYS).map(|journey| stages(journey, &passes, pass, slot)).collect(),
        )
    });
}

fn effect(effect: Effect) -> Option<String> {
    let (verb, slots) = match effect {
        Effect::Creates(slots) => ("creates", slots),
        Effect::Merges(slots) => ("merges away", slots),
        Effect::Lowers(slots) => ("lowers", slots),
        Effect::None | Effect::Changes => return None,
    };
    Some(format!("{verb} {}", counted(slots as usize, "slot")))
}

fn suffix(of: Effect) -> String {
    effect(of)
        .or_else(|| (of == Effect::None).then(|| "no change".to_owned()))
        .map(|words| format!(" · {words}"))
        .unwrap_or_default()
}

/// A chip for each pass that concerns slots or is violated, and a tick for each other, which the drop-down
/// also reaches.
fn track(passes: &[PassRun], verdicts: &[Option<Verdict>], current: Option<usize>) -> String {
    let mut html = String::new();
    for (index, pass) in passes.iter().enumerate() {
        let verdict = match verdicts.get(index).copied().flatten() {
            Some(Verdict::Proved) => "proved",
            Some(Verdict::Violated) => "violated",
            Some(Verdict::Unknown) => "unknown",
            None => "",
        };
        let separator = if verdict.is_empty() { "" } else { " · " };
        let title = escape(&format!("{}{}{separator}{verdict}", pass.title, suffix(pass.effect)));
        let attributes = format!(
            r#"data-pass="{index}" data-verdict="{verdict}" title="{title}" aria-current="{}""#,
            current == Some(index)
        );
        _ = match effect(pass.effect).or_else(|| (verdict == "violated").then(|| "is violated".to_owned())) {
            Some(effect) => {
                write!(html, "<button {attributes}><code>{}</code> {effect}</button>", escape(&pass.name))
            }
            None => write!(
                html,
                r#"<i class="{}" {attributes}></i>"#,
                if pass.effect == Effect::None { "idle" } else { "" }
            ),
        };
    }
    html
}

/// A number other than the `pinned` one is no badge, as here it would light another slot.
fn stages(journey: &Journey, passes: &[PassRun], current: usize, pinned: FrameIndex) -> String {
    let mut html = String::from("<ol>");
    for Stage { pass, slot, event } in &journey.stages {
        let attributes =
            format!(r#"data-pass="{pass}" data-slot="{}" aria-current="{}""#, slot.0, *pass == current);
        let number = if *slot == pinned {
            badge(*slot)
        } else {
            format!(r#"<span class="muted">slot {}</span>"#, slot_label(*slot))
        };
        _ = write!(html, "<li>{number} {} {}", link(&attributes, &passes[*pass].name), escape(event));
    }
    html + "</ol>"
}
