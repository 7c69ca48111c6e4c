//! The verdicts on the passes of a log.

use serde::Serialize;

use super::{Document, Scrutiny};
use crate::check::{Report, Verdict};
use crate::input::Kind;
use crate::{Error, Result};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VerifiedLog {
    /// As [`Document::notes`], so the compiler's own error comes first.
    pub notes: Vec<String>,
    pub functions: Vec<VerifiedHistory>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VerifiedHistory {
    /// That on the first pass which is violated, else on the first which is unknown.
    #[serde(flatten)]
    pub report: Report,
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
    pub report: Report,
}

impl Document {
    /// Checks every pass of a lone log that it can, from register allocation on.
    pub fn verify_passes(&self) -> Result<VerifiedLog> {
        if self.kind() != Kind::Log || self.is_pair() {
            return Err(Error::invalid(
                0,
                "only a pass log can be verified by itself; a `.mir` file needs a second",
            ));
        }
        let functions = (0..self.names.len()).map(|index| self.verify_history(index)).collect();
        Ok(VerifiedLog { notes: self.notes.clone(), functions })
    }

    fn verify_history(&self, index: usize) -> VerifiedHistory {
        let name = &self.names[index];
        let (mut passes, mut unchecked) = (Vec::new(), Vec::new());
        for run in self.passes(index).into_iter().filter(|run| run.scrutiny != Scrutiny::None) {
            let report = match self.pass_checker(index, &run) {
                Ok(mut checker) => checker.finish(),
                Err(error) => Report::unknown(name, error.to_string()),
            };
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
            (None, Some(failure)) => Report::unknown(name, failure),
            (None, None) => match first(Verdict::Unknown).or(most_reloads) {
                Some(report) => report.clone(),
                None => Report::unknown(
                    name,
                    "The log has no dumps around a pass that changes this function and can be checked.",
                ),
            },
        };
        VerifiedHistory { report, passes, unchecked }
    }
}
