//! The only way to change a function. State a reason with [`Rewriter::because`], then act on it.

use std::fmt::{Display, Write};

use serde::Serialize;

use super::{Cause, Change, Decision, Place, Reason, Trace};
use crate::Result;
use crate::mir::{
    BlockId, FrameIndex, Function, Instruction, InstructionId, LiveIn, ObjectKind, Position, StackObject,
};

pub struct Rewriter {
    trace: Trace,
    buffer: String,
    /// How many instructions the function came with.
    original_count: usize,
    /// If no record is wanted, what stands for every reason.
    unrecorded: Option<Reason>,
}

impl Rewriter {
    pub fn new(function: Function) -> Self {
        Self::resume(Trace::unchanged(function))
    }

    /// Goes on from the `after` of an earlier trace, adding to its decisions.
    pub fn resume(trace: Trace) -> Self {
        Self { original_count: trace.before.id_count(), trace, buffer: String::new(), unrecorded: None }
    }

    /// The function as `edit` leaves it. Only causes are kept on the way, which takes about half the
    /// memory of a trace.
    pub fn without_trace(function: Function, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Function> {
        let mut rewriter = Self {
            original_count: function.id_count(),
            unrecorded: Some(Reason::new("")),
            ..Self::new(Function::default())
        };
        rewriter.trace.after = function;
        edit(&mut rewriter).map(|()| rewriter.trace.after)
    }

    pub fn finish(self) -> Trace {
        self.trace
    }

    /// The function as it now stands.
    pub fn function(&self) -> &Function {
        &self.trace.after
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The cause to give when lowering `id`. An inserted instruction hands on its own cause.
    pub fn cause_of(&self, id: InstructionId) -> Cause {
        let earlier = self.trace.decision_of(id).map(|decision| decision.cause).unwrap_or_default();
        Cause {
            instruction: if id.index() < self.original_count { Some(id) } else { earlier.instruction },
            frame_index: self.function()[id].frame_index().or(earlier.frame_index),
        }
    }

    /// The line to blame for `id`: its own, or else that of its cause, or else the function's.
    pub fn line_of(&self, id: InstructionId) -> u32 {
        self.cause_of(id).instruction.map_or(self.function().line(), |id| self.function().line_of(id))
    }

    /// Starts a decision. The changes that follow belong to it.
    pub fn because(
        &mut self,
        cause: Cause,
        reason: impl Serialize + Display + Send + Sync + 'static,
    ) -> &mut Self {
        let reason = self.unrecorded.clone().unwrap_or_else(|| Reason::new(reason));
        self.trace.decisions.push(Decision { cause, reason, changes: Vec::new() });
        self
    }

    /// Makes any change; the methods below are short forms of this.
    ///
    /// # Panics
    /// Without a decision, or if the change names something that is not there: a bug in the lowering.
    pub fn apply(&mut self, change: Change) {
        let done =
            if self.unrecorded.is_some() { self.trace.apply(&change) } else { self.trace.record(change) };
        done.expect("a change follows a decision and names what exists");
    }

    pub fn insert(&mut self, position: Position, text: impl Display) -> InstructionId {
        let (id, instruction) = (InstructionId(self.function().id_count() as u32), self.instruction(&text));
        self.apply(Change::Inserted { id, position, instruction });
        id
    }

    pub fn remove(&mut self, id: InstructionId) {
        self.apply(Change::Removed { id });
    }

    pub fn rewrite(&mut self, id: InstructionId, text: impl Display) {
        let instruction = self.instruction(&text);
        self.apply(Change::Rewritten { id, instruction });
    }

    pub fn place(&mut self, frame_index: FrameIndex, place: Place) {
        self.apply(Change::Placed { frame_index, place });
    }

    pub fn scavenged(&mut self, register: impl Display) {
        self.apply(Change::RegisterScavenged { register: register.to_string().into() });
    }

    pub fn mark_callee_save(&mut self, frame_index: FrameIndex, register: impl Display) {
        self.apply(Change::CalleeSave { frame_index, register: register.to_string().into() });
    }

    /// Creates an object at `function().frame().next_index()`.
    pub fn create_object(&mut self, kind: ObjectKind, size: i64, alignment: i64) -> FrameIndex {
        let index = self.function().frame().next_index();
        self.set_object(StackObject::new(index, kind, size, alignment));
        index
    }

    pub fn set_object(&mut self, object: StackObject) {
        self.apply(Change::ObjectSet { object: Box::new(object) });
    }

    pub fn remove_object(&mut self, frame_index: FrameIndex) {
        self.apply(Change::ObjectRemoved { frame_index });
    }

    pub fn set_live_ins(&mut self, block: BlockId, live_ins: Vec<LiveIn>) {
        self.apply(Change::LiveInsSet { block, live_ins });
    }

    /// Sets `key` or `key.key` to a YAML value, unless it has that value already.
    pub fn set_property(&mut self, path: &str, value: impl Display) {
        let value = value.to_string();
        if self.function().properties().raw(path).map(str::trim) != Some(&value) {
            self.apply(Change::PropertySet { path: path.to_owned(), value });
        }
    }

    fn instruction(&mut self, text: &dyn Display) -> Instruction {
        self.buffer.clear();
        _ = write!(self.buffer, "{text}");
        Instruction::new(self.buffer.as_str())
    }
}
