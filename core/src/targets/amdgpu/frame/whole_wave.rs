//! Registers whose every lane matters: moving them down, and spilling them with all lanes on.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::copies::WholeWaveCopies;
use super::saves::CalleeSaves;
use super::scratch;
use super::site::CodeSite;
use crate::Result;
use crate::mir::{Function, Instruction};
use crate::targets::Release;
use crate::targets::amdgpu::machine::info_register;
use crate::targets::amdgpu::mentions::{MentionRole, RegisterMentions};
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::{Machine, Reason, Register, RegisterSet, SearchClass, Spill, code};
use crate::targets::emit::killed;
use crate::targets::scavenger::{RegisterEffects, Scavenger};
use crate::trace::{Cause, Rewriter};

/// They were taken from the top to stay clear of the allocator. A wave is charged for its highest
/// register, so each now moves to the lowest that went unused.
pub fn move_down(machine: &mut Machine, copies: &mut WholeWaveCopies, rewriter: &mut Rewriter) {
    let mut candidates: Vec<_> =
        machine.whole_wave.iter().copied().filter(|register| register.dwords == 1).collect();
    // Older releases share these registers with ordinary values, and a call or return fixes its own.
    if machine.release < Release::Llvm20 || candidates.is_empty() {
        return;
    }
    let function = rewriter.function();
    let mut passed = RegisterSet::default();
    for (_, exit) in code::calls(function).chain(code::returns(function)) {
        passed.extend(RegisterMentions::of(exit).map(|(register, _)| register));
    }
    candidates.retain(|&register| !passed.overlaps(register));
    candidates.sort_by(|a, b| b.cmp(a));
    for from in candidates {
        let Some(to) = machine.unused(SearchClass::Vgpr).next().filter(|&to| to < from) else { break };
        rewriter.because(Cause::FUNCTION, Reason::MovedDown { from, to });
        code::rename(rewriter, from, to);
        let name = from.name();
        for at in 0..rewriter.function().blocks().len() {
            let block = &rewriter.function().blocks()[at];
            if block.live_ins.iter().any(|live_in| live_in.register == name) {
                let others = block.live_ins.iter().filter(|live_in| live_in.register != name);
                rewriter.set_live_ins(block.id, others.cloned().collect());
            }
        }
        machine.whole_wave.retain(|&register| register != from);
        machine.whole_wave.push(to);
        for register in machine.lane_vgprs.iter_mut().chain(&mut copies.registers) {
            if *register == from {
                *register = to;
            }
        }
        machine.usage.named.remove(from);
        machine.usage.defined.remove(from);
        machine.reserved.insert(to);
        machine.record_whole_wave(rewriter);
    }
}

/// The same for the two registers that were set aside in case later code needs them, unless the
/// prologue has saved one.
pub fn move_helpers_down(machine: &mut Machine, saves: &CalleeSaves, rewriter: &mut Rewriter) {
    let agpr_copy =
        machine.agpr_copy.filter(|&vgpr| saves.whole_wave.iter().all(|&(saved, _)| saved != vgpr));
    let branch = info_register(rewriter.function(), "longBranchReservedReg");
    if agpr_copy.is_none() && branch.is_none() {
        return;
    }
    // The prologue's temporaries count as used from here on.
    let added = rewriter.function().instructions().filter(|(id, _)| rewriter.function().line_of(*id) == 0);
    for (_, instruction) in added {
        machine.usage.named |= Register::touched_by(instruction);
    }
    for (key, from, class) in [
        ("vgprForAGPRCopy", agpr_copy, SearchClass::Vgpr),
        ("longBranchReservedReg", branch, SearchClass::Sgprs(2)),
    ] {
        let unused = machine.unused_scratch(class).next();
        let Some((from, to)) = from.zip(unused).filter(|(from, to)| to < from) else { continue };
        rewriter.because(Cause::FUNCTION, Reason::MovedDown { from, to });
        code::set_info_register(rewriter, key, Some(to));
        machine.reserved.insert(to);
        if class == SearchClass::Vgpr {
            machine.agpr_copy = Some(to);
        }
    }
}

pub fn spill(site: &mut CodeSite, spill: &Spill, scc_is_live: bool) -> Result<()> {
    let (machine, exec) = (site.machine, site.machine.subtarget.exec());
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
    let copy = match machine.exec_copy {
        Some(copy) if !clashes => Some(copy),
        Some(copy) if stack_pointer_is_constant => site.free(machine.mask_class()).or(Some(copy)),
        _ => site.free(machine.mask_class()),
    };
    let copy = copy.ok_or_else(|| {
        site.unsupported("a whole-wave spill with no register to keep `exec` in (`sgprForEXECCopy`)")
    })?;
    site.because(Reason::AllLanesOn { register: spill.register, copy, scc_is_live, llvm_clobbers: clashes });
    if scc_is_live {
        site.emit(mov(copy, killed(exec)));
        site.emit(mov(exec, -1));
    } else {
        save_exec(site, copy, false);
    }
    site.taken.insert(copy);
    site.exec_changed = true;
    scratch::transfer(site, spill, site.base_of(spill.slot), None)?;
    restore_exec(site, copy);
    if clashes && copy.overlaps(machine.stack_pointer) {
        site.because(Reason::BaseRestored { base: machine.stack_pointer });
        site.emit(mov(machine.stack_pointer, site.frame.size * machine.subtarget.pointer_scale()));
    }
    Ok(())
}

/// Switches every lane on, or just those that were off.
pub fn save_exec(site: &mut CodeSite, copy: Register, inactive_only: bool) {
    let opcode = if inactive_only {
        sized(copy, S_XOR_SAVEEXEC_B32, S_XOR_SAVEEXEC_B64)
    } else {
        sized(copy, S_OR_SAVEEXEC_B32, S_OR_SAVEEXEC_B64)
    };
    site.emit(opcode.to(copy).with(-1).dead());
}

pub fn restore_exec(site: &mut CodeSite, copy: Register) {
    site.because(Reason::ExecRestored { copy });
    site.emit(mov(site.machine.subtarget.exec(), killed(copy)));
    site.exec_changed = false;
}

/// Every whole-wave spill asks whether SCC is live, and the next mention of SCC settles that without the
/// liveness of all else.
#[derive(Default)]
pub struct SccLiveness {
    /// The end of the stretch for which the last answer holds.
    until: usize,
    is_live: bool,
}

impl SccLiveness {
    /// The positions must come in order.
    pub fn before(&mut self, block: &Scavenger<Register>, position: usize, function: &Function) -> bool {
        if position >= self.until {
            let end = block.code.len();
            let next = (position..end).find_map(|at| Some((at + 1, reads_scc(block.instruction(at))?)));
            let live_outs = || block.successors(function).flat_map(|next| &next.live_ins);
            (self.until, self.is_live) =
                next.unwrap_or_else(|| (end, live_outs().any(|it| it.register == "scc")));
        }
        self.is_live
    }
}

/// `None` if the instruction neither reads nor writes SCC.
fn reads_scc(instruction: &Instruction) -> Option<bool> {
    static NAME: LazyLock<Finder> = LazyLock::new(|| Finder::new("$scc"));
    if instruction.is_debug() || NAME.find(instruction.text().as_bytes()).is_none() {
        return None;
    }
    let roles = RegisterMentions::of(instruction)
        .filter(|&(it, role)| it == Register::SCC && role != MentionRole::Ignored);
    roles.map(|(_, role)| role == MentionRole::Read).max()
}
