//! Finds the instructions in what `nvdisasm` and `cuobjdump -sass` print, and in Compiler Explorer's copy of that.

use super::instruction::{INSTRUCTION_BYTES, SassInstruction, opcode_of};
use crate::mir::{SourceLine, lines};

/// What only these tools start a line with.
const HEADINGS: [&str; 6] =
    [".headerflags", ".elftype", "code for sm_", "Fatbin elf code", "64bit elf:", "64-bit ELF:"];

/// The code of one kernel with its subroutines, or of one function that is compiled by itself.
pub struct CodeSection<'a> {
    /// `None` for instructions under no name.
    pub name: Option<&'a str>,
    pub rows: Vec<PrintoutRow<'a>>,
    /// Each with the position of the instruction that follows it.
    pub labels: Vec<(&'a str, usize)>,
    /// From each of these positions on, the line of the source.
    pub sources: Vec<(usize, SourceLine)>,
}

#[derive(Clone, Copy)]
pub struct PrintoutRow<'a> {
    pub code: &'a str,
    pub address: u64,
    /// Its line's number, and where in the text that starts.
    pub line: u32,
    pub offset: usize,
    /// Whether instructions before it were left out.
    pub follows_gap: bool,
}

#[derive(Default)]
struct PrintoutReader<'a> {
    sections: Vec<CodeSection<'a>>,
    /// Whether the last section takes further instructions.
    is_open: bool,
    /// What has been seen since the last instruction. Of an inlining chain, the innermost line is first.
    name: Option<&'a str>,
    labels: Vec<&'a str>,
    chain: Vec<SourceLine>,
    has_gap: bool,
}

/// The address in `/*01a0*/`, and what follows it.
pub fn split_address(line: &str) -> Option<(u64, &str)> {
    let rest = line.strip_prefix("/*")?;
    let (digits, rest) = rest.split_at(rest.bytes().take(12).take_while(u8::is_ascii_hexdigit).count());
    Some((u64::from_str_radix(digits, 16).ok()?, rest.strip_prefix("*/")?.trim_ascii_start()))
}

/// The instruction in a line, without the encoding or the table of live registers that may follow its `;`.
fn code_in(line: &str) -> Option<&str> {
    // Before sm_70, braces join instructions that are issued together.
    let code = line.trim_start_matches(['{', ' ']);
    let code = code[..memchr::memchr(b';', code.as_bytes()).unwrap_or(code.len())].trim_ascii_end();
    let opcode = opcode_of(code);
    let is_opcode = opcode.len() > 1
        && opcode.starts_with(|c: char| c.is_ascii_uppercase())
        && !opcode.contains(|c: char| c.is_ascii_lowercase());
    (is_opcode && !code.ends_with(':')).then_some(code)
}

fn has_addressed_code(line: &str) -> bool {
    split_address(line).is_some_and(|(_, rest)| code_in(rest).is_some())
}

pub fn recognises(text: &str) -> bool {
    let is_typical =
        |code: &str| code.contains(", c[0x0][") || SassInstruction::new(code).local_access().is_some();
    text.lines().map(str::trim_ascii_start).any(|line| {
        HEADINGS.iter().any(|heading| line.starts_with(heading))
            || has_addressed_code(line) && line.contains(';')
            || code_in(line).is_some_and(is_typical)
    })
}

pub fn sections(text: &str) -> Vec<CodeSection<'_>> {
    let has_addresses = lines(text).any(|(_, line)| has_addressed_code(line.trim_ascii_start()));
    let mut reader = PrintoutReader::default();
    for (number, (offset, line)) in (1..).zip(lines(text)) {
        let line = line.trim_ascii_start();
        let (address, rest) =
            split_address(line).map_or((None, line), |(address, rest)| (Some(address), rest));
        if address.is_some() == has_addresses
            && let Some(code) = code_in(rest)
        {
            reader.read_instruction(code, address, number, offset);
        } else if !line.starts_with("/*") {
            reader.read_line(line);
        }
    }
    reader.sections
}

impl<'a> PrintoutReader<'a> {
    fn read_instruction(&mut self, code: &'a str, address: Option<u64>, line: u32, offset: usize) {
        let last =
            if self.is_open { self.sections.last().and_then(|section| section.rows.last()) } else { None };
        let next = last.map(|row| row.address + INSTRUCTION_BYTES);
        let continues = match (address, next) {
            (_, None) => false,
            (Some(address), Some(next)) => address >= next,
            // A subroutine's name starts with that of its kernel, after a `$`.
            (None, Some(_)) => self.name.is_none_or(|name| name.starts_with('$')),
        };
        if !continues {
            self.sections.push(CodeSection {
                name: self.name,
                rows: Vec::new(),
                labels: Vec::new(),
                sources: Vec::new(),
            });
        }
        let next = if continues { next.unwrap_or(0) } else { 0 };
        let address = address.unwrap_or(next);
        let follows_gap = std::mem::take(&mut self.has_gap) && continues || address != next;
        let Some(section) = self.sections.last_mut() else { return };
        let position = section.rows.len();
        section.rows.push(PrintoutRow { code, address, line, offset, follows_gap });
        section
            .labels
            .extend(self.name.take().into_iter().chain(self.labels.drain(..)).map(|label| (label, position)));
        section
            .sources
            .extend(SourceLine::own(std::mem::take(&mut self.chain)).map(|source| (position, source)));
        self.is_open = true;
    }

    fn read_line(&mut self, line: &'a str) {
        if let Some((path, rest)) =
            line.strip_prefix("//## File \"").and_then(|rest| rest.split_once("\", line "))
        {
            let number = rest.split_ascii_whitespace().next().and_then(|digits| digits.parse().ok());
            self.chain.extend(number.map(|number| SourceLine::new(path, number)));
            return;
        }
        if let Some(name) = line.strip_prefix("Function : ") {
            self.end_section();
            self.name = Some(name.trim_ascii());
            return;
        }
        // `-plr` puts its table beside labels too.
        let line = line.split("//").next().unwrap_or_default().trim_ascii_end();
        let is_name = |label: &&str| !label.contains([' ', '\t']) || label.ends_with(')');
        match line.strip_suffix(':').filter(is_name) {
            Some(label) if label.starts_with(".L") => self.labels.push(label),
            Some(label) => self.name = Some(label.strip_prefix(".text.").unwrap_or(label)),
            None if line == ".........." || line.split_ascii_whitespace().next() == Some(".section") => {
                self.end_section()
            }
            None => self.has_gap |= matches!(line.trim_matches(['#', ' ', '[', ']']), "..." | "…"),
        }
    }

    fn end_section(&mut self) {
        *self = Self { sections: std::mem::take(&mut self.sections), ..Self::default() };
    }
}

impl<'a> CodeSection<'a> {
    /// A function's name comes before the other labels of its first instruction.
    pub fn label_at(&self, position: usize) -> Option<&'a str> {
        let &(label, at) = self.labels.get(self.labels.partition_point(|&(_, at)| at < position))?;
        (at == position).then_some(label)
    }
}
