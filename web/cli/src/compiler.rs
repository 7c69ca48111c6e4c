//! Runs the user's compiler command so that it writes assembly, names and lines, or a pass log, into a
//! temporary folder. Flags that only say what to write and where are replaced; all others are passed on.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use spillscope_core::decode;
use spillscope_core::engine::Input;

use crate::tools::{self, Folder};
use crate::{input, terminal};

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Assembly,
    /// A pass log, of one function or of all.
    Log(Option<&'a str>),
    /// MIR from before this pass.
    Mir(&'a str),
}

/// How much debug info a compiler is asked for.
#[derive(Clone, Copy)]
enum DebugLevel {
    Lines,
    Variables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Clang,
    Gcc,
    Hipcc,
    Nvcc,
    Rustc,
    Llc,
}

/// Programs that run the rest of the command, and would keep its output in their cache.
const LAUNCHERS: [&str; 3] = ["ccache", "sccache", "distcc"];
const SOURCE_EXTENSIONS: [&str; 20] = [
    "c", "cc", "cp", "cpp", "cxx", "c++", "C", "i", "ii", "m", "mm", "cl", "cu", "hip", "ll", "bc", "rs",
    "f", "f90", "F90",
];
/// Options whose value is the next word, which is then neither a source file nor a flag of the driver.
const WITH_VALUE: [&str; 20] = [
    "-include",
    "-imacros",
    "-I",
    "-D",
    "-U",
    "-L",
    "-isystem",
    "-iquote",
    "-x",
    "-mllvm",
    "-Xclang",
    "-Xlinker",
    "-Xassembler",
    "-Xpreprocessor",
    "-Xcompiler",
    "-Xptxas",
    "-Xarch_device",
    "-Xarch_host",
    "--cfg",
    "--extern",
];

/// The flags that say what a compiler writes, and where. A `*` stands for any ending.
struct OutputFlags {
    alone: &'static [&'static str],
    /// Followed by a value, which is dropped too.
    with_value: &'static [&'static str],
}

impl Family {
    /// Goes by what the program says, as `cc` may be either of two and a cross compiler has any name.
    fn of(program: &OsStr) -> Result<Self> {
        const SIGNS: [(&str, Family); 7] = [
            ("HIP version", Family::Hipcc),
            ("Cuda compiler driver", Family::Nvcc),
            ("clang version", Family::Clang),
            ("oneAPI DPC++", Family::Clang),
            ("rustc ", Family::Rustc),
            ("LLVM version", Family::Llc),
            ("Free Software Foundation", Family::Gcc),
        ];
        let version = tools::ask(Command::new(program).arg("--version").env("LC_ALL", "C"))?.stdout;
        let version = String::from_utf8_lossy(&version);
        // GNU's other programs, such as make, name the foundation too, but offer a licence as well.
        let sign = if !version.contains("License GPL") {
            SIGNS.iter().find(|(sign, _)| version.contains(sign))
        } else {
            None
        };
        sign.map(|&(_, family)| family).with_context(|| {
            format!(
                "{} is not clang, gcc, hipcc, nvcc, rustc or llc. Give the compiler's own command, which \
                 `make -n` and `cargo build -v` print, or the program that was built",
                program.to_string_lossy()
            )
        })
    }

