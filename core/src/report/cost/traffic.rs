//! What moves between registers and each kind of storage: in all, and in one trip of each loop.

use serde::{Deserialize, Serialize};

use super::TripsFrom;
use crate::listing::Direction;
use crate::report::{Analysis, Basis, Site, Storage};

/// A move to a lane or to another register is one cheap instruction, and waits for no memory.
const REGISTER_WEIGHT: f64 = 0.125;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SpillTraffic {
    pub memory: Transfers,
    pub lanes: Transfers,
    /// Spills to registers of another class.
    pub registers: Transfers,
    /// What the program itself keeps in scratch memory, which is no spill.
    pub arrays: Transfers,
}

/// An update in place is both a reload and a store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Transfers {
    pub stores: f64,
    pub reloads: f64,
    /// In both directions, for one thread.
    pub bytes: f64,
}

/// Its figures are of its own blocks, without those of the loops inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LoopCost {
    /// Names it to the option `trips`, as its `site.source` does too.
    pub key: String,
    /// An index into `blocks`.
    pub header: u32,
    /// An index into `loops`.
    pub parent: Option<u32>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The branch that goes round.
    pub site: Site,
    /// How often it goes round each time that it is entered.
    pub trips: f64,
    pub trips_from: TripsFrom,
    /// All its trips, in the summary's `costUnit`.
    pub frequency: f64,
    /// Its instructions, other than those that `written` counts.
    pub other_instructions: u32,
    /// Each instruction once.
    pub written: SpillTraffic,
    /// Each instruction by how often a trip runs it.
    pub per_trip: SpillTraffic,
    /// Whether every trip runs all of them, so that `perTrip` rests on no guess.
    pub is_every_trip: bool,
}

impl Storage {
    /// What an access costs, where one to memory is 1.
    pub fn weight(self) -> f64 {
        if self == Self::Memory { 1.0 } else { REGISTER_WEIGHT }
    }
}

impl Transfers {
    pub fn accesses(&self) -> f64 {
        self.stores + self.reloads
    }
}

impl SpillTraffic {
    /// In accesses to memory.
    pub fn weighted(&self) -> f64 {
        self.memory.accesses()
            + self.arrays.accesses()
            + REGISTER_WEIGHT * (self.lanes.accesses() + self.registers.accesses())
    }

    fn add(&mut self, access: &InstructionAccess, times: f64) {
        let transfers = match access.storage {
            Some(Storage::Memory) => &mut self.memory,
            Some(Storage::Lanes) => &mut self.lanes,
            Some(Storage::Register) => &mut self.registers,
            None => &mut self.arrays,
        };
        match access.direction {
            Direction::Store => transfers.stores += times,
            Direction::Reload => transfers.reloads += times,
        }
        transfers.bytes += times * f64::from(access.bytes);
    }
}

impl LoopCost {
    /// In accesses to memory, over all its trips.
    pub fn weighted_cost(&self) -> f64 {
        self.frequency * self.per_trip.weighted()
    }

    /// Its source line, or else its header.
    pub fn name(&self) -> &str {
        self.site.source.as_deref().unwrap_or_else(|| self.key.rsplit(':').next().unwrap_or_default())
    }
}

/// What one instruction moves one way.
struct InstructionAccess {
    position: usize,
    direction: Direction,
    /// `None` for a private array.
    storage: Option<Storage>,
    bytes: u32,
}

impl Analysis<'_> {
    /// An instruction that moves two slots is one access.
    fn moved(&self) -> Vec<InstructionAccess> {
        let mut all: Vec<InstructionAccess> = Vec::with_capacity(self.slots.moves.len());
        for (slot, each) in self.slots.spills() {
            let mut same_instruction =
                all.iter_mut().rev().take_while(|last| last.position == each.position());
            match same_instruction.find(|last| last.direction == each.direction) {
                Some(last) => last.bytes = last.bytes.saturating_add(each.bytes),
                None => {
                    let storage = Some(self.slots.slots[*slot].storage);
                    all.push(InstructionAccess {
                        position: each.position(),
                        direction: each.direction,
                        storage,
                        bytes: each.bytes,
                    });
                }
            }
        }
        let of_array =
            |&(position, direction, bytes)| InstructionAccess { position, direction, storage: None, bytes };
        all.extend(self.code.array_accesses.iter().map(of_array));
        all
    }

    /// All the traffic, and whether any of it is in a loop whose trips are guessed.
    pub(in crate::report) fn traffic(&self) -> (SpillTraffic, bool) {
        let frequencies = self.frequencies();
        let mut rests_on_guess = vec![false; frequencies.trips.len()];
        for (index, trips) in frequencies.trips.iter().enumerate().rev() {
            let outer = self.loops.loops[index].parent.is_some_and(|parent| rests_on_guess[parent]);
            rests_on_guess[index] = outer || trips.from == TripsFrom::Guess;
        }
        let (mut traffic, mut guesses_trips) = (SpillTraffic::default(), false);
        for access in self.moved() {
            let block = self.code.block_at(access.position);
            traffic.add(&access, self.frequency_at(access.position));
            guesses_trips |= self.loops.innermost(block).is_some_and(|index| rests_on_guess[index])
                || self.loop_depth(block) > self.loops.depth(block);
        }
        (traffic, guesses_trips && frequencies.unit == super::Unit::PerCall)
    }

    /// Each loop before those inside it, and otherwise in layout order. None if the counts are unknown.
    pub fn loop_costs(&self) -> Vec<LoopCost> {
        if self.code.coverage.counts == Basis::Unknown {
            return Vec::new();
        }
        let (frequencies, loops) = (self.frequencies(), &self.loops);
        let mut order: Vec<usize> = (0..loops.loops.len()).collect();
        order.sort_by_key(|&index| (loops.loops[index].depth, loops.loops[index].header));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        let cost = |&index: &usize| {
            let (found, trips) = (loops.loops[index], frequencies.trips[index]);
            LoopCost {
                key: self.loop_key(found.header),
                header: found.header as u32,
                parent: found.parent.map(|parent| places[parent] as u32),
                depth: self.loop_depth(found.header),
                site: self.loop_site(found.header),
                trips: trips.each_time,
                trips_from: trips.from,
                frequency: trips.in_all,
                other_instructions: 0,
                written: SpillTraffic::default(),
                per_trip: SpillTraffic::default(),
                is_every_trip: true,
            }
        };
        let mut costs: Vec<LoopCost> = order.iter().map(cost).collect();
        for (block, positions) in self.code.blocks.iter().enumerate() {
            let Some(index) = loops.innermost(block) else { continue };
            let is_code =
                |&position: &usize| self.dialect.is_some() || !self.function[self.ids[position]].is_debug();
            costs[places[index]].other_instructions += positions.clone().filter(is_code).count() as u32;
        }
        for access in self.moved() {
            let block = self.code.block_at(access.position);
            let Some(index) = loops.innermost(block) else { continue };
            let cost = &mut costs[places[index]];
            cost.other_instructions = cost.other_instructions.saturating_sub(1);
            cost.is_every_trip &= frequencies.is_in_every_trip[block];
            cost.written.add(&access, 1.0);
            cost.per_trip.add(&access, frequencies.in_a_trip(block));
        }
        costs
    }
}
