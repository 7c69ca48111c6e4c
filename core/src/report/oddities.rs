//! Spill code that looks wasteful, and scratch use that is no spill.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::code::{SlotMove, Touch, take_before};
use super::data::{Oddity, OddityKind, SlotCost};
use super::lifetimes::Lifetimes;
use crate::listing::{Direction, PHYSICAL_UNITS};
use crate::words::counted;

/// `slots` are in the order of `analysis.slots`. The result is by kind, then costliest first.
pub(super) fn oddities(analysis: &Analysis, slots: &[SlotCost], lifetimes: &Lifetimes) -> Vec<Oddity> {
    let mut positions: BTreeMap<(OddityKind, usize), Vec<usize>> = BTreeMap::new();
    // A slot that is never stored shows that some address was not followed, so its store is filed elsewhere.
    let stored = slots_with(analysis, &|each| each.direction == Direction::Store);
    let has_strays = analysis.slots.moves.iter().any(|(slot, each)| each.slot.is_none() && !stored[*slot]);
    let mut note = |kind, (slot, each): &(usize, SlotMove)| {
        if !stored[*slot] || has_strays && kind == OddityKind::DeadStore && each.slot.is_none() {
            return;
        }
        let found = &analysis.slots.slots[*slot];
        // Lanes that travel, or serve as a way station to memory, are read where we do not look.
        if each.is_spill && !found.travels && !slots[*slot].callee_saved {
            positions.entry((kind, *slot)).or_default().push(each.position());
        }
    };
    redundant_reloads(analysis).for_each(|each| note(OddityKind::RedundantReload, each));
    dead_stores(analysis, lifetimes).into_iter().for_each(|each| note(OddityKind::DeadStore, each));
    invariant_reloads(analysis).for_each(|each| note(OddityKind::InvariantReload, each));

    let oddity = |kind, slot, message, positions: &[usize]| Oddity {
        kind,
        slot,
        message,
        sites: positions.iter().map(|&position| analysis.site(position)).collect(),
        cost: positions.iter().fold(0.0, |cost, &position| cost + analysis.frequency_at(position)),
    };
    let arrays = analysis.code.arrays.iter().map(|array| {
        let message = format!("{}.", array.description);
        oddity(OddityKind::PrivateArray, array.index, message, array.position.as_slice())
    });
    let wasteful = positions.iter().map(|(&(kind, slot), positions)| {
        let noun = if kind == OddityKind::DeadStore { "store instruction" } else { "reload instruction" };
        let message = format!("{}: {}.", slots[slot].home, counted(positions.len(), noun));
        oddity(kind, Some(slots[slot].index), message, positions)
    });
    let mut found: Vec<Oddity> = arrays.chain(wasteful).collect();
    found.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.cost.total_cmp(&a.cost)));
    found
}

/// Reloads after a store or reload of the same bytes in the same block, whose register is untouched since.
fn redundant_reloads<'a>(analysis: &'a Analysis) -> impl Iterator<Item = &'a (usize, SlotMove)> {
    let code = &analysis.code;
    let mut last_write = vec![0; PHYSICAL_UNITS as usize];
    let mut last_store = vec![0; analysis.slots.slots.len()];
    let mut last_move = FxHashMap::default();
    let mut touches = &code.touches[..];
    analysis.slots.moves.iter().filter(move |&&(slot, each)| {
        let passed = take_before(&mut touches, each.position(), Touch::position);
        for touch in passed.iter().filter(|touch| touch.writes && touch.units.is_physical()) {
            touch.units.iter().for_each(|unit| last_write[unit as usize] = touch.position());
        }
        if each.direction == Direction::Store {
            last_store[slot] = each.position();
        }
        let Some(register) = each.register.filter(|units| units.is_physical()) else { return false };
        let earlier =
            last_move.insert((slot, each.place, each.offset(), each.bytes), (each.position(), register));
        each.direction == Direction::Reload
            && earlier.is_some_and(|(since, register)| {
                let barrier = code.barriers.get(code.barriers.partition_point(|&at| at < since));
                since >= code.blocks[code.block_at(each.position())].start
                    && since >= last_store[slot]
                    && barrier.is_none_or(|&at| at > each.position())
                    && register.iter().all(|unit| last_write[unit as usize] <= since)
            })
    })
}

fn dead_stores<'a>(analysis: &'a Analysis, lifetimes: &Lifetimes) -> Vec<&'a (usize, SlotMove)> {
    let (code, moves) = (&analysis.code, &analysis.slots.moves);
    if code.coverage.is_open || !lifetimes.dead_stores.contains(&true) {
        return Vec::new();
    }
    // Under an execution mask, a later store replaces the value for some threads only.
    let masked = code.budget.is_some_and(|budget| budget.execution_mask().is_some());
    let cautious = masked.then(|| Lifetimes::compute(code, &analysis.slots, false));
    // Assembly does not show the edges to a landing pad.
    let is_cut_off = |block: usize| !analysis.dominators.is_reachable(block);
    let unsure = slots_with(analysis, &|each| is_cut_off(code.block_at(each.position())));
    let dead = moves.iter().zip(&cautious.as_ref().unwrap_or(lifetimes).dead_stores);
    dead.filter(|&((slot, _), &dead)| dead && !unsure[*slot]).map(|(each, _)| each).collect()
}

fn invariant_reloads<'a>(analysis: &'a Analysis) -> impl Iterator<Item = &'a (usize, SlotMove)> {
    let around = |each: &SlotMove| analysis.loops.around(analysis.code.block_at(each.position()));
    let mut stored_in = FxHashSet::default();
    for (slot, each) in analysis.slots.moves.iter().filter(|(_, each)| each.direction == Direction::Store) {
        // Once a loop is known, so are those around it.
        for found in around(each) {
            if !stored_in.insert((*slot, found)) {
                break;
            }
        }
    }
    analysis.slots.moves.iter().filter(move |(slot, each)| {
        each.direction == Direction::Reload
            && !analysis.code.coverage.is_open
            && around(each).next().is_some_and(|found| !stored_in.contains(&(*slot, found)))
    })
}

/// By slot, whether any of its moves passes a test.
fn slots_with(analysis: &Analysis, test: &dyn Fn(&SlotMove) -> bool) -> Vec<bool> {
    let mut found = vec![false; analysis.slots.slots.len()];
    analysis.slots.moves.iter().for_each(|(slot, each)| found[*slot] |= test(each));
    found
}
