//! Register allocators that record each of their steps. They know no target and no language: they
//! see a function through an [`OperandView`], and numbered registers, some of which survive a call.

mod bare;
mod coalescing;
mod code;
mod coloring;
mod constraints;
mod costs;
mod interference;
mod linear_scan;
mod liveness;
mod merging;
mod nest;
mod next_use;
mod operand_view;
mod registers;
mod rounds;
mod slots;
mod spill_code;
mod ssa;
pub mod steps;
#[cfg(test)]
mod tests;
mod traffic;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use self::bare::BareProblem;
pub use self::code::{OfferedRegister, SourcePoint, ValueHome, WorkingCode, WorkingStatement};
pub(crate) use self::costs::SpillCost;
pub(crate) use self::interference::{Conflict, ConflictFinder, Interference};
pub(crate) use self::linear_scan::Interval;
pub use self::liveness::{Liveness, StatementFlow};
pub(crate) use self::merging::MergedNodes;
use self::nest::LoopNest;
#[cfg(feature = "internals")]
pub use self::nest::MAX_LOOP_DEPTH;
use self::next_use::Distances;
pub use self::operand_view::{
    LabelId, OperandConstraint, OperandView, StatementKind, StatementOperand, StatementOperands, Term,
    ValueClass, ValueKind, Variable, VariableId, VariableSet,
};
pub use self::registers::{Offers, RegisterFile};
use self::rounds::AllocatorInput;
pub use self::rounds::Round;
pub use self::slots::SpillSlot;
use self::spill_code::SpillStyle;
use self::steps::{AllocatorStep, Overrule, Recorder, StepEvent};
pub use self::traffic::Traffic;
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Algorithm {
    LinearScan,
    GraphColoring,
    NextUse,
    IteratedCoalescing,
    Ssa,
}

/// How to allocate one function.
pub struct Request<'a> {
    pub algorithm: Algorithm,
    /// By class: the machine's registers, and how many of them to offer.
    pub files: [(RegisterFile, usize); 2],
    /// If the function calls, half of the registers on offer survive a call.
    pub callee_saved: bool,
    pub rematerialize: bool,
    pub share_slots: bool,
    /// Linear scan only: spill code gets registers beyond those on offer, and there is no second round.
    pub one_pass: bool,
    pub overrules: Vec<&'a Overrule>,
    /// The graph colourings only: the node or move to take at each turn, where that is allowed.
    pub order: Vec<&'a str>,
}

/// A function, with all that does not depend on the number of registers.
pub struct AnalysedFunction {
    pub code: WorkingCode,
    pub liveness: Liveness,
    /// Set if there is no program, only this.
    pub bare: Option<BareProblem>,
    nest: LoopNest,
    /// Found when the one allocator that needs them first runs.
    distances: OnceLock<Arc<Distances>>,
}

/// One function after allocation, and how it got there.
pub struct AllocatedFunction {
    pub algorithm: Algorithm,
    /// There is no program, only a graph or intervals.
    pub is_bare: bool,
    pub offers: Offers,
    pub rounds: Vec<Round>,
    pub steps: Vec<AllocatorStep>,
    /// With its spill code, and a home for every value.
    pub code: WorkingCode,
    pub slots: Vec<SpillSlot>,
}

impl AnalysedFunction {
    pub fn new(function: &dyn OperandView) -> Result<Self> {
        let code = WorkingCode::new(function);
        let liveness = Liveness::new(&code);
        let nest = LoopNest::new(&code, &liveness.flow)?;
        Ok(Self { code, liveness, bare: None, nest, distances: OnceLock::new() })
    }

    /// The most values of a class that any of these statements has live.
    pub fn pressure(&self, statements: impl Iterator<Item = usize>, class: ValueClass) -> usize {
        statements.map(|index| self.liveness.pressure(&self.code, index, class)).max().unwrap_or(0)
    }

    /// The fewest registers of a class that it can be allocated with.
    pub fn fewest_registers(&self, class: ValueClass) -> usize {
        registers::fewest(&self.code, class).0
    }

    /// The registers that a request puts on offer.
    pub fn offers(&self, request: &Request) -> Offers {
        let callee_saved = request.callee_saved && self.code.statements.iter().any(WorkingStatement::is_call);
        Offers(ValueClass::ALL.map(|class| {
            let (file, count) = request.files[class as usize];
            let reserved = if self.is_one_pass(request) { self.fewest_registers(class) } else { 0 };
            file.offer(count.min(file.size().saturating_sub(reserved)), callee_saved)
        }))
    }

    fn is_one_pass(&self, request: &Request) -> bool {
        request.one_pass && request.algorithm == Algorithm::LinearScan
    }

