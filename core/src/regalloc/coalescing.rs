//! Iterated register coalescing, after George and Appel (1996).
//!
//! Simplify takes out the nodes of low degree that no move touches. Then a move is coalesced if that is
//! safe: by George's test when one end is precoloured, and by Briggs's otherwise. When neither helps, a node
//! of low degree gives up its moves, and only then does one of high degree become a potential spill.
//!
//! A node's edges to registers are the bits that are missing from what it is allowed to take.

use std::collections::VecDeque;

use arcstr::ArcStr;

use super::costs::{SpillCost, cheapest, spill_costs};
use super::rounds::{AllocatorInput, Attempt, MoveEdge, Round};
use super::steps::{MoveObstacle, Recorder, StepEvent};
use super::{Interference, MergedNodes, Term, VariableId, VariableSet, constraints};

/// The student is offered the moves that could be coalesced while no more than this many are waiting.
const MOVES_OFFERED: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum MoveState {
    Waiting,
    /// It was unsafe at this attempt, counting all of them.
    Refused(usize),
    /// Coalesced, constrained or frozen.
    Settled,
}

#[derive(Clone, Copy)]
enum Action {
    /// By its position among those that are ready.
    Simplify(usize),
    Coalesce(usize),
}

pub(super) fn assign(input: &AllocatorInput, attempt: &mut Attempt, recorder: &mut Recorder) -> Round {
    let code = attempt.code;
    let (graph, costs, drawn) = (attempt.graph(input.offers), spill_costs(input, attempt), attempt.drawn());
    let (moves, nodes) = (moves(input, attempt), code.set_of(&|value| attempt.competes(value)));
    let mut moves_of = vec![Vec::new(); code.variables.len()];
    for (index, each) in moves.iter().enumerate() {
        moves_of[each.to].push(index);
        moves_of[each.from].push(index);
    }
    let mut coalescing = Coalescing {
        input,
        recorder,
        neighbors_left: code.values().map(|value| graph.neighbors(value).and(&nodes).len()).collect(),
        graph: graph.clone(),
        costs: costs.clone(),
        merges: MergedNodes::new(code),
        states: vec![MoveState::Waiting; moves.len()],
        waiting: (0..moves.len()).collect(),
        moves: &moves,
        moves_of,
        attempts: 0,
        easy: VecDeque::new(),
        queued: VariableSet::default(),
        stack: Vec::new(),
        nodes: nodes.clone(),
        attempt,
    };
    nodes.iter().for_each(|node| coalescing.queue_if_easy(node));
    while coalescing.step() {}
    coalescing.select();
    Round { costs: drawn.iter().map(|value| costs[value]).collect(), graph, moves, ..Round::default() }
}

/// The copies, and those that a two-address instruction or a fixed register would need.
fn moves(input: &AllocatorInput, attempt: &Attempt) -> Vec<MoveEdge> {
    let (code, mut moves) = (attempt.code, Vec::new());
    for (index, statement) in code.statements.iter().enumerate() {
        let copy = match statement.as_copy() {
            Some((to, Term::Value(from))) => Some((to, from)),
            _ => statement.tie(),
        };
        let register =
            |(value, number)| Some((constraints::node_of_register(code, input.offers, number)?, value));
        for (to, from) in copy.into_iter().chain(statement.fixed_operands().filter_map(register)) {
            let is_node = |value| attempt.competes(value) || attempt.is_pinned(value);
            if to != from
                && is_node(to)
                && is_node(from)
                && code.variable(to).class == code.variable(from).class
            {
                moves.push(MoveEdge { to, from, statement: index });
            }
        }
    }
    moves
}

struct Coalescing<'a, 'b, 'c> {
    input: &'a AllocatorInput<'a>,
    attempt: &'a mut Attempt<'b>,
    recorder: &'a mut Recorder<'c>,
    /// Those that are not precoloured, merged or on the stack.
    nodes: VariableSet,
    graph: Interference,
    /// By value, its neighbours among `nodes`.
    neighbors_left: Vec<usize>,
    costs: Vec<SpillCost>,
    merges: MergedNodes,
    moves: &'a [MoveEdge],
    states: Vec<MoveState>,
    moves_of: Vec<Vec<usize>>,
    waiting: VecDeque<usize>,
    attempts: usize,
    /// The nodes that are ready to simplify, and all that ever were.
    easy: VecDeque<VariableId>,
    queued: VariableSet,
    /// Each node with whether it is a potential spill.
    stack: Vec<(VariableId, bool)>,
}

