//! The instructions that move SGPRs into lanes and back.

use super::pool::{self, Carrier, Lane};
use crate::mir::{Draft, InstructionId, Position};
use crate::targets::amdgpu::code::{Cursor, operand_if};
use crate::targets::amdgpu::machine::Machine;
use crate::targets::amdgpu::pseudo::{Direction, Spill, killed};
use crate::targets::amdgpu::reason::Reason;
use crate::trace::Rewriter;

/// Replaces a spill pseudo by one move for each dword.
pub(super) fn replace(
    machine: &Machine,
    rewriter: &mut Rewriter,
    id: InstructionId,
    spill: &Spill,
    lanes: &[Lane],
) {
    let Spill { register, direction, .. } = *spill;
    let (lanes, cause) = (&lanes[..register.dwords.into()], rewriter.cause_of(id));
    let callee_saved = cause.instruction.is_none();
    rewriter
        .because(cause, Reason::LaneMove { direction, register, spans: pool::spans(lanes), callee_saved });
    let cursor = Cursor::at(rewriter.function(), Position::Before(id));
    for (part, &Lane { carrier, index }) in register.each_dword().zip(lanes) {
        let (first, last) =
            (part.first == register.first, part.first + 1 == register.first + register.dwords);
        // A tuple may be only partly defined; naming all of it keeps the verifier content with each part.
        let defined = operand_if(first && !last, "implicit-def", register);
        if direction == Direction::Restore {
            cursor.emit(
                rewriter,
                format_args!("{part} = {} {carrier}, {index}{defined}", machine.release.read_lane()),
            );
            continue;
        }
        let dies = spill.killed && last;
        let whole = operand_if(first != last, if dies { "implicit killed" } else { "implicit" }, register);
        let class = if matches!(carrier, Carrier::Virtual(_)) { ":vgpr_32" } else { "" };
        let (opcode, kill) = (machine.release.write_lane(), killed(dies));
        cursor.emit(
            rewriter,
            format_args!("{carrier}{class} = {opcode} {kill}{part}, {index}, {carrier}{defined}{whole}"),
        );
    }
    rewriter.remove(id);
}

/// The machine instruction behind a lane pseudo.
pub fn real_opcode(opcode: &str) -> Option<&'static str> {
    match opcode {
        "SI_SPILL_S32_TO_VGPR" => Some("V_WRITELANE_B32"),
        "SI_RESTORE_S32_FROM_VGPR" => Some("V_READLANE_B32"),
        _ => None,
    }
}

/// The last stage: lane pseudos become the machine's own instructions.
pub fn expand(rewriter: &mut Rewriter) {
    let pseudos =
        rewriter.function().instructions().filter_map(|(id, each)| Some((id, real_opcode(each.opcode())?)));
    for (id, opcode) in pseudos.collect::<Vec<_>>() {
        let draft = Draft { opcode: opcode.to_owned(), ..Draft::from(&rewriter.function()[id]) };
        rewriter.because(rewriter.cause_of(id), Reason::LanePseudoExpanded { opcode }).rewrite(id, draft);
    }
}
