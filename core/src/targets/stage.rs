//! Refuses a function from too early in the compiler for a pass.

use super::Pass;
use crate::mir::Function;
use crate::{Error, Result};

pub fn require_allocation(function: &Function, pass: &Pass) -> Result<()> {
    match function.instructions().find(|(_, each)| each.has_virtual_register() && !each.is_debug()) {
        Some((id, _)) => Err(Error::wrong_stage(
            function.line_of(id),
            "this MIR is from before register allocation, as it has a virtual register.",
            command(pass),
        )),
        None => Ok(()),
    }
}

/// For the passes that come after `prologepilog`, on targets whose frames spillscope does not lay out.
pub fn require_frame(function: &Function, pass: &Pass) -> Result<()> {
    require_allocation(function, pass)?;
    match function.instructions().find(|(_, each)| each.has_frame_index() && !each.is_debug()) {
        Some((id, _)) => Err(Error::wrong_stage(
            function.line_of(id),
            "this frame index awaits `prologepilog`, which spillscope does not do for this target.",
            command(pass),
        )),
        None => Ok(()),
    }
}

fn command(pass: &Pass) -> String {
    format!("llc -stop-before={} input.ll -o before.mir", pass.name)
}
