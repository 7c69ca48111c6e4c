//! An open `.mir` file, whose functions are read and lowered one at a time, on demand.

use std::sync::Arc;

use crate::input::{self, Cleaned};
use crate::mir::{Function, Module, Text};
use crate::targets::{CallSites, Config, Options, Pass, RunLine};
use crate::trace::{Rewriter, Trace};
use crate::workers::Workers;
use crate::{Error, Note, Result};

#[derive(Clone, Debug)]
pub struct Session {
    pub module: Module,
    pub options: Options,
    /// The function that the file stops inside, which `module` does not have.
    pub cut_off: Option<(String, Error)>,
    /// What had to be assumed to read the file.
    notes: Vec<String>,
    run_line: Arc<RunLine>,
}

/// One function, lowered.
#[derive(Clone, Debug)]
pub struct Lowering {
    pub config: Config,
    /// The passes that ran, in order.
    pub passes: Vec<&'static Pass>,
    pub trace: Trace,
}

/// A whole file, lowered.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// A function that could not be lowered stands here as it came, under a comment that says why.
    pub output: String,
    /// Those functions by name, and last the one that the file stops inside, if it is cut off.
    pub errors: Vec<(String, Error)>,
    session: Session,
}

impl Lowered {
    /// What lowering passed over or assumed, each with its line. This reads every function again.
    pub fn notes(&self) -> Vec<String> {
        self.session.notes()
    }
}

impl Session {
    pub fn open(source: impl Into<Text>, options: Options) -> Result<Self> {
        Self::of(input::clean(source.into())?, options)
    }

    /// The same, but a file that stops inside its first function has none, and is no error.
    pub(crate) fn open_even_if_cut(source: Text, options: Options) -> Result<Self> {
        Self::open(source.clone(), options.clone()).or_else(|error| {
            match input::cut_first_function(&source) {
                Some(name) => {
                    Ok(Self { cut_off: Some((name, error)), ..Self::new(Module::default(), options) })
                }
                None => Err(error),
            }
        })
    }

    pub(crate) fn of(cleaned: Cleaned, options: Options) -> Result<Self> {
        let module = Module::read(cleaned.text, cleaned.first_line)?;
        Ok(Self { cut_off: cleaned.cut_off, notes: cleaned.notes, ..Self::new(module, options) })
    }

    pub fn new(module: Module, options: Options) -> Self {
        Self { run_line: Arc::new(RunLine::of(&module)), module, options, cut_off: None, notes: Vec::new() }
    }

    /// The target and settings in force for a function of this file.
    pub fn config(&self, function: &Function) -> Config {
        Config::resolve(&self.options, &self.run_line, self.module.ir(), function)
    }

    /// Reads and lowers the function at `index` in `module.functions()`.
    pub fn lower(&self, index: usize) -> Result<Lowering> {
        self.lower_function(self.module.functions()[index].read()?)
    }

    pub fn lower_function(&self, function: Function) -> Result<Lowering> {
        let config = self.config(&function);
        let passes = config.passes(&function)?;
        let mut rewriter = Rewriter::new(function);
        run_passes(&passes, &config, &mut rewriter, &|_| {})?;
        Ok(Lowering { config, passes, trace: rewriter.finish() })
    }

    /// The `trace.after` of [`Self::lower`], for less time and memory.
    fn lowered(&self, index: usize) -> Result<Function> {
        let function = self.module.functions()[index].read()?;
        let config = self.config(&function);
        let passes = config.passes(&function)?;
        Rewriter::without_trace(function, |rewriter| run_passes(&passes, &config, rewriter, &|_| {}))
    }

    #[cfg(feature = "internals")]
    pub fn lower_all(&self) -> Result<Lowered> {
        self.lower_on(&crate::workers::InOrder)
    }

    pub fn lower_on(&self, workers: &impl Workers) -> Result<Lowered> {
        let functions = self.module.functions();
        let mut errors = Vec::new();
        let mut lowered = (0..functions.len()).step_by(workers.batch()).flat_map(|first| {
            workers.map(workers.batch().min(functions.len() - first), |at| self.lowered(first + at))
        });
        let output = self.module.print(|index, out| match lowered.next() {
            None => {}
            Some(Ok(function)) => function.print(out),
            Some(Err(error)) => {
                out.extend([
                    "# Not lowered: ",
                    &error.to_string().replace(['\n', '\r'], " "),
                    "\n",
                    &functions[index].text,
                ]);
                errors.push((functions[index].name.clone(), error));
            }
        });
        if errors.len() == functions.len() {
            Err(errors.swap_remove(0).1)
        } else {
            errors.extend(self.cut_off.clone());
            Ok(Lowered { output, errors, session: self.clone() })
        }
    }

    /// What lowering passes over or assumes, each with its line. This reads every function again.
    pub fn notes(&self) -> Vec<String> {
        let functions = self.module.functions().iter().filter_map(|source| source.read().ok());
        let found = functions.flat_map(|function| self.config(&function).notes(&function));
        [self.notes.clone(), Note::sentences(found.collect())].concat()
    }
}

/// The one driver of lowerings. `between` stands in for the passes that LLVM runs from one to the next.
pub(crate) fn run_passes(
    passes: &[&Pass],
    config: &Config,
    rewriter: &mut Rewriter,
    between: &dyn Fn(&mut Rewriter),
) -> Result<()> {
    let target = config.require_target(rewriter.function())?;
    config.check(target)?;
    let call_sites = CallSites::read(rewriter.function());
    for (position, pass) in passes.iter().enumerate() {
        if position > 0 {
            between(rewriter);
        }
        target.lower(pass, config, rewriter)?;
    }
    call_sites.follow(rewriter);
    let function = rewriter.function();
    match function.frame().objects().find(|object| !object.is_within_limits()) {
        Some(object) => {
            let message =
                format!("lowering needs {}, whose number, size or offset is past the limit", object.index);
            Err(Error::limit(function.line(), message))
        }
        None => Ok(()),
    }
}
