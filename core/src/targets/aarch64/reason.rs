//! Why the frame looks the way it does. Offsets are from the stack pointer on entry unless a base is named.

use std::fmt;

use serde::Serialize;

use super::registers::Register;
use crate::mir::FrameIndex;
use crate::targets::frame::{self, FramePointerNeed};

pub type FrameReason = frame::Reason<Register>;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Reason {
    MustSave { register: Register, need: SaveNeed, offset: i64 },
    Save { registers: Vec<Register>, offset: i64 },
    Restore { registers: Vec<Register>, offset: i64 },
    Folded { opcode: String, bytes: i64, lowest: i64, highest: i64 },
    NotFolded { opcode: String, bytes: i64, lowest: i64, highest: i64 },
    FoldedUnchecked { opcode: String, bytes: i64 },
    FramePointer { need: FramePointerNeed },
    BasePointer,
    Realign { bytes: i64, alignment: i64, scratch: Register },
    OffsetOutOfRange { slot: FrameIndex, base: Register, offset: i64, reach: Option<[i64; 2]>, scratch: Register },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SaveNeed {
    Overwritten,
    FrameRecord,
    BasePointer,
    Spare { estimate: i64 },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MustSave { register, need, offset } => {
                need.explain(*register, f)?;
                write!(f, " Its slot is {} bytes below the caller's frame.", -offset)
            }
            Self::Save { registers, offset } => transfer(registers, "saved at", *offset, f),
            Self::Restore { registers, offset } => transfer(registers, "restored from", *offset, f),
            Self::Folded { opcode, bytes, lowest, highest } => write!(
                f,
                "This access is at $sp itself, so {opcode} can also move $sp by {bytes}, which is within its range \
                 of {lowest} to {highest}. That saves an instruction."
            ),
            Self::NotFolded { opcode, bytes, lowest, highest } => write!(
                f,
                "$sp moves by {bytes} in an instruction of its own, because {opcode} can only encode {lowest} to {highest}."
            ),
            Self::FoldedUnchecked { opcode, bytes } => write!(
                f,
                "The 2016 code makes this a {opcode} that moves $sp by {bytes}, without asking whether the \
                 instruction can encode that."
            ),
            Self::FramePointer { need } => {
                write!(f, "$fp is pointed at the saved $fp and $lr, because {}.", need.phrase::<Register>())
            }
            Self::BasePointer => f.write_str(
                "$sp will move with each `alloca`, and $fp cannot reach the locals well, so $x19 keeps the bottom \
                 of the fixed frame.",
            ),
            Self::Realign { bytes, alignment, scratch } => write!(
                f,
                "The locals need {bytes} bytes aligned to {alignment}, but the caller promises only 16. So $sp is \
                 rounded down, by way of {scratch}, since `and` cannot read $sp."
            ),
            Self::OffsetOutOfRange { slot, base, offset, reach, scratch } => {
                write!(f, "This must reach {slot} at {base}{offset:+}, but the instruction ")?;
                match reach {
                    Some([lowest, highest]) => write!(f, "reaches only {lowest} to {highest}"),
                    None => f.write_str("takes no offset"),
                }?;
                write!(f, ". The rest is added first, in {scratch}.")
            }
                    }
    }
}

fn transfer(registers: &[Register], verb: &str, offset: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match registers {
        [low, high] => write!(f, "{low} and {high} are neighbours, so both are {verb} $sp+{offset} at once."),
        _ => registers
            .iter()
            .try_for_each(|lone| write!(f, "{lone} has no partner and is {verb} $sp+{offset} alone.")),
    }
}

impl SaveNeed {
    fn explain(self, register: Register, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overwritten if register == Register::LR => {
                f.write_str("$lr holds the return address, and this function overwrites it.")
            }
            Self::Overwritten => {
                write!(f, "The caller expects {register} back, and this function overwrites it.")
            }
            Self::FrameRecord => {
                write!(f, "{register} is half of the frame record, which links to the caller's frame.")
            }
            Self::BasePointer => {
                write!(f, "The caller expects {register} back, and it becomes the base pointer.")
            }
            Self::Spare { estimate } => write!(
                f,
                "The frame spans about {estimate} bytes, so an address may need a register. Saving {register} frees one."
            ),
        }
    }
}
