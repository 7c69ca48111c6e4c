//! Replaces each frame index with a base register and an offset.

use super::access::{MemoryOpcode, vector_groups};
use super::arithmetic::Offset;
use super::patch::{Patch, PatchSource, PatchText};
use super::reason::{FrameReason, Reason};
use super::registers::{BASE, FP, Register, SP};
use super::{FramePlan, VECTOR_UNIT};
use crate::mir::{FrameIndex, InstructionId, Position, StackObject};
use crate::targets::frame::{BaseChoice, bounded};
use crate::targets::shared::around;
use crate::trace::Rewriter;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Register,
    pub offset: Offset,
    pub choice: BaseChoice,
}

impl FramePlan<'_> {
    pub fn locate(&self, object: &StackObject) -> Address {
        let FramePlan { survey, layout, .. } = self;
        let (is_fixed, is_realigned) = (object.index.is_fixed(), survey.demands.is_realigned);
        let own = object.offset / VECTOR_UNIT;
        if survey.has_frame_pointer() && (is_fixed || !is_realigned) {
            let offset = match object.is_scalable() {
                true => Offset { bytes: survey.variadic_bytes - layout.size, vectors: own },
                false => Offset::bytes(survey.variadic_bytes + object.offset),
            };
            let choice = if survey.demands.is_dynamic { BaseChoice::Steady } else { BaseChoice::Above };
            return Address { base: FP, offset, choice };
        }
        // Seen from below, the vector area is above the locals.
        let offset = if object.is_scalable() {
            Offset { bytes: layout.local_bytes(survey), vectors: layout.vectors + own }
        } else if is_fixed {
            Offset { bytes: self.size() + object.offset, vectors: layout.vectors }
        } else {
            Offset::bytes(layout.size + object.offset)
        };
        let choice = if is_realigned { BaseChoice::Aligned } else { BaseChoice::Only };
        Address { base: if survey.has_base_pointer { BASE } else { SP }, offset, choice }
    }
}

impl Patch {
    /// A register that holds `base + offset`. If that must be computed, it is `spare` or else a temporary.
    pub fn address(&mut self, base: Register, offset: Offset, spare: Option<Register>) -> PatchSource {
        if offset == Offset::default() {
            return (base, false);
        }
        let sum = spare.unwrap_or_else(|| self.temporary());
        self.add(sum, base, offset, 1);
        (sum, true)
    }
}

