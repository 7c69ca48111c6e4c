//! Which values cannot share a home: one is written while the other is live.

use super::code::{Code, Operand, Operation, Value};
use super::liveness::Liveness;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub written: Value,
    pub live: Value,
    /// The first statement that causes it.
    pub statement: usize,
}

pub(super) struct Interference {
    pub edges: Vec<Edge>,
    pub neighbors: Vec<Vec<Value>>,
}

impl Interference {
    /// The graph over the values that `include` accepts. Classes never interfere with each other,
    /// and a copy does not make its two sides interfere, since they hold the same thing.
    pub fn new(code: &Code, liveness: &Liveness, include: &dyn Fn(Value) -> bool) -> Self {
        let mut graph = Self { edges: Vec::new(), neighbors: vec![Vec::new(); code.variables.len()] };
        // `known[v] == Some(w)` while w is being written and v is already its neighbour.
        let mut known = vec![None; code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            let copied = match statement.operation {
                Operation::Copy { from: Operand::Value(from), .. } => Some(from),
                _ => None,
            };
            statement.operation.for_each_write(&mut |written| {
                if !include(written) {
                    return;
                }
                graph.neighbors[written.index()]
                    .iter()
                    .for_each(|neighbor| known[neighbor.index()] = Some(written));
                for &live in liveness.live_out(index) {
                    let exempt =
                        live == written || Some(live) == copied || known[live.index()] == Some(written);
                    if !exempt && include(live) && code.variable(live).class == code.variable(written).class {
                        graph.neighbors[written.index()].push(live);
                        graph.neighbors[live.index()].push(written);
                        graph.edges.push(Edge { written, live, statement: index });
                    }
                }
            });
        }
        graph
    }
}
