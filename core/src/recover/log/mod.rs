//! Logs from `-print-after-all`, `-print-before` and `-print-after`, under either pass manager.
//!
//! Opening a log only finds where each dump starts and ends. A dump is read when it is shown.

mod dump;
mod journey;
mod lanes;
mod pass_name;
mod sections;
mod timeline;
mod unstated;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use self::dump::Dump;
pub use self::journey::{Journey, Stage};
use self::sections::Sections;
pub use self::timeline::{Effect, PassRun, Scrutiny};
use crate::mir::{Function, Ir, Text};
use crate::targets::{Config, Options, RunLine, SettingOrigin};
use crate::{Error, Result};

pub(crate) struct Log {
    pub functions: Vec<History>,
    pub notes: Vec<String>,
    /// The first error that the compiler reported.
    pub failure: Option<String>,
    /// The function that it was working on then.
    pub failed_function: Option<usize>,
}

/// One function's dumps, in order.
pub(crate) struct History {
    pub name: String,
    /// Whether the log stops inside one of them.
    pub is_cut_off: bool,
    dumps: Vec<Dump>,
    /// The flags of the `llc` command, if it was pasted along.
    run_line: Arc<RunLine>,
    /// The last dump of the whole IR module, which has the triple and the attributes.
    ir: Arc<Ir>,
    /// The last dump, if it can be read. It shows most of the target, where that has to be assumed.
    most_lowered: OnceLock<Option<Function>>,
}

impl Log {
    pub fn read(text: Text, options: &Options) -> Result<Self> {
        let Sections { dumps, cut_off, mut notes, failure } = Sections::find(&text);
        if dumps.is_empty() {
            let message = "this log has only dumps of LLVM IR, and spills appear later, in machine code.";
            return Err(match failure {
                Some((_, failure)) => Error::invalid(0, format!("{failure} (The log has no machine code.)")),
                None => Error::wrong_stage(0, message, "llc file.ll -print-after-all 2> file.log"),
            });
        }

        let mut functions: Vec<History> = Vec::new();
        let mut known: FxHashMap<&str, usize> = FxHashMap::default();
        let mut module = (0..0, Arc::new(Ir::default()));
        let (mut marked_as_failed, mut last_before_failure) = (None, None);
        for found in dumps {
            // A log of several compilations has the same name again.
            let continued =
                known.get(found.name).copied().filter(|&at| functions[at].is_continued_by(&found.dump));
            let at = continued.unwrap_or(functions.len());
            if continued.is_none() {
                if module.0 != found.module {
                    module = (found.module.clone(), Arc::new(Ir::read(text.substr(found.module))));
                }
                known.insert(found.name, at);
                functions.push(History {
                    name: found.name.to_owned(),
                    is_cut_off: cut_off.contains(found.name),
                    dumps: Vec::new(),
                    run_line: Arc::new(RunLine::read(&found.command.split_whitespace().collect::<Vec<_>>())),
                    ir: module.1.clone(),
                    most_lowered: OnceLock::new(),
                });
            }
            if failure.as_ref().is_some_and(|(line, _)| found.dump.line < *line) {
                last_before_failure = Some(at);
            }
            if failure.is_some() && found.dump.has_failed() {
                marked_as_failed.get_or_insert(at);
            }
            functions[at].dumps.push(found.dump);
        }
        notes.extend(functions[0].assumption(options));
        let failure = failure.map(|(_, sentence)| sentence);
        Ok(Self { functions, notes, failure, failed_function: marked_as_failed.or(last_before_failure) })
    }
}

impl History {
    /// The function as the dump at `index` has it.
    pub fn read(&self, index: usize) -> Result<Function> {
        self.dumps[index].read(&self.name, self.variables_at(index), self.is_laid_out_at(index))
    }

    /// That, with its settings.
    pub fn dump(&self, index: usize, options: &Options) -> Result<(Function, Config)> {
        let function = self.read(index)?;
        let config = self.config(options, &function);
        Ok((function, config))
    }

    /// See [`Dump::positions`].
    pub fn positions(&self, index: usize, function: &Function) -> Option<Vec<Option<u32>>> {
        self.dumps[index].positions(function)
    }

    /// The same for every dump. `function` is one of them.
    pub fn config(&self, options: &Options, function: &Function) -> Config {
        let config = Config::resolve(options, &self.run_line, &self.ir, function);
        if config.cpu.origin != SettingOrigin::Assumed {
            return config;
        }
        match self.most_lowered() {
            Some(last) => Config::resolve(options, &self.run_line, &self.ir, last),
            None => config,
        }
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
        if dump.pass.short.is_empty() {
            String::new()
        } else {
            format!("{} {}", if dump.is_before { "before" } else { "after" }, dump.pass.short)
        }
    }

    fn most_lowered(&self) -> Option<&Function> {
        self.most_lowered.get_or_init(|| self.read(self.last()).ok()).as_ref()
    }

    /// No pass takes a function back into SSA form.
    fn is_continued_by(&self, dump: &Dump) -> bool {
        !dump.has_property("IsSSA") || self.dumps[self.last()].has_property("IsSSA")
    }

    fn assumption(&self, options: &Options) -> Option<String> {
        let cpu = self.config(options, self.most_lowered()?).cpu;
        (cpu.origin == SettingOrigin::Assumed && !cpu.value.is_empty()).then(|| {
            format!(
                "The log does not name the processor, so {} is assumed unless you choose one. It is read from an \
                 llc command with -mcpu pasted above the log, or from a dump of the whole IR module.",
                cpu.value
            )
        })
    }
}
