//! Decides which blocks of two listings are the same.
//!
//! Most passes leave a block its number, but some number all blocks afresh. So where the control flow
//! has changed, blocks are paired both by number and by content, and the pairing that keeps more
//! of the instructions wins.

use rustc_hash::FxHashMap;

use super::matching::{self, IndexPair, Keys};
use crate::report::Analysis;

/// One listing, and what its instructions are compared by.
pub(super) type KeyedListing<'a> = (&'a Analysis<'a>, &'a Keys);

/// Positions in either list of blocks, both rising.
pub(super) fn pair(before: KeyedListing, after: KeyedListing) -> Vec<IndexPair> {
    let [old, new] = [before.0, after.0]
        .map(|side| side.function.blocks().iter().map(|block| block.id.0.into()).collect::<Vec<u64>>());
    let by_number = matching::common(&old, &new);
    if old == new && before.0.code.graph.successors == after.0.code.graph.successors {
        return by_number;
    }
    let kept = |pairs: &[IndexPair]| -> usize {
        let instructions = |&(old, new): &IndexPair| {
            let (old, new) = (before.0.code.blocks[old].clone(), after.0.code.blocks[new].clone());
            before.1.likeness(old, after.1, new)
        };
        pairs.iter().map(instructions).sum()
    };
    let by_content = by_content(before, after);
    if kept(&by_content) > kept(&by_number) { by_content } else { by_number }
}

/// The blocks outside `pairs` that have the same instructions, apart from their branches.
pub(super) fn moved(before: KeyedListing, after: KeyedListing, pairs: &[IndexPair]) -> Vec<IndexPair> {
    let gaps = || matching::gaps(pairs, before.0.code.blocks.len(), after.0.code.blocks.len());
    let content = |(side, keys): KeyedListing, block: usize| {
        let is_branch =
            |at: usize| ["%bb.", "BB"].iter().any(|block| side.function[side.ids[at]].text().contains(block));
        keys.together(side.code.blocks[block].clone().filter(|&at| !is_branch(at)))
    };
    let mut gone: FxHashMap<u64, usize> =
        gaps().flat_map(|(gone, _, _)| gone).filter_map(|old| Some((content(before, old)?, old))).collect();
    let added = gaps().flat_map(|(_, added, _)| added);
    added.filter_map(|new| Some((gone.remove(&content(after, new)?)?, new))).collect()
}

/// Aligns the instructions as if there were no blocks, and pairs the blocks that then have most in
/// common. Between those, blocks pair up if they have as many ways in and as many ways out.
fn by_content((before, old_keys): KeyedListing, (after, new_keys): KeyedListing) -> Vec<IndexPair> {
    let (old, new) = (&before.code, &after.code);
    let mut votes = old_keys.pair(0..old.len(), new_keys, 0..new.len());
    votes.iter_mut().for_each(|vote| *vote = (old.block_at(vote.0), new.block_at(vote.1)));
    let (mut pairs, mut last_votes) = (Vec::<IndexPair>::new(), 0);
    for same in votes.chunk_by(|a, b| a == b) {
        if pairs.last().is_some_and(|last| last.0 == same[0].0 || last.1 == same[0].1) {
            if same.len() <= last_votes {
                continue;
            }
            pairs.pop();
        }
        pairs.push(same[0]);
        last_votes = same.len();
    }
    let [old, new] = [old, new].map(|code| {
        let ways = code.graph.predecessors.iter().zip(&code.graph.successors);
        ways.map(|(into, out)| (into.len() as u64) << 32 | out.len() as u64).collect::<Vec<u64>>()
    });
    matching::fill_gaps(&pairs, &old, &new)
}
