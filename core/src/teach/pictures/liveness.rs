//! Liveness as a course solves it: the equations, applied to every statement until nothing changes.

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use crate::regalloc::{AnalysedFunction, StatementKind, VariableSet};
use crate::teach::CompiledProgram;
use crate::{Error, Result};

/// A longer function is not drawn.
pub const MAX_SOLVED_STATEMENTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LivenessPicture {
    /// Zero before the first. The last one changes nothing.
    pub iteration: usize,
    pub iterations: usize,
    pub is_forward: bool,
    /// In the order of the text, without the header and the labels.
    pub rows: Vec<LivenessRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LivenessRow {
    pub line: u32,
    pub text: String,
    /// If it starts a block, the block's labels.
    pub labels: Option<Vec<ArcStr>>,
    pub falls_through: bool,
    /// The row that it can jump to.
    pub target: Option<usize>,
    pub uses: Vec<ArcStr>,
    pub defines: Vec<ArcStr>,
    /// In, then out. Each name with whether this iteration added it.
    pub live: [Vec<(ArcStr, bool)>; 2],
}

/// The equations of one statement.
struct Equations {
    uses: VariableSet,
    defines: VariableSet,
    successors: Vec<usize>,
}

/// By row: in, then out.
type Solution = Vec<[VariableSet; 2]>;

impl CompiledProgram {
    /// The sets after an iteration, or after the last. `is_forward`: each visits the statements from first to last.
    pub fn solve_liveness(
        &self,
        function: usize,
        iteration: usize,
        is_forward: bool,
    ) -> Result<LivenessPicture> {
        let AnalysedFunction { code, liveness, .. } = &self.analyses[function];
        let is_row = |&index: &usize| {
            !matches!(code.statements[index].kind, StatementKind::Entry | StatementKind::Label(_))
        };
        let statements: Vec<usize> = (0..code.statements.len()).filter(is_row).collect();
        if statements.len() > MAX_SOLVED_STATEMENTS {
            let message = format!("the iterations are drawn for at most {MAX_SOLVED_STATEMENTS} statements");
            return Err(Error::limit(0, message));
        }
        let row_of = |statement: usize| statements.partition_point(|&index| index < statement);
        let equations = |&index: &usize| Equations {
            uses: code.statements[index].reads().collect(),
            defines: code.statements[index].writes().collect(),
            successors: liveness.flow.successors(index).map(row_of).collect(),
        };
        let equations: Vec<Equations> = statements.iter().map(equations).collect();
        let history = solve(&equations, is_forward);
        let iteration = iteration.min(history.len() - 1);
        let (now, before) = (&history[iteration], &history[iteration.saturating_sub(1)]);

        let names = |values: &VariableSet| values.iter().map(|value| code.name(value).text).collect();
        let mut rows = Vec::new();
        for (row, &index) in statements.iter().enumerate() {
            let (statement, previous) =
                (&code.statements[index], if row == 0 { 0 } else { statements[row - 1] });
            let labels = code.statements[previous..index].iter().filter_map(|skipped| match skipped.kind {
                StatementKind::Label(label) => Some(code.labels[label.index()].clone()),
                _ => None,
            });
            let starts_block = row == 0 || liveness.flow.block_of(previous) != liveness.flow.block_of(index);
            let live = |side: usize| {
                now[row][side]
                    .iter()
                    .map(|value| (code.name(value).text, !before[row][side].contains(value)))
                    .collect()
            };
            rows.push(LivenessRow {
                line: statement.line,
                text: self.program.spell(function, code, statement),
                labels: starts_block.then(|| labels.collect()),
                falls_through: statement.kind.falls_through(),
                target: liveness.flow.target(index).map(row_of),
                uses: names(&equations[row].uses),
                defines: names(&equations[row].defines),
                live: [live(0), live(1)],
            });
        }
        Ok(LivenessPicture { iteration, iterations: history.len() - 1, is_forward, rows })
    }
}

/// The empty sets, then those after each iteration. Going forward, a statement's `in` is worked out before its `out`.
fn solve(equations: &[Equations], is_forward: bool) -> Vec<Solution> {
    let mut sets: Solution = vec![Default::default(); equations.len()];
    let mut history = vec![sets.clone()];
    let update_in = |sets: &mut Solution, row: usize| {
        let [live_in, live_out] = &mut sets[row];
        live_in.insert_all(&live_out.without(&equations[row].defines))
            | live_in.insert_all(&equations[row].uses)
    };
    loop {
        let mut changed = false;
        for visit in 0..equations.len() {
            let row = if is_forward { visit } else { equations.len() - 1 - visit };
            if is_forward {
                changed |= update_in(&mut sets, row);
            }
            for &next in &equations[row].successors {
                let wanted = sets[next][0].clone();
                changed |= sets[row][1].insert_all(&wanted);
            }
            if !is_forward {
                changed |= update_in(&mut sets, row);
            }
        }
        history.push(sets.clone());
        if !changed {
            return history;
        }
    }
}

impl LivenessPicture {
    pub fn sentence(&self) -> String {
        let sets = self.rows.iter().flat_map(|row| &row.live);
        let grown = sets.filter(|set| set.iter().any(|&(_, is_new)| is_new)).count();
        let order = if self.is_forward { "first to last" } else { "last to first" };
        match (self.iteration, grown) {
            (0, _) => "Every set starts empty.".to_owned(),
            (number, 0) => format!("Iteration {number} changes nothing, so these sets are the solution."),
            (number, 1) => format!("Iteration {number} visits the statements from {order}, and 1 set grows."),
            (number, _) => {
                format!("Iteration {number} visits the statements from {order}, and {grown} sets grow.")
            }
        }
    }
}
