//! Decides what a callable function must hand back to its caller, and where each thing waits.

use rustc_hash::FxHashSet;

use super::Start;
use super::copies::Copies;
use super::surroundings::Kept;
use crate::mir::{FrameIndex, Function, Instruction, ObjectKind, StackObject};
use crate::targets::amdgpu::code::{self, Cursor};
use crate::targets::amdgpu::machine::{Class, Machine};
use crate::targets::amdgpu::mentions::Mentions;
use crate::targets::amdgpu::pseudo::{self, Direction, Kind, Spill};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::{Bank, Register, RegisterSet};
use crate::targets::{Config, Release};
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

#[derive(Default)]
pub struct Saves {
    /// Callee-saved vector registers, of which only the active lanes change.
    pub vectors: Vec<(Register, FrameIndex)>,
    pub whole_wave: Vec<(Register, FrameIndex)>,
    /// The frame pointer, the base pointer and the register for `exec`.
    pub scalars: Vec<(Register, Home)>,
}

/// Where one of those SGPRs is kept, best first.
#[derive(Clone)]
pub enum Home {
    Sgpr(Register),
    Lanes(FrameIndex, Vec<(Register, u32)>),
    Memory(FrameIndex),
}

impl Saves {
    /// Callee-saved registers that no later restore covers stay live throughout.
    pub fn kept(&self, machine: &Machine) -> Kept {
        let mut throughout = machine.callee_saved.clone();
        self.vectors.iter().for_each(|(register, _)| throughout.remove(*register));
        Kept { throughout, at_returns: self.vectors.iter().map(|(register, _)| *register).collect() }
    }
}

pub(super) fn plan(
    machine: &mut Machine,
    config: &Config,
    rewriter: &mut Rewriter,
    start: Start,
    copies: &Copies,
) -> Result<Saves> {
    let mut saves = Saves::default();
    if machine.convention.is_entry() || config.definition.has("naked") {
        return Ok(saves);
    }
    add_unlisted_carriers(machine, rewriter.function(), copies);
    add_old_reload_targets(machine, rewriter);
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
        returns.flat_map(|(_, each)| Mentions::of(each)).map(|(register, _)| register).collect();
    exempt.extend(machine.whole_wave.iter().copied());
    let carries_agprs = machine.agpr_copy.filter(|_| agprs_reach_memory(machine, rewriter.function()));
    let candidates = [Bank::Vgpr, Bank::Agpr].into_iter().flat_map(|bank| machine.owed.dwords(bank));
    let vectors: Vec<_> = candidates
        .filter(|&each| {
            (machine.usage.modifies(each) || carries_agprs == Some(each)) && !exempt.overlaps(each)
        })
        .collect();
    protect_base_pointer(machine, rewriter)?;
    saves.keep_scalars(machine, rewriter, !vectors.is_empty());
    saves.keep_vectors(machine, rewriter, &vectors, start);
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
        let stand_in = machine.unused(Class::Sgprs(1)).next();
        machine.base_pointer = stand_in.ok_or_else(|| {
            Error::unsupported(
                rewriter.function().line(),
                "realigning the stack when no unused SGPR survives the calls",
            )
        })?;
        machine.reserved.insert(machine.base_pointer);
    }
    if is_taken || is_old {
        code::make_live_everywhere(super::bookkeeping(rewriter), &[machine.base_pointer]);
    }
    Ok(())
}

/// Whether AGPR spills outnumber the spare VGPRs, so that some pass through the VGPR kept for that.
fn agprs_reach_memory(machine: &Machine, function: &Function) -> bool {
    let spills = function
        .instructions()
        .map(|(_, each)| each)
        .filter(|each| pseudo::classify(each.opcode()).is_some());
    let of_agprs = spills.filter(|each| {
        each.operand(0).and_then(|data| Register::of(&data)).is_some_and(|data| data.bank == Bank::Agpr)
    });
    let slots: FxHashSet<_> = of_agprs.filter_map(|each| each.frame_index()).collect();
    let dwords: i64 =
        slots.iter().filter_map(|&slot| function.frame().get(slot)).map(|object| object.size / 4).sum();
    dwords > machine.unused(Class::Vgpr).filter(|&each| !machine.callee_saved.overlaps(each)).count() as i64
}

/// Before LLVM 20, a whole-wave reload may go to any VGPR, which the prologue must then find live to save it.
fn add_old_reload_targets(machine: &mut Machine, rewriter: &mut Rewriter) {
    let function = rewriter.function();
    let Some(entry) = function.blocks().first().filter(|_| machine.release < Release::Llvm20) else { return };
    let reloads = function
        .instructions()
        .filter(|(_, each)| pseudo::classify(each.opcode()) == Some((Kind::WholeWave, Direction::Restore)));
    let targets: RegisterSet = reloads.filter_map(|(_, each)| Register::of(&each.operand(0)?)).collect();
    let added: Vec<_> =
        targets.dwords(Bank::Vgpr).filter(|each| !machine.whole_wave.contains(each)).collect();
    if !added.is_empty() {
        let entry = entry.id;
        code::add_live_ins(super::bookkeeping(rewriter), entry, &added);
        machine.whole_wave.extend(added);
    }
}

/// A lane write ignores `exec` and a whole-wave copy sets it, so their registers are whole-wave even where
/// the file does not list them.
fn add_unlisted_carriers(machine: &mut Machine, function: &Function, copies: &Copies) {
    let listed: RegisterSet = machine.whole_wave.iter().copied().collect();
    let mut written: RegisterSet = lane_writes(machine, function).map(|(carrier, _)| carrier).collect();
    written.extend(copies.registers.iter().copied());
    let written = [Bank::Vgpr, Bank::Agpr].into_iter().flat_map(|bank| written.dwords(bank));
    machine.whole_wave.extend(written.filter(|&register| !listed.overlaps(register)));
}

