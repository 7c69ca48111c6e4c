//! The colourings: the interference graph with its moves, the stack and the cost table.

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use super::{RoundState, ValueStatus};
use crate::mir::FrameIndex;
use crate::regalloc::steps::{MoveObstacle, Score, StepEvent};
use crate::regalloc::{
    Algorithm, Conflict, ConflictFinder, Interference, Liveness, SpillCost, StatementKind, VariableId,
    VariableSet,
};
use crate::teach::Allocation;

/// The most nodes that are shown, and the most rows of either table.
const NODES: usize = 26;
const ROWS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphPicture {
    pub nodes: FirstFew<GraphNode>,
    pub edges: Vec<GraphEdge>,
    /// The moves that may yet be coalesced, and the one that the step is about.
    pub moves: Vec<GraphEdge>,
    /// SSA has no stack and no costs, but the values that it has coloured, the latest first.
    pub colored: Option<FirstFew<GraphNode>>,
    /// Top first.
    pub stack: FirstFew<GraphNode>,
    /// The nodes not yet on the stack, cheapest first, each with its cost for each neighbour in words.
    pub costs: FirstFew<(GraphNode, String)>,
    /// Once no node is left, the costs are those of the whole graph.
    pub costs_are_whole: bool,
    /// Whether the step's subject has just been chosen as a potential spill.
    pub is_choice: bool,
}

