//! Farthest next use: Belady's rule (1966), applied to registers.
//!
//! One walk over the code keeps a table of what each register holds. A value that is read is
//! brought in, and the one whose next read is farthest makes room. It is stored only if it is
//! dirty. So, unlike in the other two allocators, a value can move in and out many times.
//!
//! The first path to reach a label fixes the table there, and other paths are made to match it.
//! The invariant is that a live value which is absent from the table, or clean, is in its slot.

mod distances;
mod edges;

use std::cmp::Reverse;
use std::sync::Arc;

pub(super) use self::distances::Distances;
use super::code::{Class, Code, Home, Operand, Operation, Origin, Register, Statement, Value, Variable};
use super::registers::{hints, pick};
use super::rounds::{Problem, Round};
use super::steps::{Candidate, Distance, Entry, Event, Eviction, Name, Recorder, Score, Table};

pub(super) fn allocate(
    problem: &Problem,
    distances: &Arc<Distances>,
    recorder: &mut Recorder,
) -> (Vec<Round>, Code) {
    // Storing a value before a loop pays only if the loop evicts it, which a trial walk finds out.
    let mut trial = recorder.clone();
    let mut code = walk(problem, distances, None, &mut trial);
    if trial.steps.iter().any(|step| matches!(step.event, Event::Clean { .. })) {
        let mut evictions = vec![Vec::new(); problem.code.variables.len()];
        for step in &trial.steps {
            if let Event::Evict { value, .. } = &step.event {
                evictions[value.id as usize].extend(step.statement);
            }
        }
        code = walk(problem, distances, Some(&evictions), recorder);
    } else {
        *recorder = trial;
    }
    let round = Round { code: problem.code.clone(), distances: Some(distances.clone()), ..Round::default() };
    (vec![round], code)
}

fn walk(
    problem: &Problem,
    distances: &Distances,
    evictions: Option<&[Vec<usize>]>,
    recorder: &mut Recorder,
) -> Code {
    let code = problem.code;
    let mut walk = Walk {
        problem,
        recorder,
        distances,
        evictions,
        hints: hints(code, problem.banks),
        calls: problem.liveness.first_outlived(code, Operation::is_call),
        table: Vec::new(),
        expected: vec![None; code.statements.len()],
        output: Code { labels: code.labels.clone(), ..Code::default() },
        copies: vec![Vec::new(); code.variables.len()],
        at: 0,
        past: false,
        origin: Origin::With(0),
    };
    walk.record(Event::Start { spilled: Vec::new(), rematerialized: Vec::new() });
    // Statements are written in the order of the walk, and then put back in that of the source.
    let mut pieces = vec![0..0; code.statements.len()];
    let mut detours = Vec::new();
    for &index in problem.nest.order() {
        let start = walk.output.statements.len();
        walk.statement(index, &mut detours);
        pieces[index] = start..walk.output.statements.len();
    }
    let statements =
        pieces.into_iter().flatten().map(|at| walk.output.statements[at].clone()).chain(detours).collect();
    Code { statements, ..walk.output }
}

struct Walk<'a, 'b> {
    problem: &'a Problem<'a>,
    recorder: &'a mut Recorder<'b>,
    distances: &'a Distances,
    /// For each value, the statements at which a trial walk evicted it.
    evictions: Option<&'a [Vec<usize>]>,
    /// The register that each value had last. Going back to it saves moves where paths meet.
    hints: Vec<Option<u8>>,
    calls: Vec<Option<usize>>,
    table: Vec<Entry>,
    /// The table on entry to each statement, once some path has reached it.
    expected: Vec<Option<Vec<Entry>>>,
    /// Has one variable for each home that a value of the source ever has.
    output: Code,
    /// By value of the source, those variables.
    copies: Vec<Vec<Value>>,
    at: usize,
    /// Whether the current statement has read its operands, so that distances count from after it.
    past: bool,
    origin: Origin,
}

