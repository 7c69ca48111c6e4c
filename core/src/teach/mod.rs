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
pub mod grading;
pub mod interpret;
pub mod language;
mod lower;
mod options;
pub mod pictures;
pub mod program;
pub mod rewritten;
pub mod run;
mod spelling;
mod traffic;

use std::sync::Arc;

pub use self::annotations::Annotations;
pub use self::lower::LoweredProgram;
pub use self::options::Options;
use self::program::{Operation, SourceProgram};
pub use crate::backend::Parameter;
use crate::backend::{Backend, Threads};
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

/// A machine that the language compiles for.
#[derive(Clone, Copy)]
pub struct TeachingMachine {
    /// As options spell it.
    pub name: &'static str,
    pub title: &'static str,
    pub target: &'static dyn Target,
    pub backend: &'static dyn Backend,
}

/// All of them: the textbooks' one, which new programs use, then the other CPUs, then the GPUs.
pub fn machines() -> impl Iterator<Item = TeachingMachine> {
    let machine = |&target: &&'static dyn Target| {
        let (about, backend) = (target.about(), target.backend()?);
        let (name, title) = backend.machine().unwrap_or((about.name, about.title));
        Some(TeachingMachine { name, title, target, backend })
    };
    let mut all: Vec<TeachingMachine> = targets::TARGETS.iter().filter_map(machine).collect();
    all.sort_by_key(|machine| match machine.backend.threads() {
        Threads::One => usize::from(machine.target.isa().is_some()),
        Threads::Lanes | Threads::Separate => 2,
    });
    all.into_iter()
}

/// By its name or its triple.
pub fn find_machine(name: &str) -> Result<TeachingMachine> {
    let (target, architecture) =
        (targets::find(name).map(|target| target.about().name), name.split('-').next());
    let is_named = |machine: &TeachingMachine| match machine.backend.machine() {
        Some(_) => architecture == Some(machine.name),
        None => target == Some(machine.name),
    };
    machines().find(is_named).ok_or_else(|| {
        let names: Vec<&str> = machines().map(|machine| machine.name).collect();
        Error::unsupported(0, format!("allocating for `{name}`; choose one of {}", names.join(", ")))
    })
}

/// What one of them has of a class of registers.
pub fn register_file(target: &str, class: ValueClass) -> RegisterFile {
    find_machine(target).map_or(RegisterFile::NONE, |machine| machine.backend.registers(class))
}

/// For a lesson or a link that names no target: the default if that accepts the program, or else the first that does.
pub fn target_for(source: &str) -> Option<&'static str> {
    let default = CompiledProgram::new(source, &Options::default().target);
    default.map(|compiled| compiled.machine).ok().or_else(|| target_for_new(source))
}

/// For a new program, the first machine that accepts it: a GPU, if it uses `tid`.
pub fn target_for_new(source: &str) -> Option<&'static str> {
    machines().map(|machine| machine.name).find(|target| CompiledProgram::new(source, target).is_ok())
}

/// A program checked for one target, with all that does not depend on the number of registers.
pub struct CompiledProgram {
    /// As options spell it.
    pub machine: &'static str,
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
        let TeachingMachine { name: machine, target, backend, .. } = find_machine(target)?;
        let program = language::compile(source, backend)?;
        let analyses = program.functions.iter().map(|function| AnalysedFunction::new(function));
        let mut analyses: Vec<AnalysedFunction> = analyses.collect::<Result<_>>()?;
        analyses[0].bare.clone_from(&program.bare);
        Ok(Arc::new(Self { machine, target, backend, program, analyses }))
    }

    /// `options.target` is not looked at.
    pub fn allocate(self: &Arc<Self>, options: &Options) -> Result<Allocation> {
        let mut functions = Vec::new();
        for (index, function) in self.analyses.iter().enumerate() {
            functions.push(function.allocate(self.request(options, index))?);
        }
        Ok(Allocation { functions, compiled: self.clone() })
    }

    /// What the options ask of one function's allocation.
    fn request<'a>(&self, options: &'a Options, function: usize) -> Request<'a> {
        Request {
            algorithm: options.algorithm,
            files: ValueClass::ALL.map(|class| (self.backend.registers(class), options.count(class))),
            callee_saved: options.callee_saved,
            rematerialize: options.rematerialize,
            share_slots: options.share_slots,
            one_pass: options.one_pass,
            overrules: options.overrules.iter().filter(|overrule| overrule.function == function).collect(),
            order: options.order_of(function),
        }
    }

    /// What the machine's instruction for an operation asks of an allocator, if anything.
    fn describe_demand(&self, operation: &Operation) -> Option<String> {
        let Operation::Binary { demand, .. } = operation else { return None };
        let (file, mut parts) = (self.backend.registers(ValueClass::Scalar), Vec::new());
        if demand.is_two_address {
            parts.push("two-address".to_owned());
        }
        for (number, role) in demand.works_in.into_iter().zip(["result", "left operand", "right operand"]) {
            parts.extend(number.map(|number| format!("{role} in {}", file.name(number))));
        }
        let destroyed: Vec<_> = (0..32)
            .filter(|number| demand.destroys >> number & 1 == 1)
            .map(|number| file.name(number))
            .collect();
        if !destroyed.is_empty() {
            parts.push(format!("overwrites {}", destroyed.join(" and ")));
        }
        if parts.is_empty() { None } else { Some(parts.join(", ")) }
    }

    /// The allocators that can work on it: all, unless it is a bare graph or a list of intervals.
    pub fn algorithms(&self) -> Vec<Algorithm> {
        Algorithm::ALL.into_iter().filter(|&algorithm| self.algorithm_for(algorithm) == algorithm).collect()
    }

    /// The one that runs when this one is asked for.
    pub fn algorithm_for(&self, wanted: Algorithm) -> Algorithm {
        self.analyses[0].algorithm_for(wanted)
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
