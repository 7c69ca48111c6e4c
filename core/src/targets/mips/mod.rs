//! MIPS.

use super::{About, Config, Pass, Target};
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use crate::{Error, Result};

pub struct Mips;

static ABOUT: About = About {
    name: "mips",
    title: "MIPS",
    triple: "mipsel-linux-gnu",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[],
    strategies: &[],
};

impl Target for Mips {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        ABOUT.triple.split('-').next() == Some(architecture)
    }

    fn recognises(&self, _: &Instruction) -> bool {
        false
    }

    fn control(&self, instruction: &Instruction) -> Control {
        Control::guess(instruction)
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        Err(Error::unsupported(function.line(), "lowering for MIPS"))
    }

    fn lower(&self, pass: &Pass, _: &Config, _: &mut Rewriter) -> Result<()> {
        Err(Error::unsupported(0, pass.name))
    }
}
