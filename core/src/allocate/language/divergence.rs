//! What depends on `tid`, and so differs between threads.
//!
//! Dependence flows forward along live ranges and through calls. No branch may read such a
//! value, so threads never part ways. Where threads share scalar registers, the whole of a live
//! range that is dependent anywhere needs a vector register; a name that is reused for ranges of
//! both kinds becomes two variables.

use std::collections::VecDeque;

use super::{Fault, Threads};
use crate::Error;
use crate::allocate::code::{Class, Code, Input, Operand, Operation, Program, Value, Variable};
use crate::allocate::liveness::Liveness;
use crate::flow::BitSet;

pub(super) fn classify(program: &mut Program, threads: Threads) -> Result<(), Fault> {
    if threads == Threads::One {
        return Ok(());
    }
    let mut floods: Vec<Flood> = program.functions.iter().map(Flood::new).collect();
    spread_dependence(program, &mut floods);
    for (code, flood) in program.functions.iter_mut().zip(&mut floods) {
        for (index, statement) in code.statements.iter().enumerate() {
            if let Operation::Branch { .. } = statement.operation
                && let Some(value) = flood.read_by(code, index)
            {
                return Err(divergent_branch(statement.line, &code.variable(value).name));
            }
        }
        if threads == Threads::Lanes {
            flood.widen(code);
            flood.rename(code);
        }
    }
    Ok(())
}

/// The values of one function that have been reached, before and after each statement.
struct Flood {
    liveness: Liveness,
    before: Vec<BitSet>,
    after: Vec<BitSet>,
    /// The statements at which it has grown since they were last looked at.
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
}

fn spread_dependence(program: &Program, floods: &mut [Flood]) {
    // By function, the calls that take its result.
    let mut results = vec![Vec::new(); program.signatures.len()];
    // A function, a statement of it, and a value that is dependent after that.
    let mut sources = Vec::new();
    for (function, code) in program.functions.iter().enumerate() {
        sources.extend(received(code, Input::Thread).map(|value| (function, 0, value)));
        for (index, statement) in code.statements.iter().enumerate() {
            if let Operation::Call { to: Some(to), callee, .. } = statement.operation {
                results[callee.index()].push((function, index, to));
            }
        }
    }
    while let Some((function, index, value)) = sources.pop() {
        let (code, flood) = (&program.functions[function], &mut floods[function]);
        flood.reach(index, value);
        while let Some(index) = flood.next() {
            match &code.statements[index].operation {
                _ if flood.read_by(code, index).is_none() => {}
                Operation::Return(_) => sources.append(&mut results[function]),
                Operation::Call { callee, arguments, .. } if callee.index() < program.functions.len() => {
                    for (position, argument) in arguments.iter().enumerate() {
                        if argument.value().is_some_and(|value| flood.before[index].contains(value.0)) {
                            let value =
                                received(&program.functions[callee.index()], Input::Parameter(position));
                            sources.extend(value.map(|value| (callee.index(), 0, value)));
                        }
                    }
                }
                other => other.result().into_iter().for_each(|to| flood.reach(index, to)),
            }
            flood.forward(code, index);
        }
    }
}

fn received(code: &Code, wanted: Input) -> Option<Value> {
    let Operation::Enter(inputs) = &code.statements.first()?.operation else { return None };
    inputs.iter().find(|(_, input)| *input == wanted).map(|&(value, _)| value)
}

fn divergent_branch(line: u32, name: &str) -> Fault {
    let subject =
        if name == "tid" { "`tid`".to_owned() } else { format!("`{name}`, which depends on `tid`") };
    let message = format!(
        "a divergent branch. This one tests {subject}, so threads could take different paths. \
         Compute the comparison as a value (`c = tid < n`) and multiply by it instead"
    );
    Fault { word: name.to_owned(), error: Error::unsupported(line, message) }
}

impl Flood {
    fn new(code: &Code) -> Self {
        let sets = vec![BitSet::default(); code.statements.len()];
        let (pending, is_pending) = (VecDeque::new(), vec![false; sets.len()]);
        Self { liveness: Liveness::new(code), before: sets.clone(), after: sets, pending, is_pending }
    }

    /// Extends the flood to whole live ranges, and to whatever is computed from them, since a
    /// scalar instruction cannot read a vector register.
    fn widen(&mut self, code: &Code) {
        (0..code.statements.len()).for_each(|index| self.queue(index));
        while let Some(index) = self.next() {
            let operation = &code.statements[index].operation;
            self.backward(code, index);
            if !operation.is_call() && self.read_by(code, index).is_some() {
                operation.result().into_iter().for_each(|to| self.reach(index, to));
            }
            self.forward(code, index);
        }
    }

    /// Follows live ranges through a statement and into those that come next.
    fn forward(&mut self, code: &Code, index: usize) {
        self.after[index].insert_all(&unwritten(code, index, self.before[index].clone()));
        for next in self.liveness.flow.successors(index) {
            if self.before[next].insert_all(&self.after[index].and(self.liveness.live_in(next))) {
                self.queue(next);
            }
        }
    }

    /// Follows them through a statement and into those that come before it.
    fn backward(&mut self, code: &Code, index: usize) {
        let passing = self.after[index].and(self.liveness.live_in(index));
        self.before[index].insert_all(&unwritten(code, index, passing));
        for previous in self.liveness.flow.preceding(index) {
            if self.after[previous].insert_all(&self.before[index]) {
                self.queue(previous);
            }
        }
    }

    /// The first value that a statement reads and that has been reached.
    fn read_by(&self, code: &Code, index: usize) -> Option<Value> {
        code.statements[index]
            .operation
            .reads()
            .into_iter()
            .find(|value| self.before[index].contains(value.0))
    }

    fn reach(&mut self, index: usize, value: Value) {
        if self.after[index].insert(value.0) {
            self.queue(index);
        }
    }

    fn queue(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_pending[index], true) {
            self.pending.push_back(index);
        }
    }

    fn next(&mut self) -> Option<usize> {
        self.pending.pop_front().inspect(|&index| self.is_pending[index] = false)
    }

    fn rename(&self, code: &mut Code) {
        let mut written = vec![[false; 2]; code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            let vector = |value: Value| self.after[index].contains(value.0);
            statement
                .operation
                .for_each_write(&mut |value| written[value.index()][usize::from(vector(value))] = true);
        }
        let mut vectors: Vec<Value> = code.values().collect();
        for (index, written) in written.into_iter().enumerate() {
            match written {
                [false, true] => code.variables[index].class = Class::Vector,
                [true, true] => {
                    let scalar = &code.variables[index];
                    let name = format!("{}.v", scalar.name).into();
                    vectors[index] =
                        code.add_variable(Variable { name, class: Class::Vector, ..scalar.clone() });
                }
                _ => {}
            }
        }
        for (index, statement) in code.statements.iter_mut().enumerate() {
            let pick = |reached: &[BitSet], value: Value| {
                if reached[index].contains(value.0) { vectors[value.index()] } else { value }
            };
            statement.operation.map_reads(&mut |value| Operand::Value(pick(&self.before, value)));
            statement.operation.map_writes(&mut |value| pick(&self.after, value));
        }
    }
}

fn unwritten(code: &Code, index: usize, mut values: BitSet) -> BitSet {
    code.statements[index].operation.for_each_write(&mut |value| values.remove(value.0));
    values
}