fn create_slot(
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

impl Saves {
    fn keep_whole_wave(&mut self, rewriter: &mut Rewriter, register: Register) {
        self.whole_wave
            .push((register, create_slot(rewriter, register, Reason::WholeWaveKept { register }, |_| {})));
    }

    fn keep_scalars(&mut self, machine: &mut Machine, rewriter: &mut Rewriter, saves_vectors: bool) {
        let mut next_lane = lanes_in_use(machine, rewriter.function());
        let is_whole_wave =
            |opcode| pseudo::classify(opcode).is_some_and(|(kind, _)| kind == Kind::WholeWave);
        let spills_whole_wave =
            rewriter.function().instructions().any(|(_, each)| is_whole_wave(each.opcode()));
        if let Some(from) = machine.exec_copy {
            let needed = spills_whole_wave || machine.usage.named.overlaps(from);
            match machine.unused_scratch(machine.mask_class()) {
                _ if !needed => machine.exec_copy = None,
                Some(to) => {
                    code::rename(
                        rewriter.because(Cause::FUNCTION, Reason::ExecCopyMoved { from, to }),
                        from,
                        to,
                    );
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
            match machine.unused_scratch(Class::Scalars(1)) {
                Some(copy) => {
                    machine.usage.named.insert(copy);
                    self.scalars.push((pointer, Home::Sgpr(copy)));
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
        let fresh = machine.unused(Class::Vgpr).next().filter(|_| *next_lane + dwords > wave_size);
        if *next_lane + dwords > wave_size && fresh.is_none() {
            let slot = create_slot(rewriter, register, Reason::PointerInMemory { register }, |_| {});
            return self.scalars.push((register, Home::Memory(slot)));
        }
        let slot = create_slot(rewriter, register, Reason::PointerInLane { register }, |object| {
            object.stack_id = Some("sgpr-spill".to_owned())
        });
        let mut lanes = Vec::new();
        for part in 0..dwords {
            if let Some(fresh) = fresh.filter(|_| *next_lane == wave_size) {
                machine.take_lane_vgpr(fresh);
                *next_lane = 0;
            }
            let carrier = machine.lane_vgprs[machine.lane_vgprs.len() - 1];
            rewriter.place(
                slot,
                Place::Lane {
                    part,
                    register: carrier.to_string().into(),
                    lane: *next_lane,
                    lanes: wave_size,
                },
            );
            lanes.push((carrier, *next_lane));
            *next_lane += 1;
        }
        if let Some(fresh) = fresh {
            self.keep_whole_wave(rewriter, fresh);
            code::make_live_everywhere(rewriter, &[fresh]);
            machine.record_whole_wave(rewriter);
        }
        self.scalars.push((register, Home::Lanes(slot, lanes)));
    }

    /// These go through ordinary spill pseudos, so that spare AGPRs can serve them too.
    fn keep_vectors(
        &mut self,
        machine: &Machine,
        rewriter: &mut Rewriter,
        registers: &[Register],
        start: Start,
    ) {
        let function = rewriter.function();
        let (entry, top) = (function.blocks()[0].id, Cursor::at(function, start.position(function)));
        let exits: Vec<_> =
            code::exits(function).into_iter().map(|exit| Cursor::at(function, exit)).collect();
        for &register in registers {
            let reason = if machine.agpr_copy == Some(register) {
                Reason::AgprCopyKept { register }
            } else {
                Reason::CalleeSaved { register, direction: Direction::Save }
            };
            let slot = create_slot(rewriter, register, reason, |object| {
                object.callee_saved_register = Some(register.name())
            });
            top.emit_pseudo(rewriter, &Spill::new(Direction::Save, register, slot), machine.stack_pointer);
            self.vectors.push((register, slot));
        }
        if !registers.is_empty() {
            code::add_live_ins(rewriter, entry, registers);
            rewriter.set_property("machineFunctionInfo.hasSpilledVGPRs", true);
        }
        for exit in &exits {
            for &(register, slot) in self.vectors.iter().rev() {
                rewriter.because(
                    Cause::slot(slot),
                    Reason::CalleeSaved { register, direction: Direction::Restore },
                );
                exit.emit_pseudo(
                    rewriter,
                    &Spill::new(Direction::Restore, register, slot),
                    machine.stack_pointer,
                );
            }
        }
    }
}

/// MIR does not record how many lanes of the last lane VGPR are taken, but its code shows it.
fn lanes_in_use(machine: &Machine, function: &Function) -> u32 {
    let full = machine.subtarget.wave_size;
    let Some(&carrier) = machine.lane_vgprs.last().filter(|_| machine.release >= Release::Llvm20) else {
        return full;
    };
    let writes = lane_writes(machine, function).filter(|&(register, _)| register == carrier);
    let lanes =
        writes.map(|(_, write)| write.operand(2).and_then(|lane| u32::try_from(lane.immediate()?).ok()));
    lanes.map(|lane| lane.unwrap_or(full).saturating_add(1).min(full)).max().unwrap_or(0)
}

/// Each write of a lane, with its register.
fn lane_writes<'a>(
    machine: &Machine,
    function: &'a Function,
) -> impl Iterator<Item = (Register, &'a Instruction)> + use<'a> {
    let opcode = machine.release.write_lane();
    let writes = function.instructions().filter(move |(_, each)| each.opcode() == opcode);
    writes.filter_map(|(_, each)| Some((Register::of(&each.operand(0)?)?, each)))
}
