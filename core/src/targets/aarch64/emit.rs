//! Writes instructions one after another at a position.

use std::fmt::Display;

use super::access::Access;
use super::registers::Register;
use crate::mir::{FrameIndex, InstructionId, Position};
use crate::targets::shared::location;
use crate::trace::Rewriter;

pub struct Emitter<'a> {
    pub rewriter: &'a mut Rewriter,
    pub position: Position,
    /// `frame-setup `, `frame-destroy ` or nothing.
    pub flag: &'static str,
    /// `, debug-location …` or nothing.
    pub location: String,
}

/// An addition's immediate has 12 bits, and may be shifted left by 12.
const IMMEDIATE_BITS: u32 = 12;
const MAX_IMMEDIATE: i64 = (1 << IMMEDIATE_BITS) - 1;

impl<'a> Emitter<'a> {
    /// Writes before `id`, with its source location.
    pub fn before(id: InstructionId, rewriter: &'a mut Rewriter) -> Self {
        let location = location(&rewriter.function()[id]);
        Self { rewriter, position: Position::Before(id), flag: "", location }
    }

    pub fn insert(&mut self, text: impl Display) -> InstructionId {
        self.rewriter.insert(self.position, text)
    }

    pub fn unwind(&mut self, directive: impl Display) {
        let flag = self.flag;
        self.insert(format_args!("{flag}CFI_INSTRUCTION {directive}"));
    }

    /// Sets `to` to `from + bytes`. Gives each instruction with the bytes added up to and by it.
    pub fn add(&mut self, to: Register, mut from: Register, bytes: i64) -> Vec<(InstructionId, i64)> {
        let (opcode, flag) = (if bytes < 0 { "SUBXri" } else { "ADDXri" }, self.flag);
        let (mut steps, mut left) = (Vec::new(), bytes.abs());
        while left > 0 || from != to {
            let shift = if left > MAX_IMMEDIATE { IMMEDIATE_BITS } else { 0 };
            let immediate = (left >> shift).min(MAX_IMMEDIATE);
            let text = format_args!("{to} = {flag}{opcode} {from}, {immediate}, {shift}{}", self.location);
            let id = self.rewriter.insert(self.position, text);
            (left, from) = (left - (immediate << shift), to);
            steps.push((id, bytes - left * bytes.signum()));
        }
        steps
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
        let (access, immediate) = Access::whole(members[0].0, is_load, members.len() == 2).nearest(offset);
        let (verb, preposition) = if is_load { ("load", "from") } else { ("store", "into") };
        let (mut registers, mut memory) = (Vec::new(), Vec::new());
        for &(register, slot) in members {
            registers.push(format!("{}{register}", if !is_load && dies(register) { "killed " } else { "" }));
            memory.push(format!("({verb} (s{}) {preposition} {slot})", access.bytes * 8));
        }
        let (flag, registers) = (self.flag, registers.join(", "));
        let address = format!("{base}, {immediate}{} :: {}", self.location, memory.join(", "));
        self.insert(if is_load {
            format!("{registers} = {flag}{access} {address}")
        } else {
            format!("{flag}{access} {registers}, {address}")
        })
    }
}
