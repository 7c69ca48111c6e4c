//! The reasons that hold on every CPU. A target adds its own beside them.

use std::fmt;

use serde::Serialize;

use super::protector::Risk;
use crate::mir::FrameIndex;

/// A target's registers, which print with their `$`.
pub trait FrameRegister: Copy + fmt::Display + Serialize + Send + Sync + 'static {
    const STACK_POINTER: Self;
    const FRAME_POINTER: Self;
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Reason<R> {
    EmergencySlot { estimate: i64 },
    SavesAreLive,
    FrameSize { size: i64, saves: i64, calls: i64 },
    Allocate { area: Area, bytes: i64 },
    Free { area: Area, bytes: i64 },
    RecoverStackPointer,
    UnwindDepth { depth: i64 },
    UnwindFrom { register: R },
    UnwindSaves,
    UnwindRestored,
    CallsAreClosed,
    CallNeedsNoMove { bytes: i64 },
    CallMovesStack { bytes: i64 },
    Addressed { slot: FrameIndex, base: R, offset: i64, choice: BaseChoice },
    AddressTaken { slot: FrameIndex, base: R, offset: i64, choice: BaseChoice },
    Parked { register: R, slot: FrameIndex },
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "protected")]
pub(super) struct Protected {
    pub slot: FrameIndex,
    pub risk: Risk,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "placed")]
pub(super) struct Placed {
    pub slot: FrameIndex,
    pub size: i64,
    pub offset: i64,
    pub placement: Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FramePointerNeed {
    Requested,
    DynamicStack,
    AddressTaken,
    Realigned,
    LargeCalls,
    MovedByCode,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    Argument,
    Variadic,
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
    Gone,
}

impl<R: FrameRegister> fmt::Display for Reason<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sp, fp) = (R::STACK_POINTER, R::FRAME_POINTER);
        match self {
            Self::EmergencySlot { estimate } => write!(
                f,
                "The frame spans about {estimate} bytes, so an address may need a register, and none is left to \
                 spare. This slot can hold a busy register's value for a moment."
            ),
            Self::SavesAreLive => {
                f.write_str("The caller's values are live in every block entered without a frame.")
            }
            Self::FrameSize { size, saves, calls } => write!(
                f,
                "The frame is {size} bytes: {saves} of saved registers, {} of locals, spills and padding, and \
                 {calls} of outgoing arguments.",
                size - saves - calls
            ),
            Self::Allocate { area, bytes } => {
                write!(f, "The stack grows by {bytes} bytes for {}.", area.phrase())
            }
            Self::Free { area, bytes } => {
                write!(f, "The stack gives back the {bytes} bytes of {}.", area.phrase())
            }
            Self::RecoverStackPointer => {
                write!(f, "{sp} has moved by an amount known only at run time, so it is recovered from {fp}.")
            }
            Self::UnwindDepth { depth } => {
                write!(f, "Tells an unwinder that the caller's frame is now {depth} bytes above {sp}.")
            }
            Self::UnwindFrom { register } => {
                write!(f, "Tells an unwinder to find the caller's frame from {register} from here on.")
            }
            Self::UnwindSaves => f.write_str("Tells an unwinder where each saved register is."),
            Self::UnwindRestored => {
                f.write_str("Tells an unwinder that the caller's values are back in their registers.")
            }
            Self::CallsAreClosed => f.write_str(
                "With the markers gone, no block starts in the middle of a call's arguments any more.",
            ),
            Self::CallNeedsNoMove { bytes: 0 } => {
                f.write_str("This call passes nothing on the stack, so its marker is dropped.")
            }
            Self::CallNeedsNoMove { bytes } => write!(
                f,
                "The frame already has room for this call's {bytes} bytes of arguments, so its marker is dropped."
            ),
            Self::CallMovesStack { bytes } => write!(
                f,
                "With `alloca` the frame has no fixed bottom to keep arguments in, so {sp} moves by {bytes} for this call."
            ),
            Self::Addressed { slot, base, offset, choice } => {
                write!(f, "This reaches {slot} at {base}{offset:+}. {}", choice.sentence::<R>())
            }
            Self::AddressTaken { slot, base, offset, choice } => {
                write!(f, "This address in {slot} is {base}{offset:+}. {}", choice.sentence::<R>())
            }
            Self::Parked { register, slot } => write!(
                f,
                "A far slot needs a register and all are in use, so {register} waits in the emergency slot {slot}."
            ),
        }
    }
}

impl fmt::Display for Placed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { slot, size, offset, placement } = self;
        write!(f, "{slot} ({size} bytes) is at offset {offset}: {}.", placement.phrase())
    }
}

impl fmt::Display for Protected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.risk {
            Risk::LargeArray => "holds an array that could overflow, so it goes right under the stack guard",
            Risk::SmallArray => "holds a small array, so it goes under the stack guard and any large arrays",
            Risk::AddressTaken => "has its address taken, so it goes under the stack guard and any arrays",
        };
        write!(f, "{} {why}.", self.slot)
    }
}

impl Placement {
    fn phrase(self) -> &'static str {
        match self {
            Self::Argument => "the caller put it there",
            Self::Variadic => "the arguments that came in registers are stored next to those on the stack",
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
    pub fn phrase<R: FrameRegister>(self) -> String {
        let sp = R::STACK_POINTER;
        match self {
            Self::Requested => "the function asks for a frame pointer".to_owned(),
            Self::DynamicStack => format!("`alloca` moves {sp} by amounts unknown here"),
            Self::AddressTaken => "the function takes its frame's address".to_owned(),
            Self::Realigned => format!("realigning loses the old {sp}"),
            Self::MovedByCode => format!("the function's own code moves {sp}"),
            Self::LargeCalls => format!("outgoing arguments put the rest of the frame far from {sp}"),
        }
    }
}

impl BaseChoice {
    pub fn sentence<R: FrameRegister>(self) -> String {
        let (sp, fp) = (R::STACK_POINTER, R::FRAME_POINTER);
        match self {
            Self::Only => "There is no frame pointer.".to_owned(),
            Self::Above => format!("It lies in the part of the frame that is fixed around {fp}."),
            Self::Aligned => format!("Realignment leaves it at an unknown distance from {fp}."),
            Self::Steady => format!("`alloca` leaves it at an unknown distance from {sp}."),
            Self::Nearer => "Either end of the frame could be the base, and this one is nearer.".to_owned(),
            Self::Gone => "The frame is gone by now.".to_owned(),
            Self::InReach => format!("{fp} is nearer, but an access reaches only 256 bytes downwards."),
        }
    }
}
