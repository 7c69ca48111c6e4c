//! Splits a text into the files that were joined to make it, and those into functions.

use std::ops::Range;

use super::labels::is_local;
use crate::listing::{Line, starts_section};
use crate::mir::lines;

/// The output of one compilation. `hipcc -S` writes one for each GPU, and one for the host.
pub(super) struct Part<'a> {
    pub range: Range<usize>,
    pub line: u32,
    pub functions: Vec<FunctionSpan<'a>>,
}

/// A function's label and all that follows, up to the next function.
#[derive(Default)]
pub(super) struct FunctionSpan<'a> {
    /// `None` for instructions under no label.
    pub name: Option<&'a str>,
    pub range: Range<usize>,
    pub line: u32,
    /// Where a directive or a comment says that its code ends.
    pub code_end: Option<usize>,
    /// Whether LLVM's comment stands beside its label, as it would beside a spill.
    pub has_commented_label: bool,
    /// Whether some of its lines were left out.
    pub has_gap: bool,
}

#[derive(Default)]
pub(super) struct Split<'a> {
    pub parts: Vec<Part<'a>>,
    /// The lines that are no assembly, each with its number.
    pub strays: Vec<(u32, &'a str)>,
    /// Of a disassembly, the names of the sections that are no code.
    pub data_sections: Vec<&'a str>,
}

#[derive(Default)]
struct Splitter<'a> {
    parts: Vec<Part<'a>>,
    /// The last label that could name a function, until an instruction shows that it does.
    pending: Option<FunctionSpan<'a>>,
    /// The last symbol that `.type` declared to be a function.
    declared: Option<&'a str>,
    /// Between LLVM's `Begin function` and `End function`, the number of functions before them.
    marked: Option<usize>,
    /// Whether the last function takes further instructions.
    is_open: bool,
    in_metadata: bool,
    /// Whether the part has had the section with which a compiler ends its file.
    is_finished: bool,
}

pub(super) fn split(text: &str) -> Split<'_> {
    let mut splitter = Splitter::default();
    splitter.parts.push(Part { range: 0..text.len(), line: 1, functions: Vec::new() });
    let mut strays = Vec::new();
    for (number, (offset, raw)) in (1..).zip(lines(text)) {
        let line = Line::new(raw);
        if splitter.skips(line, offset) {
            continue;
        }
        if line.is_gap() {
            splitter.read_gap();
        }
        if let Some(label) = line.label {
            splitter.read_label(label, line, offset, number);
        }
        if line.is_instruction() {
            splitter.read_instruction(line, offset, number);
        } else if line.is_stray() {
            strays.push((number, raw.trim()));
        } else {
            splitter.read_directive(line, offset, number);
        }
    }
    let mut parts = splitter.parts;
    parts.retain(|part| !part.functions.is_empty());
    Split { parts, strays, ..Split::default() }
}

impl<'a> Splitter<'a> {
    fn functions(&mut self) -> &mut Vec<FunctionSpan<'a>> {
        let last = self.parts.len() - 1;
        &mut self.parts[last].functions
    }

    /// Metadata is a YAML document between two directives, either of which may have been filtered out.
    fn skips(&mut self, line: Line, offset: usize) -> bool {
        if self.in_metadata {
            let is_function = line.label.is_some() && line.comment.starts_with('@');
            self.in_metadata = !(line.code.starts_with(".end_") || is_function || self.opens_part(line));
        } else if line.code == "---" || line.code.starts_with('.') && line.code.ends_with("_metadata") {
            self.in_metadata = true;
            self.end_code(offset);
        }
        self.in_metadata
    }

    fn opens_part(&self, line: Line) -> bool {
        let (directive, operands) = line.code.split_once([' ', '\t']).unwrap_or((line.code, ""));
        let names_file =
            operands.starts_with('"') && (directive == ".file" || directive.ends_with("_target"));
        names_file
            || directive == ".text" && self.is_finished
            || line.comment.starts_with("__CLANG_OFFLOAD_BUNDLE____START__")
    }

    fn read_directive(&mut self, line: Line<'a>, offset: usize, number: u32) {
        if line.comment.starts_with("-- Begin function") {
            self.end_code(offset);
            self.marked = Some(self.functions().len());
        } else if line.comment.starts_with("-- End function") {
            self.end_code(offset);
            self.marked = None;
        } else if self.marked.is_some() {
            // Inline assembly may have any directive.
        } else if let Some((name, kind)) = line.directive(".type").and_then(|rest| rest.split_once(',')) {
            if kind.ends_with("function") && !name.starts_with('.') && !starts_section(name) {
                self.declared = Some(name);
            }
        } else if line.directive(".size").is_some() {
            self.end_code(offset);
        } else if line.code.contains(".note.GNU-stack") {
            self.is_finished = true;
        } else if !self.functions().is_empty() && self.opens_part(line) {
            let last = self.parts.len() - 1;
            let end = std::mem::replace(&mut self.parts[last].range.end, offset);
            self.end_text(offset);
            self.parts.push(Part { range: offset..end, line: number, functions: Vec::new() });
            (self.pending, self.is_open, self.is_finished) = (None, false, false);
        }
    }

    /// What was left out may hold the end of the function.
    fn read_gap(&mut self) {
        self.marked = None;
        if let Some(pending) = &mut self.pending {
            pending.has_gap = true;
        }
        if self.is_open
            && let Some(last) = self.functions().last_mut()
        {
            last.has_gap = true;
        }
    }

    fn read_label(&mut self, label: &'a str, line: Line, offset: usize, number: u32) {
        let has_commented_label = line.comment.starts_with('@');
        let span = FunctionSpan {
            name: Some(label),
            range: offset..0,
            line: number,
            code_end: None,
            has_commented_label,
            has_gap: line.is_gap(),
        };
        match self.marked {
            // What stands ahead of the label, such as padding for a patch, is never run as part of the function.
            Some(earlier) if has_commented_label => {
                self.functions().truncate(earlier);
                self.start(span);
            }
            // Inline assembly may have labels of its own.
            Some(_) if self.is_open => {}
            _ if has_commented_label || !is_local(label) || self.declared == Some(label) => {
                self.pending = Some(span)
            }
            _ => {}
        }
    }

    fn read_instruction(&mut self, line: Line, offset: usize, number: u32) {
        if let Some(span) = self.pending.take() {
            self.start(span);
        } else if !self.is_open && line.code != "nop" {
            // An excerpt starts with whatever labels and comments stand above its first instruction.
            let last = self.parts.len() - 1;
            let part = &self.parts[last];
            let (start, line) =
                if part.functions.is_empty() { (part.range.start, part.line) } else { (offset, number) };
            self.start(FunctionSpan { range: start..0, line, ..FunctionSpan::default() });
        }
    }

    fn start(&mut self, mut span: FunctionSpan<'a>) {
        self.end_text(span.range.start);
        span.range.end = self.parts[self.parts.len() - 1].range.end;
        self.functions().push(span);
        (self.pending, self.is_open) = (None, true);
    }

    fn end_code(&mut self, offset: usize) {
        self.pending = None;
        if std::mem::take(&mut self.is_open)
            && let Some(last) = self.functions().last_mut()
        {
            last.code_end = Some(offset);
        }
    }

    fn end_text(&mut self, offset: usize) {
        if let Some(last) = self.functions().last_mut() {
            last.range.end = offset;
        }
    }
}
