//! Why the frame looks the way it does. Offsets are from the stack pointer on entry unless a base is named.

use std::fmt;

use serde::Serialize;

use super::registers::Register;
use super::survey::FramePointerNeed;
use crate::mir::FrameIndex;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Reason {
    MustSave { register: Register, need: SaveNeed, offset: i64 },
    EmergencySlot { estimate: i64 },
    SavesAreLive,
    Placed { slot: FrameIndex, size: i64, offset: i64, placement: Placement },
    FrameSize { size: i64, saves: i64, calls: i64 },
    Allocate { area: Area, bytes: i64 },
    Free { area: Area, bytes: i64 },
    Save { registers: Vec<Register>, offset: i64 },
    Restore { registers: Vec<Register>, offset: i64 },
    Folded { opcode: String, bytes: i64, lowest: i64, highest: i64 },
    NotFolded { opcode: String, bytes: i64, lowest: i64, highest: i64 },
    FoldedUnchecked { opcode: String, bytes: i64 },
    FramePointer { need: FramePointerNeed },
    BasePointer,
    Realign { bytes: i64, alignment: i64, scratch: Register },
    RecoverStackPointer,
    UnwindDepth { depth: i64 },
    UnwindFrom { register: Register },
    UnwindSaves,
    UnwindRestored,
    CallNeedsNoMove { bytes: i64 },
    CallMovesStack { bytes: i64 },
    Addressed { slot: FrameIndex, base: Register, offset: i64, choice: BaseChoice },
    AddressTaken { slot: FrameIndex, base: Register, offset: i64, choice: BaseChoice },
    OffsetOutOfRange { slot: FrameIndex, base: Register, offset: i64, reach: Option<[i64; 2]>, scratch: Register },
    Parked { register: Register, slot: FrameIndex },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SaveNeed {
    Overwritten,
    FrameRecord,
    BasePointer,
    Spare { estimate: i64 },
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    Argument,
    Emergency,
    Anchored,
    Guard,
    Gap,
    Next,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Area {
    Frame,
    Saves,
    Locals,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaseChoice {
    Only,
    Above,
    Aligned,
    Steady,
    Nearer,
    InReach,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MustSave { register, need, offset } => {
                need.explain(*register, f)?;
                write!(f, " Its slot is {} bytes below the caller's frame.", -offset)
            }
            Self::EmergencySlot { estimate } => write!(
                f,
                "The frame spans about {estimate} bytes, so an address may need a register, and none is left to \
                 spare. This slot can hold a busy register's value for a moment."
            ),
            Self::SavesAreLive => f.write_str("The caller's values are live in every block entered without a frame."),
            Self::Placed { slot, size, offset, placement } => {
                write!(f, "{slot} ({size} bytes) is at offset {offset}: {}.", placement.phrase())
            }
            Self::FrameSize { size, saves, calls } => write!(
                f,
                "The frame is {size} bytes: {saves} of saved registers, {} of locals, spills and padding, and \
                 {calls} of outgoing arguments.",
                size - saves - calls
            ),
            Self::Allocate { area, bytes } => write!(f, "The stack grows by {bytes} bytes for {}.", area.phrase()),
            Self::Free { area, bytes } => write!(f, "The stack gives back the {bytes} bytes of {}.", area.phrase()),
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
                write!(f, "$fp is pointed at the saved $fp and $lr, because {}.", need.phrase())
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
            Self::RecoverStackPointer => {
                f.write_str("$sp has moved by an amount known only at run time, so it is recovered from $fp.")
            }
            Self::UnwindDepth { depth } => {
                write!(f, "Tells an unwinder that the caller's frame is now {depth} bytes above $sp.")
            }
            Self::UnwindFrom { register } => {
                write!(f, "Tells an unwinder to find the caller's frame from {register} from here on.")
            }
            Self::UnwindSaves => f.write_str("Tells an unwinder where each saved register is."),
            Self::UnwindRestored => f.write_str("Tells an unwinder that the caller's values are back in their registers."),
            Self::CallNeedsNoMove { bytes: 0 } => {
                f.write_str("This call passes nothing on the stack, so its marker is dropped.")
            }
            Self::CallNeedsNoMove { bytes } => write!(
                f,
                "The frame already has room for this call's {bytes} bytes of arguments, so its marker is dropped."
            ),
            Self::CallMovesStack { bytes } => write!(
                f,
                "With `alloca` the frame has no fixed bottom to keep arguments in, so $sp moves by {bytes} for this call."
            ),
            Self::Addressed { slot, base, offset, choice } => {
                write!(f, "This reaches {slot} at {base}{offset:+}. {}", choice.sentence())
            }
            Self::AddressTaken { slot, base, offset, choice } => {
                write!(f, "This address in {slot} is {base}{offset:+}. {}", choice.sentence())
            }
            Self::OffsetOutOfRange { slot, base, offset, reach, scratch } => {
                write!(f, "This must reach {slot} at {base}{offset:+}, but the instruction ")?;
                match reach {
                    Some([lowest, highest]) => write!(f, "reaches only {lowest} to {highest}"),
                    None => f.write_str("takes no offset"),
                }?;
                write!(f, ". The rest is added first, in {scratch}.")
            }
            Self::Parked { register, slot } => write!(
                f,
                "A far slot needs a register and all are in use, so {register} waits in the emergency slot {slot}."
            ),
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

impl Placement {
    fn phrase(self) -> &'static str {
        match self {
            Self::Argument => "the caller put it there",
            Self::Emergency => "the emergency slot stays close to its base register",
            Self::Anchored => {
                "the code reaches some locals from the address of another, so they keep their distances"
            }
            Self::Guard => "the stack guard lies between the arrays and the saved registers",
            Self::Gap => "it fits in the padding between the saved registers",
            Self::Next => "the next free place with its alignment",
        }
    }
}

impl Area {
    fn phrase(self) -> &'static str {
        match self {
            Self::Frame => "the whole frame",
            Self::Saves => "the saved registers",
            Self::Locals => "the locals and spills",
        }
    }
}

impl FramePointerNeed {
    fn phrase(self) -> &'static str {
        match self {
            Self::Requested => "the function asks for a frame pointer",
            Self::DynamicStack => "`alloca` moves $sp by amounts unknown here",
            Self::AddressTaken => "the function takes its frame's address",
            Self::Realigned => "realigning loses the old $sp",
            Self::LargeCalls => "outgoing arguments put the rest of the frame far from $sp",
        }
    }
}

impl BaseChoice {
    fn sentence(self) -> &'static str {
        match self {
            Self::Only => "There is no frame pointer.",
            Self::Above => "It lies in the part of the frame that is fixed around $fp.",
            Self::Aligned => "Realignment leaves it at an unknown distance from $fp.",
            Self::Steady => "`alloca` leaves it at an unknown distance from $sp.",
            Self::Nearer => "Either end of the frame could be the base, and this one is nearer.",
            Self::InReach => "$fp is nearer, but an access reaches only 256 bytes downwards.",
        }
    }
}
