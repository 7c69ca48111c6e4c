//! Three-address code: what the language compiles to and what the allocators rewrite.
//!
//! One type serves every stage. Allocation gives each variable a [`Home`]; a copy between a
//! register and a slot is then a spill or a reload.

use arcstr::ArcStr;
use serde::Serialize;

use super::operator::{Comparison, Operator};

/// The functions of one source text.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub functions: Vec<Code>,
    /// One entry for each function above, in order, then one for each that is only called.
    pub signatures: Vec<Signature>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Signature {
    pub name: ArcStr,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter {
    pub name: ArcStr,
    pub kind: Kind,
}

/// The body of one function. It starts with [`Operation::Enter`] and never falls off its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub statements: Vec<Statement>,
    pub variables: Vec<Variable>,
    pub labels: Vec<ArcStr>,
}

/// An index into [`Code::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Value(pub u32);

/// An index into [`Code::labels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// An index into [`Program::signatures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callee(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: ArcStr,
    pub kind: Kind,
    pub class: Class,
    /// For a temporary, the spilled value that it carries through one statement.
    pub carries: Option<Value>,
    pub home: Option<Home>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Integer,
    Array,
}

/// A register file. Only AMDGPU has a vector one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Scalar,
    Vector,
}

/// One of the registers on offer, counted from zero within its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Register {
    pub class: Class,
    pub index: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Register(Register),
    /// A frame index. Slots are numbered last, so it is zero until then.
    Slot(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub operation: Operation,
    /// The source line, counted from one.
    pub line: u32,
    pub origin: Origin,
}

/// When a statement runs, in terms of the function's statements before allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    With(usize),
    /// On the edge that this branch takes.
    Taken(usize),
    /// On the way from this statement to the next.
    FallingFrom(usize),
}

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

impl Program {
    pub fn signature(&self, callee: Callee) -> &Signature {
        &self.signatures[callee.index()]
    }
}

impl Code {
    pub fn variable(&self, value: Value) -> &Variable {
        &self.variables[value.index()]
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.variables.len() as u32).map(Value)
    }

    pub fn add_variable(&mut self, variable: Variable) -> Value {
        self.variables.push(variable);
        Value(self.variables.len() as u32 - 1)
    }

    pub fn add_label(&mut self, name: &str) -> Label {
        self.labels.push(name.into());
        Label(self.labels.len() as u32 - 1)
    }

    pub fn has_calls(&self) -> bool {
        self.statements.iter().any(|statement| statement.operation.is_call())
    }

    pub fn in_slot(&self, value: Value) -> bool {
        matches!(self.variable(value).home, Some(Home::Slot(_)))
    }

    /// For each value, the constant that every one of its assignments gives it, if there is one.
    pub fn constants(&self) -> Vec<Option<i32>> {
        let mut constants = vec![None; self.variables.len()];
        let mut seen = vec![false; self.variables.len()];
        for statement in &self.statements {
            let constant = match statement.operation {
                Operation::Copy { from: Operand::Constant(constant), .. } => Some(constant),
                _ => None,
            };
            statement.operation.for_each_write(&mut |value| {
                let first = !std::mem::replace(&mut seen[value.index()], true);
                let known = &mut constants[value.index()];
                *known = constant.filter(|_| first || *known == constant);
            });
        }
        constants
    }

    /// Writes an operation as the language does.
    pub fn spell(&self, operation: &Operation, signatures: &[Signature]) -> String {
        let name = |value| self.variable(value).name.to_string();
        let operand = |operand: &Operand| match *operand {
            Operand::Value(value) => name(value),
            Operand::Constant(constant) => constant.to_string(),
        };
        let label = |label: &Label| &self.labels[label.index()];
        match operation {
            Operation::Enter(inputs) => format!("enter({})", join(inputs, |(value, _)| name(*value))),
            Operation::Label(target) => format!("{}:", label(target)),
            Operation::Copy { to, from } => format!("{} = {}", name(*to), operand(from)),
            Operation::Shuffle(copies) => {
                format!("{} = {}", join(copies, |(to, _)| name(*to)), join(copies, |(_, from)| operand(from)))
            }
            Operation::Binary { to, operator, left, right } => {
                format!("{} = {} {operator} {}", name(*to), operand(left), operand(right))
            }
            Operation::Load { to, array, index } => {
                format!("{} = {}[{}]", name(*to), name(*array), operand(index))
            }
            Operation::Store { array, index, value } => {
                format!("{}[{}] = {}", name(*array), operand(index), operand(value))
            }
            Operation::Call { to, callee, arguments } => {
                let result = to.map(|to| name(to) + " = ").unwrap_or_default();
                format!("{result}{}({})", signatures[callee.index()].name, join(arguments, operand))
            }
            Operation::Branch { comparison, left, right, target } => {
                let operator = Operator::Compare(*comparison);
                format!("if {} {operator} {} goto {}", operand(left), operand(right), label(target))
            }
            Operation::Jump(target) => format!("goto {}", label(target)),
            Operation::Return(Some(result)) => format!("return {}", operand(result)),
            Operation::Return(None) => "return".to_owned(),
        }
    }
}

/// Spells each item and separates them with commas.
pub fn join<T>(items: &[T], spell: impl Fn(&T) -> String) -> String {
    items.iter().map(spell).collect::<Vec<_>>().join(", ")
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
    pub fn reads(&self) -> Vec<Value> {
        let mut reads = Vec::new();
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

impl Origin {
    pub fn statement(self) -> usize {
        let (Self::With(statement) | Self::Taken(statement) | Self::FallingFrom(statement)) = self;
        statement
    }
}

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Callee {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Class {
    pub const ALL: [Self; 2] = [Self::Scalar, Self::Vector];
}
