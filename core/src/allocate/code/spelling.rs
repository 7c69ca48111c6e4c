//! Code written back as text.

use super::{Code, Label, Operand, Operation, Signature};
use crate::allocate::operator::Operator;

impl Code {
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
