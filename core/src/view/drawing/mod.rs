//! A picture as shapes at their places. Colours come from the page's styles, by class.

mod storage;

use serde::{Deserialize, Serialize};

pub use self::storage::storage;
use crate::mir::FrameIndex;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    /// For a file's name.
    pub name: String,
    /// For those who cannot see it.
    pub label: String,
    pub width: usize,
    pub height: usize,
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// `at` is on its baseline. With a `width`, it is squeezed to that.
    Text {
        class: String,
        at: [f32; 2],
        text: String,
        width: Option<u32>,
    },
    Box {
        class: String,
        at: [f32; 2],
        size: [u32; 2],
        radius: f32,
    },
    /// In SVG's path language.
    Path {
        class: String,
        path: String,
    },
    /// A run of cells along a path, each `size` with its gap.
    Cells {
        class: String,
        path: String,
        size: [u32; 2],
    },
    /// Unseen: where to point at the graph's edge with this index.
    Edge {
        index: usize,
        path: String,
    },
    Group {
        slot: Option<FrameIndex>,
        title: Option<String>,
        shapes: Vec<Shape>,
    },
}

impl Drawing {
    /// Text whose middle is at height `y`.
    pub(crate) fn text(&mut self, class: &str, x: usize, y: usize, text: &str) {
        self.shapes.push(Shape::Text {
            class: class.to_owned(),
            at: [x as f32, y as f32 + 4.0],
            text: text.to_owned(),
            width: None,
        });
    }

    /// A box whose middle is at height `y`.
    pub(crate) fn bar(&mut self, class: &str, x: usize, y: usize, width: usize) {
        let (at, size) = ([x as f32, y as f32 - 8.0], [width as u32, 16]);
        self.shapes.push(Shape::Box { class: class.to_owned(), at, size, radius: 4.0 });
    }

    pub(crate) fn path(&mut self, class: &str, path: String) {
        self.shapes.push(Shape::Path { class: class.to_owned(), path });
    }

    pub(crate) fn line(&mut self, class: &str, from: (usize, usize), to: (usize, usize)) {
        self.path(class, format!("M{} {}L{} {}", from.0, from.1, to.0, to.1));
    }

    /// What `draw` adds belongs to the slot.
    pub(crate) fn group(&mut self, slot: Option<FrameIndex>, draw: impl FnOnce(&mut Self)) {
        let start = self.shapes.len();
        draw(self);
        let shapes = self.shapes.split_off(start);
        self.shapes.push(Shape::Group { slot, title: None, shapes });
    }

    pub(crate) fn finish(self, name: &str, label: &str, width: usize, height: usize) -> Self {
        Self { name: name.to_owned(), label: label.to_owned(), width, height, ..self }
    }
}
