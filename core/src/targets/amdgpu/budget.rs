//! AMDGPU's register classes for the report, why each has its limit, and how many waves fit on a SIMD.

use super::abi::Convention;
use super::limits::{
    Limits, numbers, requested_waves, special_sgprs, vector_share, workgroup_sizes, workgroup_waves,
};
use super::registers::{Bank, Register};
use super::subtarget::{Agprs, Subtarget};
use crate::mir::{Function, Instruction};
use crate::report::{Budget, Class, Limit, Occupancy, Resources, Saving, Units, counted};
use crate::targets::Config;

pub struct AmdgpuBudget;

const NAMEABLE: &str = "all that an instruction can name";
static CLASSES: [Class; 3] = [
    Class { name: "SGPR", prefix: "s", allocatable: 102, reason: NAMEABLE },
    Class { name: "VGPR", prefix: "v", allocatable: 256, reason: NAMEABLE },
    Class { name: "AGPR", prefix: "a", allocatable: 256, reason: NAMEABLE },
];

impl Budget for AmdgpuBudget {
    fn classes(&self) -> &'static [Class] {
        &CLASSES
    }

    fn physical(&self, name: &str) -> Option<Units> {
        let register = Register::parse(name)?;
        let class = [Bank::Sgpr, Bank::Vgpr, Bank::Agpr].iter().position(|&bank| bank == register.bank)?;
        Units::physical(class, register.first.into(), register.dwords.into())
    }

    fn virtual_class(&self, name: &str) -> Option<(usize, u32)> {
        // `av_` takes either kind of vector register, and is given VGPRs first.
        let class = match name.split('_').next()? {
            "sgpr" | "sreg" | "ccr" | "gfx" => 0,
            "vgpr" | "vreg" | "av" => 1,
            "agpr" | "areg" => 2,
            _ => return None,
        };
        let bits = name.split('_').find_map(|part| part.parse::<u32>().ok()).unwrap_or(32);
        Some((class, bits.div_ceil(32).clamp(1, 32)))
    }

    fn sub_register(&self, name: &str) -> Option<(u32, u32)> {
        let mut dwords = name.split('_').filter_map(|part| part.strip_prefix("sub")?.parse::<u8>().ok());
        Some((dwords.next()?.into(), 1 + dwords.count() as u32))
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        // Below these are arguments and results. Above, a register is either saved or never live on entry.
        register.number() >= if register.class() == 0 { 30 } else { 32 }
    }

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

    fn is_kernel(&self, function: &Function) -> bool {
        let last_of = |block| function.instructions_reversed(block).next();
        function
            .blocks()
            .iter()
            .filter_map(last_of)
            .any(|(_, last)| last.opcode().eq_ignore_ascii_case("S_ENDPGM"))
    }

    fn occupancy(&self, function: &Function, config: &Config, resources: &Resources) -> Option<Occupancy> {
        let (gpu, convention) = identify(function, config)?;
        let [sgprs, vgprs, agprs, _] = resources.registers.map(|count| count.min(u16::MAX.into()));
        let sgprs = resources.all_scalars.unwrap_or(sgprs + special_sgprs(&gpu, config, function));
        let is_shared = gpu.agprs == Agprs::Unified && agprs > 0;
        let vectors = if is_shared { vgprs.next_multiple_of(4) + agprs } else { vgprs.max(agprs) };
        let lds_bytes = || function.properties().number("machineFunctionInfo.ldsSize")?.try_into().ok();
        let lds_bytes = resources.shared_bytes.or_else(lds_bytes).unwrap_or(0);

        let most_waves = u32::from(gpu.max_waves);
        let most_with =
            |fits: &dyn Fn(u32) -> bool| (1..=most_waves).rev().find(|&waves| fits(waves)).unwrap_or(1);
        let groups @ (_, by_groups) = workgroup_waves(&gpu, convention, config, lds_bytes);
        // Assembly has lost the attribute, but shows it by setting aside more registers than it uses.
        let padded = resources.reserved_vectors.filter(|&reserved| reserved > vectors).unwrap_or(0);
        let allowed = requested_waves(&gpu, config, groups)
            .1
            .min(most_with(&|waves| padded <= vector_share(&gpu, waves)));
        let vector_class = if !is_shared && agprs > vgprs { "AGPR" } else { "VGPR" };
        let savings_for = |waves| {
            let classes = [
                (vector_class, vectors, vector_share(&gpu, waves)),
                ("SGPR", sgprs, scalar_step(&gpu, waves)),
            ];
            classes
                .into_iter()
                .filter(|(_, used, most)| used > most)
                .map(|(class, used, most)| Saving { class, registers: used - most })
        };
        let waves = most_with(&|waves| savings_for(waves).next().is_none()).min(allowed);
        let savings: Vec<Saving> = savings_for(waves + 1).filter(|_| waves < allowed).collect();

        let held_by = |cause: &str| format!("Held there by {cause}; fewer registers would not raise it.");
        let explanation = if waves == most_waves {
            "The most that this GPU runs.".to_owned()
        } else if waves == by_groups && lds_bytes > 0 {
            held_by(&format!("{lds_bytes} bytes of LDS for each workgroup"))
        } else if waves == by_groups {
            held_by("the size of a workgroup")
        } else if waves == allowed {
            held_by("amdgpu-waves-per-eu")
        } else {
            let fewer: Vec<String> =
                savings.iter().map(|saving| counted(saving.registers as usize, saving.class)).collect();
            format!(
                "{} fewer would raise it. It uses {vectors} vector and {sgprs} scalar registers.",
                fewer.join(" and ")
            )
        };
        Some(Occupancy { waves, most_waves, explanation, savings })
    }

    fn moves_lane(&self, instruction: &Instruction) -> Option<bool> {
        match instruction.opcode() {
            "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32" => Some(true),
            "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE_B32" => Some(false),
            _ => None,
        }
    }

    fn lanes(&self, function: &Function, config: &Config) -> u32 {
        Subtarget::of(config, function).map_or(64, |gpu| gpu.wave_size)
    }

    fn execution_mask(&self) -> Option<&'static str> {
        Some("exec")
    }
}

fn identify(function: &Function, config: &Config) -> Option<(Subtarget, Convention)> {
    Subtarget::of(config, function).ok().zip(Convention::of(config, function).ok())
}

/// The most SGPRs with which LLVM reports this many waves. These steps are not the shares by which it
/// limits the allocator. From gfx10 on, every wave has all the SGPRs.
fn scalar_step(gpu: &Subtarget, waves: u32) -> u32 {
    match (gpu.generation, waves) {
        (8 | 9, 10..) => 80,
        (8 | 9, 9) => 88,
        (8 | 9, 8) => 100,
        (..8, 6..) => 128_u32.saturating_sub(8 * waves),
        _ => u32::MAX,
    }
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
