//! How far each of the two functions has been lowered, which decides what the caller is owed.

use super::cell;
use crate::check::{Cell, Pair};
use crate::mir::{Function, MAX_FRAME_BYTES};
use crate::targets::amdgpu::abi::FRAME_POINTER;
use crate::targets::amdgpu::registers::Register;

pub struct Progress {
    pub old: Signs,
    pub new: Signs,
    /// Whether the after function has been through `prologepilog`.
    pub has_frame: bool,
    /// Whether the step between the two is the one that saves the callee-saved SGPRs.
    pub saves_scalars: bool,
    /// Whether they come from a pass log, which says less than a file.
    pub is_dump: bool,
}

impl Progress {
    pub fn of(Pair { before, after, config }: Pair) -> Self {
        let (old, new) = (Signs::of(before), Signs::of(after));
        let saves_known = |function: &Function| {
            function.properties().text("frameInfo.isCalleeSavedInfoValid").map(|text| text == "true")
        };
        let passes = config.passes(before).unwrap_or_default();
        let runs = |name| {
            passes.iter().any(|pass| pass.name == name)
                && config
                    .run_line
                    .flag("run-pass")
                    .is_none_or(|names| !names.contains("regalloc") && !names.contains("greedy"))
        };
        let allocated = !new.has_virtual_registers && after.properties().text("noVRegs") != Some("false");
        let has_frame = !new.has_virtual_registers
            && match new.stack_size {
                0 => {
                    new.is_clean()
                        && (old.awaits_frame
                            || allocated && (runs("prologepilog") || saves_known(before) == Some(true)))
                }
                size => new.is_clean() || size != old.stack_size,
            };
        let is_dump = after.properties().flag("isDump");
        let saves_scalars = saves_known(before) != Some(true)
            && saves_known(after).unwrap_or(!is_dump || new.has_lane_spills && !old.has_lane_spills)
            && (runs("si-lower-sgpr-spills")
                || saves_known(after).is_some() && (!has_frame || old.has_virtual_registers));

        Self { old, new, has_frame, saves_scalars, is_dump }
    }
}

/// What a function's code shows of how far it has been lowered.
#[derive(Default)]
pub struct Signs {
    pub stack_size: i64,
    pub has_virtual_registers: bool,
    /// It has frame indices or call-frame pseudos, which only `prologepilog` removes.
    awaits_frame: bool,
    has_scalar_spills: bool,
    pub has_lane_spills: bool,
    pub has_calls: bool,
    pub realigns: bool,
    pub outgoing: i64,
    /// The VGPRs whose lanes the program itself writes.
    pub lane_targets: Vec<Cell>,
}

impl Signs {
    fn of(function: &Function) -> Signs {
        let stack_size =
            function.properties().number("frameInfo.stackSize").unwrap_or(0).clamp(0, MAX_FRAME_BYTES);
        let mut signs = Signs { stack_size, ..Signs::default() };
        for (_, instruction) in function.instructions().filter(|(_, it)| !it.is_debug()) {
            let opcode = instruction.opcode();
            let target = || instruction.operand(0).and_then(|operand| Register::of(&operand));
            match opcode {
                "ADJCALLSTACKUP" | "ADJCALLSTACKDOWN" => {
                    signs.awaits_frame = true;
                    let bytes = instruction.operands().filter_map(|operand| operand.immediate());
                    signs.outgoing = bytes.fold(signs.outgoing, i64::max).min(MAX_FRAME_BYTES);
                }
                "S_AND_B32" => {
                    signs.realigns |=
                        target() == Some(FRAME_POINTER) && instruction.flags().contains("frame-setup")
                }
                "SI_SPILL_S32_TO_VGPR" => signs.has_lane_spills = true,
                "SI_CALL" => signs.has_calls = true,
                "V_WRITELANE_B32" => signs.lane_targets.extend(target().map(cell)),
                // A memory operand may name a slot that is long gone, but few instructions have one.
                _ if !instruction.has_frame_index() => {}
                _ if opcode.starts_with("SI_SPILL_S") => signs.has_scalar_spills = true,
                _ => signs.awaits_frame = true,
            }
            signs.has_virtual_registers |= instruction.has_virtual_register();
        }
        signs
    }

    pub fn is_clean(&self) -> bool {
        !self.awaits_frame && !self.has_scalar_spills
    }
}
