//! AMDGPU's physical registers, as runs of dwords, and sets of them.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use crate::isa::{PhysicalRegister, UnitSet};
use crate::mir::{Instruction, Operand};
use crate::targets::emit::RegisterOperand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bank {
    Sgpr,
    Vgpr,
    Agpr,
    /// The trap handler's scalar registers.
    Ttmp,
    /// Scalar registers with names of their own; `first` indexes [`SPECIAL`].
    Special,
}

/// `$sgpr4_sgpr5`, `$vgpr3_hi16`, `$vcc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    pub bank: Bank,
    pub first: u16,
    pub dwords: u16,
    pub half: Option<Half>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Half {
    Low,
    High,
}

/// The first eight are pairs, which go by their names without `_lo`.
const SPECIAL: [&str; 10] = [
    "vcc_lo",
    "vcc_hi",
    "exec_lo",
    "exec_hi",
    "flat_scr_lo",
    "flat_scr_hi",
    "xnack_mask_lo",
    "xnack_mask_hi",
    "m0",
    "scc",
];

impl Bank {
    pub const fn size(self) -> u16 {
        match self {
            Self::Sgpr => 106,
            Self::Vgpr | Self::Agpr => 256,
            Self::Ttmp => 16,
            Self::Special => SPECIAL.len() as u16,
        }
    }

    pub fn dwords_from(self, first: u16) -> impl DoubleEndedIterator<Item = Register> {
        (first..self.size()).map(move |index| Register::new(self, index, 1))
    }

    /// Where the bank starts among the [`Register::UNITS`].
    const fn base(self) -> usize {
        match self {
            Self::Sgpr => 0,
            Self::Special => 106,
            Self::Ttmp => 128,
            Self::Vgpr => 160,
            Self::Agpr => 416,
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Sgpr => "sgpr",
            Self::Vgpr => "vgpr",
            Self::Agpr => "agpr",
            Self::Ttmp => "ttmp",
            Self::Special => "",
        }
    }
}

impl Register {
    /// Every dword of every bank has a unit number below this.
    pub const UNITS: usize = 672;
    pub const VCC: Self = Self::new(Bank::Special, 0, 2);
    pub const EXEC: Self = Self::new(Bank::Special, 2, 2);
    pub const FLAT_SCRATCH: Self = Self::new(Bank::Special, 4, 2);
    pub const XNACK_MASK: Self = Self::new(Bank::Special, 6, 2);
    pub const M0: Self = Self::new(Bank::Special, 8, 1);
    pub const SCC: Self = Self::new(Bank::Special, 9, 1);

    pub const fn new(bank: Bank, first: u16, dwords: u16) -> Self {
        Self { bank, first, dwords, half: None }
    }

    pub const fn sgpr(index: u16) -> Self {
        Self::new(Bank::Sgpr, index, 1)
    }

    pub const fn vgpr(index: u16) -> Self {
        Self::new(Bank::Vgpr, index, 1)
    }

    /// Reads a name without its `$`. `None` for placeholders such as `sp_reg`, and for `mode` and
    /// the other registers that no spill involves.
    pub fn parse(name: &str) -> Option<Self> {
        let (register, rest) = Self::read(name.as_bytes());
        if rest.is_empty() { register } else { None }
    }

    /// Reads the name that `text` starts with, and gives what follows it too.
    #[inline]
    pub fn read(text: &[u8]) -> (Option<Self>, &[u8]) {
        let (register, rest) = match text.split_first_chunk() {
            Some((prefix @ b"vgpr", rest)) => Self::read_run(Bank::Vgpr, prefix, rest),
            Some((prefix @ b"sgpr", rest)) => Self::read_run(Bank::Sgpr, prefix, rest),
            Some((prefix @ b"agpr", rest)) => Self::read_run(Bank::Agpr, prefix, rest),
            Some((prefix @ b"ttmp", rest)) => Self::read_run(Bank::Ttmp, prefix, rest),
            Some((b"exec", rest)) => (Some(Self::EXEC), rest),
            Some((b"mode", rest)) => (None, rest),
            _ => match text {
                [b's', b'c', b'c', rest @ ..] => (Some(Self::SCC), rest),
                [b'v', b'c', b'c', rest @ ..] => (Some(Self::VCC), rest),
                _ => (None, text),
            },
        };
        if rest.first().is_some_and(is_in_name) { Self::read_special(text) } else { (register, rest) }
    }

