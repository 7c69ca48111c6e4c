//! Sets of small numbers or of ids, kept as the 64-bit words that are not zero.
//!
//! An operation costs one step for each word, so 500 neighbouring numbers are about as cheap as
//! eight, and the numbers that a set does not hold cost nothing.

use std::marker::PhantomData;

use smallvec::SmallVec;

#[derive(Debug, PartialEq, Eq)]
pub struct IdSet<Id>(SmallVec<[Word; 2]>, PhantomData<Id>);

pub type BitSet = IdSet<u32>;

/// The members from `64 * group` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Word {
    group: u32,
    bits: u64,
}

impl BitSet {
    /// The same numbers, as ids.
    pub fn into_ids<Id>(self) -> IdSet<Id> {
        IdSet(self.0, PhantomData)
    }
}

impl<Id: From<u32> + Into<u32>> IdSet<Id> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.bits.count_ones() as usize).sum()
    }

    pub fn contains(&self, member: Id) -> bool {
        let Word { group, bits } = Word::of(member.into());
        self.word(group) & bits != 0
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Id> + '_ {
        let (mut words, mut word) = (self.0.iter(), Word { group: 0, bits: 0 });
        std::iter::from_fn(move || {
            if word.bits == 0 {
                word = *words.next()?;
            }
            let member = 64 * word.group + word.bits.trailing_zeros();
            word.bits &= word.bits - 1;
            Some(member.into())
        })
    }

    /// Each `member / 64` once, in ascending order.
    pub fn groups(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().map(|word| word.group)
    }

    /// Returns whether the member is new.
    pub fn insert(&mut self, member: Id) -> bool {
        let Word { group, bits } = Word::of(member.into());
        self.insert_word(group, bits)
    }

    pub fn remove(&mut self, member: Id) {
        let Word { group, bits } = Word::of(member.into());
        self.remove_word(group, bits);
    }

    /// Removes those of `other` that are members, and inserts the rest.
    pub fn toggle_all(&mut self, other: &Self) {
        for &Word { group, bits } in &other.0 {
            let members = bits & self.word(group);
            self.insert_word(group, bits);
            self.remove_word(group, members);
        }
    }

    /// Returns whether any member is new.
    pub fn insert_all(&mut self, other: &Self) -> bool {
        let mut grew = false;
        for word in &other.0 {
            grew |= self.insert_word(word.group, word.bits);
        }
        grew
    }

    /// The members that `other` has too. The cost goes by the size of `self`.
    pub fn and(&self, other: &Self) -> Self {
        self.masked(|group| other.word(group))
    }

    /// The members that `other` lacks. The cost goes by the size of `self`.
    pub fn without(&self, other: &Self) -> Self {
        self.masked(|group| !other.word(group))
    }

    /// Given the rows of a square matrix, gives its columns.
    pub fn transposed(rows: &[Self]) -> Vec<Self> {
        let mut columns = vec![Self::default(); rows.len()];
        for (row_group, rows) in (0..).zip(rows.chunks(64)) {
            let mut all = Self::default();
            for row in rows {
                all.insert_all(row);
            }
            for group in all.groups() {
                let mut tile = [0; 64];
                tile.iter_mut().zip(rows).for_each(|(bits, row)| *bits = row.word(group));
                transpose(&mut tile);
                for (column, bits) in columns[64 * group as usize..].iter_mut().zip(tile) {
                    column.insert_word(row_group, bits);
                }
            }
        }
        columns
    }

    pub(super) fn insert_word(&mut self, group: u32, bits: u64) -> bool {
        if bits == 0 {
            return false;
        }
        match self.find(group) {
            Ok(at) => {
                let word = &mut self.0[at];
                let is_new = bits & !word.bits != 0;
                word.bits |= bits;
                is_new
            }
            Err(at) => {
                self.0.insert(at, Word { group, bits });
                true
            }
        }
    }

    fn remove_word(&mut self, group: u32, bits: u64) {
        if let Ok(at) = self.find(group) {
            self.0[at].bits &= !bits;
            if self.0[at].bits == 0 {
                self.0.remove(at);
            }
        }
    }

    fn masked(&self, mask: impl Fn(u32) -> u64) -> Self {
        let mut kept = Self::default();
        for &Word { group, bits } in &self.0 {
            let bits = bits & mask(group);
            if bits != 0 {
                kept.0.push(Word { group, bits });
            }
        }
        kept
    }

    fn word(&self, group: u32) -> u64 {
        self.find(group).map_or(0, |at| self.0[at].bits)
    }

    fn find(&self, group: u32) -> Result<usize, usize> {
        match self.0.get(group as usize) {
            Some(word) if word.group == group => Ok(group as usize),
            _ => self.0.binary_search_by_key(&group, |word| word.group),
        }
    }
}

impl Word {
    fn of(member: u32) -> Self {
        Self { group: member / 64, bits: 1 << (member % 64) }
    }
}

impl<Id> Default for IdSet<Id> {
    fn default() -> Self {
        Self(SmallVec::new(), PhantomData)
    }
}

/// `SmallVec`'s own goes word by word.
impl<Id> Clone for IdSet<Id> {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0), PhantomData)
    }
}

impl<Id: From<u32> + Into<u32>> FromIterator<Id> for IdSet<Id> {
    fn from_iter<I: IntoIterator<Item = Id>>(members: I) -> Self {
        let mut set = Self::default();
        for member in members {
            set.insert(member);
        }
        set
    }
}

/// Swaps the two off-diagonal quarters of the tile, then those of each quarter, and so on.
fn transpose(tile: &mut [u64; 64]) {
    let mut low_halves = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        low_halves ^= low_halves << size;
        for row in (0..64).filter(|row| row & size == 0) {
            let differences = (tile[row] >> size ^ tile[row + size]) & low_halves;
            tile[row] ^= differences << size;
            tile[row + size] ^= differences;
        }
    }
}
