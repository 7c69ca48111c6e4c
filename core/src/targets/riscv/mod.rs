//! RISC-V, whose MIR and assembly are read but not lowered.

mod assembly;
mod budget;

use super::{About, Target};
use crate::isa::Isa;
use crate::listing::Dialect;
use crate::mir::Instruction;
use crate::report::Budget;

pub struct Riscv;

static ISA: Isa = Isa::new(include_str!("../../../tables/riscv.txt"));
static ABOUT: About = About::unlowered("riscv", "RISC-V", "riscv64");

impl Target for Riscv {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        matches!(architecture, "riscv32" | "riscv64")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        matches!(instruction.opcode(), "PseudoRET" | "PseudoBR" | "PseudoCALL" | "PseudoTAIL" | "ADDIW")
    }

    fn budget(&self) -> Option<&'static dyn Budget> {
        Some(&budget::Registers)
    }

    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[&assembly::Syntax]
    }
}
