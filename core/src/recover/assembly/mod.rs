//! Assembly as compilers write it, and disassembly.
//!
//! A function becomes the same [`Function`] as MIR does, its instructions holding their lines as written.
//! One walk follows its stack pointer to every access. The spills among those are the ones that the compiler
//! marked, or else those that [`inference`] finds.

mod accesses;
mod blocks;
mod calls;
mod debug;
mod departures;
mod disassembly;
mod doubts;
mod dwarf;
mod edges;
mod escapes;
mod identify;
mod inference;
mod labels;
mod outlined;
mod own_lanes;
mod pushes;
mod routines;
mod split;
mod totals;

use std::fmt;
use std::sync::{Arc, OnceLock};

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use self::debug::DebugInfo;
use self::dwarf::Dwarf;
use self::identify::{identify, unread_processor};
use self::split::Part;
use crate::input::{head, printing_dialect};
use crate::listing::{Declared, Dialect, FrameConvention, Line, Measure, Routine, RowLayout, SPILL_AREA};
use crate::mir::{Function, Text, count_lines};
use crate::report::{Analysis, Basis, Coverage, Known, Report, ReportCode, Slots, counted};
use crate::targets::{Config, Options, SettingOrigin};
use crate::{Error, Note, Result};

pub(crate) struct Assembly {
    pub text: Text,
    pub functions: Vec<Chunk>,
    pub notes: Vec<String>,
    /// Whether it is cut off, or has code for a processor that is not read.
    pub is_partial: bool,
}

type ChunkFunction = (Function, Config, Arc<Context>);

/// Up to this size, every function is read to find the costliest, and kept.
pub(crate) const SMALL_BYTES: usize = 4 << 20;
/// Further lines that are left out are only counted.
const MOST_NOTES: usize = 10;
const UNTOLD: &str = "too little here is typical of any processor whose assembly spillscope reads";

/// A function's label and its code.
pub(crate) struct Chunk {
    pub name: String,
    pub text: Text,
    line: u32,
    has_label: bool,
    /// Whether a directive or a comment says where it ends.
    has_end: bool,
    /// Whether some of its lines were left out.
    has_gap: bool,
    evidence: SpillEvidence,
    declared: Declared,
    /// Set if its dialect has read it already.
    routine: Option<Arc<Routine>>,
    file: Arc<File>,
    /// The function as it was read with no options, if the input is small.
    kept: OnceLock<Result<ChunkFunction>>,
}

/// What would mark a spill in a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SpillEvidence {
    /// LLVM's `Spill` and `Reload`.
    Comments,
    /// GCC's name for where it spills to, under `-fverbose-asm`.
    SpillArea,
    None,
}

/// What the functions of one compilation share.
struct File {
    dialect: &'static dyn Dialect,
    /// Set for a disassembly.
    layout: Option<RowLayout>,
    triple: &'static str,
    sources: debug::SourcePaths,
    /// The compilation's text, if it has debug sections that tell more than its comments do.
    with_dwarf: Option<Text>,
    dwarf: OnceLock<Dwarf>,
    /// See [`outlined::without_frame_accesses`].
    harmless_outlined: FxHashSet<String>,
}

/// What the report needs beside a function's instructions.
pub(crate) struct Context {
    /// Read once. It goes by position, so it fits the function before and after it is aligned.
    code: OnceLock<(Arc<ReportCode>, Arc<Slots>)>,
    dialect: &'static dyn Dialect,
    routine: Option<Arc<Routine>>,
    declared: Declared,
    /// The processor and the features that the user chose, if any.
    pub overrides: Option<Options>,
    evidence: SpillEvidence,
    frame: Option<&'static FrameConvention>,
    /// Whether it may start after its function's prologue.
    lacks_start: bool,
    addresses: Vec<u64>,
    shares: Vec<f32>,
    /// What was found out while splitting it into blocks.
    coverage: Coverage,
    debug: DebugInfo,
    /// The `implicit-def` comments: their line, and the register that holds nothing from there on.
    undefined: Vec<(u32, Text)>,
}

