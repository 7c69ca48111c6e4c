//! The storage picture: lanes of vector registers, whole registers, and the frame in memory.
//!
//! All three are shelves of equal cells with slots laid on them, so one routine draws them.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::markup::escape;
use super::text::shorten_registers;
use super::{Slot, bytes, counted, slot_label};
use crate::mir::FrameIndex;
use crate::trace::Place;

/// The most cells on one shelf.
const SHELF_CELLS: u32 = 64;
/// So many shelves fit under the panes without scrolling.
const ROOMY_SHELVES: usize = 4;
const MOST_LANES: u32 = 256;
/// A larger object or gap is drawn at this many cells, with its size written on it.
const WIDEST_OBJECT: i64 = 16;
const WIDEST_GAP: i64 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shelf {
    /// Empty where it continues the shelf above.
    pub name: String,
    pub caption: String,
    /// Lanes can be counted, so they stay apart inside a slot.
    pub of_lanes: bool,
    /// How many cells would fill the picture's width, and how many of them this shelf has.
    pub scale: u32,
    pub cells: u32,
    /// How many of the first cells an earlier pass filled.
    pub taken: u32,
    /// Labels over the left edges of cells.
    pub ticks: Vec<(u32, String)>,
    pub spans: Vec<Span>,
}

/// Cells that hold one slot, or a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub slot: FrameIndex,
    pub first: u32,
    pub count: u32,
    /// Written after the slot's number where there is room.
    pub note: String,
}

/// How much width the picture has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    Wide,
    Phone,
}

pub fn shelves(slots: &[Slot], room: Room) -> Vec<Shelf> {
    let with =
        |cells| [lanes(slots, cells), registers(slots, cells as usize / 4), memory(slots, cells)].concat();
    // Cells are twice as wide where the picture has room for the extra shelves.
    match room {
        Room::Phone => with(SHELF_CELLS / 4),
        Room::Wide => Some(with(SHELF_CELLS / 2))
            .filter(|shelves| shelves.len() <= ROOMY_SHELVES)
            .unwrap_or_else(|| with(SHELF_CELLS)),
    }
}

fn lanes(slots: &[Slot], per_shelf: u32) -> Vec<Shelf> {
    // For each register, its lane count and then the slot in each lane that is used.
    let mut registers: Vec<(&str, u32, BTreeMap<u32, &Slot>)> = Vec::new();
    for slot in slots {
        for place in &slot.places {
            let &Place::Lane { ref register, lane, lanes, .. } = place else { continue };
            // A lane that is given out twice goes in a second picture of the same register.
            let free = registers
                .iter()
                .position(|(name, _, held)| *name == &**register && !held.contains_key(&lane));
            let at = free.unwrap_or(registers.len());
            if free.is_none() {
                registers.push((register, lanes.clamp(1, MOST_LANES), BTreeMap::new()));
            }
            registers[at].2.insert(lane, slot);
        }
    }

    let mut shelves = Vec::new();
    for (index, (name, count, held)) in registers.iter().enumerate() {
        let scale = (*count).clamp(16, per_shelf);
        let drawn =
            held.keys().next_back().map_or(0, |last| last.saturating_add(1)).clamp(*count, MOST_LANES);
        let again = registers[..index].iter().any(|(other, ..)| other == name);
        // Lanes are handed out in order, so those below the first slot's were gone already.
        let earlier = held.keys().next().copied().filter(|_| !again).unwrap_or(0);
        let shelf = |start: u32| {
            let cells = scale.min(drawn - start);
            let mut spans: Vec<Span> = Vec::new();
            for (lane, slot) in held.range(start..start + cells) {
                let (first, note, slot) = (lane - start, slot.name(), slot.object.index);
                match spans.last_mut() {
                    Some(span) if span.slot == slot && span.first + span.count == first => span.count += 1,
                    _ => spans.push(Span { slot, first, count: 1, note }),
                }
            }
            let ticks = (0..cells).step_by(scale as usize / 8).filter(|_| index == 0 || drawn > scale);
            let ticks = ticks.map(|cell| (cell, (start + cell).to_string())).collect();
            let taken = earlier.saturating_sub(start).min(cells);
            Shelf { of_lanes: true, scale, cells, taken, ticks, spans, ..Shelf::default() }
        };
        let caption = if again { "used again".to_owned() } else { counted(*count as usize, "lane") };
        shelves.extend(titled(
            (0..drawn).step_by(scale as usize).map(shelf).collect(),
            &shorten_registers(name),
            caption,
        ));
    }
    shelves
}

