//! Moves the stack pointer down, touching every page on the way if the function asks for that.

use std::ops::Range;

use super::arithmetic::Offset;
use super::patch::Patch;
use super::reason::{FrameReason, Reason};
use super::registers::{Register, SP, ZERO};
use super::{FramePlan, VECTOR_UNIT, access};
use crate::mir::Function;
use crate::targets::blocks;
use crate::trace::Cause;

/// A loop keeps its goal and its step in these.
pub const GOAL: Register = Register::X(6);
pub const STEP: Register = Register::X(7);
/// This many probes or more make a loop.
const LOOP_FROM: i64 = 5;

/// Takes the stack pointer from one depth to another. The unwinder is told each depth if `is_tracked`.
///
/// LLVM 22 leaves `depths.start` out of what it tells around a loop, so unwinding through such a frame fails.
pub fn allocate(
    plan: &FramePlan,
    depths: Range<i64>,
    is_tracked: bool,
    reason: Reason,
    function: &Function,
    patch: &mut Patch,
) {
    let (survey, bytes) = (plan.survey, depths.end - depths.start);
    let lower = |to, bytes: i64, patch: &mut Patch| {
        patch.because(Cause::FUNCTION, reason);
        patch.add(to, SP, Offset::bytes(-bytes), survey.subtarget.stack_alignment());
    };
    let track = |depth, patch: &mut Patch| {
        if is_tracked {
            patch.because(Cause::FUNCTION, FrameReason::UnwindDepth { depth });
            patch.unwind(format_args!("def_cfa_offset {depth}"));
        }
    };
    // An `alloca` takes for granted that the stack pointer's own page has been touched.
    let finish = |patch: &mut Patch| {
        if let Some(interval) = survey.probe_interval
            && survey.demands.is_dynamic
        {
            touch(interval, patch);
        }
    };
    let interval = survey.probe_interval.filter(|&interval| bytes > interval);
    let (pages, rest) = interval.map_or((0, bytes), |interval| (bytes / interval, bytes % interval));
    if let Some(interval) = interval
        && pages >= LOOP_FROM
    {
        lower(GOAL, bytes - rest, patch);
        repeat(interval, is_tracked.then_some(depths.end - rest), false, function, patch);
        if rest > 0 {
            lower(SP, rest, patch);
            finish(patch);
        }
        return track(depths.end, patch);
    }
    for (page, interval) in (1..=pages).zip(interval.into_iter().cycle()) {
        lower(SP, interval, patch);
        touch(interval, patch);
        track(depths.start + page * interval, patch);
    }
    if rest > 0 {
        lower(SP, rest, patch);
        track(depths.end, patch);
        finish(patch);
    }
}

pub fn allocate_vectors(
    plan: &FramePlan,
    interval: i64,
    is_tracked: bool,
    function: &Function,
    patch: &mut Patch,
) {
    let registers = plan.layout.vectors;
    patch.measure_vectors(GOAL, registers);
    repeat(interval, is_tracked.then_some(-registers * VECTOR_UNIT), true, function, patch);
    patch.because(Cause::FUNCTION, Reason::AllocateVectors { registers });
    patch.emit("SUB", SP, &[(SP, false), (GOAL, false)], "");
    if plan.survey.demands.is_dynamic {
        touch(interval, patch);
    }
}

pub fn touch(interval: i64, patch: &mut Patch) {
    patch.because(Cause::FUNCTION, Reason::Probe { interval });
    let [store, _] = access::whole(ZERO, patch.subtarget.word);
    patch.emit(store, None, &[(ZERO, false), (SP, false)], 0);
}

/// The loop. [`GOAL`] is the address to stop at or, if it `counts_down`, the bytes still to go.
fn repeat(interval: i64, depth: Option<i64>, counts_down: bool, function: &Function, patch: &mut Patch) {
    if let Some(depth) = depth {
        patch.because(Cause::FUNCTION, FrameReason::UnwindFrom { register: GOAL });
        patch.unwind(format_args!("def_cfa {GOAL}, {depth}"));
    }
    let own_block = blocks::unused(function, patch.new_blocks());
    patch.because(Cause::FUNCTION, Reason::ProbeLoop { interval });
    patch.set(STEP, interval);
    patch.end_block();
    patch.emit("SUB", SP, &[(SP, false), (STEP, false)], "");
    touch(interval, patch);
    patch.because(Cause::FUNCTION, Reason::ProbeLoop { interval });
    if counts_down {
        patch.emit("SUB", GOAL, &[(GOAL, false), (STEP, false)], "");
        patch.emit("BGE", None, &[(GOAL, false), (STEP, false)], own_block);
    } else {
        patch.emit("BNE", None, &[(SP, false), (GOAL, false)], own_block);
    }
    patch.end_block();
    if depth.is_some() {
        patch.because(Cause::FUNCTION, FrameReason::UnwindFrom { register: SP });
        patch.unwind(format_args!("def_cfa_register {SP}"));
    }
}
