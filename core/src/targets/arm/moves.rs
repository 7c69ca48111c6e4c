//! The move between each two kinds of register.

use super::subtarget::{InstructionSet, Subtarget};
use crate::targets::Config;
use crate::targets::copies::Transfer;

/// Each takes a destination, one source (twice for `VORRq`) and a predicate.
pub const OPCODES: [&str; 7] = ["MOVr", "tMOVr", "VMOVS", "VMOVSR", "VMOVRS", "VMOVD", "VORRq"];

#[derive(Clone, Copy)]
enum Kind {
    Low,
    High,
    Single,
    Double,
    Quad,
}

pub fn of(Transfer { to, from, killed }: Transfer, subtarget: &Subtarget, config: &Config) -> Option<String> {
    use Kind::{Double, High, Low, Quad, Single};
    let (source, always) = (format!("{killed}${from}"), "14 /* CC::al */, $noreg");
    let opcode = match (kind(to)?, kind(from)?, subtarget.instruction_set) {
        (Low | High, Low | High, InstructionSet::Arm) => {
            return Some(format!("${to} = MOVr {source}, {always}, $noreg"));
        }
        // Before v6, a move between low registers sets the flags.
        (Low, Low, InstructionSet::Thumb1) if !subtarget.has_v6 => return None,
        (Low | High, Low | High, _) => "tMOVr",
        (Single, Single, _) => "VMOVS",
        (Single, Low | High, _) => "VMOVSR",
        (Low | High, Single, _) => "VMOVRS",
        (Double, Double, _) if config.feature("fp64") != Some(false) => "VMOVD",
        (Quad, Quad, _) if config.feature("mve") != Some(true) => {
            return Some(format!("${to} = VORRq {source}, {source}, {always}"));
        }
        _ => return None,
    };
    Some(format!("${to} = {opcode} {source}, {always}"))
}

fn kind(name: &str) -> Option<Kind> {
    if matches!(name, "sp" | "lr") {
        return Some(Kind::High);
    }
    let (letter, number) = name.split_at_checked(1)?;
    match (letter, number.parse::<u8>().ok()?) {
        ("r", ..8) => Some(Kind::Low),
        ("r", _) => Some(Kind::High),
        ("s", _) => Some(Kind::Single),
        ("d", _) => Some(Kind::Double),
        ("q", _) => Some(Kind::Quad),
        _ => None,
    }
}
