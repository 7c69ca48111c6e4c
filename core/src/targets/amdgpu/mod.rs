//! AMDGPU, from gfx6 to gfx12. Scalar registers are allocated first and spill to [`lanes`] of vector
//! registers; then vector registers are allocated, and spill to the [`frame`].

mod abi;
mod assembly;
mod backend;
mod budget;
mod callee_saves;
mod code;
mod counters;
mod frame;
mod lanes;
mod limits;
mod liveness;
mod machine;
mod mentions;
mod occupancy;
mod opcodes;
mod partial;
mod processor;
mod pseudo;
mod reason;
pub mod registers;
mod remarks;
mod semantics;
mod stage;
pub mod subtarget;

use super::{About, Assumption, Config, FlagRule, Pass, Release, RunLine, Strategy, Target};
use crate::Result;
use crate::flow::Control;
use crate::isa::Isa;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use frame::far;
use lanes::tracker;
use machine::{Machine, SearchClass};
use pseudo::{PseudoDirection, PseudoKind, Spill};
use reason::Reason;
use registers::{Bank, Register, RegisterSet};
use subtarget::{Agprs, Subtarget};

pub struct Amdgpu;

const LANES: Pass = Pass { name: "si-lower-sgpr-spills", title: "SGPR spills to lanes", followed_by: LAST };
const FRAME: Pass = Pass { name: "prologepilog", title: "Frame and scratch spills", followed_by: LAST };
const LANE_PSEUDOS: Pass = Pass { name: LAST[0], title: "Lane pseudos to instructions", followed_by: &[] };
const LAST: &[&str] = &["expand-lane-pseudos"];

/// The page opens on this target, so its table is in every build.
static ISA: Isa = Isa::new(include_str!("../../../tables/amdgpu.txt"));

static ABOUT: About = About {
    name: "amdgpu",
    title: "AMDGPU",
    triple: "amdgcn-amd-amdhsa",
    rules: "LLVM 22",
    cpus: subtarget::CPUS,
    features: &[
        ("wave32", "+wavefrontsize32,-wavefrontsize64"),
        ("wave64", "+wavefrontsize64"),
        ("flat scratch", "+enable-flat-scratch"),
    ],
    passes: &[LANES, FRAME, LANE_PSEUDOS],
    strategies: &[
        Strategy {
            name: tracker::AS_IT_WAS,
            title: "Lane tracker (2014)",
            pass: LANES.name,
            description: "One cursor hands out lanes at every store. After it starts a new VGPR, the next spill gets the same lanes.",
        },
        Strategy {
            name: tracker::REPAIRED,
            title: "Lane tracker, repaired (2014)",
            pass: LANES.name,
            description: "The same cursor, advanced after a rollover and once for each slot, with the VGPRs kept alive at every exit.",
        },
        Strategy {
            name: far::SCAVENGE,
            title: "Far offsets: scavenge or fail (2015)",
            pass: FRAME.name,
            description: "A far offset is added into a free SGPR, which overwrites SCC. With none free, compilation fails.",
        },
        Strategy {
            name: far::ADJUST_BASE,
            title: "Far offsets: adjust the base (2016)",
            pass: FRAME.name,
            description: "A far offset is added to the base register and subtracted afterwards. Both overwrite SCC.",
        },
    ],
};

const FLAGS: &[(&str, FlagRule)] = &[
    ("amdgpu-spill-sgpr-to-vgpr", FlagRule::RefusedIfOff("sending every SGPR spill to memory")),
    (
        "amdgpu-stress-vgpr amdgpu-stress-agpr amdgpu-stress-sgpr",
        FlagRule::Refused("a limit on registers that is not an attribute"),
    ),
    // Obeyed.
    ("amdgpu-enable-flat-scratch amdgpu-spill-vgpr-to-agpr", FlagRule::Accepted),
    (FOR_OTHER_PASSES, FlagRule::Accepted),
];
const FOR_OTHER_PASSES: &str = "amdhsa-code-object-version amdgpu-atomic-optimizer-strategy amdgpu-dpp-combine \
    amdgpu-early-inline-all amdgpu-enable-delay-alu amdgpu-enable-vopd amdgpu-function-calls amdgpu-kernarg-preload* \
    amdgpu-long-branch-factor amdgpu-prealloc-sgpr-spill-vgprs amdgpu-promote-alloca-* amdgpu-sched* \
    amdgpu-scalarize-global-loads amdgpu-sdwa-peephole disable-promote-alloca-*";

