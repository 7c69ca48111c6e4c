//! Farthest next use: Belady's rule (1966), applied to registers.
//!
//! One walk over the code keeps a table of what each register holds. A value that is read is
//! brought in, and the one whose next read is farthest makes room. It is stored only if it is
//! dirty. So, unlike in the other allocators, a value can move in and out many times.
//!
//! The first path to reach a label fixes the table there, and other paths are made to match it.
//! The invariant is that a live value which is absent from the table, or clean, is in its slot.

mod distances;
mod edges;

use std::cmp::Reverse;
use std::sync::Arc;

pub(crate) use self::distances::Distances;
use super::code::{SOME_SLOT, copy_operands};
use super::registers::{hints, pick};
use super::rounds::{AllocatorInput, Round};
use super::steps::{
    Candidate, Distance, Eviction, NamedValue, Recorder, RegisterTable, Resident, Score, StepEvent,
};
use super::{
    OfferedRegister, SourcePoint, StatementKind, StatementOperands, Term, ValueClass, ValueHome, Variable,
    VariableId, WorkingCode, WorkingStatement,
};

pub(super) fn allocate(
    input: &AllocatorInput,
    distances: &Arc<Distances>,
    recorder: &mut Recorder,
) -> (Vec<Round>, WorkingCode) {
    // Storing a value before a loop pays only if the loop evicts it, which a trial walk finds out.
    let mut trial = recorder.clone();
    let mut code = walk(input, distances, None, &mut trial);
    if trial.steps.iter().any(|step| matches!(step.event, StepEvent::Clean { .. })) {
        let mut evictions = vec![Vec::new(); input.code.variables.len()];
        for step in &trial.steps {
            if let StepEvent::Evict { value, .. } = &step.event {
                evictions[value.id].extend(step.statement);
            }
        }
        code = walk(input, distances, Some(&evictions), recorder);
    } else {
        *recorder = trial;
    }
    let round = Round { code: input.code.clone(), distances: Some(distances.clone()), ..Round::default() };
    (vec![round], code)
}

fn walk(
    input: &AllocatorInput,
    distances: &Distances,
    evictions: Option<&[Vec<usize>]>,
    recorder: &mut Recorder,
) -> WorkingCode {
    let code = input.code;
    let mut walk = NextUseWalk {
        input,
        recorder,
        distances,
        evictions,
        hints: hints(code, input.offers),
        calls: input.liveness.first_outlived(code, WorkingStatement::is_call),
        table: Vec::new(),
        expected: vec![None; code.statements.len()],
        output: WorkingCode { labels: code.labels.clone(), ..WorkingCode::default() },
        copies: vec![Vec::new(); code.variables.len()],
        at: 0,
        has_read: false,
        origin: SourcePoint::With(0),
    };
    walk.record(StepEvent::Start { spilled: Vec::new(), rematerialized: Vec::new() });
    // Statements are written in the order of the walk, and then put back in that of the source.
    let mut pieces = vec![0..0; code.statements.len()];
    let mut detours = Vec::new();
    for &index in input.nest.order() {
        let start = walk.output.statements.len();
        walk.statement(index, &mut detours);
        pieces[index] = start..walk.output.statements.len();
    }
    let statements =
        pieces.into_iter().flatten().map(|at| walk.output.statements[at].clone()).chain(detours).collect();
    WorkingCode { statements, ..walk.output }
}

struct NextUseWalk<'a, 'b> {
    input: &'a AllocatorInput<'a>,
    recorder: &'a mut Recorder<'b>,
    distances: &'a Distances,
    /// For each value, the statements at which a trial walk evicted it.
    evictions: Option<&'a [Vec<usize>]>,
    /// The register that each value had last. Going back to it saves moves where paths meet.
    hints: Vec<Option<u8>>,
    calls: Vec<Option<usize>>,
    table: Vec<Resident>,
    /// The table on entry to each statement, once some path has reached it.
    expected: Vec<Option<Vec<Resident>>>,
    /// Has one variable for each home that a value of the source ever has.
    output: WorkingCode,
    /// By value of the source, those variables.
    copies: Vec<Vec<VariableId>>,
    at: usize,
    /// Whether the current statement has read its operands, so that distances count from after it.
    has_read: bool,
    origin: SourcePoint,
}

