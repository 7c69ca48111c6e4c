//! Tells which processor a listing is for.

use super::split::Part;
use crate::listing::{Dialect, DisassemblyRow, Line, RowLayout, Statement};
use crate::targets::{dialects, unread};

/// This many lines of code from the start of a file decide.
const SAMPLED_LINES: usize = 300;

/// The dialect that recognises most of the first instructions, or else the processor's name, if that shows.
pub(super) fn identify(
    text: &str,
    part: &Part,
    layout: Option<RowLayout>,
) -> Result<&'static dyn Dialect, Option<&'static str>> {
    let codes =
        part.functions.iter().map(|span| &text[span.range.start..span.code_end.unwrap_or(span.range.end)]);
    let lines = codes.flat_map(str::lines).filter_map(|line| code_of(line, layout));
    let lines: Vec<Line> =
        lines.filter(|line| line.is_instruction() || line.is_stray()).take(SAMPLED_LINES).collect();
    let instructions = lines.iter().filter(|line| line.is_instruction());
    let sample: Vec<Statement> = instructions.map(|line| Statement::new(line.code)).collect();
    let votes =
        |dialect: &dyn Dialect| sample.iter().filter(|statement| dialect.recognises(statement)).count();
    let best = dialects().rev().map(|dialect| (dialect, votes(dialect))).max_by_key(|&(_, votes)| votes);
    let text = &text[part.range.clone()];
    match best {
        // A few instructions of any language may happen to look like another's, and the other way round.
        Some((dialect, most)) if most * 2 > sample.len() => Ok(dialect),
        _ if let Some(name) = unread_processor(text, layout) => Err(Some(name)),
        Some((dialect, most)) if most > 0 && most * 20 >= sample.len() => Ok(dialect),
        _ => Err(None),
    }
}

/// Goes by both ends, as a long function may show nothing typical but its prologue or its return.
pub(super) fn unread_processor(text: &str, layout: Option<RowLayout>) -> Option<&'static str> {
    let has_code = |line: &Line| !line.code.is_empty();
    let first = text.lines().filter_map(|line| code_of(line, layout)).filter(has_code).take(SAMPLED_LINES);
    let last =
        text.lines().rev().filter_map(|line| code_of(line, layout)).filter(has_code).take(SAMPLED_LINES);
    first.chain(last).find_map(unread::processor_of)
}

fn code_of<'a>(line: &'a str, layout: Option<RowLayout>) -> Option<Line<'a>> {
    match layout.map(|layout| layout.row(line)) {
        None => Some(Line::new(line)),
        Some(DisassemblyRow::Instruction(found)) => Some(Line::new(found.code)),
        Some(_) => None,
    }
}
