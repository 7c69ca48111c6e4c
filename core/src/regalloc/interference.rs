//! Which values cannot share a home: one is written while the other is live.

use super::{Liveness, Term, ValueClass, VariableId, WorkingCode};
use crate::flow::BitSet;

/// For each value, its neighbours.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Interference(Vec<BitSet>);

/// Why two values interfere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Conflict {
    /// The first statement that causes it.
    pub statement: usize,
    pub written: VariableId,
    pub live: VariableId,
}

/// Finds the statement behind an edge, which the graph does not keep.
pub(crate) struct ConflictFinder<'a> {
    code: &'a WorkingCode,
    liveness: &'a Liveness,
    /// By value, the statements that write it.
    writes: Vec<Vec<usize>>,
}

impl Interference {
    /// The graph over `nodes`. Classes never interfere with each other.
    pub fn new(code: &WorkingCode, liveness: &Liveness, nodes: &BitSet) -> Self {
        let by_class = ValueClass::ALL.map(|class| liveness.of_class(nodes, class));
        let mut rows = vec![BitSet::default(); code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            for written in statement.writes().filter(|written| nodes.contains(written.0)) {
                let rivals = &by_class[code.variable(written).class as usize];
                rows[written.index()].insert_all(&in_the_way(code, liveness, index, written, rivals));
            }
        }
        let columns = BitSet::transposed(&rows);
        for (row, column) in rows.iter_mut().zip(&columns) {
            row.insert_all(column);
        }
        Self(rows)
    }

    pub fn neighbors(&self, value: VariableId) -> &BitSet {
        &self.0[value.index()]
    }

    /// Hands the edges of `merged` to `kept`.
    pub fn merge(&mut self, kept: VariableId, merged: VariableId) {
        let neighbors = std::mem::take(&mut self.0[merged.index()]);
        for neighbor in neighbors.iter() {
            self.0[neighbor as usize].remove(merged.0);
            self.0[neighbor as usize].insert(kept.0);
        }
        self.0[kept.index()].insert_all(&neighbors);
    }
}

impl<'a> ConflictFinder<'a> {
    pub fn new(code: &'a WorkingCode, liveness: &'a Liveness) -> Self {
        let mut writes = vec![Vec::new(); code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            statement.writes().for_each(|value| writes[value.index()].push(index));
        }
        Self { code, liveness, writes }
    }

    /// The edges between a value and any of `others`, in the order in which the code causes them.
    pub fn edges(&self, value: VariableId, others: &BitSet) -> Vec<Conflict> {
        let mut edges = Vec::new();
        let mut find = |written: VariableId, mut pending: BitSet| {
            for &statement in &self.writes[written.index()] {
                for live in in_the_way(self.code, self.liveness, statement, written, &pending).iter() {
                    edges.push(Conflict { statement, written, live: VariableId(live) });
                    pending.remove(live);
                }
                if pending.is_empty() {
                    break;
                }
            }
        };
        find(value, others.clone());
        others.iter().for_each(|other| find(VariableId(other), BitSet::from_iter([value.0])));
        edges.sort_unstable();
        let mut seen = BitSet::default();
        edges.retain(|edge| seen.insert(edge.other(value).0));
        edges
    }
}

impl Conflict {
    pub fn other(self, end: VariableId) -> VariableId {
        if self.written == end { self.live } else { self.written }
    }
}

/// Those of `rivals` that are live where a statement writes a value. The source of a copy is not in
/// the way, since both sides hold the same thing.
fn in_the_way(
    code: &WorkingCode,
    liveness: &Liveness,
    statement: usize,
    written: VariableId,
    rivals: &BitSet,
) -> BitSet {
    let mut live = liveness.live_out(statement).and(rivals);
    live.remove(written.0);
    if let Some((_, Term::Value(from))) = code.statements[statement].as_copy() {
        live.remove(from.0);
    }
    live
}
