//! The Allocator tab: one step's sentence and picture, and the student's say in who is spilled.

use leptos::prelude::*;
use spillscope_core::allocate::course::settings;
use spillscope_core::allocate::steps::{Choice, Event, Overrule, Step};
use spillscope_core::allocate::{Algorithm, Allocated, Options};
use web_sys::MouseEvent;

use super::drawing;
use super::lab::Lab;
use super::stepper::stepper;
use crate::dom;
use crate::widgets::{boxed, button, live, paragraph, select, text, toggle};

pub const TAB: &str = "Allocator";

pub fn view(lab: &'static Lab) -> AnyView {
    let range = Memo::new(move |_| {
        let range = |allocated: &Allocated| {
            let last = allocated.steps.len() - 1;
            (
                lab.decision.number().map_or_else(|| allocated.opening_step(), |step: usize| step.min(last)),
                0,
                last,
            )
        };
        lab.with_allocated(range).unwrap_or_default()
    });
    let index = move || range.get().0;
    let step = Memo::new(move |_| lab.with_allocated(|allocated| allocated.steps.get(index()).cloned())?);
    let go = Callback::new(move |step: usize| {
        lab.decision.set(step);
        lab.edge.clear();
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
        let algorithm = lab.options.read().algorithm;
        lab.with_allocated(|allocated| allocated.picture(algorithm, index(), lab.edge.number()))
            .unwrap_or_default()
    };
    let click = move |event: MouseEvent| {
        if let Some(edge) =
            dom::closest(&event, "[data-edge]").and_then(|edge| dom::number_attribute(&edge, "data-edge"))
        {
            show_edge(lab, untrack(index), Some(edge));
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
                <div class="step-story" aria-live="polite">{live(move || explanation(lab, index(), step.get()))}</div>
                {live(move || comparison(lab))}
            </div>
            {drawing("Picture of this step", picture)}
        </div>
    }
    .into_any()
}

fn explanation(lab: &'static Lab, index: usize, step: Option<Step>) -> Vec<AnyView> {
    let Some(step) = step else {
        return vec![paragraph(
            "sentence",
            &lab.error.get().map(|error| error.to_string()).unwrap_or_default(),
        )];
    };
    let cause = lab
        .current
        .get()
        .zip(lab.edge.number())
        .and_then(|(current, edge)| current.allocation.explain_edge(lab.function.get(), index, edge));
    if let Some((_, sentence)) = cause {
        return vec![paragraph("sentence", &sentence)];
    }
    let line = step.line.map(|line| format!("Line {line}. ")).unwrap_or_default();
    let mut parts = vec![paragraph("sentence", &format!("{line}{}", step.event))];
    if let Event::Victim(choice) = step.event {
        parts.push(candidates(lab, index, &choice));
    }
    parts
}

fn candidates(lab: &'static Lab, step: usize, choice: &Choice) -> AnyView {
    let (decision, chosen) = (choice.decision, choice.chosen);
    let mut parts = vec![text("muted", "Choose the victim:")];
    for (position, candidate) in choice.candidates.iter().enumerate() {
        let victim = candidate.value.to_string();
        let overrule = move || {
            let (function, mut overrules) = untrack(|| (lab.function.get(), lab.options.get().overrules));
            // Later choices will be other ones now.
            overrules.retain(|other| other.function != function || other.decision < decision);
            overrules.extend((position > 0).then(|| Overrule { function, decision, victim: victim.clone() }));
            lab.overrules.set(settings::spell_overrules(&overrules));
            lab.forget_position();
            lab.decision.set(step);
        };
        parts.push(toggle(
            &format!("{} · {}", candidate.value, candidate.score),
            "",
            move || position == chosen,
            overrule,
        ));
    }
    boxed("inline candidates", parts)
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
        let listed = |allocated: &Allocated| allocated.edges_shown(range.get().0);
        let shown = (in_use.get() || lab.edge.is_on()).then(|| lab.with_allocated(listed)).flatten();
        let edges = shown.into_iter().flatten().map(|(index, name)| (index.to_string(), name));
        let options = [(String::new(), "Why an edge?".to_owned())].into_iter().chain(edges).collect();
        vec![select("Edge to explain", options, &lab.edge.get().unwrap_or_default(), move |edge| {
            show_edge(lab, range.get_untracked().0, edge.parse().ok())
        })]
    };
    view! {
        <div on:focusin=move |_| in_use.set(true) on:pointerdown=move |_| in_use.set(true) on:focusout=move |_| in_use.set(false)>
            {live(list)}
        </div>
    }
    .into_any()
}

fn show_edge(lab: &'static Lab, step: usize, edge: Option<usize>) {
    lab.edge.set_or_clear(edge.map(|edge| edge.to_string()));
    let cause = untrack(|| lab.current.get()?.allocation.explain_edge(lab.function.get(), step, edge?));
    if let Some((line, _)) = cause {
        lab.step_line.set(Some(line));
        lab.reveal_line(line);
    }
}
