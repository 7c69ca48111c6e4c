//! The cells of each register. A vector register has one, which stands for all of it at any length.

use crate::proof::{CellShape, RegisterCell, RegisterCells};
use crate::targets::riscv::ISA;
use crate::targets::riscv::registers::Register;

const FIRST_VECTOR: u32 = 32;
const FIRST_FLOAT: u32 = 64;
/// Room for 128 bits on either architecture.
const FLOAT_CELLS: u32 = 4;

pub fn of_physical(name: &str, word: u8) -> Option<RegisterCells> {
    let mut parts = Register::parts(name);
    let Some(first) = parts.next() else { return ISA.register(name).map(|_| RegisterCells::APART) };
    let count = 1 + parts.count() as u32;
    Some(match first {
        Register::X(0) if name.ends_with("pair") => RegisterCells { count: 2, ..RegisterCells::ZERO },
        Register::X(0) => RegisterCells::ZERO,
        Register::X(_) if name.ends_with("_h") => sized(cell(first), 2, word),
        Register::X(_) if name.ends_with("_w") => sized(cell(first), 4, word),
        Register::Float(_, bytes) => {
            let place = sized(cell(first), bytes.into(), word);
            place.clearing(u32::from(16 / word) - place.count)
        }
        Register::Vectors(_, each) => RegisterCells::cells(cell(first), count * u32::from(each)),
        Register::X(_) | Register::Temporary(_) => RegisterCells::cells(cell(first), count),
    })
}

pub fn of_virtual(class: &str, sub_register: Option<&str>, word: u8) -> Option<RegisterCells> {
    let (class, first) = (ISA.class(class)?, RegisterCell::scalar(0));
    // The table's sizes are those of RV64.
    let whole = match class.name {
        name if name.starts_with("fpr") || name.starts_with("gprf") => sized(first, class.bits / 8, word),
        _ => RegisterCells::cells(first, (class.bits / 64).max(1)),
    };
    let part = match sub_register {
        None => whole,
        Some("sub_16") => sized(first, 2, word),
        Some("sub_32") => sized(first, 4, word),
        Some("sub_64") => sized(first, 8, word),
        Some("sub_gpr_even") => RegisterCells::cell(first),
        Some("sub_gpr_odd") => RegisterCells::cell(first.plus(1)),
        Some(name) => {
            let (each, nth) = name.strip_prefix("sub_vrm")?.split_once('_')?;
            let [each, nth] = [each, nth].map(|digits| digits.parse::<u8>().ok().map(u32::from));
            RegisterCells::cells(first.plus(each? * nth?), each?)
        }
    };
    (part.first.number() + part.count <= whole.count).then_some(part)
}

fn sized(first: RegisterCell, bytes: u32, word: u8) -> RegisterCells {
    match bytes / u32::from(word) {
        0 => RegisterCells::cell(first).shaped(CellShape::Low(bytes as u8)),
        count => RegisterCells::cells(first, count),
    }
}

pub fn cell(register: Register) -> RegisterCell {
    RegisterCell::scalar(match register {
        Register::X(number) | Register::Temporary(number) => number.into(),
        Register::Vectors(number, _) => FIRST_VECTOR + u32::from(number),
        Register::Float(number, _) => FIRST_FLOAT + FLOAT_CELLS * u32::from(number),
    })
}

/// Every cell of the registers that can be written.
pub fn all_cells(word: u8) -> impl Iterator<Item = RegisterCell> {
    let floats = (0..32).flat_map(move |number| {
        (0..16 / word).map(move |nth| cell(Register::Float(number, word)).plus(nth.into()))
    });
    (1..FIRST_FLOAT).map(RegisterCell::scalar).chain(floats)
}

/// The narrowest view that covers a cell.
pub fn register(cell: RegisterCell, word: u8) -> Register {
    match cell.number() {
        number @ ..FIRST_VECTOR => Register::X(number as u8),
        number @ ..FIRST_FLOAT => Register::Vectors((number - FIRST_VECTOR) as u8, 1),
        number => {
            let (number, nth) = ((number - FIRST_FLOAT) / FLOAT_CELLS, (number - FIRST_FLOAT) % FLOAT_CELLS);
            Register::Float(number as u8, ((nth as u8 + 1) * word).next_power_of_two())
        }
    }
}