    fn output_flags(self) -> OutputFlags {
        match self {
            Self::Clang | Self::Gcc | Self::Hipcc => OutputFlags {
                alone: &[
                    "-c",
                    "-S",
                    "-E",
                    "-M",
                    "-MM",
                    "-MD",
                    "-MMD",
                    "-MP",
                    "-MF*",
                    "-MT*",
                    "-MQ*",
                    "-MJ*",
                    "-Wp,-MD,*",
                    "-Wp,-MMD,*",
                    "-emit-llvm",
                    "-fsyntax-only",
                    "-save-temps*",
                    "--save-temps*",
                    "--output=*",
                    "-gsplit-dwarf*",
                    "-save-stats*",
                    "--save-stats*",
                    "-ftime-trace=*",
                    "-foptimization-record-file=*",
                    "-fproc-stat-report*",
                    "-fopt-info*",
                    "--genco",
                    "-flto*",
                ],
                with_value: &[
                    "-o",
                    "--output",
                    "-MF",
                    "-MT",
                    "-MQ",
                    "-MJ",
                    "--serialize-diagnostics",
                    "-aux-info",
                    "-dumpdir",
                    "-dumpbase",
                    "-gen-cdb-fragment-path",
                ],
            },
            Self::Nvcc => OutputFlags {
                alone: &[
                    "-c",
                    "--compile",
                    "-cubin",
                    "--cubin",
                    "-ptx",
                    "--ptx",
                    "-fatbin",
                    "--fatbin",
                    "-lib",
                    "--lib",
                    "-run",
                    "--run",
                    "-MD",
                    "-MMD",
                    "-MP",
                    "-keep",
                    "--keep",
                    "-save-temps",
                    "--save-temps",
                    "-o=*",
                    "--output-file=*",
                ],
                with_value: &[
                    "-o",
                    "--output-file",
                    "-MF",
                    "-MT",
                    "-odir",
                    "--output-directory",
                    "--keep-dir",
                ],
            },
            Self::Rustc => OutputFlags {
                alone: &["--emit=*", "--out-dir=*", "--error-format=*", "--json=*"],
                with_value: &["-o", "--emit", "--out-dir", "--error-format", "--json"],
            },
            Self::Llc => OutputFlags {
                alone: &["-o=*", "--o=*", "-filetype=*", "--filetype=*"],
                with_value: &["-o", "--o", "-filetype", "--filetype"],
            },
        }
    }
}

/// A user's command, without the flags that say what to write.
struct Invocation {
    family: Family,
    program: OsString,
    arguments: Vec<OsString>,
    /// Where in `arguments` the source files are.
    sources: Vec<usize>,
    /// The files that the compiler read, if they are asked for.
    dependencies: Option<Vec<PathBuf>>,
}