impl Coalescing<'_, '_, '_> {
    /// Returns whether there was anything left to do.
    fn step(&mut self) -> bool {
        self.waiting.retain(|&index| self.states[index] == MoveState::Waiting);
        let offered = if self.waiting.len() <= MOVES_OFFERED { self.waiting.len() } else { 0 };
        let safe = self.waiting.iter().take(offered).filter(|&&index| self.obstacle(index).is_none());
        let safe: Vec<usize> = safe.copied().collect();
        let action = |position: usize| match position.checked_sub(self.easy.len()) {
            None => Action::Simplify(position),
            Some(nth) => Action::Coalesce(safe[nth]),
        };
        let own = match (self.easy.front(), self.waiting.front()) {
            (Some(_), _) => Action::Simplify(0),
            (None, Some(&index)) => Action::Coalesce(index),
            (None, None) => return self.freeze() || self.spill(),
        };
        // A move that is about to be refused is no turn of the student's.
        let is_turn = !self.easy.is_empty() || safe.first() == self.waiting.front();
        let mut chosen = None;
        if is_turn {
            let code = self.attempt.code;
            let moves: Vec<ArcStr> = safe.iter().map(|&index| self.move_name(index)).collect();
            let nodes = self.easy.iter().map(|&node| code.variable(node).name.clone());
            chosen = self.recorder.take_turn(nodes.chain(moves)).map(action);
        }
        match chosen.unwrap_or(own) {
            Action::Simplify(position) => self.simplify(position),
            Action::Coalesce(index) => self.coalesce(index),
        }
        true
    }

    fn simplify(&mut self, position: usize) {
        let Some(node) = self.easy.remove(position) else { return };
        let code = self.attempt.code;
        let event = StepEvent::Simplify {
            value: code.name(node),
            degree: self.degree(node),
            colors: self.colors(node),
        };
        self.recorder.record(code, None, event);
        self.push(node, false);
    }

    fn coalesce(&mut self, index: usize) {
        let (code, statement) = (self.attempt.code, Some(self.moves[index].statement));
        let (kept, merged) = self.ends(index);
        self.states[index] = MoveState::Settled;
        self.attempts += 1;
        let (one, other) = (code.name(kept), code.name(merged));
        let event = match self.obstacle(index) {
            Some(obstacle) => {
                if obstacle != MoveObstacle::Interference {
                    self.states[index] = MoveState::Refused(self.attempts);
                }
                StepEvent::RefuseMove { one, other, obstacle }
            }
            None if self.attempt.is_pinned(kept) => {
                self.merge(kept, merged);
                StepEvent::CoalesceWithRegister { kept: one, merged: other }
            }
            None => {
                let (significant, colors) = (self.significant(kept, merged), self.colors(kept));
                self.merge(kept, merged);
                StepEvent::Coalesce { kept: one, merged: other, significant, colors }
            }
        };
        self.recorder.record(code, statement, event);
        self.queue_if_easy(kept);
        self.queue_if_easy(merged);
    }

    /// Why a move cannot be coalesced now.
    fn obstacle(&self, index: usize) -> Option<MoveObstacle> {
        let (kept, merged) = self.ends(index);
        let Some(register) = self.attempt.code.variable(kept).register() else {
            if self.graph.neighbors(kept).contains(merged) {
                return Some(MoveObstacle::Interference);
            }
            let (significant, colors) = (self.significant(kept, merged), self.colors(kept));
            return (significant >= colors).then_some(MoveObstacle::Briggs { significant, colors });
        };
        let may_take = |node: VariableId| self.attempt.allowed[node] >> register.index & 1 == 1;
        if !may_take(merged) {
            return Some(MoveObstacle::Interference);
        }
        let neighbors = self.graph.neighbors(merged).and(&self.nodes);
        let harmed = neighbors.iter().find(|&node| may_take(node) && !self.is_low(node))?;
        Some(MoveObstacle::George { neighbor: self.attempt.code.name(harmed) })
    }

    /// The neighbours of high degree that two nodes would have as one. Every register is of high degree.
    fn significant(&self, one: VariableId, other: VariableId) -> usize {
        let mut all = self.graph.neighbors(one).and(&self.nodes);
        let shared = self.graph.neighbors(other).and(&all);
        all.insert_all(&self.graph.neighbors(other).and(&self.nodes));
        // A neighbour of both loses an edge.
        let is_high =
            |&node: &VariableId| self.degree(node) - usize::from(shared.contains(node)) >= self.colors(node);
        let allowed = self.attempt.allowed[one] & self.attempt.allowed[other];
        all.iter().filter(is_high).count() + self.colors(one) - allowed.count_ones() as usize
    }

    fn merge(&mut self, kept: VariableId, merged: VariableId) {
        let neighbors = self.graph.neighbors(merged).and(&self.nodes);
        let register = self.attempt.code.variable(kept).register();
        for neighbor in neighbors.iter() {
            if let Some(register) = register {
                self.attempt.allowed[neighbor] &= !(1 << register.index);
                self.neighbors_left[neighbor] -= 1;
            } else if self.graph.neighbors(kept).contains(neighbor) {
                self.neighbors_left[neighbor] -= 1;
            } else {
                self.neighbors_left[kept] += 1;
            }
        }
        self.graph.merge(kept, merged);
        self.nodes.remove(merged);
        self.merges.merge(kept, merged);
        self.attempt.allowed[kept] &= self.attempt.allowed[merged];
        self.costs[kept] =
            SpillCost { value: kept, cost: self.costs[kept].cost + self.costs[merged].cost, futile: false };
        let inherited = std::mem::take(&mut self.moves_of[merged]);
        self.moves_of[kept].extend(inherited);
        for index in self.open_moves(kept) {
            let (one, other) = self.ends(index);
            if one == other {
                self.states[index] = MoveState::Settled;
            }
        }
        let mut changed = neighbors.clone();
        changed.insert(kept);
        self.retry_moves(&changed);
        neighbors.iter().for_each(|neighbor| self.queue_if_easy(neighbor));
    }

    fn freeze(&mut self) -> bool {
        let code = self.attempt.code;
        let low: Vec<VariableId> = self.nodes.iter().filter(|&node| self.is_low(node)).collect();
        let chosen = self.recorder.take_turn(low.iter().map(|&node| code.variable(node).name.clone()));
        let Some(&node) = low.get(chosen.unwrap_or(0)) else { return false };
        self.recorder.record(code, None, StepEvent::Freeze { value: code.name(node) });
        self.give_up_moves(node);
        self.queue_if_easy(node);
        true
    }

    fn spill(&mut self) -> bool {
        let code = self.attempt.code;
        let spillable = self.nodes.iter().filter(|&node| code.variable(node).carries.is_none());
        let candidates =
            cheapest(code, spillable.map(|node| (self.costs[node], self.degree(node))), SpillCost::score);
        let Some(node) = self.recorder.choose(code, None, None, candidates) else { return false };
        self.push(node, true);
        self.give_up_moves(node);
        true
    }

    fn push(&mut self, node: VariableId, is_potential_spill: bool) {
        self.nodes.remove(node);
        self.stack.push((node, is_potential_spill));
        let neighbors = self.graph.neighbors(node).and(&self.nodes);
        let mut relieved = VariableSet::default();
        for neighbor in neighbors.iter() {
            self.neighbors_left[neighbor] -= 1;
            if self.degree(neighbor) + 1 == self.colors(neighbor) || is_potential_spill {
                relieved.insert(neighbor);
                self.queue_if_easy(neighbor);
            }
        }
        // A move's test counts the neighbours of high degree, so it may pass once one has gone or become low.
        let mut changed = relieved.clone();
        for neighbor in relieved.iter().filter(|&neighbor| self.degree(neighbor) + 1 == self.colors(neighbor))
        {
            changed.insert_all(self.graph.neighbors(neighbor));
        }
        self.retry_moves(&changed.and(&self.nodes));
    }

    /// Puts the refused moves of these nodes back in line, the latest first.
    fn retry_moves(&mut self, nodes: &VariableSet) {
        let mut again = Vec::new();
        for node in nodes.iter() {
            for &index in &self.moves_of[node] {
                if let MoveState::Refused(attempt) = self.states[index] {
                    self.states[index] = MoveState::Waiting;
                    again.push((attempt, index));
                }
            }
        }
        again.sort_unstable();
        self.waiting.extend(again.into_iter().rev().map(|(_, index)| index));
    }

    fn give_up_moves(&mut self, node: VariableId) {
        for index in self.open_moves(node) {
            self.states[index] = MoveState::Settled;
            let (one, other) = self.ends(index);
            self.queue_if_easy(if one == node { other } else { one });
        }
    }

    fn select(&mut self) {
        let code = self.attempt.code;
        for &(node, optimistic) in self.stack.iter().rev() {
            let event = self.attempt.color(node, self.graph.neighbors(node), optimistic, self.input.offers);
            if self.attempt.registers[node].is_none() {
                self.attempt.spilled.push(node);
            }
            self.recorder.record(code, None, event);
        }
        for value in code.values() {
            self.attempt.registers[value] = self.attempt.registers[self.merges.node(value)];
        }
    }

    fn queue_if_easy(&mut self, node: VariableId) {
        let is_open = |&index: &usize| self.states[index] != MoveState::Settled;
        let is_easy =
            self.nodes.contains(node) && self.is_low(node) && !self.moves_of[node].iter().any(is_open);
        if is_easy && self.queued.insert(node) {
            self.easy.push_back(node);
        }
    }

    fn open_moves(&self, node: VariableId) -> Vec<usize> {
        self.moves_of[node]
            .iter()
            .copied()
            .filter(|&index| self.states[index] != MoveState::Settled)
            .collect()
    }

    /// A move's nodes. The first would stay: a precoloured one, or else one that can be spilled.
    fn ends(&self, index: usize) -> (VariableId, VariableId) {
        let (from, to) = (self.merges.node(self.moves[index].from), self.merges.node(self.moves[index].to));
        let standing =
            |node| (self.attempt.is_pinned(node), self.attempt.code.variable(node).carries.is_none());
        if standing(to) > standing(from) { (to, from) } else { (from, to) }
    }

    fn move_name(&self, index: usize) -> ArcStr {
        let (code, (kept, merged)) = (self.attempt.code, self.ends(index));
        format!("{}={}", code.name(kept), code.name(merged)).into()
    }

    fn colors(&self, node: VariableId) -> usize {
        self.input.offers.of(self.attempt.code.variable(node).class).count()
    }

    fn degree(&self, node: VariableId) -> usize {
        self.neighbors_left[node] + self.colors(node) - self.attempt.allowed[node].count_ones() as usize
    }

    fn is_low(&self, node: VariableId) -> bool {
        self.degree(node) < self.colors(node)
    }
}
