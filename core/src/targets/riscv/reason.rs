//! Why the frame looks the way it does.

use std::fmt;

use serde::Serialize;

use super::arithmetic::Offset;
use super::registers::{BASE, FP, RA, Register, SP};
use crate::mir::FrameIndex;
use crate::targets::frame::{self, FramePointerNeed};

pub type FrameReason = frame::Reason<Register>;

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[rustfmt::skip]
pub enum Reason {
    MustSave { register: Register, need: SaveNeed },
    PlacedAmongVectors { slot: FrameIndex, registers: i64 },
    EmergencyForOffsets { estimate: i64 },
    EmergencyForVectors,
    EmergencyForJumps,
    AllocateInTwoSteps { first: i64, size: i64 },
    AllocateVectors { registers: i64 },
    FreeVectors { registers: i64 },
    Probe { interval: i64 },
    ProbeLoop { interval: i64 },
    Save { register: Register, base: Register, offset: Offset },
    Restore { register: Register, base: Register, offset: Offset },
    FramePointer { need: FramePointerNeed },
    BasePointer,
    Realign { alignment: i64 },
    UnwindPastVectors { depth: Offset },
    Computed { slot: FrameIndex, base: Register, offset: Offset, has_field: bool },
    Segments { slot: FrameIndex, base: Register, offset: Offset },
    #[serde(untagged)]
    Frame(FrameReason),
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SaveNeed {
    Overwritten,
    FrameRecord,
    BasePointer,
}

impl From<FrameReason> for Reason {
    fn from(reason: FrameReason) -> Self {
        Self::Frame(reason)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::MustSave { register: RA, need: SaveNeed::Overwritten } => {
                write!(f, "{RA} holds the return address, and this function overwrites it.")
            }
            Self::MustSave { register, need: SaveNeed::Overwritten } => {
                write!(f, "The caller expects {register} back, and this function overwrites it.")
            }
            Self::MustSave { register, need: SaveNeed::FrameRecord } => {
                write!(f, "{register} is half of the frame record, which links to the caller's frame.")
            }
            Self::MustSave { register, need: SaveNeed::BasePointer } => {
                write!(f, "The caller expects {register} back, and it becomes the base pointer.")
            }
            Self::PlacedAmongVectors { slot, registers } => write!(
                f,
                "The size of {slot} depends on the vector length, so it goes in the vector area, {registers}×vlenb \
                 bytes below its top."
            ),
            Self::EmergencyForOffsets { estimate } => write!(
                f,
                "The frame spans about {estimate} bytes, so an address may need a register. If none is free, this \
                 slot holds a busy one's value for a moment."
            ),
            Self::EmergencyForVectors => f.write_str(
                "A vector's address is computed in registers. If none is free, this slot holds a busy one's value \
                 for a moment.",
            ),
            Self::EmergencyForJumps => f.write_str(
                "Uncompressed, the code spans 512 KiB or more, so a jump may need a register and this slot. LLVM \
                 leaves the slot out if the compressed code is smaller than that.",
            ),
            Self::AllocateInTwoSteps { first, size } => write!(
                f,
                "The frame is {size} bytes, but a store reaches only 2047. So the stack first grows by {first}, \
                 which keeps the saves in reach."
            ),
            Self::AllocateVectors { registers } => {
                write!(f, "The stack grows by {registers}×vlenb bytes for vectors; `vlenb` is the size of one register.")
            }
            Self::FreeVectors { registers } => {
                write!(f, "The stack gives back the {registers}×vlenb bytes of the vectors.")
            }
            Self::Probe { interval } => {
                write!(f, "The stack is touched every {interval} bytes, so that it cannot skip the guard page.")
            }
            Self::ProbeLoop { interval } => {
                write!(f, "The frame may span many pages, so a loop grows the stack by {interval} bytes at a time.")
            }
            Self::Save { register, base, offset } => write!(f, "{register} is saved at {base}{offset}."),
            Self::Restore { register, base, offset } => write!(f, "{register} is restored from {base}{offset}."),
            Self::FramePointer { need } => {
                write!(f, "{FP} is pointed just above the saved registers, because {}.", need.phrase::<Register>())
            }
            Self::BasePointer => write!(
                f,
                "{SP} will move, and realignment leaves the locals at an unknown distance from {FP}. So {BASE} keeps \
                 the bottom of the fixed frame."
            ),
            Self::Realign { alignment } => {
                write!(f, "The frame must be aligned to {alignment} bytes, so {SP} is rounded down.")
            }
            Self::UnwindPastVectors { depth } => {
                write!(f, "Tells an unwinder, as a DWARF expression, that the caller's frame is at {SP}{depth}.")
            }
            Self::Computed { slot, base, offset, has_field } => {
                write!(f, "This must reach {slot} at {base}{offset}, but ")?;
                f.write_str(match offset.vectors {
                    _ if !has_field => "a vector access takes no offset",
                    0 => "the instruction cannot encode that offset in its 12 bits",
                    _ => "the vector length is not a constant",
                })?;
                f.write_str(". The address is computed first.")
            }
            Self::Segments { slot, base, offset } => write!(
                f,
                "{slot} starts at {base}{offset}. One access moves an aligned group of 1, 2, 4 or 8 registers, so the \
                 tuple is moved group by group."
            ),
            Self::Frame(reason) => reason.fmt(f),
        }
    }
}
