//! x86's register classes.

use crate::listing::{CounterOperation, Units};
use crate::mir::{Instruction, Operand};
use crate::report::{Direction, PressureClass, PressureRegisters, RegisterLimits};

pub struct Registers;

pub(super) static FILE: PressureRegisters = PressureRegisters::new(&super::ISA, Some("rsp"), &CLASSES);
static CLASSES: [PressureClass; 3] = [
    PressureClass {
        name: "GPR",
        members: "rax rcx rdx rbx - rbp rsi rdi r8..31",
        prefix: None,
        allocatable: 15,
        reason: "16 less rsp, or 14 with a frame pointer; only 6 survive a call",
    },
    PressureClass {
        name: "Vector",
        members: "xmm0..31",
        prefix: None,
        allocatable: 16,
        reason: "xmm0 to xmm15, or 32 with AVX-512; none survives a System V call",
    },
    PressureClass { name: "Mask", members: "k0..7", prefix: None, allocatable: 8, reason: "k0 to k7" },
];

impl RegisterLimits for Registers {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    /// Most instructions can take a slot for an operand, and a store names its value last.
    fn moved_operand<'a>(
        &self,
        instruction: &'a Instruction,
        direction: Direction,
        _: u32,
    ) -> Option<Operand<'a>> {
        let opcode = instruction.opcode().trim_start_matches(['V', 'K']);
        if !opcode.starts_with("MOV") || opcode.starts_with("MOVSX") || opcode.starts_with("MOVZX") {
            return None;
        }
        let mut explicit = instruction.operands().filter(|operand| !operand.is_implicit());
        if direction == Direction::Store { explicit.last() } else { explicit.next() }
    }

    fn operation(&self, instruction: &Instruction) -> CounterOperation {
        super::assembly::counters::of_mir(instruction)
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 3 | 5 | 12..16) | (1, 8..16))
    }
}
