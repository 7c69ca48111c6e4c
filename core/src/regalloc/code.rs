//! The allocators' own copy of a function, which they add spill code to.
//!
//! Allocation gives each variable a [`ValueHome`]; a copy between a register and a slot is then a spill
//! or a reload.

use arcstr::ArcStr;
use smallvec::{SmallVec, smallvec};

use super::{
    LabelId, OperandConstraint, OperandView, StatementKind, StatementOperand, StatementOperands, Term,
    ValueClass, Variable, VariableId, VariableSet,
};
use crate::mir::FrameIndex;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkingCode {
    pub statements: Vec<WorkingStatement>,
    pub variables: Vec<Variable>,
    pub labels: Vec<ArcStr>,
}

/// An allocator adds only copies, labels and jumps. Any other is the statement at its `origin`.
#[derive(Debug, PartialEq)]
pub struct WorkingStatement {
    pub kind: StatementKind,
    pub operands: StatementOperands,
    pub line: u32,
    pub origin: SourcePoint,
}

/// When a statement runs, in terms of the function's statements before allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourcePoint {
    With(usize),
    /// On the edge that this branch takes.
    Taken(usize),
    /// On the way from this statement to the next.
    FallingFrom(usize),
}

/// One of the registers on offer, counted from zero within its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OfferedRegister {
    pub class: ValueClass,
    pub index: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueHome {
    Register(OfferedRegister),
    Slot(FrameIndex),
}

/// Slots are numbered last, and are all this one until then.
pub(super) const SOME_SLOT: ValueHome = ValueHome::Slot(FrameIndex(0));

impl WorkingCode {
    pub fn new(function: &dyn OperandView) -> Self {
        let statement = |index| WorkingStatement {
            kind: function.kind(index),
            operands: function.operands(index),
            line: function.line(index),
            origin: SourcePoint::With(index),
        };
        let statements = (0..function.statement_count()).map(statement).collect();
        Self { statements, variables: function.variables().to_vec(), labels: function.labels().to_vec() }
    }

    pub fn variable(&self, value: VariableId) -> &Variable {
        &self.variables[value]
    }

    pub fn values(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variables.len() as u32).map(VariableId)
    }

    /// The values that pass a test.
    pub fn set_of(&self, test: &dyn Fn(VariableId) -> bool) -> VariableSet {
        self.values().filter(|&value| test(value)).collect()
    }

    /// The same variables and labels.
    pub(super) fn without_statements(&self) -> Self {
        Self { statements: Vec::new(), variables: self.variables.clone(), labels: self.labels.clone() }
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    pub(super) fn add_label(&mut self, name: String) -> LabelId {
        self.labels.push(name.into());
        LabelId(self.labels.len() as u32 - 1)
    }

    pub fn in_slot(&self, value: VariableId) -> bool {
        matches!(self.variable(value).home, Some(ValueHome::Slot(_)))
    }

    /// For each value, the constant that every one of its assignments gives it, if there is one.
    pub(crate) fn constants(&self) -> Vec<Option<i32>> {
        let mut constants = vec![None; self.variables.len()];
        let mut seen = VariableSet::default();
        for statement in &self.statements {
            let constant = match statement.as_copy() {
                Some((_, Term::Constant(constant))) => Some(constant),
                _ => None,
            };
            for value in statement.writes() {
                if seen.insert(value) {
                    constants[value] =
                        if self.variable(value).precolored.is_none() { constant } else { None };
                } else if constants[value] != constant {
                    constants[value] = None;
                }
            }
        }
        constants
    }
}

impl WorkingStatement {
    pub fn is_call(&self) -> bool {
        self.kind == StatementKind::Call
    }

    /// In order. A value that two operands read comes twice.
    pub fn reads(&self) -> impl Iterator<Item = VariableId> {
        self.operands.iter().filter_map(|operand| match operand {
            StatementOperand::Read(term, _) => term.value(),
            StatementOperand::Write(..) => None,
        })
    }

