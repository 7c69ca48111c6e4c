//! Backward liveness over numbered units: parts of registers or of slots, or variables.
//!
//! Units are solved 64 at a time, visiting only the blocks where one of them is live, so the work
//! follows the size of the answer rather than blocks times units.

use super::BitSet;

/// What each block reads and writes.
#[derive(Default)]
pub struct Mentions {
    /// Per group of 64 units: the blocks that mention one of them.
    groups: Vec<Vec<BlockMention>>,
}

struct BlockMention {
    block: usize,
    read_first: u64,
    written: u64,
    read_at_end: u64,
}

impl Mentions {
    /// Calls must come block by block, in execution order within each.
    pub fn read(&mut self, block: usize, unit: u32) {
        let (mention, bit) = self.mention(block, unit);
        mention.read_first |= bit & !mention.written;
    }

    /// For what a PHI in a later block takes from this one.
    pub fn read_at_end(&mut self, block: usize, unit: u32) {
        self.read(block, unit);
        let (mention, bit) = self.mention(block, unit);
        mention.read_at_end |= bit;
    }

    pub fn write(&mut self, block: usize, unit: u32) {
        let (mention, bit) = self.mention(block, unit);
        mention.written |= bit;
    }

    /// The units live at the end of each block.
    pub fn live_out(self, predecessors: &[Vec<usize>]) -> Vec<BitSet> {
        let (mut sets, mut live) = (self.changes(predecessors), BitSet::default());
        for set in sets.iter_mut().rev() {
            live.toggle_all(set);
            set.clone_from(&live);
        }
        sets
    }

    /// For each block, the units that are live at its end or at that of the next block, but not at both.
    /// Unlike the sets themselves, this stays small when many units are live through many blocks.
    pub fn changes(self, predecessors: &[Vec<usize>]) -> Vec<BitSet> {
        let blocks = predecessors.len();
        let mut changes = vec![BitSet::default(); blocks];
        let (mut written, mut at_start, mut at_end) = (vec![0; blocks], vec![0; blocks], vec![0; blocks + 1]);
        // Later blocks first: facts flow backwards, so most blocks are then visited once.
        let mut pending = std::collections::BinaryHeap::new();
        let mut queued = vec![false; blocks];
        let mut reached = Vec::new();
        for (group, mentions) in (0..).zip(&self.groups) {
            for mention in mentions {
                written[mention.block] = mention.written;
                at_start[mention.block] = mention.read_first;
                at_end[mention.block] = mention.read_at_end;
                if mention.read_at_end != 0 {
                    reached.push(mention.block);
                }
                queued[mention.block] = true;
                pending.push(mention.block);
            }
            while let Some(block) = pending.pop() {
                queued[block] = false;
                for &predecessor in &predecessors[block] {
                    let new: u64 = at_start[block] & !at_end[predecessor];
                    if new == 0 {
                        continue;
                    }
                    if at_end[predecessor] == 0 {
                        reached.push(predecessor);
                    }
                    at_end[predecessor] |= new;
                    at_start[predecessor] |= new & !written[predecessor];
                    if !queued[predecessor] {
                        queued[predecessor] = true;
                        pending.push(predecessor);
                    }
                }
            }
            for &block in &reached {
                changes[block].insert_word(group, at_end[block] ^ at_end[block + 1]);
                if block > 0 && at_end[block - 1] == 0 {
                    changes[block - 1].insert_word(group, at_end[block]);
                }
            }
            reached.drain(..).for_each(|block| (at_start[block], at_end[block]) = (0, 0));
            for mention in mentions {
                (written[mention.block], at_start[mention.block]) = (0, 0);
            }
        }
        changes
    }

    fn mention(&mut self, block: usize, unit: u32) -> (&mut BlockMention, u64) {
        let group = unit as usize / 64;
        if self.groups.len() <= group {
            self.groups.resize_with(group + 1, Vec::new);
        }
        let mentions = &mut self.groups[group];
        if mentions.last().is_none_or(|last| last.block != block) {
            mentions.push(BlockMention { block, read_first: 0, written: 0, read_at_end: 0 });
        }
        let last = mentions.len() - 1;
        (&mut mentions[last], 1 << (unit % 64))
    }
}
