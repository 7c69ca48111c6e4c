//! From the program's text to the function in the panes.
//!
//! ```text
//! source + target ─▶ compiled ─▶ + options ─▶ current ─▶ the panes, and the picture of a step
//!                        └─▶ + inputs ─▶ reference run
//! ```

use leptos::prelude::*;
use spillscope_core::engine::Text;
use spillscope_core::teach::course::settings;
use spillscope_core::teach::interpret::{Argument, Profile, RunOutcome};
use spillscope_core::teach::{self, AllocatedFunction, Allocation, CompiledProgram, Options, ValueClass};
use spillscope_core::{Error, Result};

use super::allocations::{Allocations, Current};
use crate::reading::Reading;
use crate::{Choice, Page, Panel, Shared};

pub struct Lab {
    pub page: Page,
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
    /// The class whose slider was moved last, which the plot varies.
    pub varied: Memo<ValueClass>,
    /// The source line that the pointer is on, and the one that the allocator's step is about.
    pub hovered_line: RwSignal<Option<u32>>,
    pub step_line: RwSignal<Option<u32>>,
}

pub struct Reference {
    pub arguments: Vec<Argument>,
    pub outcome: RunOutcome,
    pub profile: Profile,
}

impl Lab {
    pub fn create(page: Page) -> &'static Self {
        let source = Memo::new(move |_| {
            Some(page.files.read().first().filter(|_| page.settings.is_program.get())?.text.clone())
        });
        let chosen = Memo::new(move |_| {
            let mut stored = page.settings.teaching.get();
            stored.extend(page.settings.target.get().map(|target| (settings::TARGET.to_owned(), target)));
            settings::options(&stored)
        });
        let options = Memo::new(move |_| chosen.get().unwrap_or_default());
        let target = Memo::new(move |_| options.read().target.clone());
        let attempt =
            Memo::new(move |_| Some(CompiledProgram::new(&source.get()?, &target.get()).map(Shared)));
        let compiled_in = StoredValue::new((0, String::new()));
        let compiled = Memo::new(move |last: Option<&Option<Shared<CompiledProgram>>>| {
            let context = (page.opened_count.get(), target.get());
            let same = std::mem::replace(&mut *compiled_in.write_value(), context.clone()) == context;
            attempt.get()?.ok().or_else(|| last.filter(|_| same)?.clone())
        });
        let allocations = Allocations::default();
        let allocated = Memo::new(move |_| Some(allocations.get(&compiled.get()?, &options.read())));
        let plots_vectors = page.settings.plots_vectors;
        let varied = Memo::new(move |_| {
            let has_vectors = teach::register_file(&target.read(), ValueClass::Vector).size() > 0;
            if plots_vectors.get() && has_vectors { ValueClass::Vector } else { ValueClass::Scalar }
        });
        let function_name = page.settings.function;
        let function = Memo::new(move |_| {
            let named = |compiled: Shared<CompiledProgram>| compiled.find_function(&function_name.get()?);
            compiled.get().and_then(named).unwrap_or(0)
        });
        let arguments = Memo::new(move |_| {
            Some(settings::arguments(&page.settings.teaching.get(), &compiled.get()?.program.signatures[0]))
        });
        let lab: &Self = Box::leak(Box::new(Self {
            page,
            source,
            options,
            target,
            compiled,
            is_fresh: Memo::new(move |_| matches!(*attempt.read(), Some(Ok(_)))),
            current: Memo::new(move |_| allocated.get()?.ok()),
            error: Memo::new(move |_| {
                attempt.get()?.err().or_else(|| chosen.get().err()).or_else(|| allocated.get()?.err())
            }),
            function,
            reference: Memo::new(move |_| {
                Some(Reference::new(&*compiled.get()?, arguments.get()?).map(Shared::new))
            }),
            varied,
            hovered_line: RwSignal::new(None),
            step_line: RwSignal::new(None),
        }));
        page.program.set(Memo::new(move |_| lab.reading()).into());
        Effect::new(move || {
            page.opened_count.track();
            if source.read_untracked().is_some() {
                untrack(|| lab.set_up());
            }
        });
        allocations.prepare_when_idle(lab);
        lab
    }

    /// The editor has the problem, if there is one.
    fn reading(&self) -> Reading {
        let shown = self.current.get().map(|current| current.shown[self.function.get()].clone());
        Reading { is_stale: shown.is_some() && self.error.read().is_some(), shown, problem: None }
    }

    /// Fills in the settings that a newly opened program comes without.
    fn set_up(&self) {
        let page = self.page;
        if !self.is_fresh.get() && page.settings.target.get().is_none() {
            let target = self.source.get().and_then(|source| teach::target_for(&source));
            page.settings.target.set(target.map(str::to_owned));
        }
        // In ten lines of code, the instructions between the spills are worth seeing too.
        page.settings.unfolded.set(true);
        page.settings.panel.set(page.settings.panel.get().unwrap_or(Panel::Allocator));
        page.reveal_row(page.settings.selected.get().unwrap_or(0));
    }

    /// Changes one of the allocator's options, or an input, by its key. An empty value clears it.
    pub fn change(&self, key: &str, value: &str) {
        let mut stored = self.page.settings.teaching.get_untracked();
        match value {
            "" => stored.remove(key),
            _ => stored.insert(key.to_owned(), value.to_owned()),
        };
        self.page.settings.teaching.set(stored);
    }

    /// The options once a slider has moved to `count`.
    pub fn with_registers(&self, class: ValueClass, count: usize) -> Options {
        let mut options = self.options.get();
        let vectors = options.vector_registers;
        options.set_count(class, count);
        // A target without vector registers leaves their number to a later one that has them.
        if self.available(ValueClass::Vector) == 0 {
            options.vector_registers = vectors;
        }
        options
    }

    pub fn set_registers(&self, class: ValueClass, count: usize) {
        let Options { registers, vector_registers, .. } = untrack(|| self.with_registers(class, count));
        for (key, count) in settings::REGISTERS.into_iter().zip([Some(registers), vector_registers]) {
            self.change(key, &count.map(|count| count.to_string()).unwrap_or_default());
        }
        self.page.settings.plots_vectors.set(class == ValueClass::Vector);
        self.start_over();
    }

    /// Drops what would mean something else in another allocation.
    pub fn start_over(&self) {
        self.change(settings::OVERRULES, "");
        self.forget_position();
    }

    pub fn forget_position(&self) {
        [self.page.settings.decision, self.page.settings.edge, self.page.settings.executed]
            .iter()
            .for_each(Choice::clear);
        self.page.forget_position();
    }

    /// Looks at the function on show, as allocated.
    pub fn with_allocated<T>(&self, look: impl FnOnce(&AllocatedFunction) -> T) -> Option<T> {
        Some(look(self.current.get()?.allocation.functions.get(self.function.get())?))
    }

    /// The spill code that the inputs execute or, if they do not run, that is written.
    pub fn traffic(&self, allocation: &Allocation) -> String {
        match self.reference.get() {
            Some(Ok(reference)) => format!("{} run", allocation.traffic(Some(&reference.profile))),
            _ => format!("{} written", allocation.traffic(None)),
        }
    }

    /// How many registers of a class the target has.
    pub fn available(&self, class: ValueClass) -> usize {
        teach::register_file(&self.target.read(), class).size()
    }

    /// What to call the registers of a class.
    pub fn noun(&self, class: ValueClass) -> &'static str {
        teach::register_file(&self.target.read(), class).title
    }
}

impl Reference {
    fn new(compiled: &CompiledProgram, arguments: Result<Vec<Argument>>) -> Result<Self> {
        let arguments = arguments?;
        let (outcome, profile) = compiled.interpret(0, &arguments)?;
        Ok(Self { arguments, outcome, profile })
    }
}
