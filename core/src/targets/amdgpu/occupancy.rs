//! How many waves of a kernel fit on a SIMD, and what holds it there.

use super::abi::Convention;
use super::limits::{Limits, fewest_sgprs, fewest_vectors, simds, vector_share, workgroup_waves};
use super::subtarget::{Agprs, Subtarget};
use crate::mir::Function;
use crate::report::{Known, Occupancy, Resources, Saving, Step, Steps, counted};
use crate::targets::{Config, SettingOrigin};

/// What one wave takes, and one workgroup of LDS.
#[derive(Clone, Copy)]
struct WaveDemand {
    sgprs: u32,
    vectors: u32,
    vector_class: &'static str,
    /// The scalar and vector registers that are set aside to keep the waves below a maximum.
    padded: [u32; 2],
    lds_bytes: u32,
}

pub fn of(
    gpu: &Subtarget,
    convention: Convention,
    config: &Config,
    function: &Function,
    resources: &Resources,
) -> Known<Occupancy> {
    let demand = WaveDemand::of(gpu, convention, config, function, resources);
    let ours = demand.with_lds_in_blocks(gpu, convention, config);
    let is_determined = is_determined(config, function, resources);
    match resources.stated.and_then(|stated| stated.waves) {
        Some(stated) if stated == ours.waves => Known::Stated(ours),
        Some(stated) if stated < ours.waves || !is_determined => Known::Stated(Occupancy {
            waves: stated,
            most_waves: ours.most_waves.max(stated),
            explanation: "The file says so, and does not record all that decides it.".to_owned(),
            savings: Vec::new(),
            ..ours
        }),
        _ if is_determined => Known::Inferred(ours),
        _ => Known::Unknown,
    }
}

/// The vector registers that each number of waves allows, as far as workgroups and their LDS can reach it.
pub fn steps(
    gpu: &Subtarget,
    convention: Convention,
    config: &Config,
    function: &Function,
    resources: &Resources,
) -> Option<Steps> {
    if config.cpu.origin == SettingOrigin::Assumed {
        return None;
    }
    let demand = WaveDemand::of(gpu, convention, config, function, resources);
    let (fewest, most) = workgroup_waves(gpu, convention, config, demand.lds_bytes);
    let is_unified = gpu.agprs == Agprs::Unified;
    let mut steps: Vec<Step> = Vec::new();
    for waves in (1..=most).rev() {
        let registers = vector_share(gpu, waves).min(if is_unified { 512 } else { 256 });
        if steps.last().is_some_and(|step| step.registers == registers) {
            continue;
        }
        // All the waves of a workgroup run at once, so a large one keeps each of them small.
        let mut attributes = format!("amdgpu_waves_per_eu({waves})");
        let mut proviso = None;
        if waves < fewest {
            let threads = waves * simds(gpu, config) * gpu.wave_size;
            attributes += &format!(", amdgpu_flat_work_group_size(1, {threads})");
            proviso = Some(format!("A workgroup can then have at most {threads} threads."));
        }
        steps.push(Step { waves, registers, setting: format!("__attribute__(({attributes}))"), proviso });
    }
    Some(Steps {
        class: "VGPR",
        noun: "wave",
        used: if is_unified { demand.vectors } else { resources.registers[1] },
        spare_percent: 12,
        sharing: is_unified.then_some("AGPR"),
        steps,
        ..Steps::default()
    })
}

/// Whether the input has all that the occupancy depends on.
fn is_determined(config: &Config, function: &Function, resources: &Resources) -> bool {
    let has = |test: &dyn Fn(&str) -> bool| function.instructions().any(|(_, each)| test(each.opcode()));
    let calls = || {
        has(&|opcode| opcode.starts_with("SI_CALL") || opcode.starts_with("s_swap") && opcode.contains("pc"))
    };
    if config.cpu.origin == SettingOrigin::Assumed || !resources.is_whole {
        return false;
    }
    let Some(stated) = resources.stated else { return !calls() };
    let knows_lds = match stated.shared_bytes {
        Some(0) => true,
        Some(_) => config.definition.attribute("amdgpu-flat-work-group-size").is_some(),
        None => !has(&|opcode| opcode.starts_with("ds_")),
    };
    knows_lds && (stated.vectors.is_some() || stated.all_vectors.is_some() || !calls())
}

