//! The record of a lowering: what changed, which instruction and slot caused it, and why.
//!
//! A function changes only through a [`Rewriter`], which applies each [`Change`] as it records it.
//! So replaying a trace on its `before` gives its `after`, and every view is a function of a trace.

mod change;
mod export;
mod reason;
mod repeats;
mod rewriter;

pub use change::{Change, Place};
pub use reason::Reason;
pub use repeats::Repeats;
pub use rewriter::Rewriter;

use serde::{Deserialize, Serialize};

use crate::mir::{FrameIndex, Function, InstructionId};

#[derive(Clone, Debug)]
pub struct Trace {
    pub before: Function,
    /// An instruction that survives has the same id here as in `before`.
    pub after: Function,
    pub decisions: Vec<Decision>,
    /// By instruction id, the index of the last decision that inserted, rewrote or removed it.
    touched_by: Vec<Option<u32>>,
}

/// One step of a lowering: a reason, and the changes made for it. There may be none.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(as = "export::DecisionData<(), Vec<Change>>"))]
pub struct Decision {
    pub cause: Cause,
    pub reason: Reason,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cause {
    /// An instruction of `before`. The panes show the decision's new instructions facing it.
    pub instruction: Option<InstructionId>,
    pub frame_index: Option<FrameIndex>,
}

impl Trace {
    /// The trace of doing nothing.
    pub fn unchanged(mut function: Function) -> Self {
        function.mark_block_origins();
        Self { after: function.clone(), before: function, decisions: Vec::new(), touched_by: Vec::new() }
    }

    /// The index of the last decision that inserted, rewrote or removed an instruction.
    pub fn decision_index_of(&self, id: InstructionId) -> Option<usize> {
        self.touched_by.get(id.index())?.map(|index| index as usize)
    }

    pub fn decision_of(&self, id: InstructionId) -> Option<&Decision> {
        self.decisions.get(self.decision_index_of(id)?)
    }

    /// The instruction of `before` that this one is, or was made from. A prologue's have none.
    pub fn original(&self, id: InstructionId) -> Option<InstructionId> {
        if id.index() < self.before.id_count() { Some(id) } else { self.decision_of(id)?.cause.instruction }
    }

    pub fn changes(&self) -> impl Iterator<Item = (&Decision, &Change)> {
        self.decisions
            .iter()
            .flat_map(|decision| decision.changes.iter().map(move |change| (decision, change)))
    }

    /// Applies `decisions` to `before`; `None` if one names something that is not there.
    pub fn replay(before: Function, decisions: &[Decision]) -> Option<Self> {
        let mut trace = Self { decisions: decisions.to_vec(), ..Self::unchanged(before) };
        let changes = || decisions.iter().flat_map(|decision| &decision.changes);
        trace.after.reserve(changes().filter(|change| matches!(change, Change::Inserted { .. })).count(), 0);
        for (index, decision) in decisions.iter().enumerate() {
            decision.changes.iter().try_for_each(|change| trace.apply(change, index))?;
        }
        Some(trace)
    }

    /// The trace as it stood after its first `count` decisions.
    pub fn prefix(&self, count: usize) -> Self {
        let decisions = &self.decisions[..count.min(self.decisions.len())];
        Self::replay(self.before.clone(), decisions).expect("these changes applied when they were recorded")
    }

    /// Applies a change and files it under the last decision.
    fn record(&mut self, change: Change) -> Option<()> {
        let index = self.decisions.len().checked_sub(1)?;
        self.apply(&change, index)?;
        let changes = &mut self.decisions[index].changes;
        // Most decisions make one change, or insert an instruction and remove another.
        if changes.capacity() == 0 {
            changes.reserve_exact(2);
        }
        changes.push(change);
        Some(())
    }

    /// Applies a change of the decision at `index`.
    fn apply(&mut self, change: &Change, index: usize) -> Option<()> {
        change.apply(&mut self.after)?;
        if let Some(id) = change.instruction() {
            if self.touched_by.len() <= id.index() {
                self.touched_by.resize(self.after.id_count() * 5 / 4 + 1, None);
            }
            // A function-wide edit, such as renaming a register, is not why an instruction is there.
            let is_incidental =
                matches!(change, Change::Rewritten { .. }) && self.decisions[index].cause == Cause::FUNCTION;
            if !is_incidental || self.touched_by[id.index()].is_none() {
                self.touched_by[id.index()] = Some(index as u32);
            }
        }
        Some(())
    }
}

impl Cause {
    /// For prologues, layout and bookkeeping, which no one instruction or slot causes.
    pub const FUNCTION: Self = Self { instruction: None, frame_index: None };

    pub fn slot(frame_index: FrameIndex) -> Self {
        Self { instruction: None, frame_index: Some(frame_index) }
    }

    pub fn with_slot(self, frame_index: FrameIndex) -> Self {
        Self { frame_index: Some(frame_index), ..self }
    }
}
