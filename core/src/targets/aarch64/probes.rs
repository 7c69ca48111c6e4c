//! Grows the stack a page at a time and touches each, so that it cannot step over a guard page.

use super::emit::{ADD, FrameWriter};
use super::reason::{FrameReason, Reason};
use super::registers::Register;
use super::{FramePlan, ISA};
use crate::mir::{BlockId, InstructionId, Position};
use crate::targets::blocks;
use crate::targets::emit::{Emitter, Opcode, SETUP, Value};
use crate::trace::{Cause, Rewriter};

/// A function may leave this much untouched, since its callees allow for that.
pub const UNPROBED_BYTES: i64 = 1024;
/// More pages than this get a loop.
const MAX_UNROLLED: i64 = 4;

const STORE: Opcode = Opcode::named("STRXui");
const LOAD: Opcode = Opcode::named("LDRXui");
const COMPARE: Opcode = Opcode { name: "SUBSXrx64", writes: &["nzcv"], reads: &[] };
const BRANCH_IF: Opcode = Opcode { name: "Bcc", writes: &[], reads: &["nzcv"] };
const BRANCH: Opcode = Opcode::named("B");
const NOT_EQUAL: i64 = 1;
const LESS_OR_EQUAL: i64 = 13;
/// The extension of a register operand that leaves it as it is.
const WHOLE: i64 = 24;
const SP: Register = Register::SP;
const ZERO: Value<Register> = Value::Text("$xzr");

/// A loop that is decided on. It is written last, as it splits the prologue's block.
pub struct ProbeLoop {
    after: InstructionId,
    /// Holds what the stack pointer must become.
    goal: Register,
    interval: i64,
    /// The distance is a whole number of pages.
    is_exact: bool,
}

pub fn needs_loop(bytes: i64, interval: i64) -> bool {
    bytes / interval > MAX_UNROLLED
}

/// Lowers the stack pointer by `bytes`, with a loop if there is a register for its `goal`. If the unwinder
/// must hear of each step, `depth` is how far down it is already.
pub fn allocate(
    bytes: i64,
    interval: i64,
    goal: Option<Register>,
    mut depth: Option<i64>,
    cause: Cause,
    out: &mut FrameWriter,
) -> Option<ProbeLoop> {
    let (pages, rest) = (bytes / interval, bytes % interval);
    let mut lower = |to, bytes: i64, reason: Reason, out: &mut FrameWriter| {
        out.rewriter.because(cause, reason);
        let steps = out.add(to, SP, -bytes);
        if let Some(depth) = &mut depth {
            out.track(to, &steps, *depth);
            *depth += bytes;
        }
    };
    let mut probe_loop = None;
    if let Some(goal) = goal {
        lower(goal, pages * interval, Reason::ProbeGoal { pages, interval, goal }, out);
        probe_loop = out.last().map(|after| ProbeLoop { after, goal, interval, is_exact: true });
    } else {
        for page in 1..=pages {
            lower(SP, interval, Reason::AllocatePage { page, pages, interval }, out);
            out.rewriter.because(cause, Reason::ProbePage);
            store(out);
        }
    }
    if goal.is_some() && depth.is_some() {
        out.because(FrameReason::UnwindFrom { register: SP });
        out.unwind("def_cfa_register $wsp");
    }
    if rest > 0 {
        out.rewriter.because(cause, Reason::AllocateRest { bytes: rest });
        let steps = out.add(SP, SP, -rest);
        if let Some(depth) = depth {
            out.track(SP, &steps, depth);
        }
    }
    if rest > UNPROBED_BYTES {
        out.rewriter.because(cause, Reason::ProbeRest { bytes: rest });
        store(out);
    }
    probe_loop
}

/// Lowers the stack pointer to the `goal` that was just computed, however far that is.
pub fn descend(goal: Register, interval: i64, out: &mut FrameWriter) -> Option<ProbeLoop> {
    let after = out.last()?;
    out.because(Reason::ProbeLanding { goal });
    out.emit(ADD.to(SP).with(goal).with(0).with(0));
    out.emit(LOAD.to(ZERO).with(SP).with(0));
    Some(ProbeLoop { after, goal, interval, is_exact: false })
}

pub fn store(out: &mut FrameWriter) {
    out.emit(STORE.code().with(ZERO).with(SP).with(0));
}

impl ProbeLoop {
    pub fn write(self, plan: &FramePlan, rewriter: &mut Rewriter) {
        let Self { after, goal, interval, is_exact } = self;
        let position = rewriter.function().after(after);
        rewriter.because(Cause::FUNCTION, Reason::ProbeLoop { goal, interval, is_exact });
        let compare = COMPARE.to(ZERO).with(SP).with(goal).with(WHOLE);
        let added = if is_exact {
            let [body, tail] = blocks::split(rewriter, position);
            let out = &mut end_of(body, rewriter);
            out.add(SP, SP, -interval);
            store(out);
            out.emit(compare);
            out.emit(BRANCH_IF.code().with(NOT_EQUAL).with(Value::Text(&body.to_string())));
            blocks::lead_to(rewriter, body, &[tail, body]);
            vec![body, tail]
        } else {
            let [test, body, tail] = blocks::split(rewriter, position);
            let out = &mut end_of(test, rewriter);
            out.add(SP, SP, -interval);
            out.emit(compare);
            out.emit(BRANCH_IF.code().with(LESS_OR_EQUAL).with(Value::Text(&tail.to_string())));
            let out = &mut end_of(body, rewriter);
            store(out);
            out.emit(BRANCH.code().with(Value::Text(&test.to_string())));
            blocks::lead_to(rewriter, test, &[tail, body]);
            blocks::lead_to(rewriter, body, &[test]);
            vec![test, body, tail]
        };
        blocks::list_live_ins(rewriter, &ISA, &added, |name| match Register::parts(name).next() {
            Some(register) => plan.survey.reserved.overlaps(register),
            None => name != "nzcv",
        });
    }
}

fn end_of(block: BlockId, rewriter: &mut Rewriter) -> FrameWriter<'_> {
    FrameWriter { rewriter, emitter: Emitter::without_location(Position::EndOf(block)), flag: SETUP }
}
