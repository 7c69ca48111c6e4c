//! The instructions that can name a stack object.

use super::registers::Register;

/// What a 12-bit immediate can hold.
pub const REACH: std::ops::Range<i64> = -2048..2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryOpcode {
    /// `ADDI`, which takes the address.
    Address,
    Scalar {
        is_load: bool,
        bytes: u8,
        is_signed: bool,
    },
    /// Two words, moved by two instructions later on.
    Pair {
        is_load: bool,
    },
    Prefetch,
    /// Whole vector registers. There is no offset field.
    Vectors {
        is_load: bool,
        count: u8,
    },
    /// A tuple of vector registers, which takes several such instructions.
    Segments {
        is_load: bool,
    },
}

impl MemoryOpcode {
    pub fn parse(opcode: &str) -> Option<Self> {
        let scalar = |is_load, bytes, is_signed| Self::Scalar { is_load, bytes, is_signed };
        Some(match opcode {
            "ADDI" => Self::Address,
            "LD" | "FLD" => scalar(true, 8, false),
            "SD" | "FSD" => scalar(false, 8, false),
            "LW" => scalar(true, 4, true),
            "LWU" | "FLW" | "LW_INX" => scalar(true, 4, false),
            "SW" | "FSW" | "SW_INX" => scalar(false, 4, false),
            "LH" => scalar(true, 2, true),
            "LHU" | "FLH" | "LH_INX" => scalar(true, 2, false),
            "SH" | "FSH" | "SH_INX" => scalar(false, 2, false),
            "LB" => scalar(true, 1, true),
            "LBU" => scalar(true, 1, false),
            "SB" => scalar(false, 1, false),
            "FLQ" => scalar(true, 16, false),
            "FSQ" => scalar(false, 16, false),
            "PseudoRV32ZdinxLD" => Self::Pair { is_load: true },
            "PseudoRV32ZdinxSD" => Self::Pair { is_load: false },
            "PREFETCH_I" | "PREFETCH_R" | "PREFETCH_W" => Self::Prefetch,
            _ if opcode.starts_with("PseudoVSPILL") => Self::Segments { is_load: false },
            _ if opcode.starts_with("PseudoVRELOAD") => Self::Segments { is_load: true },
            _ => match *opcode.as_bytes() {
                [b'V', kind @ (b'L' | b'S'), count @ (b'1' | b'2' | b'4' | b'8'), b'R', .., b'_', b'V'] => {
                    Self::Vectors { is_load: kind == b'L', count: count - b'0' }
                }
                _ => return None,
            },
        })
    }

    pub fn has_offset(self) -> bool {
        !matches!(self, Self::Vectors { .. } | Self::Segments { .. })
    }

    /// The part of `offset` that LLVM leaves in the instruction.
    pub fn encoded(self, offset: i64) -> i64 {
        let low = low_bits(offset);
        match self {
            Self::Address if low != offset => 0,
            Self::Prefetch if low % 32 != 0 => 0,
            Self::Pair { .. } if !REACH.contains(&(low + 4)) => 0,
            Self::Vectors { .. } | Self::Segments { .. } => 0,
            _ => low,
        }
    }
}

/// The low 12 bits, with their sign.
pub fn low_bits(number: i64) -> i64 {
    number << 52 >> 52
}

/// The opcodes that store and load the whole of a register.
pub fn whole(register: Register, word: i64) -> [&'static str; 2] {
    match register {
        Register::Float(_, 4) => ["FSW", "FLW"],
        Register::Float(..) => ["FSD", "FLD"],
        Register::Vectors(_, 1) => ["VS1R_V", "VL1RE8_V"],
        Register::Vectors(_, 2) => ["VS2R_V", "VL2RE8_V"],
        Register::Vectors(_, 4) => ["VS4R_V", "VL4RE8_V"],
        Register::Vectors(..) => ["VS8R_V", "VL8RE8_V"],
        _ if word == 4 => ["SW", "LW"],
        _ => ["SD", "LD"],
    }
}

/// Splits the `count` vector registers from `first` on into the largest aligned groups.
pub fn vector_groups(mut first: u8, count: u8) -> impl Iterator<Item = Register> {
    let end = first + count;
    std::iter::from_fn(move || {
        let size =
            [8, 4, 2, 1].into_iter().find(|&size| first.is_multiple_of(size) && first + size <= end)?;
        first += size;
        Some(Register::Vectors(first - size, size))
    })
}
