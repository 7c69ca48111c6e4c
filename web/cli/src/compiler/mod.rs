//! Runs the user's compiler command so that it writes assembly, names and lines, or a pass log, into a
//! temporary folder.

mod family;
mod invocation;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use spillscope_core::decode;
use spillscope_core::engine::Input;

use self::family::Family;
use self::invocation::Invocation;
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

struct Compilation {
    invocation: Invocation,
    /// The files that the compiler read, if they are asked for.
    dependencies: Option<Vec<PathBuf>>,
}

/// The source files that a command names.
pub fn sources(command: &[OsString]) -> Result<Vec<PathBuf>> {
    let invocation = Invocation::of(command)?;
    Ok(invocation.sources.iter().map(|&at| PathBuf::from(&invocation.arguments[at])).collect())
}

pub fn compile(command: &[OsString], wanted: Wanted) -> Result<Input> {
    Compilation { invocation: Invocation::of(command)?, dependencies: None }.compile_all(wanted)
}

/// Also gives the files that the compiler read, but for the system's.
pub fn compile_with_dependencies(command: &[OsString], wanted: Wanted) -> Result<(Input, Vec<PathBuf>)> {
    let mut compilation =
        Compilation { invocation: Invocation::of(command)?, dependencies: Some(Vec::new()) };
    Ok((compilation.compile_all(wanted)?, compilation.dependencies.unwrap_or_default()))
}

pub fn compile_ir(file: &Path, wanted: Wanted) -> Result<Vec<u8>> {
    let llc = tools::find("SPILLSCOPE_LLC", &["llc"])?;
    let invocation = Invocation::new(Family::Llc, llc.get_program(), &[file.into()]);
    let source = invocation.sources.first().copied();
    Compilation { invocation, dependencies: None }.compile(source, wanted)
}

impl Compilation {
    fn compile_all(&mut self, wanted: Wanted) -> Result<Input> {
        if self.invocation.asks_for_lto {
            terminal::say(
                "note",
                "With -flto the linker makes the code. This is the code without it; open the linked program for that.",
            );
        }
        let (mut names, mut text) = (Vec::new(), Vec::new());
        for source in self.invocation.sources.clone() {
            names.push(self.invocation.arguments[source].to_string_lossy().into_owned());
            text.extend(self.compile(Some(source), wanted)?);
        }
        if self.invocation.sources.is_empty() {
            names.push("source".to_owned());
            text = self.compile(None, wanted)?;
        }
        Ok(Input::new(format!("{} (compiled)", names.join(", ")), decode(&text)))
    }

    /// Debug info for variables can change what LLVM schedules and spills, so it is kept only where it does not.
    fn compile(&mut self, source: Option<usize>, wanted: Wanted) -> Result<Vec<u8>> {
        let is_llvm_front_end =
            matches!(self.invocation.family, Family::Clang | Family::Hipcc | Family::Rustc);
        if !is_llvm_front_end
            || self.invocation.has_debug_variables()
            || self.invocation.gpu_language(source) == Some("cuda")
        {
            return self.run(source, wanted, DebugLevel::Variables);
        }
        // Standard input can be read only once.
        if self.invocation.arguments.iter().any(|word| word == "-") {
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
        let mut command = self.invocation.command(source);
        let output = |name: &str| folder.path().join(name);
        let options = llvm_options(wanted);
        if matches!(self.invocation.family, Family::Gcc | Family::Nvcc) && !options.is_empty() {
            bail!(
                "{} does not allocate registers with LLVM, so it has no pass log",
                self.invocation.program.to_string_lossy()
            );
        }
        match self.invocation.family {
            Family::Gcc => command.args(["-S", "-g", "-fverbose-asm", "-o"]).arg(output("out.s")),
            Family::Nvcc => command.args(["-fatbin", "-lineinfo", "-o"]).arg(output("out.fatbin")),
            Family::Llc => command.args(&options).arg("-o").arg(output("out.s")),
            Family::Clang | Family::Hipcc => {
                // Flags for the linker have nothing to do now, which -Werror would not forgive.
                command.arg("-Qunused-arguments").args(options.iter().flat_map(|option| ["-mllvm", option]));
                match self.invocation.gpu_language(source) {
                    // Here -g would turn ptxas's optimiser off.
                    Some("cuda") => command
                        .args(["--cuda-device-only", "-c", "-gline-tables-only", "-o"])
                        .arg(output("out.cubin")),
                    language => {
                        if language.is_some() {
                            command.arg("--cuda-device-only");
                        }
                        command.args(["-S", clang_debug, "-fverbose-asm", "-o"]).arg(output("out.s"))
                    }
                }
            }
            Family::Rustc => {
                // Only this lets a stable rustc write the comments that mark spills.
                command.env("RUSTC_BOOTSTRAP", "1").args(["-Zverbose-asm", rustc_debug, "--emit=asm"]);
                command.args(options.iter().map(|option| format!("-Cllvm-args={option}")));
                // Threads would write their dumps into each other's.
                if !options.is_empty() {
                    command.arg("-Zno-parallel-backend");
                }
                command.arg("--out-dir").arg(folder.path())
            }
        };
        if self.dependencies.is_some() {
            match self.invocation.family {
                Family::Llc => &mut command,
                Family::Rustc => command.arg("--emit=dep-info"),
                _ => command.args(["-MMD", "-MF"]).arg(output("out.d")),
            };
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_for_make_gives_its_files() {
        let files = prerequisites("out.s: a.c my\\ b.h \\\n c.h\n\nc.h:\n");
        assert_eq!(files, ["a.c", "my b.h", "c.h"].map(PathBuf::from));
    }
}
