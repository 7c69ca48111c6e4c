//! One line of the panes.

use leptos::prelude::*;
use spillscope_core::view::fold::Line;
use spillscope_core::view::markup::{self, Style};
use spillscope_core::view::{Row, Side, View, counted};

use crate::widgets::{boxed, live};
use crate::{Page, Shared, Tone};

pub fn line(page: Page, view: &Shared<View>, line: &Line, position: usize, style: Style) -> AnyView {
    let rows = line.rows();
    let (class, cells) = match line {
        Line::Fold(rows) => {
            let label = if view.shown.is_lone() {
                counted(rows.len(), "line")
            } else {
                format!("{} unchanged", rows.len())
            };
            ("row", vec![view! { <div class="fold" role="gridcell">{label}</div> }.into_any()])
        }
        Line::Row(index) => {
            let row = &view.rows[*index];
            let sides = if view.shown.is_lone() { &[Side::After][..] } else { &[Side::Before, Side::After] };
            let cells = sides.iter().map(|&side| cell(page, view, *index, side, style));
            (if row.is_label() { "row block" } else { "row" }, cells.collect())
        }
    };
    let first = rows.start;
    let selected = move || page.selected.number().is_some_and(|row| rows.contains(&row)).to_string();
    view! {
        <div
            class=class
            role="row"
            id=format!("line-{position}")
            style=format!("--index:{position}")
            aria-rowindex=(position + 1).to_string()
            aria-selected=selected
            data-row=first.to_string()
        >
            {cells}
        </div>
    }
    .into_any()
}

fn cell(page: Page, view: &Shared<View>, index: usize, side: Side, style: Style) -> AnyView {
    let row: &Row = &view.rows[index];
    let (class, instruction) = (markup::cell_class(row, side), row.instruction(side));
    let class = move || {
        let marks = page.marks.read();
        let mark = marks.iter().find(|(_, mark)| mark.side == side && Some(mark.instruction) == instruction);
        let mark = mark.map_or("", |(_, mark)| match mark.tone {
            Tone::Bad => " mark-bad",
            Tone::Warn => " mark-warn",
            Tone::Current => " mark-current",
        });
        format!("cell {class}{mark}")
    };
    let slot = row.slots.first().filter(|_| row.on(side).is_some() || row.continues);
    let gutter = (side == Side::After).then(|| gutter(page, view.clone(), index));
    view! {
        <div
            class=class
            role="gridcell"
            data-pane=if side == Side::Before { "before" } else { "after" }
            data-frame-index=slot.map(|slot| slot.0.to_string())
        >
            <div class="content" inner_html=markup::cell(view, index, side, style)></div>
            {gutter}
        </div>
    }
    .into_any()
}

fn gutter(page: Page, view: Shared<View>, index: usize) -> AnyView {
    live(move || {
        let gutters = page.extensions.read_value().gutters.clone();
        gutters
            .iter()
            .filter_map(|draw| draw(&view, &view.rows[index]))
            .map(|part| boxed("gutter", vec![part]))
            .collect()
    })
}
