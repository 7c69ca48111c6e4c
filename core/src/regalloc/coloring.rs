//! Graph colouring, after Chaitin (1982) and Briggs, Cooper and Torczon (1994).
//!
//! Build the interference graph, coalesce copies where that cannot cause a spill, then take nodes
//! out one by one onto a stack. A node with fewer neighbours than registers can always be
//! coloured later. When there is none, the cheapest node goes on the stack anyway, and is spilled
//! only if its neighbours really do take every register.

use std::collections::VecDeque;

use super::costs::{SpillCost, cheapest, spill_costs};
use super::interference::{ConflictFinder, Interference};
use super::rounds::{AllocatorInput, Attempt, Round};
use super::steps::{Recorder, StepEvent};
use super::{MergedNodes, Term, VariableId, VariableSet};

pub(super) fn assign(input: &AllocatorInput, attempt: &mut Attempt, recorder: &mut Recorder) -> Round {
    let (code, liveness) = (attempt.code, attempt.liveness);
    let nodes = code.set_of(&|value| attempt.competes(value));
    let (graph, costs, drawn) = (attempt.graph(input.offers), spill_costs(input, attempt), attempt.drawn());
    let mut coloring = Coloring {
        input,
        recorder,
        degrees: code.values().map(|value| graph.neighbors(value).and(&nodes).len()).collect(),
        colors: attempt.allowed.iter().map(|registers| registers.count_ones() as usize).collect(),
        attempt,
        nodes,
        graph: graph.clone(),
        causes: ConflictFinder::new(code, liveness),
        gained: vec![Vec::new(); code.variables.len()],
        costs: costs.clone(),
        merges: MergedNodes::new(code),
    };
    coloring.coalesce();
    let stack = coloring.simplify();
    coloring.select(&stack);
    Round { costs: drawn.iter().map(|value| costs[value]).collect(), graph, ..Round::default() }
}

struct Coloring<'a, 'b, 'c> {
    input: &'a AllocatorInput<'a>,
    attempt: &'a mut Attempt<'b>,
    recorder: &'a mut Recorder<'c>,
    /// Those that are neither merged nor on the stack.
    nodes: VariableSet,
    graph: Interference,
    causes: ConflictFinder<'b>,
    /// By value: the neighbours that it gained by coalescing, in order.
    gained: Vec<Vec<VariableId>>,
    /// By value: its neighbours among `nodes`, and the registers that it may take.
    degrees: Vec<usize>,
    colors: Vec<usize>,
    costs: Vec<SpillCost>,
    merges: MergedNodes,
}