impl Target for Amdgpu {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        architecture == "amdgcn" || architecture.starts_with("amdgpu")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        let numbered =
            |operand| Register::of(&operand).is_some_and(|register| register.bank != Bank::Special);
        ["SI_", "S_", "V_"].iter().any(|prefix| instruction.opcode().starts_with(prefix))
            || instruction.operands().any(numbered)
    }

    fn control(&self, instruction: &Instruction) -> Control {
        opcodes::control(instruction)
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        stage::next(function)
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        if *pass == FRAME {
            return frame::lower(config, rewriter);
        } else if *pass == LANE_PSEUDOS {
            lanes::moves::expand(rewriter);
            return Ok(());
        }
        // Otherwise `next_pass` has seen to this.
        if config.names_passes() {
            stage::require_scalar_allocation(rewriter.function())?;
        }
        match config.strategy.as_deref() {
            Some(tracker::AS_IT_WAS) => tracker::lower(config, rewriter, false),
            Some(tracker::REPAIRED) => tracker::lower(config, rewriter, true),
            _ => lanes::lower(config, rewriter),
        }
    }

    fn assume_processor(&self, function: &Function) -> Assumption {
        processor::assume(function)
    }

    fn cpu_in_triple(&self, triple: &str) -> Option<String> {
        processor::in_triple(triple)
    }

    fn processor_has_register(&self, name: &str, config: &Config) -> bool {
        Subtarget::named(&config.cpu.value, None, false).is_none_or(|gpu| gpu.has_register(name))
    }

    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        FLAGS
    }

    fn feature_in_flags(&self, run_line: &RunLine) -> Option<&'static str> {
        (run_line.switch("amdgpu-enable-flat-scratch") == Some(true)).then_some("+enable-flat-scratch")
    }

    fn summary(&self, function: &Function, config: &Config) -> String {
        let wave = Subtarget::of(config, function).map(|subtarget| format!(" · wave{}", subtarget.wave_size));
        let age = Release::of(function)
            .old_spelling()
            .map(|releases| format!(" · LLVM {releases} file, {} rules", ABOUT.rules));
        [config.cpu.value.clone(), wave.unwrap_or_default(), age.unwrap_or_default()].concat()
    }

    fn spill_pseudo(&self, instruction: &Instruction) -> Option<crate::report::Direction> {
        let (_, direction) = pseudo::classify(instruction.opcode())?;
        Some(direction.pick(crate::report::Direction::Store, crate::report::Direction::Reload))
    }

    fn register_prefix(&self, in_mir: &str) -> Option<&'static str> {
        match in_mir {
            "sgpr" => Some("s"),
            "vgpr" => Some("v"),
            "agpr" => Some("a"),
            _ => None,
        }
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&semantics::AmdgpuSemantics)
    }

    fn dialects(&self) -> &'static [&'static dyn crate::listing::Dialect] {
        &[&assembly::Syntax]
    }

    fn partial_mir(&self) -> Option<&'static dyn super::PartialMir> {
        Some(&Amdgpu)
    }

    fn gpu(&self) -> Option<&'static dyn super::Gpu> {
        Some(&budget::AmdgpuBudget)
    }

    fn reserved_registers(&self, function: &Function, config: &Config) -> Option<Vec<String>> {
        let reserved = Machine::of(config, function).ok()?.reserved;
        let banks = [Bank::Sgpr, Bank::Vgpr, Bank::Agpr].into_iter();
        Some(banks.flat_map(|bank| reserved.dwords(bank)).map(Register::name).collect())
    }

    fn budget(&self) -> Option<&'static dyn crate::report::RegisterLimits> {
        Some(&budget::AmdgpuBudget)
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        Some(&backend::AmdgpuBackend)
    }
}
