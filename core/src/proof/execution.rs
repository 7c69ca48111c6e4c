//! One path through both functions, with nothing merged, and a journal of what moved where.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lanes::{INACTIVE, lanes_of};
use super::machine::SymbolicMachine;
use super::model::Side;
use super::program::Program;
use super::record::Journal;
use super::state::{LocationTable, StateStorage};
use super::value::{SymbolicValue, TermNode};
use super::verdict::FindingSite;
use crate::mir::{BlockId, InstructionId};

/// The steps are the after function's instructions, in the order in which they ran.
pub struct Execution {
    pub(super) machine: SymbolicMachine,
    /// The blocks that ran, each with the number of steps before it.
    pub(super) path: Vec<(usize, usize)>,
    /// Some of what the before function holds is undefined only because it may be stale.
    pub(super) has_forgotten: bool,
}

/// A place and the value in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    pub kind: HoldingKind,
    pub place: String,
    pub value: String,
    /// The same wherever the same value is.
    pub identity: u32,
    /// The before function's instruction whose result it is.
    pub origin: Option<InstructionId>,
    /// What was there, if the last step wrote the place.
    pub replaced: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HoldingKind {
    Register,
    Lane,
    Memory,
}

impl Execution {
    /// Runs from the entry to the first branch.
    pub(super) fn new(program: &Rc<Program>) -> Self {
        let mut execution = Self::at_entry(program, &program.tables.locations);
        execution.follow(&[]);
        execution
    }

    /// A store reaches only the overlapping places that are among the `locations` already.
    pub(super) fn at_entry(program: &Rc<Program>, locations: &LocationTable) -> Self {
        let mut machine = SymbolicMachine::new(Rc::clone(program), locations.clone());
        machine.journal.is_kept = true;
        Execution { machine, path: Vec::new(), has_forgotten: false }
    }

    /// Returns the work done.
    pub(super) fn run_block(&mut self, block: usize) -> usize {
        let work = self.machine.work;
        self.machine.leave_for(block);
        self.forget_stale_values(block);
        self.path.push((block, self.len()));
        self.machine.enter(block, 1);
        while self.machine.advance() {}
        self.machine.work - work
    }

    /// Runs the blocks of `path` as far as each follows from the last, and on to the next branch.
    /// What has already run is kept if `path` continues it.
    pub fn follow(&mut self, path: &[BlockId]) {
        let program = Rc::clone(&self.machine.program);
        let function = &program.code[Side::After as usize].function;
        let wanted: Vec<usize> = path.iter().map_while(|&block| function.position(block)).collect();
        if !self.path.iter().map(|(block, _)| block).eq(wanted.iter().take(self.path.len())) {
            *self = Self::at_entry(&program, &self.machine.locations);
        }
        let mut unasked = FxHashSet::default();
        loop {
            let ways = self
                .path
                .last()
                .map_or(&[0][..program.blocks.len().min(1)], |&(last, _)| &program.blocks[last].successors);
            match (wanted.get(self.path.len()), ways) {
                (Some(next), _) if ways.contains(next) => self.run_block(*next),
                (_, &[only]) if unasked.insert(only) => self.run_block(only),
                _ => return,
            };
        }
    }

    pub fn path(&self) -> Vec<BlockId> {
        self.machine.program.block_ids(&self.path.iter().map(|&(block, _)| block).collect::<Vec<_>>())
    }

    /// The choice that stands after `count` steps: the path up to it, and the ways on.
    pub fn branch(&self, count: usize) -> Option<(Vec<BlockId>, Vec<BlockId>)> {
        let program = &self.machine.program;
        let ends = self.path.iter().skip(1).map(|&(_, start)| start).chain([self.len()]);
        let mut ending_here = self.path.iter().zip(ends).enumerate().filter(|(_, (_, end))| *end == count);
        ending_here.find_map(|(at, (&(block, _), _))| {
            let ways = &program.blocks[block].successors;
            let is_open = ways.len() > 1 || (at + 1 == self.path.len() && !ways.is_empty());
            is_open.then(|| (self.path()[..=at].to_vec(), program.block_ids(ways)))
        })
    }

