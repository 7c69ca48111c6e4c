//! Linear scan: a bar for each interval, the sweep line, and the active list.

use std::ops::Range;

use super::{ROW, color, shorten};
use crate::teach::pictures::ValueStatus;
use crate::teach::pictures::intervals::{IntervalBar, IntervalPicture};
use crate::view::drawing::Drawing;

const LEFT: usize = 64;
/// The room for one statement, and for all that are shown.
const STATEMENT: usize = 30;
const WIDTH: usize = 580;
const TOP: usize = 34;

/// Maps the positions that are shown to distances from the left edge.
struct Axis {
    positions: Range<usize>,
    width: usize,
}

pub(super) fn draw(picture: &IntervalPicture) -> Drawing {
    let axis =
        Axis { positions: picture.positions.clone(), width: WIDTH.min(picture.lines.len() * STATEMENT) };
    let (mut drawing, bottom) = (Drawing::default(), TOP + ROW * picture.rows.len());
    drawing.text("caption end", LEFT - 8, 12, unit(picture));
    axis.draw(&mut drawing, &picture.lines, bottom - 8);
    for (row, y) in picture.rows.iter().zip((TOP..).step_by(ROW)) {
        drawing.group(row.slot, |drawing| {
            drawing.text("name end", LEFT - 8, y, &shorten(&row.name, 7));
            if row.spilled_earlier {
                drawing.line("away", (LEFT, y), (LEFT + axis.width, y));
            }
            for bar in &row.bars {
                draw_bar(drawing, &axis, bar, y);
            }
        });
    }
    let (list, mut height) = (LEFT + axis.width + 24, bottom);
    if let Some(position) = picture.sweep {
        drawing.line("sweep", (axis.x(position), 20), (axis.x(position), bottom - 4));
        draw_active(&mut drawing, picture, list);
        height = bottom.max(TOP + ROW * picture.active.len());
    }
    drawing.finish("linear-scan", "Live intervals, the sweep line and the active list", list + 170, height)
}

fn unit(picture: &IntervalPicture) -> &'static str {
    if picture.is_bare { "point" } else { "line" }
}

fn draw_bar(drawing: &mut Drawing, axis: &Axis, bar: &IntervalBar, y: usize) {
    let (left, right) = (axis.x(bar.positions.start), axis.x(bar.positions.end));
    let (class, label) = match &bar.status {
        ValueStatus::In(register) => (color(register), register.name.as_str()),
        ValueStatus::Spilled => ("spilled".to_owned(), "spilled"),
        _ => ("waiting".to_owned(), ""),
    };
    drawing.bar(&(class + if bar.is_subject { " subject" } else { "" }), left, y, right - left - 1);
    if right - left > 6 * label.len() + 2 && !label.is_empty() {
        drawing.text("small middle", (left + right).div_ceil(2).min(left + 4 * label.len() + 8), y, label);
    }
}

fn draw_active(drawing: &mut Drawing, picture: &IntervalPicture, x: usize) {
    drawing.text("caption", x, 12, "active, by end");
    for ((register, interval), y) in picture.active.iter().zip((TOP..).step_by(ROW)) {
        drawing.bar(&color(register), x, y, 32);
        drawing.text("small middle", x + 16, y, &register.name);
        match interval {
            Some((name, line)) => {
                drawing.text("name", x + 40, y, &shorten(name, 8));
                drawing.text("caption", x + 102, y, &format!("to {} {line}", unit(picture)));
            }
            None => drawing.text("caption", x + 40, y, "free"),
        }
    }
}

impl Axis {
    /// A rule where each line of the source starts, and its number where there is room.
    fn draw(&self, drawing: &mut Drawing, lines: &[u32], bottom: usize) {
        let (mut rules, mut previous, mut room) = (String::new(), None, 0);
        for (position, &line) in self.positions.clone().step_by(2).zip(lines) {
            if Some(line) == previous {
                continue;
            }
            previous = Some(line);
            let x = self.x(position);
            rules += &format!("M{x} 4V{bottom}");
            if x >= room {
                drawing.text("caption middle", self.x(position + 1), 12, &line.to_string());
                room = x + STATEMENT;
            }
        }
        drawing.path("grid", rules);
    }

    fn x(&self, position: usize) -> usize {
        let Range { start, end } = self.positions;
        LEFT + (position.clamp(start, end) - start) * self.width / (end - start)
    }
}
