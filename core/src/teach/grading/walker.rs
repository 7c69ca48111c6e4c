//! One of the two functions that are followed together: the program, or the hand-in.

use super::equal::{Equalities, PlaceContent};
use crate::backend::Signature;
use crate::regalloc::{
    AnalysedFunction, StatementKind, StatementOperand, Term, VariableId, WorkingStatement,
};
use crate::teach::program::{Operation, SourceFunction};

#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub function: &'a SourceFunction,
    pub analysed: &'a AnalysedFunction,
    pub signatures: &'a [Signature],
    /// Where its variables start among the places of the [`Equalities`].
    pub first_place: usize,
}

impl<'a> Walker<'a> {
    pub fn statement(self, index: usize) -> &'a WorkingStatement {
        &self.analysed.code.statements[index]
    }

    pub fn operation(self, index: usize) -> &'a Operation {
        &self.function.statements[index].operation
    }

    pub fn name(self, value: VariableId) -> &'a str {
        &self.analysed.code.variable(value).name
    }

    pub fn term(self, term: Term) -> String {
        match term {
            Term::Value(value) => self.name(value).to_owned(),
            Term::Constant(constant) => constant.to_string(),
        }
    }

    pub fn content(self, term: Term, state: &Equalities) -> PlaceContent {
        match term {
            Term::Value(value) => state.get(self.first_place + value.index()),
            Term::Constant(constant) => PlaceContent::Constant(constant),
        }
    }

    /// The operands that a statement reads. A bare `return` reads 0.
    pub fn fetched(self, index: usize) -> Vec<Term> {
        if let Operation::Return { result, .. } = self.operation(index) {
            return vec![result.unwrap_or(Term::Constant(0))];
        }
        let reads = self.statement(index).operands.iter().filter_map(|operand| match *operand {
            StatementOperand::Read(term, _) => Some(term),
            StatementOperand::Write(..) => None,
        });
        reads.collect()
    }

    /// Runs copies and jumps up to the next operation, and says whether a label was passed. `None` if they never end.
    pub fn advance(self, mut index: usize, state: &mut Equalities) -> Option<(usize, bool)> {
        let mut passed_label = false;
        for _ in 0..self.function.statements.len() {
            let statement = self.statement(index);
            match (statement.kind, statement.as_copy()) {
                (_, Some((to, from))) => state.set(self.first_place + to.index(), self.content(from, state)),
                (StatementKind::Label(_), _) => passed_label = true,
                (StatementKind::Jump(_), _) => {}
                _ => return Some((index, passed_label)),
            }
            index = self.analysed.liveness.flow.successors(index).next()?;
        }
        None
    }
}
