//! What an instruction does to a counter, in the terms that trip counts are worked out in.

use super::line::integer;
use super::{Statement, Units};
use crate::mir::{Instruction, OperandKind};

/// The default is an instruction that changes no flag, and of whose result nothing is known.
#[derive(Clone, Copy, Default)]
pub struct CounterOperation {
    pub result: Option<(CounterTerm, Sum)>,
    /// The flags that it writes, by a number of the target's choice, and the test that they then hold, if it is known.
    pub flags: Option<(u8, Option<CounterTest>)>,
    /// What decides a conditional branch, and the flags that have the rest of that.
    pub branch: Option<(u8, CounterTest)>,
    pub width: CounterWidth,
}

/// How many bits an instruction works on, and what it leaves in the rest of its result.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum CounterWidth {
    /// Also for a register that has no more bits.
    #[default]
    SignExtended32,
    ZeroExtended32,
    Bits64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterTerm {
    Constant(i64),
    Register(Units),
    /// Memory, or anything else. If the instruction touches a spill slot, it is that.
    Other,
}

/// `left + right`, or `left - right`.
#[derive(Clone, Copy)]
pub struct Sum {
    pub left: CounterTerm,
    pub right: CounterTerm,
    pub is_difference: bool,
}

/// How a sum stands to zero. On some targets the comparison names the relation, and on others the branch does.
#[derive(Clone, Copy)]
pub struct CounterTest {
    pub sum: Option<Sum>,
    pub relation: Option<CounterRelation>,
}

/// An order stands for its negation too: a loop ends when the outcome first changes, whichever way that is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CounterRelation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

/// An instruction's operands, with its result first.
pub struct Terms(pub Vec<CounterTerm>);

impl Terms {
    pub fn of_assembly(statement: &Statement, register: fn(&str) -> Option<Units>) -> Self {
        let term = |operand: &&str| match (register(operand), integer(operand)) {
            (Some(register), _) => CounterTerm::Register(register),
            (_, Some(number)) => CounterTerm::Constant(number),
            _ => CounterTerm::Other,
        };
        Self(statement.operands.iter().map(term).collect())
    }

    /// `physical` reads a register's name.
    pub fn of_mir(instruction: &Instruction, physical: impl Fn(&str) -> Option<CounterTerm>) -> Self {
        let term = |kind| match kind {
            OperandKind::Physical(name) => physical(name).unwrap_or(CounterTerm::Other),
            OperandKind::Immediate(number) => CounterTerm::Constant(number),
            _ => CounterTerm::Other,
        };
        Self(
            instruction
                .operands()
                .filter(|operand| !operand.is_implicit())
                .map(|operand| term(operand.kind))
                .collect(),
        )
    }

    pub fn at(&self, index: usize) -> CounterTerm {
        self.0.get(index).copied().unwrap_or(CounterTerm::Other)
    }

    /// Of the operand at `index` and the next.
    pub fn sum(&self, index: usize) -> Sum {
        Sum { left: self.at(index), right: self.at(index + 1), is_difference: false }
    }

    pub fn difference(&self, index: usize) -> Sum {
        Sum { is_difference: true, ..self.sum(index) }
    }

    /// The first operand is given this.
    pub fn assigning(&self, sum: Sum) -> CounterOperation {
        CounterOperation { result: Some((self.at(0), sum)), ..CounterOperation::default() }
    }
}

impl CounterTerm {
    pub fn plus(self, number: i64) -> Sum {
        Sum { left: self, right: Self::Constant(number), is_difference: false }
    }
}

impl CounterOperation {
    pub fn of_width(self, width: CounterWidth) -> Self {
        Self { width, ..self }
    }

    /// Where MIR says that it writes the register `flags`, what those held is lost.
    pub fn with_flags_of(self, instruction: &Instruction, flags: &str) -> Self {
        let is_written =
            instruction.operands().any(|operand| operand.is_def() && operand.physical() == Some(flags));
        if is_written && self.flags.is_none() { self.setting_flags(None) } else { self }
    }

    /// It also sets the only flags that its target has by how `sum` stands to zero, or to something unknown.
    pub fn setting_flags(self, sum: Option<Sum>) -> Self {
        Self { flags: Some((0, sum.map(|sum| CounterTest { sum: Some(sum), relation: None }))), ..self }
    }

    /// A branch on those flags, or on a sum of its own.
    pub fn branching(relation: Option<CounterRelation>, sum: Option<Sum>) -> Self {
        Self { branch: Some((0, CounterTest { sum, relation })), ..Self::default() }
    }
}

impl CounterRelation {
    /// By the usual abbreviations.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "eq" => Some(Self::Equal),
            "ne" | "lg" => Some(Self::NotEqual),
            "lt" | "ge" => Some(Self::Less),
            "le" | "gt" => Some(Self::LessOrEqual),
            _ => None,
        }
    }
}
