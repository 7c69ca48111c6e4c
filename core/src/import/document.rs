//! The open input or pair of inputs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::log::History;
use super::renumbering::Renumbering;
use super::source::{Content, Listing, Source};
use super::{Input, Journey, PassRun, Shown};
use crate::check::Checker;
use crate::input::{Kind, sides_of_diff};
use crate::report::{Comparison, Known, Report, Summary};
use crate::targets::Options;
use crate::{Error, Note, Result, Session};

#[derive(Clone)]
pub struct Document {
    /// The functions of the input; of two, the second's and then those that only the first has.
    pub names: Vec<String>,
    /// What was assumed or left out, after `failure`.
    pub notes: Vec<String>,
    /// The first error that the compiler reported in the input.
    pub failure: Option<String>,
    /// The function most worth opening on.
    pub first_function: usize,
    /// The first of two inputs, and the only or second one.
    before: Option<Arc<Source>>,
    after: Arc<Source>,
    /// By function, its index in either.
    indices: Vec<[Option<usize>; 2]>,
    options: Options,
    session: Option<Session>,
}

/// The report on every function.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ModuleReport {
    pub kind: Kind,
    pub notes: Vec<String>,
    pub functions: Vec<Report>,
    /// Of two inputs, worst regression first.
    pub comparison: Vec<Comparison>,
}

impl Document {
    pub(super) fn open(inputs: Vec<Input>, options: Options) -> Result<Self> {
        let opened = Self::of_inputs(inputs.clone(), options.clone());
        let ([diff], Err(_)) = (&inputs[..], &opened) else { return opened };
        let Some(([old, new], notes)) = sides_of_diff(diff.text.clone()) else { return opened };
        let mut sides = vec![Input::new("the old lines", old), Input::new("the new lines", new)];
        // A diff may add or remove a whole file.
        sides.retain(|side| !side.text.trim().is_empty());
        let mut document = Self::of_inputs(sides, options)?;
        document.notes.extend(notes);
        Ok(document)
    }

    fn of_inputs(inputs: Vec<Input>, options: Options) -> Result<Self> {
        let count = inputs.len();
        if !(1..=2).contains(&count) {
            return Err(Error::invalid(0, format!("open one file, or two to compare, not {count}")));
        }
        let mut sources = Vec::new();
        for (input, ordinal) in inputs.into_iter().zip(["the first input", "the second input"]) {
            let name = if input.name.is_empty() { ordinal.to_owned() } else { input.name.clone() };
            let blame = |error: Error| {
                if count == 1 {
                    error
                } else {
                    Error { message: format!("in {name}, {}", error.message), ..error }
                }
            };
            sources.push(Arc::new(Source::read(input).map_err(blame)?));
        }
        let failure = sources.iter().find_map(|source| source.failure.clone());
        let mut notes = Vec::from_iter(failure.clone());
        notes.extend(sources.iter().flat_map(|source| source.notes.clone()));
        notes.dedup();
        if let [first, second] = &sources[..]
            && is_backwards(first, second)
        {
            sources.reverse();
        }
        let after = sources.swap_remove(count - 1);
        let before = sources.pop();
        let indices = pair_functions(before.as_deref(), &after);
        let name = |indices: &[Option<usize>; 2]| match (indices, &before) {
            ([_, Some(at)], _) => after.names[*at].clone(),
            ([Some(at), _], Some(before)) => before.names[*at].clone(),
            _ => String::new(),
        };
        let names = indices.iter().map(name).collect();
        let mut document = Self {
            names,
            notes,
            failure,
            first_function: 0,
            before,
            after,
            indices,
            options: Options::default(),
            session: None,
        };
        document.set_options(options);
        document.first_function = document.failed_function().unwrap_or_else(|| document.most_spilled());
        Ok(document)
    }

    pub fn kind(&self) -> Kind {
        self.after.kind()
    }

    pub fn is_pair(&self) -> bool {
        self.before.is_some()
    }

    /// The session of a lone `.mir` file.
    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    pub fn set_options(&mut self, options: Options) {
        self.session = self.after.session(&options).filter(|_| self.before.is_none());
        self.options = options;
    }

    /// About how many stores and reloads a function has, from a search of its text.
    pub fn spill_count(&self, index: usize) -> Known<usize> {
        let counts = self.sides(index).into_iter().flatten().map(|(source, at)| source.spill_count(at));
        counts.reduce(|a, b| a.combine(b, usize::max)).unwrap_or_default()
    }

    /// Makes the first of two inputs the second. Functions keep their places in `names`.
    pub fn swap(&mut self) {
        let Some(before) = &mut self.before else { return };
        std::mem::swap(before, &mut self.after);
        self.indices.iter_mut().for_each(|pair| pair.reverse());
        self.first_function = self.most_spilled();
    }