/// What takes the place of an instruction that names `first`. Only inline assembly can name further objects.
pub fn patch(id: InstructionId, first: FrameIndex, plan: &FramePlan, rewriter: &Rewriter) -> Result<Patch> {
    let function = rewriter.function();
    let (instruction, line) = (&function[id], function.line_of(id));
    let expected = |what: &str| Error::invalid(line, format!("expected {what}"));
    let opcode = instruction.opcode();
    let is_assembly = instruction.is_inline_assembly();
    let access = match MemoryOpcode::parse(opcode) {
        Some(access) => access,
        None if is_assembly => MemoryOpcode::Scalar { is_load: true, bytes: 0, is_signed: false },
        None => return Err(Error::unsupported(line, format!("a stack object as an operand of {opcode}"))),
    };
    let result = match access {
        MemoryOpcode::Address => {
            let result = instruction.definitions().next().and_then(|to| Register::general(to.physical()?));
            Some(result.ok_or_else(|| expected("`$xN = ADDI slot, offset`"))?)
        }
        _ => None,
    };

    let mut patch = Patch::new(Position::Before(id), plan.survey.subtarget);
    (patch.replaces, patch.location) = (Some(id), Some(id));
    let (mut pieces, mut bases, mut rest) = (Vec::new(), Vec::new(), instruction.text());
    let (mut arguments, mut field) = (instruction.arguments(), String::new());
    while let Some((reference, slot)) = arguments.find_map(|it| Some((it.text, it.frame_index()?))) {
        if !is_assembly && !bases.is_empty() {
            return Err(expected(&format!("one stack object in {opcode}")));
        }
        let undefined = || Error::invalid(line, format!("{slot} is not defined"));
        let Address { base, mut offset, choice } =
            plan.locate(function.frame().get(slot).ok_or_else(undefined)?);
        let (opening, closing) = around(rest, reference);
        pieces.push(std::mem::take(&mut field) + opening);
        rest = closing;
        if access.has_offset() {
            let own = arguments.next().and_then(|operand| Some((operand.text, operand.immediate()?)));
            let (text, own) = own.ok_or_else(|| expected(&format!("an offset after {slot}")))?;
            offset.bytes += bounded(own, line)?;
            rest = around(rest, text).1;
        }
        plan.check_reach(offset, line)?;
        let encoded = access.encoded(offset.bytes);
        let excess = Offset { bytes: offset.bytes - encoded, ..offset };
        let reason = match access {
            MemoryOpcode::Segments { .. } => Reason::Segments { slot, base, offset },
            _ if excess != Offset::default() => {
                Reason::Computed { slot, base, offset, has_field: access.has_offset() }
            }
            MemoryOpcode::Address => FrameReason::AddressTaken { slot, base, offset: encoded, choice }.into(),
            _ => FrameReason::Addressed { slot, base, offset: encoded, choice }.into(),
        };
        patch.because(rewriter.cause_of(id), reason);
        let address = patch.address(base, excess, result);
        if let MemoryOpcode::Segments { is_load } = access {
            let tuple = instruction.operand(0).and_then(|tuple| tuple.physical());
            segments(is_load, tuple.ok_or_else(|| expected("vector registers"))?, address, slot, &mut patch);
            return Ok(patch);
        } else if result == Some(address.0) && encoded == 0 {
            return Ok(patch);
        } else if access.has_offset() {
            field = format!(", {encoded}");
        }
        bases.push(address);
    }
    if bases.is_empty() {
        return Err(expected(&format!("{first} as an operand by itself")));
    }
    pieces.push(field + rest);
    patch.push(PatchText::Around(pieces), None, &bases);
    Ok(patch)
}

/// Moves a tuple of vector registers, one aligned group at a time.
fn segments(is_load: bool, tuple: &str, (mut base, _): PatchSource, slot: FrameIndex, patch: &mut Patch) {
    let mut parts = Register::parts(tuple);
    let Some(Register::Vectors(first, each)) = parts.next() else { return };
    let count = (each * (1 + parts.take(7).count() as u8)).min(32 - first);
    let whole = if is_load { String::new() } else { format!("implicit ${tuple}") };
    let (next_base, length) = (patch.temporary(), patch.temporary());
    // How many registers `length` measures, and how many the last group had.
    let (mut measured, mut passed) = (0_u8, 0_u8);
    let mut groups = vector_groups(first, count).peekable();
    while let Some(group @ Register::Vectors(_, size)) = groups.next() {
        let is_last = groups.peek().is_none();
        if passed > 0 {
            let step = match patch.subtarget.exact_vector_bytes() {
                Some(bytes) => (patch.constant(bytes * i64::from(passed)), true),
                None => {
                    rescale(length, std::mem::replace(&mut measured, passed), passed, patch);
                    (length, is_last)
                }
            };
            patch.emit("ADD", next_base, &[(base, true), step], "");
            base = next_base;
        }
        patch.transfer(is_load, (group, false), (base, is_last), &whole, slot);
        passed = size;
    }
}

/// Makes `length` the size of `wanted` vector registers. So far it is that of `measured`, if any.
fn rescale(length: Register, measured: u8, wanted: u8, patch: &mut Patch) {
    if measured == 0 {
        patch.measure_vectors(length, wanted.into());
    } else if measured != wanted {
        let opcode = if measured < wanted { "SLLI" } else { "SRLI" };
        patch.emit(opcode, length, &[(length, true)], measured.ilog2().abs_diff(wanted.ilog2()));
    }
}
