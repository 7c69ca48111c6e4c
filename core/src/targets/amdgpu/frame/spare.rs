//! Spills into registers. Where there are AGPRs, a VGPR spill takes unused ones, and an AGPR spill
//! unused VGPRs. A slot fills from its last dword, so what remains for memory stays aligned.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scratch::ScratchPiece;
use super::site::CodeSite;
use crate::Result;
use crate::mir::{FrameIndex, Function, InstructionId};
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::{
    Agprs, Bank, Machine, PseudoDirection, PseudoKind, Reason, Register, SearchClass, Spill, code, pseudo,
};
use crate::targets::emit::{COPY, implicit, implicit_def, killed_if};
use crate::targets::{Config, debug_values};
use crate::trace::{Place, Rewriter};

pub type Spares = FxHashMap<FrameIndex, Vec<Option<Register>>>;

pub fn assign(machine: &mut Machine, config: &Config, rewriter: &mut Rewriter) -> Result<Spares> {
    let mut spares = Spares::default();
    if machine.subtarget.agprs == Agprs::None
        || config.run_line.switch("amdgpu-spill-vgpr-to-agpr") == Some(false)
        || !rewriter.function().properties().flag("machineFunctionInfo.hasSpilledVGPRs")
    {
        return Ok(spares);
    }
    let Candidates { first_spills, whole_wave, shared } = Candidates::of(rewriter.function());
    let [mut vgprs, mut agprs] =
        [SearchClass::Vgpr, SearchClass::Agpr].map(|class| Vec::from_iter(machine.unused_scratch(class)));
    let mut taken = Vec::new();
    for id in first_spills {
        let Some(spill) = Spill::read(rewriter, id)? else { continue };
        let dwords = rewriter.function().frame().get(spill.slot).map_or(0, |object| object.size / 4);
        let unused = if spill.register.bank == Bank::Agpr { &mut vgprs } else { &mut agprs };
        let found =
            if dwords > 32 || spill.register.half.is_some() { 0 } else { unused.len().min(dwords as usize) };
        let (slot, cause) = (spill.slot, rewriter.cause_of(id));
        if found == 0 {
            continue;
        } else if shared.contains(&slot) {
            rewriter.because(cause, Reason::SlotShared { slot, register: unused[0] });
            continue;
        } else if whole_wave.contains(&slot) && !machine.convention.is_entry() {
            rewriter.because(cause, Reason::SpareDeclined { slot, register: unused[0] });
            continue;
        }
        let mut parts = vec![None; dwords as usize];
        rewriter.because(cause, Reason::SparesAssigned { slot, found, dwords });
        for (part, register) in (0..dwords as u32).rev().zip(unused.drain(..found)) {
            parts[part as usize] = Some(register);
            rewriter.place(slot, Place::Register { part, register: register.to_string().into() });
            machine.reserved.insert(register);
            taken.push(register);
        }
        spares.insert(slot, parts);
    }
    if !taken.is_empty() {
        debug_values::forget(rewriter, &replaced_slots(&spares).collect());
        code::make_live_everywhere(super::bookkeeping(rewriter), &taken);
    }
    Ok(spares)
}

#[derive(Default)]
struct Candidates {
    /// The first vector spill of each slot.
    first_spills: Vec<InstructionId>,
    /// The slots of whole-wave spills.
    whole_wave: FxHashSet<FrameIndex>,
    /// Those that something other than a vector spill uses, which therefore have to be in memory.
    shared: FxHashSet<FrameIndex>,
}

impl Candidates {
    fn of(function: &Function) -> Self {
        let (mut candidates, mut seen) = (Self::default(), FxHashSet::default());
        for (id, instruction) in function.code() {
            let Some(slot) = instruction.frame_index() else { continue };
            let Some(kind @ (PseudoKind::Vector | PseudoKind::WholeWave)) = pseudo::kind(instruction) else {
                candidates.shared.insert(slot);
                continue;
            };
            if seen.insert(slot) {
                candidates.first_spills.push(id);
            }
            if kind == PseudoKind::WholeWave {
                candidates.whole_wave.insert(slot);
            }
        }
        candidates
    }
}

/// Drops the slots that registers replace entirely, once nothing names them.
pub fn remove_slots(rewriter: &mut Rewriter, spares: &Spares) {
    let mut slots: Vec<_> = replaced_slots(spares).collect();
    slots.sort();
    if !slots.is_empty() {
        super::bookkeeping(rewriter);
    }
    for slot in slots {
        rewriter.remove_object(slot);
    }
}

fn replaced_slots(spares: &Spares) -> impl Iterator<Item = FrameIndex> {
    spares.keys().copied().filter(|&slot| is_all_spares(slot, spares))
}

pub fn is_all_spares(slot: FrameIndex, spares: &Spares) -> bool {
    spares.get(&slot).is_some_and(|parts| parts[0].is_some())
}

/// Moves those dwords of a piece that have a spare register, and gives the number left below them.
pub fn move_top(site: &mut CodeSite, spill: &Spill, piece: ScratchPiece, spares: &[Option<Register>]) -> u16 {
    let (whole, saving) = (spill.register, spill.direction == PseudoDirection::Save);
    let mut left = piece.dwords;
    while left > 0
        && let Some(&Some(spare)) = spares.get(usize::from(piece.start + left - 1))
    {
        let part = whole.dword(piece.start + left - 1);
        let (to, from) = spill.direction.pick((spare, part), (part, spare));
        let (opening, closing) = (piece.first && left == piece.dwords, piece.last && left == 1);
        let named = match spill.direction {
            PseudoDirection::Restore if opening => implicit_def(whole),
            _ => killed_if(saving && closing && spill.killed, implicit(whole)),
        };
        let opcode = match (to.bank, from.bank) {
            (Bank::Agpr, Bank::Vgpr) => V_ACCVGPR_WRITE_B32_e64,
            (Bank::Vgpr, Bank::Agpr) => V_ACCVGPR_READ_B32_e64,
            _ => COPY,
        };
        let code = opcode.to(to).with(killed_if(spill.killed, from));
        let code = code.with_if(whole.dwords > 1 && saving && opening, implicit_def(whole));
        site.emit(code.with_if(whole.dwords > 1 && (piece.first || piece.last), named));
        left -= 1;
    }
    left
}