    /// The function at `index` in `names`. In a log, `pass` is an index into [`Self::passes`]; without it,
    /// one that lowers or creates slots is chosen.
    pub fn show(&self, index: usize, pass: Option<usize>) -> Result<Shown> {
        let mut shown = match (self.sides(index), &self.after.content) {
            ([None, Some(_)], Content::Trace(shown)) => return Ok(Shown::clone(shown)),
            ([None, Some((_, at))], Content::Log(log)) if !self.is_pair() => {
                return self.show_pass(&log.functions[at], pass);
            }
            ([None, Some((source, at))], Content::Mir(_)) if let Some(session) = &self.session => {
                return session.lower(at).map(Shown::from).or_else(|problem| {
                    Ok(Shown {
                        problem: Some(problem),
                        ..Shown::of_listing(&source.listing(at, &self.options)?)
                    })
                });
            }
            ([Some((old, from)), Some((new, to))], _)
                if (old.kind() == Kind::Assembly) == (new.kind() == Kind::Assembly) =>
            {
                let shown =
                    Shown::of_pair(&old.listing(from, &self.options)?, &new.listing(to, &self.options)?);
                Shown { titles: [old.title.clone(), new.title.clone()], ..shown }
            }
            ([_, Some((source, at))] | [Some((source, at)), _], _) => Shown {
                titles: [String::new(), source.title.clone()],
                ..Shown::of_listing(&source.listing(at, &self.options)?)
            },
            ([None, None], _) => return Err(no_function(index)),
        };
        let assembly = |source: &Arc<Source>| match &source.content {
            Content::Assembly(assembly) => Some(Input::new(&source.title, assembly.text.clone())),
            _ => None,
        };
        shown.inputs = self.before.iter().chain([&self.after]).filter_map(assembly).collect();
        Ok(shown)
    }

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
    pub fn pass_checker(&self, index: usize, run: &PassRun) -> Result<Checker> {
        let history = self.history(index).ok_or_else(|| no_function(index))?;
        let (before, after) = (history.read(run.dumps.0)?, history.read(run.dumps.1)?);
        let config = history.config(&self.options, &after);
        Ok(Checker::new(before, after, config))
    }

    /// A function's row in the overview: of a `.mir` file after lowering, of a log at its last dump.
    pub fn summary(&self, index: usize) -> Summary {
        let summary = match self.sides(index) {
            _ if self.session.is_some() || self.kind() == Kind::Trace => {
                self.show(index, None).map(|shown| shown.summary())
            }
            [_, Some((source, at))] | [Some((source, at)), _] => return self.listed_summary(source, at),
            [None, None] => Err(no_function(index)),
        };
        summary.unwrap_or_else(|error| failed(self.names.get(index).map_or("", String::as_str), &error))
    }

    /// Every function of two inputs, worst regression first.
    pub fn comparisons(&self) -> Vec<Comparison> {
        let mut all: Vec<_> =
            (0..self.names.len()).filter(|_| self.is_pair()).map(|index| self.comparison(index)).collect();
        Comparison::rank(&mut all);
        all
    }

    /// One function in both inputs.
    pub fn comparison(&self, index: usize) -> Comparison {
        let [before, after] =
            self.sides(index).map(|side| side.map(|(source, at)| self.listed_summary(source, at)));
        Comparison::new(index, self.names.get(index).cloned().unwrap_or_default(), before, after)
    }

    /// Reads every function. One that cannot be read has its error in its summary.
    pub fn report(&self) -> ModuleReport {
        let mut notes = Vec::new();
        let report = |(index, name): (usize, &String)| {
            let shown = match self.sides(index) {
                _ if self.session.is_some() || self.kind() == Kind::Trace => self.show(index, None),
                [_, Some((source, at))] | [Some((source, at)), _] => {
                    source.listing(at, &self.options).map(Shown::unmarked)
                }
                [None, None] => Err(no_function(index)),
            };
            notes.extend(shown.iter().flat_map(Shown::notes));
            if let Ok(Shown { problem: Some(problem), .. }) = &shown {
                let cause = Error { line: 0, ..problem.clone() };
                notes.push(Note::new(problem.line, format!("Reported as it came, not lowered: {cause}")));
            }
            shown.map_or_else(
                |error| Report { summary: failed(name, &error), ..Report::default() },
                |shown| shown.report(),
            )
        };
        let functions = self.names.iter().enumerate().map(report).collect();
        if self.kind() == Kind::Trace && self.options != Options::default() {
            notes.push(Note::new(0, "An exported trace keeps its own settings, so the options are ignored."));
        } else if self.kind() == Kind::Assembly && self.options.target.is_some() {
            notes.push(Note::new(0, "Assembly shows its own target, so the option `target` is ignored."));
        }
        ModuleReport {
            kind: self.kind(),
            notes: [self.notes.clone(), Note::sentences(notes)].concat(),
            functions,
            comparison: self.comparisons(),
        }
    }

    fn sides(&self, index: usize) -> [Option<(&Source, usize)>; 2] {
        let [before, after] = self.indices.get(index).copied().unwrap_or_default();
        [self.before.as_deref().zip(before), Some(&*self.after).zip(after)]
    }

