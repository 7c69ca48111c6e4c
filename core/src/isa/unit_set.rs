//! Sets of registers for the passes that look at every instruction. Unlike a [`RegSet`](super::RegSet),
//! one needs no table and no allocation, and it knows which registers overlap.

use std::fmt::Debug;
use std::ops::{BitOr, BitOrAssign, Not, Sub};

/// A target's own type for its physical registers.
pub trait PhysicalRegister: Copy + 'static {
    /// A bit for each unit, and a spare word so that every register can be taken as two words.
    type Words: Copy + Debug + Default + Eq + AsRef<[u64]> + AsMut<[u64]>;

    /// The number of its first unit, and from there on a bit for each unit that it covers.
    fn unit_bits(self) -> (usize, u64);

    /// The register like it whose number is this much higher.
    fn plus(self, count: u8) -> Self;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitSet<R: PhysicalRegister>(R::Words);

impl<R: PhysicalRegister> UnitSet<R> {
    #[inline]
    pub fn insert(&mut self, register: R) {
        self.insert_part(register, u64::MAX);
    }

    /// Those of its units that have their bit in `units`.
    #[inline]
    pub fn insert_part(&mut self, register: R, units: u64) {
        let (word, low, high) = locate(register, units);
        self.0.as_mut()[word] |= low;
        self.0.as_mut()[word + 1] |= high;
    }

    pub fn remove(&mut self, register: R) {
        let (word, low, high) = locate(register, u64::MAX);
        self.0.as_mut()[word] &= !low;
        self.0.as_mut()[word + 1] &= !high;
    }

    /// Whether any part of `register` is in the set.
    #[inline]
    pub fn overlaps(&self, register: R) -> bool {
        let (word, low, high) = locate(register, u64::MAX);
        self.0.as_ref()[word] & low != 0 || self.0.as_ref()[word + 1] & high != 0
    }

    /// The first of `candidates` that has no part in the set.
    pub fn first_outside(&self, candidates: impl IntoIterator<Item = R>) -> Option<R> {
        candidates.into_iter().find(|&register| !self.overlaps(register))
    }
}

/// The first word that a register has bits in, its bits there, and those in the next.
#[inline(always)]
fn locate(register: impl PhysicalRegister, units: u64) -> (usize, u64, u64) {
    let (first, covered) = register.unit_bits();
    let bits = covered & units;
    (first / 64, bits << (first % 64), bits >> 1 >> (63 - first % 64))
}

impl<R: PhysicalRegister> Default for UnitSet<R> {
    fn default() -> Self {
        Self(R::Words::default())
    }
}

impl<R: PhysicalRegister> BitOrAssign for UnitSet<R> {
    fn bitor_assign(&mut self, other: Self) {
        for (word, other) in self.0.as_mut().iter_mut().zip(other.0.as_ref()) {
            *word |= other;
        }
    }
}

impl<R: PhysicalRegister> BitOr for UnitSet<R> {
    type Output = Self;

    fn bitor(mut self, other: Self) -> Self {
        self |= other;
        self
    }
}

impl<R: PhysicalRegister> Not for UnitSet<R> {
    type Output = Self;

    fn not(mut self) -> Self {
        for word in self.0.as_mut() {
            *word = !*word;
        }
        self
    }
}

impl<R: PhysicalRegister> Sub for UnitSet<R> {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        for (word, other) in self.0.as_mut().iter_mut().zip(other.0.as_ref()) {
            *word &= !other;
        }
        self
    }
}

impl<R: PhysicalRegister> Extend<R> for UnitSet<R> {
    fn extend<I: IntoIterator<Item = R>>(&mut self, registers: I) {
        for register in registers {
            self.insert(register);
        }
    }
}

impl<R: PhysicalRegister> FromIterator<R> for UnitSet<R> {
    fn from_iter<I: IntoIterator<Item = R>>(registers: I) -> Self {
        let mut set = Self::default();
        set.extend(registers);
        set
    }
}
