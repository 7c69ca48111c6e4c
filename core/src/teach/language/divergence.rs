//! What depends on `tid`, and so differs between threads.
//!
//! Dependence flows forward along live ranges and through calls. Where threads share scalar
//! registers, the whole of a live range that is dependent anywhere needs a vector register; a name
//! that is reused for ranges of both kinds becomes two variables.
//!
//! A function with a branch on such a value diverges. A scalar instruction would then run for threads
//! that are switched off, so all of that function's values are vectors.

use std::collections::VecDeque;

use super::WordError;
use crate::Error;
use crate::backend::{EntryValue, Threads};
use crate::regalloc::{
    Liveness, StatementOperand, Term, ValueClass, Variable, VariableId, VariableSet, WorkingCode,
};
use crate::teach::program::{Operation, SourceFunction, SourceProgram};

pub(super) fn classify(program: &mut SourceProgram, threads: Threads) -> Result<(), WordError> {
    if threads == Threads::One {
        return Ok(());
    }
    let mut dependences: Vec<Dependence> = program.functions.iter().map(Dependence::new).collect();
    spread_dependence(program, &mut dependences);
    for (code, dependence) in program.functions.iter_mut().zip(&mut dependences) {
        if let Some((line, value)) = dependence.first_divergent_branch() {
            if threads != Threads::Lanes {
                return Err(divergent_branch(line, &code.variables[value].name));
            }
            diverge(code, line)?;
        } else if threads == Threads::Lanes {
            dependence.widen();
            dependence.rename(code);
        }
    }
    Ok(())
}

fn diverge(code: &mut SourceFunction, branch_line: u32) -> Result<(), Error> {
    if let Some(call) = code.statements.iter().find(|each| matches!(each.operation, Operation::Call { .. })) {
        let message = format!(
            "a call in a function whose threads can part ways, as they can on line {branch_line}. Move that \
             branch into a function of its own"
        );
        return Err(Error::unsupported(call.line, message));
    }
    code.diverges = true;
    for variable in &mut code.variables {
        variable.class = ValueClass::Vector;
    }
    Ok(())
}

/// The values of one function that have been reached, before and after each statement.
struct Dependence {
    code: WorkingCode,
    liveness: Liveness,
    before: Vec<VariableSet>,
    after: Vec<VariableSet>,
    /// The statements at which it has grown since they were last looked at.
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
}

fn spread_dependence(program: &SourceProgram, dependences: &mut [Dependence]) {
    // By function, the calls that take its result.
    let mut results = vec![Vec::new(); program.signatures.len()];
    // A function, a statement of it, and a value that is dependent after that.
    let mut sources = Vec::new();
    for (function, code) in program.functions.iter().enumerate() {
        sources.extend(received(code, EntryValue::Thread).map(|value| (function, 0, value)));
        for (index, statement) in code.statements.iter().enumerate() {
            if let Operation::Call { to: Some(to), callee, .. } = statement.operation {
                results[callee.index()].push((function, index, to));
            }
        }
    }
    while let Some((function, index, value)) = sources.pop() {
        let (code, dependence) = (&program.functions[function], &mut dependences[function]);
        dependence.reach(index, value);
        while let Some(index) = dependence.next_pending() {
            match &code.statements[index].operation {
                _ if dependence.read_by(index).is_none() => {}
                Operation::Return { .. } | Operation::Branch { .. } => sources.append(&mut results[function]),
                Operation::Call { callee, arguments, .. } if callee.index() < program.functions.len() => {
                    for (position, argument) in arguments.iter().enumerate() {
                        if argument.value().is_some_and(|value| dependence.before[index].contains(value)) {
                            let value =
                                received(&program.functions[callee.index()], EntryValue::Parameter(position));
                            sources.extend(value.map(|value| (callee.index(), 0, value)));
                        }
                    }
                }
                _ => dependence.reach_result(index),
            }
            dependence.forward(index);
        }
    }
}

fn received(code: &SourceFunction, wanted: EntryValue) -> Option<VariableId> {
    let Operation::Enter(inputs) = &code.statements.first()?.operation else { return None };
    inputs.iter().find(|(_, input)| *input == wanted).map(|&(value, _)| value)
}

fn divergent_branch(line: u32, name: &str) -> WordError {
    let subject =
        if name == "tid" { "`tid`".to_owned() } else { format!("`{name}`, which depends on `tid`") };
    let message = format!(
        "a divergent branch. This one tests {subject}, so threads could take different paths. \
         Choose AMDGPU, or compute the comparison as a value (`c = tid < n`) and multiply by it"
    );
    WordError { word: name.to_owned(), error: Error::unsupported(line, message) }
}

