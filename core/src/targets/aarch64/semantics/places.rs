//! The cells of each register. A general register has one, and a vector register two.

use super::WORD_BYTES;
use crate::proof::{CellShape, RegisterCell, RegisterCells};
use crate::targets::aarch64::ISA;
use crate::targets::aarch64::registers::Register;

const FIRST_VECTOR: u32 = 32;
pub const FLAGS: RegisterCell = RegisterCell::scalar(FIRST_VECTOR + 2 * 32);

pub fn of_physical(name: &str) -> Option<RegisterCells> {
    let mut parts = Register::parts(name);
    let Some(first) = parts.next() else {
        return match name {
            "xzr" | "wzr" => Some(RegisterCells::ZERO),
            "nzcv" => Some(RegisterCells::cell(FLAGS)),
            "fpcr" | "fpsr" | "fpmr" | "vg" => Some(RegisterCells::APART),
            _ => None,
        };
    };
    let (count, clears) = (1 + parts.count() as u32, u32::from(!first.is_general()));
    // A tuple may wrap round from the last register to the first, or end in the zero register.
    if u32::from(first.number) + count > 32 || name.ends_with("zr") {
        return None;
    }
    Some(match (count, first.bytes()) {
        (_, 16) => RegisterCells::cells(cell(first), 2 * count),
        (1, WORD_BYTES) => RegisterCells::cell(cell(first)).clearing(clears),
        (_, WORD_BYTES) if first.is_general() => RegisterCells::cells(cell(first), count),
        (_, WORD_BYTES) => RegisterCells::cells(cell(first), count).shaped(CellShape::Spaced),
        (_, bytes) => {
            RegisterCells::cells(cell(first), count).shaped(CellShape::Low(bytes as u8)).clearing(clears)
        }
    })
}

pub fn of_virtual(class: &str, sub_register: Option<&str>) -> Option<RegisterCells> {
    let is_scalable = ["zpr", "ppr", "pnr", "mpr", "ztr", "ccr"].iter().any(|start| class.starts_with(start));
    if is_scalable {
        return None;
    }
    let class = ISA.class(class)?;
    let part = |first: u32, bytes: u32| match bytes {
        ..8 => RegisterCells::cell(RegisterCell::scalar(first)).shaped(CellShape::Low(bytes as u8)),
        _ => RegisterCells::cells(RegisterCell::scalar(first), bytes / 8),
    };
    let whole = match class.name {
        "wseqpairsclass" => RegisterCells::cells(RegisterCell::scalar(0), 2).shaped(CellShape::Low(4)),
        _ => part(0, class.bits / 8),
    };
    let Some(name) = sub_register else { return Some(whole) };
    // `dsub_dsub1_dsub2` and `qsub1_qsub2` are runs of a tuple's registers.
    if let Some((first, _)) = name.split_once('_')
        && name.starts_with(['d', 'q'])
        && !name.contains("then")
    {
        let (first, count) = (of_virtual(class.name, Some(first))?, name.split('_').count() as u32);
        let shape = if class.name.starts_with('q') && first.count == 1 {
            CellShape::Spaced
        } else {
            CellShape::Whole
        };
        let run = RegisterCells::cells(first.first, first.count * count).shaped(shape);
        return whole.contains(run.cell_of(run.count - 1)).then_some(run);
    }
    let index = |start| name.strip_prefix(start)?.parse::<u8>().ok().map(u32::from);
    let (first, bytes) = match name {
        "bsub" => (0, 1),
        "hsub" => (0, 2),
        "sub_32" | "ssub" | "sube32" => (0, 4),
        "subo32" => (1, 4),
        "dsub" | "sube64" => (0, 8),
        "subo64" => (1, 8),
        _ if class.name.starts_with('q') => {
            index("qsub").map(|at| (2 * at, 16)).or(index("dsub").map(|at| (2 * at, 8)))?
        }
        _ => (index("dsub")?, 8),
    };
    let place = part(first, bytes);
    // As in a physical register, a write to the low half of a vector zeroes the high one.
    let is_low_half = bytes < 16 && (class.name.starts_with('q') || class.name.starts_with("fpr128"));
    (first + place.count <= whole.count).then_some(place.clearing(is_low_half.into()))
}

pub fn cell(register: Register) -> RegisterCell {
    let number = u32::from(register.number);
    RegisterCell::scalar(if register.is_general() { number } else { FIRST_VECTOR + 2 * number })
}

/// Every cell of the general and vector registers.
pub fn all_cells() -> impl Iterator<Item = RegisterCell> {
    (0..FLAGS.number()).map(RegisterCell::scalar)
}

/// The narrowest view that covers a cell.
pub fn register(cell: RegisterCell) -> Register {
    match cell.number().checked_sub(FIRST_VECTOR) {
        None => Register::x(cell.number() as u8),
        Some(word) => Register { view: if word % 2 == 0 { 'd' } else { 'q' }, number: (word / 2) as u8 },
    }
}
