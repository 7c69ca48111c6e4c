//! A log's passes above the panes, and the pinned slot's way through them.

use leptos::prelude::*;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::report::counted;
use spillscope_core::engine::{Effect, FrameIndex, Journey, PassRun, Stage};
use spillscope_core::view::slot_label;

use super::{Destination, Insight};
use crate::Shared;
use crate::extend::Place;
use crate::widgets::{badge, boxed, heading, live, paragraph, select, text};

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
        let track = boxed("pass-track", vec![live(move || track(insight, &passes, current))]);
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
        let stages = |journey| stages(insight, journey, &passes, pass, slot);
        boxed("journeys", through.take(MOST_JOURNEYS).map(stages).collect())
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
fn track(insight: Insight, passes: &[PassRun], current: Option<usize>) -> Vec<AnyView> {
    let (verdicts, mut parts) = (insight.page.pass_verdicts.read(), Vec::new());
    for (index, pass) in passes.iter().enumerate() {
        let verdict = match verdicts.get(index).copied().flatten() {
            Some(Verdict::Proved) => "proved",
            Some(Verdict::Violated) => "violated",
            Some(Verdict::Unknown) => "unknown",
            None => "",
        };
        let separator = if verdict.is_empty() { "" } else { " · " };
        let title = format!("{}{}{separator}{verdict}", pass.title, suffix(pass.effect));
        let (is_current, go) =
            ((current == Some(index)).to_string(), move |_| insight.page.select_pass(index, None));
        parts.push(
            match effect(pass.effect).or_else(|| (verdict == "violated").then(|| "is violated".to_owned())) {
                Some(effect) => view! {
                    <button data-verdict=verdict title=title aria-current=is_current on:click=go>
                        <code>{pass.name.clone()}</code>" "{effect}
                    </button>
                }
                .into_any(),
                None => {
                    let class = if pass.effect == Effect::None { "idle" } else { "" };
                    view! { <i class=class title=title aria-current=is_current on:click=go></i> }.into_any()
                }
            },
        );
    }
    parts
}

/// A number other than the `pinned` one is no badge, as here it would light another slot.
fn stages(
    insight: Insight,
    journey: &Journey,
    passes: &[PassRun],
    current: usize,
    pinned: FrameIndex,
) -> AnyView {
    let stage = |Stage { pass, slot, event }: &Stage| {
        let number = if *slot == pinned {
            badge(*slot)
        } else {
            text("muted", &format!("slot {}", slot_label(*slot)))
        };
        let link = insight.link(Destination::Pass(*pass, Some(*slot)), &passes[*pass].name);
        view! { <li aria-current=(*pass == current).to_string()>{number}" "{link}" "{event.clone()}</li> }
    };
    view! { <ol>{journey.stages.iter().map(stage).collect_view()}</ol> }.into_any()
}
