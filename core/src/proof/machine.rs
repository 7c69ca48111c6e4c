//! The machine's state, and what each op does to it. [`events`](super::events) runs the two sides
//! through a block.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::events::{Event, Observation};
use super::exits::Departure;
use super::lanes::{ACTIVE, INACTIVE, Parts, Reach};
use super::model::{Cell, Side};
use super::op::{Lanes, Op, Operator, Temp};
use super::order::Order;
use super::probes::Touched;
use super::program::{Program, Step};
use super::record::{Change, Fault, FaultKind, Journal, Role};
use super::state::{Location, Locations, State, Storage};
use super::tracking::Recorder;
use super::value::{Node, Value, Values};

/// One side's place in the current block.
#[derive(Default)]
pub(super) struct Cursor {
    pub step: usize,
    pub end: usize,
    /// One entry for each op of the current step that has run.
    pub temps: Vec<Parts>,
    pub observed: Vec<Observation>,
    /// As in [`Op::Symmetric`].
    pub symmetric: Option<([u8; 2], u8)>,
    /// The spill memory that each load of the current step has read.
    pub loads: Vec<(Temp, Location)>,
    pub waiting: Option<Event>,
    /// The last event, and whether the other side had it too.
    pub event: (u32, bool),
    pub results: u32,
    pub restores_left: u32,
}

pub struct Machine {
    pub program: Rc<Program>,
    pub locations: Locations,
    pub values: Values,
    pub state: State,
    pub initial: State,
    pub faults: Vec<Fault>,
    pub journal: Journal,
    pub(super) recorder: Option<Box<Recorder>>,
    pub block: usize,
    pub rank: u32,
    /// The instructions run so far, on all walks.
    pub work: usize,
    pub(super) cursors: [Cursor; 2],
    /// Vectors whose inactive part has been written, on any walk.
    pub(super) disturbed: Vec<Location>,
    /// An instruction of this block had no partner, so the order of accesses proves nothing.
    pub(super) derailed: bool,
    /// The early exits of this block that have been passed.
    pub(super) departures: Vec<Departure>,
    /// Spill code's memory that lies outside the frame, and lasts only while the stack pointer covers it.
    pub(super) pushed: Vec<Location>,
    pub(super) touched: Touched,
    /// The before function's, as of the last event.
    pub(super) program_stack_pointer: Value,
    twin_inputs: FxHashMap<(u32, usize), Value>,
    pub(super) events: u32,
    /// The results so far of the last event that both sides had.
    pub(super) results: Vec<Value>,
}

impl Machine {
    pub fn new(program: Rc<Program>, locations: Locations) -> Self {
        let mut machine = Machine {
            values: Values::new(program.convention.word_bytes),
            locations,
            program,
            work: 0,
            state: State::default(),
            initial: State::default(),
            faults: Vec::new(),
            journal: Journal::default(),
            recorder: None,
            block: 0,
            rank: 0,
            cursors: Default::default(),
            disturbed: Vec::new(),
            derailed: false,
            departures: Vec::new(),
            pushed: Vec::new(),
            touched: Touched::default(),
            program_stack_pointer: Value::UNDEFINED,
            twin_inputs: FxHashMap::default(),
            events: 0,
            results: Vec::new(),
        };
        machine.values.vector_registers =
            machine.program.convention.vector_area.map_or(0, |area| area.registers);
        machine.restart();
        machine
    }

    /// Goes back to the function's entry, keeping only the numbering of locations.
    pub fn restart(&mut self) {
        self.values.clear();
        self.faults.clear();
        self.restart_recording();
        self.events = 0;
        self.initial = self.entry_state();
        self.state = self.initial.clone();
    }

