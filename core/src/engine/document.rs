//! The open input or pair of inputs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::source::{OpenedSource, SourceContent};
use super::{Input, Origin, Shown};
use crate::input::{self, Kind};
use crate::mir::Text;
use crate::report::{Runs, SourceFiles};
use crate::session::{Lowered, Session};
use crate::targets::{Options, partial_readers};
use crate::workers::{InOrder, Workers};
use crate::{Error, Result};

/// Opening one only finds its functions. Each is read when it is asked about, by its index in `names`.
#[derive(Clone)]
pub struct Document {
    /// The functions of the input; of two, the second's and then those that only the first has.
    pub names: Vec<String>,
    /// What was assumed or left out, after `failure`.
    pub notes: Vec<String>,
    /// The first error that the compiler reported in the input.
    pub failure: Option<String>,
    /// The first of two inputs, and the only or second one.
    pub(super) before: Option<Arc<OpenedSource>>,
    pub(super) after: Arc<OpenedSource>,
    /// By function, its index in either.
    indices: Vec<[Option<usize>; 2]>,
    pub(super) options: Options,
    pub(super) source_files: Arc<SourceFiles>,
    pub(super) runs: Arc<Runs>,
}

impl Document {
    /// Opens one input of any kind, or two as before and after, with any [source files](Input::is_source)
    /// and a [profile](Input::is_profile). One that does not fit only gets a note.
    pub fn open(inputs: Vec<Input>, options: Options) -> Result<Self> {
        let (sources, outputs): (Vec<_>, Vec<_>) = inputs.into_iter().partition(Input::is_source);
        let (profiles, outputs): (Vec<_>, Vec<_>) = outputs.into_iter().partition(Input::is_profile);
        if outputs.is_empty() && !profiles.is_empty() {
            return Err(super::runs::needs_disassembly());
        }
        if outputs.is_empty() {
            return Self::open_outputs(sources, options);
        }
        let mut document = Self::open_outputs(outputs, options)?.with_sources(sources);
        if let Some(profile) = profiles.last() {
            match document.clone().with_profile(profile.text.clone()) {
                Ok(measured) => document = measured,
                Err(error) => document.notes.push(format!("{} is not used: {error}", profile.name)),
            }
        }
        Ok(document)
    }

    fn open_outputs(inputs: Vec<Input>, options: Options) -> Result<Self> {
        let opened = Self::of_inputs(&inputs, &options);
        let ([diff], Err(_)) = (&inputs[..], &opened) else { return opened };
        let Some(([old, new], notes)) = input::sides_of_diff(diff.text.clone())? else { return opened };
        let mut sides = vec![Input::new("the old lines", old), Input::new("the new lines", new)];
        // A diff may add or remove a whole file.
        sides.retain(|side| side.text.lines().any(|line| !["", "# ..."].contains(&line.trim())));
        let mut document = Self::of_inputs(&sides, &options)?;
        document.notes.extend(notes);
        Ok(document)
    }

    /// Opens a `.mir` file, and refuses any other kind of input.
    pub fn open_mir(text: impl Into<Text>, options: Options) -> Result<Self> {
        Ok(Self::new(None, OpenedSource::read(String::new(), input::clean(text.into())?, &options)?, options))
    }

    /// Opens two inputs in this order, whatever they are called and whatever they hold.
    pub fn open_builds(before: &Input, after: &Input, options: Options) -> Result<Self> {
        let (before, after) = read_both(before, after, &options)?;
        Ok(Self::new(Some(before), after, options))
    }

    fn of_inputs(inputs: &[Input], options: &Options) -> Result<Self> {
        match inputs {
            [only] => Ok(Self::new(None, read(only, options)?, options.clone())),
            [first, second] => {
                let (first, second) = read_both(first, second, options)?;
                if second.kind() == Kind::Totals {
                    return Ok(Self::new(None, first.joined(second)?, options.clone()));
                } else if first.kind() == Kind::Totals {
                    return Ok(Self::new(None, second.joined(first)?, options.clone()));
                }
                let (before, after) =
                    if is_backwards(&first, &second) { (second, first) } else { (first, second) };
                Ok(Self::new(Some(before), after, options.clone()))
            }
            _ => Err(Error::invalid(0, format!("open one file, or two to compare, not {}", inputs.len()))),
        }
    }

