//! Which way a branch goes: as MIR says, or else as the shape of the code suggests.

use super::frequency::GUESSED_TRIPS;
use crate::report::Analysis;

pub(super) struct Branches<'a> {
    analysis: &'a Analysis<'a>,
}

impl<'a> Branches<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        Self { analysis }
    }

    /// Whether the input gives those of a loop's first block.
    pub fn has_probabilities(&self, index: usize) -> bool {
        self.given(self.analysis.loops.loops[index].header).is_some()
    }

    /// Of each successor. `leaving` is how likely the block is to leave its loop, if the code says, and
    /// `exits` how many blocks can.
    pub fn probabilities(&self, block: usize, leaving: Option<f64>, exits: f64) -> Vec<(usize, f64)> {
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
            *weight *= match leaving.filter(|_| inside > 0.0 && outside > 0.0) {
                Some(leaving) if stays(*to) => (1.0 - leaving) / inside,
                Some(leaving) => leaving / outside,
                None => 1.0 / (inside + outside),
            };
        }
        edges
    }

    fn given(&self, block: usize) -> Option<Vec<(usize, f64)>> {
        let function = self.analysis.function;
        let listed = function.blocks()[block].successors.iter().flatten();
        let given: Vec<_> = listed
            .map(|to| Some((function.position(to.block)?, f64::from(to.weight?))))
            .collect::<Option<_>>()?;
        given.iter().any(|&(_, weight)| weight > 0.0).then_some(given)
    }

    fn guessed(&self, block: usize) -> Vec<(usize, f64)> {
        self.analysis.code.graph.successors[block].iter().map(|&to| (to, 1.0)).collect()
    }
}
