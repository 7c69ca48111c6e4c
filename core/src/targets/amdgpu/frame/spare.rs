//! Spills into registers. Where there are AGPRs, a VGPR spill takes unused ones, and an AGPR spill
//! unused VGPRs. A slot fills from its last dword, so what remains for memory stays aligned.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scratch::Piece;
use super::site::Site;
use crate::Result;
use crate::mir::FrameIndex;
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
    let (mut spills, mut seen) = (Vec::new(), FxHashSet::default());
    for (id, instruction) in rewriter.function().instructions().filter(|(_, each)| !each.is_debug()) {
        match (instruction.frame_index(), pseudo::classify(instruction.opcode())) {
            (Some(slot), Some((Kind::Vector | Kind::WholeWave, _))) => spills.push((id, slot)),
            // A slot whose address is used has to be in memory.
            (Some(slot), _) => drop(seen.insert(slot)),
            (None, _) => {}
        }
    }
    let is_whole_wave =
        |id| matches!(pseudo::classify(rewriter.function()[id].opcode()), Some((Kind::WholeWave, _)));
    let whole_wave: FxHashSet<_> =
        spills.iter().filter(|(id, _)| is_whole_wave(*id)).map(|(_, slot)| *slot).collect();
    let mut taken = Vec::new();
    for (id, _) in spills.into_iter().filter(|(_, slot)| seen.insert(*slot)) {
        let Some(spill) = Spill::read(rewriter, id)? else { continue };
        let dwords = rewriter.function().frame().get(spill.slot).map_or(0, |object| object.size / 4);
        let class = if spill.register.bank == Bank::Agpr { Class::Vgpr } else { Class::Agpr };
        let unused = machine.unused(class).filter(|&register| !machine.callee_saved.overlaps(register));
        let found: Vec<Register> = unused
            .take(if dwords > 32 || spill.register.half.is_some() { 0 } else { dwords as usize })
            .collect();
        if found.is_empty() {
            continue;
        } else if whole_wave.contains(&spill.slot) && !machine.convention.is_entry() {
            rewriter.because(
                rewriter.cause_of(id),
                Reason::SpareDeclined { slot: spill.slot.0, register: found[0] },
            );
            continue;
        }
        let mut parts = vec![None; dwords as usize];
        rewriter.because(
            rewriter.cause_of(id),
            Reason::SparesAssigned { slot: spill.slot.0, found: found.len(), dwords },
        );
        for (part, &register) in (0..dwords as usize).rev().zip(&found) {
            parts[part] = Some(register);
            rewriter.place(
                spill.slot,
                Place::Register { part: part as u32, register: register.to_string().into() },
            );
        }

        machine.reserved.extend(found.iter().copied());
        taken.extend(found);
        spares.insert(spill.slot, parts);
    }
    if !taken.is_empty() {
        debug_values::forget(
            rewriter,
            &spares.iter().filter(|(_, parts)| parts[0].is_some()).map(|(slot, _)| *slot).collect(),
        );
        code::make_live_everywhere(super::bookkeeping(rewriter), &taken);
    }
    Ok(spares)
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
