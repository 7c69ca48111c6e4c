//! Refuses a function from too early in the compiler for a pass.

use super::Pass;
use crate::mir::{Function, Instruction};
use crate::{Error, Result};

pub fn require_allocation(function: &Function, pass: &Pass) -> Result<()> {
    let message = "this MIR is from before register allocation, as it has a virtual register.";
    refuse(function, pass, Instruction::has_virtual_register, message)
}

/// For the passes that come after `prologepilog`, on targets whose frames spillscope does not lay out.
pub fn require_frame(function: &Function, pass: &Pass) -> Result<()> {
    require_allocation(function, pass)?;
    let message = "this frame index awaits `prologepilog`, which spillscope does not do for this target.";
    refuse(function, pass, Instruction::has_frame_index, message)
}

fn refuse(
    function: &Function,
    pass: &Pass,
    test: impl Fn(&Instruction) -> bool,
    message: &str,
) -> Result<()> {
    let Some((id, _)) = function.code().find(|(_, each)| test(each)) else { return Ok(()) };
    let command = format!("llc -stop-before={} input.ll -o before.mir", pass.name);
    Err(Error::wrong_stage(function.line_of(id), message, command))
}
