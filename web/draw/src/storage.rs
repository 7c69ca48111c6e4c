//! The storage picture.

use std::fmt::Write;

use spillscope_core::view::slot_label;
use spillscope_core::view::storage::{PictureWidth, Shelf};

use crate::escape;

pub fn svg(shelves: &[Shelf], room: PictureWidth) -> String {
    const LEFT: u32 = 72;
    const HEIGHT: u32 = 28;
    const CHARACTER: u32 = 6;

    let full_width: u32 = if room == PictureWidth::Wide { 768 } else { 304 };
    let mut body = String::new();
    let mut top = 1;
    for shelf in shelves {
        let cell = (full_width / shelf.scale.max(1)).max(2);
        let x = |cells: u32| LEFT + cells.min(full_width) * cell;
        if !shelf.ticks.is_empty() {
            top += 13;
        }
        for (at, label) in &shelf.ticks {
            _ = write!(body, r#"<text x="{}" y="{}">{label}</text>"#, x(*at), top - 5);
        }
        // A thick dashed line is a run of cells.
        let cells = |first: u32, count: u32, class: &str| {
            format!(
                r#"<path class="{class}" d="M{} {}H{}" stroke-width="{HEIGHT}" stroke-dasharray="{} 1"/>"#,
                x(first),
                top + HEIGHT / 2,
                x(first.saturating_add(count)) - 1,
                cell - 1
            )
        };
        _ = write!(
            body,
            r#"<text class="name" y="{}">{}</text><text class="caption" y="{}">{}</text>{}"#,
            top + 11,
            escape(&shelf.name),
            top + 25,
            shelf.caption,
            cells(0, shelf.cells, "free")
        );
        if shelf.taken > 0 {
            _ = write!(
                body,
                "<g><title>Filled by an earlier pass</title>{}</g>",
                cells(0, shelf.taken, "taken")
            );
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
            let squeeze = if fits(label) {
                String::new()
            } else {
                format!(r#" textLength="{}" lengthAdjust="spacingAndGlyphs""#, width - 1)
            };
            _ = write!(
                body,
                r#"<g data-frame-index="{}"><title>Slot {}</title><rect x="{left}.5" y="{top}.5" width="{}" height="{}" rx="1.5"/>{}<text x="{}.5" y="{}" text-anchor="middle"{squeeze}>{}</text></g>"#,
                span.slot.0,
                escape(&full),
                width - 1,
                HEIGHT - 1,
                cells(span.first, span.count, if shelf.of_lanes { "" } else { "solid" }),
                left + width / 2,
                top + HEIGHT / 2 + 4,
                escape(label)
            );
        }
        top += HEIGHT + 8;
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {top}" role="img" aria-label="Where each slot is kept" data-picture="storage">{body}</svg>"#,
        LEFT + full_width + 8
    )
}
