//! Groups accesses that overlap, and follows what is stored in each group to where it is loaded.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{FrameClues, FrameUse};
use crate::flow::{BitSet, Mentions};
use crate::listing::{Direction, ValueBase};
use crate::report::{ReportCode, SlotMove, SlotPlace, within};

pub(super) struct FrameCell<'a> {
    pub place: SlotPlace,
    pub bytes: Range<i64>,
    pub uses: &'a [(&'a FrameUse, SlotMove)],
    pub stores: usize,
    /// It keeps a register for the caller.
    pub is_save: bool,
    /// Nothing so far speaks against it.
    pub is_spill: bool,
    /// It is used just as a slot is: whole, and with every store loaded.
    pub is_regular: bool,
    pub crosses_call: bool,
    /// It is loaded into a register after another access in the same block, with no call between them.
    pub is_reloaded_at_once: bool,
}

/// How stores and loads may be expected to pair up.
pub(super) struct CellPairing {
    pub lacks_stores: bool,
    pub lacks_loads: bool,
    /// A wide value may be spilled a register at a time, as on a GPU.
    pub moves_parts: bool,
}

/// The accesses by address.
pub(super) fn sorted<'a>(code: &ReportCode, clues: &'a FrameClues) -> Vec<(&'a FrameUse, SlotMove)> {
    let mut uses: Vec<_> = clues.uses.iter().map(|each| (each, code.moves[each.at])).collect();
    uses.sort_by_key(|(_, each)| (each.place, each.offset()));
    uses
}

pub(super) fn cells<'a>(mut uses: &'a [(&'a FrameUse, SlotMove)]) -> Vec<FrameCell<'a>> {
    let mut cells = Vec::new();
    while let [(_, first), ..] = uses {
        let mut bytes = first.offset()..first.end();
        let mut count = 0;
        while let Some((_, each)) =
            uses.get(count).filter(|(_, each)| each.place == first.place && each.offset() < bytes.end)
        {
            bytes.end = bytes.end.max(each.end());
            count += 1;
        }
        let (own, rest) = uses.split_at(count);
        let saved = own.iter().find(|(each, _)| each.is_save);
        cells.push(FrameCell {
            place: first.place,
            bytes,
            uses: own,
            stores: own.iter().filter(|(_, each)| each.direction == Direction::Store).count(),
            is_save: saved
                .is_some_and(|(_, save)| own.iter().all(|(_, each)| each.register == save.register)),
            is_spill: false,
            is_regular: own.iter().all(|(_, each)| each.offset() == first.offset()),
            crosses_call: false,
            is_reloaded_at_once: false,
        });
        uses = rest;
    }
    cells
}

impl FrameCell<'_> {
    pub fn base(&self) -> Option<ValueBase> {
        let SlotPlace::Memory(base, _) = self.place else { return None };
        Some(base)
    }

    pub fn rule_out(&mut self) {
        (self.is_spill, self.is_regular) = (false, false);
    }

    /// Whether a part of a vector is loaded into another kind of register.
    fn is_taken_apart(&self) -> bool {
        let shapes = |direction| {
            let own = self.uses.iter().filter(move |(_, each)| each.direction == direction);
            own.map(|(_, each)| (each.register.map(|units| units.class()), each.bytes))
        };
        let Some(stored @ (Some(class), bytes @ 16..)) = shapes(Direction::Store).next() else {
            return false;
        };
        shapes(Direction::Store).all(|other| other == stored)
            && shapes(Direction::Reload)
                .any(|loaded| loaded.0.is_some_and(|own| own != class) && loaded.1 < bytes)
    }

    /// Whether it goes to and from general registers only. A wider value names none if it is on a register stack.
    pub fn is_integer(&self) -> bool {
        self.uses.iter().all(|(_, each)| each.register.map_or(each.bytes <= 8, |units| units.class() == 0))
    }

    /// Whether every instruction that loads it stores it too.
    pub fn is_only_updated(&self) -> bool {
        let positions = |direction| {
            self.uses
                .iter()
                .filter(move |(_, each)| each.direction == direction)
                .map(|(_, each)| each.position())
        };
        let stores: FxHashSet<usize> = positions(Direction::Store).collect();
        positions(Direction::Reload).all(|position| stores.contains(&position))
    }

    pub fn loads(&self) -> usize {
        self.uses.len() - self.stores
    }

    /// Whether the target says of some access that it is a spill, or that it is none.
    pub fn is_said(&self, is_spill: bool) -> bool {
        self.uses.iter().any(|(each, _)| each.is_spill == Some(is_spill))
    }
}

impl CellPairing {
    /// Sets what is known of each cell by itself.
    pub fn follow(&self, code: &ReportCode, cells: &mut [FrameCell]) {
        let mut accesses: Vec<(u32, &SlotMove)> = Vec::new();
        for (cell, index) in cells.iter().zip(0..) {
            accesses.extend(cell.uses.iter().map(|(_, each)| (index, each)));
        }
        accesses.sort_by_key(|(_, each)| (each.position(), each.direction == Direction::Store));
        let mut mentions = Mentions::default();
        for &(cell, each) in &accesses {
            let block = code.block_at(each.position());
            match each.direction {
                Direction::Store => mentions.write(block, cell),
                Direction::Reload => mentions.read(block, cell),
            }
        }
        let (mut crossing, mut handled, mut dead) = (BitSet::default(), BitSet::default(), Vec::new());
        let mut next_load = vec![None; cells.len()];
        for (block, mut live) in mentions.live_out(&code.graph.predecessors).into_iter().enumerate() {
            let positions = code.blocks[block].clone();
            let mut calls = within(&code.calls, positions.clone(), |&at| at);
            for &(cell, each) in within(&accesses, positions, |(_, each)| each.position()).iter().rev() {
                let before = calls.partition_point(|&call| call <= each.position());
                if before < calls.len() {
                    crossing.insert_all(&live);
                    calls = &calls[..before];
                }
                let stretch = Some((block, before));
                cells[cell as usize].is_reloaded_at_once |= next_load[cell as usize] == stretch;
                let is_load = each.direction == Direction::Reload;
                next_load[cell as usize] = if is_load && each.register.is_some() { stretch } else { None };
                if is_load {
                    live.insert(cell);
                } else if live.contains(cell) {
                    live.remove(cell);
                } else {
                    dead.push(cell);
                }
            }
            if !calls.is_empty() {
                crossing.insert_all(&live);
            }
            if block > 0 && code.graph.predecessors[block].is_empty() {
                // A call may throw, and come here.
                handled.insert_all(&live);
            }
        }
        for cell in dead.into_iter().filter(|&cell| !self.lacks_loads && !handled.contains(cell)) {
            cells[cell as usize].is_regular = false;
        }
        for (cell, index) in cells.iter_mut().zip(0..) {
            cell.crosses_call = crossing.contains(index) || handled.contains(index);
            let is_stored_in_parts = cell
                .uses
                .iter()
                .any(|(_, each)| each.direction == Direction::Store && each.offset() != cell.bytes.start);
            // Where the rest of the frame's code is missing, a store alone may as well be of an argument.
            let is_used =
                (cell.stores > 0 || self.lacks_stores) && (cell.loads() > 0 || code.coverage.is_open);
            let is_whole = self.moves_parts || !is_stored_in_parts && !cell.is_taken_apart();
            cell.is_spill = is_used && is_whole && !cell.is_save && !cell.is_said(false);
            cell.is_regular &= cell.is_spill;
        }
    }
}
