//! Loads and stores that address memory as a register plus an immediate, and what each can encode.

use std::fmt;
use std::ops::RangeInclusive;

use super::registers::Register;

/// An opcode taken apart: `LDPDpost` loads a pair of `D` registers and then moves its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryOpcode {
    pub is_load: bool,
    pub is_pair: bool,
    /// The opcode's letters for the kind of data: `X`, `BB`, `SHW`.
    pub data: &'static str,
    /// In memory, for each register.
    pub bytes: i64,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The immediate counts elements.
    Scaled,
    /// The immediate counts bytes.
    Unscaled,
    /// The base moves by the immediate, then is accessed.
    PreIndexed,
    /// The base is accessed, then moves by the immediate.
    PostIndexed,
}

/// `M` is a prefetch, which is addressed like a load of eight bytes.
const DATA: [(&str, i64); 15] = [
    ("X", 8),
    ("W", 4),
    ("Q", 16),
    ("D", 8),
    ("S", 4),
    ("H", 2),
    ("B", 1),
    ("HH", 2),
    ("BB", 1),
    ("SW", 4),
    ("SHW", 2),
    ("SHX", 2),
    ("SBW", 1),
    ("SBX", 1),
    ("M", 8),
];

impl MemoryOpcode {
    pub fn parse(opcode: &str) -> Option<Self> {
        let is_load = match opcode.get(..2)? {
            "LD" | "PR" => true,
            "ST" => false,
            _ => return None,
        };
        let (shape, rest) = ["UR", "FU", "R", "F", "P"]
            .into_iter()
            .find_map(|shape| Some((shape, opcode[2..].strip_prefix(shape)?)))?;
        let (letters, suffix) = rest.split_at(rest.find(|letter: char| letter.is_ascii_lowercase())?);
        let mode = match (shape, suffix) {
            ("R" | "F", "ui") | ("P", "i") => Mode::Scaled,
            ("UR" | "FU", "i") => Mode::Unscaled,
            ("R" | "P", "pre") => Mode::PreIndexed,
            ("R" | "P", "post") => Mode::PostIndexed,
            _ => return None,
        };
        let &(data, bytes) = DATA.iter().find(|(data, _)| *data == letters)?;
        Some(Self { is_load, is_pair: shape == "P", data, bytes, mode })
    }

    /// The access that saves or restores all of `register`, alone or with a second like it.
    pub fn whole(register: Register, is_load: bool, is_pair: bool) -> Self {
        let data = match register.view {
            'd' => "D",
            'q' => "Q",
            _ => "X",
        };
        Self { is_load, is_pair, data, bytes: register.bytes(), mode: Mode::Scaled }
    }

    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    pub fn writes_back(self) -> bool {
        matches!(self.mode, Mode::PreIndexed | Mode::PostIndexed)
    }

    pub fn is_prefetch(self) -> bool {
        self.data == "M"
    }

    /// The position of the base among all operands. The immediate follows it.
    pub fn base_operand(self) -> usize {
        1 + usize::from(self.is_pair) + usize::from(self.writes_back())
    }

    /// The bytes that one unit of the immediate stands for.
    pub fn scale(self) -> i64 {
        if self.is_pair || self.mode == Mode::Scaled { self.bytes } else { 1 }
    }

    pub fn immediates(self) -> RangeInclusive<i64> {
        match self.mode {
            _ if self.is_pair => -64..=63,
            Mode::Scaled => 0..=4095,
            _ => -256..=255,
        }
    }

    /// The lowest and highest offset in bytes.
    pub fn reach(self) -> [i64; 2] {
        [self.immediates().start() * self.scale(), self.immediates().end() * self.scale()]
    }

    pub fn encodes(self, offset: i64) -> bool {
        offset % self.scale() == 0 && self.immediates().contains(&(offset / self.scale()))
    }

    /// The form of this access that suits `offset`, and the immediate that comes nearest to it.
    pub fn nearest(self, offset: i64) -> (Self, i64) {
        let needs_bytes =
            !self.is_pair && self.mode == Mode::Scaled && (offset < 0 || offset % self.bytes != 0);
        let form = if needs_bytes { self.with_mode(Mode::Unscaled) } else { self };
        (form, (offset / form.scale()).clamp(*form.immediates().start(), *form.immediates().end()))
    }

    /// Whether this access or its unscaled form can encode `offset`.
    pub fn reaches(self, offset: i64) -> bool {
        self.nearest(offset).0.encodes(offset)
    }
}

impl fmt::Display for MemoryOpcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, suffix) = match self.mode {
            _ if self.is_prefetch() => {
                return f.write_str(if self.mode == Mode::Scaled { "PRFMui" } else { "PRFUMi" });
            }
            Mode::Scaled if self.is_pair => ("P", "i"),
            Mode::Scaled => ("R", "ui"),
            Mode::Unscaled => ("UR", "i"),
            Mode::PreIndexed => (if self.is_pair { "P" } else { "R" }, "pre"),
            Mode::PostIndexed => (if self.is_pair { "P" } else { "R" }, "post"),
        };
        write!(f, "{}{shape}{}{suffix}", if self.is_load { "LD" } else { "ST" }, self.data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_has_its_reach_and_prints_as_it_was_read() {
        for (opcode, reach) in [
            ("STPXpre", [-512, 504]),
            ("LDPQpost", [-1024, 1008]),
            ("LDRDpost", [-256, 255]),
            ("LDRSHWui", [0, 8190]),
            ("STURBBi", [-256, 255]),
            ("PRFMui", [0, 32760]),
            ("PRFUMi", [-256, 255]),
        ] {
            let access = MemoryOpcode::parse(opcode).unwrap();
            assert_eq!((access.to_string().as_str(), access.reach()), (opcode, reach));
        }
        for opcode in ["LDRXroX", "LDRXl", "ST1Twov2d", "STR_ZXI", "LD"] {
            assert_eq!(MemoryOpcode::parse(opcode), None);
        }
    }
}
