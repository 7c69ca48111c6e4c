//! Control flow between statements, and which values are live at each.
//!
//! A value is live where some path leads to a read of it without passing a write. Each value is
//! followed backwards from its reads, so the cost is the total size of the live sets.

use super::code::{Class, Code, Operation, Value};

/// The control-flow graph, with one node for each statement.
#[derive(Clone, Debug)]
pub struct Flow {
    successors: Vec<[Option<usize>; 2]>,
    predecessors: Groups<usize>,
}

impl Flow {
    pub fn new(code: &Code) -> Self {
        let mut positions = vec![0; code.labels.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            if let Operation::Label(label) = statement.operation {
                positions[label.index()] = index;
            }
        }
        let (mut successors, mut edges) = (Vec::new(), Vec::new());
        for (index, statement) in code.statements.iter().enumerate() {
            let next = statement.operation.falls_through().then_some(index + 1);
            let both = [next, statement.operation.target().map(|label| positions[label.index()])];
            edges.extend(both.into_iter().flatten().map(|successor| (successor, index)));
            successors.push(both);
        }
        Self { predecessors: Groups::new(successors.len(), &edges), successors }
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
        self.predecessors.get(statement)
    }
}

#[derive(Clone, Debug)]
pub struct Liveness {
    pub flow: Flow,
    live_in: Groups<Value>,
    live_out: Groups<Value>,
}

impl Liveness {
    pub fn new(code: &Code) -> Self {
        let flow = Flow::new(code);
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for (index, statement) in code.statements.iter().enumerate() {
            statement.operation.for_each_read(&mut |value| reads.push((value.index(), index)));
            statement.operation.for_each_write(&mut |value| writes.push((value.index(), index)));
        }
        let [reads, writes] = [reads, writes].map(|pairs| Groups::new(code.variables.len(), &pairs));
        // For each statement, the last value that was found live into it, live out of it, and written by it.
        let [mut entered, mut left, mut written] = [(); 3].map(|()| vec![None; code.statements.len()]);
        let (mut live_in, mut live_out, mut pending) = (Vec::new(), Vec::new(), Vec::<usize>::new());
        for value in code.values() {
            writes.get(value.index()).iter().for_each(|&index| written[index] = Some(value));
            pending.extend(reads.get(value.index()));
            while let Some(index) = pending.pop() {
                if entered[index].replace(value) == Some(value) {
                    continue;
                }
                live_in.push((index, value));
                for &previous in flow.predecessors(index) {
                    if left[previous].replace(value) != Some(value) {
                        live_out.push((previous, value));
                        pending.extend((written[previous] != Some(value)).then_some(previous));
                    }
                }
            }
        }
        let [live_in, live_out] = [live_in, live_out].map(|pairs| Groups::new(code.statements.len(), &pairs));
        Self { flow, live_in, live_out }
    }

    /// In ascending order.
    pub fn live_in(&self, statement: usize) -> &[Value] {
        self.live_in.get(statement)
    }

    /// In ascending order.
    pub fn live_out(&self, statement: usize) -> &[Value] {
        self.live_out.get(statement)
    }

    pub fn is_live_in(&self, statement: usize, value: Value) -> bool {
        self.live_in(statement).binary_search(&value).is_ok()
    }

    pub fn is_live_out(&self, statement: usize, value: Value) -> bool {
        self.live_out(statement).binary_search(&value).is_ok()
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

/// A list for each key, all in one allocation.
#[derive(Clone, Debug)]
struct Groups<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// A counting sort, so the items of one key keep their order.
    fn new(keys: usize, pairs: &[(usize, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.iter().for_each(|&(key, _)| starts[key] += 1);
        (0..keys).for_each(|key| starts[key + 1] += starts[key]);
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key] -= 1;
            items[starts[key]] = item;
        }
        Self { starts, items }
    }

    fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key]..self.starts[key + 1]]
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
