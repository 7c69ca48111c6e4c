//! The Lessons menu, and the column that holds the open lesson.

use std::collections::BTreeMap;

use leptos::prelude::*;
use spillscope_core::engine::{Input, Text};
use spillscope_core::teach::course::markdown::TextBlock;
use spillscope_core::teach::course::{Lesson, is_lesson};
use spillscope_core::teach::language::is_source;
use spillscope_core::view::work::Work;
use web_sys::SubmitEvent;

use super::prose::Prose;
use crate::extend::Place;
use crate::widgets::{boxed, button, fresh, heading, item, live, menu, paragraph, text};
use crate::{Page, Provenance, Settings, Shared, Tone, dom};

const FIRST_PROGRAM: &str = include_str!("../../../static/lessons/dot.tac");

macro_rules! lessons {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../static/lessons/", $name, ".md")))),*] };
}

const BUILT_IN: [(&str, &str); 10] = lessons! {
    "01-liveness" "02-linear-scan" "03-graph-coloring" "04-next-use" "05-loops"
    "06-frames" "07-lanes" "08-scratch" "09-registers-as-memory" "10-find-the-bug"
};

pub fn install(page: Page) {
    let key = page.settings.lesson;
    page.add(Place::Sources, move || {
        menu("lessons-button", || "Lessons".to_owned(), move || contents(page, key.get()))
    });
    page.add(Place::Banner, move || {
        fresh(move || {
            let Some((key, Ok(lesson))) = key.get().map(|key| (key.clone(), read(&key))) else {
                return Vec::new();
            };
            vec![untrack(|| column(page, key, Shared::new(lesson)))]
        })
    });
    // A teacher's own lesson is opened, dropped or pasted like any file.
    Effect::new(move || {
        if let [file] = &page.files.get()[..]
            && is_lesson(&file.text)
            && untrack(|| key.get()).is_none()
        {
            untrack(|| start(page, &file.text));
        }
    });
}

fn read(key: &str) -> spillscope_core::Result<Lesson> {
    Lesson::read(BUILT_IN.iter().find(|(name, _)| *name == key).map_or(key, |(_, text)| text))
}

fn contents(page: Page, open: Option<String>) -> Vec<AnyView> {
    let mut parts = Vec::new();
    for (number, (name, _)) in (1..).zip(BUILT_IN) {
        let title = format!("{number}. {}", read(name).map(|lesson| lesson.title).unwrap_or_default());
        parts.push(item(if open.as_deref() == Some(name) { "current" } else { "" }, &title, "", move || {
            start(page, name)
        }));
    }
    parts.push(heading("On your own"));
    parts.push(item(
        "",
        "Write a program",
        "Three allocators, three targets, any number of registers",
        move || {
            let program = Input { name: "dot.tac".to_owned(), text: FIRST_PROGRAM.into() };
            page.open(Work::new(vec![program], &[("registers", "5")]));
        },
    ));
    parts.push(item(
        "",
        "Load a lesson…",
        "A Markdown file; Share then makes a link that carries it",
        crate::shell::choose_files,
    ));
    parts
}

pub fn start_course(page: Page) {
    start(page, BUILT_IN[0].0);
}

/// A lesson that cannot be read stays open as a file, with its error.
fn start(page: Page, key: &str) {
    if let Ok(work) = read(key).and_then(|lesson| work(&lesson, key, "")) {
        page.open(work);
    }
}

fn work(lesson: &Lesson, key: &str, changes: &str) -> spillscope_core::Result<Work> {
    let Work { files, settings } = lesson.work(changes)?;
    let settings = Settings { lesson: Some(key.to_owned()), ..Settings::from_stored(settings) };
    Ok(Work { files, settings: settings.to_stored() })
}

/// By name, the lesson's files as the student last had them.
type Drafts = StoredValue<BTreeMap<String, Text>>;

