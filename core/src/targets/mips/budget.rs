//! MIPS's register classes.

use crate::listing::Units;
use crate::report::{PressureClass, PressureRegisters, RegisterLimits};

pub struct Registers;

pub(super) static FILE: PressureRegisters = PressureRegisters::new(&super::ISA, Some("sp"), &CLASSES);
static CLASSES: [PressureClass; 2] = [
    PressureClass {
        name: "GPR",
        members: "- at v0..1 a0..3 t0..7 s0..7 t8..9 k0..1 gp - fp ra",
        prefix: Some("$"),
        allocatable: 28,
        reason: "32 less $zero, $k0, $k1 and $sp",
    },
    PressureClass {
        name: "FPR",
        members: "f0..31",
        prefix: Some("$f"),
        allocatable: 32,
        reason: "$f0 to $f31",
    },
];

impl RegisterLimits for Registers {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 16..24 | 28..) | (1, 20..))
    }
}
