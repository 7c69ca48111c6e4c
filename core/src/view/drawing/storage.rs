//! The storage picture.

use super::{Drawing, Shape};
use crate::view::slot_label;
use crate::view::storage::{PictureWidth, Shelf};

pub fn storage(shelves: &[Shelf], room: PictureWidth) -> Drawing {
    const LEFT: u32 = 72;
    const HEIGHT: u32 = 28;
    const CHARACTER: u32 = 6;

    let full_width: u32 = if room == PictureWidth::Wide { 768 } else { 304 };
    let text = |class: &str, x: u32, y: u32, text: String| Shape::Text {
        class: class.to_owned(),
        at: [x as f32, y as f32],
        text,
        width: None,
    };
    let mut shapes = Vec::new();
    let mut top = 1;
    for shelf in shelves {
        let cell = (full_width / shelf.scale.max(1)).max(2);
        let x = |cells: u32| LEFT + cells.min(full_width) * cell;
        if !shelf.ticks.is_empty() {
            top += 13;
        }
        for (at, label) in &shelf.ticks {
            shapes.push(text("", x(*at), top - 5, label.to_string()));
        }
        let cells = |first: u32, count: u32, class: &str| {
            let path = format!("M{} {}H{}", x(first), top + HEIGHT / 2, x(first.saturating_add(count)) - 1);
            Shape::Cells { class: class.to_owned(), path, size: [cell, HEIGHT] }
        };
        shapes.extend([
            text("name", 0, top + 11, shelf.name.clone()),
            text("caption", 0, top + 25, shelf.caption.to_string()),
            cells(0, shelf.cells, "free"),
        ]);
        if shelf.taken > 0 {
            let title = Some("Filled by an earlier pass".to_owned());
            shapes.push(Shape::Group { slot: None, title, shapes: vec![cells(0, shelf.taken, "taken")] });
        }
        for span in &shelf.spans {
            let (left, width) = (x(span.first), span.count.min(full_width) * cell - 1);
            let fits = |text: &str| text.chars().count() as u32 * CHARACTER <= width;
            let number = slot_label(span.slot);
            let full = if span.note.is_empty() {
                number.clone()
            } else {
                format!("{number} · {}", span.note.trim())
            };
            let label = if fits(&full) { &full } else { &number };
            let (corner, size) = ([left as f32 + 0.5, top as f32 + 0.5], [width - 1, HEIGHT - 1]);
            let parts = vec![
                Shape::Box { class: String::new(), at: corner, size, radius: 1.5 },
                cells(span.first, span.count, if shelf.of_lanes { "" } else { "solid" }),
                Shape::Text {
                    class: "middle".to_owned(),
                    at: [(left + width / 2) as f32 + 0.5, (top + HEIGHT / 2 + 4) as f32],
                    text: label.clone(),
                    width: (!fits(label)).then_some(width - 1),
                },
            ];
            shapes.push(Shape::Group {
                slot: Some(span.slot),
                title: Some(format!("Slot {full}")),
                shapes: parts,
            });
        }
        top += HEIGHT + 8;
    }
    let (width, height) = ((LEFT + full_width + 8) as usize, top as usize);
    Drawing { shapes, ..Drawing::default() }.finish("storage", "Where each slot is kept", width, height)
}
