//! Copies that the allocator made with every lane on. The prologue must save their destinations,
//! which MIR does not list.

use rustc_hash::FxHashSet;

use crate::mir::{FrameIndex, Function, Instruction, ObjectKind};
use crate::targets::amdgpu::machine::Machine;
use crate::targets::amdgpu::registers::{Bank, Register};

pub struct Copies {
    /// The destinations, in the order of their first copies.
    pub registers: Vec<Register>,
    /// Those that got their slot during allocation, as they were named then.
    pub with_slots: Vec<(Register, FrameIndex)>,
}

impl Copies {
    pub fn find(machine: &Machine, function: &Function) -> Self {
        let registers = destinations(machine, function);
        Self { with_slots: pair_with_slots(&registers, function), registers }
    }
}

/// Slots are made in the order of the copies, so the pairing is evident where as many slots go unnamed.
fn pair_with_slots(registers: &[Register], function: &Function) -> Vec<(Register, FrameIndex)> {
    let Some(size) = registers.first().map(|first| 4 * i64::from(first.dwords)) else { return Vec::new() };
    let named: FxHashSet<_> = function.instructions().filter_map(|(_, each)| each.frame_index()).collect();
    let slots = function.frame().objects().filter(|object| {
        object.kind == ObjectKind::SpillSlot
            && object.size == size
            && object.stack_id.is_none()
            && !named.contains(&object.index)
    });
    let is_evident = slots.clone().count() == registers.len();
    registers.iter().copied().zip(slots.map(|slot| slot.index)).filter(|_| is_evident).collect()
}

/// Of a copy to itself only the changes of `exec` are left, which tell it if just one register could have had it.
fn destinations(machine: &Machine, function: &Function) -> Vec<Register> {
    let Some(kept) = machine
        .exec_copy
        .filter(|&kept| machine.usage.named.overlaps(kept) && !machine.convention.is_entry())
    else {
        return Vec::new();
    };
    let register = |instruction: &Instruction, at| Register::of(&instruction.operand(at)?);
    let restores_exec = |each: &Instruction| {
        each.opcode().starts_with("S_MOV_B")
            && [0, 1].map(|at| register(each, at)) == [machine.subtarget.exec(), kept].map(Some)
    };
    let mut allocated = machine.whole_wave.iter().copied().filter(|each| !machine.lane_vgprs.contains(each));
    let only = allocated.next().filter(|_| allocated.next().is_none());
    let mut registers = Vec::new();
    for (restore, _) in function.instructions().filter(|(_, each)| restores_exec(each)) {
        let copy = function.previous(restore).map(|id| &function[id]).filter(|each| each.opcode() == "COPY");
        let to = copy.map_or(only, |copy| register(copy, 0));
        registers
            .extend(to.filter(|to| matches!(to.bank, Bank::Vgpr | Bank::Agpr) && !registers.contains(to)));
    }
    registers
}
