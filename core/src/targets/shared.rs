//! The small things that more than one target's frame lowering does.

use crate::mir::{BlockId, Instruction, LiveIn};
use crate::trace::Rewriter;

/// Rounds up to a multiple of `alignment`, which is a power of two.
pub fn align(bytes: i64, alignment: i64) -> i64 {
    (bytes + alignment - 1) & -alignment
}

/// `, debug-location …` or nothing, to follow the operands of code that is written for `instruction`.
pub fn location(instruction: &Instruction) -> String {
    instruction.debug_location().map(|location| [", ", location].concat()).unwrap_or_default()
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
