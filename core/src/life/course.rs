//! Where some values are along the whole of the after function.

use super::pieces::merged;
use super::{Lives, PlaceKind, Role, ValueId};
use crate::mir::InstructionId;
use crate::proof::Side;

/// Times are as in [`super::Occupant`], with a column for each instruction of the after function.
#[derive(Clone, Debug, PartialEq)]
pub struct Course {
    /// Registers first, each kind in the order in which its places are reached.
    pub rows: Vec<CourseRow>,
    /// When the after function calls another.
    pub calls: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CourseRow {
    pub place: String,
    pub kind: PlaceKind,
    /// In order and apart. Both ends are included.
    pub stretches: Vec<[u32; 2]>,
    /// In order.
    pub marks: Vec<(u32, Role)>,
}

impl CourseRow {
    pub fn holds(&self, time: u32) -> bool {
        super::absence::overlaps(&self.stretches, [time, time])
    }
}

impl Lives {
    /// The instructions of the after function that have a column, in order.
    pub fn columns(&self) -> &[InstructionId] {
        &self.clock.ids
    }

    /// When an instruction of either side reads and writes. One that is gone has a single time, after the last
    /// that stayed.
    pub fn times(&self, id: InstructionId) -> Option<[u32; 2]> {
        if self.clock.after_position(id).is_some() {
            return Some(self.clock.times(Side::After, id));
        }
        self.clock.before_position(id).map(|_| self.clock.times(Side::Before, id))
    }

    pub fn course(&self, values: &[ValueId]) -> Course {
        let mut rows: Vec<CourseRow> = Vec::new();
        for &value in values {
            let life = self.life(value);
            let mut row_of_piece = Vec::new();
            for piece in &life.pieces {
                let known = rows.iter().position(|row| row.place == piece.place);
                row_of_piece.push(known.unwrap_or(rows.len()));
                if known.is_none() {
                    let (place, kind) = (piece.place.clone(), piece.kind);
                    rows.push(CourseRow { place, kind, stretches: Vec::new(), marks: Vec::new() });
                }
            }
            for stay in &self.stays[value.0 as usize] {
                rows[row_of_piece[stay.piece as usize]].stretches.push([stay.from, stay.to]);
            }
            for mark in &life.marks {
                let Some(piece) = mark.piece else { continue };
                let [reads_at, writes_at] = self.clock.times(Side::After, mark.id);
                let row = &mut rows[row_of_piece[piece as usize]];
                let is_read = mark.role == Role::Use || mark.role == Role::Reload && !row.kind.is_register();
                row.marks.push((if is_read { reads_at } else { writes_at }, mark.role));
            }
        }
        for row in &mut rows {
            row.stretches = merged(std::mem::take(&mut row.stretches));
            row.marks.sort_unstable();
        }
        rows.sort_by_key(|row| !row.kind.is_register());
        let calls = self.competition.iter().flat_map(|competition| &competition.calls);
        Course { rows, calls: calls.map(|call| self.clock.time_of_point(call.points().start)).collect() }
    }
}
