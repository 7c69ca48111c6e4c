//! Builds the frame on the way in and takes it down on each way out.

use super::emit::{ADD, AND, FrameWriter, SUBTRACT};
use super::reason::{FrameReason, Reason};
use super::registers::Register;
use super::saves::Group;
use super::survey::{STACK_ALIGNMENT, Unwind};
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

pub fn insert(plan: &FramePlan, rewriter: &mut Rewriter) -> Result<()> {
    let block = |rewriter: &Rewriter, id| rewriter.function().block(id).cloned();
    if plan.size == 0 {
        return Ok(());
    }
    // Epilogues come first, so that a block which is only a branch keeps them after its prologue.
    for &exit in &plan.survey.points.exits {
        if let Some(exit) = block(rewriter, exit) {
            epilogue(plan, &exit, rewriter);
        }
    }
    block(rewriter, plan.survey.points.entry).map_or(Ok(()), |entry| prologue(plan, &entry, rewriter))
}

impl FramePlan<'_> {
    /// A small frame is allocated all at once, and its saves go above the locals.
    fn is_allocated_at_once(&self) -> bool {
        let is_small = self.size < PAIR_REACH && !self.survey.is_dynamic && !self.survey.is_realigned;
        self.size > self.saves.bytes && is_small || self.saves.groups.is_empty()
    }

    /// How far down the stack pointer is while registers are saved and restored.
    fn save_depth(&self) -> i64 {
        if self.is_allocated_at_once() { self.size } else { self.saves.bytes }
    }

    fn first_area(&self) -> Area {
        if self.is_allocated_at_once() { Area::Frame } else { Area::Saves }
    }

    /// Whether the stack pointer is rounded down, by an amount that is unknown until the function runs.
    fn rounds_down(&self) -> bool {
        self.survey.is_realigned && self.survey.alignment > STACK_ALIGNMENT && self.size > self.saves.bytes
    }
}

fn prologue(plan: &FramePlan, block: &Block, rewriter: &mut Rewriter) -> Result<()> {
    let FramePlan { survey, saves, .. } = plan;
    let (depth, is_exact) = (plan.save_depth(), survey.unwind == Unwind::Everywhere);
    let at = rewriter.function().position(block.id).unwrap_or(0);
    let parameters = debug_values::hoist_parameters(rewriter, &plan.config.ir, at);
    let position = rewriter.function().after_or_start(parameters, block);
    let out = &mut FrameWriter { rewriter, emitter: Emitter::without_location(position), flag: SETUP };

    out.because(FrameReason::Allocate { area: plan.first_area(), bytes: depth });
    let mut steps = out.add(SP, SP, -depth);
    let stores: Vec<_> = saves.groups.iter().rev().map(|group| transfer(false, group, plan, out)).collect();
    fold_into(stores.first(), &mut steps, plan, out);
    if is_exact {
        track(&steps, 0, out);
    }
    if let Some(need) = survey.frame_pointer {
        out.because(Reason::FramePointer { need });
        out.add(Register::FP, SP, depth + saves.frame_record());
    }
    if is_exact {
        describe_saves(plan, None, out);
    }

    let locals = plan.size - depth;
    if plan.rounds_down() {
        let (alignment, scratch) = (survey.alignment, realignment_scratch(plan, block)?);
        out.because(Reason::Realign { bytes: locals, alignment, scratch });
        out.rewriter.scavenged(scratch);
        out.add(scratch, SP, -locals);
        out.emit(AND.to(SP).with(killed(scratch)).number(rounding_mask(alignment)));
    } else if locals > 0 {
        out.because(FrameReason::Allocate { area: Area::Locals, bytes: locals });
        let steps = out.add(SP, SP, -locals);
        if is_exact && survey.frame_pointer.is_none() {
            track(&steps, depth, out);
        }
    }
    if survey.has_base_pointer {
        out.because(Reason::BasePointer);
        out.emitter.emit(out.rewriter, ADD.to(Register::BASE).with(SP).with(0).with(0));
    }
    if survey.unwind == Unwind::AtCalls {
        describe_saves(plan, Some(plan.size), out);
    }
    Ok(())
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
            track(&steps, plan.size, out);
        }
    }
    if is_exact && survey.frame_pointer.is_some() {
        out.because(FrameReason::UnwindFrom { register: SP });
        out.unwind(&format!("def_cfa $wsp, {depth}"));
    }
    let loads: Vec<_> = saves.groups.iter().map(|group| transfer(true, group, plan, out)).collect();
    out.because(FrameReason::Free { area: plan.first_area(), bytes: depth });
    let mut steps = out.add(SP, SP, depth);
    fold_into(loads.last(), &mut steps, plan, out);
    if is_exact {
        track(&steps, depth, out);
        if !loads.is_empty() {
            out.because(FrameReason::UnwindRestored);
            for save in saves.iter() {
                out.unwind(&format!("restore {}", save.register.unwind_name()));
            }
        }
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

/// Tells the unwinder the depth after each step, starting from `depth`.
fn track(steps: &[(InstructionId, i64)], depth: i64, out: &mut FrameWriter) {
    for &(id, moved) in steps {
        let (depth, position) = (depth - moved, out.rewriter.function().after(id));
        let is_addition = [ADD.name, SUBTRACT.name].contains(&out.rewriter.function()[id].opcode());
        let emitter =
            if is_addition { out.emitter.moved_to(position) } else { Emitter::without_location(position) };
        out.because(FrameReason::UnwindDepth { depth });
        out.unwind_at(&emitter, &format!("def_cfa_offset {depth}"));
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

/// `and` cannot read the stack pointer, so the sum goes through a register that holds nothing yet.
fn realignment_scratch(plan: &FramePlan, block: &Block) -> Result<Register> {
    // LLVM takes `x9` in an entry block even where the convention preserves it and it is not saved.
    let unsaved = plan.survey.convention.preserved_set() - plan.saves.registers();
    let busy = plan.survey.reserved | unsaved | Register::live_into(block);
    let free = busy.first_outside([9].into_iter().chain(0..29).map(Register::x));
    free.ok_or_else(|| Error::unsupported(block.line, "realigning the stack with no register free"))
}

/// `!(alignment - 1)` as a logical immediate: 64-bit element, rotation, and the count of ones less one.
fn rounding_mask(alignment: i64) -> u32 {
    let ones = 64 - alignment.trailing_zeros();
    1 << 12 | ones << 6 | (ones - 1)
}
