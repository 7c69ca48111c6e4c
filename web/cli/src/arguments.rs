//! The command line, whose comments are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand, ValueEnum};
use spillscope_core::Options;

/// Shows which values a compiler spilled, why, what that costs, and whether they came back intact.
#[derive(Parser)]
#[command(
    name = "spillscope",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  spillscope open -- clang -O2 -c hot.c
  spillscope report kernel.s
  spillscope check old/ new/

Exit status: 0 for fine, 1 for worse or violated, 2 for anything that could not be read or decided."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub verb: Verb,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Shows an input in the browser, with the source files that it names
    #[command(after_help = "\
Examples:
  spillscope open kernel.s
  spillscope open --watch -- hipcc -O3 --offload-arch=gfx942 -c kernel.hip
  spillscope open --passes --function hot -- clang -O2 -c hot.c
  spillscope open --html spills.html ./program")]
    Open(Open),
    /// Prints the costliest variables and loops
    #[command(after_help = "\
Examples:
  spillscope report -- gcc -O2 -c hot.c
  spillscope report -- rustc -O --crate-type lib hot.rs
  spillscope report ./program --profile callgrind.out.1234
  spillscope report --before old.s new.s --format markdown
  spillscope report kernel.cubin --format json > baseline.json")]
    Report(Report),
    /// Fails if spills in loops, scratch or occupancy got worse
    #[command(after_help = "\
Examples:
  spillscope check old.s new.s
  spillscope check old/ new/ --allow-scratch 64 --format github
  spillscope check baseline.json -- nvcc -O3 -arch=sm_90 -c kernel.cu")]
    Check(Check),
    /// Lowers the spills in a .mir file, and prints it
    #[command(after_help = "\
Examples:
  spillscope lower kernel.mir > lowered.mir
  spillscope lower kernel.mir --pass si-lower-sgpr-spills --cpu gfx942")]
    Lower(Lower),
    /// Proves that a pass kept every value: of two .mir files, or of each pass in a log
    #[command(after_help = "\
Examples:
  spillscope verify before.mir after.mir
  spillscope verify passes.log --format json
  spillscope verify -- clang -O2 -c hot.c")]
    Verify(Verify),
    /// Tells where the register allocator put each spilled value, and our reading of why
    #[command(after_help = "\
Examples:
  spillscope why before.mir after.mir
  spillscope why passes.log --function hot --value %30
  spillscope why -- clang -O2 -g -c hot.c")]
    Why(Why),
    /// Grades students' register allocations of a program, and prints a CSV table
    #[command(after_help = "\
Examples:
  spillscope grade exercise.tac hand-ins/ --registers 3 > grades.csv
  spillscope grade exercise.tac mine.txt --registers 3 --format text

A hand-in has a line `a: r1` or `c: spill` for each variable, or is the program rewritten with r1, r2 and M[s0].
The exit status is 1 if any is not valid.")]
    Grade(crate::grade::GradeArguments),
    /// Prints a shell's completion script
    #[command(after_help = "Example:\n  source <(spillscope completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Subject {
    /// Assembly, MIR, a pass log, LLVM IR, an object, an executable or a cubin; `-` is standard input
    #[arg(value_name = "INPUT", required_unless_present = "command", conflicts_with = "command")]
    pub file: Option<PathBuf>,
    /// In place of a file, your own clang, gcc, hipcc, nvcc, rustc or llc command
    #[arg(last = true, value_name = "COMPILER")]
    pub command: Vec<OsString>,
}

#[derive(Args)]
pub struct Passes {
    /// Asks an LLVM compiler for a pass log in place of assembly
    #[arg(long)]
    pub passes: bool,
    /// Keeps that log to the function with this symbol
    #[arg(long, value_name = "SYMBOL", requires = "passes")]
    pub function: Option<String>,
}

/// What is read beside the input.
#[derive(Args)]
pub struct Beside {
    /// A folder whose source files may be read, besides the working folder
    #[arg(long, value_name = "FOLDER")]
    pub source_root: Vec<PathBuf>,
    /// A profile of INPUT, which is then a program or its disassembly: from callgrind --dump-instr=yes, or perf annotate
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "In place of what the input says")]
pub struct Settings {
    /// LLVM's name for the pass to run on MIR, or several joined by commas
    #[arg(long)]
    pass: Option<String>,
    /// A target's name, or a triple
    #[arg(long)]
    target: Option<String>,
    /// The processor
    #[arg(long)]
    cpu: Option<String>,
    /// As for -mattr: +a,-b
    #[arg(long, allow_hyphen_values = true)]
    features: Option<String>,
    /// As for llc
    #[arg(long, value_name = "MODEL")]
    relocation_model: Option<String>,
    /// The name of a historical strategy
    #[arg(long)]
    strategy: Option<String>,
    /// The threads in a block of a CUDA kernel [default: its launch bounds, or 256]
    #[arg(long, value_name = "THREADS")]
    block_size: Option<u32>,
    /// The dynamic shared memory of each of its blocks
    #[arg(long, value_name = "BYTES")]
    shared_bytes: Option<u32>,
}

