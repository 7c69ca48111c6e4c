//! Moves a vector register to its slot or back, in as many pieces as the instructions require.

use std::fmt;

use smallvec::SmallVec;

use super::far::{self, Address, Extent};
use super::site::Site;
use super::spare;
use crate::Result;
use crate::flow::Control;
use crate::mir::Position;
use crate::targets::amdgpu::code::{self, operand_if};
use crate::targets::amdgpu::liveness::reads;
use crate::targets::amdgpu::pseudo::{Direction, Spill, killed};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::Agprs;

/// As many dwords of a spill as one instruction can move.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u16,
    pub dwords: u16,
    pub first: bool,
    pub last: bool,
}

/// `reason` replaces the usual one, for a transfer that is part of something larger.
pub fn transfer(
    site: &mut Site,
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
    let through = site.machine.agpr_copy.filter(|_| register.bank == Bank::Agpr);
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
fn split(register: Register, widest: u16, even: bool) -> SmallVec<[Piece; 8]> {
    let (mut pieces, mut start) = (SmallVec::new(), 0);
    while start < register.dwords {
        let dwords =
            if even && (register.first + start) % 2 == 1 { 1 } else { widest.min(register.dwords - start) };
        pieces.push(Piece { start, dwords, first: start == 0, last: start + dwords == register.dwords });
        start += dwords;
    }
    pieces
}

/// Moves the low `dwords` of a piece, the rest of which has gone to spare registers.
fn access(
    site: &mut Site,
    spill: &Spill,
    piece: Piece,
    dwords: u16,
    address: &Address,
    through: Option<Register>,
) {
    let (whole, saving) = (spill.register, spill.direction == Direction::Save);
    let part = if whole.half.is_some() { whole } else { whole.slice(piece.start, dwords) };
    let data = through.unwrap_or(part);
    // The whole tuple is named at its first and last piece, so that it stays one value to later passes.
    let (is_split, is_partial) = (!(piece.first && piece.last), dwords < piece.dwords);
    let names_whole = (is_split || is_partial) && (piece.first || piece.last && saving);
    let defines_whole = is_split && saving && piece.first && !is_partial;
    let whole_flags = spill
        .direction
        .pick(if piece.last && spill.killed { "implicit killed" } else { "implicit" }, "implicit-def");
    if saving && through.is_some() {
        let (defined, used) =
            (operand_if(defines_whole, "implicit-def", whole), operand_if(names_whole, "implicit", whole));
        site.emit(format_args!(
            "{data} = V_ACCVGPR_READ_B32_e64 {}{part}, implicit $exec{defined}{used}",
            killed(spill.killed)
        ));
    }
    let returned = !saving && site.cause.instruction.is_none() && is_read_by_return(site, data);
    let Site { machine, cursor, rewriter, .. } = site;
    let bytes = spill.bytes().min(4 * i64::from(dwords));
    let code = fmt::from_fn(|f| {
        if !saving {
            write!(f, "{data} = ")?;
        }
        write_opcode(f, spill.direction, bytes, address, machine.subtarget.flat_scratch)?;
        if saving {
            write!(f, "{}{data}, ", killed(spill.killed))?;
        }
        if let Some(vector) = address.vector {
            write!(f, "{}{vector}, ", killed(piece.last && through.is_none()))?;
        }
        if !machine.subtarget.flat_scratch {
            write!(f, "{}, ", machine.resource)?;
        }
        match address.scalar {
            Some(scalar) => write!(f, "{}{scalar}, ", killed(piece.last && address.scalar_dies))?,
            None if machine.subtarget.flat_scratch => {}
            None => f.write_str("0, ")?,
        }
        write!(
            f,
            "{}, {}, ",
            address.offset + 4 * i64::from(piece.start),
            if spill.last_use { 3 } else { 0 }
        )?;
        match machine.subtarget.flat_scratch {
            true => f.write_str("implicit $exec, implicit $flat_scr")?,
            false => write!(f, "{}, implicit $exec", machine.release.buffer_tail())?,
        }
        if through.is_none() || saving {
            write!(f, "{}", operand_if(defines_whole && through.is_none(), "implicit-def", whole))?;
            write!(
                f,
                "{}{}",
                operand_if(names_whole, whole_flags, whole),
                operand_if(names_whole && is_partial && !saving, "implicit", whole)
            )?;
        }
        if returned { write!(f, ", implicit {data}(tied-def 0)") } else { Ok(()) }
    });
    let Some(object) = rewriter.function().frame().get(spill.slot) else { return };
    cursor.emit_access(rewriter, code, spill.memory_operand(object, 4 * i64::from(piece.start), bytes));
    if !saving && through.is_some() {
        site.emit(format_args!(
            "{part} = V_ACCVGPR_WRITE_B32_e64 killed {data}, implicit $exec{}",
            operand_if(names_whole, whole_flags, whole)
        ));
    }
}

fn write_opcode(
    f: &mut fmt::Formatter,
    direction: Direction,
    bytes: i64,
    address: &Address,
    flat: bool,
) -> fmt::Result {
    let width = match bytes {
        2 => direction.pick("SHORT", "SHORT_D16"),
        4 => "DWORD",
        8 => "DWORDX2",
        12 => "DWORDX3",
        _ => "DWORDX4",
    };
    let mode = match (flat, address.vector, address.scalar) {
        (false, Some(_), _) => "_OFFEN",
        (false, None, _) => "_OFFSET",
        (true, Some(_), _) => "",
        (true, None, Some(_)) => "_SADDR",
        (true, None, None) => "_ST",
    };
    let family = if flat { "SCRATCH_" } else { "BUFFER_" };
    [family, direction.pick("STORE_", "LOAD_"), width, mode, if bytes == 2 { "_t16 " } else { " " }]
        .iter()
        .try_for_each(|part| f.write_str(part))
}

/// An epilogue restores only the inactive lanes of a VGPR whose active lanes carry the result.
fn is_read_by_return(site: &Site, register: Register) -> bool {
    let Position::Before(next) = site.cursor.position else { return false };
    let next = &site.rewriter.function()[next];
    code::control(next) == Control::Return && reads(next, register)
}
