//! One input, whatever its kind, as a list of functions.

use std::sync::Arc;

use memchr::memmem;

use super::assembly::{self, Assembly};
use super::log::Log;
use super::{Input, Shown, stored};
use crate::input::{Kind, clean_any};
use crate::mir::{Function, Module};
use crate::report::{Analysis, Known};
use crate::targets::{Config, Options, RunLine};
use crate::{Result, Session};

pub(super) struct Source {
    /// The file's name.
    pub title: String,
    pub names: Vec<String>,
    pub notes: Vec<String>,
    /// The first error that the compiler reported in it.
    pub failure: Option<String>,
    pub content: Content,
}

pub(super) enum Content {
    Mir(Module),
    Log(Log),
    Assembly(Assembly),
    Trace(Box<Shown>),
}

/// A function as its input has it.
pub(super) struct Listing {
    pub function: Function,
    pub config: Config,
    pub assembly: Option<Arc<assembly::Context>>,
}

impl Source {
    pub fn read(input: Input) -> Result<Self> {
        let cleaned = clean_any(input.text)?;
        let mut notes = cleaned.notes;
        notes.extend(cleaned.cut_off.map(|(_, error)| format!("At {error}.")));
        let content = match cleaned.kind {
            Kind::Mir => Content::Mir(Module::read(cleaned.text, cleaned.first_line)?),
            Kind::Log => Content::Log(Log::read(cleaned.text)?),
            Kind::Assembly => Content::Assembly(Assembly::read(cleaned.text)?),
            Kind::Trace => Content::Trace(Box::new(stored::read(&cleaned.text)?)),
        };
        let names = match &content {
            Content::Mir(module) => module.functions().iter().map(|function| function.name.clone()).collect(),
            Content::Log(log) => {
                notes.extend_from_slice(&log.notes);
                log.functions.iter().map(|function| function.name.clone()).collect()
            }
            Content::Assembly(assembly) => {
                notes.extend_from_slice(&assembly.notes);
                assembly.functions.iter().map(|function| function.name.clone()).collect()
            }
            Content::Trace(shown) => vec![shown.trace.after.name().to_owned()],
        };
        let failure = match &content {
            Content::Log(log) => log.failure.clone(),
            _ => cleaned.failure,
        };
        Ok(Self { title: input.name, names, notes, failure, content })
    }

    pub fn kind(&self) -> Kind {
        match self.content {
            Content::Mir(_) => Kind::Mir,
            Content::Log(_) => Kind::Log,
            Content::Assembly(_) => Kind::Assembly,
            Content::Trace(_) => Kind::Trace,
        }
    }

    pub fn session(&self, options: &Options) -> Option<Session> {
        let Content::Mir(module) = &self.content else { return None };
        Some(Session::new(module.clone(), options.clone()))
    }

    /// Of a log, the function's last dump.
    pub fn listing(&self, index: usize, options: &Options) -> Result<Listing> {
        let (function, config, assembly) = match &self.content {
            Content::Mir(module) => {
                let function = module.functions()[index].read()?;
                let config = Config::resolve(options, &Arc::new(RunLine::of(module)), module.ir(), &function);
                (function, config, None)
            }
            Content::Log(log) => {
                let function = log.functions[index].read(log.functions[index].last())?;
                let config = log.functions[index].config(options, &function);
                (function, config, None)
            }
            Content::Assembly(assembly) => {
                let (function, config, context) = assembly.function(index, options)?;
                (function, config, Some(context))
            }
            Content::Trace(shown) => {
                (shown.trace.after.clone(), shown.config.clone(), shown.assembly.clone())
            }
        };
        Ok(Listing { function, config, assembly })
    }

    /// Of a log, that of the function's last dump. A trace has none.
    pub fn text(&self, index: usize) -> &str {
        match &self.content {
            Content::Mir(module) => &module.functions()[index].text,
            Content::Log(log) => log.functions[index].text(log.functions[index].last()),
            Content::Assembly(assembly) => &assembly.functions[index].text,
            Content::Trace(_) => "",
        }
    }

    /// About how many stores and reloads a function has, from a search of its text.
    pub fn spill_count(&self, index: usize) -> Known<usize> {
        let text = self.text(index);
        let find = |word| memmem::find_iter(text.as_bytes(), word);
        Known::Inferred(match &self.content {
            Content::Mir(_) | Content::Log(_) => {
                let is_access = |&at: &usize| text[..at].ends_with("into ") || text[..at].ends_with("from ");
                find("%stack.").filter(is_access).count() + find("_VGPR ").count() + find("WRITELANE").count()
            }
            Content::Assembly(assembly) => return assembly.functions[index].spill_count(),
            Content::Trace(shown) if shown.is_assembly => {
                return shown.summary().spill_instructions().map(|&count| count as usize);
            }
            Content::Trace(shown) => {
                shown.trace.after.instructions().filter(|(_, each)| each.names_frame()).count()
            }
        })
    }
}

impl Listing {
    pub fn analyse(&self) -> Analysis<'_> {
        match &self.assembly {
            Some(context) => context.analyse(&self.function, &self.config),
            None => Analysis::of_mir(&self.function, &self.config, None),
        }
    }
}
