//! PTX's register classes. A register's letters give its class: `$rd3` holds 64 bits.

use serde::Serialize;

use crate::mir::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PtxClass {
    /// What its registers' names start with.
    pub prefix: &'static str,
    /// As `STACKSTORE` and `STACKLOAD` spell it.
    pub spill_name: &'static str,
    /// As `mov` spells it.
    pub type_name: &'static str,
    pub bits: u8,
}

pub const I32: PtxClass = PtxClass { prefix: "r", spill_name: "I32", type_name: "U32", bits: 32 };
pub const I64: PtxClass = PtxClass { prefix: "rd", spill_name: "I64", type_name: "U64", bits: 64 };
pub const PREDICATE: PtxClass = PtxClass { prefix: "p", spill_name: "PRED", type_name: "PRED", bits: 1 };

pub const CLASSES: [PtxClass; 6] = [
    PtxClass { prefix: "rh", spill_name: "I16", type_name: "U16", bits: 16 },
    I32,
    I64,
    PtxClass { prefix: "f", spill_name: "F32", type_name: "F32", bits: 32 },
    PtxClass { prefix: "fd", spill_name: "F64", type_name: "F64", bits: 64 },
    PREDICATE,
];

impl PtxClass {
    pub fn of(register: &Operand) -> Option<Self> {
        let (prefix, _) = split(register)?;
        CLASSES.into_iter().find(|class| class.prefix == prefix)
    }

    /// The size of the slot that it spills to. A predicate's is the smallest there can be.
    pub fn bytes(self) -> u8 {
        self.bits.div_ceil(8)
    }

    pub fn move_opcode(self) -> String {
        format!("MOV{}rr", self.type_name)
    }
}

/// A register's letters and its number.
pub fn split<'a>(register: &Operand<'a>) -> Option<(&'a str, u32)> {
    let name = register.physical()?;
    let (prefix, number) = name.split_at(name.find(|first: char| first.is_ascii_digit())?);
    Some((prefix, number.parse().ok()?))
}

/// The type with which a register of this many bits is declared.
pub fn declared_type(bits: i64) -> String {
    if bits == 1 { ".pred".to_owned() } else { format!(".b{bits}") }
}