impl Invocation {
    fn new(family: Family, program: &OsStr, given: &[OsString]) -> Self {
        let flags = family.output_flags();
        let mut invocation = Self {
            family,
            program: program.to_owned(),
            arguments: Vec::new(),
            sources: Vec::new(),
            dependencies: None,
        };
        let mut words = given.iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let matches =
                |flag: &&str| flag.strip_suffix('*').map_or(text == **flag, |start| text.starts_with(start));
            // Other drivers have flags of their own that start so.
            let is_joined_output = !matches!(family, Family::Nvcc | Family::Llc)
                && text.starts_with("-o")
                && !text.starts_with("-obj");
            if flags.with_value.iter().any(matches) {
                words.next();
            } else if family == Family::Rustc && (text == "-C" || text == "--codegen") {
                let option = words.next().cloned().unwrap_or_default();
                invocation.add_rustc_option(&option);
            } else if let Some(option) = text.strip_prefix("-C").or(text.strip_prefix("--codegen="))
                && family == Family::Rustc
            {
                invocation.add_rustc_option(option.as_ref());
            } else if WITH_VALUE.contains(&&*text) {
                invocation.arguments.extend([word].into_iter().chain(words.next()).cloned());
            } else if !flags.alone.iter().any(matches) && !is_joined_output {
                let extension = Path::new(word).extension().and_then(OsStr::to_str).unwrap_or_default();
                if !text.starts_with(['-', '@']) && SOURCE_EXTENSIONS.contains(&extension) {
                    invocation.sources.push(invocation.arguments.len());
                }
                invocation.arguments.push(word.clone());
            }
        }
        invocation
    }

    /// An incremental build would write into the user's own folder.
    fn add_rustc_option(&mut self, option: &OsStr) {
        if !option.to_string_lossy().starts_with("incremental=") {
            self.arguments.extend(["-C".into(), option.to_owned()]);
        }
    }

    /// With only one of the source files, as a driver writes one listing at a time.
    fn command(&self, source: Option<usize>) -> Command {
        let is_kept = |at: &usize| Some(*at) == source || !self.sources.contains(at);
        let mut command = Command::new(&self.program);
        command.args((0..self.arguments.len()).filter(is_kept).map(|at| &self.arguments[at]));
        command
    }

    /// The GPU language that a clang is to compile, by `-x` or else by the file's name.
    fn gpu_language(&self, source: Option<usize>) -> Option<&'static str> {
        let words: Vec<_> = self.arguments.iter().map(|word| word.to_string_lossy()).collect();
        let apart = words.windows(2).rfind(|pair| pair[0] == "-x").map(|pair| &*pair[1]);
        let joined = words.iter().rev().find_map(|word| word.strip_prefix("-x"));
        let extension = source.and_then(|at| words[at].rsplit('.').next());
        match apart.or(joined).or(extension) {
            _ if self.family == Family::Hipcc => Some("hip"),
            Some("hip") => Some("hip"),
            Some("cu" | "cuda") => Some("cuda"),
            _ => None,
        }
    }

    /// Whether the user's own build has debug info for variables. The last flag about it decides.
    fn has_debug_variables(&self) -> bool {
        let mut has_variables = false;
        for word in &self.arguments {
            match &*word.to_string_lossy() {
                "-g" | "-g2" | "-g3" | "-ggdb" | "-ggdb2" | "-ggdb3" | "-glldb" | "debuginfo=2"
                | "debuginfo=full" => has_variables = true,
                "-g0"
                | "-g1"
                | "-ggdb0"
                | "-ggdb1"
                | "-gmlt"
                | "-gline-tables-only"
                | "-gline-directives-only" => has_variables = false,
                flag if flag.starts_with("-gdwarf") => has_variables = true,
                flag if flag.starts_with("debuginfo=") => has_variables = false,
                _ => {}
            }
        }
        has_variables
    }

    /// Debug info for variables can change what LLVM schedules and spills, so it is kept only where it does not.
    fn compile(&mut self, source: Option<usize>, wanted: Wanted) -> Result<Vec<u8>> {
        let is_llvm_front_end = matches!(self.family, Family::Clang | Family::Hipcc | Family::Rustc);
        if !is_llvm_front_end || self.has_debug_variables() || self.gpu_language(source) == Some("cuda") {
            return self.run(source, wanted, DebugLevel::Variables);
        }
        // Standard input can be read only once.
        if self.arguments.iter().any(|word| word == "-") {
            return self.run(source, wanted, DebugLevel::Lines);
        }
        let is_assembly = matches!(wanted, Wanted::Assembly);
        let with_lines = match self.run(source, Wanted::Assembly, DebugLevel::Lines) {
            Ok(listing) => listing,
            Err(error) if is_assembly => return Err(error),
            // A compiler that crashes still has a log.
            Err(_) => return self.run(source, wanted, DebugLevel::Lines),
        };
        let (level, listing) = match self.run(source, Wanted::Assembly, DebugLevel::Variables) {
            Ok(listing) if mnemonics(&listing).eq(mnemonics(&with_lines)) => (DebugLevel::Variables, listing),
            _ => {
                terminal::say(
                    "note",
                    "Debug info for variables changes this code, so names come from the source lines alone.",
                );
                (DebugLevel::Lines, with_lines)
            }
        };
        if is_assembly { Ok(listing) } else { self.run(source, wanted, level) }
    }

    fn run(&mut self, source: Option<usize>, wanted: Wanted, level: DebugLevel) -> Result<Vec<u8>> {
        let (clang_debug, rustc_debug) = match level {
            DebugLevel::Lines => ("-gline-tables-only", "-Cdebuginfo=line-tables-only"),
            DebugLevel::Variables => ("-g", "-Cdebuginfo=2"),
        };
        let folder = Folder::new()?;
        let mut command = self.command(source);
        let output = |name: &str| folder.path().join(name);
        let options = llvm_options(wanted);
        if matches!(self.family, Family::Gcc | Family::Nvcc) && !options.is_empty() {
            bail!(
                "{} does not allocate registers with LLVM, so it has no pass log",
                self.program.to_string_lossy()
            );
        }
        match self.family {
            Family::Gcc => command.args(["-S", "-g", "-fverbose-asm", "-o"]).arg(output("out.s")),
            Family::Nvcc => command.args(["-fatbin", "-lineinfo", "-o"]).arg(output("out.fatbin")),
            Family::Llc => command.args(&options).arg("-o").arg(output("out.s")),
            Family::Clang | Family::Hipcc => {
                // Flags for the linker have nothing to do now, which -Werror would not forgive.
                command.arg("-Qunused-arguments").args(options.iter().flat_map(|option| ["-mllvm", option]));
                match self.gpu_language(source) {
                    // Here -g would turn ptxas's optimiser off.
                    Some("cuda") => command
                        .args(["--cuda-device-only", "-c", "-gline-tables-only", "-o"])
                        .arg(output("out.cubin")),
                    language => {
                        command.args(language.map(|_| "--cuda-device-only"));
                        command.args(["-S", clang_debug, "-fverbose-asm", "-o"]).arg(output("out.s"))
                    }
                }
            }
            Family::Rustc => {
                // Only this lets a stable rustc write the comments that mark spills.
                command.env("RUSTC_BOOTSTRAP", "1").args(["-Zverbose-asm", rustc_debug, "--emit=asm"]);
                command.args(options.iter().map(|option| format!("-Cllvm-args={option}")));
                // Threads would write their dumps into each other's.
                command
                    .args(options.first().map(|_| "-Zno-parallel-backend"))
                    .arg("--out-dir")
                    .arg(folder.path())
            }
        };
        match self.family {
            _ if self.dependencies.is_none() => {}
            Family::Llc => {}
            Family::Rustc => _ = command.arg("--emit=dep-info"),
            _ => _ = command.args(["-MMD", "-MF"]).arg(output("out.d")),
        }
        let ran = tools::attempt(&mut command)?;
        if let Some(dependencies) = &mut self.dependencies {
            for rules in folder.files("d")? {
                dependencies.extend(prerequisites(&std::fs::read_to_string(rules)?));
            }
        }
        // The log of a compiler that crashed is the most wanted of all.
        if matches!(wanted, Wanted::Log(_))
            && String::from_utf8_lossy(&ran.stderr).contains("# Machine code for function")
        {
            return Ok(ran.stderr);
        }
        if !ran.status.success() {
            return Err(tools::failure(&command, &ran));
        }
        match wanted {
            Wanted::Log(Some(function)) => {
                bail!("the compiler made no code for a function with the symbol {function}")
            }
            Wanted::Log(None) => bail!("the compiler made no code for any function"),
            _ => written(&folder),
        }
    }
}

