//! How far each of the two functions has been lowered, which decides what the caller is owed.

use rustc_hash::FxHashSet;

use super::cell;
use crate::mir::{Function, Instruction, MAX_FRAME_BYTES};
use crate::proof::RegisterCell;
use crate::targets::amdgpu::abi::{FRAME_POINTER, STACK_POINTER};
use crate::targets::amdgpu::registers::Register;
use crate::targets::{Pair, Release};

pub struct Progress {
    pub old: LoweringSigns,
    pub new: LoweringSigns,
    /// Whether the before function has been through `prologepilog`, and whether the after function has.
    pub had_frame: bool,
    pub has_frame: bool,
    /// Whether the callee-saved SGPRs were saved before, and whether the step between the two saves them.
    pub saved_scalars: bool,
    pub saves_scalars: bool,
    /// Whether they come from a pass log, which says less than a file.
    pub is_dump: bool,
}

impl Progress {
    pub fn of(pair: Pair) -> Self {
        let Pair { before, after, config } = pair;
        let (old, new) = (LoweringSigns::of(before), LoweringSigns::of(after));
        let saves_known = |function: &Function| {
            function.properties().text("frameInfo.isCalleeSavedInfoValid").map(|text| text == "true")
        };
        let (is_dump, is_unchanged) = (after.properties().flag("isDump"), pair.is_unchanged());
        // For a function written by hand, the pass that its state calls for is taken to have run.
        let passes = config.passes(before).unwrap_or_default();
        let runs = |name| !is_unchanged && passes.iter().any(|pass| pass.name == name);
        let is_allocated = !new.has_virtual_registers && after.properties().text("noVRegs") != Some("false");
        let had_frame = old.is_clean()
            && !old.has_virtual_registers
            && (old.stack_size > 0 || states_frame(before) == Some(true));
        let has_frame = match (new.stack_size, states_frame(after)) {
            _ if had_frame => true,
            _ if new.has_virtual_registers || is_unchanged => false,
            (1.., _) => new.is_clean() || new.stack_size != old.stack_size,
            _ if !new.is_clean() => false,
            (_, Some(true)) => true,
            (_, Some(false)) => old.awaits_frame && !old.has_virtual_registers,
            (_, None) if old.has_virtual_registers => pair.names_pass("prologepilog"),
            (_, None) => {
                old.awaits_frame
                    || is_allocated && (runs("prologepilog") || saves_known(before) == Some(true))
            }
        };
        let saved_scalars = had_frame || saves_known(before) == Some(true);
        let saves_scalars = !saved_scalars
            && saves_known(after).unwrap_or(!is_dump || new.has_lane_spills && !old.has_lane_spills)
            && (runs("si-lower-sgpr-spills")
                || saves_known(after).is_some() && (!has_frame || old.has_virtual_registers));
        Self { old, new, had_frame, has_frame, saved_scalars, saves_scalars, is_dump }
    }
}

/// Whether `prologepilog` has run, if llc wrote the function: it alone works out the size of a call's frame.
fn states_frame(function: &Function) -> Option<bool> {
    let properties = function.properties();
    if properties.flag("isDump") {
        return Some(properties.raw("frameInfo.stackSize").is_some());
    }
    if !properties.is_written_by_llc() {
        return None;
    }
    let size = properties.number("frameInfo.maxCallFrameSize")?;
    Some(size != i64::from(u32::MAX))
}

/// The VGPR at this operand of a lane move, with the lane if that is a constant.
fn lane(instruction: &Instruction, vector: usize) -> Option<(RegisterCell, i64)> {
    Some((cell(Register::of(&instruction.operand(vector)?)?), instruction.immediate(2)?))
}

/// What a function's code shows of how far it has been lowered.
#[derive(Default)]
pub struct LoweringSigns {
    pub stack_size: i64,
    pub has_virtual_registers: bool,
    /// It has frame indices or call-frame pseudos, which only `prologepilog` removes.
    awaits_frame: bool,
    has_scalar_spills: bool,
    pub has_lane_spills: bool,
    pub has_calls: bool,
    pub realigns: bool,
    pub outgoing: i64,
    /// The first constant that is put into the stack pointer, or added to it.
    pub stack_step: Option<i64>,
    /// The VGPRs whose lanes the program itself writes.
    pub lane_targets: Vec<RegisterCell>,
}

impl LoweringSigns {
    fn of(function: &Function) -> LoweringSigns {
        let stack_size =
            function.properties().number("frameInfo.stackSize").unwrap_or(0).clamp(0, MAX_FRAME_BYTES);
        // Older releases spill with the instruction that a program uses too. Their spill goes to a register that
        // they have set aside, or to one from the allocator whose lane is read back.
        let spills_by_writelane =
            function.properties().flag("isDump") || Release::of(function) < Release::Llvm18;
        let mut read_back = FxHashSet::default();
        if Release::of(function) < Release::Llvm18 {
            let reads = function.instructions().filter(|(_, it)| it.opcode() == "V_READLANE_B32");
            read_back.extend(reads.filter_map(|(_, read)| lane(read, 1)));
        }
        let is_spill = |write: &Instruction| {
            !write.text().starts_with("renamable ")
                || lane(write, 0).is_some_and(|it| read_back.contains(&it))
        };
        let mut signs = LoweringSigns { stack_size, ..LoweringSigns::default() };
        for (_, instruction) in function.instructions().filter(|(_, it)| !it.is_debug()) {
            let opcode = instruction.opcode();
            let target = || instruction.operand(0).and_then(|operand| Register::of(&operand));
            match opcode {
                "ADJCALLSTACKUP" | "ADJCALLSTACKDOWN" => {
                    signs.awaits_frame = true;
                    let bytes = instruction.operands().filter_map(|operand| operand.immediate());
                    signs.outgoing = bytes.fold(signs.outgoing, i64::max).min(MAX_FRAME_BYTES);
                }
                "S_ADD_I32" | "S_MOV_B32"
                    if signs.stack_step.is_none() && target() == Some(STACK_POINTER) =>
                {
                    signs.stack_step = instruction.arguments().find_map(|operand| operand.immediate());
                }
                "S_AND_B32" => {
                    signs.realigns |=
                        target() == Some(FRAME_POINTER) && instruction.flags().contains("frame-setup")
                }
                "SI_SPILL_S32_TO_VGPR" => signs.has_lane_spills = true,
                "SI_CALL" => signs.has_calls = true,
                "V_WRITELANE_B32" if spills_by_writelane && is_spill(instruction) => {
                    signs.has_lane_spills = true;
                }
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
