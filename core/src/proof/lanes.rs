//! Vector values lane by lane, and which lanes an execution mask enables.

use super::op::Operator;
use super::value::{LaneTable, Node, Value, Values};

/// An execution mask as its low and high word. A mask of one word repeats it.
pub type Mask = [Value; 2];

/// The two parts of a vector cell: the lanes of the threads that follow this path, and the rest.
pub type Parts = [Value; 2];
pub const ACTIVE: usize = 0;
pub const INACTIVE: usize = 1;

/// How much of one part an instruction touches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    Everything,
    /// The lanes of a mask that is not known to match the part.
    Under(Value),
    /// The lanes whose bits are set.
    Listed(u64),
}

impl Values {
    /// What `mask` enables of each part, where `path` is the mask that defines the active one.
    pub fn coverage(&mut self, mask: Mask, path: Mask, lanes: u8) -> [Reach; 2] {
        use Reach::{Everything, Listed, Nothing, Under};
        if let (Some(low), Some(high)) = (self.as_constant(mask[0]), self.as_constant(mask[1])) {
            let all = u64::MAX >> (64 - u32::from(lanes.clamp(1, 64)));
            let bits = (u64::from(low as u32) | u64::from(high as u32) << 32) & all;
            // Branches are not evaluated, so a path may be followed although no thread is left on it.
            if bits == 0 && mask == path {
                return [Everything, Nothing];
            }
            return [if bits == all { Everything } else { Listed(bits) }; 2];
        }
        if mask == path {
            return [Everything, Nothing];
        }
        let complement = mask.map(|word| self.complemented(word));
        if complement == path.map(Some) {
            return [Nothing, Everything];
        }
        let under = Under(self.apply(Operator::Pair, mask[0], mask[1]));
        let own = |word: Option<Value>| word.is_some_and(|word| self.is_program_mask(word));
        if complement.into_iter().all(own) {
            [under, Everything]
        } else if mask.map(Some).into_iter().all(own) {
            [under, Nothing]
        } else {
            [under, under]
        }
    }

    /// One part of a cell after `new` was written over `old`.
    pub fn blend(&mut self, reach: Reach, new: Value, old: Value) -> Value {
        match reach {
            Reach::Nothing => old,
            Reach::Everything => new,
            Reach::Under(mask) => self.select(mask, new, old),
            Reach::Listed(bits) => {
                let (rest, mut table) = self.unpack(old);
                for lane in (0..64).filter(|lane| bits >> lane & 1 == 1) {
                    let value = self.lane(new, lane);
                    table[usize::from(lane)] = self.unless_held(rest, lane, value);
                }
                self.pack(rest, &table)
            }
        }
    }

    /// A value as an instruction with this reach sees it.
    pub fn seen(&self, reach: Reach, mut value: Value) -> Value {
        while let (Reach::Under(mask), Node::Select(written, inside, outside)) = (reach, self.node(value)) {
            if self.masks(mask, written, |narrow, wide| self.is_within(narrow, wide)) {
                value = inside;
            } else if self.are_opposite(mask, written) {
                value = outside;
            } else {
                break;
            }
        }
        value
    }

    fn select(&mut self, mask: Value, new: Value, old: Value) -> Value {
        let new = self.seen(Reach::Under(mask), new);
        let old = match self.node(old) {
            Node::Select(earlier, _, outside) if earlier == mask => outside,
            Node::Select(earlier, inside, _) if self.are_opposite(earlier, mask) => inside,
            _ => old,
        };
        if new == old {
            return new;
        }
        self.term(Node::Select(mask, new, old), &[mask, new, old])
    }

    fn masks(&self, a: Value, b: Value, relation: impl Fn(Value, Value) -> bool) -> bool {
        match (self.node(a), self.node(b)) {
            (Node::Apply(_, a_low, a_high), Node::Apply(_, b_low, b_high)) => {
                relation(a_low, b_low) && relation(a_high, b_high)
            }
            _ => false,
        }
    }

