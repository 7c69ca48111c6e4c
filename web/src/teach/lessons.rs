//! The Lessons menu, and the column that holds the open lesson.

use std::collections::BTreeMap;

use leptos::prelude::*;
use spillscope_core::engine::Input;
use spillscope_core::teach::course::is_lesson;
use spillscope_core::teach::course::markdown::Markup;
use spillscope_core::view::work::Work;
use spillscope_worker::questions::lessons::{
    AskIsRight, AskLesson, AskLessonWork, AskLessons, CourseUnit, FIRST, LessonText,
};
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::{Bulk, Bundle};
use web_sys::KeyboardEvent;

use super::prose::Prose;
use crate::extend::Place;
use crate::widgets::{boxed, button, fresh, heading, item, live, menu, paragraph, text};
use crate::{Page, Provenance, Settings, Shared, Tone, dom};

const FIRST_PROGRAM: &str = include_str!("../../../static/lessons/dot.tac");

pub fn install(page: Page) {
    let key = page.settings.lesson;
    page.add(Place::Sources, move || menu("lessons-button", || "Lessons".to_owned(), move || contents(page)));
    let lesson = page.engine.watch_lasting(move || key.get().map(|_| AskLesson));
    page.add(Place::Banner, move || {
        fresh(move || lesson.get().into_iter().map(|lesson| untrack(|| column(page, lesson))).collect())
    });
    // A teacher's own lesson is opened, dropped or pasted like any file. One that cannot be read stays open as that.
    Effect::new(move || {
        if let [file] = &page.files.get()[..]
            && let Some(text) = file.content.short().filter(|text| is_lesson(text))
            && key.get_untracked().is_none()
        {
            start(page, text.to_string());
        }
    });
}

fn contents(page: Page) -> Vec<AnyView> {
    let course = move |units: &Vec<CourseUnit>| {
        let (mut parts, mut number) = (Vec::new(), 0);
        for unit in units.clone() {
            parts.push(heading(&unit.title));
            for (key, title) in unit.lessons {
                number += 1;
                let class = if page.settings.lesson.get().as_ref() == Some(&key) { "current" } else { "" };
                parts.push(item(class, &format!("{number}. {title}"), "", move || start(page, key.clone())));
            }
        }
        parts
    };
    let write =
        move || page.open(Work::new(vec![Input::new("dot.tac", FIRST_PROGRAM)], &[("registers", "5")]));
    vec![
        page.draw(|| AskLessons, course),
        heading("On your own"),
        item("", "Write a program", "Any allocator, target and number of registers", write),
        item(
            "",
            "Load a lesson…",
            "A Markdown file; Share then makes a link that carries it",
            crate::shell::choose_files,
        ),
    ]
}

pub fn start_course(page: Page) {
    start(page, FIRST.to_owned());
}

fn start(page: Page, key: String) {
    let request = page.request();
    page.ask(AskLessonWork { key: key.clone(), changes: String::new() }, move |work| {
        let Ok(Bundle { files, settings }) = work else { return };
        let settings = Settings { lesson: Some(key), ..Settings::from_stored(settings) }.to_stored();
        page.answer(request, Ok(Bundle { files, settings }), Provenance::Supplied);
    });
}

/// By name, the lesson's files as the student last had them.
type Drafts = StoredValue<BTreeMap<String, Bulk>>;