impl NextUseWalk<'_, '_> {
    fn statement(&mut self, index: usize, detours: &mut Vec<WorkingStatement>) {
        let (code, flow) = (self.input.code, &self.input.liveness.flow);
        (self.at, self.has_read, self.origin) = (index, false, SourcePoint::With(index));
        self.table = self.expected[index].clone().unwrap_or_default();
        let mut statement = code.statements[index].clone();
        match statement.kind {
            StatementKind::Entry => self.enter(&mut statement),
            StatementKind::Label(_) | StatementKind::Jump(_) => {}
            _ => self.execute(&mut statement),
        }
        self.has_read = true;
        match (&mut statement.kind, flow.target(index)) {
            (StatementKind::Jump(_), Some(target)) => self.leave_for(target),
            (StatementKind::Branch(label), Some(target)) => self.branch(label, target, detours),
            _ => {}
        }
        self.emit(statement.kind, statement.operands);
        if statement.kind.falls_through() {
            self.origin = SourcePoint::FallingFrom(index);
            self.leave_for(index + 1);
        }
    }

    /// The inputs that are read soonest get the registers; the rest go straight to their slots.
    fn enter(&mut self, statement: &mut WorkingStatement) {
        self.has_read = true;
        let mut inputs: Vec<VariableId> = self.input.liveness.live_out(0).iter().collect();
        for class in ValueClass::ALL {
            let in_class = |value: &VariableId| self.input.code.variable(*value).class == class;
            let mut rivals: Vec<VariableId> = inputs.iter().copied().filter(in_class).collect();
            while rivals.len() > self.input.offers.of(class).numbers.len() {
                let victim = self.choose(rivals[rivals.len() - 1], &rivals);
                rivals.retain(|&value| value != victim);
                inputs.retain(|&value| value != victim);
            }
        }
        inputs.sort_by_key(|&value| self.hints[value].is_none());
        for value in inputs {
            let register = self.make_room(value, None, &[]);
            self.define(value, register, Vec::new());
        }
        statement.map_writes(|value| self.operand(value).value().unwrap_or(value));
    }

    fn execute(&mut self, statement: &mut WorkingStatement) {
        let (code, result) = (self.input.code, statement.result());
        let mut pinned = statement.distinct_reads();
        pinned.retain(|value| statement.reads_in_register(*value));
        for &value in &pinned {
            self.bring_in(value, &pinned);
        }
        // A copy costs nothing if it stays in the register that it comes from.
        let source =
            statement.as_copy().and_then(|(_, from)| from.value()).or(statement.tie().map(|(_, from)| from));
        let copied = source.and_then(|from| self.entry(from));
        statement.map_reads(|value| self.operand(value));
        self.has_read = true;

        let (liveness, at) = (self.input.liveness, self.at);
        let dead = self
            .table
            .extract_if(.., |entry| !liveness.is_live_out(at, entry.value) || Some(entry.value) == result);
        let freed =
            dead.filter(|entry| Some(entry.value) != result).map(|entry| code.name(entry.value)).collect();
        for entry in self.table.clone() {
            if self.input.offers.destroys(statement, entry.register) {
                self.evict(
                    entry.value,
                    if statement.is_call() { Eviction::Call } else { Eviction::Instruction },
                );
            }
        }
        let Some(value) = result else { return self.record(StepEvent::Execute { result: None, freed }) };
        let register = self.make_room(value, copied.map(|entry| entry.register.index), &[]);
        self.define(value, register, freed);
        statement.map_writes(|_| self.copy_of(value, ValueHome::Register(register)));
    }

    fn define(&mut self, value: VariableId, register: OfferedRegister, freed: Vec<NamedValue>) {
        self.table.push(Resident { register, value, dirty: self.input.constant(value).is_none() });
        let result = Some((self.input.code.name(value), self.input.offers.name(register)));
        self.record(StepEvent::Execute { result, freed });
    }

    fn bring_in(&mut self, value: VariableId, pinned: &[VariableId]) {
        if self.entry(value).is_some() {
            return;
        }
        let register = self.make_room(value, None, pinned);
        self.reload(value, register);
        self.table.push(Resident { register, value, dirty: false });
        let (constant, register) = (self.input.constant(value), self.input.offers.name(register));
        self.record(StepEvent::Reload { value: self.input.code.name(value), register, constant });
    }

