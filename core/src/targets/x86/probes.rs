//! Allocates the locals. Where the function asks for stack probes, each page is touched on the way
//! down, so that a large frame cannot step over the guard page below the stack.

use super::emit::{AND, COMPARE, FrameWriter, SUBTRACT, address};
use super::prologue::needs_flags;
use super::reason::{Reason, Shared};
use super::registers::Register;
use super::{ISA, Plan, WORD};
use crate::mir::{Block, BlockId, Position};
use crate::targets::emit::{COPY, Opcode, Value};
use crate::targets::frame::Area;
use crate::targets::{Config, blocks};
use crate::trace::Rewriter;
use crate::{Error, Result};

const PAGE: i64 = 4096;
/// More pages than this are probed by a loop.
const MOST_UNROLLED: i64 = 8;
const STORE: Opcode = Opcode::named("MOV64mi32");
const BRANCH: Opcode = Opcode { name: "JCC_1", writes: &[], reads: &["eflags"] };
const BELOW: i64 = 2;
const EQUAL: i64 = 4;
const NOT_EQUAL: i64 = 5;
const SP: Register = Register::SP;
const LIMIT: Register = Register::SCRATCH;

/// The distance between probes, if the function asks for any.
pub fn interval(config: &Config) -> Option<i64> {
    let definition = &config.definition;
    if definition.attribute("probe-stack").is_none() || definition.attribute("no-stack-arg-probe").is_some() {
        return None;
    }
    let stated = definition.attribute("stack-probe-size").and_then(|bytes| bytes.parse::<u32>().ok());
    Some(stated.map_or(PAGE, i64::from))
}

/// Whether probing is left to a function, as older Rust does.
pub fn are_called(config: &Config) -> bool {
    config.definition.attribute("probe-stack").is_some_and(|name| name != "inline-asm")
}

pub fn check(plan: &Plan, block: &Block) -> Result<()> {
    let Some(interval) = plan.probe_interval else { return Ok(()) };
    let has_loop = plan.allocated() > MOST_UNROLLED * interval || plan.rounding >= Some(interval);
    let uses_limit = block.live_ins.iter().any(|it| Register::containing(&it.register) == Some(LIMIT));
    let feature = if are_called(plan.config) && (has_loop || plan.allocated() >= interval) {
        "stack probes by a call (`probe-stack`)"
    } else if interval == 0 {
        "stack probes at a distance of 0"
    } else if has_loop && (uses_limit || needs_flags(block)) {
        "a loop of stack probes where $r11 or the flags are in use"
    } else {
        return Ok(());
    };
    Err(Error::unsupported(block.line, feature))
}

/// Rounds the stack pointer down. Returns the blocks that this added.
pub fn realign(alignment: i64, plan: &Plan, out: &mut FrameWriter) -> Vec<BlockId> {
    out.because(Reason::Realign { alignment });
    let Some(interval) = plan.probe_interval.filter(|&interval| alignment >= interval) else {
        out.emit(AND.to(SP).with(SP).with(-alignment).dead());
        return Vec::new();
    };
    out.rewriter.scavenged(LIMIT);
    out.emit(COPY.to(LIMIT).with(SP));
    out.emit(AND.to(LIMIT).with(LIMIT).with(-alignment).dead());
    out.because(Reason::ProbeLoop { bytes: alignment, interval });
    let (head, [first, again, last, rest], resumed) = split(out);
    branch(head, [LIMIT, SP], EQUAL, [rest, first], out);
    out.emitter.position = Position::EndOf(first);
    out.emit(SUBTRACT.to(SP).with(SP).with(interval));
    branch(first, [SP, LIMIT], BELOW, [last, again], out);
    out.emitter.position = Position::EndOf(again);
    touch(out);
    out.emit(SUBTRACT.to(SP).with(SP).with(interval));
    branch(again, [LIMIT, SP], BELOW, [again, last], out);
    out.emitter.position = Position::EndOf(last);
    out.emit(COPY.to(SP).with(LIMIT));
    touch(out);
    blocks::lead_to(out.rewriter, last, &[rest]);
    out.emitter.position = resumed;
    vec![first, again, last, rest]
}