impl Walk<'_, '_> {
    fn statement(&mut self, index: usize, detours: &mut Vec<Statement>) {
        let (code, flow) = (self.problem.code, &self.problem.liveness.flow);
        (self.at, self.past, self.origin) = (index, false, Origin::With(index));
        self.table = self.expected[index].clone().unwrap_or_default();
        let mut operation = code.statements[index].operation.clone();
        match operation {
            Operation::Enter(_) => self.enter(&mut operation),
            Operation::Label(_) | Operation::Jump(_) => {}
            _ => self.execute(&mut operation),
        }
        self.past = true;
        match (&mut operation, flow.target(index)) {
            (Operation::Jump(_), Some(target)) => self.leave_for(target),
            (Operation::Branch { target: label, .. }, Some(target)) => self.branch(label, target, detours),
            _ => {}
        }
        let falls_through = operation.falls_through();
        self.emit(operation);
        if falls_through {
            self.origin = Origin::FallingFrom(index);
            self.leave_for(index + 1);
        }
    }

    /// The inputs that are read soonest get the registers; the rest go straight to their slots.
    fn enter(&mut self, operation: &mut Operation) {
        self.past = true;
        let mut inputs: Vec<Value> = self.problem.liveness.live_out(0).iter().map(Value).collect();
        for class in Class::ALL {
            let in_class = |value: &Value| self.problem.code.variable(*value).class == class;
            let mut rivals: Vec<Value> = inputs.iter().copied().filter(in_class).collect();
            while rivals.len() > self.problem.banks.of(class).numbers.len() {
                let victim = self.choose(rivals[rivals.len() - 1], &rivals);
                rivals.retain(|&value| value != victim);
                inputs.retain(|&value| value != victim);
            }
        }
        inputs.sort_by_key(|value| self.hints[value.index()].is_none());
        for value in inputs {
            let register = self.make_room(value, None, &[]);
            self.define(value, register, Vec::new());
        }
        operation.map_writes(&mut |value| self.operand(value).value().unwrap_or(value));
    }

    fn execute(&mut self, operation: &mut Operation) {
        let (code, reads, result) = (self.problem.code, operation.reads(), operation.result());
        if operation.computes() {
            for &value in &reads {
                self.bring_in(value, &reads);
            }
        }
        let hint = reads.first().and_then(|&value| self.entry(value)).map(|entry| entry.register.index);
        operation.map_reads(&mut |value| self.operand(value));
        self.past = true;

        let (liveness, at) = (self.problem.liveness, self.at);
        let dead = self
            .table
            .extract_if(.., |entry| !liveness.is_live_out(at, entry.value) || Some(entry.value) == result);
        let freed =
            dead.filter(|entry| Some(entry.value) != result).map(|entry| code.name(entry.value)).collect();
        if operation.is_call() {
            for entry in self.table.clone() {
                if usize::from(entry.register.index) < self.problem.banks.of(entry.register.class).volatile {
                    self.evict(entry.value, Eviction::Call);
                }
            }
        }
        let Some(value) = result else { return self.record(Event::Execute { result: None, freed }) };
        let register =
            self.make_room(value, hint.filter(|_| matches!(operation, Operation::Copy { .. })), &[]);
        self.define(value, register, freed);
        operation.map_writes(&mut |_| self.copy_of(value, Home::Register(register)));
    }

    fn define(&mut self, value: Value, register: Register, freed: Vec<Name>) {
        self.table.push(Entry { register, value, dirty: self.problem.constant(value).is_none() });
        let result = Some((self.problem.code.name(value), self.problem.banks.name(register)));
        self.record(Event::Execute { result, freed });
    }

    fn bring_in(&mut self, value: Value, pinned: &[Value]) {
        if self.entry(value).is_some() {
            return;
        }
        let register = self.make_room(value, None, pinned);
        self.reload(value, register);
        self.table.push(Entry { register, value, dirty: false });
        let (constant, register) = (self.problem.constant(value), self.problem.banks.name(register));
        self.record(Event::Reload { value: self.problem.code.name(value), register, constant });
    }

