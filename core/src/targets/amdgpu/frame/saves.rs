//! Decides what a callable function must hand back to its caller, and where each thing waits.

use rustc_hash::FxHashSet;

use super::PrologueStart;
use super::copies::WholeWaveCopies;
use crate::mir::{FrameIndex, Function, Instruction};
use crate::targets::amdgpu::callee_saves::{self, LANE_STACK, create_slot};
use crate::targets::amdgpu::lanes::{self, Carrier, Lane};
use crate::targets::amdgpu::mentions::RegisterMentions;
use crate::targets::amdgpu::{
    Bank, Machine, PseudoDirection, PseudoKind, Reason, Register, RegisterSet, SearchClass, code, pseudo,
};
use crate::targets::{Config, Release};
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

#[derive(Default)]
pub struct CalleeSaves {
    /// Callee-saved vector registers, of which only the active lanes change.
    pub vectors: Vec<(Register, FrameIndex)>,
    pub whole_wave: Vec<(Register, FrameIndex)>,
    /// The frame pointer, the base pointer and the register for `exec`.
    pub scalars: Vec<(Register, ScalarHome)>,
}

/// Where one of those SGPRs is kept, best first.
#[derive(Clone)]
pub enum ScalarHome {
    Sgpr(Register),
    Lanes(FrameIndex, Vec<Lane>),
    Memory(FrameIndex),
}

pub(super) fn plan(
    machine: &mut Machine,
    config: &Config,
    rewriter: &mut Rewriter,
    start: PrologueStart,
    copies: &WholeWaveCopies,
) -> Result<CalleeSaves> {
    let mut saves = CalleeSaves::default();
    if machine.convention.is_entry() || config.definition.has("naked") {
        return Ok(saves);
    }
    add_unlisted_whole_wave(machine, rewriter, copies);
    for &(register, slot) in &copies.with_slots {
        rewriter
            .because(Cause::slot(slot), Reason::WholeWaveKept { register })
            .mark_callee_save(slot, register);
        saves.whole_wave.push((register, slot));
    }
    for &register in
        machine.whole_wave.iter().filter(|&&each| copies.with_slots.iter().all(|&(kept, _)| kept != each))
    {
        saves.keep_whole_wave(rewriter, register);
    }
    if let Some(register) = machine.agpr_copy
        && saves.whole_wave.iter().any(|(saved, _)| saved.bank == Bank::Agpr)
    {
        let slot = create_slot(rewriter, register, Reason::AgprCopyKept { register }, |_| {});
        saves.whole_wave.insert(0, (register, slot));
    }
    let returns =
        code::returns(rewriter.function()).filter(|(_, each)| each.opcode().starts_with("SI_RETURN"));
    let mut exempt: RegisterSet =
        returns.flat_map(|(_, each)| RegisterMentions::of(each)).map(|(register, _)| register).collect();
    exempt.extend(machine.whole_wave.iter().copied());
    let carries_agprs = machine.agpr_copy.is_some() && agprs_reach_memory(machine, rewriter.function());
    let candidates = [Bank::Vgpr, Bank::Agpr].into_iter().flat_map(|bank| machine.owed.dwords(bank));
    let vectors: Vec<_> = candidates
        .filter(|&each| {
            (machine.usage.modifies(each) || carries_agprs && machine.agpr_copy == Some(each))
                && !exempt.overlaps(each)
        })
        .collect();
    protect_base_pointer(machine, rewriter)?;
    saves.keep_scalars(machine, rewriter, !vectors.is_empty());
    // These go through spill pseudos, so that spare AGPRs can serve them too.
    saves.vectors = callee_saves::insert(machine, rewriter, start.position(rewriter.function()), &vectors);
    Ok(saves)
}

