//! `si-lower-sgpr-spills`: scalar spills become lanes of vector registers.
//!
//! A VGPR has one dword for each thread of the wave, and `v_writelane` and `v_readlane` reach any of
//! them whatever `exec` is. So one VGPR stores 32 or 64 spilled SGPRs with no memory traffic.

mod definitions;
pub mod moves;
mod pool;
pub mod tracker;

use rustc_hash::FxHashSet;

use super::abi::RETURN_ADDRESS;
use super::opcodes::IMPLICIT_DEF;
use super::{Bank, Machine, PseudoKind, Reason, Register, Spill, callee_saves, code, pseudo};
use crate::mir::{FrameIndex, Function, InstructionId, Position, yaml};
use crate::targets::emit::Emitter;
use crate::targets::{Config, Release, debug_values};
use crate::trace::{Cause, Change, Repeats, Rewriter};
use crate::{Error, Result};
use definitions::Definitions;
use pool::Pool;
pub use pool::{Carrier, Lane, Span, place};

pub fn lower(config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let mut machine = Machine::of(config, rewriter.function())?;
    let callee_saves = save_for_caller(&machine, config, rewriter);
    let mut pool = Pool::new(rewriter.function());
    let (mut definitions, mut repeats) = (Definitions::default(), Repeats::default());
    for id in scalar_spills(rewriter) {
        let Some(spill) = read_spill(rewriter, id)? else { continue };
        let is_callee_save = callee_saves.iter().any(|&(_, slot)| slot == spill.slot);
        let Some(lanes) = pool.lanes(&mut machine, rewriter, id, spill.slot, is_callee_save) else {
            continue;
        };
        definitions.note(rewriter.function(), id, &spill, lanes);
        repeats.replace(rewriter, id, false, &mut |rewriter| {
            moves::replace(&machine, rewriter, id, &spill, lanes);
            Ok(true)
        })?;
    }
    definitions.insert(config, rewriter);
    finish(&mut machine, rewriter, &pool.virtuals, pool.slots().collect())
}

/// Adds a save and restores for each callee-saved SGPR that the function overwrites. The stack and frame
/// pointers are left to the prologue, which moves them.
fn save_for_caller(
    machine: &Machine,
    config: &Config,
    rewriter: &mut Rewriter,
) -> Vec<(Register, FrameIndex)> {
    let function = rewriter.function();
    let Some(entry) = function.blocks().first() else { return Vec::new() };
    if function.properties().flag("frameInfo.isCalleeSavedInfoValid") || config.definition.has("naked") {
        return Vec::new();
    }
    let is_overwritten = |register| machine.usage.modifies(register) && register != machine.stack_pointer;
    let mut owed =
        [Bank::Sgpr, Bank::Vgpr, Bank::Agpr].into_iter().flat_map(|bank| machine.owed.dwords(bank));
    let has_frame =
        function.properties().flag("machineFunctionInfo.hasSpilledSGPRs") || owed.any(is_overwritten);
    let needs_saving = |&register: &Register| match register {
        _ if register == machine.stack_pointer => false,
        _ if register.overlaps(RETURN_ADDRESS) => machine.has_calls || machine.usage.modifies(RETURN_ADDRESS),
        _ if register == machine.frame_pointer && machine.has_frame_pointer(has_frame) => false,
        _ => machine.owed.overlaps(register) && is_overwritten(register),
    };
    let registers: Vec<_> = machine.callee_saved.dwords(Bank::Sgpr).filter(needs_saving).collect();
    callee_saves::insert(machine, rewriter, function.start_of(entry), &registers)
}

fn scalar_spills(rewriter: &Rewriter) -> Vec<InstructionId> {
    rewriter.function().select(|each| pseudo::kind(each) == Some(PseudoKind::Scalar))
}

/// Removes a save of nothing on the way.
fn read_spill(rewriter: &mut Rewriter, id: InstructionId) -> Result<Option<Spill>> {
    let spill = Spill::read(rewriter, id)?;
    if let Some(spill) = spill.filter(|spill| spill.undefined) {
        rewriter.because_of(id, Reason::NothingToSave { register: spill.register }).remove(id);
        return Ok(None);
    }
    Ok(spill)
}

fn first_free_virtual(function: &Function) -> u32 {
    let listed = function.properties().raw("registers").unwrap_or_default();
    let ids = |list| yaml::items(list).filter_map(|item| yaml::get(item, "id").map(yaml::scalar));
    // llc lists every register, in order, which spares reading a list that is much of the file.
    let names: Vec<_> = match listed.rfind("\n  - ") {
        Some(last) if function.properties().is_written_by_llc() => ids(&listed[last..]).collect(),
        _ => {
            let users = function.instructions().filter(|(_, each)| each.has_virtual_register());
            let operands = users.flat_map(|(_, each)| each.operands());
            operands.filter_map(|operand| Some(operand.virtual_register()?.name)).chain(ids(listed)).collect()
        }
    };
    names.iter().filter_map(|name| name.parse::<u32>().ok()).map(|id| id.saturating_add(1)).max().unwrap_or(0)
}

fn define(rewriter: &mut Rewriter, position: Position, carrier: Carrier, hoisted: bool) {
    rewriter.because(Cause::FUNCTION, Reason::CarrierDefined { carrier, hoisted });
    Emitter::at(rewriter.function(), position).emit(rewriter, IMPLICIT_DEF.to(carrier.result()));
}

/// Drops the slots that lanes replaced, and brings the YAML up to date.
fn finish(
    machine: &mut Machine,
    rewriter: &mut Rewriter,
    virtuals: &[u32],
    slots: FxHashSet<FrameIndex>,
) -> Result<()> {
    debug_values::forget(rewriter, &slots);
    for (id, instruction) in rewriter.function().instructions().filter(|(_, each)| each.has_frame_index()) {
        if let Some(slot) = instruction.frame_indices().find(|slot| slots.contains(slot)) {
            let message =
                format!("{slot} holds an SGPR spill, which moves to lanes, so nothing else may use it");
            return Err(Error::invalid(rewriter.line_of(id), message));
        }
    }
    rewriter.because(Cause::FUNCTION, Reason::Bookkeeping);
    let had_frame = rewriter.function().frame().objects().next().is_some();
    let mut slots = Vec::from_iter(slots);
    slots.sort();
    for slot in slots {
        rewriter.remove_object(slot);
    }
    let current = machine.release >= Release::Llvm20;
    if !virtuals.is_empty() {
        let flags = if current { ", flags: [ WWM_REG ]" } else { "" };
        let items = virtuals
            .iter()
            .map(|id| format!("{{ id: {id}, class: vgpr_32, preferred-register: ''{flags} }}"));
        rewriter.apply(Change::ItemsAppended { section: "registers".to_owned(), items: items.collect() });
        for key in ["noVRegs", "isSSA"] {
            if rewriter.function().properties().flag(key) {
                rewriter.set_property(key, false);
            }
        }
    }
    rewriter.set_property_if_known("frameInfo.isCalleeSavedInfoValid", true);
    machine.record_whole_wave(rewriter);
    // Only virtual lane VGPRs can be spilled in their turn, which is what this register is kept for.
    if had_frame && let Some(reserved) = machine.exec_copy {
        let lowest =
            machine.unused(machine.mask_class()).next().map_or(reserved, |unused| unused.min(reserved));
        code::set_info_register(rewriter, "sgprForEXECCopy", (!virtuals.is_empty()).then_some(lowest));
    }
    Ok(())
}
