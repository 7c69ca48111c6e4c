//! Builds the frame on the way in and takes it down on each way out.

use super::emit::{ADD, AND, FrameWriter};
use super::probes::{self, ProbeLoop, UNPROBED_BYTES};
use super::reason::{FrameReason, Reason};
use super::registers::Register;
use super::saves::Group;
use super::signing::{self, Signing};
use super::survey::{STACK_ALIGNMENT, Survey, Unwind};
use super::{FramePlan, fold};
use crate::flow::first_terminator;
use crate::mir::{Block, InstructionId, Position};
use crate::targets::debug_values;
use crate::targets::emit::{DESTROY, Emitter, SETUP, killed};
use crate::targets::frame::Area;
use crate::targets::scavenger::RegisterEffects;
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

/// A pair of saves can be this far above the stack pointer, at most.
const PAIR_REACH: i64 = 512;
const SP: Register = Register::SP;

/// Gives the loop that the prologue still lacks, if it needs one.
pub fn insert(plan: &FramePlan, rewriter: &mut Rewriter) -> Result<Option<ProbeLoop>> {
    let block = |rewriter: &Rewriter, id| rewriter.function().block(id).cloned();
    // Epilogues come first, so that a block which is only a branch keeps them after its prologue.
    for &exit in &plan.survey.points.exits {
        if plan.size > 0
            && let Some(exit) = block(rewriter, exit)
        {
            epilogue(plan, &exit, rewriter);
        }
    }
    block(rewriter, plan.survey.points.entry).map_or(Ok(None), |entry| prologue(plan, &entry, rewriter))
}

impl FramePlan<'_> {
    /// A small frame is allocated all at once, and its saves go above the locals.
    fn is_allocated_at_once(&self) -> bool {
        let is_small = self.size < PAIR_REACH && !self.survey.is_dynamic && !self.survey.is_realigned;
        self.size > self.saves.bytes && is_small
    }

    /// How far down the stack pointer is while registers are saved and restored.
    fn save_depth(&self) -> i64 {
        if self.is_allocated_at_once() { self.size } else { self.saves.bytes }
    }

    fn first_area(&self) -> Area {
        if self.is_allocated_at_once() { Area::Frame } else { Area::Saves }
    }

    fn signs_around_frame(&self) -> bool {
        self.survey.signing == Signing::IfSaved && self.saves.registers().overlaps(Register::LR)
    }

    /// Whether the stack pointer is rounded down, by an amount that is unknown until the function runs.
    fn rounds_down(&self) -> bool {
        self.survey.is_realigned && self.survey.alignment > STACK_ALIGNMENT && self.size > self.saves.bytes
    }
}

fn prologue(plan: &FramePlan, block: &Block, rewriter: &mut Rewriter) -> Result<Option<ProbeLoop>> {
    let FramePlan { survey, saves, .. } = plan;
    let (depth, is_exact) = (plan.save_depth(), survey.unwind == Unwind::Everywhere);
    let at = rewriter.function().position(block.id).unwrap_or(0);
    let parameters = debug_values::hoist_parameters(rewriter, &plan.config.ir, at);
    if plan.size == 0 {
        return Ok(None);
    }
    let position = rewriter.function().after_or_start(parameters, block);
    let out = &mut FrameWriter { rewriter, emitter: Emitter::without_location(position), flag: SETUP };

    if plan.signs_around_frame() {
        signing::sign(survey.signing, out);
    }
    if depth > 0 {
        out.because(FrameReason::Allocate { area: plan.first_area(), bytes: depth });
        let mut steps = out.add(SP, SP, -depth);
        let stores: Vec<_> =
            saves.groups.iter().rev().map(|group| transfer(false, group, plan, out)).collect();
        fold_into(stores.first(), &mut steps, plan, out);
        if is_exact {
            out.track(SP, &steps, 0);
        }
    }
    if let Some(need) = survey.frame_pointer {
        out.because(Reason::FramePointer { need });
        out.add(Register::FP, SP, depth + saves.frame_record());
    }
    if is_exact {
        describe_saves(plan, None, out);
    }

    let probe_loop = match plan.size - depth {
        0 => None,
        locals if plan.rounds_down() => allocate_aligned(locals, plan, block, out)?,
        locals => allocate(locals, plan, block, out)?,
    };
    if survey.has_base_pointer {
        out.because(Reason::BasePointer);
        out.emitter.emit(out.rewriter, ADD.to(Register::BASE).with(SP).with(0).with(0));
    }
    if survey.unwind == Unwind::AtCalls {
        describe_saves(plan, Some(plan.size), out);
    }
    Ok(probe_loop)
}

