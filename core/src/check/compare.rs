//! Deciding whether two different terms still agree, and if not, on which path.
//!
//! They agree if on every path the before value is undefined or the after value equals it. The
//! search takes both terms apart in step and assumes the pairs it has met, which is induction
//! over the loops.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::join::Phi;
use super::lanes::lanes_of;
use super::value::{Node, Value, Values};

/// A predecessor and the block it leads to.
pub type Edge = (usize, usize);

/// The innermost values that differ, and the edges that lead from there to the comparison.
pub struct Difference {
    pub expected: Value,
    pub found: Value,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub struct Comparer {
    agreed: FxHashSet<(Value, Value)>,
}

type Goal = (Value, Value, Option<Edge>);

impl Comparer {
    pub fn difference(
        &mut self,
        values: &mut Values,
        phis: &[Phi],
        expected: Value,
        found: Value,
    ) -> Option<Difference> {
        let mut met = FxHashSet::default();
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
            let Some(goals) = subgoals(values, phis, expected, found) else {
                let steps = std::iter::successors(trail.last(), |&&(_, parent)| trail.get(parent));
                let edges = steps.filter_map(|&(edge, _)| edge).collect();
                return Some(Difference { expected, found, edges });
            };
            queue.extend(goals.into_iter().map(|goal| (goal, trail.len() - 1)));
        }
        self.agreed.extend(met);
        None
    }
}

/// Whether the before function may not rely on this value.
fn is_arbitrary(values: &Values, value: Value) -> bool {
    matches!(values.node(value), Node::Undefined | Node::Clobbered(_))
}

/// The pairs that must agree for these two to, or `None` if they plainly differ.
fn subgoals(values: &mut Values, phis: &[Phi], expected: Value, found: Value) -> Option<Vec<Goal>> {
    use Node::{Apply, Either, Lane, Lanes, Offset, Select};
    let pairs = match (values.node(expected), values.node(found)) {
        (Lanes(..), _) | (_, Lanes(..)) => {
            let written = lanes_of(values.written_lanes(expected) | values.written_lanes(found));
            let mut pairs = vec![(values.rest(expected), values.rest(found))];
            pairs.extend(written.map(|lane| (values.lane(expected, lane), values.lane(found, lane))));
            pairs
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
fn edge_by_edge(values: &Values, phis: &[Phi], expected: Value, found: Value) -> Option<Vec<Goal>> {
    let latest = values.rank(expected).max(values.rank(found));
    let expand = |value| match values.node(value) {
        _ if values.rank(value) < latest => Some(None),
        Node::Phi(index) => Some(phis.get(index as usize)),
        _ => None,
    };
    let (a, b) = (expand(expected)?, expand(found)?);
    let phi = a.or(b)?;
    let on_edge =
        |phi: Option<&Phi>, value, at: usize| phi.map_or(Some(value), |phi| Some(phi.incoming.get(at)?.1));
    let goal = |(at, &(from, _)): (usize, &(Option<usize>, Value))| {
        Some((on_edge(a, expected, at)?, on_edge(b, found, at)?, from.map(|from| (from, phi.block))))
    };
    phi.incoming.iter().enumerate().map(goal).collect()
}
