//! From a program's text to the function in the panes.
//!
//! ```text
//! source + target ─▶ compiled ─▶ + options ─▶ current ─▶ the panes, and the picture of a step
//!                        └─▶ + inputs ─▶ reference run
//! ```

use reactive_graph::computed::Memo;
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::RwSignal;
use spillscope_core::engine::{Input, InstructionId, Shown, Text};
use spillscope_core::teach::course::settings;
use spillscope_core::teach::interpret::{Argument, Profile, RunOutcome};
use spillscope_core::teach::{self, AllocatedFunction, Allocation, CompiledProgram, LoweredProgram, Options};
use spillscope_core::view::{PaneRow, Side, counted};
use spillscope_core::{Error, Result};

use crate::reading::Reading;
use crate::server::announce;
use crate::{Choices, Shared};

#[derive(Clone, Copy)]
pub struct Lab {
    pub source: Memo<Option<Text>>,
    pub options: Memo<Options>,
    pub target: Memo<String>,
    /// The last program that compiled. A slip while typing leaves it in view.
    pub compiled: Memo<Option<Shared<CompiledProgram>>>,
    /// Whether `compiled` is the text in the editor.
    pub is_fresh: Memo<bool>,
    pub current: Memo<Option<Shared<Current>>>,
    /// Why the text does not compile, or cannot be allocated.
    pub error: Memo<Option<Error>>,
    /// The index of the function on show.
    pub function: Memo<usize>,
    /// The source's own run on the inputs.
    pub reference: Memo<Option<Result<Shared<Reference>>>>,
}

pub struct Current {
    pub options: Options,
    pub allocation: Allocation,
    pub listing: LoweredProgram,
    /// By function.
    pub shown: Vec<Shared<Shown>>,
}

pub struct Reference {
    pub arguments: Vec<Argument>,
    pub outcome: RunOutcome,
    pub profile: Profile,
}

impl Lab {
    pub fn new(count: Memo<u32>, files: RwSignal<Vec<Input>>, choices: Choices) -> Self {
        let source =
            Memo::new(
                move |_| {
                    if choices.is_program.get() { Some(files.read().first()?.text.clone()) } else { None }
                },
            );
        // A program that is opened without a target gets the first that accepts it, and keeps that as it is edited.
        let found_target = Memo::new(move |_| {
            count.track();
            let source = source.get_untracked().unwrap_or_default();
            if choices.is_new_program.get() {
                let first = || Some(teach::machines().next()?.name);
                return teach::target_for_new(&source).or_else(first).unwrap_or_default().to_owned();
            }
            teach::target_for(&source).map_or(Options::default().target, str::to_owned)
        });
        let target = Memo::new(move |_| choices.target.get().unwrap_or_else(|| found_target.get()));
        let options = Memo::new(move |_| Options { target: target.get(), ..choices.allocator.get() });
        let attempt =
            Memo::new(move |_| Some(CompiledProgram::new(&source.get()?, &target.get()).map(Shared)));
        let compiled_in = StoredValue::new((0, String::new()));
        let compiled = Memo::new(move |last: Option<&Option<Shared<CompiledProgram>>>| {
            let attempt = attempt.get()?;
            let context = (count.get(), target.get());
            let same = std::mem::replace(&mut *compiled_in.write_value(), context.clone()) == context;
            attempt.ok().or_else(|| if same { last?.clone() } else { None })
        });
        let allocated = Memo::new(move |_| Some(Current::new(&compiled.get()?, options.get())));
        Self {
            source,
            options,
            target,
            compiled,
            is_fresh: Memo::new(move |_| matches!(*attempt.read(), Some(Ok(_)))),
            current: Memo::new(move |_| allocated.get()?.ok()),
            error: Memo::new(move |_| attempt.get()?.err().or_else(|| allocated.get()?.err())),
            function: Memo::new(move |_| {
                let named =
                    |compiled: Shared<CompiledProgram>| compiled.find_function(&choices.function.get()?);
                compiled.get().and_then(named).unwrap_or(0)
            }),
            reference: Memo::new(move |_| {
                let compiled = compiled.get()?;
                let arguments = settings::arguments(&choices.inputs.get(), &compiled.program.signatures[0]);
                Some(Reference::new(&compiled, arguments).map(Shared::new))
            }),
        }
    }

    /// The editor has the problem, if there is one.
    pub fn reading(&self) -> Reading {
        let with_code =
            self.current.get().filter(|current| current.allocation.compiled.program.bare.is_none());
        let shown = with_code.map(|current| current.shown[self.function.get()].clone());
        Reading { is_stale: shown.is_some() && self.error.read().is_some(), shown, problem: None }
    }

    /// Whether the machine's back end prints assembly, which the After pane then starts with.
    pub fn prefers_assembly(&self) -> bool {
        self.compiled.get().is_some_and(|compiled| compiled.backend.assembly(&[], false).is_some())
    }

    /// Looks at the function on show, as allocated.
    pub fn with_allocated<T>(&self, look: impl FnOnce(&AllocatedFunction) -> T) -> Option<T> {
        Some(look(self.current.get()?.allocation.functions.get(self.function.get())?))
    }

    /// The spill code that the inputs execute or, if they do not run, that is written.
    pub fn traffic(&self, allocation: &Allocation) -> String {
        if allocation.compiled.program.bare.is_some() {
            return format!("{} spilled", counted(allocation.functions[0].slots.len(), "value"));
        }
        match self.reference.get() {
            Some(Ok(reference)) => format!("{} run", allocation.traffic(Some(&reference.profile))),
            _ => format!("{} written", allocation.traffic(None)),
        }
    }

    /// The name of a function of the program, unless it is the one on show.
    pub fn other_function(&self, index: usize) -> Option<String> {
        if index == self.function.get() {
            return None;
        }
        let compiled = self.compiled.get()?;
        Some(compiled.program.signatures[index].name.to_string())
    }

    /// The line of the program that a row is for.
    pub fn line_of(&self, row: &PaneRow) -> Option<u32> {
        let instruction: InstructionId = row.instruction(Side::Before).or(row.instruction(Side::After))?;
        self.current.get()?.listing.source_line(self.function.get(), instruction)
    }
}

impl Current {
    fn new(compiled: &Shared<CompiledProgram>, options: Options) -> Result<Shared<Self>> {
        announce("Allocating registers".to_owned());
        let allocation = compiled.0.allocate(&options)?;
        let listing = allocation.lower()?;
        let shown = listing.shown().map(Shared::new).collect();
        Ok(Shared::new(Self { options, allocation, listing, shown }))
    }
}

impl Reference {
    fn new(compiled: &CompiledProgram, arguments: Result<Vec<Argument>>) -> Result<Self> {
        let arguments = arguments?;
        let (outcome, profile) = compiled.interpret(0, &arguments)?;
        Ok(Self { arguments, outcome, profile })
    }
}
