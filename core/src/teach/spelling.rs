//! Writes the allocators' code back as the teaching language, spill code included.

use super::program::{Operation, SourceProgram};
use crate::backend::Operator;
use crate::regalloc::{StatementKind, Term, VariableId, WorkingCode, WorkingStatement};
use crate::words::join;

impl SourceProgram {
    /// A statement of `code`, which an allocator made of this function. A value in a slot reads as `M[x]`.
    pub fn spell(&self, function: usize, code: &WorkingCode, statement: &WorkingStatement) -> String {
        let name = |value: VariableId| {
            let name = &code.variable(value).name;
            if code.in_slot(value) { format!("M[{name}]") } else { name.to_string() }
        };
        let term = |term: &Term| match *term {
            Term::Value(value) => name(value),
            Term::Constant(constant) => constant.to_string(),
        };
        let word = |address: &Term, offset: i32| match offset {
            0 => format!("M[{}]", term(address)),
            1.. => format!("M[{} + {offset}]", term(address)),
            _ => format!("M[{} - {}]", term(address), offset.unsigned_abs()),
        };
        if statement.kind == StatementKind::ParallelCopy {
            let (results, sources): (Vec<VariableId>, Vec<Term>) = statement.copies().unzip();
            return format!("{} = {}", join(&results, |&to| name(to)), join(&sources, term));
        }
        match self.functions[function].operation_of(statement) {
            Operation::Enter(inputs) => {
                format!("fn {}({}):", self.signatures[function].name, join(&inputs, |&(to, _)| name(to)))
            }
            Operation::Label(label) => format!("{}:", code.labels[label.index()]),
            Operation::Copy { to, from } => format!("{} = {}", name(to), term(&from)),
            Operation::Binary { to, operator, left, right, .. } => {
                format!("{} = {} {operator} {}", name(to), term(&left), term(&right))
            }
            Operation::Load { to, array, index } => {
                format!("{} = {}[{}]", name(to), name(array), term(&index))
            }
            Operation::Store { array, index, value } => {
                format!("{}[{}] = {}", name(array), term(&index), term(&value))
            }
            Operation::LoadWord { to, address, offset } => {
                format!("{} = {}", name(to), word(&address, offset))
            }
            Operation::StoreWord { address, offset, value } => {
                format!("{} = {}", word(&address, offset), term(&value))
            }
            Operation::Call { to, callee, arguments } => {
                let result = to.map(|to| format!("{} = ", name(to))).unwrap_or_default();
                format!("{result}{}({})", self.signatures[callee.index()].name, join(&arguments, term))
            }
            Operation::Branch { comparison, left, right, target } => {
                let (comparison, label) = (Operator::Compare(comparison), &code.labels[target.index()]);
                format!("if {} {comparison} {} goto {label}", term(&left), term(&right))
            }
            Operation::Jump(label) => format!("goto {}", code.labels[label.index()]),
            Operation::Return { result, live_out } => {
                let mut text =
                    result.map_or("return".to_owned(), |result| format!("return {}", term(&result)));
                if !live_out.is_empty() {
                    text += &format!("  # live out: {}", join(&live_out, term));
                }
                text
            }
        }
    }
}
