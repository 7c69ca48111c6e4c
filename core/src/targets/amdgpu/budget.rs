//! AMDGPU's register classes for the report, and why each has its limit.

use super::abi::Convention;
use super::limits::{Limits, numbers, workgroup_sizes};
use super::occupancy;
use super::subtarget::{Agprs, Subtarget};
use crate::listing::{CounterOperation, CounterTerm, Terms, Units};
use crate::mir::{Function, Instruction, StackObject};
use crate::report::{
    Known, Limit, Occupancy, PressureClass, PressureRegisters, RegisterLimits, Resources, Steps, counted,
};
use crate::targets::{Config, Gpu, Options, Totals};

pub struct AmdgpuBudget;

const NAMEABLE: &str = "all that an instruction can name";
pub(super) static FILE: PressureRegisters = PressureRegisters::new(&super::ISA, None, &CLASSES);
static CLASSES: [PressureClass; 3] = [
    PressureClass {
        name: "SGPR",
        members: "sgpr0..105",
        prefix: Some("s"),
        allocatable: 102,
        reason: NAMEABLE,
    },
    PressureClass {
        name: "VGPR",
        members: "vgpr0..255",
        prefix: Some("v"),
        allocatable: 256,
        reason: NAMEABLE,
    },
    PressureClass {
        name: "AGPR",
        members: "agpr0..255",
        prefix: Some("a"),
        allocatable: 256,
        reason: NAMEABLE,
    },
];

impl RegisterLimits for AmdgpuBudget {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    fn operation(&self, instruction: &Instruction) -> CounterOperation {
        let terms = Terms::of_mir(instruction, |name| FILE.physical(name).map(CounterTerm::Register));
        super::counters::operation(&instruction.opcode().to_ascii_lowercase(), &terms)
    }

    fn sub_register(&self, name: &str) -> Option<(u32, u32)> {
        let mut dwords = name.split('_').filter_map(|part| part.strip_prefix("sub")?.parse::<u8>().ok());
        Some((dwords.next()?.into(), 1 + dwords.count() as u32))
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        // Below these are arguments and results. Above, a register is either saved or never live on entry.
        register.number() >= if register.class() == 0 { 30 } else { 32 }
    }

    fn is_copy(&self, instruction: &Instruction) -> bool {
        matches!(instruction.opcode(), "V_MOV_B32_e32" | "V_MOV_B32_e64" | "WWM_COPY")
    }

    fn is_meant_for_lanes(&self, object: &StackObject) -> bool {
        object.stack_id.as_deref() == Some("sgpr-spill")
    }

    fn is_kernel(&self, function: &Function) -> bool {
        let last_of = |block| function.instructions_reversed(block).next();
        let mut ends = function.blocks().iter().filter_map(last_of);
        function.properties().flag("machineFunctionInfo.isEntryFunction")
            || ends.any(|(_, last)| last.opcode().eq_ignore_ascii_case("S_ENDPGM"))
    }

    fn moves_lane(&self, instruction: &Instruction) -> Option<bool> {
        match instruction.opcode() {
            "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32" => Some(true),
            "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE_B32" => Some(false),
            _ => None,
        }
    }

    fn execution_mask(&self) -> Option<&'static str> {
        Some("exec")
    }
}

impl Gpu for AmdgpuBudget {
    fn limits(&self, function: &Function, config: &Config) -> Vec<Limit> {
        let Some((gpu, convention)) = identify(function, config) else { return Vec::new() };
        let limits = Limits::of(&gpu, convention, config, function);
        let reason = |key: &str, is_all: bool| match numbers(config, key) {
            _ if is_all => NAMEABLE.to_owned(),
            Some((asked, _)) => format!("\"{key}\"=\"{asked}\", as far as the number of waves allows"),
            None => waves_reason(config, limits.waves.0, workgroup_sizes(&gpu, convention, config)[1]),
        };
        let mut scalar = reason("amdgpu-num-sgpr", limits.sgprs >= gpu.addressable_sgprs);
        if limits.sgprs < gpu.addressable_sgprs {
            scalar += ", less those kept for VCC and the like";
        }
        let mut vector = reason("amdgpu-num-vgpr", limits.vgprs >= 256);
        if gpu.agprs == Agprs::Unified {
            vector += "; VGPRs and AGPRs share one file";
        }
        let limits = [(limits.sgprs, scalar), (limits.vgprs, vector.clone()), (limits.agprs, vector)];
        limits.map(|(registers, reason)| Limit { registers: registers.into(), reason }).into()
    }

    fn occupancy(&self, function: &Function, config: &Config, resources: &Resources) -> Known<Occupancy> {
        let Some((gpu, convention)) = identify(function, config) else { return Known::Unknown };
        occupancy::of(&gpu, convention, config, function, resources)
    }

    fn steps(&self, function: &Function, config: &Config, resources: &Resources) -> Option<Steps> {
        let (gpu, convention) = identify(function, config)?;
        occupancy::steps(&gpu, convention, config, function, resources)
    }

    fn totals(&self, text: &str, _: &Options) -> Option<Totals> {
        super::remarks::read(text)
    }

    fn lanes(&self, function: &Function, config: &Config) -> u32 {
        Subtarget::of(config, function).map_or(64, |gpu| gpu.wave_size)
    }
}

fn identify(function: &Function, config: &Config) -> Option<(Subtarget, Convention)> {
    Subtarget::of(config, function).ok().zip(Convention::of(config, function).ok())
}

/// Why the allocator must leave room for this many waves, when a workgroup has up to `threads`.
fn waves_reason(config: &Config, waves: u32, threads: u32) -> String {
    let source = if numbers(config, "amdgpu-waves-per-eu").is_some_and(|(least, _)| least == waves) {
        format!("\"amdgpu-waves-per-eu\"=\"{waves}\"")
    } else if config.definition.attribute("amdgpu-flat-work-group-size").is_some() {
        format!("a workgroup of up to {threads} threads")
    } else {
        "the largest workgroup, as no launch bounds are given".to_owned()
    };
    format!("{} must fit on a SIMD, for {source}", counted(waves as usize, "wave"))
}
