//! Visits the blocks in reverse postorder, again and again until no loop's assumptions change.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::exits::Departure;
use super::join::{Joiner, MergedValue, Varying};
use super::machine::SymbolicMachine;
use super::program::Program;
use super::state::SymbolicState;

/// Real functions settle in under ten.
pub const MAX_WALKS: usize = 200;

pub struct FixpointWalk {
    pub machine: SymbolicMachine,
    position: usize,
    in_block: bool,
    arriving: Vec<Vec<(usize, SymbolicState)>>,
    headers: FxHashMap<usize, SymbolicState>,
    varying: FxHashMap<usize, Varying>,
    pub phis: Vec<MergedValue>,
    pub settled: bool,
    /// What the machine knew at the start of this walk; if it has learnt more, the walk is stale.
    known: (usize, usize),
    walks: usize,
}

impl FixpointWalk {
    pub fn new(program: &Rc<Program>) -> Self {
        let mut varying = FxHashMap::default();
        for &block in &program.order {
            let backward = program.blocks[block]
                .successors
                .iter()
                .filter(|&&next| program.blocks[next].position <= program.blocks[block].position);
            varying.extend(backward.map(|&header| (header, Varying::default())));
        }
        FixpointWalk {
            machine: SymbolicMachine::new(Rc::clone(program), program.tables.locations.clone()),
            position: 0,
            in_block: false,
            arriving: vec![Vec::new(); program.blocks.len()],
            headers: FxHashMap::default(),
            varying,
            phis: Vec::new(),
            settled: true,
            known: (0, 0),
            walks: 1,
        }
    }

    /// Returns true when the last walk is over.
    pub fn advance(&mut self, budget: usize) -> bool {
        let program = Rc::clone(&self.machine.program);
        let limit = self.machine.work.saturating_add(budget);
        while self.machine.work < limit {
            let Some(&block) = program.order.get(self.position) else {
                // Where there is a loop, a newly disturbed vector may matter to code that has already run.
                let known = (
                    self.machine.locations.overlap_count,
                    if self.varying.is_empty() { 0 } else { self.machine.disturbed.len() },
                );
                self.settled &= std::mem::replace(&mut self.known, known) == known;
                if self.settled || self.walks == MAX_WALKS {
                    return true;
                }
                (self.position, self.settled, self.walks) = (0, true, self.walks + 1);
                self.phis.clear();
                self.machine.restart();
                continue;
            };
            if !self.in_block {
                self.enter(block);
            }
            self.in_block = self.machine.advance();
            if !self.in_block {
                self.leave(block, &program.blocks[block].successors);
            }
        }
        false
    }

    fn enter(&mut self, block: usize) {
        // A block has three ranks: for the phis of its forward edges, those of its loop, and its code.
        let (machine, rank) = (&mut self.machine, 3 * self.position as u32 + 1);
        let mut joiner = Joiner {
            values: &mut machine.values,
            phis: &mut self.phis,
            locations: &machine.locations,
            block,
            rank,
        };
        if self.position > 0 {
            machine.state = joiner.merge(std::mem::take(&mut self.arriving[block]));
        }
        if let Some(varying) = self.varying.get(&block) {
            joiner.rank += 1;
            machine.state = joiner.enter_loop(&machine.state, varying);
            self.headers.insert(block, machine.state.clone());
        }
        machine.enter(block, rank + 2);
    }

    fn leave(&mut self, block: usize, successors: &[usize]) {
        let machine = &mut self.machine;
        let end = std::mem::take(&mut machine.state);
        let mut ways: Vec<_> =
            successors.iter().filter(|&&it| machine.ends_in(it)).map(|&it| (it, end.clone())).collect();
        for Departure { targets, state, .. } in &machine.departures {
            ways.extend(
                targets.iter().filter(|next| successors.contains(next)).map(|&next| (next, state.clone())),
            );
        }
        for (next, state) in ways {
            if machine.program.blocks[next].position > self.position {
                self.arriving[next].push((block, state));
            } else if let (Some(header), Some(varying)) =
                (self.headers.get(&next), self.varying.get_mut(&next))
            {
                let mut joiner = Joiner {
                    values: &mut machine.values,
                    phis: &mut self.phis,
                    locations: &machine.locations,
                    block: next,
                    rank: 0,
                };
                self.settled &= joiner.close_loop(header, block, &state, varying);
            }
        }
        self.position += 1;
    }
}
