//! Folds a move of the stack pointer into the store after it or the load before it.

use super::access::{MemoryOpcode, Mode};
use super::reason::Reason;
use super::registers::Register;
use crate::mir::{Draft, Function, Instruction, InstructionId};
use crate::targets::Config;
use crate::trace::Rewriter;

/// Folds every such pair in a function whose saves already exist.
pub fn everywhere(config: &Config, rewriter: &mut Rewriter) {
    let function = rewriter.function();
    let moves = function.instructions().filter_map(|(id, instruction)| Some((id, stack_move(instruction)?)));
    for (adjustment, bytes) in moves.collect::<Vec<_>>() {
        let function = rewriter.function();
        let step = |id| if bytes < 0 { function.next(id) } else { function.previous(id) };
        let mut neighbours = std::iter::successors(step(adjustment), |&id| step(id));
        let Some(access) = neighbours.find(|&id| !is_annotation(&function[id])) else { continue };
        // What the unwinder is told after an allocation is true only once the store has made it.
        let between: Vec<_> =
            following(function, adjustment).take_while(|&id| bytes < 0 && id != access).collect();
        if fold(adjustment, access, config, rewriter) {
            let position = rewriter.function().after(access);
            for id in between {
                let instruction = rewriter.function()[id].clone();
                rewriter.remove(id);
                rewriter.insert_instruction(position, instruction);
            }
        }
    }
}

/// Makes `access` do the work of `adjustment` if it can, and tells whether it did.
pub fn fold(
    adjustment: InstructionId,
    access: InstructionId,
    config: &Config,
    rewriter: &mut Rewriter,
) -> bool {
    let function = rewriter.function();
    let (Some(bytes), Some(plain)) = (stack_move(&function[adjustment]), at_stack_pointer(&function[access]))
    else {
        return false;
    };
    if plain.is_load != (bytes > 0) || function.is_bundled(access) || function.is_bundled(adjustment) {
        return false;
    }
    let folded = plain.with_mode(if plain.is_load { Mode::PostIndexed } else { Mode::PreIndexed });
    let (opcode, [lowest, highest]) = (folded.to_string(), folded.reach());
    let mut draft = Draft::from(&function[access]);
    let immediate = plain.base_operand() + 1 - draft.definitions.len();
    let cause = rewriter.cause_of(access);
    if folded.encodes(bytes) {
        rewriter.because(cause, Reason::Folded { opcode: opcode.clone(), bytes, lowest, highest });
    } else if config.uses_strategy(super::UNCHECKED_FOLD) && bytes % folded.scale() == 0 {
        rewriter.because(cause, Reason::FoldedUnchecked { opcode: opcode.clone(), bytes });
    } else {
        rewriter.because_of(adjustment, Reason::NotFolded { opcode, bytes, lowest, highest });
        // Rewriting it to itself makes this the reason shown for the instruction that stays.
        rewriter.rewrite(adjustment, rewriter.function()[adjustment].clone());
        return false;
    }
    draft.opcode = opcode;
    draft.set(immediate, bytes / folded.scale());
    draft.definitions.insert(0, "early-clobber $sp".to_owned());
    rewriter.remove(adjustment);
    rewriter.rewrite(access, draft);
    true
}

/// The bytes that `$sp = ADDXri $sp, …` or its `SUBXri` adds.
fn stack_move(instruction: &Instruction) -> Option<i64> {
    let sign = match instruction.opcode() {
        "ADDXri" => 1,
        "SUBXri" => -1,
        _ => return None,
    };
    let mut operands = instruction.operands();
    if !operands.by_ref().take(2).all(|operand| operand.physical() == Some("sp")) {
        return None;
    }
    match (operands.next()?.immediate()?, operands.next()?.immediate()?) {
        (bytes @ 1..4096, 0) => Some(sign * bytes),
        _ => None,
    }
}

/// The access, if it is to `[sp]` and has a form that moves its base.
fn at_stack_pointer(instruction: &Instruction) -> Option<MemoryOpcode> {
    let access =
        MemoryOpcode::parse(instruction.opcode()).filter(|own| !own.writes_back() && !own.is_prefetch())?;
    let mut address = instruction.operands().skip(access.base_operand());
    let (base, offset) = (address.next().filter(|base| !base.is_def())?, address.next()?);
    (Register::parse(base.physical()?) == Some(Register::SP) && offset.immediate() == Some(0))
        .then_some(access)
}

fn is_annotation(instruction: &Instruction) -> bool {
    instruction.is_debug() || instruction.opcode() == "CFI_INSTRUCTION"
}

fn following(function: &Function, id: InstructionId) -> impl Iterator<Item = InstructionId> {
    std::iter::successors(function.next(id), |&id| function.next(id))
}
