//! Notes what each instruction reads and writes in the proof's last walk, where equal values are equal
//! on every path. From that, [`crate::life`] tells which register or slot holds which value.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::compare::Comparer;
use super::finished_step::{FinishedStep, HomeKey, TouchedHome};
use super::join::MergedValue;
use super::machine::SymbolicMachine;
use super::model::{RegisterCell, Side};
use super::op::{Op, TermOperator};
use super::program::Program;
use super::record::FaultKind;
use super::state::{LocationId, SymbolicState};
use super::value::{SymbolicValue, TermNode};
use super::walk::FixpointWalk;
use crate::isa::{Reg, RegSet};
use crate::mir::{FrameIndex, InstructionId, Operand};

/// A word that can hold a value, on either side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HomeId(pub u32);

#[derive(Clone, Debug)]
pub enum TrackedHome {
    /// The name has no `%`.
    Virtual {
        name: String,
        word: u32,
    },
    /// Neighbouring words have neighbouring numbers.
    Physical {
        name: String,
        number: u32,
        operand: Option<WordOfOperand>,
    },
    Lane {
        register: String,
        lane: u8,
    },
    Slot {
        index: FrameIndex,
        word: u32,
    },
}

/// A register that the after function names, and which of its words is meant.
#[derive(Clone, Debug)]
pub struct WordOfOperand {
    pub register: String,
    pub word: u32,
    pub words: u32,
}

#[derive(Clone, Copy)]
pub struct Held {
    pub home: HomeId,
    pub value: SymbolicValue,
    /// For a write that only moves a value, where that was read.
    pub source: Option<HomeId>,
}

pub struct TrackedStep {
    pub id: InstructionId,
    pub block: usize,
    /// The step of the other side that has the same number is its partner.
    pub event: Option<u32>,
    pub reads: SmallVec<[Held; 2]>,
    pub writes: SmallVec<[Held; 2]>,
}

pub struct Tracks {
    pub homes: Vec<TrackedHome>,
    /// By side. Those of a block stand together, in order.
    pub steps: [Vec<TrackedStep>; 2],
    /// Whether every read was found to agree.
    pub is_whole: bool,
    /// The before function's calls, each with the registers that it keeps if those are known.
    pub calls: Vec<(InstructionId, Option<Arc<RegSet>>)>,
    pub terms: TrackedTerms,
}

/// Answers questions about the values of [`Tracks`].
pub struct TrackedTerms {
    machine: SymbolicMachine,
    phis: Vec<MergedValue>,
    comparer: Comparer,
    keys: Vec<HomeKey>,
    entries: FxHashMap<usize, SymbolicState>,
}

#[derive(Default)]
pub(super) struct TrackRecorder {
    steps: [Vec<TrackedStep>; 2],
    last_event: [u32; 2],
    keys: Vec<HomeKey>,
    ids: FxHashMap<HomeKey, HomeId>,
    /// The state in which each block starts.
    entries: FxHashMap<usize, SymbolicState>,
    /// The lanes that are homes by themselves. Other lanes are only part of their vector's value.
    lanes: FxHashSet<(LocationId, u8)>,
}

impl Tracks {
    /// Runs a walk that has not begun. `None` if its loops do not settle.
    pub(super) fn record(mut walk: FixpointWalk) -> Option<Self> {
        let program = Rc::clone(&walk.machine.program);
        walk.machine.recorder =
            Some(Box::new(TrackRecorder { lanes: spill_lanes(&program), ..Default::default() }));
        while !walk.advance(usize::MAX) {}
        if !walk.settled {
            return None;
        }
        let recorder = walk.machine.recorder.take()?;
        let TrackRecorder { steps, keys, entries, .. } = *recorder;
        let homes = homes(&program, &keys, &steps[Side::After as usize]);
        let mut terms = TrackedTerms {
            machine: walk.machine,
            phis: walk.phis,
            comparer: Comparer::default(),
            keys,
            entries,
        };
        let is_whole = terms.machine.faults.clone().iter().all(|fault| match fault.kind {
            FaultKind::Differs { expected, found, .. } => terms.are_equal(expected, found),
            _ => false,
        });
        Some(Self { homes, steps, is_whole, calls: calls(&program), terms })
    }
}

impl TrackedTerms {
    /// Whether the after function's `found` serves wherever the before function relies on `expected`.
    pub fn agree(&mut self, expected: SymbolicValue, found: SymbolicValue) -> bool {
        self.bare(expected) == self.bare(found) || self.are_equal(expected, found)
    }

    /// A value without the narrowing that a small register or slot gives it.
    pub fn bare(&self, mut value: SymbolicValue) -> SymbolicValue {
        loop {
            value = match self.machine.values.node(value) {
                TermNode::Apply(TermOperator::Low(_) | TermOperator::Loose(_), whole, _) => whole,
                TermNode::Apply(TermOperator::Replace { .. }, _, new) => new,
                _ => return value,
            };
        }
    }

    pub fn is_undefined(&self, value: SymbolicValue) -> bool {
        self.bare(value) == SymbolicValue::UNDEFINED
    }

    /// Whether a block is never reached, or a register of the before function holds nothing at its start.
    pub fn is_empty_on_entry(&mut self, block: usize, home: HomeId) -> bool {
        let Some(state) = self.entries.get(&block) else { return true };
        let HomeKey::Register(cell) = self.keys[home.0 as usize] else { return false };
        state.get(self.machine.locations.of_register(Side::Before, cell)) == SymbolicValue::UNDEFINED
    }

