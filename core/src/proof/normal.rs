//! The normal form of arithmetic, in which the usual ways to compute one address meet.

use super::layout::STACK_ALIGNMENT;
use super::op::TermOperator;
use super::value::{AddressBase, SymbolicValue, TermNode, TermTable};

impl TermTable {
    pub fn apply(
        &mut self,
        operator: TermOperator,
        mut left: SymbolicValue,
        mut right: SymbolicValue,
    ) -> SymbolicValue {
        let order = |value| (self.as_constant(value).is_some(), value);
        if operator.commutes() && order(left) > order(right) {
            (left, right) = (right, left);
        }
        self.simplify(operator, left, right)
            .unwrap_or_else(|| self.term(TermNode::Apply(operator, left, right), &[left, right]))
    }

    fn simplify(
        &mut self,
        operator: TermOperator,
        left: SymbolicValue,
        right: SymbolicValue,
    ) -> Option<SymbolicValue> {
        if let Some(scaled) = self.scale(operator, left, right) {
            return Some(scaled);
        }
        let number = self.as_constant(right);
        match operator {
            TermOperator::Add => Some(self.add(left, right)),
            TermOperator::Subtract => Some(self.offset(left, number?.wrapping_neg())),
            TermOperator::Multiply => match (self.as_constant(left), number?) {
                (Some(a), b) => Some(self.constant(a.wrapping_mul(b))),
                (_, b) if b.count_ones() == 1 => self.shift_left(left, b.trailing_zeros().into()),
                _ => None,
            },
            TermOperator::ShiftLeft => self.shift_left(left, number?),
            TermOperator::ShiftRight => self.shift_right(left, number?),
            TermOperator::And | TermOperator::Or | TermOperator::Xor => self.bitwise(operator, left, right),
            TermOperator::Low(_) | TermOperator::HighHalf | TermOperator::JoinHalves => {
                self.resize(operator, left, right)
            }
            TermOperator::SecondByte => self.second_byte(left),
            TermOperator::Replace { first, bytes } => match self.node(left) {
                TermNode::Apply(TermOperator::Replace { first: from, bytes: fewer }, older, _)
                    if from >= first && from + fewer <= first + bytes =>
                {
                    Some(self.apply(operator, older, right))
                }
                _ => None,
            },
            TermOperator::Loose(bytes) => match self.node(left) {
                TermNode::Apply(TermOperator::Low(inner) | TermOperator::Loose(inner), ..)
                    if inner <= bytes =>
                {
                    Some(left)
                }
                TermNode::Constant(number) if number >> (8 * bytes) == 0 => Some(left),
                node => (node == TermNode::Undefined).then_some(left),
            },
            TermOperator::ToFlags => match self.node(left) {
                TermNode::Apply(TermOperator::FromFlags, flags, _) => Some(flags),
                _ => None,
            },
            TermOperator::AddCarry => {
                let (rest, number) = self.split(left);
                let rest = rest.unwrap_or_else(|| self.constant(0));
                let carried = self.term(TermNode::Apply(operator, rest, right), &[rest, right]);
                Some(self.offset(carried, number))
            }
            TermOperator::Carry(_) => (self.is_small(left) && self.is_small(right)).then(|| self.constant(0)),
            TermOperator::LowBit => Some(self.carried(left)?.1),
            _ => None,
        }
    }

    /// Whether a value is under 2^30, as any address in one thread's frame is.
    fn is_small(&self, value: SymbolicValue) -> bool {
        let (rest, number) = self.split(value);
        (0..1 << 29).contains(&number) && rest.is_none_or(|rest| matches!(self.node(rest), TermNode::Base(_)))
    }

    fn add(&mut self, left: SymbolicValue, right: SymbolicValue) -> SymbolicValue {
        let ((a, first), (b, second)) = (self.split(left), self.split(right));
        let rest = match (a, b) {
            (Some(a), Some(b)) if let Some(sum) = self.add_lengths(a, b) => {
                return self.offset(sum, first.wrapping_add(second));
            }
            (Some(a), Some(b)) => {
                Some(self.term(TermNode::Apply(TermOperator::Add, a.min(b), a.max(b)), &[a, b]))
            }
            _ => a.or(b),
        };
        self.sum(rest, first.wrapping_add(second))
    }

    fn shift_amount(&self, amount: i64) -> Option<u32> {
        u32::try_from(amount).ok().filter(|&bits| bits < 64 - self.spare_bits())
    }

