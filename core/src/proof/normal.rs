//! The normal form of arithmetic, in which the usual ways to compute one address meet.

use super::layout::STACK_ALIGNMENT;
use super::op::Operator;
use super::value::{Base, Node, Value, Values};

impl Values {
    pub fn apply(&mut self, operator: Operator, mut left: Value, mut right: Value) -> Value {
        let order = |value| (self.as_constant(value).is_some(), value);
        if operator.commutes() && order(left) > order(right) {
            (left, right) = (right, left);
        }
        self.simplify(operator, left, right)
            .unwrap_or_else(|| self.term(Node::Apply(operator, left, right), &[left, right]))
    }

    fn simplify(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
        if let Some(scaled) = self.scale(operator, left, right) {
            return Some(scaled);
        }
        let number = self.as_constant(right);
        match operator {
            Operator::Add => Some(self.add(left, right)),
            Operator::Subtract => Some(self.offset(left, number?.wrapping_neg())),
            Operator::Multiply => match (self.as_constant(left), number?) {
                (Some(a), b) => Some(self.constant(a.wrapping_mul(b))),
                (_, b) if b.count_ones() == 1 => self.shift_left(left, b.trailing_zeros().into()),
                _ => None,
            },
            Operator::ShiftLeft => self.shift_left(left, number?),
            Operator::ShiftRight => self.shift_right(left, number?),
            Operator::And | Operator::Or | Operator::Xor => self.bitwise(operator, left, right),
            Operator::Low(_) | Operator::HighHalf | Operator::JoinHalves => {
                self.resize(operator, left, right)
            }
            Operator::SecondByte => self.second_byte(left),
            Operator::Replace { first, bytes } => match self.node(left) {
                Node::Apply(Operator::Replace { first: from, bytes: fewer }, older, _)
                    if from >= first && from + fewer <= first + bytes =>
                {
                    Some(self.apply(operator, older, right))
                }
                _ => None,
            },
            Operator::Loose(bytes) => match self.node(left) {
                Node::Apply(Operator::Low(inner) | Operator::Loose(inner), ..) if inner <= bytes => {
                    Some(left)
                }
                Node::Constant(number) if number >> (8 * bytes) == 0 => Some(left),
                node => (node == Node::Undefined).then_some(left),
            },
            Operator::ToFlags => match self.node(left) {
                Node::Apply(Operator::FromFlags, flags, _) => Some(flags),
                _ => None,
            },
            Operator::AddCarry => {
                let (rest, number) = self.split(left);
                let rest = rest.unwrap_or_else(|| self.constant(0));
                let carried = self.term(Node::Apply(operator, rest, right), &[rest, right]);
                Some(self.offset(carried, number))
            }
            Operator::Carry(_) => (self.is_small(left) && self.is_small(right)).then(|| self.constant(0)),
            Operator::LowBit => Some(self.carried(left)?.1),
            _ => None,
        }
    }

    /// Whether a value is under 2^30, as any address in one thread's frame is.
    fn is_small(&self, value: Value) -> bool {
        let (rest, number) = self.split(value);
        (0..1 << 29).contains(&number) && rest.is_none_or(|rest| matches!(self.node(rest), Node::Base(_)))
    }

    fn add(&mut self, left: Value, right: Value) -> Value {
        let ((a, first), (b, second)) = (self.split(left), self.split(right));
        let rest = match (a, b) {
            (Some(a), Some(b)) if let Some(sum) = self.add_lengths(a, b) => {
                return self.offset(sum, first.wrapping_add(second));
            }
            (Some(a), Some(b)) => Some(self.term(Node::Apply(Operator::Add, a.min(b), a.max(b)), &[a, b])),
            _ => a.or(b),
        };
        self.sum(rest, first.wrapping_add(second))
    }

    fn shift_amount(&self, amount: i64) -> Option<u32> {
        u32::try_from(amount).ok().filter(|&bits| bits < 64 - self.spare_bits())
    }

    fn shift_left(&mut self, value: Value, amount: i64) -> Option<Value> {
        let bits = self.shift_amount(amount)?;
        let (rest, number) = self.split(value);
        let by = self.constant(amount);
        // Down and up again rounds the stack pointer, where a mask would not fit in an instruction.
        if let Node::Apply(Operator::ShiftRight, rounded, same) = self.node(value)
            && (self.node(rounded), same) == (Node::Base(Base::Realigned), by)
            && self.realignment.is_some_and(|(least, most)| (most - least + 1) >> bits > 0)
        {
            return Some(rounded);
        }
        let rest = rest.map(|rest| match bits {
            0 => rest,
            _ => self.term(Node::Apply(Operator::ShiftLeft, rest, by), &[rest]),
        });
        Some(self.sum(rest, number << bits))
    }