    /// The values read, each once, in order.
    pub fn distinct_reads(&self) -> SmallVec<[VariableId; 4]> {
        let mut reads = SmallVec::new();
        for value in self.reads() {
            if !reads.contains(&value) {
                reads.push(value);
            }
        }
        reads
    }

    pub fn writes(&self) -> impl Iterator<Item = VariableId> {
        self.operands.iter().filter_map(|operand| match *operand {
            StatementOperand::Write(value, _) => Some(value),
            StatementOperand::Read(..) => None,
        })
    }

    /// The one value that an ordinary statement assigns.
    pub fn result(&self) -> Option<VariableId> {
        match self.kind {
            StatementKind::Entry | StatementKind::ParallelCopy => None,
            _ => self.writes().next(),
        }
    }

    /// The two sides of a copy.
    pub fn as_copy(&self) -> Option<(VariableId, Term)> {
        if self.kind == StatementKind::Copy { self.copies().next() } else { None }
    }

    /// The two sides of each part of a parallel copy.
    pub fn copies(&self) -> impl Iterator<Item = (VariableId, Term)> {
        self.operands.chunks(2).filter_map(|pair| match *pair {
            [StatementOperand::Write(to, _), StatementOperand::Read(from, _)] => Some((to, from)),
            _ => None,
        })
    }

    pub fn reads_in_register(&self, value: VariableId) -> bool {
        self.operands.iter().any(|operand| match *operand {
            StatementOperand::Read(term, constraint) => {
                term == Term::Value(value) && constraint.needs_register()
            }
            StatementOperand::Write(..) => false,
        })
    }

    pub(crate) fn writes_in_register(&self) -> bool {
        matches!(self.operands.first(), Some(StatementOperand::Write(_, constraint)) if constraint.needs_register())
    }

    /// The result of a two-address instruction, and the operand that it overwrites.
    pub fn tie(&self) -> Option<(VariableId, VariableId)> {
        match self.operands[..] {
            [
                StatementOperand::Write(to, OperandConstraint::Tied),
                StatementOperand::Read(Term::Value(from), _),
                ..,
            ] => Some((to, from)),
            _ => None,
        }
    }

    /// The operands that the instruction wants in one register, and that register's number.
    pub(super) fn fixed_operands(&self) -> impl Iterator<Item = (VariableId, u8)> {
        self.operands.iter().filter_map(|operand| match *operand {
            StatementOperand::Read(Term::Value(value), OperandConstraint::WorksIn(number))
            | StatementOperand::Write(value, OperandConstraint::WorksIn(number)) => Some((value, number)),
            _ => None,
        })
    }

    /// The values that are fetched, which those that are only kept alive are not.
    pub fn fetches(&self) -> impl Iterator<Item = VariableId> {
        self.operands.iter().filter_map(|operand| match operand {
            StatementOperand::Read(term, constraint) if *constraint != OperandConstraint::Kept => {
                term.value()
            }
            _ => None,
        })
    }

    pub(super) fn map_reads(&mut self, mut map: impl FnMut(VariableId) -> Term) {
        for operand in &mut self.operands {
            if let StatementOperand::Read(Term::Value(value), constraint) = *operand {
                *operand = StatementOperand::Read(map(value), constraint);
            }
        }
    }

    pub(super) fn map_writes(&mut self, mut map: impl FnMut(VariableId) -> VariableId) {
        for operand in &mut self.operands {
            if let StatementOperand::Write(value, _) = operand {
                *value = map(*value);
            }
        }
    }
}

/// `SmallVec`'s own goes operand by operand.
impl Clone for WorkingStatement {
    fn clone(&self) -> Self {
        Self { operands: StatementOperands::from_slice(&self.operands), ..*self }
    }
}

pub(super) fn copy_operands(to: VariableId, from: Term) -> StatementOperands {
    smallvec![
        StatementOperand::Write(to, OperandConstraint::Anywhere),
        StatementOperand::Read(from, OperandConstraint::Anywhere)
    ]
}

impl SourcePoint {
    pub fn statement(self) -> usize {
        let (Self::With(statement) | Self::Taken(statement) | Self::FallingFrom(statement)) = self;
        statement
    }
}
