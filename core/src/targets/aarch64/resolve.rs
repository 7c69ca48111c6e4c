//! Replaces each frame index with a base register and an offset.

use super::access::MemoryOpcode;
use super::emit::FrameWriter;
use super::reason::{FrameReason, Reason};
use super::registers::Register;
use super::scratch::{Scratch, ScratchFinder};
use super::survey::{SAFE_REACH, STACK_ALIGNMENT};
use super::{FramePlan, probes};
use crate::mir::{FrameIndex, Function, InstructionId, Position, StackObject};
use crate::targets::debug_values;
use crate::targets::emit::{Emitter, SETUP};
use crate::targets::frame::{self, BaseChoice, bounded};
use crate::targets::shared::around;
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
struct Address {
    base: Register,
    offset: i64,
    choice: BaseChoice,
}

/// Removes the markers around calls. A dynamic frame has no shared call area, so they become real moves.
pub fn call_markers(plan: &FramePlan, rewriter: &mut Rewriter) -> Result<()> {
    let moves_by = plan.survey.is_dynamic.then_some(STACK_ALIGNMENT);
    frame::lower_call_markers::<Register>(rewriter, moves_by, |rewriter, marker, bytes| {
        let (cause, mut out) = (rewriter.cause_of(marker), FrameWriter::before(marker, rewriter));
        match plan.survey.probe_interval {
            Some(interval) if -bytes >= probes::UNPROBED_BYTES => {
                out.flag = SETUP;
                probes::allocate(-bytes, interval, None, None, cause, &mut out);
            }
            _ => {
                out.add(Register::SP, Register::SP, bytes);
            }
        }
    })
}

pub fn frame_indices(plan: &FramePlan, rewriter: &mut Rewriter) -> Result<()> {
    let mut finder = ScratchFinder::default();
    let users = rewriter.function().instructions().filter_map(|(id, each)| Some((id, each.frame_index()?)));
    for (id, slot) in users.collect::<Vec<_>>() {
        match rewriter.function()[id].opcode() {
            "DBG_VALUE" | "DBG_VALUE_LIST" => debug_values::resolve(rewriter, id, |object| {
                let Address { base, offset, .. } = plan.locate(object, false);
                (base.to_string(), offset)
            }),
            "DBG_PHI" | "LIFETIME_START" | "LIFETIME_END" => {}
            "ADDXri" => take_address(id, slot, plan, rewriter)?,
            _ => access(id, slot, plan, &mut finder, rewriter)?,
        }
    }
    Ok(())
}

impl FramePlan<'_> {
    fn address(&self, function: &Function, slot: FrameIndex) -> Result<Address> {
        let missing = || Error::invalid(function.line(), format!("{slot} is not defined"));
        Ok(self.locate(function.frame().get(slot).ok_or_else(missing)?, true))
    }

    /// An instruction has less reach below its base than a debug value has.
    fn locate(
        &self,
        &StackObject { index: slot, offset, .. }: &StackObject,
        for_instruction: bool,
    ) -> Address {
        let (from_record, from_bottom) = (offset - self.saves.frame_record(), offset + self.size);
        let survey = self.survey;
        let (use_record, choice) = match survey.frame_pointer {
            None => (false, BaseChoice::Only),
            _ if slot.is_fixed() => (true, BaseChoice::Above),
            _ if survey.is_realigned && offset < -self.saves.bytes => (false, BaseChoice::Aligned),
            _ if survey.is_realigned || from_record >= 0 => (true, BaseChoice::Above),
            _ if survey.is_dynamic && !survey.has_base_pointer => (true, BaseChoice::Steady),
            _ if from_bottom <= -from_record => (false, BaseChoice::Nearer),
            _ if for_instruction && from_record < -SAFE_REACH - 1 => (false, BaseChoice::InReach),
            _ => (true, BaseChoice::Nearer),
        };
        let bottom = if survey.has_base_pointer { Register::BASE } else { Register::SP };
        let (base, offset) = if use_record { (Register::FP, from_record) } else { (bottom, from_bottom) };
        Address { base, offset, choice }
    }
}