    fn shift_left(&mut self, value: SymbolicValue, amount: i64) -> Option<SymbolicValue> {
        let bits = self.shift_amount(amount)?;
        let (rest, number) = self.split(value);
        let by = self.constant(amount);
        // Down and up again rounds the stack pointer, where a mask would not fit in an instruction.
        if let TermNode::Apply(TermOperator::ShiftRight, rounded, same) = self.node(value)
            && (self.node(rounded), same) == (TermNode::Base(AddressBase::Realigned), by)
            && self.realignment.is_some_and(|(least, most)| (most - least + 1) >> bits > 0)
        {
            return Some(rounded);
        }
        let rest = rest.map(|rest| match bits {
            0 => rest,
            _ => self.term(TermNode::Apply(TermOperator::ShiftLeft, rest, by), &[rest]),
        });
        Some(self.sum(rest, number << bits))
    }

    /// Undoes the scaling of a stack address, which cannot have overflowed.
    fn shift_right(&mut self, value: SymbolicValue, amount: i64) -> Option<SymbolicValue> {
        let bits = self.shift_amount(amount)?;
        let (rest, number) = self.split(value);
        let Some(rest) = rest else {
            let unsigned = (number << self.spare_bits()) as u64 >> self.spare_bits();
            return Some(self.constant((unsigned >> bits) as i64));
        };
        let (base, scale) = self.scaled_base(rest)?;
        let base = self.base(base);
        (scale == bits && number.trailing_zeros() >= bits).then(|| self.offset(base, number >> bits))
    }

