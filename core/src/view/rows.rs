//! The two panes as one list, in which an instruction faces what it became.

use std::ops::Deref;

use smallvec::SmallVec;

use super::fold::Importance;
use crate::check::Side;
use crate::mir::{BlockId, FrameIndex, Function, InstructionId};
use crate::trace::{Cause, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RowContent {
    Label(BlockId),
    Instruction(InstructionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowChange {
    /// The same text on both sides.
    Kept,
    /// The same instruction with other text.
    Rewritten,
    /// What is on the left is gone, and what is on the right is new. Either may be nothing.
    Replaced,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneRow {
    pub block: BlockId,
    pub before: Option<RowContent>,
    pub after: Option<RowContent>,
    pub change: RowChange,
    /// Whether it carries on the expansion of the instruction that a row above has on its left.
    pub continues: bool,
    /// The slots that the row names or was made for; the main one first.
    pub slots: SmallVec<[FrameIndex; 2]>,
}

impl PaneRow {
    pub fn on(&self, side: Side) -> Option<RowContent> {
        match side {
            Side::Before => self.before,
            Side::After => self.after,
        }
    }

    pub fn instruction(&self, side: Side) -> Option<InstructionId> {
        match self.on(side)? {
            RowContent::Instruction(id) => Some(id),
            RowContent::Label(_) => None,
        }
    }

    pub fn is_label(&self) -> bool {
        matches!(self.before.or(self.after), Some(RowContent::Label(_)))
    }

    pub fn importance(&self) -> Importance {
        if self.change != RowChange::Kept || !self.slots.is_empty() {
            Importance::Notable
        } else if self.is_label() {
            Importance::Heading
        } else {
            Importance::Ordinary
        }
    }

    fn add_slot(&mut self, slot: FrameIndex) {
        if !self.slots.contains(&slot) {
            self.slots.push(slot);
        }
    }

    fn new(
        trace: &Trace,
        whole: Option<&PaneRows>,
        block: BlockId,
        before: Option<RowContent>,
        after: Option<RowContent>,
    ) -> Self {
        let mut row =
            Self { block, before, after, change: RowChange::Kept, continues: false, slots: SmallVec::new() };
        let ids = [Side::Before, Side::After].map(|side| row.instruction(side));
        row.change = match ids {
            _ if before != after => RowChange::Replaced,
            [Some(id), _]
                if trace.decision_of(id).is_some() && trace.before[id].text() != trace.after[id].text() =>
            {
                RowChange::Rewritten
            }
            _ => RowChange::Kept,
        };
        if let Some(known) = whole.and_then(|whole| whole.get(whole.of(ids[0].or(ids[1])?)?)) {
            row.slots = SmallVec::from_slice(&known.slots);
            return row;
        }
        let sides = ids.into_iter().zip([&trace.before, &trace.after]);
        for (id, function) in sides.take(if row.change == RowChange::Kept { 1 } else { 2 }) {
            let Some(id) = id.filter(|&id| !function[id].is_debug()) else { continue };
            let cause = trace.decision_of(id).and_then(|decision| decision.cause.frame_index);
            let named = || function[id].mentioned_frame_indices();
            // Where a pass renumbers slots, rows go by the new numbers.
            let is_renumbered =
                cause.is_some_and(|cause| named().next().is_some() && named().all(|slot| slot != cause));
            cause.into_iter().for_each(|slot| row.add_slot(slot));
            if !is_renumbered {
                named().for_each(|slot| row.add_slot(slot));
            }
        }
        row
    }
}

#[derive(Clone, Debug, Default)]
pub struct PaneRows {
    rows: Vec<PaneRow>,
    /// By instruction id.
    row_of: Vec<Option<u32>>,
}

impl Deref for PaneRows {
    type Target = [PaneRow];

    fn deref(&self) -> &[PaneRow] {
        &self.rows
    }
}

impl PaneRows {
    /// Walks the after function. What survives faces itself, and the first instruction made
    /// for a removed one faces that.
    ///
    /// For the first steps of a trace, `whole` is the rows of all of it, which saves reading operands again.
    pub(super) fn align(trace: &Trace, whole: Option<&PaneRows>) -> Self {
        let before = contents(&trace.before);
        let mut position_of_id = vec![None; trace.before.id_count()];
        let mut position_of_label = Vec::new();
        for (position, &(_, content)) in before.iter().enumerate() {
            match content {
                RowContent::Instruction(id) => position_of_id[id.index()] = Some(position),
                RowContent::Label(_) => position_of_label.push(position),
            }
        }
        let position_of = |content| match content {
            RowContent::Instruction(id) => *position_of_id.get(id.index())?,
            RowContent::Label(block) => Some(position_of_label[trace.after.block(block)?.origin? as usize]),
        };
        let mut is_kept = vec![false; position_of_label.len()];
        for origin in trace.after.blocks().iter().filter_map(|block| block.origin) {
            is_kept[origin as usize] = true;
        }
        let survives = |&(_, content): &(BlockId, RowContent)| match content {
            RowContent::Instruction(id) => trace.after.block_of(id).is_some(),
            RowContent::Label(block) => trace.before.position(block).is_some_and(|at| is_kept[at]),
        };
        let removed_from =
            |start: usize| start..start + before[start..].iter().take_while(|each| !survives(each)).count();
        let removed_row = |&(block, content): &(BlockId, RowContent)| {
            PaneRow::new(trace, whole, block, Some(content), None)
        };

        let mut rows = Vec::with_capacity(before.len());
        // The removed run that starts at the first content still without a row.
        let mut pending = removed_from(0);
        let mut expanding = None;
        for (block, content) in contents(&trace.after) {
            let cause = || match content {
                RowContent::Instruction(id) => {
                    position_of(RowContent::Instruction(trace.decision_of(id)?.cause.instruction?))
                }
                RowContent::Label(_) => None,
            };
            let own = position_of(content).filter(|&position| position >= pending.start);
            let facing = own.or_else(|| cause().filter(|position| pending.contains(position)));
            if let Some(position) = facing {
                rows.extend(before[pending.start..position].iter().map(removed_row));
                pending = if own.is_some() { removed_from(position + 1) } else { position + 1..pending.end };
            }
            let continues = facing.is_none() && expanding.is_some() && cause() == expanding;
            if !continues {
                expanding = facing;
            }
            rows.push(PaneRow {
                continues,
                ..PaneRow::new(trace, whole, block, facing.map(|position| before[position].1), Some(content))
            });
        }
        rows.extend(before[pending.start..].iter().map(removed_row));

        let mut row_of = vec![None; trace.after.id_count().max(trace.before.id_count())];
        for (index, row) in rows.iter().enumerate() {
            for id in [Side::Before, Side::After].into_iter().filter_map(|side| row.instruction(side)) {
                row_of[id.index()] = Some(index as u32);
            }
        }
        // A decision that changes nothing says which slot an instruction uses, where its text does not.
        for decision in trace.decisions.iter().filter(|decision| decision.changes.is_empty()) {
            if let Cause { instruction: Some(id), frame_index: Some(slot) } = decision.cause
                && let Some(&Some(row)) = row_of.get(id.index())
            {
                rows[row as usize].add_slot(slot);
            }
        }
        Self { rows, row_of }
    }

    /// The row of an instruction of either side.
    pub fn of(&self, id: InstructionId) -> Option<usize> {
        self.row_of.get(id.index())?.map(|row| row as usize)
    }

    pub fn of_block(&self, block: BlockId) -> Option<usize> {
        self.iter().position(|row| row.after == Some(RowContent::Label(block)))
    }

    /// Whether `row` is the first of those that make up one access to `slot`, or one change if no slot is given.
    pub fn starts_access(&self, row: usize, slot: Option<FrameIndex>) -> bool {
        let concerned = |row: &PaneRow| {
            slot.map_or(row.importance() == Importance::Notable, |slot| row.slots.contains(&slot))
        };
        let continues = || {
            row > 0
                && self[row].before.is_none()
                && concerned(&self[row - 1])
                && (self[row].continues || self[row - 1].slots == self[row].slots)
        };
        concerned(&self[row]) && !continues()
    }

    /// The access after or before `from`, going round at the ends.
    pub fn walk(&self, from: Option<usize>, slot: Option<FrameIndex>, forward: bool) -> Option<usize> {
        let count = self.len();
        let from =
            from.filter(|&row| row < count).unwrap_or(if forward { count.checked_sub(1)? } else { 0 });
        let mut round =
            (1..=count).map(|distance| (from + if forward { distance } else { count - distance }) % count);
        round.find(|&row| self.starts_access(row, slot))
    }
}

fn contents(function: &Function) -> Vec<(BlockId, RowContent)> {
    let mut contents = Vec::with_capacity(function.id_count() + function.blocks().len());
    for block in function.blocks() {
        contents.push((block.id, RowContent::Label(block.id)));
        contents
            .extend(function.instructions_in(block).map(|(id, _)| (block.id, RowContent::Instruction(id))));
    }
    contents
}
