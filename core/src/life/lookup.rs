//! Finds values by their name, their slot or an instruction, without a look at the others.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Life, Lives, Role, ValueId};
use crate::mir::{FrameIndex, InstructionId};
use crate::proof::Side;

type Roles = SmallVec<[(ValueId, Role); 3]>;

#[derive(Default)]
pub(super) struct Lookup {
    by_name: FxHashMap<String, ValueId>,
    /// By the virtual register of a piece.
    by_piece: FxHashMap<String, ValueId>,
    by_slot: FxHashMap<FrameIndex, Vec<ValueId>>,
    /// By side.
    by_instruction: [FxHashMap<InstructionId, Roles>; 2],
}

impl Lookup {
    pub fn new(values: &[Life]) -> Self {
        let mut lookup = Self::default();
        for (value, life) in (0..).map(ValueId).zip(values) {
            lookup.by_name.insert(life.name.clone(), value);
            for register in life.pieces.iter().filter_map(|piece| piece.virtual_register.clone()) {
                lookup.by_piece.entry(register).or_insert(value);
            }
            for slot in life.slots() {
                lookup.by_slot.entry(slot).or_default().push(value);
            }
            for mark in &life.marks {
                lookup.by_instruction[mark.side as usize]
                    .entry(mark.id)
                    .or_default()
                    .push((value, mark.role));
            }
        }
        lookup
    }
}

impl Lives {
    /// By its name, with the `%`.
    pub fn find(&self, name: &str) -> Option<ValueId> {
        self.lookup.by_name.get(name).copied()
    }

    /// The value that has this name, or else that a virtual register with this name was cut from.
    pub fn find_whole(&self, name: &str) -> Option<ValueId> {
        self.find(name).or_else(|| self.lookup.by_piece.get(name).copied())
    }

    /// The values that wait in a slot.
    pub fn held_by(&self, slot: FrameIndex) -> &[ValueId] {
        self.lookup.by_slot.get(&slot).map_or(&[], Vec::as_slice)
    }

    /// What an instruction does for which value.
    pub fn roles_at(&self, side: Side, id: InstructionId) -> &[(ValueId, Role)] {
        self.lookup.by_instruction[side as usize].get(&id).map_or(&[], SmallVec::as_slice)
    }

    /// The value that an instruction of the after function reads from a physical register, or writes to it.
    /// The name has no `$`.
    pub fn value_in(&self, id: InstructionId, register: &str, is_result: bool) -> Option<ValueId> {
        let units = self.machine.registers().physical(register)?;
        let time = 2 * self.clock.after_position(id)? + u32::from(is_result);
        let is_there = |&value: &ValueId| {
            let mut used = self.stays_at(value, time).filter_map(|stay| self.places.all[stay.place].unit);
            used.any(|unit| units.iter().contains(&unit))
        };
        self.roles_at(Side::After, id).iter().map(|&(value, _)| value).find(is_there)
    }
}
