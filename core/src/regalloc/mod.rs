//! Register allocators that record each of their steps. They know no target and no language: they
//! see a function through an [`OperandView`], and numbered registers, some of which survive a call.

mod code;
mod coloring;
mod interference;
mod linear_scan;
mod liveness;
mod nest;
mod next_use;
mod operand_view;
mod registers;
mod rounds;
mod slots;
pub mod steps;
#[cfg(test)]
mod tests;
mod traffic;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use self::code::{OfferedRegister, SourcePoint, ValueHome, WorkingCode, WorkingStatement};
pub(crate) use self::coloring::SpillCost;
pub(crate) use self::interference::{Conflict, ConflictFinder, Interference};
pub(crate) use self::linear_scan::Interval;
pub use self::liveness::{Liveness, StatementFlow};
use self::nest::LoopNest;
#[cfg(feature = "internals")]
pub use self::nest::MAX_LOOP_DEPTH;
use self::next_use::Distances;
pub use self::operand_view::{
    Constraint, LabelId, OperandView, StatementKind, StatementOperand, StatementOperands, Term, ValueClass,
    ValueKind, Variable, VariableId, VariableSet,
};
pub use self::registers::{Offers, RegisterFile};
use self::rounds::AllocatorInput;
pub use self::rounds::Round;
pub use self::slots::SpillSlot;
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
    pub overrules: Vec<&'a Overrule>,
}

/// A function, with all that does not depend on the number of registers.
pub struct AnalysedFunction {
    pub code: WorkingCode,
    pub liveness: Liveness,
    nest: LoopNest,
    /// Found when the one allocator that needs them first runs.
    distances: OnceLock<Arc<Distances>>,
}

/// One function after allocation, and how it got there.
pub struct AllocatedFunction {
    pub algorithm: Algorithm,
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
        Ok(Self { code, liveness, nest, distances: OnceLock::new() })
    }

    /// The most values of a class that any of these statements has live.
    pub fn pressure(&self, statements: impl Iterator<Item = usize>, class: ValueClass) -> usize {
        statements.map(|index| self.liveness.pressure(&self.code, index, class)).max().unwrap_or(0)
    }

    /// The fewest registers of a class that it can be allocated with.
    pub fn fewest_registers(&self, class: ValueClass) -> usize {
        registers::fewest(&self.code, class).0
    }

    pub fn allocate(&self, request: Request) -> Result<AllocatedFunction> {
        let Self { code, liveness, nest, distances } = self;
        let callee_saved = request.callee_saved && code.statements.iter().any(WorkingStatement::is_call);
        let offers = Offers(request.files.map(|(file, count)| file.offer(count, callee_saved)));
        registers::check_enough(code, &offers, request.files[ValueClass::Vector as usize].0.size() > 0)?;

        let constants = if request.rematerialize { code.constants() } else { Vec::new() };
        let input = AllocatorInput { code, liveness, nest, offers: &offers, constants: &constants };
        let mut recorder = Recorder::new(request.overrules);
        let (rounds, mut code) = match request.algorithm {
            Algorithm::LinearScan => rounds::allocate(&input, linear_scan::assign, &mut recorder),
            Algorithm::GraphColoring => rounds::allocate(&input, coloring::assign, &mut recorder),
            Algorithm::NextUse => {
                let distances = distances.get_or_init(|| Arc::new(Distances::new(code, liveness, nest)));
                next_use::allocate(&input, distances, &mut recorder)
            }
        };

        let slots = slots::number(&mut code, request.share_slots);
        let Traffic { stores, reloads } = Traffic::of(&code, &|_| 1);
        recorder.record(&code, None, StepEvent::Finish { stores, reloads, slots: slots.len() });
        let (algorithm, steps) = (request.algorithm, recorder.steps);
        Ok(AllocatedFunction { algorithm, offers, rounds, steps, code, slots })
    }
}

impl AllocatedFunction {
    /// The first step from `first` on at which a value gives way, or else the last step.
    pub fn next_decisive_step(&self, first: usize) -> usize {
        let decisive = |&index: &usize| {
            let event = &self.steps[index].event;
            matches!(
                event,
                StepEvent::Victim(_) | StepEvent::Clobbered { .. } | StepEvent::ActualSpill { .. }
            )
        };
        (first..self.steps.len()).find(decisive).unwrap_or(self.steps.len() - 1)
    }
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::LinearScan, Self::GraphColoring, Self::NextUse];

    /// As options and settings spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::LinearScan => "linear-scan",
            Self::GraphColoring => "graph-coloring",
            Self::NextUse => "next-use",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::LinearScan => "Linear scan",
            Self::GraphColoring => "Graph colouring",
            Self::NextUse => "Farthest next use",
        }
    }
}
