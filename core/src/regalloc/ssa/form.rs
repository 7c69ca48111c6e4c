//! Puts a function into static single assignment form, after Cytron and others (1991).
//!
//! A φ-function goes where two assignments of a live variable meet. It is kept as what it means: a parallel
//! copy on each edge into its block. A variable in a slot keeps its name, as all its versions share that slot.

use crate::flow::{Dominators, Graph};
use crate::regalloc::code::copy_operands;
use crate::regalloc::{
    Liveness, SourcePoint, StatementKind, StatementOperands, Term, Variable, VariableId, VariableSet,
    WorkingCode, WorkingStatement,
};

#[derive(Clone, Debug)]
pub(crate) struct Phi {
    /// The statement of the SSA code that labels its block.
    pub label: usize,
    pub result: VariableId,
    /// One for each edge into the block.
    pub arguments: Vec<VariableId>,
}

pub(super) struct SsaForm {
    pub code: WorkingCode,
    /// By value, the variable that it is a version of.
    pub originals: Vec<VariableId>,
    /// In the order of their labels.
    pub phis: Vec<Phi>,
}

/// Variables, in order, each with a version of it.
type Versions = Vec<(VariableId, VariableId)>;

pub(super) fn block_graph(liveness: &Liveness) -> Graph {
    let flow = &liveness.flow;
    let successors = flow
        .blocks
        .iter()
        .map(|block| flow.successors(block.end - 1).rev().map(|next| flow.block_of(next)).collect());
    Graph::from_successors(successors.collect())
}

impl SsaForm {
    pub fn new(code: &WorkingCode, liveness: &Liveness) -> Self {
        let (flow, graph) = (&liveness.flow, block_graph(liveness));
        let dominators = Dominators::compute(&graph);
        let mut writers = vec![Vec::new(); code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            statement.writes().for_each(|value| writers[value].push(flow.block_of(index)));
        }
        let renamed = code.set_of(&|value| writers[value].len() > 1 && !code.in_slot(value));
        let meetings = meetings(liveness, &graph, &dominators, &renamed, writers);

        // Versions are numbered in the order of the text.
        let mut form =
            Self { code: code.without_statements(), originals: code.values().collect(), phis: Vec::new() };
        let (mut statements, mut counts) = (code.statements.clone(), vec![0; code.variables.len()]);
        let mut results: Vec<Versions> = Vec::new();
        for (block, variables) in flow.blocks.iter().zip(meetings) {
            results.push(
                variables.into_iter().map(|value| (value, form.add_version(value, &mut counts))).collect(),
            );
            for statement in &mut statements[block.clone()] {
                statement.map_writes(|value| {
                    if renamed.contains(value) { form.add_version(value, &mut counts) } else { value }
                });
            }
        }

        // A read sees the last version in its block, or else the one at the end of the block's dominator.
        let mut dominated = vec![Vec::new(); flow.blocks.len()];
        for &block in &graph.reverse_postorder {
            if let Some(above) = dominators.immediate(block) {
                dominated[above].push(block);
            }
        }
        let (mut current, mut replaced): (Vec<VariableId>, Versions) = (code.values().collect(), Vec::new());
        // By block, the versions that it hands to φ-functions.
        let mut at_end: Vec<Versions> = vec![Vec::new(); flow.blocks.len()];
        // Each block with how long `replaced` was at the end of its dominator.
        let mut pending = vec![(0, 0)];
        while let Some((block, inherited)) = pending.pop() {
            replaced.drain(inherited..).rev().for_each(|(value, version)| current[value] = version);
            let mut define = |current: &mut Vec<VariableId>, version: VariableId| {
                let value = form.originals[version];
                replaced.push((value, current[value]));
                current[value] = version;
            };
            results[block].iter().for_each(|&(_, version)| define(&mut current, version));
            for statement in &mut statements[flow.blocks[block].clone()] {
                statement.map_reads(|value| Term::Value(current[value]));
                statement.writes().for_each(|version| define(&mut current, version));
            }
            let wanted = graph.successors[block].iter().flat_map(|&next| &results[next]);
            at_end[block] = wanted.map(|&(value, _)| (value, current[value])).collect();
            at_end[block].sort_unstable();
            pending.extend(dominated[block].iter().map(|&below| (below, replaced.len())));
        }
        form.lay_out(statements, liveness, &results, &at_end);
        form
    }

