//! Which rows are on screen: long unchanged runs fold into one line, and only a window of lines is drawn.

use std::ops::Range;

/// Rows that stay visible on each side of one that matters.
const CONTEXT: usize = 2;
/// A fold takes a line itself, so hiding fewer rows than this is not worth a click.
const SHORTEST_FOLD: usize = 3;

/// One line of the list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PaneLine {
    Row(usize),
    Fold(Range<usize>),
}

impl PaneLine {
    pub fn rows(&self) -> Range<usize> {
        match self {
            PaneLine::Row(row) => *row..row + 1,
            PaneLine::Fold(rows) => rows.clone(),
        }
    }
}

/// How much a row matters when folding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Importance {
    Ordinary,
    /// Shown whenever a row under it is.
    Heading,
    /// Always shown, with some context.
    Notable,
}

/// The lines of a list, in order. Every row is in exactly one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PaneLines(Vec<PaneLine>);

impl PaneLines {
    /// Folds all that is far from a notable row, but for the `opened` ranges.
    /// A list with nothing notable is shown whole.
    pub fn fold(importances: &[Importance], opened: &[Range<usize>]) -> PaneLines {
        let count = importances.len();
        let mut visible = vec![!importances.contains(&Importance::Notable); count];
        let notable = (0..count).filter(|&row| importances[row] == Importance::Notable);
        for rows in notable.map(with_context).chain(opened.iter().cloned()) {
            visible[rows.start.min(count)..rows.end.min(count)].fill(true);
        }
        let mut any_below = false;
        for (visible, &importance) in visible.iter_mut().zip(importances).rev() {
            any_below |= *visible;
            if importance == Importance::Heading {
                *visible = any_below;
                any_below = false;
            }
        }

        let mut lines = Vec::new();
        let mut start = 0;
        for run in visible.chunk_by(|a, b| a == b) {
            let rows = start..start + run.len();
            start = rows.end;
            if run[0] || run.len() < SHORTEST_FOLD {
                lines.extend(rows.map(PaneLine::Row));
            } else {
                lines.push(PaneLine::Fold(rows));
            }
        }
        PaneLines(lines)
    }

    pub fn all(&self) -> &[PaneLine] {
        &self.0
    }

    /// The position of the line that shows or hides `row`.
    pub fn position(&self, row: usize) -> usize {
        self.0.partition_point(|line| line.rows().end <= row)
    }

    pub fn hides(&self, row: usize) -> bool {
        matches!(self.0.get(self.position(row)), Some(PaneLine::Fold(_)))
    }
}

/// The rows to open so that `row` is seen among its neighbours.
pub fn with_context(row: usize) -> Range<usize> {
    row.saturating_sub(CONTEXT)..row + CONTEXT + 1
}

/// The part of a scrolled list that is on screen, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub top: f64,
    pub height: f64,
    pub line_height: f64,
}

impl Viewport {
    /// Drawn beyond each edge.
    const SPARE_LINES: usize = 1;

    /// The positions worth drawing, out of `count`.
    pub fn window(self, count: usize) -> Range<usize> {
        let length = self.page_length() + 1;
        let first = ((self.top / self.line_height) as usize).min(count.saturating_sub(length));
        first.saturating_sub(Self::SPARE_LINES)..count.min(first + length + Self::SPARE_LINES)
    }

    pub fn page_length(self) -> usize {
        (self.height / self.line_height) as usize
    }

    /// Where to scroll so that the line at `position` is seen: hardly at all if it is near, else a third down.
    pub fn top_showing(self, position: usize) -> f64 {
        let line_top = position as f64 * self.line_height;
        let nearest = self.top.max(line_top + self.line_height - self.height).min(line_top);
        if (nearest - self.top).abs() <= self.line_height {
            nearest
        } else {
            position.saturating_sub(self.page_length() / 3) as f64 * self.line_height
        }
    }
}
