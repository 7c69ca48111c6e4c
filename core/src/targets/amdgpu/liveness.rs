//! Which physical registers a function touches, and which hold a value at a given point.

use smallvec::SmallVec;

use super::abi::{self, SavedSgprs};
use super::mentions::{Mentions, Role};
use super::registers::{Register, RegisterSet};
use crate::mir::{Block, Function, Instruction, InstructionId};

/// What a whole function does with registers. Debug instructions do not count.
#[derive(Default)]
pub struct Usage {
    /// Named by some operand.
    pub named: RegisterSet,
    pub defined: RegisterSet,
    /// Overwritten by some call.
    pub clobbered: RegisterSet,
    pub first_virtual: Option<InstructionId>,
}

impl Usage {
    pub fn of(function: &Function) -> Self {
        let mut usage = Self::default();
        let (mut last_mask, mut saved_sgprs) = ("", None);
        for (id, instruction) in function.instructions().filter(|(_, instruction)| !instruction.is_debug()) {
            for (register, role) in Mentions::of(instruction) {
                if role == Role::Written { &mut usage.defined } else { &mut usage.named }.insert(register);
            }
            if usage.first_virtual.is_none() && instruction.has_virtual_register() {
                usage.first_virtual = Some(id);
            }
            if let Some(mask) = instruction.register_mask().filter(|mask| *mask != last_mask) {
                let saved_sgprs = *saved_sgprs.get_or_insert_with(|| SavedSgprs::of(function));
                usage.clobbered.union_with(&abi::clobbered_by(mask, saved_sgprs));
                last_mask = mask;
            }
        }
        usage.named.union_with(&usage.defined);
        usage
    }

    pub fn uses(&self, register: Register) -> bool {
        self.named.overlaps(register) || self.clobbered.overlaps(register)
    }

    pub fn modifies(&self, register: Register) -> bool {
        self.defined.overlaps(register) || self.clobbered.overlaps(register)
    }
}

pub fn live_into(block: &Block) -> RegisterSet {
    let mut live = RegisterSet::default();
    block.live_ins.iter().for_each(|live_in| live.insert_live_in(live_in));
    live
}

/// Turns the registers live after an instruction into those live before it.
///
/// Releases differ in which SGPRs from `s30` up a call keeps, so one that is read afterwards counts as kept.
pub fn step_back(live: &mut RegisterSet, instruction: &Instruction) {
    if instruction.is_debug() {
        return;
    }
    if let Some(mask) = instruction.register_mask() {
        live.remove_all(&abi::clobbered_by(mask, SavedSgprs::Upper));
    }
    let mut read = SmallVec::<[Register; 8]>::new();
    for (register, role) in Mentions::of(instruction) {
        match role {
            Role::Written => live.remove(register),
            Role::Read => read.push(register),
            Role::Ignored => {}
        }
    }
    read.iter().for_each(|&register| live.insert(register));
}

/// The registers that an instruction reads, writes or, in any release, clobbers.
pub fn touched_by(instruction: &Instruction) -> RegisterSet {
    let mut touched = instruction
        .register_mask()
        .map(|mask| abi::clobbered_by(mask, SavedSgprs::Striped))
        .unwrap_or_default();
    touched.extend(
        Mentions::of(instruction).filter(|(_, role)| *role != Role::Ignored).map(|(register, _)| register),
    );
    touched
}

pub fn reads(instruction: &Instruction, register: Register) -> bool {
    Mentions::of(instruction).any(|(used, role)| role == Role::Read && used.overlaps(register))
}
