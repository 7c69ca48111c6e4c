//! A log's passes. Every one that gets a verdict is checked, so that the one on screen cannot hide another's fault.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::report::counted;
use spillscope_core::engine::{Document, Effect, FrameIndex, PassRun, Scrutiny};

use super::coverage::Coverage;
use super::{Question, verdict};
use crate::job::pause;
use crate::reading::function_key;
use crate::{Model, Shared, names};

/// Colouring can put many slots in one.
const MOST_JOURNEYS: usize = 6;

#[derive(Serialize, Deserialize)]
pub struct AskPasses;

#[derive(Serialize, Deserialize)]
pub struct Passes {
    pub all: Vec<Pass>,
    pub current: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Pass {
    pub name: String,
    pub title: String,
    /// What it does to slots.
    pub effect: Option<String>,
    /// Whether it changes nothing.
    pub is_idle: bool,
    pub verdict: Option<Verdict>,
}

impl Question for AskPasses {
    type Answer = Passes;

    fn answer(&self, model: &Model) -> Option<Passes> {
        let (passes, verdicts) = (model.passes()?, verdicts(model));
        let pass = |(index, run): (usize, &PassRun)| Pass {
            name: run.name.clone(),
            title: run.title.clone(),
            effect: effect(run.effect),
            is_idle: run.effect == Effect::None,
            verdict: verdicts.as_ref().and_then(|verdicts| verdicts.by_pass[index]),
        };
        // A dump that cannot be read shows nothing, and the timeline is the way on from it.
        let current =
            model.original.get().and_then(|shown| shown.log_pass()).or(model.settings.log_pass.get());
        Some(Passes { all: passes.iter().enumerate().map(pass).collect(), current })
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

pub(super) struct PassVerdicts {
    by_pass: Vec<Option<Verdict>>,
    pub coverage: Coverage,
}

/// On each pass of the function on screen, once all are known.
pub(super) fn verdicts(model: &Model) -> Option<Shared<PassVerdicts>> {
    model.passes()?;
    model.job(|model| Some(check_passes(model.document.get()?, model.function.get()?)))?.done()
}

pub(super) fn first_violated(verdicts: &PassVerdicts) -> Option<usize> {
    verdicts.by_pass.iter().position(|verdict| *verdict == Some(Verdict::Violated))
}

async fn check_passes(document: Shared<Document>, function: usize) -> PassVerdicts {
    let (mut by_pass, mut checked) = (Vec::new(), Vec::new());
    for run in document.passes(function) {
        pause().await;
        if run.scrutiny == Scrutiny::None {
            by_pass.push(None);
            continue;
        }
        let report = verdict::finish(&mut document.pass_checker(function, &run)).await;
        by_pass.push(Some(report.verdict));
        checked.push((run, report));
    }
    PassVerdicts { by_pass, coverage: Coverage::new(&document.conclude_passes(function, checked)) }
}

/// The first violated pass of another function, unless the user chose the one on screen or that has a fault itself.
#[derive(Serialize, Deserialize)]
pub struct AskOtherFault;

#[derive(Clone, Serialize, Deserialize)]
pub struct OtherFault {
    /// As the setting `function` holds it.
    pub key: String,
    pub pass: usize,
    pub sentence: String,
}

impl Question for AskOtherFault {
    type Answer = OtherFault;

    fn answer(&self, model: &Model) -> Option<OtherFault> {
        if model.settings.function.get().is_some() || first_violated(&*verdicts(model)?).is_some() {
            return None;
        }
        let found =
            model.job(|model| Some(check_others(model.document.get()?, model.function.get()?)))?.done()?;
        Option::clone(&found)
    }
}

async fn check_others(document: Shared<Document>, function: usize) -> Option<OtherFault> {
    for other in (0..document.names.len()).filter(|&other| other != function) {
        if let Some(pass) = first_violated(&check_passes(document.clone(), other).await) {
            let (name, run) = (names::short(&document.names[other]), &document.passes(other)[pass]);
            let sentence = format!("Another function, {name}, is violated in {}.", run.covers);
            return Some(OtherFault { key: function_key(&document, other), pass, sentence });
        }
    }
    None
}

/// The ways through the passes of what the pinned slot holds.
#[derive(Serialize, Deserialize)]
pub struct AskJourneys;

#[derive(Serialize, Deserialize)]
pub struct Stage {
    pub pass: usize,
    pub pass_name: String,
    pub is_current: bool,
    pub slot: FrameIndex,
    pub event: String,
}

impl Question for AskJourneys {
    /// Empty if no slot is pinned.
    type Answer = Vec<Vec<Stage>>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let (passes, current) =
            (model.passes().filter(|passes| passes.len() > 1)?, model.original.get()?.log_pass()?);
        // A chosen value has stages of its own.
        if model.settings.value.get().is_some() {
            return None;
        }
        let Some(pinned) = model.settings.pinned.get() else { return Some(Vec::new()) };
        let journeys = model.cached(|model| Some(model.document.get()?.journeys(model.function.get()?)))?;
        let mut found = Vec::new();
        for journey in journeys.iter().filter(|journey| journey.is_at(current, pinned)).take(MOST_JOURNEYS) {
            let stages = journey.stages.iter().map(|stage| Stage {
                pass: stage.pass,
                pass_name: passes[stage.pass].name.clone(),
                is_current: stage.pass == current,
                slot: stage.slot,
                event: stage.event.clone(),
            });
            found.push(stages.collect());
        }
        Some(found)
    }
}