impl Assembly {
    pub fn read(text: Text) -> Result<Self> {
        if let Some(dialect) = printing_dialect(&text) {
            return routines::assembly(text, dialect);
        }
        let layout = RowLayout::of(head(&text));
        let mut split = match layout {
            Some(layout) => disassembly::split(&text, layout),
            None => split::split(&text),
        };
        let mut assembly =
            Self { text: text.clone(), functions: Vec::new(), notes: Vec::new(), is_partial: false };
        let mut refused = Vec::new();
        let mut builds = Vec::new();
        for part in &mut split.parts {
            match identify(&text, part, layout) {
                Ok(dialect) => {
                    if let Some(layout) = layout {
                        disassembly::split_unnamed(&text, part, dialect, layout);
                    }
                    builds.push(format!("{} from line {}", assembly.add(part, dialect, layout), part.line))
                }
                Err(processor) => refused.push((part.functions[0].line, processor)),
            }
        }
        if assembly.functions.is_empty() {
            let unread = || Some((split.strays.first()?.0, unread_processor(&text, None)));
            return Err(match refused.first().copied().or_else(unread) {
                Some((line, None)) => {
                    Error::invalid(line, format!("{UNTOLD}; a pass log can be read for any target"))
                }
                Some((line, Some(processor))) => Error::unsupported(
                    line,
                    format!("assembly for {processor}; a pass log can be read for any target"),
                ),
                None => Error::invalid(0, "this assembly holds no instructions"),
            });
        }
        assembly.is_partial = !refused.is_empty();
        let notes = &mut assembly.notes;
        if builds.len() > MOST_NOTES {
            notes.push(format!("This holds {} compilations.", builds.len()));
        } else if builds.len() > 1 {
            notes.push(format!("This holds several compilations: {}.", builds.join(", ")));
        }
        for (line, processor) in refused {
            notes.push(match processor {
                Some(name) => format!("At line {line}: assembly for {name} is not read, and is left out."),
                None => format!("At line {line}: {UNTOLD}, so it is left out."),
            });
        }
        if let Some(first) = split.data_sections.first() {
            let sections = counted(split.data_sections.len(), "section");
            notes.push(format!("Data is left out: {sections}, of which the first is {first}."));
        }
        for (line, stray) in split.strays.iter().take(MOST_NOTES) {
            let start = &stray[..stray.floor_char_boundary(60)];
            notes.push(format!("At line {line}: `{start}` is no instruction. It is left out."));
        }
        if let Some((line, _)) = split.strays.get(MOST_NOTES) {
            let count = split.strays.len() - MOST_NOTES;
            notes.push(format!("The same goes for {count} more, from line {line} on."));
        }
        if layout.is_none() {
            assembly.drop_cut_off_function();
        }
        let is_unknown =
            |chunk: &&Chunk| chunk.evidence == SpillEvidence::None && chunk.file.frame().is_none();
        if let Some(bare) = assembly.functions.iter().find(is_unknown) {
            assembly.notes.push(format!(
                "At line {}: {} has none of LLVM's comments, without which spills for {} cannot be told from \
                 other accesses. clang and llc write them, and nightly rustc does with -Z verbose-asm.",
                bare.line, bare.name, bare.file.triple
            ));
        }
        Ok(assembly)
    }

