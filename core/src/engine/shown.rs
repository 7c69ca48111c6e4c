//! One function, ready for the views.

use std::sync::Arc;

use super::source::ListedFunction;
use super::{Input, stored};
use crate::check::{Checker, agreed_config};
use crate::mir::{Function, Module, ObjectKind, StackObject};
use crate::recover::assembly::Context;
use crate::recover::{Renumbering, align, mark_accesses};
use crate::report::{Analysis, Basis, Report, Runs, SourceFiles, Storage, Summary, explain};
use crate::session::Lowering;
use crate::targets::compare::{Named, difference};
use crate::targets::{Config, Pass};
use crate::trace::Trace;
use crate::{Error, Note, Result};

#[derive(Clone, Debug)]
pub struct Shown {
    pub trace: Trace,
    pub origin: Origin,
    /// Headings for the two panes; empty where "before" and "after" say it all.
    pub titles: [String; 2],
    /// The slots that are no stack object, as they were found by address or by lane.
    pub recovered: Vec<Recovered>,
    pub(crate) config: Config,
    /// What keeps the two sides from being checked against each other, such as different targets.
    pub(super) conflict: Option<String>,
    pub(super) source_files: Arc<SourceFiles>,
    pub(super) runs: Arc<Runs>,
}

/// Where a trace came from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// Spillscope ran these passes.
    Lowered(Vec<&'static Pass>),
    /// A function of a `.mir` file is only listed, for this reason.
    NotLowered(Error),
    /// The user wrote `after`. Spillscope had run these passes, if any, for the one that it replaces.
    Edited(Vec<&'static Pass>),
    /// MIR as it was given.
    Mir(Sides),
    /// The pass of a log that has this index.
    LogPass(Sides, usize),
    /// The instructions are lines of assembly.
    Assembly(Sides, AssemblyInput),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// A listing, so `after` is `before`.
    One,
    /// Both were given, and are aligned.
    Two,
}

/// What a function's reports and its export need of the assembly around it.
#[derive(Clone, Debug)]
pub struct AssemblyInput {
    pub(super) context: Arc<Context>,
    pub(super) files: Vec<Input>,
}

#[derive(Clone, Debug)]
pub struct Recovered {
    /// With its offset, if it is in memory.
    pub object: StackObject,
    pub storage: Storage,
    pub basis: Basis,
    /// `v40[2]`, `s32+16`.
    pub home: String,
    pub stores: usize,
    pub reloads: usize,
}

impl Shown {
    #[cfg(feature = "internals")]
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// A listing has no before and after, and takes one wide pane.
    pub fn is_lone(&self) -> bool {
        match self.origin {
            Origin::Lowered(_) | Origin::Edited(_) => false,
            Origin::NotLowered(_) => true,
            Origin::Mir(sides) | Origin::LogPass(sides, _) | Origin::Assembly(sides, _) => {
                sides == Sides::One
            }
        }
    }

    /// The passes that spillscope ran.
    pub fn passes(&self) -> &[&'static Pass] {
        match &self.origin {
            Origin::Lowered(passes) | Origin::Edited(passes) => passes,
            _ => &[],
        }
    }

    /// In a log, the index of the pass shown.
    pub fn log_pass(&self) -> Option<usize> {
        let Origin::LogPass(_, pass) = self.origin else { return None };
        Some(pass)
    }

    /// Why `trace.after` spills and what that costs.
    pub fn report(&self) -> Report {
        let analysis = self.analyse();
        let mut report = analysis.report();
        if let Some(context) = self.context() {
            context.complete(&analysis, &mut report);
        }
        explain(&analysis, &self.source_files, &mut report);
        report
    }

    /// The totals of [`Self::report`], for less work.
    pub fn summary(&self) -> Summary {
        self.analyse().summary()
    }

    /// What spillscope's own lowering passes over or assumes, or what it could not read in assembly.
    pub fn notes(&self) -> Vec<Note> {
        match &self.origin {
            Origin::Assembly(_, input) => input.context.notes(&self.trace.after, &self.config),
            Origin::Lowered(_) => self.config.notes(&self.trace.before),
            _ => Vec::new(),
        }
    }

    /// False for assembly that may have slots besides those that were found.
    pub fn knows_slots(&self) -> bool {
        self.context().is_none_or(|context| context.knows_slots(&self.trace.after, &self.config))
    }

    /// A checker of `after` against `before`, or of a listing by itself. Assembly has none.
    pub fn checker(&self) -> Option<Checker> {
        let (after, config) = (self.trace.after.clone(), self.config.clone());
        match self.origin {
            Origin::Assembly(..) => None,
            _ if self.is_lone() => Some(Checker::alone(after, config)),
            _ if let Some(reason) = &self.conflict => Some(Checker::refusing(after.name(), reason.clone())),
            _ => Some(Checker::new(self.trace.before.clone(), after, config)),
        }
    }

    /// Versioned JSON that [`Document::open`](super::Document::open) reads back.
    pub fn export(&self) -> String {
        stored::write(self)
    }

    /// `after` with its module's IR, as a `.mir` file.
    pub fn to_mir(&self) -> String {
        format!("{}{}", self.config.ir.text(), self.trace.after)
    }

    /// The same `before`, aligned with the function in `text`.
    pub fn edited(&self, text: &str) -> Result<Self> {
        let aligned = Self::aligned(self.trace.before.clone(), read_edit(text)?, &self.config);
        Ok(Self {
            origin: Origin::Edited(self.passes().to_vec()),
            ..aligned.titled(self.titles.clone()).with_sources(&self.source_files).with_runs(&self.runs)
        })
    }

    /// The line of each instruction in the text of an edit.
    pub fn lines_of_edit(text: &str) -> Result<Vec<u32>> {
        let function = read_edit(text)?;
        Ok(function.instructions().map(|(id, _)| function.line_of(id)).collect())
    }

    /// Another lowering of the same function on the left and this one on the right, unless their blocks differ.
    pub fn beside(&self, left: &Self, titles: [&str; 2]) -> Option<Self> {
        let (left, right) = (&left.trace, &self.trace);
        let trace =
            difference(Named { title: titles[0], trace: left }, Named { title: titles[1], trace: right })?;
        Some(Self::new(trace, self.config.clone(), Origin::Mir(Sides::Two)).titled(titles.map(str::to_owned)))
    }

    /// Aligns two versions of a function in MIR. `trace.after` has the frame, properties and lines of `after`.
    pub(crate) fn aligned(before: Function, after: Function, config: &Config) -> Self {
        Self::of_pair(
            &ListedFunction::of_mir((before, config.clone())),
            &ListedFunction::of_mir((after, config.clone())),
        )
    }

    pub(super) fn new(trace: Trace, config: Config, origin: Origin) -> Self {
        Self {
            conflict: None,
            source_files: Arc::default(),
            runs: Arc::default(),
            trace,
            config,
            origin,
            titles: Default::default(),
            recovered: Vec::new(),
        }
    }

    pub(super) fn with_sources(self, source_files: &Arc<SourceFiles>) -> Self {
        Self { source_files: source_files.clone(), ..self }
    }

    pub(super) fn with_runs(self, runs: &Arc<Runs>) -> Self {
        Self { runs: runs.clone(), ..self }
    }

    pub(crate) fn titled(self, titles: [String; 2]) -> Self {
        Self { titles, ..self }
    }

    /// A listing that is only to be reported on.
    pub(super) fn unmarked(listing: ListedFunction) -> Self {
        let origin = origin(&listing, Sides::One);
        Self::new(Trace::unchanged(listing.function), listing.config, origin)
    }

    pub(super) fn of_listing(listing: &ListedFunction) -> Self {
        Self::of_listings(None, listing, &Renumbering::default())
    }

    pub(super) fn of_pair(before: &ListedFunction, after: &ListedFunction) -> Self {
        let renumbering = Renumbering::find(&before.function, &after.function, None);
        Self::of_listings(Some(before), after, &renumbering.unwrap_or_default())
    }

    /// Aligns two listings, or shows one alone.
    pub(super) fn of_listings(
        before: Option<&ListedFunction>,
        after: &ListedFunction,
        renumbering: &Renumbering,
    ) -> Self {
        let analysis = after.analyse();
        let (trace, sides) = match before {
            Some(before) => (align(&before.analyse(), &analysis, renumbering), Sides::Two),
            None => (Trace::unchanged(after.function.clone()), Sides::One),
        };
        // Where the alignment has tied lanes to slots, the numbers of the other lanes follow on from those.
        let aligned = (before.is_some() && after.assembly.is_none()).then(|| trace.clone());
        let analysis = aligned
            .as_ref()
            .map_or(analysis, |trace| Analysis::of_mir(&trace.after, &after.config, Some(trace)));
        let trace = mark_accesses(trace, &analysis);
        let recovered = recovered(&analysis, &trace.before);
        let mir = before.filter(|before| before.assembly.is_none());
        let (config, conflict) = match mir.map(|it| agreed_config([it.config.clone(), after.config.clone()]))
        {
            Some(Ok(config)) => (config, None),
            other => (after.config.clone(), other.and_then(|agreed| agreed.err())),
        };
        Self { recovered, conflict, ..Self::new(trace, config, origin(after, sides)) }
    }

    pub(super) fn context(&self) -> Option<&Arc<Context>> {
        let Origin::Assembly(_, input) = &self.origin else { return None };
        Some(&input.context)
    }

    pub(crate) fn analyse(&self) -> Analysis<'_> {
        let mut analysis = match self.context() {
            Some(context) => context.analyse(&self.trace.after, &self.config),
            None => Analysis::of_mir(&self.trace.after, &self.config, Some(&self.trace)),
        };
        analysis.runs = Some(&self.runs);
        analysis
    }
}

