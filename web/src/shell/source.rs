//! The input as text, beside the panes. Every change lowers it again.

use leptos::prelude::*;
use spillscope_worker::File;
use spillscope_worker::questions::editing::AskCaret;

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

        let tab = |(other, input): (usize, &File)| {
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
        let caret = RwSignal::new(None);
        Effect::new(move || {
            page.go_to_fault.track();
            let _chosen = (page.settings.function.get(), page.settings.log_pass.get());
            page.engine.ask(AskCaret(index), move |line| _ = caret.try_set(line.or(Some(1))));
        });
        let marks = Signal::derive(move || {
            page.outline.get().iter().flat_map(|it| &it.problem).map(LineMark::error).collect()
        });
        let editor = view! {
            <Editor
                label="Input"
                history=format!("{count} {index}")
                text=input.content.clone()
                colours=mir_colours
                marks
                caret=caret.into()
                on_change=Callback::new(move |text| page.edit_file(index, text))
            />
        };
        vec![boxed("side source", vec![boxed("pane-header", header), editor.into_any()])]
    })
}
