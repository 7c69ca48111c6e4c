//! Two questions about terms that their normal form does not answer.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::op::TermOperator;
use super::value::{SymbolicValue, TermNode, TermTable};

/// The columns of a truth table over six variables.
const VARIABLES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
const MAX_EXPANSIONS: usize = 12;
const MAX_DEPTH: u8 = 24;

impl TermTable {
    /// Whether two masks are the same Boolean function of their common parts. The latest
    /// operation is opened first, so whatever both were computed from stays one variable.
    pub fn are_same_bits(&self, a: SymbolicValue, b: SymbolicValue) -> bool {
        let mut variables = vec![a, b];
        for _ in 0..MAX_EXPANSIONS {
            let Some(latest) = variables.iter().copied().filter(|&it| self.bitwise_parts(it).is_some()).max()
            else {
                return false;
            };
            variables.retain(|&it| it != latest);
            for part in self.bitwise_parts(latest).into_iter().flat_map(|(_, a, b)| [a, b]) {
                if !variables.contains(&part) && !matches!(self.as_constant(part), Some(0 | -1)) {
                    variables.push(part);
                }
            }
            if variables.len() <= VARIABLES.len()
                && self.truth_table(a, &variables) == self.truth_table(b, &variables)
            {
                return true;
            }
        }
        false
    }

    fn bitwise_parts(&self, value: SymbolicValue) -> Option<(TermOperator, SymbolicValue, SymbolicValue)> {
        match self.node(value) {
            TermNode::Apply(operator @ (TermOperator::And | TermOperator::Or | TermOperator::Xor), a, b) => {
                Some((operator, a, b))
            }
            _ => None,
        }
    }

    fn truth_table(&self, value: SymbolicValue, variables: &[SymbolicValue]) -> u64 {
        match (variables.iter().position(|&it| it == value), self.bitwise_parts(value)) {
            (Some(at), _) => VARIABLES[at],
            (_, Some((operator, a, b))) => {
                self.compute(operator, self.truth_table(a, variables), self.truth_table(b, variables))
            }
            _ => self.as_constant(value).unwrap_or(0).cast_unsigned(),
        }
    }

    /// Whether some numbers for their unknowns make two terms differ. If none is found they may
    /// be two ways to compute one value, and the difference is no evidence of a fault.
    pub fn differ_on_numbers(&self, a: SymbolicValue, b: SymbolicValue) -> bool {
        (0..16).any(|seed| {
            let mut known = FxHashMap::default();
            let [a, b] = [a, b].map(|value| self.evaluate(value, seed, MAX_DEPTH, &mut known));
            self.wrap(a.cast_signed()) != self.wrap(b.cast_signed())
        })
    }

    fn evaluate(
        &self,
        value: SymbolicValue,
        seed: u64,
        depth: u8,
        known: &mut FxHashMap<SymbolicValue, u64>,
    ) -> u64 {
        if let Some(&number) = known.get(&value) {
            return number;
        }
        let mut operand = |value| self.evaluate(value, seed, depth - 1, known);
        let number = match self.node(value) {
            TermNode::Constant(number) => number.cast_unsigned(),
            TermNode::Lengths(count) => (count << (4 + seed % 4)).cast_unsigned(),
            TermNode::Base(_) => noise((seed, value)) & 0xf_fff0,
            TermNode::Offset(rest, by) if depth > 0 => operand(rest).wrapping_add_signed(by),
            TermNode::Apply(operator, a, b) if depth > 0 => self.compute(operator, operand(a), operand(b)),
            _ => noise((seed, value)),
        };
        known.insert(value, number);
        number
    }

    fn compute(&self, operator: TermOperator, a: u64, b: u64) -> u64 {
        let unsigned = |number: u64| number << self.spare_bits() >> self.spare_bits();
        let amount = b as u32 % (64 - self.spare_bits());
        match operator {
            TermOperator::Add => a.wrapping_add(b),
            TermOperator::Subtract => a.wrapping_sub(b),
            TermOperator::Multiply => a.wrapping_mul(b),
            TermOperator::And => a & b,
            TermOperator::Or => a | b,
            TermOperator::Xor => a ^ b,
            TermOperator::ShiftLeft => a << amount,
            TermOperator::ShiftRight => unsigned(a) >> amount,
            TermOperator::Low(bytes @ ..8) | TermOperator::Loose(bytes @ ..8) => a & ((1 << (8 * bytes)) - 1),
            _ => noise((operator, unsigned(a), unsigned(b))),
        }
    }
}

fn noise(input: impl std::hash::Hash) -> u64 {
    // The hasher's word is the machine's, so a 64-bit number takes two rounds.
    let low = FxBuildHasher.hash_one(&input);
    low ^ FxBuildHasher.hash_one((low, &input)) << 32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_ways_to_an_else_mask_agree_and_a_third_does_not() {
        let mut values = TermTable::new(4);
        let [exec, saved] = [0, 1].map(|result| values.leaf(TermNode::Result(0, result), 0, true));
        let ones = values.constant(-1);
        let (both, disabled) =
            (values.apply(TermOperator::Or, exec, saved), values.apply(TermOperator::Xor, exec, ones));
        let by_xor = values.apply(TermOperator::Xor, both, exec);
        let by_and = values.apply(TermOperator::And, saved, disabled);
        assert!(values.are_same_bits(by_xor, by_and) && !values.differ_on_numbers(by_xor, by_and));
        assert!(!values.are_same_bits(by_xor, saved) && values.differ_on_numbers(by_xor, saved));
    }
}