impl WaveDemand {
    fn of(
        gpu: &Subtarget,
        convention: Convention,
        config: &Config,
        function: &Function,
        resources: &Resources,
    ) -> Self {
        let stated = resources.stated.unwrap_or_default();
        let [sgprs, vgprs, agprs, _] = resources.registers;
        let [vgprs, agprs] = stated.vectors.unwrap_or([vgprs, agprs]).map(|count| count.min(u16::MAX.into()));
        let is_shared = gpu.agprs == Agprs::Unified && agprs > 0;
        let vectors = if is_shared { vgprs.next_multiple_of(4) + agprs } else { vgprs.max(agprs) };
        let sgprs = match stated.all_scalars {
            _ if gpu.has_sgpr_init_bug() => gpu.addressable_sgprs.into(),
            Some(all) => all,
            None => sgprs + special_sgprs_in_use(gpu, config, function),
        };
        let padded = match resources.stated {
            Some(stated) => [0, stated.all_vectors.unwrap_or(0)],
            None => {
                let most = Limits::of(gpu, convention, config, function).waves.1;
                [fewest_sgprs(gpu, config, most), fewest_vectors(gpu, most)]
            }
        };
        let in_mir = || function.properties().number("machineFunctionInfo.ldsSize")?.try_into().ok();
        Self {
            sgprs,
            vectors,
            vector_class: if !is_shared && agprs > vgprs { "AGPR" } else { "VGPR" },
            padded,
            lds_bytes: stated.shared_bytes.or_else(in_mir).unwrap_or(0).min(1 << 30),
        }
    }

    /// LLVM 22 divides the LDS by what a workgroup asks for, but it is handed out in blocks. From gfx10 on
    /// only their least size is documented, so there LLVM's figure stands, as an upper bound.
    fn with_lds_in_blocks(&self, gpu: &Subtarget, convention: Convention, config: &Config) -> Occupancy {
        let (asked, block) = (self.lds_bytes, lds_granule(gpu));
        let mut as_llvm = self.occupancy(gpu, convention, config);
        let mut rounded =
            Self { lds_bytes: asked.next_multiple_of(block), ..*self }.occupancy(gpu, convention, config);
        if rounded.waves >= as_llvm.waves {
            as_llvm
        } else if gpu.generation >= 10 {
            as_llvm.explanation += &format!(
                " That is as LLVM counts: in blocks of {block} bytes, the LDS holds only {}.",
                rounded.waves
            );
            as_llvm
        } else {
            rounded.explanation += &format!(
                " LLVM counts {} waves, as it does not round {asked} bytes up to blocks of {block}.",
                as_llvm.waves
            );
            rounded
        }
    }

    fn occupancy(&self, gpu: &Subtarget, convention: Convention, config: &Config) -> Occupancy {
        let Self { sgprs, vectors, vector_class, padded, lds_bytes } = *self;
        let most_waves = u32::from(gpu.max_waves);
        let most_with = |[sgprs, vectors]: [u32; 2]| {
            let fits = |&waves: &u32| sgprs <= scalar_step(gpu, waves) && vectors <= vector_share(gpu, waves);
            (1..=most_waves).rev().find(fits).unwrap_or(1)
        };
        let by_groups = workgroup_waves(gpu, convention, config, lds_bytes).1;
        let by_padding = most_with([padded[0], if padded[1] > vectors { padded[1] } else { 0 }]);
        let allowed = by_groups.min(by_padding);
        let waves = most_with([sgprs, vectors]).min(allowed);

        let mut savings = Vec::new();
        for (class, used, most) in [
            (vector_class, vectors, vector_share(gpu, waves + 1)),
            ("SGPR", sgprs, scalar_step(gpu, waves + 1)),
        ] {
            if waves < allowed && used > most {
                savings.push(Saving { class, registers: used - most });
            }
        }
        let is_fixed = gpu.has_sgpr_init_bug() && savings.iter().any(|saving| saving.class == "SGPR");
        if is_fixed {
            savings.clear();
        }
        let held_by = |cause: &str| format!("Held there by {cause}; fewer registers would not raise it.");
        let explanation = if waves == most_waves {
            "The most that this GPU runs.".to_owned()
        } else if is_fixed {
            held_by(&format!("the {sgprs} SGPRs that this GPU gives to every wave"))
        } else if waves == by_groups && waves < workgroup_waves(gpu, convention, config, 0).1 {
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
        Occupancy {
            waves,
            noun: "wave",
            unit: "SIMD",
            title: "Waves per SIMD",
            most_waves,
            explanation,
            savings,
            counted_waves: waves,
        }
    }
}

/// The bytes in which LDS is handed out, as AMDGPUUsage gives them for `GRANULATED_LDS_SIZE`.
fn lds_granule(gpu: &Subtarget) -> u32 {
    match (gpu.generation, gpu.local_memory_kib) {
        (6, _) => 256,
        (_, 160) => 1280,
        _ => 512,
    }
}

/// The allocator always leaves room for VCC and the flat-scratch base, but a kernel takes them only if it uses them.
fn special_sgprs_in_use(gpu: &Subtarget, config: &Config, function: &Function) -> u32 {
    let names = |register: &str| function.instructions().any(|(_, each)| each.text().contains(register));
    let has_flat_scratch = || {
        let is_set_up =
            function.properties().raw("machineFunctionInfo.argumentInfo.flatScratchInit").is_some();
        let sets_base = names("flat_scr_lo") || names("flat_scratch_lo");
        gpu.architected_scratch || sets_base || is_set_up && names("$flat_scr")
    };
    match gpu.generation {
        7 if has_flat_scratch() => 4,
        8 | 9 if has_flat_scratch() => 6,
        8 | 9 if gpu.has_xnack && config.feature("xnack") != Some(false) => 4,
        _ if names("vcc") => 2,
        _ => 0,
    }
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
