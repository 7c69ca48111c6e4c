//! Graph colouring, after Chaitin (1982) and Briggs, Cooper and Torczon (1994).
//!
//! Build the interference graph, coalesce copies where that cannot cause a spill, then take nodes
//! out one by one onto a stack. A node with fewer neighbours than registers can always be
//! coloured later. When there is none, the cheapest node goes on the stack anyway, and is spilled
//! only if its neighbours really do take every register.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::code::{Operand, Operation, Value};
use super::interference::Interference;
use super::registers::{hints, pick};
use super::rounds::{Attempt, Problem, Round};
use super::steps::{Candidate, Event, Recorder, Score};

/// How many of the cheapest nodes a choice lists.
const CANDIDATES: usize = 10;
/// A loop is taken to run ten times, down to this depth.
const DEEPEST_LOOP: u32 = 6;

/// What spilling a value is expected to cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    pub value: Value,
    /// Stores and reloads, each weighted by ten to the power of its loop depth.
    pub cost: u64,
    /// The value never outlives a statement that did not write it, so spilling frees nothing.
    pub futile: bool,
}

impl Cost {
    /// Orders spill candidates: by cost for each neighbour, with the futile ones last.
    pub(super) fn rank(&self, degree: usize) -> (bool, u64, Value) {
        (self.futile, (self.cost << 20).checked_div(degree as u64).unwrap_or(u64::MAX), self.value)
    }
}

pub(super) fn assign(problem: &Problem, attempt: &mut Attempt, recorder: &mut Recorder) -> Round {
    let Interference { edges, neighbors } =
        Interference::new(attempt.code, attempt.liveness, &|value| attempt.competes(value));
    let mut costs = costs(problem, attempt);
    let values = attempt.code.values();
    let mut graph =
        Graph { problem, attempt, recorder, neighbors, costs: costs.clone(), parents: values.collect() };
    graph.coalesce();
    let stack = graph.simplify();
    graph.select(&stack);
    costs.retain(|cost| attempt.competes(cost.value) || attempt.spilled.contains(&cost.value));
    Round { costs, edges, ..Round::default() }
}

fn costs(problem: &Problem, attempt: &Attempt) -> Vec<Cost> {
    let mut costs: Vec<Cost> =
        attempt.code.values().map(|value| Cost { value, cost: 0, futile: true }).collect();
    for (index, statement) in attempt.code.statements.iter().enumerate() {
        let weight = 10u64.pow(problem.nest.depth(statement.origin.statement()).min(DEEPEST_LOOP));
        let operation = &statement.operation;
        operation.reads().iter().for_each(|value| costs[value.index()].cost += weight);
        operation.for_each_write(&mut |value| {
            costs[value.index()].cost += problem.constant(value).map_or(weight, |_| 0)
        });
        for &value in attempt.liveness.live_out(index) {
            let cost = &mut costs[value.index()];
            cost.futile = cost.futile && operation.result() == Some(value);
        }
    }
    costs
}

struct Graph<'a, 'b, 'c> {
    problem: &'a Problem<'a>,
    attempt: &'a mut Attempt<'b>,
    recorder: &'a mut Recorder<'c>,
    neighbors: Vec<Vec<Value>>,
    costs: Vec<Cost>,
    /// The node that each value was merged into, or itself.
    parents: Vec<Value>,
}

type Priority = Reverse<(bool, u64, Value)>;