    /// The algorithm that is asked for or, if it needs more than a bare problem has, the one that suits that.
    pub fn algorithm_for(&self, wanted: Algorithm) -> Algorithm {
        match &self.bare {
            Some(_) if matches!(wanted, Algorithm::GraphColoring | Algorithm::IteratedCoalescing) => wanted,
            Some(bare) if bare.spans.is_empty() => Algorithm::IteratedCoalescing,
            Some(_) => Algorithm::LinearScan,
            None => wanted,
        }
    }

    /// Refuses precoloured variables that no allocation can honour.
    pub(crate) fn check_precolored(&self, offers: &Offers) -> Result<()> {
        match &self.bare {
            Some(bare) => {
                let code = bare.scaffold(&self.code, offers);
                constraints::check_precolored(&code, &Liveness::new(&code), offers)
            }
            None => constraints::check_precolored(&self.code, &self.liveness, offers),
        }
    }

    pub fn allocate(&self, request: Request) -> Result<AllocatedFunction> {
        let Self { code, liveness, bare, nest, distances } = self;
        let (algorithm, one_pass) = (self.algorithm_for(request.algorithm), self.is_one_pass(&request));
        let offered = self.offers(&request);
        constraints::check_precolored(code, liveness, &offered)?;
        if matches!(algorithm, Algorithm::NextUse | Algorithm::Ssa) {
            constraints::refuse_precolored(code, algorithm)?;
        }
        if !one_pass {
            registers::check_enough(code, &offered, request.files[ValueClass::Vector as usize].0.size() > 0)?;
        }

        let constants = if request.rematerialize { code.constants() } else { Vec::new() };
        let input = AllocatorInput { code, liveness, nest, offers: &offered, constants: &constants };
        let mut recorder = Recorder::new(request.overrules, request.order);
        constraints::announce(code, liveness, &offered, &mut recorder);
        let (assign, style): (rounds::Assign, _) = match algorithm {
            Algorithm::GraphColoring => (coloring::assign, SpillStyle::Direct),
            Algorithm::IteratedCoalescing => (coalescing::assign, SpillStyle::ThroughTemporaries),
            _ => (linear_scan::assign, SpillStyle::Direct),
        };
        let mut offers = offered.clone();
        let (rounds, mut code) = match (bare, algorithm) {
            (Some(bare), _) => bare.allocate(&input, assign, &mut recorder)?,
            (None, Algorithm::Ssa) => ssa::allocate(&input, &mut recorder),
            (None, Algorithm::NextUse) => {
                let distances = distances.get_or_init(|| Arc::new(Distances::new(code, liveness, nest)));
                next_use::allocate(&input, distances, &mut recorder)
            }
            (None, _) if one_pass => linear_scan::allocate_in_one_pass(
                &input,
                request.files.map(|(file, _)| file),
                &mut offers,
                &mut recorder,
            ),
            (None, _) => rounds::allocate(&input, assign, style, &mut recorder)?,
        };

        let slots = slots::number(&mut code, request.share_slots && bare.is_none());
        let Traffic { stores, reloads } = Traffic::of(&code, &|_| 1);
        recorder.record(&code, None, StepEvent::Finish { stores, reloads, slots: slots.len() });
        Ok(AllocatedFunction {
            algorithm,
            is_bare: bare.is_some(),
            offers,
            rounds,
            steps: recorder.steps,
            code,
            slots,
        })
    }
}

impl AllocatedFunction {
    /// The first step from `first` on at which a value gives way, or else the last step.
    pub fn next_decisive_step(&self, first: usize) -> usize {
        let decisive = |&index: &usize| {
            let event = &self.steps[index].event;
            matches!(
                event,
                StepEvent::Victim(_)
                    | StepEvent::Clobbered { .. }
                    | StepEvent::Cornered { .. }
                    | StepEvent::ActualSpill { .. }
            )
        };
        (first..self.steps.len()).find(decisive).unwrap_or(self.steps.len() - 1)
    }
}

impl Algorithm {
    pub const ALL: [Self; 5] =
        [Self::LinearScan, Self::GraphColoring, Self::NextUse, Self::IteratedCoalescing, Self::Ssa];

    /// As options and settings spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinearScan => "linear-scan",
            Self::GraphColoring => "graph-coloring",
            Self::NextUse => "next-use",
            Self::IteratedCoalescing => "iterated-coalescing",
            Self::Ssa => "ssa",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::LinearScan => "Linear scan",
            Self::GraphColoring => "Graph colouring",
            Self::NextUse => "Farthest next use",
            Self::IteratedCoalescing => "Iterated coalescing",
            Self::Ssa => "SSA",
        }
    }
}
