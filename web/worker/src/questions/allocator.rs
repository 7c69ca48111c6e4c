//! One step of the allocator: its sentence and picture, and the student's say in who is spilled.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::steps::{Overrule, StepEvent, VictimChoice};
use spillscope_core::teach::{AllocatedFunction, Options};
use spillscope_core::view::drawing::Drawing;

use super::Question;
use crate::Model;

#[derive(Serialize, Deserialize)]
pub struct AskStep;

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub index: usize,
    pub last: usize,
    /// The next step at which a victim is chosen.
    pub next_victim: usize,
    /// `Step 3/20, round 1/2`.
    pub place: String,
    /// About the stressed edge, or else about the step, and the line that either concerns.
    pub sentence: String,
    pub line: Option<u32>,
    pub candidates: Vec<Candidate>,
    /// Once the allocator is overruled, what its own choices would have cost.
    pub left_alone: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub label: String,
    pub is_chosen: bool,
    /// All that make it the victim.
    pub overrules: Vec<Overrule>,
}

/// The chosen step, or else the first that decides something.
fn index(model: &Model, allocated: &AllocatedFunction) -> usize {
    let chosen = model.settings.decision.get();
    chosen.map_or_else(|| allocated.next_decisive_step(0), |step| step.min(allocated.steps.len() - 1))
}

impl Question for AskStep {
    type Answer = Step;

    fn answer(&self, model: &Model) -> Option<Step> {
        let (current, function) = (model.lab.current.get()?, model.lab.function.get());
        let allocated = current.allocation.functions.get(function)?;
        let (index, count, rounds) = (index(model, allocated), allocated.steps.len(), allocated.rounds.len());
        let taken = allocated.steps.get(index)?;
        let round = if rounds > 1 { format!(", round {}/{rounds}", taken.round + 1) } else { String::new() };
        let line = taken.line.map(|line| format!("Line {line}. ")).unwrap_or_default();
        let mut step = Step {
            index,
            last: count - 1,
            next_victim: allocated.next_decisive_step(index + 1),
            place: format!("Step {}/{count}{round}", index + 1),
            sentence: format!("{line}{}", taken.event),
            line: taken.line,
            candidates: Vec::new(),
            left_alone: model.cached(left_alone).as_deref().cloned(),
        };
        let edge = model.settings.edge.get();
        if let Some((line, cause)) =
            edge.and_then(|edge| current.allocation.explain_edge(function, index, edge))
        {
            (step.line, step.sentence) = (Some(line), cause);
        } else if let StepEvent::Victim(choice) = &taken.event {
            step.candidates = candidates(choice, function, current.options.overrules.clone());
        }
        Some(step)
    }
}

fn candidates(choice: &VictimChoice, function: usize, mut earlier: Vec<Overrule>) -> Vec<Candidate> {
    let decision = choice.decision;
    // Later choices will be other ones now.
    earlier.retain(|other| other.function != function || other.decision < decision);
    let mut candidates = Vec::new();
    for (position, candidate) in choice.candidates.iter().enumerate() {
        let mut overrules = earlier.clone();
        // The first is the allocator's own.
        if position > 0 {
            overrules.push(Overrule { function, decision, victim: candidate.value.to_string() });
        }
        let label = format!("{} · {}", candidate.value, candidate.score);
        candidates.push(Candidate { label, is_chosen: position == choice.chosen, overrules });
    }
    candidates
}

fn left_alone(model: &Model) -> Option<String> {
    let current = model.lab.current.get().filter(|current| !current.options.overrules.is_empty())?;
    let own =
        current.allocation.compiled.allocate(&Options { overrules: Vec::new(), ..current.options.clone() });
    Some(format!("Left alone, {}. ", model.lab.traffic(&own.ok()?)))
}

fn picture(model: &Model) -> Option<Picture> {
    model.lab.with_allocated(|allocated| Picture::new(allocated, index(model, allocated)))
}

#[derive(Serialize, Deserialize)]
pub struct AskStepPicture;

impl Question for AskStepPicture {
    type Answer = Drawing;

    fn answer(&self, model: &Model) -> Option<Drawing> {
        Some(picture(model)?.draw(model.settings.edge.get()))
    }
}

/// The names of the edges in that picture.
#[derive(Serialize, Deserialize)]
pub struct AskEdges;

impl Question for AskEdges {
    type Answer = Vec<String>;

    fn answer(&self, model: &Model) -> Option<Vec<String>> {
        let Picture::Graph(graph) = picture(model)? else { return None };
        let name = |end: usize| graph.nodes.shown[end].names[0].as_str();
        Some(graph.edges.iter().map(|edge| edge.ends.map(name).join(" – ")).collect())
    }
}