/// As much of a list as is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstFew<T> {
    pub shown: Vec<T>,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphNode {
    /// Its own, then those merged into it.
    pub names: Vec<ArcStr>,
    pub status: ValueStatus,
    /// Once it is spilled.
    pub slot: Option<FrameIndex>,
    pub is_subject: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphEdge {
    /// Positions among the nodes that are shown.
    pub ends: [usize; 2],
    pub touches_subject: bool,
}

/// The graph as coalescing has left it.
struct MergedGraph {
    /// One for each node, with the costs of the values merged into it.
    costs: Vec<SpillCost>,
    interference: Interference,
    shown: Vec<VariableId>,
    edges: Vec<GraphEdge>,
}

impl Allocation {
    /// The line that causes an edge of a step's graph, and a sentence about it.
    pub fn explain_edge(&self, function: usize, step: usize, edge: usize) -> Option<(u32, String)> {
        let state = RoundState::new(self.functions.get(function)?, step);
        let (code, graph) = (&state.round.code, MergedGraph::new(&state));
        let members = |end: usize| code.set_of(&|value| state.merges.node(value) == graph.shown[end]);
        let [ones, others] = graph.edges.get(edge)?.ends.map(members);
        if let Some(bare) = &self.compiled.program.bare {
            let joins = |one, other| ones.contains(one) && others.contains(other);
            let &(one, other, line) =
                bare.edges.iter().find(|&&(one, other, _)| joins(one, other) || joins(other, one))?;
            let (one, other) = (code.name(one), code.name(other));
            let cause = if bare.spans.is_empty() {
                format!("Line {line} joins {one} and {other}")
            } else {
                format!("The intervals of {one} and {other} overlap")
            };
            return Some((line, format!("{cause}, so they cannot share a register.")));
        }
        let liveness = Liveness::new(code);
        let causes = ConflictFinder::new(code, &liveness);
        let Some(Conflict { written, live, statement }) =
            ones.iter().flat_map(|one| causes.edges(one, &others)).min()
        else {
            let explain =
                |registers, values| self.explain_overwriting(function, &state, &liveness, registers, values);
            return explain(&ones, &others).or_else(|| explain(&others, &ones));
        };
        let (statement, program) = (&code.statements[statement], &self.compiled.program);
        let (written, live, line) = (code.name(written), code.name(live), statement.line);
        let cause = if statement.kind == StatementKind::Entry {
            format!("{written} and {live} both arrive on line {line}")
        } else {
            let text = program.spell(function, code, statement);
            format!("On line {line}, “{text}” writes {written} while {live} is still live")
        };
        Some((line, format!("{cause}, so they cannot share a register.")))
    }

    /// For an edge to a register that an instruction insists on.
    fn explain_overwriting(
        &self,
        function: usize,
        state: &RoundState,
        liveness: &Liveness,
        registers: &VariableSet,
        values: &VariableSet,
    ) -> Option<(u32, String)> {
        let (code, offers) = (&state.round.code, &state.allocated.offers);
        let register = registers.iter().find_map(|value| code.variable(value).register())?;
        for (index, statement) in code.statements.iter().enumerate() {
            if !offers.destroys(statement, register) {
                continue;
            }
            if let Some(value) =
                liveness.live_out(index).and(values).iter().find(|&value| statement.result() != Some(value))
            {
                let (line, text) = (statement.line, self.compiled.program.spell(function, code, statement));
                let (register, value) = (offers.name(register), code.name(value));
                return Some((
                    line,
                    format!(
                        "On line {line}, “{text}” overwrites {register} while {value} is still live, so {value} cannot be there."
                    ),
                ));
            }
        }
        None
    }
}

pub(super) fn picture(state: &RoundState) -> GraphPicture {
    let graph = MergedGraph::new(state);
    let shown = graph.shown.iter().map(|&value| node(state, value)).collect();
    // A victim is listed as it stood when it was chosen.
    let is_choice = matches!(state.step.event, StepEvent::Victim(_));
    let is_left = |cost: &&SpillCost| {
        *state.status(cost.value) == ValueStatus::Waiting || is_choice && state.subject == Some(cost.value)
    };
    let left: Vec<SpillCost> = graph.costs.iter().filter(is_left).copied().collect();
    GraphPicture {
        nodes: FirstFew { shown, total: graph.costs.len() },
        moves: moves(state, &graph.shown),
        colored: (state.allocated.algorithm == Algorithm::Ssa).then(|| colored(state)),
        stack: stack(state),
        costs: costs(state, &graph.interference, if left.is_empty() { &graph.costs } else { &left }),
        costs_are_whole: left.is_empty(),
        edges: graph.edges,
        is_choice,
    }
}

impl MergedGraph {
    fn new(state: &RoundState) -> Self {
        let mut costs: Vec<SpillCost> = state.round.costs.clone();
        for merged in &state.round.costs {
            let node = state.merges.node(merged.value);
            if let Ok(at) = costs.binary_search_by_key(&node, |cost| cost.value)
                && node != merged.value
            {
                costs[at] = SpillCost { value: node, cost: costs[at].cost + merged.cost, futile: false };
            }
        }
        costs.retain(|cost| state.merges.node(cost.value) == cost.value);
        let mut interference = state.round.graph.clone();
        for step in state.steps {
            if let StepEvent::Coalesce { kept, merged, .. }
            | StepEvent::CoalesceWithRegister { kept, merged } = &step.event
            {
                interference.merge(kept.id, merged.id);
            }
        }
        let mut shown: Vec<VariableId> = costs.iter().map(|cost| cost.value).collect();
        if shown.len() > NODES {
            let focus = state.subject.map_or(shown[0], |subject| state.merges.node(subject));
            let near = interference.neighbors(focus);
            shown.sort_by_key(|node| (*node != focus && !near.contains(*node), node.0.abs_diff(focus.0)));
            shown.truncate(NODES);
            shown.sort_unstable();
        }
        let mut edges = Vec::new();
        for (place, &one) in shown.iter().enumerate() {
            for (later, &other) in shown.iter().enumerate().skip(place) {
                if interference.neighbors(one).contains(other) {
                    let touches_subject = state.subject == Some(one) || state.subject == Some(other);
                    edges.push(GraphEdge { ends: [place, later], touches_subject });
                }
            }
        }
        Self { costs, interference, shown, edges }
    }
}

fn node(state: &RoundState, value: VariableId) -> GraphNode {
    let mut names = vec![state.name(value)];
    names.extend(state.steps.iter().filter_map(|step| match &step.event {
        StepEvent::Coalesce { merged, .. } | StepEvent::CoalesceWithRegister { merged, .. }
            if state.merges.node(merged.id) == value =>
        {
            Some(merged.text.clone())
        }
        _ => None,
    }));
    let status = state.status(value).clone();
    let slot = if status == ValueStatus::Spilled { state.slot(value) } else { None };
    let is_subject = state.subject.is_some_and(|subject| state.merges.node(subject) == value);
    GraphNode { names, status, slot, is_subject }
}

fn moves(state: &RoundState, shown: &[VariableId]) -> Vec<GraphEdge> {
    let mut open: Vec<[VariableId; 2]> = state.round.moves.iter().map(|each| [each.to, each.from]).collect();
    let mut parents: Vec<VariableId> = state.round.code.values().collect();
    let mut refused = None;
    for step in state.steps {
        refused = None;
        match &step.event {
            StepEvent::Coalesce { kept, merged, .. } | StepEvent::CoalesceWithRegister { kept, merged } => {
                parents[merged.id] = kept.id;
                open.iter_mut().flatten().for_each(|end| *end = parents[*end]);
            }
            StepEvent::RefuseMove { one, other, obstacle } => {
                if *obstacle == MoveObstacle::Interference {
                    open.retain(|ends| !(ends.contains(&one.id) && ends.contains(&other.id)));
                }
                refused = Some([one.id, other.id]);
            }
            StepEvent::Freeze { value } => open.retain(|ends| !ends.contains(&value.id)),
            StepEvent::Victim(choice) => open.retain(|ends| !ends.contains(&choice.victim().value.id)),
            _ => {}
        }
    }
    let mut edges: Vec<GraphEdge> = Vec::new();
    for nodes in refused.into_iter().chain(open) {
        let [Ok(one), Ok(other)] = nodes.map(|node| shown.binary_search(&node)) else { continue };
        let ends = [one.min(other), one.max(other)];
        if one != other && edges.iter().all(|edge| edge.ends != ends) {
            edges.push(GraphEdge { ends, touches_subject: refused == Some(nodes) });
        }
    }
    edges
}

fn colored(state: &RoundState) -> FirstFew<GraphNode> {
    let defined = state.steps.iter().rev().filter_map(|step| match &step.event {
        StepEvent::Define { value, .. } => Some(value.id),
        _ => None,
    });
    FirstFew {
        total: defined.clone().count(),
        shown: defined.take(ROWS).map(|value| node(state, value)).collect(),
    }
}

fn stack(state: &RoundState) -> FirstFew<GraphNode> {
    let pushed = state.steps.iter().rev().filter_map(|step| match &step.event {
        StepEvent::Simplify { value, .. } => Some(value.id),
        StepEvent::Victim(choice) => Some(choice.victim().value.id),
        _ => None,
    });
    let is_stacked = |value: &VariableId| {
        matches!(state.status(*value), ValueStatus::Stacked | ValueStatus::PotentialSpill)
    };
    let stack: Vec<VariableId> = pushed.filter(is_stacked).collect();
    FirstFew { shown: stack.iter().take(ROWS).map(|&value| node(state, value)).collect(), total: stack.len() }
}

fn costs(
    state: &RoundState,
    interference: &Interference,
    costs: &[SpillCost],
) -> FirstFew<(GraphNode, String)> {
    let code = &state.round.code;
    let precolored = code.set_of(&|value| code.variable(value).register().is_some());
    let mut counted = costs.iter().map(|cost| cost.value).collect::<VariableSet>().without(&precolored);
    if state.allocated.algorithm == Algorithm::IteratedCoalescing {
        counted.insert_all(&precolored);
    }
    let spillable = costs
        .iter()
        .filter(|cost| code.variable(cost.value).carries.is_none() && !precolored.contains(cost.value));
    let mut rows: Vec<(SpillCost, usize)> =
        spillable.map(|&cost| (cost, interference.neighbors(cost.value).and(&counted).len())).collect();
    rows.sort_by_key(|&(cost, degree)| cost.rank(degree));
    let row = |&(SpillCost { value, cost, futile }, degree): &(SpillCost, usize)| {
        let score = match (futile, degree) {
            (true, _) => "too short".to_owned(),
            (false, 0) => format!("{cost} / 0"),
            _ => Score::Cost { cost, degree, futile }.to_string(),
        };
        (node(state, value), score)
    };
    FirstFew { shown: rows.iter().take(ROWS).map(row).collect(), total: rows.len() }
}
