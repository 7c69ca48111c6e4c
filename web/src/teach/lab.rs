//! What the parts around a program share.

use leptos::prelude::*;
use spillscope_core::teach::{Algorithm, Options, ValueClass};
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::program::{AskFunctionAt, AskProgram, Program};

use crate::{Answer, Choice, Page};

#[derive(Clone, Copy)]
pub struct Lab {
    pub page: Page,
    pub program: Answer<Program>,
    pub options: Choice<Options>,
    /// The source line that the allocator's step is about.
    pub step_line: RwSignal<Option<u32>>,
}

impl Lab {
    pub fn new(page: Page) -> Self {
        let program = page.watch(move || page.settings.is_program.get().then_some(AskProgram));
        Self { page, program, options: page.settings.allocator, step_line: RwSignal::new(None) }
    }

    pub fn error(self) -> Option<spillscope_core::Error> {
        self.program.get()?.error.clone()
    }

    /// Whether there is no program, only a graph or intervals.
    pub fn is_bare(self) -> bool {
        self.program.get().is_some_and(|program| program.bare.is_some())
    }

    /// The allocator that runs, which on such a text may not be the one in the options.
    pub fn algorithm(self) -> Algorithm {
        let bare = self.program.get().and_then(|program| Some(program.bare.as_ref()?.1));
        bare.unwrap_or_else(|| self.options.get().algorithm)
    }

    /// How many registers of a class the target has.
    pub fn available(self, class: ValueClass) -> usize {
        self.program.get().map_or(0, |program| program.registers[class as usize].1)
    }

    /// How many of them the allocator is given.
    pub fn offered(self, class: ValueClass) -> usize {
        self.options.get().count(class).min(self.available(class))
    }

    pub fn set_registers(self, class: ValueClass, count: usize) {
        let has_vectors = untrack(|| self.available(ValueClass::Vector)) > 0;
        self.options.update(|options| {
            let vectors = options.vector_registers;
            options.set_count(class, count);
            // A target without vector registers leaves their number to a later one that has them.
            if !has_vectors {
                options.vector_registers = vectors;
            }
        });
        self.page.settings.plots_vectors.set(class == ValueClass::Vector);
        self.forget_position();
    }

    /// Drops what would mean something else in another allocation.
    pub fn start_over(self) {
        self.options.update(Options::forget_choices);
        self.forget_position();
    }

    pub fn forget_position(self) {
        let settings = self.page.settings;
        [settings.decision, settings.edge, settings.executed].iter().for_each(Choice::clear);
        self.page.forget_position();
    }

    /// Goes to the first instruction of a line, in whichever function has it.
    pub fn reveal_line(self, line: u32) {
        let page = self.page;
        page.engine.withdraw::<AskFunctionAt>();
        page.engine.ask(AskFunctionAt(line), move |other| {
            if let Some(name) = other {
                page.select_function(name);
            }
            page.reveal_row(AskRow::SourceLine(line));
        });
    }
}
