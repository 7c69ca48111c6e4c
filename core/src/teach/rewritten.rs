//! The program as each round of an allocator saw it, and as it ends up.

use serde::{Deserialize, Serialize};

use super::Allocation;
use super::program::Operation;
use crate::regalloc::{
    Algorithm, Round, SourcePoint, StatementKind, Term, ValueHome, WorkingCode, WorkingStatement,
};
use crate::words::join;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RewrittenProgram {
    pub title: String,
    pub lines: Vec<RewrittenLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RewrittenLine {
    pub text: String,
    /// The source line that it is for.
    pub line: u32,
    pub role: LineRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineRole {
    Ordinary,
    /// It stores or reloads.
    SpillCode,
    Phi,
    /// A copy whose two sides have the same register.
    Vanished,
}

impl Allocation {
    /// What a function's round of this number works on. One past the last is the result, with registers for names.
    pub fn rewritten(&self, function: usize, round: usize) -> RewrittenProgram {
        let allocated = &self.functions[function];
        let Some(seen) = allocated.rounds.get(round) else {
            return RewrittenProgram {
                title: "With registers".to_owned(),
                lines: self.with_registers(function),
            };
        };
        let title = if round == 0 { "The program".to_owned() } else { format!("After round {round}") };
        if allocated.algorithm == Algorithm::Ssa {
            return RewrittenProgram {
                title: title + ", in SSA form",
                lines: self.with_phis(function, seen),
            };
        }
        let lines = seen.code.statements.iter().map(|statement| self.line(function, &seen.code, statement));
        RewrittenProgram { title, lines: lines.collect() }
    }

    fn with_registers(&self, function: usize) -> Vec<RewrittenLine> {
        let allocated = &self.functions[function];
        let mut code = allocated.code.clone();
        for variable in &mut code.variables {
            match variable.home {
                Some(ValueHome::Register(register)) => variable.name = allocated.offers.name(register).text,
                Some(ValueHome::Slot(slot)) => variable.name = format!("s{}", slot.id()).into(),
                None => {}
            }
        }
        let mut lines = Vec::new();
        for statement in &code.statements {
            let mut line = self.line(function, &code, statement);
            let stays_put = |(to, from): (_, Term)| {
                from.value().is_some_and(|from| code.variable(from).home == code.variable(to).home)
            };
            if matches!(statement.kind, StatementKind::Copy | StatementKind::ParallelCopy)
                && statement.copies().all(stays_put)
            {
                line.role = LineRole::Vanished;
            }
            lines.push(line);
        }
        lines
    }

    /// The code keeps its φ-functions as copies on the edges, which are left out here.
    fn with_phis(&self, function: usize, round: &Round) -> Vec<RewrittenLine> {
        let (code, mut lines) = (&round.code, Vec::new());
        let mut phis = round.phis.iter().peekable();
        for (index, statement) in code.statements.iter().enumerate() {
            if statement.kind == StatementKind::ParallelCopy
                || matches!(statement.origin, SourcePoint::Taken(_))
            {
                continue;
            }
            let mut statement = statement.clone();
            if let StatementKind::Branch(_) = statement.kind {
                statement.kind = self.source_operation(function, &statement).kind();
            }
            lines.push(self.line(function, code, &statement));
            while let Some(phi) = phis.next_if(|phi| phi.label == index) {
                let arguments = join(&phi.arguments, |&value| code.name(value).to_string());
                let text = format!("    {} = φ({arguments})", code.name(phi.result));
                lines.push(RewrittenLine { text, line: statement.line, role: LineRole::Phi });
            }
        }
        lines
    }

    fn line(&self, function: usize, code: &WorkingCode, statement: &WorkingStatement) -> RewrittenLine {
        let indent = if matches!(statement.kind, StatementKind::Entry | StatementKind::Label(_)) {
            ""
        } else {
            "    "
        };
        let mut text = format!("{indent}{}", self.compiled.program.spell(function, code, statement));
        if matches!(statement.kind, StatementKind::Plain | StatementKind::Destroying(_))
            && let Some(demand) = self.compiled.describe_demand(self.source_operation(function, statement))
        {
            text += &format!("  # {demand}");
        }
        let is_spill_code = statement.writes().chain(statement.fetches()).any(|value| code.in_slot(value));
        let role = if is_spill_code { LineRole::SpillCode } else { LineRole::Ordinary };
        RewrittenLine { text, line: statement.line, role }
    }

    fn source_operation(&self, function: usize, statement: &WorkingStatement) -> &Operation {
        &self.compiled.program.functions[function].statements[statement.origin.statement()].operation
    }
}
