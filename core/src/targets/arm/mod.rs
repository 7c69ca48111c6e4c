//! ARM.

use super::{About, Config, Pass, Target};
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use crate::{Error, Result};

pub struct Arm;

static ABOUT: About = About {
    name: "arm",
    title: "ARM",
    triple: "armv7-linux-gnueabi",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[],
    strategies: &[],
};

impl Target for Arm {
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
        Err(Error::unsupported(function.line(), "lowering for ARM"))
    }

    fn lower(&self, pass: &Pass, _: &Config, _: &mut Rewriter) -> Result<()> {
        Err(Error::unsupported(0, pass.name))
    }
}
