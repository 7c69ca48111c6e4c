//! The control-flow graph as a column of blocks, with each statement's sets beside it.

use arcstr::ArcStr;

use super::{ROW, shorten};
use crate::teach::pictures::liveness::{LivenessPicture, LivenessRow};
use crate::view::drawing::{Drawing, Shape};

/// The width of a character.
const LETTER: usize = 7;
/// The room between two blocks, and between two edges that run side by side.
const GAP: usize = 16;
const LANE: usize = 7;
const LONGEST_STATEMENT: usize = 34;
/// The most names of a set that are shown.
const NAMES: usize = 24;

impl LivenessPicture {
    pub fn draw(&self) -> Drawing {
        let (mut drawing, mut heights, mut y) = (Drawing::default(), Vec::new(), 6);
        for row in &self.rows {
            y += ROW + if row.labels.is_some() { GAP } else { 0 };
            heights.push(y);
        }
        let lanes = lanes(&self.rows);
        let left = 16 + LANE * lanes.iter().flatten().max().map_or(0, |lane| lane + 1);
        let texts: Vec<String> = self
            .rows
            .iter()
            .map(|row| shorten(row.text.split("  #").next().unwrap_or_default(), LONGEST_STATEMENT))
            .collect();
        let width = 44 + LETTER * texts.iter().map(|text| text.chars().count()).max().unwrap_or(0).max(14);
        self.draw_blocks(&mut drawing, &heights, left, width);
        for (index, row) in self.rows.iter().enumerate() {
            drawing.text("caption end", left + 26, heights[index], &row.line.to_string());
            drawing.text("small", left + 34, heights[index], &texts[index]);
            if let (Some(target), Some(lane)) = (row.target, lanes[index]) {
                let (from, to, x) = (heights[index] + 3, heights[target] - 3, left - 12 - LANE * lane);
                drawing.path("edge", format!("M{left} {from}H{x}V{to}H{left}m-5 -3l5 3l-5 3"));
            }
        }
        let mut x = left + width + 14;
        let unmarked = |names: &[ArcStr]| names.iter().map(|name| (name.clone(), false)).collect();
        let columns: [(&str, usize, Vec<Vec<_>>); 4] = [
            ("use", 36, self.rows.iter().map(|row| unmarked(&row.uses)).collect()),
            ("def", 36, self.rows.iter().map(|row| unmarked(&row.defines)).collect()),
            ("in", 110, self.rows.iter().map(|row| row.live[0].clone()).collect()),
            ("out", 110, self.rows.iter().map(|row| row.live[1].clone()).collect()),
        ];
        for (title, least_width, sets) in columns {
            drawing.text("title", x, 12, title);
            let ends = sets.iter().zip(&heights).map(|(set, &y)| draw_set(&mut drawing, set, x, y));
            x = ends.max().unwrap_or(x).max(x + least_width) + 14;
        }
        drawing.finish(
            "liveness",
            "The control-flow graph, with what is live into and out of each statement",
            x,
            y + ROW,
        )
    }

    fn draw_blocks(&self, drawing: &mut Drawing, heights: &[usize], left: usize, width: usize) {
        let mut first = 0;
        for block in self.rows.chunk_by(|_, next| next.labels.is_none()) {
            let (top, bottom) = (heights[first] - 10, heights[first + block.len() - 1] + 10);
            let (at, size) = ([left as f32, top as f32], [width as u32, (bottom - top) as u32]);
            drawing.shapes.push(Shape::Box { class: "waiting".to_owned(), at, size, radius: 4.0 });
            let labels: Vec<String> =
                block[0].labels.iter().flatten().map(|label| format!("{label}:")).collect();
            drawing.text("caption", left + 4, top - 8, &shorten(&labels.join(" "), width / LETTER - 5));
            if block[block.len() - 1].falls_through {
                drawing.path("edge", format!("M{} {bottom}v{}m-3 -5l3 5l3 -5", left + width - 20, GAP - 1));
            }
            first += block.len();
        }
    }
}

/// Returns where it ends.
fn draw_set(drawing: &mut Drawing, set: &[(ArcStr, bool)], mut x: usize, y: usize) -> usize {
    for (name, is_new) in set.iter().take(NAMES) {
        let name = shorten(name, 10);
        let width = LETTER * name.chars().count();
        if *is_new {
            drawing.bar("added", x - 3, y, width + 6);
        }
        drawing.text("small", x, y, &name);
        x += width + 9;
    }
    if set.len() > NAMES {
        drawing.text("caption", x, y, &format!("and {} more", set.len() - NAMES));
        x += 80;
    }
    x
}

/// By row, how far out its jump runs. Jumps that overlap get different lanes, the short ones inside.
fn lanes(rows: &[LivenessRow]) -> Vec<Option<usize>> {
    let span =
        |(index, row): (usize, &LivenessRow)| Some((index, index.min(row.target?), index.max(row.target?)));
    let mut jumps: Vec<(usize, usize, usize)> = rows.iter().enumerate().filter_map(span).collect();
    jumps.sort_by_key(|&(_, first, last)| last - first);
    let (mut lanes, mut taken) = (vec![None; rows.len()], vec![0; rows.len()]);
    for (row, first, last) in jumps {
        let lane = taken[first..=last].iter().copied().max().unwrap_or(0);
        taken[first..=last].fill(lane + 1);
        lanes[row] = Some(lane);
    }
    lanes
}
