//! One function, ready for the views.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::align::{align, mark_accesses};
use super::renumbering::Renumbering;
use super::source::Listing;
use super::{Input, assembly, stored};
use crate::mir::{Function, ObjectKind, StackObject};
use crate::report::{Analysis, Report, Storage, Summary};
use crate::targets::{Config, Pass};
use crate::trace::Trace;
use crate::{Error, Lowering, Note};

#[derive(Clone, Debug)]
pub struct Shown {
    pub trace: Trace,
    pub config: Config,
    pub origin: Origin,
    /// The passes that spillscope ran.
    pub passes: Vec<&'static Pass>,
    /// Whether the instructions are lines of assembly rather than MIR.
    pub is_assembly: bool,
    /// Why a function of a `.mir` file is only listed.
    pub problem: Option<Error>,
    /// In a log, the index of the pass shown.
    pub pass: Option<usize>,
    /// Headings for the two panes; empty where "before" and "after" say it all.
    pub titles: [String; 2],
    /// The slots that are no stack object, as they were found by address or by lane.
    pub recovered: Vec<Recovered>,
    pub(super) assembly: Option<Arc<assembly::Context>>,
    /// The assembly that it came from, which an export has to carry.
    pub(super) inputs: Vec<Input>,
}

#[derive(Clone, Debug)]
pub struct Recovered {
    /// With its offset, if it is in memory.
    pub object: StackObject,
    pub storage: Storage,
    /// `v40[2]`, `s32+16`.
    pub home: String,
    pub stores: usize,
    pub reloads: usize,
}

/// Where a trace came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// Spillscope lowered `before`.
    Lowered,
    /// Both sides were given.
    Aligned,
    /// There is one side only, so `after` is `before`.
    Listing,
}

impl Shown {
    /// Why `trace.after` spills and what that costs.
    pub fn report(&self) -> Report {
        let analysis = self.analyse();
        let mut report = analysis.report();
        if let Some(context) = &self.assembly {
            context.complete(&analysis, &mut report);
        }
        report
    }

    /// The totals of [`Self::report`], for less work.
    pub fn summary(&self) -> Summary {
        self.analyse().summary()
    }

    /// What spillscope's own lowering passes over or assumes, or what it could not read in assembly.
    pub fn notes(&self) -> Vec<Note> {
        match &self.assembly {
            Some(context) => context.notes(&self.trace.after, &self.config),
            None if self.origin == Origin::Lowered => self.config.notes(&self.trace.before),
            None => Vec::new(),
        }
    }

    /// Versioned JSON that [`open`](super::open) reads back.
    pub fn export(&self) -> String {
        stored::write(self)
    }

    /// Aligns two versions of a function in MIR. `trace.after` has the frame, properties and lines of `after`.
    pub fn aligned(before: Function, after: Function, config: &Config) -> Self {
        let listing = |function| Listing { function, config: config.clone(), assembly: None };
        Self::of_pair(&listing(before), &listing(after))
    }

    pub fn new(trace: Trace, config: Config, origin: Origin) -> Self {
        Self {
            trace,
            config,
            origin,
            passes: Vec::new(),
            is_assembly: false,
            problem: None,
            pass: None,
            titles: Default::default(),
            recovered: Vec::new(),
            assembly: None,
            inputs: Vec::new(),
        }
    }

    /// A listing that is only to be reported on.
    pub(super) fn unmarked(Listing { function, config, assembly }: Listing) -> Self {
        Self { assembly, ..Self::new(Trace::unchanged(function), config, Origin::Listing) }
    }

    pub(super) fn of_listing(listing: &Listing) -> Self {
        Self::of_listings(None, listing, &Renumbering::default())
    }

    pub(super) fn of_pair(before: &Listing, after: &Listing) -> Self {
        let renumbering = Renumbering::find(&before.function, &after.function, None);
        Self::of_listings(Some(before), after, &renumbering.unwrap_or_default())
    }

    /// Aligns two listings, or shows one alone.
    pub(super) fn of_listings(before: Option<&Listing>, after: &Listing, renumbering: &Renumbering) -> Self {
        let analysis = after.analyse();
        let (trace, origin) = match before {
            Some(before) => (align(&before.analyse(), &analysis, renumbering), Origin::Aligned),
            None => (Trace::unchanged(after.function.clone()), Origin::Listing),
        };
        // Where the alignment has tied lanes to slots, the numbers of the other lanes follow on from those.
        let aligned = (before.is_some() && after.assembly.is_none()).then(|| trace.clone());
        let analysis = aligned
            .as_ref()
            .map_or(analysis, |trace| Analysis::of_mir(&trace.after, &after.config, Some(trace)));
        let trace = mark_accesses(trace, &analysis);
        let recovered = recovered(&analysis, &trace.before);
        // `llc -stop-after` writes no `RUN:` line, so of two `.mir` files the first often knows more.
        let config = before
            .filter(|before| before.assembly.is_none() && !before.config.run_line.is_empty())
            .unwrap_or(after)
            .config
            .clone();
        Self {
            is_assembly: after.assembly.is_some(),
            recovered,
            assembly: after.assembly.clone(),
            ..Self::new(trace, config, origin)
        }
    }

    pub(crate) fn analyse(&self) -> Analysis<'_> {
        match &self.assembly {
            Some(context) => context.analyse(&self.trace.after, &self.config),
            None => Analysis::of_mir(&self.trace.after, &self.config, Some(&self.trace)),
        }
    }
}

impl From<Lowering> for Shown {
    fn from(Lowering { config, passes, trace }: Lowering) -> Self {
        Self { passes, ..Self::new(trace, config, Origin::Lowered) }
    }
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
            home: slot.home(analysis),
            stores,
            reloads,
        }
    });
    recovered.collect()
}