fn take_address(
    id: InstructionId,
    slot: FrameIndex,
    plan: &FramePlan,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let (instruction, line) = (&rewriter.function()[id], rewriter.line_of(id));
    let to =
        instruction.operand(0).and_then(|to| Register::parse(to.physical()?)).filter(|to| to.view == 'x');
    let (Some(to), Some(extra), Some(shift @ (0 | 12))) =
        (to, instruction.immediate(2), instruction.immediate(3))
    else {
        return Err(Error::invalid(line, "expected `$xN = ADDXri slot, offset, shift`"));
    };
    let Address { base, offset, choice } = plan.address(rewriter.function(), slot)?;
    let offset = offset + bounded(bounded(extra, line)? << shift, line)?;
    rewriter.because_of(id, FrameReason::AddressTaken { slot, base, offset, choice });
    FrameWriter::before(id, rewriter).add(to, base, offset);
    rewriter.remove(id);
    Ok(())
}

fn access(
    id: InstructionId,
    slot: FrameIndex,
    plan: &FramePlan,
    finder: &mut ScratchFinder,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let (instruction, line, cause) = (&rewriter.function()[id], rewriter.line_of(id), rewriter.cause_of(id));
    if instruction.frame_indices().nth(1).is_some() {
        return Err(Error::unsupported(line, "more than one stack object in an instruction"));
    }
    let mut arguments = instruction.arguments();
    let reference = arguments.find(|operand| operand.frame_index().is_some());
    let reference =
        reference.ok_or_else(|| Error::invalid(line, format!("{slot} must be an operand by itself")))?;
    let Address { base, mut offset, choice } = plan.address(rewriter.function(), slot)?;
    // What the instruction cannot encode is left for an addition. Without an offset field, that is all of it.
    let (mut excess, mut form) = (Some(offset), MemoryOpcode::parse(instruction.opcode()));
    let (head, rest) = around(instruction.text(), instruction.opcode());
    let (middle, rest) = around(rest, reference.text);
    let (mut opening, mut closing) = ([head, instruction.opcode(), middle].concat(), rest.to_owned());
    if let Some(access) = form.filter(|access| !access.writes_back()) {
        let own = arguments.next().and_then(|operand| Some((operand.text, operand.immediate()?)));
        let (own_text, own) =
            own.ok_or_else(|| Error::invalid(line, format!("expected an offset after {slot}")))?;
        offset += bounded(own, line)? * access.scale();
        let (nearest, immediate) = access.nearest(offset);
        if nearest != access {
            opening = format!("{head}{nearest}{middle}");
        }
        closing = format!(", {immediate}{}", around(rest, own_text).1);
        (excess, form) =
            (Some(offset - immediate * nearest.scale()).filter(|&bytes| bytes != 0), Some(nearest));
    }
    let Some(excess) = excess else {
        rewriter.because(cause, FrameReason::Addressed { slot, base, offset, choice });
        rewriter.rewrite(id, format_args!("{opening}{base}{closing}"));
        return Ok(());
    };

    let scratch = match finder.find(plan, rewriter.function(), id) {
        Some(Scratch::Free(register)) => register,
        Some(Scratch::Borrowed(register)) => park(register, id, plan, rewriter).map(|()| register)?,
        None => return Err(Error::unsupported(line, "a far offset with no register to spare")),
    };
    let reach = form.map(MemoryOpcode::reach);
    rewriter.because(cause, Reason::OffsetOutOfRange { slot, base, offset, reach, scratch });
    rewriter.scavenged(scratch);
    FrameWriter::before(id, rewriter).add(scratch, base, excess);
    rewriter.rewrite(id, format_args!("{opening}killed {scratch}{closing}"));
    Ok(())
}

/// Keeps a live register in the emergency slot while `id` runs.
fn park(register: Register, id: InstructionId, plan: &FramePlan, rewriter: &mut Rewriter) -> Result<()> {
    let function = rewriter.function();
    let stuck =
        || Error::unsupported(rewriter.line_of(id), "a far offset with no free register or emergency slot");
    let slot = plan.saves.emergency_slot.ok_or_else(stuck)?;
    let Address { base, offset, .. } = plan.address(function, slot)?;
    if !MemoryOpcode::whole(register, false, false).reaches(offset) {
        return Err(stuck());
    }
    let (after, cause) = (function.after(id), Cause { frame_index: Some(slot), ..rewriter.cause_of(id) });
    rewriter.because(cause, FrameReason::Parked { register, slot });
    let mut out =
        FrameWriter { rewriter, emitter: Emitter::without_location(Position::Before(id)), flag: "" };
    out.transfer(false, &[(register, slot)], (base, offset), &|_| true);
    out.emitter.position = after;
    out.transfer(true, &[(register, slot)], (base, offset), &|_| true);
    Ok(())
}
