//! The storage picture: lanes of vector registers, whole registers, and the frame in memory.
//!
//! All three are shelves of equal cells with slots laid on them, so they are drawn alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::text::shorten_registers;
use super::{SlotSummary, bytes, counted};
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    pub spans: Vec<SlotSpan>,
}

/// Cells that hold one slot, or a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotSpan {
    pub slot: FrameIndex,
    pub first: u32,
    pub count: u32,
    /// Written after the slot's number where there is room.
    pub note: String,
}

/// How much width the picture has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PictureWidth {
    Wide,
    Phone,
}

pub fn shelves(slots: &[SlotSummary], width: PictureWidth) -> Vec<Shelf> {
    let with = |cells| {
        let frame = [false, true].map(|is_scalable| memory(slots, is_scalable, cells)).concat();
        [lanes(slots, cells), registers(slots, cells as usize / 4), frame].concat()
    };
    // Cells are twice as wide where the picture has room for the extra shelves.
    match width {
        PictureWidth::Phone => with(SHELF_CELLS / 4),
        PictureWidth::Wide => {
            let roomy = with(SHELF_CELLS / 2);
            if roomy.len() <= ROOMY_SHELVES { roomy } else { with(SHELF_CELLS) }
        }
    }
}

fn lanes(slots: &[SlotSummary], per_shelf: u32) -> Vec<Shelf> {
    // For each register, its lane count and then the slot in each lane that is used.
    let mut registers: Vec<(&str, u32, BTreeMap<u32, &SlotSummary>)> = Vec::new();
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
        let earlier = if again { 0 } else { held.keys().next().copied().unwrap_or(0) };
        let shelf = |start: u32| {
            let cells = scale.min(drawn - start);
            let mut spans: Vec<SlotSpan> = Vec::new();
            for (lane, slot) in held.range(start..start + cells) {
                let (first, note, slot) = (lane - start, slot.name(), slot.object.index);
                match spans.last_mut() {
                    Some(span) if span.slot == slot && span.first + span.count == first => span.count += 1,
                    _ => spans.push(SlotSpan { slot, first, count: 1, note }),
                }
            }
            let ticked = if index == 0 || drawn > scale { cells } else { 0 };
            let ticks = (0..ticked).step_by(scale as usize / 8);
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

fn registers(slots: &[SlotSummary], per_shelf: usize) -> Vec<Shelf> {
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
        let spans = chunk.iter().zip(0..).map(|((slot, name), first)| SlotSpan {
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

/// A cell is four bytes. Addresses rise to the right and then downwards. Objects whose size depends on the
/// vector length have offsets of their own.
fn memory(slots: &[SlotSummary], is_scalable: bool, scale: u32) -> Vec<Shelf> {
    let in_memory = slots.iter().filter_map(|slot| match slot.places[..] {
        [Place::Memory { offset }] if slot.object.is_scalable() == is_scalable => Some((offset, slot)),
        _ => None,
    });
    let mut objects: Vec<(i64, &SlotSummary)> = in_memory.collect();
    objects.sort_by_key(|&(offset, _)| offset);
    let Some(&(start, _)) = objects.first() else { return Vec::new() };

    let width = |slot: &SlotSummary| (slot.object.size.saturating_add(3) / 4).clamp(1, WIDEST_OBJECT) as u32;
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
        shelf.spans.push(SlotSpan { slot: slot.object.index, first: shelf.cells, count, note });
        shelf.cells += count;
        end = end.max(offset.saturating_add(slot.object.size));
    }
    shelves.push(shelf);
    let size = bytes(end.saturating_sub(start));
    if is_scalable {
        titled(shelves, "vectors", format!("vscale × {size}"))
    } else {
        titled(shelves, "frame", size)
    }
}

fn titled(mut shelves: Vec<Shelf>, name: &str, caption: String) -> Vec<Shelf> {
    if let Some(first) = shelves.first_mut() {
        (first.name, first.caption) = (name.to_owned(), caption);
    }
    shelves
}
