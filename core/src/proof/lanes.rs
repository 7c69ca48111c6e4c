//! Vector values lane by lane, and which lanes an execution mask enables.

use super::op::TermOperator;
use super::value::{LaneTable, SymbolicValue, TermNode, TermTable};

/// An execution mask as its low and high word. A mask of one word repeats it.
pub type Mask = [SymbolicValue; 2];

/// The two parts of a vector cell: the lanes of the threads that follow this path, and the rest.
pub type LaneParts = [SymbolicValue; 2];
pub const ACTIVE: usize = 0;
pub const INACTIVE: usize = 1;

/// How much of one part an instruction touches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneReach {
    Nothing,
    Everything,
    /// The lanes of a mask that is not known to match the part.
    Under(SymbolicValue),
    /// The lanes whose bits are set.
    Listed(u64),
}

impl TermTable {
    /// What `mask` enables of each part, where `path` is the mask that defines the active one.
    pub fn coverage(&mut self, mask: Mask, path: Mask, lanes: u8) -> [LaneReach; 2] {
        use LaneReach::{Everything, Listed, Nothing, Under};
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
        let under = Under(self.apply(TermOperator::Pair, mask[0], mask[1]));
        let own = |word: Option<SymbolicValue>| word.is_some_and(|word| self.is_program_mask(word));
        if complement.into_iter().all(own) {
            [under, Everything]
        } else if mask.map(Some).into_iter().all(own) {
            [under, Nothing]
        } else {
            [under, under]
        }
    }

    /// One part of a cell after `new` was written over `old`.
    pub fn blend(&mut self, reach: LaneReach, new: SymbolicValue, old: SymbolicValue) -> SymbolicValue {
        match reach {
            LaneReach::Nothing => old,
            LaneReach::Everything => new,
            LaneReach::Under(mask) => self.select(mask, new, old),
            LaneReach::Listed(bits) => {
                let (rest, mut table) = self.unpack(old);
                for lane in lanes_of(bits) {
                    let value = self.lane(new, lane);
                    table[usize::from(lane)] = self.unless_held(rest, lane, value);
                }
                self.pack(rest, &table)
            }
        }
    }

    /// A value as an instruction with this reach sees it.
    pub fn seen(&self, reach: LaneReach, mut value: SymbolicValue) -> SymbolicValue {
        while let (LaneReach::Under(mask), TermNode::Select(written, inside, outside)) =
            (reach, self.node(value))
        {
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

    fn select(&mut self, mask: SymbolicValue, new: SymbolicValue, old: SymbolicValue) -> SymbolicValue {
        let new = self.seen(LaneReach::Under(mask), new);
        let old = match self.node(old) {
            TermNode::Select(earlier, _, outside) if earlier == mask => outside,
            TermNode::Select(earlier, inside, _) if self.are_opposite(earlier, mask) => inside,
            _ => old,
        };
        if new == old {
            return new;
        }
        self.term(TermNode::Select(mask, new, old), &[mask, new, old])
    }

    fn masks(
        &self,
        a: SymbolicValue,
        b: SymbolicValue,
        relation: impl Fn(SymbolicValue, SymbolicValue) -> bool,
    ) -> bool {
        match (self.node(a), self.node(b)) {
            (TermNode::Apply(_, a_low, a_high), TermNode::Apply(_, b_low, b_high)) => {
                relation(a_low, b_low) && relation(a_high, b_high)
            }
            _ => false,
        }
    }

    fn are_opposite(&self, a: SymbolicValue, b: SymbolicValue) -> bool {
        self.masks(a, b, |a, b| self.complemented(a) == Some(b) || self.complemented(b) == Some(a))
    }

    fn is_within(&self, narrow: SymbolicValue, wide: SymbolicValue) -> bool {
        narrow == wide
            || matches!(self.node(narrow), TermNode::Apply(TermOperator::And, a, b) if a == wide || b == wide)
    }

    pub fn lane(&mut self, vector: SymbolicValue, lane: u8) -> SymbolicValue {
        match self.node(vector) {
            TermNode::Lanes(rest, table) => {
                self.table(table)[usize::from(lane)].unwrap_or_else(|| self.lane(rest, lane))
            }
            _ if self.is_uniform(vector) => vector,
            _ => self.term(TermNode::Lane(vector, lane), &[vector]),
        }
    }

    pub fn with_lane(&mut self, vector: SymbolicValue, lane: u8, value: SymbolicValue) -> SymbolicValue {
        let (rest, mut table) = self.unpack(vector);
        table[usize::from(lane)] = self.unless_held(rest, lane, value);
        self.pack(rest, &table)
    }

    /// `value`, unless that lane of `rest` holds it anyway: a lane put back leaves no mark.
    pub fn unless_held(&self, rest: SymbolicValue, lane: u8, value: SymbolicValue) -> Option<SymbolicValue> {
        let held = self.node(value) == TermNode::Lane(rest, lane) || (value == rest && self.is_uniform(rest));
        (!held).then_some(value)
    }

    /// The vector under any lanes that were written one by one.
    pub fn rest(&self, vector: SymbolicValue) -> SymbolicValue {
        match self.node(vector) {
            TermNode::Lanes(rest, _) => rest,
            _ => vector,
        }
    }

    /// The lanes of a vector that were written one by one, as bits.
    pub fn written_lanes(&self, vector: SymbolicValue) -> u64 {
        let TermNode::Lanes(_, table) = self.node(vector) else {
            return 0;
        };
        let written = self.table(table).iter().rev();
        written.fold(0, |bits, lane| bits << 1 | u64::from(lane.is_some()))
    }

    pub fn unpack(&self, vector: SymbolicValue) -> (SymbolicValue, LaneTable) {
        match self.node(vector) {
            TermNode::Lanes(rest, table) => (rest, *self.table(table)),
            _ => (vector, [None; 64]),
        }
    }

    /// A value that is `a` or `b`, according to whether its lane was active.
    pub fn either(&mut self, a: SymbolicValue, b: SymbolicValue) -> SymbolicValue {
        match self.node(a) {
            _ if a == b => a,
            TermNode::Either(_, same) if same == b => a,
            _ if a == SymbolicValue::UNDEFINED || b == SymbolicValue::UNDEFINED => SymbolicValue::UNDEFINED,
            _ => self.term(TermNode::Either(a, b), &[a, b]),
        }
    }

    /// The active part once waiting threads have rejoined. They bring what was written to the
    /// inactive part; where that still is `untouched`, they bring what they held on their own path.
    pub fn rejoined(&mut self, [active, inactive]: LaneParts, untouched: SymbolicValue) -> SymbolicValue {
        if inactive == untouched || inactive == active {
            return active;
        }
        let ((mut rest, mut table), (waiting, written)) = (self.unpack(active), self.unpack(inactive));
        if waiting != untouched && rest != waiting {
            rest = match self.node(rest) {
                TermNode::Either(_, same) if same == waiting => rest,
                _ => self.term(TermNode::Either(rest, waiting), &[rest, waiting]),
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
