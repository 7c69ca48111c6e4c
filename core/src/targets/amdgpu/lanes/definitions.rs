//! Where each virtual lane VGPR is defined: the last point that every one of its moves comes after.
//!
//! That point can be in a loop, around which a lane carries a value that is undefined on entry. The
//! definition would then discard it on every turn, so it moves up until no store can come before it.
//! It stays where the program itself discards the value on its way into an inner loop.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pool::{Carrier, Lane};
use crate::flow::{Dominators, Graph, first_terminator};
use crate::mir::{Function, Instruction, InstructionId};
use crate::targets::Config;
use crate::targets::amdgpu::{Bank, PseudoDirection, Register, Spill};
use crate::targets::scavenger::RegisterEffects;
use crate::trace::Rewriter;

/// Each virtual register's accesses, in layout order.
#[derive(Default)]
pub struct Definitions(BTreeMap<u32, Vec<LaneAccess>>);

struct LaneAccess {
    block: usize,
    previous: Option<InstructionId>,
    direction: PseudoDirection,
    /// One bit for each of the slot's lanes in this register.
    lanes: u64,
}

impl Definitions {
    /// Notes the pseudo `id`, which is about to be replaced.
    pub fn note(&mut self, function: &Function, id: InstructionId, spill: &Spill, lanes: &[Lane]) {
        let Some(block) = function.block_of(id).and_then(|block| function.position(block)) else { return };
        for run in lanes.chunk_by(|a, b| a.carrier == b.carrier) {
            if let Carrier::Virtual(number) = run[0].carrier {
                let lanes = run.iter().fold(0, |bits, lane| bits | 1 << lane.index);
                self.0.entry(number).or_default().push(LaneAccess {
                    block,
                    previous: function.previous(id),
                    direction: spill.direction,
                    lanes,
                });
            }
        }
    }

    pub fn insert(self, config: &Config, rewriter: &mut Rewriter) {
        if self.0.is_empty() {
            return;
        }
        let function = rewriter.function();
        let graph = config.graph(function);
        let dominators = Dominators::compute(&graph);
        let points = self.0.iter().filter_map(|(&number, accesses)| {
            let common = accesses.iter().map(|access| access.block).reduce(|a, b| dominators.common(a, b))?;
            let chosen = above_carried_values(function, &graph, &dominators, accesses, common);
            let block = &function.blocks()[chosen];
            let position = match accesses.iter().find(|access| access.block == chosen) {
                Some(access) => function.after_or_start(access.previous, block),
                None => first_terminator(function, block, &Register::control),
            };
            Some((Carrier::Virtual(number), position, chosen != common))
        });
        for (carrier, position, hoisted) in points.collect::<Vec<_>>() {
            super::define(rewriter, position, carrier, hoisted);
        }
    }
}

fn above_carried_values(
    function: &Function,
    graph: &Graph,
    dominators: &Dominators,
    accesses: &[LaneAccess],
    block: usize,
) -> usize {
    let carried = if block == 0 { 0 } else { lanes_live_into(function, graph, accesses, block) };
    let stores = accesses
        .iter()
        .filter(|access| access.direction == PseudoDirection::Save && access.lanes & carried != 0);
    let mut pending: Vec<usize> =
        stores.flat_map(|store| graph.successors[store.block].iter().copied()).collect();
    let mut after_a_store = FxHashSet::default();
    while let Some(next) = pending.pop() {
        if after_a_store.insert(next) {
            pending.extend(&graph.successors[next]);
        }
    }
    std::iter::successors(Some(block), |&below| dominators.immediate(below))
        .find(|above| !after_a_store.contains(above))
        .unwrap_or(0)
}

/// The lanes that some path from the top of `top` reads before it writes them.
fn lanes_live_into(function: &Function, graph: &Graph, accesses: &[LaneAccess], top: usize) -> u64 {
    let mut written: FxHashMap<usize, u64> = FxHashMap::default();
    // A block, lanes that are live into it, and whether the block itself reads them.
    let mut pending = Vec::new();
    for access in accesses {
        let written = written.entry(access.block).or_default();
        match access.direction {
            PseudoDirection::Save => *written |= access.lanes,
            PseudoDirection::Restore => pending.push((access.block, access.lanes & !*written, true)),
        }
    }
    let mut live: FxHashMap<usize, u64> = FxHashMap::default();
    while let Some((block, lanes, is_read_here)) = pending.pop() {
        let known = live.entry(block).or_default();
        let new = lanes & !*known;
        *known |= new;
        if new != 0 && block != top {
            let edges = graph.predecessors[block]
                .iter()
                .filter(|&&from| !(is_read_here && brings_undefined(function, from, block)));
            pending.extend(edges.map(|from| (*from, new & !written.get(from).unwrap_or(&0), false)));
        }
    }
    live.get(&top).copied().unwrap_or(0)
}

/// Whether an edge gives a PHI an undefined SGPR, in code from the `-O0` allocator. That keeps no
/// SGPR across an edge: a PHI has a slot of its own, which its block reloads and each predecessor
/// stores, except that an `IMPLICIT_DEF` is not stored.
fn brings_undefined(function: &Function, from: usize, to: usize) -> bool {
    let is_discard = |each: &Instruction| {
        each.opcode() == "IMPLICIT_DEF"
            && each.definitions().any(|to| Register::of(&to).is_some_and(|to| !to.is_vector()))
    };
    Register::live_into(&function.blocks()[to]).dwords(Bank::Sgpr).next().is_none()
        && function.instructions_in(&function.blocks()[from]).any(|(_, each)| is_discard(each))
}
