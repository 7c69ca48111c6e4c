//! Tells from a function's state how far through the compiler it is.

use rustc_hash::FxHashSet;

use super::lanes::moves::real_opcode;
use super::pseudo::{self, PseudoKind};
use super::{FRAME, LANE_PSEUDOS, LANES};
use crate::mir::{Function, Instruction, InstructionId, yaml};
use crate::targets::shared::is_call_marker;
use crate::targets::{Pass, Release};
use crate::{Error, Result};

pub fn next(function: &Function) -> Result<&'static Pass> {
    require_scalar_allocation(function)?;
    let properties = function.properties();
    if has_frame(function) {
        return Ok(&LANE_PSEUDOS);
    }
    let has = |test: fn(&Instruction) -> bool| function.instructions().any(|(_, each)| test(each));
    let awaits_lanes = || {
        if properties.is_written_by_llc() {
            yaml::items(properties.raw("registers").unwrap_or_default()).next().is_some()
        } else {
            has(|each| pseudo::kind(each) == Some(PseudoKind::Scalar))
        }
    };
    let first_virtual = function.code().find(|(_, each)| each.has_virtual_register());
    match (first_virtual, properties.flag("frameInfo.isCalleeSavedInfoValid")) {
        (Some(_), false) => Ok(&LANES),
        (Some(_), true) if has(|each| real_opcode(each.opcode()).is_some()) => Ok(&LANE_PSEUDOS),
        (Some((id, _)), true) => Err(vectors_not_allocated(function, id)),
        (None, false) if awaits_lanes() => Ok(&LANES),
        (None, _) => Ok(&FRAME),
    }
}

/// Whether `prologepilog` has run. It leaves no frame index or call marker, and records the sizes
/// of the frame and of a call's. People state those too, so an empty frame needs one more sign.
pub fn has_frame(function: &Function) -> bool {
    let properties = function.properties();
    let knows_calls =
        properties.number("frameInfo.maxCallFrameSize").is_some_and(|size| size != i64::from(u32::MAX));
    let knows_saves = || match properties.text("frameInfo.isCalleeSavedInfoValid") {
        Some(flag) => flag == "true",
        None => Release::of(function) < Release::Llvm20,
    };
    knows_calls
        && properties.number("frameInfo.stackSize").is_some_and(|size| size > 0 || knows_saves())
        && !function.code().any(|(_, each)| each.has_frame_index() || is_call_marker(each))
}

pub fn require_scalar_allocation(function: &Function) -> Result<()> {
    let is_scalar =
        |class: &str| ["sreg", "sgpr", "ccr", "gfx_ccr", "_"].iter().any(|prefix| class.starts_with(prefix));
    // llc writes a register's class wherever it is defined. People may leave that to `registers:`.
    let mut listed = FxHashSet::default();
    if !function.properties().is_written_by_llc() {
        for item in yaml::items(function.properties().raw("registers").unwrap_or_default()) {
            if yaml::get(item, "class").map(yaml::scalar).is_some_and(is_scalar) {
                listed.extend(yaml::get(item, "id").map(yaml::scalar));
            }
        }
    }
    let names_scalar = |instruction: &Instruction| {
        // A class follows a colon, and most are of vector registers, which their first letter rules out.
        let has_scalar_class = |text: &str| {
            let mut classes = memchr::memchr_iter(b':', text.as_bytes()).map(|colon| &text[colon + 1..]);
            classes.any(|class| !class.starts_with('v') && is_scalar(class))
        };
        if listed.is_empty() && !instruction.operand_text().into_iter().any(has_scalar_class) {
            return false;
        }
        let mut registers = instruction.operands().filter_map(|operand| operand.virtual_register());
        !instruction.is_debug()
            && registers
                .any(|register| register.class.is_some_and(is_scalar) || listed.contains(register.name))
    };
    match function.instructions().find(|(_, each)| each.has_virtual_register() && names_scalar(each)) {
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
