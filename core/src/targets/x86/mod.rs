//! x86-64 frame lowering for System V, on Linux and macOS. The frame, from the caller's down:
//!
//! ```text
//! incoming arguments     offset 0 and up
//! return address
//! rbp        ← rbp       if there is a frame pointer
//! r15 … rbx              pushed
//! locals, spill slots    rounded down first, if they need more alignment than 16
//!            ← rbx       if both that and `alloca`
//! `alloca`s, or else outgoing arguments
//!            ← rsp
//! red zone               128 bytes, in which a leaf keeps the last of its locals
//! ```

mod assembly;
mod backend;
mod budget;
mod calls;
mod convention;
mod emit;
mod layout;
mod partial;
mod probes;
mod prologue;
mod reason;
mod registers;
mod resolve;
mod semantics;
mod support;
mod survey;

use self::calls::Marker;
use self::layout::Layout;
use self::reason::{Reason, Shared};
use self::registers::Register;
use self::survey::Survey;
use super::shared::{self, align};
use super::{About, Config, FlagRule, Pass, Target, frame};
use crate::isa::{Isa, isa_from};
use crate::listing::Dialect;
use crate::mir::{Function, Instruction};
use crate::report::RegisterLimits;
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

pub struct X86;

/// The size of a push, and of the return address.
const WORD: i64 = 8;
const STACK_ALIGNMENT: i64 = 16;
const RED_ZONE: i64 = 128;
const FRAME: Pass = Pass { name: "prologepilog", title: "Build the frame", followed_by: &[] };

static ISA: Isa = isa_from!("x86.txt");

static ABOUT: About = About {
    name: "x86",
    title: "x86",
    triple: "x86_64",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[FRAME],
    strategies: &[],
};

/// A frame, decided but not yet built.
struct Plan<'a> {
    config: &'a Config,
    survey: &'a Survey,
    layout: Layout,
    /// The bytes between the return address and the stack pointer, but for what rounding adds.
    depth: i64,
    /// What the stack pointer is rounded down to, in a realigned frame.
    rounding: Option<i64>,
    probe_interval: Option<i64>,
}

fn build_frame(config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let survey = &Survey::of(rewriter.function(), config)?;
    let layout = Layout::assign(survey, config, rewriter);
    let plan = &Plan::new(config, survey, layout, rewriter.function());
    frame::bounded(plan.depth + survey.alignment + survey.call_bytes, rewriter.function().line())?;
    record(plan, rewriter);
    if !survey.follows_stack_pointer() {
        for &id in &survey.markers {
            if let Some(marker) = Marker::read(&rewriter.function()[id], 0)? {
                calls::lower(id, marker, plan, rewriter);
            }
        }
    }
    if !survey.is_naked {
        survey.points.mark_live(plan.layout.saves.iter().map(|save| save.register), config, rewriter);
        prologue::insert(plan, rewriter)?;
    }
    resolve::frame_indices(plan, rewriter)?;
    frame::close_calls::<registers::Register>(rewriter);
    Ok(())
}

impl<'a> Plan<'a> {
    fn new(config: &'a Config, survey: &'a Survey, layout: Layout, function: &Function) -> Self {
        let probe_interval = probes::interval(config);
        let is_leaf = !survey.makes_calls && !survey.pushes_flags && !survey.is_dynamic;
        let has_red_zone = is_leaf
            && !survey.is_realigned
            && !survey.is_naked
            && !config.definition.has("noredzone")
            && !probes::are_called(config);
        let depth = if has_red_zone { layout.pushed().max(layout.size - RED_ZONE) } else { layout.size };
        let rounding = survey.is_realigned.then(|| survey.rounding(function, config));
        Self { config, survey, layout, depth, rounding, probe_interval }
    }

    /// How far the prologue lowers the stack pointer after its pushes.
    fn allocated(&self) -> i64 {
        align(self.depth - self.layout.pushed(), self.rounding.unwrap_or(1))
    }

    fn is_darwin(&self) -> bool {
        ["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit"]
            .iter()
            .any(|system| self.config.triple.value.contains(system))
    }
}

/// Writes down what later passes need to know about the frame.
fn record(plan: &Plan, rewriter: &mut Rewriter) {
    let &Plan { survey, ref layout, depth, .. } = plan;
    let (size, saves, calls) = (layout.size, layout.pushed(), survey.call_area());
    rewriter.because(Cause::FUNCTION, Shared::FrameSize { size, saves, calls });
    shared::record_frame(rewriter, depth, survey.alignment, survey.call_bytes);
    let adjustment = if survey.is_realigned { plan.allocated() } else { depth };
    rewriter.set_property("frameInfo.offsetAdjustment", -adjustment);
    rewriter.set_property("frameInfo.cvBytesOfCalleeSavedRegisters", layout.save_bytes());
    if depth < size {
        rewriter.because(Cause::FUNCTION, Reason::RedZone { bytes: size - depth });
    }
}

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

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_allocation(function, &FRAME).map(|()| &FRAME)
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        let function = rewriter.function();
        super::stage::require_allocation(function, pass)?;
        if frame::is_built(function) {
            return Err(Error::wrong_stage(
                function.line(),
                "this MIR is from after `prologepilog`, as its frame is built already.",
                "llc -stop-before=prologepilog input.ll -o before.mir".to_owned(),
            ));
        }
        build_frame(config, rewriter)
    }

    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        support::FLAGS
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&X86)
    }

    fn partial_mir(&self) -> Option<&'static dyn super::PartialMir> {
        Some(&X86)
    }

    fn budget(&self) -> Option<&'static dyn RegisterLimits> {
        Some(&budget::Registers)
    }

    fn assembly(&self, function: &Function, instruction: &Instruction) -> Option<String> {
        backend::print(function, instruction)
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        Some(&backend::X86Backend)
    }

    fn reserved_registers(&self, function: &Function, config: &Config) -> Option<Vec<String>> {
        let survey = Survey::of(function, config).ok()?;
        let keeps_frame_pointer = survey.frame_pointer.is_some()
            || matches!(config.frame_pointer_policy(), Some("non-leaf" | "reserved"));
        let pointers = [(Register::FP, keeps_frame_pointer), (Register::BASE, survey.has_base_pointer)];
        let pointers =
            pointers.into_iter().filter(|&(_, is_used)| is_used).map(|(it, _)| it.name().to_owned());
        let extended = if config.feature("egpr") == Some(true) { 0..0 } else { 16..32 };
        Some(pointers.chain(extended.map(|number| format!("r{number}"))).collect())
    }

    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[&assembly::Syntax::Att, &assembly::Syntax::Intel]
    }
}
