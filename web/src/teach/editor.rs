//! The program's editor, with the pressure and the live sets beside each line.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_core::teach::ValueClass;
use spillscope_core::teach::language::{LexemeKind, tokens};
use spillscope_worker::Bulk;
use spillscope_worker::questions::program::{AskLiveSets, AskMargin, Margin};

use super::lab::Lab;
use crate::widgets::{Editor, LineMark, Notes, Piece, boxed, fresh, heading, live, paragraph, text, toggle};
use crate::{Answer, Page};

pub fn view(lab: Lab) -> AnyView {
    let caret = RwSignal::new(None::<u32>);
    let (margin, in_full) =
        (lab.page.watch(|| Some(AskMargin)), lab.page.watch(move || caret.get().map(AskLiveSets)));
    let footer = move || match lab.error() {
        Some(error) => vec![view! { <p class="bad" role="alert">{error.to_string()}</p> }.into_any()],
        None => in_full.get().iter().map(|sets| paragraph("muted", sets)).collect(),
    };
    let sets = boxed("set-headings label", vec![text("", "live in"), text("", "live out")]);
    let hidden = lab.page.settings.hides_live_sets;
    let switch = toggle(
        "Live sets",
        "Show what is live around each line",
        move || !hidden.get(),
        move || hidden.toggle(),
    );
    let grades = lab.page.settings.grades;
    let grade =
        toggle("Hand-in", "Grade an allocation of your own", move || grades.get(), move || grades.toggle());
    let header = boxed("pane-header", vec![heading("Program"), switch, grade, sets]);
    let editor = fresh(move || {
        let count = lab.page.opened_count.get();
        vec![untrack(|| editor(lab, count, margin, caret))]
    });
    let parts = vec![header, editor, boxed("program-footer", vec![live(footer)])];
    view! { <div class="side program" data-bare=move || lab.is_bare()>{parts}</div> }.into_any()
}

fn editor(lab: Lab, count: u32, margin: Answer<Margin>, caret: RwSignal<Option<u32>>) -> AnyView {
    let marks = Signal::derive(move || {
        let lines = [(lit_line(lab.page), "linked"), (lab.step_line.get(), "stepped")];
        let marks = lines.into_iter().filter_map(|(line, class)| Some(LineMark::new(line?, class)));
        marks.chain(lab.error().as_ref().map(LineMark::error)).collect()
    });
    // The editor follows the student's steps, and stays put while the slider moves.
    let followed = Memo::new(move |_| {
        if lab.page.settings.decision.get().or(lab.page.settings.edge.get()).is_some() {
            lab.step_line.get()
        } else {
            None
        }
    });
    let offered = Memo::new(move |_| ValueClass::ALL.map(|class| lab.options.get().count(class)));
    let notes = Signal::derive(move || {
        let (offered, margin) = (offered.get(), margin.get());
        Some(Arc::new(move |line| notes(margin.as_deref(), line, offered)) as Notes)
    });
    let changed = move |text| {
        lab.page.edit_file(0, text);
        lab.start_over();
    };
    let moved = move |line| {
        if caret.get_untracked() != Some(line) {
            caret.set(Some(line));
            lab.reveal_line(line);
        }
    };
    let hovered = move |line| {
        if lab.page.hovered_line.get_untracked() != line {
            lab.page.hovered_line.set(line);
        }
    };
    view! {
        <Editor
            label="Program"
            history=count.to_string()
            text=lab.page.files.read().first().map_or(Bulk::new(""), |file| file.content.clone())
            colours
            marks
            followed=followed.into()
            notes
            on_change=Callback::new(changed)
            on_caret=Callback::new(moved)
            on_hover=Callback::new(hovered)
        />
    }
    .into_any()
}

/// The line that the pointer is on, here or in the panes, or else that of the selected row.
fn lit_line(page: Page) -> Option<u32> {
    let of_row = || {
        let (row, lines) = (page.hovered_row.get()?, page.lines.get()?);
        lines.excerpt.items.iter().find(|line| line.rows.start == row)?.source_line
    };
    page.hovered_line.get().or_else(of_row).or_else(|| page.linked_line.get())
}

/// A line's pressure, marked where it is more than the registers on offer, and what is live into and out of it.
fn notes(margin: Option<&Margin>, line: u32, offered: [usize; 2]) -> Vec<Piece> {
    let Some(([scalars, vectors], sets)) = margin.and_then(|margin| margin.get(&line)).cloned() else {
        return vec![(String::new(), "count")];
    };
    let text = if vectors > 0 { format!("{scalars}+{vectors}") } else { scalars.to_string() };
    let class = if scalars > offered[0] || vectors > offered[1] { "count over" } else { "count" };
    [(text, class)].into_iter().chain(sets.map(|set| (set, "set"))).collect()
}

pub fn colours(line: &str) -> Vec<Piece> {
    let tokens = tokens(line);
    let mut pieces = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let before = |text| tokens.get(index + 1).is_some_and(|next| next.text == text);
        let after_goto = index > 0 && tokens[index - 1].text == "goto";
        let class = match token.kind {
            LexemeKind::Keyword => "keyword",
            LexemeKind::Number => "tok-number",
            LexemeKind::Comment => "tok-quiet",
            LexemeKind::Name if before(":") || before("(") || after_goto || token.text == "tid" => {
                "tok-symbol"
            }
            _ => "",
        };
        pieces.push((token.text.to_owned(), class));
    }
    pieces
}