#[derive(Args)]
pub struct Open {
    #[command(flatten)]
    pub subject: Subject,
    /// An earlier build to compare with
    #[arg(long, value_name = "OLD", conflicts_with = "watch")]
    pub before: Option<PathBuf>,
    #[command(flatten)]
    pub passes: Passes,
    /// Builds again on each save, and shows what changed
    #[arg(long, conflicts_with = "html")]
    pub watch: bool,
    /// Writes one self-contained page, and starts no server
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub beside: Beside,
    /// Only prints the address
    #[arg(long)]
    pub no_browser: bool,
    /// The port on 127.0.0.1; by default a free one
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub port: u16,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    pub subject: Subject,
    /// An earlier build to compare with
    #[arg(long, value_name = "OLD")]
    pub before: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    pub format: ReportFormat,
    /// How many functions, and how many variables and loops of each, text and Markdown show
    #[arg(long, value_name = "COUNT", default_value_t = 5)]
    pub top: usize,
    #[command(flatten)]
    pub beside: Beside,
    /// How often a loop goes round, as in hot.c:32=1000
    #[arg(long, value_name = "LOOP=COUNT", value_parser = trips)]
    pub trips: Vec<(String, f64)>,
    #[command(flatten)]
    pub passes: Passes,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Csv,
    Markdown,
}

#[derive(Args)]
pub struct Check {
    /// The earlier build: a file, a report saved as JSON, or a folder of either
    pub old: PathBuf,
    /// The later build: a file, or a folder with files of the same names
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    pub new: Option<PathBuf>,
    /// In place of NEW, your own compiler command
    #[arg(last = true, value_name = "COMPILER")]
    pub command: Vec<OsString>,
    /// By how many per cent a function's spills in loops may grow
    #[arg(long, value_name = "PERCENT", default_value_t = 0)]
    pub allow_loops: u32,
    /// By how many bytes its scratch memory may grow
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    pub allow_scratch: u32,
    /// How many waves a kernel may lose
    #[arg(long, value_name = "WAVES", default_value_t = 0)]
    pub allow_waves: u32,
    /// Passes functions that OLD lacks, which are otherwise compared with no spills at all
    #[arg(long)]
    pub allow_new: bool,
    #[arg(long, value_enum, default_value_t = CheckFormat::Text)]
    pub format: CheckFormat,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Args)]
pub struct Lower {
    /// A .mir file, or LLVM IR for llc to take as far as the pass; `-` is standard input
    #[arg(value_name = "INPUT")]
    pub file: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Verify {
    /// A pass log, LLVM IR, or the .mir file from before a pass; `-` is standard input
    #[arg(value_name = "INPUT", required_unless_present = "command", conflicts_with = "command")]
    pub first: Option<PathBuf>,
    /// The .mir file from after the pass
    pub after: Option<PathBuf>,
    /// In place of a log, your own clang, hipcc, rustc or llc command
    #[arg(last = true, value_name = "COMPILER")]
    pub command: Vec<OsString>,
    /// Keeps the compiler's log to the function with this symbol
    #[arg(long, value_name = "SYMBOL")]
    pub function: Option<String>,
    #[arg(long, value_enum, default_value_t = VerifyFormat::Text)]
    pub format: VerifyFormat,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Why {
    /// A virtual register or a variable to tell of, in place of all that are spilled
    #[arg(long = "value", value_name = "NAME")]
    pub values: Vec<String>,
    #[command(flatten)]
    pub inputs: Verify,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum VerifyFormat {
    Text,
    Json,
}

fn trips(text: &str) -> Result<(String, f64)> {
    let (name, count) = text.rsplit_once('=').context("expected a loop, `=` and a count")?;
    Ok((name.to_owned(), count.parse()?))
}

impl Settings {
    pub fn options(&self) -> Result<Options> {
        let options = Options {
            pass: self.pass.clone(),
            target: self.target.clone(),
            cpu: self.cpu.clone(),
            features: self.features.clone(),
            relocation_model: self.relocation_model.clone(),
            strategy: self.strategy.clone(),
            block_size: self.block_size,
            shared_bytes: self.shared_bytes,
        };
        options.check()?;
        Ok(options)
    }
}
