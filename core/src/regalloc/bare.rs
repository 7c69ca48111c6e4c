//! An exercise with no program: an interference graph, or a list of intervals.

use super::code::{SOME_SLOT, copy_operands};
use super::rounds::{AllocatorInput, Assign, Attempt, Round};
use super::steps::{Recorder, StepEvent};
use super::{
    Interference, Interval, Liveness, Offers, OperandConstraint, SourcePoint, SpillCost, StatementKind,
    StatementOperand, StatementOperands, Term, VariableId, WorkingCode, WorkingStatement, constraints,
};
use crate::Result;

/// Its values are the variables of a function that does nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BareProblem {
    /// Each with the line that states it.
    pub edges: Vec<(VariableId, VariableId, u32)>,
    pub moves: Vec<(VariableId, VariableId, u32)>,
    /// By value: what spilling it costs.
    pub spill_costs: Vec<u64>,
    /// By value: its first and last point. Empty for a graph.
    pub spans: Vec<(u32, u32)>,
}

impl BareProblem {
    pub(super) fn graph(&self, nodes: usize) -> Interference {
        let mut graph = Interference::without_edges(nodes);
        self.edges.iter().for_each(|&(one, other, _)| graph.join(one, other));
        graph
    }

    pub(super) fn costs(&self) -> Vec<SpillCost> {
        let cost = |(&cost, value)| SpillCost { value: VariableId(value), cost, futile: false };
        self.spill_costs.iter().zip(0..).map(cost).collect()
    }

    /// Each point is a statement, so intervals that meet at one overlap.
    pub(super) fn intervals(&self) -> Vec<Interval> {
        let points = self.points();
        let position = |point| 2 * points.partition_point(|&other| other < point);
        let interval = |(&(first, last), value)| Interval {
            value: VariableId(value),
            start: position(first),
            end: position(last) + 1,
        };
        let mut intervals: Vec<Interval> = self.spans.iter().zip(0..).map(interval).collect();
        intervals.sort_by_key(|interval| interval.start);
        intervals
    }

    fn points(&self) -> Vec<u32> {
        let mut points: Vec<u32> = self.spans.iter().flat_map(|&(first, last)| [first, last]).collect();
        points.sort_unstable();
        points.dedup();
        points
    }

    /// What the allocators and pictures look at: a statement for each point and a copy for each move.
    pub(super) fn scaffold(&self, code: &WorkingCode, offers: &Offers) -> WorkingCode {
        let mut code = constraints::pinned(code, offers).without_statements();
        let statement =
            |kind, operands, line| WorkingStatement { kind, operands, line, origin: SourcePoint::With(0) };
        for point in self.points() {
            code.statements.push(statement(StatementKind::Plain, StatementOperands::new(), point));
        }
        for &(to, from, line) in &self.moves {
            code.statements.push(statement(StatementKind::Copy, copy_operands(to, Term::Value(from)), line));
        }
        let writes =
            code.values().map(|value| StatementOperand::Write(value, OperandConstraint::Anywhere)).collect();
        let line = code.statements.last().map_or(1, |last| last.line);
        if self.moves.is_empty() {
            code.statements.pop();
        }
        code.statements.push(statement(StatementKind::Return, writes, line));
        code
    }

    /// One round, since there is no code to rewrite.
    pub(super) fn allocate(
        &self,
        input: &AllocatorInput,
        assign: Assign,
        recorder: &mut Recorder,
    ) -> Result<(Vec<Round>, WorkingCode)> {
        let code = self.scaffold(input.code, input.offers);
        let liveness = Liveness::new(&code);
        constraints::check_precolored(&code, &liveness, input.offers)?;
        input.start_round(0, &code, &[], recorder);
        let mut attempt = Attempt::new(&code, &liveness, input.offers, &mut recorder.clone());
        attempt.bare = Some(self);
        attempt.spilled.clear();
        // The scaffold's own liveness means nothing.
        for value in code.values().filter(|&value| code.variable(value).home.is_none()) {
            attempt.allowed[value] = input.offers.allowed(code.variable(value).class, false);
        }
        for &(one, other, _) in &self.edges {
            for (node, neighbor) in [(one, other), (other, one)] {
                attempt.allowed[node] &=
                    !code.variable(neighbor).register().map_or(0, |register| 1 << register.index);
            }
        }
        for value in code.values() {
            if !attempt.competes(value) && !attempt.is_pinned(value) {
                recorder.record(&code, None, StepEvent::Cornered { value: code.name(value) });
                attempt.spilled.push(value);
            }
        }
        let round = assign(input, &mut attempt, recorder);
        let mut done = input.code.clone();
        attempt.settle(&mut done);
        done.variables.iter_mut().for_each(|variable| variable.home = variable.home.or(Some(SOME_SLOT)));
        if !self.spans.is_empty() {
            recorder.steps.iter_mut().for_each(|step| step.line = None);
        }
        Ok((vec![Round { code, ..round }], done))
    }
}
