//! Moves a vector register to its slot or back, in as many pieces as the instructions require.

use smallvec::SmallVec;

use super::far::{self, Address, Extent};
use super::site::CodeSite;
use super::spare;
use crate::Result;
use crate::flow::Control;
use crate::mir::{Flags, Position};
use crate::targets::Release;
use crate::targets::amdgpu::liveness::reads;
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::{Agprs, Bank, PseudoDirection, Reason, Register, Spill};
use crate::targets::emit::{Opcode, Value, implicit, implicit_def, killed, killed_if, marked};

/// The cache policy of a reload after which the slot is dead.
const LAST_USE: i64 = 3;

/// As many dwords of a spill as one instruction can move.
#[derive(Clone, Copy)]
pub struct ScratchPiece {
    pub start: u16,
    pub dwords: u16,
    pub first: bool,
    pub last: bool,
}

/// `reason` replaces the usual one, for a transfer that is part of something larger.
pub fn transfer(
    site: &mut CodeSite,
    spill: &Spill,
    base: Option<Register>,
    reason: Option<Reason>,
) -> Result<()> {
    let Spill { register, direction, slot, .. } = *spill;
    let subtarget = site.machine.subtarget;
    if register.half.is_some() && !subtarget.flat_scratch
        || register.bank == Bank::Agpr && subtarget.agprs == Agprs::None
    {
        return Err(site.unsupported(format!("a spill of {} on this GPU", register.short())));
    }
    let through = if register.bank == Bank::Agpr { site.machine.agpr_copy } else { None };
    if through.is_some_and(|vgpr| site.is_live(vgpr) && !site.machine.callee_saved.overlaps(vgpr)) {
        return Err(site.unsupported("an AGPR spill with no VGPR set aside for it (`vgprForAGPRCopy`)"));
    }
    let widest = if subtarget.flat_scratch && through.is_none() { 4 } else { 1 };
    let pieces = split(register, widest, subtarget.agprs == Agprs::Unified);
    let spares = site.frame.spares.get(&slot).map_or(&[][..], |spares| &spares[..register.dwords.into()]);
    let start = site.offset_of(slot) + spill.offset;
    let end = start + spill.bytes();
    let tested_by_llvm = end - spill.bytes().min(4 * i64::from(widest));
    let in_memory =
        pieces.iter().rfind(|piece| spares.get(usize::from(piece.start)).is_none_or(Option::is_none));
    let last_piece = tested_by_llvm.max(start + in_memory.map_or(0, |piece| 4 * i64::from(piece.start)));
    let address = far::reach(site, base, Extent { start, last_piece, end, tested_by_llvm })?;
    let in_spares = spares.iter().flatten().count() as u16;
    site.because(reason.unwrap_or(match site.cause.instruction {
        None => Reason::CalleeSaved { register, direction },
        Some(_) if in_spares == register.dwords => Reason::SpareMove { direction, register },
        Some(_) => Reason::ScratchMove {
            direction,
            register,
            offset: start,
            pieces: pieces.len(),
            flat: subtarget.flat_scratch,
            through,
            in_spares,
        },
    }));
    for piece in pieces {
        let in_memory = spare::move_top(site, spill, piece, spares);
        if in_memory > 0 {
            access(site, spill, piece, in_memory, &address, through);
        }
    }
    address.release(site);
    Ok(())
}

/// Where wide operands must start at an even register, an odd tuple's first dword goes alone.
fn split(register: Register, widest: u16, even: bool) -> SmallVec<[ScratchPiece; 8]> {
    let (mut pieces, mut start) = (SmallVec::new(), 0);
    while start < register.dwords {
        let dwords =
            if even && (register.first + start) % 2 == 1 { 1 } else { widest.min(register.dwords - start) };
        pieces.push(ScratchPiece {
            start,
            dwords,
            first: start == 0,
            last: start + dwords == register.dwords,
        });
        start += dwords;
    }
    pieces
}

