//! Farthest next use: the register table, beside what each register held over the last statements.

use spillscope_core::teach::pictures::table::{COLUMNS, RegisterRow, TablePicture};

use super::{ROW, Svg, color, shorten};
use crate::slot_attribute;

const COLUMN: usize = 34;
const LEFT: usize = 290;
const TOP: usize = 34;

pub(super) fn draw(picture: &TablePicture) -> String {
    let mut svg = Svg::default();
    for (x, heading) in [(50, "holds"), (120, "next use"), (220, "state")] {
        svg.text("caption", x, 12, heading);
    }
    for (row, y) in picture.rows.iter().zip((TOP..).step_by(ROW)) {
        draw_row(&mut svg, row, y);
    }
    let bottom = draw_columns(&mut svg, picture, TOP + ROW * picture.rows.len() + 4);
    svg.finish("next-use", "The register table, and its history by line", LEFT + COLUMNS * COLUMN + 4, bottom)
}

fn draw_row(svg: &mut Svg, row: &RegisterRow, y: usize) {
    if row.holds.as_ref().is_some_and(|held| held.is_subject) {
        svg.bar("spilled subject", 44, y, 226);
    }
    svg.bar(&color(&row.register), 6, y, 32);
    svg.text("small middle", 22, y, &row.register.name);
    match &row.holds {
        Some(held) => {
            svg.text("name", 50, y, &shorten(&held.name, 8));
            svg.text("small", 120, y, &held.next_use);
            let (class, state) =
                if held.is_dirty { ("dirty", "● dirty") } else { ("caption", "○ clean") };
            svg.text(class, 220, y, state);
        }
        None => svg.text("caption", 50, y, "free"),
    }
    let mut x = LEFT;
    for (name, columns) in &row.history {
        let width = columns * COLUMN;
        if let Some(name) = name {
            svg.bar(&color(&row.register), x, y, width - 2);
            svg.text("small", x + 4, y, &shorten(name, (width - 4) / 7));
        }
        x += width;
    }
}

/// Heads each column with its line, and lists its stores and reloads below. Returns the height.
fn draw_columns(svg: &mut Svg, picture: &TablePicture, top: usize) -> usize {
    const TRANSFER: usize = 14;
    svg.text("caption end", LEFT - 6, 12, "line");
    svg.text("caption end", LEFT - 6, top, "↓ stored   ↑ reloaded");
    let mut bottom = top + ROW;
    for ((line, transfers), x) in picture.columns.iter().zip((LEFT..).step_by(COLUMN)) {
        svg.text("caption middle", x + COLUMN / 2, 12, &line.to_string());
        for (transfer, y) in transfers.iter().zip((top..).step_by(TRANSFER)) {
            let arrow = if transfer.is_store { '↓' } else { '↑' };
            write!(svg, "<g{}>", slot_attribute(transfer.slot));
            svg.text("access", x + 2, y, &format!("{arrow}{}", shorten(&transfer.name, 3)));
            write!(svg, "</g>");
        }
        bottom = bottom.max(top + TRANSFER * transfers.len());
    }
    bottom
}
