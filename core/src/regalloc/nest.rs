//! The loops of a function, statement by statement.

use super::{StatementFlow, WorkingCode};
use crate::flow::{Dominators, Graph, Loops};
use crate::{Error, Result};

pub const MAX_LOOP_DEPTH: u32 = 20;
/// A loop is taken to run ten times, down to this depth.
const DEEPEST_WEIGHED: u32 = 6;

#[derive(Clone, Debug)]
pub struct LoopNest {
    loops: Loops,
    order: Vec<usize>,
    /// For each loop header, the statements of its loop.
    bodies: Vec<Vec<usize>>,
}

impl LoopNest {
    pub(super) fn new(code: &WorkingCode, flow: &StatementFlow) -> Result<Self> {
        // A successor that is visited first comes last in the order: a branch's target before what it
        // falls through to and, once loops are known, the way out of a loop before the rest of it.
        let graph = flow.graph();
        let loops = Loops::compute(&graph, &Dominators::compute(&graph));
        let mut bodies = vec![Vec::new(); code.statements.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            if loops.depth(index) > MAX_LOOP_DEPTH {
                let message = format!("loops may be nested {MAX_LOOP_DEPTH} deep");
                return Err(Error::limit(statement.line, message));
            }
            loops.around(index).for_each(|around| bodies[loops.loops[around].header].push(index));
        }
        let mut successors = graph.successors;
        successors.iter_mut().for_each(|successors| successors.sort_by_key(|&next| loops.depth(next)));
        Ok(Self { loops, order: Graph::from_successors(successors).reverse_postorder, bodies })
    }

    /// Each statement comes before its successors, except along back edges.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn depth(&self, statement: usize) -> u32 {
        self.loops.depth(statement)
    }

    /// How often a statement is taken to run.
    pub fn weight(&self, statement: usize) -> u64 {
        self.edge_weight(statement, statement)
    }

    pub fn edge_weight(&self, from: usize, to: usize) -> u64 {
        10u64.pow((self.depth(from) - self.exits(from, to)).min(DEEPEST_WEIGHED))
    }

    /// The statements of the loop that starts here; none if no loop does.
    pub fn body(&self, header: usize) -> &[usize] {
        &self.bodies[header]
    }

    /// How many loops an edge leaves.
    pub fn exits(&self, from: usize, to: usize) -> u32 {
        let enters = !self.body(to).is_empty() && self.body(to).binary_search(&from).is_err();
        self.depth(from).saturating_sub(self.depth(to) - u32::from(enters))
    }
}
