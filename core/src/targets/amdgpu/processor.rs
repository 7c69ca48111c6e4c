//! Which GPU a function is for, where no `-mcpu` or attribute says.

use super::ISA;
use super::machine::{argument, info_register};
use super::mentions::{MentionRole, RegisterMentions};
use super::registers::{Bank, Register};
use super::subtarget::{Agprs, Subtarget};
use crate::mir::{Function, Instruction};
use crate::targets::Assumption;

/// After LLVM 22 a triple can name a GPU, as `amdgpu9.42` does, or a family, as `amdgpu11` does.
pub fn in_triple(triple: &str) -> Option<String> {
    let version = triple.split('-').next()?.strip_prefix("amdgpu")?;
    Some(match version.split_once('.') {
        Some((major, minor)) if minor.len() > 1 => format!("gfx{major}{minor}"),
        Some((major, minor)) => format!("gfx{major}-{minor}-generic"),
        None => match version {
            "" => return None,
            "6" | "7" => format!("gfx{version}00"),
            "8" => "gfx803".to_owned(),
            _ => format!("gfx{version}-generic"),
        },
    })
}

/// The plainest GPU that has everything the function uses.
pub fn assume(function: &Function) -> Assumption {
    let signs = ProcessorSigns::of(function);
    let is_architected = signs.flat_scratch && !signs.sets_up_scratch;
    let is_gfx10 = signs.generation == 10 || signs.wave32;
    let cpu = match signs.generation {
        12 => "gfx1200",
        11 => "gfx1100",
        _ if is_gfx10 && is_architected => "gfx1100",
        _ if is_gfx10 => "gfx1030",
        _ if signs.separate_agprs => "gfx908",
        _ if is_architected => "gfx942",
        _ if signs.agprs => "gfx90a",
        _ if signs.addr64 => "gfx700",
        _ => "gfx900",
    };
    let mut features = Vec::new();
    if signs.flat_scratch && ["gfx900", "gfx908", "gfx90a", "gfx1030"].contains(&cpu) {
        features.push("+enable-flat-scratch");
    }
    if signs.generation >= 10 && signs.wave64 && !signs.wave32 {
        features.push("+wavefrontsize64");
    }
    Assumption { cpu, features }
}

/// A GPU of each kind that the function does not rule out.
pub fn candidates(function: &Function) -> Vec<Assumption> {
    let signs = ProcessorSigns::of(function);
    let wave_size = function.instructions().find_map(|(_, each)| mask_bits(each));
    let has_descriptor = info_register(function, "scratchRSrcReg").is_some();
    let mut found = Vec::new();
    for cpu in ["gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"] {
        for (wave, wave_feature) in [(32, "+wavefrontsize32"), (64, "+wavefrontsize64")] {
            for (is_flat, flat_feature) in [(false, "-enable-flat-scratch"), (true, "+enable-flat-scratch")] {
                let Some(gpu) = Subtarget::named(cpu, Some(wave), is_flat) else { continue };
                let is_ruled_out = (gpu.wave_size, gpu.flat_scratch) != (wave, is_flat)
                    || wave_size.is_some_and(|size| size != wave)
                    || gpu.generation < signs.generation
                    || if wave == 32 { signs.wave64 && !signs.wave32 } else { signs.wave32 }
                    || if is_flat { has_descriptor && !signs.flat_scratch } else { signs.flat_scratch }
                    || signs.agprs && gpu.agprs == Agprs::None;
                if !is_ruled_out {
                    found.push(Assumption { cpu, features: vec![wave_feature, flat_feature] });
                }
            }
        }
    }
    found
}

/// The width of an operand that has a bit for each lane, which the table shows by a class of its own for wave32.
fn mask_bits(instruction: &Instruction) -> Option<u32> {
    let mut operands = instruction.operands().zip(&ISA.instruction(instruction.opcode())?.operands);
    let (mask, _) = operands.find(|(_, it)| {
        it.class(0) != it.class(2) && it.class(0).is_some_and(|class| class.starts_with("sreg_64"))
    })?;
    match mask.virtual_register() {
        Some(register) if register.sub_register.is_some() => None,
        Some(register) => Some(ISA.class(register.class?)?.bits),
        None => ISA.bits(ISA.register(mask.physical()?)?),
    }
}

#[derive(Default)]
struct ProcessorSigns {
    /// The least that its opcodes need, from 10 up; otherwise 0.
    generation: u8,
    wave32: bool,
    wave64: bool,
    flat_scratch: bool,
    /// It finds its own scratch memory, which the hardware does on later GPUs.
    sets_up_scratch: bool,
    agprs: bool,
    separate_agprs: bool,
    addr64: bool,
}

impl ProcessorSigns {
    fn of(function: &Function) -> Self {
        let properties = function.properties();
        let exec_copy = info_register(function, "sgprForEXECCopy");
        let mut signs = Self {
            wave32: exec_copy.is_some_and(|copy| copy.dwords == 1),
            wave64: exec_copy.is_some_and(|copy| copy.dwords == 2),
            // Instruction selection replaces this placeholder wherever a descriptor is needed.
            flat_scratch: properties.is_written_by_llc()
                && exec_copy.is_some()
                && properties.text("machineFunctionInfo.scratchRSrcReg") == Some("$private_rsrc_reg"),
            sets_up_scratch: argument(function, "flatScratchInit").is_some(),
            separate_agprs: info_register(function, "vgprForAGPRCopy").is_some(),
            ..Self::default()
        };
        for (_, instruction) in function.instructions() {
            signs.note(instruction);
        }
        signs
    }

    fn note(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode();
        self.generation = self.generation.max(least_generation(opcode));
        self.wave32 |= opcode.ends_with("SAVEEXEC_B32") || opcode.ends_with("_B32_term");
        self.wave64 |= opcode.ends_with("SAVEEXEC_B64") || opcode.ends_with("_B64_term");
        self.flat_scratch |= opcode.starts_with("SCRATCH_");
        self.addr64 |= opcode.ends_with("_ADDR64");
        for (register, role) in RegisterMentions::of(instruction) {
            self.agprs |= register.bank == Bank::Agpr;
            self.sets_up_scratch |= role == MentionRole::Written && register.overlaps(Register::FLAT_SCRATCH);
        }
    }
}

fn least_generation(opcode: &str) -> u8 {
    let has = |parts: &[&str]| parts.iter().any(|part| opcode.contains(part));
    if has(&["_gfx12", "_VBUFFER", "S_WAIT_"]) {
        12
    } else if has(&["_gfx11", "_t16", "_fake16", "V_DUAL_", "V_WMMA_", "S_DELAY_ALU"]) {
        11
    } else if has(&["_gfx10", "S_CLAUSE", "S_WAITCNT_VSCNT", "V_PERMLANEX16"]) {
        10
    } else {
        0
    }
}
