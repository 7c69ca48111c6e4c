//! Ties source lines to their instructions, in both directions.

use leptos::prelude::*;
use spillscope_core::engine::InstructionId;
use spillscope_core::teach::AllocatedFunction;
use spillscope_core::teach::drawings::shorten;
use spillscope_core::view::{PaneRow, Side};

use super::lab::Lab;
use crate::extend::Gutter;
use crate::{Mark, Tone};

pub fn install(lab: &'static Lab) {
    let page = lab.page;
    Effect::new(move || {
        let line = lab.hovered_line.get().or_else(|| lab.selected_line());
        page.mark("teach", line.map(|line| lab.marks(line)).unwrap_or_default());
    });
    page.add_gutter(move |_, row| {
        let line = lab.line_of(row)?;
        let names = |allocated: &AllocatedFunction| {
            let slot = allocated.slots.get(usize::try_from(row.slots.first()?.0).ok()?)?;
            Some(shorten(&slot.values.join(" "), 8))
        };
        let names = lab.with_allocated(names)?.unwrap_or_default();
        Some(Gutter::Note { class: "from-line", text: format!("{names} :{line}") })
    });
}

impl Lab {
    /// The line that is lit in the editor.
    pub fn linked_line(&self) -> Option<u32> {
        let hovered_row = || self.line_of(self.page.view.get()?.rows.get(self.page.hovered_row.get()?)?);
        self.hovered_line.get().or_else(hovered_row).or_else(|| self.selected_line())
    }

    /// Goes to the first instruction of a line, in whichever function has it.
    pub fn reveal_line(&self, line: u32) {
        let Some(compiled) = self.compiled.get_untracked() else { return };
        let function =
            compiled.program.functions.iter().rposition(|code| code.statements[0].line <= line).unwrap_or(0);
        if function != self.function.get_untracked() {
            self.select_function(function);
        } else if let Some(mark) = untrack(|| self.marks(line)).first() {
            self.page.reveal(mark.instruction);
        } else {
            self.page.settings.selected.clear();
        }
    }

    pub fn select_function(&self, function: usize) {
        if let Some(compiled) = self.compiled.get_untracked() {
            self.page.settings.function.set(compiled.program.signatures[function].name.to_string());
            [self.page.settings.decision, self.page.settings.edge].iter().for_each(|choice| choice.clear());
            self.page.forget_position();
        }
    }

    fn selected_line(&self) -> Option<u32> {
        self.line_of(&self.page.selected_row()?)
    }

    fn line_of(&self, row: &PaneRow) -> Option<u32> {
        self.source_line(row.instruction(Side::Before).or(row.instruction(Side::After))?)
    }

    fn source_line(&self, instruction: InstructionId) -> Option<u32> {
        self.current.read().as_ref()?.listing.source_line(self.function.get(), instruction)
    }

    fn marks(&self, line: u32) -> Vec<Mark> {
        let (Some(current), function) = (self.current.get(), self.function.get()) else { return Vec::new() };
        let trace = &current.listing.lowerings[function].trace;
        let mut marks = Vec::new();
        for (side, code) in [(Side::Before, &trace.before), (Side::After, &trace.after)] {
            let on_line = code
                .instructions()
                .filter(|&(id, _)| current.listing.source_line(function, id) == Some(line));
            marks.extend(on_line.map(|(instruction, _)| Mark { side, instruction, tone: Tone::Current }));
        }
        marks
    }
}
