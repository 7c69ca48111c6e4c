//! A program's lowered code on real inputs, and the plot of its spill code against the number of registers.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::Error;
use spillscope_core::engine::{InstructionId, Shown};
use spillscope_core::teach::drawings::{PlotPoint, plot};
use spillscope_core::teach::run::{Contents, Run};
use spillscope_core::teach::{self, Algorithm, Options, ValueClass};
use spillscope_core::view::drawing::Drawing;
use spillscope_core::view::{counted, join};

use super::Question;
use crate::job::pause;
use crate::lab::Current;
use crate::reading::edit_key;
use crate::{Model, Shared};

/// Edited code may run for this many instructions more than twice what the allocator's does.
const EDIT_ALLOWANCE: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct AskRun;

#[derive(Serialize, Deserialize)]
pub struct Machine {
    /// What the whole run gives and, if the source gives something else, that.
    pub outcome: Option<(String, Option<String>)>,
    /// How many instructions the whole run has.
    pub length: usize,
    /// The rest is as far as the user has stepped.
    pub so_far: String,
    /// Each with its name and its contents.
    pub registers: Vec<(String, String)>,
    pub slots: Vec<(String, String)>,
    /// The function that it is in, unless that is the one on show, and the instruction that it executed last.
    pub other_function: Option<String>,
    pub last: Option<InstructionId>,
}

fn run(model: &Model, limit: usize) -> Option<Result<Run, String>> {
    if let Some(error) = model.lab.error.get() {
        return Some(Err(error.to_string()));
    }
    let (current, reference) = (model.lab.current.get()?, model.lab.reference.get()?);
    let run = reference.and_then(|reference| {
        let Current { allocation, listing, .. } = &*current;
        let edited = edited_functions(model, &current)?;
        if edited.iter().all(Option::is_none) {
            return allocation.run(listing, 0, &reference.arguments, limit);
        }
        let shown =
            edited.iter().zip(&current.shown).map(|(edit, original)| edit.as_ref().unwrap_or(original));
        let traces: Vec<_> = shown.map(|shown| &shown.trace).collect();
        let allowance =
            EDIT_ALLOWANCE + 2 * allocation.run(listing, 0, &reference.arguments, usize::MAX)?.instructions;
        let run = allocation.run_traces(listing, &traces, 0, &reference.arguments, limit.min(allowance))?;
        if run.outcome.is_none() && limit > allowance {
            return Err(Error::limit(
                0,
                format!("the edited code was stopped after {allowance} instructions; does it end?"),
            ));
        }
        Ok(run)
    });
    Some(run.map_err(|error| error.to_string()))
}

/// By function, what the user has made of its After pane.
fn edited_functions(model: &Model, current: &Current) -> Result<Vec<Option<Shown>>, Error> {
    let edits = model.settings.edits.get();
    let edited = |shown: &Shared<Shown>| {
        let Some(text) = edits.get(&edit_key(shown)) else { return Ok(None) };
        let unreadable = |error| Error::invalid(0, format!("the edited After pane cannot be read: {error}"));
        shown.edited(text).map(Some).map_err(unreadable)
    };
    current.shown.iter().map(edited).collect()
}

impl Question for AskRun {
    /// Or why it does not run.
    type Answer = Result<Machine, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let whole = match &*model.cached(|model| run(model, usize::MAX))? {
            Ok(whole) => whole.clone(),
            Err(error) => return Some(Err(error.clone())),
        };
        let (outcome, length) = (outcome(model, &whole), whole.instructions);
        let part = model.settings.executed.get().map_or(Some(whole), |limit| run(model, limit)?.ok())?;
        Some(Ok(Machine {
            outcome,
            length,
            so_far: format!("{} run, with {}", counted(part.instructions, "instruction"), part.traffic),
            registers: part.registers.iter().map(contents).collect(),
            slots: part.slots.iter().map(contents).collect(),
            other_function: model.lab.other_function(part.function),
            last: part.last,
        }))
    }
}

/// A dash stands for what holds nothing.
fn contents(contents: &Contents) -> (String, String) {
    (
        contents.name.clone(),
        join(&contents.words, |word| word.map_or("–".to_owned(), |word| word.to_string())),
    )
}

fn outcome(model: &Model, run: &Run) -> Option<(String, Option<String>)> {
    let (outcome, reference) = (run.outcome.as_ref()?, model.lab.reference.get()?.ok()?);
    let compiled = model.lab.compiled.get()?;
    let describe = |outcome| compiled.describe(&reference.arguments, outcome);
    Some((describe(outcome), (*outcome != reference.outcome).then(|| describe(&reference.outcome))))
}

#[derive(Serialize, Deserialize)]
pub struct AskPlot;

impl Question for AskPlot {
    type Answer = Drawing;

    fn answer(&self, model: &Model) -> Option<Drawing> {
        let (points, class) = (model.job(points)?.done().filter(|points| !points.is_empty())?, varied(model));
        let noun = teach::register_file(&model.lab.target.get(), class).title;
        Some(plot(&points, model.lab.options.read().count(class), noun))
    }
}

/// The class whose slider was moved last.
fn varied(model: &Model) -> ValueClass {
    let has_vectors = teach::register_file(&model.lab.target.get(), ValueClass::Vector).size() > 0;
    if model.settings.plots_vectors.get() && has_vectors { ValueClass::Vector } else { ValueClass::Scalar }
}

/// The options without what the plot itself varies, so that it is not worked out again as that moves.
fn fixed(model: &Model) -> Options {
    let mut options = Options { algorithm: Algorithm::LinearScan, ..model.lab.options.get() };
    let vectors = teach::register_file(&options.target, ValueClass::Vector).size();
    options.set_count(varied(model), 0);
    options.vector_registers = options.vector_registers.map(|count| count.min(vectors));
    options
}

fn points(model: Model) -> Option<impl Future<Output = Vec<PlotPoint>>> {
    if !model.lab.is_fresh.get() {
        return None;
    }
    let compiled = model.lab.compiled.get()?;
    let (reference, class) = (model.lab.reference.get()?.ok()?, varied(&model));
    let options = reactive_graph::computed::Memo::new(move |_| fixed(&model)).get();
    Some(async move {
        let mut points = Vec::new();
        for count in compiled.counts_of_interest(class) {
            pause().await;
            let traffic = compiled.0.compare(&options, class, count, &reference.profile);
            points.extend(traffic.map(|traffic| (count, traffic)));
        }
        points
    })
}
