//! x86, whose MIR and assembly are read but not lowered.

mod assembly;
mod budget;

use super::{About, Target};
use crate::isa::Isa;
use crate::listing::Dialect;
use crate::mir::Instruction;
use crate::report::Budget;

pub struct X86;

static ISA: Isa = Isa::new(include_str!("../../../tables/x86.txt"));
static ABOUT: About = About::unlowered("x86", "x86", "x86_64");

impl Target for X86 {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        matches!(architecture, "x86_64" | "x86-64" | "x86_64h" | "amd64" | "i386" | "i486" | "i586" | "i686")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        matches!(instruction.opcode(), "RET64" | "JCC_1" | "JMP_1")
            || ["$eflags", "$rsp", "$rdi", "$edi", "$eax"]
                .iter()
                .any(|name| instruction.text().contains(name))
    }

    fn budget(&self) -> Option<&'static dyn Budget> {
        Some(&budget::Registers)
    }

    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[&assembly::Syntax::Att, &assembly::Syntax::Intel]
    }
}
