//! Where each slot holds a value that will be reloaded.

use super::code::{ReportCode, take_before};
use super::slots::Slots;
use crate::flow::Mentions;
use crate::listing::Direction;

pub(super) struct Lifetimes {
    /// By slot, the stretches of positions over which it is live, in order, both ends included.
    pub ranges: Vec<Vec<(u32, u32)>>,
    /// By index into `Slots::moves`, whether it is a store that no reload sees.
    pub dead_stores: Vec<bool>,
}

impl Lifetimes {
    /// Unless `stores_replace`, a store leaves the earlier value alive, as one under an execution mask may.
    pub fn compute(code: &ReportCode, slots: &Slots, stores_replace: bool) -> Self {
        let words = slots.words();
        let parts = |(slot, each): &(usize, _)| words.of(*slot, each);
        let replaces =
            |slot: usize, bytes: u32| stores_replace && bytes >= slots.slots[slot].accessed_bytes().min(4);
        let mut rest = &slots.moves[..];
        let by_block =
            code.blocks.iter().map(|block| take_before(&mut rest, block.end, |(_, each)| each.position()));
        let by_block: Vec<_> = by_block.collect();

        let mut mentions = Mentions::default();
        for (block, moves) in by_block.iter().enumerate() {
            for entry @ (slot, each) in *moves {
                match each.direction {
                    Direction::Reload => parts(entry).for_each(|part| mentions.read(block, part)),
                    Direction::Store if replaces(*slot, each.bytes) => {
                        parts(entry).for_each(|part| mentions.write(block, part))
                    }
                    Direction::Store => {}
                }
            }
        }
        let changes = mentions.changes(&code.graph.predecessors);

        let mut sweep = LifetimeSweep {
            live: vec![false; words.owners.len()],
            open: vec![(0, 0); slots.slots.len()],
            ranges: vec![Vec::new(); slots.slots.len()],
            owners: &words.owners,
        };
        let mut dead_stores = Vec::with_capacity(slots.moves.len());
        let mut live_out = vec![false; sweep.live.len()];
        // The parts for which `sweep` may differ from `live_out`. The others are not visited.
        let mut unsettled = Vec::new();
        for (block, positions) in code.blocks.iter().enumerate().rev() {
            changes[block].iter().for_each(|part| live_out[part as usize] ^= true);
            unsettled.extend(changes[block].iter());
            if positions.is_empty() {
                continue;
            }
            for part in unsettled.drain(..) {
                let is_live = live_out[part as usize];
                sweep.set(part, is_live, positions.end - usize::from(is_live));
            }
            for entry @ (slot, each) in by_block[block].iter().rev() {
                let is_reload = each.direction == Direction::Reload;
                dead_stores.push(!is_reload && !parts(entry).any(|part| sweep.live[part as usize]));
                if is_reload || replaces(*slot, each.bytes) {
                    parts(entry).for_each(|part| sweep.set(part, is_reload, each.position()));
                    unsettled.extend(parts(entry));
                }
            }
        }
        (0..live_out.len() as u32).for_each(|part| sweep.set(part, false, 0));
        sweep.ranges.iter_mut().for_each(|ranges| ranges.reverse());
        dead_stores.reverse();
        Self { ranges: sweep.ranges, dead_stores }
    }
}

/// What is known on the way up from the last instruction to the first.
struct LifetimeSweep<'a> {
    /// By part: its slot, and whether it is live.
    owners: &'a [usize],
    live: Vec<bool>,
    /// By slot: how many of its parts are live, and up to which position.
    open: Vec<(u32, u32)>,
    /// By slot, last first.
    ranges: Vec<Vec<(u32, u32)>>,
}

impl LifetimeSweep<'_> {
    fn set(&mut self, part: u32, is_live: bool, position: usize) {
        if std::mem::replace(&mut self.live[part as usize], is_live) == is_live {
            return;
        }
        let slot = self.owners[part as usize];
        let (count, until) = &mut self.open[slot];
        *count = if is_live { *count + 1 } else { *count - 1 };
        match (is_live, *count) {
            (true, 1) => *until = position as u32,
            (false, 0) => prepend(&mut self.ranges[slot], position as u32, *until),
            _ => {}
        }
    }
}

/// Adds a stretch that lies above all of `ranges`, which are last first.
fn prepend(ranges: &mut Vec<(u32, u32)>, start: u32, end: u32) {
    match ranges.last_mut() {
        Some(next) if end + 1 >= next.0 => next.0 = start,
        _ => ranges.push((start, end)),
    }
}
