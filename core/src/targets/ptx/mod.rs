//! PTX.

use super::{About, Config, Pass, Target};
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::trace::Rewriter;
use crate::{Error, Result};

pub struct Ptx;

static ABOUT: About = About {
    name: "ptx",
    title: "PTX",
    triple: "ptx32",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[],
    strategies: &[],
};

impl Target for Ptx {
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
        Err(Error::unsupported(function.line(), "lowering for PTX"))
    }

    fn lower(&self, pass: &Pass, _: &Config, _: &mut Rewriter) -> Result<()> {
        Err(Error::unsupported(0, pass.name))
    }
}
