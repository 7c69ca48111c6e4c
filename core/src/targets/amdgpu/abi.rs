//! Calling conventions: who may call a function, and which registers survive a call.

use super::registers::{Bank, Register, RegisterSet};
use super::subtarget::{Agprs, Subtarget};
use crate::isa::{CallingConvention, RegisterRun};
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

/// Callee-saved and scratch registers alternate in stripes of eight, so that a function has some
/// of each however few registers it is allowed.
#[rustfmt::skip]
const VGPRS: &[RegisterRun<Register>] = &[
    v(40), v(56), v(72), v(88), v(104), v(120), v(136), v(152), v(168), v(184), v(200), v(216), v(232), v(248),
];
const STRIPED_SGPRS: &[RegisterRun<Register>] = &[s(30, 10), s(48, 8), s(64, 8), s(80, 8), s(96, 10)];
const UPPER_SGPRS: &[RegisterRun<Register>] = &[s(30, 76)];
const GFX_SGPRS: &[RegisterRun<Register>] = &[s(4, 28), s(64, 42)];
const AGPRS: &[RegisterRun<Register>] = &[(Register::new(Bank::Agpr, 32, 1), 224)];

type Calls = CallingConvention<Register>;

/// Each convention comes without AGPRs and with them.
const STRIPED: [Calls; 2] = [
    Calls { masks: &["csr_amdgpu"], saved: &[VGPRS, STRIPED_SGPRS] },
    Calls { masks: &["csr_amdgpu_gfx90ainsts"], saved: &[VGPRS, STRIPED_SGPRS, AGPRS] },
];
const UPPER: [Calls; 2] = [
    Calls { masks: &["csr_amdgpu", "csr_amdgpu_highregs"], saved: &[VGPRS, UPPER_SGPRS] },
    Calls {
        masks: &["csr_amdgpu_gfx90ainsts", "csr_amdgpu_highregs_with_agprs"],
        saved: &[VGPRS, UPPER_SGPRS, AGPRS],
    },
];
const GFX: [Calls; 2] = [
    Calls { masks: &["csr_amdgpu_si_gfx"], saved: &[VGPRS, GFX_SGPRS] },
    Calls {
        masks: &["csr_amdgpu_si_gfx_gfx90ainsts", "csr_amdgpu_si_gfx_with_agprs"],
        saved: &[VGPRS, GFX_SGPRS, AGPRS],
    },
];
const NOTHING: Calls = Calls { masks: &["csr_amdgpu_noregs"], saved: &[] };

const fn v(first: u16) -> RegisterRun<Register> {
    (Register::vgpr(first), 8)
}

const fn s(first: u16, count: u8) -> RegisterRun<Register> {
    (Register::sgpr(first), count)
}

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
        let [plain, with_agprs] = match self {
            Self::Kernel | Self::Shader(_) => return RegisterSet::default(),
            Self::C => sgprs.conventions(),
            Self::Gfx => GFX,
        };
        if subtarget.agprs == Agprs::Unified { with_agprs } else { plain }.preserved_set()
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

    fn conventions(self) -> [Calls; 2] {
        if self == Self::Upper { UPPER } else { STRIPED }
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

/// The registers that a call with this register mask may overwrite. An unknown mask counts as the usual one.
pub fn clobbered_by(mask: &str, sgprs: SavedSgprs) -> RegisterSet {
    if let Some(list) = mask.strip_prefix("CustomRegMask(") {
        let names = list.split([',', ')']).filter_map(|name| name.trim().strip_prefix('$'));
        return !names.filter_map(Register::parse).collect::<RegisterSet>();
    }
    let mut known = sgprs.conventions().into_iter().chain(UPPER).chain(GFX).chain([NOTHING]);
    !known.find(|calls| calls.masks.contains(&mask)).unwrap_or(sgprs.conventions()[0]).preserved_set()
}

#[test]
fn the_conventions_are_llvms() {
    let isa = &super::ISA;
    for calls in STRIPED.into_iter().chain(GFX).chain([NOTHING]) {
        let (ours, theirs) = (calls.preserved_set(), isa.mask(calls.masks[0]).unwrap());
        for register in [Bank::Sgpr, Bank::Vgpr, Bank::Agpr].into_iter().flat_map(|bank| bank.dwords_from(0))
        {
            let is_kept = theirs.contains(isa.register(&register.name()).unwrap());
            assert_eq!(ours.overlaps(register), is_kept, "{register} in {}", calls.masks[0]);
        }
    }
}
