//! Tells from a function's state how far through the compiler it is.

use super::dialect::is_written_by_llc;
use super::lanes::moves::real_opcode;
use super::pseudo::{self, Kind};
use crate::mir::{Function, InstructionId, yaml};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// SGPRs are allocated, and their spills are still pseudos.
    Lanes,
    /// VGPRs are allocated too, and the frame is not laid out.
    Frame,
    LanePseudos,
}

pub fn next(function: &Function) -> Result<Stage> {
    require_scalar_allocation(function)?;
    let properties = function.properties();
    let opcodes = || function.instructions().map(|(_, instruction)| instruction.opcode());
    let has_scalar_spills =
        opcodes().any(|opcode| pseudo::classify(opcode).is_some_and(|(kind, _)| kind == Kind::Scalar));
    let has_lane_pseudos = || opcodes().any(|opcode| real_opcode(opcode).is_some());
    let lanes_done = properties.flag("frameInfo.isCalleeSavedInfoValid");
    let first_virtual =
        || function.instructions().find(|(_, each)| !each.is_debug() && each.has_virtual_register());
    let lists_virtuals = is_written_by_llc(function)
        && yaml::items(properties.raw("registers").unwrap_or_default()).next().is_some();
    match (first_virtual().map(|(id, _)| id), lanes_done) {
        _ if has_frame(function) => Ok(Stage::LanePseudos),
        (Some(_), false) => Ok(Stage::Lanes),
        (Some(_), true) if has_lane_pseudos() => Ok(Stage::LanePseudos),
        (Some(id), true) => Err(vectors_not_allocated(function, id)),
        (None, false) if lists_virtuals || has_scalar_spills && !is_written_by_llc(function) => {
            Ok(Stage::Lanes)
        }
        (None, _) => Ok(Stage::Frame),
    }
}

/// Whether `prologepilog` has run, which is when LLVM first knows the size of a call frame.
pub fn has_frame(function: &Function) -> bool {
    let size = function.properties().number("frameInfo.maxCallFrameSize");
    let names_slot =
        || function.instructions().any(|(_, each)| !each.is_debug() && each.frame_index().is_some());
    size.is_some_and(|size| size != i64::from(u32::MAX)) && !names_slot()
}

pub fn require_scalar_allocation(function: &Function) -> Result<()> {
    let is_scalar =
        |class: &str| ["sreg", "sgpr", "ccr", "gfx_ccr", "_"].iter().any(|prefix| class.starts_with(prefix));
    let defined = |id: InstructionId| {
        let mut classes = function[id].definitions().filter_map(|operand| operand.virtual_register()?.class);
        // Most definitions are of vector registers, whose classes the text rules out at a glance.
        function[id]
            .text()
            .bytes()
            .take_while(|&byte| byte != b'=')
            .skip_while(|&byte| byte != b':')
            .nth(1)
            .is_some_and(|first| first != b'v')
            && classes.any(is_scalar)
    };
    match function.instructions().find(|(id, _)| defined(*id)) {
        Some((id, _)) => Err(Error::wrong_stage(
            function.line_of(id),
            "this MIR is from before register allocation, so it has no spills yet.",
            "llc -stop-before=si-lower-sgpr-spills kernel.ll -o kernel.mir",
        )),
        None => Ok(()),
    }
}

pub fn vectors_not_allocated(function: &Function, at: InstructionId) -> Error {
    Error::wrong_stage(
        function.line_of(at),
        "vector registers are still virtual here, so they have no spills yet.",
        "llc -stop-before=prologepilog kernel.ll -o kernel.mir",
    )
}
