//! Assembly as `llc`, `clang -S`, `hipcc --save-temps` and Triton write it.
//!
//! A function becomes the same [`Function`] as MIR does, its instructions holding their lines as written.
//! Spills are the instructions that LLVM marks with a comment, and on AMDGPU the lane moves too.

mod accesses;
mod amdgpu;
mod cpu;
mod edges;
mod effects;
mod expression;
mod listing;
mod stated;
mod statement;

use std::fmt;
use std::sync::{Arc, OnceLock};

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use self::cpu::Cpu;
use self::stated::Figures;
use self::statement::{Line, Statement, is_local};
use crate::flow::Control;
use crate::mir::{Function, Text, lines};
use crate::report::{Analysis, Code, Report, Slots};
use crate::targets::amdgpu::subtarget::Subtarget;
use crate::targets::{Config, Options};
use crate::{Error, Result};

pub(super) struct Assembly {
    pub text: Text,
    pub functions: Vec<Chunk>,
    pub notes: Vec<String>,
    machine: Machine,
    cpu: String,
    /// The names that `.file` gives to numbers.
    files: FxHashMap<u32, String>,
    figures: Vec<Figures>,
    /// The functions read so far, if the file is small.
    kept: Vec<OnceLock<Result<Read>>>,
}

type Read = (Function, Config, Arc<Context>);

/// Up to this size, every function is read to find the costliest, and kept.
const SMALL_BYTES: usize = 4 << 20;

/// A function's label and all that follows, up to the next function.
pub(super) struct Chunk {
    pub name: String,
    pub text: Text,
    line: u32,
}

#[derive(Clone, Copy, Debug)]
enum Machine {
    Amdgpu(Subtarget),
    Cpu(Cpu),
}

/// What the report needs beside a function's instructions.
pub(super) struct Context {
    /// Read once. It goes by position, so it fits the function before and after it is aligned.
    code: OnceLock<(Arc<Code>, Arc<Slots>)>,
    machine: Machine,
    figures: Figures,
    /// From each of these lines on, the place in the program's source.
    source_lines: Vec<(u32, ArcStr)>,
    /// The `implicit-def` comments: their line, and the register that holds nothing from there on.
    undefined: Vec<(u32, Text)>,
}

impl Assembly {
    pub fn read(text: Text) -> Result<Self> {
        let mut notes = Vec::new();
        let mut functions = split(&text);
        let is_cut = |last: &mut Chunk| {
            let ends = ["func_end", "-- End function", ".cfi_endproc"];
            // Compiler Explorer says so when it stops.
            text.trim_end().ends_with("[truncated; too many lines]")
                || text.contains("-- Begin function") && !ends.iter().any(|end| last.text.contains(end))
        };
        if functions.len() > 1
            && let Some(cut) = functions.pop_if(is_cut)
        {
            notes.push(format!("The file stops inside {}, which is left out.", cut.name));
        } else if functions.last_mut().is_some_and(is_cut) {
            notes.push(
                "The file stops inside its only function, so the counts are of the part that is there."
                    .to_owned(),
            );
        }
        let Some(first) = functions.first() else {
            return Err(Error::invalid(0, "this assembly holds no instructions"));
        };
        let (machine, cpu) = match amdgpu::identify(&text, &first.text, &mut notes) {
            Some((subtarget, cpu)) => (Machine::Amdgpu(subtarget), cpu),
            None => {
                let unknown = || {
                    Error::unsupported(
                        first.line,
                        "assembly for this processor; a pass log can be read for any target",
                    )
                };
                (Machine::Cpu(Cpu::identify(&text).ok_or_else(unknown)?), String::new())
            }
        };
        if !["%bb.", " Spill", " Reload"].iter().any(|comment| text.contains(comment)) {
            notes.push(
                "This assembly has none of LLVM's comments, and without them spills to memory cannot be told from \
                 other accesses. Compile with clang and -fverbose-asm; a disassembler cannot bring them back."
                    .to_owned(),
            );
        }
        if matches!(machine, Machine::Cpu(Cpu::Mips)) {
            notes.push("LLVM puts no comment on a delay slot, so a spill there is not counted.".to_owned());
        }
        let figures = stated::read(&text, &functions);
        let kept = functions.iter().filter(|_| text.len() <= SMALL_BYTES).map(|_| OnceLock::new()).collect();
        Ok(Self { kept, files: source_files(&text), text, functions, notes, machine, cpu, figures })
    }

