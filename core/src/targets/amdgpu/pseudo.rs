//! The spill pseudo-instructions that the register allocator leaves: `SI_SPILL_V128_SAVE` and kin.

use std::fmt;

use serde::Serialize;

use super::machine::Machine;
use super::opcodes::*;
use super::registers::{Bank, Register};
use crate::mir::{FrameIndex, Instruction, InstructionId, StackObject};
use crate::targets::emit::{Emitter, NewInstruction, Opcode, Value, implicit, killed_if};
use crate::trace::Rewriter;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PseudoDirection {
    Save,
    Restore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PseudoKind {
    Scalar,
    Vector,
    /// Of every lane of a vector register, whether active or not.
    WholeWave,
}

#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub direction: PseudoDirection,
    pub kind: PseudoKind,
    pub register: Register,
    pub killed: bool,
    /// A save of a register that holds nothing.
    pub undefined: bool,
    pub slot: FrameIndex,
    /// Into the slot.
    pub offset: i64,
    /// The slot's last reload, which gfx12 tells its cache about.
    pub last_use: bool,
}

impl PseudoDirection {
    pub fn pick<T>(self, save: T, restore: T) -> T {
        if self == Self::Save { save } else { restore }
    }
}

/// What an opcode spills and which way, if it is a spill pseudo.
pub fn classify(opcode: &str) -> Option<(PseudoKind, PseudoDirection)> {
    let class = opcode.strip_prefix("SI_SPILL_")?;
    let direction = match class {
        _ if class.ends_with("_SAVE") => PseudoDirection::Save,
        _ if class.ends_with("_RESTORE") => PseudoDirection::Restore,
        _ => return None,
    };
    let kind = match class.as_bytes()[0] {
        b'S' => PseudoKind::Scalar,
        b'W' => PseudoKind::WholeWave,
        _ => PseudoKind::Vector,
    };
    Some((kind, direction))
}

/// What an instruction spills, if it is a spill pseudo.
pub fn kind(instruction: &Instruction) -> Option<PseudoKind> {
    Some(classify(instruction.opcode())?.0)
}

impl Spill {
    pub fn new(direction: PseudoDirection, register: Register, slot: FrameIndex) -> Self {
        let kind = if register.is_vector() { PseudoKind::Vector } else { PseudoKind::Scalar };
        let killed = direction == PseudoDirection::Save;
        Self { direction, kind, register, killed, undefined: false, slot, offset: 0, last_use: false }
    }

    /// `None` if the instruction is no spill pseudo; an error if it is a malformed one.
    pub fn read(rewriter: &Rewriter, id: InstructionId) -> Result<Option<Self>> {
        let function = rewriter.function();
        let instruction: &Instruction = &function[id];
        let Some((kind, direction)) = classify(instruction.opcode()) else { return Ok(None) };
        let invalid = |problem: String| {
            Error::invalid(rewriter.line_of(id), format!("{} {problem}", instruction.opcode()))
        };
        if function.is_bundled(id) {
            return Err(Error::unsupported(rewriter.line_of(id), "a spill inside a bundle"));
        }
        let mut operands = instruction.operands();
        let data = operands.next().filter(|data| data.is_def() == (direction == PseudoDirection::Restore));
        let register = data
            .as_ref()
            .and_then(Register::of)
            .filter(|register| register.is_vector() != (kind == PseudoKind::Scalar));
        let (Some(data), Some(register)) = (data, register) else {
            let bank = if kind == PseudoKind::Scalar { "scalar" } else { "vector" };
            let verb = direction.pick("save", "restore");
            return Err(invalid(format!("needs a physical {bank} register to {verb}")));
        };
        let object = operands.next().and_then(|operand| function.frame().get(operand.frame_index()?));
        let object = object.ok_or_else(|| invalid("needs a frame index after its register".to_owned()))?;
        let offset = if kind == PseudoKind::Scalar {
            None
        } else {
            operands.nth(1).and_then(|operand| operand.immediate())
        };
        let spill = Self {
            kind,
            killed: data.is_killed(),
            undefined: data.is_undef() && direction == PseudoDirection::Save,
            offset: offset.unwrap_or(0),
            last_use: direction == PseudoDirection::Restore
                && instruction.memory_operands().any(|memory| memory.starts_with("(\"amdgpu-last-use\"")),
            ..Self::new(direction, register, object.index)
        };
        let bits = instruction.opcode().trim_matches(|letter: char| !letter.is_ascii_digit()).parse();
        if bits != Ok(spill.bytes() * 8)
            || register.bank == Bank::Special && register.first >= Register::VCC.dwords
        {
            return Err(invalid(format!("cannot spill {}", register.short())));
        } else if !(0..=object.size - spill.bytes()).contains(&spill.offset) {
            let (bytes, Self { offset, slot, .. }) = (spill.bytes(), spill);
            return Err(invalid(format!(
                "moves {bytes} bytes at offset {offset}, but {slot} has {}",
                object.size
            )));
        }
        Ok(Some(spill))
    }

    pub fn bytes(&self) -> i64 {
        if self.register.half.is_some() { 2 } else { 4 * i64::from(self.register.dwords) }
    }

    /// Writes the pseudo for a one-dword spill, for a later phase to lower.
    pub fn emit(&self, machine: &Machine, rewriter: &mut Rewriter, emitter: &Emitter) {
        let Self { register, direction, slot, .. } = *self;
        let opcode = match register.bank {
            Bank::Vgpr => direction.pick(SI_SPILL_V32_SAVE, SI_SPILL_V32_RESTORE),
            Bank::Agpr => direction.pick(SI_SPILL_A32_SAVE, SI_SPILL_A32_RESTORE),
            _ => direction.pick(SI_SPILL_S32_SAVE, SI_SPILL_S32_RESTORE),
        };
        let code = self.moving(opcode, register).with(Value::Slot(slot));
        let code = if register.is_vector() {
            code.with(machine.stack_pointer).with(0)
        } else {
            code.with(implicit(machine.stack_pointer))
        };
        let Some(object) = rewriter.function().frame().get(slot) else { return };
        emitter.emit_access(rewriter, code, self.memory_operand(object, 0, 4));
    }

    /// The start of an instruction that stores or loads `data` for this spill.
    pub fn moving<'a>(&self, opcode: Opcode<'a>, data: Register) -> NewInstruction<'a, Register> {
        match self.direction {
            PseudoDirection::Save => opcode.code().with(killed_if(self.killed, data)),
            PseudoDirection::Restore => opcode.to(data),
        }
    }

    /// The memory operand for `bytes` of the spill, from `start`.
    pub fn memory_operand(&self, object: &StackObject, start: i64, bytes: i64) -> impl fmt::Display + use<> {
        let (direction, last_use) = (self.direction, self.last_use);
        let (slot, name) = (object.index, object.name.clone());
        let alignment = 1 << (object.alignment | start).trailing_zeros();
        fmt::from_fn(move |f| {
            f.write_str(if last_use { "(\"amdgpu-last-use\" " } else { "(" })?;
            let (verb, preposition) = direction.pick(("store", "into"), ("load", "from"));
            write!(f, "{verb} (s{}) {preposition} {slot}", bytes * 8)?;
            if !name.is_empty() {
                write!(f, ".{name}")?;
            }
            if start != 0 {
                write!(f, " + {start}")?;
            }
            if alignment != bytes {
                write!(f, ", align {alignment}")?;
            }
            f.write_str(", addrspace 5)")
        })
    }
}
