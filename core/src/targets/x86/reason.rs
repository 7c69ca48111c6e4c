//! Why the frame looks the way it does. Offsets are from the stack pointer before the call that led
//! here, so the return address is at -8, unless a base is named.

use std::fmt;

use serde::Serialize;

use super::registers::Register;
use crate::mir::FrameIndex;
use crate::targets::frame::{self, FramePointerNeed};

pub type Shared = frame::Reason<Register>;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[rustfmt::skip]
pub enum Reason {
    MustSave { register: Register, need: SaveNeed, offset: i64 },
    Ordered { from_top: bool },
    RedZone { bytes: i64 },
    Push { register: Register, offset: i64 },
    Pop { register: Register, offset: i64 },
    FramePointer { need: FramePointerNeed },
    BasePointer,
    Realign { alignment: i64 },
    AllocateByPush,
    FreeByPop { register: Register },
    FreeMerged { own: i64, other: i64 },
    Probe { bytes: i64 },
    ProbeLoop { bytes: i64, interval: i64 },
    CallMovesStack { bytes: i64, pushed: i64, is_dynamic: bool },
    CallNeverReturns,
    MovesMerged { own: i64, bytes: i64 },
    ArgumentsPopped { bytes: i64 },
    UnwindMoved { bytes: i64 },
    UnwindArguments { bytes: i64 },
    AddressIsBase { slot: FrameIndex, base: Register },
    AddressedInCall { slot: FrameIndex, offset: i64, lowered: i64 },
    AddressedInRedZone { slot: FrameIndex, offset: i64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SaveNeed {
    Overwritten,
    FramePointer,
    BasePointer,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MustSave { register, need, offset } => {
                let why = match need {
                    SaveNeed::Overwritten => "the function overwrites it",
                    SaveNeed::FramePointer => "it becomes the frame pointer",
                    SaveNeed::BasePointer => "it becomes the base pointer",
                };
                write!(
                    f,
                    "The caller expects {register} back, and {why}. Its slot is at offset {offset}, under the return \
                     address at -8."
                )
            }
            Self::Ordered { from_top } => write!(
                f,
                "A displacement within 128 bytes takes one byte of code rather than four, so the objects with the \
                 most uses for their size go nearest the {} of the frame, from where they are addressed.",
                if *from_top { "top" } else { "bottom" }
            ),
            Self::RedZone { bytes } => write!(
                f,
                "The function calls nothing, and signal handlers leave the 128 bytes under $rsp alone. So the last \
                 {bytes} bytes of the frame lie in that red zone, and $rsp does not move for them."
            ),
            Self::Push { register, offset } => {
                write!(f, "A push lowers $rsp by 8 and saves the caller's {register} there, at offset {offset}.")
            }
            Self::Pop { register, offset } => {
                write!(f, "A pop restores the caller's {register} from offset {offset} and raises $rsp by 8.")
            }
            Self::FramePointer { need } => {
                write!(f, "$rbp is pointed at the saved $rbp, because {}.", need.phrase::<Register>())
            }
            Self::BasePointer => f.write_str(
                "$rsp will move in the body, and realigning leaves $rbp at an unknown distance from the locals, so \
                 $rbx keeps the bottom of the fixed frame.",
            ),
            Self::Realign { alignment } => write!(
                f,
                "The frame must be aligned to {alignment} bytes whatever the caller did, so $rsp is rounded down."
            ),
            Self::AllocateByPush => f.write_str(
                "The stack grows by 8 bytes. A push of whatever is in $rax does that in one byte of code, where a \
                 subtraction takes four.",
            ),
            Self::FreeByPop { register } => write!(
                f,
                "The stack gives back 8 bytes. Nothing needs {register} any more, so a pop into it does that in one \
                 byte of code."
            ),
            Self::FreeMerged { own, other } => write!(
                f,
                "The stack gives back the {own} bytes of the locals and spills, together with the move of {other:+} \
                 that came just before."
            ),
            Self::Probe { bytes } => write!(
                f,
                "The function asks for stack probes, so the stack grows by only {bytes} bytes and a store touches \
                 the new end. That way it cannot step over the guard page."
            ),
            Self::ProbeLoop { bytes, interval } => write!(
                f,
                "Up to {bytes} bytes need too many stack probes to write out, so a loop makes one every {interval} bytes \
                 until $rsp reaches the limit in $r11."
            ),
            Self::CallMovesStack { bytes: 0, pushed, .. } => {
                write!(f, "Pushes make room for all {pushed} bytes of this call's arguments, so its marker is dropped.")
            }
            Self::CallMovesStack { bytes, pushed: 1.., .. } => write!(
                f,
                "This call's arguments are pushed, and $rsp first moves by {bytes} to be a multiple of 16 after them."
            ),
            Self::CallMovesStack { bytes, is_dynamic: true, .. } => Shared::CallMovesStack { bytes: *bytes }.fmt(f),
            Self::CallMovesStack { bytes, .. } => write!(
                f,
                "A function that pushes arguments keeps no room for them in its frame, so $rsp moves by {bytes} for \
                 this call."
            ),
            Self::CallNeverReturns => {
                f.write_str("Nothing runs after this call, so its arguments need not be taken off the stack.")
            }
            Self::MovesMerged { own, bytes } => write!(
                f,
                "This call moves $rsp by {own:+} right beside another move, so they become one of {bytes:+}."
            ),
            Self::ArgumentsPopped { bytes } => write!(
                f,
                "The function asks for the smallest code, so its {bytes} bytes of arguments are popped into \
                 registers that the call has overwritten anyway."
            ),
            Self::UnwindMoved { bytes } => write!(f, "Tells an unwinder that $rsp has moved by {bytes:+}."),
            Self::UnwindArguments { bytes } => write!(
                f,
                "Tells an unwinder to take {bytes} bytes of arguments off the stack before it enters a landing pad."
            ),
            Self::AddressIsBase { slot, base } => {
                write!(f, "{slot} is exactly at {base}, so a move gives its address in less code than `lea`.")
            }
            Self::AddressedInCall { slot, offset, lowered } => write!(
                f,
                "This reaches {slot} at $rsp{offset:+}, of which {lowered} bytes are arguments for the coming call."
            ),
            Self::AddressedInRedZone { slot, offset } => {
                write!(f, "This reaches {slot} at $rsp{offset:+}, in the red zone under the stack pointer.")
            }
        }
    }
}
