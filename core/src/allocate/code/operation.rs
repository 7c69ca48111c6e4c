//! What one statement does, and which values it reads and writes.

use smallvec::SmallVec;

use super::{Callee, Label, Value};
use crate::allocate::operator::{Comparison, Operator};

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// Receives every input that the function reads, all at once.
    Enter(Vec<(Value, Input)>),
    Label(Label),
    Copy {
        to: Value,
        from: Operand,
    },
    /// Copies that all read before any of them writes.
    Shuffle(Vec<(Value, Operand)>),
    Binary {
        to: Value,
        operator: Operator,
        left: Operand,
        right: Operand,
    },
    Load {
        to: Value,
        array: Value,
        index: Operand,
    },
    Store {
        array: Value,
        index: Operand,
        value: Operand,
    },
    Call {
        to: Option<Value>,
        callee: Callee,
        arguments: Vec<Operand>,
    },
    Branch {
        comparison: Comparison,
        left: Operand,
        right: Operand,
        target: Label,
    },
    Jump(Label),
    Return(Option<Operand>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Parameter(usize),
    Thread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Value(Value),
    Constant(i32),
}

impl Operation {
    pub fn is_call(&self) -> bool {
        matches!(self, Self::Call { .. })
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Return(_))
    }

    pub fn target(&self) -> Option<Label> {
        match *self {
            Self::Branch { target, .. } | Self::Jump(target) => Some(target),
            _ => None,
        }
    }

    pub fn for_each_read(&self, visit: &mut dyn FnMut(Value)) {
        let mut operand = |operand: &Operand| operand.value().into_iter().for_each(&mut *visit);
        match self {
            Self::Enter(_) | Self::Label(_) | Self::Jump(_) | Self::Return(None) => {}
            Self::Copy { from, .. } | Self::Return(Some(from)) => operand(from),
            Self::Shuffle(copies) => copies.iter().for_each(|(_, from)| operand(from)),
            Self::Binary { left, right, .. } | Self::Branch { left, right, .. } => {
                [left, right].into_iter().for_each(operand)
            }
            Self::Load { array, index, .. } => [Operand::Value(*array), *index].iter().for_each(operand),
            Self::Store { array, index, value } => {
                [Operand::Value(*array), *index, *value].iter().for_each(operand)
            }
            Self::Call { arguments, .. } => arguments.iter().for_each(operand),
        }
    }

    pub fn for_each_write(&self, visit: &mut dyn FnMut(Value)) {
        match self {
            Self::Enter(inputs) => inputs.iter().for_each(|(to, _)| visit(*to)),
            Self::Shuffle(copies) => copies.iter().for_each(|(to, _)| visit(*to)),
            _ => self.result().into_iter().for_each(visit),
        }
    }

    /// The one value that an ordinary statement assigns.
    pub fn result(&self) -> Option<Value> {
        match *self {
            Self::Copy { to, .. } | Self::Binary { to, .. } | Self::Load { to, .. } => Some(to),
            Self::Call { to, .. } => to,
            _ => None,
        }
    }

    pub fn writes(&self, value: Value) -> bool {
        let mut found = false;
        self.for_each_write(&mut |written| found |= written == value);
        found
    }

    /// The values read, each once, in order.
    pub fn reads(&self) -> SmallVec<[Value; 4]> {
        let mut reads = SmallVec::new();
        self.for_each_read(&mut |value| {
            if !reads.contains(&value) {
                reads.push(value);
            }
        });
        reads
    }

    /// Whether the operands have to be in registers. Those of a copy, a call or a return move
    /// straight from a slot to where they are wanted.
    pub fn computes(&self) -> bool {
        matches!(self, Self::Binary { .. } | Self::Load { .. } | Self::Store { .. } | Self::Branch { .. })
    }

    /// Replaces what is read. An array is never replaced by a constant.
    pub fn map_reads(&mut self, map: &mut dyn FnMut(Value) -> Operand) {
        if let Self::Load { array, .. } | Self::Store { array, .. } = self {
            *array = map(*array).value().unwrap_or(*array);
        }
        let mut operand = |operand: &mut Operand| *operand = operand.value().map_or(*operand, &mut *map);
        match self {
            Self::Enter(_) | Self::Label(_) | Self::Jump(_) | Self::Return(None) => {}
            Self::Copy { from, .. } | Self::Return(Some(from)) | Self::Load { index: from, .. } => {
                operand(from)
            }
            Self::Shuffle(copies) => copies.iter_mut().for_each(|(_, from)| operand(from)),
            Self::Binary { left, right, .. }
            | Self::Branch { left, right, .. }
            | Self::Store { index: left, value: right, .. } => [left, right].into_iter().for_each(operand),
            Self::Call { arguments, .. } => arguments.iter_mut().for_each(operand),
        }
    }

    pub fn map_writes(&mut self, map: &mut dyn FnMut(Value) -> Value) {
        match self {
            Self::Enter(inputs) => inputs.iter_mut().for_each(|(to, _)| *to = map(*to)),
            Self::Shuffle(copies) => copies.iter_mut().for_each(|(to, _)| *to = map(*to)),
            Self::Copy { to, .. }
            | Self::Binary { to, .. }
            | Self::Load { to, .. }
            | Self::Call { to: Some(to), .. } => {
                *to = map(*to);
            }
            _ => {}
        }
    }
}

impl Operand {
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Constant(_) => None,
        }
    }
}
