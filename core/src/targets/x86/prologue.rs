//! Builds the frame on the way in and takes it down on each way out.

use super::emit::{FrameWriter, LEA, MOVE, POP, PUSH, address};
use super::layout::Save;
use super::reason::{Reason, Shared};
use super::registers::{Register, RegisterSet};
use super::survey::register;
use super::{Plan, WORD, probes};
use crate::Result;
use crate::flow::{Control, first_terminator};
use crate::mir::{Block, BlockId, Function, Position};
use crate::targets::debug_values;
use crate::targets::emit::{DESTROY, Emitter, SETUP, killed, killed_if};
use crate::targets::frame::{self, Area};
use crate::trace::{Cause, Rewriter};

const SP: Register = Register::SP;
const FP: Register = Register::FP;

pub fn insert(plan: &Plan, rewriter: &mut Rewriter) -> Result<()> {
    let points = &plan.survey.points;
    let Some(at) = rewriter.function().position(points.entry) else { return Ok(()) };
    probes::check(plan, &rewriter.function().blocks()[at])?;
    let added = prologue(plan, at, rewriter);
    for &exit in &points.exits {
        // A loop of probes moves the rest of its block to the last one that it adds.
        let exit = if exit == points.entry { added.last().copied().unwrap_or(exit) } else { exit };
        if let Some(block) = rewriter.function().block(exit).cloned() {
            epilogue(plan, &block, rewriter);
        }
    }
    probes::list_live_ins(&added, plan, rewriter);
    Ok(())
}

/// Returns the blocks that it added.
fn prologue(plan: &Plan, at: usize, rewriter: &mut Rewriter) -> Vec<BlockId> {
    let Plan { survey, layout, .. } = plan;
    let block = rewriter.function().blocks()[at].clone();
    let parameters = debug_values::hoist_parameters(rewriter, &plan.config.ir, at);
    let function = rewriter.function();
    let body = parameters.map_or(function.start_of(&block), |last| function.after(last));
    let located = Emitter::at(function, body);
    let incoming: RegisterSet = frame::incoming(function).filter_map(Register::containing).collect();
    let uses_lea = survey.prefers_lea || needs_flags(&block);
    let out = &mut FrameWriter { rewriter, emitter: Emitter::without_location(body), flag: SETUP, uses_lea };

    if let (Some(record), Some(need)) = (layout.record, survey.frame_pointer) {
        out.rewriter.because(Cause::slot(record.slot), Reason::Push { register: FP, offset: record.offset });
        out.emit(PUSH.code().with(killed(FP)));
        if survey.needs_unwinding {
            out.report_depth(-record.offset);
            out.as_usual(Shared::UnwindSaves);
            out.unwind(&format!("offset {FP}, {}", record.offset));
        }
        out.because(Reason::FramePointer { need });
        out.emit(MOVE.to(FP).with(SP));
        if survey.needs_unwinding {
            out.as_usual(Shared::UnwindFrom { register: FP });
            out.unwind(&format!("def_cfa_register {FP}"));
        }
    }
    for &Save { register, slot, offset } in &layout.saves {
        out.rewriter.because(Cause::slot(slot), Reason::Push { register, offset });
        // The body may still read an argument that came in a register which the function keeps.
        let push = PUSH.code().with(killed_if(!incoming.overlaps(register), register));
        located.emit(out.rewriter, push.flag(SETUP));
        if survey.reports_depth() {
            out.report_depth(-offset);
        }
    }
    let mut added = plan.rounding.map(|alignment| probes::realign(alignment, plan, out)).unwrap_or_default();
    added.extend(probes::allocate(plan, out));
    if survey.has_base_pointer {
        out.because(Reason::BasePointer);
        out.emit(MOVE.to(Register::BASE).with(SP));
    }
    if survey.reports_depth() && plan.allocated() > 0 {
        out.report_depth(plan.depth + WORD);
    }
    if survey.needs_unwinding && !layout.saves.is_empty() {
        out.as_usual(Shared::UnwindSaves);
        for save in layout.saves.iter().rev() {
            out.unwind_unmarked(&format!("offset {}, {}", save.register, save.offset));
        }
    }
    added
}