/// Of each instruction in LLVM's assembly. Operands are left out, as debug info renumbers labels.
fn mnemonics(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    let indented = listing.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(b"\t"));
    let words = indented.filter_map(|line| line.split(u8::is_ascii_whitespace).next());
    words.filter(|word| word.first().is_some_and(u8::is_ascii_alphabetic))
}

fn llvm_options(wanted: Wanted) -> Vec<String> {
    match wanted {
        Wanted::Assembly => Vec::new(),
        Wanted::Mir(pass) => vec![format!("-stop-before={pass}")],
        Wanted::Log(function) => {
            let mut options = vec!["-print-after-all".to_owned(), "-print-regmask-num-regs=-1".to_owned()];
            options.extend(function.map(|function| format!("-filter-print-funcs={function}")));
            options
        }
    }
}

/// The files in a rule for make.
fn prerequisites(rules: &str) -> Vec<PathBuf> {
    let joined = rules.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let files = joined
        .lines()
        .filter_map(|rule| rule.split_once(": "))
        .flat_map(|(_, files)| files.split_whitespace());
    files.map(|file| file.replace('\0', " ").into()).collect()
}

/// The listing of what a compiler left in a folder.
fn written(folder: &Folder) -> Result<Vec<u8>> {
    let mut text = input::disassemble_cubins(&folder.files("cubin")?)?;
    for fatbin in folder.files("fatbin")? {
        text.extend(input::disassemble_fatbin(&fatbin)?);
    }
    for listing in folder.files("s")? {
        text.extend(std::fs::read(listing)?);
    }
    if text.is_empty() {
        bail!("the compiler succeeded, but wrote no code; does the command name a source file?");
    }
    Ok(text)
}

fn invocation(command: &[OsString]) -> Result<Invocation> {
    let is_launcher =
        |word: &OsString| LAUNCHERS.iter().any(|name| Path::new(word).file_stem() == Some(name.as_ref()));
    let start =
        command.iter().position(|word| !is_launcher(word)).context("the command names no compiler")?;
    Ok(Invocation::new(Family::of(&command[start])?, &command[start], &command[start + 1..]))
}

