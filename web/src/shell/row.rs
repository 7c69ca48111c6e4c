//! One line of the panes. Only a line whose data changes is drawn again.

use leptos::either::Either;
use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::{PaneCell, Side, slot_label};
use spillscope_worker::questions::panes::{Cell, Content, Gutter, Line};
use spillscope_worker::questions::values::{Bar, LifeGutter, ValueOperand};

use crate::widgets::{Piece, badge, pieces};
use crate::{Page, Tone};

#[derive(Clone, PartialEq)]
struct Drawn {
    position: usize,
    line: Line,
    is_selected: bool,
    /// By cell.
    marks: Vec<Option<Tone>>,
}

#[component]
pub fn Row(page: Page, position: Memo<usize>) -> impl IntoView {
    let drawn = Memo::new(move |_| {
        let position = position.get();
        let line = page.lines.get()?.excerpt.get(position)?.clone();
        let is_selected = page.settings.selected.get().is_some_and(|row| line.rows.contains(&row));
        let marks = match &line.content {
            Content::Fold(_) => Vec::new(),
            Content::Cells(cells) => cells.iter().map(|cell| mark(page, &line, cell)).collect(),
        };
        Some(Drawn { position, line, is_selected, marks })
    });
    move || drawn.get().map(row)
}

fn mark(page: Page, line: &Line, cell: &Cell) -> Option<Tone> {
    let (marks, instruction) = (page.marks.read(), cell.instruction?);
    let mark = marks.iter().find(|(_, mark)| mark.side == cell.side && mark.instruction == instruction);
    let is_linked = line.source_line.is_some() && line.source_line == page.linked_line.get();
    mark.map(|(_, mark)| mark.tone).or(is_linked.then_some(Tone::Current))
}

fn row(Drawn { position, line, is_selected, marks }: Drawn) -> impl IntoView {
    let content = match line.content {
        Content::Fold(label) => Either::Left(view! { <div class="fold" role="gridcell">{label}</div> }),
        Content::Cells(cells) => Either::Right(cells.into_iter().zip(marks).map(cell).collect_view()),
    };
    view! {
        <div
            class=if line.is_label { "row block" } else { "row" }
            role="row"
            id=format!("line-{position}")
            aria-rowindex=position + 1
            data-row=line.rows.start
            aria-selected=if is_selected { "true" } else { "false" }
        >
            {content}
        </div>
    }
}

fn cell((cell, mark): (Cell, Option<Tone>)) -> impl IntoView {
    let mark = match mark {
        None => "",
        Some(Tone::Bad) => " marked mark-bad",
        Some(Tone::Warn) => " marked mark-warn",
        Some(Tone::Current) => " marked mark-current",
    };
    let (mut text, mut title, mut indent) = (Vec::new(), None, None);
    match cell.text {
        None => {}
        Some(PaneCell::Label { name, attributes, loop_depth }) => {
            title = Some(attributes);
            text.push((name, ""));
            text.extend((loop_depth > 0).then(|| (format!("    loop, depth {loop_depth}"), "tok-quiet")));
        }
        Some(PaneCell::Instruction { code, is_bundled }) => {
            indent = is_bundled.then_some("  ");
            text.extend(pieces(code));
        }
    }
    let (class, pane) =
        (format!("cell {}{mark}", cell.change), if cell.side == Side::Before { "before" } else { "after" });
    view! {
        <div class=class role="gridcell" data-pane=pane data-frame-index=cell.slot.map(|slot| slot.0) data-line=cell.line>
            <span class="badges">{cell.badges.into_iter().map(badge).collect_view()}</span>
            <code title=title>{indent}{code(text, &cell.values)}</code>
            {cell.gutters.into_iter().map(gutter).collect_view()}
        </div>
    }
}

/// A register that is a value, or holds one, leads to it.
fn code(pieces: Vec<Piece>, values: &[ValueOperand]) -> impl IntoView + use<> {
    let piece = |(run, (text, class)): (usize, Piece)| {
        let operand = values.iter().find(|operand| operand.run == run);
        let class = if operand.is_some_and(|operand| operand.is_lit) { "tok-register lit" } else { class };
        let value = operand.map(|operand| operand.value.clone());
        let title = value.clone().filter(|value| !text.starts_with(value));
        view! { <span class=class data-value=value title=title>{text}</span> }
    };
    pieces.into_iter().enumerate().map(piece).collect_view()
}

fn life(LifeGutter { label, bars }: LifeGutter) -> AnyView {
    let bar = |Bar { holds, places }| {
        let class = match holds {
            [true, true] => "reads writes",
            [true, false] => "reads",
            [false, true] => "writes",
            [false, false] => "",
        };
        view! { <i class=class title=places></i> }
    };
    view! { <span class="gutter life"><b>{label}</b>{bars.into_iter().map(bar).collect_view()}</span> }
        .into_any()
}

fn gutter(gutter: Gutter) -> AnyView {
    let bar = |bar: Option<(FrameIndex, String)>| {
        let (slot, class) = bar.unzip();
        let title = slot.map(|slot| format!("Slot {}", slot_label(slot)));
        view! { <i class=class.unwrap_or_default() data-frame-index=slot.map(|slot| slot.0) title=title></i> }
    };
    match gutter {
        Gutter::Life(gutter) => life(gutter),
        Gutter::Note { class, text } => {
            view! { <span class=format!("gutter {class}")>{text}</span> }.into_any()
        }
        Gutter::Lifetimes(bars) => {
            view! { <span class="gutter lifetimes">{bars.into_iter().map(bar).collect_view()}</span> }
                .into_any()
        }
    }
}
