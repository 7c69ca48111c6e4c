//! The move between each two kinds of register.

use super::ISA;
use super::subtarget::{InstructionSet, Subtarget};
use crate::mir::Draft;
use crate::targets::Config;
use crate::targets::copies::Transfer;
use crate::targets::emit::{Opcode, RegisterName, Value, killed_if};

/// Each takes a destination, one source (twice for `VORRq`) and a predicate.
pub const OPCODES: [&str; 7] = ["MOVr", "tMOVr", "VMOVS", "VMOVSR", "VMOVRS", "VMOVD", "VORRq"];
/// The predicate of an instruction that always runs.
pub const ALWAYS: [Value<RegisterName>; 2] =
    [Value::Text("14 /* CC::al */"), Value::Register(RegisterName("noreg"))];

pub fn of(Transfer { to, from, kills }: Transfer, subtarget: &Subtarget, config: &Config) -> Option<Draft> {
    let opcode = match (class(to)?, class(from)?, subtarget.instruction_set) {
        ("tgpr" | "gpr", "tgpr" | "gpr", InstructionSet::Arm) => "MOVr",
        // Before v6, a move between low registers sets the flags.
        ("tgpr", "tgpr", InstructionSet::Thumb1) if !subtarget.has_v6 => return None,
        ("tgpr" | "gpr", "tgpr" | "gpr", _) => "tMOVr",
        ("spr", "spr", _) => "VMOVS",
        ("spr", "tgpr" | "gpr", _) => "VMOVSR",
        ("tgpr" | "gpr", "spr", _) => "VMOVRS",
        ("dpr", "dpr", _) if config.feature("fp64") != Some(false) => "VMOVD",
        ("qpr", "qpr", _) if config.feature("mve") != Some(true) => "VORRq",
        _ => return None,
    };
    let source = killed_if(kills, RegisterName(from));
    let code = Opcode::named(opcode).to(RegisterName(to)).with(source).with_if(opcode == "VORRq", source);
    // `MOVr` ends with the flags that it could set.
    Some(code.with_all(ALWAYS).with_if(opcode == "MOVr", RegisterName("noreg")).draft())
}

/// `tgpr` is the low eight of `gpr`.
fn class(name: &str) -> Option<&'static str> {
    let register = ISA.register(name)?;
    let has_it = |class: &&str| ISA.class(class).is_some_and(|class| class.members.contains(register));
    ["tgpr", "gpr", "spr", "dpr", "qpr"].into_iter().find(has_it)
}
