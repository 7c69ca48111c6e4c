//! ARM's register classes.

use crate::listing::Units;
use crate::report::{PressureClass, PressureRegisters, RegisterLimits};

pub struct Registers;

pub(super) static FILE: PressureRegisters = PressureRegisters::new(&super::ISA, Some("sp"), &CLASSES);
static CLASSES: [PressureClass; 2] = [
    PressureClass {
        name: "GPR",
        members: "r0..12 - lr",
        prefix: Some("r"),
        allocatable: 14,
        reason: "r0 to r12 and lr, or one fewer with a frame pointer",
    },
    PressureClass {
        name: "FPR word",
        members: "s0..31 d16..31",
        prefix: Some("s"),
        allocatable: 64,
        reason: "d0 to d31 with NEON, counted in 32-bit halves",
    },
];

impl RegisterLimits for Registers {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 4..12 | 14) | (1, 16..32))
    }
}
