//! Reads an exercise that has no program: `graph:` and its edges, or `intervals:` and their ends.

use super::MAX_PRESSURE;
use super::lexer::{Lexeme, LexemeKind};
use super::line::LineCursor;
use crate::backend::{Backend, Operator, Signature};
use crate::regalloc::{BareProblem, Variable, VariableId};
use crate::teach::program::{Operation, SourceFunction, SourceProgram, SourceStatement};
use crate::{Error, Result};

pub(super) const GRAPH: &str = "graph";
pub(super) const INTERVALS: &str = "intervals";

/// The first line is [`GRAPH`] or [`INTERVALS`].
pub(super) fn parse(lines: &mut [LineCursor], backend: &dyn Backend) -> Result<SourceProgram> {
    let (header, entries) = lines.split_first_mut().expect("the header was seen");
    let name = header.name("`graph` or `intervals`")?;
    header.expect(":")?;
    header.end()?;
    if entries.is_empty() {
        let example = if name == GRAPH { "a: b c" } else { "a: 1 4" };
        return Err(header.error(format!("nothing is listed; add lines like `{example}`")));
    }
    let mut reader =
        BareReader { backend, function: SourceFunction::default(), problem: BareProblem::default() };
    for line in entries {
        if name == GRAPH {
            reader.graph_entry(line)?;
        } else {
            reader.interval(line)?;
        }
        line.end()?;
    }
    let BareReader { mut function, problem, .. } = reader;
    for operation in [Operation::Enter(Vec::new()), Operation::Return { result: None, live_out: Vec::new() }]
    {
        function.statements.push(SourceStatement { operation, line: header.number });
    }
    let signature = Signature { name: name.into(), parameters: Vec::new() };
    Ok(SourceProgram { functions: vec![function], signatures: vec![signature], bare: Some(problem) })
}

/// Whether a line starts as an entry does, and as no instruction would.
pub(super) fn is_entry(line: &[Lexeme]) -> bool {
    match line {
        [first, ..] if first.kind != LexemeKind::Name => false,
        [first, second, ..] => {
            first.text == "cost"
                || [":", "["].contains(&second.text)
                || matches!(
                    second.kind,
                    LexemeKind::Assign | LexemeKind::Number | LexemeKind::Operator(Operator::Subtract)
                )
        }
        _ => line.iter().all(|name| name.text.chars().count() <= 2),
    }
}

struct BareReader<'a> {
    backend: &'a dyn Backend,
    function: SourceFunction,
    problem: BareProblem,
}

impl BareReader<'_> {
    /// `a: b c`, `a - b - c`, `a = b`, `cost a = 10`, or a name alone.
    fn graph_entry(&mut self, line: &mut LineCursor) -> Result<()> {
        if line.peek(1).is_some_and(|token| token.kind == LexemeKind::Name) && line.eat("cost") {
            let node = self.node(line)?;
            if !line.eat(":") {
                line.eat("=");
            }
            self.problem.spill_costs[node] = line.magnitude("a cost")?.into();
            return Ok(());
        }
        let mut node = self.node(line)?;
        if line.eat(":") {
            while line.next_is(LexemeKind::Name) {
                self.edge(line, node)?;
                line.eat(",");
            }
        } else if line.next_is(LexemeKind::Assign) {
            line.assignment()?;
            let from = self.node(line)?;
            self.problem.moves.push((node, from, line.number));
        } else if line.next_is(LexemeKind::Name) {
            return Err(line.unexpected("`:` before the neighbours, `-` for an edge or `=` for a move"));
        }
        while line.eat_minus() {
            line.eat_minus();
            node = self.edge(line, node)?;
        }
        Ok(())
    }

    /// Reads the other end.
    fn edge(&mut self, line: &mut LineCursor, node: VariableId) -> Result<VariableId> {
        let other = self.node(line)?;
        if other == node {
            let name = &self.function.variables[node].name;
            return Err(line.error_behind(format!("`{name}` cannot interfere with itself")));
        }
        self.problem.edges.push((node, other, line.number));
        Ok(other)
    }

    /// `a: 1 4`, `a: 1-4`, `a: 1..4`, `a = [1, 4]` or `a = [1, 5)`.
    fn interval(&mut self, line: &mut LineCursor) -> Result<()> {
        let node = self.node(line)?;
        let name = &self.function.variables[node].name;
        if node.index() < self.problem.spans.len() {
            return Err(line.error_behind(format!("`{name}` has an interval already")));
        }
        if !line.eat(":") {
            line.eat("=");
        }
        let is_bracketed = line.eat("[");
        let first = line.magnitude("the interval's first point")?;
        while line.eat(",") || line.eat(".") || line.eat_minus() {}
        let mut last = Some(line.magnitude("the interval's last point")?);
        if is_bracketed && line.eat(")") {
            last = last.and_then(|end| end.checked_sub(1));
        } else if is_bracketed {
            line.expect("]")?;
        }
        let Some(last) = last.filter(|&last| first <= last) else {
            return Err(line.error_behind(format!("the interval of `{name}` ends before it starts")));
        };
        for (&(start, end), other) in self.problem.spans.iter().zip(0..) {
            if start <= last && first <= end {
                self.problem.edges.push((VariableId(other), node, line.number));
            }
        }
        self.problem.spans.push((first, last));
        Ok(())
    }

    fn node(&mut self, line: &mut LineCursor) -> Result<VariableId> {
        let name = line.name("a name")?;
        if let Some(index) = self.function.variables.iter().position(|variable| variable.name == name) {
            return Ok(VariableId(index as u32));
        }
        if self.function.variables.len() == MAX_PRESSURE {
            return Err(Error::limit(
                line.number,
                format!("more than the limit of {MAX_PRESSURE} values are listed"),
            ));
        }
        self.problem.spill_costs.push(1);
        let precolored = self.backend.precolored(name);
        Ok(self.function.add_variable(Variable { precolored, ..Variable::new(name.into()) }))
    }
}
