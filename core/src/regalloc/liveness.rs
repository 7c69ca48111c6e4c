//! Control flow between statements, and which values are live at each.
//!
//! A value is live where some path leads to a read of it without passing a write.

use std::ops::Range;

use super::{StatementKind, ValueClass, VariableId, VariableSet, WorkingCode, WorkingStatement};
use crate::flow::{BitSet, Graph, Mentions};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatementFlow {
    /// The statements of each block. A block starts at a label and after a branch.
    pub blocks: Vec<Range<usize>>,
    /// By block, the blocks that lead to it.
    pub predecessors: Vec<Vec<usize>>,
    block_of: Vec<u32>,
    /// By statement: where it falls through to, and where it branches to.
    successors: Vec<[Option<u32>; 2]>,
}

impl StatementFlow {
    pub fn new(code: &WorkingCode) -> Self {
        let mut flow = Self::default();
        let mut positions = vec![0; code.labels.len()];
        let mut is_open = false;
        for (index, statement) in code.statements.iter().enumerate() {
            if let StatementKind::Label(label) = statement.kind {
                (positions[label.index()], is_open) = (index as u32, false);
            }
            match flow.blocks.last_mut() {
                Some(block) if is_open => block.end += 1,
                _ => flow.blocks.push(index..index + 1),
            }
            flow.block_of.push(flow.blocks.len() as u32 - 1);
            is_open = statement.kind.falls_through() && statement.kind.target().is_none();
        }
        for (next, statement) in (1..).zip(&code.statements) {
            let target = statement.kind.target().map(|label| positions[label.index()]);
            flow.successors.push([statement.kind.falls_through().then_some(next), target]);
        }
        flow.predecessors = vec![Vec::new(); flow.blocks.len()];
        for (block, statements) in flow.blocks.iter().enumerate() {
            for next in flow.successors(statements.end - 1) {
                flow.predecessors[flow.block_of[next] as usize].push(block);
            }
        }
        flow
    }

    pub fn block_of(&self, statement: usize) -> usize {
        self.block_of[statement] as usize
    }

    /// The statements that can run right after this one.
    pub fn successors(&self, statement: usize) -> impl DoubleEndedIterator<Item = usize> + use<> {
        self.successors[statement].into_iter().flatten().map(|next| next as usize)
    }

    /// Has a node for each statement. A branch's target comes before what it falls through to.
    pub fn graph(&self) -> Graph {
        Graph::from_successors(
            (0..self.successors.len()).map(|index| self.successors(index).rev().collect()).collect(),
        )
    }

    /// The statements that can run right before this one.
    pub fn preceding(&self, statement: usize) -> Vec<usize> {
        let block = self.block_of(statement);
        if statement > self.blocks[block].start {
            return vec![statement - 1];
        }
        self.predecessors[block].iter().map(|&previous| self.blocks[previous].end - 1).collect()
    }

    /// Where a branch or jump leads when it is taken.
    pub fn target(&self, statement: usize) -> Option<usize> {
        self.successors[statement][1].map(|target| target as usize)
    }

    /// By block, those of the `counted` values that are live at its start.
    pub fn live_in(&self, code: &WorkingCode, counted: &dyn Fn(VariableId) -> bool) -> Vec<VariableSet> {
        let mut sets = self.live_out(code, counted);
        for (block, live) in self.blocks.iter().zip(&mut sets) {
            for statement in code.statements[block.clone()].iter().rev() {
                step_back(statement, live, counted);
            }
        }
        sets
    }

    fn live_out(&self, code: &WorkingCode, counted: &dyn Fn(VariableId) -> bool) -> Vec<VariableSet> {
        let mut mentions = Mentions::default();
        for (index, statement) in code.statements.iter().enumerate() {
            let block = self.block_of(index);
            for value in statement.reads().filter(|&value| counted(value)) {
                mentions.read(block, value.0);
            }
            for value in statement.writes() {
                mentions.write(block, value.0);
            }
        }
        mentions.live_out(&self.predecessors).into_iter().map(BitSet::into_ids).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Liveness {
    pub flow: StatementFlow,
    /// For each block, what is live before each statement and after the last.
    points: Vec<VariableSet>,
    vectors: VariableSet,
}

impl Liveness {
    pub fn new(code: &WorkingCode) -> Self {
        let flow = StatementFlow::new(code);
        let mut points = Vec::with_capacity(code.statements.len() + flow.blocks.len());
        for (block, mut live) in flow.blocks.iter().zip(flow.live_out(code, &|_| true)).rev() {
            for statement in code.statements[block.clone()].iter().rev() {
                points.push(live.clone());
                step_back(statement, &mut live, &|_| true);
            }
            points.push(live);
        }
        points.reverse();
        Self { flow, points, vectors: code.set_of(&|value| code.variable(value).class == ValueClass::Vector) }
    }

    pub fn live_in(&self, statement: usize) -> &VariableSet {
        &self.points[statement + self.flow.block_of(statement)]
    }

    pub fn live_out(&self, statement: usize) -> &VariableSet {
        &self.points[statement + self.flow.block_of(statement) + 1]
    }

    pub fn is_live_in(&self, statement: usize, value: VariableId) -> bool {
        self.live_in(statement).contains(value)
    }

    pub fn is_live_out(&self, statement: usize, value: VariableId) -> bool {
        self.live_out(statement).contains(value)
    }

    /// The values of one class among these.
    pub fn of_class(&self, values: &VariableSet, class: ValueClass) -> VariableSet {
        match class {
            ValueClass::Scalar => values.without(&self.vectors),
            ValueClass::Vector => values.and(&self.vectors),
        }
    }

    /// How many registers of a class a statement needs if nothing is spilled. A result takes one
    /// even when nobody reads it.
    pub fn pressure(&self, code: &WorkingCode, statement: usize, class: ValueClass) -> usize {
        let count = |values: &VariableSet| {
            let vectors = values.and(&self.vectors).len();
            if class == ValueClass::Vector { vectors } else { values.len() - vectors }
        };
        let is_unread = |to| !self.is_live_out(statement, to) && code.variable(to).class == class;
        let unread = code.statements[statement].result().is_some_and(is_unread);
        count(self.live_in(statement)).max(count(self.live_out(statement)) + usize::from(unread))
    }

    /// For each value, the first statement that it has to outlive, of those that `counts` accepts.
    pub fn first_outlived(
        &self,
        code: &WorkingCode,
        counts: fn(&WorkingStatement) -> bool,
    ) -> Vec<Option<usize>> {
        let (mut first, mut seen) = (vec![None; code.variables.len()], VariableSet::default());
        for (index, statement) in code.statements.iter().enumerate() {
            if !counts(statement) {
                continue;
            }
            for value in self.live_out(index).without(&seen).iter() {
                if statement.result() != Some(value) {
                    first[value] = Some(index);
                    seen.insert(value);
                }
            }
        }
        first
    }
}

/// Turns what is live after a statement into what is live before it.
fn step_back(statement: &WorkingStatement, live: &mut VariableSet, counted: &dyn Fn(VariableId) -> bool) {
    for value in statement.writes() {
        live.remove(value);
    }
    for value in statement.reads().filter(|&value| counted(value)) {
        live.insert(value);
    }
}
