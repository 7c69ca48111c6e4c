//! Symbolic values: hash-consed terms, so that two values are equal when their ids are.

use std::hash::Hasher;
use std::num::NonZeroU32;

use rustc_hash::{FxHashMap, FxHasher};

use super::model::RegisterCell;
use super::op::TermOperator;

/// A term in [`TermTable`]. In a vector cell it stands for all lanes at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolicValue(NonZeroU32);

impl SymbolicValue {
    /// Never written. Where the before function reads this, any value will do.
    pub const UNDEFINED: SymbolicValue = SymbolicValue::at(0);

    #[inline]
    const fn at(index: usize) -> SymbolicValue {
        SymbolicValue(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> u32 {
        self.0.get() - 1
    }
}

impl Default for SymbolicValue {
    fn default() -> Self {
        Self::UNDEFINED
    }
}

/// What an address in the frame is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressBase {
    /// The stack pointer on entry, in bytes of one thread.
    Origin,
    /// The stack pointer after it was rounded to a larger alignment.
    Realigned,
    /// The stack pointer on entry, less the size of the area for vectors.
    Lowered,
    /// The top of that area. Offsets from it count in eighths of a register.
    Vectors,
    /// A spill slot that has no address yet.
    Slot(u32),
    /// A local variable that has no address yet.
    Local(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermNode {
    Undefined,
    /// Written by an instruction that only one side has.
    Unmodelled(u32),
    Constant(i64),
    Entry(RegisterCell),
    /// The nth result of an instruction that both sides execute.
    Result(u32, u32),
    /// The result that such an instruction leaves in a register that is not its choice.
    FixedResult(u32, RegisterCell),
    /// Left behind by a call.
    Clobbered(u32),
    /// Passed to a landing pad.
    Thrown,
    Symbol(u32),
    Base(AddressBase),
    /// The size of this many vector registers.
    Lengths(i64),
    Phi(u32),
    Offset(SymbolicValue, i64),
    Apply(TermOperator, SymbolicValue, SymbolicValue),
    /// Under a mask: the second value in its lanes, the third in the others.
    Select(SymbolicValue, SymbolicValue, SymbolicValue),
    Lane(SymbolicValue, u8),
    /// A vector with some lanes replaced, by index into the lane tables.
    Lanes(SymbolicValue, u32),
    /// One or the other, depending on which lanes were enabled.
    Either(SymbolicValue, SymbolicValue),
    /// A register's disabled lanes as they were under a given mask.
    Parked(SymbolicValue, SymbolicValue),
}

#[derive(Clone, Copy)]
struct TermEntry {
    node: TermNode,
    /// The point of the walk from which the value exists.
    rank: u32,
    uniform: bool,
    unmodelled: bool,
    program_mask: bool,
}

/// The lanes written one by one into a vector; `None` leaves a lane as it was.
pub type LaneTable = [Option<SymbolicValue>; 64];

/// The constants that have their ids from the start.
const SMALL: std::ops::Range<i64> = -16..65;

pub struct TermTable {
    entries: Vec<TermEntry>,
    ids: FxHashMap<TermNode, SymbolicValue>,
    tables: Vec<LaneTable>,
    /// By the hash of a table or, if another has that, the next free number.
    table_ids: FxHashMap<usize, usize>,
    pub word_bytes: u8,
    /// The least and greatest distance of [`AddressBase::Realigned`] from [`AddressBase::Origin`], but for any vector area.
    pub realignment: Option<(i64, i64)>,
    /// How many lengths [`AddressBase::Lowered`] is below it.
    pub vector_registers: i64,
}

impl TermTable {
    pub fn new(word_bytes: u8) -> Self {
        let constants = [TermNode::Undefined].into_iter().chain(SMALL.map(TermNode::Constant));
        let entry = |node| TermEntry { node, rank: 0, uniform: true, unmodelled: false, program_mask: false };
        TermTable {
            entries: constants.map(entry).collect(),
            ids: FxHashMap::default(),
            tables: Vec::new(),
            table_ids: FxHashMap::default(),
            word_bytes: word_bytes.clamp(1, 8),
            realignment: None,
            vector_registers: 0,
        }
    }

    /// Forgets every value, and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.truncate(1 + SMALL.count());
        self.entries.iter_mut().for_each(|entry| entry.program_mask = false);
        self.ids.clear();
        self.tables.clear();
        self.table_ids.clear();
        self.realignment = None;
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn node(&self, value: SymbolicValue) -> TermNode {
        self.entry(value).node
    }

    #[inline]
    pub fn rank(&self, value: SymbolicValue) -> u32 {
        self.entry(value).rank
    }

    /// Whether every lane is known to hold the same.
    #[inline]
    pub fn is_uniform(&self, value: SymbolicValue) -> bool {
        self.entry(value).uniform
    }

    pub fn is_unmodelled(&self, value: SymbolicValue) -> bool {
        self.entry(value).unmodelled
    }

    /// Whether the before function has run under this execution mask.
    pub fn is_program_mask(&self, value: SymbolicValue) -> bool {
        self.entry(value).program_mask
    }

    pub fn mark_program_mask(&mut self, value: SymbolicValue) {
        self.entries[value.index() as usize].program_mask = true;
    }

    #[inline]
    fn entry(&self, value: SymbolicValue) -> &TermEntry {
        &self.entries[value.index() as usize]
    }

    /// A value without operands.
    pub fn leaf(&mut self, node: TermNode, rank: u32, uniform: bool) -> SymbolicValue {
        self.intern(TermEntry {
            node,
            rank,
            uniform,
            unmodelled: matches!(node, TermNode::Unmodelled(_) | TermNode::Base(AddressBase::Slot(_))),
            program_mask: false,
        })
    }

    /// A leaf that is never looked up by its node, which spares hashing it.
    pub fn fresh(&mut self, node: TermNode, rank: u32, uniform: bool) -> SymbolicValue {
        self.entries.push(TermEntry { node, rank, uniform, unmodelled: false, program_mask: false });
        SymbolicValue::at(self.entries.len() - 1)
    }

    /// A value made of `operands`, with no simplification.
    pub fn term(&mut self, node: TermNode, operands: &[SymbolicValue]) -> SymbolicValue {
        let mut entry = TermEntry { node, rank: 0, uniform: true, unmodelled: false, program_mask: false };
        for &operand in operands {
            let operand = self.entry(operand);
            entry.rank = entry.rank.max(operand.rank);
            entry.uniform &= operand.uniform;
            entry.unmodelled |= operand.unmodelled;
        }
        entry.uniform = match node {
            TermNode::Lane(..) | TermNode::Apply(TermOperator::FirstLane, ..) => true,
            TermNode::Select(..) | TermNode::Lanes(..) | TermNode::Parked(..) => false,
            _ => entry.uniform,
        };
        self.intern(entry)
    }

    fn intern(&mut self, entry: TermEntry) -> SymbolicValue {
        *self.ids.entry(entry.node).or_insert_with(|| {
            self.entries.push(entry);
            SymbolicValue::at(self.entries.len() - 1)
        })
    }

    pub fn table(&self, index: u32) -> &LaneTable {
        &self.tables[index as usize]
    }

    /// The vector that is `rest` with the lanes of `table` replaced.
    pub fn pack(&mut self, rest: SymbolicValue, table: &LaneTable) -> SymbolicValue {
        let (mut hasher, mut latest) = (FxHasher::default(), (0, None));
        for (lane, value) in table.iter().enumerate() {
            let Some(value) = *value else { continue };
            hasher.write_usize((value.index() as usize) << 6 | lane);
            if self.rank(value) >= latest.0 {
                latest = (self.rank(value), Some(value));
            }
        }
        let (Some(latest), mut key) = (latest.1, hasher.finish() as usize) else { return rest };
        let index = loop {
            let index = *self.table_ids.entry(key).or_insert(self.tables.len());
            match self.tables.get(index) {
                Some(known) if known != table => key = key.wrapping_add(1),
                Some(_) => break index,
                None => {
                    self.tables.push(*table);
                    break index;
                }
            }
        };
        self.term(TermNode::Lanes(rest, index as u32), &[rest, latest])
    }

    pub fn constant(&mut self, number: i64) -> SymbolicValue {
        match self.wrap(number) {
            small if SMALL.contains(&small) => SymbolicValue::at((small - SMALL.start + 1) as usize),
            number => self.leaf(TermNode::Constant(number), 0, true),
        }
    }

    pub fn base(&mut self, base: AddressBase) -> SymbolicValue {
        self.leaf(TermNode::Base(base), 0, true)
    }

    #[inline]
    pub fn as_constant(&self, value: SymbolicValue) -> Option<i64> {
        match self.node(value) {
            TermNode::Constant(number) => Some(number),
            _ => None,
        }
    }

    #[inline]
    pub fn spare_bits(&self) -> u32 {
        64 - 8 * u32::from(self.word_bytes)
    }

    #[inline]
    pub fn wrap(&self, number: i64) -> i64 {
        (number << self.spare_bits()) >> self.spare_bits()
    }

    /// Separates the constant part of a sum; a plain constant has no other.
    pub fn split(&self, value: SymbolicValue) -> (Option<SymbolicValue>, i64) {
        match self.node(value) {
            TermNode::Constant(number) => (None, number),
            TermNode::Offset(rest, number) => (Some(rest), number),
            _ => (Some(value), 0),
        }
    }

    pub fn offset(&mut self, value: SymbolicValue, by: i64) -> SymbolicValue {
        let (rest, number) = self.split(value);
        self.sum(rest, number.wrapping_add(by))
    }

    pub fn sum(&mut self, rest: Option<SymbolicValue>, number: i64) -> SymbolicValue {
        match (rest, self.wrap(number)) {
            (None, number) => self.constant(number),
            (Some(rest), 0) => rest,
            (Some(rest), number) => self.term(TermNode::Offset(rest, number), &[rest]),
        }
    }

    /// Whether a value is undefined, or computed from one that is in at most `depth` steps.
    pub fn rests_on_nothing(&self, value: SymbolicValue, depth: u8) -> bool {
        match self.node(value) {
            TermNode::Offset(rest, _) if depth > 0 => self.rests_on_nothing(rest, depth - 1),
            TermNode::Apply(_, a, b) if depth > 0 => {
                [a, b].into_iter().any(|it| self.rests_on_nothing(it, depth - 1))
            }
            node => node == TermNode::Undefined,
        }
    }

    /// The value that this is the low bytes of, or else itself.
    pub fn uncut(&self, value: SymbolicValue) -> SymbolicValue {
        match self.node(value) {
            TermNode::Apply(TermOperator::Low(_) | TermOperator::Loose(_), whole, _) => self.uncut(whole),
            _ => value,
        }
    }

    /// A guess at whether two values will turn out to be the same; the higher, the likelier.
    pub fn likeness(&self, expected: SymbolicValue, found: SymbolicValue) -> usize {
        match self.node(expected) {
            _ if expected == found => 4,
            TermNode::Undefined => 2,
            _ => usize::from(self.rank(expected) == self.rank(found)),
        }
    }

    /// The operand of a bitwise complement.
    pub fn complemented(&self, value: SymbolicValue) -> Option<SymbolicValue> {
        match self.node(value) {
            TermNode::Apply(TermOperator::Xor, rest, ones) if self.as_constant(ones) == Some(-1) => {
                Some(rest)
            }
            _ => None,
        }
    }

    pub fn unary(&mut self, operator: TermOperator, value: SymbolicValue) -> SymbolicValue {
        self.apply(operator, value, value)
    }
}