    pub fn enter(&mut self, block: usize, rank: u32) {
        let program = Rc::clone(&self.program);
        let code = &program.blocks[block];
        (self.block, self.rank, self.derailed) = (block, rank, code.order != Order::Kept);
        self.twin_inputs.clear();
        self.departures.clear();
        self.program_stack_pointer =
            program.stack_pointers.map(|[before, _]| self.state.get(before)).unwrap_or_default();
        self.work += 4;
        for locations in program.set_by_unwinder.iter().filter(|_| code.is_landing_pad) {
            let passed = self.values.fresh(Node::Thrown, rank, true);
            locations.iter().for_each(|&location| self.state.set(location, passed));
        }
        for side in Side::BOTH {
            let cursor = &mut self.cursors[side as usize];
            (cursor.step, cursor.end) = (code.steps[side as usize].start, code.steps[side as usize].end);
            cursor.restores_left = code.leading_restores;
            if code.awaits_lanes {
                let unknown = self.values.leaf(Node::Symbol(u32::MAX), 0, true);
                self.set_path_mask(side, [unknown; 2]);
            }
        }
        self.note_program_mask();
        self.start_probing();
        self.record_entry();
    }

    /// Runs one side up to its next event, or up to step `end`.
    pub(super) fn run(&mut self, program: &Program, side: Side, end: usize) {
        let code = &program.code[side as usize];
        loop {
            let cursor = &mut self.cursors[side as usize];
            if cursor.waiting.is_some() || cursor.step == end {
                return;
            }
            let step = &code.steps[cursor.step];
            if step.traits.forgets && cursor.temps.is_empty() {
                for &location in program.forgotten.get(&cursor.step).into_iter().flatten() {
                    self.state.set(location, Value::UNDEFINED);
                }
            }
            if step.traits.tries_unwinding && cursor.temps.is_empty() {
                self.check_unwinding_between_calls();
            }
            let cursor = &self.cursors[side as usize];
            if self.journal.is_kept && side == Side::After && cursor.temps.is_empty() {
                self.journal.steps.push((cursor.step, self.journal.changes.len()));
            }
            let ops = code.ops(step);
            for &op in &ops[cursor.temps.len()..] {
                let Some(parts) = self.execute(side, step, ops, op) else {
                    return;
                };
                self.cursors[side as usize].temps.push(parts);
            }
            if step.traits.writes_mask && side == Side::Before {
                self.note_program_mask();
            }
            if side == Side::After && program.convention.probing.is_some() {
                self.follow_stack_pointer(step.traits.is_new);
            }
            self.record_step(side, ops);
            let cursor = &mut self.cursors[side as usize];
            cursor.temps.clear();
            cursor.loads.clear();
            cursor.step += 1;
            self.work += 1;
        }
    }

    pub(super) fn unmodelled(&mut self) -> Value {
        self.values.leaf(Node::Unmodelled(self.events), self.rank, false)
    }

