//! A log's passes above the panes, and the pinned slot's way through them.

use std::fmt::Write;

use leptos::prelude::*;
use spillscope_core::import::{Effect, Journey, PassRun};
use spillscope_core::mir::FrameIndex;
use spillscope_core::report::counted;
use spillscope_draw::{badge, escape};

use super::Insight;
use super::html::link;
use crate::Shared;
use crate::extend::Place;
use crate::widgets::{boxed, heading, paragraph, select};

/// Colouring can put many slots in one.
const MOST_JOURNEYS: usize = 6;

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    let current = Memo::new(move |_| page.original.get()?.pass);
    let passes =
        Memo::new(move |_| Some(Shared::new(page.document.read().as_ref()?.passes(page.function.get()?))));
    let journeys =
        Memo::new(move |_| Some(Shared::new(page.document.read().as_ref()?.journeys(page.function.get()?))));

    page.add(Place::Banner, move || {
        let Some(passes) = passes.get().filter(|passes| passes.len() > 1) else { return ().into_any() };
        // A dump that cannot be read shows nothing, and the timeline is the way on from it.
        let current = current.get().or_else(|| page.log_pass.number());
        let option = |(index, pass): (usize, &PassRun)| {
            (index.to_string(), format!("{}. {}{}", index + 1, pass.name, suffix(pass.effect)))
        };
        let options = passes.iter().enumerate().map(option).collect();
        let choose =
            move |index: String| index.parse().into_iter().for_each(|index| insight.select_pass(index));
        let picker = select("Pass", options, &current.unwrap_or(0).to_string(), choose);
        boxed(
            "timeline",
            vec![heading("Passes"), picker, insight.html("pass-track", track(&passes, current))],
        )
    });

    page.add(Place::Inspector, move || {
        let Some((pass, passes)) = current.get().zip(passes.get()).filter(|(_, passes)| passes.len() > 1)
        else {
            return ().into_any();
        };
        let Some(slot) = page.pinned.number().map(FrameIndex) else {
            return paragraph("muted", "Click a slot to follow it through the passes.");
        };
        let journeys = journeys.get();
        let through = journeys.iter().flat_map(|all| all.iter()).filter(|journey| journey.is_at(pass, slot));
        insight.html(
            "journeys",
            through.take(MOST_JOURNEYS).map(|journey| stages(journey, &passes, pass)).collect(),
        )
    });
}

impl Insight {
    pub(super) fn select_pass(self, pass: usize) {
        self.page.log_pass.set(pass);
        self.page.forget_position();
        leptos::task::spawn_local(async move {
            crate::dom::painted().await;
            self.page.reveal_selection();
        });
    }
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

/// A chip for each pass that concerns slots, and a tick for each other, which the drop-down also reaches.
fn track(passes: &[PassRun], current: Option<usize>) -> String {
    let mut html = String::new();
    for (index, pass) in passes.iter().enumerate() {
        let title = escape(&format!("{}{}", pass.title, suffix(pass.effect)));
        let attributes =
            format!(r#"data-pass="{index}" title="{title}" aria-current="{}""#, current == Some(index));
        _ = match effect(pass.effect) {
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

fn stages(journey: &Journey, passes: &[PassRun], current: usize) -> String {
    let mut html = String::from("<ol>");
    for stage in &journey.stages {
        let pass = link(
            &format!(r#"data-pass="{}" aria-current="{}""#, stage.pass, stage.pass == current),
            &passes[stage.pass].name,
        );
        _ = write!(html, "<li>{} {pass} {}", badge(stage.slot), escape(&stage.event));
    }
    html + "</ol>"
}
