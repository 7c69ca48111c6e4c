//! Which physical registers a function touches, and which hold a value at a given point.

use super::abi;
use super::registers::{Register, RegisterSet};
use crate::mir::{Block, Function, Instruction, InstructionId, OperandKind};

/// What a whole function does with registers. Debug instructions do not count.
#[derive(Default)]
pub struct Usage {
    /// Named by some operand.
    pub named: RegisterSet,
    pub defined: RegisterSet,
    /// Overwritten by some call.
    pub clobbered: RegisterSet,
    pub first_virtual: Option<InstructionId>,
    /// One more than the highest virtual register's number.
    pub virtual_count: u32,
}

impl Usage {
    pub fn of(function: &Function) -> Self {
        let mut usage = Self::default();
        let mut last_mask = "";
        for (id, instruction) in function.instructions().filter(|(_, instruction)| !instruction.is_debug()) {
            for operand in instruction.operands() {
                match operand.kind {
                    OperandKind::Physical(name) => {
                        let Some(register) = Register::parse(name) else { continue };
                        usage.named.insert(register);
                        if operand.is_def() {
                            usage.defined.insert(register);
                        }
                    }
                    OperandKind::Virtual(register) => {
                        usage.first_virtual.get_or_insert(id);
                        if operand.is_def() || operand.is_undef() {
                            let number = register.name.parse().unwrap_or(0u32);
                            usage.virtual_count = usage.virtual_count.max(number.saturating_add(1));
                        }
                    }
                    OperandKind::RegisterMask(mask) if mask != last_mask => {
                        usage.clobbered.union_with(&abi::clobbered_by(mask));
                        last_mask = mask;
                    }
                    _ => {}
                }
            }
        }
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
/// A call's mask ends no value: what is read afterwards is evidently kept, whichever release's
/// convention the file follows.
pub fn step_back(live: &mut RegisterSet, instruction: &Instruction) {
    let mut read = RegisterSet::default();
    for operand in instruction.operands() {
        match Register::of(&operand) {
            Some(register) if operand.is_def() => live.remove(register),
            Some(register) if !operand.is_undef() && !instruction.is_debug() => read.insert(register),
            _ => {}
        }
    }
    live.union_with(&read);
}

/// The registers that an instruction reads, writes or clobbers.
pub fn touched_by(instruction: &Instruction) -> RegisterSet {
    let mut touched = RegisterSet::default();
    for operand in instruction.operands() {
        match operand.kind {
            OperandKind::RegisterMask(mask) => touched.union_with(&abi::clobbered_by(mask)),
            _ if operand.is_def() || !operand.is_undef() => touched.extend(Register::of(&operand)),
            _ => {}
        }
    }
    touched
}

pub fn reads(instruction: &Instruction, register: Register) -> bool {
    let mut uses = instruction.arguments().filter(|operand| !operand.is_def() && !operand.is_undef());
    uses.any(|operand| Register::of(&operand).is_some_and(|used| used.overlaps(register)))
}