    /// Runs one op and gives its value, or `None` if the side now waits at an event.
    fn execute(&mut self, side: Side, step: &Step, ops: &[Op], op: Op) -> Option<Parts> {
        let cursor = &self.cursors[side as usize];
        let temp = |temp: Temp| cursor.temps[temp.index()];
        let value = match op {
            Op::Read(location) => return Some(self.read_operand(side, step, location)),
            Op::Constant(number) => self.values.constant(number),
            Op::Symbol(text) => self.values.leaf(Node::Symbol(text), 0, true),
            Op::Lengths(count) => self.values.lengths(count),
            Op::Entry(cell) => self.values.leaf(Node::Entry(cell), 0, !cell.is_vector()),
            Op::Initial(location) => self.initial.get(location),
            Op::Undefined => Value::UNDEFINED,
            Op::Object(object) => self.object_address(side, object),
            Op::Result(location, is_fixed) => self.result(side, Some(location), is_fixed),
            Op::Stored => self.result(side, None, false),
            Op::Apply(operator, left, right) => {
                return Some(self.apply(side, operator, temp(left), temp(right)));
            }
            Op::ReadLane(vector, lane) => {
                let [active, inactive] = temp(vector).map(|part| self.values.lane(part, lane));
                self.values.either(active, inactive)
            }
            Op::Load(address, access) => return self.access(side, ops, address, None, access),
            Op::Pop(address) => return self.pop(side, ops, address),
            Op::Store(address, value, access) => return self.access(side, ops, address, Some(value), access),
            Op::Probe(..) | Op::ProbeLoop(..) if side == Side::Before => Value::UNDEFINED,
            Op::Probe(address, bytes, is_store) => {
                self.probe(temp(address)[ACTIVE], bytes, is_store);
                Value::UNDEFINED
            }
            Op::ProbeLoop(goal, step, traits) => {
                self.probe_loop(temp(goal)[ACTIVE], temp(step)[ACTIVE], traits);
                Value::UNDEFINED
            }
            Op::Write(location, value, lanes) => {
                let parts = self.moved(side, ops, value);
                if self.program.stack_pointers.is_some_and(|[_, after]| after == location) {
                    self.check_new_stack_pointer(parts[ACTIVE]);
                }
                if self.journal.is_kept && side == Side::Before {
                    self.note_argument(location, parts[ACTIVE]);
                }
                self.write(side, location, parts, lanes);
                Value::UNDEFINED
            }
            Op::WriteLane(location, lane, value) => {
                let (value, old) = (temp(value)[ACTIVE], self.read(location));
                let new = old.map(|part| self.values.with_lane(part, lane, value));
                self.write(side, location, new, Lanes::All);
                Value::UNDEFINED
            }
            Op::Observe(value, lanes) => {
                self.observe(side, ops, value, lanes, Role::Operand);
                Value::UNDEFINED
            }
            Op::ObserveFixed(value, lanes, location) => {
                self.observe_fixed(ops, value, lanes, location);
                Value::UNDEFINED
            }
            Op::Require(found, expected, text) => {
                let (location, found) = (source(ops, found), temp(found)[ACTIVE]);
                self.expect(Role::Required(text), temp(expected)[ACTIVE], found, location);
                Value::UNDEFINED
            }
            Op::Opaque(key) => {
                self.cursors[side as usize].waiting = Some(Event::Opaque(key));
                return None;
            }
            Op::Clobber(set) => {
                let junk = self.values.leaf(Node::Clobbered(cursor.event.0), self.rank, false);
                let program = Rc::clone(&self.program);
                // A callee leaves the lanes of the threads that do not call it alone.
                let reach = self.reach(side, Lanes::Enabled)[ACTIVE];
                for &location in &program.clobbers[set as usize] {
                    let left = match self.locations.is_vector(location) {
                        true => self.values.blend(reach, junk, self.state.get(location)),
                        false => junk,
                    };
                    self.set(side, location, left);
                }
                Value::UNDEFINED
            }
            Op::ObserveNumber(number, has_high_word) => {
                let high = if has_high_word { self.values.constant(number >> 32) } else { Value::UNDEFINED };
                let parts = [self.values.constant(number), high];
                let observation = Observation { parts, role: Role::Operand, location: None, fixed: None };
                self.cursors[side as usize].observed.push(observation);
                Value::UNDEFINED
            }
            Op::Symmetric(starts, length) => {
                self.cursors[side as usize].symmetric = Some((starts, length));
                Value::UNDEFINED
            }
            Op::FollowMask => {
                self.follow_mask(side, step.traits.mask_use);
                Value::UNDEFINED
            }
        };
        Some([value; 2])
    }

    fn note_argument(&mut self, location: Location, value: Value) {
        let whole = self.values.uncut(value);
        if matches!(self.values.node(whole), Node::Entry(_))
            && self.locations.cell(location).is_some_and(Cell::is_virtual)
        {
            self.journal.arguments.entry(whole).or_insert(location);
        }
    }

