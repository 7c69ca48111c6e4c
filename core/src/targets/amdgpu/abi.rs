//! Calling conventions: who may call a function, and which registers survive a call.

use super::registers::{Bank, Register, RegisterSet};
use super::subtarget::{Agprs, Subtarget};
use crate::mir::Function;
use crate::targets::{Config, Release};
use crate::{Error, Result};

pub const STACK_POINTER: Register = Register::sgpr(32);
pub const FRAME_POINTER: Register = Register::sgpr(33);
pub const BASE_POINTER: Register = Register::sgpr(34);
pub const RETURN_ADDRESS: Register = Register::new(Bank::Sgpr, 30, 2);
pub const SCRATCH_RESOURCE: Register = Register::new(Bank::Sgpr, 0, 4);
pub const STACK_ALIGNMENT: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Kernel,
    /// An entry point of the graphics pipeline, by its IR keyword: `amdgpu_ps`.
    Shader(&'static str),
    /// An ordinary function.
    C,
    /// A function that shaders call.
    Gfx,
}

const SHADERS: [&str; 7] =
    ["amdgpu_cs", "amdgpu_ps", "amdgpu_vs", "amdgpu_gs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls"];

impl Convention {
    pub fn of(config: &Config, function: &Function) -> Result<Self> {
        let header = config.definition.header.split('@').next().unwrap_or_default();
        let keyword = header.split(' ').find(|word| word.starts_with("amdgpu_") || *word == "spir_kernel");
        Ok(match keyword {
            Some("amdgpu_kernel" | "spir_kernel") => Self::Kernel,
            Some("amdgpu_gfx") => Self::Gfx,
            Some(keyword) => match SHADERS.iter().find(|shader| **shader == keyword) {
                Some(shader) => Self::Shader(shader),
                None => {
                    return Err(Error::unsupported(
                        function.line(),
                        format!("the calling convention `{keyword}`"),
                    ));
                }
            },
            None if function.properties().flag("machineFunctionInfo.isEntryFunction") => Self::Kernel,
            None => Self::C,
        })
    }

    /// Whether the hardware starts it, so that it has no caller and its frame is at address 0.
    pub fn is_entry(self) -> bool {
        matches!(self, Self::Kernel | Self::Shader(_))
    }

    pub fn callee_saved(self, subtarget: &Subtarget, sgprs: SavedSgprs) -> RegisterSet {
        if self.is_entry() {
            RegisterSet::default()
        } else {
            preserved(self == Self::Gfx, subtarget.agprs == Agprs::Unified, sgprs)
        }
    }
}

/// Which SGPRs an ordinary function keeps for its caller. A file's code relies on those of its own release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedSgprs {
    /// Up to LLVM 20: every one from `s30` up.
    Upper,
    Striped,
}

impl SavedSgprs {
    pub fn of(function: &Function) -> Self {
        if Release::of(function) < Release::Llvm21 { Self::Upper } else { Self::Striped }
    }
}

/// Whether the compiler sees every call of this function, and so tells each caller which registers it
/// overwrites. It then saves none of the callee-saved ones.
pub fn callers_are_told(config: &Config, function: &Function) -> bool {
    let has = |word| config.definition.has(word);
    (has("internal") || has("private"))
        && has("norecurse")
        && config.run_line.switch("enable-ipra") != Some(false)
        && config.ir.only_calls(function.name())
}

/// Whether the driver hands an entry function its scratch descriptor in SGPRs, as HSA does, and Mesa
/// for a kernel.
pub fn preloads_resource(config: &Config) -> bool {
    let is_shader = SHADERS.iter().any(|shader| config.definition.has(shader));
    config.triple.value.contains("amdhsa") || config.triple.value.contains("mesa3d") && !is_shader
}

/// The high half of the address of PAL's table, where it is not that of the code.
pub fn table_address_high(config: &Config) -> Option<u32> {
    let text = config.definition.attribute("amdgpu-git-ptr-high")?;
    let high =
        text.strip_prefix("0x").map_or(text.parse().ok(), |digits| u32::from_str_radix(digits, 16).ok());
    high.filter(|&high| high != u32::MAX)
}

/// The registers that a call with this register mask may overwrite.
pub fn clobbered_by(mask: &str, sgprs: SavedSgprs) -> RegisterSet {
    let kept = match mask.strip_prefix("CustomRegMask(") {
        Some(list) => list
            .split([',', ')'])
            .filter_map(|name| Register::parse(name.trim().strip_prefix('$')?))
            .collect(),
        None if mask.ends_with("noregs") => RegisterSet::default(),
        None => preserved(
            mask.contains("si_gfx"),
            mask.ends_with("gfx90ainsts") || mask.ends_with("agprs"),
            sgprs,
        ),
    };
    kept.complement()
}

/// Callee-saved and scratch registers alternate in stripes of eight, so that a function has some
/// of each however few registers it is allowed.
fn preserved(gfx: bool, agprs: bool, sgprs: SavedSgprs) -> RegisterSet {
    let mut set = RegisterSet::default();
    (40..256).step_by(16).for_each(|first| set.insert_range(Bank::Vgpr, first..first + 8));
    let ranges: &[_] = match sgprs {
        _ if gfx => &[(4, 32), (64, 106)],
        SavedSgprs::Upper => &[(30, 106)],
        SavedSgprs::Striped => &[(30, 40), (48, 56), (64, 72), (80, 88), (96, 106)],
    };
    ranges.iter().for_each(|&(first, end)| set.insert_range(Bank::Sgpr, first..end));
    if agprs {
        set.insert_range(Bank::Agpr, 32..256);
    }
    set
}
