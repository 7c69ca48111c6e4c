//! The execution mask, the threads that follow the current path, and writes to some lanes only.

use super::lanes::{ACTIVE, INACTIVE, LaneParts, LaneReach, Mask};
use super::machine::SymbolicMachine;
use super::model::Side;
use super::op::{Lanes, MaskUse, Op, Temp};
use super::program::Masks;
use super::state::LocationId;
use super::value::{SymbolicValue, TermNode};

impl SymbolicMachine {
    pub(super) fn mask(&self, side: Side) -> Mask {
        self.program.masks.as_ref().map(|masks| self.words(masks[side as usize].enabled)).unwrap_or_default()
    }

    #[inline]
    fn words(&self, [low, high]: [LocationId; 2]) -> Mask {
        [self.state.get(low), self.state.get(high)]
    }

    pub(super) fn note_program_mask(&mut self) {
        for word in self.mask(Side::Before) {
            if self.values.complemented(word).is_none() && word != SymbolicValue::UNDEFINED {
                self.values.mark_program_mask(word);
            }
        }
    }

    /// At a branch on the mask, and where threads rejoin, the enabled threads become those of the path.
    pub(super) fn follow_mask(&mut self, side: Side, mask_use: Option<MaskUse>) {
        let Some(mask_use) = mask_use.filter(|&it| it.rejoins() || it == MaskUse::Branches) else { return };
        let (cursor, rejoins) = (&mut self.cursors[side as usize], mask_use.rejoins());
        cursor.restores_left = if rejoins { cursor.restores_left.saturating_sub(1) } else { 0 };
        if cursor.restores_left == 0 && mask_use != MaskUse::Switches {
            self.set_path_mask(side, self.mask(side));
        }
        if !rejoins {
            return;
        }
        for at in 0..self.disturbed.len() {
            let location = self.disturbed[at];
            if self.locations.describe(location).side == side {
                let active =
                    self.values.rejoined(self.read(location), self.initial.get(location.part(INACTIVE)));
                if active != self.state.get(location) {
                    self.set(side, location, active);
                }
            }
        }
    }

    pub(super) fn set_path_mask(&mut self, side: Side, mask: Mask) {
        for (location, word) in
            self.program.masks.iter().flat_map(|masks| masks[side as usize].path).zip(mask)
        {
            self.state.set(location, word);
        }
    }

    pub(super) fn reach(&mut self, side: Side, lanes: Lanes) -> [LaneReach; 2] {
        match (lanes, &self.program.masks) {
            (Lanes::All, _) => [LaneReach::Everything; 2],
            (Lanes::Enabled, Some(masks)) => {
                let Masks { enabled, path } = masks[side as usize];
                self.values.coverage(self.words(enabled), self.words(path), self.program.convention.lanes)
            }
            _ => [LaneReach::Everything, LaneReach::Nothing],
        }
    }

    /// The mask of the current path, unless it is still that of the function's entry.
    fn later_path(&self, side: Side) -> Option<SymbolicValue> {
        let word = self.program.masks?[side as usize].path[0];
        Some(self.state.get(word)).filter(|&mask| mask != self.initial.get(word))
    }

    /// A value on its way to another location. An untouched inactive part stands for whatever
    /// the waiting threads hold, so a copy of it is good only while the same threads wait.
    pub(super) fn moved(&mut self, side: Side, ops: &[Op], temp: Temp) -> LaneParts {
        let mut parts = self.cursors[side as usize].temps[temp.index()];
        if let Op::Read(location) = ops[temp.index()]
            && self.locations.is_vector(location)
            && matches!(self.values.node(parts[INACTIVE]), TermNode::Entry(_))
            && let Some(path) = self.later_path(side)
            && matches!(self.reach(side, Lanes::Enabled)[INACTIVE], LaneReach::Everything)
        {
            parts[INACTIVE] = self.values.term(TermNode::Parked(parts[INACTIVE], path), &[path]);
        }
        parts
    }

    /// The reverse of [`Self::moved`], for a value that comes back to its register.
    fn returned(&mut self, side: Side, location: LocationId, value: SymbolicValue) -> SymbolicValue {
        let (untouched, Some(path)) = (self.initial.get(location), self.later_path(side)) else {
            return value;
        };
        let leaves = self.program.blocks[self.block].successors.is_empty();
        if self.values.node(value) == TermNode::Parked(untouched, path) {
            untouched
        } else if value == untouched && value != SymbolicValue::UNDEFINED && !leaves {
            self.values.term(TermNode::Parked(value, SymbolicValue::UNDEFINED), &[])
        } else {
            value
        }
    }

    pub(super) fn write(&mut self, side: Side, location: LocationId, mut parts: LaneParts, lanes: Lanes) {
        if !self.locations.is_vector(location) {
            return self.set(side, location, parts[ACTIVE]);
        }
        let reach = self.reach(side, lanes);
        if reach[INACTIVE] == LaneReach::Everything && lanes == Lanes::Enabled {
            parts[INACTIVE] = self.returned(side, location.part(INACTIVE), parts[INACTIVE]);
        }
        if reach[INACTIVE] != LaneReach::Nothing && !self.disturbed.contains(&location) {
            self.disturbed.push(location);
        }
        for part in [ACTIVE, INACTIVE].into_iter().filter(|&part| reach[part] != LaneReach::Nothing) {
            let value = self.values.blend(reach[part], parts[part], self.state.get(location.part(part)));
            self.set(side, location.part(part), value);
        }
    }
}
