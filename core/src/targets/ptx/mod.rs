//! PTX, as LLVM's first back end for it (2010 to 2012) spilled: a slot is one more register, and a
//! spill is a move. That back end is older than MIR, so the spelling is ours; see `docs/targets.md`.

mod assembly;
mod backend;
mod branches;
mod instruction;
mod phis;
mod reason;
mod registers;
mod semantics;
mod spills;

use super::{About, Config, Pass, Strategy, Target};
use crate::Result;
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::report::Direction;
use crate::trace::Rewriter;

pub struct Ptx;

/// `$s0 = DECLAREREG 32` is `.reg .b32 s0;`.
const DECLARE: &str = "DECLAREREG";
const NARROW_SPILL: &str = "narrow-spill-2011";
const NO_SPILLS: &str = "no-spills-2011";
const SPILLS: Pass = Pass { name: "ptx-lower-spills", title: "Turn spills into moves", followed_by: &[] };
const PHIS: Pass =
    Pass { name: "phi-node-elimination", title: "Turn PHIs into copies", followed_by: &[SPILLS.name] };

static ABOUT: About = About {
    name: "ptx",
    title: "PTX",
    triple: "ptx64",
    rules: "LLVM's PTX back end of 2011, corrected",
    cpus: &[],
    features: &[],
    passes: &[PHIS, SPILLS],
    strategies: &[
        Strategy {
            name: NARROW_SPILL,
            title: "Narrow spill (2011)",
            pass: SPILLS.name,
            description: "Spills and reloads a 64-bit integer with the move meant for 32 bits.",
        },
        Strategy {
            name: NO_SPILLS,
            title: "Never spill (2011)",
            pass: SPILLS.name,
            description: "PTX registers are virtual and never run out, so a spill is an error in the compiler.",
        },
    ],
};

impl Target for Ptx {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        matches!(architecture, "ptx32" | "ptx64")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        matches!(instruction.opcode(), "SPILL" | "RELOAD" | "BRAd" | "BRAdp" | "EXIT" | DECLARE)
    }

    fn control(&self, instruction: &Instruction) -> Control {
        branches::control(instruction)
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        let has_phis = function.instructions().any(|(_, instruction)| instruction.opcode() == "PHI");
        Ok(if has_phis { &PHIS } else { &SPILLS })
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        if *pass == PHIS { phis::eliminate(rewriter) } else { spills::lower(config, rewriter) }
    }

    fn assembly(&self, _: &Function, instruction: &Instruction) -> Option<String> {
        assembly::print(instruction)
    }

    fn spill_pseudo(&self, instruction: &Instruction) -> Option<Direction> {
        match instruction.opcode() {
            "SPILL" => Some(Direction::Store),
            "RELOAD" => Some(Direction::Reload),
            _ => None,
        }
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&Ptx)
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        Some(&backend::PtxBackend)
    }
}