fn allocate(bytes: i64, plan: &FramePlan, block: &Block, out: &mut FrameWriter) -> Result<Option<ProbeLoop>> {
    let survey = plan.survey;
    let is_tracked = survey.unwind == Unwind::Everywhere && survey.frame_pointer.is_none();
    let depth = is_tracked.then_some(plan.size - bytes);
    let mut probe_loop = None;
    match survey.probe_interval {
        Some(interval) if bytes >= interval || bytes > UNPROBED_BYTES => {
            let goal = probes::needs_loop(bytes, interval).then(|| loop_scratch(plan, block)).transpose()?;
            probe_loop = probes::allocate(bytes, interval, goal, depth, Cause::FUNCTION, out);
        }
        _ => {
            out.because(FrameReason::Allocate { area: Area::Locals, bytes });
            let steps = out.add(SP, SP, -bytes);
            if let Some(depth) = depth {
                out.track(SP, &steps, depth);
            }
        }
    }
    if survey.probe_interval.is_some() && survey.is_dynamic {
        out.because(Reason::ProbeBeforeAlloca);
        probes::store(out);
    }
    Ok(probe_loop)
}

fn allocate_aligned(
    bytes: i64,
    plan: &FramePlan,
    block: &Block,
    out: &mut FrameWriter,
) -> Result<Option<ProbeLoop>> {
    let Survey { alignment, probe_interval, is_dynamic, .. } = *plan.survey;
    let at_most = bytes + alignment - STACK_ALIGNMENT;
    let loop_interval = probe_interval.filter(|&interval| at_most > interval);
    let scratch = if loop_interval.is_some() { loop_scratch(plan, block)? } else { scratch(plan, block)? };
    out.because(Reason::Realign { bytes, alignment, scratch });
    out.rewriter.scavenged(scratch);
    out.add(scratch, SP, -bytes);
    let rounded = if loop_interval.is_some() { scratch } else { SP };
    out.emit(AND.to(rounded).with(killed(scratch)).number(rounding_mask(alignment)));
    match loop_interval {
        Some(interval) => return Ok(probes::descend(scratch, interval, out)),
        None if probe_interval.is_none() => return Ok(None),
        None if at_most > UNPROBED_BYTES => out.because(Reason::ProbeRest { bytes: at_most }),
        None if is_dynamic => out.because(Reason::ProbeBeforeAlloca),
        None => return Ok(None),
    }
    probes::store(out);
    Ok(None)
}

fn epilogue(plan: &FramePlan, block: &Block, rewriter: &mut Rewriter) {
    let FramePlan { survey, saves, .. } = plan;
    let (depth, is_exact) = (plan.save_depth(), survey.unwind == Unwind::Everywhere);
    let function = rewriter.function();
    let position = first_terminator(function, block, &Register::control);
    let has_location = matches!(position, Position::Before(_)) || saves.bytes == 0;
    let last = if has_location { function.last_code(block).map(|(_, last)| last) } else { None };
    let out =
        &mut FrameWriter { emitter: Emitter::with_location_of(position, last), rewriter, flag: DESTROY };

    if survey.is_dynamic || plan.rounds_down() {
        out.because(FrameReason::RecoverStackPointer);
        out.add(SP, Register::FP, -depth - saves.frame_record());
    } else if plan.size > depth {
        out.because(FrameReason::Free { area: Area::Locals, bytes: plan.size - depth });
        let steps = out.add(SP, SP, plan.size - depth);
        if is_exact && survey.frame_pointer.is_none() {
            out.track(SP, &steps, plan.size);
        }
    }
    if is_exact && survey.frame_pointer.is_some() {
        out.because(FrameReason::UnwindFrom { register: SP });
        out.unwind(&format!("def_cfa $wsp, {depth}"));
    }
    let loads: Vec<_> = saves.groups.iter().map(|group| transfer(true, group, plan, out)).collect();
    if depth == 0 {
        return;
    }
    out.because(FrameReason::Free { area: plan.first_area(), bytes: depth });
    let mut steps = out.add(SP, SP, depth);
    fold_into(loads.last(), &mut steps, plan, out);
    if is_exact {
        out.track(SP, &steps, depth);
        if !loads.is_empty() {
            out.because(FrameReason::UnwindRestored);
            for save in saves.iter() {
                out.unwind(&format!("restore {}", save.register.unwind_name()));
            }
        }
    }
    if plan.signs_around_frame() {
        signing::authenticate(out);
    }
}

