//! The machine's state, and what each op does to it. [`events`](super::events) runs the two sides
//! through a block.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::events::{Event, ObservedValue};
use super::exits::Departure;
use super::lanes::{ACTIVE, INACTIVE, LaneParts, LaneReach};
use super::model::{RegisterCell, Side};
use super::op::{Lanes, Op, Temp, TermOperator};
use super::order::EventOrder;
use super::probes::TouchedStack;
use super::program::{DecodedStep, Program};
use super::record::{ComparisonRole, FaultKind, Journal, JournalEntry, MachineFault};
use super::state::{LocationId, LocationTable, StateStorage, SymbolicState};
use super::tracking::TrackRecorder;
use super::value::{SymbolicValue, TermNode, TermTable};

/// One side's place in the current block.
#[derive(Default)]
pub(super) struct Cursor {
    pub step: usize,
    pub end: usize,
    /// One entry for each op of the current step that has run.
    pub temps: Vec<LaneParts>,
    pub observed: Vec<ObservedValue>,
    /// As in [`Op::Symmetric`].
    pub symmetric: Option<([u8; 2], u8)>,
    /// The spill memory that each load of the current step has read.
    pub loads: Vec<(Temp, LocationId)>,
    pub waiting: Option<Event>,
    /// The last event, and whether the other side had it too.
    pub event: (u32, bool),
    pub results: u32,
    pub restores_left: u32,
}

pub struct SymbolicMachine {
    pub program: Rc<Program>,
    pub locations: LocationTable,
    pub values: TermTable,
    pub state: SymbolicState,
    pub initial: SymbolicState,
    pub faults: Vec<MachineFault>,
    pub journal: Journal,
    pub(super) recorder: Option<Box<TrackRecorder>>,
    pub block: usize,
    pub rank: u32,
    /// The instructions run so far, on all walks.
    pub work: usize,
    pub(super) cursors: [Cursor; 2],
    /// Vectors whose inactive part has been written, on any walk.
    pub(super) disturbed: Vec<LocationId>,
    /// An instruction of this block had no partner, so the order of accesses proves nothing.
    pub(super) derailed: bool,
    /// The early exits of this block that have been passed.
    pub(super) departures: Vec<Departure>,
    /// Spill code's memory that lies outside the frame, and lasts only while the stack pointer covers it.
    pub(super) pushed: Vec<LocationId>,
    pub(super) touched: TouchedStack,
    /// The before function's, as of the last event.
    pub(super) program_stack_pointer: SymbolicValue,
    twin_inputs: FxHashMap<(u32, usize), SymbolicValue>,
    pub(super) events: u32,
    /// The results so far of the last event that both sides had.
    pub(super) results: Vec<SymbolicValue>,
}

