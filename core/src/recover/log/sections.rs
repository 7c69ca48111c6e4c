//! Splits a log into its dumps, and accounts for every line between them.

use std::ops::{Range, RangeInclusive};

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::dump::Dump;
use crate::input::chatter;
use crate::mir::{Function, Text, count_lines};

const START: &str = "# Machine code for function ";
const END: &str = "# End machine code for function ";
/// What the two have in common.
const MARKER: &str = "achine code for function ";
const BANNER: &str = "*** IR Dump ";

const MOST_LISTED_STRETCHES: usize = 5;

pub(super) struct Sections<'a> {
    pub dumps: Vec<FoundDump<'a>>,
    /// The functions of which a dump is cut off.
    pub cut_off: FxHashSet<&'a str>,
    pub notes: Vec<String>,
    /// The line of the compiler's first error, and a sentence on it.
    pub failure: Option<(u32, String)>,
}

pub(super) struct FoundDump<'a> {
    /// The function's.
    pub name: &'a str,
    pub dump: Dump,
    /// Where the last dump of the whole IR module above it is.
    pub module: Range<usize>,
    /// The last `llc` command above it.
    pub command: &'a str,
}

/// Reads the text between dumps.
#[derive(Default)]
struct GapReader<'a> {
    /// The number of the next line.
    line: u32,
    banner: &'a str,
    module: Range<usize>,
    command: &'a str,
    failure: Option<(u32, String)>,
    skipped: Vec<RangeInclusive<u32>>,
}

impl<'a> Sections<'a> {
    pub fn find(text: &'a Text) -> Self {
        let mut gaps = GapReader { line: 1, ..GapReader::default() };
        let (mut dumps, mut notes, mut read) = (Vec::new(), Vec::new(), 0);
        let mut markers =
            memmem::find_iter(text.as_bytes(), MARKER).map(|at| line_around(text, at)).peekable();
        while let Some(heading) = markers.next() {
            if heading.start < read {
                continue;
            }
            let Some((_, rest)) = text[heading.clone()].split_once(START) else {
                continue;
            };
            let name = rest.rsplit_once(':').map_or(rest.trim_end(), |(name, _)| name);
            gaps.read(text, read..heading.start);
            let closing =
                markers.next_if(|next| next.start > heading.start && text[next.clone()].contains(END));
            let end = match &closing {
                Some(closing) => closing.start,
                None => end_of_part(
                    text,
                    heading.end..markers.peek().map_or(text.len(), |next| next.start.max(heading.end)),
                ),
            };
            let banner = std::mem::take(&mut gaps.banner);
            let dump = Dump::new(text.substr(heading.start..end), gaps.line, banner, closing.is_some());
            read = closing.map_or(end, |closing| closing.end);
            gaps.line += count_lines(&text[heading.start..read]);
            dumps.push(FoundDump { name, dump, module: gaps.module.clone(), command: gaps.command });
        }
        if dumps.is_empty() && !text.contains(BANNER) {
            let closing = text.find(END).map_or(text.len()..text.len(), |at| line_around(text, at));
            let dump = Dump::new(text.substr(..closing.start), 1, "", false);
            read = closing.end;
            dumps.push(FoundDump { name: Function::PASTED, dump, module: 0..0, command: "" });
            gaps.line += count_lines(&text[..read]);
        }
        gaps.read(text, read..text.len());

        let cut_off = dumps.iter().filter(|found| !found.dump.is_whole).map(|found| found.name).collect();
        if dumps.iter().any(|found| found.dump.is_whole) {
            for cut in dumps.extract_if(.., |found| !found.dump.is_whole) {
                let (name, line) = (cut.name, cut.dump.line);
                notes.push(format!(
                    "The log stops inside the dump of {name} at line {line}, which is left out."
                ));
            }
        } else if !dumps.is_empty() {
            notes.push(
                "The dump lacks its first or last line, so it may be only part of the function.".to_owned(),
            );
        }
        notes.extend(gaps.note());
        Self { dumps, cut_off, notes, failure: gaps.failure }
    }
}

impl<'a> GapReader<'a> {
    fn read(&mut self, text: &'a str, range: Range<usize>) {
        let (mut is_ir, mut is_module, mut has_failed) = (false, false, false);
        let (mut start, mut margin) = (range.start, 0);
        for (number, (raw, next)) in (self.line..).zip(chatter::lines_with_next(&text[range.clone()])) {
            let (line, line_start) = (raw.trim_ascii(), start);
            start += raw.len() + 1;
            if is_module {
                self.module.end = line_start;
            }
            // Much of a log is instructions of IR, which are indented.
            let indent = raw.len() - raw.trim_ascii_start().len();
            if line.is_empty() || is_ir && (indent > margin + 1 || line.starts_with(['%', '!'])) {
                continue;
            }
            if line.contains(BANNER) || line.starts_with("# After ") {
                (self.banner, is_ir, is_module, has_failed) = (line, true, false, false);
                margin = indent;
            } else if is_ir && line.starts_with("target triple = ") {
                (self.module, is_module) = (line_start..range.end, true);
            } else if chatter::is_failure(line) {
                self.failure.get_or_insert_with(|| (number, chatter::failure(number, line)));
                has_failed = true;
            } else if is_llc_command(line) {
                self.command = line;
            } else if is_ir && is_ir_start(line) {
                // The banner was that of a dump of IR.
                self.banner = "";
            } else if !is_ir && !has_failed && !chatter::is_chatter_or_quoted(raw, next)
                || line.starts_with(END)
            {
                self.skip(number, text, line_start);
            }
        }
        self.line += count_lines(&text[range]);
    }

    fn skip(&mut self, number: u32, text: &str, start: usize) {
        let above = text[..start].trim_ascii_end();
        let previous = number - count_lines(&text[above.len()..start]);
        match self.skipped.last_mut() {
            Some(last) if *last.end() == previous => *last = *last.start()..=number,
            _ => self.skipped.push(number..=number),
        }
    }

    fn note(&self) -> Option<String> {
        let describe = |lines: &RangeInclusive<u32>| match (lines.start(), lines.end()) {
            (first, last) if first == last => format!("line {first}"),
            (first, last) => format!("lines {first}–{last}"),
        };
        let mut listed: Vec<String> = self.skipped.iter().take(MOST_LISTED_STRETCHES).map(describe).collect();
        if self.skipped.len() > listed.len() {
            listed.push(format!(
                "and {} more from line {} on",
                self.skipped.len() - listed.len(),
                self.skipped[listed.len()].start()
            ));
        }
        (!listed.is_empty())
            .then(|| format!("Text that belongs to no dump is not read: {}.", listed.join(", ")))
    }
}

/// With its line end.
fn line_around(text: &str, at: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
    start..memchr::memchr(b'\n', &bytes[at..]).map_or(text.len(), |length| at + length + 1)
}

/// Where a dump without an end stops within `range`: at the next banner, or at an error.
fn end_of_part(text: &str, range: Range<usize>) -> usize {
    let mut end = range.start;
    for line in text[range].split_inclusive('\n') {
        if line.contains(BANNER) || chatter::is_failure(line.trim()) {
            break;
        }
        end += line.len();
    }
    end
}

fn is_ir_start(line: &str) -> bool {
    line.starts_with("define ") || line.starts_with("; ModuleID")
}

fn is_llc_command(line: &str) -> bool {
    let is_llc = |word: &str| {
        word.rsplit(['/', '\\']).next().is_some_and(|name| name.split(['-', '.']).next() == Some("llc"))
    };
    line.contains(" -") && line.split_whitespace().any(is_llc)
}
