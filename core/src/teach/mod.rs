//! The teaching language and its course.
//!
//! ```text
//! source ─ language ─▶ CompiledProgram ─ regalloc ─▶ Allocation ─ emit, lowerings ─▶ Trace
//!                         └─ interpret: the reference        the simulator runs its `after`
//! ```
//!
//! A target's [`Backend`] writes an allocation as the MIR that LLVM would have after its own allocator.

mod annotations;
pub mod course;
pub mod drawings;
mod emit;
pub mod interpret;
pub mod language;
mod lower;
mod options;
pub mod pictures;
pub mod program;
pub mod run;
mod traffic;

use std::sync::Arc;

pub use self::annotations::Annotations;
pub use self::lower::LoweredProgram;
pub use self::options::Options;
use self::program::SourceProgram;
use crate::backend::Backend;
pub use crate::backend::Parameter;
pub use crate::regalloc::{
    Algorithm, AllocatedFunction, RegisterFile, SpillSlot, Traffic, ValueClass, ValueKind, steps,
};
use crate::regalloc::{AnalysedFunction, Request};
use crate::targets::{self, Target};
use crate::{Error, Result};

/// Compiles a program and allocates its registers.
///
/// ```
/// use spillscope_core::allocate::{Options, allocate};
///
/// let source = "fn f(a, b, c):\n  t = a * b\n  t = t + c\n  return t";
/// let allocation = allocate(source, &Options { registers: 2, ..Options::default() })?;
/// assert_eq!(allocation.functions[0].slots[0].values, ["c"]);
/// # Ok::<(), spillscope_core::Error>(())
/// ```
pub fn allocate(source: &str, options: &Options) -> Result<Allocation> {
    CompiledProgram::new(source, &options.target)?.allocate(options)
}

/// The targets that the language compiles for.
pub fn targets() -> impl Iterator<Item = &'static dyn Target> {
    targets::TARGETS.iter().copied().filter(|target| target.backend().is_some())
}

/// What one of them has of a class of registers.
pub fn register_file(target: &str, class: ValueClass) -> RegisterFile {
    let backend = targets::find(target).and_then(|target| target.backend());
    backend.map_or(RegisterFile::NONE, |backend| backend.registers(class))
}

/// The first of them that accepts a program: a GPU, if it uses `tid`.
pub fn target_for(source: &str) -> Option<&'static str> {
    targets().map(|target| target.about().name).find(|target| CompiledProgram::new(source, target).is_ok())
}

/// A program checked for one target, with all that does not depend on the number of registers.
pub struct CompiledProgram {
    pub target: &'static dyn Target,
    pub backend: &'static dyn Backend,
    pub program: SourceProgram,
    /// One for each function.
    analyses: Vec<AnalysedFunction>,
}

pub struct Allocation {
    pub compiled: Arc<CompiledProgram>,
    pub functions: Vec<AllocatedFunction>,
}

impl CompiledProgram {
    pub fn new(source: &str, target: &str) -> Result<Arc<Self>> {
        let found = targets::find(target);
        let Some((target, backend)) = found.zip(found.and_then(|target| target.backend())) else {
            let names: Vec<&str> = targets().map(|target| target.about().name).collect();
            let message = format!("allocating for `{target}`; choose one of {}", names.join(", "));
            return Err(Error::unsupported(0, message));
        };
        let program = language::compile(source, backend.threads())?;
        let analyses = program.functions.iter().map(|function| AnalysedFunction::new(function));
        let analyses = analyses.collect::<Result<_>>()?;
        Ok(Arc::new(Self { target, backend, program, analyses }))
    }

    /// `options.target` is not looked at.
    pub fn allocate(self: &Arc<Self>, options: &Options) -> Result<Allocation> {
        let mut functions = Vec::new();
        for (index, function) in self.analyses.iter().enumerate() {
            functions.push(function.allocate(Request {
                algorithm: options.algorithm,
                files: ValueClass::ALL.map(|class| (self.backend.registers(class), options.count(class))),
                callee_saved: options.callee_saved,
                rematerialize: options.rematerialize,
                share_slots: options.share_slots,
                overrules: options.overrules.iter().filter(|overrule| overrule.function == index).collect(),
            })?);
        }
        Ok(Allocation { functions, compiled: self.clone() })
    }

    pub fn find_function(&self, name: &str) -> Option<usize> {
        let defined = &self.program.signatures[..self.program.functions.len()];
        defined.iter().position(|signature| signature.name == name)
    }

    /// The most values of a class that any statement of a function has live.
    pub fn pressure(&self, function: usize, class: ValueClass) -> usize {
        let function = &self.analyses[function];
        function.pressure(0..function.code.statements.len(), class)
    }

    /// The fewest registers of a class that the program can be allocated with.
    pub fn fewest_registers(&self, class: ValueClass) -> usize {
        self.analyses.iter().map(|function| function.fewest_registers(class)).max().unwrap_or(0)
    }
}
