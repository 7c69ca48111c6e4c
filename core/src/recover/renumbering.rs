//! Finds the new number of each slot, across a pass such as `stack-slot-coloring`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::{self, IndexPair};
use crate::mir::{FrameIndex, Function, Instruction};

/// The position that a dump gives each instruction, as in `840B`.
pub(crate) type Positions = Vec<Option<u32>>;

/// The default changes no number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renumbering {
    new_numbers: FxHashMap<FrameIndex, FrameIndex>,
    given: FxHashSet<FrameIndex>,
}

impl Renumbering {
    /// `None` unless each instruction of `after` that names a slot is known to be one of `before`.
    pub(crate) fn find(
        before: &Function,
        after: &Function,
        positions: Option<(Positions, Positions)>,
    ) -> Option<Self> {
        let [old, new] =
            [before, after].map(|function| function.instructions().map(|(_, each)| each).collect::<Vec<_>>());
        let (old_users, new_users) = (users(&old), users(&new));
        if old_users.is_empty() || new_users.is_empty() {
            return None;
        }
        let does_the_same = |&(from, to): &IndexPair| old[from].opcode() == new[to].opcode();
        let certain = match positions {
            Some(positions) => by_position(&positions, &old_users, &new_users),
            None if old_users.len() == new_users.len() => {
                Some(old_users.iter().copied().zip(new_users.iter().copied()).collect())
            }
            None => None,
        };
        let slots = |&(from, to): &IndexPair| old[from].frame_index().zip(new[to].frame_index());
        if let Some(pairs) = certain.filter(|pairs| pairs.iter().all(does_the_same)) {
            let found = Self::most_often(pairs.iter().filter_map(slots));
            return pairs.iter().filter_map(slots).all(|(old, new)| found.of(old) == new).then_some(found);
        }
        // Colouring drops a store of what was just loaded from the same slot. Without positions it is not always
        // clear which of two like instructions went, so each slot goes where most of its instructions do.
        let [old_keys, new_keys] = [&old, &new]
            .map(|code| code.iter().map(|each| matching::keys(each, &|_| None).0).collect::<Vec<_>>());
        let pairs = matching::common(&old_keys, &new_keys);
        (pairs.len() == new.len()).then(|| Self::most_often(pairs.iter().filter_map(slots)))
    }

    pub fn of(&self, slot: FrameIndex) -> FrameIndex {
        self.new_numbers.get(&slot).copied().unwrap_or(slot)
    }

    /// Whether no instruction of this slot is left, and another slot has taken its number.
    pub fn reuses(&self, slot: FrameIndex) -> bool {
        !self.new_numbers.contains_key(&slot) && self.given.contains(&slot)
    }

    fn most_often(sightings: impl Iterator<Item = (FrameIndex, FrameIndex)>) -> Self {
        let mut counts: FxHashMap<(FrameIndex, FrameIndex), usize> = FxHashMap::default();
        for sighting in sightings {
            *counts.entry(sighting).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_unstable_by_key(|&(numbers, count)| (count, numbers));
        let new_numbers: FxHashMap<_, _> = counts.into_iter().map(|(numbers, _)| numbers).collect();
        Self { given: new_numbers.values().copied().collect(), new_numbers }
    }
}

/// The places in `code` of the instructions that have a slot as an operand.
fn users(code: &[&Instruction]) -> Vec<usize> {
    (0..code.len()).filter(|&at| code[at].has_frame_index() && !code[at].is_debug()).collect()
}

fn by_position(
    (old, new): &(Positions, Positions),
    old_users: &[usize],
    new_users: &[usize],
) -> Option<Vec<IndexPair>> {
    let old_at: FxHashMap<u32, usize> = old_users.iter().filter_map(|&at| Some((old[at]?, at))).collect();
    new_users.iter().map(|&at| Some((*old_at.get(&new[at]?)?, at))).collect()
}