/// Follows a link in the lesson. What the student typed stays, even in a file that the link turns away from.
fn act(page: Page, Bundle { mut files, settings }: Bundle, drafts: Drafts) {
    let open = page.opened.get_untracked();
    let mut settings = Settings {
        lesson: open.settings.lesson,
        edits: open.settings.edits,
        hand_in: open.settings.hand_in,
        ..Settings::from_stored(settings)
    };
    if files.iter().map(|file| &file.name).eq(open.files.iter().map(|file| &file.name)) {
        settings.is_program |= open.settings.is_program;
        settings.unfolded |= open.settings.unfolded;
        let shows_row = settings.selected.is_some();
        page.opened.update(|opened| opened.settings = settings);
        if shows_row {
            page.reveal_row(AskRow::Selection);
        }
        return;
    }
    let Some(mut drafts) = drafts.try_write_value() else { return };
    drafts.extend(open.files.into_iter().map(|file| (file.name, file.content)));
    let mut is_typed = !settings.edits.is_empty() || settings.hand_in.is_some();
    for file in &mut files {
        if let Some(draft) = drafts.get(&file.name).filter(|draft| **draft != file.content) {
            // A draft with an error may no longer look like a program.
            settings.is_program |= file.is_program();
            (file.content, is_typed) = (draft.clone(), true);
        }
    }
    let provenance = if is_typed { Provenance::Typed } else { Provenance::Supplied };
    page.open_as(Bundle { files, settings: settings.to_stored() }, provenance);
}

fn column(page: Page, lesson: Shared<LessonText>) -> AnyView {
    let verdict = RwSignal::new(None);
    let answer = RwSignal::new(String::new());
    let (key, drafts) = (lesson.key.clone(), Drafts::default());
    let act = Callback::new(move |changes: String| {
        let request = page.request();
        page.ask(AskLessonWork { key: key.clone(), changes }, move |work| match work {
            _ if !page.is_latest(request) => {}
            Ok(work) => act(page, work, drafts),
            Err(error) => page.notify(Tone::Bad, error.to_string()),
        })
    });
    let prose = move |blocks: &[Markup]| view! { <Prose blocks=blocks.to_vec() act /> }.into_any();
    // A verdict is about one answer: what is typed or, for a goal, what was chosen.
    let asks_for_text = lesson.asks_for_text;
    let attempt = Memo::new(move |_| {
        let goal =
            (!asks_for_text).then(|| (page.settings.allocator.get().overrules, page.settings.hand_in.get()));
        (answer.get(), goal)
    });
    // Not a form, which a sandboxed frame would refuse to submit.
    let check = move || {
        let checked = attempt.get_untracked();
        page.ask(AskIsRight(checked.0.clone()), move |is_right| {
            verdict.try_set(Some((checked, is_right)));
            request_animation_frame(|| {
                dom::find(".lesson .verdict-of-answer")
                    .iter()
                    .for_each(|verdict| verdict.scroll_into_view_with_bool(false))
            });
        });
    };
    let graded = lesson.clone();
    let current =
        move || verdict.get().filter(|(checked, _)| *checked == attempt.get()).map(|(_, is_right)| is_right);
    let feedback = move || match current() {
        None => Vec::new(),
        Some(Err(error)) => vec![paragraph("bad", &error.to_string())],
        Some(Ok(false)) => vec![paragraph("warn", "Not yet."), prose(&graded.hint)],
        Some(Ok(true)) => {
            let next = graded
                .next
                .clone()
                .map(|key| button("Next lesson", "primary", move || start(page, key.clone())));
            [paragraph("good", "✓ Right."), prose(&graded.explanation)].into_iter().chain(next).collect()
        }
    };
    let close = button("Close", "", move || {
        page.settings.lesson.clear();
        page.settings.hides_solution.clear();
    });
    let field = lesson.asks_for_text.then(|| {
        let entered = move |event: KeyboardEvent| {
            if event.key() == "Enter" {
                check();
            }
        };
        view! { <input type="text" aria-label="Your answer" spellcheck="false" on:keydown=entered on:input=move |event| answer.set(event_target_value(&event)) /> }
    });
    view! {
        <section class="lesson" aria-label="Lesson">
            {boxed("pane-header", vec![text("label", &lesson.label), text("spacer", ""), close])}
            <div class="lesson-text">
                {lesson.notes.iter().map(|note| paragraph("warn", note)).collect_view()}
                <h2>{lesson.title.clone()}</h2>
                {prose(&lesson.text)}
                <div class="question">
                    {prose(&lesson.question)}
                    <div class="answer">{field}{button("Check", "outlined", check)}</div>
                </div>
                <div class="verdict-of-answer" role="status">{live(feedback)}</div>
            </div>
        </section>
    }
    .into_any()
}
