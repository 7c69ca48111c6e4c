//! The cells of each register. A general or mask register has one, and a vector register eight.

use crate::proof::{Cell, RegisterCells, Shape};
use crate::targets::x86::ISA;
use crate::targets::x86::registers::Register;

/// With APX there are 32 general registers.
const FIRST_MASK: u32 = 32;
pub const FLAGS: Cell = Cell::scalar(FIRST_MASK + 8);
const FIRST_VECTOR: u32 = FLAGS.number() + 1;
const VECTOR_WORDS: u32 = 8;

/// The registers that only opaque instructions touch, by the start of their names. The x87 stack is among them:
/// it is the same on both sides as long as its instructions are.
const APART: [&str; 16] =
    ["st", "fp", "mm", "tmm", "mxcsr", "df", "rip", "ssp", "cs", "ds", "es", "fs", "gs", "ss", "cr", "dr"];

/// A write to a vector register is taken to clear it up to `widest` cells. LLVM keeps nothing there.
pub fn of_physical(name: &str, widest: u32) -> Option<RegisterCells> {
    let bits = ISA.bits(ISA.register(name)?);
    let digits = name.trim_start_matches(char::is_alphabetic);
    let number = digits.split(|it: char| !it.is_ascii_digit()).next().and_then(|it| it.parse::<u32>().ok());
    let general = match (Register::containing(name), name.as_bytes(), number) {
        (Some(register), ..) => cell(register),
        (_, [b'r', .., b'0'..=b'9' | b'b' | b'w' | b'd'], Some(number)) => Cell::scalar(number),
        (_, [b'x' | b'y' | b'z', b'm', b'm', ..], Some(number)) => {
            let words = bits? / 64;
            let first = Cell::scalar(FIRST_VECTOR + VECTOR_WORDS * number);
            return Some(RegisterCells::cells(first, words).clearing(widest.saturating_sub(words)));
        }
        (_, [b'k', ..], Some(number)) => {
            return Some(RegisterCells::cells(
                Cell::scalar(FIRST_MASK + number),
                name.split('_').count() as u32,
            ));
        }
        _ if name == "eflags" => return Some(RegisterCells::cell(FLAGS)),
        _ => return APART.iter().any(|start| name.starts_with(start)).then_some(RegisterCells::APART),
    };
    Some(RegisterCells::cell(general).shaped(match bits? {
        64 => Shape::Whole,
        32 => Shape::Low(4),
        bits => Shape::Part { first: name.ends_with('h').into(), bytes: (bits / 8) as u8 },
    }))
}

pub const fn cell(register: Register) -> Cell {
    Cell::scalar(register.0 as u32)
}

/// The narrowest register that covers a cell.
pub fn register_name(cell: Cell) -> String {
    match cell.number() {
        number @ ..16 => Register(number as u8).name().to_owned(),
        number @ ..FIRST_MASK => format!("r{number}"),
        _ if cell == FLAGS => "eflags".to_owned(),
        number @ ..FIRST_VECTOR => format!("k{}", number - FIRST_MASK),
        number => {
            let (number, word) =
                ((number - FIRST_VECTOR) / VECTOR_WORDS, (number - FIRST_VECTOR) % VECTOR_WORDS);
            format!(
                "{}mm{number}",
                if word < 2 {
                    'x'
                } else if word < 4 {
                    'y'
                } else {
                    'z'
                }
            )
        }
    }
}

pub fn name(cell: Cell) -> String {
    match cell.number().checked_sub(FIRST_VECTOR).map(|word| word % VECTOR_WORDS * 8) {
        None | Some(0) => format!("${}", register_name(cell)),
        Some(first) => format!("bytes {first} to {} of ${}", first + 7, register_name(cell)),
    }
}
