//! The instructions that move SGPRs into lanes and back.

use super::pool::{self, Lane};
use crate::mir::{Draft, InstructionId, Position};
use crate::targets::amdgpu::{Machine, PseudoDirection, Reason, Spill};
use crate::targets::emit::{Emitter, implicit, implicit_def, killed_if};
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
    let emitter = Emitter::at(rewriter.function(), Position::Before(id));
    for (at, (part, &Lane { carrier, index })) in register.each_dword().zip(lanes).enumerate() {
        let (first, last) = (at == 0, at + 1 == lanes.len());
        let dies = spill.killed && last;
        let code = match direction {
            PseudoDirection::Restore => machine.release.read_lane().to(part).with(carrier).number(index),
            PseudoDirection::Save => {
                let write = machine.release.write_lane().to(carrier.result());
                write.with(killed_if(dies, part)).number(index).with(carrier)
            }
        };
        // A tuple may be only partly defined; naming all of it keeps the verifier content with each part.
        let code = code.with_if(first && !last, implicit_def(register)).with_if(
            first != last && direction == PseudoDirection::Save,
            killed_if(dies, implicit(register)),
        );
        emitter.emit(rewriter, code);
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
        rewriter.because_of(id, Reason::LanePseudoExpanded { opcode }).rewrite(id, draft);
    }
}