    /// Adds the functions of a part, and says what they are for.
    fn add(&mut self, part: &Part, dialect: &'static dyn Dialect, layout: Option<RowLayout>) -> String {
        let text = &self.text[part.range.clone()];
        let texts: Vec<_> = part
            .functions
            .iter()
            .map(|span| (span.name.unwrap_or_default(), &self.text[span.range.clone()]))
            .collect();
        let declarations = dialect.declarations(text, &texts);
        for (offset, note) in declarations.notes {
            self.notes.push(format!("At line {}: {note}.", part.line + count_lines(&text[..offset])));
        }
        let file = Arc::new(File {
            dialect,
            layout,
            triple: dialect.triple(text),
            sources: debug::source_files(if layout.is_some() { "" } else { text }),
            with_dwarf: debug::needs_dwarf(text).then(|| self.text.substr(part.range.clone())),
            dwarf: OnceLock::new(),
            harmless_outlined: outlined::without_frame_accesses(&texts, dialect),
        });
        let cpu = declarations.functions[0].cpu.as_ref();
        let title = cpu.map_or(file.triple, String::as_str).to_owned();

        // Filters drop the comments on labels and keep those on spills, so one function speaks for the rest.
        let may_have_comments = layout.is_none();
        let is_all_commented = may_have_comments
            && !part.functions.iter().any(|span| span.has_commented_label)
            && has_mark(text);
        let is_verbose =
            may_have_comments && (text.contains(SPILL_AREA) || text.contains(" options passed: "));
        for (span, declared) in part.functions.iter().zip(declarations.functions) {
            let code = self.text.substr(span.range.start..span.code_end.unwrap_or(span.range.end));
            let has_block_comments = || code.contains(" Depth=") || code.contains("%bb.");
            let is_commented = || {
                span.has_commented_label
                    || is_all_commented
                    || has_mark(&code)
                    || span.name.is_none() && has_block_comments()
            };
            let evidence = if is_verbose {
                SpillEvidence::SpillArea
            } else if may_have_comments && is_commented() {
                SpillEvidence::Comments
            } else {
                SpillEvidence::None
            };
            self.functions.push(Chunk {
                name: span.name.unwrap_or(Function::PASTED).to_owned(),
                line: span.line,
                has_label: span.name.is_some(),
                has_gap: span.has_gap,
                has_end: span.code_end.is_some()
                    || code.contains("func_end")
                    || code.contains(".cfi_endproc"),
                evidence,
                text: code,
                declared,
                routine: None,
                file: file.clone(),
                kept: OnceLock::new(),
            });
        }
        title
    }

    fn drop_cut_off_function(&mut self) {
        let Some(last) = self.functions.last() else { return };
        // Compiler Explorer says so when it stops.
        let is_cut = self.text.trim_end().ends_with("[truncated; too many lines]")
            || !last.has_end && !last.has_gap && self.text.contains("-- Begin function");
        if !is_cut {
            return;
        }
        let note = if self.functions.len() > 1 {
            let note = format!("The file stops inside {}, which is left out.", last.name);
            self.functions.pop();
            note
        } else {
            "The file stops inside its only function, so the counts are of the part that is there.".to_owned()
        };
        self.notes.insert(0, note);
        self.is_partial = true;
    }

    /// The files that its directives name.
    pub fn source_paths(&self) -> Vec<ArcStr> {
        let compilations = self.functions.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file));
        compilations.flat_map(|functions| functions[0].file.sources.values().cloned()).collect()
    }

    pub fn is_small(&self) -> bool {
        self.text.len() <= SMALL_BYTES
    }

    /// About how many stores and reloads a function has, from a search of its text. Where nothing marks them,
    /// they are counted only in a small input.
    pub fn spill_count(&self, index: usize) -> Known<usize> {
        let chunk = &self.functions[index];
        match chunk.evidence {
            _ if let Some(routine) = &chunk.routine => Known::Inferred(routine.spill_count()),
            SpillEvidence::Comments => Known::Inferred(
                chunk.occurrences([" Spill", " Reload"].iter().chain(chunk.file.dialect.lane_mnemonics())),
            ),
            _ if self.is_small()
                && let Ok((function, config, context)) = self.function(index, &Options::default()) =>
            {
                let (code, slots) = context.code(&function, &config);
                code.coverage.counts.max(Basis::Inferred).of(slots.spills().count())
            }
            _ => Known::Unknown,
        }
    }

    /// Of the options, those that describe the processor apply.
    pub fn function(&self, index: usize, options: &Options) -> Result<ChunkFunction> {
        let chunk = &self.functions[index];
        if self.is_small() && options.of_processor() == Options::default() {
            chunk.kept.get_or_init(|| chunk.read(options)).clone()
        } else {
            chunk.read(options)
        }
    }
}

impl File {
    fn dwarf(&self) -> Option<&Dwarf> {
        let text = self.with_dwarf.as_ref()?;
        Some(self.dwarf.get_or_init(|| Dwarf::read(text, &self.sources)))
    }

    fn frame(&self) -> Option<&'static FrameConvention> {
        self.dialect.frame(self.triple)
    }
}

