//! All that an allocator knows of a function: how control leaves each statement, and its operands.

use std::ops::{Index, IndexMut};

use arcstr::ArcStr;
use serde::Serialize;
use smallvec::SmallVec;

use super::{OfferedRegister, ValueHome};
use crate::flow::IdSet;

/// Statements are numbered from zero, in the order of the text. The first is a
/// [`StatementKind::Entry`], each can be reached from it, and the last does not fall through.
pub trait OperandView {
    fn variables(&self) -> &[Variable];
    fn labels(&self) -> &[ArcStr];
    fn statement_count(&self) -> usize;
    /// The source line, counted from one.
    fn line(&self, statement: usize) -> u32;
    fn kind(&self, statement: usize) -> StatementKind;
    /// Allocation keeps their number and order. Only the entry and a parallel copy write more than one.
    fn operands(&self, statement: usize) -> StatementOperands;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// Writes every input that the function reads, all at once.
    Entry,
    Label(LabelId),
    /// A write, then the read that it is copied from. Both may be anywhere.
    Copy,
    /// Several such pairs, which all read before any of them writes.
    ParallelCopy,
    Plain,
    /// Overwrites these registers, a bit for each number on the machine, after its reads and before its write.
    Destroying(u32),
    /// Overwrites the volatile registers, after its reads and before its write.
    Call,
    Branch(LabelId),
    Jump(LabelId),
    Return,
}

pub type StatementOperands = SmallVec<[StatementOperand; 3]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementOperand {
    Read(Term, OperandConstraint),
    Write(VariableId, OperandConstraint),
}

/// Where a variable has to be while a statement reads or writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandConstraint {
    Register,
    /// The result of a two-address instruction: any register, but that of the first read saves a copy.
    Tied,
    /// Any register, but the instruction works in the one with this number, and another costs a copy.
    WorksIn(u8),
    /// Anywhere, and not fetched: it only has to have survived until here.
    Kept,
    /// A register or a slot. A read may also become the constant that the variable always holds.
    Anywhere,
    /// Anywhere, but the register of the argument at this position saves the entry a copy.
    ArrivesIn(u8),
}

/// What is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Value(VariableId),
    Constant(i32),
}

/// An index into [`OperandView::variables`], and into any `Vec` with an entry for each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub u32);

pub type VariableSet = IdSet<VariableId>;

/// An index into [`OperandView::labels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: ArcStr,
    pub kind: ValueKind,
    pub class: ValueClass,
    /// For a temporary, the spilled value that it carries through one statement.
    pub carries: Option<VariableId>,
    /// For a precoloured one, the number of the register that it names.
    pub precolored: Option<u8>,
    pub home: Option<ValueHome>,
}

/// Only values of one kind share a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ValueKind {
    Integer,
    Array,
}

/// A register file. Only some GPUs have a vector one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ValueClass {
    Scalar,
    Vector,
}

impl StatementKind {
    pub fn falls_through(self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Return)
    }

    pub fn target(self) -> Option<LabelId> {
        match self {
            Self::Branch(target) | Self::Jump(target) => Some(target),
            _ => None,
        }
    }
}

impl Variable {
    /// A scalar integer.
    pub fn new(name: ArcStr) -> Self {
        let (kind, class) = (ValueKind::Integer, ValueClass::Scalar);
        Self { name, kind, class, carries: None, precolored: None, home: None }
    }

    pub fn register(&self) -> Option<OfferedRegister> {
        match self.home {
            Some(ValueHome::Register(register)) => Some(register),
            _ => None,
        }
    }
}

impl ValueKind {
    /// On a 64-bit machine.
    pub fn bytes(self) -> usize {
        if self == Self::Array { 8 } else { 4 }
    }
}

impl OperandConstraint {
    pub fn needs_register(self) -> bool {
        matches!(self, Self::Register | Self::Tied | Self::WorksIn(_))
    }
}

impl Term {
    pub fn value(self) -> Option<VariableId> {
        match self {
            Self::Value(value) => Some(value),
            Self::Constant(_) => None,
        }
    }
}

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for VariableId {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl From<VariableId> for u32 {
    fn from(id: VariableId) -> Self {
        id.0
    }
}

impl<T> Index<VariableId> for Vec<T> {
    type Output = T;

    fn index(&self, id: VariableId) -> &T {
        &self.as_slice()[id.index()]
    }
}

impl<T> IndexMut<VariableId> for Vec<T> {
    fn index_mut(&mut self, id: VariableId) -> &mut T {
        &mut self.as_mut_slice()[id.index()]
    }
}

impl LabelId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ValueClass {
    pub const ALL: [Self; 2] = [Self::Scalar, Self::Vector];
}
