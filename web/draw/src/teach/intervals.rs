//! Linear scan: a bar for each interval, the sweep line, and the active list.

use std::ops::Range;

use spillscope_core::teach::pictures::ValueStatus;
use spillscope_core::teach::pictures::intervals::{IntervalBar, IntervalPicture};

use super::{ROW, Svg, color, shorten};
use crate::slot_attribute;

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

pub(super) fn draw(picture: &IntervalPicture) -> String {
    let axis =
        Axis { positions: picture.positions.clone(), width: WIDTH.min(picture.lines.len() * STATEMENT) };
    let (mut svg, bottom) = (Svg::default(), TOP + ROW * picture.rows.len());
    axis.draw(&mut svg, &picture.lines, bottom - 8);
    for (row, y) in picture.rows.iter().zip((TOP..).step_by(ROW)) {
        write!(svg, "<g{}>", slot_attribute(row.slot));
        svg.text("name end", LEFT - 8, y, &shorten(&row.name, 7));
        if row.spilled_earlier {
            svg.line("away", (LEFT, y), (LEFT + axis.width, y));
        }
        for bar in &row.bars {
            draw_bar(&mut svg, &axis, bar, y);
        }
        write!(svg, "</g>");
    }
    let (list, mut height) = (LEFT + axis.width + 24, bottom);
    if let Some(position) = picture.sweep {
        svg.line("sweep", (axis.x(position), 20), (axis.x(position), bottom - 4));
        draw_active(&mut svg, picture, list);
        height = bottom.max(TOP + ROW * picture.active.len());
    }
    svg.finish("linear-scan", "Live intervals, the sweep line and the active list", list + 170, height)
}

fn draw_bar(svg: &mut Svg, axis: &Axis, bar: &IntervalBar, y: usize) {
    let (left, right) = (axis.x(bar.positions.start), axis.x(bar.positions.end));
    let (class, label) = match &bar.status {
        ValueStatus::In(register) => (color(register), register.name.as_str()),
        ValueStatus::Spilled => ("spilled".to_owned(), "spilled"),
        _ => ("waiting".to_owned(), ""),
    };
    svg.bar(&(class + if bar.is_subject { " subject" } else { "" }), left, y, right - left - 1);
    if right - left > 6 * label.len() + 2 && !label.is_empty() {
        svg.text("small middle", (left + right).div_ceil(2).min(left + 4 * label.len() + 8), y, label);
    }
}

fn draw_active(svg: &mut Svg, picture: &IntervalPicture, x: usize) {
    svg.text("caption", x, 12, "active, by end");
    for ((register, interval), y) in picture.active.iter().zip((TOP..).step_by(ROW)) {
        svg.bar(&color(register), x, y, 32);
        svg.text("small middle", x + 16, y, &register.name);
        match interval {
            Some((name, line)) => {
                svg.text("name", x + 40, y, &shorten(name, 8));
                svg.text("caption", x + 102, y, &format!("to line {line}"));
            }
            None => svg.text("caption", x + 40, y, "free"),
        }
    }
}

impl Axis {
    /// A rule where each line of the source starts, and its number where there is room.
    fn draw(&self, svg: &mut Svg, lines: &[u32], bottom: usize) {
        svg.text("caption end", LEFT - 8, 12, "line");
        let (mut rules, mut previous, mut room) = (String::new(), 0, 0);
        for (position, &line) in self.positions.clone().step_by(2).zip(lines) {
            if line == previous {
                continue;
            }
            previous = line;
            let x = self.x(position);
            rules += &format!("M{x} 4V{bottom}");
            if x >= room {
                svg.text("caption middle", self.x(position + 1), 12, &line.to_string());
                room = x + STATEMENT;
            }
        }
        write!(svg, r#"<path class="grid" d="{rules}"/>"#);
    }

    fn x(&self, position: usize) -> usize {
        let Range { start, end } = self.positions;
        LEFT + (position.clamp(start, end) - start) * self.width / (end - start)
    }
}
