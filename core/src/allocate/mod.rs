//! The teaching language and its register allocators.
//!
//! ```text
//! source ─ language ─▶ Compiled ─ an allocator, slots, emit ─▶ Allocation ─ lowerings ─▶ Trace
//!                         └─ interpret: the reference            the machine runs its `after`
//! ```
//!
//! The allocators know no target. They see numbered registers, some of which survive a call, and
//! a [`Backend`] writes their result as the MIR that LLVM would have after its own allocator.
//!
//! ```
//! use spillscope_core::allocate::{Options, allocate};
//!
//! let source = "fn f(a, b, c):\n  t = a * b\n  t = t + c\n  return t";
//! let allocation = allocate(source, &Options { registers: 2, ..Options::default() })?;
//! assert_eq!(allocation.functions[0].slots[0].values, ["c"]);
//! # Ok::<(), spillscope_core::Error>(())
//! ```

pub mod backend;
pub mod code;
mod coloring;
pub mod course;
mod emit;
mod interference;
pub mod interpret;
pub mod language;
mod linear_scan;
mod liveness;
mod lower;
pub mod machine;
mod nest;
mod next_use;
pub mod operator;
mod options;
pub mod pictures;
mod registers;
mod rounds;
mod slots;
pub mod steps;
#[cfg(test)]
mod tests;
mod traffic;

use std::sync::{Arc, OnceLock};

pub use backend::Backend;
pub use language::Threads;
pub use lower::Listing;
pub use options::{Algorithm, Options};
pub use registers::{Bank, Banks, RegisterFile};
pub use rounds::Round;
pub use slots::Slot;
pub use traffic::Traffic;

use self::code::{Class, Code, Program};
use self::liveness::Liveness;
use self::nest::Nest;
use self::next_use::Distances;
use self::rounds::Problem;
use self::steps::{Event, Recorder, Step};
use crate::targets::{self, Target};
use crate::{Error, Result};

/// Compiles a program and allocates its registers.
pub fn allocate(source: &str, options: &Options) -> Result<Allocation> {
    Compiled::new(source, &options.target)?.allocate(options)
}

/// The targets that the language compiles for.
pub fn targets() -> impl Iterator<Item = &'static dyn Target> {
    targets::TARGETS.iter().copied().filter(|target| target.backend().is_some())
}

/// The first of them that accepts a program: a GPU, if it uses `tid`.
pub fn target_for(source: &str) -> Option<&'static str> {
    targets().map(|target| target.about().name).find(|target| Compiled::new(source, target).is_ok())
}

/// A program checked for one target, with all that does not depend on the number of registers.
pub struct Compiled {
    pub target: &'static dyn Target,
    pub backend: &'static dyn Backend,
    pub program: Program,
    /// One for each function.
    analyses: Vec<Analyses>,
}

struct Analyses {
    liveness: Liveness,
    nest: Nest,
    /// Found when the one allocator that needs them first runs.
    distances: OnceLock<Arc<Distances>>,
}

pub struct Allocation {
    pub compiled: Arc<Compiled>,
    pub functions: Vec<Allocated>,
}

/// One function after allocation, and how it got there.
pub struct Allocated {
    pub banks: Banks,
    pub rounds: Vec<Round>,
    pub steps: Vec<Step>,
    /// With its spill code, and a home for every value.
    pub code: Code,
    pub slots: Vec<Slot>,
}

impl Compiled {
    pub fn new(source: &str, target: &str) -> Result<Arc<Self>> {
        let Some((target, backend)) =
            targets::find(target).and_then(|target| Some((target, target.backend()?)))
        else {
            let names: Vec<&str> = targets().map(|target| target.about().name).collect();
            return Err(Error::unsupported(
                0,
                format!("allocating for `{target}`; choose one of {}", names.join(", ")),
            ));
        };
        let program = language::compile(source, backend.threads())?;
        let analyse = |code: &Code| {
            let liveness = Liveness::new(code);
            let nest = Nest::new(code, &liveness.flow)?;
            Ok(Analyses { liveness, nest, distances: OnceLock::new() })
        };
        let analyses = program.functions.iter().map(analyse).collect::<Result<_>>()?;
        Ok(Arc::new(Self { target, backend, program, analyses }))
    }

    /// `options.target` is not looked at.
    pub fn allocate(self: &Arc<Self>, options: &Options) -> Result<Allocation> {
        let functions =
            (0..self.program.functions.len()).map(|function| self.allocate_function(function, options));
        Ok(Allocation { functions: functions.collect::<Result<_>>()?, compiled: self.clone() })
    }

    pub fn find_function(&self, name: &str) -> Option<usize> {
        self.program.signatures[..self.program.functions.len()]
            .iter()
            .position(|signature| signature.name == name)
    }

    /// The most values of a class that any statement of a function has live.
    pub fn pressure(&self, function: usize, class: Class) -> usize {
        let (code, liveness) = (&self.program.functions[function], &self.analyses[function].liveness);
        (0..code.statements.len()).map(|index| liveness.pressure(code, index, class)).max().unwrap_or(0)
    }

    /// The fewest registers of a class that the program can be allocated with.
    pub fn fewest_registers(&self, class: Class) -> usize {
        self.program.functions.iter().map(|code| registers::fewest(code, class).0).max().unwrap_or(0)
    }

    fn allocate_function(&self, function: usize, options: &Options) -> Result<Allocated> {
        let (code, Analyses { liveness, nest, distances }) =
            (&self.program.functions[function], &self.analyses[function]);
        let offer = |class| {
            self.backend
                .registers(class)
                .offer(options.count(class), options.callee_saved && code.has_calls())
        };
        let banks = Banks(Class::ALL.map(offer));
        registers::check_enough(code, &banks, self.backend.threads() == Threads::Lanes)?;

        let constants = if options.rematerialize { code.constants() } else { Vec::new() };
        let problem = Problem { code, liveness, nest, banks: &banks, constants: &constants };
        let mut recorder = Recorder::new(&options.overrules, function);
        let (rounds, mut code) = match options.algorithm {
            Algorithm::LinearScan => rounds::allocate(&problem, linear_scan::assign, &mut recorder),
            Algorithm::GraphColoring => rounds::allocate(&problem, coloring::assign, &mut recorder),
            Algorithm::NextUse => {
                let distances = distances.get_or_init(|| Arc::new(Distances::new(code, liveness, nest)));
                next_use::allocate(&problem, distances, &mut recorder)
            }
        };

        let slots = slots::number(&mut code, options.share_slots);
        let Traffic { stores, reloads } = Traffic::of(&code, &|_| 1);
        recorder.record(
            &code,
            None,
            Event::Finish { stores: stores as usize, reloads: reloads as usize, slots: slots.len() },
        );
        Ok(Allocated { banks, rounds, steps: recorder.steps, code, slots })
    }
}