fn registers(slots: &[Slot], per_shelf: usize) -> Vec<Shelf> {
    let per_shelf = per_shelf.min(8);
    let mut held = Vec::new();
    for slot in slots {
        for place in &slot.places {
            if let Place::Register { register, .. } = place {
                held.push((slot.object.index, shorten_registers(register)));
            }
        }
    }
    let shelf = |chunk: &[(FrameIndex, String)]| {
        let spans = chunk.iter().zip(0..).map(|((slot, name), first)| Span {
            slot: *slot,
            first,
            count: 1,
            note: name.clone(),
        });
        Shelf {
            scale: per_shelf as u32,
            cells: chunk.len() as u32,
            spans: spans.collect(),
            ..Shelf::default()
        }
    };
    titled(held.chunks(per_shelf).map(shelf).collect(), "regs", counted(held.len(), "register"))
}

/// A cell is four bytes. Addresses rise to the right and then downwards.
fn memory(slots: &[Slot], scale: u32) -> Vec<Shelf> {
    let in_memory = slots.iter().filter_map(|slot| match slot.places[..] {
        [Place::Memory { offset }] => Some((offset, slot)),
        _ => None,
    });
    let mut objects: Vec<(i64, &Slot)> = in_memory.collect();
    objects.sort_by_key(|&(offset, _)| offset);
    let Some(&(start, _)) = objects.first() else { return Vec::new() };

    let width = |slot: &Slot| (slot.object.size.saturating_add(3) / 4).clamp(1, WIDEST_OBJECT) as u32;
    let mut shelves = Vec::new();
    let mut shelf = Shelf { scale, ..Shelf::default() };
    let mut end = start;
    for (offset, slot) in objects {
        shelf.cells = scale.min(shelf.cells + (offset.saturating_sub(end) / 4).clamp(0, WIDEST_GAP) as u32);
        let count = width(slot);
        if shelf.cells + count > scale {
            shelves.push(std::mem::replace(&mut shelf, Shelf { scale, ..Shelf::default() }));
        }
        if shelf.ticks.last().is_none_or(|(cell, _)| shelf.cells - cell >= (scale / 16).max(2)) {
            shelf.ticks.push((shelf.cells, offset.to_string()));
        }
        let shrunk = slot.object.size > WIDEST_OBJECT * 4;
        let note =
            if shrunk { format!("{} {}, not to scale", slot.name(), slot.size()) } else { slot.name() };
        shelf.spans.push(Span { slot: slot.object.index, first: shelf.cells, count, note });
        shelf.cells += count;
        end = end.max(offset.saturating_add(slot.object.size));
    }
    shelves.push(shelf);
    titled(shelves, "frame", bytes(end.saturating_sub(start)))
}

fn titled(mut shelves: Vec<Shelf>, name: &str, caption: String) -> Vec<Shelf> {
    if let Some(first) = shelves.first_mut() {
        (first.name, first.caption) = (name.to_owned(), caption);
    }
    shelves
}

/// Draws the shelves. Colours come from the page's styles.
pub fn svg(shelves: &[Shelf], room: Room) -> String {
    const LEFT: u32 = 72;
    const HEIGHT: u32 = 28;
    const CHARACTER: u32 = 6;

    let full_width: u32 = if room == Room::Wide { 768 } else { 304 };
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
