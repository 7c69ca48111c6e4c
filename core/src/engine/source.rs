//! One input, whatever its kind, as a list of functions.

use std::sync::Arc;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{Origin, Shown, stored};
use crate::input::{Cleaned, Kind, clean_any};
use crate::mir::{Function, Text};
use crate::recover::assembly::{self, Assembly};
use crate::recover::log::Log;
use crate::report::{Analysis, Known};
use crate::session::Session;
use crate::targets::{Config, Options, Totals, foreign, partial_readers};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The file's name, or empty for a paste. It never decides the format.
    pub name: String,
    pub text: Text,
}

impl Input {
    pub fn new(name: impl Into<String>, text: impl Into<Text>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Whether it is LLVM IR, which `llc` has to compile first.
    pub fn is_llvm_ir(&self) -> bool {
        memmem::find(self.text.as_bytes(), b"define ").is_some()
            && clean_any(self.text.clone()).is_err_and(|error| error.message == foreign::llvm_ir().message)
    }
}

pub(super) struct OpenedSource {
    /// The file's name.
    pub title: String,
    pub names: Vec<String>,
    pub notes: Vec<String>,
    /// The first error that the compiler reported in it.
    pub failure: Option<String>,
    /// Whether some function was left out.
    pub is_partial: bool,
    pub content: SourceContent,
}

pub(super) enum SourceContent {
    Mir(Box<Session>),
    Log(Log),
    Assembly(Assembly),
    Trace(Box<Shown>),
    Totals(Totals),
}

/// A function as its input has it.
pub(super) struct ListedFunction {
    pub function: Function,
    pub config: Config,
    pub assembly: Option<Arc<assembly::Context>>,
}

impl OpenedSource {
    pub fn read(title: String, cleaned: Cleaned, options: &Options) -> Result<Self> {
        let (mut notes, mut failure) = (cleaned.notes.clone(), cleaned.failure.clone());
        notes.extend(cleaned.cut_off.iter().map(|(_, error)| format!("At {error}.")));
        let is_cut_off = cleaned.cut_off.is_some();
        let content = match cleaned.kind {
            Kind::Mir => SourceContent::Mir(Box::new(Session::of(cleaned, options.clone())?)),
            Kind::Log => SourceContent::Log(Log::read(cleaned.text, options)?),
            Kind::Assembly => {
                let mut assembly = Assembly::read(cleaned.text)?;
                if let Some(totals) = Totals::find(&cleaned.whole, options) {
                    assembly.add_totals(&totals);
                }
                SourceContent::Assembly(assembly)
            }
            Kind::Totals => SourceContent::Totals(
                Totals::find(&cleaned.text, options)
                    .ok_or_else(|| Error::invalid(0, "there are no totals here"))?,
            ),
            Kind::Trace => SourceContent::Trace(Box::new(stored::read(&cleaned.text)?)),
        };
        let names = match &content {
            SourceContent::Mir(session) => {
                session.module.functions().iter().map(|function| function.name.clone()).collect()
            }
            SourceContent::Log(log) => {
                notes.extend_from_slice(&log.notes);
                failure.clone_from(&log.failure);
                log.functions.iter().map(|function| function.name.clone()).collect()
            }
            SourceContent::Assembly(assembly) => {
                notes.extend_from_slice(&assembly.notes);
                assembly.functions.iter().map(|function| function.name.clone()).collect()
            }
            SourceContent::Trace(shown) => vec![shown.trace.after.name().to_owned()],
            SourceContent::Totals(totals) => {
                notes.push(format!(
                    "These are the totals of {}, without the code. {} The command is `{}`.",
                    totals.tool, totals.advice, totals.command
                ));
                totals.rows.iter().map(|row| row.name.clone()).collect()
            }
        };
        let is_partial = match &content {
            SourceContent::Log(log) => log.functions.iter().any(|function| function.is_cut_off),
            SourceContent::Assembly(assembly) => assembly.is_partial,
            _ => is_cut_off,
        };
        Ok(Self { title, names, notes, failure, is_partial, content })
    }

