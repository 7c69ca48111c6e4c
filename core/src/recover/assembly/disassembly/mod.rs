//! Disassembly, where addresses stand in for labels.

mod blocks;
mod sections;
mod stripped;

pub(super) use self::blocks::read;
pub(super) use self::stripped::split_unnamed;
use super::split::{FunctionSpan, Part, Split};
use crate::listing::{Disassembled, DisassemblyRow, RowLayout};
use crate::mir::lines;

/// Splits a text into its object files, and those into functions.
pub(super) fn split(text: &str, layout: RowLayout) -> Split<'_> {
    let mut parts = Vec::new();
    let mut part = Part { range: 0..text.len(), line: 1, functions: Vec::new() };
    // The last heading, until an instruction shows that it is a function's.
    let mut pending: Option<FunctionSpan> = None;
    // Under a heading, most lines need not be read.
    let (mut is_open, mut has_heading, mut has_ended) = (false, false, false);
    let (mut data_sections, mut is_in_data) = (Vec::new(), false);
    for (number, (offset, raw)) in (1..).zip(lines(text)) {
        if (is_open && has_heading || is_in_data) && !DisassemblyRow::may_divide(raw) {
            continue;
        }
        if let Some(name) = sections::name_in(raw) {
            is_in_data = sections::holds_data(name);
            if is_in_data {
                data_sections.push(name);
            }
        }
        let row = match layout.row(raw) {
            DisassemblyRow::Part => DisassemblyRow::Part,
            _ if is_in_data => DisassemblyRow::End,
            DisassemblyRow::Label(name) if DisassemblyRow::label_is_function(name, &text[offset..]) => {
                DisassemblyRow::Function(name)
            }
            row => row,
        };
        let starts_anew = |found: &Disassembled| {
            let current = part.functions.last().and_then(|span| span.name);
            found.within.is_some_and(|(name, _)| !name.is_empty() && !has_heading && Some(name) != current)
        };
        let ends = match &row {
            DisassemblyRow::Part | DisassemblyRow::End | DisassemblyRow::Function(_) => true,
            DisassemblyRow::Instruction(found) => starts_anew(found),
            _ => false,
        };
        if ends
            && std::mem::take(&mut is_open)
            && let Some(last) = part.functions.last_mut()
        {
            last.code_end = Some(offset);
        }
        match row {
            DisassemblyRow::Part => {
                close(&mut part, offset);
                let next = Part { range: offset..text.len(), line: number, functions: Vec::new() };
                if !part.functions.is_empty() {
                    part.range.end = offset;
                    parts.push(std::mem::replace(&mut part, next));
                }
                (pending, has_ended, is_in_data) = (None, false, false);
            }
            DisassemblyRow::End => (pending, has_ended) = (None, true),
            DisassemblyRow::Function(name) if is_linkers_stub(name) => (pending, has_ended) = (None, true),
            // Mach-O labels the start of each section, where a function has its own name too.
            DisassemblyRow::Function(name) if name.starts_with("ltmp") && pending.is_some() => {}
            DisassemblyRow::Function(name) if pending.as_ref().is_none_or(|span| span.name != Some(name)) => {
                let has_gap = raw.ends_with("...");
                pending = Some(FunctionSpan {
                    name: Some(name),
                    range: offset..0,
                    line: number,
                    has_gap,
                    ..FunctionSpan::default()
                });
            }
            DisassemblyRow::Instruction(found) if !is_open && (pending.is_some() || !has_ended) => {
                has_heading = pending.is_some();
                let mut span = pending.take().unwrap_or_else(|| {
                    // An excerpt starts with whatever stands above its first instruction.
                    let (start, line) = if part.functions.is_empty() {
                        (part.range.start, part.line)
                    } else {
                        (offset, number)
                    };
                    let name = found.within.map(|(name, _)| name).filter(|name| !name.is_empty());
                    FunctionSpan { name, range: start..0, line, ..FunctionSpan::default() }
                });
                close(&mut part, span.range.start);
                span.range.end = text.len();
                part.functions.push(span);
                (is_open, has_ended) = (true, false);
            }
            _ => {}
        }
    }
    if !part.functions.is_empty() {
        parts.push(part);
    }
    Split { parts, data_sections, ..Split::default() }
}

/// A program starts with one for each function that it takes from a shared library.
fn is_linkers_stub(name: &str) -> bool {
    name.contains("@plt") || name.starts_with(".plt")
}

/// Ends the text of the last function.
fn close(part: &mut Part, offset: usize) {
    if let Some(last) = part.functions.last_mut() {
        last.range.end = offset;
    }
}
