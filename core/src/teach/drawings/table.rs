//! Farthest next use: the register table, beside what each register held over the last statements.

use super::{ROW, color, shorten};
use crate::teach::pictures::table::{COLUMNS, RegisterRow, TablePicture};
use crate::view::drawing::Drawing;

const COLUMN: usize = 34;
const LEFT: usize = 290;
const TOP: usize = 34;

pub(super) fn draw(picture: &TablePicture) -> Drawing {
    let mut drawing = Drawing::default();
    for (x, heading) in [(50, "holds"), (120, "next use"), (220, "state")] {
        drawing.text("caption", x, 12, heading);
    }
    for (row, y) in picture.rows.iter().zip((TOP..).step_by(ROW)) {
        draw_row(&mut drawing, row, y);
    }
    let bottom = draw_columns(&mut drawing, picture, TOP + ROW * picture.rows.len() + 4);
    drawing.finish(
        "next-use",
        "The register table, and its history by line",
        LEFT + COLUMNS * COLUMN + 4,
        bottom,
    )
}

fn draw_row(drawing: &mut Drawing, row: &RegisterRow, y: usize) {
    if row.holds.as_ref().is_some_and(|held| held.is_subject) {
        drawing.bar("spilled subject", 44, y, 226);
    }
    drawing.bar(&color(&row.register), 6, y, 32);
    drawing.text("small middle", 22, y, &row.register.name);
    match &row.holds {
        Some(held) => {
            drawing.text("name", 50, y, &shorten(&held.name, 8));
            drawing.text("small", 120, y, &held.next_use);
            let (class, state) =
                if held.is_dirty { ("dirty", "● dirty") } else { ("caption", "○ clean") };
            drawing.text(class, 220, y, state);
        }
        None => drawing.text("caption", 50, y, "free"),
    }
    let mut x = LEFT;
    for (name, columns) in &row.history {
        let width = columns * COLUMN;
        if let Some(name) = name {
            drawing.bar(&color(&row.register), x, y, width - 2);
            drawing.text("small", x + 4, y, &shorten(name, (width - 4) / 7));
        }
        x += width;
    }
}

/// Heads each column with its line, and lists its stores and reloads below. Returns the height.
fn draw_columns(drawing: &mut Drawing, picture: &TablePicture, top: usize) -> usize {
    const TRANSFER: usize = 14;
    drawing.text("caption end", LEFT - 6, 12, "line");
    drawing.text("caption end", LEFT - 6, top, "↓ stored   ↑ reloaded");
    let mut bottom = top + ROW;
    for ((line, transfers), x) in picture.columns.iter().zip((LEFT..).step_by(COLUMN)) {
        drawing.text("caption middle", x + COLUMN / 2, 12, &line.to_string());
        for (transfer, y) in transfers.iter().zip((top..).step_by(TRANSFER)) {
            let arrow = if transfer.is_store { '↓' } else { '↑' };
            drawing.group(transfer.slot, |drawing| {
                drawing.text("access", x + 2, y, &format!("{arrow}{}", shorten(&transfer.name, 3)));
            });
        }
        bottom = bottom.max(top + TRANSFER * transfers.len());
    }
    bottom
}
