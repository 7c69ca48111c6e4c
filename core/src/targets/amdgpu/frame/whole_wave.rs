//! Registers whose every lane matters: moving them down, and spilling them with all lanes on.

use super::copies::Copies;
use super::saves::Saves;
use super::scratch;
use super::site::Site;
use crate::Result;
use crate::targets::Release;
use crate::targets::amdgpu::code;
use crate::targets::amdgpu::liveness::touched_by;
use crate::targets::amdgpu::machine::{Class, Machine, info_register};
use crate::targets::amdgpu::mentions::Mentions;
use crate::targets::amdgpu::pseudo::Spill;
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::{Register, RegisterSet};
use crate::trace::{Cause, Rewriter};

/// They were taken from the top to stay clear of the allocator. A wave is charged for its highest
/// register, so each now moves to the lowest that went unused.
pub fn move_down(machine: &mut Machine, copies: &mut Copies, rewriter: &mut Rewriter) {
    let mut candidates: Vec<_> =
        machine.whole_wave.iter().copied().filter(|register| register.dwords == 1).collect();
    // Older releases share these registers with ordinary values, and a call or return fixes its own.
    if machine.release < Release::Llvm20 || candidates.is_empty() {
        return;
    }
    let function = rewriter.function();
    let calls = function.instructions().filter(|(_, each)| each.opcode() == "SI_CALL");
    let mut passed = RegisterSet::default();
    for (_, exit) in calls.chain(code::returns(function)) {
        passed.extend(Mentions::of(exit).map(|(register, _)| register));
    }
    candidates.retain(|&register| !passed.overlaps(register));
    candidates.sort_by(|a, b| b.cmp(a));
    for from in candidates {
        let Some(to) = machine.unused(Class::Vgpr).next().filter(|&to| to < from) else { break };
        rewriter.because(Cause::FUNCTION, Reason::MovedDown { from, to });
        code::rename(rewriter, from, to);
        let name = from.name();
        let blocks = rewriter
            .function()
            .blocks()
            .iter()
            .filter(|block| block.live_ins.iter().any(|live_in| live_in.register == name));
        for (block, mut live_ins) in
            blocks.map(|block| (block.id, block.live_ins.clone())).collect::<Vec<_>>()
        {
            live_ins.retain(|live_in| live_in.register != name);
            rewriter.set_live_ins(block, live_ins);
        }
        machine.whole_wave.retain(|&register| register != from);
        machine.whole_wave.push(to);
        (machine.lane_vgprs.iter_mut().chain(&mut copies.registers))
            .filter(|register| **register == from)
            .for_each(|register| *register = to);
        machine.usage.named.remove(from);
        machine.usage.defined.remove(from);
        machine.reserved.insert(to);
        machine.record_whole_wave(rewriter);
    }
}

/// The same for the two registers that were set aside in case later code needs them, unless the
/// prologue has saved one.
pub fn move_helpers_down(machine: &mut Machine, saves: &Saves, rewriter: &mut Rewriter) {
    let agpr_copy =
        machine.agpr_copy.filter(|&vgpr| saves.whole_wave.iter().all(|&(saved, _)| saved != vgpr));
    let branch = info_register(rewriter.function(), "longBranchReservedReg");
    if agpr_copy.is_none() && branch.is_none() {
        return;
    }
    // The prologue's temporaries count as used from here on.
    let added = rewriter.function().instructions().filter(|(id, _)| rewriter.function().line_of(*id) == 0);
    added.for_each(|(_, each)| machine.usage.named.union_with(&touched_by(each)));
    for (key, from, class) in
        [("vgprForAGPRCopy", agpr_copy, Class::Vgpr), ("longBranchReservedReg", branch, Class::Sgprs(2))]
    {
        let Some((from, to)) = from.zip(machine.unused_scratch(class)).filter(|(from, to)| to < from) else {
            continue;
        };
        code::set_info_register(
            rewriter.because(Cause::FUNCTION, Reason::MovedDown { from, to }),
            key,
            Some(to),
        );
        machine.reserved.insert(to);
        if class == Class::Vgpr {
            machine.agpr_copy = Some(to);
        }
    }
}

pub fn spill(site: &mut Site, spill: &Spill, scc_is_live: bool) -> Result<()> {
    let (exec, bits) = (site.machine.subtarget.exec(), site.machine.subtarget.wave_size);
    let machine = site.machine;
    // Under a low SGPR limit, the register set aside for `exec` can be one of the frame's pointers.
    let uses_stack_pointer = !machine.convention.is_entry() || machine.has_calls || machine.stack_moves;
    let pointers = [
        uses_stack_pointer.then_some(machine.stack_pointer),
        site.frame.base,
        machine.realigns.then_some(machine.base_pointer),
    ];
    let clashes =
        machine.exec_copy.is_some_and(|copy| pointers.iter().flatten().any(|pointer| pointer.overlaps(copy)));
    let stack_pointer_is_constant = machine.convention.is_entry() && site.frame.base.is_none();
    let copy = machine.exec_copy.filter(|_| !clashes).or_else(|| site.free(machine.mask_class()));
    let copy = copy.or(machine.exec_copy.filter(|_| stack_pointer_is_constant));
    let copy = copy.ok_or_else(|| {
        site.unsupported("a whole-wave spill with no register to keep `exec` in (`sgprForEXECCopy`)")
    })?;
    site.because(Reason::AllLanesOn { register: spill.register, copy, scc_is_live, llvm_clobbers: clashes });
    if scc_is_live {
        site.emit(format_args!("{copy} = S_MOV_B{bits} killed {exec}"));
        site.emit(format_args!("{exec} = S_MOV_B{bits} -1"));
    } else {
        save_exec(site, "OR", copy);
    }
    site.taken.insert(copy);
    site.exec_changed = true;
    scratch::transfer(site, spill, site.base_of(spill.slot), None)?;
    restore_exec(site, copy);
    if clashes && copy.overlaps(machine.stack_pointer) {
        site.because(Reason::BaseRestored { base: machine.stack_pointer });
        site.emit(format_args!(
            "{} = S_MOV_B32 {}",
            machine.stack_pointer,
            site.frame.size * machine.subtarget.pointer_scale()
        ));
    }
    Ok(())
}

/// `OR` switches every lane on, and `XOR` just those that were off.
pub fn save_exec(site: &mut Site, operation: &str, copy: Register) {
    let bits = site.machine.subtarget.wave_size;
    site.emit(format_args!("{copy} = S_{operation}_SAVEEXEC_B{bits} -1, implicit-def $exec, implicit-def dead $scc, implicit $exec"));
}

pub fn restore_exec(site: &mut Site, copy: Register) {
    let subtarget = site.machine.subtarget;
    site.because(Reason::ExecRestored { copy });
    site.emit(format_args!("{} = S_MOV_B{} killed {copy}", subtarget.exec(), subtarget.wave_size));
    site.exec_changed = false;
}
