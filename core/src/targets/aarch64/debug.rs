//! Moves a slot's offset into the DWARF expression of a debug value that names the slot.

use super::Plan;
use super::reason::Reason;
use super::resolve::Address;
use crate::mir::{Draft, InstructionId};
use crate::trace::Rewriter;
use crate::{Error, Result};

const STACK_VALUE: &str = "DW_OP_stack_value";
const FRAGMENT: &str = "DW_OP_LLVM_fragment";

/// `DBG_VALUE location, indirect, variable, expression` or `DBG_VALUE_LIST variable, expression, locations…`.
pub fn resolve(id: InstructionId, plan: &Plan, rewriter: &mut Rewriter) -> Result<()> {
    let (function, instruction) = (rewriter.function(), &rewriter.function()[id]);
    let is_list = instruction.opcode() == "DBG_VALUE_LIST";
    let (mut draft, expression_at) = (Draft::from(instruction), if is_list { 1 } else { 3 });
    let expression = draft.arguments.get(expression_at).and_then(|text| text.strip_prefix("!DIExpression("));
    let expression = expression.and_then(|text| text.strip_suffix(')')).ok_or_else(|| {
        Error::unsupported(
            rewriter.line_of(id),
            "a debug value on the stack without an inline `!DIExpression(…)`",
        )
    })?;
    let mut words: Vec<String> =
        expression.split(',').map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect();
    for (at, slot) in
        instruction.arguments().enumerate().filter_map(|(at, each)| Some((at, each.frame_index()?)))
    {
        let Address { base, offset, .. } = plan.address(function, slot, false)?;
        draft.arguments[at] = base.to_string();
        if is_list {
            let pushed = ["DW_OP_LLVM_arg".to_owned(), at.saturating_sub(2).to_string()];
            for end in (2..=words.len()).rev() {
                if words[end - 2..end] == pushed {
                    words.splice(end..end, addition(offset));
                }
            }
            continue;
        }
        let fragment_at = words.iter().position(|word| word == FRAGMENT).unwrap_or(words.len());
        if draft.arguments[1] == "$noreg" && fragment_at == 0 {
            // The value is the address itself, which is now computed and not held anywhere.
            words.insert(0, STACK_VALUE.to_owned());
        } else if draft.arguments[1] != "$noreg" && words.iter().any(|word| word == STACK_VALUE) {
            let size = function.frame().get(slot).map_or(0, |object| object.size);
            words.splice(0..0, ["DW_OP_deref_size".to_owned(), size.to_string()]);
            draft.arguments[1] = "$noreg".to_owned();
        }
        words.splice(0..0, addition(offset));
    }
    draft.arguments[expression_at] = format!("!DIExpression({})", words.join(", "));
    rewriter.because(rewriter.cause_of(id), Reason::DebugValue).rewrite(id, draft);
    Ok(())
}

fn addition(offset: i64) -> Vec<String> {
    match offset {
        0 => Vec::new(),
        1.. => vec!["DW_OP_plus_uconst".to_owned(), offset.to_string()],
        _ => vec!["DW_OP_constu".to_owned(), (-offset).to_string(), "DW_OP_minus".to_owned()],
    }
}
