//! A point at which frame code is written, and the registers that are free there.

use std::cell::OnceCell;
use std::fmt::Display;

use super::Frame;
use crate::Error;
use crate::flow::{Control, Graph};
use crate::mir::{FrameIndex, Function, Instruction, InstructionId, Position};
use crate::targets::amdgpu::code::{self, Cursor};
use crate::targets::amdgpu::liveness::{self, live_into, step_back, touched_by};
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
    subject: Option<(&'a Surroundings, usize)>,
}

/// A block as it was before its frame indices were resolved.
pub struct Surroundings {
    code: Vec<(InstructionId, Instruction)>,
    /// The positions in `code` of the instructions that use a frame index.
    users: Vec<usize>,
    live_out: RegisterSet,
    /// For each user of a frame index, last first. Most blocks never need a temporary, or this.
    live_after: OnceCell<Vec<(usize, RegisterSet)>>,
}

impl Surroundings {
    /// The blocks that use a frame index. `untouched` is live throughout, and `restored` at returns.
    pub fn survey(function: &Function, untouched: &RegisterSet, restored: &RegisterSet) -> Vec<Self> {
        let graph = OnceCell::new();
        let blocks = function.blocks().iter().enumerate();
        let users =
            blocks.filter(|(_, block)| function.instructions_in(block).any(|(_, each)| each.names_frame()));
        let survey = |(at, block)| {
            let code: Vec<_> = function.instructions_in(block).map(|(id, each)| (id, each.clone())).collect();
            let mut live_out = untouched.clone();
            let successors: &Vec<usize> =
                &graph.get_or_init(|| Graph::compute(function, &code::control)).successors[at];
            successors.iter().for_each(|&next| live_out.union_with(&live_into(&function.blocks()[next])));
            if code.last().is_some_and(|(_, last)| code::control(last) == Control::Return) {
                live_out.union_with(restored);
            }
            let users =
                (0..code.len()).filter(|&position| code[position].1.frame_index().is_some()).collect();
            Self { code, users, live_out, live_after: OnceCell::new() }
        };
        users.map(survey).collect()
    }

    pub fn frame_users(&self) -> impl Iterator<Item = (usize, InstructionId)> {
        self.users.iter().map(|&position| (position, self.code[position].0))
    }

    fn live_after(&self, position: usize) -> &RegisterSet {
        let all = self.live_after.get_or_init(|| {
            let (mut live, mut all) = (self.live_out.clone(), Vec::new());
            let first = self.users.first().copied().unwrap_or(0);
            for (position, (_, instruction)) in self.code.iter().enumerate().skip(first).rev() {
                if instruction.names_frame() {
                    all.push((position, live.clone()));
                }
                step_back(&mut live, instruction);
            }
            all
        });
        &all[all.partition_point(|(later, _)| *later > position)].1
    }
}

impl<'a> Site<'a> {
    /// Just before the instruction `id`, which is at `position` in `block`.
    pub fn at(
        machine: &'a Machine,
        frame: &'a Frame,
        rewriter: &'a mut Rewriter,
        id: InstructionId,
        block: &'a Surroundings,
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

    pub fn is_live_after(&self, register: Register) -> bool {
        self.taken.overlaps(register)
            || self.subject.is_some_and(|(block, position)| block.live_after(position).overlaps(register))
    }

    /// Whether code written here must leave `register` alone. The instruction's own reads count.
    pub fn is_live(&self, register: Register) -> bool {
        let Some((block, position)) = self.subject else { return self.taken.overlaps(register) };
        let (instruction, mut live) = (&block.code[position].1, block.live_after(position).clone());
        step_back(&mut live, instruction);
        live.overlaps(register) || self.taken.overlaps(register)
    }

    pub fn subject_reads(&self, register: Register) -> bool {
        self.subject.is_some_and(|(block, position)| liveness::reads(&block.code[position].1, register))
    }

    /// The first register of a class that holds nothing here and that the instruction does not name.
    pub fn free(&self, class: Class) -> Option<Register> {
        let mut busy = self.taken.clone();
        busy.union_with(&self.machine.reserved);
        if let Some((block, position)) = self.subject {
            busy.union_with(block.live_after(position));
            busy.union_with(&touched_by(&block.code[position].1));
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
        self.subject
            .into_iter()
            .flat_map(|(block, position)| block.code[..=position].iter().rev().map(|(_, each)| each))
    }

    pub fn unsupported(&self, what: impl Into<String>) -> Error {
        let function = self.rewriter.function();
        Error::unsupported(self.cause.instruction.map_or(function.line(), |id| function.line_of(id)), what)
    }
}