/// The source files that a command names.
pub fn sources(command: &[OsString]) -> Result<Vec<PathBuf>> {
    let invocation = invocation(command)?;
    Ok(invocation.sources.iter().map(|&at| PathBuf::from(&invocation.arguments[at])).collect())
}

pub fn compile(command: &[OsString], wanted: Wanted) -> Result<Input> {
    compile_all(&mut invocation(command)?, command, wanted)
}

/// Also gives the files that the compiler read, but for the system's.
pub fn compile_with_dependencies(command: &[OsString], wanted: Wanted) -> Result<(Input, Vec<PathBuf>)> {
    let mut invocation = Invocation { dependencies: Some(Vec::new()), ..invocation(command)? };
    Ok((compile_all(&mut invocation, command, wanted)?, invocation.dependencies.unwrap_or_default()))
}

fn compile_all(invocation: &mut Invocation, command: &[OsString], wanted: Wanted) -> Result<Input> {
    if command.iter().any(|word| word.to_string_lossy().starts_with("-flto")) {
        terminal::say(
            "note",
            "With -flto the linker makes the code. This is the code without it; open the linked program for that.",
        );
    }
    let (mut names, mut text) = (Vec::new(), Vec::new());
    for source in invocation.sources.clone() {
        names.push(invocation.arguments[source].to_string_lossy().into_owned());
        text.extend(invocation.compile(Some(source), wanted)?);
    }
    if invocation.sources.is_empty() {
        names.push("source".to_owned());
        text = invocation.compile(None, wanted)?;
    }
    Ok(Input::new(format!("{} (compiled)", names.join(", ")), decode(&text)))
}

pub fn compile_ir(file: &Path, wanted: Wanted) -> Result<Vec<u8>> {
    let llc = tools::find("SPILLSCOPE_LLC", &["llc"])?;
    let mut invocation = Invocation::new(Family::Llc, llc.get_program(), &[file.into()]);
    invocation.compile(invocation.sources.first().copied(), wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The arguments of each run.
    fn runs(family: Family, given: &str) -> Vec<String> {
        let given: Vec<OsString> = given.split(' ').map(OsString::from).collect();
        let invocation = Invocation::new(family, "cc".as_ref(), &given);
        let run = |&source: &usize| {
            let command = invocation.command(Some(source));
            command.get_args().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
        };
        invocation.sources.iter().map(run).collect()
    }

    #[test]
    fn only_flags_about_output_are_dropped() {
        assert_eq!(runs(Family::Gcc, "-O2 -MD -MT a.o -MFa.d -oa.o -c a.c -DX=-o"), ["-O2 a.c -DX=-o"]);
        assert_eq!(
            runs(Family::Clang, "-include b.c -Xclang -S a.c -o a.c.o"),
            ["-include b.c -Xclang -S a.c"]
        );
        assert_eq!(runs(Family::Nvcc, "-optf x -c k.cu -o k.o"), ["-optf x k.cu"]);
        assert_eq!(
            runs(Family::Rustc, "a.rs --emit=dep-info,link -C incremental=x -Copt-level=3 --out-dir y"),
            ["a.rs -C opt-level=3"]
        );
    }

    #[test]
    fn flags_that_write_beside_the_output_are_dropped() {
        assert_eq!(runs(Family::Clang, "-gsplit-dwarf -save-stats -ftime-trace=t.json a.c"), ["a.c"]);
        assert_eq!(runs(Family::Gcc, "-fopt-info-vec=v.txt -dumpdir d- -aux-info x.c a.c"), ["a.c"]);
        assert_eq!(runs(Family::Rustc, "--codegen incremental=x --codegen=incremental=y a.rs"), ["a.rs"]);
    }

    #[test]
    fn a_rule_for_make_gives_its_files() {
        let files = prerequisites("out.s: a.c my\\ b.h \\\n c.h\n\nc.h:\n");
        assert_eq!(files, ["a.c", "my b.h", "c.h"].map(PathBuf::from));
    }

    #[test]
    fn each_source_file_is_compiled_by_itself() {
        assert_eq!(runs(Family::Clang, "a.c -O2 b.cpp -lm -o both"), ["a.c -O2 -lm", "-O2 b.cpp -lm"]);
    }
}