/// Moves the stack pointer past the locals. Returns the blocks that this added.
pub fn allocate(plan: &Plan, out: &mut FrameWriter) -> Vec<BlockId> {
    let mut left = plan.allocated();
    if let Some(interval) = plan.probe_interval
        && !are_called(plan.config)
    {
        // Rounding may have skipped this much.
        let skipped = plan.rounding.unwrap_or(0) % interval;
        if left > MOST_UNROLLED * interval {
            return allocate_in_loop(skipped, interval, plan, out);
        }
        let mut step = interval - skipped;
        while left > step {
            probe(step, plan.survey.reports_depth(), out);
            (left, step) = (left - step, interval);
        }
    }
    match left {
        0 => return Vec::new(),
        WORD => out.because(Reason::AllocateByPush),
        bytes => out.as_usual(Shared::Allocate { area: Area::Locals, bytes }),
    }
    out.allocate(left);
    Vec::new()
}

fn allocate_in_loop(skipped: i64, interval: i64, plan: &Plan, out: &mut FrameWriter) -> Vec<BlockId> {
    if skipped > 0 {
        probe(skipped, false, out);
    }
    let remainder = (plan.allocated() - skipped) % interval;
    let bytes = plan.allocated() - skipped - remainder;
    out.because(Reason::ProbeLoop { bytes, interval });
    out.rewriter.scavenged(LIMIT);
    out.emit(COPY.to(LIMIT).with(SP));
    out.emit(SUBTRACT.to(LIMIT).with(LIMIT).with(bytes));
    if plan.survey.reports_depth() {
        out.as_usual(Shared::UnwindFrom { register: LIMIT });
        out.unwind_unmarked(&format!("def_cfa_register {LIMIT}"));
        out.unwind_unmarked(&format!("adjust_cfa_offset {bytes}"));
    }
    out.because(Reason::ProbeLoop { bytes, interval });
    let (_, [body, rest], resumed) = split(out);
    out.emitter.position = Position::EndOf(body);
    probe(interval, false, out);
    out.because(Reason::ProbeLoop { bytes, interval });
    branch(body, [SP, LIMIT], NOT_EQUAL, [body, rest], out);
    out.emitter.position = resumed;
    if remainder > 0 {
        out.as_usual(Shared::Allocate { area: Area::Locals, bytes: remainder });
        out.adjust(-remainder);
    }
    if plan.survey.reports_depth() {
        out.as_usual(Shared::UnwindFrom { register: SP });
        out.unwind_unmarked(&format!("def_cfa_register {SP}"));
    }
    vec![body, rest]
}

/// Gives the new blocks their live-ins, once the frame is complete.
pub fn list_live_ins(added: &[BlockId], plan: &Plan, rewriter: &mut Rewriter) {
    let is_reserved = |name: &str| match Register::containing(name) {
        Some(Register::FP) => plan.survey.frame_pointer.is_some(),
        Some(Register::BASE) => plan.survey.has_base_pointer,
        Some(register) => register == SP,
        None => ["rip", "ssp", "mxcsr", "fpcw", "fpsw", "fs", "gs"].contains(&name) || name.starts_with("st"),
    };
    blocks::list_live_ins(rewriter, &ISA, added, is_reserved);
}

/// Ends the block at `out`. Gives it, the new ones, and where its remaining code now starts.
fn split<const N: usize>(out: &mut FrameWriter) -> (BlockId, [BlockId; N], Position) {
    let position = out.emitter.position;
    let head = match position {
        Position::Before(id) => out.rewriter.function().block_of(id).expect("the body is in the function"),
        Position::EndOf(block) => block,
    };
    let added = blocks::split(out.rewriter, position);
    (head, added, if position == Position::EndOf(head) { Position::EndOf(added[N - 1]) } else { position })
}

/// Ends `block` with a comparison and a branch, which is taken to the first of `next`.
fn branch(
    block: BlockId,
    [left, right]: [Register; 2],
    condition: i64,
    next: [BlockId; 2],
    out: &mut FrameWriter,
) {
    out.emitter.position = Position::EndOf(block);
    out.emit(COMPARE.code().with(left).with(right));
    out.emit(BRANCH.code().with(Value::Text(&next[0].to_string())).with(condition));
    blocks::lead_to(out.rewriter, block, &next);
}

fn probe(bytes: i64, is_reported: bool, out: &mut FrameWriter) {
    out.because(Reason::Probe { bytes });
    out.adjust(-bytes);
    if is_reported {
        out.unwind_unmarked(&format!("adjust_cfa_offset {bytes}"));
    }
    touch(out);
}

fn touch(out: &mut FrameWriter) {
    out.emit(address(STORE.code(), SP, 0).with(0));
}