impl Graph<'_, '_, '_> {
    fn coalesce(&mut self) {
        let code = self.attempt.code;
        for (index, statement) in code.statements.iter().enumerate() {
            let Operation::Copy { to, from: Operand::Value(from) } = statement.operation else { continue };
            let (kept, merged) = (self.node(from), self.node(to));
            // The classes have to agree, and a temporary must keep its short range.
            let eligible = |value| self.attempt.competes(value) && code.variable(value).carries.is_none();
            let related = eligible(kept)
                && eligible(merged)
                && code.variable(kept).class == code.variable(merged).class;
            if !related || kept == merged || self.neighbors[kept.index()].contains(&merged) {
                continue;
            }
            let (shared, new): (Vec<Value>, Vec<Value>) = self.neighbors[merged.index()]
                .iter()
                .partition(|neighbor| self.neighbors[neighbor.index()].contains(&kept));
            // A neighbour of both loses an edge.
            let degree = |neighbor: &Value| {
                self.neighbors[neighbor.index()].len() - usize::from(shared.contains(neighbor))
            };
            let all = self.neighbors[kept.index()].iter().chain(&new);
            let significant = all.filter(|neighbor| degree(neighbor) >= self.colors(**neighbor)).count();
            let colors = self.colors(kept).min(self.colors(merged));
            let event = if significant < colors {
                self.merge(kept, merged, &new);
                Event::Coalesce { kept: code.name(kept), merged: code.name(merged), significant, colors }
            } else {
                Event::KeepCopy { to: code.name(to), from: code.name(from), significant, colors }
            };
            self.recorder.record(code, Some(index), event);
        }
    }

    fn merge(&mut self, kept: Value, merged: Value, new: &[Value]) {
        for neighbor in std::mem::take(&mut self.neighbors[merged.index()]) {
            self.neighbors[neighbor.index()].retain(|&other| other != merged);
        }
        new.iter().for_each(|neighbor| self.neighbors[neighbor.index()].push(kept));
        self.neighbors[kept.index()].extend(new);
        self.parents[merged.index()] = kept;
        self.attempt.allowed[kept.index()] &= self.attempt.allowed[merged.index()];
        self.costs[kept.index()].cost += self.costs[merged.index()].cost;
        self.costs[kept.index()].futile = false;
    }

    /// Returns the stack, each node with whether it is a potential spill.
    fn simplify(&mut self) -> Vec<(Value, bool)> {
        let code = self.attempt.code;
        let mut degrees: Vec<usize> = self.neighbors.iter().map(Vec::len).collect();
        let mut removed = vec![false; degrees.len()];
        let nodes = code.values().filter(|&value| self.attempt.competes(value) && self.node(value) == value);
        let (mut easy, mut hard): (VecDeque<Value>, VecDeque<Value>) =
            nodes.partition(|&node| degrees[node.index()] < self.colors(node));
        hard.retain(|&node| code.variable(node).carries.is_none());
        let mut hard = hard.into_iter().map(|node| self.priority(node, &degrees)).collect();
        let mut stack = Vec::new();
        loop {
            let (node, potential) = if let Some(node) = easy.pop_front() {
                let event = Event::Simplify {
                    value: code.name(node),
                    degree: degrees[node.index()],
                    colors: self.colors(node),
                };
                self.recorder.record(code, None, event);
                (node, false)
            } else {
                let candidates = self.cheapest(&mut hard, &degrees, &removed);
                let Some(node) = self.recorder.choose(code, None, None, candidates) else { return stack };
                (node, true)
            };
            removed[node.index()] = true;
            stack.push((node, potential));
            for &neighbor in self.neighbors[node.index()].iter().filter(|neighbor| !removed[neighbor.index()])
            {
                if degrees[neighbor.index()] == self.colors(neighbor) {
                    easy.push_back(neighbor);
                }
                degrees[neighbor.index()] -= 1;
            }
        }
    }

    /// Losing a neighbour only ever makes a node a worse victim, so a stale entry of the heap can
    /// be put right when it comes to the top.
    fn cheapest(
        &self,
        heap: &mut BinaryHeap<Priority>,
        degrees: &[usize],
        removed: &[bool],
    ) -> Vec<Candidate> {
        let mut best = Vec::new();
        while best.len() < CANDIDATES
            && let Some(entry @ Reverse((.., node))) = heap.pop()
        {
            match self.priority(node, degrees) {
                _ if removed[node.index()] => {}
                current if current == entry => best.push(entry),
                current => heap.push(current),
            }
        }
        heap.extend(&best);
        let candidate = |Reverse((futile, _, node)): Priority| {
            let score =
                Score::Cost { cost: self.costs[node.index()].cost, degree: degrees[node.index()], futile };
            Candidate { value: self.attempt.code.name(node), score }
        };
        best.into_iter().map(candidate).collect()
    }

    fn priority(&self, node: Value, degrees: &[usize]) -> Priority {
        Reverse(self.costs[node.index()].rank(degrees[node.index()]))
    }

    fn select(&mut self, stack: &[(Value, bool)]) {
        let code = self.attempt.code;
        let hints = hints(code, self.problem.banks);
        for &(node, optimistic) in stack.iter().rev() {
            let taken = self.neighbors[node.index()]
                .iter()
                .filter_map(|neighbor| self.attempt.registers[neighbor.index()]);
            let free = taken
                .fold(self.attempt.allowed[node.index()], |free, register| free & !(1 << register.index));
            let register = pick(code.variable(node).class, free, hints[node.index()]);
            self.attempt.registers[node.index()] = register;
            let event = match register {
                Some(register) => Event::Color {
                    value: code.name(node),
                    register: self.problem.banks.name(register),
                    optimistic,
                },
                None => Event::ActualSpill { value: code.name(node) },
            };
            self.recorder.record(code, None, event);
        }
        for value in code.values() {
            let register = self.attempt.registers[self.node(value).index()];
            self.attempt.registers[value.index()] = register;
            if register.is_none() && self.attempt.competes(value) {
                self.attempt.spilled.push(value);
            }
        }
    }

    fn node(&self, mut value: Value) -> Value {
        while self.parents[value.index()] != value {
            value = self.parents[value.index()];
        }
        value
    }

    fn colors(&self, node: Value) -> usize {
        self.attempt.allowed[node.index()].count_ones() as usize
    }
}
