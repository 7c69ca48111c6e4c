//! How much of a function its input shows.

use std::collections::BTreeMap;

use memchr::memmem;

use super::Basis;
use crate::Note;
use crate::mir::Function;

/// Further lines with the same fault are only counted.
const MOST_LINES: usize = 10;

/// The default is a whole function whose every access names its slot, as in MIR.
#[derive(Clone, Default)]
pub(crate) struct Coverage {
    /// How its stores and reloads are known.
    pub counts: Basis,
    /// Some address could not be followed, so which accesses share a slot is unknown.
    has_lost_slots: bool,
    /// Why the counts, or else the slots, are unknown.
    pub unknown_because: Option<String>,
    /// Its start or its end is missing.
    pub is_excerpt: bool,
    /// Control leaves it for code that is not there.
    pub is_open: bool,
    /// In a disassembly, the blocks with a branch to another function, such as GCC's `f.cold`. No edge stands for it.
    pub leaving_blocks: Vec<usize>,
    /// Of an excerpt, by block: the loop depth that comments give, and whether it heads its loop.
    pub stated_loops: Vec<(u32, bool)>,
    /// By cause, the lines that could not be read.
    faults: BTreeMap<&'static str, Vec<u32>>,
}

impl Coverage {
    pub fn of_mir(function: &Function, has_slots: bool) -> Self {
        let is_excerpt = function.is_excerpt();
        let mut coverage = Self { is_excerpt, is_open: is_excerpt, ..Self::default() };
        if function.name().starts_with(Function::OUTLINED) {
            coverage
                .lose_counts_quietly(function.line(), "outlined code does not say which accesses are spills");
        }
        let outlined = memmem::Finder::new(Function::OUTLINED);
        for (id, instruction) in function.code() {
            let cause = if !has_slots && instruction.has_virtual_register() {
                "registers are still virtual, so spills may be yet to come"
            } else if outlined.find(instruction.text().as_bytes()).is_some() {
                "spills may have been moved to the outlined code that is called here"
            } else {
                continue;
            };
            coverage.lose_counts_quietly(function.line_of(id), cause);
            break;
        }
        coverage
    }

    /// How it is known which accesses share a slot.
    pub fn slots(&self) -> Basis {
        if self.has_lost_slots { Basis::Unknown } else { self.counts }
    }

    pub fn weaken(&mut self, basis: Basis) {
        self.counts = self.counts.max(basis);
    }

    pub fn lose_counts(&mut self, line: u32, cause: &'static str) {
        self.note(line, cause);
        self.lose_counts_quietly(line, cause);
    }

    /// For a cause that the file has a note about already.
    pub fn lose_counts_quietly(&mut self, line: u32, cause: &str) {
        if self.counts != Basis::Unknown {
            (self.counts, self.unknown_because) = (Basis::Unknown, Some(sentence(line, cause)));
        }
    }

    pub fn lose_slots(&mut self, line: u32, cause: &'static str) {
        self.note(line, cause);
        self.has_lost_slots = true;
        self.unknown_because.get_or_insert_with(|| sentence(line, cause));
    }

    /// One for each cause.
    pub fn notes(&self, function: &str) -> Vec<Note> {
        let note = |(cause, lines): (&&str, &Vec<u32>)| {
            let mut lines = lines.clone();
            lines.sort_unstable();
            lines.dedup();
            let mut others: Vec<String> = lines[1..].iter().take(MOST_LINES).map(u32::to_string).collect();
            if lines.len() > MOST_LINES + 1 {
                others.push(format!("and {} more", lines.len() - MOST_LINES - 1));
            }
            let also = if others.is_empty() {
                String::new()
            } else {
                format!(" Other such lines: {}.", others.join(", "))
            };
            Note::new(lines[0], format!("in {function}, {cause}.{also}"))
        };
        self.faults.iter().map(note).collect()
    }

    pub fn note(&mut self, line: u32, cause: &'static str) {
        self.faults.entry(cause).or_default().push(line);
    }
}

fn sentence(line: u32, cause: &str) -> String {
    Note::new(line, format!("{cause}.")).to_string()
}
