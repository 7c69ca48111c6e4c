//! Register names, and sets of the 64 physical registers that they are views of.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::isa::{PhysicalRegister, UnitSet};
use crate::targets::emit::RegisterOperand;
use crate::targets::frame::FrameRegister;

/// One view of a physical register: `w3` and `x3` are two views of the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// `x` or `w` for a general register; `b`, `h`, `s`, `d` or `q` for a vector one.
    pub view: char,
    /// The stack pointer is general register 31. The zero registers hold nothing and have no number.
    pub number: u8,
}

pub type RegisterSet = UnitSet<Register>;

impl Register {
    /// Keeps the bottom of the fixed frame when `alloca` moves the stack pointer.
    pub const BASE: Self = Self::x(19);
    pub const FP: Self = Self::x(29);
    pub const LR: Self = Self::x(30);
    pub const SP: Self = Self::x(31);

    pub const fn x(number: u8) -> Self {
        Self { view: 'x', number }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (view, number) = match name.as_bytes() {
            b"fp" => return Some(Self::FP),
            b"lr" => return Some(Self::LR),
            b"sp" => return Some(Self::SP),
            b"wsp" => return Some(Self { view: 'w', ..Self::SP }),
            &[view, ones @ b'0'..=b'9'] => (view, ones - b'0'),
            &[view, tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => (view, (tens - b'0') * 10 + ones - b'0'),
            _ => return None,
        };
        let count = match view {
            b'x' | b'w' => 31,
            b'b' | b'h' | b's' | b'd' | b'q' => 32,
            _ => 0,
        };
        (number < count).then_some(Self { view: view.into(), number })
    }

    /// The registers of a name that may be a tuple, such as `q0_q1_q2`.
    pub fn parts(name: &str) -> impl Iterator<Item = Self> {
        name.split('_').filter_map(Self::parse)
    }

    pub fn is_general(self) -> bool {
        matches!(self.view, 'x' | 'w')
    }

    pub fn bytes(self) -> i64 {
        match self.view {
            'b' => 1,
            'h' => 2,
            'w' | 's' => 4,
            'q' => 16,
            _ => 8,
        }
    }

    /// The view that unwind information names it by.
    pub fn unwind_name(self) -> Self {
        Self { view: if self.is_general() { 'w' } else { 'b' }, ..self }
    }

    /// The name without its `$`.
    pub fn name(self) -> String {
        self.to_string().split_off(1)
    }
}

impl RegisterOperand for Register {}

impl FrameRegister for Register {
    const STACK_POINTER: Self = Self::SP;
    const FRAME_POINTER: Self = Self::FP;
}

impl PhysicalRegister for Register {
    type Words = [u64; 2];

    fn unit_bits(self) -> (usize, u64) {
        (usize::from(self.number) + if self.is_general() { 0 } else { 32 }, 1)
    }

    fn plus(self, count: u8) -> Self {
        Self { number: self.number + count, ..self }
    }
}

impl RegisterSet {
    pub fn named(name: &str) -> Self {
        let mut set = Self::default();
        match Register::parse(name) {
            Some(register) => set.insert(register),
            None if name.len() < "d0_d1".len() => {}
            None => set.extend(Register::parts(name)),
        }
        set
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.view, self.number) {
            ('x', 29) => f.write_str("$fp"),
            ('x', 30) => f.write_str("$lr"),
            ('x', 31) => f.write_str("$sp"),
            ('w', 31) => f.write_str("$wsp"),
            (view, number) => write!(f, "${view}{number}"),
        }
    }
}

impl Serialize for Register {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_and_tuples_name_the_same_registers() {
        assert_eq!(RegisterSet::named("w29"), RegisterSet::named("fp"));
        assert_eq!(RegisterSet::named("d8_d9"), RegisterSet::named("q8") | RegisterSet::named("s9"));
        assert_ne!(RegisterSet::named("x8"), RegisterSet::named("d8"));
        for name in ["xzr", "x31", "q32", "nzcv", ""] {
            assert_eq!(RegisterSet::named(name), RegisterSet::default());
        }
    }
}
