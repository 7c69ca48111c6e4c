//! Control flow between statements, and which values are live at each.
//!
//! A value is live where some path leads to a read of it without passing a write. Each value is
//! followed backwards from its reads, so the cost is the total size of the live sets.

use super::code::{Class, Code, Operation, Value};

/// The control-flow graph, with one node for each statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    successors: Vec<[Option<usize>; 2]>,
    predecessors: Vec<Vec<usize>>,
}

impl Flow {
    pub fn new(code: &Code) -> Self {
        let mut positions = vec![0; code.labels.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            if let Operation::Label(label) = statement.operation {
                positions[label.index()] = index;
            }
        }
        let mut flow = Self { successors: Vec::new(), predecessors: vec![Vec::new(); code.statements.len()] };
        for (index, statement) in code.statements.iter().enumerate() {
            let next = statement.operation.falls_through().then_some(index + 1);
            let successors = [next, statement.operation.target().map(|label| positions[label.index()])];
            successors.into_iter().flatten().for_each(|successor| flow.predecessors[successor].push(index));
            flow.successors.push(successors);
        }
        flow
    }

    pub fn successors(&self, statement: usize) -> impl DoubleEndedIterator<Item = usize> + use<> {
        self.successors[statement].into_iter().flatten()
    }

    /// Where a branch or jump leads when it is taken.
    pub fn target(&self, statement: usize) -> Option<usize> {
        self.successors[statement][1]
    }

    /// In ascending order.
    pub fn predecessors(&self, statement: usize) -> &[usize] {
        &self.predecessors[statement]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Liveness {
    pub flow: Flow,
    live_in: Vec<Vec<Value>>,
    live_out: Vec<Vec<Value>>,
}

impl Liveness {
    pub fn new(code: &Code) -> Self {
        let flow = Flow::new(code);
        let mut reads = vec![Vec::new(); code.variables.len()];
        let mut writes = reads.clone();
        for (index, statement) in code.statements.iter().enumerate() {
            statement.operation.for_each_read(&mut |value| reads[value.index()].push(index));
            statement.operation.for_each_write(&mut |value| writes[value.index()].push(index));
        }
        let mut live_in = vec![Vec::new(); code.statements.len()];
        let mut live_out = live_in.clone();
        let mut written = vec![None; code.statements.len()];
        // Values are taken in order, so each set stays sorted and its last entry marks a visit.
        let add = |set: &mut Vec<Value>, value| {
            let new = set.last() != Some(&value);
            set.extend(new.then_some(value));
            new
        };
        for (value, mut pending) in code.values().zip(reads) {
            writes[value.index()].iter().for_each(|&index| written[index] = Some(value));
            while let Some(index) = pending.pop() {
                if !add(&mut live_in[index], value) {
                    continue;
                }
                for &previous in flow.predecessors(index) {
                    if add(&mut live_out[previous], value) && written[previous] != Some(value) {
                        pending.push(previous);
                    }
                }
            }
        }
        Self { flow, live_in, live_out }
    }

    /// In ascending order.
    pub fn live_in(&self, statement: usize) -> &[Value] {
        &self.live_in[statement]
    }

    /// In ascending order.
    pub fn live_out(&self, statement: usize) -> &[Value] {
        &self.live_out[statement]
    }

    pub fn is_live_in(&self, statement: usize, value: Value) -> bool {
        self.live_in[statement].binary_search(&value).is_ok()
    }

    pub fn is_live_out(&self, statement: usize, value: Value) -> bool {
        self.live_out[statement].binary_search(&value).is_ok()
    }

    /// How many registers of a class a statement needs if nothing is spilled. A result takes one
    /// even when nobody reads it.
    pub fn pressure(&self, code: &Code, statement: usize, class: Class) -> usize {
        let count =
            |values: &[Value]| values.iter().filter(|&&value| code.variable(value).class == class).count();
        let unread =
            code.statements[statement].operation.result().filter(|&to| !self.is_live_out(statement, to));
        count(self.live_in(statement)).max(count(self.live_out(statement)) + count(unread.as_slice()))
    }

    /// For each value, the first call that it has to outlive.
    pub fn calls_crossed(&self, code: &Code) -> Vec<Option<usize>> {
        let mut calls = vec![None; code.variables.len()];
        for (index, statement) in
            code.statements.iter().enumerate().filter(|(_, statement)| statement.operation.is_call())
        {
            for &value in self.live_out(index).iter().filter(|&&value| !statement.operation.writes(value)) {
                calls[value.index()].get_or_insert(index);
            }
        }
        calls
    }
}

/// A set of (row, column) pairs.
#[derive(Clone, Debug)]
pub(super) struct BitMatrix {
    columns: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { columns, words: vec![0; (rows * columns).div_ceil(64)] }
    }

    pub fn contains(&self, row: usize, column: usize) -> bool {
        let bit = row * self.columns + column;
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// Returns whether the pair is new.
    pub fn insert(&mut self, row: usize, column: usize) -> bool {
        let (new, bit) = (!self.contains(row, column), row * self.columns + column);
        self.words[bit / 64] |= 1 << (bit % 64);
        new
    }
}