    fn add_version(&mut self, value: VariableId, counts: &mut [u32]) -> VariableId {
        counts[value.index()] += 1;
        let subscript = |digit: char| char::from_u32('₀' as u32 + digit.to_digit(10)?);
        let number: String = counts[value.index()].to_string().chars().filter_map(subscript).collect();
        let variable = self.code.variable(value).clone();
        self.originals.push(value);
        self.code.add_variable(Variable { name: format!("{}{number}", variable.name).into(), ..variable })
    }

    /// Writes the statements with the copies on their edges. Those of a taken branch get a block of their own.
    fn lay_out(
        &mut self,
        statements: Vec<WorkingStatement>,
        liveness: &Liveness,
        results: &[Versions],
        at_end: &[Versions],
    ) {
        let flow = &liveness.flow;
        let argument =
            |from: usize, value| at_end[from][at_end[from].partition_point(|&(other, _)| other < value)].1;
        let mut detours = Vec::new();
        for (index, mut statement) in statements.into_iter().enumerate() {
            let (block, line, source) = (flow.block_of(index), statement.line, statement.origin.statement());
            let added = |kind, operands, origin| WorkingStatement { kind, operands, line, origin };
            let copies = |to: usize, origin| {
                let pairs = results[flow.block_of(to)].iter();
                let operands: StatementOperands = pairs
                    .flat_map(|&(value, result)| copy_operands(result, Term::Value(argument(block, value))))
                    .collect();
                (!operands.is_empty()).then(|| added(StatementKind::ParallelCopy, operands, origin))
            };
            if index == flow.blocks[block].start {
                for &(value, result) in &results[block] {
                    let arguments =
                        flow.predecessors[block].iter().map(|&from| argument(from, value)).collect();
                    self.phis.push(Phi { label: self.code.statements.len(), result, arguments });
                }
            }
            match (statement.kind, flow.target(index)) {
                (StatementKind::Jump(_), Some(target)) => {
                    self.code.statements.extend(copies(target, statement.origin))
                }
                (StatementKind::Branch(label), Some(target)) => {
                    let origin = SourcePoint::Taken(source);
                    if let Some(copies) = copies(target, origin) {
                        let detour =
                            self.code.add_label(format!("{}.{line}", self.code.labels[label.index()]));
                        statement.kind = StatementKind::Branch(detour);
                        let bare = |kind| added(kind, StatementOperands::new(), origin);
                        detours.extend([
                            bare(StatementKind::Label(detour)),
                            copies,
                            bare(StatementKind::Jump(label)),
                        ]);
                    }
                }
                _ => {}
            }
            let falls_out = statement.kind.falls_through() && index + 1 == flow.blocks[block].end;
            self.code.statements.push(statement);
            if falls_out {
                self.code.statements.extend(copies(index + 1, SourcePoint::FallingFrom(source)));
            }
        }
        self.code.statements.append(&mut detours);
    }
}

/// By block, the variables that need a φ there: it is in the iterated dominance frontier of the blocks that
/// write them, and they are live into it.
fn meetings(
    liveness: &Liveness,
    graph: &Graph,
    dominators: &Dominators,
    renamed: &VariableSet,
    mut writers: Vec<Vec<usize>>,
) -> Vec<Vec<VariableId>> {
    let count = graph.successors.len();
    let mut frontiers: Vec<Vec<usize>> = vec![Vec::new(); count];
    for (block, predecessors) in graph.predecessors.iter().enumerate() {
        for &from in predecessors {
            let climb = std::iter::successors(Some(from), |&below| dominators.immediate(below));
            for above in climb.take_while(|&above| Some(above) != dominators.immediate(block)) {
                if frontiers[above].last() == Some(&block) {
                    break;
                }
                frontiers[above].push(block);
            }
        }
    }
    let (mut meetings, mut reached_by) = (vec![Vec::new(); count], vec![None; count]);
    for value in renamed.iter() {
        while let Some(block) = writers[value].pop() {
            for &meeting in &frontiers[block] {
                if reached_by[meeting].replace(value) == Some(value) {
                    continue;
                }
                writers[value].push(meeting);
                if liveness.is_live_in(liveness.flow.blocks[meeting].start, value) {
                    meetings[meeting].push(value);
                }
            }
        }
    }
    meetings
}
