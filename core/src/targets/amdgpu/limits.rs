//! How many registers a function may use. A SIMD shares its registers among the waves it runs, so
//! the limit follows from how many waves must fit, unless an attribute asks for a number outright.

use super::abi::Convention;
use super::subtarget::{Agprs, Subtarget};
use crate::mir::Function;
use crate::targets::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    /// The fewest and the most waves that a SIMD is to run.
    pub waves: (u32, u32),
}

impl Limits {
    pub fn of(subtarget: &Subtarget, convention: Convention, config: &Config, function: &Function) -> Self {
        let lds_bytes = numbers(config, "amdgpu-lds-size").map_or(0, |size| size.0);
        let waves =
            requested_waves(subtarget, config, workgroup_waves(subtarget, convention, config, lds_bytes));
        let (vgprs, agprs) = split(subtarget, config, vector_registers(subtarget, config, waves));
        Self {
            sgprs: sgprs(subtarget, config, function, waves) as u16,
            vgprs: vgprs as u16,
            agprs: agprs as u16,
            waves,
        }
    }
}

/// An attribute of the form `"a"` or `"a,b"`.
pub(super) fn numbers(config: &Config, key: &str) -> Option<(u32, Option<u32>)> {
    let mut parts = config.definition.attribute(key)?.split(',').map(|part| part.trim().parse().ok());
    Some((parts.next()??, parts.next().flatten()))
}

fn round_down(value: u32, step: u32) -> u32 {
    value - value % step
}

/// The fewest and the most threads in a workgroup.
pub(super) fn workgroup_sizes(subtarget: &Subtarget, convention: Convention, config: &Config) -> [u32; 2] {
    let one_wave = matches!(convention, Convention::Shader(shader) if shader != "amdgpu_cs");
    match numbers(config, "amdgpu-flat-work-group-size") {
        Some((least, Some(most))) if 1 <= least && least <= most && most <= 1024 => [least, most],
        _ => [1, if one_wave { subtarget.wave_size } else { 1024 }],
    }
}

/// Over how many SIMDs a workgroup is spread.
pub(super) fn simds(subtarget: &Subtarget, config: &Config) -> u32 {
    if subtarget.generation >= 10 && config.feature("cumode") == Some(true) { 2 } else { 4 }
}

/// The waves that a SIMD needs for one workgroup, and the most that workgroups can give it. A workgroup
/// is resident whole or not at all, and takes a barrier and `lds_bytes`.
pub(super) fn workgroup_waves(
    subtarget: &Subtarget,
    convention: Convention,
    config: &Config,
    lds_bytes: u32,
) -> (u32, u32) {
    let paired_units = subtarget.generation >= 10 && config.feature("cumode") != Some(true);
    let simds = simds(subtarget, config);
    let slots = u32::from(subtarget.max_waves) * simds;
    let local_memory = u32::from(subtarget.local_memory_kib) << if paired_units { 11 } else { 10 };
    let groups = |each: u32| {
        let barriers = if each == 1 { slots } else { 16 << u32::from(paired_units) };
        (slots / each).min(barriers).min(local_memory / lds_bytes.max(1))
    };
    let [small, large] =
        workgroup_sizes(subtarget, convention, config).map(|size| size.div_ceil(subtarget.wave_size));
    let resident = if groups(large) * large >= groups(small) * small {
        groups(large) * large
    } else {
        // As many groups as the smallest size allows, each grown to fill the slots left over.
        groups(small) * (slots / groups(small)).min(large)
    };
    let reachable = resident.div_ceil(simds).clamp(1, subtarget.max_waves.into());
    (large.div_ceil(simds).min(reachable), reachable)
}

/// Narrows [`workgroup_waves`] to what `amdgpu-waves-per-eu` asks for, if that is possible.
fn requested_waves(subtarget: &Subtarget, config: &Config, (needed, reachable): (u32, u32)) -> (u32, u32) {
    let most = u32::from(subtarget.max_waves);
    match numbers(config, "amdgpu-waves-per-eu").map(|(least, at_most)| (least, at_most.unwrap_or(most))) {
        Some((least, at_most)) if needed <= least && least <= at_most && at_most <= most => {
            (least, at_most.min(reachable))
        }
        _ => (needed, reachable),
    }
}

