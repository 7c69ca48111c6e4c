//! Which physical registers a function touches, and which hold a value at a given point.

use smallvec::SmallVec;

use super::abi::{self, SavedSgprs};
use super::mentions::{MentionRole, RegisterMentions};
use super::registers::{Register, RegisterSet};
use crate::flow::Control;
use crate::mir::{Block, Function, Instruction, InstructionId};
use crate::targets::scavenger::RegisterEffects;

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
        for (id, instruction) in function.code() {
            for (register, role) in RegisterMentions::of(instruction) {
                let set = if role == MentionRole::Written { &mut usage.defined } else { &mut usage.named };
                set.insert(register);
            }
            if usage.first_virtual.is_none() && instruction.has_virtual_register() {
                usage.first_virtual = Some(id);
            }
            if let Some(mask) = instruction.register_mask().filter(|mask| *mask != last_mask) {
                let saved_sgprs = *saved_sgprs.get_or_insert_with(|| SavedSgprs::of(function));
                usage.clobbered |= abi::clobbered_by(mask, saved_sgprs);
                last_mask = mask;
            }
        }
        usage.named |= usage.defined;
        usage
    }

    pub fn uses(&self, register: Register) -> bool {
        self.named.overlaps(register) || self.clobbered.overlaps(register)
    }

    pub fn modifies(&self, register: Register) -> bool {
        self.defined.overlaps(register) || self.clobbered.overlaps(register)
    }
}

impl RegisterEffects for Register {
    fn control(instruction: &Instruction) -> Control {
        super::opcodes::control(instruction)
    }

    fn live_into(block: &Block) -> RegisterSet {
        let mut live = RegisterSet::default();
        for live_in in &block.live_ins {
            if let Some(register) = Self::parse(&live_in.register) {
                live.insert_part(register, live_in.lane_mask.unwrap_or(u64::MAX));
            }
        }
        live
    }

    /// Releases differ in which SGPRs from `s30` up a call keeps, so one that is read afterwards counts as kept.
    fn step_back(live: &mut RegisterSet, instruction: &Instruction) {
        if let Some(mask) = instruction.register_mask() {
            *live = *live - abi::clobbered_by(mask, SavedSgprs::Upper);
        }
        let mut read = SmallVec::<[Self; 8]>::new();
        for (register, role) in RegisterMentions::of(instruction) {
            match role {
                MentionRole::Written => live.remove(register),
                MentionRole::Read => read.push(register),
                MentionRole::Ignored => {}
            }
        }
        live.extend(read);
    }

    /// A call counts with what it clobbers in any release.
    fn touched_by(instruction: &Instruction) -> RegisterSet {
        let clobbered = instruction.register_mask().map(|mask| abi::clobbered_by(mask, SavedSgprs::Striped));
        let named = RegisterMentions::of(instruction).filter(|(_, role)| *role != MentionRole::Ignored);
        clobbered.unwrap_or_default() | named.map(|(register, _)| register).collect()
    }
}

pub fn reads(instruction: &Instruction, register: Register) -> bool {
    RegisterMentions::of(instruction).any(|(used, role)| role == MentionRole::Read && used.overlaps(register))
}
