//! ARM's register classes.

use crate::listing::Units;
use crate::report::{Class, RegisterFile, RegisterLimits};

pub struct Registers;

pub(super) static FILE: RegisterFile = RegisterFile::new(&super::ISA, Some("sp"), &CLASSES);
static CLASSES: [Class; 2] = [
    Class {
        name: "GPR",
        members: "r0..12 - lr",
        prefix: Some("r"),
        allocatable: 14,
        reason: "r0 to r12 and lr, or one fewer with a frame pointer",
    },
    Class {
        name: "FPR word",
        members: "s0..31 d16..31",
        prefix: Some("s"),
        allocatable: 64,
        reason: "d0 to d31 with NEON, counted in 32-bit halves",
    },
];

impl RegisterLimits for Registers {
    fn registers(&self) -> &'static RegisterFile {
        &FILE
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 4..12 | 14) | (1, 16..32))
    }
}
