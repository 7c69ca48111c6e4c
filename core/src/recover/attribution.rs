//! Tells which of the inserted instructions stand for which removed one.

use std::ops::Range;

use crate::mir::FrameIndex;
use crate::report::{Analysis, SlotMove, SlotPlace};

/// How far down the removed spills an inserted access looks for the one it came from.
const LOOKAHEAD: usize = 64;

/// An instruction that went, and those that came in its place.
pub(super) struct Replacement {
    pub removed: Option<usize>,
    pub inserted: Vec<usize>,
}

/// Hands each inserted access to the removed spill that it stands for. What else was inserted, such as
/// the setting up of an address, goes with the access that follows it.
pub(super) fn attribute(
    before: &Analysis,
    after: &Analysis,
    removed: Range<usize>,
    inserted: Range<usize>,
) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    let mut waiting = Vec::new();
    // A scalar spill to memory moves its bytes twice, through lanes and to memory, so each has its count.
    let (mut next, mut bytes_left) = (removed.start, [0; 2]);
    for position in inserted {
        waiting.push(position);
        let Some((_, new)) = spill_at(after, position) else { continue };
        let route = usize::from(matches!(new.place, SlotPlace::Lanes(_)));
        let stands_for = |&at: &usize| {
            spill_at(before, at).is_some_and(|(_, old)| {
                // VCC is spilled too, and is in no class.
                let shares_register = old
                    .register
                    .zip(new.register)
                    .map_or(old.register == new.register, |(old, new)| old.iter().contains(&new.first));
                old.slot.is_some()
                    && old.direction == new.direction
                    && (old.slot == new.slot || new.slot.is_none() && shares_register)
            })
        };
        let open = replacements.last_mut().filter(|last: &&mut Replacement| {
            bytes_left[route] > 0 && last.removed.as_ref().is_some_and(stands_for)
        });
        if let Some(open) = open {
            open.inserted.append(&mut waiting);
        } else if let Some(at) = (next..removed.end).take(LOOKAHEAD).find(stands_for) {
            replacements.extend((next..at).map(|at| Replacement { removed: Some(at), inserted: Vec::new() }));
            replacements.push(Replacement { removed: Some(at), inserted: std::mem::take(&mut waiting) });
            (next, bytes_left) = (at + 1, [spill_at(before, at).map_or(0, |(_, old)| old.bytes); 2]);
        } else {
            waiting.pop();
            let groups =
                [std::mem::take(&mut waiting), vec![position]].into_iter().filter(|group| !group.is_empty());
            replacements.extend(groups.map(|inserted| Replacement { removed: None, inserted }));
        }
        bytes_left[route] = bytes_left[route].saturating_sub(new.bytes);
    }
    // The rest face each other in order, the last removed taking all that is left.
    let mut rest = waiting.into_iter();
    for at in next..removed.end {
        let inserted = rest.by_ref().take(if at + 1 == removed.end { usize::MAX } else { 1 }).collect();
        replacements.push(Replacement { removed: Some(at), inserted });
    }
    if rest.len() > 0 {
        replacements.push(Replacement { removed: None, inserted: rest.collect() });
    }
    replacements
}

/// An allocator makes no instruction for one that it removes.
pub(super) fn apart(removed: Range<usize>, inserted: Range<usize>) -> Vec<Replacement> {
    let removed = removed.map(|at| Replacement { removed: Some(at), inserted: Vec::new() });
    removed.chain(inserted.map(|at| Replacement { removed: None, inserted: vec![at] })).collect()
}

/// The first store or reload of the instruction at a position, and its slot.
pub(super) fn spill_at(analysis: &Analysis, position: usize) -> Option<(FrameIndex, SlotMove)> {
    let moves = analysis.slots.moves_at(position);
    moves.iter().find(|(_, each)| each.is_spill).map(|&(slot, each)| (analysis.slots.slots[slot].index, each))
}
