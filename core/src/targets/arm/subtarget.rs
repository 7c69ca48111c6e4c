//! What the triple, the options and the guard's declaration say about reaching it.

use crate::targets::Config;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    Arm,
    Thumb1,
    Thumb2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relocation {
    Static,
    DynamicNoPic,
    Pic,
}

#[derive(Clone, Copy, Debug)]
pub struct Subtarget {
    pub instruction_set: InstructionSet,
    pub is_mach_o: bool,
    pub relocation: Relocation,
    /// Whether `movw` and `movt` exist and are wanted.
    pub uses_movt: bool,
    pub has_v6: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Known to end up in the same executable or library as the code.
    pub is_local: bool,
    /// Its storage is here, as it is not for a declaration or a common symbol.
    pub is_defined: bool,
    /// The linker may choose another definition.
    pub is_weak: bool,
}

impl Subtarget {
    pub fn of(config: &Config, line: u32) -> Result<Self> {
        let (triple, has) = (config.triple.value.as_str(), |feature| config.feature(feature) == Some(true));
        let architecture = triple.split('-').next().unwrap_or_default();
        let version = architecture.split_once('v').map_or("", |(_, version)| version);
        let is_mach_o = ["darwin", "ios", "macos", "macho", "tvos", "watchos"]
            .iter()
            .any(|system| triple.contains(system));
        let relocation = match config.relocation_model.value.as_str() {
            "pic" => Relocation::Pic,
            "" if is_mach_o => Relocation::Pic,
            "dynamic-no-pic" if is_mach_o => Relocation::DynamicNoPic,
            "" | "static" | "dynamic-no-pic" => Relocation::Static,
            other => return Err(Error::unsupported(line, format!("the relocation model `{other}`"))),
        };
        if triple.contains("windows") {
            return Err(Error::unsupported(line, "stack guards on Windows"));
        } else if has("execute-only") {
            return Err(Error::unsupported(line, "stack guards in execute-only code"));
        }
        let is_baseline = version.starts_with("8m.base") || config.cpu.value == "cortex-m23";
        let is_recent_cpu =
            ["cortex-a", "cortex-r", "cortex-m3", "cortex-m4", "cortex-m5", "cortex-m7", "cortex-m8"]
                .iter()
                .any(|family| config.cpu.value.starts_with(family));
        let is_recent = version.starts_with(['7', '8', '9']) || version.starts_with("6t2") || is_recent_cpu;
        let has_thumb2 = has("thumb2") || has("v6t2") || has("v7") || is_recent && !is_baseline;
        let is_thumb_only = version.ends_with('m') || version.contains("m.");
        let is_thumb =
            config.feature("thumb-mode").unwrap_or(architecture.starts_with("thumb") || is_thumb_only);
        let instruction_set = match (is_thumb, has_thumb2) {
            (false, _) => InstructionSet::Arm,
            (true, false) => InstructionSet::Thumb1,
            (true, true) => InstructionSet::Thumb2,
        };
        let uses_movt = has_thumb2 && !has("no-movt") && !config.definition.has("minsize");
        let has_v6 = has_thumb2 || is_recent || is_baseline || version.starts_with('6') || has("v6");
        Ok(Self { instruction_set, is_mach_o, relocation, uses_movt, has_v6 })
    }

    pub fn summary(&self) -> String {
        let set = ["ARM", "Thumb-1", "Thumb-2"][self.instruction_set as usize];
        let relocation = ["static", "dynamic", "PIC"][self.relocation as usize];
        format!("{set} · {} · {relocation}", if self.is_mach_o { "Mach-O" } else { "ELF" })
    }

    /// Whether the symbol's address must be read from a table that the loader fills in.
    pub fn is_indirect(&self, symbol: Symbol) -> bool {
        match self.relocation {
            _ if !self.is_mach_o => !symbol.is_local,
            Relocation::Static => false,
            // Mach-O has no relocation for the distance from code to a symbol that is not defined here.
            Relocation::Pic if !symbol.is_defined => true,
            _ => !symbol.is_local && (symbol.is_weak || !symbol.is_defined),
        }
    }
}

impl Symbol {
    /// A symbol that the IR does not mention is taken to be external.
    pub fn of(operand: &str, config: &Config) -> Self {
        let declaration = config.ir.declaration(operand.trim_start_matches('@').trim_matches('"'));
        let linkage =
            declaration.and_then(|line| line.split_once(" = ")).map_or("external", |(_, rest)| rest);
        let any = |wanted: &[&str]| {
            let mut words = linkage.split(' ').take_while(|word| !["global", "constant"].contains(word));
            words.any(|word| wanted.contains(&word))
        };
        Self {
            is_local: any(&["dso_local", "internal", "private"])
                || any(&["hidden", "protected"]) && !any(&["extern_weak"]),
            is_defined: !any(&["external", "extern_weak", "available_externally", "common"]),
            is_weak: any(&["weak", "weak_odr", "linkonce", "linkonce_odr"]),
        }
    }
}