fn transfer(is_load: bool, group: &Group, plan: &FramePlan, out: &mut FrameWriter) -> InstructionId {
    let members: Vec<_> = group.0.iter().rev().map(|save| (save.register, save.slot)).collect();
    let (registers, offset) =
        (members.iter().map(|member| member.0).collect(), plan.save_depth() + group.lowest().offset);
    let reason =
        if is_load { Reason::Restore { registers, offset } } else { Reason::Save { registers, offset } };
    out.rewriter.because(Cause::slot(group.lowest().slot), reason);
    // The body may still read an incoming value, as `__builtin_return_address` reads `lr`.
    out.transfer(is_load, &members, (SP, offset), &|register| !plan.survey.incoming.overlaps(register))
}

/// Lets the save or restore at the bottom of the save area take over the step that moves past it.
fn fold_into(
    access: Option<&InstructionId>,
    steps: &mut [(InstructionId, i64)],
    plan: &FramePlan,
    out: &mut FrameWriter,
) {
    if let (Some(&access), [(adjustment, _)]) = (access, steps)
        && fold::fold(*adjustment, access, plan.config, out.rewriter)
    {
        *adjustment = access;
    }
}

/// Tells the unwinder where the frame and the saves are. `depth` is the stack pointer's, if untold so far.
fn describe_saves(plan: &FramePlan, depth: Option<i64>, out: &mut FrameWriter) {
    if plan.survey.frame_pointer.is_some() {
        out.because(FrameReason::UnwindFrom { register: Register::FP });
        out.unwind(&format!("def_cfa $w29, {}", -plan.saves.frame_record()));
    } else if let Some(depth) = depth {
        out.because(FrameReason::UnwindDepth { depth });
        out.unwind(&format!("def_cfa_offset {depth}"));
    }
    if plan.saves.bytes > 0 {
        out.because(FrameReason::UnwindSaves);
        for save in plan.saves.iter() {
            out.unwind(&format!("offset {}, {}", save.register.unwind_name(), save.offset));
        }
    }
}

/// A loop also overwrites the flags.
fn loop_scratch(plan: &FramePlan, block: &Block) -> Result<Register> {
    if block.live_ins.iter().any(|live| live.register.as_str() == "nzcv") {
        return Err(Error::unsupported(block.line, "a loop that probes the stack while `$nzcv` is live"));
    }
    scratch(plan, block)
}

/// A register that holds nothing yet.
fn scratch(plan: &FramePlan, block: &Block) -> Result<Register> {
    // LLVM takes `x9` in an entry block even where the convention preserves it and it is not saved.
    let unsaved = plan.survey.convention.preserved_set() - plan.saves.registers();
    let busy = plan.survey.reserved | unsaved | Register::live_into(block);
    let free = busy.first_outside([9].into_iter().chain(0..29).map(Register::x));
    free.ok_or_else(|| {
        Error::unsupported(block.line, "realigning or probing the stack with no register free")
    })
}

/// `!(alignment - 1)` as a logical immediate: 64-bit element, rotation, and the count of ones less one.
fn rounding_mask(alignment: i64) -> u32 {
    let ones = 64 - alignment.trailing_zeros();
    1 << 12 | ones << 6 | (ones - 1)
}
