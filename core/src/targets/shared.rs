//! The small things that more than one target's frame lowering does.

use crate::flow::Control;
use crate::isa::{Isa, Traits};
use crate::mir::{BlockId, Function, Instruction, LiveIn};
use crate::trace::Rewriter;

/// Rounds up to a multiple of `alignment`, which is a power of two.
pub fn align(bytes: i64, alignment: i64) -> i64 {
    (bytes + alignment - 1) & -alignment
}

/// How control leaves an instruction, by the table; by its name if only another release has it.
pub fn control(isa: &Isa, instruction: &Instruction) -> Control {
    match isa.instruction(instruction.opcode()) {
        None => Control::guess(instruction),
        Some(info) if info.has(Traits::RETURNS) => Control::Return,
        Some(info) if !info.has(Traits::TERMINATOR) => Control::Continues,
        Some(info) if info.has(Traits::BARRIER) => Control::Jump,
        Some(_) => Control::Terminator,
    }
}

/// Whether it is one of the two pseudos around a call that state the size of its arguments.
pub fn is_call_marker(instruction: &Instruction) -> bool {
    matches!(instruction.opcode(), "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP")
}

/// The largest alignment that the function or one of its own objects asks for.
pub fn frame_alignment(function: &Function, stated: Option<i64>) -> i64 {
    let own = function.frame().objects().filter(|object| !object.index.is_fixed());
    own.map(|object| object.alignment).chain(stated).fold(1, i64::max)
}

/// Writes down what later passes need to know about a frame that is laid out.
pub fn record_frame(rewriter: &mut Rewriter, size: i64, alignment: i64, call_bytes: i64) {
    rewriter.set_property("frameInfo.stackSize", size);
    rewriter.set_property("frameInfo.maxAlignment", alignment);
    rewriter.set_property("frameInfo.maxCallFrameSize", call_bytes);
    rewriter.set_property_if_known("frameInfo.isCalleeSavedInfoValid", true);
}

/// Adds those that the block does not list yet.
pub fn add_live_ins(rewriter: &mut Rewriter, block: BlockId, added: &[LiveIn]) {
    let known = rewriter.function().block(block).map_or(&[][..], |block| &block.live_ins);
    let mut live_ins = Vec::with_capacity(known.len() + added.len());
    live_ins.extend_from_slice(known);
    for new in added {
        if !live_ins.iter().any(|old| old.register == new.register) {
            live_ins.push(new.clone());
        }
    }
    if live_ins.len() > known.len() {
        rewriter.set_live_ins(block, live_ins);
    }
}

/// What stands before and after `part`, which is a slice of `text`.
pub fn around<'a>(text: &'a str, part: &str) -> (&'a str, &'a str) {
    let (before, rest) = text.split_at(part.as_ptr().addr() - text.as_ptr().addr());
    (before, &rest[part.len()..])
}
