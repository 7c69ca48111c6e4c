//! What `prologepilog` does alike on every CPU. Offsets are from the stack pointer on entry.

mod anchors;
mod calls;
mod layout;
mod limits;
mod points;
pub mod progress;
mod protector;
mod reason;

pub use anchors::{Addressing, uses_anchors};
pub use calls::{
    call_bytes, close_calls, incoming, lower_call_markers, needs_unwinding, never_comes_back, open_call_bytes,
};
pub use layout::{Gap, Stacker, estimate, is_unoptimised};
pub use limits::{MAX_BYTES, Refusals, bounded, check_size};
pub use points::SavePoints;
pub use protector::put_protected_first;
pub use reason::{Area, BaseChoice, FramePointerNeed, FrameRegister, Placement, Reason};

use super::Config;
use super::shared::frame_alignment;
use crate::Result;
use crate::mir::{Function, ObjectKind};

/// What a function asks of its frame, before any target's rules apply.
#[derive(Clone, Copy, Debug)]
pub struct Demands {
    /// The largest that the function or one of its objects asks for.
    pub alignment: i64,
    /// Whether `alloca` moves the stack pointer in the body.
    pub is_dynamic: bool,
    pub is_realigned: bool,
    /// A target may have further needs of its own.
    pub frame_pointer: Option<FramePointerNeed>,
}

impl Demands {
    /// The caller promises a stack pointer that is a multiple of `stack_alignment`.
    pub fn of(function: &Function, config: &Config, stack_alignment: i64) -> Result<Self> {
        let properties = function.properties();
        let declared = properties.number("frameInfo.maxAlignment").filter(|bytes| bytes.count_ones() == 1);
        let alignment = bounded(frame_alignment(function, declared), function.line())?;
        let is_dynamic = function.frame().objects().any(|object| object.kind == ObjectKind::VariableSized);
        // A naked function has no prologue, whatever the flags of its file ask for.
        let is_naked = config.definition.has("naked");
        let is_realigned = (alignment > stack_alignment || config.asks_to_realign() && !is_naked)
            && config.definition.attribute("no-realign-stack").is_none();
        let is_requested = match config.frame_pointer_policy() {
            _ if is_naked => false,
            Some("all") => true,
            Some("non-leaf" | "non-leaf-no-reserve") => properties.flag("frameInfo.hasCalls"),
            _ => false,
        };
        let needs = [
            (is_dynamic, FramePointerNeed::DynamicStack),
            (is_realigned, FramePointerNeed::Realigned),
            (properties.flag("frameInfo.isFrameAddressTaken"), FramePointerNeed::AddressTaken),
            (is_requested, FramePointerNeed::Requested),
        ];
        let frame_pointer = needs.into_iter().find_map(|(applies, need)| applies.then_some(need));
        Ok(Self { alignment, is_dynamic, is_realigned, frame_pointer })
    }
}

/// Whether the frame is built already. The pass leaves no frame index behind.
pub fn is_built(function: &Function) -> bool {
    let mut has_prologue = function.properties().flag("frameInfo.isCalleeSavedInfoValid");
    for (_, instruction) in function.code() {
        if instruction.has_frame_index() {
            return false;
        }
        has_prologue = has_prologue || instruction.flags().contains("frame-setup");
    }
    has_prologue
}