    fn new(before: Option<OpenedSource>, after: OpenedSource, options: Options) -> Self {
        let sources = || before.iter().chain([&after]);
        let failure = sources().find_map(|source| source.failure.clone());
        let mut notes = Vec::from_iter(failure.clone());
        notes.extend(sources().flat_map(|source| source.notes.clone()));
        notes.dedup();
        let indices = pair_functions(before.as_ref(), &after);
        let (before, after) = (before.map(Arc::new), Arc::new(after));
        let mut document = Self {
            names: Vec::new(),
            notes,
            failure,
            before,
            after,
            indices,
            options,
            source_files: Arc::default(),
            runs: Arc::default(),
        };
        let sides = (0..document.indices.len()).filter_map(|index| document.latest(index).ok());
        document.names = sides.map(|(source, at)| source.names[at].clone()).collect();
        if document.mixes_assembly_and_mir() {
            let note = "Assembly lacks the branch probabilities of MIR, so costs that depend on them are not compared.";
            document.notes.push(note.to_owned());
        }
        document
    }

    pub(super) fn mixes_assembly_and_mir(&self) -> bool {
        let is_assembly = |source: &OpenedSource| source.kind() == Kind::Assembly;
        self.before.as_ref().is_some_and(|before| is_assembly(before) != is_assembly(&self.after))
    }

    pub fn kind(&self) -> Kind {
        self.after.kind()
    }

    /// Whether an input is cut off or has code that is not read, so that it may have functions besides `names`.
    pub fn is_partial(&self) -> bool {
        self.before.iter().chain([&self.after]).any(|source| source.is_partial || source.failure.is_some())
    }

    pub fn is_pair(&self) -> bool {
        self.before.is_some()
    }

    /// Whether this is a lone `.mir` file, which spillscope lowers itself.
    pub fn is_ours_to_lower(&self) -> bool {
        self.session().is_ok()
    }

    /// Makes the first of two inputs the second. Functions keep their places in `names`.
    pub fn swap(&mut self) {
        let Some(before) = &mut self.before else { return };
        std::mem::swap(before, &mut self.after);
        self.indices.iter_mut().for_each(|pair| pair.reverse());
    }

    /// In a log, `pass` is an index into [`Self::passes`]; without it, one that lowers or creates slots is chosen.
    pub fn show(&self, index: usize, pass: Option<usize>) -> Result<Shown> {
        let (source, at) = self.latest(index)?;
        let listing = || source.listing(at, &self.options);
        let mut shown = match (&source.content, self.sides(index)) {
            (SourceContent::Trace(shown), [None, Some(_)]) => {
                return Ok(Shown::clone(shown).with_sources(&self.source_files).with_runs(&self.runs));
            }
            (SourceContent::Log(log), _) if !self.is_pair() => self.show_pass(&log.functions[at], pass)?,
            (SourceContent::Mir(session), _) if !self.is_pair() => match session.lower(at) {
                Ok(lowering) => lowering.into(),
                Err(error) => Shown { origin: Origin::NotLowered(error), ..Shown::of_listing(&listing()?) },
            },
            (_, [Some((old, from)), Some(_)]) if !self.mixes_assembly_and_mir() => {
                Shown::of_pair(&old.listing(from, &self.options)?, &listing()?)
                    .titled([old.title.clone(), source.title.clone()])
            }
            _ => Shown::of_listing(&listing()?).titled([String::new(), source.title.clone()]),
        };
        if let Origin::Assembly(_, input) = &mut shown.origin {
            for source in self.before.iter().chain([&self.after]) {
                if let SourceContent::Assembly(assembly) = &source.content {
                    input.files.push(Input::new(&source.title, assembly.text.clone()));
                }
            }
        }
        Ok(shown.with_sources(&self.source_files).with_runs(&self.runs))
    }

    /// Lowers every function of a lone `.mir` file. It is an error if none can be lowered.
    pub fn lower(&self) -> Result<Lowered> {
        self.lower_on(&InOrder)
    }

    /// [`Self::lower`], with the functions shared among `workers`.
    pub fn lower_on(&self, workers: &impl Workers) -> Result<Lowered> {
        self.session()?.lower_on(workers)
    }

    /// Lowers one that is shown again, with a historical strategy, or with today's, whatever the options say.
    pub fn lower_with_strategy(&self, shown: &Shown, strategy: Option<&str>) -> Result<Shown> {
        let mut session = self.session()?.clone();
        session.options.strategy = strategy.map(str::to_owned);
        Ok(session.lower_function(shown.trace.before.clone())?.into())
    }

    /// Lowers one. Unlike [`Self::show`], this gives no listing in place of an error.
    pub fn lower_function(&self, index: usize) -> Result<Shown> {
        Ok(self.session()?.lower(self.latest(index)?.1)?.into())
    }

