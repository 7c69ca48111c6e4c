//! What a function's calls, and its caller, mean for its frame.

use super::{FrameRegister, Reason, bounded};
use crate::mir::{Block, Function, Instruction, InstructionId, yaml};
use crate::targets::Config;
use crate::targets::shared::{align, is_call_marker};
use crate::trace::{Cause, Change, Rewriter};
use crate::{Error, Result};

const OPEN_CALL: &str = "call-frame-size ";

/// The size that an `ADJCALLSTACKDOWN` or `ADJCALLSTACKUP` states.
pub fn call_bytes(instruction: &Instruction, line: u32) -> Result<i64> {
    let bytes = instruction.immediate(0).filter(|&bytes| bytes >= 0);
    let bytes = bytes.ok_or_else(|| Error::invalid(line, "expected the size of the call's arguments"))?;
    bounded(bytes, line)
}

/// Removes the markers around calls. In a frame with no shared call area they become real moves, by
/// a multiple of `moves_by`, which `move_stack` writes before the marker.
pub fn lower_call_markers<R: FrameRegister>(
    rewriter: &mut Rewriter,
    moves_by: Option<i64>,
    mut move_stack: impl FnMut(&mut Rewriter, InstructionId, i64),
) -> Result<()> {
    for id in rewriter.function().select(is_call_marker) {
        let marker = &rewriter.function()[id];
        let needed = call_bytes(marker, rewriter.line_of(id))?;
        let sign = if marker.opcode() == "ADJCALLSTACKDOWN" { -1 } else { 1 };
        match moves_by {
            Some(alignment) if needed > 0 => {
                let bytes = sign * align(needed, alignment);
                move_stack(rewriter.because_of(id, Reason::<R>::CallMovesStack { bytes }), id, bytes);
            }
            _ => {
                rewriter.because_of(id, Reason::<R>::CallNeedsNoMove { bytes: needed });
            }
        }
        rewriter.remove(id);
    }
    Ok(())
}

/// The size of the arguments of a call that an earlier block began.
pub fn open_call_bytes(block: &Block) -> Result<i64> {
    if !block.has_attribute(OPEN_CALL) {
        return Ok(0);
    }
    let stated = block.label.split_once(OPEN_CALL).and_then(|(_, rest)| rest.strip_suffix(')')?.parse().ok());
    bounded(stated.unwrap_or(0), block.line)
}

/// Takes those sizes off the labels, once the markers are gone.
pub fn close_calls<R: FrameRegister>(rewriter: &mut Rewriter) {
    let blocks = rewriter.function().blocks();
    if !blocks.iter().any(|block| block.has_attribute(OPEN_CALL)) {
        return;
    }
    let label = |block: &Block| match block.label.split_once(OPEN_CALL) {
        Some((start, _)) if let Some(others) = start.strip_suffix(", ") => format!("{others})").into(),
        Some((start, _)) => start.trim_end_matches([' ', '(']).to_owned().into(),
        None => block.label.clone(),
    };
    let blocks = blocks.iter().map(|block| (block.id, label(block))).collect();
    rewriter.because(Cause::FUNCTION, Reason::<R>::CallsAreClosed).apply(Change::BlocksRenumbered { blocks });
}

/// Nothing can observe what a call overwrites if it neither returns nor unwinds.
pub fn never_comes_back(block: &Block, call: &Instruction, config: &Config) -> bool {
    let callee = || config.ir.function(call.operand(0)?.value.rsplit(") ").next()?.strip_prefix('@')?);
    block.successors.as_ref().is_none_or(Vec::is_empty)
        && !config.definition.has("uwtable")
        && callee().is_some_and(|callee| callee.has("noreturn") && callee.has("nounwind"))
}

/// The registers that the function declares it is given, without their `$`.
pub fn incoming(function: &Function) -> impl Iterator<Item = &str> {
    let items = yaml::items(function.properties().raw("liveins").unwrap_or_default());
    items.filter_map(|item| yaml::scalar(yaml::get(item, "reg")?).strip_prefix('$'))
}

/// Whether an unwinder or a debugger must be told about the frame.
pub fn needs_unwinding(config: &Config) -> bool {
    let has = |word| config.definition.has(word);
    let is_forced = config.run_line.switch("force-dwarf-frame-section") == Some(true);
    has("uwtable") || !has("nounwind") || has("personality") || has("!dbg") || is_forced
}
