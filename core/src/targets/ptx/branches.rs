//! Reads, removes and writes the branches that end a block.

use super::instruction::{ExplicitOperands, Predicate};
use crate::flow::Control;
use crate::mir::{Block, BlockId, Function, Instruction, InstructionId, Position};
use crate::targets::emit::{Emitter, Opcode, RegisterName, Value};
use crate::trace::Rewriter;

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ending {
    /// Where it goes if the predicate holds.
    pub conditional: Option<(Predicate, BlockId)>,
    /// Where it goes otherwise, unless it falls through.
    pub otherwise: Option<BlockId>,
}

pub fn control(instruction: &Instruction) -> Control {
    let leaves = match instruction.opcode() {
        "BRAd" | "BRAdp" => Control::Jump,
        "RET" | "EXIT" => Control::Return,
        _ => return Control::Continues,
    };
    if ExplicitOperands::of(instruction).predicate == Predicate::Always {
        leaves
    } else {
        Control::Terminator
    }
}

impl Ending {
    /// `None` if the block returns, or has more branches than one of each kind.
    pub fn of(function: &Function, block: &Block) -> Option<Self> {
        let mut ending = Self::default();
        for (position, id) in terminators(function, block).into_iter().enumerate() {
            let ExplicitOperands { operands, predicate } = ExplicitOperands::of(&function[id]);
            let target = operands.first()?.block()?;
            match predicate {
                Predicate::Always if position == 0 => ending.otherwise = Some(target),
                Predicate::When { .. } if ending.conditional.is_none() => {
                    ending.conditional = Some((predicate, target))
                }
                _ => return None,
            }
        }
        Some(ending)
    }

    /// Replaces the branches of a block that [`Self::of`] understands.
    pub fn write(&self, block: &Block, rewriter: &mut Rewriter) {
        for id in terminators(rewriter.function(), block) {
            rewriter.remove(id);
        }
        if let Some((predicate, target)) = &self.conditional {
            append(rewriter, block.id, predicate, *target);
        }
        if let Some(target) = self.otherwise {
            append(rewriter, block.id, &Predicate::Always, target);
        }
    }
}

/// Ends `block` with a branch.
pub fn append(
    rewriter: &mut Rewriter,
    block: BlockId,
    predicate: &Predicate,
    target: BlockId,
) -> InstructionId {
    let opcode = Opcode::named(if *predicate == Predicate::Always { "BRAd" } else { "BRAdp" });
    let predicate = predicate.to_string();
    let code = opcode.code::<RegisterName>().with(Value::Block(target)).with(Value::Text(&predicate));
    Emitter::without_location(Position::EndOf(block)).emit(rewriter, code)
}

/// The last one first.
fn terminators(function: &Function, block: &Block) -> Vec<InstructionId> {
    let code = function.instructions_reversed(block).filter(|(_, instruction)| !instruction.is_debug());
    code.take_while(|(_, instruction)| control(instruction) != Control::Continues).map(|(id, _)| id).collect()
}
