//! How many registers a function may use, and how many waves then fit on a SIMD.

use super::abi::Convention;
use super::limits::Limits;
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

/// The SIMDs among which a workgroup is spread: those of a compute unit, or from gfx10 on of a pair.
const SIMDS: u32 = 4;

/// What one wave of a kernel takes.
struct Usage {
    /// Including VCC and the other special ones.
    sgprs: u32,
    vgprs: u32,
    agprs: u32,
    lds_bytes: u32,
    /// The least and the most threads in a workgroup.
    workgroup: (u32, u32),
    /// The maximum that `amdgpu-waves-per-eu` asks for.
    most_waves: Option<u32>,
}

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
        let (Ok(gpu), Ok(convention)) = (Subtarget::of(config, function), Convention::of(config, function))
        else {
            return Vec::new();
        };
        let limits = Limits::of(&gpu, convention, config, function);
        let reason = |key: &str, is_all: bool| match attribute(config, key).0 {
            _ if is_all => NAMEABLE.to_owned(),
            Some(asked) => format!("\"{key}\"=\"{asked}\", as far as the number of waves allows"),
            None => waves_reason(config, limits.waves.0),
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
        let gpu = Subtarget::of(config, function).ok()?;
        let [sgprs, vgprs, agprs, _] = resources.registers;
        let lds_bytes = || function.properties().number("machineFunctionInfo.ldsSize")?.try_into().ok();
        let mut usage = Usage {
            sgprs: resources.all_scalars.unwrap_or(sgprs + Usage::special_sgprs(&gpu)),
            vgprs,
            agprs,
            lds_bytes: resources.shared_bytes.or_else(lds_bytes).unwrap_or(0),
            workgroup: workgroup(config),
            most_waves: attribute(config, "amdgpu-waves-per-eu").1,
        };
        if let Some(reserved) =
            resources.reserved_vectors.filter(|&reserved| reserved > usage.vector_registers(&gpu))
        {
            usage.most_waves = Some(Usage::waves_with_vgprs(&gpu, reserved));
        }
        Some(usage.occupancy(&gpu))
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

impl Usage {
    /// The most SGPRs that go to VCC, XNACK and flat scratch.
    fn special_sgprs(gpu: &Subtarget) -> u32 {
        match gpu.generation {
            7 => 4,
            8 | 9 => 6,
            _ => 2,
        }
    }

    /// What counts against the vector register file.
    fn vector_registers(&self, gpu: &Subtarget) -> u32 {
        let (vgprs, agprs) = (self.vgprs.min(4096), self.agprs.min(4096));
        if gpu.agprs == Agprs::Unified && agprs > 0 {
            vgprs.next_multiple_of(4) + agprs
        } else {
            vgprs.max(agprs)
        }
    }

    fn waves_with_vgprs(gpu: &Subtarget, vgprs: u32) -> u32 {
        let granules = vgprs.div_ceil(gpu.vgpr_granule.into()).max(1);
        (u32::from(gpu.total_vgprs / gpu.vgpr_granule) / granules).clamp(1, gpu.max_waves.into())
    }

    fn occupancy(&self, gpu: &Subtarget) -> Occupancy {
        let most_waves = u32::from(gpu.max_waves);
        let vector = self.vector_registers(gpu);
        let by_groups = self.waves_with_workgroups(gpu);
        let requested = self.most_waves.unwrap_or(most_waves).max(1);
        let by_sgprs =
            (1..=most_waves).rev().find(|&waves| self.sgprs <= sgprs_with_waves(gpu, waves)).unwrap_or(1);
        let waves = Self::waves_with_vgprs(gpu, vector).min(by_sgprs).min(by_groups).min(requested);

        let vector_class =
            if gpu.agprs == Agprs::Separate && self.agprs > self.vgprs { "AGPR" } else { "VGPR" };
        let needed = [
            (vector_class, vector, vgprs_with_waves(gpu, waves + 1)),
            ("SGPR", self.sgprs, sgprs_with_waves(gpu, waves + 1)),
        ];
        let can_rise = waves < most_waves.min(by_groups).min(requested);
        let savings = needed.iter().filter(|(_, used, most)| can_rise && used > most);
        let savings: Vec<Saving> =
            savings.map(|&(class, used, most)| Saving { class, registers: used - most }).collect();
        let explanation = if waves == most_waves {
            "The most that this GPU runs.".to_owned()
        } else if waves == by_groups && self.lds_bytes > 0 {
            format!(
                "Held there by {} bytes of LDS for each workgroup; fewer registers would not raise it.",
                self.lds_bytes
            )
        } else if waves == by_groups {
            "Held there by the size of a workgroup; fewer registers would not raise it.".to_owned()
        } else if waves == requested {
            "Held there by amdgpu-waves-per-eu; fewer registers would not raise it.".to_owned()
        } else {
            let fewer: Vec<String> =
                savings.iter().map(|saving| counted(saving.registers as usize, saving.class)).collect();
            format!(
                "{} fewer would raise it. It uses {} vector and {} scalar registers.",
                fewer.join(" and "),
                vector,
                self.sgprs
            )
        };
        Occupancy { waves, most_waves, explanation, savings }
    }

    /// Whole workgroups are resident or not, and each takes a barrier and its share of LDS.
    fn waves_with_workgroups(&self, gpu: &Subtarget) -> u32 {
        let slots = u32::from(gpu.max_waves) * SIMDS;
        let units = if gpu.generation >= 10 { 2 } else { 1 };
        let (lds, barriers) = (u32::from(gpu.local_memory_kib) * 1024 * units, 16 * units);
        let [least, most] = [self.workgroup.0, self.workgroup.1]
            .map(|threads| threads.div_ceil(gpu.wave_size).clamp(1, slots));
        let groups = |waves: u32| {
            (slots / waves).min(if waves == 1 { slots } else { barriers }).min(lds / self.lds_bytes.max(1))
        };
        let resident = if groups(most) * most >= groups(least) * least {
            groups(most) * most
        } else {
            // As many groups as the smallest size allows, each grown to fill the slots left over.
            groups(least) * (slots / groups(least)).min(most)
        };
        resident.div_ceil(SIMDS).clamp(1, gpu.max_waves.into())
    }
}

fn vgprs_with_waves(gpu: &Subtarget, waves: u32) -> u32 {
    let granule = u32::from(gpu.vgpr_granule);
    u32::from(gpu.total_vgprs) / waves.max(1) / granule * granule
}

/// The steps by which LLVM reckons occupancy. From gfx10 on, every wave has all the SGPRs.
fn sgprs_with_waves(gpu: &Subtarget, waves: u32) -> u32 {
    match (gpu.generation, waves) {
        (8 | 9, 10..) => 80,
        (8 | 9, 9) => 88,
        (8 | 9, 8) => 100,
        (..8, 6..) => 128_u32.saturating_sub(8 * waves),
        _ => u32::MAX,
    }
}

/// Why the allocator must leave room for this many waves.
fn waves_reason(config: &Config, waves: u32) -> String {
    let source = if attribute(config, "amdgpu-waves-per-eu").0 == Some(waves) {
        format!("\"amdgpu-waves-per-eu\"=\"{waves}\"")
    } else if config.definition.attribute("amdgpu-flat-work-group-size").is_some() {
        format!("a workgroup of up to {} threads", workgroup(config).1)
    } else {
        "the largest workgroup, as no launch bounds are given".to_owned()
    };
    format!("{} must fit on a SIMD, for {source}", counted(waves as usize, "wave"))
}

fn workgroup(config: &Config) -> (u32, u32) {
    match attribute(config, "amdgpu-flat-work-group-size") {
        (Some(least @ 1..), Some(most @ ..=1024)) if least <= most => (least, most),
        _ => (1, 1024),
    }
}

/// The one or two numbers of an attribute.
fn attribute(config: &Config, name: &str) -> (Option<u32>, Option<u32>) {
    let mut numbers = config
        .definition
        .attribute(name)
        .unwrap_or_default()
        .split(',')
        .map(|number| number.trim().parse().ok());
    (numbers.next().flatten(), numbers.next().flatten())
}