    /// Reads what follows the first `prefix` in `sgpr4_sgpr5` or `vgpr3_hi16`.
    #[inline(always)]
    fn read_run<'a>(bank: Bank, prefix: &[u8; 4], text: &'a [u8]) -> (Option<Self>, &'a [u8]) {
        let (first, mut rest) = read_index(text);
        let (mut last, mut half) = (first, None);
        while let [b'_', tail @ ..] = rest {
            match tail.split_first_chunk() {
                Some((next, tail)) if next == prefix => (last, rest) = read_index(tail),
                Some((b"lo16", tail)) => (half, rest) = (Some(Half::Low), tail),
                Some((b"hi16", tail)) => (half, rest) = (Some(Half::High), tail),
                _ => break,
            }
        }
        let exists = first <= last && last < bank.size() && last - first < 32;
        (if exists { Some(Self { bank, first, dwords: last - first + 1, half }) } else { None }, rest)
    }

    fn read_special(text: &[u8]) -> (Option<Self>, &[u8]) {
        let (name, rest) = text.split_at(text.iter().take_while(|byte| is_in_name(byte)).count());
        let found =
            (0..).zip(SPECIAL).find_map(|(first, special)| match special.as_bytes().strip_prefix(name)? {
                b"" => Some(Self::new(Bank::Special, first, 1)),
                b"_lo" => Some(Self::new(Bank::Special, first, 2)),
                _ => None,
            });
        (found, rest)
    }

    pub fn of(operand: &Operand) -> Option<Self> {
        Self::parse(operand.physical()?)
    }

    pub fn at(instruction: &Instruction, operand: usize) -> Option<Self> {
        Self::of(&instruction.operand(operand)?)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.bank, Bank::Vgpr | Bank::Agpr)
    }

    /// The unit numbers of its dwords.
    pub fn units(self) -> Range<usize> {
        let first = self.bank.base() + usize::from(self.first);
        first..first + usize::from(self.dwords)
    }

    pub fn dword(self, index: u16) -> Self {
        self.slice(index, 1)
    }

    pub fn slice(self, start: u16, dwords: u16) -> Self {
        Self::new(self.bank, self.first + start, dwords)
    }

    pub fn each_dword(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..self.dwords).map(move |index| self.dword(index))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.bank == other.bank
            && self.first < other.first + other.dwords
            && other.first < self.first + self.dwords
    }

    /// The name without its `$`.
    pub fn name(self) -> String {
        self.to_string().split_off(1)
    }

    /// As assembly spells it: `s4`, `v[0:3]`, `vcc`.
    pub fn short(self) -> String {
        let prefix = match self.bank {
            Bank::Special => return self.name(),
            Bank::Ttmp => "ttmp",
            bank => &bank.prefix()[..1],
        };
        match (self.dwords, self.half) {
            (1, None) => format!("{prefix}{}", self.first),
            (1, Some(half)) => {
                format!("{prefix}{}.{}", self.first, if half == Half::Low { 'l' } else { 'h' })
            }
            _ => format!("{prefix}[{}:{}]", self.first, self.first + self.dwords - 1),
        }
    }
}

#[inline(always)]
fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Up to three digits. Without any, the index is past every bank.
#[inline(always)]
fn read_index(text: &[u8]) -> (u16, &[u8]) {
    let digit = |byte: &u8| u16::from(byte - b'0');
    match text {
        [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] => {
            (100 * digit(a) + 10 * digit(b) + digit(c), rest)
        }
        [a @ b'0'..=b'9', b @ b'0'..=b'9', rest @ ..] => (10 * digit(a) + digit(b), rest),
        [a @ b'0'..=b'9', rest @ ..] => (digit(a), rest),
        _ => (u16::MAX, text),
    }
}

/// As an operand, with its `$`.
impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.bank == Bank::Special {
            let name = SPECIAL[usize::from(self.first)];
            return write!(f, "${}", if self.dwords == 2 { name.trim_end_matches("_lo") } else { name });
        }
        // Tuples are most of a lowering's output. Each is a slice of `_sgpr0_sgpr1_…`.
        static NAMES: LazyLock<[String; 4]> = LazyLock::new(|| {
            [Bank::Sgpr, Bank::Vgpr, Bank::Agpr, Bank::Ttmp]
                .map(|bank| (0..256).map(|index| format!("_{}{index}", bank.prefix())).collect())
        });
        let start_of =
            |index: u16| usize::from(6 * index + index.saturating_sub(10) + index.saturating_sub(100));
        f.write_str("$")?;
        f.write_str(
            &NAMES[self.bank as usize][start_of(self.first) + 1..start_of(self.first + self.dwords)],
        )?;
        self.half.iter().try_for_each(|half| f.write_str(if *half == Half::Low { "_lo16" } else { "_hi16" }))
    }
}

/// Reasons show a register in its short form.
impl serde::Serialize for Register {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.short())
    }
}

impl RegisterOperand for Register {}

/// A unit is half a dword, as in LLVM's lane masks.
impl PhysicalRegister for Register {
    type Words = [u64; Self::UNITS / 32 + 1];

    #[inline(always)]
    fn unit_bits(self) -> (usize, u64) {
        let covered = match self.half {
            None => u64::MAX >> (64 - 2 * self.dwords),
            Some(Half::Low) => 1,
            Some(Half::High) => 2,
        };
        (2 * self.units().start, covered)
    }

    fn plus(self, count: u8) -> Self {
        Self { first: self.first + u16::from(count), ..self }
    }
}

pub type RegisterSet = UnitSet<Register>;

impl RegisterSet {
    /// The dwords of `bank` that are wholly or partly in the set, in order.
    pub fn dwords(&self, bank: Bank) -> impl DoubleEndedIterator<Item = Register> {
        bank.dwords_from(0).filter(|&register| self.overlaps(register))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip() {
        for (name, short) in [
            ("sgpr9_sgpr10", "s[9:10]"),
            ("vgpr255", "v255"),
            ("vgpr16_hi16", "v16.h"),
            ("vcc", "vcc"),
            ("exec_hi", "exec_hi"),
        ] {
            let register = Register::parse(name).unwrap();
            assert_eq!((register.name(), register.short()), (name.to_owned(), short.to_owned()));
        }
        for name in ["sgpr", "sgpr106", "vgpr3_vgpr2", "vgpr99999", "sgpr_null", "vgpr0_vgpr200"] {
            assert_eq!(Register::parse(name), None, "{name}");
        }
    }
}
