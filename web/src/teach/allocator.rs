//! The Allocator tab: one step's sentence and picture, and the student's say in who is spilled.

use leptos::prelude::*;
use spillscope_core::teach::course::settings;
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::steps::{AllocatorStep, Overrule, StepEvent, VictimChoice};
use spillscope_core::teach::{Algorithm, AllocatedFunction, Options};
use web_sys::MouseEvent;

use super::drawing;
use super::lab::Lab;
use super::stepper::stepper;
use crate::dom;
use crate::widgets::{boxed, button, live, paragraph, select, text, toggle};

pub fn view(lab: &'static Lab) -> AnyView {
    let range = Memo::new(move |_| {
        let range = |allocated: &AllocatedFunction| {
            let last = allocated.steps.len() - 1;
            (
                lab.page
                    .settings
                    .decision
                    .get()
                    .map_or_else(|| allocated.next_decisive_step(0), |step: usize| step.min(last)),
                0,
                last,
            )
        };
        lab.with_allocated(range).unwrap_or_default()
    });
    let index = move || range.get().0;
    let step = Memo::new(move |_| lab.with_allocated(|allocated| allocated.steps.get(index()).cloned())?);
    let go = Callback::new(move |step: usize| {
        lab.page.settings.decision.set(step);
        lab.page.settings.edge.clear();
    });
    Effect::new(move || lab.step_line.set(step.read().as_ref().and_then(|step| step.line)));
    on_cleanup(move || lab.step_line.set(None));

    let next_victim = move || {
        let next = untrack(|| lab.with_allocated(|allocated| allocated.next_decisive_step(index() + 1)));
        next.into_iter().for_each(|next| go.run(next));
    };
    let place = move || {
        let rounds = lab.with_allocated(|allocated| allocated.rounds.len()).unwrap_or(1);
        let round = step
            .read()
            .as_ref()
            .filter(|_| rounds > 1)
            .map(|step| format!(", round {}/{rounds}", step.round + 1));
        vec![text(
            "place muted",
            &format!("Step {}/{}{}", index() + 1, range.get().2 + 1, round.unwrap_or_default()),
        )]
    };
    let picture = move || {
        let picture = lab.with_allocated(|allocated| Picture::new(allocated, index()));
        Some(picture?.draw(lab.page.settings.edge.get()))
    };
    let click = move |event: MouseEvent| {
        if let Some(edge) = dom::closest(&event, "[data-edge]") {
            show_edge(lab, untrack(index), dom::number_attribute(&edge, "data-edge"));
        }
    };
    let bar = vec![
        stepper("Step", range, go),
        live(place),
        button("Next victim", "outlined", next_victim),
        edges(lab, range),
    ];
    view! {
        <div class="allocator" on:click=click>
            <div class="narration">
                {boxed("inline", bar)}
                <div class="step-story" aria-live="polite">{live(move || story(lab, index(), step.read().as_ref()))}</div>
                {live(move || comparison(lab))}
            </div>
            {drawing("Picture of this step", picture)}
        </div>
    }
    .into_any()
}

fn story(lab: &'static Lab, index: usize, step: Option<&AllocatorStep>) -> Vec<AnyView> {
    let sentence = |text: &str| vec![paragraph("sentence", text)];
    let Some(step) = step else {
        return sentence(&lab.error.get().map(|error| error.to_string()).unwrap_or_default());
    };
    let cause = lab.current.get().zip(lab.page.settings.edge.get());
    if let Some((_, cause)) =
        cause.and_then(|(current, edge)| current.allocation.explain_edge(lab.function.get(), index, edge))
    {
        return sentence(&cause);
    }
    let line = step.line.map(|line| format!("Line {line}. ")).unwrap_or_default();
    let mut parts = sentence(&format!("{line}{}", step.event));
    if let StepEvent::Victim(choice) = &step.event {
        let mut candidates = vec![text("muted", "Choose the victim:")];
        for (position, candidate) in choice.candidates.iter().enumerate() {
            let (label, is_chosen) =
                (format!("{} · {}", candidate.value, candidate.score), position == choice.chosen);
            let choice = choice.clone();
            candidates.push(toggle(
                &label,
                "",
                move || is_chosen,
                move || untrack(|| overrule(lab, index, &choice, position)),
            ));
        }
        parts.push(boxed("inline candidates", candidates));
    }
    parts
}

/// Makes the candidate at `position` the victim. The first is the allocator's own.
fn overrule(lab: &Lab, step: usize, choice: &VictimChoice, position: usize) {
    let (function, decision, mut overrules) =
        (lab.function.get(), choice.decision, lab.options.get().overrules);
    // Later choices will be other ones now.
    overrules.retain(|other| other.function != function || other.decision < decision);
    let victim = choice.candidates.get(position).filter(|_| position > 0);
    overrules.extend(victim.map(|victim| Overrule { function, decision, victim: victim.value.to_string() }));
    lab.change(settings::OVERRULES, &settings::spell_overrules(&overrules));
    lab.forget_position();
    lab.page.settings.decision.set(step);
}

/// Once the allocator is overruled, what its own choices would have cost.
fn comparison(lab: &'static Lab) -> Vec<AnyView> {
    let Some(current) = lab.current.get().filter(|current| !current.options.overrules.is_empty()) else {
        return Vec::new();
    };
    let Ok(own) =
        current.allocation.compiled.allocate(&Options { overrules: Vec::new(), ..current.options.clone() })
    else {
        return Vec::new();
    };
    let costs = format!("Left alone, {}. ", lab.traffic(&own));
    vec![boxed("overruled", vec![text("", &costs), button("Undo", "outlined", move || lab.start_over())])]
}

/// The keyboard's way to an edge. There may be hundreds, so they are listed only while the list is in use.
fn edges(lab: &'static Lab, range: Memo<(usize, usize, usize)>) -> AnyView {
    let in_use = RwSignal::new(false);
    let has_graph = Memo::new(move |_| lab.options.read().algorithm == Algorithm::GraphColoring);
    let list = move || {
        if !has_graph.get() {
            return Vec::new();
        }
        let listed = |allocated: &AllocatedFunction| edge_names(Picture::new(allocated, range.get().0));
        let shown = (in_use.get() || lab.page.settings.edge.get().is_some())
            .then(|| lab.with_allocated(listed))
            .flatten();
        let edges = shown.into_iter().flatten().enumerate().map(|(index, name)| (index.to_string(), name));
        let options = [(String::new(), "Why an edge?".to_owned())].into_iter().chain(edges).collect();
        vec![select(
            "Edge to explain",
            options,
            &lab.page.settings.edge.get().map(|edge| edge.to_string()).unwrap_or_default(),
            move |edge| show_edge(lab, range.get_untracked().0, edge.parse().ok()),
        )]
    };
    view! {
        <div on:focusin=move |_| in_use.set(true) on:pointerdown=move |_| in_use.set(true) on:focusout=move |_| in_use.set(false)>
            {live(list)}
        </div>
    }
    .into_any()
}

fn edge_names(picture: Picture) -> Vec<String> {
    let Picture::Graph(graph) = picture else { return Vec::new() };
    graph
        .edges
        .iter()
        .map(|edge| edge.ends.map(|end| graph.nodes.shown[end].names[0].as_str()).join(" – "))
        .collect()
}

fn show_edge(lab: &'static Lab, step: usize, edge: Option<usize>) {
    lab.page.settings.edge.set(edge);
    let cause = untrack(|| lab.current.get()?.allocation.explain_edge(lab.function.get(), step, edge?));
    if let Some((line, _)) = cause {
        lab.step_line.set(Some(line));
        lab.reveal_line(line);
    }
}