impl Coloring<'_, '_, '_> {
    fn coalesce(&mut self) {
        let code = self.attempt.code;
        for (index, statement) in code.statements.iter().enumerate() {
            let Some((to, Term::Value(from))) = statement.as_copy() else { continue };
            let (kept, merged) = (self.merges.node(from), self.merges.node(to));
            // The classes have to agree, and a temporary must keep its short range.
            let eligible = |value| self.attempt.competes(value) && code.variable(value).carries.is_none();
            let related = eligible(kept)
                && eligible(merged)
                && code.variable(kept).class == code.variable(merged).class;
            if !related || kept == merged || self.graph.neighbors(kept).contains(merged) {
                continue;
            }
            let mut all = self.graph.neighbors(kept).and(&self.nodes);
            let shared = self.graph.neighbors(merged).and(&all);
            all.insert_all(&self.graph.neighbors(merged).and(&self.nodes));
            // A neighbour of both loses an edge.
            let degree = |node: VariableId| self.degrees[node] - usize::from(shared.contains(node));
            let significant = all.iter().filter(|&node| degree(node) >= self.colors[node]).count();
            let colors = (self.attempt.allowed[kept] & self.attempt.allowed[merged]).count_ones() as usize;
            let event = if significant < colors {
                self.merge(kept, merged, &shared);
                StepEvent::Coalesce { kept: code.name(kept), merged: code.name(merged), significant, colors }
            } else {
                StepEvent::KeepCopy { to: code.name(to), from: code.name(from), significant, colors }
            };
            self.recorder.record(code, Some(index), event);
        }
    }

    fn merge(&mut self, kept: VariableId, merged: VariableId, shared: &VariableSet) {
        for neighbor in self.in_order(merged, &self.graph.neighbors(merged).and(&self.nodes).without(shared))
        {
            self.gained[neighbor].push(kept);
            self.gained[kept].push(neighbor);
            self.degrees[kept] += 1;
        }
        shared.iter().for_each(|neighbor| self.degrees[neighbor] -= 1);
        self.graph.merge(kept, merged);
        self.nodes.remove(merged);
        self.merges.merge(kept, merged);
        self.attempt.allowed[kept] &= self.attempt.allowed[merged];
        self.colors[kept] = self.attempt.allowed[kept].count_ones() as usize;
        self.costs[kept].cost += self.costs[merged].cost;
        self.costs[kept].futile = false;
    }

    /// Returns the stack, each node with whether it is a potential spill.
    fn simplify(&mut self) -> Vec<(VariableId, bool)> {
        let code = self.attempt.code;
        let is_easy = |&node: &VariableId| self.degrees[node] < self.colors[node];
        let mut easy: VecDeque<VariableId> = self.nodes.iter().filter(is_easy).collect();
        let spillable = code.set_of(&|value| code.variable(value).carries.is_none());
        let mut stack = Vec::new();
        loop {
            let next = self.recorder.take_turn(easy.iter().map(|&node| code.variable(node).name.clone()));
            let (node, potential) = if let Some(node) = easy.remove(next.unwrap_or(0)) {
                let (degree, colors) = (self.degrees[node], self.colors[node]);
                let event = StepEvent::Simplify { value: code.name(node), degree, colors };
                self.recorder.record(code, None, event);
                (node, false)
            } else {
                let left = spillable.and(&self.nodes);
                let candidates = cheapest(
                    code,
                    left.iter().map(|node| (self.costs[node], self.degrees[node])),
                    SpillCost::score,
                );
                let Some(node) = self.recorder.choose(code, None, None, candidates) else { return stack };
                (node, true)
            };
            self.nodes.remove(node);
            stack.push((node, potential));
            let mut relieved = VariableSet::default();
            for neighbor in self.graph.neighbors(node).and(&self.nodes).iter() {
                if self.degrees[neighbor] == self.colors[neighbor] {
                    relieved.insert(neighbor);
                }
                self.degrees[neighbor] -= 1;
            }
            easy.extend(self.in_order(node, &relieved));
        }
    }

    /// Some of a node's neighbours, in the order in which it got them.
    fn in_order(&self, node: VariableId, neighbors: &VariableSet) -> Vec<VariableId> {
        if neighbors.len() < 2 || self.attempt.bare.is_some() {
            return neighbors.iter().collect();
        }
        let own = self.causes.edges(node, neighbors).into_iter().map(|edge| edge.other(node));
        own.chain(self.gained[node].iter().copied().filter(|&other| neighbors.contains(other))).collect()
    }

    fn select(&mut self, stack: &[(VariableId, bool)]) {
        let code = self.attempt.code;
        let mut colored = VariableSet::default();
        for &(node, optimistic) in stack.iter().rev() {
            let neighbors = self.graph.neighbors(node).and(&colored);
            let event = self.attempt.color(node, &neighbors, optimistic, self.input.offers);
            if self.attempt.registers[node].is_some() {
                colored.insert(node);
            }
            self.recorder.record(code, None, event);
        }
        for value in code.values() {
            let register = self.attempt.registers[self.merges.node(value)];
            self.attempt.registers[value] = register;
            if register.is_none() && self.attempt.competes(value) {
                self.attempt.spilled.push(value);
            }
        }
    }
}
