//! The only way to change a function. State a reason with [`Rewriter::because`], then act on it.

use std::fmt::{Display, Write};

use serde::Serialize;

use super::{Cause, Change, Decision, Place, Reason, Trace};
use crate::Result;
use crate::mir::{
    BlockId, FrameIndex, Function, Instruction, InstructionId, LiveIn, ObjectKind, Position, StackObject,
    hash_text,
};

/// How many texts are remembered, so that writing one again shares it and does not scan it.
const RECENT: usize = 128;

pub struct Rewriter {
    trace: Trace,
    buffer: String,
    /// By the hash of their text.
    recent: Vec<Option<Instruction>>,
    /// How many instructions the function came with.
    original_count: usize,
    /// Present if no trace is wanted.
    causes: Option<Causes>,
}

/// What errors need of a trace: the original instruction behind each inserted one.
#[derive(Default)]
struct Causes {
    current: Option<InstructionId>,
    inserted: Vec<Option<InstructionId>>,
}

impl Rewriter {
    pub fn new(function: Function) -> Self {
        Self::resume(Trace::unchanged(function))
    }

    /// Goes on from the `after` of an earlier trace, adding to its decisions.
    pub fn resume(trace: Trace) -> Self {
        let original_count = trace.before.id_count();
        Self { trace, buffer: String::new(), recent: vec![None; RECENT], original_count, causes: None }
    }

    /// The function as `edit` leaves it. No decisions are kept on the way, which saves about half the
    /// memory.
    pub fn without_trace(function: Function, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Function> {
        let mut rewriter = Self {
            original_count: function.id_count(),
            causes: Some(Causes::default()),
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
        let instruction = match &self.causes {
            _ if self.is_original(id) => Some(id),
            Some(causes) => causes.inserted[id.index() - self.original_count],
            None => earlier.instruction,
        };
        Cause { instruction, frame_index: self.function()[id].frame_index().or(earlier.frame_index) }
    }

    /// Whether the function came with the instruction.
    pub fn is_original(&self, id: InstructionId) -> bool {
        id.index() < self.original_count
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
        match &mut self.causes {
            Some(causes) => causes.current = cause.instruction,
            None => self.decide(cause, Reason::new(reason), 0),
        }
        self
    }

    /// Starts a decision about lowering `id`.
    pub fn because_of(
        &mut self,
        id: InstructionId,
        reason: impl Serialize + Display + Send + Sync + 'static,
    ) -> &mut Self {
        self.because(self.cause_of(id), reason)
    }

    /// Starts a decision in the trace, with room for `changes`.
    pub(super) fn decide(&mut self, cause: Cause, reason: Reason, changes: usize) {
        self.trace.decisions.push(Decision { cause, reason, changes: Vec::with_capacity(changes) });
    }

    /// Makes any change; the methods below are short forms of this.
    ///
    /// # Panics
    /// Without a decision, or if the change names something that is not there: a bug in the lowering.
    pub fn apply(&mut self, change: Change) {
        let done = match &mut self.causes {
            Some(causes) => {
                if let Change::Inserted { .. } = change {
                    causes.inserted.push(causes.current);
                }
                change.apply(&mut self.trace.after)
            }
            None => self.trace.record(change),
        };
        done.expect("a change follows a decision and names what exists");
    }

    pub fn insert(&mut self, position: Position, text: impl Display) -> InstructionId {
        let instruction = self.instruction(&text);
        self.insert_instruction(position, instruction)
    }

    pub fn insert_instruction(&mut self, position: Position, instruction: Instruction) -> InstructionId {
        let id = InstructionId(self.function().id_count() as u32);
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

    /// For a key that `llc` always prints, but older releases do not know.
    pub fn set_property_if_known(&mut self, path: &str, value: impl Display) {
        if !self.function().properties().predates(path) {
            self.set_property(path, value);
        }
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
        let recent = &mut self.recent[hash_text(&self.buffer) % RECENT];
        match recent {
            Some(same) if same.text() == self.buffer => same.clone(),
            _ => recent.insert(Instruction::new(self.buffer.as_str())).clone(),
        }
    }
}