    fn history(&self, index: usize) -> Option<&History> {
        let Content::Log(log) = &self.after.content else { return None };
        log.functions.get(index).filter(|_| !self.is_pair())
    }

    fn failed_function(&self) -> Option<usize> {
        let Content::Log(log) = &self.after.content else { return None };
        log.failed_function
    }

    fn show_pass(&self, history: &History, pass: Option<usize>) -> Result<Shown> {
        let passes = history.passes();
        let pass = pass.filter(|&pass| pass < passes.len()).unwrap_or_else(|| history.most_telling(&passes));
        let Some(run) = passes.get(pass) else {
            return Ok(Shown::of_listing(&self.dump(history, history.last())?));
        };
        Ok(Shown { pass: Some(pass), ..self.align_pass(history, run)?.0 })
    }

    fn align_pass(&self, history: &History, run: &PassRun) -> Result<(Shown, Option<Renumbering>)> {
        let (from, to) = run.dumps;
        let titles = [history.title(from), history.title(to)];
        let after = self.dump(history, to)?;
        if from == to {
            return Ok((Shown { titles, ..Shown::of_listing(&after) }, Some(Renumbering::default())));
        }
        let before = self.dump(history, from)?;
        let mut positions = None;
        if run.keeps_positions() {
            positions = history.positions(from, &before.function).zip(history.positions(to, &after.function));
        }
        let renumbering = Renumbering::find(&before.function, &after.function, positions);
        let shown = Shown::of_listings(Some(&before), &after, &renumbering.clone().unwrap_or_default());
        Ok((Shown { titles, ..shown }, renumbering))
    }

    fn dump(&self, history: &History, index: usize) -> Result<Listing> {
        let function = history.read(index)?;
        Ok(Listing { config: history.config(&self.options, &function), function, assembly: None })
    }

    fn listed_summary(&self, source: &Source, at: usize) -> Summary {
        source
            .listing(at, &self.options)
            .map_or_else(|error| failed(&source.names[at], &error), |listing| listing.analyse().summary())
    }

    /// Of two inputs, a function that changed. Finding the costliest function means reading them all, so
    /// outside small assembly the count of spills decides.
    fn most_spilled(&self) -> usize {
        if self.names.len() < 2 {
            return 0;
        }
        let is_small = matches!(&self.after.content, Content::Assembly(assembly) if assembly.is_small());
        if is_small && let Some(changed) = Comparison::most_telling(&self.comparisons()) {
            return changed.index;
        }
        let weight = |index: usize| {
            let differs = match self.sides(index) {
                [Some((old, from)), Some((new, to))] => old.text(from) != new.text(to),
                _ => false,
            };
            let spills = match self.spill_count(index).value() {
                None | Some(0) => f64::MIN,
                Some(_) if is_small => self.summary(index).worst_slot_cost.value().unwrap_or(0.0),
                Some(count) => count as f64,
            };
            (index, differs, spills)
        };
        let weights = (0..self.names.len()).rev().map(weight);
        weights.max_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))).map_or(0, |(index, ..)| index)
    }
}

fn no_function(index: usize) -> Error {
    Error::invalid(0, format!("there is no function number {index}"))
}

fn failed(name: &str, error: &Error) -> Summary {
    Summary { name: name.to_owned(), error: Some(error.to_string()), ..Summary::default() }
}

/// Functions pair up by name. Two lone functions pair up whatever they are called.
fn pair_functions(before: Option<&Source>, after: &Source) -> Vec<[Option<usize>; 2]> {
    let old = before.map_or(&[][..], |before| &before.names);
    if old.len() == 1 && after.names.len() == 1 {
        return vec![[Some(0), Some(0)]];
    }
    let mut unpaired: FxHashMap<&str, usize> = old.iter().map(String::as_str).zip(0..).collect();
    let mut pairs: Vec<_> =
        after.names.iter().zip(0..).map(|(name, at)| [unpaired.remove(name.as_str()), Some(at)]).collect();
    pairs.extend(
        (0..old.len()).filter(|&at| unpaired.get(old[at].as_str()) == Some(&at)).map(|at| [Some(at), None]),
    );
    pairs
}

/// A file dialog gives its files in alphabetical order, which puts "after" ahead of "before" and "new"
/// ahead of "old". Where names say nothing, the file with spills still to be lowered comes first.
fn is_backwards(first: &Source, second: &Source) -> bool {
    let stage = |source: &Source| {
        let title = source.title.to_lowercase();
        let has =
            |words: [&str; 3]| title.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
        i32::from(has(["after", "new", "post"])) - i32::from(has(["before", "old", "pre"]))
    };
    let unlowered = |source: &Source| match &source.content {
        Content::Mir(module) => [", %stack.", "= %stack.", "_S32_SAVE", "_S64_SAVE"]
            .iter()
            .filter(|word| module.source().contains(**word))
            .count(),
        _ => 0,
    };
    stage(first) > stage(second) || stage(first) == stage(second) && unlowered(first) < unlowered(second)
}