    /// Undoes the scaling of a stack address, which cannot have overflowed.
    fn shift_right(&mut self, value: Value, amount: i64) -> Option<Value> {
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
    fn scaled_base(&self, value: Value) -> Option<(Base, u32)> {
        match self.node(value) {
            Node::Base(base) => Some((base, 0)),
            Node::Apply(Operator::ShiftLeft, base, by) => match self.node(base) {
                Node::Base(base) => Some((base, self.shift_amount(self.as_constant(by)?)?)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a value is a frame address, scaled or not.
    pub fn is_frame_address(&self, value: Value) -> bool {
        self.split(value).0.is_some_and(|rest| self.scaled_base(rest).is_some())
    }

    /// Reads `even address + flag`, which is how a flag survives an addition that would overwrite it.
    fn carried(&mut self, value: Value) -> Option<(Value, Value)> {
        let (rest, number) = self.split(value);
        let Node::Apply(Operator::AddCarry, base, flag) = self.node(rest?) else {
            return None;
        };
        let even = self.scaled_base(base).is_some() || self.as_constant(base) == Some(0);
        (even && number % 2 == 0).then(|| (self.offset(base, number), flag))
    }

    fn bitwise(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
        use Operator::{And, Or, Xor};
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
    fn remainder(&mut self, address: Value, mask: i64) -> Option<Value> {
        let (rest, number) = self.split(address);
        let alignment = match self.node(rest?) {
            Node::Base(Base::Origin) => STACK_ALIGNMENT,
            Node::Base(Base::Realigned) => self.realignment.map(|(least, most)| most - least + 1)?,
            _ => return None,
        };
        (mask < alignment).then(|| self.constant(number & mask))
    }

    fn second_byte(&mut self, value: Value) -> Option<Value> {
        use Operator::{Loose, Low, Replace, SecondByte};
        match self.node(value) {
            Node::Undefined => Some(value),
            Node::Apply(Replace { first: 1, .. }, _, new) => Some(new),
            Node::Apply(Replace { bytes: 1, .. } | Low(2..) | Loose(2..), inner, _)
            | Node::Apply(Replace { .. }, _, inner) => Some(self.unary(SecondByte, inner)),
            _ => None,
        }
    }

    /// Rounds the stack pointer down to `alignment`. A function may do so in one way only.
    fn realign(&mut self, value: Value, alignment: i64) -> Option<Value> {
        let (rest, number) = self.split(value);
        let (base, scale) = self.scaled_base(rest?)?;
        let (alignment, highest) = (alignment >> scale, number >> scale);
        let rounded = if self.vector_registers > 0 { Base::Lowered } else { Base::Origin };
        if base != rounded || alignment <= 0 || alignment.count_ones() != 1 {
            return None;
        }
        let range = (highest.checked_sub(alignment - 1)?, highest);
        if *self.realignment.get_or_insert(range) != range {
            return None;
        }
        let realigned = self.base(Base::Realigned);
        self.shift_left(realigned, scale.into())
    }

    fn resize(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
        use Operator::{HighHalf, JoinHalves, Low};
        match (operator, self.node(left)) {
            (Low(bytes), _) if bytes >= self.word_bytes => Some(left),
            (_, Node::Undefined) if left == right => Some(left),
            (Low(bytes), Node::Constant(number)) => Some(self.constant(number & ((1 << (8 * bytes)) - 1))),
            (Low(outer), Node::Apply(Low(inner), value, _)) => Some(self.unary(Low(outer.min(inner)), value)),
            (Low(outer), Node::Apply(Operator::Loose(inner), value, _)) if outer <= inner => {
                Some(self.unary(operator, value))
            }
            (Low(outer), Node::Apply(Operator::Replace { first: 0, bytes }, _, new)) if outer <= bytes => {
                Some(self.unary(operator, new))
            }
            (Low(1), Node::Apply(Operator::Replace { first: 1, .. }, old, _)) => {
                Some(self.unary(operator, old))
            }
            // What is cut off need not have been the same under the new bytes.
            (Low(_), Node::Apply(replace @ Operator::Replace { .. }, old, new)) => {
                let kept = self.unary(operator, old);
                let whole = (kept != old).then(|| self.apply(replace, kept, new))?;
                Some(self.term(Node::Apply(operator, whole, whole), &[whole]))
            }
            (Low(_), Node::Apply(Operator::SecondByte, ..)) | (Low(2), Node::Apply(HighHalf, ..)) => {
                Some(left)
            }
            (Low(2), Node::Apply(JoinHalves, low, _)) => Some(low),
            (HighHalf, Node::Apply(JoinHalves, _, high)) => Some(high),
            (JoinHalves, Node::Apply(Low(2), whole, _)) => {
                (self.node(right) == Node::Apply(HighHalf, whole, whole)).then_some(whole)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave_stack_pointer(values: &mut Values) -> Value {
        let (origin, six) = (values.base(Base::Origin), values.constant(6));
        values.apply(Operator::ShiftLeft, origin, six)
    }

    #[test]
    fn unscaling_commutes_with_adding_whole_lanes_only() {
        let mut values = Values::new(4);
        let (pointer, six) = (wave_stack_pointer(&mut values), values.constant(6));
        let origin = values.base(Base::Origin);
        let (whole, ragged) = (values.offset(pointer, 256), values.offset(pointer, 260));
        let expected = values.offset(origin, 4);
        assert_eq!(values.apply(Operator::ShiftRight, whole, six), expected);
        assert_ne!(values.apply(Operator::ShiftRight, ragged, six), expected);
        assert_ne!(values.apply(Operator::ShiftRight, six, pointer), origin);
    }

    #[test]
    fn a_flag_survives_in_the_low_bit_of_an_even_address() {
        let mut values = Values::new(4);
        let flag = values.leaf(Node::Result(0, 0), 0, true);
        let origin = values.base(Base::Origin);
        for (distance, survives) in [(4096, true), (4097, false)] {
            let address = values.offset(origin, distance);
            let sum = values.apply(Operator::AddCarry, address, flag);
            assert_eq!(values.unary(Operator::LowBit, sum) == flag, survives);
        }
    }

    #[test]
    fn truncation_is_never_undone() {
        let mut values = Values::new(8);
        let wide = values.leaf(Node::Result(0, 0), 0, true);
        let narrow = values.unary(Operator::Low(4), wide);
        assert_ne!(values.unary(Operator::Low(8), narrow), wide);
        assert_eq!(values.unary(Operator::Low(4), narrow), narrow);
    }
}
