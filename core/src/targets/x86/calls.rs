//! The markers around calls, which become moves of the stack pointer where the frame has no room for
//! arguments.

use super::emit::{FrameWriter, POP, past_debug_values};
use super::prologue::needs_flags;
use super::reason::{Reason, Shared};
use super::registers::Register;
use super::survey::{clobbered_by, is_landing_pad, register};
use super::{Plan, STACK_ALIGNMENT, WORD};
use crate::mir::{Function, Instruction, InstructionId, Operand, OperandKind};
use crate::targets::emit::Emitter;
use crate::targets::frame;
use crate::targets::shared::align;
use crate::trace::Rewriter;
use crate::{Error, Result};

/// The instructions that are no code, besides debug values.
const NOTES: [&str; 8] = [
    "EH_LABEL",
    "GC_LABEL",
    "CFI_INSTRUCTION",
    "KILL",
    "IMPLICIT_DEF",
    "LIFETIME_END",
    "MEMBARRIER",
    "FAKE_USE",
];
/// The DWARF operation that says how many bytes of arguments a landing pad must skip.
const GNU_ARGS_SIZE: u8 = 0x2e;

#[derive(Clone, Copy)]
pub struct Marker {
    pub opens: bool,
    /// The size of the call's arguments on the stack, and how much of that is pushed.
    pub bytes: i64,
    pub pushed: i64,
}

impl Marker {
    #[inline]
    pub fn read(instruction: &Instruction, line: u32) -> Result<Option<Self>> {
        let opens = match instruction.opcode() {
            "ADJCALLSTACKDOWN64" => true,
            "ADJCALLSTACKUP64" => false,
            _ => return Ok(None),
        };
        let bytes = frame::call_bytes(instruction, line)?;
        let pushed = if opens && bytes > 0 { instruction.immediate(2) } else { Some(0) };
        let pushed = pushed.filter(|pushed| (0..=bytes).contains(pushed));
        let pushed =
            pushed.ok_or_else(|| Error::invalid(line, "expected how much of the arguments is pushed"))?;
        Ok(Some(Self { opens, bytes, pushed }))
    }

    /// What it adds to the stack pointer in a frame with no room for arguments.
    pub fn movement(self) -> i64 {
        let bytes = align(self.bytes, STACK_ALIGNMENT);
        if self.opens { self.pushed - bytes } else { bytes }
    }
}

pub fn lower(id: InstructionId, marker: Marker, plan: &Plan, rewriter: &mut Rewriter) {
    let (survey, cause) = (plan.survey, rewriter.cause_of(id));
    let reports_size = marker.opens && survey.pushes_arguments && survey.has_landing_pads;
    if survey.holds_arguments() || marker.bytes == 0 && !reports_size {
        return rewriter.because(cause, Shared::CallNeedsNoMove { bytes: marker.bytes }).remove(id);
    }
    let function = rewriter.function();
    if !marker.opens && is_dead_end(id, function) {
        return rewriter.because(cause, Reason::CallNeverReturns).remove(id);
    }
    let emitter = Emitter::with_location_of(past_debug_values(id, function), Some(&function[id]));
    let block = function.block_of(id).and_then(|block| function.block(block));
    let uses_lea = survey.prefers_lea || block.is_some_and(needs_flags);
    let out = &mut FrameWriter { rewriter, emitter, flag: "", uses_lea };
    let own = marker.movement();
    let reason = match marker.bytes {
        0 => Reason::UnwindArguments { bytes: 0 },
        _ => Reason::CallMovesStack { bytes: own, pushed: marker.pushed, is_dynamic: survey.is_dynamic },
    };
    out.rewriter.because(cause, reason).remove(id);
    if reports_size {
        let bytes = align(marker.bytes, STACK_ALIGNMENT);
        out.rewriter.because(cause, Reason::UnwindArguments { bytes });
        out.unwind(&arguments_size(bytes));
    }
    if own == 0 {
        return;
    }

    let neighbours = [out.previous_move(), out.next_move()];
    let bytes = own + neighbours.iter().flatten().map(|other| other.bytes).sum::<i64>();
    if bytes != own {
        out.rewriter.because(cause, Reason::MovesMerged { own, bytes });
    } else if reports_size {
        out.rewriter
            .because(cause, Reason::CallMovesStack { bytes, pushed: marker.pushed, is_dynamic: false });
    }
    neighbours.into_iter().flatten().for_each(|other| out.absorb(other));
    if bytes == 0 {
        return;
    }
    match spare_registers(bytes, plan, out) {
        Some(registers) => {
            out.rewriter.because(cause, Reason::ArgumentsPopped { bytes });
            for register in registers {
                out.emit(POP.to(register));
            }
        }
        None => out.adjust(bytes),
    }
    if survey.reports_depth() {
        out.rewriter.because(cause, Reason::UnwindMoved { bytes });
        out.unwind(&format!("adjust_cfa_offset {}", -bytes));
    }
}

/// Whether no code follows, except by an exception.
fn is_dead_end(id: InstructionId, function: &Function) -> bool {
    let mut rest = std::iter::successors(function.next(id), |&id| function.next(id)).map(|id| &function[id]);
    let Some(at) = function.block_of(id).and_then(|block| function.position(block)) else { return false };
    let leads_on = match &function.blocks()[at].successors {
        Some(listed) => !listed.iter().filter_map(|next| function.block(next.block)).all(is_landing_pad),
        None => at + 1 < function.blocks().len(),
    };
    !leads_on && rest.all(|each| each.is_debug() || NOTES.contains(&each.opcode()))
}

/// Where size counts most, one or two pops take the place of an addition straight after a call.
fn spare_registers(bytes: i64, plan: &Plan, out: &FrameWriter) -> Option<Vec<Register>> {
    let count = [WORD, 2 * WORD].iter().position(|&each| each == bytes)? + 1;
    if !plan.config.definition.has("minsize") {
        return None;
    }
    let call = &out.rewriter.function()[out.previous()?];
    let OperandKind::RegisterMask(mask) = call.operand(1)?.kind else { return None };
    let free =
        clobbered_by(mask, 0).ok()? - call.operands().filter(Operand::is_def).filter_map(register).collect();
    // Only these have a pop of one byte.
    let mut short = Register::all().filter(|&register| register.0 < 8 && free.overlaps(register));
    let first = short.next()?;
    Some([first, short.next().unwrap_or(first)][..count].to_vec())
}

/// LLVM prints this directive as `<unserializable cfi directive>`, and cannot read that. So it is
/// spelled out in bytes: the operation, then the size as a ULEB128.
fn arguments_size(mut bytes: i64) -> String {
    let mut text = format!("escape {GNU_ARGS_SIZE:#04x}");
    while bytes >= 0x80 {
        text += &format!(", {:#04x}", bytes & 0x7f | 0x80);
        bytes >>= 7;
    }
    format!("{text}, {bytes:#04x}")
}
