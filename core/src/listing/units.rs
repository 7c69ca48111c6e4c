//! Registers as pressure counts them: by class and number, whatever their width.

use std::num::NonZeroU32;

/// No class has more physical registers than this.
pub(crate) const CLASS_SIZE: u32 = 256;
/// A target has up to three classes. The fourth holds the stack pointer, which is not counted.
pub(crate) const MAX_CLASSES: usize = 4;
/// The parts of virtual registers are numbered from here.
pub(crate) const PHYSICAL_UNITS: u32 = CLASS_SIZE * MAX_CLASSES as u32;

/// Consecutive registers of one class, or consecutive parts of a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Units {
    pub(crate) first: u32,
    count: NonZeroU32,
}

impl Units {
    pub const STACK_POINTER: Self = Self { first: PHYSICAL_UNITS - 1, count: NonZeroU32::MIN };

    pub const fn single(class: u32, number: u32) -> Self {
        Self { first: class * CLASS_SIZE + number, count: NonZeroU32::MIN }
    }

    /// Single registers of one class, by their numbers.
    pub const fn each<const N: usize>(class: u32, numbers: [u32; N]) -> [Self; N] {
        let mut all = [Self::STACK_POINTER; N];
        let mut at = 0;
        while at < N {
            all[at] = Self::single(class, numbers[at]);
            at += 1;
        }
        all
    }

    pub(crate) fn new(first: u32, count: u32) -> Option<Self> {
        Some(Self { first, count: NonZeroU32::new(count)? })
    }

    /// `None` for numbers that no processor has.
    pub fn physical(class: usize, number: u32, count: u32) -> Option<Self> {
        if number.checked_add(count)? > CLASS_SIZE {
            return None;
        }
        Self::new(class as u32 * CLASS_SIZE + number, count)
    }

    /// The class of a physical register.
    pub fn class(self) -> usize {
        (self.first / CLASS_SIZE) as usize
    }

    /// The number of a physical register within its class.
    pub fn number(self) -> u32 {
        self.first % CLASS_SIZE
    }

    pub fn count(self) -> u32 {
        self.count.get()
    }

    pub(crate) fn iter(self) -> std::ops::Range<u32> {
        self.first..self.first + self.count()
    }

    pub(crate) fn is_physical(self) -> bool {
        self.first < PHYSICAL_UNITS
    }
}
