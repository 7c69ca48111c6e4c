//! The Allocator tab: one step's sentence and picture, and the student's say in who is spilled or taken next.

use leptos::prelude::*;
use spillscope_core::teach::Algorithm;
use spillscope_worker::questions::allocator::{AskEdges, AskStep, AskStepPicture, Candidate, Step};
use web_sys::MouseEvent;

use super::drawing;
use super::lab::Lab;
use super::stepper::stepper;
use crate::dom;
use crate::widgets::{boxed, button, live, paragraph, select, text, toggle};

pub fn view(lab: Lab) -> AnyView {
    let page = lab.page;
    let step = page.watch(|| Some(AskStep));
    let range = Memo::new(move |_| {
        let (index, last) = step.get().map_or((0, 0), |step| (step.index, step.last));
        (page.settings.decision.get().unwrap_or(index).min(last), 0, last)
    });
    let go = Callback::new(move |step: usize| {
        page.settings.decision.set(step);
        page.settings.edge.clear();
    });
    Effect::new(move || lab.step_line.set(step.get().and_then(|step| step.line)));
    on_cleanup(move || lab.step_line.set(None));

    let click = move |event: MouseEvent| {
        if let Some(edge) = dom::closest(&event, "[data-edge]") {
            show_edge(lab, dom::number_attribute(&edge, "data-edge"));
        }
    };
    let bar = vec![
        stepper("Step", range, go),
        live(move || step.get().iter().map(|step| text("place muted", &step.place)).collect()),
        button("Next victim", "outlined", move || {
            page.ask(AskStep, move |step| page.settings.decision.set(step.next_victim))
        }),
        edges(lab),
    ];
    let story = move || match step.get() {
        Some(step) => story(lab, &step),
        None => vec![paragraph("sentence", &lab.error().map(|error| error.to_string()).unwrap_or_default())],
    };
    let comparison = move || {
        let undo = || button("Undo", "outlined", move || lab.start_over());
        let costs = step.get().and_then(|step| step.left_alone.clone());
        costs.iter().map(|costs| boxed("overruled", vec![text("", costs), undo()])).collect()
    };
    view! {
        <div class="allocator" on:click=click>
            <div class="narration">
                {boxed("inline", bar)}
                {live(comparison)}
                <div class="step-story" aria-live="polite">{live(story)}</div>
            </div>
            {drawing("Picture of this step", page.watch(|| Some(AskStepPicture)))}
        </div>
    }
    .into_any()
}

fn story(lab: Lab, step: &Step) -> Vec<AnyView> {
    let mut parts = vec![paragraph("sentence", &step.sentence)];
    if !step.candidates.is_empty() {
        parts.push(candidates(lab, "Choose the victim:", &step.candidates, step.index));
    }
    if !step.next.is_empty() {
        parts.push(boxed("next-nodes", vec![candidates(lab, "Take next:", &step.next, step.index + 1)]));
    }
    parts
}

/// `index` is the step that they are for.
fn candidates(lab: Lab, prompt: &str, all: &[Candidate], index: usize) -> AnyView {
    let candidate = |Candidate { label, is_chosen, overrules, order }| {
        let choose = move || {
            lab.options
                .update(|options| (options.overrules, options.order) = (overrules.clone(), order.clone()));
            lab.forget_position();
            lab.page.settings.decision.set(index);
        };
        toggle(&label, "", move || is_chosen, choose)
    };
    boxed(
        "inline candidates",
        [text("muted", prompt)].into_iter().chain(all.iter().cloned().map(candidate)).collect(),
    )
}

/// The keyboard's way to an edge. There may be hundreds, so they are listed only while the list is in use.
fn edges(lab: Lab) -> AnyView {
    let (in_use, chosen) = (RwSignal::new(false), lab.page.settings.edge);
    let has_graph =
        Memo::new(move |_| !matches!(lab.algorithm(), Algorithm::LinearScan | Algorithm::NextUse));
    let names = lab.page.watch(move || (in_use.get() || chosen.get().is_some()).then_some(AskEdges));
    let list = move || {
        if !has_graph.get() {
            return Vec::new();
        }
        let names = names.get().map(|names| names.to_vec()).unwrap_or_default();
        let edges = names.into_iter().enumerate().map(|(index, name)| (index.to_string(), name));
        let options = [(String::new(), "Why an edge?".to_owned())].into_iter().chain(edges).collect();
        let current = chosen.get().map(|edge| edge.to_string()).unwrap_or_default();
        vec![select("Edge to explain", options, &current, move |edge| show_edge(lab, edge.parse().ok()))]
    };
    view! {
        <div on:focusin=move |_| in_use.set(true) on:pointerenter=move |_| in_use.set(true) on:focusout=move |_| in_use.set(false)>
            {live(list)}
        </div>
    }
    .into_any()
}

fn show_edge(lab: Lab, edge: Option<usize>) {
    lab.page.settings.edge.set(edge);
    if edge.is_some() {
        lab.page.ask(AskStep, move |step| step.line.into_iter().for_each(|line| lab.reveal_line(line)));
    }
}
