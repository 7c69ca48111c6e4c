//! Who occupies each register and slot around an instruction.

use serde::Serialize;

use super::{Lives, PlaceKind, ValueId};
use crate::mir::InstructionId;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chart {
    /// Instructions of the after function, in layout order.
    pub columns: Vec<InstructionId>,
    /// The column of the instruction that was asked about or, if that is gone, of the next.
    pub centre: usize,
    /// Every register that the function uses, and then whatever else holds something here.
    pub rows: Vec<ChartRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChartRow {
    pub place: String,
    pub kind: PlaceKind,
    /// In order. They overlap where one register serves two values that are equal.
    pub occupants: Vec<Occupant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Occupant {
    /// `None` for what the before function had in a physical register or a slot already.
    pub value: Option<ValueId>,
    /// Column `c` reads at `2c` and writes at `2c + 1`. Both ends are included.
    pub from: u32,
    pub to: u32,
}

impl Lives {
    /// Up to `width` instructions around one of either side.
    pub fn chart(&self, id: InstructionId, width: usize) -> Option<Chart> {
        let clock = &self.clock;
        let centre = (self.times(id)?[0] as usize / 2).min(clock.ids.len().checked_sub(1)?);
        let end = (centre.saturating_sub(width / 2) + width.max(1)).min(clock.ids.len());
        let start = end.saturating_sub(width.max(1));
        let (first, last) = (2 * start as u32, 2 * end as u32 - 1);

        let mut rows = Vec::new();
        for (place, all) in self.places.all.iter().zip(&self.occupants) {
            let within = all.iter().filter(|occupant| occupant.from <= last && occupant.to >= first);
            let clipped = |it: &Occupant| Occupant {
                value: it.value,
                from: it.from.max(first) - first,
                to: it.to.min(last) - first,
            };
            let occupants: Vec<Occupant> = within.map(clipped).collect();
            // Flags and pointers are registers too, but never get a value.
            let is_wanted = match place.kind {
                PlaceKind::Register if all.iter().any(|occupant| occupant.value.is_some()) => true,
                PlaceKind::Register if place.unit.is_none() => false,
                _ => !occupants.is_empty(),
            };
            if is_wanted {
                rows.push((place.rank, ChartRow { place: place.name.clone(), kind: place.kind, occupants }));
            }
        }
        rows.sort_by_key(|(rank, row)| (row.kind, *rank));
        let rows = rows.into_iter().map(|(_, row)| row).collect();
        Some(Chart { columns: clock.ids[start..end].to_vec(), centre: centre - start, rows })
    }
}
