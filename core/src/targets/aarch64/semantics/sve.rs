//! SVE's registers, until the frame is built.
//!
//! A vector has four cells: the two of its NEON part, and two that stand for the rest at any length.
//! A predicate has one. Spill code moves them whole, to slots that count as twice their least size.

use rustc_hash::FxHashSet;

use super::{WORD_BYTES, places};
use crate::mir::{FrameIndex, Function, Instruction, ObjectKind, Operand, OperandKind};
use crate::proof::{CellShape, EffectBuilder, Lanes, MemoryAccess, RegisterCell, RegisterCells};
use crate::targets::Pair;
use crate::targets::aarch64::ISA;
use crate::targets::aarch64::registers::Register;
use crate::targets::frame::progress::has;

pub const SLOT_SCALE: i64 = 2;
const VECTORS: u32 = 32;
const VECTOR_CELLS: u32 = 4;
const PREDICATES: u32 = 16;
const PREDICATE_BYTES: u8 = 4;
const FIRST_VECTOR: u32 = 128;
const FIRST_PREDICATE: u32 = FIRST_VECTOR + VECTORS * VECTOR_CELLS;
const CLASSES: [&str; 3] = ["zpr", "ppr", "pnr"];

pub struct Sve {
    /// The scalable spill slots of each side.
    slots: [FxHashSet<FrameIndex>; 2],
}

impl Sve {
    /// `None` if neither function names one of its registers.
    pub fn of(Pair { before, after, .. }: Pair) -> Option<Self> {
        if !has(before, names_register) && !has(after, names_register) {
            return None;
        }
        let slots = |function: &Function| {
            let objects = function.frame().objects();
            let slots = objects.filter(|it| it.kind == ObjectKind::SpillSlot && it.stack_id.is_some());
            slots.map(|slot| slot.index).collect()
        };
        Some(Sve { slots: [before, after].map(slots) })
    }

    /// Describes a spill or reload of whole registers.
    pub fn transfer(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (direction, form) = instruction.opcode().split_once('_')?;
        let is_whole = matches!(direction, "LDR" | "STR") && form.trim_start_matches(['Z', 'P']) == "XI";
        let (register, slot) = (instruction.operand(0)?, instruction.operand(1)?.frame_index()?);
        if !is_whole || !self.slots[effects.side as usize].contains(&slot) || instruction.immediate(2)? != 0 {
            return None;
        }
        let (place, start) = (effects.place(&register)?, effects.object(slot));
        let access =
            MemoryAccess::scalar(if form.starts_with('P') { PREDICATE_BYTES } else { WORD_BYTES as u8 });
        for word in 0..place.count {
            let address = effects.offset(start, i64::from(word) * i64::from(access.bytes));
            if direction == "LDR" {
                let value = effects.load(address, access);
                effects.write_word(place, word, value, Lanes::Scalar);
            } else {
                let value = effects.read_source(&register, place, word);
                effects.store(address, value, access);
            }
        }
        Some(())
    }
}

fn names_register(instruction: &Instruction) -> bool {
    let is_scalable = |operand: Operand| match operand.kind {
        OperandKind::Physical(name) => scalable_register(name).is_some(),
        OperandKind::Virtual(register) => register.class.is_some_and(is_scalable_class),
        _ => false,
    };
    ["$z", "$p", ":z", ":p"].iter().any(|start| instruction.text().contains(start))
        && instruction.operands().any(is_scalable)
}

fn is_scalable_class(class: &str) -> bool {
    CLASSES.iter().any(|start| class.starts_with(start))
}

fn scalable_register(name: &str) -> Option<RegisterCells> {
    let (letters, digits) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
    match (letters, digits.parse().ok()?) {
        ("z", number @ ..VECTORS) => Some(RegisterCells::cells(vector(number), VECTOR_CELLS)),
        ("p" | "pn", number @ ..PREDICATES) => Some(predicates(FIRST_PREDICATE + number, 1)),
        _ => None,
    }
}

fn vector(number: u32) -> RegisterCell {
    RegisterCell::scalar(FIRST_VECTOR + VECTOR_CELLS * number)
}

fn predicates(first: u32, count: u32) -> RegisterCells {
    RegisterCells::cells(RegisterCell::scalar(first), count).shaped(CellShape::Low(PREDICATE_BYTES))
}

/// A write to part of a vector zeroes all the rest.
fn part_of_vector(part: RegisterCells, first: RegisterCell) -> RegisterCells {
    RegisterCells { first, clears: VECTOR_CELLS - part.count, ..part }
}

/// Tuples of NEON registers are not known, as their cells lie apart.
pub fn of_physical(name: &str) -> Option<RegisterCells> {
    if name == "ffr" {
        return Some(RegisterCells::APART);
    }
    if let Some(first) = Register::parts(name).next().filter(|first| !first.is_general()) {
        if name.contains('_') {
            return None;
        }
        return Some(part_of_vector(places::of_physical(name)?, vector(first.number.into())));
    }
    let mut parts = name.split('_').map(scalable_register);
    let Some(mut whole) = parts.next().flatten() else { return places::of_physical(name) };
    for part in parts {
        whole.count += part.filter(|part| part.first == whole.first.plus(whole.count))?.count;
    }
    Some(whole)
}

pub fn of_virtual(class: &str, sub_register: Option<&str>) -> Option<RegisterCells> {
    if !is_scalable_class(class) {
        return places::of_virtual(class, sub_register);
    }
    let (bits, first) = (ISA.class(class)?.bits, RegisterCell::scalar(0));
    let index = |name: &str, start: &str, count: u32| {
        name.strip_prefix(start)?.parse::<u32>().ok().filter(|&index| index < count)
    };
    match (class.starts_with('z'), sub_register) {
        (false, None) => Some(predicates(0, bits / 16)),
        (false, Some(name)) => Some(predicates(index(name, "psub", bits / 16)?, 1)),
        (true, None) => Some(RegisterCells::cells(first, VECTOR_CELLS * bits / 128)),
        (true, Some("zsub")) => Some(part_of_vector(RegisterCells::cells(first, 2), first)),
        (true, Some(name @ ("bsub" | "hsub" | "ssub" | "dsub"))) => {
            Some(part_of_vector(places::of_virtual("fpr128", Some(name))?, first))
        }
        (true, Some(name)) => {
            let nth = index(name, "zsub", bits / 128)?;
            Some(RegisterCells::cells(first.plus(VECTOR_CELLS * nth), VECTOR_CELLS))
        }
    }
}

/// The narrowest register that covers a cell, if that is one of these.
pub fn register_name(cell: RegisterCell) -> Option<String> {
    if let Some(number) = cell.number().checked_sub(FIRST_PREDICATE) {
        return Some(format!("p{number}"));
    }
    let word = cell.number().checked_sub(FIRST_VECTOR)?;
    let view = ['d', 'q', 'z', 'z'][(word % VECTOR_CELLS) as usize];
    Some(format!("{view}{}", word / VECTOR_CELLS))
}
