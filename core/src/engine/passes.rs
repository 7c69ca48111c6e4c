//! What a document says of the passes in a log: their timeline, the journeys of slots, and verdicts.

use serde::Serialize;

use super::source::{ListedFunction, SourceContent};
use super::{Document, Journey, Origin, PassRun, Scrutiny, Shown, Sides};
use crate::check::{Checker, Verdict, VerifiedFunction};
use crate::input::Kind;
use crate::recover::Renumbering;
use crate::recover::log::History;
use crate::workers::{InOrder, Workers};
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VerifiedLog {
    /// As [`Document::notes`], so the compiler's own error comes first.
    pub notes: Vec<String>,
    pub functions: Vec<VerifiedHistory>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VerifiedHistory {
    /// That on the first pass which is violated, else on the first which is unknown.
    #[serde(flatten)]
    pub report: VerifiedFunction,
    /// LLVM's short name for the first pass that is violated.
    pub first_wrong: Option<String>,
    pub passes: Vec<PassVerdict>,
    /// The other passes from allocation on that changed the code, in ways that the checker cannot follow.
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "VerifiedPass"))]
pub struct PassVerdict {
    /// LLVM's short name.
    pub pass: String,
    /// As [`super::PassRun::covers`].
    pub covers: String,
    #[serde(flatten)]
    pub report: VerifiedFunction,
}

impl Document {
    /// The timeline of a function in a lone log; otherwise empty.
    pub fn passes(&self, index: usize) -> Vec<PassRun> {
        self.history(index).map_or_else(Vec::new, History::passes)
    }

    /// What becomes of each slot of a function in a lone log.
    pub fn journeys(&self, index: usize) -> Vec<Journey> {
        let Some(history) = self.history(index) else { return Vec::new() };
        history.journeys(|run| {
            let (shown, renumbering) = self.align_pass(history, run).ok()?;
            Some((shown.trace, renumbering))
        })
    }

    /// A checker for the dumps around one of [`Self::passes`].
    /// If they cannot be read, its verdict is unknown.
    pub fn pass_checker(&self, index: usize, run: &PassRun) -> Checker {
        let name = self.names.get(index).map_or("", String::as_str);
        self.read_pass(index, run).unwrap_or_else(|error| Checker::refusing(name, error.to_string()))
    }

    fn read_pass(&self, index: usize, run: &PassRun) -> Result<Checker> {
        let history = self.history(index).ok_or_else(|| Error::invalid(0, "this is no function of a log"))?;
        let (after, config) = history.dump(run.dumps.1, &self.options)?;
        Ok(Checker::new(history.read(run.dumps.0)?, after, config))
    }

    /// Checks every pass of a lone log that it can, from register allocation on.
    pub fn verify_passes(&self) -> Result<VerifiedLog> {
        self.verify_passes_on(&InOrder)
    }

    /// [`Self::verify_passes`], with the functions shared among `workers`.
    pub fn verify_passes_on(&self, workers: &impl Workers) -> Result<VerifiedLog> {
        if self.kind() != Kind::Log || self.is_pair() {
            return Err(Error::invalid(
                0,
                "only a pass log can be verified by itself; a `.mir` file needs a second",
            ));
        }
        let functions = workers.map(self.names.len(), |index| self.verify_history(index));
        Ok(VerifiedLog { notes: self.notes.clone(), functions })
    }

    fn verify_history(&self, index: usize) -> VerifiedHistory {
        let mut checked = Vec::new();
        for run in self.passes(index) {
            if run.scrutiny != Scrutiny::None {
                let report = self.pass_checker(index, &run).finish();
                checked.push((run, report));
            }
        }
        self.conclude_passes(index, checked)
    }

    /// One verdict on a function of a log, from the report on each pass that has any [`Scrutiny`].
    pub fn conclude_passes(
        &self,
        index: usize,
        checked: Vec<(PassRun, VerifiedFunction)>,
    ) -> VerifiedHistory {
        let name = &self.names[index];
        let (mut passes, mut unchecked) = (Vec::new(), Vec::new());
        for (run, report) in checked {
            if run.scrutiny == Scrutiny::Attempted && report.verdict == Verdict::Unknown {
                unchecked.push(run.covers);
                continue;
            }
            passes.push(PassVerdict { pass: run.pass, covers: run.covers, report });
        }
        let first = |verdict| passes.iter().map(|pass| &pass.report).find(|report| report.verdict == verdict);
        let most_reloads = passes.iter().map(|pass| &pass.report).max_by_key(|report| report.reloads);
        let report = match (first(Verdict::Violated), &self.failure) {
            (Some(violated), _) => violated.clone(),
            (None, Some(failure)) => VerifiedFunction::unknown(name, failure),
            (None, None) if self.history(index).is_some_and(|history| history.is_cut_off) => {
                VerifiedFunction::unknown(
                    name,
                    "A dump of this function is cut off, so not every pass can be checked.",
                )
            }
            (None, None) => match first(Verdict::Unknown).or(most_reloads) {
                Some(report) => report.clone(),
                None => VerifiedFunction::unknown(
                    name,
                    "The log has no dumps around a pass that changes this function and can be checked.",
                ),
            },
        };
        let wrong = passes.iter().find(|pass| pass.report.verdict == Verdict::Violated);
        let first_wrong = wrong.map(|pass| pass.pass.clone());
        VerifiedHistory { report, first_wrong, passes, unchecked }
    }

    fn history(&self, index: usize) -> Option<&History> {
        let SourceContent::Log(log) = &self.after.content else { return None };
        if !self.is_pair() { log.functions.get(index) } else { None }
    }

    pub(super) fn show_pass(&self, history: &History, pass: Option<usize>) -> Result<Shown> {
        let passes = history.passes();
        let pass = pass.filter(|&pass| pass < passes.len()).unwrap_or_else(|| history.most_telling(&passes));
        let Some(run) = passes.get(pass) else {
            return Ok(Shown::of_listing(&self.dump(history, history.last())?));
        };
        let sides = if run.dumps.0 == run.dumps.1 { Sides::One } else { Sides::Two };
        let (shown, _) = self.align_pass(history, run)?;
        Ok(Shown { origin: Origin::LogPass(sides, pass), ..shown })
    }

    fn align_pass(&self, history: &History, run: &PassRun) -> Result<(Shown, Option<Renumbering>)> {
        let (from, to) = run.dumps;
        let titles = [history.title(from), history.title(to)];
        let after = self.dump(history, to)?;
        if from == to {
            return Ok((Shown::of_listing(&after).titled(titles), Some(Renumbering::default())));
        }
        let before = self.dump(history, from)?;
        let mut positions = None;
        if run.keeps_positions() {
            positions = history.positions(from, &before.function).zip(history.positions(to, &after.function));
        }
        let renumbering = Renumbering::find(&before.function, &after.function, positions);
        let shown = Shown::of_listings(Some(&before), &after, &renumbering.clone().unwrap_or_default());
        Ok((shown.titled(titles), renumbering))
    }

    fn dump(&self, history: &History, index: usize) -> Result<ListedFunction> {
        history.dump(index, &self.options).map(ListedFunction::of_mir)
    }
}
