//! The loop that linear scan and graph colouring share: try to give every value a register, write
//! spill code for those that got none, and try again.
//!
//! It ends because each round sends at least one of the source's values to memory for good, and
//! the temporaries that replace it always fit.

use std::sync::Arc;

use super::code::{Code, Home, Operand, Operation, Register, Statement, Value, Variable};
use super::coloring::Cost;
use super::interference::Interference;
use super::linear_scan::Interval;
use super::liveness::Liveness;
use super::nest::Nest;
use super::next_use::Distances;
use super::registers::Banks;
use super::steps::{Event, Recorder};

/// The code that one round worked on, and what its picture is drawn from.
#[derive(Debug, Default)]
pub struct Round {
    pub code: Code,
    /// Linear scan only, in order of their starts.
    pub(super) intervals: Vec<Interval>,
    /// Graph colouring only: one for each node.
    pub(super) costs: Vec<Cost>,
    /// Graph colouring only.
    pub(super) graph: Interference,
    /// Farthest next use only.
    pub(super) distances: Option<Arc<Distances>>,
}

/// What every allocator is given.
pub(super) struct Problem<'a> {
    pub code: &'a Code,
    pub liveness: &'a Liveness,
    pub nest: &'a Nest,
    pub banks: &'a Banks,
    /// For each value of `code`, the constant to make again in place of a reload.
    pub constants: &'a [Option<i32>],
}

/// One try at giving every value a register.
pub(super) struct Attempt<'a> {
    pub code: &'a Code,
    pub liveness: &'a Liveness,
    /// The registers that each value may take. The set is empty for one that is not competing.
    pub allowed: Vec<u64>,
    pub registers: Vec<Option<Register>>,
    pub spilled: Vec<Value>,
}

type Assign = fn(&Problem, &mut Attempt, &mut Recorder) -> Round;

/// Returns the rounds, and the last one's code with a home for every value.
pub(super) fn allocate(problem: &Problem, assign: Assign, recorder: &mut Recorder) -> (Vec<Round>, Code) {
    let mut rounds = Vec::new();
    let mut code = problem.code.clone();
    let mut spilled = Vec::new();
    loop {
        recorder.round = rounds.len();
        let (constant, stored): (Vec<Value>, Vec<Value>) =
            spilled.iter().partition(|&&value| problem.constant(value).is_some());
        let names = |values: Vec<Value>| values.into_iter().map(|value| code.name(value)).collect();
        recorder.record(
            &code,
            None,
            Event::Start { spilled: names(stored), rematerialized: names(constant) },
        );

        let liveness = if rounds.is_empty() { problem.liveness } else { &Liveness::new(&code) };
        let mut attempt = Attempt::new(&code, liveness, problem.banks, recorder);
        let round = assign(problem, &mut attempt, recorder);
        let mut next =
            Code { statements: Vec::new(), variables: code.variables.clone(), labels: code.labels.clone() };
        if attempt.spilled.is_empty() {
            for (variable, register) in next.variables.iter_mut().zip(attempt.registers) {
                variable.home = variable.home.or(register.map(Home::Register));
            }
            next.statements.clone_from(&code.statements);
            rounds.push(Round { code, ..round });
            return (rounds, next);
        }
        spilled = attempt.spilled;
        write_spill_code(problem, &code, liveness, &spilled, &mut next);
        rounds.push(Round { code: std::mem::replace(&mut code, next), ..round });
    }
}

impl Problem<'_> {
    pub fn constant(&self, value: Value) -> Option<i32> {
        self.constants.get(value.index()).copied().flatten()
    }
}

impl<'a> Attempt<'a> {
    /// Starts by spilling the values that a call would destroy in any register.
    fn new(code: &'a Code, liveness: &'a Liveness, banks: &Banks, recorder: &mut Recorder) -> Self {
        let count = code.variables.len();
        let mut attempt = Self {
            code,
            liveness,
            allowed: vec![0; count],
            registers: vec![None; count],
            spilled: Vec::new(),
        };
        let mut written = vec![false; count];
        for statement in &code.statements {
            statement.operation.for_each_write(&mut |value| written[value.index()] = true);
        }
        for (value, call) in code.values().zip(liveness.first_outlived(code, Operation::is_call)) {
            if !written[value.index()] || code.in_slot(value) {
                continue;
            }
            attempt.allowed[value.index()] = banks.allowed(code.variable(value).class, call.is_some());
            if !attempt.competes(value) {
                recorder.record(code, call, Event::Clobbered { value: code.name(value) });
                attempt.spilled.push(value);
            }
        }
        attempt
    }

    pub fn competes(&self, value: Value) -> bool {
        self.allowed[value.index()] != 0
    }
}

/// Fills `next` with `code`, in which each spilled value passes through a fresh temporary
/// wherever it has to be in a register.
fn write_spill_code(problem: &Problem, code: &Code, liveness: &Liveness, spilled: &[Value], next: &mut Code) {
    let mut constants = vec![None; code.variables.len()];
    for &value in spilled {
        constants[value.index()] = problem.constant(value);
        next.variables[value.index()].home = problem.constant(value).is_none().then_some(Home::Slot(0));
    }
    let mut temporaries = vec![0; code.variables.len()];
    code.variables
        .iter()
        .filter_map(|variable| variable.carries)
        .for_each(|value| temporaries[value.index()] += 1);
    let mut temporary = |next: &mut Code, value: Value| {
        temporaries[value.index()] += 1;
        let name = format!("{}.{}", code.variable(value).name, temporaries[value.index()]).into();
        next.add_variable(Variable { name, carries: Some(value), home: None, ..code.variable(value).clone() })
    };
    for (index, statement) in code.statements.iter().enumerate() {
        let beside = |operation| Statement { operation, ..*statement };
        let mut operation = statement.operation.clone();
        if operation.result().is_some_and(|to| constants[to.index()].is_some()) {
            continue;
        }
        for value in operation.reads() {
            let from = constants[value.index()].map_or(Operand::Value(value), Operand::Constant);
            let needs_register = match operation {
                Operation::Copy { to, .. } => next.in_slot(value) && !is_direct(next, value, Some(to)),
                _ => operation.computes() && (next.in_slot(value) || from.value().is_none()),
            };
            let mut replacement = from;
            if needs_register {
                let to = temporary(next, value);
                next.statements.push(beside(Operation::Copy { to, from }));
                replacement = Operand::Value(to);
            }
            operation.map_reads(&mut |read| if read == value { replacement } else { Operand::Value(read) });
        }
        let stored = operation.result().filter(|&to| match operation {
            Operation::Copy { from, .. } => next.in_slot(to) && !is_direct(next, to, from.value()),
            _ => next.in_slot(to) && operation.computes(),
        });
        let store = stored.and_then(|to| {
            let from = temporary(next, to);
            operation.map_writes(&mut |_| from);
            liveness.is_live_out(index, to).then_some(Operation::Copy { to, from: Operand::Value(from) })
        });
        next.statements.push(beside(operation));
        next.statements.extend(store.map(beside));
    }
}

/// Whether a copy between a value in a slot and `other` is a plain store or reload already.
fn is_direct(code: &Code, in_slot: Value, other: Option<Value>) -> bool {
    other.is_some_and(|other| {
        !code.in_slot(other) && code.variable(other).class == code.variable(in_slot).class
    })
}