fn epilogue(plan: &Plan, block: &Block, rewriter: &mut Rewriter) {
    let Plan { survey, layout, config, .. } = plan;
    let function = rewriter.function();
    let position = first_terminator(function, block, &|each| config.control(each));
    let successors = || block.successors.iter().flatten().filter_map(|next| function.block(next.block));
    let flags_live = flags_at(position, function).unwrap_or_else(|| successors().any(needs_flags));
    let continues = successors().next().is_some();
    let (emitter, uses_lea) = (Emitter::at(function, position), survey.prefers_lea || flags_live);
    let out = &mut FrameWriter { rewriter, emitter, flag: DESTROY, uses_lea };
    // Apple's compact unwind tables describe only the body.
    let is_described = survey.needs_unwinding && !plan.is_darwin();
    let reports_depth = is_described && survey.frame_pointer.is_none();

    if release(plan, out) && reports_depth {
        out.report_depth(layout.save_bytes() + WORD);
    }
    for &Save { register, slot, offset } in layout.saves.iter().rev().chain(&layout.record) {
        out.rewriter.because(Cause::slot(slot), Reason::Pop { register, offset });
        out.emit(POP.to(register));
        if reports_depth {
            out.report_depth(-offset - WORD);
        }
    }
    if is_described && layout.record.is_some() {
        out.as_usual(Shared::UnwindFrom { register: SP });
        out.unwind(&format!("def_cfa {SP}, {WORD}"));
    }
    if is_described && continues && layout.pushed() > 0 {
        out.as_usual(Shared::UnwindRestored);
        for save in layout.saves.iter().rev() {
            out.unwind_unmarked(&format!("restore {}", save.register));
        }
        if layout.record.is_some() {
            out.unwind(&format!("restore {FP}"));
        }
    }
}

/// Brings the stack pointer up to the last push. Returns whether that took an instruction.
fn release(plan: &Plan, out: &mut FrameWriter) -> bool {
    let Plan { survey, layout, .. } = plan;
    let (own, is_recovered) = (plan.allocated(), survey.is_dynamic || survey.is_realigned);
    if own == 0 && !is_recovered {
        return false;
    }
    let is_probed = |id| plan.probe_interval.is_some() && out.rewriter.function()[id].flags() == SETUP;
    let earlier = out.previous_move().filter(|earlier| !is_probed(earlier.id));
    let bytes = own + earlier.map_or(0, |earlier| earlier.bytes);
    let spare = if bytes == WORD && layout.pushed() == 0 { dead_at_exit(plan, out) } else { None };
    match (earlier, spare) {
        _ if is_recovered => out.as_usual(Shared::RecoverStackPointer),
        (_, Some(register)) => out.because(Reason::FreeByPop { register }),
        (Some(earlier), _) => out.because(Reason::FreeMerged { own, other: earlier.bytes }),
        (None, _) => out.as_usual(Shared::Free { area: Area::Locals, bytes }),
    }
    if let Some(earlier) = earlier {
        out.absorb(earlier);
    }
    match spare {
        _ if is_recovered && layout.saves.is_empty() => {
            out.emit_unmarked(MOVE.to(SP).with(FP));
        }
        _ if is_recovered => {
            out.emit_unmarked(address(LEA.to(SP), FP, -layout.save_bytes()));
        }
        Some(register) => {
            out.emit(POP.to(register));
        }
        None if bytes == 0 => return false,
        None => out.adjust(bytes),
    }
    true
}

/// A register that the return or tail call at this point does not need, and the caller does not either.
fn dead_at_exit(plan: &Plan, out: &FrameWriter) -> Option<Register> {
    let Position::Before(id) = out.emitter.position else { return None };
    let exit = Some(&out.rewriter.function()[id]).filter(|it| plan.config.control(it) == Control::Return)?;
    let read =
        exit.operands().filter(|operand| !operand.is_def() && !operand.is_undef()).filter_map(register);
    let busy: RegisterSet = read.chain(plan.survey.preserved.iter().copied()).chain([SP]).collect();
    busy.first_outside(Register::all())
}

pub fn needs_flags(block: &Block) -> bool {
    block.live_ins.iter().any(|live_in| live_in.register == "eflags")
}

/// Whether the branches from `position` on read the flags before they write them, if they do either.
fn flags_at(position: Position, function: &Function) -> Option<bool> {
    let Position::Before(first) = position else { return None };
    std::iter::successors(Some(first), |&id| function.next(id)).find_map(|id| {
        let flags = function[id].operands().filter(|operand| operand.physical() == Some("eflags"));
        flags.map(|operand| !operand.is_def()).reduce(|one, other| one || other)
    })
}
