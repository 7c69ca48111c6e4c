//! RISC-V frame lowering, 64- and 32-bit. The frame, from the caller's down:
//!
//! ```text
//! incoming arguments
//! argument registers of a variadic function
//!            ← x8      the frame pointer
//! x1, x8, x9, x18 … x27, f8 … f27
//! vectors              without a frame pointer, or realigned
//! locals, spill slots
//! vectors              otherwise
//!            ← x9      if realigned, and the stack pointer moves
//! `alloca`s, or else outgoing arguments
//!            ← x2      the stack pointer
//! ```

mod access;
mod arithmetic;
mod assembly;
mod backend;
mod budget;
mod build;
mod counters;
mod dwarf;
mod layout;
mod patch;
mod probes;
mod prologue;
mod reason;
mod registers;
mod resolve;
mod scratch;
mod semantics;
mod subtarget;
mod support;
mod survey;

use self::access::MemoryOpcode;
use self::arithmetic::Offset;
use self::layout::Layout;
use self::survey::Survey;
use super::{About, Config, FlagRule, Pass, Semantics, Target, frame};
use crate::Result;
use crate::isa::{Isa, isa_from};
use crate::listing::Dialect;
use crate::mir::{Function, Instruction, StackObject};
use crate::report::RegisterLimits;
use crate::trace::Rewriter;

pub struct Riscv;

const FRAME: Pass = Pass { name: "prologepilog", title: "Build the frame", followed_by: &[] };
const VECTOR_UNIT: i64 = StackObject::VECTOR_UNITS;

static ISA: Isa = isa_from!("riscv.txt");

static ABOUT: About = About {
    name: "riscv",
    title: "RISC-V",
    triple: "riscv64",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[FRAME],
    strategies: &[],
};

/// A frame, laid out but not yet built.
struct FramePlan<'a> {
    config: &'a Config,
    survey: &'a Survey,
    layout: &'a Layout,
}

impl FramePlan<'_> {
    /// How far the stack pointer moves for all but the vector area.
    fn size(&self) -> i64 {
        self.layout.padded_size(self.survey)
    }

    /// Constants are built from 32 bits.
    fn check_reach(&self, offset: Offset, line: u32) -> Result<()> {
        let each = self.survey.subtarget.exact_vector_bytes().unwrap_or(VECTOR_UNIT);
        frame::bounded(offset.bytes.abs() + offset.vectors.abs() * each + 1 - access::REACH.start, line)
            .map(drop)
    }
}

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

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_allocation(function, &FRAME).map(|()| &FRAME)
    }

    /// A function that has its frame is left as it is.
    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        super::stage::require_allocation(rewriter.function(), pass)?;
        if frame::is_built(rewriter.function()) { Ok(()) } else { build::frame(config, rewriter) }
    }

    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        support::FLAGS
    }

    fn bytes_reached(&self, instruction: &Instruction) -> Option<i64> {
        let MemoryOpcode::Scalar { bytes, .. } = MemoryOpcode::parse(instruction.opcode())? else {
            return None;
        };
        instruction.immediate(2)?.checked_add(bytes.into())
    }

    fn summary(&self, _: &Function, config: &Config) -> String {
        format!("{} · RV{}", ABOUT.title, 8 * subtarget::word(config))
    }

    fn semantics(&self) -> Option<&'static dyn Semantics> {
        Some(&Riscv)
    }

    fn budget(&self) -> Option<&'static dyn RegisterLimits> {
        Some(&budget::Registers)
    }

    fn assembly(&self, function: &Function, instruction: &Instruction) -> Option<String> {
        backend::print(function, instruction)
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        Some(&backend::RiscvBackend)
    }

    fn reserved_registers(&self, function: &Function, config: &Config) -> Option<Vec<String>> {
        let reserved = Survey::of(function, config).ok()?.reserved;
        let general = (0..32).map(registers::Register::X);
        Some(
            general.filter(|&register| reserved.overlaps(register)).map(|register| register.name()).collect(),
        )
    }

    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[&assembly::Syntax]
    }
}
