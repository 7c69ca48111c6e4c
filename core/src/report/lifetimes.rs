//! Where each slot holds a value that will be reloaded.

use super::code::{Code, Direction, take_before};
use super::slots::Slots;
use crate::flow::{BitSet, Mentions};

pub(super) struct Lifetimes {
    /// By slot, the stretches of positions over which it is live, in order, both ends included.
    pub ranges: Vec<Vec<(u32, u32)>>,
    /// By index into `Slots::moves`, whether it is a store that no reload sees.
    pub dead_stores: Vec<bool>,
}

impl Lifetimes {
    /// Unless `stores_replace`, a store leaves the earlier value alive, as one under an execution mask may.
    pub fn compute(code: &Code, slots: &Slots, stores_replace: bool) -> Self {
        let mut owners = Vec::new();
        let mut first_part = Vec::new();
        for (at, slot) in slots.slots.iter().enumerate() {
            first_part.push(owners.len() as u32);
            owners.extend(std::iter::repeat_n(at, slot.part_count() as usize));
        }
        let parts = |&(slot, ref each): &(usize, _)| {
            let (parts, first) = (slots.slots[slot].parts(each), first_part[slot]);
            parts.start + first..parts.end + first
        };
        let replaces = |slot: usize, bytes: u32| stores_replace && bytes >= slots.slots[slot].bytes().min(4);
        let mut rest = &slots.moves[..];
        let by_block =
            code.blocks.iter().map(|block| take_before(&mut rest, block.end, |(_, each)| each.position()));
        let by_block: Vec<_> = by_block.collect();
        let moves_in = |block: usize| by_block[block];

        let mut mentions = Mentions::default();
        for block in 0..code.blocks.len() {
            for entry @ (slot, each) in moves_in(block) {
                match each.direction {
                    Direction::Reload => parts(entry).for_each(|part| mentions.read(block, part)),
                    Direction::Store if replaces(*slot, each.bytes) => {
                        parts(entry).for_each(|part| mentions.write(block, part))
                    }
                    Direction::Store => {}
                }
            }
        }
        let live_out = mentions.live_out(&code.graph.predecessors);
        let nothing = BitSet::default();
        let live_out_only = |block: usize, other: Option<usize>| {
            live_out[block].without(other.map_or(&nothing, |other| &live_out[other]))
        };

        let mut found =
            Self { ranges: vec![Vec::new(); slots.slots.len()], dead_stores: vec![false; slots.moves.len()] };
        let mut live = vec![false; owners.len()];
        // By slot: how many of its parts are live, and up to which position.
        let mut open = vec![(0_u32, 0); slots.slots.len()];
        let mut next_move = slots.moves.len();
        let mut blocks =
            code.blocks.iter().enumerate().rev().filter(|(_, positions)| !positions.is_empty()).peekable();
        let mut below = None;
        while let Some((block, positions)) = blocks.next() {
            let mut set = |part: u32, now: bool, position: usize, live: &mut [bool]| {
                let slot = owners[part as usize];
                let (count, until) = &mut open[slot];
                match (std::mem::replace(&mut live[part as usize], now), now, *count) {
                    (false, true, 0) => (*count, *until) = (1, position as u32),
                    (false, true, _) => *count += 1,
                    (true, false, _) => {
                        *count -= 1;
                        if *count == 0 {
                            prepend(&mut found.ranges[slot], position as u32, *until);
                        }
                    }
                    _ => {}
                }
            };
            // What stays live from one block to the next is not visited.
            let moved_below = below.into_iter().flat_map(moves_in).flat_map(parts);
            let still_live = moved_below.filter(|&part| live_out[block].contains(part));
            for part in live_out_only(block, below).iter().chain(still_live) {
                set(part, true, positions.end - 1, &mut live);
            }
            for entry @ (slot, each) in moves_in(block).iter().rev() {
                next_move -= 1;
                let is_reload = each.direction == Direction::Reload;
                found.dead_stores[next_move] = !is_reload && !parts(entry).any(|part| live[part as usize]);
                if is_reload || replaces(*slot, each.bytes) {
                    parts(entry).for_each(|part| set(part, is_reload, each.position(), &mut live));
                }
            }
            let above = blocks.peek().map(|&(above, _)| above);
            for part in live_out_only(block, above).iter().chain(moves_in(block).iter().flat_map(parts)) {
                set(part, false, positions.start, &mut live);
            }
            below = Some(block);
        }
        found.ranges.iter_mut().for_each(|ranges| ranges.reverse());
        found
    }
}

/// Adds a stretch that lies above all of `ranges`, which are last first.
fn prepend(ranges: &mut Vec<(u32, u32)>, start: u32, end: u32) {
    match ranges.last_mut() {
        Some(next) if end + 1 >= next.0 => next.0 = start,
        _ => ranges.push((start, end)),
    }
}
