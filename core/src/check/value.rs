//! Symbolic values: hash-consed terms, so that two values are equal when their ids are.

use rustc_hash::FxHashMap;

use super::effects::Operator;
use super::semantics::Cell;

/// A term in [`Values`]. In a vector cell it stands for all lanes at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    /// Never written. Where the before function reads this, any value will do.
    pub const UNDEFINED: Value = Value(0);

    pub fn index(self) -> u32 {
        self.0
    }
}

/// What an address in the frame is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The stack pointer on entry, in bytes of one thread.
    Origin,
    /// The stack pointer after it was rounded to a larger alignment.
    Realigned,
    /// A spill slot that has no address yet.
    Slot(u32),
    /// A local variable that has no address yet.
    Local(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Undefined,
    /// Written by an instruction that only one side has.
    Unmodelled(u32),
    Constant(i64),
    Entry(Cell),
    /// The nth result of an instruction that both sides execute.
    Result(u32, u32),
    /// Left behind by a call.
    Clobbered(u32),
    Symbol(u32),
    Base(Base),
    Phi(u32),
    Offset(Value, i64),
    Apply(Operator, Value, Value),
    /// Under a mask: the second value in its lanes, the third in the others.
    Select(Value, Value, Value),
    Lane(Value, u8),
    /// A vector with some lanes replaced, by index into the lane tables.
    Lanes(Value, u32),
    /// One or the other, depending on which lanes were enabled.
    Either(Value, Value),
    /// A register's disabled lanes as they were under a given mask.
    Parked(Value, Value),
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    /// The point of the walk from which the value exists.
    rank: u32,
    uniform: bool,
    unmodelled: bool,
    program_mask: bool,
}

/// The lanes written one by one into a vector; `None` leaves a lane as it was.
pub type LaneTable = [Option<Value>; 64];

/// The constants that have their ids from the start.
const SMALL: std::ops::Range<i64> = -16..65;

pub struct Values {
    entries: Vec<Entry>,
    ids: FxHashMap<Node, Value>,
    tables: Vec<LaneTable>,
    table_ids: FxHashMap<LaneTable, u32>,
    word_bytes: u8,
    /// The least and greatest distance of [`Base::Realigned`] from [`Base::Origin`].
    pub realignment: Option<(i64, i64)>,
}

impl Values {
    pub fn new(word_bytes: u8) -> Self {
        let mut values = Values {
            entries: Vec::new(),
            ids: FxHashMap::default(),
            tables: Vec::new(),
            table_ids: FxHashMap::default(),
            word_bytes: word_bytes.clamp(1, 8),
            realignment: None,
        };
        values.leaf(Node::Undefined, 0, true);
        for number in SMALL {
            values.leaf(Node::Constant(number), 0, true);
        }
        values
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn node(&self, value: Value) -> Node {
        self.entry(value).node
    }

    pub fn rank(&self, value: Value) -> u32 {
        self.entry(value).rank
    }

    /// Whether every lane is known to hold the same.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.entry(value).uniform
    }

    pub fn is_unmodelled(&self, value: Value) -> bool {
        self.entry(value).unmodelled
    }

    /// Whether the before function has run under this execution mask.
    pub fn is_program_mask(&self, value: Value) -> bool {
        self.entry(value).program_mask
    }

    pub fn mark_program_mask(&mut self, value: Value) {
        self.entries[value.0 as usize].program_mask = true;
    }

    fn entry(&self, value: Value) -> &Entry {
        &self.entries[value.0 as usize]
    }

    /// A value without operands.
    pub fn leaf(&mut self, node: Node, rank: u32, uniform: bool) -> Value {
        self.intern(Entry {
            node,
            rank,
            uniform,
            unmodelled: matches!(node, Node::Unmodelled(_) | Node::Base(Base::Slot(_))),
            program_mask: false,
        })
    }

    /// A value made of `operands`, with no simplification.
    pub fn term(&mut self, node: Node, operands: &[Value]) -> Value {
        let all = || operands.iter().map(|&operand| self.entry(operand));
        let uniform = match node {
            Node::Lane(..) | Node::Apply(Operator::FirstLane, ..) => true,
            Node::Select(..) | Node::Lanes(..) | Node::Parked(..) => false,
            _ => all().all(|entry| entry.uniform),
        };
        self.intern(Entry {
            node,
            rank: all().map(|entry| entry.rank).max().unwrap_or(0),
            uniform,
            unmodelled: all().any(|entry| entry.unmodelled),
            program_mask: false,
        })
    }

