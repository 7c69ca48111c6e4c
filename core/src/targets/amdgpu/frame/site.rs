//! A point at which frame code is written, and the registers that are free there.

use std::cell::Cell;
use std::fmt::Display;

use super::Frame;
use super::surroundings::Surroundings;
use crate::Error;
use crate::mir::{FrameIndex, Instruction, InstructionId, Position};
use crate::targets::amdgpu::code::Cursor;
use crate::targets::amdgpu::liveness::{self, step_back, touched_by};
use crate::targets::amdgpu::machine::{Class, Machine};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::{Register, RegisterSet};
use crate::trace::{Cause, Rewriter};

pub struct Site<'a> {
    pub machine: &'a Machine,
    pub frame: &'a Frame,
    pub rewriter: &'a mut Rewriter,
    pub cursor: Cursor,
    pub cause: Cause,
    /// In use by the code being written, or in a prologue or epilogue simply live.
    pub taken: RegisterSet,
    /// Whether `exec` has been changed, so that a VGPR with no live value still has lanes to lose.
    pub exec_changed: bool,
    /// VGPRs that wait in the emergency slots, in the slots' order.
    pub borrowed: Vec<Register>,
    /// What follows the instruction being lowered.
    pub after: Position,
    /// That instruction, as a place in its block.
    subject: Option<(&'a Surroundings<'a>, usize)>,
    /// Whether the code written so far depends on the instructions around it.
    has_looked_around: Cell<bool>,
}

impl<'a> Site<'a> {
    /// Just before the instruction `id`, which is at `position` in `block`.
    pub fn at(
        machine: &'a Machine,
        frame: &'a Frame,
        rewriter: &'a mut Rewriter,
        id: InstructionId,
        block: &'a Surroundings<'a>,
        position: usize,
    ) -> Self {
        let (cursor, cause, after) = (
            Cursor::at(rewriter.function(), Position::Before(id)),
            rewriter.cause_of(id),
            rewriter.function().after(id),
        );
        Self {
            cause,
            after,
            subject: Some((block, position)),
            ..Self::edge(machine, frame, rewriter, cursor, RegisterSet::default())
        }
    }

    /// In a prologue or epilogue, where `live` is in use.
    pub fn edge(
        machine: &'a Machine,
        frame: &'a Frame,
        rewriter: &'a mut Rewriter,
        cursor: Cursor,
        live: RegisterSet,
    ) -> Self {
        let after = cursor.position;
        Self {
            machine,
            frame,
            rewriter,
            cursor,
            cause: Cause::FUNCTION,
            taken: live,
            exec_changed: false,
            borrowed: Vec::new(),
            after,
            subject: None,
            has_looked_around: Cell::new(false),
        }
    }

    pub fn because(&mut self, reason: Reason) {
        self.rewriter.because(self.cause, reason);
    }

    pub fn emit(&mut self, code: impl Display) {
        self.cursor.emit(self.rewriter, code);
    }

    /// Runs `write` with the cursor after the instruction being lowered.
    pub fn afterwards<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let after = Cursor::at(self.rewriter.function(), self.after);
        let before = std::mem::replace(&mut self.cursor, after);
        let result = write(self);
        self.cursor = before;
        result
    }

    pub fn base_of(&self, slot: FrameIndex) -> Option<Register> {
        self.frame.base_of(self.machine, slot)
    }

    pub fn offset_of(&self, slot: FrameIndex) -> i64 {
        self.rewriter.function().frame().get(slot).map_or(0, |object| object.offset)
    }

    pub fn has_looked_around(&self) -> bool {
        self.has_looked_around.get()
    }

    /// Every question about the neighbourhood goes through here.
    fn look_around(&self) -> Option<(&'a Surroundings<'a>, usize)> {
        self.has_looked_around.set(true);
        self.subject
    }

    /// What is live after the instruction being lowered, and that instruction.
    fn live_after(&self) -> Option<(&RegisterSet, &Instruction)> {
        let (block, position) = self.look_around()?;
        Some((block.live_after(position, self.rewriter.function()), block.instruction(position)))
    }

    pub fn is_live_after(&self, register: Register) -> bool {
        self.taken.overlaps(register) || self.live_after().is_some_and(|(live, _)| live.overlaps(register))
    }

    /// Whether code written here must leave `register` alone. The instruction's own reads count.
    pub fn is_live(&self, register: Register) -> bool {
        let Some((live, instruction)) = self.live_after() else { return self.taken.overlaps(register) };
        let mut live = live.clone();
        step_back(&mut live, instruction);
        live.overlaps(register) || self.taken.overlaps(register)
    }

    pub fn subject_reads(&self, register: Register) -> bool {
        self.subject.is_some_and(|(block, position)| liveness::reads(block.instruction(position), register))
    }

    /// The first register of a class that holds nothing here and that the instruction does not name.
    pub fn free(&self, class: Class) -> Option<Register> {
        let mut busy = self.taken.clone();
        busy.union_with(&self.machine.reserved);
        if let Some((live, instruction)) = self.live_after() {
            busy.union_with(live);
            busy.union_with(&touched_by(instruction));
        }
        class.members().find(|&register| !busy.overlaps(register))
    }

    /// Records that the current decision found `register` free, and keeps others from finding it.
    pub fn take(&mut self, register: Register) -> Register {
        self.rewriter.scavenged(register);
        self.taken.insert(register);
        register
    }

    /// The instruction being lowered and those before it in its block, nearest first.
    pub fn looking_back(&self) -> impl Iterator<Item = &Instruction> {
        self.look_around()
            .into_iter()
            .flat_map(|(block, position)| (0..=position).rev().map(|at| block.instruction(at)))
    }

    pub fn unsupported(&self, what: impl Into<String>) -> Error {
        Error::unsupported(self.line(), what)
    }

    pub fn invalid(&self, message: impl Into<String>) -> Error {
        Error::invalid(self.line(), message)
    }

    fn line(&self) -> u32 {
        let function = self.rewriter.function();
        self.cause.instruction.map_or(function.line(), |id| function.line_of(id))
    }
}
