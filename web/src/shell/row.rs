//! One line of the panes. It is first worked out as data, so that only a line that changes is drawn again.

use std::ops::Range;

use leptos::either::Either;
use leptos::prelude::*;
use spillscope_core::engine::{FrameIndex, Origin};
use spillscope_core::view::fold::PaneLine;
use spillscope_core::view::{CellStyle, PaneCell, RowChange, Side, View, counted, slot_label};

use crate::extend::Gutter;
use crate::widgets::{Piece, badge, code, pieces};
use crate::{Page, Tone};

const MOST_BADGES: usize = 4;

#[derive(Clone, PartialEq)]
struct Line {
    position: usize,
    rows: Range<usize>,
    is_label: bool,
    content: Content,
}

#[derive(Clone, PartialEq)]
enum Content {
    Fold(String),
    Cells(Vec<Cell>),
}

#[derive(Clone, Default, PartialEq)]
struct Cell {
    class: String,
    pane: &'static str,
    slot: Option<FrameIndex>,
    /// In its file.
    line: Option<u32>,
    badges: Vec<FrameIndex>,
    title: Option<String>,
    code: Vec<Piece>,
    gutters: Vec<Gutter>,
}

#[component]
pub fn Row(page: Page, position: Memo<usize>, style: Memo<CellStyle>) -> impl IntoView {
    let line = Memo::new(move |_| Line::new(page, position.get(), style.get()));
    let drawn = Memo::new(move |_| {
        let line = line.get()?;
        Some((page.settings.selected.get().is_some_and(|row| line.rows.contains(&row)), line))
    });
    move || drawn.get().map(|(is_selected, line)| line.view(is_selected))
}

impl Line {
    fn new(page: Page, position: usize, style: CellStyle) -> Option<Self> {
        let (view, lines) = (page.view.get()?, page.lines.get());
        let line = lines.all().get(position)?;
        let content = match (line, view.shown.is_lone()) {
            (PaneLine::Fold(rows), true) => Content::Fold(counted(rows.len(), "line")),
            (PaneLine::Fold(rows), false) => Content::Fold(format!("{} unchanged", rows.len())),
            (&PaneLine::Row(row), is_lone) => {
                let sides = &[Side::Before, Side::After][usize::from(is_lone)..];
                Content::Cells(sides.iter().map(|&side| Cell::new(page, &view, row, side, style)).collect())
            }
        };
        let is_label = matches!(line, PaneLine::Row(row) if view.rows[*row].is_label());
        Some(Self { position, rows: line.rows(), is_label, content })
    }

    fn view(self, is_selected: bool) -> impl IntoView {
        let content = match self.content {
            Content::Fold(label) => Either::Left(view! { <div class="fold" role="gridcell">{label}</div> }),
            Content::Cells(cells) => Either::Right(cells.into_iter().map(Cell::view).collect_view()),
        };
        view! {
            <div
                class=if self.is_label { "row block" } else { "row" }
                role="row"
                id=format!("line-{}", self.position)
                aria-rowindex=self.position + 1
                data-row=self.rows.start
                aria-selected=if is_selected { "true" } else { "false" }
            >
                {content}
            </div>
        }
    }
}

impl Cell {
    fn new(page: Page, view: &View, index: usize, side: Side, style: CellStyle) -> Self {
        let row = &view.rows[index];
        let (marks, instruction) = (page.marks.read(), row.instruction(side));
        let mark = marks.iter().find(|(_, mark)| mark.side == side && Some(mark.instruction) == instruction);
        let mark = mark.map_or("", |(_, mark)| match mark.tone {
            Tone::Bad => " marked mark-bad",
            Tone::Warn => " marked mark-warn",
            Tone::Current => " marked mark-current",
        });
        let change = match (row.change, side) {
            _ if row.on(side).is_none() => "absent",
            (RowChange::Kept, _) => "kept",
            (RowChange::Rewritten, _) => "rewritten",
            (RowChange::Replaced, Side::Before) => "removed",
            (RowChange::Replaced, Side::After) => "inserted",
        };
        let mut cell = Self {
            class: format!("cell {change}{mark}"),
            pane: if side == Side::Before { "before" } else { "after" },
            slot: row.slots.first().copied().filter(|_| row.on(side).is_some() || row.continues),
            ..Self::default()
        };
        // Findings cite these lines. A program's rows have its own, and a lowering's After is in no file.
        let is_from_file = side == Side::Before || !matches!(view.shown.origin, Origin::Lowered(_));
        if is_from_file && !page.settings.is_program.get() {
            cell.line = instruction.map(|id| view.function(side).line_of(id)).filter(|&line| line > 0);
        }
        match view.cell(index, side, style) {
            None => {}
            Some(PaneCell::Label { name, attributes, loop_depth }) => {
                cell.title = Some(attributes);
                cell.code.push((name, ""));
                cell.code
                    .extend((loop_depth > 0).then(|| (format!("    loop, depth {loop_depth}"), "tok-quiet")));
            }
            Some(PaneCell::Instruction { code, is_bundled }) => {
                cell.badges = row.slots.iter().take(MOST_BADGES).copied().collect();
                cell.code.extend(is_bundled.then(|| ("  ".to_owned(), "")));
                cell.code.extend(pieces(code));
            }
        }
        if side == Side::After {
            cell.gutters
                .extend(page.extensions.read_value().gutters.iter().filter_map(|draw| draw(view, row)));
        }
        cell
    }

    fn view(self) -> impl IntoView {
        view! {
            <div class=self.class role="gridcell" data-pane=self.pane data-frame-index=self.slot.map(|slot| slot.0) data-line=self.line>
                <span class="badges">{self.badges.into_iter().map(badge).collect_view()}</span>
                <code title=self.title>{code(self.code)}</code>
                {self.gutters.into_iter().map(gutter).collect_view()}
            </div>
        }
    }
}

fn gutter(gutter: Gutter) -> AnyView {
    let bar = |bar: Option<(FrameIndex, String)>| {
        let (slot, class) = bar.unzip();
        let title = slot.map(|slot| format!("Slot {}", slot_label(slot)));
        view! { <i class=class.unwrap_or_default() data-frame-index=slot.map(|slot| slot.0) title=title></i> }
    };
    match gutter {
        Gutter::Note { class, text } => {
            view! { <span class=format!("gutter {class}")>{text}</span> }.into_any()
        }
        Gutter::Lifetimes(bars) => {
            view! { <span class="gutter lifetimes">{bars.into_iter().map(bar).collect_view()}</span> }
                .into_any()
        }
    }
}
