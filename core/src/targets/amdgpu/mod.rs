//! AMDGPU.

mod backend;
mod budget;
pub mod registers;
mod semantics;
pub mod subtarget;

use super::{About, Config, Pass, Target};
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use crate::{Error, Result};

pub struct Amdgpu;

static ABOUT: About = About {
    name: "amdgpu",
    title: "AMDGPU",
    triple: "amdgcn-amd-amdhsa",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[],
    strategies: &[],
};

impl Target for Amdgpu {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        ABOUT.triple.split('-').next() == Some(architecture)
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        let numbered = |operand| {
            registers::Register::of(&operand)
                .is_some_and(|register| register.bank != registers::Bank::Special)
        };
        ["SI_", "S_", "V_"].iter().any(|prefix| instruction.opcode().starts_with(prefix))
            || instruction.operands().any(numbered)
    }

    fn control(&self, instruction: &Instruction) -> Control {
        match instruction.opcode() {
            "S_BRANCH" | "S_SETPC_B64" | "G_BR" => Control::Jump,
            "SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_SETPC_B64_return" | "SI_WHOLE_WAVE_FUNC_RETURN" => {
                Control::Return
            }
            opcode
                if ["S_ENDPGM", "SI_TCRETURN", "SI_CS_CHAIN_TC"]
                    .iter()
                    .any(|start| opcode.starts_with(start)) =>
            {
                Control::Return
            }
            "SI_IF" | "SI_ELSE" | "SI_LOOP" | "SI_WATERFALL_LOOP" => Control::Terminator,
            opcode
                if opcode.starts_with("S_CBRANCH")
                    || opcode.ends_with("_term")
                    || opcode.ends_with("_TERMINATOR") =>
            {
                Control::Terminator
            }
            _ => Control::Continues,
        }
    }

    fn assumed_cpu(&self, _: &Function) -> &'static str {
        "gfx900"
    }

    fn short_register(&self, name: &str) -> Option<String> {
        registers::Register::parse(name).map(registers::Register::short)
    }

    fn semantics(&self) -> Option<&'static dyn crate::check::Semantics> {
        Some(&semantics::AmdgpuSemantics)
    }

    fn budget(&self) -> Option<&'static dyn crate::report::Budget> {
        Some(&budget::AmdgpuBudget)
    }

    fn backend(&self) -> Option<&'static dyn crate::allocate::Backend> {
        Some(&backend::AmdgpuBackend)
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        Err(Error::unsupported(function.line(), "lowering for AMDGPU"))
    }

    fn lower(&self, pass: &Pass, _: &Config, _: &mut Rewriter) -> Result<()> {
        Err(Error::unsupported(0, pass.name))
    }
}
