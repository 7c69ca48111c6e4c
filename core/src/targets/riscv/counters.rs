//! The instructions that count a loop's trips.

use super::budget::FILE;
use crate::listing::{CounterOperation, CounterRelation, CounterTerm, CounterWidth, Statement, Terms, Units};
use crate::mir::Instruction;

pub(super) fn of_assembly(statement: &Statement, register: fn(&str) -> Option<Units>) -> CounterOperation {
    let mut terms = Terms::of_assembly(statement, register);
    for (term, operand) in terms.0.iter_mut().zip(&statement.operands) {
        if matches!(*operand, "zero" | "x0") {
            *term = CounterTerm::Constant(0);
        }
    }
    operation(statement.mnemonic, &terms)
}

pub(super) fn of_mir(instruction: &Instruction) -> CounterOperation {
    let term = |name: &str| {
        if name == "x0" {
            Some(CounterTerm::Constant(0))
        } else {
            FILE.physical(name).map(CounterTerm::Register)
        }
    };
    operation(&instruction.opcode().to_ascii_lowercase(), &Terms::of_mir(instruction, term))
}

fn operation(mnemonic: &str, terms: &Terms) -> CounterOperation {
    let operation = match (mnemonic, terms.at(1)) {
        ("li" | "mv" | "sext.w", from) => terms.assigning(from.plus(0)),
        ("lui", CounterTerm::Constant(upper)) => terms.assigning(CounterTerm::Constant(upper << 12).plus(0)),
        ("add" | "addi" | "addw" | "addiw", _) => terms.assigning(terms.sum(1)),
        ("sub" | "subw", _) => terms.assigning(terms.difference(1)),
        _ => {
            let condition = mnemonic.strip_prefix('b').unwrap_or_default().trim_end_matches('u');
            let (condition, sum) = match condition.strip_suffix('z') {
                Some(condition) => (condition, terms.at(0).plus(0)),
                None => (condition, terms.difference(0)),
            };
            let branch = |relation| CounterOperation::branching(Some(relation), Some(sum));
            CounterRelation::named(condition).map_or_else(CounterOperation::default, branch)
        }
    };
    let is_narrow = mnemonic.ends_with('w') || mnemonic == "lui";
    operation.of_width(if is_narrow { CounterWidth::SignExtended32 } else { CounterWidth::Bits64 })
}