impl SymbolicMachine {
    pub fn new(program: Rc<Program>, locations: LocationTable) -> Self {
        let mut machine = SymbolicMachine {
            values: TermTable::new(program.convention.word_bytes),
            locations,
            program,
            work: 0,
            state: SymbolicState::default(),
            initial: SymbolicState::default(),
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
            touched: TouchedStack::default(),
            program_stack_pointer: SymbolicValue::UNDEFINED,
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
        (self.block, self.rank, self.derailed) = (block, rank, code.order != EventOrder::Kept);
        self.twin_inputs.clear();
        self.departures.clear();
        self.program_stack_pointer =
            program.stack_pointers.map(|[before, _]| self.state.get(before)).unwrap_or_default();
        self.work += 4;
        if code.is_landing_pad {
            for locations in &program.set_by_unwinder {
                let passed = self.values.fresh(TermNode::Thrown, rank, true);
                locations.iter().for_each(|&location| self.state.set(location, passed));
            }
        }
        for side in Side::BOTH {
            let cursor = &mut self.cursors[side as usize];
            (cursor.step, cursor.end) = (code.steps[side as usize].start, code.steps[side as usize].end);
            cursor.restores_left = code.leading_restores;
            if code.awaits_lanes {
                let unknown = self.values.leaf(TermNode::Symbol(u32::MAX), 0, true);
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
                    self.state.set(location, SymbolicValue::UNDEFINED);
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

    pub(super) fn unmodelled(&mut self) -> SymbolicValue {
        self.values.leaf(TermNode::Unmodelled(self.events), self.rank, false)
    }

    /// Runs one op and gives its value, or `None` if the side now waits at an event.
    fn execute(&mut self, side: Side, step: &DecodedStep, ops: &[Op], op: Op) -> Option<LaneParts> {
        let cursor = &self.cursors[side as usize];
        let temp = |temp: Temp| cursor.temps[temp.index()];
        let value = match op {
            Op::Read(location) => return Some(self.read_operand(side, step, location)),
            Op::Constant(number) => self.values.constant(number),
            Op::Symbol(text) => self.values.leaf(TermNode::Symbol(text), 0, true),
            Op::Lengths(count) => self.values.lengths(count),
            Op::Entry(cell) => self.values.leaf(TermNode::Entry(cell), 0, !cell.is_vector()),
            Op::Initial(location) => self.initial.get(location),
            Op::Undefined => SymbolicValue::UNDEFINED,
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
            Op::Probe(..) | Op::ProbeLoop(..) if side == Side::Before => SymbolicValue::UNDEFINED,
            Op::Probe(address, bytes, is_store) => {
                self.probe(temp(address)[ACTIVE], bytes, is_store);
                SymbolicValue::UNDEFINED
            }
            Op::ProbeLoop(goal, step, traits) => {
                self.probe_loop(temp(goal)[ACTIVE], temp(step)[ACTIVE], traits);
                SymbolicValue::UNDEFINED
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
                SymbolicValue::UNDEFINED
            }
            Op::WriteLane(location, lane, value) => {
                let (value, old) = (temp(value)[ACTIVE], self.read(location));
                let new = old.map(|part| self.values.with_lane(part, lane, value));
                self.write(side, location, new, Lanes::All);
                SymbolicValue::UNDEFINED
            }
            Op::Observe(value, lanes) => {
                self.observe(side, ops, value, lanes, ComparisonRole::Operand);
                SymbolicValue::UNDEFINED
            }
            Op::ObserveFixed(value, lanes, location) => {
                self.observe_fixed(ops, value, lanes, location);
                SymbolicValue::UNDEFINED
            }
            Op::Require(found, expected, text) => {
                let (location, found) = (source(ops, found), temp(found)[ACTIVE]);
                self.expect(ComparisonRole::Required(text), temp(expected)[ACTIVE], found, location);
                SymbolicValue::UNDEFINED
            }
            Op::Opaque(key) => {
                self.cursors[side as usize].waiting = Some(Event::Opaque(key));
                return None;
            }
            Op::Clobber(set) => {
                let junk = self.values.leaf(TermNode::Clobbered(cursor.event.0), self.rank, false);
                let program = Rc::clone(&self.program);
                // A callee leaves the lanes of the threads that do not call it alone.
                let reach = self.reach(side, Lanes::Enabled)[ACTIVE];
                for &location in &program.clobbers[set as usize] {
                    let left = if self.locations.is_vector(location) {
                        self.values.blend(reach, junk, self.state.get(location))
                    } else {
                        junk
                    };
                    self.set(side, location, left);
                }
                SymbolicValue::UNDEFINED
            }
            Op::ObserveNumber(number, has_high_word) => {
                let high =
                    if has_high_word { self.values.constant(number >> 32) } else { SymbolicValue::UNDEFINED };
                let parts = [self.values.constant(number), high];
                let observation =
                    ObservedValue { parts, role: ComparisonRole::Operand, location: None, fixed: None };
                self.cursors[side as usize].observed.push(observation);
                SymbolicValue::UNDEFINED
            }
            Op::Symmetric(starts, length) => {
                self.cursors[side as usize].symmetric = Some((starts, length));
                SymbolicValue::UNDEFINED
            }
            Op::FollowMask => {
                self.follow_mask(side, step.traits.mask_use);
                SymbolicValue::UNDEFINED
            }
        };
        Some([value; 2])
    }

    fn note_argument(&mut self, location: LocationId, value: SymbolicValue) {
        let whole = self.values.uncut(value);
        if matches!(self.values.node(whole), TermNode::Entry(_))
            && self.locations.cell(location).is_some_and(RegisterCell::is_virtual)
        {
            self.journal.arguments.entry(whole).or_insert(location);
        }
    }

    /// Reads a register. An instruction that both sides have word for word must read the same.
    fn read_operand(&mut self, side: Side, step: &DecodedStep, location: LocationId) -> LaneParts {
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
                self.expect(ComparisonRole::Operand, expected, found, Some(location));
            }
        }
        parts
    }

    pub(super) fn apply(
        &mut self,
        side: Side,
        operator: TermOperator,
        left: LaneParts,
        right: LaneParts,
    ) -> LaneParts {
        let uniform =
            |parts: LaneParts| parts[ACTIVE] == parts[INACTIVE] && self.values.is_uniform(parts[ACTIVE]);
        if uniform(left) && uniform(right) && operator != TermOperator::FirstLane {
            return [self.values.apply(operator, left[ACTIVE], right[ACTIVE]); 2];
        }
        let reach = self.reach(side, Lanes::Enabled);
        let [a, b] = [left, right].map(|parts| self.values.seen(reach[ACTIVE], parts[ACTIVE]));
        if operator == TermOperator::FirstLane {
            return [self.first_lane(side, reach, [a, left[INACTIVE]]); 2];
        }
        let inactive = match reach[INACTIVE] {
            LaneReach::Nothing => SymbolicValue::UNDEFINED,
            _ => self.values.apply(operator, left[INACTIVE], right[INACTIVE]),
        };
        [self.values.apply(operator, a, b), inactive]
    }

    fn first_lane(&mut self, side: Side, reach: [LaneReach; 2], parts: LaneParts) -> SymbolicValue {
        let vector = match reach {
            [_, LaneReach::Nothing] => parts[ACTIVE],
            [LaneReach::Nothing, _] => parts[INACTIVE],
            _ => self.values.either(parts[ACTIVE], parts[INACTIVE]),
        };
        if self.values.is_uniform(vector) {
            return vector;
        }
        let [low, high] = self.mask(side);
        let mask = self.values.apply(TermOperator::Pair, low, high);
        self.values.apply(TermOperator::FirstLane, vector, mask)
    }

    pub(super) fn expect(
        &mut self,
        role: ComparisonRole,
        expected: SymbolicValue,
        found: SymbolicValue,
        location: Option<LocationId>,
    ) {
        if expected != found && expected != SymbolicValue::UNDEFINED {
            self.fault(Side::After, FaultKind::Differs { role, expected, found, location });
        }
    }

    pub(super) fn fault(&mut self, side: Side, kind: FaultKind) {
        let moment = self.journal.steps.len();
        self.faults.push(MachineFault {
            block: self.block,
            side,
            step: self.cursors[side as usize].step,
            moment,
            kind,
        });
    }

    #[inline]
    pub fn read(&self, location: LocationId) -> LaneParts {
        let last = usize::from(self.locations.is_vector(location));
        [self.state.get(location), self.state.get(location.part(last))]
    }

    #[inline]
    pub(super) fn set(&mut self, side: Side, location: LocationId, new: SymbolicValue) {
        if self.journal.is_kept
            && side == Side::After
            && !matches!(self.storage(location), StateStorage::Unwind(_))
        {
            self.journal.changes.push(JournalEntry { location, old: self.state.get(location), new });
        }
        self.state.set(location, new);
    }

    /// The storage behind a location.
    pub fn storage(&self, location: LocationId) -> StateStorage {
        self.locations.describe(location).storage
    }
}

impl Cursor {
    /// The register or spill memory that a value was read from, if it comes from one.
    pub(super) fn source(&self, ops: &[Op], temp: Temp) -> Option<LocationId> {
        match ops[temp.index()] {
            Op::Load(..) => self.loads.iter().find(|(load, _)| *load == temp).map(|&(_, location)| location),
            Op::Apply(TermOperator::Low(_), whole, _) => self.source(ops, whole),
            _ => source(ops, temp),
        }
    }
}

/// The register that a value was read from, if it comes from one.
pub(super) fn source(ops: &[Op], temp: Temp) -> Option<LocationId> {
    match ops[temp.index()] {
        Op::Read(location) => Some(location),
        Op::Apply(_, left, right) => source(ops, left).or_else(|| source(ops, right)),
        _ => None,
    }
}