    /// Reads a register. An instruction that both sides have word for word must read the same.
    fn read_operand(&mut self, side: Side, step: &Step, location: Location) -> Parts {
        let parts = self.read(location);
        if let Some(twin) = step.twin {
            let reach = self.reach(side, Lanes::Enabled)[ACTIVE];
            let (key, found) =
                ((twin, self.cursors[side as usize].temps.len()), self.values.seen(reach, parts[ACTIVE]));
            if side == Side::Before {
                self.twin_inputs.insert(key, found);
            } else if let Some(expected) = self.twin_inputs.remove(&key)
                && !self.values.is_frame_address(expected)
            {
                self.expect(Role::Operand, expected, found, Some(location));
            }
        }
        parts
    }

    pub(super) fn apply(&mut self, side: Side, operator: Operator, left: Parts, right: Parts) -> Parts {
        let uniform =
            |parts: Parts| parts[ACTIVE] == parts[INACTIVE] && self.values.is_uniform(parts[ACTIVE]);
        if uniform(left) && uniform(right) && operator != Operator::FirstLane {
            return [self.values.apply(operator, left[ACTIVE], right[ACTIVE]); 2];
        }
        let reach = self.reach(side, Lanes::Enabled);
        let [a, b] = [left, right].map(|parts| self.values.seen(reach[ACTIVE], parts[ACTIVE]));
        if operator == Operator::FirstLane {
            return [self.first_lane(side, reach, [a, left[INACTIVE]]); 2];
        }
        let inactive = match reach[INACTIVE] {
            Reach::Nothing => Value::UNDEFINED,
            _ => self.values.apply(operator, left[INACTIVE], right[INACTIVE]),
        };
        [self.values.apply(operator, a, b), inactive]
    }

    fn first_lane(&mut self, side: Side, reach: [Reach; 2], parts: Parts) -> Value {
        let vector = match reach {
            [_, Reach::Nothing] => parts[ACTIVE],
            [Reach::Nothing, _] => parts[INACTIVE],
            _ => self.values.either(parts[ACTIVE], parts[INACTIVE]),
        };
        if self.values.is_uniform(vector) {
            return vector;
        }
        let [low, high] = self.mask(side);
        let mask = self.values.apply(Operator::Pair, low, high);
        self.values.apply(Operator::FirstLane, vector, mask)
    }

    pub(super) fn expect(&mut self, role: Role, expected: Value, found: Value, location: Option<Location>) {
        if expected != found && expected != Value::UNDEFINED {
            self.fault(Side::After, FaultKind::Differs { role, expected, found, location });
        }
    }

    pub(super) fn fault(&mut self, side: Side, kind: FaultKind) {
        let moment = self.journal.steps.len();
        self.faults.push(Fault {
            block: self.block,
            side,
            step: self.cursors[side as usize].step,
            moment,
            kind,
        });
    }

    #[inline]
    pub fn read(&self, location: Location) -> Parts {
        let last = usize::from(self.locations.is_vector(location));
        [self.state.get(location), self.state.get(location.part(last))]
    }

    #[inline]
    pub(super) fn set(&mut self, side: Side, location: Location, new: Value) {
        if self.journal.is_kept
            && side == Side::After
            && !matches!(self.storage(location), Storage::Unwind(_))
        {
            self.journal.changes.push(Change { location, old: self.state.get(location), new });
        }
        self.state.set(location, new);
    }

    /// The storage behind a location.
    pub fn storage(&self, location: Location) -> Storage {
        self.locations.describe(location).storage
    }
}

impl Cursor {
    /// The register or spill memory that a value was read from, if it comes from one.
    pub(super) fn source(&self, ops: &[Op], temp: Temp) -> Option<Location> {
        match ops[temp.index()] {
            Op::Load(..) => self.loads.iter().find(|(load, _)| *load == temp).map(|&(_, location)| location),
            Op::Apply(Operator::Low(_), whole, _) => self.source(ops, whole),
            _ => source(ops, temp),
        }
    }
}

/// The register that a value was read from, if it comes from one.
pub(super) fn source(ops: &[Op], temp: Temp) -> Option<Location> {
    match ops[temp.index()] {
        Op::Read(location) => Some(location),
        Op::Apply(_, left, right) => source(ops, left).or_else(|| source(ops, right)),
        _ => None,
    }
}
