//! Replaces each frame index with a base register and a displacement.

use std::fmt::Write;

use super::calls::{self, Marker};
use super::reason::{Reason, Shared};
use super::registers::Register;
use super::{ISA, Plan, STACK_ALIGNMENT, WORD};
use crate::flow::Control;
use crate::isa::Traits;
use crate::mir::{Instruction, InstructionId, Operand, Position, StackObject};
use crate::targets::debug_values;
use crate::targets::emit::{Emitter, Opcode, RegisterName};
use crate::targets::frame::{self, BaseChoice};
use crate::targets::shared::align;
use crate::trace::Rewriter;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
struct Address {
    base: Register,
    offset: i64,
    choice: BaseChoice,
}

/// Also lowers the markers around calls that are still there, since the offsets depend on them.
pub fn frame_indices(plan: &Plan, rewriter: &mut Rewriter) -> Result<()> {
    let (follows, mut text) = (plan.survey.follows_stack_pointer(), String::new());
    for at in 0..rewriter.function().blocks().len() {
        let (function, block) = (rewriter.function(), &rewriter.function().blocks()[at]);
        // How far the stack pointer is below its place in the body.
        let mut lowered = if follows { align(frame::open_call_bytes(block)?, STACK_ALIGNMENT) } else { 0 };
        let matters = |each: &Instruction| each.has_frame_index() || follows && moves_for_call(each);
        let users = function.instructions_in(block).filter(|(_, each)| matters(each)).map(|(id, _)| id);
        for id in users.collect::<Vec<_>>() {
            let instruction = &rewriter.function()[id];
            if let Some(marker) = Marker::read(instruction, rewriter.function().line_of(id))? {
                lowered -= marker.movement();
                calls::lower(id, marker, plan, rewriter);
                continue;
            }
            let pushed = if follows && moves_for_call(instruction) { WORD } else { 0 };
            match instruction.opcode() {
                "DBG_VALUE" | "DBG_VALUE_LIST" => debug_values::resolve(rewriter, id, |object| {
                    let Address { base, offset, .. } = plan.locate(object);
                    (base.to_string(), offset)
                }),
                "DBG_PHI" | "LIFETIME_START" | "LIFETIME_END" => {}
                _ if instruction.has_frame_index() => resolve(id, lowered, plan, &mut text, rewriter)?,
                _ => {}
            }
            lowered += pushed;
        }
    }
    Ok(())
}

/// Whether it is a marker around a call, or pushes an argument.
fn moves_for_call(instruction: &Instruction) -> bool {
    let is_push = || {
        let (info, sp) = (ISA.instruction(instruction.opcode())?, ISA.register(Register::SP.name())?);
        Some(info.has(Traits::STORES) && info.implicit_writes == [sp])
    };
    instruction.text().contains("$rsp")
        && !instruction.flags().starts_with("frame-")
        && (!matches!(Marker::read(instruction, 0), Ok(None)) || is_push() == Some(true))
}

impl Plan<'_> {
    fn locate(&self, &StackObject { index, offset, .. }: &StackObject) -> Address {
        let survey = self.survey;
        let (base, choice) = match survey.frame_pointer {
            None => (Register::SP, BaseChoice::Only),
            _ if index.is_fixed() => (Register::FP, BaseChoice::Above),
            _ if survey.has_base_pointer => (Register::BASE, BaseChoice::Aligned),
            _ if survey.is_realigned => (Register::SP, BaseChoice::Aligned),
            _ if survey.is_dynamic => (Register::FP, BaseChoice::Steady),
            _ => (Register::FP, BaseChoice::Above),
        };
        Address { base, offset: offset + WORD + if base == Register::FP { WORD } else { self.depth }, choice }
    }
}

/// An address is five operands: base, scale, index, displacement and segment. Inline assembly may have several.
fn resolve(
    id: InstructionId,
    lowered: i64,
    plan: &Plan,
    text: &mut String,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let (function, line) = (rewriter.function(), rewriter.function().line_of(id));
    let instruction = &function[id];
    let source = instruction.text();
    let start = |operand: &Operand| operand.text.as_ptr().addr() - source.as_ptr().addr();
    let (mut operands, mut copied, mut last) = (instruction.arguments(), 0, None);
    text.clear();
    for slot in instruction.frame_indices() {
        let reference = operands.find(|operand| operand.frame_index().is_some());
        let (Some(reference), Some(displacement)) = (reference, operands.nth(2)) else {
            return Err(Error::invalid(
                line,
                format!("expected a scale, an index and a displacement after {slot}"),
            ));
        };
        let own = displacement.immediate();
        let own =
            own.ok_or_else(|| Error::unsupported(line, format!("a symbol as the displacement from {slot}")))?;
        let object = function.frame().get(slot);
        let object = object.ok_or_else(|| Error::invalid(line, format!("{slot} is not defined")))?;
        let mut address = plan.locate(object);
        if slot.is_fixed() && plan.config.control(instruction) == Control::Return {
            address = Address { base: Register::SP, offset: object.offset + WORD, choice: BaseChoice::Gone };
        }
        let lowered = if address.base == Register::SP { lowered } else { 0 };
        address.offset += lowered + frame::bounded(own, line)?;
        if i32::try_from(address.offset).is_err() {
            return Err(Error::limit(line, "this displacement is over the limit of 2 GiB"));
        }
        let between = &source[start(&reference) + reference.text.len()..start(&displacement)];
        text.extend([&source[copied..start(&reference)], "$", address.base.name(), between]);
        _ = write!(text, "{}", address.offset);
        (copied, last) =
            (start(&displacement) + displacement.text.len(), Some((slot, address, own, lowered)));
    }
    let Some((slot, Address { base, offset, choice }, own, lowered)) = last else { return Ok(()) };
    text.push_str(&source[copied..]);
    let takes_address = matches!(instruction.opcode(), "LEA64r" | "LEA64_32r");
    if takes_address
        && offset == 0
        && own == 0
        && let Some((opcode, to, from)) = as_move(instruction, base)
    {
        let emitter = Emitter::with_location_of(Position::Before(id), Some(instruction));
        rewriter.because_of(id, Reason::AddressIsBase { slot, base });
        emitter.emit(rewriter, opcode.to(RegisterName(&to)).with(RegisterName(&from)));
        rewriter.remove(id);
        return Ok(());
    }
    if lowered != 0 {
        rewriter.because_of(id, Reason::AddressedInCall { slot, offset, lowered });
    } else if base == Register::SP && offset - own < 0 {
        rewriter.because_of(id, Reason::AddressedInRedZone { slot, offset });
    } else if takes_address {
        rewriter.because_of(id, Shared::AddressTaken { slot, base, offset, choice });
    } else {
        rewriter.because_of(id, Shared::Addressed { slot, base, offset, choice });
    }
    rewriter.rewrite(id, &text);
    Ok(())
}

/// The move that does the same as a `lea` of `base` with no displacement, and the names of its registers.
fn as_move(lea: &Instruction, base: Register) -> Option<(Opcode<'static>, String, String)> {
    let values: Vec<_> = lea.operands().map(|operand| operand.value).collect();
    let [to, _, "1", "$noreg", _, "$noreg", ..] = values[..] else { return None };
    let to = to.strip_prefix('$')?.to_owned();
    Some(match lea.opcode() {
        "LEA64r" => (super::emit::MOVE, to, base.name().to_owned()),
        _ => (Opcode::named("MOV32rr"), to, base.half_name()),
    })
}