/// An `amdgpu_gfx` callee may overwrite the usual base pointer, and releases that seldom reserved it let the
/// allocator have it. Another register then has to stand in.
fn protect_base_pointer(machine: &mut Machine, rewriter: &mut Rewriter) -> Result<()> {
    if !machine.realigns {
        return Ok(());
    }
    let is_old = machine.release < Release::Llvm21;
    let usage = &machine.usage;
    let is_taken = machine.has_calls && usage.clobbered.overlaps(machine.base_pointer)
        || is_old && usage.named.overlaps(machine.base_pointer);
    if is_taken {
        let stand_in = machine.unused(SearchClass::Sgprs(1)).next();
        let what = "realigning the stack when no unused SGPR survives the calls";
        machine.base_pointer =
            stand_in.ok_or_else(|| Error::unsupported(rewriter.function().line(), what))?;
        machine.reserved.insert(machine.base_pointer);
    }
    if is_taken || is_old {
        code::make_live_everywhere(super::bookkeeping(rewriter), &[machine.base_pointer]);
    }
    Ok(())
}

/// Whether AGPR spills outnumber the spare VGPRs, so that some pass through the VGPR kept for that.
fn agprs_reach_memory(machine: &Machine, function: &Function) -> bool {
    let is_of_agprs = |each: &Instruction| {
        pseudo::kind(each).is_some() && Register::at(each, 0).is_some_and(|data| data.bank == Bank::Agpr)
    };
    let of_agprs = function.instructions().map(|(_, each)| each).filter(|each| is_of_agprs(each));
    let slots: FxHashSet<_> = of_agprs.filter_map(|each| each.frame_index()).collect();
    let dwords: i64 =
        slots.iter().filter_map(|&slot| function.frame().get(slot)).map(|object| object.size / 4).sum();
    dwords > machine.unused_scratch(SearchClass::Vgpr).count() as i64
}

/// Finds the whole-wave registers that the file does not list.
fn add_unlisted_whole_wave(machine: &mut Machine, rewriter: &mut Rewriter, copies: &WholeWaveCopies) {
    let function = rewriter.function();
    // A lane write ignores `exec`, and a whole-wave copy sets it.
    let carriers = lane_writes(machine, function).map(|(carrier, _)| carrier);
    let written: RegisterSet = carriers.chain(copies.registers.iter().copied()).collect();
    machine.add_whole_wave(written.dwords(Bank::Vgpr).chain(written.dwords(Bank::Agpr)));
    if machine.release >= Release::Llvm20 {
        return;
    }
    // Earlier, a whole-wave reload may go to any VGPR, which the prologue must then find live to save it.
    let is_reload =
        |opcode| pseudo::classify(opcode) == Some((PseudoKind::WholeWave, PseudoDirection::Restore));
    let reloads = function.instructions().filter(|(_, each)| is_reload(each.opcode()));
    let reloaded: RegisterSet = reloads.filter_map(|(_, each)| Register::at(each, 0)).collect();
    let (entry, added) = (function.blocks()[0].id, machine.add_whole_wave(reloaded.dwords(Bank::Vgpr)));
    if !added.is_empty() {
        code::add_live_ins(super::bookkeeping(rewriter), entry, &added);
    }
}

impl CalleeSaves {
    fn keep_whole_wave(&mut self, rewriter: &mut Rewriter, register: Register) {
        self.whole_wave
            .push((register, create_slot(rewriter, register, Reason::WholeWaveKept { register }, |_| {})));
    }