    /// A free register for a value, if need be by evicting one that is not pinned.
    fn make_room(&mut self, value: Value, hint: Option<u8>, pinned: &[Value]) -> Register {
        let (class, banks) = (self.problem.code.variable(value).class, self.problem.banks);
        let hint = hint.or(self.hints[value.index()]);
        loop {
            let in_class = self.table.iter().filter(|entry| entry.register.class == class);
            let free = in_class
                .clone()
                .fold(banks.allowed(class, false), |free, entry| free & !(1 << entry.register.index));
            let preferred = free & banks.allowed(class, self.calls[value.index()].is_some());
            if let Some(register) = pick(class, preferred, hint).or(pick(class, free, hint)) {
                self.hints[value.index()] = Some(register.index);
                return register;
            }
            let rivals: Vec<Value> =
                in_class.map(|entry| entry.value).filter(|rival| !pinned.contains(rival)).collect();
            let victim = self.choose(value, &rivals);
            self.evict(victim, Eviction::Victim);
        }
    }

    /// Between equally distant values a clean one goes, since that costs no store.
    fn choose(&mut self, needy: Value, rivals: &[Value]) -> Value {
        let code = self.problem.code;
        let is_dirty = |value| self.entry(value).is_some_and(|entry| entry.dirty);
        let mut rivals: Vec<_> =
            rivals.iter().map(|&value| (self.distance(value), is_dirty(value), value)).collect();
        rivals.sort_by_key(|&(distance, dirty, _)| (Reverse(distance), dirty));
        let candidate = |&(distance, _, value): &(Option<Distance>, bool, Value)| Candidate {
            value: code.name(value),
            score: Score::NextUse { distance: distance.unwrap_or_default() },
        };
        let candidates = rivals.iter().map(candidate).collect();
        let victim = self.recorder.choose(code, Some(self.at), Some(needy), candidates);
        self.attach_table();
        victim.expect("`check_enough` leaves a register that the statement does not read")
    }

    fn evict(&mut self, value: Value, cause: Eviction) {
        let Some(entry) = self.entry(value) else { return };
        if entry.dirty {
            self.store(entry);
        }
        self.table.retain(|other| other.value != value);
        let register = self.problem.banks.name(entry.register);
        self.record(Event::Evict {
            value: self.problem.code.name(value),
            register,
            cause,
            stored: entry.dirty,
        });
    }

    fn store(&mut self, entry: Entry) {
        let from = Operand::Value(self.copy_of(entry.value, Home::Register(entry.register)));
        let to = self.copy_of(entry.value, Home::Slot(0));
        self.emit(Operation::Copy { to, from });
    }

    fn reload(&mut self, value: Value, register: Register) {
        let (to, from) = (self.copy_of(value, Home::Register(register)), self.operand(value));
        self.emit(Operation::Copy { to, from });
    }

    /// Where a value can be read from right now.
    fn operand(&mut self, value: Value) -> Operand {
        match (self.entry(value), self.problem.constant(value)) {
            (Some(entry), _) => Operand::Value(self.copy_of(value, Home::Register(entry.register))),
            (None, Some(constant)) => Operand::Constant(constant),
            (None, None) => Operand::Value(self.copy_of(value, Home::Slot(0))),
        }
    }

    fn copy_of(&mut self, value: Value, home: Home) -> Value {
        let (copies, home) = (&mut self.copies[value.index()], Some(home));
        copies.iter().copied().find(|&copy| self.output.variable(copy).home == home).unwrap_or_else(|| {
            let copy =
                self.output.add_variable(Variable { home, ..self.problem.code.variable(value).clone() });
            copies.push(copy);
            copy
        })
    }

    fn entry(&self, value: Value) -> Option<Entry> {
        self.table.iter().copied().find(|entry| entry.value == value)
    }

    fn set_dirty(&mut self, value: Value, dirty: bool) {
        self.table.iter_mut().filter(|entry| entry.value == value).for_each(|entry| entry.dirty = dirty);
    }

    fn distance(&self, value: Value) -> Option<Distance> {
        self.distances.at(self.at, self.past, value)
    }

    fn emit(&mut self, operation: Operation) {
        let line = self.problem.code.statements[self.at].line;
        self.output.statements.push(Statement { operation, line, origin: self.origin });
    }

    fn record(&mut self, event: Event) {
        self.recorder.record(self.problem.code, Some(self.at), event);
        self.attach_table();
    }

    fn attach_table(&mut self) {
        if let Some(step) = self.recorder.steps.last_mut() {
            step.table = Some(Table { entries: self.table.clone(), past: self.past });
        }
    }
}
