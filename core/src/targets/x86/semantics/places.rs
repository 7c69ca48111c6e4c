//! The cells of each register. A general or mask register has one, and a vector register eight.

use crate::proof::{CellShape, RegisterCell, RegisterCells};
use crate::targets::x86::ISA;
use crate::targets::x86::registers::Register;

/// With APX there are 32 general registers.
const FIRST_MASK: u32 = 32;
pub const FLAGS: RegisterCell = RegisterCell::scalar(FIRST_MASK + 8);
const FIRST_VECTOR: u32 = FLAGS.number() + 1;
const VECTOR_WORDS: u32 = 8;
/// Until they are put on their stack, the x87 registers are allocated like any others.
const FIRST_X87: u32 = FIRST_VECTOR + 32 * VECTOR_WORDS;
/// The ten bytes of one are two cells of this many.
pub const X87_HALF: u8 = 5;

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
        (_, [b'r', .., b'0'..=b'9' | b'b' | b'w' | b'd'], Some(number)) => RegisterCell::scalar(number),
        (_, [b'x' | b'y' | b'z', b'm', b'm', ..], Some(number)) => {
            let words = bits? / 64;
            let first = RegisterCell::scalar(FIRST_VECTOR + VECTOR_WORDS * number);
            return Some(RegisterCells::cells(first, words).clearing(widest.saturating_sub(words)));
        }
        (_, [b'k', ..], Some(number)) => {
            return Some(RegisterCells::cells(
                RegisterCell::scalar(FIRST_MASK + number),
                name.split('_').count() as u32,
            ));
        }
        _ if name == "eflags" => return Some(RegisterCells::cell(FLAGS)),
        _ => return APART.iter().any(|start| name.starts_with(start)).then_some(RegisterCells::APART),
    };
    Some(RegisterCells::cell(general).shaped(match bits? {
        64 => CellShape::Whole,
        32 => CellShape::Low(4),
        bits => CellShape::Part { first: name.ends_with('h').into(), bytes: (bits / 8) as u8 },
    }))
}

pub fn of_x87(name: &str) -> Option<RegisterCells> {
    let number = name.strip_prefix("fp")?.parse::<u32>().ok().filter(|&number| number < 8)?;
    Some(
        RegisterCells::cells(RegisterCell::scalar(FIRST_X87 + 2 * number), 2)
            .shaped(CellShape::Low(X87_HALF)),
    )
}

/// The size of a value of this class, if it is one that can be followed.
pub fn bytes_of(class: &str) -> Option<i64> {
    let class = ISA.class(class)?;
    match class.name {
        "fr16" | "fr16x" => Some(2),
        "rfp80" => Some(10),
        name if name.ends_with("pair") => None,
        name => ["gr", "fr", "vr", "vk"]
            .iter()
            .any(|start| name.starts_with(start))
            .then(|| (class.bits / 8).into()),
    }
}

pub fn of_virtual(class: &str, sub_register: Option<&str>) -> Option<RegisterCells> {
    let (bytes, first) = (bytes_of(class)? as u32, RegisterCells::cell(RegisterCell::scalar(0)));
    let part = |first_byte, bytes| first.shaped(CellShape::Part { first: first_byte, bytes });
    let (place, needed) = match sub_register {
        None if bytes == 10 => (RegisterCells { count: 2, ..first }.shaped(CellShape::Low(X87_HALF)), 0),
        None if bytes < 8 => (first.shaped(CellShape::Low(bytes as u8)), 0),
        None => (RegisterCells { count: bytes / 8, ..first }, 0),
        Some("sub_8bit") => (part(0, 1), 2),
        Some("sub_8bit_hi") => (part(1, 1), 2),
        Some("sub_16bit") => (part(0, 2), 4),
        Some("sub_32bit") => (first.shaped(CellShape::Low(4)), 8),
        Some("sub_xmm") => (RegisterCells { count: 2, clears: (bytes / 8).checked_sub(2)?, ..first }, 32),
        Some("sub_ymm") => (RegisterCells { count: 4, clears: (bytes / 8).checked_sub(4)?, ..first }, 64),
        Some(_) => return None,
    };
    (bytes >= needed).then_some(place)
}

/// A scalar or a short mask is in the low bytes of its register, and LLVM keeps nothing in the others.
pub fn narrowed(place: RegisterCells, class: &str) -> RegisterCells {
    let is_narrow = (class.starts_with("fr") || class.starts_with("vk")) && place.has_cells();
    let Some(bytes) = is_narrow.then(|| bytes_of(class)).flatten() else { return place };
    let shape = match place.shape {
        CellShape::Low(own) => CellShape::Low(own.min(bytes as u8)),
        CellShape::Whole if bytes < 8 => CellShape::Low(bytes as u8),
        shape => shape,
    };
    RegisterCells { count: 1, shape, clears: place.clears + place.count - 1, ..place }
}

pub const fn cell(register: Register) -> RegisterCell {
    RegisterCell::scalar(register.0 as u32)
}

/// The narrowest register that covers a cell.
pub fn register_name(cell: RegisterCell) -> String {
    match cell.number() {
        number @ ..16 => Register(number as u8).name().to_owned(),
        number @ ..FIRST_MASK => format!("r{number}"),
        _ if cell == FLAGS => "eflags".to_owned(),
        number @ ..FIRST_VECTOR => format!("k{}", number - FIRST_MASK),
        number @ FIRST_X87.. => format!("fp{}", (number - FIRST_X87) / 2),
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

pub fn name(cell: RegisterCell) -> String {
    let vector_word = if cell.number() < FIRST_X87 { cell.number().checked_sub(FIRST_VECTOR) } else { None };
    match vector_word.map(|word| word % VECTOR_WORDS * 8) {
        None | Some(0) => format!("${}", register_name(cell)),
        Some(first) => format!("bytes {first} to {} of ${}", first + 7, register_name(cell)),
    }
}
