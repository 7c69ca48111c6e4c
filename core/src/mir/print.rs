//! Prints a function. What was not changed comes out as it was read, comments included.

use std::fmt::{self, Write};

use super::function::Braces;
use super::properties::padded;
use super::{Block, FrameIndex, Function, StackObject};

impl Function {
    /// Appends the whole YAML document.
    pub fn print(&self, out: &mut String) {
        let start = out.len();
        out.push_str(&self.source[..self.preamble_end]);
        let mut stack_printed = false;
        for section in &self.properties.sections {
            let is_stack = matches!(section.key.as_str(), "stack" | "fixedStack");
            if self.frame.changed
                && (is_stack || section.key == "body")
                && !std::mem::replace(&mut stack_printed, true)
            {
                self.print_frame(out);
            }
            if !(is_stack && self.frame.changed) {
                end_line(out);
                out.extend([&section.key, ":", &section.value]);
            }
            if section.key == "body" {
                self.print_body(out);
                out.push_str(&self.source[self.body_tail.0..self.body_tail.1]);
            }
        }
        out.push_str(&self.source[self.trailer_start..]);
        if let Some(printed) = self.frame.printed_indices() {
            renumber_fixed(&out.split_off(start), printed, out);
        }
    }

    /// Appends the blocks and their instructions, as they stand under `body:`.
    pub fn print_body(&self, out: &mut String) {
        let indent: &str = &" ".repeat(self.indent);
        let source = |(start, end): (u32, u32)| &self.source[start as usize..end as usize];
        for (position, block) in self.blocks.iter().enumerate() {
            end_line(out);
            match &block.source {
                Some(range) => out.push_str(&self.source[range.clone()]),
                None => print_header(out, block, indent, position > 0),
            }
            for (id, instruction) in self.instructions_in(block) {
                let node = &self.nodes[id.index()];
                let origin = self.origins.get(id.index()).filter(|origin| origin.surroundings[0].1 > 0);
                let braces = origin.map(|origin| origin.braces).unwrap_or_default();
                let bundle_continues = node.next.get().is_some_and(|next| self.is_bundled(next));
                end_line(out);
                match origin {
                    Some(origin) => out.push_str(source(origin.surroundings[0])),
                    None => out.extend([indent, if node.bundled { "    " } else { "  " }]),
                }
                out.push_str(instruction.text());
                let wanted = Braces {
                    opens: bundle_continues && !node.bundled,
                    closes: node.bundled && !bundle_continues,
                };
                let after = origin.map_or("\n", |origin| source(origin.surroundings[1]));
                let is_empty_bundle = braces.opens && braces.closes;
                if braces == wanted || is_empty_bundle && !node.bundled && !bundle_continues {
                    out.push_str(after);
                } else {
                    print_with_braces(out, after, wanted, indent);
                }
            }
        }
    }

    fn print_frame(&self, out: &mut String) {
        let printed = self.frame.printed_indices();
        let printed = |index| printed.as_ref().map_or(index, |printed| printed(index));
        for (key, fixed) in [("fixedStack", true), ("stack", false)] {
            let mut objects: Vec<_> =
                self.frame.objects().filter(|object| object.index.is_fixed() == fixed).collect();
            objects.sort_by_key(|object| printed(object.index).id());
            out.extend([key, ":", &if objects.is_empty() { padded(key, "[]") } else { String::new() }, "\n"]);
            for object in objects {
                _ = match printed(object.index) {
                    index if index == object.index => writeln!(out, "  - {object}"),
                    index => writeln!(out, "  - {}", StackObject { index, ..object.clone() }),
                };
            }
        }
    }
}

/// Appends `text` with each `%fixed-stack.N` as it is to be printed.
fn renumber_fixed(text: &str, printed: impl Fn(FrameIndex) -> FrameIndex, out: &mut String) {
    const START: &str = "%fixed-stack.";
    let mut copied = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), START) {
        if let Some(index) = FrameIndex::parse(&text[at..]) {
            _ = write!(out, "{}{}", &text[copied..at], printed(index));
            let digits = at + START.len();
            copied = digits + text[digits..].bytes().take_while(u8::is_ascii_digit).count();
        }
    }
    out.push_str(&text[copied..]);
}

/// Ends an instruction whose place in a bundle has changed. Of `after`, its own comment is kept.
fn print_with_braces(out: &mut String, after: &str, braces: Braces, indent: &str) {
    let line = after.split_inclusive('\n').next().unwrap_or_default();
    let comment = line.trim_ascii_start().strip_prefix('{').unwrap_or(line);
    out.extend([if braces.opens { " {" } else { "" }, comment]);
    if braces.closes {
        end_line(out);
        out.extend([indent, "  }", if out.ends_with("\r\n") { "\r\n" } else { "\n" }]);
    }
}

fn print_header(out: &mut String, block: &Block, indent: &str, after_blank_line: bool) {
    fn list<T: fmt::Display>(out: &mut String, indent: &str, key: &str, items: &[T]) {
        out.extend([indent, "  ", key]);
        for (position, item) in items.iter().enumerate() {
            _ = write!(out, "{}{item}", if position == 0 { " " } else { ", " });
        }
        out.push('\n');
    }
    if after_blank_line {
        out.extend([indent, "\n"]);
    }
    out.extend([indent, &block.label, ":\n"]);
    if let Some(successors) = &block.successors {
        list(out, indent, "successors:", successors);
    }
    if !block.live_ins.is_empty() {
        list(out, indent, "liveins:", &block.live_ins);
    }
    if block.first.is_some() && (block.successors.is_some() || !block.live_ins.is_empty()) {
        out.extend([indent, "\n"]);
    }
}

/// The source's last line may have had no line end.
fn end_line(out: &mut String) {
    if out.as_bytes().last().is_some_and(|&last| last != b'\n') {
        out.push('\n');
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::with_capacity(self.source.len());
        self.print(&mut text);
        f.write_str(&text)
    }
}
