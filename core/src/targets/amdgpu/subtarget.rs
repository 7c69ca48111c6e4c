//! Everything in which the GPUs differ, in one table.

use std::ops::RangeInclusive;

use super::registers::{Bank, Register};
use crate::mir::Function;
use crate::targets::Config;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtarget {
    /// 6 for gfx6 to 12 for gfx12.
    pub generation: u8,
    pub wave_size: u32,
    pub addressable_sgprs: u16,
    /// Whether scratch is reached by `SCRATCH_*` instructions at per-lane addresses, and not by
    /// `BUFFER_*` instructions whose scalar offset is scaled by the wave size.
    pub flat_scratch: bool,
    /// Whether the hardware sets up the flat-scratch base itself.
    pub architected_scratch: bool,
    /// The width of a `SCRATCH_*` instruction's signed offset.
    pub flat_offset_bits: u32,
    /// Whether a `SCRATCH_*` instruction can do without any address register.
    pub scratch_without_base: bool,
    /// Whether it can take a scalar and a vector address together.
    pub scratch_with_both_bases: bool,
    pub agprs: Agprs,
    /// How many VGPRs a SIMD has for each lane at this wave size, and in what steps a wave gets them.
    pub total_vgprs: u16,
    pub vgpr_granule: u16,
    pub max_waves: u16,
    /// The local memory of one compute unit.
    pub local_memory_kib: u16,
    /// Whether page faults can be replayed, for which older GPUs set SGPRs aside.
    pub has_xnack: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agprs {
    None,
    /// A file of their own, which memory instructions cannot reach.
    Separate,
    /// One file with the VGPRs, in which tuples start at even registers.
    Unified,
}

pub const CPUS: &[&str] = &[
    "gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010",
    "gfx1030", "gfx1100", "gfx1151", "gfx1200", "gfx1201",
];

/// These are for wave64, and leave `flat_scratch` to [`Subtarget::named`].
const GFX6: Subtarget = Subtarget {
    generation: 6,
    wave_size: 64,
    addressable_sgprs: 104,
    flat_scratch: false,
    architected_scratch: false,
    flat_offset_bits: 13,
    scratch_without_base: false,
    scratch_with_both_bases: false,
    agprs: Agprs::None,
    total_vgprs: 256,
    vgpr_granule: 4,
    max_waves: 10,
    local_memory_kib: 64,
    has_xnack: false,
};
const GFX8: Subtarget = Subtarget { generation: 8, addressable_sgprs: 102, ..GFX6 };
const GFX9: Subtarget = Subtarget { generation: 9, has_xnack: true, ..GFX8 };
const GFX90A: Subtarget = Subtarget { agprs: Agprs::Unified, max_waves: 8, ..GFX9 }.with_vgprs(512, 8);
const GFX10: Subtarget =
    Subtarget { generation: 10, addressable_sgprs: 106, flat_offset_bits: 12, max_waves: 20, ..GFX6 };
const GFX103: Subtarget = Subtarget { scratch_without_base: true, max_waves: 16, ..GFX10 }.with_vgprs(512, 8);
const GFX11: Subtarget = Subtarget { generation: 11, flat_offset_bits: 13, ..GFX103 }.architected();
const GFX12: Subtarget = Subtarget { generation: 12, flat_offset_bits: 24, ..GFX11 }.with_vgprs(768, 12);

/// A name that ends in `*` stands for every name that starts like it. The first match counts.
const TABLE: [(&str, Subtarget); 15] = [
    ("gfx60* tahiti pitcairn verde oland hainan generic", Subtarget { local_memory_kib: 32, ..GFX6 }),
    ("gfx70* kaveri hawaii kabini mullins bonaire generic-hsa", Subtarget { generation: 7, ..GFX6 }),
    ("gfx802 gfx805 iceland tonga tongapro", Subtarget { addressable_sgprs: 96, ..GFX8 }),
    ("gfx801 gfx810 carrizo stoney", Subtarget { has_xnack: true, ..GFX8 }),
    ("gfx803 fiji polaris10 polaris11", GFX8),
    ("gfx908", Subtarget { agprs: Agprs::Separate, ..GFX9 }),
    ("gfx90a", GFX90A),
    ("gfx90* gfx9-generic", GFX9),
    ("gfx94* gfx9-4-generic", GFX90A.architected()),
    ("gfx950", Subtarget { local_memory_kib: 160, ..GFX90A }.architected()),
    ("gfx101* gfx10-1-generic", GFX10.with_vgprs(512, 4)),
    ("gfx103* gfx10-3-generic", GFX103),
    ("gfx1100 gfx1101 gfx1151", GFX11.with_vgprs(768, 12)),
    ("gfx11* gfx11-generic gfx11-7-generic", GFX11),
    ("gfx120* gfx12-generic", GFX12),
];

impl Subtarget {
    pub fn of(config: &Config, function: &Function) -> Result<Self> {
        let cpu = &config.cpu.value;
        let wave_size = match (config.feature("wavefrontsize32"), config.feature("wavefrontsize64")) {
            (_, Some(true)) => Some(64),
            (Some(true), _) => Some(32),
            _ => None,
        };
        let subtarget = Self::named(cpu, wave_size, config.feature("enable-flat-scratch") == Some(true));
        subtarget.ok_or_else(|| {
            let line = config.line_of(&config.cpu, function);
            Error::unsupported(line, format!("the GPU `{cpu}`; those known are gfx600 to gfx1201"))
        })
    }

    /// `wave_size` and `wants_flat_scratch` count only where the GPU gives a choice.
    pub fn named(cpu: &str, wave_size: Option<u32>, wants_flat_scratch: bool) -> Option<Self> {
        let cpu = cpu.split(':').next().unwrap_or(cpu);
        let is_numbered = cpu.len() == if cpu.starts_with("gfx1") { "gfx1100".len() } else { "gfx900".len() };
        let matches = |name: &str| {
            name.strip_suffix('*').map_or(name == cpu, |prefix| is_numbered && cpu.starts_with(prefix))
        };
        let (_, mut gpu) = *TABLE.iter().find(|(names, _)| names.split(' ').any(matches))?;
        if gpu.generation >= 10 && wave_size != Some(64) {
            gpu = Self { wave_size: 32, ..gpu }.with_vgprs(2 * gpu.total_vgprs, 2 * gpu.vgpr_granule);
        }
        gpu.flat_scratch = gpu.architected_scratch || wants_flat_scratch && gpu.generation >= 9;
        Some(gpu)
    }

    const fn with_vgprs(self, total_vgprs: u16, vgpr_granule: u16) -> Self {
        Self { total_vgprs, vgpr_granule, ..self }
    }

    const fn architected(self) -> Self {
        Self { architected_scratch: true, scratch_without_base: true, scratch_with_both_bases: true, ..self }
    }

    /// For a name that some GPU has.
    pub fn has_register(&self, name: &str) -> bool {
        match Register::parse(name) {
            Some(Register { bank: Bank::Agpr, .. }) => self.agprs != Agprs::None,
            Some(Register { bank: Bank::Sgpr, first, dwords, .. }) => {
                first + dwords <= if self.has_sgpr_init_bug() { 102 } else { self.addressable_sgprs }
            }
            Some(_) => true,
            // Only gfx1250 has those above 255.
            None => !name.starts_with("vgpr"),
        }
    }

    pub fn buffer_offsets(&self) -> RangeInclusive<i64> {
        0..=if self.generation >= 12 { (1 << 23) - 1 } else { 4095 }
    }

    /// What the field can hold; see also [`Self::encodes`].
    pub fn flat_offsets(&self) -> RangeInclusive<i64> {
        let limit = 1 << (self.flat_offset_bits - 1);
        -limit..=limit - 1
    }

    /// Whether a scratch access of the kind that this function uses can have `offset` as its immediate.
    pub fn encodes(&self, offset: i64) -> bool {
        let mishandled = offset < 0 && (self.generation == 9 || self.generation == 10 && offset % 4 != 0);
        self.scratch_offsets().contains(&offset) && !mishandled
    }

    pub fn scratch_offsets(&self) -> RangeInclusive<i64> {
        if self.flat_scratch { self.flat_offsets() } else { self.buffer_offsets() }
    }

    /// The last word of a scratch descriptor: add the thread's index to the address, at a stride of
    /// the wave size, with 32-bit elements.
    pub fn resource_format(&self, is_hsa: bool) -> u32 {
        let swizzle = 1 << 23 | if self.wave_size == 64 { 3 << 21 } else { 2 << 21 };
        swizzle
            | match self.generation {
                ..=7 => 0xf000 | 1 << 19 | u32::from(is_hsa) << 24,
                8 => 1 << 19 | if is_hsa { 1 << 24 | 2 << 27 } else { 0 },
                9 => 0,
                _ => 22 << 12 | 1 << 24 | 3 << 28,
            }
    }

    /// Some gfx8 parts must always be given exactly 96 SGPRs.
    pub fn has_sgpr_init_bug(&self) -> bool {
        self.addressable_sgprs == 96
    }

    /// How many SGPRs and literals one vector instruction can read.
    pub fn scalar_reads(&self) -> usize {
        if self.generation >= 10 { 2 } else { 1 }
    }

    /// Whether a vector instruction in its 64-bit encoding can carry a literal.
    pub fn has_wide_literals(&self) -> bool {
        self.generation >= 10
    }

    /// Whether there is a vector add that writes no carry.
    pub fn adds_without_carry(&self) -> bool {
        self.generation >= 9
    }

    /// How many units of a stack or frame pointer make one byte of each lane's frame.
    pub fn pointer_scale(&self) -> i64 {
        if self.flat_scratch { 1 } else { self.wave_size.into() }
    }

    /// The dwords in `exec` or any other mask of lanes.
    pub fn mask_dwords(&self) -> u16 {
        (self.wave_size / 32) as u16
    }

    pub fn exec(&self) -> Register {
        Register::EXEC.slice(0, self.mask_dwords())
    }
}

/// Whether a 32-bit constant has an encoding of its own, and so needs no literal dword.
pub fn is_inline(value: i64) -> bool {
    const INVERSE_OF_TWO_PI: u32 = 0x3e22_f983;
    let magnitude = f32::from_bits(value as u32).abs();
    (-16..=64).contains(&(value as i32))
        || [0.5, 1.0, 2.0, 4.0].contains(&magnitude)
        || value as u32 == INVERSE_OF_TWO_PI
}
