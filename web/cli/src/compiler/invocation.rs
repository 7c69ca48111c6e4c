//! Reads a user's compiler command, and takes out the flags that say what to write and where.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::family::{FORWARDED, Family, is_among};

/// Programs that run the rest of the command, and would keep its output in their cache.
const LAUNCHERS: &str = "ccache sccache distcc";
const SOURCE_EXTENSIONS: &str = "c cc cp cpp cxx c++ C i ii m mm cl cu hip ll bc rs f f90 F90";
/// Options whose value is the next word, which is then neither a source file nor a flag of the driver.
const WITH_VALUE: &str = "-include -imacros -I -D -U -L -isystem -iquote -x -mllvm -Xclang -Xlinker -Xassembler \
                          -Xpreprocessor -Xcompiler -Xptxas -Xarch_device -Xarch_host --cfg --extern";
const FORWARDING: &str = "-Xclang -Xpreprocessor";
/// A response file may name others, and so itself.
const MOST_NESTED_FILES: usize = 16;

pub struct Invocation {
    pub family: Family,
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// Where in `arguments` the source files are.
    pub sources: Vec<usize>,
    pub asks_for_lto: bool,
}

impl Invocation {
    pub fn of(command: &[OsString]) -> Result<Self> {
        let is_launcher = |word: &OsString| {
            is_among(&Path::new(word).file_stem().unwrap_or_default().to_string_lossy(), LAUNCHERS)
        };
        let start =
            command.iter().position(|word| !is_launcher(word)).context("the command names no compiler")?;
        let family = Family::of(&command[start])?;
        Ok(Self::new(family, &command[start], &with_response_files(family, &command[start + 1..], 0)?))
    }

