//! Runs of instructions into which nothing may be put.

use crate::mir::{Function, Instruction};
use crate::targets::Pair;

/// A symbol's offset from `S_GETPC_B64` is added within this many instructions.
const REACH: usize = 8;

/// Why the pair is beyond the model, if one of these runs is broken.
pub fn check(Pair { before, after, .. }: Pair) -> Result<(), String> {
    if [before, after].into_iter().any(has_indexed_code) {
        return Err(
            "An ordinary instruction may run while `S_SET_GPR_IDX_ON` indexes its registers.".to_owned()
        );
    }
    let distances = relative_additions(before);
    if !distances.is_empty() && distances != relative_additions(after) {
        return Err(
            "The code between `S_GETPC_B64` and the addition of a symbol's offset has changed.".to_owned()
        );
    }
    Ok(())
}

/// Whether `m0` counts on from one of its registers.
pub fn is_indexed(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode();
    (opcode.starts_with("V_MOV") || opcode.starts_with("S_MOVREL"))
        && instruction.arguments().any(|operand| operand.is_implicit() && operand.value == "$m0")
}

/// Whether anything but an indexed move follows `S_SET_GPR_IDX_ON`, or its block ends before the `OFF`.
fn has_indexed_code(function: &Function) -> bool {
    function.blocks().iter().any(|block| {
        let mut is_on = false;
        for (_, each) in function.instructions_in(block) {
            match each.opcode() {
                "S_SET_GPR_IDX_ON" => is_on = true,
                "S_SET_GPR_IDX_OFF" => is_on = false,
                opcode if is_on && !opcode.starts_with("S_") && !each.is_debug() && !is_indexed(each) => {
                    return true;
                }
                _ => {}
            }
        }
        is_on
    })
}

/// How far each addition of such an offset is from its `S_GETPC_B64`.
fn relative_additions(function: &Function) -> Vec<usize> {
    let (mut distances, mut since) = (Vec::new(), REACH);
    for (_, instruction) in function.instructions().filter(|(_, each)| !each.is_debug()) {
        since = if instruction.opcode() == "S_GETPC_B64" { 0 } else { since + 1 };
        if since < REACH && instruction.text().contains("rel32-") {
            distances.push(since);
        }
    }
    distances
}
