//! The input as text, beside the panes. Every change lowers it again.

use leptos::prelude::*;
use spillscope_core::view::Side;

use crate::Page;
use crate::widgets::{Editor, LineMark, boxed, button, fresh, heading, mir_colours, text, toggle};

pub fn view(page: Page) -> AnyView {
    let file = RwSignal::new(0);
    fresh(move || {
        if !page.editing.get() || page.settings.is_program.get() {
            return Vec::new();
        }
        let count = page.opened_count.get();
        let files = page.files.get_untracked();
        let index = file.get().min(files.len().saturating_sub(1));
        let Some(input) = files.get(index) else { return Vec::new() };

        let tab = |(other, input): (usize, &spillscope_core::engine::Input)| {
            toggle(&input.name, "", move || other == index, move || file.set(other))
        };
        let header = vec![
            heading("Input"),
            if files.len() > 1 {
                boxed("segmented", files.iter().enumerate().map(tab).collect())
            } else {
                text("muted", &input.name)
            },
            text("spacer", ""),
            button("Done", "", move || page.editing.set(false)),
        ];
        let caret = Signal::derive(move || {
            page.go_to_fault.track();
            let _chosen = (page.settings.function.get(), page.settings.log_pass.get());
            untrack(|| fault(page).or_else(|| selected_line(page, index))).or(Some(1))
        });
        let marks = Signal::derive(move || page.problem.read().iter().map(LineMark::error).collect());
        let editor = view! {
            <Editor
                label="Input"
                history=format!("{count} {index}")
                text=input.text.clone()
                colours=mir_colours
                marks
                caret
                on_change=Callback::new(move |text| page.edit_file(index, text))
            />
        };
        vec![boxed("side source", vec![boxed("pane-header", header), editor.into_any()])]
    })
}

fn fault(page: Page) -> Option<u32> {
    page.problem.read().as_ref().map(|error| error.line).filter(|&line| line > 0)
}

/// The line of the selected instruction, or of the nearest one that was read from the file.
fn selected_line(page: Page, file: usize) -> Option<u32> {
    let view = page.view.get()?;
    let side = if file > 0 || view.shown.is_lone() { Side::After } else { Side::Before };
    let selected = page.settings.selected.get().or_else(|| view.rows.first_of_interest()).unwrap_or(0);
    let mut nearest = view.rows.iter().take(selected + 1).rev().chain(view.rows.iter().skip(selected));
    nearest.find_map(|row| Some(view.function(side).line_of(row.instruction(side)?)).filter(|&line| line > 0))
}