    fn keep_scalars(&mut self, machine: &mut Machine, rewriter: &mut Rewriter, saves_vectors: bool) {
        let mut next_lane = lanes_in_use(machine, rewriter.function());
        let spills_whole_wave = rewriter
            .function()
            .instructions()
            .any(|(_, each)| pseudo::kind(each) == Some(PseudoKind::WholeWave));
        if let Some(from) = machine.exec_copy {
            let needed = spills_whole_wave || machine.usage.named.overlaps(from);
            let unused = machine.unused_scratch(machine.mask_class()).next();
            match unused {
                _ if !needed => machine.exec_copy = None,
                Some(to) => {
                    rewriter.because(Cause::FUNCTION, Reason::ExecCopyMoved { from, to });
                    code::rename(rewriter, from, to);
                    machine.exec_copy = Some(to);
                    machine.reserved.insert(to);
                }
                None => self.keep_in_frame(machine, rewriter, from, &mut next_lane),
            }
            code::set_info_register(super::bookkeeping(rewriter), "sgprForEXECCopy", machine.exec_copy);
        }
        let has_frame = saves_vectors || rewriter.function().frame().objects().next().is_some();
        let pointers = [
            machine.has_frame_pointer(has_frame).then_some(machine.frame_pointer),
            machine.realigns.then_some(machine.base_pointer),
        ];
        for pointer in pointers.into_iter().flatten() {
            let unused = machine.unused_scratch(SearchClass::Scalars(1)).next();
            match unused {
                Some(copy) => {
                    machine.usage.named.insert(copy);
                    self.scalars.push((pointer, ScalarHome::Sgpr(copy)));
                }
                None => self.keep_in_frame(machine, rewriter, pointer, &mut next_lane),
            }
        }
        self.scalars.sort_by_key(|(register, _)| (register.dwords, register.first));
    }

    /// In the lanes after the callee-saved SGPRs, or in a new VGPR's, or else in memory.
    fn keep_in_frame(
        &mut self,
        machine: &mut Machine,
        rewriter: &mut Rewriter,
        register: Register,
        next_lane: &mut u32,
    ) {
        let (wave_size, dwords) = (machine.subtarget.wave_size, u32::from(register.dwords));
        let overflows = *next_lane + dwords > wave_size;
        let fresh = if overflows { machine.unused(SearchClass::Vgpr).next() } else { None };
        if overflows && fresh.is_none() {
            let slot = create_slot(rewriter, register, Reason::PointerInMemory { register }, |_| {});
            return self.scalars.push((register, ScalarHome::Memory(slot)));
        }
        let slot = create_slot(rewriter, register, Reason::PointerInLane { register }, |object| {
            object.stack_id = Some(LANE_STACK.to_owned())
        });
        let mut lanes = Vec::new();
        for _ in 0..dwords {
            if *next_lane == wave_size
                && let Some(fresh) = fresh
            {
                machine.take_lane_vgpr(fresh);
                *next_lane = 0;
            }
            let carrier = Carrier::Physical(machine.lane_vgprs[machine.lane_vgprs.len() - 1]);
            lanes.push(Lane { carrier, index: *next_lane });
            *next_lane += 1;
        }
        lanes::place(rewriter, slot, &lanes, wave_size);
        if let Some(fresh) = fresh {
            self.keep_whole_wave(rewriter, fresh);
            code::make_live_everywhere(rewriter, &[fresh]);
            machine.record_whole_wave(rewriter);
        }
        self.scalars.push((register, ScalarHome::Lanes(slot, lanes)));
    }
}

/// MIR does not record how many lanes of the last lane VGPR are taken, but its code shows it.
fn lanes_in_use(machine: &Machine, function: &Function) -> u32 {
    let full = machine.subtarget.wave_size;
    let Some(&carrier) = machine.lane_vgprs.last() else { return full };
    if machine.release < Release::Llvm20 {
        return full;
    }
    let writes = lane_writes(machine, function).filter(|&(register, _)| register == carrier);
    let lanes = writes.map(|(_, write)| u32::try_from(write.immediate(2)?).ok());
    lanes.map(|lane| lane.unwrap_or(full).saturating_add(1).min(full)).max().unwrap_or(0)
}

/// Each write of a lane, with its register.
fn lane_writes<'a>(
    machine: &Machine,
    function: &'a Function,
) -> impl Iterator<Item = (Register, &'a Instruction)> + use<'a> {
    let opcode = machine.release.write_lane().name;
    let writes = function.instructions().filter(move |(_, each)| each.opcode() == opcode);
    writes.filter_map(|(_, each)| Some((Register::at(each, 0)?, each)))
}
