//! The column in which a student writes an allocation of their own, graded as they type.

use leptos::prelude::*;
use spillscope_core::teach::ValueClass;
use spillscope_core::teach::grading::Grade;
use spillscope_core::view::counted;
use spillscope_worker::Bulk;
use spillscope_worker::questions::grading::AskGrade;

use super::editor::colours;
use super::lab::Lab;
use crate::Answer;
use crate::widgets::{Editor, LineMark, boxed, fresh, heading, live, paragraph, text};

const HOW: &str = "Write a line such as “a: r1” or “c: spill” for each variable, or the whole program with registers and slots.";

pub fn view(lab: Lab) -> AnyView {
    let settings = lab.page.settings;
    live(move || match (settings.grades.get(), settings.hides_solution.get()) {
        (true, _) => vec![untrack(|| column(lab))],
        (false, true) => vec![boxed(
            "side hidden-solution",
            vec![paragraph("muted", "The solution is hidden for this question.")],
        )],
        (false, false) => Vec::new(),
    })
}

fn column(lab: Lab) -> AnyView {
    let page = lab.page;
    let is_written =
        Memo::new(move |_| page.settings.hand_in.get().is_some_and(|text| !text.trim().is_empty()));
    let grade = page.watch(move || is_written.get().then_some(AskGrade));
    let editor = fresh(move || {
        let count = page.opened_count.get();
        vec![untrack(|| editor(lab, count, grade))]
    });
    let verdict = live(move || match grade.get() {
        Some(grade) if is_written.get() => verdict(&grade),
        _ if is_written.get() => Vec::new(),
        _ => vec![paragraph("muted", HOW)],
    });
    // An exercise that hides its solution hides the slider too.
    let registers = live(move || {
        let count = lab.offered(ValueClass::Scalar);
        Vec::from_iter((count > 0).then(|| text("muted", &counted(count, "register"))))
    });
    view! {
        <section class="side hand-in" aria-label="Hand-in">
            {boxed("pane-header", vec![heading("Hand-in"), registers])}
            {editor}
            <div class="grade" role="status" tabindex="0">{verdict}</div>
        </section>
    }
    .into_any()
}

fn editor(lab: Lab, count: u32, grade: Answer<Grade>) -> AnyView {
    let page = lab.page;
    let marks = Signal::derive(move || {
        let Some(grade) = grade.get() else { return Vec::new() };
        grade
            .findings
            .iter()
            .filter_map(|mistake| Some(LineMark::fault(mistake.hand_in_line?, &mistake.message)))
            .collect()
    });
    let changed = move |text: Bulk| match text.short() {
        Some(text) => page.edit_hand_in(text.to_string()),
        None => page.notify(crate::Tone::Bad, "The hand-in is too long to grade or to keep.".to_owned()),
    };
    let text = Bulk::new(page.settings.hand_in.get().unwrap_or_default());
    view! { <Editor label="Hand-in" history=count.to_string() text colours marks on_change=Callback::new(changed) /> }.into_any()
}

fn verdict(grade: &Grade) -> Vec<AnyView> {
    let mut parts = vec![paragraph(if grade.valid { "good" } else { "bad" }, &grade.summary)];
    parts.extend(grade.findings.iter().map(|mistake| paragraph("", &mistake.message)));
    parts.extend(grade.notes.iter().map(|note| paragraph("muted", note)));
    parts
}
