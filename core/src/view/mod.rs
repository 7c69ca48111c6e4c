//! What the page shows, as plain data: aligned rows, folds, slots and pictures. None of it needs a DOM.

mod cells;
pub mod drawing;
pub mod fold;
mod rows;
mod slots;
pub mod storage;
pub mod text;
pub mod work;

pub use crate::check::Side;
pub use crate::words::{counted, join};
pub use cells::{CellStyle, PaneCell, ScrollMarks};
pub use rows::{PaneRow, PaneRows, RowChange, RowContent};
pub use slots::{SlotSummary, slot_label};

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::engine::Shown;
use crate::flow::{Dominators, Loops};
use crate::mir::{BlockId, FrameIndex, Function, ObjectKind};
use crate::report::Basis;
use crate::trace::{Change, Decision, Trace};
use fold::{Importance, PaneLines};
use text::Detail;

/// Everything that the panes, the slot list and the storage picture draw.
#[derive(Debug)]
pub struct View {
    pub shown: Arc<Shown>,
    prefix: Option<Trace>,
    pub rows: PaneRows,
    /// In the order of their frame indices, fixed objects last.
    pub slots: Vec<SlotSummary>,
    loops: Arc<Loops>,
}

impl View {
    pub fn new(shown: Arc<Shown>) -> Self {
        let graph = shown.config.graph(&shown.trace.after);
        let loops = Arc::new(Loops::of_every_cycle(&graph, &Dominators::compute(&graph)));
        let rows = PaneRows::align(&shown.trace, None);
        Self { slots: slots::collect(&shown, &rows), rows, loops, prefix: None, shown }
    }

    /// The view after the first `count` decisions, if that is not all of them.
    pub fn at_step(&self, count: usize) -> Option<Self> {
        if count >= self.shown.trace.decisions.len() {
            return None;
        }
        let prefix = self.shown.trace.prefix(count);
        Some(Self {
            shown: self.shown.clone(),
            rows: PaneRows::align(&prefix, Some(&self.rows)),
            slots: slots::placed_by(&self.slots, &prefix),
            loops: self.loops.clone(),
            prefix: Some(prefix),
        })
    }

    /// The shown trace, or as much of it as the user has stepped through.
    pub fn trace(&self) -> &Trace {
        self.prefix.as_ref().unwrap_or(&self.shown.trace)
    }

    pub fn function(&self, side: Side) -> &Function {
        match side {
            Side::Before => &self.trace().before,
            Side::After => &self.trace().after,
        }
    }

    /// The rows as lines, folded but for the `opened` ranges.
    pub fn lines(&self, opened: &[Range<usize>]) -> PaneLines {
        PaneLines::fold(&self.rows.iter().map(PaneRow::importance).collect::<Vec<_>>(), opened)
    }

    pub fn slot(&self, index: FrameIndex) -> Option<&SlotSummary> {
        let at = self.slots.binary_search_by_key(&slots::key(index), |slot| slots::key(slot.object.index));
        Some(&self.slots[at.ok()?])
    }

    /// Where to start reading: the first spill that changed, or else whatever comes closest.
    pub fn first_of_interest(&self) -> Option<usize> {
        let objects = self.slots.iter().map(|slot| &slot.object);
        let spills: BTreeSet<FrameIndex> = objects
            .filter(|object| object.kind == ObjectKind::SpillSlot && object.callee_saved_register.is_none())
            .map(|object| object.index)
            .collect();
        let interest = |row: &PaneRow| {
            [
                row.change != RowChange::Kept,
                row.slots.iter().any(|slot| spills.contains(slot)),
                !row.slots.is_empty(),
                row.importance() == Importance::Notable && row.before.is_some(),
            ]
        };
        (0..self.rows.len()).rev().max_by_key(|&row| interest(&self.rows[row]))
    }

    /// The exact text of one cell, if the row has anything on that side.
    pub fn text(&self, row: &PaneRow, side: Side) -> Option<&str> {
        let function = self.function(side);
        Some(match row.on(side)? {
            RowContent::Label(block) => &function.block(block)?.label,
            RowContent::Instruction(id) => function[id].text(),
        })
    }

