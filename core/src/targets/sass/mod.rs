//! SASS, the machine code of NVIDIA's GPUs from sm_70 on. ptxas writes it, so there is no MIR: only the
//! disassembly is read.

mod budget;
mod counters;
mod effects;
mod flow;
mod frame;
mod instruction;
mod metadata;
mod occupancy;
mod printout;
mod reader;
mod registers;
mod totals;

use super::{About, Config, Gpu, Target};
use crate::listing::Dialect;
use crate::mir::{Function, Instruction};
use crate::report::RegisterLimits;

pub struct Sass;

/// Prints the code of every GPU in a file, with ptxas's record of its spills.
const CUOBJDUMP: &str = "cuobjdump -sass -elf file.o";

static ABOUT: About = About {
    cpus: &[
        "sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_100", "sm_101", "sm_103",
        "sm_120", "sm_121",
    ],
    ..About::unlowered("sass", "NVIDIA SASS", "sass")
};

impl Target for Sass {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        architecture == ABOUT.triple
    }

    fn recognises(&self, _: &Instruction) -> bool {
        false
    }

    fn summary(&self, _: &Function, config: &Config) -> String {
        if config.cpu.value.is_empty() { ABOUT.title.to_owned() } else { config.cpu.value.clone() }
    }

    fn budget(&self) -> Option<&'static dyn RegisterLimits> {
        Some(&budget::Budget)
    }

    fn gpu(&self) -> Option<&'static dyn Gpu> {
        Some(&budget::Budget)
    }

    fn dialects(&self) -> &'static [&'static dyn Dialect] {
        &[&reader::Syntax]
    }
}