    /// [`Lowered::notes`], without lowering.
    pub fn lowering_notes(&self) -> Vec<String> {
        self.session().map_or_else(|_| Vec::new(), Session::notes)
    }

    fn session(&self) -> Result<&Session> {
        match &self.after.content {
            SourceContent::Mir(session) if !self.is_pair() => Ok(session),
            _ => Err(Error::invalid(0, "only a `.mir` file by itself can be lowered")),
        }
    }

    /// Each input that has the function, and its index there.
    pub(super) fn sides(&self, index: usize) -> [Option<(&OpenedSource, usize)>; 2] {
        let [before, after] = self.indices.get(index).copied().unwrap_or_default();
        [self.before.as_deref().zip(before), Some(&*self.after).zip(after)]
    }

    /// The later of those.
    pub(super) fn latest(&self, index: usize) -> Result<(&OpenedSource, usize)> {
        let [before, after] = self.sides(index);
        after.or(before).ok_or_else(|| Error::invalid(0, format!("there is no function number {index}")))
    }
}

fn read(input: &Input, options: &Options) -> Result<OpenedSource> {
    OpenedSource::read(input.name.clone(), input::clean_any(input.text.clone())?, options)
}

/// An error says which of the two it is in.
fn read_both(first: &Input, second: &Input, options: &Options) -> Result<(OpenedSource, OpenedSource)> {
    let read_as = |input: &Input, ordinal: &str| {
        let name = if input.name.is_empty() { ordinal } else { &input.name };
        read(input, options)
            .map_err(|error| Error { message: format!("in {name}, {}", error.message), ..error })
    };
    Ok((read_as(first, "the first input")?, read_as(second, "the second input")?))
}

/// Functions pair up by name, and namesakes in order. Two lone functions pair up whatever they are called.
fn pair_functions(before: Option<&OpenedSource>, after: &OpenedSource) -> Vec<[Option<usize>; 2]> {
    let old = before.map_or(&[][..], |before| &before.names);
    if old.len() == 1 && after.names.len() == 1 {
        return vec![[Some(0), Some(0)]];
    }
    let mut unpaired: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, name) in old.iter().enumerate().rev() {
        unpaired.entry(name).or_default().push(at);
    }
    let mut partner = |name: &str| unpaired.get_mut(name)?.pop();
    let mut pairs: Vec<_> = after.names.iter().zip(0..).map(|(name, at)| [partner(name), Some(at)]).collect();
    let mut gone: Vec<usize> = unpaired.into_values().flatten().collect();
    gone.sort_unstable();
    pairs.extend(gone.into_iter().map(|at| [Some(at), None]));
    pairs
}

/// A file dialog gives its files in alphabetical order, which puts "after" ahead of "before" and "new"
/// ahead of "old". Where names say nothing, one that no allocator has touched comes first, and then one with
/// more left to do: spills that are lowered between allocators, virtual registers, and last frame indices.
fn is_backwards(first: &OpenedSource, second: &OpenedSource) -> bool {
    let stage = |source: &OpenedSource| {
        let title = source.title.to_lowercase();
        let has =
            |words: [&str; 3]| title.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
        i32::from(has(["after", "new", "post"])) - i32::from(has(["before", "old", "pre"]))
    };
    let count = |source: &OpenedSource, words: &[&str]| match &source.content {
        SourceContent::Mir(session) => {
            words.iter().filter(|word| session.module.source().contains(**word)).count()
        }
        _ => 0,
    };
    let early: Vec<&str> = partial_readers().flat_map(|target| target.early_spill_words()).copied().collect();
    let is_allocated = |source: &OpenedSource| {
        let SourceContent::Mir(session) = &source.content else { return true };
        let text = session.module.source();
        let mut spills = partial_readers().flat_map(|target| target.lowered_spill_words());
        !text.contains("\nregisters:\n")
            || text.contains("spill-slot")
            || spills.any(|word| text.contains(word))
    };
    let lowered: Vec<&str> =
        partial_readers().flat_map(|target| target.lowered_spill_words()).copied().collect();
    let progress = |source| {
        let has_virtuals = count(source, &["\nregisters:\n"]) > 0;
        // Between two allocators frame indices tell nothing, as the next allocator makes more.
        let is_between = has_virtuals && count(source, &lowered) > 0;
        let indices = if is_between { 0 } else { count(source, &[", %stack.", "= %stack."]) };
        let work_left = (count(source, &early) > 0, has_virtuals, indices);
        (stage(source), is_allocated(source), std::cmp::Reverse(work_left))
    };
    progress(first) > progress(second)
}