    fn intern(&mut self, entry: Entry) -> Value {
        *self.ids.entry(entry.node).or_insert_with(|| {
            self.entries.push(entry);
            Value(self.entries.len() as u32 - 1)
        })
    }

    pub fn table(&self, index: u32) -> &LaneTable {
        &self.tables[index as usize]
    }

    pub fn intern_table(&mut self, table: &LaneTable) -> u32 {
        *self.table_ids.entry(*table).or_insert_with(|| {
            self.tables.push(*table);
            self.tables.len() as u32 - 1
        })
    }

    pub fn constant(&mut self, number: i64) -> Value {
        match self.wrap(number) {
            small if SMALL.contains(&small) => Value((small - SMALL.start + 1) as u32),
            number => self.leaf(Node::Constant(number), 0, true),
        }
    }

    pub fn base(&mut self, base: Base) -> Value {
        self.leaf(Node::Base(base), 0, true)
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        match self.node(value) {
            Node::Constant(number) => Some(number),
            _ => None,
        }
    }

    pub fn spare_bits(&self) -> u32 {
        64 - 8 * u32::from(self.word_bytes)
    }

    pub fn wrap(&self, number: i64) -> i64 {
        (number << self.spare_bits()) >> self.spare_bits()
    }

    /// Separates the constant part of a sum; a plain constant has no other.
    pub fn split(&self, value: Value) -> (Option<Value>, i64) {
        match self.node(value) {
            Node::Constant(number) => (None, number),
            Node::Offset(rest, number) => (Some(rest), number),
            _ => (Some(value), 0),
        }
    }

    pub fn offset(&mut self, value: Value, by: i64) -> Value {
        let (rest, number) = self.split(value);
        self.sum(rest, number.wrapping_add(by))
    }

    fn sum(&mut self, rest: Option<Value>, number: i64) -> Value {
        match (rest, self.wrap(number)) {
            (None, number) => self.constant(number),
            (Some(rest), 0) => rest,
            (Some(rest), number) => self.term(Node::Offset(rest, number), &[rest]),
        }
    }

    /// The operand of a bitwise complement.
    pub fn complemented(&self, value: Value) -> Option<Value> {
        match self.node(value) {
            Node::Apply(Operator::Xor, rest, ones) if self.as_constant(ones) == Some(-1) => Some(rest),
            _ => None,
        }
    }

    pub fn unary(&mut self, operator: Operator, value: Value) -> Value {
        self.apply(operator, value, value)
    }

    /// Applies an operator, in a normal form in which the usual ways to compute one address meet.
    pub fn apply(&mut self, operator: Operator, mut left: Value, mut right: Value) -> Value {
        let order = |value| (self.as_constant(value).is_some(), value);
        if operator.commutes() && order(left) > order(right) {
            (left, right) = (right, left);
        }
        self.simplify(operator, left, right)
            .unwrap_or_else(|| self.term(Node::Apply(operator, left, right), &[left, right]))
    }

    fn simplify(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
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
            Operator::AddCarry => {
                let (rest, number) = self.split(left);
                let rest = rest.unwrap_or_else(|| self.constant(0));
                let carried = self.term(Node::Apply(operator, rest, right), &[rest, right]);
                Some(self.offset(carried, number))
            }
            Operator::LowBit => Some(self.carried(left)?.1),
            _ => None,
        }
    }

    fn add(&mut self, left: Value, right: Value) -> Value {
        let ((a, first), (b, second)) = (self.split(left), self.split(right));
        let rest = match (a, b) {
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
            (And, _, Some(mask)) => self.realign(left, mask.checked_neg()?),
            _ => None,
        }
    }

    /// Rounds the stack pointer down to `alignment`. A function may do so in one way only.
    fn realign(&mut self, value: Value, alignment: i64) -> Option<Value> {
        let (rest, number) = self.split(value);
        let (base, scale) = self.scaled_base(rest?)?;
        let (alignment, highest) = (alignment >> scale, number >> scale);
        if base != Base::Origin || alignment <= 0 || alignment.count_ones() != 1 {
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
            (Low(2), Node::Apply(HighHalf, ..)) => Some(left),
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
