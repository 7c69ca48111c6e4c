//! RISC-V's register classes.

use crate::listing::{CounterOperation, Units};
use crate::mir::Instruction;
use crate::report::{PressureClass, PressureRegisters, RegisterLimits};

pub struct Registers;

pub(super) static FILE: PressureRegisters = PressureRegisters::new(&super::ISA, Some("x2"), &CLASSES);
static CLASSES: [PressureClass; 3] = [
    PressureClass {
        name: "GPR",
        members: "- x1 - x3..31",
        prefix: Some("x"),
        allocatable: 28,
        reason: "32 less zero, sp, gp and tp; only s0 to s11 survive a call",
    },
    PressureClass {
        name: "FPR",
        members: "f0..31_d",
        prefix: Some("f"),
        allocatable: 32,
        reason: "f0 to f31; only fs0 to fs11 survive a call",
    },
    PressureClass {
        name: "Vector",
        members: "v0..31",
        prefix: Some("v"),
        allocatable: 32,
        reason: "v0 to v31",
    },
];

impl RegisterLimits for Registers {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    fn operation(&self, instruction: &Instruction) -> CounterOperation {
        super::counters::of_mir(instruction)
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 1) | (0 | 1, 8 | 9 | 18..28))
    }
}