    fn are_opposite(&self, a: Value, b: Value) -> bool {
        self.masks(a, b, |a, b| self.complemented(a) == Some(b) || self.complemented(b) == Some(a))
    }

    fn is_within(&self, narrow: Value, wide: Value) -> bool {
        narrow == wide
            || matches!(self.node(narrow), Node::Apply(Operator::And, a, b) if a == wide || b == wide)
    }

    pub fn lane(&mut self, vector: Value, lane: u8) -> Value {
        match self.node(vector) {
            Node::Lanes(rest, table) => {
                self.table(table)[usize::from(lane)].unwrap_or_else(|| self.lane(rest, lane))
            }
            _ if self.is_uniform(vector) => vector,
            _ => self.term(Node::Lane(vector, lane), &[vector]),
        }
    }

    pub fn with_lane(&mut self, vector: Value, lane: u8, value: Value) -> Value {
        let (rest, mut table) = self.unpack(vector);
        table[usize::from(lane)] = self.unless_held(rest, lane, value);
        self.pack(rest, &table)
    }

    /// `value`, unless that lane of `rest` holds it anyway: a lane put back leaves no mark.
    pub fn unless_held(&self, rest: Value, lane: u8, value: Value) -> Option<Value> {
        let held = self.node(value) == Node::Lane(rest, lane) || (value == rest && self.is_uniform(rest));
        (!held).then_some(value)
    }

    /// The vector under any lanes that were written one by one.
    pub fn rest(&self, vector: Value) -> Value {
        match self.node(vector) {
            Node::Lanes(rest, _) => rest,
            _ => vector,
        }
    }

    /// The lanes of a vector that were written one by one, as bits.
    pub fn written_lanes(&self, vector: Value) -> u64 {
        let Node::Lanes(_, table) = self.node(vector) else {
            return 0;
        };
        let written = self.table(table).iter().rev();
        written.fold(0, |bits, lane| bits << 1 | u64::from(lane.is_some()))
    }

    pub fn unpack(&self, vector: Value) -> (Value, LaneTable) {
        match self.node(vector) {
            Node::Lanes(rest, table) => (rest, *self.table(table)),
            _ => (vector, [None; 64]),
        }
    }

    /// A value that is `a` or `b`, according to whether its lane was active.
    pub fn either(&mut self, a: Value, b: Value) -> Value {
        match self.node(a) {
            _ if a == b => a,
            Node::Either(_, same) if same == b => a,
            _ if a == Value::UNDEFINED || b == Value::UNDEFINED => Value::UNDEFINED,
            _ => self.term(Node::Either(a, b), &[a, b]),
        }
    }

    /// The active part once waiting threads have rejoined. They bring what was written to the
    /// inactive part; where that still is `untouched`, they bring what they held on their own path.
    pub fn rejoined(&mut self, [active, inactive]: Parts, untouched: Value) -> Value {
        if inactive == untouched || inactive == active {
            return active;
        }
        let ((mut rest, mut table), (waiting, written)) = (self.unpack(active), self.unpack(inactive));
        if waiting != untouched && rest != waiting {
            rest = match self.node(rest) {
                Node::Either(_, same) if same == waiting => rest,
                _ => self.term(Node::Either(rest, waiting), &[rest, waiting]),
            };
        }
        for lane in 0..64 {
            let at = usize::from(lane);
            if table[at] != written[at] && (written[at].is_some() || waiting != untouched) {
                let (a, b) = (self.lane(active, lane), self.lane(inactive, lane));
                table[at] = Some(self.either(a, b));
            }
        }
        self.pack(rest, &table)
    }
}

/// The positions of the set bits.
pub fn lanes_of(bits: u64) -> impl Iterator<Item = u8> {
    (0..64 - bits.leading_zeros() as u8).filter(move |lane| bits >> lane & 1 == 1)
}
