//! The allocators' pictures and the plot, laid out.

mod graph;
mod intervals;
mod liveness;
mod plot;
mod table;

pub use self::plot::{PlotPoint, plot};
use super::pictures::{Picture, RegisterLabel};
use crate::view::drawing::Drawing;

/// The height of one row of bars or of a table.
const ROW: usize = 19;
/// The colours that registers cycle through.
const COLORS: usize = 8;

impl Picture {
    /// `edge` is one of the interference graph's to stress.
    pub fn draw(&self, edge: Option<usize>) -> Drawing {
        match self {
            Picture::Intervals(picture) => intervals::draw(picture),
            Picture::Graph(picture) => graph::draw(picture, edge),
            Picture::Table(picture) => table::draw(picture),
        }
    }
}

fn color(register: &RegisterLabel) -> String {
    format!("held color-{}", register.position % COLORS)
}

/// At most `length` characters of a name.
pub fn shorten(name: &str, length: usize) -> String {
    if name.chars().count() <= length {
        return name.to_owned();
    }
    name.chars().take(length.saturating_sub(1)).chain(['…']).collect()
}
