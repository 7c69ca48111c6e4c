//! Long common subsequences, and the instructions of two listings that they show to be the same.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};
use rustc_hash::FxHasher;

use super::renumbering::Renumbering;
use crate::mir::{FrameIndex, Function, Instruction};

/// An index into what came before, and one into what came after.
pub(super) type IndexPair = (usize, usize);

/// By position, hashes of a function's instructions.
pub(super) struct Keys {
    /// With their explicit operands, other than blocks, whose numbers may have changed.
    exact: Vec<u64>,
    opcodes: Vec<u64>,
}

impl Keys {
    /// Slots count under their numbers in `renumbering`.
    pub fn of(function: &Function, renumbering: &Renumbering) -> Self {
        let keys = |(_, instruction)| keys(instruction, &|slot| Some(renumbering.of(slot)));
        let (exact, opcodes) = function.instructions().map(keys).unzip();
        Self { exact, opcodes }
    }

    /// Pairs instructions that agree in their explicit operands, and then, between those, in their opcode.
    /// Indices count from the start of either range.
    pub fn pair(&self, old: Range<usize>, after: &Self, new: Range<usize>) -> Vec<IndexPair> {
        let exact = common(&self.exact[old.clone()], &after.exact[new.clone()]);
        fill_gaps(&exact, &self.opcodes[old], &after.opcodes[new])
    }

    /// One hash of the instructions at `positions`, unless there are none.
    pub fn together(&self, positions: impl Iterator<Item = usize>) -> Option<u64> {
        positions.map(|at| self.exact[at]).reduce(|all, next| all.wrapping_mul(31).wrapping_add(next))
    }

    /// One for each pair, and another if its operands agree.
    pub fn likeness(&self, old: Range<usize>, after: &Self, new: Range<usize>) -> usize {
        let score =
            |(a, b): IndexPair| 1 + usize::from(self.exact[old.start + a] == after.exact[new.start + b]);
        self.pair(old.clone(), after, new.clone()).into_iter().map(score).sum()
    }
}

/// A long common subsequence, with both indices rising.
pub(super) fn common(before: &[u64], after: &[u64]) -> Vec<IndexPair> {
    common_by(Algorithm::Histogram, before, after)
}

/// The longest, near enough, for sequences that have few kinds of item and differ little.
pub(super) fn longest_common(before: &[u64], after: &[u64]) -> Vec<IndexPair> {
    common_by(Algorithm::Myers, before, after)
}

fn common_by(algorithm: Algorithm, before: &[u64], after: &[u64]) -> Vec<IndexPair> {
    if before == after {
        return (0..before.len()).map(|at| (at, at)).collect();
    } else if before.is_empty() || after.is_empty() {
        return Vec::new();
    }
    let mut input = InternedInput::<u64>::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    // What only one side has is left out. It cannot be paired, and it breaks up the runs that the diff
    // looks for, each of which costs a search of all that is left.
    let count = input.interner.num_tokens();
    let shared = |own: &[Token], other: &[Token]| -> (Vec<usize>, Vec<Token>) {
        let mut occurs = vec![false; count as usize];
        other.iter().for_each(|token| occurs[token.0 as usize] = true);
        own.iter().copied().enumerate().filter(|(_, token)| occurs[token.0 as usize]).unzip()
    };
    let (old, new) = (shared(&input.before, &input.after), shared(&input.after, &input.before));
    let mut diff = Diff::default();
    diff.compute_with(algorithm, &old.1, &new.1, count);
    let old = (0..).zip(old.0).filter(|&(token, _)| !diff.is_removed(token));
    let new = (0..).zip(new.0).filter(|&(token, _)| !diff.is_added(token));
    old.zip(new).map(|((_, old), (_, new))| (old, new)).collect()
}

/// Adds what is common to the stretches between `pairs`.
pub(super) fn fill_gaps(pairs: &[IndexPair], before: &[u64], after: &[u64]) -> Vec<IndexPair> {
    let mut filled = Vec::with_capacity(pairs.len());
    for (old, new, pair) in gaps(pairs, before.len(), after.len()) {
        let found = common(&before[old.clone()], &after[new.clone()]);
        filled.extend(found.into_iter().map(|(a, b)| (old.start + a, new.start + b)).chain(pair));
    }
    filled
}

/// What lies unpaired on either side ahead of each pair, and after the last.
pub(super) fn gaps(
    pairs: &[IndexPair],
    before: usize,
    after: usize,
) -> impl Iterator<Item = (Range<usize>, Range<usize>, Option<IndexPair>)> {
    let mut next = (0, 0);
    pairs.iter().copied().map(Some).chain([None]).map(move |pair| {
        let (old, new) = pair.unwrap_or((before, after));
        let start = std::mem::replace(&mut next, (old + 1, new + 1));
        (start.0..old, start.1..new, pair)
    })
}

/// The hash with the explicit operands, and that of what the instruction does: its opcode, the slot that it
/// moves, and whether it sets up the frame. `number` gives what to take a slot for.
pub(super) fn keys(
    instruction: &Instruction,
    number: &dyn Fn(FrameIndex) -> Option<FrameIndex>,
) -> (u64, u64) {
    let mut hasher = FxHasher::default();
    match instruction.opcode() {
        // Assembly that is not also valid MIR has no opcode but its first word.
        "" => instruction.text().split_whitespace().next().hash(&mut hasher),
        opcode => Some(opcode).hash(&mut hasher),
    }
    let mut purpose = hasher.clone();
    instruction.flags().contains("frame-").hash(&mut purpose);
    if instruction.names_frame() && instruction.memory_operands().any(|operand| operand.contains("stack.")) {
        instruction.mentioned_frame_indices().last().and_then(number).hash(&mut purpose);
    }
    for operand in
        instruction.operands().filter(|operand| !operand.is_implicit() && operand.block().is_none())
    {
        match operand.frame_index() {
            Some(slot) => number(slot).hash(&mut hasher),
            None => operand.value.hash(&mut hasher),
        }
    }
    (hasher.finish(), purpose.finish())
}
