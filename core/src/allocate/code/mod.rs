//! Three-address code: what the language compiles to and what the allocators rewrite.
//!
//! One type serves every stage. Allocation gives each variable a [`Home`]; a copy between a
//! register and a slot is then a spill or a reload.

mod operation;
mod spelling;

use arcstr::ArcStr;
use serde::Serialize;

pub use self::operation::{Input, Operand, Operation};
pub use self::spelling::join;
use crate::flow::BitSet;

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

    /// The indices of the values that pass a test.
    pub fn set_of(&self, test: &dyn Fn(Value) -> bool) -> BitSet {
        self.values().filter(|&value| test(value)).map(|value| value.0).collect()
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
