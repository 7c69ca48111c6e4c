//! Finds the functions of a stripped program, where one heading stands above all up to the next exported symbol.

use rustc_hash::FxHashSet;

use crate::flow::Control;
use crate::listing::{Dialect, DisassemblyRow, Line, RowLayout, Statement};
use crate::mir::lines;
use crate::recover::assembly::split::{FunctionSpan, Part};

/// A function may mark itself as a target of indirect calls, and move an argument, before it makes its frame.
const OPENING_INSTRUCTIONS: usize = 3;

/// An instruction that follows a jump, a return or a call.
struct PossibleStart<'a> {
    address: u64,
    /// The address as it is written.
    name: &'a str,
    offset: usize,
    line: u32,
    /// Nothing falls into it, and it starts like a function.
    has_prologue: bool,
}

struct StartFinder<'a> {
    text: &'a str,
    dialect: &'static dyn Dialect,
    layout: RowLayout,
    callees: FxHashSet<u64>,
    /// Where conditional branches go. A prologue there is one that its function put off.
    branch_targets: FxHashSet<u64>,
}

/// Starts a function, named by its address, wherever a call goes or a prologue stands that nothing leads to.
pub(in crate::recover::assembly) fn split_unnamed<'a>(
    text: &'a str,
    part: &mut Part<'a>,
    dialect: &'static dyn Dialect,
    layout: RowLayout,
) {
    // Without a symbol table, a disassembler names code after its section or after a dynamic symbol.
    let shows_stripping = |name: &str| name == ".text" || name.contains("@@");
    if !part.functions.iter().any(|span| span.name.is_some_and(shows_stripping)) {
        return;
    }
    let mut finder = StartFinder {
        text,
        dialect,
        layout,
        callees: FxHashSet::default(),
        branch_targets: FxHashSet::default(),
    };
    let candidates: Vec<_> = part.functions.iter().map(|span| finder.candidates(span)).collect();
    for (mut span, candidates) in std::mem::take(&mut part.functions).into_iter().zip(candidates) {
        for start in candidates.iter().filter(|each| finder.starts_function(each)) {
            let rest = FunctionSpan {
                name: Some(start.name),
                range: start.offset..span.range.end,
                line: start.line,
                code_end: span.code_end,
                ..FunctionSpan::default()
            };
            (span.range.end, span.code_end) = (start.offset, Some(start.offset));
            part.functions.push(std::mem::replace(&mut span, rest));
        }
        part.functions.push(span);
    }
}

impl<'a> StartFinder<'a> {
    /// Also notes where the span's calls and branches go.
    fn candidates(&mut self, span: &FunctionSpan) -> Vec<PossibleStart<'a>> {
        let code = &self.text[span.range.start..span.code_end.unwrap_or(span.range.end)];
        let mut candidates: Vec<PossibleStart> = Vec::new();
        let (mut follows_end, mut follows_call) = (false, false);
        // How many more instructions may still be the last candidate's prologue.
        let mut opening = 0;
        for (line, (offset, raw)) in (span.line..).zip(lines(code)) {
            let DisassemblyRow::Instruction(row) = self.layout.row(raw) else { continue };
            let Some(address) = row.address else { continue };
            let (statement, control) =
                (Statement::new(Line::new(row.code).code), self.dialect.control(row.code));
            if self.dialect.is_padding(&statement) {
                follows_end |= follows_call;
                continue;
            }
            if follows_end || follows_call {
                let name = raw.trim_ascii_start().split([':', ' ', '\t']).next().unwrap_or_default();
                let offset = span.range.start + offset;
                candidates.push(PossibleStart { address, name, offset, line, has_prologue: false });
                opening = if follows_end { OPENING_INSTRUCTIONS } else { 0 };
            }
            if opening > 0
                && let Some(last) = candidates.last_mut()
            {
                last.has_prologue |= self.dialect.opens_frame(&statement);
                opening -= 1;
            }
            follows_end = matches!(control, Control::Jump | Control::Return);
            follows_call = self.dialect.calls(&statement);
            if follows_call {
                self.callees.extend(self.dialect.destination(&statement, address));
            } else if control == Control::Terminator {
                self.branch_targets.extend(self.dialect.destination(&statement, address));
            }
        }
        candidates
    }

    fn starts_function(&self, candidate: &PossibleStart) -> bool {
        self.callees.contains(&candidate.address)
            || candidate.has_prologue && !self.branch_targets.contains(&candidate.address)
    }
}
