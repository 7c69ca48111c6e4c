//! What each allocator's picture shows at one of its steps.
//!
//! A picture of a large function has the part around the step, so it costs the same whatever the size.

pub mod graph;
pub mod intervals;
pub mod liveness;
pub mod table;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use crate::mir::FrameIndex;
use crate::regalloc::steps::{AllocatorStep, Score, StepEvent};
use crate::regalloc::{
    Algorithm, AllocatedFunction, MergedNodes, OfferedRegister, Round, ValueClass, VariableId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    Intervals(intervals::IntervalPicture),
    Graph(graph::GraphPicture),
    Table(table::TablePicture),
}

/// What has happened to a value so far in a round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ValueStatus {
    Waiting,
    Stacked,
    PotentialSpill,
    In(RegisterLabel),
    Spilled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegisterLabel {
    pub name: ArcStr,
    /// Among all that are on offer.
    pub position: usize,
}

impl Picture {
    /// The picture after `steps[step]`.
    pub fn new(allocated: &AllocatedFunction, step: usize) -> Self {
        let state = RoundState::new(allocated, step);
        match allocated.algorithm {
            Algorithm::LinearScan => Self::Intervals(intervals::picture(&state)),
            Algorithm::GraphColoring | Algorithm::IteratedCoalescing | Algorithm::Ssa => {
                Self::Graph(graph::picture(&state))
            }
            Algorithm::NextUse => Self::Table(table::picture(&state)),
        }
    }
}

/// A round as it stands after one of its steps.
struct RoundState<'a> {
    allocated: &'a AllocatedFunction,
    round: &'a Round,
    /// This round's steps, up to and including the current one.
    steps: &'a [AllocatorStep],
    step: &'a AllocatorStep,
    /// By value.
    statuses: Vec<ValueStatus>,
    merges: MergedNodes,
    /// The value that the current step is about.
    subject: Option<VariableId>,
}

impl<'a> RoundState<'a> {
    fn new(allocated: &'a AllocatedFunction, step: usize) -> Self {
        let steps = &allocated.steps[..=step.min(allocated.steps.len() - 1)];
        let step = &steps[steps.len() - 1];
        let steps = &steps[steps.partition_point(|earlier| earlier.round < step.round)..];
        let round = &allocated.rounds[step.round];
        let statuses = vec![ValueStatus::Waiting; round.code.variables.len()];
        let merges = MergedNodes::new(&round.code);
        let mut state = Self { allocated, round, steps, step, statuses, merges, subject: None };
        for value in round.code.values() {
            if let Some(register) = round.code.variable(value).register() {
                state.statuses[value] = ValueStatus::In(state.label(register));
            }
        }
        for step in steps {
            state.subject = state.apply(&step.event);
        }
        state
    }

    /// Returns the value that the event is about.
    fn apply(&mut self, event: &StepEvent) -> Option<VariableId> {
        let (value, status) = match event {
            StepEvent::Assign { value, register, .. }
            | StepEvent::Color { value, register, .. }
            | StepEvent::Define { value, register, .. } => (value, ValueStatus::In(self.label(register.id))),
            StepEvent::Clobbered { value }
            | StepEvent::Cornered { value }
            | StepEvent::ActualSpill { value } => (value, ValueStatus::Spilled),
            StepEvent::Victim(choice) => match choice.victim().score {
                Score::Cost { .. } => (&choice.victim().value, ValueStatus::PotentialSpill),
                _ => (&choice.victim().value, ValueStatus::Spilled),
            },
            StepEvent::Simplify { value, .. } => (value, ValueStatus::Stacked),
            StepEvent::Coalesce { kept, merged, .. } | StepEvent::CoalesceWithRegister { kept, merged } => {
                self.merges.merge(kept.id, merged.id);
                return Some(merged.id);
            }
            StepEvent::Freeze { value } | StepEvent::Phi { value, .. } => return Some(value.id),
            _ => return None,
        };
        if status == ValueStatus::Spilled {
            for version in self.round.code.values() {
                if self.round.originals.get(version.index()) == Some(&value.id) {
                    self.statuses[version] = ValueStatus::Spilled;
                }
            }
        }
        self.statuses[value.id] = status;
        Some(value.id)
    }

    fn status(&self, value: VariableId) -> &ValueStatus {
        &self.statuses[value]
    }

    fn name(&self, value: VariableId) -> ArcStr {
        self.round.code.variable(value).name.clone()
    }

    fn slot(&self, value: VariableId) -> Option<FrameIndex> {
        let original = self.round.originals.get(value.index()).copied().unwrap_or(value);
        self.allocated.slot_of(&self.round.code.variable(original).name)
    }

    fn label(&self, register: OfferedRegister) -> RegisterLabel {
        let offers = &self.allocated.offers;
        let before = match register.class {
            ValueClass::Scalar => 0,
            ValueClass::Vector => offers.of(ValueClass::Scalar).numbers.len(),
        };
        RegisterLabel { name: offers.name(register).text, position: before + usize::from(register.index) }
    }
}
