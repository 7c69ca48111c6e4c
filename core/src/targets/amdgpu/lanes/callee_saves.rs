//! Adds a save and restores for each callee-saved SGPR that the function overwrites.

use crate::mir::{FrameIndex, ObjectKind, StackObject};
use crate::targets::Config;
use crate::targets::amdgpu::abi::RETURN_ADDRESS;
use crate::targets::amdgpu::code::{self, Cursor};
use crate::targets::amdgpu::liveness::live_into;
use crate::targets::amdgpu::machine::Machine;
use crate::targets::amdgpu::pseudo::{Direction, Spill};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::trace::{Cause, Rewriter};

/// Gives the new slots.
pub fn insert(machine: &Machine, config: &Config, rewriter: &mut Rewriter) -> Vec<FrameIndex> {
    let function = rewriter.function();
    let done = function.properties().flag("frameInfo.isCalleeSavedInfoValid");
    let Some(entry) = function.blocks().first().filter(|_| !done && !config.definition.has("naked")) else {
        return Vec::new();
    };
    let registers =
        registers_to_save(machine, function.properties().flag("machineFunctionInfo.hasSpilledSGPRs"));
    let (entry_id, incoming, start) =
        (entry.id, live_into(entry), Cursor::at(function, function.start_of(entry)));
    let exits: Vec<_> = code::exits(function).into_iter().map(|exit| Cursor::at(function, exit)).collect();
    let mut saved = Vec::new();
    for &register in &registers {
        let slot = rewriter.function().frame().next_index();
        let object = StackObject::new(slot, ObjectKind::SpillSlot, 4, 4);
        rewriter.because(Cause::slot(slot), Reason::CalleeSaved { register, direction: Direction::Save });
        rewriter.mark_callee_save(slot, register);
        rewriter.set_object(StackObject { stack_id: Some("sgpr-spill".to_owned()), ..object });
        let spill =
            Spill { killed: !incoming.overlaps(register), ..Spill::new(Direction::Save, register, slot) };
        start.emit_pseudo(rewriter, &spill, machine.stack_pointer);
        saved.push(slot);
    }
    if !saved.is_empty() {
        code::add_live_ins(rewriter, entry_id, &registers);
        rewriter.set_property("machineFunctionInfo.hasSpilledSGPRs", true);
    }
    for exit in &exits {
        for (&register, &slot) in registers.iter().zip(&saved).rev() {
            rewriter
                .because(Cause::slot(slot), Reason::CalleeSaved { register, direction: Direction::Restore });
            exit.emit_pseudo(
                rewriter,
                &Spill::new(Direction::Restore, register, slot),
                machine.stack_pointer,
            );
        }
    }
    saved
}

/// The stack and frame pointers are left to the prologue, which moves them.
fn registers_to_save(machine: &Machine, has_spills: bool) -> Vec<Register> {
    let overwritten = |bank| {
        machine
            .owed
            .dwords(bank)
            .filter(|&each| machine.usage.modifies(each) && each != machine.stack_pointer)
    };
    let has_frame =
        has_spills || [Bank::Sgpr, Bank::Vgpr, Bank::Agpr].into_iter().flat_map(overwritten).next().is_some();
    let loses_return_address = machine.has_calls || machine.usage.modifies(RETURN_ADDRESS);
    let candidates =
        machine.callee_saved.dwords(Bank::Sgpr).filter(|&register| register != machine.stack_pointer);
    let needs_saving = |&register: &Register| match register {
        _ if register.overlaps(RETURN_ADDRESS) => loses_return_address,
        _ if register == machine.frame_pointer && machine.has_frame_pointer(has_frame) => false,
        _ => machine.owed.overlaps(register) && machine.usage.modifies(register),
    };
    candidates.filter(needs_saving).collect()
}