    pub fn new(family: Family, program: &OsStr, given: &[OsString]) -> Self {
        let flags = family.output_flags();
        let mut invocation = Self {
            family,
            program: program.to_owned(),
            arguments: Vec::new(),
            sources: Vec::new(),
            asks_for_lto: given.iter().any(|word| word.to_string_lossy().starts_with("-flto")),
        };
        let mut words = given.iter().peekable();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let is_forwarding = is_among(&text, FORWARDING);
            let forwarded = match words.peek() {
                Some(next) if is_forwarding => next.to_string_lossy(),
                _ => text.strip_prefix("-Xclang=").unwrap_or_default().into(),
            };
            // Other drivers have flags of their own that start so.
            let is_joined_output = !matches!(family, Family::Nvcc | Family::Llc)
                && text.starts_with("-o")
                && !text.starts_with("-obj");
            if is_among(&forwarded, FORWARDED.alone) || is_among(&forwarded, FORWARDED.with_value) {
                if is_forwarding {
                    words.next();
                }
                if is_among(&forwarded, FORWARDED.with_value) {
                    words.next_if(|word| is_among(&word.to_string_lossy(), FORWARDING));
                    words.next();
                }
            } else if is_among(&text, flags.with_value) {
                words.next();
            } else if family == Family::Rustc && (text == "-C" || text == "--codegen") {
                let option = words.next().cloned().unwrap_or_default();
                invocation.add_rustc_option(&option);
            } else if let Some(option) = text.strip_prefix("-C").or(text.strip_prefix("--codegen="))
                && family == Family::Rustc
            {
                invocation.add_rustc_option(option.as_ref());
            } else if is_among(&text, WITH_VALUE) {
                invocation.arguments.extend([word].into_iter().chain(words.next()).cloned());
            } else if !is_among(&text, flags.alone) && !is_joined_output {
                let extension = Path::new(word).extension().and_then(OsStr::to_str).unwrap_or_default();
                if !text.starts_with(['-', '@']) && is_among(extension, SOURCE_EXTENSIONS) {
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
    pub fn command(&self, source: Option<usize>) -> Command {
        let is_kept = |at: &usize| Some(*at) == source || !self.sources.contains(at);
        let mut command = Command::new(&self.program);
        command.args((0..self.arguments.len()).filter(is_kept).map(|at| &self.arguments[at]));
        command
    }

    /// The GPU language that a clang is to compile, by `-x` or else by the file's name.
    pub fn gpu_language(&self, source: Option<usize>) -> Option<&'static str> {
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
    pub fn has_debug_variables(&self) -> bool {
        const WITH: &str = "-g -g2 -g3 -ggdb -ggdb2 -ggdb3 -glldb -gdwarf* debuginfo=2 debuginfo=full";
        const WITHOUT: &str =
            "-g0 -g1 -ggdb0 -ggdb1 -gmlt -gline-tables-only -gline-directives-only debuginfo=*";
        let mut flags = self.arguments.iter().map(|word| word.to_string_lossy());
        let last = flags.rfind(|flag| is_among(flag, WITH) || is_among(flag, WITHOUT));
        last.is_some_and(|flag| is_among(&flag, WITH))
    }
}

/// Puts the words of each `@file` in its place. One that cannot be read stays, as it does for a compiler.
fn with_response_files(family: Family, given: &[OsString], depth: usize) -> Result<Vec<OsString>> {
    let mut words = Vec::new();
    for word in given {
        let file = word.to_str().and_then(|word| word.strip_prefix('@'));
        let Some((file, text)) = file.and_then(|file| Some((file, std::fs::read_to_string(file).ok()?)))
        else {
            words.push(word.clone());
            continue;
        };
        if family == Family::Rustc {
            words.extend(text.lines().map(OsString::from));
            continue;
        }
        ensure!(depth < MOST_NESTED_FILES, "the response file {file} includes itself");
        // On Windows a backslash is part of a path.
        let text = if cfg!(windows) { text.replace('\\', "\\\\") } else { text };
        let inner = shlex::split(&text.replace("\r\n", "\n"))
            .with_context(|| format!("{file} has a quote that is not closed"))?;
        let inner: Vec<OsString> = inner.into_iter().map(OsString::from).collect();
        words.extend(with_response_files(family, &inner, depth + 1)?);
    }
    Ok(words)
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
    fn forwarded_flags_about_output_are_dropped() {
        for flags in [
            "-Xclang -dependency-file -Xclang a.d -Xclang -MT -Xclang a.o -Xclang -sys-header-deps",
            "-Xclang -dependency-file a.d",
            "-Xclang=-dependency-file -Xclang=a.d -Xclang=-stats-file=a.json",
            "-Xpreprocessor -MD -Xpreprocessor a.d",
        ] {
            assert_eq!(
                runs(Family::Clang, &format!("{flags} -Xclang -O2 a.c")),
                ["-Xclang -O2 a.c"],
                "{flags}"
            );
        }
    }

    #[test]
    fn a_response_file_stands_for_its_words() {
        let folder = tempfile::tempdir().unwrap();
        let written = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            format!("@{}", folder.path().join(name).display())
        };
        let words = |family, word: &str| with_response_files(family, &[word.into()], 0);
        let inner = written("inner", "-o 'my a.o'\r\n-c\r\n");
        let outer = written("outer", &format!("-O2 '{inner}' @missing"));
        assert_eq!(words(Family::Gcc, &outer).unwrap(), ["-O2", "-o", "my a.o", "-c", "@missing"]);
        assert_eq!(words(Family::Rustc, &inner).unwrap(), ["-o 'my a.o'", "-c"]);
        written("inner", &format!("'{outer}'"));
        assert!(words(Family::Gcc, &outer).unwrap_err().to_string().contains("includes itself"));
    }

    #[test]
    fn each_source_file_is_compiled_by_itself() {
        assert_eq!(runs(Family::Clang, "a.c -O2 b.cpp -lm -o both"), ["a.c -O2 -lm", "-O2 b.cpp -lm"]);
    }
}