/// Follows a link in the lesson. What the student typed stays, even in a file that the link turns away from.
fn act(page: Page, lesson: &Lesson, key: &str, changes: &str, drafts: Drafts) {
    let Work { mut files, settings } = match work(lesson, key, changes) {
        Ok(work) => work,
        Err(error) => return page.notify(Tone::Bad, error.to_string()),
    };
    let open = page.opened.get_untracked();
    let mut settings = Settings { edits: open.settings.edits, ..Settings::from_stored(settings) };
    if files.iter().map(|file| &file.name).eq(open.files.iter().map(|file| &file.name)) {
        settings.is_program |= open.settings.is_program;
        settings.unfolded |= open.settings.unfolded;
        return page.opened.update(|opened| opened.settings = settings);
    }
    drafts.write_value().extend(open.files.into_iter().map(|file| (file.name, file.text)));
    let mut is_typed = !settings.edits.is_empty();
    for file in &mut files {
        if let Some(draft) = drafts.read_value().get(&file.name).filter(|draft| **draft != file.text) {
            // A draft with an error may no longer look like a program.
            settings.is_program |= is_source(&file.text);
            (file.text, is_typed) = (draft.clone(), true);
        }
    }
    let provenance = if is_typed { Provenance::Typed } else { Provenance::Supplied };
    page.open_as(Work { files, settings: settings.to_stored() }, provenance);
}

fn column(page: Page, key: String, lesson: Shared<Lesson>) -> AnyView {
    let position = BUILT_IN.iter().position(|(name, _)| *name == key);
    let verdict = RwSignal::new(None::<spillscope_core::Result<bool>>);
    let answer = RwSignal::new(String::new());
    let (lesson, drafts) = (StoredValue::new(lesson), Drafts::default());
    let act = Callback::new(move |changes: String| act(page, &lesson.get_value(), &key, &changes, drafts));
    let prose = move |part: fn(&Lesson) -> &[TextBlock]| {
        let blocks = lesson.try_with_value(|lesson| part(lesson).to_vec()).unwrap_or_default();
        view! { <Prose blocks act /> }.into_any()
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        verdict.set(Some(
            lesson.get_value().check(&answer.get_untracked(), &page.settings.teaching.get_untracked()),
        ));
        request_animation_frame(|| {
            dom::find(".lesson .verdict-of-answer")
                .iter()
                .for_each(|verdict| verdict.scroll_into_view_with_bool(false))
        });
    };
    let feedback = move || match verdict.get() {
        None => Vec::new(),
        Some(Err(error)) => vec![paragraph("bad", &error.to_string())],
        Some(Ok(false)) => vec![paragraph("warn", "Not yet."), prose(|lesson| &lesson.hint)],
        Some(Ok(true)) => {
            let next = position.and_then(|position| BUILT_IN.get(position + 1));
            let next = next.map(|&(name, _)| button("Next lesson", "primary", move || start(page, name)));
            [paragraph("good", "✓ Right."), prose(|lesson| &lesson.explanation)]
                .into_iter()
                .chain(next)
                .collect()
        }
    };
    let kind = position
        .map_or("Lesson".to_owned(), |position| format!("Lesson {} of {}", position + 1, BUILT_IN.len()));
    let close = button("Close", "", move || page.settings.lesson.clear());
    let field = lesson.get_value().asks_for_text().then(|| {
        view! { <input type="text" aria-label="Your answer" spellcheck="false" on:input=move |event| answer.set(event_target_value(&event)) /> }
    });
    view! {
        <section class="lesson" aria-label="Lesson">
            {boxed("pane-header", vec![text("label", &kind), text("spacer", ""), close])}
            <div class="lesson-text">
                <h2>{lesson.get_value().title.clone()}</h2>
                {prose(|lesson| &lesson.text)}
                <form on:submit=submit>
                    {prose(|lesson| &lesson.question)}
                    <div class="answer">{field}<button class="outlined">"Check"</button></div>
                </form>
                <div class="verdict-of-answer" role="status">{live(feedback)}</div>
            </div>
        </section>
    }
    .into_any()
}