    /// A free register for a value, if need be by evicting one that is not pinned.
    fn make_room(&mut self, value: VariableId, hint: Option<u8>, pinned: &[VariableId]) -> OfferedRegister {
        let (class, offers) = (self.input.code.variable(value).class, self.input.offers);
        let hint = hint.or(self.hints[value]);
        loop {
            let in_class = self.table.iter().filter(|entry| entry.register.class == class);
            let free = in_class
                .clone()
                .fold(offers.allowed(class, false), |free, entry| free & !(1 << entry.register.index));
            let preferred = free & offers.allowed(class, self.calls[value].is_some());
            if let Some(register) = pick(class, preferred, hint).or(pick(class, free, hint)) {
                self.hints[value] = Some(register.index);
                return register;
            }
            let rivals: Vec<VariableId> =
                in_class.map(|entry| entry.value).filter(|rival| !pinned.contains(rival)).collect();
            let victim = self.choose(value, &rivals);
            self.evict(victim, Eviction::Victim);
        }
    }

    /// Between equally distant values a clean one goes, since that costs no store.
    fn choose(&mut self, needy: VariableId, rivals: &[VariableId]) -> VariableId {
        let code = self.input.code;
        let is_dirty = |value| self.entry(value).is_some_and(|entry| entry.dirty);
        let mut rivals: Vec<_> =
            rivals.iter().map(|&value| (self.distance(value), is_dirty(value), value)).collect();
        rivals.sort_by_key(|&(distance, dirty, _)| (Reverse(distance), dirty));
        let candidate = |&(distance, _, value): &(Option<Distance>, bool, VariableId)| Candidate {
            value: code.name(value),
            score: Score::NextUse { distance: distance.unwrap_or_default() },
        };
        let candidates = rivals.iter().map(candidate).collect();
        let victim = self.recorder.choose(code, Some(self.at), Some(needy), candidates);
        self.attach_table();
        victim.expect("`check_enough` leaves a register that the statement does not read")
    }

    fn evict(&mut self, value: VariableId, cause: Eviction) {
        let Some(entry) = self.entry(value) else { return };
        if entry.dirty {
            self.store(entry);
        }
        self.table.retain(|other| other.value != value);
        let register = self.input.offers.name(entry.register);
        let value = self.input.code.name(value);
        self.record(StepEvent::Evict { value, register, cause, stored: entry.dirty });
    }

    fn store(&mut self, entry: Resident) {
        let from = Term::Value(self.copy_of(entry.value, ValueHome::Register(entry.register)));
        let to = self.copy_of(entry.value, SOME_SLOT);
        self.emit(StatementKind::Copy, copy_operands(to, from));
    }

    fn reload(&mut self, value: VariableId, register: OfferedRegister) {
        let (to, from) = (self.copy_of(value, ValueHome::Register(register)), self.operand(value));
        self.emit(StatementKind::Copy, copy_operands(to, from));
    }

    /// Where a value can be read from right now.
    fn operand(&mut self, value: VariableId) -> Term {
        match (self.entry(value), self.input.constant(value)) {
            (Some(entry), _) => Term::Value(self.copy_of(value, ValueHome::Register(entry.register))),
            (None, Some(constant)) => Term::Constant(constant),
            (None, None) => Term::Value(self.copy_of(value, SOME_SLOT)),
        }
    }

    fn copy_of(&mut self, value: VariableId, home: ValueHome) -> VariableId {
        let (copies, home) = (&mut self.copies[value], Some(home));
        copies.iter().copied().find(|&copy| self.output.variable(copy).home == home).unwrap_or_else(|| {
            let copy = self.output.add_variable(Variable { home, ..self.input.code.variable(value).clone() });
            copies.push(copy);
            copy
        })
    }

    fn entry(&self, value: VariableId) -> Option<Resident> {
        self.table.iter().copied().find(|entry| entry.value == value)
    }

    fn set_dirty(&mut self, value: VariableId, dirty: bool) {
        self.table.iter_mut().filter(|entry| entry.value == value).for_each(|entry| entry.dirty = dirty);
    }

    fn distance(&self, value: VariableId) -> Option<Distance> {
        self.distances.at(self.at, self.has_read, value)
    }

    fn emit(&mut self, kind: StatementKind, operands: StatementOperands) {
        let line = self.input.code.statements[self.at].line;
        self.output.statements.push(WorkingStatement { kind, operands, line, origin: self.origin });
    }

    fn record(&mut self, event: StepEvent) {
        self.recorder.record(self.input.code, Some(self.at), event);
        self.attach_table();
    }

    fn attach_table(&mut self) {
        if let Some(step) = self.recorder.steps.last_mut() {
            step.table = Some(RegisterTable { entries: self.table.clone(), has_read: self.has_read });
        }
    }
}