    pub fn is_reached(&self, block: usize) -> bool {
        self.entries.contains_key(&block)
    }

    fn are_equal(&mut self, expected: SymbolicValue, found: SymbolicValue) -> bool {
        self.comparer.difference(&mut self.machine.values, &self.phis, expected, found).is_none()
    }
}

impl TrackRecorder {
    fn home(&mut self, key: HomeKey) -> HomeId {
        *self.ids.entry(key).or_insert_with(|| {
            self.keys.push(key);
            HomeId(self.keys.len() as u32 - 1)
        })
    }
}

impl SymbolicMachine {
    pub(super) fn restart_recording(&mut self) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.steps.iter_mut().for_each(Vec::clear);
        recorder.last_event = [0; 2];
        self.cursors.iter_mut().for_each(|cursor| cursor.event = (0, false));
    }

    pub(super) fn record_entry(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.entries.insert(self.block, self.state.clone());
        }
    }

    /// For a step whose ops have all run.
    #[inline]
    pub(super) fn record_step(&mut self, side: Side, ops: &[Op]) {
        let Some(mut recorder) = self.recorder.take() else { return };
        let cursor = &self.cursors[side as usize];
        let (event, is_paired) = cursor.event;
        let has_event = std::mem::replace(&mut recorder.last_event[side as usize], event) != event;
        let finished = FinishedStep { machine: self, side, ops, has_event, lanes: &recorder.lanes };
        let (reads, writes) = (finished.reads(), finished.writes());
        let mut held = |(key, value, source): TouchedHome| Held {
            home: recorder.home(key),
            value,
            source: source.map(|source| recorder.home(source)),
        };
        let step = TrackedStep {
            id: self.program.code[side as usize].steps[cursor.step].id,
            block: self.block,
            event: (has_event && is_paired).then_some(event),
            reads: reads.into_iter().map(&mut held).collect(),
            writes: writes.into_iter().map(&mut held).collect(),
        };
        recorder.steps[side as usize].push(step);
        self.recorder = Some(recorder);
    }
}

/// The lanes that are written one by one, if the after function does more of that than the before function.
fn spill_lanes(program: &Program) -> FxHashSet<(LocationId, u8)> {
    let [before, after] = program.code.each_ref().map(|code| {
        let ops = code.steps.iter().flat_map(|step| code.ops(step));
        let written = |op: &Op| if let Op::WriteLane(to, lane, _) = *op { Some((to, lane)) } else { None };
        ops.filter_map(written).collect::<Vec<_>>()
    });
    if after.len() > before.len() { before.into_iter().chain(after).collect() } else { FxHashSet::default() }
}

fn homes(program: &Program, keys: &[HomeKey], after: &[TrackedStep]) -> Vec<TrackedHome> {
    let home = |&key: &HomeKey| match key {
        HomeKey::Register(cell) if cell.is_virtual() => TrackedHome::Virtual {
            name: program.tables.names.get(cell.number() / RegisterCell::WORDS).to_owned(),
            word: cell.number() % RegisterCell::WORDS,
        },
        HomeKey::Register(cell) => {
            TrackedHome::Physical { name: program.cell_name(cell), number: cell.number(), operand: None }
        }
        HomeKey::Lane(cell, lane) => TrackedHome::Lane { register: program.cell_name(cell), lane },
        HomeKey::Slot(index, word) => TrackedHome::Slot { index, word },
    };
    let mut homes: Vec<TrackedHome> = keys.iter().map(home).collect();
    for step in after {
        let instruction = &program.code[Side::After as usize].function[step.id];
        for held in step.reads.iter().chain(&step.writes) {
            let at = held.home.0 as usize;
            if let (TrackedHome::Physical { operand: unnamed @ None, .. }, HomeKey::Register(cell)) =
                (&mut homes[at], keys[at])
            {
                *unnamed = instruction.operands().find_map(|operand| {
                    let register = operand.physical()?.to_owned();
                    let place = program.model.place(&operand, None).filter(|place| place.has_cells())?;
                    let word = place.each_cell().position(|own| own == cell)? as u32;
                    Some(WordOfOperand { register, word, words: place.count })
                });
            }
        }
    }
    homes
}

/// A mask may have the register for the return address, which the call itself then overwrites.
fn calls(program: &Program) -> Vec<(InstructionId, Option<Arc<RegSet>>)> {
    let mut known: FxHashMap<(&str, Vec<Reg>), Option<Arc<RegSet>>> = FxHashMap::default();
    let mut calls = Vec::new();
    for (id, instruction) in program.code[Side::Before as usize].function.code() {
        let Some((mask, isa)) = instruction.register_mask().zip(program.instructions.isa) else { continue };
        let results = instruction.operands().filter(Operand::is_def);
        let written = results.filter_map(|result| isa.register(result.physical()?)).collect();
        let kept = known.entry((mask, written)).or_insert_with_key(|(_, written)| {
            let is_spared = |&register: &Reg| !written.iter().any(|&other| isa.overlap(register, other));
            Some(Arc::new(program.kept_by(mask)?.iter().filter(is_spared).collect()))
        });
        calls.push((id, kept.clone()));
    }
    calls
}
