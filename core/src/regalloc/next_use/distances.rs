//! How far each live value is from its next read, along the shortest path.
//!
//! Leaving a loop counts for more than any number of statements (Braun and Hack, 2009), or a value
//! read just after a loop would look as urgent as one read on every turn.
//!
//! Distances are kept for the start of each block only, in rows of 64 values. A block that mentions
//! none of a row's values shares the row of the block after it, and notes how much farther off it is.

use std::sync::Arc;

use crate::regalloc::steps::Distance;
use crate::regalloc::{Liveness, LoopNest, StatementKind, VariableId, WorkingCode};

/// A [`Distance`] as one number. A path is at most as long as a program, so each half has room.
type Packed = u32;
const LOOP_EXIT: Packed = 1 << 16;
const NEVER: Packed = Packed::MAX;

#[derive(Debug)]
pub(crate) struct Distances {
    blocks: Vec<BlockDistances>,
    /// By value, its reads (`true`) and writes in the order of the code.
    mentions: Vec<Vec<(usize, bool)>>,
}

#[derive(Debug)]
struct BlockDistances {
    /// Its statements, not counting its label.
    start: usize,
    end: usize,
    /// Each with the distance of the edge to it.
    successors: Vec<(usize, Packed)>,
    /// For the groups of 64 values of which one is live at its start, in order.
    rows: Vec<DistanceRow>,
}

#[derive(Clone, Debug)]
struct DistanceRow {
    group: u32,
    shared: Arc<[Packed; 64]>,
    farther: Packed,
}

impl Distances {
    pub(in crate::regalloc) fn new(code: &WorkingCode, liveness: &Liveness, nest: &LoopNest) -> Self {
        let flow = &liveness.flow;
        let mut distances = Self { blocks: Vec::new(), mentions: vec![Vec::new(); code.variables.len()] };
        for (index, statement) in code.statements.iter().enumerate() {
            let mut note = |value: VariableId, reads| distances.mentions[value].push((index, reads));
            statement.reads().for_each(|value| note(value, true));
            statement.writes().for_each(|value| note(value, false));
        }
        for &std::ops::Range { start, end } in &flow.blocks {
            let edge = |next| (flow.block_of(next), nest.exits(end - 1, next) * LOOP_EXIT);
            let start =
                if let StatementKind::Label(_) = code.statements[start].kind { start + 1 } else { start };
            let successors = flow.successors(end - 1).map(edge).collect();
            distances.blocks.push(BlockDistances { start, end, successors, rows: Vec::new() });
        }
        let mut is_stale = vec![true; flow.blocks.len()];
        while is_stale.contains(&true) {
            for &statement in nest.order().iter().rev() {
                let block = flow.block_of(statement);
                if flow.blocks[block].start != statement || !is_stale[block] {
                    continue;
                }
                is_stale[block] = false;
                let rows = distances.rows(code, block, &mut liveness.live_in(statement).groups());
                if rows != distances.blocks[block].rows {
                    distances.blocks[block].rows = rows;
                    flow.predecessors[block].iter().for_each(|&previous| is_stale[previous] = true);
                }
            }
        }
        distances
    }

    /// From just before a statement or, if `has_read`, from when it has read its operands and written its
    /// result. `None` if the value is dead there.
    pub fn at(&self, statement: usize, has_read: bool, value: VariableId) -> Option<Distance> {
        let block = &self.blocks[self.blocks.partition_point(|block| block.end <= statement)];
        let up_to = |later: usize| (later - statement.max(block.start)) as Packed;
        let mentions = &self.mentions[value];
        let from = if has_read { statement + 1 } else { statement };
        let next = mentions.partition_point(|&(at, _)| at < from);
        let packed = match mentions.get(next).filter(|&&(at, _)| at < block.end) {
            Some(&(at, true)) => up_to(at),
            Some(&(_, false)) => return None,
            None => {
                let ways = self.rows_after(block, value.0 / 64);
                let ways = ways.map(|(row, edge)| row.get(value.index() % 64).saturating_add(edge));
                ways.min().filter(|&nearest| nearest != NEVER)? + up_to(block.end)
            }
        };
        Some(Distance { loop_exits: packed / LOOP_EXIT, statements: packed % LOOP_EXIT })
    }

    /// The rows at the start of a block, from those of its successors so far.
    fn rows(
        &self,
        code: &WorkingCode,
        block: usize,
        groups: &mut dyn Iterator<Item = u32>,
    ) -> Vec<DistanceRow> {
        let block = &self.blocks[block];
        let length = (block.end - block.start) as Packed;
        let row = |group| {
            let ways = self.rows_after(block, group);
            let ways =
                ways.map(|(row, edge)| DistanceRow { farther: row.farther + edge + length, ..row.clone() });
            ways.reduce(DistanceRow::nearer).unwrap_or_else(|| DistanceRow::new(group, [NEVER; 64]))
        };
        let mut rows: Vec<DistanceRow> = groups.map(row).collect();
        for (offset, statement) in code.statements[block.start..block.end].iter().enumerate().rev() {
            let mut set = |value: VariableId, distance| {
                if let Ok(at) = rows.binary_search_by_key(&(value.0 / 64), |row| row.group) {
                    rows[at].set(value.index() % 64, distance);
                }
            };
            statement.writes().for_each(|value| set(value, NEVER));
            statement.reads().for_each(|value| set(value, offset as Packed));
        }
        rows
    }

    /// One group's row in each successor, with the distance of the edge to it.
    fn rows_after(&self, block: &BlockDistances, group: u32) -> impl Iterator<Item = (&DistanceRow, Packed)> {
        block.successors.iter().filter_map(move |&(next, edge)| {
            let rows = &self.blocks[next].rows;
            Some((&rows[rows.binary_search_by_key(&group, |row| row.group).ok()?], edge))
        })
    }
}

impl DistanceRow {
    fn new(group: u32, distances: [Packed; 64]) -> Self {
        Self { group, shared: Arc::new(distances), farther: 0 }
    }

    fn get(&self, column: usize) -> Packed {
        self.shared[column].saturating_add(self.farther)
    }

    fn all(&self) -> [Packed; 64] {
        self.shared.map(|distance| distance.saturating_add(self.farther))
    }

    fn set(&mut self, column: usize, distance: Packed) {
        if self.farther != 0 {
            *self = Self::new(self.group, self.all());
        }
        Arc::make_mut(&mut self.shared)[column] = distance;
    }

    fn nearer(self, other: Self) -> Self {
        if Arc::ptr_eq(&self.shared, &other.shared) {
            return Self { farther: self.farther.min(other.farther), ..self };
        }
        Self::new(self.group, std::array::from_fn(|column| self.get(column).min(other.get(column))))
    }
}

impl PartialEq for DistanceRow {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared) && self.farther == other.farther || self.all() == other.all()
    }
}