/// The SGPRs of each wave when a SIMD runs this many.
fn scalar_share(subtarget: &Subtarget, config: &Config, waves: u32) -> u32 {
    let for_traps = if config.triple.value.contains("amdhsa") { 16 } else { 0 };
    match subtarget.generation {
        10.. => 108,
        8 | 9 => round_down(800 / waves - for_traps, 16).min(112),
        _ => round_down(512 / waves - for_traps, 8).min(subtarget.addressable_sgprs.into()),
    }
}

/// With any fewer SGPRs, more than `most` waves would fit.
pub(super) fn fewest_sgprs(subtarget: &Subtarget, config: &Config, most: u32) -> u32 {
    if subtarget.generation >= 10 || most >= subtarget.max_waves.into() {
        return 0;
    }
    (scalar_share(subtarget, config, most + 1) + 1).min(subtarget.addressable_sgprs.into())
}

fn sgprs(subtarget: &Subtarget, config: &Config, function: &Function, (fewest, most): (u32, u32)) -> u32 {
    let addressable = u32::from(subtarget.addressable_sgprs);
    let share = |waves| scalar_share(subtarget, config, waves);
    let special = special_sgprs(subtarget, config, function);
    let floor = fewest_sgprs(subtarget, config, most);
    let requested = numbers(config, "amdgpu-num-sgpr").map(|count| count.0).filter(|&count| count > special);
    let requested = requested.map(|count| count.max(super::machine::preloaded_sgprs(function).into()));
    let total = requested.filter(|count| (floor..=share(fewest)).contains(count)).unwrap_or(share(fewest));
    (if subtarget.has_sgpr_init_bug() { addressable } else { total } - special).min(addressable)
}

/// VCC, and before gfx10 the flat-scratch base and the XNACK mask, come out of the same file.
fn special_sgprs(subtarget: &Subtarget, config: &Config, function: &Function) -> u32 {
    let flat_scratch = subtarget.architected_scratch
        || function.properties().raw("machineFunctionInfo.argumentInfo.flatScratchInit").is_some();
    match subtarget.generation {
        7 if flat_scratch => 4,
        8 | 9 if flat_scratch => 6,
        8 | 9 if subtarget.has_xnack && config.feature("xnack") != Some(false) => 4,
        _ => 2,
    }
}

/// The vector registers of each wave when a SIMD runs this many.
pub(super) fn vector_share(subtarget: &Subtarget, waves: u32) -> u32 {
    round_down(u32::from(subtarget.total_vgprs) / waves, subtarget.vgpr_granule.into())
}

fn vector_files(subtarget: &Subtarget) -> u32 {
    if subtarget.agprs == Agprs::Unified { 2 } else { 1 }
}

/// With any fewer vector registers, more than `most` waves would fit.
pub(super) fn fewest_vectors(subtarget: &Subtarget, most: u32) -> u32 {
    let (total, granule) = (u32::from(subtarget.total_vgprs), u32::from(subtarget.vgpr_granule));
    let share = |waves| vector_share(subtarget, waves);
    let most = most.max(total / (256 * vector_files(subtarget)).next_multiple_of(granule));
    if share(most) == share(subtarget.max_waves.into()) {
        return 0;
    }
    1 + share(most + 1).min(share(most) - granule)
}

fn vector_registers(subtarget: &Subtarget, config: &Config, (fewest, most): (u32, u32)) -> u32 {
    let files = vector_files(subtarget);
    let ceiling = vector_share(subtarget, fewest).min(256 * files);
    let floor = fewest_vectors(subtarget, most);
    numbers(config, "amdgpu-num-vgpr")
        .map_or(ceiling, |(count, _)| count.saturating_mul(files).max(floor).min(ceiling))
}

/// Divides the vector registers into VGPRs and AGPRs.
fn split(subtarget: &Subtarget, config: &Config, total: u32) -> (u32, u32) {
    let old_spelling = config.definition.attribute("amdgpu-no-agpr").map(|_| (0, None));
    match (subtarget.agprs, numbers(config, "amdgpu-agpr-alloc").or(old_spelling)) {
        (Agprs::None, _) => (total, 0),
        (Agprs::Separate, _) => (total, total),
        (Agprs::Unified, None) => (total - total / 2, total / 2),
        (Agprs::Unified, Some((least, most))) => {
            let least = least.min(256).next_multiple_of(4).min(total);
            let vgprs = (total - least).min(256);
            (vgprs, (total - vgprs).min(most.unwrap_or(256).max(least)))
        }
    }
}
