//! The sixteen general registers, which are all that a frame is made of.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::isa::{PhysicalRegister, UnitSet};
use crate::targets::emit::RegisterOperand;
use crate::targets::frame::FrameRegister;

/// A whole 64-bit register, by its number in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u8);

pub type RegisterSet = UnitSet<Register>;

const NAMES: [&str; 16] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
    "r15",
];

impl Register {
    pub const AX: Self = Self(0);
    pub const DX: Self = Self(2);
    /// `rbx`, which addresses the locals where neither of the next two can.
    pub const BASE: Self = Self(3);
    pub const SP: Self = Self(4);
    pub const FP: Self = Self(5);
    /// No convention passes anything in `r11` or keeps it, so a prologue may use it.
    pub const SCRATCH: Self = Self(11);

    /// The register that `name` is, or is a part of: `rax` for `eax` and for `ah`.
    #[inline]
    pub fn containing(name: &str) -> Option<Self> {
        let number = match name.as_bytes() {
            [b'r', digit @ (b'8' | b'9')] | [b'r', digit @ (b'8' | b'9'), b'b' | b'w' | b'd'] => digit - b'0',
            [b'r', b'1', digit @ b'0'..=b'5'] | [b'r', b'1', digit @ b'0'..=b'5', b'b' | b'w' | b'd'] => {
                10 + digit - b'0'
            }
            [b'r' | b'e', first, second] | [first, second] | [first, second @ (b'p' | b'i'), b'l'] => {
                match (first, second) {
                    (b'a', b'x' | b'l' | b'h') => 0,
                    (b'c', b'x' | b'l' | b'h') => 1,
                    (b'd', b'x' | b'l' | b'h') => 2,
                    (b'b', b'x' | b'l' | b'h') => 3,
                    (b's', b'p') => 4,
                    (b'b', b'p') => 5,
                    (b's', b'i') => 6,
                    (b'd', b'i') => 7,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Self(number))
    }

    /// In the order in which LLVM looks for a free one.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        [0, 1, 2, 6, 7, 8, 9, 10, 11, 3, 14, 15, 12, 13, 5, 4].into_iter().map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    /// The name of its low 32 bits.
    pub fn half_name(self) -> String {
        if self.0 < 8 { self.name().replacen('r', "e", 1) } else { format!("{}d", self.name()) }
    }
}

impl PhysicalRegister for Register {
    type Words = [u64; 2];

    fn unit_bits(self) -> (usize, u64) {
        (self.0.into(), 1)
    }

    fn plus(self, count: u8) -> Self {
        Self(self.0 + count)
    }
}

impl FrameRegister for Register {
    const STACK_POINTER: Self = Self::SP;
    const FRAME_POINTER: Self = Self::FP;
}

impl RegisterOperand for Register {}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("$")?;
        f.write_str(self.name())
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
    use crate::targets::x86::ISA;

    #[test]
    fn every_part_leads_to_the_register_that_llvm_says_it_overlaps() {
        let classes = ["gr8", "gr16", "gr32", "gr64", "segment_reg", "vr128", "vk16", "ccr", "dfccr"];
        for part in classes.into_iter().flat_map(|class| ISA.class(class).unwrap().members.iter()) {
            let whole = Register::all().find(|whole| ISA.overlap(part, ISA.register(whole.name()).unwrap()));
            assert_eq!(Register::containing(&ISA.name(part)), whole, "{}", ISA.name(part));
        }
    }
}