    /// The least detail, from `wanted` up, at which a rewritten row's two cells differ.
    pub fn detail(&self, row: &PaneRow, wanted: Detail) -> Detail {
        let compact = |side| self.text(row, side).map(|line| text::spelled(line, Detail::Compact));
        let hides_change =
            || row.change == RowChange::Rewritten && compact(Side::Before) == compact(Side::After);
        if wanted == Detail::Compact && hides_change() { Detail::Complete } else { wanted }
    }

    /// The exact text of one side of some rows, as it would be pasted into a `body:`.
    pub fn copy(&self, rows: RangeInclusive<usize>, side: Side) -> String {
        let mut copied = String::new();
        for row in self.rows.get(rows).unwrap_or_default() {
            match (row.on(side), self.text(row, side)) {
                (Some(RowContent::Label(_)), Some(label)) => copied.extend([label, ":\n"]),
                (_, Some(instruction)) => copied.extend([instruction, "\n"]),
                _ => {}
            }
        }
        copied
    }

    /// How many loops are around a block.
    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.shown.trace.after.position(block).map_or(0, |position| self.loops.depth(position))
    }

    /// Why a row is there: the reason of each decision that touched it, in order.
    pub fn reasons(&self, row: &PaneRow) -> Vec<String> {
        let ids = [Side::Before, Side::After].map(|side| row.instruction(side));
        let touches = |change: &Change| change.instruction().is_some_and(|id| ids.contains(&Some(id)));
        let about_row = self.trace().decisions.iter().filter(|decision| {
            ids[0].is_some() && decision.cause.instruction == ids[0] || decision.changes.iter().any(touches)
        });
        sentences(about_row)
    }

    /// Why a slot is where it is.
    pub fn placement_reasons(&self, index: FrameIndex) -> Vec<String> {
        let places =
            |change: &Change| matches!(change, Change::Placed { frame_index, .. } if *frame_index == index);
        sentences(self.trace().decisions.iter().filter(|decision| decision.changes.iter().any(places)))
    }

    /// What there is to say of a row that no decision touched.
    pub fn describe_untouched(&self, row: &PaneRow) -> String {
        let slot = row.slots.first().and_then(|&slot| self.slot(slot));
        match slot.map(|slot| (slot_label(slot.object.index), slot.size(), slot.usage())) {
            Some((label, size, usage)) if self.shown.is_lone() => {
                format!("This uses slot {label}: {size}, {usage}.")
            }
            Some((label, ..)) => format!("This uses slot {label}, and is left as it is at this stage."),
            None if !self.shown.knows_slots() => "Whether this uses a slot is unknown.".to_owned(),
            None if self.shown.is_lone() => "This uses no slot.".to_owned(),
            None => "This is left as it is.".to_owned(),
        }
    }

    /// The function in one sentence.
    pub fn summary(&self) -> String {
        let with = |side| {
            self.rows
                .iter()
                .filter(|row| row.change != RowChange::Kept && row.instruction(side).is_some())
                .count()
        };
        let slots = if self.shown.knows_slots() {
            let is_inferred =
                self.slots.iter().all(|slot| slot.basis == Some(Basis::Inferred)) && !self.slots.is_empty();
            counted(self.slots.len(), if is_inferred { "inferred slot" } else { "slot" })
        } else {
            "an unknown number of slots".to_owned()
        };
        match (with(Side::Before), with(Side::After)) {
            _ if self.shown.is_lone() => {
                format!("{}, {slots}.", counted(self.trace().after.instructions().count(), "instruction"))
            }
            (0, 0) => format!("No instruction changes here; {slots}."),
            (0, new) => format!("{} added, for {slots}.", counted(new, "instruction")),
            (old, new) => format!("{} became {new}, for {slots}.", counted(old, "instruction")),
        }
    }
}

fn sentences<'a>(decisions: impl Iterator<Item = &'a Decision>) -> Vec<String> {
    let mut sentences: Vec<String> = decisions.map(|decision| decision.reason.to_string()).collect();
    sentences.dedup();
    sentences
}

/// `12 B`, `8 KB`.
pub fn bytes(count: i64) -> String {
    if count >= 1024 && count % 1024 == 0 { format!("{} KB", count / 1024) } else { format!("{count} B") }
}
