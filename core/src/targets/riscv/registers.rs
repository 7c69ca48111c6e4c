//! Register names, and sets of the 96 physical registers that they are views of.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::isa::{PhysicalRegister, UnitSet};
use crate::mir::Block;
use crate::targets::effects::{self, OperandRegister};
use crate::targets::emit::RegisterOperand;
use crate::targets::frame::FrameRegister;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    X(u8),
    /// With the bytes that the name covers.
    Float(u8, u8),
    /// The first of an aligned group, and how many there are.
    Vectors(u8, u8),
    /// Stands for a general register until a free one is found.
    Temporary(u8),
}

pub type RegisterSet = UnitSet<Register>;

pub const ZERO: Register = Register::X(0);
pub const RA: Register = Register::X(1);
pub const SP: Register = Register::X(2);
pub const FP: Register = Register::X(8);
/// Keeps the bottom of a realigned frame while the stack pointer moves.
pub const BASE: Register = Register::X(9);

impl Register {
    /// The registers of a name that may be a tuple, such as `v8m2_v10m2`.
    pub fn parts(name: &str) -> impl Iterator<Item = Self> {
        let bytes = match name.as_bytes() {
            [.., b'_', b'h'] => 2,
            [.., b'_', b'f'] => 4,
            [.., b'_', b'q'] => 16,
            _ => 8,
        };
        name.as_bytes().split(|&byte| byte == b'_').filter_map(move |part| {
            let (file, number, rest) = match *part {
                [file, tens @ b'1'..=b'3', ones @ b'0'..=b'9', ref rest @ ..] => {
                    (file, (tens - b'0') * 10 + ones - b'0', rest)
                }
                [file, ones @ b'0'..=b'9', ref rest @ ..] => (file, ones - b'0', rest),
                _ => return None,
            };
            let (register, count) = match (file, rest) {
                (b'x', []) => (Self::X(number), 1),
                (b'f', []) => (Self::Float(number, bytes), 1),
                (b'v', []) => (Self::Vectors(number, 1), 1),
                (b'v', &[b'm', count @ (b'2' | b'4' | b'8')]) => {
                    (Self::Vectors(number, count - b'0'), count - b'0')
                }
                _ => return None,
            };
            (number + count <= 32).then_some(register)
        })
    }

    /// A whole general register.
    pub fn general(name: &str) -> Option<Self> {
        Self::parts(name).next().filter(|register| matches!(register, Self::X(_)) && !name.contains('_'))
    }

    /// The view that unwind information names it by.
    pub fn unwind_name(self) -> Self {
        if let Self::Float(number, _) = self { Self::Float(number, 2) } else { self }
    }

    /// The name without its `$`.
    pub fn name(self) -> String {
        self.to_string().split_off(1)
    }
}

impl RegisterOperand for Register {}

impl FrameRegister for Register {
    const STACK_POINTER: Self = SP;
    const FRAME_POINTER: Self = FP;
}

impl PhysicalRegister for Register {
    type Words = [u64; 3];

    fn unit_bits(self) -> (usize, u64) {
        match self {
            Self::X(number) => (number.into(), 1),
            Self::Float(number, _) => (32 + usize::from(number), 1),
            Self::Vectors(first, count) => (64 + usize::from(first), (1 << count) - 1),
            Self::Temporary(_) => (0, 0),
        }
    }

    fn plus(self, by: u8) -> Self {
        match self {
            Self::X(number) => Self::X(number + by),
            Self::Float(number, bytes) => Self::Float(number + by, bytes),
            Self::Vectors(first, count) => Self::Vectors(first + by, count),
            Self::Temporary(_) => self,
        }
    }
}

impl RegisterSet {
    pub fn live_into(block: &Block) -> Self {
        block.live_ins.iter().flat_map(|live_in| Register::parts(&live_in.register)).collect()
    }
}

/// Whether a call with this mask keeps the whole of `register`, if LLVM 22 has such a mask.
pub fn survives(mask: &str, register: Register) -> Option<bool> {
    super::ISA.keeps(mask, &register.name())
}

pub type Effects = effects::Effects<Register>;

impl OperandRegister for Register {
    const DEBUG_VALUES_READ: bool = true;

    fn named(name: &str) -> RegisterSet {
        Self::parts(name).collect()
    }

    fn clobbered(mask: &str) -> RegisterSet {
        let isa = &super::ISA;
        let (kept, general) =
            (isa.mask(mask), isa.class("gpr").into_iter().flat_map(|class| class.members.iter()));
        let lost =
            general.zip(0..).filter(|&(register, _)| !kept.is_some_and(|kept| kept.contains(register)));
        lost.map(|(_, number)| Register::X(number)).collect()
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::X(number) => write!(f, "$x{number}"),
            Self::Float(number, 2) => write!(f, "$f{number}_h"),
            Self::Float(number, 4) => write!(f, "$f{number}_f"),
            Self::Float(number, 8) => write!(f, "$f{number}_d"),
            Self::Float(number, _) => write!(f, "$f{number}_q"),
            Self::Vectors(first, 1) => write!(f, "$v{first}"),
            Self::Vectors(first, count) => write!(f, "$v{first}m{count}"),
            Self::Temporary(number) => write!(f, "%{number}"),
        }
    }
}

impl Serialize for Register {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[test]
fn views_and_tuples_name_the_same_registers() {
    let named = Register::named;
    assert_eq!(named("x10_w") | named("x11"), named("x10_x11"));
    assert_eq!(named("v8m4"), named("v8m2_v10m2"));
    assert_eq!(named("f8_h"), named("f8_d"));
    for name in ["x32", "v30m4", "vl", "frm", "vxsat", ""] {
        assert_eq!(named(name), RegisterSet::default());
    }
    assert!(Register::clobbered("csr_ilp32_lp64").overlaps(Register::X(17)));
    assert!(!Register::clobbered("csr_ilp32_lp64").overlaps(Register::X(18)));
}
