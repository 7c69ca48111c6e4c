//! Deciding whether two different terms still agree, and if not, on which path.
//!
//! They agree if on every path the before value is undefined or the after value equals it. The
//! search takes both terms apart in step and assumes the pairs it has met, which is induction
//! over the loops.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::join::MergedValue;
use super::lanes::lanes_of;
use super::op::TermOperator;
use super::value::{SymbolicValue, TermNode, TermTable};

/// A predecessor and the block it leads to.
pub type Edge = (usize, usize);

/// The innermost values that differ, and the edges that lead from there to the comparison.
pub struct Difference {
    pub expected: SymbolicValue,
    pub found: SymbolicValue,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub struct Comparer {
    agreed: FxHashSet<(SymbolicValue, SymbolicValue)>,
}

/// How deep in a term a phi is looked for.
const MAX_DEPTH: u8 = 4;
/// Round a loop, replacing phis can make new terms for ever.
const MAX_NEW_TERMS: usize = 20_000;

type Goal = (SymbolicValue, SymbolicValue, Option<Edge>);

impl Comparer {
    pub fn difference(
        &mut self,
        values: &mut TermTable,
        phis: &[MergedValue],
        expected: SymbolicValue,
        found: SymbolicValue,
    ) -> Option<Difference> {
        let (mut met, limit) = (FxHashSet::default(), values.count() + MAX_NEW_TERMS);
        let mut trail: Vec<(Option<Edge>, usize)> = Vec::new();
        let mut queue = VecDeque::from([((expected, found, None), usize::MAX)]);
        while let Some(((expected, found, edge), parent)) = queue.pop_front() {
            let pair = (expected, found);
            if expected == found
                || is_arbitrary(values, expected)
                || self.agreed.contains(&pair)
                || !met.insert(pair)
                || values.are_same_bits(expected, found)
            {
                continue;
            }
            trail.push((edge, parent));
            let goals = subgoals(values, phis, expected, found);
            let (Some(goals), true) = (goals, values.count() < limit) else {
                let steps = std::iter::successors(trail.last(), |&&(_, parent)| trail.get(parent));
                let mut edges = edges_to_definition(values, phis, expected);
                edges.extend(steps.filter_map(|&(edge, _)| edge));
                return Some(Difference { expected, found, edges });
            };
            queue.extend(goals.into_iter().map(|goal| (goal, trail.len() - 1)));
        }
        self.agreed.extend(met);
        None
    }
}

/// Whether the before function may not rely on this value.
fn is_arbitrary(values: &TermTable, value: SymbolicValue) -> bool {
    match values.node(value) {
        TermNode::Apply(
            TermOperator::Low(_)
            | TermOperator::HighHalf
            | TermOperator::SecondByte
            | TermOperator::FromFlags,
            whole,
            _,
        ) => is_arbitrary(values, whole),
        TermNode::Offset(rest, _) => is_arbitrary(values, rest),
        node => matches!(node, TermNode::Undefined | TermNode::Clobbered(_)),
    }
}

/// The low bytes that were written into a register that held nothing, and how many they are.
fn only_low_bytes(values: &TermTable, value: SymbolicValue) -> Option<(u8, SymbolicValue)> {
    match values.node(value) {
        TermNode::Apply(TermOperator::Low(_), whole, _) => only_low_bytes(values, whole),
        TermNode::Apply(TermOperator::Replace { first: 0, bytes }, old, new) if is_arbitrary(values, old) => {
            Some((bytes, new))
        }
        _ => None,
    }
}

/// Edges along which a merged value is one that the before function may rely on.
fn edges_to_definition(values: &TermTable, phis: &[MergedValue], value: SymbolicValue) -> Vec<Edge> {
    let mut met = FxHashSet::default();
    let mut queue = VecDeque::from([(value, Vec::new())]);
    while let Some((value, edges)) = queue.pop_front() {
        match values.node(value) {
            _ if is_arbitrary(values, value) || !met.insert(value) => {}
            TermNode::Phi(index) => {
                let phi = &phis[index as usize];
                let earlier =
                    |from: Option<usize>| from.map(|from| (from, phi.block)).into_iter().chain(edges.clone());
                queue.extend(phi.incoming.iter().map(|&(from, value)| (value, earlier(from).collect())));
            }
            _ => return edges,
        }
    }
    Vec::new()
}

/// The pairs that must agree for these two to, or `None` if they plainly differ.
fn subgoals(
    values: &mut TermTable,
    phis: &[MergedValue],
    expected: SymbolicValue,
    found: SymbolicValue,
) -> Option<Vec<Goal>> {
    use TermNode::{Apply, Either, Lane, Lanes, Offset, Select};
    let pairs = match (values.node(expected), values.node(found)) {
        (Lanes(..), _) | (_, Lanes(..)) => {
            let written = lanes_of(values.written_lanes(expected) | values.written_lanes(found));
            let mut pairs = vec![(values.rest(expected), values.rest(found))];
            pairs.extend(written.map(|lane| (values.lane(expected, lane), values.lane(found, lane))));
            pairs
        }
        _ if let Some((bytes, part)) = only_low_bytes(values, expected) => {
            vec![(part, values.unary(TermOperator::Low(bytes), found))]
        }
        (Apply(TermOperator::Loose(bytes), value, _), _) => {
            vec![(
                values.unary(TermOperator::Low(bytes), value),
                values.unary(TermOperator::Low(bytes), found),
            )]
        }
        (Apply(TermOperator::Low(bytes), loose, _), _)
            if matches!(values.node(loose), Apply(TermOperator::Loose(_), ..))
                && values.unary(TermOperator::Low(bytes), found) == found =>
        {
            vec![(loose, found)]
        }
        // Two merged values may differ in the bits that are cut off.
        (Apply(TermOperator::Low(_), a, _), Apply(TermOperator::Low(_), c, _))
            if [a, c].iter().any(|&it| matches!(values.node(it), TermNode::Phi(_)))
                && let Some(goals) = edge_by_edge(values, phis, expected, found) =>
        {
            return Some(goals);
        }
        (Select(mask, a, b), Select(other, c, d)) => vec![(mask, other), (a, c), (b, d)],
        (Either(a, b), Either(c, d)) => vec![(a, c), (b, d)],
        (Select(_, a, b) | Either(a, b), _) => vec![(a, found), (b, found)],
        (_, Select(_, c, d) | Either(c, d)) => vec![(expected, c), (expected, d)],
        (Offset(a, by), Offset(c, same)) if by == same => vec![(a, c)],
        (_, Offset(c, by)) if matches!(values.node(c), Select(..) | Either(..)) => {
            vec![(values.offset(expected, by.wrapping_neg()), c)]
        }
        (Lane(a, lane), Lane(c, same)) if lane == same => vec![(a, c)],
        (Apply(operator, a, b), Apply(same, c, d)) if operator == same => {
            if operator.commutes() && (a == d || b == c) {
                vec![(a, d), (b, c)]
            } else {
                vec![(a, c), (b, d)]
            }
        }
        _ => return edge_by_edge(values, phis, expected, found),
    };
    Some(pairs.into_iter().map(|(a, b)| (a, b, None)).collect())
}

/// Splits on the edges into the latest block on which either value depends.
fn edge_by_edge(
    values: &mut TermTable,
    phis: &[MergedValue],
    expected: SymbolicValue,
    found: SymbolicValue,
) -> Option<Vec<Goal>> {
    let rank = values.rank(expected).max(values.rank(found));
    let phi = [expected, found].into_iter().find_map(|value| latest_phi(values, phis, value, rank))?;
    let goal = |(edge, &(from, _)): (usize, &(Option<usize>, SymbolicValue))| {
        let [a, b] = [expected, found].map(|value| on_edge(values, phis, value, (rank, edge), MAX_DEPTH));
        Some((a?, b?, from.map(|from| (from, phi.block))))
    };
    phi.incoming.iter().enumerate().map(goal).collect()
}

fn latest_phi<'a>(
    values: &TermTable,
    phis: &'a [MergedValue],
    mut value: SymbolicValue,
    rank: u32,
) -> Option<&'a MergedValue> {
    while values.rank(value) == rank {
        value = match values.node(value) {
            TermNode::Phi(index) => return phis.get(index as usize),
            TermNode::Apply(_, a, b) if values.rank(a) < rank => b,
            TermNode::Apply(_, a, _) | TermNode::Offset(a, _) | TermNode::Lane(a, _) => a,
            _ => break,
        };
    }
    None
}

/// A term with each phi of one rank replaced by its value on one edge.
fn on_edge(
    values: &mut TermTable,
    phis: &[MergedValue],
    value: SymbolicValue,
    at: (u32, usize),
    depth: u8,
) -> Option<SymbolicValue> {
    if values.rank(value) < at.0 {
        return Some(value);
    }
    let (node, depth) = (values.node(value), depth.checked_sub(1)?);
    let mut part = |value| on_edge(values, phis, value, at, depth);
    match node {
        TermNode::Phi(index) => Some(phis.get(index as usize)?.incoming.get(at.1)?.1),
        TermNode::Offset(a, by) => part(a).map(|a| values.offset(a, by)),
        TermNode::Lane(a, lane) => part(a).map(|a| values.lane(a, lane)),
        TermNode::Apply(operator, a, b) => part(a).zip(part(b)).map(|(a, b)| values.apply(operator, a, b)),
        _ => None,
    }
}
