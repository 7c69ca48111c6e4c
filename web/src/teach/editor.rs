//! The program's editor, with the pressure and the live sets beside each line.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_core::teach::language::{LexemeKind, tokens};
use spillscope_core::teach::{Annotations, ValueClass};

use super::lab::Lab;
use crate::Shared;
use crate::widgets::{Editor, LineMark, Notes, Piece, boxed, fresh, heading, live, paragraph, text, toggle};

pub fn view(lab: &'static Lab) -> AnyView {
    let annotations = Memo::new(move |_| {
        let compiled = lab.compiled.get().filter(|_| lab.is_fresh.get());
        Shared::new(compiled.map(|compiled| Annotations::new(&compiled)).unwrap_or_default())
    });
    let caret = RwSignal::new(None::<u32>);
    let footer = move || match (lab.error.get(), caret.get()) {
        (Some(error), _) => vec![view! { <p class="bad" role="alert">{error.to_string()}</p> }.into_any()],
        (None, Some(line)) => {
            annotations.read().describe(line).iter().map(|sets| paragraph("muted", sets)).collect()
        }
        (None, None) => Vec::new(),
    };
    let sets = boxed("set-headings label", vec![text("", "live in"), text("", "live out")]);
    let hidden = lab.page.settings.hides_live_sets;
    let switch = toggle(
        "Live sets",
        "Show what is live around each line",
        move || !hidden.get(),
        move || hidden.toggle(),
    );
    let header = boxed("pane-header", vec![heading("Program"), switch, sets]);
    let editor = fresh(move || {
        let count = lab.page.opened_count.get();
        vec![untrack(|| editor(lab, count, annotations, caret))]
    });
    boxed("side program", vec![header, editor, boxed("program-footer", vec![live(footer)])])
}

fn editor(
    lab: &'static Lab,
    count: u32,
    annotations: Memo<Shared<Annotations>>,
    caret: RwSignal<Option<u32>>,
) -> AnyView {
    let marks = Signal::derive(move || {
        let lines = [(lab.linked_line(), "linked"), (lab.step_line.get(), "stepped")];
        let marks = lines.into_iter().filter_map(|(line, class)| Some(LineMark::new(line?, class)));
        marks.chain(lab.error.get().as_ref().map(LineMark::error)).collect()
    });
    // The editor follows the student's steps, and stays put while the slider moves.
    let followed = Memo::new(move |_| {
        lab.step_line
            .get()
            .filter(|_| lab.page.settings.decision.get().or(lab.page.settings.edge.get()).is_some())
    });
    let offered = Memo::new(move |_| ValueClass::ALL.map(|class| lab.options.read().count(class)));
    let notes = Signal::derive(move || {
        let (offered, annotations) = (offered.get(), annotations.get());
        Some(Arc::new(move |line| notes(&annotations, line, offered)) as Notes)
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
        if lab.hovered_line.get_untracked() != line {
            lab.hovered_line.set(line);
        }
    };
    view! {
        <Editor
            label="Program"
            history=count.to_string()
            text=lab.source.get().unwrap_or_default()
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

/// A line's pressure, marked where it is more than the registers on offer, and what is live into and out of it.
fn notes(annotations: &Annotations, line: u32, offered: [usize; 2]) -> Vec<Piece> {
    let pressure = annotations.pressure(line).map(|[scalars, vectors]| {
        let text = if vectors > 0 { format!("{scalars}+{vectors}") } else { scalars.to_string() };
        (text, if scalars > offered[0] || vectors > offered[1] { "count over" } else { "count" })
    });
    let sets = annotations.live(line).into_iter().flatten().map(|set| (set.to_string(), "set"));
    [pressure.unwrap_or((String::new(), "count"))].into_iter().chain(sets).collect()
}

fn colours(line: &str) -> Vec<Piece> {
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
