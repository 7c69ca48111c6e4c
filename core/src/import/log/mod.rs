//! Logs from `-print-after-all`, `-print-before` and `-print-after`, under either pass manager.
//!
//! Opening a log only finds where each dump starts and ends. A dump is read when it is shown.

mod dump;
mod journey;
mod timeline;
mod unstated;

use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashMap;

use self::dump::Dump;
pub use self::journey::{Journey, Stage};
pub(super) use self::timeline::most_telling;
pub use self::timeline::{Effect, PassRun};
use crate::mir::{Function, Ir, Text, count_lines};
use crate::targets::{Config, Options, RunLine};
use crate::{Error, Result};

pub(super) struct Log {
    pub functions: Vec<History>,
    pub notes: Vec<String>,
    /// The flags of the command, if it was pasted along.
    run_line: Arc<RunLine>,
    /// The last dump of the whole IR module, which has the triple and the attributes.
    ir: Arc<Ir>,
}

/// One function's dumps, in order.
pub(super) struct History {
    pub name: String,
    dumps: Vec<Dump>,
}

impl Log {
    pub fn read(text: Text) -> Result<Self> {
        let mut dumps = find_dumps(&text);
        let mut notes = Vec::new();
        let has_others = dumps.len() > 1;
        if let Some((name, _)) = dumps.pop_if(|(_, last)| has_others && !last.is_whole) {
            notes.push(format!(
                "The log stops inside a dump of {name}, which is left out, as is anything after it."
            ));
        } else if dumps.first().is_some_and(|(_, only)| !only.is_whole) {
            notes.push(
                "The dump has no `# End machine code` line, so it may be only part of the function."
                    .to_owned(),
            );
        }
        let Some((_, first)) = dumps.first() else {
            let message = "this log has only dumps of LLVM IR, and spills appear later, in machine code.";
            return Err(Error::wrong_stage(0, message, "llc file.ll -print-after-all 2> file.log"));
        };
        let ir = module_dump(&text.substr(..first.text.range().start - text.range().start));
        let command = text.lines().take(20).find(|line| line.contains("-print-")).unwrap_or_default();
        let run_line = Arc::new(RunLine::read(&command.split_whitespace().collect::<Vec<_>>()));

        let mut functions: Vec<History> = Vec::new();
        let mut known = FxHashMap::default();
        for (name, dump) in dumps {
            let at = *known.entry(name).or_insert(functions.len());
            if at == functions.len() {
                functions.push(History { name: name.to_owned(), dumps: Vec::new() });
            }
            functions[at].dumps.push(dump);
        }
        Ok(Self { functions, notes, run_line, ir: Arc::new(ir) })
    }

    pub fn config(&self, options: &Options, function: &Function) -> Config {
        super::configure(options, &self.run_line, &self.ir, function)
    }
}

impl History {
    /// The function as the dump at `index` has it.
    pub fn read(&self, index: usize) -> Result<Function> {
        self.dumps[index].read(&self.name, self.variables_at(index), self.is_laid_out_at(index))
    }

    pub fn last(&self) -> usize {
        self.dumps.len() - 1
    }

    pub fn text(&self, index: usize) -> &str {
        &self.dumps[index].text
    }

    /// `after greedy`.
    pub fn title(&self, index: usize) -> String {
        let dump = &self.dumps[index];
        if dump.argument.is_empty() {
            String::new()
        } else {
            format!("{} {}", if dump.is_before { "before" } else { "after" }, dump.argument)
        }
    }
}

/// Every dump of machine code, with the name of its function.
fn find_dumps(text: &Text) -> Vec<(&str, Dump)> {
    // One search finds both `# Machine code for function` and `# End machine code for function`.
    const MARKER: &str = "achine code for function ";
    let mut dumps: Vec<(&str, Dump)> = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for at in memmem::find_iter(text.as_bytes(), MARKER) {
        let start = memchr::memrchr(b'\n', &text.as_bytes()[counted..at])
            .map_or(counted, |newline| counted + newline + 1);
        let is_start = text[..at].ends_with("# M");
        if !is_start && !text[..at].ends_with("# End m") || start == counted && !dumps.is_empty() {
            continue;
        }
        line += count_lines(&text[counted..start]);
        counted = start;
        if let Some((_, open)) = dumps.last_mut().filter(|(_, last)| !last.is_whole) {
            open.text = text.substr(open.text.range().start - text.range().start..start);
            open.is_whole = !is_start;
        }
        if is_start {
            let heading = text[at + MARKER.len()..].lines().next().unwrap_or_default();
            let banner = text[..start].trim_end().rsplit('\n').next().unwrap_or_default();
            dumps.push((
                heading.rsplit_once(':').map_or(heading, |(name, _)| name),
                Dump::new(text.substr(start..), line, banner),
            ));
        }
    }
    if dumps.is_empty() && !text.contains("*** IR Dump ") {
        dumps.push(("pasted", Dump::new(text.clone(), 1, "")));
    }
    dumps
}

/// `text` is the log up to its first machine code.
fn module_dump(text: &Text) -> Ir {
    let Some(start) = memmem::rfind(text.as_bytes(), b"\ntarget triple = ") else { return Ir::default() };
    let end =
        memmem::find(&text.as_bytes()[start..], b"*** IR Dump ").map_or(text.len(), |length| start + length);
    Ir::read(text.substr(start..end))
}
