//! What the report needs to know about a target: its registers, and the limits on them.

use std::sync::Arc;

use serde::Serialize;

use super::{Known, PressureRegisters, Steps};
use crate::flow::Graph;
use crate::listing::{CounterOperation, Direction, MAX_CLASSES, StatedResources, Units};
use crate::mir::{Function, Instruction, Ir, Operand, OperandKind, StackObject};

/// The processor that a function is compiled for, with its settings.
pub trait Processor {
    /// `None` if its registers are not known.
    fn budget(&self) -> Option<&'static dyn RegisterLimits>;

    /// The module that the function is part of.
    fn ir(&self) -> &Arc<Ir>;

    fn graph(&self, function: &Function) -> Graph;

    /// Which way an instruction moves a value, if it is one of the target's spill pseudos.
    fn spill_pseudo(&self, instruction: &Instruction) -> Option<Direction>;

    /// For each class, how many registers the allocator may use.
    fn limits(&self, function: &Function) -> Vec<Limit>;

    /// How many waves of a kernel fit on a GPU.
    fn occupancy(&self, function: &Function, resources: &Resources) -> Known<Occupancy>;

    /// The counts of registers at which that changes.
    fn steps(&self, function: &Function, resources: &Resources) -> Option<Steps>;

    /// How many lanes a vector register has for scalars to be spilled to.
    fn lanes(&self, function: &Function) -> u32;
}

/// What holds for all the processors of a target.
pub trait RegisterLimits: Sync {
    fn registers(&self) -> &'static PressureRegisters;

    /// The first register and the number of registers that a sub-register index selects.
    fn sub_register(&self, _name: &str) -> Option<(u32, u32)> {
        None
    }

    /// The part of a virtual register that such an index selects, or else all of it.
    fn part_of(&self, whole: Units, sub_register: Option<&str>) -> Option<Units> {
        match sub_register.and_then(|name| self.sub_register(name)) {
            Some((first, count)) if first + count <= whole.count() => Units::new(whole.first + first, count),
            _ => Some(whole),
        }
    }

    /// Whether a function may have to give this register back as it found it.
    fn is_callee_saved(&self, register: Units) -> bool;

    /// The register that an access of `bytes` to one slot moves. An access that is folded into arithmetic
    /// moves none.
    fn moved_operand<'a>(
        &self,
        instruction: &'a Instruction,
        direction: Direction,
        bytes: u32,
    ) -> Option<Operand<'a>> {
        let file = self.registers();
        // An address is no result unless it is the stack pointer, and is narrower than a vector.
        let is_value = |operand: &Operand| match operand.kind {
            OperandKind::Physical(name) => {
                let bits = file.isa.register(name).and_then(|register| file.isa.bits(register));
                bits >= Some(8 * bytes) && file.physical(name) != Some(Units::STACK_POINTER)
            }
            kind => matches!(kind, OperandKind::Virtual(_)),
        };
        let mut explicit = instruction.operands().filter(|operand| !operand.is_implicit());
        explicit.find(|operand| operand.is_def() == (direction == Direction::Reload) && is_value(operand))
    }

    /// What an instruction does to a loop's counter.
    fn operation(&self, _instruction: &Instruction) -> CounterOperation {
        CounterOperation::default()
    }

    /// Whether an instruction of the target's own copies one whole register.
    fn is_copy(&self, _instruction: &Instruction) -> bool {
        false
    }

    /// Whether a slot that is not lowered yet is meant for the lanes of a vector register.
    fn is_meant_for_lanes(&self, _object: &StackObject) -> bool {
        false
    }

    /// Whether a function is a GPU kernel, and so has an occupancy.
    fn is_kernel(&self, _function: &Function) -> bool {
        false
    }

    /// Whether an instruction moves a value to a lane of a vector register (`true`), or back.
    fn moves_lane(&self, _instruction: &Instruction) -> Option<bool> {
        None
    }

    /// Whether an instruction's results are counted beside the operands that it reads for the last time.
    fn counts_operands_with_results(&self) -> bool {
        false
    }

    /// The register that decides which threads take part in a store, on a target that has one.
    fn execution_mask(&self) -> Option<&'static str> {
        None
    }
}

/// What a kernel takes.
pub struct Resources {
    /// By class, as counted from its instructions.
    pub registers: [u32; MAX_CLASSES],
    /// Whether all its instructions are there, and all their registers could be counted.
    pub is_whole: bool,
    /// `None` for MIR.
    pub stated: Option<StatedResources>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Limit {
    pub registers: u32,
    /// Where the limit comes from.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Occupancy {
    /// How many run at once on one `unit`.
    pub waves: u32,
    /// What the vendor calls one of those: `wave` or `warp`.
    pub noun: &'static str,
    /// `SIMD` or `SM`.
    pub unit: &'static str,
    /// Both, as a column's heading.
    #[serde(skip)]
    pub title: &'static str,
    /// The most that the processor runs.
    pub most_waves: u32,
    /// What holds it there, and how many registers fewer would raise it.
    pub explanation: String,
    /// How many registers fewer would raise it, for each class that has to give some up.
    pub savings: Vec<Saving>,
    /// What its resources come to, whatever the input states.
    #[serde(skip)]
    pub counted_waves: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Saving {
    pub class: &'static str,
    pub registers: u32,
}
