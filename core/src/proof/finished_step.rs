//! The registers, lanes and slots that a step has read and written, from the ops that it ran.

use rustc_hash::FxHashSet;

use super::lanes::ACTIVE;
use super::machine::SymbolicMachine;
use super::model::{RegisterCell, Side};
use super::op::{Op, Temp, TermOperator};
use super::state::LocationId;
use super::value::{AddressBase, SymbolicValue, TermNode, TermTable};
use crate::mir::{FrameIndex, Instruction, Operand};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum HomeKey {
    Register(RegisterCell),
    Lane(RegisterCell, u8),
    Slot(FrameIndex, u32),
}

/// A home, the value that is read or written there, and where that was moved from.
pub type TouchedHome = (HomeKey, SymbolicValue, Option<HomeKey>);

/// The step that one side has just run.
pub struct FinishedStep<'a> {
    pub machine: &'a SymbolicMachine,
    pub side: Side,
    pub ops: &'a [Op],
    pub has_event: bool,
    pub lanes: &'a FxHashSet<(LocationId, u8)>,
}

impl FinishedStep<'_> {
    pub fn reads(&self) -> Vec<TouchedHome> {
        // By op: the one that narrows what it gave, and whether it is only there to be partly overwritten.
        let mut narrowed: Vec<usize> = (0..self.ops.len()).collect();
        let mut is_kept = vec![false; self.ops.len()];
        for (at, op) in self.ops.iter().enumerate() {
            match *op {
                Op::Apply(
                    TermOperator::Low(_) | TermOperator::SecondByte | TermOperator::HighHalf,
                    whole,
                    _,
                ) => {
                    narrowed[whole.index()] = at;
                }
                Op::Apply(TermOperator::Replace { .. }, old, _) => is_kept[old.index()] = !self.writes_part(),
                Op::ReadLane(vector, _) => is_kept[vector.index()] = self.origin(at).is_some(),
                _ => {}
            }
        }
        let mut reads = Vec::new();
        for (at, op) in self.ops.iter().enumerate().filter(|&(at, _)| !is_kept[at]) {
            if let Op::WriteLane(vector, lane, _) = *op
                && !self.lanes.contains(&(vector, lane))
            {
                // What the other lanes held is part of the result.
                reads.extend(self.register(vector).map(|key| (key, self.content(vector), None)));
            }
            reads.extend(self.origin(at).map(|key| (key, self.value(narrowed[at]), None)));
        }
        reads
    }

    pub fn writes(&self) -> Vec<TouchedHome> {
        let mut writes: Vec<TouchedHome> = Vec::new();
        for op in self.ops {
            let (key, value) = match *op {
                Op::Write(location, value, _) => (self.register(location), value),
                Op::Store(address, value, _) => (self.slot(address), value),
                Op::WriteLane(vector, lane, value) if self.lanes.contains(&(vector, lane)) => {
                    (self.lane(vector, lane), value)
                }
                Op::WriteLane(vector, ..) => {
                    writes.extend(self.register(vector).map(|key| (key, self.content(vector), None)));
                    continue;
                }
                _ => continue,
            };
            let Some(key) = key else { continue };
            writes.retain(|&(earlier, ..)| earlier != key);
            writes.push((key, self.value(value.index()), self.moved_from(value, key)));
        }
        writes
    }

    /// The home that an op reads.
    fn origin(&self, at: usize) -> Option<HomeKey> {
        match self.ops[at] {
            Op::Read(location) => self.register(location),
            Op::Load(address, _) => self.slot(address),
            Op::ReadLane(vector, lane) => match self.ops[vector.index()] {
                Op::Read(vector) if self.lanes.contains(&(vector, lane)) => self.lane(vector, lane),
                _ => None,
            },
            _ => None,
        }
    }

    /// The home from which a value comes unchanged, but for its width, on its way to `to`.
    fn moved_from(&self, value: Temp, to: HomeKey) -> Option<HomeKey> {
        use TermOperator::{FromFlags, HighHalf, JoinHalves, Loose, Low, Replace, SecondByte, ToFlags};
        match self.ops[value.index()] {
            Op::Apply(Low(_) | Loose(_) | HighHalf | SecondByte | ToFlags | FromFlags, whole, _) => {
                self.moved_from(whole, to)
            }
            Op::Apply(Replace { .. }, _, new) => self.moved_from(new, to),
            Op::Apply(JoinHalves, low, high) => {
                [low, high].into_iter().filter_map(|half| self.moved_from(half, to)).find(|&from| from != to)
            }
            _ => self.origin(value.index()),
        }
    }

    fn register(&self, location: LocationId) -> Option<HomeKey> {
        let locations = &self.machine.locations;
        let cell = locations.cell(location).filter(|cell| !cell.is_apart())?;
        (locations.describe(location).side == self.side).then_some(HomeKey::Register(cell))
    }

    fn lane(&self, vector: LocationId, lane: u8) -> Option<HomeKey> {
        Some(HomeKey::Lane(self.machine.locations.cell(vector)?, lane))
    }

    /// Where the frame is laid out, only its memory operand tells the slot of an access.
    fn slot(&self, address: Temp) -> Option<HomeKey> {
        let (base, offset) = self.machine.position(self.value(address.index()))?;
        let index = match base {
            AddressBase::Slot(index) => FrameIndex(index.cast_signed()),
            _ if self.has_event => return None,
            _ => self.instruction().mentioned_frame_indices().next()?,
        };
        Some(HomeKey::Slot(index, offset.div_euclid(self.machine.values.word_bytes.into()) as u32))
    }

    fn value(&self, at: usize) -> SymbolicValue {
        in_enabled_lanes(&self.machine.values, self.machine.cursors[self.side as usize].temps[at][ACTIVE])
    }

    fn content(&self, location: LocationId) -> SymbolicValue {
        in_enabled_lanes(&self.machine.values, self.machine.state.get(location))
    }

    /// Whether the rest of a register that is partly written still matters. Only a virtual one says so.
    fn writes_part(&self) -> bool {
        let is_part = |result: Operand| {
            !result.is_undef() && result.virtual_register().is_some_and(|it| it.sub_register.is_some())
        };
        self.side == Side::After || self.instruction().definitions().any(is_part)
    }

    fn instruction(&self) -> &Instruction {
        let side = self.side as usize;
        self.machine.program.code[side].instruction(self.machine.cursors[side].step)
    }
}

fn in_enabled_lanes(values: &TermTable, mut value: SymbolicValue) -> SymbolicValue {
    while let TermNode::Select(_, enabled, _) = values.node(value) {
        value = enabled;
    }
    value
}