    /// Takes in the totals of another input, to be checked against the code or listed with its own.
    pub fn joined(mut self, other: Self) -> Result<Self> {
        match (&mut self.content, other.content) {
            (SourceContent::Assembly(assembly), SourceContent::Totals(totals)) => {
                let known = assembly.notes.len();
                assembly.add_totals(&totals);
                self.notes.extend_from_slice(&assembly.notes[known..]);
            }
            (SourceContent::Totals(own), SourceContent::Totals(totals)) if own.tool == totals.tool => {
                own.rows.extend(totals.rows);
                self.names.extend(other.names);
                self.notes.push(
                    "Totals are not compared: the rows of the second input follow those of the first."
                        .to_owned(),
                );
            }
            _ => {
                return Err(Error::invalid(
                    0,
                    "a compiler's totals can be opened only beside its assembly or disassembly",
                ));
            }
        }
        Ok(self)
    }

    pub fn kind(&self) -> Kind {
        match self.content {
            SourceContent::Mir(_) => Kind::Mir,
            SourceContent::Log(_) => Kind::Log,
            SourceContent::Assembly(_) => Kind::Assembly,
            SourceContent::Trace(_) => Kind::Trace,
            SourceContent::Totals(_) => Kind::Totals,
        }
    }

    /// Of a log, the function's last dump.
    pub fn listing(&self, index: usize, options: &Options) -> Result<ListedFunction> {
        let (function, config, assembly) = match &self.content {
            SourceContent::Mir(session) => {
                let function = session.module.functions()[index].read()?;
                let config = session.config(&function);
                (function, config, None)
            }
            SourceContent::Log(log) => {
                let (function, config) = log.functions[index].dump(log.functions[index].last(), options)?;
                (function, config, None)
            }
            SourceContent::Assembly(assembly) => {
                let (function, config, context) = assembly.function(index, options)?;
                (function, config, Some(context))
            }
            SourceContent::Trace(shown) => {
                (shown.trace.after.clone(), shown.config.clone(), shown.context().cloned())
            }
            SourceContent::Totals(Totals { tool, advice, command, .. }) => {
                return Err(Error::wrong_stage(
                    0,
                    format!("these are the totals of {tool}, without the code. {advice}"),
                    *command,
                ));
            }
        };
        Ok(ListedFunction { function, config, assembly })
    }

    /// Of a log, that of the function's last dump. A trace has none.
    pub fn text(&self, index: usize) -> &str {
        match &self.content {
            SourceContent::Mir(session) => &session.module.functions()[index].text,
            SourceContent::Log(log) => log.functions[index].text(log.functions[index].last()),
            SourceContent::Assembly(assembly) => &assembly.functions[index].text,
            SourceContent::Trace(_) | SourceContent::Totals(_) => "",
        }
    }

    /// See [`assembly::Chunk::frame_mentions`].
    pub fn frame_mentions(&self, index: usize) -> usize {
        let SourceContent::Assembly(assembly) = &self.content else { return 0 };
        assembly.functions[index].frame_mentions()
    }

    /// About how many stores and reloads a function has, from a search of its text.
    pub fn spill_count(&self, index: usize) -> Known<usize> {
        let text = self.text(index);
        let find = |word| memmem::find_iter(text.as_bytes(), word);
        Known::Inferred(match &self.content {
            SourceContent::Mir(_) | SourceContent::Log(_) => {
                let is_access = |&at: &usize| text[..at].ends_with("into ") || text[..at].ends_with("from ");
                let lane_moves = partial_readers().flat_map(|target| target.lane_move_words());
                find("%stack.").filter(is_access).count() + lane_moves.flat_map(|word| find(word)).count()
            }
            SourceContent::Assembly(assembly) => return assembly.spill_count(index),
            SourceContent::Totals(_) => return Known::Unknown,
            SourceContent::Trace(shown) if let Origin::Assembly(..) = shown.origin => {
                return shown.summary().spill_instructions().map(|&count| count as usize);
            }
            SourceContent::Trace(shown) => {
                shown.trace.after.instructions().filter(|(_, each)| each.names_frame()).count()
            }
        })
    }
}

impl ListedFunction {
    pub fn of_mir((function, config): (Function, Config)) -> Self {
        Self { function, config, assembly: None }
    }

    pub fn analyse(&self) -> Analysis<'_> {
        match &self.assembly {
            Some(context) => context.analyse(&self.function, &self.config),
            None => Analysis::of_mir(&self.function, &self.config, None),
        }
    }
}
