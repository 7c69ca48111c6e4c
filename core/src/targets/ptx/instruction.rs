//! What all PTX instructions share: a predicate in their last two operands.

use std::fmt;

use super::registers::{CLASSES, PREDICATE, PtxClass};
use crate::mir::{Instruction, Operand, OperandKind};

/// `$p0, 0` runs an instruction if `$p0` is set, `$p0, 1` if it is clear, and `$noreg, 2` always.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Predicate {
    Always,
    When { register: String, is_negated: bool },
}

/// An instruction's explicit operands, without its predicate.
pub struct ExplicitOperands<'a> {
    pub operands: Vec<Operand<'a>>,
    pub predicate: Predicate,
}

impl<'a> ExplicitOperands<'a> {
    /// A pseudo-instruction may leave its predicate out.
    pub fn of(instruction: &'a Instruction) -> Self {
        let mut operands: Vec<_> = instruction.operands().filter(|operand| !operand.is_implicit()).collect();
        let predicate = match operands[..] {
            [
                ..,
                Operand { kind: OperandKind::NoRegister, .. },
                Operand { kind: OperandKind::Immediate(_), .. },
            ] => Some(Predicate::Always),
            [.., register, Operand { kind: OperandKind::Immediate(sense @ (0 | 1)), .. }]
                if !register.is_def() && PtxClass::of(&register) == Some(PREDICATE) =>
            {
                Some(Predicate::When { register: register.value.to_owned(), is_negated: sense == 1 })
            }
            _ => None,
        };
        operands.truncate(operands.len() - if predicate.is_some() { 2 } else { 0 });
        Self { operands, predicate: predicate.unwrap_or(Predicate::Always) }
    }
}

/// The class of the register-to-register move that `opcode` is, if it is one.
pub fn move_class(opcode: &str) -> Option<PtxClass> {
    let type_name = opcode.strip_prefix("MOV")?.strip_suffix("rr")?;
    CLASSES.into_iter().find(|class| class.type_name == type_name)
}

/// The class that a `STACKSTORE…` or `STACKLOAD…` moves.
pub fn spill_class(opcode: &str) -> Option<PtxClass> {
    let name = opcode.strip_prefix("STACKSTORE").or_else(|| opcode.strip_prefix("STACKLOAD"))?;
    CLASSES.into_iter().find(|class| class.spill_name == name)
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Always => f.write_str("$noreg, 2"),
            Self::When { register, is_negated } => write!(f, "{register}, {}", u8::from(*is_negated)),
        }
    }
}
