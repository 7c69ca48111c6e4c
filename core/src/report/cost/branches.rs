//! Which way a branch goes: as MIR says, or else as the shape of the code suggests.

use super::frequency::{GUESSED_TRIPS, WeightedEdges};
use crate::listing::CounterRelation;
use crate::report::Analysis;

/// Each multiplies the weight of an edge that it applies to. This one is for an edge that gives up, as after an error.
const GIVING_UP: f64 = 1.0 / GUESSED_TRIPS;
const INTO_A_LOOP: f64 = 3.0;
const WHEN_EQUAL: f64 = 0.4;

pub(super) struct Branches<'a> {
    analysis: &'a Analysis<'a>,
    /// Whether the input gives probabilities.
    pub are_given: bool,
    /// By block, whether it is in a loop or on the way to one.
    leads_to_loop: Vec<bool>,
}

impl<'a> Branches<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let graph = &analysis.code.graph;
        let mut leads_to_loop = vec![false; graph.successors.len()];
        for &block in graph.reverse_postorder.iter().rev() {
            leads_to_loop[block] = analysis.loops.innermost(block).is_some()
                || graph.successors[block].iter().any(|&to| leads_to_loop[to]);
        }
        let mut listed =
            analysis.function.blocks().iter().flat_map(|block| block.successors.iter().flatten());
        Self { analysis, are_given: listed.any(|to| to.weight.is_some()), leads_to_loop }
    }

    /// Of each successor. `leaving` is how likely the block is to leave its loop, if the code says, and
    /// `exits` how many blocks can.
    pub fn probabilities(&self, block: usize, leaving: Option<f64>, exits: f64) -> WeightedEdges {
        let loops = &self.analysis.loops;
        let stays = |to: usize| loops.innermost(block).is_none_or(|own| loops.holds(own, to));
        let (mut edges, leaving) = match self.given(block) {
            Some(given) if leaving.is_none() => (given, None),
            _ => (self.guessed(block), leaving.or(Some(1.0 / (GUESSED_TRIPS * exits.max(1.0))))),
        };
        let total = |staying: bool| {
            edges.iter().filter(|&&(to, _)| stays(to) == staying).map(|(_, weight)| weight).sum::<f64>()
        };
        let (inside, outside) = (total(true), total(false));
        for (to, weight) in &mut edges {
            let leaving = if inside > 0.0 && outside > 0.0 { leaving } else { None };
            *weight *= match leaving {
                Some(leaving) if stays(*to) => (1.0 - leaving) / inside,
                Some(leaving) => leaving / outside,
                None => 1.0 / (inside + outside),
            };
        }
        edges
    }

    /// Of a loop's ways out, makes those rare that also leave `outer`, the loop around it.
    pub fn weigh_exits(&self, exits: &mut WeightedEdges, outer: Option<usize>) {
        if let Some(outer) = outer
            && !self.are_given
        {
            for (to, probability) in exits.iter_mut() {
                if !self.analysis.loops.holds(outer, *to) {
                    *probability *= GIVING_UP;
                }
            }
        }
        let total: f64 = exits.iter().map(|(_, probability)| probability).sum();
        for (_, probability) in exits {
            *probability /= total.max(f64::MIN_POSITIVE);
        }
    }

    fn given(&self, block: usize) -> Option<WeightedEdges> {
        let function = self.analysis.function;
        let listed = function.blocks()[block].successors.iter().flatten();
        let given: Vec<_> = listed
            .map(|to| Some((function.position(to.block)?, f64::from(to.weight?))))
            .collect::<Option<_>>()?;
        given.iter().any(|&(_, weight)| weight > 0.0).then_some(given)
    }

    fn guessed(&self, block: usize) -> WeightedEdges {
        let Analysis { code, loops, .. } = self.analysis;
        let own = loops.innermost(block);
        let starts_loop = |to: usize| loops.is_entry(to) && loops.depth(to) > loops.depth(block);
        let when_equal = self.successor_when_equal(block);
        let mut edges = Vec::new();
        for &to in &code.graph.successors[block] {
            let mut weight = 1.0;
            if own.is_none() && !self.leads_to_loop[to] {
                weight *= GIVING_UP;
            }
            if starts_loop(to) || matches!(code.graph.successors[to][..], [next] if starts_loop(next)) {
                weight *= INTO_A_LOOP;
            }
            if when_equal == Some(to) {
                weight *= WHEN_EQUAL;
            }
            edges.push((to, weight));
        }
        edges
    }

    /// Where a block that ends in a test of equality goes if that holds.
    fn successor_when_equal(&self, block: usize) -> Option<usize> {
        let code = &self.analysis.code;
        let [first, second] = code.graph.successors[block][..] else { return None };
        let mut last =
            code.blocks[block].clone().rev().map(|position| self.analysis.operation(position).branch);
        let ((_, test), taken, other) = match last.next()? {
            Some(branch) if first == block + 1 => (branch, second, first),
            Some(branch) => (branch, first, second),
            // A jump follows the branch. A listing has their targets in that order.
            None if self.analysis.dialect.is_some() => (last.next()??, first, second),
            None => return None,
        };
        match test.relation? {
            CounterRelation::Equal => Some(taken),
            CounterRelation::NotEqual => Some(other),
            CounterRelation::Less | CounterRelation::LessOrEqual => None,
        }
    }
}