    /// Reads a value as a frame base shifted left by some bits.
    fn scaled_base(&self, value: SymbolicValue) -> Option<(AddressBase, u32)> {
        match self.node(value) {
            TermNode::Base(base) => Some((base, 0)),
            TermNode::Apply(TermOperator::ShiftLeft, base, by) => match self.node(base) {
                TermNode::Base(base) => Some((base, self.shift_amount(self.as_constant(by)?)?)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a value is a frame address, scaled or not.
    pub fn is_frame_address(&self, value: SymbolicValue) -> bool {
        self.split(value).0.is_some_and(|rest| self.scaled_base(rest).is_some())
    }

    /// Reads `even address + flag`, which is how a flag survives an addition that would overwrite it.
    fn carried(&mut self, value: SymbolicValue) -> Option<(SymbolicValue, SymbolicValue)> {
        let (rest, number) = self.split(value);
        let TermNode::Apply(TermOperator::AddCarry, base, flag) = self.node(rest?) else {
            return None;
        };
        let even = self.scaled_base(base).is_some() || self.as_constant(base) == Some(0);
        (even && number % 2 == 0).then(|| (self.offset(base, number), flag))
    }

    fn bitwise(
        &mut self,
        operator: TermOperator,
        left: SymbolicValue,
        right: SymbolicValue,
    ) -> Option<SymbolicValue> {
        use TermOperator::{And, Or, Xor};
        match (operator, self.as_constant(left), self.as_constant(right)) {
            (And, Some(a), Some(b)) => Some(self.constant(a & b)),
            (Or, Some(a), Some(b)) => Some(self.constant(a | b)),
            (Xor, Some(a), Some(b)) => Some(self.constant(a ^ b)),
            (And, _, Some(-1)) | (Or | Xor, _, Some(0)) => Some(left),
            (And, _, Some(0)) | (Or, _, Some(-1)) => Some(right),
            (And | Or, ..) if left == right => Some(left),
            (Xor, _, Some(-1)) => self.complemented(left),
            (And, _, Some(-2)) => Some(self.carried(left)?.0),
            (Or, _, Some(1)) => self.carried(left).map(|(even, _)| self.offset(even, 1)),
            (And, _, Some(mask @ 1..)) => self.remainder(left, mask),
            (And, _, Some(mask)) => self.realign(left, mask.checked_neg()?),
            _ => None,
        }
    }

    /// The low bits of a frame address, as far as its base is known to be aligned.
    fn remainder(&mut self, address: SymbolicValue, mask: i64) -> Option<SymbolicValue> {
        let (rest, number) = self.split(address);
        let alignment = match self.node(rest?) {
            TermNode::Base(AddressBase::Origin) => STACK_ALIGNMENT,
            TermNode::Base(AddressBase::Realigned) => {
                self.realignment.map(|(least, most)| most - least + 1)?
            }
            _ => return None,
        };
        (mask < alignment).then(|| self.constant(number & mask))
    }

    fn second_byte(&mut self, value: SymbolicValue) -> Option<SymbolicValue> {
        use TermOperator::{Loose, Low, Replace, SecondByte};
        match self.node(value) {
            TermNode::Undefined => Some(value),
            TermNode::Apply(Replace { first: 1, .. }, _, new) => Some(new),
            TermNode::Apply(Replace { bytes: 1, .. } | Low(2..) | Loose(2..), inner, _)
            | TermNode::Apply(Replace { .. }, _, inner) => Some(self.unary(SecondByte, inner)),
            _ => None,
        }
    }

    /// Rounds the stack pointer down to `alignment`. A function may do so in one way only.
    fn realign(&mut self, value: SymbolicValue, alignment: i64) -> Option<SymbolicValue> {
        let (rest, number) = self.split(value);
        let (base, scale) = self.scaled_base(rest?)?;
        let is_power_of_two = alignment.count_ones() == 1;
        let (alignment, highest) = (alignment >> scale, number >> scale);
        let rounded = if self.vector_registers > 0 { AddressBase::Lowered } else { AddressBase::Origin };
        if base != rounded || alignment <= 0 || !is_power_of_two {
            return None;
        }
        let range = (highest.checked_sub(alignment - 1)?, highest);
        if *self.realignment.get_or_insert(range) != range {
            return None;
        }
        let realigned = self.base(AddressBase::Realigned);
        self.shift_left(realigned, scale.into())
    }

    fn resize(
        &mut self,
        operator: TermOperator,
        left: SymbolicValue,
        right: SymbolicValue,
    ) -> Option<SymbolicValue> {
        use TermOperator::{HighHalf, JoinHalves, Low};
        match (operator, self.node(left)) {
            (Low(bytes), _) if bytes >= self.word_bytes => Some(left),
            (_, TermNode::Undefined) if left == right => Some(left),
            (Low(bytes), TermNode::Constant(number)) => {
                Some(self.constant(number & ((1 << (8 * bytes)) - 1)))
            }
            (Low(outer), TermNode::Apply(Low(inner), value, _)) => {
                Some(self.unary(Low(outer.min(inner)), value))
            }
            (Low(outer), TermNode::Apply(TermOperator::Loose(inner), value, _)) if outer <= inner => {
                Some(self.unary(operator, value))
            }
            (Low(outer), TermNode::Apply(TermOperator::Replace { first: 0, bytes }, _, new))
                if outer <= bytes =>
            {
                Some(self.unary(operator, new))
            }
            (Low(1), TermNode::Apply(TermOperator::Replace { first: 1, .. }, old, _)) => {
                Some(self.unary(operator, old))
            }
            // What is cut off need not have been the same under the new bytes.
            (Low(_), TermNode::Apply(replace @ TermOperator::Replace { .. }, old, new)) => {
                let kept = self.unary(operator, old);
                let whole = (kept != old).then(|| self.apply(replace, kept, new))?;
                Some(self.term(TermNode::Apply(operator, whole, whole), &[whole]))
            }
            (Low(_), TermNode::Apply(TermOperator::SecondByte, ..))
            | (Low(2), TermNode::Apply(HighHalf, ..)) => Some(left),
            (Low(2), TermNode::Apply(JoinHalves, low, _)) => Some(low),
            (HighHalf, TermNode::Apply(JoinHalves, _, high)) => Some(high),
            (JoinHalves, TermNode::Apply(Low(2), whole, _)) => {
                (self.node(right) == TermNode::Apply(HighHalf, whole, whole)).then_some(whole)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave_stack_pointer(values: &mut TermTable) -> SymbolicValue {
        let (origin, six) = (values.base(AddressBase::Origin), values.constant(6));
        values.apply(TermOperator::ShiftLeft, origin, six)
    }

    #[test]
    fn unscaling_commutes_with_adding_whole_lanes_only() {
        let mut values = TermTable::new(4);
        let (pointer, six) = (wave_stack_pointer(&mut values), values.constant(6));
        let origin = values.base(AddressBase::Origin);
        let (whole, ragged) = (values.offset(pointer, 256), values.offset(pointer, 260));
        let expected = values.offset(origin, 4);
        assert_eq!(values.apply(TermOperator::ShiftRight, whole, six), expected);
        assert_ne!(values.apply(TermOperator::ShiftRight, ragged, six), expected);
        assert_ne!(values.apply(TermOperator::ShiftRight, six, pointer), origin);
    }

    #[test]
    fn a_flag_survives_in_the_low_bit_of_an_even_address() {
        let mut values = TermTable::new(4);
        let flag = values.leaf(TermNode::Result(0, 0), 0, true);
        let origin = values.base(AddressBase::Origin);
        for (distance, survives) in [(4096, true), (4097, false)] {
            let address = values.offset(origin, distance);
            let sum = values.apply(TermOperator::AddCarry, address, flag);
            assert_eq!(values.unary(TermOperator::LowBit, sum) == flag, survives);
        }
    }

    #[test]
    fn truncation_is_never_undone() {
        let mut values = TermTable::new(8);
        let wide = values.leaf(TermNode::Result(0, 0), 0, true);
        let narrow = values.unary(TermOperator::Low(4), wide);
        assert_ne!(values.unary(TermOperator::Low(8), narrow), wide);
        assert_eq!(values.unary(TermOperator::Low(4), narrow), narrow);
    }
}
