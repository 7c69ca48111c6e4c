//! AArch64 frame lowering. An ELF frame, from the caller's down; Apple's has `lr` and `fp` above `x19`:
//!
//! ```text
//! incoming arguments
//! x19 … x28            ┐
//! lr, fp     ← fp      │ save area
//! d8 … d15             ┘
//! locals, spill slots
//!            ← x19     if both `alloca` and many or over-aligned locals
//! `alloca`s, or else outgoing arguments
//!            ← sp
//! ```

mod access;
mod anchors;
mod assembly;
mod backend;
mod budget;
mod convention;
mod counters;
mod emit;
mod fold;
mod layout;
mod platform;
mod probes;
mod prologue;
mod reason;
pub(crate) mod registers;
mod resolve;
mod saves;
mod scratch;
mod semantics;
mod signing;
mod support;
mod survey;

use self::access::MemoryOpcode;
use self::reason::FrameReason;
use self::saves::Saves;
use self::signing::Signing;
use self::survey::Survey;
use super::{About, Config, FlagRule, Pass, Release, Strategy, Target, frame, shared};
use crate::isa::{Isa, isa_from};
use crate::mir::{Function, Instruction};
use crate::trace::{Cause, Rewriter};
use crate::{Result, report};

pub struct Aarch64;

const UNCHECKED_FOLD: &str = "unchecked-fold-2016";
const FRAME: Pass = Pass { name: "prologepilog", title: "Build the frame", followed_by: &[] };
const FOLD: Pass = Pass { name: "aarch64-ldst-opt", title: "Fold stack adjustments", followed_by: &[] };

static ISA: Isa = isa_from!("aarch64.txt");

static ABOUT: About = About {
    name: "aarch64",
    title: "AArch64",
    triple: "aarch64-linux-gnu",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[FRAME, FOLD],
    strategies: &[Strategy {
        name: UNCHECKED_FOLD,
        title: "Unchecked fold (2016)",
        pass: FRAME.name,
        description: "Always folds the stack adjustment into the first save and the last restore, even when the \
                      instruction cannot encode the amount.",
    }],
};

/// A frame, decided but not yet built.
struct FramePlan<'a> {
    config: &'a Config,
    survey: &'a Survey,
    saves: &'a Saves,
    size: i64,
}

fn build_frame(config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let survey = &Survey::of(rewriter.function(), config)?;
    let saves = &Saves::choose(survey, rewriter);
    let size = layout::assign(survey, saves, config, rewriter);
    let plan = &FramePlan { config, survey, saves, size };
    record(plan, rewriter);
    let probe_loop = prologue::insert(plan, rewriter)?;
    if survey.signing == Signing::Always {
        signing::around_function(rewriter);
    }
    saves.mark_live(survey, config, rewriter);
    resolve::call_markers(plan, rewriter)?;
    resolve::frame_indices(plan, rewriter)?;
    if let Some(probe_loop) = probe_loop {
        probe_loop.write(plan, rewriter);
    }
    Ok(())
}

/// Writes down what later passes need to know about the frame.
fn record(&FramePlan { survey, saves, size, .. }: &FramePlan, rewriter: &mut Rewriter) {
    let alignment = shared::frame_alignment(rewriter.function(), Some(survey.alignment));
    rewriter.because(
        Cause::FUNCTION,
        FrameReason::FrameSize { size, saves: saves.bytes, calls: survey.call_area() },
    );
    shared::record_frame(rewriter, size, alignment, survey.call_bytes);
    rewriter.set_property("machineFunctionInfo.hasRedZone", false);
    if Release::of(rewriter.function()) < Release::Llvm22 {
        return;
    }
    rewriter.set_property("machineFunctionInfo.stackSizeZPR", 0);
    rewriter.set_property("machineFunctionInfo.stackSizePPR", 0);
    if saves.bytes > 0 {
        rewriter.set_property("machineFunctionInfo.hasStackFrame", true);
    }
}

impl Target for Aarch64 {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        matches!(architecture, "aarch64" | "aarch64_be" | "arm64" | "arm64e" | "arm64ec")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        let opcode = instruction.opcode();
        matches!(opcode, "RET_ReallyLR" | "ADDXri" | "SUBXri") || MemoryOpcode::parse(opcode).is_some()
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_allocation(function, &FRAME)?;
        Ok(if frame::is_built(function) { &FOLD } else { &FRAME })
    }

    /// Of the frame pass, only folding is left to do where the saves already exist.
    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        super::stage::require_allocation(rewriter.function(), pass)?;
        if *pass == FRAME && !frame::is_built(rewriter.function()) {
            return build_frame(config, rewriter);
        }
        fold::everywhere(config, rewriter);
        Ok(())
    }

    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        support::FLAGS
    }

    fn bytes_reached(&self, instruction: &Instruction) -> Option<i64> {
        let access = MemoryOpcode::parse(instruction.opcode())?;
        let offset = instruction.immediate(access.base_operand() + 1)?.checked_mul(access.scale())?;
        offset.checked_add(if access.is_pair { 2 * access.bytes } else { access.bytes })
    }

    fn dialects(&self) -> &'static [&'static dyn crate::listing::Dialect] {
        &[&assembly::Syntax]
    }

    fn budget(&self) -> Option<&'static dyn report::RegisterLimits> {
        Some(&budget::Registers)
    }

    fn reserved_registers(&self, function: &Function, config: &Config) -> Option<Vec<String>> {
        let reserved = Survey::of(function, config).ok()?.reserved;
        let general = (0..31).map(registers::Register::x);
        Some(
            general.filter(|&register| reserved.overlaps(register)).map(|register| register.name()).collect(),
        )
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&Aarch64)
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        Some(&backend::Aarch64Backend)
    }
}
