//! Counts the checker's verdicts on correct pairs, where each `violated` is a false alarm.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::hash::{BuildHasher, RandomState};

use spillscope_core::check::Verdict;

use super::pairs::Pair;
use super::{Failure, document, explanation, reports};

/// The row of each stage against itself.
pub const ITSELF: &str = "(itself)";

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub proved: usize,
    pub unknown: usize,
    pub violated: usize,
}

#[derive(Default)]
pub struct Alarms {
    /// By pass, of the functions that it changes.
    pub counts: BTreeMap<String, Counts>,
    /// How often each pass got each reason for `unknown`, and the first case.
    reasons: BTreeMap<String, (BTreeMap<String, usize>, String)>,
    /// A line for each function that is violated, and each pair that gets no verdicts.
    pub failures: Vec<String>,
    hasher: RandomState,
    stages: HashSet<u64>,
}

/// With its numbers, opcodes and quotations left out, so that like reasons fall together.
fn generalised(reason: &str) -> String {
    let unquoted = reason.split('`').step_by(2).collect::<Vec<_>>().join("_");
    let words = unquoted.split(' ').map(|word| if is_particular(word) { "_" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

fn is_particular(word: &str) -> bool {
    word.contains(|it: char| it.is_ascii_digit()) || word.chars().filter(char::is_ascii_uppercase).count() > 1
}

impl Alarms {
    pub fn add(&mut self, pair: &Pair) {
        for (side, stage) in [("before", &pair.before), ("after", &pair.after)] {
            if self.stages.insert(self.hasher.hash_one(stage)) {
                self.judge(&format!("{} ({side} against itself)", pair.name), ITSELF, stage, stage);
            }
        }
        if pair.before != pair.after {
            self.judge(&pair.name, &pair.pass, &pair.before, &pair.after);
        }
    }

    fn judge(&mut self, name: &str, pass: &str, before: &str, after: &str) {
        let reports = match reports(before, after) {
            Ok(reports) => reports,
            Err(Failure::Refused(error)) => return self.failures.push(format!("{name}: refused: {error}")),
            Err(Failure::Panicked) => return self.failures.push(format!("{name}: the checker panics")),
        };
        let [old, new] =
            [before, after].map(|mir| document::split(mir).1.into_iter().collect::<HashMap<_, _>>());
        let pass = pass.split(',').next().unwrap_or(pass);
        for report in reports {
            let function = report.name.as_str();
            let is_unchanged = old.contains_key(function) && old.get(function) == new.get(function);
            if pass != ITSELF && is_unchanged && report.verdict != Verdict::Violated {
                continue;
            }
            let (counts, why) = (self.counts.entry(pass.to_owned()).or_default(), explanation(&report));
            match report.verdict {
                Verdict::Proved => counts.proved += 1,
                Verdict::Unknown => {
                    counts.unknown += 1;
                    let first = || (BTreeMap::new(), format!("{name} {function}: {why}"));
                    let (passes, _) = self.reasons.entry(generalised(&why)).or_insert_with(first);
                    *passes.entry(pass.to_owned()).or_default() += 1;
                }
                Verdict::Violated => {
                    counts.violated += 1;
                    self.failures.push(format!("{name} {function}: {why}"));
                }
            }
        }
    }

    /// Whether nothing failed, and some changed function and some stage against itself were proved.
    pub fn passes(&self) -> bool {
        let proves =
            |is_itself| self.counts.iter().any(|(pass, it)| (pass == ITSELF) == is_itself && it.proved > 0);
        self.failures.is_empty() && proves(true) && proves(false)
    }
}

impl fmt::Display for Alarms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<36}{:>10}{:>10}{:>10}", "pass", "proved", "unknown", "violated")?;
        for (pass, Counts { proved, unknown, violated }) in &self.counts {
            writeln!(f, "{pass:<36}{proved:>10}{unknown:>10}{violated:>10}")?;
        }
        writeln!(f, "\nreasons for unknown:")?;
        for (reason, (passes, first)) in &self.reasons {
            let list: Vec<_> = passes.iter().map(|(pass, count)| format!("{pass} {count}")).collect();
            let total: usize = passes.values().sum();
            writeln!(f, "{total:>7} {reason}\n          {}\n          first: {first}", list.join(", "))?;
        }
        writeln!(f, "\nfalse alarms and errors: {}", self.failures.len())?;
        self.failures.iter().try_for_each(|failure| writeln!(f, "  {failure}"))
    }
}
