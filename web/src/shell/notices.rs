//! Errors, remarks and progress, above the panes.

use leptos::prelude::*;
use spillscope_core::{Error, ErrorKind};

use crate::widgets::{boxed, button, live, text};
use crate::{Page, Tone, dom};

pub fn view(page: Page) -> AnyView {
    let dismissed = RwSignal::new(Vec::<String>::new());
    let failure = move || page.outline.get()?.failure.clone();
    let notes = move || {
        let mut notes = page.outline.get().map(|outline| outline.notes.clone()).unwrap_or_default();
        notes.retain(|note| !dismissed.read().contains(note));
        let remark = notes.join("\n");
        let dismiss = button("Dismiss", "", move || dismissed.write().extend_from_slice(&notes));
        if remark.is_empty() { Vec::new() } else { vec![notice(Tone::Current, "", &remark, vec![dismiss])] }
    };
    let notices = move || {
        let draw = |(index, (tone, message)): (usize, &(Tone, String))| {
            notice(
                *tone,
                "",
                message,
                vec![button("Dismiss", "", move || drop(page.notices.write().remove(index)))],
            )
        };
        page.notices.read().iter().enumerate().map(draw).collect()
    };
    view! {
        <div class="notices" role="status">
            {vec![
                live(move || failure().iter().map(|failure| notice(Tone::Bad, "", failure, Vec::new())).collect()),
                live(move || page.outline.get().iter().flat_map(|it| &it.problem).map(|error| problem(page, error)).collect()),
                live(move || trouble(page).into_iter().chain(progress(page)).collect()),
                live(notices),
                live(notes),
            ]}
        </div>
    }
    .into_any()
}

fn progress(page: Page) -> Option<AnyView> {
    let stage =
        page.loading.get().map(|name| format!("Reading {name}")).or_else(|| page.engine.busy.get())?;
    let bar = view! { <progress aria-label="Working"></progress> };
    Some(boxed("progress", vec![notice(Tone::Current, "", &format!("{stage}…"), vec![bar.into_any()])]))
}

fn trouble(page: Page) -> Option<AnyView> {
    let (tone, label) =
        if page.engine.is_halted.get() { (Tone::Bad, "Try again") } else { (Tone::Warn, "Dismiss") };
    let action = button(label, "outlined", move || page.engine.try_again());
    Some(notice(tone, "", &page.engine.trouble.get()?, vec![action]))
}

fn problem(page: Page, error: &Error) -> AnyView {
    let (tone, kind) = match error.kind {
        ErrorKind::Invalid => (Tone::Bad, "Error in"),
        ErrorKind::Limit => (Tone::Bad, "Past a limit in"),
        ErrorKind::Unsupported => (Tone::Warn, "Not supported in"),
        ErrorKind::WrongStage => (Tone::Current, "Nothing to lower in"),
    };
    let place = match (error.line, error.column) {
        (0, _) => String::new(),
        (line, 0) => format!(", line {line}"),
        (line, column) => format!(", line {line}, column {column}"),
    };
    let mut actions = Vec::new();
    if let Some(command) = error.command.clone() {
        actions.push(text("mono command", &command));
        actions.push(button("Copy", "outlined", move || dom::copy(page, &command)));
    } else {
        actions.push(button(if error.line > 0 { "Go to line" } else { "Edit" }, "outlined", move || {
            page.editing.set(true);
            page.go_to_fault.notify();
        }));
    }
    notice(tone, &format!("{kind} {}{place}", page.title()), &error.message, actions)
}

fn notice(tone: Tone, title: &str, message: &str, mut actions: Vec<AnyView>) -> AnyView {
    let class = match tone {
        Tone::Bad => "notice error",
        Tone::Warn => "notice warning",
        Tone::Current => "notice",
    };
    actions.insert(0, view! { <p><strong>{title.to_owned()}</strong>{message.to_owned()}</p> }.into_any());
    boxed(class, actions)
}
