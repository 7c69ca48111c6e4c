//! The targets. Each is a folder behind [`Target`] and one line in the registry below.

mod blocks;
mod call_sites;
pub mod compare;
mod config;
mod copies;
mod debug_values;
mod effects;
mod emit;
pub(crate) mod foreign;
mod frame;
mod partial;
mod processor;
mod release;
mod run_line;
mod scavenger;
mod semantics;
mod shared;
mod stage;
mod totals;
mod unknowns;
pub(crate) mod unread;

pub(crate) use call_sites::CallSites;
pub use config::{Assumption, Config, Options, Setting, SettingOrigin};
pub(crate) use partial::partial_readers;
pub use partial::{DumpFacts, PartialMir, Prologue, PseudoSlot};
pub use processor::Gpu;
pub use release::Release;
pub use run_line::{FlagRule, RunLine};
pub use semantics::{Pair, Semantics};
pub use totals::{Totals, TotalsRow};

use serde::Serialize;

use crate::flow::Control;
use crate::isa::Isa;
use crate::listing::Dialect;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use crate::{Result, report};

pub mod aarch64;
pub mod amdgpu;
pub mod arm;
pub mod mips;
pub mod ptx;
pub mod r600;
pub mod riscv;
pub mod sass;
mod textbook;
pub mod x86;

pub static TARGETS: &[&dyn Target] = &[
    &amdgpu::Amdgpu,
    &aarch64::Aarch64,
    &r600::R600,
    &ptx::Ptx,
    &mips::Mips,
    &arm::Arm,
    &x86::X86,
    &riscv::Riscv,
    &sass::Sass,
    &textbook::Textbook,
];

/// An architecture. Each part that has a default is optional.
pub trait Target: Sync {
    fn about(&self) -> &'static About;

    /// Its registers and opcodes, unless LLVM 22 does not have this target.
    fn isa(&self) -> Option<&'static Isa> {
        None
    }

    /// Whether `architecture`, the first part of a triple, is this target's.
    fn owns_architecture(&self, architecture: &str) -> bool;

    /// Whether an instruction's opcode or registers give this target away, for files with no triple.
    fn recognises(&self, instruction: &Instruction) -> bool;

    fn control(&self, instruction: &Instruction) -> Control {
        self.isa().map_or_else(|| Control::guess(instruction), |isa| shared::control(isa, instruction))
    }

    /// The pass that the function's state calls for, or why there is none.
    fn next_pass(&self, function: &Function, config: &Config) -> Result<&'static Pass> {
        Err(config.cannot_lower(function))
    }

    /// Runs one of `about().passes`.
    fn lower(&self, _pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        Err(config.cannot_lower(rewriter.function()))
    }

    /// The processor to assume when nothing names one.
    fn assume_processor(&self, _function: &Function) -> Assumption {
        Assumption::default()
    }

    /// The processor that a triple names, on a target whose triples can.
    fn cpu_in_triple(&self, _triple: &str) -> Option<String> {
        None
    }

    /// Whether the chosen processor has a register that [`Self::isa`] lists.
    fn processor_has_register(&self, _name: &str, _config: &Config) -> bool {
        true
    }

    /// What lowering does about the flags of llc that matter only on this target. The first match counts.
    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        &[]
    }

    /// The feature that one of those flags stands for, with its sign.
    fn feature_in_flags(&self, _run_line: &RunLine) -> Option<&'static str> {
        None
    }

    /// How far into its stack object a load or store reaches, if its operands tell.
    fn bytes_reached(&self, _instruction: &Instruction) -> Option<i64> {
        None
    }

    /// A few words for the top bar, such as `gfx900 · wave64`.
    fn summary(&self, _function: &Function, config: &Config) -> String {
        let about = self.about();
        if about.passes.is_empty() { config.triple.value.clone() } else { about.title.to_owned() }
    }

    /// The instruction in the target's assembly language, if the target can print that.
    fn assembly(&self, _function: &Function, _instruction: &Instruction) -> Option<String> {
        None
    }

    /// Which way an instruction moves a value, if it is one of the target's spill pseudos.
    fn spill_pseudo(&self, _instruction: &Instruction) -> Option<report::Direction> {
        None
    }

    /// What assembly writes for the part of a MIR register's name that precedes its number, if that differs.
    fn register_prefix(&self, _in_mir: &str) -> Option<&'static str> {
        None
    }

    fn semantics(&self) -> Option<&'static dyn Semantics> {
        None
    }

    fn budget(&self) -> Option<&'static dyn report::RegisterLimits> {
        None
    }

    /// The registers, by their names in MIR, that the allocator may not use in this function.
    fn reserved_registers(&self, _function: &Function, _config: &Config) -> Option<Vec<String>> {
        None
    }

    fn partial_mir(&self) -> Option<&'static dyn PartialMir> {
        None
    }

    fn gpu(&self) -> Option<&'static dyn Gpu> {
        None
    }

    /// The assembly languages in which its listings are read.
    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[]
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        None
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct About {
    /// As options spell it: `amdgpu`.
    pub name: &'static str,
    pub title: &'static str,
    /// The triple to assume when the target is recognised by its registers.
    pub triple: &'static str,
    /// Whose rules the lowerings follow: `LLVM 22`.
    pub rules: &'static str,
    /// The processors to offer; empty if there is no choice to make.
    pub cpus: &'static [&'static str],
    /// Sets of features to offer, as a label and the value for `Options::features`.
    pub features: &'static [(&'static str, &'static str)],
    /// In pipeline order.
    pub passes: &'static [Pass],
    /// The alternatives to today's lowering, which is always the default.
    pub strategies: &'static [Strategy],
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pass {
    /// LLVM's name for it.
    pub name: &'static str,
    pub title: &'static str,
    /// The passes that can run straight on its output, as further stages.
    pub followed_by: &'static [&'static str],
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Strategy {
    /// As options spell it, with the year: `lane-tracker-2014`.
    pub name: &'static str,
    pub title: &'static str,
    /// The pass that it changes.
    pub pass: &'static str,
    pub description: &'static str,
}

impl About {
    /// Of a target that is read but not lowered.
    pub const fn unlowered(name: &'static str, title: &'static str, triple: &'static str) -> Self {
        Self { name, title, triple, rules: "", cpus: &[], features: &[], passes: &[], strategies: &[] }
    }

    /// By its name in either of LLVM's pass managers.
    pub fn pass(&self, name: &str) -> Option<&'static Pass> {
        let name = match name.trim() {
            "prolog-epilog" => "prologepilog",
            "post-ra-pseudos" => "postrapseudos",
            name => name,
        };
        self.passes.iter().find(|pass| pass.name == name)
    }
}

/// The assembly languages of all targets.
pub(crate) fn dialects() -> impl DoubleEndedIterator<Item = &'static dyn Dialect> {
    TARGETS.iter().flat_map(|target| target.dialects()).copied()
}

/// A part of a triple as llc spells it, where there are several ways.
pub(crate) fn usual_spelling(part: &str) -> String {
    part.replace("arm64", "aarch64")
}

/// The target called `name`, or the one whose triple it is.
pub fn find(name: &str) -> Option<&'static dyn Target> {
    let architecture = name.split('-').next().unwrap_or(name);
    TARGETS
        .iter()
        .copied()
        .find(|target| target.about().name == name || target.owns_architecture(architecture))
}

impl std::fmt::Debug for dyn Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about().name)
    }
}