    pub fn is_small(&self) -> bool {
        !self.kept.is_empty()
    }

    pub fn function(&self, index: usize) -> Result<Read> {
        match self.kept.get(index) {
            Some(kept) => kept.get_or_init(|| self.read_function(index)).clone(),
            None => self.read_function(index),
        }
    }

    fn read_function(&self, index: usize) -> Result<Read> {
        let listing = listing::read(&self.functions[index], self.machine, &self.files)?;
        let triple = match self.machine {
            Machine::Amdgpu(_) => "amdgcn-amd-amdhsa",
            Machine::Cpu(cpu) => cpu.triple(),
        };
        let wave64 = matches!(self.machine, Machine::Amdgpu(gpu) if gpu.wave_size == 64);
        let options = Options {
            target: Some(triple.to_owned()),
            cpu: Some(self.cpu.clone()),
            features: wave64.then(|| "+wavefrontsize64".to_owned()),
            ..Options::default()
        };
        let mut config = Config::resolve(&options, &Arc::default(), &Arc::default(), &listing.function);
        config.definition = self.figures[index].definition();
        let context = Context {
            code: OnceLock::new(),
            machine: self.machine,
            figures: self.figures[index].clone(),
            source_lines: listing.source_lines,
            undefined: listing.undefined,
        };
        Ok((listing.function, config, Arc::new(context)))
    }
}

impl Machine {
    fn control(self, code: &str) -> Control {
        match self {
            Self::Amdgpu(_) => amdgpu::control(code),
            Self::Cpu(cpu) => cpu.control(&Statement::new(code)),
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

impl Context {
    pub fn analyse<'a>(&'a self, function: &'a Function, config: &Config) -> Analysis<'a> {
        let (code, slots) = self.code.get_or_init(|| {
            let mut code = accesses::read(function, config, self);
            let slots = Slots::find(function, &mut code);
            (Arc::new(code), Arc::new(slots))
        });
        let mut analysis = Analysis::new(function, code.clone(), slots.clone());
        analysis.source_lines = &self.source_lines;
        analysis.add_limits(config, &|code| self.figures.resources(code));
        analysis
    }

    /// Adds what the file itself states.
    pub fn complete(&self, analysis: &Analysis, report: &mut Report) {
        self.figures.complete(analysis, report);
    }
}

/// A function is a name that instructions follow. Instructions above any name are a pasted fragment.
fn split(text: &Text) -> Vec<Chunk> {
    let mut starts = Vec::new();
    let mut label = Some(("pasted", 0, 1));
    let (mut end, mut is_marked, mut is_inside) = (text.len(), false, false);
    for (number, (offset, raw)) in (1..).zip(lines(text)) {
        let line = Line::new(raw);
        // Inline assembly may have labels of its own.
        if line.comment.starts_with("-- Begin function") || line.comment.starts_with("-- End function") {
            (is_marked, is_inside) = (line.comment.starts_with("-- Begin"), false);
        }
        // Where directives were filtered out, the metadata starts with one of its keys.
        if line.code.starts_with(".amdgpu_") && line.code.ends_with("metadata")
            || line.code.starts_with("amdhsa.")
        {
            end = offset;
            break;
        } else if let Some(name) = line.label().filter(|name| !is_local(name) && !is_inside) {
            label = Some((name, offset, number));
        } else if line.is_instruction() {
            starts.extend(label.take());
            is_inside = is_marked;
        }
    }
    let ends = starts.iter().skip(1).map(|&(_, offset, _)| offset).chain([end]);
    let chunk = |(&(name, start, line), end): (&(&str, usize, u32), usize)| Chunk {
        name: name.to_owned(),
        text: text.substr(start..end),
        line,
    };
    starts.iter().zip(ends).map(chunk).collect()
}

/// Reads `.file 1 "directory" "name.c"`, and CodeView's `.cv_file 1 "name.c" "checksum"`.
fn source_files(text: &str) -> FxHashMap<u32, String> {
    let file = |at: usize| {
        let parts = [(".", 2), (".cv_", 1)].iter().find(|(start, _)| text[..at].ends_with(start))?.1;
        let (number, rest) = text[at + "file".len()..].lines().next()?.split_once('"')?;
        let path = rest.split('"').step_by(2).take(parts).last()?;
        Some((number.trim().parse().ok()?, path.rsplit(['/', '\\']).next()?.to_owned()))
    };
    memchr::memmem::find_iter(text.as_bytes(), "file").filter_map(file).collect()
}
