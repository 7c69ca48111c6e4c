//! AArch64's register classes.

use crate::listing::{CounterOperation, Units};
use crate::mir::Instruction;
use crate::report::{PressureClass, PressureRegisters, RegisterLimits};

pub struct Registers;

pub(super) static FILE: PressureRegisters = PressureRegisters::new(&super::ISA, Some("sp"), &CLASSES);
static CLASSES: [PressureClass; 3] = [
    PressureClass {
        name: "GPR",
        members: "x0..28 fp lr",
        prefix: Some("x"),
        allocatable: 30,
        reason: "x0 to x30 less the frame pointer; only x19 to x28 survive a call",
    },
    PressureClass {
        name: "FPR",
        members: "z0..31",
        prefix: Some("v"),
        allocatable: 32,
        reason: "v0 to v31; only the low halves of v8 to v15 survive a call",
    },
    PressureClass {
        name: "Predicate",
        members: "p0..15",
        prefix: Some("p"),
        allocatable: 16,
        reason: "p0 to p15",
    },
];

impl RegisterLimits for Registers {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    fn sub_register(&self, name: &str) -> Option<(u32, u32)> {
        Some((name.get(1..)?.strip_prefix("sub")?.parse::<u8>().ok()?.into(), 1))
    }

    fn operation(&self, instruction: &Instruction) -> CounterOperation {
        super::counters::of_mir(instruction)
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 19..) | (1, 8..24) | (2, 4..))
    }
}
