//! A point at which frame code is written, and the registers that are free there.

use std::cell::Cell;

use super::FrameLayout;
use crate::Error;
use crate::mir::{FrameIndex, Instruction, Position};
use crate::targets::amdgpu::{Machine, Reason, Register, RegisterSet, SearchClass, liveness};
use crate::targets::emit::{Emitter, NewInstruction};
use crate::targets::scavenger::{RegisterEffects, Scavenger};
use crate::trace::{Cause, Rewriter};

pub struct CodeSite<'a> {
    pub machine: &'a Machine,
    pub frame: &'a FrameLayout,
    pub rewriter: &'a mut Rewriter,
    pub emitter: Emitter,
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
    subject: Option<(&'a Scavenger<Register>, usize)>,
    /// Whether the code written so far depends on the instructions around it.
    has_looked_around: Cell<bool>,
}

impl<'a> CodeSite<'a> {
    /// Just before the instruction at `position` in `block`.
    pub fn at(
        machine: &'a Machine,
        frame: &'a FrameLayout,
        rewriter: &'a mut Rewriter,
        block: &'a Scavenger<Register>,
        position: usize,
    ) -> Self {
        let (id, function) = (block.code[position].0, rewriter.function());
        let (emitter, after) = (Emitter::at(function, Position::Before(id)), function.after(id));
        let (cause, subject) = (rewriter.cause_of(id), Some((block, position)));
        Self {
            cause,
            after,
            subject,
            ..Self::edge(machine, frame, rewriter, emitter, RegisterSet::default())
        }
    }

    /// In a prologue or epilogue, where `live` is in use.
    pub fn edge(
        machine: &'a Machine,
        frame: &'a FrameLayout,
        rewriter: &'a mut Rewriter,
        emitter: Emitter,
        live: RegisterSet,
    ) -> Self {
        let after = emitter.position;
        Self {
            machine,
            frame,
            rewriter,
            emitter,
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

    pub fn emit(&mut self, code: NewInstruction<Register>) {
        self.emitter.emit(self.rewriter, code);
    }

    /// Runs `write` with the emitter after the instruction being lowered.
    pub fn afterwards<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let after = Emitter::at(self.rewriter.function(), self.after);
        let before = std::mem::replace(&mut self.emitter, after);
        let result = write(self);
        self.emitter = before;
        result
    }

    /// Realignment leaves a gap of unknown size, so the caller's arguments need their own pointer.
    pub fn base_of(&self, slot: FrameIndex) -> Option<Register> {
        if slot.is_fixed() && self.machine.realigns {
            Some(self.machine.base_pointer)
        } else {
            self.frame.base
        }
    }

    pub fn offset_of(&self, slot: FrameIndex) -> i64 {
        self.rewriter.function().frame().get(slot).map_or(0, |object| object.offset)
    }

    pub fn has_looked_around(&self) -> bool {
        self.has_looked_around.get()
    }

    /// Every question about the neighbourhood goes through here.
    fn look_around(&self) -> Option<(&'a Scavenger<Register>, usize)> {
        self.has_looked_around.set(true);
        self.subject
    }

    fn live_after(&self) -> RegisterSet {
        let Some((block, position)) = self.look_around() else { return self.taken };
        self.taken | block.live_after(position, self.rewriter.function())
    }

    pub fn is_live_after(&self, register: Register) -> bool {
        self.live_after().overlaps(register)
    }

    /// Whether code written here must leave `register` alone. The instruction's own reads count.
    pub fn is_live(&self, register: Register) -> bool {
        let before = |(block, position)| Scavenger::live_before(block, position, self.rewriter.function());
        (self.taken | self.look_around().map(before).unwrap_or_default()).overlaps(register)
    }

    pub fn subject_reads(&self, register: Register) -> bool {
        self.subject.is_some_and(|(block, position)| liveness::reads(block.instruction(position), register))
    }

    /// The first register of a class that holds nothing here and that the instruction does not name.
    pub fn free(&self, class: SearchClass) -> Option<Register> {
        let named = self.looking_back().next().map(Register::touched_by).unwrap_or_default();
        (self.machine.reserved | self.live_after() | named).first_outside(class.members())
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
