//! Sets of small numbers, kept as the 64-bit words that are not zero.
//!
//! An operation costs one step for each word, so 500 neighbouring numbers are about as cheap as
//! eight, and the numbers that a set does not hold cost nothing.

use smallvec::SmallVec;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct BitSet(SmallVec<[Word; 2]>);

/// The members from `64 * group` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Word {
    group: u32,
    bits: u64,
}

impl BitSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.bits.count_ones() as usize).sum()
    }

    pub fn contains(&self, member: u32) -> bool {
        self.word(member / 64) >> (member % 64) & 1 == 1
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        let (mut words, mut word) = (self.0.iter(), Word { group: 0, bits: 0 });
        std::iter::from_fn(move || {
            if word.bits == 0 {
                word = *words.next()?;
            }
            let member = 64 * word.group + word.bits.trailing_zeros();
            word.bits &= word.bits - 1;
            Some(member)
        })
    }

    /// Each `member / 64` once, in ascending order.
    pub fn groups(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().map(|word| word.group)
    }

    /// Returns whether the member is new.
    pub fn insert(&mut self, member: u32) -> bool {
        self.insert_word(member / 64, 1 << (member % 64))
    }

    pub fn remove(&mut self, member: u32) {
        self.remove_word(member / 64, 1 << (member % 64));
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
        other.0.iter().fold(false, |grew, word| self.insert_word(word.group, word.bits) | grew)
    }

    /// The members that `other` has too. The cost goes by the size of `self`.
    pub fn and(&self, other: &Self) -> Self {
        self.masked(other, 0)
    }

    /// The members that `other` lacks. The cost goes by the size of `self`.
    pub fn without(&self, other: &Self) -> Self {
        self.masked(other, u64::MAX)
    }

    /// Given the rows of a square matrix, gives its columns.
    pub fn transposed(rows: &[Self]) -> Vec<Self> {
        let mut columns = vec![Self::default(); rows.len()];
        for (row_group, rows) in (0..).zip(rows.chunks(64)) {
            let mut all = Self::default();
            rows.iter().for_each(|row| _ = all.insert_all(row));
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

    fn masked(&self, mask: &Self, flip: u64) -> Self {
        let mut kept = Self::default();
        for &Word { group, bits } in &self.0 {
            let bits = bits & (mask.word(group) ^ flip);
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

/// `SmallVec`'s own goes word by word.
impl Clone for BitSet {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl FromIterator<u32> for BitSet {
    fn from_iter<I: IntoIterator<Item = u32>>(members: I) -> Self {
        let mut set = Self::default();
        members.into_iter().for_each(|member| _ = set.insert(member));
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

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_agrees_with_a_plain_set(a in btree_set(0..400_u32, 0..30), b in btree_set(0..400_u32, 0..30)) {
            let [mut bits, other] = [&a, &b].map(|set| set.iter().rev().copied().collect::<BitSet>());
            assert!(bits.and(&other).iter().eq(&a & &b) && bits.without(&other).iter().eq(&a - &b));
            assert_eq!(bits.insert_all(&other), !b.is_subset(&a));
            assert_eq!(bits.len(), (&a | &b).len());
            a.iter().for_each(|&member| bits.remove(member));
            assert_eq!(bits, (&b - &a).into_iter().collect());
            bits.toggle_all(&other);
            assert_eq!(bits, (&a & &b).into_iter().collect());
        }

        #[test]
        fn a_column_holds_the_rows_that_hold_it(rows in vec(vec(0..150_u32, 0..9), 150)) {
            let rows: Vec<BitSet> = rows.into_iter().map(BitSet::from_iter).collect();
            for (number, column) in (0..).zip(BitSet::transposed(&rows)) {
                assert!(column.iter().eq((0..150).filter(|&row| rows[row as usize].contains(number))));
            }
        }
    }
}
