//! The loop that linear scan and graph colouring share: try to give every value a register, write
//! spill code for those that got none, and try again.
//!
//! It ends because each round sends at least one of the source's values to memory for good, and
//! the temporaries that replace it always fit.

use std::sync::Arc;

use super::code::{SOME_SLOT, copy_operands};
use super::steps::{Recorder, StepEvent};
use super::{
    Constraint, Distances, Interference, Interval, Liveness, LoopNest, OfferedRegister, Offers, SpillCost,
    StatementKind, StatementOperand, Term, ValueHome, Variable, VariableId, WorkingCode, WorkingStatement,
};

/// The code that one round worked on, and what its picture is drawn from.
#[derive(Debug, Default)]
pub struct Round {
    pub code: WorkingCode,
    /// Linear scan only, in order of their starts.
    pub(crate) intervals: Vec<Interval>,
    /// Graph colouring only: one for each node.
    pub(crate) costs: Vec<SpillCost>,
    /// Graph colouring only.
    pub(crate) graph: Interference,
    /// Farthest next use only.
    pub(crate) distances: Option<Arc<Distances>>,
}

/// What every allocator is given.
pub(super) struct AllocatorInput<'a> {
    pub code: &'a WorkingCode,
    pub liveness: &'a Liveness,
    pub nest: &'a LoopNest,
    pub offers: &'a Offers,
    /// For each value of `code`, the constant to make again in place of a reload.
    pub constants: &'a [Option<i32>],
}

/// One try at giving every value a register.
pub(super) struct Attempt<'a> {
    pub code: &'a WorkingCode,
    pub liveness: &'a Liveness,
    /// The registers that each value may take. The set is empty for one that is not competing.
    pub allowed: Vec<u64>,
    pub registers: Vec<Option<OfferedRegister>>,
    pub spilled: Vec<VariableId>,
}

type Assign = fn(&AllocatorInput, &mut Attempt, &mut Recorder) -> Round;

/// Returns the rounds, and the last one's code with a home for every value.
pub(super) fn allocate(
    input: &AllocatorInput,
    assign: Assign,
    recorder: &mut Recorder,
) -> (Vec<Round>, WorkingCode) {
    let mut rounds = Vec::new();
    let mut code = input.code.clone();
    let mut spilled = Vec::new();
    loop {
        recorder.round = rounds.len();
        let (constant, stored): (Vec<VariableId>, Vec<VariableId>) =
            spilled.iter().partition(|&&value| input.constant(value).is_some());
        let names = |values: Vec<VariableId>| values.into_iter().map(|value| code.name(value)).collect();
        let start = StepEvent::Start { spilled: names(stored), rematerialized: names(constant) };
        recorder.record(&code, None, start);

        let liveness = if rounds.is_empty() { input.liveness } else { &Liveness::new(&code) };
        let mut attempt = Attempt::new(&code, liveness, input.offers, recorder);
        let round = assign(input, &mut attempt, recorder);
        let mut next = code.without_statements();
        if attempt.spilled.is_empty() {
            for (variable, register) in next.variables.iter_mut().zip(attempt.registers) {
                variable.home = variable.home.or(register.map(ValueHome::Register));
            }
            next.statements.clone_from(&code.statements);
            rounds.push(Round { code, ..round });
            return (rounds, next);
        }
        spilled = attempt.spilled;
        write_spill_code(input, &code, liveness, &spilled, &mut next);
        rounds.push(Round { code, ..round });
        code = next;
    }
}

impl AllocatorInput<'_> {
    pub fn constant(&self, value: VariableId) -> Option<i32> {
        self.constants.get(value.index()).copied().flatten()
    }
}

impl<'a> Attempt<'a> {
    /// Starts by spilling the values that a call would destroy in any register.
    fn new(code: &'a WorkingCode, liveness: &'a Liveness, offers: &Offers, recorder: &mut Recorder) -> Self {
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
            statement.writes().for_each(|value| written[value] = true);
        }
        for (value, call) in code.values().zip(liveness.first_outlived(code, WorkingStatement::is_call)) {
            if !written[value] || code.in_slot(value) {
                continue;
            }
            attempt.allowed[value] = offers.allowed(code.variable(value).class, call.is_some());
            if !attempt.competes(value) {
                recorder.record(code, call, StepEvent::Clobbered { value: code.name(value) });
                attempt.spilled.push(value);
            }
        }
        attempt
    }

    pub fn competes(&self, value: VariableId) -> bool {
        self.allowed[value] != 0
    }
}

/// Fills `next` with `code`, in which each spilled value passes through a fresh temporary
/// wherever it has to be in a register.
fn write_spill_code(
    input: &AllocatorInput,
    code: &WorkingCode,
    liveness: &Liveness,
    spilled: &[VariableId],
    next: &mut WorkingCode,
) {
    let mut constants = vec![None; code.variables.len()];
    for &value in spilled {
        constants[value] = input.constant(value);
        if input.constant(value).is_none() {
            next.variables[value].home = Some(SOME_SLOT);
        }
    }
    let mut temporaries = vec![0; code.variables.len()];
    for value in code.variables.iter().filter_map(|variable| variable.carries) {
        temporaries[value] += 1;
    }
    let mut temporary = |next: &mut WorkingCode, value: VariableId| {
        temporaries[value] += 1;
        let name = format!("{}.{}", code.variable(value).name, temporaries[value]).into();
        next.add_variable(Variable { name, carries: Some(value), home: None, ..code.variable(value).clone() })
    };
    for (index, statement) in code.statements.iter().enumerate() {
        if statement.result().is_some_and(|to| constants[to].is_some()) {
            continue;
        }
        let copy = |to, from| WorkingStatement {
            kind: StatementKind::Copy,
            operands: copy_operands(to, from),
            ..*statement
        };
        let mut rewritten = statement.clone();
        for value in statement.distinct_reads() {
            let mut from = constants[value].map_or(Term::Value(value), Term::Constant);
            let is_away = next.in_slot(value) || from.value().is_none();
            let needs_temporary = match statement.as_copy() {
                Some((to, _)) => next.in_slot(value) && !is_direct(next, value, Some(to)),
                None => is_away && statement.reads_in_register(value),
            };
            if needs_temporary {
                let to = temporary(next, value);
                next.statements.push(copy(to, from));
                from = Term::Value(to);
            }
            rewritten.map_reads(|read| if read == value { from } else { Term::Value(read) });
        }
        let mut store = None;
        if let Some(to) = rewritten.result()
            && next.in_slot(to)
        {
            let needs_temporary = match rewritten.as_copy() {
                Some((_, from)) => !is_direct(next, to, from.value()),
                None => rewritten.operands.contains(&StatementOperand::Write(to, Constraint::Register)),
            };
            if needs_temporary {
                let from = temporary(next, to);
                rewritten.map_writes(|_| from);
                if liveness.is_live_out(index, to) {
                    store = Some(copy(to, Term::Value(from)));
                }
            }
        }
        next.statements.push(rewritten);
        next.statements.extend(store);
    }
}

/// Whether a copy between a value in a slot and `other` is a plain store or reload already.
fn is_direct(code: &WorkingCode, in_slot: VariableId, other: Option<VariableId>) -> bool {
    other.is_some_and(|other| {
        !code.in_slot(other) && code.variable(other).class == code.variable(in_slot).class
    })
}
