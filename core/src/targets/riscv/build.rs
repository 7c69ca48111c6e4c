//! Plans all the new code of a frame, finds its registers, and writes it.

use rustc_hash::FxHashMap;

use super::arithmetic::Offset;
use super::layout::Layout;
use super::patch::Patch;
use super::reason::{FrameReason, Reason};
use super::registers::{Register, RegisterSet, SP};
use super::survey::Survey;
use super::{FramePlan, ISA, dwarf, probes, prologue, resolve, scratch};
use crate::mir::{InstructionId, Position};
use crate::targets::{Config, blocks, debug_values, frame};
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

pub fn frame(config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let survey = &Survey::of(rewriter.function(), config)?;
    let layout = &Layout::assign(survey, config, rewriter)?;
    let plan = &FramePlan { config, survey, layout };
    let line = rewriter.function().line();
    plan.check_reach(Offset { bytes: plan.size(), vectors: layout.vectors }, line)?;
    if survey.demands.is_realigned && !layout.vector_saves.is_empty() {
        return Err(Error::unsupported(line, "saving vector registers in a realigned frame"));
    }

    let at = rewriter.function().position(survey.points.entry).unwrap_or(0);
    let has_frame = plan.size() > 0 || layout.vectors > 0;
    let parameters = has_frame.then(|| debug_values::hoist_parameters(rewriter, &config.ir, at)).flatten();
    let function = rewriter.function();
    let entry = function.blocks()[at].clone();
    let mut prologue =
        prologue::prologue(plan, &entry, function.after_or_start(parameters, &entry), function);
    let busy = RegisterSet::live_into(&entry) | survey.reserved;
    if prologue.new_blocks() > 0 && (busy.overlaps(probes::GOAL) || busy.overlaps(probes::STEP)) {
        return Err(Error::unsupported(entry.line, "a loop of stack probes while $x6 or $x7 is in use"));
    }
    let exits = survey.points.exits.iter().filter_map(|&exit| function.block(exit));
    let mut epilogues: Vec<_> = exits.map(|exit| prologue::epilogue(plan, exit, function)).collect();
    let (mut moves, mut accesses) = (call_moves(plan, rewriter)?, accesses(plan, rewriter)?);
    survey.points.mark_live(
        layout.saved().filter(|&saved| !survey.reserved.overlaps(saved)),
        config,
        rewriter,
    );

    let all =
        [&mut prologue].into_iter().chain(moves.values_mut()).chain(&mut accesses).chain(&mut epilogues);
    find_registers(plan, all.collect(), rewriter)?;
    let loop_ends = prologue.write(rewriter);
    for patch in epilogues.iter().chain(&accesses) {
        patch.write(rewriter);
    }
    let moves_by = survey.moves_for_calls.then_some(survey.subtarget.stack_alignment());
    frame::lower_call_markers::<Register>(rewriter, moves_by, |rewriter, marker, _| {
        moves[&marker].write(rewriter);
    })?;
    frame::close_calls::<Register>(rewriter);
    split_loops(plan, &loop_ends, rewriter);
    finish_debug_values(plan, rewriter);
    Ok(())
}

fn call_moves(plan: &FramePlan, rewriter: &Rewriter) -> Result<FxHashMap<InstructionId, Patch>> {
    let (survey, mut moves) = (plan.survey, FxHashMap::default());
    if !survey.moves_for_calls {
        return Ok(moves);
    }
    for &marker in &survey.markers {
        let (bytes, line) = (survey.call_move(&rewriter.function()[marker]), rewriter.line_of(marker));
        plan.check_reach(Offset::bytes(bytes), line)?;
        if survey.probe_interval.is_some_and(|interval| -bytes >= interval) {
            return Err(Error::unsupported(line, "probing the stack for a call's arguments"));
        }
        let mut patch = Patch::new(Position::Before(marker), survey.subtarget);
        patch.location = Some(marker);
        patch.because(rewriter.cause_of(marker), FrameReason::CallMovesStack { bytes });
        patch.add(SP, SP, Offset::bytes(bytes), survey.subtarget.stack_alignment());
        moves.insert(marker, patch);
    }
    Ok(moves)
}

fn accesses(plan: &FramePlan, rewriter: &Rewriter) -> Result<Vec<Patch>> {
    let code = plan.survey.users.iter().filter(|&&(id, _)| {
        let instruction = &rewriter.function()[id];
        !instruction.is_debug() && !instruction.opcode().starts_with("LIFETIME_")
    });
    code.map(|&(id, slot)| resolve::patch(id, slot, plan, rewriter)).collect()
}

fn find_registers(plan: &FramePlan, patches: Vec<&mut Patch>, rewriter: &Rewriter) -> Result<()> {
    let function = rewriter.function();
    let mut by_block: Vec<Vec<&mut Patch>> = function.blocks().iter().map(|_| Vec::new()).collect();
    for patch in patches {
        let block = match patch.position {
            Position::Before(id) => function.block_of(id),
            Position::EndOf(block) => Some(block),
        };
        by_block[block.and_then(|block| function.position(block)).unwrap_or(0)].push(patch);
    }
    by_block.iter_mut().enumerate().try_for_each(|(at, patches)| scratch::assign(plan, function, at, patches))
}

/// Gives each loop of probes a block of its own. `ends` are the instructions before it and at its end.
fn split_loops(plan: &FramePlan, ends: &[InstructionId], rewriter: &mut Rewriter) {
    if ends.is_empty() {
        return;
    }
    let Some(interval) = plan.survey.probe_interval else { return };
    rewriter.because(Cause::FUNCTION, Reason::ProbeLoop { interval });
    let mut added = Vec::new();
    for &end in ends {
        added.extend(blocks::split::<1>(rewriter, rewriter.function().after(end)));
    }
    for &[body, tail] in added.as_chunks().0 {
        blocks::lead_to(rewriter, body, &[tail, body]);
    }
    let is_reserved =
        |name: &str| Register::parts(name).next().is_none_or(|own| plan.survey.reserved.overlaps(own));
    blocks::list_live_ins(rewriter, &ISA, &added, is_reserved);
}

fn finish_debug_values(plan: &FramePlan, rewriter: &mut Rewriter) {
    for &(id, _) in &plan.survey.users {
        if rewriter.function()[id].is_debug_value() {
            debug_values::resolve_scaled(rewriter, id, |object| {
                let address = plan.locate(object);
                (address.base.to_string(), address.offset.bytes, dwarf::debug_terms(address.offset.vectors))
            });
        }
    }
}
