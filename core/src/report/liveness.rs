//! Backward liveness over numbered units: register parts, or parts of spill slots.
//!
//! Units are solved 64 at a time, visiting only the blocks where one of them is live, so the work
//! follows the size of the answer rather than blocks times units.

/// What each block reads and writes.
#[derive(Default)]
pub(super) struct Summary {
    /// Per group of 64 units: the blocks that mention one of them.
    groups: Vec<Vec<Mention>>,
}

struct Mention {
    block: usize,
    read_first: u64,
    written: u64,
    read_at_end: u64,
}

/// The units live at the end of each block.
pub(super) struct Liveness {
    live_out: Vec<Vec<(u32, u64)>>,
}

impl Summary {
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

    pub fn solve(self, predecessors: &[Vec<usize>]) -> Liveness {
        let blocks = predecessors.len();
        let mut live_out = vec![Vec::new(); blocks];
        let (mut written, mut at_start, mut at_end) = (vec![0; blocks], vec![0; blocks], vec![0; blocks]);
        // Later blocks first: facts flow backwards, so most blocks are then visited once.
        let mut pending = std::collections::BinaryHeap::new();
        let mut queued = vec![false; blocks];
        let mut reached = Vec::new();
        for (group, mentions) in (0..).zip(&self.groups) {
            for mention in mentions {
                written[mention.block] = mention.written;
                at_start[mention.block] = mention.read_first;
                at_end[mention.block] = mention.read_at_end;
                reached.extend((mention.read_at_end != 0).then_some(mention.block));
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
                    if !std::mem::replace(&mut queued[predecessor], true) {
                        pending.push(predecessor);
                    }
                }
            }
            for block in reached.drain(..) {
                live_out[block].push((group, std::mem::take(&mut at_end[block])));
                at_start[block] = 0;
            }
            for mention in mentions {
                (written[mention.block], at_start[mention.block]) = (0, 0);
            }
        }
        Liveness { live_out }
    }

    fn mention(&mut self, block: usize, unit: u32) -> (&mut Mention, u64) {
        let group = unit as usize / 64;
        if self.groups.len() <= group {
            self.groups.resize_with(group + 1, Vec::new);
        }
        let mentions = &mut self.groups[group];
        if mentions.last().is_none_or(|last| last.block != block) {
            mentions.push(Mention { block, read_first: 0, written: 0, read_at_end: 0 });
        }
        let last = mentions.len() - 1;
        (&mut mentions[last], 1 << (unit % 64))
    }
}

impl Liveness {
    pub fn live_out(&self, block: usize) -> impl Iterator<Item = u32> + '_ {
        self.live_out[block].iter().flat_map(|&(group, mask)| units(group, mask))
    }

    /// The units live at the end of `block` but not at the end of `other`.
    pub fn live_out_only(&self, block: usize, other: Option<usize>) -> impl Iterator<Item = u32> + '_ {
        let mut others = other.map_or(&[][..], |other| &self.live_out[other]).iter().peekable();
        self.live_out[block].iter().flat_map(move |&(group, mask)| {
            while others.next_if(|other| other.0 < group).is_some() {}
            units(group, mask & !others.next_if(|other| other.0 == group).map_or(0, |other| other.1))
        })
    }

    pub fn is_live_out(&self, block: usize, unit: u32) -> bool {
        let groups = &self.live_out[block];
        groups
            .binary_search_by_key(&(unit / 64), |entry| entry.0)
            .is_ok_and(|at| groups[at].1 >> (unit % 64) & 1 == 1)
    }
}

fn units(group: u32, mask: u64) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(move |rest| group * 64 + rest.trailing_zeros())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_read_in_a_loop_is_live_around_it_and_no_further() {
        // 0 -> 1 -> 2 -> {1, 3}
        let predecessors = [vec![], vec![0, 2], vec![1], vec![2]];
        let mut summary = Summary::default();
        summary.write(0, 70);
        summary.read(1, 70);
        summary.write(1, 3);
        summary.read(2, 3);
        let liveness = summary.solve(&predecessors);
        let live: Vec<Vec<u32>> = (0..4).map(|block| liveness.live_out(block).collect()).collect();
        assert_eq!(live, [vec![70], vec![3, 70], vec![70], vec![]]);
    }
}
