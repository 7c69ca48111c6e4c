//! Spills into registers. Where there are AGPRs, a VGPR spill takes unused ones, and an AGPR spill
//! unused VGPRs. A slot fills from its last dword, so what remains for memory stays aligned.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scratch::Piece;
use super::site::Site;
use crate::Result;
use crate::mir::{FrameIndex, Function, InstructionId};
use crate::targets::amdgpu::code::{self, operand_if};
use crate::targets::amdgpu::machine::{Class, Machine};
use crate::targets::amdgpu::pseudo::{self, Direction, Kind, Spill, killed};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::Agprs;
use crate::targets::debug_values;
use crate::trace::{Place, Rewriter};

pub type Spares = FxHashMap<FrameIndex, Vec<Option<Register>>>;

pub fn assign(machine: &mut Machine, rewriter: &mut Rewriter) -> Result<Spares> {
    let mut spares = Spares::default();
    if machine.subtarget.agprs == Agprs::None
        || !rewriter.function().properties().flag("machineFunctionInfo.hasSpilledVGPRs")
    {
        return Ok(spares);
    }
    let (first_spills, whole_wave) = candidates(rewriter.function());
    let [mut vgprs, mut agprs] = [Class::Vgpr, Class::Agpr].map(|class| {
        machine.unused(class).filter(|&register| !machine.callee_saved.overlaps(register)).collect::<Vec<_>>()
    });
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
        } else if whole_wave.contains(&slot) && !machine.convention.is_entry() {
            rewriter.because(cause, Reason::SpareDeclined { slot: slot.0, register: unused[0] });
            continue;
        }
        let mut parts = vec![None; dwords as usize];
        rewriter.because(cause, Reason::SparesAssigned { slot: slot.0, found, dwords });
        for (part, register) in (0..dwords as u32).rev().zip(unused.drain(..found)) {
            parts[part as usize] = Some(register);
            rewriter.place(slot, Place::Register { part, register: register.to_string().into() });
            machine.reserved.insert(register);
            taken.push(register);
        }
        spares.insert(slot, parts);
    }
    if !taken.is_empty() {
        debug_values::forget(
            rewriter,
            &spares.keys().copied().filter(|&slot| is_all_spares(slot, &spares)).collect(),
        );
        code::make_live_everywhere(super::bookkeeping(rewriter), &taken);
    }
    Ok(spares)
}

/// The first vector spill of each slot that need not be in memory, and the slots of whole-wave spills.
fn candidates(function: &Function) -> (Vec<InstructionId>, FxHashSet<FrameIndex>) {
    let (mut spills, mut seen, mut whole_wave) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for (id, instruction) in function.instructions().filter(|(_, each)| !each.is_debug()) {
        let Some(slot) = instruction.frame_index() else { continue };
        match pseudo::classify(instruction.opcode()) {
            Some((kind @ (Kind::Vector | Kind::WholeWave), _)) => {
                spills.push((id, slot));
                whole_wave.extend((kind == Kind::WholeWave).then_some(slot));
            }
            // A slot whose address is used has to be in memory.
            _ => _ = seen.insert(slot),
        }
    }
    (spills.into_iter().filter(|(_, slot)| seen.insert(*slot)).map(|(id, _)| id).collect(), whole_wave)
}

/// Drops the slots that registers replace entirely, once nothing names them.
pub fn remove_slots(rewriter: &mut Rewriter, spares: &Spares) {
    let mut slots: Vec<_> = spares.keys().copied().filter(|&slot| is_all_spares(slot, spares)).collect();
    slots.sort();
    if !slots.is_empty() {
        super::bookkeeping(rewriter);
    }
    slots.into_iter().for_each(|slot| rewriter.remove_object(slot));
}

pub fn is_all_spares(slot: FrameIndex, spares: &Spares) -> bool {
    spares.get(&slot).is_some_and(|parts| parts[0].is_some())
}

/// Moves those dwords of a piece that have a spare register, and gives the number left below them.
pub fn move_top(site: &mut Site, spill: &Spill, piece: Piece, spares: &[Option<Register>]) -> u16 {
    let (whole, saving) = (spill.register, spill.direction == Direction::Save);
    let mut left = piece.dwords;
    while left > 0
        && let Some(&Some(spare)) = spares.get(usize::from(piece.start + left - 1))
    {
        let part = whole.dword(piece.start + left - 1);
        let (to, from) = spill.direction.pick((spare, part), (part, spare));
        let (opening, closing) = (piece.first && left == piece.dwords, piece.last && left == 1);
        let flags = match spill.direction {
            Direction::Save if closing && spill.killed => "implicit killed",
            Direction::Restore if opening => "implicit-def",
            _ => "implicit",
        };
        let defined = operand_if(whole.dwords > 1 && saving && opening, "implicit-def", whole);
        let named = operand_if(whole.dwords > 1 && (piece.first || piece.last), flags, whole);
        let (opcode, exec) = match (to.bank, from.bank) {
            (Bank::Agpr, Bank::Vgpr) => ("V_ACCVGPR_WRITE_B32_e64", ", implicit $exec"),
            (Bank::Vgpr, Bank::Agpr) => ("V_ACCVGPR_READ_B32_e64", ", implicit $exec"),
            _ => ("COPY", ""),
        };
        site.emit(format_args!("{to} = {opcode} {}{from}{exec}{defined}{named}", killed(spill.killed)));
        left -= 1;
    }
    left
}
