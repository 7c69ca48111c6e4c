//! What spilling each value would cost, and which are the cheapest to spill.

use super::rounds::{AllocatorInput, Attempt};
use super::steps::{Candidate, Score};
use super::{VariableId, WorkingCode};

/// How many of the cheapest values a choice lists.
const CANDIDATES: usize = 10;

/// What spilling a value is expected to cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpillCost {
    pub value: VariableId,
    /// Stores and reloads, each weighted by ten to the power of its loop depth.
    pub cost: u64,
    /// The value never outlives a statement that did not write it, so spilling frees nothing.
    pub futile: bool,
}

/// Orders spill candidates: by cost for each neighbour, with the futile ones last.
type Rank = (bool, u64, VariableId);

impl SpillCost {
    pub fn rank(&self, degree: usize) -> Rank {
        (self.futile, self.scaled().checked_div(degree as u64).unwrap_or(u64::MAX), self.value)
    }

    pub fn score(self, degree: usize) -> Score {
        Score::Cost { cost: self.cost, degree, futile: self.futile }
    }

    /// Whether it ranks ahead of an earlier value, found without dividing.
    fn beats(&self, degree: usize, (futile, share, _): Rank) -> bool {
        (self.futile, self.scaled()) < (futile, share.saturating_mul(degree as u64))
    }

    fn scaled(&self) -> u64 {
        self.cost << 20
    }
}

/// By value.
pub(super) fn spill_costs(input: &AllocatorInput, attempt: &Attempt) -> Vec<SpillCost> {
    if let Some(bare) = attempt.bare {
        return bare.costs();
    }
    let outlived = attempt.code.values().zip(attempt.liveness.first_outlived(attempt.code, |_| true));
    let mut costs: Vec<SpillCost> =
        outlived.map(|(value, outlived)| SpillCost { value, cost: 0, futile: outlived.is_none() }).collect();
    for statement in &attempt.code.statements {
        let weight = input.nest.weight(statement.origin.statement());
        for value in statement.distinct_reads() {
            costs[value].cost += weight;
        }
        for value in statement.writes() {
            if input.constant(value).is_none() {
                costs[value].cost += weight;
            }
        }
    }
    costs
}

/// The best few of some nodes, each given with its degree, in order of their ids.
pub(super) fn cheapest(
    code: &WorkingCode,
    nodes: impl Iterator<Item = (SpillCost, usize)>,
    score: impl Fn(SpillCost, usize) -> Score,
) -> Vec<Candidate> {
    let mut best: Vec<(Rank, SpillCost, usize)> = Vec::with_capacity(CANDIDATES + 1);
    for (cost, degree) in nodes {
        if best.get(CANDIDATES - 1).is_none_or(|last| cost.beats(degree, last.0)) {
            let rank = cost.rank(degree);
            best.insert(best.partition_point(|other| other.0 < rank), (rank, cost, degree));
            best.truncate(CANDIDATES);
        }
    }
    let candidate = |(_, cost, degree): (Rank, SpillCost, usize)| Candidate {
        value: code.name(cost.value),
        score: score(cost, degree),
    };
    best.into_iter().map(candidate).collect()
}
