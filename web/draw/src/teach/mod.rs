//! The allocators' pictures, the plot, the program, the machine's state and a lesson's text.

mod graph;
mod intervals;
mod plot;
mod prose;
mod table;

use std::fmt::{self, Write};

use spillscope_core::engine::FrameIndex;
use spillscope_core::teach::pictures::{Picture, RegisterLabel};
use spillscope_core::teach::run::{Contents, Run};
use spillscope_core::view::join;

pub use self::plot::{Point, plot};
pub use self::prose::prose;
use crate::{badge, escape};

/// The height of one row of bars or of a table.
const ROW: usize = 19;
/// The colours that registers cycle through.
const COLORS: usize = 8;

/// `edge` is one of the interference graph's to stress.
pub fn picture(picture: &Picture, edge: Option<usize>) -> String {
    match picture {
        Picture::Intervals(picture) => intervals::draw(picture),
        Picture::Graph(picture) => graph::draw(picture, edge),
        Picture::Table(picture) => table::draw(picture),
    }
}

/// The machine's registers and slots. A dash stands for what holds nothing.
pub fn machine_state(run: &Run) -> String {
    let words = |contents: &Contents| {
        join(&contents.words, |word| word.map_or("–".to_owned(), |word| word.to_string()))
    };
    let mut html = String::new();
    for register in &run.registers {
        let (name, words) = (escape(&register.name), words(register));
        html += &format!(r#"<div><span class="tok-register">{name}</span><b>{words}</b></div>"#);
    }
    for (slot, index) in run.slots.iter().zip(0..) {
        let (badge, names, words) = (badge(FrameIndex(index)), escape(&slot.name), words(slot));
        html += &format!(
            r#"<div data-frame-index="{index}">{badge}<span class="muted">{names}</span><b>{words}</b></div>"#
        );
    }
    html
}

fn color(register: &RegisterLabel) -> String {
    format!("held color-{}", register.position % COLORS)
}

#[derive(Default)]
struct Svg(String);

impl Svg {
    /// Makes `write!` work without a result.
    fn write_fmt(&mut self, markup: fmt::Arguments) {
        _ = self.0.write_fmt(markup);
    }

    /// Text whose middle is at height `y`.
    fn text(&mut self, class: &str, x: usize, y: usize, text: &str) {
        write!(self, r#"<text class="{class}" x="{x}" y="{}">{}</text>"#, y + 4, escape(text));
    }

    /// A box whose middle is at height `y`.
    fn bar(&mut self, class: &str, x: usize, y: usize, width: usize) {
        write!(self, r#"<rect class="{class}" x="{x}" y="{}" width="{width}" height="16" rx="4"/>"#, y - 8);
    }

    fn line(&mut self, class: &str, from: (usize, usize), to: (usize, usize)) {
        write!(self, r#"<path class="{class}" d="M{} {}L{} {}"/>"#, from.0, from.1, to.0, to.1);
    }

    fn finish(self, name: &str, label: &str, width: usize, height: usize) -> String {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="teach-picture" data-picture="{name}" role="img" aria-label="{}" viewBox="0 0 {width} {height}" style="--width:{width}">{}</svg>"#,
            escape(label),
            self.0
        )
    }
}

/// At most `length` characters of a name.
pub fn shorten(name: &str, length: usize) -> String {
    if name.chars().count() <= length {
        return name.to_owned();
    }
    name.chars().take(length.saturating_sub(1)).chain(['…']).collect()
}
