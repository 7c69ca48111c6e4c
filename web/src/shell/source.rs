//! The input as text, beside the panes. Every keystroke lowers it again.

use leptos::prelude::*;
use spillscope_core::view::Side;
use spillscope_core::view::work::Excerpt;

use crate::Page;
use crate::widgets::{boxed, button, editor, fresh, heading, text, toggle};

pub fn view(page: Page) -> AnyView {
    let file = RwSignal::new(0);
    fresh(move || {
        if !page.editing.get() || page.language.is_on() {
            return Vec::new();
        }
        page.opened_count.track();
        let files = page.files.get_untracked();
        let index = file.get().min(files.len().saturating_sub(1));
        let Some(input) = files.get(index) else { return Vec::new() };

        let caret = untrack(|| fault(page).or_else(|| selected_line(page, index))).unwrap_or(1);
        let excerpt = Excerpt::around(input.text.clone(), caret);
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
            text(
                "muted",
                &if excerpt.is_whole() { String::new() } else { format!("the part around line {caret}") },
            ),
            text("spacer", ""),
            button("Done", "", move || page.editing.set(false)),
        ];
        let (start, lines) = (excerpt.text().to_owned(), (excerpt.first_line, caret));
        let edit = Box::new(move |typed: String| page.edit(index, &excerpt.replaced(&typed)));
        let editor = editor("Input", &start, lines, Signal::derive(move || fault(page)), edit);
        vec![boxed("side source", vec![boxed("pane-header", header), editor])]
    })
}

fn fault(page: Page) -> Option<u32> {
    page.problem.read().as_ref().map(|error| error.line).filter(|&line| line > 0)
}

/// The line of the selected instruction, or of the nearest one above it that was read from the file.
fn selected_line(page: Page, file: usize) -> Option<u32> {
    let view = page.view.get()?;
    let side = if file > 0 || view.shown.is_lone() { Side::After } else { Side::Before };
    let mut above = view.rows.iter().take(page.selected.number::<usize>()? + 1).rev();
    above.find_map(|row| Some(view.function(side).line_of(row.instruction(side)?)).filter(|&line| line > 0))
}
