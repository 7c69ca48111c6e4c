//! How far each live value is from its next read, along the shortest path.
//!
//! Leaving a loop counts for more than any number of statements (Braun and Hack, 2009), or a value
//! read just after a loop would look as urgent as one read on every turn.
//!
//! Distances are kept for the start of each block only, in rows of 64 values. A block that mentions
//! none of a row's values shares the row of the block after it, and notes how much farther off it is.

use std::sync::Arc;

use crate::allocate::code::{Code, Operation, Value};
use crate::allocate::liveness::Liveness;
use crate::allocate::nest::Nest;
use crate::allocate::steps::Distance;

/// A [`Distance`] as one number. A path is at most as long as a program, so each half has room.
type Packed = u32;
const LOOP_EXIT: Packed = 1 << 16;
const NEVER: Packed = Packed::MAX;

#[derive(Debug)]
pub(in crate::allocate) struct Distances {
    blocks: Vec<Block>,
    /// By value, its reads (`true`) and writes in the order of the code.
    mentions: Vec<Vec<(usize, bool)>>,
}

#[derive(Debug)]
struct Block {
    /// Its statements, not counting its label.
    start: usize,
    end: usize,
    /// Each with the distance of the edge to it.
    successors: Vec<(usize, Packed)>,
    /// For the groups of 64 values of which one is live at its start, in order.
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    group: u32,
    shared: Arc<[Packed; 64]>,
    farther: Packed,
}

impl Distances {
    pub fn new(code: &Code, liveness: &Liveness, nest: &Nest) -> Self {
        let flow = &liveness.flow;
        let mut distances = Self { blocks: Vec::new(), mentions: vec![Vec::new(); code.variables.len()] };
        for (index, statement) in code.statements.iter().enumerate() {
            let mut note = |value: Value, reads| distances.mentions[value.index()].push((index, reads));
            statement.operation.for_each_read(&mut |value| note(value, true));
            statement.operation.for_each_write(&mut |value| note(value, false));
        }
        for &std::ops::Range { start, end } in &flow.blocks {
            let edge = |next| (flow.block_of(next), nest.exits(end - 1, next) * LOOP_EXIT);
            let start = start + usize::from(matches!(code.statements[start].operation, Operation::Label(_)));
            let successors = flow.successors(end - 1).map(edge).collect();
            distances.blocks.push(Block { start, end, successors, rows: Vec::new() });
        }
        let mut is_stale = vec![true; flow.blocks.len()];
        while is_stale.contains(&true) {
            for &statement in nest.order().iter().rev() {
                let block = flow.block_of(statement);
                if flow.blocks[block].start != statement || !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                let rows = distances.rows(code, block, &mut liveness.live_in(statement).groups());
                if rows != distances.blocks[block].rows {
                    distances.blocks[block].rows = rows;
                    flow.predecessors[block].iter().for_each(|&previous| is_stale[previous] = true);
                }
            }
        }
        distances
    }

    /// From just before a statement or, if `past`, from when it has read its operands and written its
    /// result. `None` if the value is dead there.
    pub fn at(&self, statement: usize, past: bool, value: Value) -> Option<Distance> {
        let block = &self.blocks[self.blocks.partition_point(|block| block.end <= statement)];
        let up_to = |later: usize| (later - statement.max(block.start)) as Packed;
        let mentions = &self.mentions[value.index()];
        let next = mentions.partition_point(|&(at, _)| at < statement + usize::from(past));
        let packed = match mentions.get(next).filter(|&&(at, _)| at < block.end) {
            Some(&(at, reads)) => reads.then(|| up_to(at))?,
            None => {
                let ways = self.rows_after(block, value.0 / 64);
                let ways = ways.map(|(row, edge)| row.get(value.index() % 64).saturating_add(edge));
                ways.min().filter(|&nearest| nearest != NEVER)? + up_to(block.end)
            }
        };
        Some(Distance { loop_exits: packed / LOOP_EXIT, statements: packed % LOOP_EXIT })
    }

    /// The rows at the start of a block, from those of its successors so far.
    fn rows(&self, code: &Code, block: usize, groups: &mut dyn Iterator<Item = u32>) -> Vec<Row> {
        let block = &self.blocks[block];
        let length = (block.end - block.start) as Packed;
        let row = |group| {
            let ways = self.rows_after(block, group);
            let ways = ways.map(|(row, edge)| Row { farther: row.farther + edge + length, ..row.clone() });
            ways.reduce(Row::nearer).unwrap_or_else(|| Row::new(group, [NEVER; 64]))
        };
        let mut rows: Vec<Row> = groups.map(row).collect();
        for (offset, statement) in code.statements[block.start..block.end].iter().enumerate().rev() {
            let mut set = |value: Value, distance| {
                if let Ok(at) = rows.binary_search_by_key(&(value.0 / 64), |row| row.group) {
                    rows[at].set(value.index() % 64, distance);
                }
            };
            statement.operation.for_each_write(&mut |value| set(value, NEVER));
            statement.operation.for_each_read(&mut |value| set(value, offset as Packed));
        }
        rows
    }

    /// One group's row in each successor, with the distance of the edge to it.
    fn rows_after(&self, block: &Block, group: u32) -> impl Iterator<Item = (&Row, Packed)> {
        block.successors.iter().filter_map(move |&(next, edge)| {
            let rows = &self.blocks[next].rows;
            Some((&rows[rows.binary_search_by_key(&group, |row| row.group).ok()?], edge))
        })
    }
}

impl Row {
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

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared) && self.farther == other.farther || self.all() == other.all()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::allocate::Compiled;

    /// 150 variables, so three rows, in 12 blocks that branch anywhere.
    fn tangle(seed: usize) -> String {
        let mut source: String = (0..150).map(|name| format!("v{name} = a\n")).collect();
        let pick = |salt: usize, count: usize| (seed + salt).pow(2) % 1009 % count;
        for line in 0..72 {
            let [to, left, right] = [0, 1, 2].map(|operand| pick(3 * line + operand, 150));
            source += &match line % 6 {
                0 => format!("l{}:\n", line / 6),
                5 => format!("if v{left} goto l{}\n", pick(line, 12)),
                _ => format!("v{to} = v{left} + v{right}\n"),
            };
        }
        format!("fn f(a):\n{source}")
    }

    #[test]
    fn every_distance_is_one_more_than_the_nearest_after_it() {
        for seed in 40..48 {
            let compiled = Compiled::new(&tangle(seed), "aarch64").unwrap();
            let (code, analyses) = (&compiled.program.functions[0], &compiled.analyses[0]);
            let distances = Distances::new(code, &analyses.liveness, &analyses.nest);
            for (index, operation) in code.statements.iter().map(|each| &each.operation).enumerate() {
                for value in code.values() {
                    let through = |next| {
                        let Distance { loop_exits, statements } = distances.at(next, false, value)?;
                        Some(Distance {
                            loop_exits: loop_exits + analyses.nest.exits(index, next),
                            statements: statements + u32::from(!matches!(operation, Operation::Label(_))),
                        })
                    };
                    let after = analyses.liveness.flow.successors(index).filter_map(through).min();
                    let now = operation.reads().contains(&value).then(Distance::default);
                    let before = now.or(after.filter(|_| !operation.writes(value)));
                    assert_eq!([false, true].map(|past| distances.at(index, past, value)), [before, after]);
                    assert_eq!(before.is_some(), analyses.liveness.is_live_in(index, value));
                }
            }
        }
    }
}
