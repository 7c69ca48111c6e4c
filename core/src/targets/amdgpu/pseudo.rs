//! The spill pseudo-instructions that the register allocator leaves: `SI_SPILL_V128_SAVE` and kin.

use std::fmt;

use serde::Serialize;

use super::registers::{Bank, Register};
use crate::mir::{FrameIndex, Instruction, InstructionId, StackObject};
use crate::trace::Rewriter;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Save,
    Restore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Vector,
    /// Of every lane of a vector register, whether active or not.
    WholeWave,
}

#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub direction: Direction,
    pub kind: Kind,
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

impl Direction {
    pub fn pick<T>(self, save: T, restore: T) -> T {
        if self == Self::Save { save } else { restore }
    }
}

/// What an opcode spills and which way, if it is a spill pseudo.
pub fn classify(opcode: &str) -> Option<(Kind, Direction)> {
    let class = opcode.strip_prefix("SI_SPILL_")?;
    let direction = match class {
        _ if class.ends_with("_SAVE") => Direction::Save,
        _ if class.ends_with("_RESTORE") => Direction::Restore,
        _ => return None,
    };
    let kind = match class.as_bytes()[0] {
        b'S' => Kind::Scalar,
        b'W' => Kind::WholeWave,
        _ => Kind::Vector,
    };
    Some((kind, direction))
}

impl Spill {
    pub fn new(direction: Direction, register: Register, slot: FrameIndex) -> Self {
        let kind = if register.is_vector() { Kind::Vector } else { Kind::Scalar };
        let killed = direction == Direction::Save;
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
        let data = operands.next().filter(|data| data.is_def() == (direction == Direction::Restore));
        let register = data
            .as_ref()
            .and_then(Register::of)
            .filter(|register| register.is_vector() != (kind == Kind::Scalar));
        let (Some(data), Some(register)) = (data, register) else {
            let bank = if kind == Kind::Scalar { "scalar" } else { "vector" };
            return Err(invalid(format!(
                "needs a physical {bank} register to {}",
                direction.pick("save", "restore")
            )));
        };
        let object = operands.next().and_then(|operand| function.frame().get(operand.frame_index()?));
        let object = object.ok_or_else(|| invalid("needs a frame index after its register".to_owned()))?;
        let offset =
            if kind == Kind::Scalar { None } else { operands.nth(1).and_then(|operand| operand.immediate()) };
        let spill = Self {
            kind,
            killed: data.is_killed(),
            undefined: data.is_undef() && direction == Direction::Save,
            offset: offset.unwrap_or(0),
            last_use: direction == Direction::Restore
                && instruction.memory_operands().any(|memory| memory.starts_with("(\"amdgpu-last-use\"")),
            ..Self::new(direction, register, object.index)
        };
        let bits = instruction
            .opcode()
            .bytes()
            .filter(u8::is_ascii_digit)
            .take(5)
            .fold(0, |bits, digit| bits * 10 + i64::from(digit - b'0'));
        if bits != spill.bytes() * 8
            || register.bank == Bank::Special && register.first >= Register::VCC.dwords
        {
            return Err(invalid(format!("cannot spill {}", register.short())));
        } else if !(0..=object.size - spill.bytes()).contains(&spill.offset) {
            return Err(invalid(format!(
                "moves {} bytes at offset {}, but {} has {}",
                spill.bytes(),
                spill.offset,
                spill.slot,
                object.size
            )));
        }
        Ok(Some(spill))
    }

    pub fn bytes(&self) -> i64 {
        if self.register.half.is_some() { 2 } else { 4 * i64::from(self.register.dwords) }
    }

    /// The pseudo for a one-dword spill, up to its debug location.
    pub fn text(&self, stack_pointer: Register) -> String {
        let Self { register, slot, .. } = self;
        let (class, rest) = match register.bank {
            Bank::Vgpr => ("V", format!("{stack_pointer}, 0, implicit $exec")),
            Bank::Agpr => ("A", format!("{stack_pointer}, 0, implicit $exec")),
            _ => ("S", format!("implicit $exec, implicit {stack_pointer}")),
        };
        match self.direction {
            Direction::Save => {
                format!("SI_SPILL_{class}32_SAVE {}{register}, {slot}, {rest}", killed(self.killed))
            }
            Direction::Restore => format!("{register} = SI_SPILL_{class}32_RESTORE {slot}, {rest}"),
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

pub fn killed(is_killed: bool) -> &'static str {
    if is_killed { "killed " } else { "" }
}
