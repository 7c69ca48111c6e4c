//! R600.

use super::{About, Config, Pass, Target};
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use crate::{Error, Result};

pub struct R600;

static ABOUT: About = About {
    name: "r600",
    title: "R600",
    triple: "r600",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[],
    strategies: &[],
};

impl Target for R600 {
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
        Err(Error::unsupported(function.line(), "lowering for R600"))
    }

    fn lower(&self, pass: &Pass, _: &Config, _: &mut Rewriter) -> Result<()> {
        Err(Error::unsupported(0, pass.name))
    }
}
