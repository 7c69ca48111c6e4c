//! Why the frame looks the way it does. Offsets are from the stack pointer on entry unless a base is named.

use std::fmt;

use serde::Serialize;

use super::probes::UNPROBED_BYTES;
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
    Sign { always: bool },
    Authenticate,
    AllocatePage { page: i64, pages: i64, interval: i64 },
    AllocateRest { bytes: i64 },
    ProbePage,
    ProbeRest { bytes: i64 },
    ProbeBeforeAlloca,
    ProbeGoal { pages: i64, interval: i64, goal: Register },
    ProbeLoop { goal: Register, interval: i64, is_exact: bool },
    ProbeLanding { goal: Register },
    OffsetOutOfRange { slot: FrameIndex, base: Register, offset: i64, reach: Option<[i64; 2]>, scratch: Register },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SaveNeed {
    Overwritten,
    FrameRecord,
    BasePointer,
    Spare { estimate: i64 },
    Partner { of: Register },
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
            Self::Sign { always } => write!(
                f,
                "{}, so $lr is signed together with $sp as it is on entry. A return address that was forged will \
                 not pass.",
                if *always { "The function asks for signing even if $lr is not saved" } else { "$lr will lie on the stack" }
            ),
            Self::Authenticate => f.write_str(
                "$sp is as on entry again, so the signature of $lr can be checked and taken off before it is used.",
            ),
            Self::AllocatePage { page, pages, interval } => write!(
                f,
                "The function asks for stack probes, so the stack grows by at most {interval} bytes at once. This is \
                 page {page} of {pages}."
            ),
            Self::AllocateRest { bytes } => write!(f, "The stack grows by the last {bytes} bytes, less than a page."),
            Self::ProbePage => f.write_str("Touches the new page, which stops the program here if it is the guard page."),
            Self::ProbeRest { bytes } => write!(
                f,
                "Touches the new end of the stack: up to {bytes} bytes are untouched, and a callee allows for only \
                 {UNPROBED_BYTES}."
            ),
            Self::ProbeBeforeAlloca => {
                f.write_str("Touches the end of the fixed frame, because each `alloca` counts its pages from there.")
            }
            Self::ProbeGoal { pages, interval, goal } => write!(
                f,
                "{pages} pages of {interval} bytes are too many to probe one by one, so {goal} gets the address at \
                 which a loop will stop."
            ),
            Self::ProbeLoop { goal, interval, is_exact: true } => {
                write!(f, "This loop lowers $sp by {interval} bytes and touches the new page, until $sp equals {goal}.")
            }
            Self::ProbeLoop { goal, interval, is_exact: false } => write!(
                f,
                "Rounding leaves the distance to {goal} unknown, so this loop lowers $sp by {interval} bytes and \
                 touches the new page, until $sp would reach or pass {goal}."
            ),
            Self::ProbeLanding { goal } => {
                write!(f, "The loop may have gone too far, so $sp is set to {goal}, and the stack is touched there.")
            }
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
            Self::Partner { of } => write!(
                f,
                "{register} is saved only because {of} is: Mach-O's compact unwind table can describe nothing but pairs."
            ),
            Self::Spare { estimate } => write!(
                f,
                "The frame spans about {estimate} bytes, so an address may need a register. Saving {register} frees one."
            ),
        }
    }
}
