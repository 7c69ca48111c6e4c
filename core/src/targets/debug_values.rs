//! What frame lowering does to debug values, on any target.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::mir::{Draft, FrameIndex, Function, InstructionId, Ir, StackObject};
use crate::trace::Rewriter;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum DebugValueReason {
    DebugValueLost,
    DebugValueMoved { offset: i64 },
    ParameterOnEntry,
}

impl fmt::Display for DebugValueReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DebugValueLost => f.write_str("The slot is no longer in memory, so the debugger is told that it cannot show this variable here."),
            Self::DebugValueMoved { offset } => write!(f, "The debugger finds this variable {offset} bytes from the frame's base."),
            Self::ParameterOnEntry => f.write_str("This says where a parameter is on entry, so it goes ahead of the prologue."),
        }
    }
}

/// Blanks the debug values that point at slots which are going away.
pub fn forget(rewriter: &mut Rewriter, slots: &FxHashSet<FrameIndex>) {
    let is_gone = |text: &str| FrameIndex::parse(text).is_some_and(|slot| slots.contains(&slot));
    let values = rewriter.function().instructions().filter(|(_, each)| each.names_frame() && each.is_debug());
    let lost = values.filter(|(_, each)| each.arguments().any(|operand| is_gone(operand.value)));
    for (id, mut draft) in lost.map(|(id, each)| (id, Draft::from(each))).collect::<Vec<_>>() {
        for argument in draft.arguments.iter_mut().filter(|argument| is_gone(argument)) {
            *argument = "$noreg".to_owned();
        }
        rewriter.because_of(id, DebugValueReason::DebugValueLost).rewrite(id, draft);
    }
}

/// Replaces each frame index of a debug value by the base register and offset that `locate` gives.
pub fn resolve(rewriter: &mut Rewriter, id: InstructionId, locate: impl Fn(&StackObject) -> (String, i64)) {
    resolve_scaled(rewriter, id, |object| {
        let (base, offset) = locate(object);
        (base, offset, None)
    });
}

/// The same, where further terms may add a distance that is known only at run time.
pub fn resolve_scaled(
    rewriter: &mut Rewriter,
    id: InstructionId,
    locate: impl Fn(&StackObject) -> (String, i64, Option<String>),
) {
    let mut draft = Draft::from(&rewriter.function()[id]);
    let is_list = draft.opcode == "DBG_VALUE_LIST";
    let at = if is_list { 1 } else { 3 };
    let expression =
        draft.arguments.get(at).and_then(|text| text.strip_prefix("!DIExpression(")?.strip_suffix(')'));
    let (Some(expression), "DBG_VALUE" | "DBG_VALUE_LIST") = (expression, draft.opcode.as_str()) else {
        return;
    };
    let mut terms: Vec<String> =
        expression.split(", ").filter(|term| !term.is_empty()).map(str::to_owned).collect();
    let mut last_offset = 0;
    for position in 0..draft.arguments.len() {
        let Some(object) = FrameIndex::parse(&draft.arguments[position])
            .and_then(|slot| rewriter.function().frame().get(slot))
        else {
            continue;
        };
        let (base, offset, scaled) = locate(object);
        (draft.arguments[position], last_offset) = (base, offset);
        let mut add = match offset {
            0 => Vec::new(),
            1.. => vec![format!("DW_OP_plus_uconst, {offset}")],
            _ => vec![format!("DW_OP_constu, {}, DW_OP_minus", offset.unsigned_abs())],
        };
        add.extend(scaled);
        if is_list {
            let number = position.saturating_sub(2).to_string();
            let uses: Vec<_> = (1..terms.len())
                .filter(|&term| terms[term - 1] == "DW_OP_LLVM_arg" && terms[term] == number)
                .collect();
            for term in uses.into_iter().rev() {
                terms.splice(term + 1..term + 1, add.clone());
            }
            continue;
        }
        let end = terms.iter().position(|term| term == "DW_OP_LLVM_fragment").unwrap_or(terms.len());
        let indirect = draft.arguments[1] == "0";
        if !indirect && end == 0 && !add.is_empty() {
            terms.insert(0, "DW_OP_stack_value".to_owned());
        } else if indirect && terms.iter().any(|term| term == "DW_OP_stack_value") {
            terms.insert(0, format!("DW_OP_deref_size, {}", object.size));
            draft.arguments[1] = "$noreg".to_owned();
        }
        terms.splice(0..0, add);
    }
    draft.arguments[at] = format!("!DIExpression({})", terms.join(", "));
    rewriter.because_of(id, DebugValueReason::DebugValueMoved { offset: last_offset }).rewrite(id, draft);
}

/// Keeps the parameters' debug values ahead of the prologue, since they hold on entry. Gives the
/// last of them.
pub fn hoist_parameters(rewriter: &mut Rewriter, ir: &Ir, block: usize) -> Option<InstructionId> {
    let function: &Function = rewriter.function();
    let leading: Vec<_> =
        function.instructions_in(&function.blocks()[block]).take_while(|(_, each)| each.is_debug()).collect();
    let (mut in_frame, mut hoisted) = (Vec::new(), Vec::new());
    for &(id, value) in &leading {
        let variable = value
            .operand(if value.opcode() == "DBG_VALUE" { 2 } else { 0 })
            .map_or("", |operand| operand.text);
        if !value.is_debug_value()
            || !ir.metadata(variable).is_some_and(|node| node.contains(" arg: ") || node.contains("(arg: "))
        {
            continue;
        } else if value.frame_index().is_some() {
            in_frame.push(variable);
        } else if !in_frame.contains(&variable) {
            hoisted.push(id);
        }
    }
    let in_place = leading.iter().zip(&hoisted).take_while(|((id, _), hoisted)| id == *hoisted).count();
    let mut last = hoisted[..in_place].last().copied();
    let start = function.after_or_start(last, &function.blocks()[block]);
    for id in hoisted.split_off(in_place) {
        let value = rewriter.function()[id].clone();
        last = Some(rewriter.because_of(id, DebugValueReason::ParameterOnEntry).insert(start, value));
        rewriter.remove(id);
    }
    last
}
