//! Which values cannot share a home: one is written while the other is live.

use super::{Liveness, Term, ValueClass, VariableId, VariableSet, WorkingCode};

/// For each value, its neighbours.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Interference(Vec<VariableSet>);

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
    pub fn new(code: &WorkingCode, liveness: &Liveness, nodes: &VariableSet) -> Self {
        let by_class = ValueClass::ALL.map(|class| liveness.of_class(nodes, class));
        let mut rows = vec![VariableSet::default(); code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            for written in statement.writes().filter(|&written| nodes.contains(written)) {
                let rivals = &by_class[code.variable(written).class as usize];
                rows[written].insert_all(&in_the_way(code, liveness, index, written, rivals));
            }
        }
        let columns = VariableSet::transposed(&rows);
        for (row, column) in rows.iter_mut().zip(&columns) {
            row.insert_all(column);
        }
        Self(rows)
    }

    pub fn without_edges(nodes: usize) -> Self {
        Self(vec![VariableSet::default(); nodes])
    }

    pub fn join(&mut self, one: VariableId, other: VariableId) {
        self.0[one].insert(other);
        self.0[other].insert(one);
    }

    pub fn neighbors(&self, value: VariableId) -> &VariableSet {
        &self.0[value]
    }

    /// Hands the edges of `merged` to `kept`.
    pub fn merge(&mut self, kept: VariableId, merged: VariableId) {
        let neighbors = std::mem::take(&mut self.0[merged]);
        for neighbor in neighbors.iter() {
            self.0[neighbor].remove(merged);
            self.0[neighbor].insert(kept);
        }
        self.0[kept].insert_all(&neighbors);
    }
}

impl<'a> ConflictFinder<'a> {
    pub fn new(code: &'a WorkingCode, liveness: &'a Liveness) -> Self {
        let mut writes = vec![Vec::new(); code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            statement.writes().for_each(|value| writes[value].push(index));
        }
        Self { code, liveness, writes }
    }

    /// The edges between a value and any of `others`, in the order in which the code causes them.
    pub fn edges(&self, value: VariableId, others: &VariableSet) -> Vec<Conflict> {
        let mut edges = Vec::new();
        let mut find = |written: VariableId, mut pending: VariableSet| {
            for &statement in &self.writes[written] {
                for live in in_the_way(self.code, self.liveness, statement, written, &pending).iter() {
                    edges.push(Conflict { statement, written, live });
                    pending.remove(live);
                }
                if pending.is_empty() {
                    break;
                }
            }
        };
        find(value, others.clone());
        others.iter().for_each(|other| find(other, VariableSet::from_iter([value])));
        edges.sort_unstable();
        let mut seen = VariableSet::default();
        edges.retain(|edge| seen.insert(edge.other(value)));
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
    rivals: &VariableSet,
) -> VariableSet {
    let mut live = liveness.live_out(statement).and(rivals);
    live.remove(written);
    if let Some((_, Term::Value(from))) = code.statements[statement].as_copy() {
        live.remove(from);
    }
    live
}
