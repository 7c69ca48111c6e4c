//! Decides which blocks and instructions of two listings are the same.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};
use rustc_hash::FxHasher;

use crate::mir::Instruction;

/// The pairs of indices, both rising, of a long common subsequence.
pub(super) fn common(before: &[u64], after: &[u64]) -> Vec<(usize, usize)> {
    if before == after {
        return (0..before.len()).map(|at| (at, at)).collect();
    } else if before.is_empty() || after.is_empty() {
        return Vec::new();
    }
    let mut input = InternedInput::<u64>::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let kept = |tokens: &[Token], changed: fn(&Diff, u32) -> bool| -> Vec<usize> {
        (0..tokens.len()).filter(|&at| !changed(&diff, at as u32)).collect()
    };
    kept(&input.before, Diff::is_removed).into_iter().zip(kept(&input.after, Diff::is_added)).collect()
}

/// Pairs instructions that agree in their explicit operands, and then, between those, in their opcode.
pub(super) fn instructions(before: &[&Instruction], after: &[&Instruction]) -> Vec<(usize, usize)> {
    let keys = |instructions: &[&Instruction], key: fn(&Instruction) -> u64| -> Vec<u64> {
        instructions.iter().map(|each| key(each)).collect()
    };
    let exact = common(&keys(before, explicit_operands), &keys(after, explicit_operands));
    let mut pairs = Vec::with_capacity(exact.len());
    for (old, new, pair) in gaps(&exact, before.len(), after.len()) {
        let similar = common(&keys(&before[old.clone()], opcode), &keys(&after[new.clone()], opcode));
        pairs.extend(similar.into_iter().map(|(a, b)| (old.start + a, new.start + b)).chain(pair));
    }
    pairs
}

/// What lies unpaired on either side ahead of each pair, and after the last.
pub(super) fn gaps(
    pairs: &[(usize, usize)],
    before: usize,
    after: usize,
) -> impl Iterator<Item = (Range<usize>, Range<usize>, Option<(usize, usize)>)> {
    let mut next = (0, 0);
    pairs.iter().copied().map(Some).chain([None]).map(move |pair| {
        let (old, new) = pair.unwrap_or((before, after));
        let start = std::mem::replace(&mut next, (old + 1, new + 1));
        (start.0..old, start.1..new, pair)
    })
}

fn explicit_operands(instruction: &Instruction) -> u64 {
    let mut hasher = FxHasher::default();
    opcode(instruction).hash(&mut hasher);
    instruction
        .operands()
        .filter(|operand| !operand.is_implicit())
        .for_each(|operand| operand.value.hash(&mut hasher));
    hasher.finish()
}

/// Assembly that is not also valid MIR has no opcode but its first word.
fn opcode(instruction: &Instruction) -> u64 {
    let mut hasher = FxHasher::default();
    Some(instruction.opcode())
        .filter(|opcode| !opcode.is_empty())
        .or(instruction.text().split_whitespace().next())
        .hash(&mut hasher);
    hasher.finish()
}