impl From<Lowering> for Shown {
    fn from(Lowering { config, passes, trace }: Lowering) -> Self {
        Self::new(trace, config, Origin::Lowered(passes))
    }
}

fn origin(listing: &ListedFunction, sides: Sides) -> Origin {
    match listing.assembly.clone() {
        Some(context) => Origin::Assembly(sides, AssemblyInput { context, files: Vec::new() }),
        None => Origin::Mir(sides),
    }
}

fn read_edit(text: &str) -> Result<Function> {
    let module = Module::read(text, 1)?;
    module.functions().first().ok_or_else(|| Error::invalid(1, "there is no function here"))?.read()
}

pub(super) fn recovered(analysis: &Analysis, before: &Function) -> Vec<Recovered> {
    let mut counts = vec![[0; 2]; analysis.slots.slots.len()];
    analysis.slots.spills().for_each(|&(at, each)| counts[at][each.direction as usize] += 1);
    let is_object =
        |index| [analysis.function, before].iter().any(|function| function.frame().get(index).is_some());
    let slots = analysis.slots.slots.iter().zip(counts).filter(|(slot, _)| !is_object(slot.index));
    let recovered = slots.map(|(slot, [stores, reloads])| {
        let object = StackObject::new(slot.index, ObjectKind::SpillSlot, slot.bytes().into(), 1);
        Recovered {
            object: StackObject { offset: slot.pieces[0].start, ..object },
            storage: slot.storage,
            basis: slot.basis,
            home: slot.home(analysis),
            stores,
            reloads,
        }
    });
    recovered.collect()
}