/// Moves the low `dwords` of a piece, the rest of which has gone to spare registers.
fn access(
    site: &mut CodeSite,
    spill: &Spill,
    piece: ScratchPiece,
    dwords: u16,
    address: &Address,
    through: Option<Register>,
) {
    let (whole, saving) = (spill.register, spill.direction == PseudoDirection::Save);
    let part = if whole.half.is_some() { whole } else { whole.slice(piece.start, dwords) };
    let data = through.unwrap_or(part);
    // The whole tuple is named at its first and last piece, so that it stays one value to later passes.
    let (is_split, is_partial) = (!(piece.first && piece.last), dwords < piece.dwords);
    let names_whole = (is_split || is_partial) && (piece.first || piece.last && saving);
    let defines_whole = is_split && saving && piece.first && !is_partial;
    let whole_operand =
        if saving { killed_if(piece.last && spill.killed, implicit(whole)) } else { implicit_def(whole) };
    if saving && through.is_some() {
        let read = V_ACCVGPR_READ_B32_e64.to(data).with(killed_if(spill.killed, part));
        site.emit(read.with_if(defines_whole, implicit_def(whole)).with_if(names_whole, implicit(whole)));
    }
    let (machine, bytes) = (site.machine, spill.bytes().min(4 * i64::from(dwords)));
    let is_flat = machine.subtarget.flat_scratch;
    let name = opcode(spill.direction, bytes, address, is_flat).name();
    let reads: &[_] = if is_flat { &["exec", "flat_scr"] } else { &["exec"] };
    let is_returned = !saving && site.cause.instruction.is_none() && is_read_by_return(site, data);
    let tied = is_returned.then(|| format!("{data}(tied-def 0)"));
    let mut code = spill
        .moving(Opcode { name: &name, writes: &[], reads }, data)
        .with_all(address.vector.map(|vector| killed_if(piece.last && through.is_none(), vector)))
        .with_if(!is_flat, machine.resource)
        .with_all(address.scalar.map(|scalar| killed_if(piece.last && address.scalar_dies, scalar)))
        .with_if(!is_flat && address.scalar.is_none(), 0)
        .with(address.offset + 4 * i64::from(piece.start))
        .with(if spill.last_use { LAST_USE } else { 0 })
        .with_if(!is_flat, 0)
        .with_if(!is_flat && machine.release == Release::Llvm14, 0);
    if through.is_none() || saving {
        code = code
            .with_if(defines_whole && through.is_none(), implicit_def(whole))
            .with_if(names_whole, whole_operand)
            .with_if(names_whole && is_partial && !saving, implicit(whole));
    }
    let code = code.with_all(tied.as_deref().map(|text| marked(Flags::IMPLICIT, Value::Text(text))));
    let Some(object) = site.rewriter.function().frame().get(spill.slot) else { return };
    let memory = spill.memory_operand(object, 4 * i64::from(piece.start), bytes);
    site.emitter.emit_access(site.rewriter, code, memory);
    if !saving && through.is_some() {
        site.emit(V_ACCVGPR_WRITE_B32_e64.to(part).with(killed(data)).with_if(names_whole, whole_operand));
    }
}

fn opcode(
    direction: PseudoDirection,
    bytes: i64,
    address: &Address,
    is_flat: bool,
) -> ScratchOpcode<'static> {
    let operation = match bytes {
        2 => direction.pick("STORE_SHORT", "LOAD_SHORT_D16"),
        4 => direction.pick("STORE_DWORD", "LOAD_DWORD"),
        8 => direction.pick("STORE_DWORDX2", "LOAD_DWORDX2"),
        12 => direction.pick("STORE_DWORDX3", "LOAD_DWORDX3"),
        _ => direction.pick("STORE_DWORDX4", "LOAD_DWORDX4"),
    };
    let (has_scalar, has_vector) = (address.scalar.is_some(), address.vector.is_some());
    ScratchOpcode { is_flat, operation, has_scalar, has_vector, suffix: if bytes == 2 { "_t16" } else { "" } }
}

/// An epilogue restores only the inactive lanes of a VGPR whose active lanes carry the result.
fn is_read_by_return(site: &CodeSite, register: Register) -> bool {
    let Position::Before(next) = site.emitter.position else { return false };
    let next = &site.rewriter.function()[next];
    control(next) == Control::Return && reads(next, register)
}
