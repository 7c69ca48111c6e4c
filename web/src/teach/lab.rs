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
use crate::{Choice, Page, Shared};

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
    /// The allocator's step, the stressed edge, and how far the machine has run.
    pub decision: Choice,
    pub edge: Choice,
    pub executed: Choice,
    /// The class whose slider was moved last, which the plot varies.
    pub varied: Memo<ValueClass>,
    plots_vectors: Choice,
    pub overrules: Choice,
    pub hides_live_sets: Choice,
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
            Some(page.files.read().first().filter(|_| page.language.is_on())?.text.clone())
        });
        let chosen = Memo::new(move |_| settings::options(&page.settings.read()));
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
        let plots_vectors = page.choice("plot-vectors");
        let varied = Memo::new(move |_| {
            let has_vectors = teach::register_file(&target.read(), ValueClass::Vector).size() > 0;
            if plots_vectors.is_on() && has_vectors { ValueClass::Vector } else { ValueClass::Scalar }
        });
        let function_name = page.choice("function");
        let function = Memo::new(move |_| {
            let named = |compiled: Shared<CompiledProgram>| compiled.find_function(&function_name.get()?);
            compiled.get().and_then(named).unwrap_or(0)
        });
        let arguments = Memo::new(move |_| {
            Some(settings::arguments(&page.settings.read(), &compiled.get()?.program.signatures[0]))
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
            decision: page.choice("decision"),
            edge: page.choice("edge"),
            executed: page.choice("executed"),
            plots_vectors,
            varied,
            overrules: page.choice(settings::OVERRULES),
            hides_live_sets: page.choice("hide-live-sets"),
            hovered_line: RwSignal::new(None),
            step_line: RwSignal::new(None),
        }));
        Effect::new(move |opened: Option<u32>| lab.fill_panes(opened));
        allocations.prepare_when_idle(lab);
        lab
    }

    /// Returns which opening of a file the panes now show.
    fn fill_panes(&self, shown: Option<u32>) -> u32 {
        let (page, opened) = (self.page, self.page.opened_count.get());
        if self.source.read().is_none() {
            return opened;
        }
        match self.current.get() {
            Some(current) => page.show(current.shown[self.function.get()].clone()),
            None => page.clear(),
        }
        if shown != Some(opened) {
            untrack(|| self.set_up());
        }
        opened
    }

    /// Fills in the settings that a newly opened program comes without.
    fn set_up(&self) {
        let page = self.page;
        if !self.is_fresh.get() && !page.settings.read().contains_key(settings::TARGET) {
            let target = self.source.get().and_then(|source| teach::target_for(&source));
            self.change(settings::TARGET, target.unwrap_or_default());
        }
        // In ten lines of code, the instructions between the spills are worth seeing too.
        page.unfolded.switch(true);
        page.tab.set(page.tab.get().as_deref().unwrap_or(super::allocator::TAB));
        page.reveal_row(page.selected.number().unwrap_or(0));
    }

    /// Changes a setting by its key. An empty value clears it.
    pub fn change(&self, key: &str, value: &str) {
        self.page.settings.update(|settings| match value {
            "" => drop(settings.remove(key)),
            _ => drop(settings.insert(key.to_owned(), value.to_owned())),
        });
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
        self.plots_vectors.switch(class == ValueClass::Vector);
        self.start_over();
    }

    /// Drops what would mean something else in another allocation.
    pub fn start_over(&self) {
        self.overrules.clear();
        self.forget_position();
    }

    pub fn forget_position(&self) {
        [self.decision, self.edge, self.executed].iter().for_each(Choice::clear);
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