impl Dependence {
    fn new(function: &SourceFunction) -> Self {
        let code = WorkingCode::new(function);
        let sets = vec![VariableSet::default(); code.statements.len()];
        let (pending, is_pending) = (VecDeque::new(), vec![false; sets.len()]);
        Self { liveness: Liveness::new(&code), code, before: sets.clone(), after: sets, pending, is_pending }
    }

    /// Its line, and the dependent value that it reads.
    fn first_divergent_branch(&self) -> Option<(u32, VariableId)> {
        let branches =
            self.code.statements.iter().enumerate().filter(|(_, each)| each.kind.target().is_some());
        branches.filter_map(|(index, branch)| Some((branch.line, self.read_by(index)?))).next()
    }

    /// Extends it to whole live ranges, and to whatever is computed from them, since a
    /// scalar instruction cannot read a vector register.
    fn widen(&mut self) {
        (0..self.code.statements.len()).for_each(|index| self.queue(index));
        while let Some(index) = self.next_pending() {
            self.backward(index);
            if !self.code.statements[index].is_call() && self.read_by(index).is_some() {
                self.reach_result(index);
            }
            self.forward(index);
        }
    }

    /// Follows live ranges through a statement and into those that come next.
    fn forward(&mut self, index: usize) {
        self.after[index].insert_all(&unwritten(&self.code, index, self.before[index].clone()));
        for next in self.liveness.flow.successors(index) {
            if self.before[next].insert_all(&self.after[index].and(self.liveness.live_in(next))) {
                self.queue(next);
            }
        }
    }

    /// Follows them through a statement and into those that come before it.
    fn backward(&mut self, index: usize) {
        let passing = self.after[index].and(self.liveness.live_in(index));
        self.before[index].insert_all(&unwritten(&self.code, index, passing));
        for previous in self.liveness.flow.preceding(index) {
            if self.after[previous].insert_all(&self.before[index]) {
                self.queue(previous);
            }
        }
    }

    /// The first value that a statement reads and that has been reached.
    fn read_by(&self, index: usize) -> Option<VariableId> {
        self.code.statements[index].reads().find(|&value| self.before[index].contains(value))
    }

    fn reach(&mut self, index: usize, value: VariableId) {
        if self.after[index].insert(value) {
            self.queue(index);
        }
    }

    fn reach_result(&mut self, index: usize) {
        if let Some(result) = self.code.statements[index].result() {
            self.reach(index, result);
        }
    }

    fn queue(&mut self, index: usize) {
        if !self.is_pending[index] {
            self.is_pending[index] = true;
            self.pending.push_back(index);
        }
    }

    fn next_pending(&mut self) -> Option<usize> {
        let index = self.pending.pop_front()?;
        self.is_pending[index] = false;
        Some(index)
    }

    fn rename(&self, code: &mut SourceFunction) {
        let (mut as_scalar, mut as_vector) = (VariableSet::default(), VariableSet::default());
        for (statement, dependent) in self.code.statements.iter().zip(&self.after) {
            for value in statement.writes() {
                let written = if dependent.contains(value) { &mut as_vector } else { &mut as_scalar };
                written.insert(value);
            }
        }
        // By value, the variable that its dependent ranges use.
        let mut vectors: Vec<VariableId> = self.code.values().collect();
        for value in as_vector.iter() {
            if as_scalar.contains(value) {
                let scalar = &code.variables[value];
                let name = format!("{}.v", scalar.name).into();
                vectors[value] = code.add_variable(Variable { name, ..scalar.clone() });
            }
            code.variables[vectors[value]].class = ValueClass::Vector;
        }
        for (index, statement) in code.statements.iter_mut().enumerate() {
            let pick = |reached: &[VariableSet], value: VariableId| {
                if reached[index].contains(value) { vectors[value] } else { value }
            };
            statement.operation.map_operands(&mut |operand| match operand {
                StatementOperand::Read(Term::Value(value), constraint) => {
                    StatementOperand::Read(Term::Value(pick(&self.before, value)), constraint)
                }
                StatementOperand::Write(value, constraint) => {
                    StatementOperand::Write(pick(&self.after, value), constraint)
                }
                constant => constant,
            });
        }
    }
}

fn unwritten(code: &WorkingCode, index: usize, mut values: VariableSet) -> VariableSet {
    code.statements[index].writes().for_each(|value| values.remove(value));
    values
}
