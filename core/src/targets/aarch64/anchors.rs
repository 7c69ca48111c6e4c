//! When LLVM reaches locals from the address of another.

use super::access::MemoryOpcode;
use super::registers::{Register, RegisterSet};
use super::scratch::Effects;
use super::survey::Survey;
use crate::mir::{Function, Instruction, Operand};
use crate::targets::Config;
use crate::targets::frame::{self, Addressing};

/// What LLVM allowed for saves and for spills when it judged a local too far.
const ASSUMED_SAVE_BYTES: i64 = 320;
const ASSUMED_SPILL_BYTES: i64 = 128;

pub fn are_used(function: &Function, survey: &Survey, config: &Config) -> bool {
    let local_bytes = function.properties().number("frameInfo.localFrameSize").unwrap_or(0);
    let reaches = |access: MemoryOpcode, from_top: i64| {
        survey.frame_pointer.is_some() && access.reaches(from_top - ASSUMED_SAVE_BYTES)
            || access.reaches(from_top + local_bytes + ASSUMED_SPILL_BYTES)
    };
    local_bytes >= ASSUMED_SPILL_BYTES
        && frame::uses_anchors::<Register>(function, config, |instruction, from_top| {
            MemoryOpcode::parse(instruction.opcode()).is_some_and(|access| !reaches(access, from_top))
        })
}

impl Addressing for Register {
    const RELOADS: &[&str] = &["LDRXui"];
    const SPILLS: &[&str] = &["STRXui"];

    fn pointer(name: &str) -> Option<Self> {
        Self::parse(name).filter(|register| register.view == 'x')
    }

    fn written_by(instruction: &Instruction) -> RegisterSet {
        Effects::of(instruction).written
    }

    fn address_taken(instruction: &Instruction) -> Option<i64> {
        (instruction.opcode() == "ADDXri").then(|| instruction.immediate(2))?
    }

    fn access(instruction: &Instruction) -> Option<(Operand<'_>, i64)> {
        let access = MemoryOpcode::parse(instruction.opcode()).filter(|access| !access.writes_back())?;
        let mut operands = instruction.operands().skip(access.base_operand());
        Some((operands.next()?, operands.next()?.immediate()?.checked_mul(access.scale())?))
    }
}
