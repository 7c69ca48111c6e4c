//! Saves and restores callee-saved registers by spill pseudos, which are then lowered like any other.

use super::code;
use super::machine::Machine;
use super::pseudo::{PseudoDirection, Spill};
use super::reason::Reason;
use super::registers::Register;
use crate::mir::{FrameIndex, ObjectKind, Position, StackObject};
use crate::targets::emit::Emitter;
use crate::targets::scavenger::RegisterEffects;
use crate::trace::{Cause, Rewriter};

/// The `stack-id` of a slot that is meant for lanes.
pub const LANE_STACK: &str = "sgpr-spill";

/// Saves `registers`, all scalar or all vector, at `top`, and restores them at each exit. Gives their slots.
pub fn insert(
    machine: &Machine,
    rewriter: &mut Rewriter,
    top: Position,
    registers: &[Register],
) -> Vec<(Register, FrameIndex)> {
    let Some(first) = registers.first() else { return Vec::new() };
    let function = rewriter.function();
    let (entry, incoming) = (function.blocks()[0].id, Register::live_into(&function.blocks()[0]));
    let top = Emitter::at(function, top);
    let exits: Vec<_> = code::exits(function).into_iter().map(|exit| Emitter::at(function, exit)).collect();
    let mut saved = Vec::new();
    for &register in registers {
        let reason = if machine.agpr_copy == Some(register) {
            Reason::AgprCopyKept { register }
        } else {
            Reason::CalleeSaved { register, direction: PseudoDirection::Save }
        };
        let slot = create_slot(rewriter, register, reason, |object| {
            if register.is_vector() {
                object.callee_saved_register = Some(register.name());
            } else {
                object.stack_id = Some(LANE_STACK.to_owned());
            }
        });
        let killed = register.is_vector() || !incoming.overlaps(register);
        Spill { killed, ..Spill::new(PseudoDirection::Save, register, slot) }.emit(machine, rewriter, &top);
        saved.push((register, slot));
    }
    code::add_live_ins(rewriter, entry, registers);
    let bank = if first.is_vector() { "VGPRs" } else { "SGPRs" };
    rewriter.set_property(&format!("machineFunctionInfo.hasSpilled{bank}"), true);
    for exit in &exits {
        for &(register, slot) in saved.iter().rev() {
            let direction = PseudoDirection::Restore;
            rewriter.because(Cause::slot(slot), Reason::CalleeSaved { register, direction });
            Spill::new(direction, register, slot).emit(machine, rewriter, exit);
        }
    }
    saved
}

pub fn create_slot(
    rewriter: &mut Rewriter,
    register: Register,
    reason: Reason,
    adjust: impl FnOnce(&mut StackObject),
) -> FrameIndex {
    let slot = rewriter.function().frame().next_index();
    let mut object = StackObject::new(slot, ObjectKind::SpillSlot, 4 * i64::from(register.dwords), 4);
    adjust(&mut object);
    rewriter.because(Cause::slot(slot), reason).mark_callee_save(slot, register);
    rewriter.set_object(object);
    slot
}