impl Chunk {
    fn occurrences<'a>(&self, words: impl IntoIterator<Item = &'a &'a str>) -> usize {
        words.into_iter().map(|word| memchr::memmem::find_iter(self.text.as_bytes(), word).count()).sum()
    }

    /// How often it names the stack pointer, which stands in for its spills until they are counted.
    pub fn frame_mentions(&self) -> usize {
        let dialect = self.file.dialect;
        self.occurrences(dialect.frame_registers().first().into_iter().chain(dialect.lane_mnemonics()))
    }

    fn read(&self, chosen: &Options) -> Result<ChunkFunction> {
        let listing = match self.file.layout {
            _ if let Some(routine) = &self.routine => routines::listing(self, routine)?,
            Some(layout) => disassembly::read(self, layout)?,
            None => blocks::read(self)?,
        };
        let mut declared = self.declared.clone();
        let own_cpu = self.declared.cpu.as_deref();
        let cpu = chosen.cpu.as_deref().filter(|cpu| !cpu.is_empty());
        let features = chosen
            .features
            .as_deref()
            .filter(|features| !features.is_empty() && *features != declared.features);
        let options = Options {
            target: Some(self.file.triple.to_owned()),
            cpu: cpu.or(own_cpu).map(str::to_owned),
            features: Some(features.map_or_else(
                || declared.features.clone(),
                |chosen| format!("{},{chosen}", declared.features),
            )),
            ..chosen.of_processor()
        };
        let mut config = Config::resolve(&options, &Arc::default(), &Arc::default(), &listing.function);
        config.triple.origin = SettingOrigin::Module;
        if cpu.is_none() && own_cpu.is_some() {
            config.cpu.origin =
                if declared.is_cpu_assumed { SettingOrigin::Assumed } else { SettingOrigin::Module };
        }
        config.definition = declared.definition.clone();
        // What the compiler worked out for its own processor does not hold for another.
        if features.is_some() || cpu.is_some() && cpu != own_cpu {
            declared.resources.waves = None;
            if declared.resources.vectors.is_some() {
                declared.resources.all_vectors = None;
            }
            declared.totals.retain(|total| total.measure != Measure::Waves);
        }
        let is_launched = chosen.block_size.is_some() || chosen.shared_bytes.is_some();
        let context = Context {
            code: OnceLock::new(),
            dialect: self.file.dialect,
            routine: self.routine.clone(),
            declared,
            overrides: (cpu.is_some() || features.is_some() || is_launched).then(|| chosen.of_processor()),
            evidence: self.evidence,
            frame: self.file.frame(),
            lacks_start: listing.lacks_start,
            addresses: listing.addresses,
            shares: listing.shares,
            coverage: listing.coverage,
            debug: listing.debug,
            undefined: listing.undefined,
        };
        Ok((listing.function, config, Arc::new(context)))
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

impl Context {
    fn code(&self, function: &Function, config: &Config) -> &(Arc<ReportCode>, Arc<Slots>) {
        self.code.get_or_init(|| {
            let (code, slots) = match &self.routine {
                Some(routine) => routines::code(routine, function, config, &self.coverage),
                None => accesses::read(function, config, self),
            };
            (Arc::new(code), Arc::new(slots))
        })
    }

    pub fn has_line_info(&self) -> bool {
        !self.debug.lines.is_empty()
    }

    pub fn knows_slots(&self, function: &Function, config: &Config) -> bool {
        self.code(function, config).0.coverage.slots() != Basis::Unknown
    }

    pub fn notes(&self, function: &Function, config: &Config) -> Vec<Note> {
        self.code(function, config).0.coverage.notes(function.name())
    }

    pub fn analyse<'a>(&'a self, function: &'a Function, config: &Config) -> Analysis<'a> {
        let (code, slots) = self.code(function, config);
        let mut analysis = Analysis::new(function, code.clone(), slots.clone());
        analysis.source_map = Some(&self.debug.lines);
        analysis.dialect = Some(self.dialect);
        analysis.add_limits(config, Some(self.declared.resources));
        analysis
    }

    /// Adds what the file itself states.
    pub fn complete(&self, analysis: &Analysis, report: &mut Report) {
        let is_gpu = self.routine.is_some() || self.frame.is_some_and(|frame| frame.is_private);
        totals::infer_limits(analysis, is_gpu, report);
        report.stated = totals::compare(&self.declared, analysis, &report.summary);
    }
}

fn has_mark(text: &str) -> bool {
    [" Spill", " Reload"].iter().any(|word| {
        memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
            let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
            Line::new(&text[start..at + word.len()]).mark().is_some()
        })
    })
}
