//! Copies that the allocator made with every lane on. The prologue must save their destinations,
//! which MIR does not list.

use rustc_hash::FxHashSet;

use crate::mir::{FrameIndex, Function, Instruction, ObjectKind};
use crate::targets::amdgpu::opcodes::{S_MOV_B32, S_MOV_B64, sized};
use crate::targets::amdgpu::{Machine, Register};

pub struct WholeWaveCopies {
    /// The destinations, in the order of their first copies.
    pub registers: Vec<Register>,
    /// Those that got their slot during allocation, as they were named then.
    pub with_slots: Vec<(Register, FrameIndex)>,
}

impl WholeWaveCopies {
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
    if slots.clone().count() != registers.len() {
        return Vec::new();
    }
    registers.iter().copied().zip(slots.map(|slot| slot.index)).collect()
}

/// Of a copy to itself only the changes of `exec` are left, which tell it if just one register could have had it.
fn destinations(machine: &Machine, function: &Function) -> Vec<Register> {
    let Some(kept) = machine.exec_copy else { return Vec::new() };
    if !machine.usage.named.overlaps(kept) || machine.convention.is_entry() {
        return Vec::new();
    }
    let restores_exec = |each: &Instruction| {
        each.opcode() == sized(kept, S_MOV_B32, S_MOV_B64).name
            && [0, 1].map(|at| Register::at(each, at)) == [machine.subtarget.exec(), kept].map(Some)
    };
    let allocated: Vec<_> =
        machine.whole_wave.iter().filter(|each| !machine.lane_vgprs.contains(each)).collect();
    let only = if let [&only] = allocated[..] { Some(only) } else { None };
    let mut registers = Vec::new();
    for restore in function.select(restores_exec) {
        let copy = function.previous(restore).map(|id| &function[id]).filter(|each| each.opcode() == "COPY");
        let to = copy.map_or(only, |copy| Register::at(copy, 0));
        registers.extend(to.filter(|to| to.is_vector() && !registers.contains(to)));
    }
    registers
}
