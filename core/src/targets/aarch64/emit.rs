//! The additions, saves and directives that a frame is made of.

use std::fmt::Display;

use serde::Serialize;

use super::access::MemoryOpcode;
use super::reason::FrameReason;
use super::registers::Register;
use crate::mir::{FrameIndex, InstructionId, Position};
use crate::targets::emit::{Emitter, NewInstruction, Opcode, Value, killed_if};
use crate::trace::{Cause, Rewriter};

pub const ADD: Opcode = Opcode::named("ADDXri");
pub const SUBTRACT: Opcode = Opcode::named("SUBXri");
pub const AND: Opcode = Opcode::named("ANDXri");
pub const CFI: Opcode = Opcode::named("CFI_INSTRUCTION");

pub struct FrameWriter<'a> {
    pub rewriter: &'a mut Rewriter,
    pub emitter: Emitter,
    /// What marks the code as a prologue or an epilogue, or nothing.
    pub flag: &'static str,
}

/// An addition's immediate has 12 bits, and may be shifted left by 12.
const IMMEDIATE_BITS: u32 = 12;
const MAX_IMMEDIATE: i64 = (1 << IMMEDIATE_BITS) - 1;

impl<'a> FrameWriter<'a> {
    /// Writes before `id`, with its source location.
    pub fn before(id: InstructionId, rewriter: &'a mut Rewriter) -> Self {
        Self { emitter: Emitter::at(rewriter.function(), Position::Before(id)), rewriter, flag: "" }
    }

    /// Starts a decision about the frame as a whole.
    pub fn because(&mut self, reason: impl Serialize + Display + Send + Sync + 'static) {
        self.rewriter.because(Cause::FUNCTION, reason);
    }

    pub fn emit(&mut self, code: NewInstruction<Register>) -> InstructionId {
        self.emitter.emit(self.rewriter, code.flag(self.flag))
    }

    /// A directive for the unwinder.
    pub fn unwind(&mut self, directive: &str) {
        self.unwind_at(&Emitter::without_location(self.emitter.position), directive);
    }

    pub fn unwind_at(&mut self, emitter: &Emitter, directive: &str) {
        emitter.emit(self.rewriter, CFI.code::<Register>().with(Value::Text(directive)).flag(self.flag));
    }

    /// Sets `to` to `from + bytes`. Gives each instruction with the bytes added up to and by it.
    pub fn add(&mut self, to: Register, mut from: Register, bytes: i64) -> Vec<(InstructionId, i64)> {
        let opcode = if bytes < 0 { SUBTRACT } else { ADD };
        let (mut steps, mut left) = (Vec::new(), bytes.abs());
        while left > 0 || from != to {
            let shift = if left > MAX_IMMEDIATE { IMMEDIATE_BITS } else { 0 };
            let immediate = (left >> shift).min(MAX_IMMEDIATE);
            let id = self.emit(opcode.to(to).with(from).with(immediate).number(shift));
            (left, from) = (left - (immediate << shift), to);
            steps.push((id, bytes - left * bytes.signum()));
        }
        steps
    }

    /// Tells the unwinder how far `register` is below the caller's frame after each step, starting from `depth`.
    pub fn track(&mut self, register: Register, steps: &[(InstructionId, i64)], depth: i64) {
        for &(id, moved) in steps {
            let (depth, position) = (depth - moved, self.rewriter.function().after(id));
            let is_addition = [ADD.name, SUBTRACT.name].contains(&self.rewriter.function()[id].opcode());
            let emitter = if is_addition {
                self.emitter.moved_to(position)
            } else {
                Emitter::without_location(position)
            };
            if register == Register::SP {
                self.because(FrameReason::UnwindDepth { depth });
                self.unwind_at(&emitter, &format!("def_cfa_offset {depth}"));
            } else {
                self.because(FrameReason::UnwindFrom { register });
                self.unwind_at(&emitter, &format!("def_cfa {}, {depth}", register.unwind_name()));
            }
        }
    }

    /// The instruction that new code will follow.
    pub fn last(&self) -> Option<InstructionId> {
        match self.emitter.position {
            Position::Before(next) => self.rewriter.function().previous(next),
            Position::EndOf(block) => self.rewriter.function().block(block)?.last(),
        }
    }

    /// Stores or loads whole registers, given from the lowest address, each with its slot.
    /// A store is the last use of each register for which `dies` holds.
    pub fn transfer(
        &mut self,
        is_load: bool,
        members: &[(Register, FrameIndex)],
        (base, offset): (Register, i64),
        dies: &dyn Fn(Register) -> bool,
    ) -> InstructionId {
        let (access, immediate) =
            MemoryOpcode::whole(members[0].0, is_load, members.len() == 2).nearest(offset);
        let (verb, preposition) = if is_load { ("load", "from") } else { ("store", "into") };
        let name = access.to_string();
        let (mut code, mut memory) = (Opcode::named(&name).code().flag(self.flag), Vec::new());
        for &(register, slot) in members {
            code = if is_load { code.to(register) } else { code.with(killed_if(dies(register), register)) };
            memory.push(format!("({verb} (s{}) {preposition} {slot})", access.bytes * 8));
        }
        self.emitter.emit_access(self.rewriter, code.with(base).with(immediate), memory.join(", "))
    }
}
