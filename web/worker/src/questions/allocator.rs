//! One step of the allocator: its sentence and picture, and the student's say in it. Also how liveness is solved,
//! and the program after each round.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::rewritten::RewrittenProgram;
use spillscope_core::teach::steps::{Overrule, StepEvent, Turn, VictimChoice};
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
    /// The nodes and moves that the next step could take.
    pub next: Vec<Candidate>,
    /// Once the allocator is overruled, what its own choices would have cost.
    pub left_alone: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub label: String,
    pub is_chosen: bool,
    /// The options' two lists, as they make it the one that is taken.
    pub overrules: Vec<Overrule>,
    pub order: Vec<String>,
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
            next: Vec::new(),
            left_alone: model.cached(left_alone).as_deref().cloned(),
        };
        let edge = model.settings.edge.get();
        if let Some((line, cause)) =
            edge.and_then(|edge| current.allocation.explain_edge(function, index, edge))
        {
            (step.line, step.sentence) = (Some(line), cause);
        } else if let StepEvent::Victim(choice) = &taken.event {
            step.candidates = candidates(choice, function, &current.options);
        }
        if let Some(turn) = allocated.steps.get(index + 1).and_then(|next| next.turn.as_ref()) {
            let victims =
                allocated.steps[..=index].iter().filter(|step| matches!(step.event, StepEvent::Victim(_)));
            step.next = next_nodes(turn, function, victims.count(), &current.options);
        }
        Some(step)
    }
}

/// Those before a function's choice of this number. Later choices will be other ones now.
fn overrules_before(options: &Options, function: usize, decision: usize) -> Vec<Overrule> {
    let mut earlier = options.overrules.clone();
    earlier.retain(|other| other.function != function || other.decision < decision);
    earlier
}

/// `decision` is the number of the next choice of a victim.
fn next_nodes(turn: &Turn, function: usize, decision: usize, options: &Options) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (position, name) in turn.choices.iter().enumerate() {
        let mut changed = options.clone();
        changed.take_at_turn(function, turn.number, name);
        let overrules = overrules_before(options, function, decision);
        candidates.push(Candidate {
            label: name.to_string(),
            is_chosen: position == turn.chosen,
            overrules,
            order: changed.order,
        });
    }
    candidates
}

fn candidates(choice: &VictimChoice, function: usize, options: &Options) -> Vec<Candidate> {
    let decision = choice.decision;
    let earlier = overrules_before(options, function, decision);
    let mut candidates = Vec::new();
    for (position, candidate) in choice.candidates.iter().enumerate() {
        let mut overrules = earlier.clone();
        // The first is the allocator's own.
        if position > 0 {
            overrules.push(Overrule { function, decision, victim: candidate.value.to_string() });
        }
        let label = format!("{} · {}", candidate.value, candidate.score);
        candidates.push(Candidate {
            label,
            is_chosen: position == choice.chosen,
            overrules,
            order: options.order.clone(),
        });
    }
    candidates
}

fn left_alone(model: &Model) -> Option<String> {
    let current = model.lab.current.get()?;
    let mut options = current.options.clone();
    options.forget_choices();
    if options == current.options {
        return None;
    }
    let own = current.allocation.compiled.allocate(&options);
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

#[derive(Serialize, Deserialize)]
pub struct AskLiveness;

#[derive(Serialize, Deserialize)]
pub struct LivenessStep {
    pub iteration: usize,
    pub iterations: usize,
    /// About the iteration, or why there is no drawing.
    pub sentence: String,
    pub drawing: Option<Drawing>,
}

impl Question for AskLiveness {
    type Answer = LivenessStep;

    fn answer(&self, model: &Model) -> Option<LivenessStep> {
        let compiled = model.lab.compiled.get().filter(|_| model.lab.is_fresh.get())?;
        let (iteration, is_forward) =
            (model.settings.iteration.get().unwrap_or(1), model.settings.solves_forward.get());
        Some(match compiled.solve_liveness(model.lab.function.get(), iteration, is_forward) {
            Ok(picture) => LivenessStep {
                iteration: picture.iteration,
                iterations: picture.iterations,
                sentence: picture.sentence(),
                drawing: Some(picture.draw()),
            },
            Err(error) => {
                LivenessStep { iteration: 0, iterations: 0, sentence: error.to_string(), drawing: None }
            }
        })
    }
}

/// The program as each round saw it, and then with its registers.
#[derive(Serialize, Deserialize)]
pub struct AskRewritten;

/// The most rounds, from the first, and the most lines of each that are sent.
const ROUNDS: usize = 8;
const LINES: usize = 500;

impl Question for AskRewritten {
    /// Each with how many of its lines are left out.
    type Answer = Vec<(RewrittenProgram, usize)>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let (current, function) =
            (model.lab.current.get().filter(|_| !model.is_stale())?, model.lab.function.get());
        let rounds = current.allocation.functions.get(function)?.rounds.len();
        let mut programs = Vec::new();
        for round in (0..rounds.min(ROUNDS)).chain([rounds]) {
            let mut program = current.allocation.rewritten(function, round);
            let left_out = program.lines.len().saturating_sub(LINES);
            program.lines.truncate(LINES);
            programs.push((program, left_out));
        }
        Some(programs)
    }
}
