//! The markup of the panes' lines.

use std::fmt::Write;
use std::ops::Range;

use leptos::prelude::*;
use spillscope_core::engine::Origin;
use spillscope_core::view::fold::PaneLine;
use spillscope_core::view::{CellStyle, Side, View, counted};
use spillscope_draw::panes;

use crate::{Page, Tone};

pub fn lines(page: Page, window: Range<usize>, style: CellStyle) -> Vec<String> {
    let Some(view) = page.view.get() else { return Vec::new() };
    let (lines, selected) = (page.lines.get(), page.settings.selected.get());
    let draw = |position: usize| {
        let line = lines.all().get(position)?;
        let rows = line.rows();
        let is_label = matches!(line, PaneLine::Row(row) if view.rows[*row].is_label());
        let mut html = format!(
            r#"<div class="row{}" role="row" id="line-{position}" aria-rowindex="{}" data-row="{}" aria-selected="{}">"#,
            if is_label { " block" } else { "" },
            position + 1,
            rows.start,
            selected.is_some_and(|row| rows.contains(&row)),
        );
        match (line, view.shown.is_lone()) {
            (PaneLine::Fold(_), true) => html += &fold(&counted(rows.len(), "line")),
            (PaneLine::Fold(_), false) => html += &fold(&format!("{} unchanged", rows.len())),
            (&PaneLine::Row(row), is_lone) => {
                for &side in &[Side::Before, Side::After][usize::from(is_lone)..] {
                    cell(&mut html, page, &view, row, side, style);
                }
            }
        }
        Some(html + "</div>")
    };
    window.filter_map(draw).collect()
}

fn fold(label: &str) -> String {
    format!(r#"<div class="fold" role="gridcell">{label}</div>"#)
}

fn cell(html: &mut String, page: Page, view: &View, index: usize, side: Side, style: CellStyle) {
    let row = &view.rows[index];
    let (marks, instruction) = (page.marks.read(), row.instruction(side));
    let mark = marks.iter().find(|(_, mark)| mark.side == side && Some(mark.instruction) == instruction);
    let mark = mark.map_or("", |(_, mark)| match mark.tone {
        Tone::Bad => " marked mark-bad",
        Tone::Warn => " marked mark-warn",
        Tone::Current => " marked mark-current",
    });
    let (class, pane) = (panes::cell_class(row, side), if side == Side::Before { "before" } else { "after" });
    _ = write!(html, r#"<div class="cell {class}{mark}" role="gridcell" data-pane="{pane}""#);
    if let Some(slot) = row.slots.first().filter(|_| row.on(side).is_some() || row.continues) {
        _ = write!(html, r#" data-frame-index="{}""#, slot.0);
    }
    // Findings cite these lines. A program's rows have its own, and a lowering's After is in no file.
    let is_from_file = side == Side::Before || !matches!(view.shown.origin, Origin::Lowered(_));
    if is_from_file && !page.settings.is_program.get() {
        let line = instruction.map(|id| view.function(side).line_of(id)).filter(|&line| line > 0);
        _ = write!(html, r#" data-line="{}""#, line.map(|line| line.to_string()).unwrap_or_default());
    }
    html.extend([">", &panes::cell(row, view.cell(index, side, style))]);
    if side == Side::After {
        html.extend(page.extensions.read_value().gutters.iter().filter_map(|draw| draw(view, row)));
    }
    *html += "</div>";
}