    pub fn len(&self) -> usize {
        self.journal().steps.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The instruction of step `index`, counting from 0.
    pub fn site(&self, index: usize) -> Option<FindingSite> {
        Some(self.machine.program.site(Side::After, self.journal().steps.get(index)?.0))
    }

    /// The number of steps up to the last run of an instruction within the path's first `blocks`.
    pub fn count_through(&self, site: &FindingSite, blocks: usize) -> Option<usize> {
        let steps = &self.machine.program.code[Side::After as usize].steps;
        let end = self.path.get(blocks).map_or(self.len(), |&(_, start)| start);
        self.journal().steps[..end]
            .iter()
            .rposition(|&(step, _)| site.side == Side::After && steps[step].id == site.id)
            .map(|at| at + 1)
    }

    pub(super) fn journal(&self) -> &Journal {
        &self.machine.journal
    }

    /// How many changes the first `count` steps made.
    pub(super) fn changes_through(&self, count: usize) -> usize {
        self.journal().steps.get(count).map_or(self.journal().changes.len(), |&(_, first)| first)
    }

    /// After `count` steps: the places written most recently, at most `limit` of each kind, in a
    /// steady order.
    pub fn holdings(&self, count: usize, limit: usize) -> Vec<Holding> {
        let (values, changes) = (&self.machine.values, &self.journal().changes);
        let (latest, end) = (self.changes_through(count.saturating_sub(1)), self.changes_through(count));
        let mut seen = FxHashSet::default();
        let (mut counts, mut found) = ([0; 3], Vec::new());
        // The search is bounded so that a step costs the same anywhere in a long function.
        for (at, change) in changes[..end].iter().enumerate().rev().take(20_000) {
            let (storage, part) = (
                self.machine.storage(change.location),
                self.machine.locations.describe(change.location).part,
            );
            let ((old_rest, old), (rest, new)) = (values.unpack(change.old), values.unpack(change.new));
            let written = lanes_of(values.written_lanes(change.new) | values.written_lanes(change.old));
            let lanes =
                written.filter(|&lane| part != INACTIVE && old[usize::from(lane)] != new[usize::from(lane)]);
            let lanes = lanes.map(|lane| (Some(lane), old[usize::from(lane)], new[usize::from(lane)]));
            let whole =
                (old_rest != rest || change.new == rest).then_some((None, Some(old_rest), Some(rest)));
            for (lane, old, new) in lanes.chain(whole) {
                let kind = match (storage, lane) {
                    (StateStorage::Memory(_), _) => HoldingKind::Memory,
                    (_, Some(_)) => HoldingKind::Lane,
                    _ => HoldingKind::Register,
                };
                let is_latest = seen.insert((change.location, lane));
                if !is_latest || counts[kind as usize] >= limit {
                    continue;
                }
                let Some(new) = new else { continue };
                if at < latest && matches!(values.node(new), TermNode::Clobbered(_) | TermNode::Undefined) {
                    continue;
                }
                counts[kind as usize] += 1;
                let place = self.place_name(change.location)
                    + &lane.map(|lane| format!("[{lane}]")).unwrap_or_default();
                let replaced =
                    (at >= latest).then(|| self.value_name(old.unwrap_or(SymbolicValue::UNDEFINED)));
                let before = &self.machine.program.code[Side::Before as usize];
                let origin = self.journal().origins.get(&new).map(|&(step, _)| before.steps[step].id);
                let order = match storage {
                    StateStorage::Memory(bytes) => (0, bytes.offset),
                    StateStorage::Register(cell) => {
                        (u32::from(cell.is_vector()) + 2 * u32::from(cell.is_virtual()), cell.number().into())
                    }
                    StateStorage::PathMask(_) | StateStorage::Unwind(_) => (0, 0),
                };
                let holding = Holding {
                    kind,
                    place,
                    value: self.value_name(new),
                    identity: new.index(),
                    origin,
                    replaced,
                };
                found.push(((kind, order, change.location.0, lane), holding));
            }
        }
        found.sort_by_key(|&(order, _)| order);
        found.into_iter().map(|(_, holding)| holding).collect()
    }
}
