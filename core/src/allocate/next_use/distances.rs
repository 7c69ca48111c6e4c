//! How far each live value is from its next read, along the shortest path.
//!
//! Leaving a loop counts for more than any number of statements (Braun and Hack, 2009), or a value
//! read just after a loop would look as urgent as one read on every turn.

use std::collections::VecDeque;

use crate::allocate::code::{Operation, Value};
use crate::allocate::rounds::Problem;
use crate::allocate::steps::Distance;

pub(super) struct Distances<'a> {
    problem: &'a Problem<'a>,
    /// In step with each statement's live-in set.
    before: Vec<Vec<Option<Distance>>>,
}

impl<'a> Distances<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let Problem { code, liveness, .. } = problem;
        let before =
            (0..code.statements.len()).map(|index| vec![None; liveness.live_in(index).len()]).collect();
        let mut distances = Self { problem, before };
        let mut pending = VecDeque::new();
        for (index, statement) in code.statements.iter().enumerate() {
            statement
                .operation
                .for_each_read(&mut |value| pending.push_back((index, value, Distance::default())));
        }
        while let Some((index, value, distance)) = pending.pop_front() {
            let Ok(position) = liveness.live_in(index).binary_search(&value) else { continue };
            let known = &mut distances.before[index][position];
            if known.is_some_and(|known| known <= distance) {
                continue;
            }
            *known = Some(distance);
            for &previous in liveness.flow.predecessors(index) {
                if !code.statements[previous].operation.writes(value) {
                    pending.push_back((previous, value, distances.across(previous, index, distance)));
                }
            }
        }
        distances
    }

    /// From just before a statement; `None` if the value is dead there.
    pub fn before(&self, statement: usize, value: Value) -> Option<Distance> {
        self.before[statement][self.problem.liveness.live_in(statement).binary_search(&value).ok()?]
    }

    pub fn after(&self, statement: usize, value: Value) -> Option<Distance> {
        let successors = self.problem.liveness.flow.successors(statement);
        successors.filter_map(|next| Some(self.across(statement, next, self.before(next, value)?))).min()
    }

    fn across(&self, from: usize, to: usize, distance: Distance) -> Distance {
        let is_label = matches!(self.problem.code.statements[from].operation, Operation::Label(_));
        Distance {
            loop_exits: distance.loop_exits + self.problem.nest.exits(from, to),
            statements: distance.statements + u32::from(!is_label),
        }
    }
}
