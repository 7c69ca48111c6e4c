//! The kinds of compiler, and the flags with which each is told what to write.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Context, Result};

use crate::tools;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Clang,
    Gcc,
    Hipcc,
    Nvcc,
    Rustc,
    Llc,
}

/// The flags that say what a compiler writes, and where, between spaces. A `*` stands for any ending.
pub struct OutputFlags {
    pub alone: &'static str,
    /// Followed by a value, which is dropped too.
    pub with_value: &'static str,
}

/// Those that reach the front end or the preprocessor through `-Xclang` or `-Xpreprocessor`.
pub const FORWARDED: OutputFlags = OutputFlags {
    alone: "-MP -sys-header-deps -stats-file=* -ftime-trace=*",
    with_value: "-dependency-file -dependency-dot -header-include-file -serialize-diagnostic-file -opt-record-file \
                 -split-dwarf-output -stack-usage-file -MD -MMD -MF -MT -MQ",
};

pub fn is_among(word: &str, flags: &str) -> bool {
    flags.split(' ').any(|flag| flag.strip_suffix('*').map_or(word == flag, |start| word.starts_with(start)))
}

impl Family {
    /// Goes by what the program says, as `cc` may be either of two and a cross compiler has any name.
    pub fn of(program: &OsStr) -> Result<Self> {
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
        let is_other_program = version.contains("License GPL");
        let sign = SIGNS.iter().find(|(sign, _)| !is_other_program && version.contains(sign));
        sign.map(|&(_, family)| family).with_context(|| {
            format!(
                "{} is not clang, gcc, hipcc, nvcc, rustc or llc. Give the compiler's own command, which \
                 `make -n` and `cargo build -v` print, or the program that was built",
                program.to_string_lossy()
            )
        })
    }

    pub fn output_flags(self) -> OutputFlags {
        match self {
            Self::Clang | Self::Gcc | Self::Hipcc => OutputFlags {
                alone: "-c -S -E -M -MM -MD -MMD -MP -MF* -MT* -MQ* -MJ* -Wp,-MD,* -Wp,-MMD,* -emit-llvm \
                        -fsyntax-only -save-temps* --save-temps* --output=* -gsplit-dwarf* -save-stats* \
                        --save-stats* -ftime-trace=* -foptimization-record-file=* -fproc-stat-report* \
                        -fopt-info* --genco -flto*",
                with_value: "-o --output -MF -MT -MQ -MJ -dependency-file -dependency-dot \
                             --serialize-diagnostics -aux-info -dumpdir -dumpbase -gen-cdb-fragment-path",
            },
            Self::Nvcc => OutputFlags {
                alone: "-c --compile -cubin --cubin -ptx --ptx -fatbin --fatbin -lib --lib -run --run -MD -MMD \
                        -MP -keep --keep -save-temps --save-temps -o=* --output-file=*",
                with_value: "-o --output-file -MF -MT -odir --output-directory --keep-dir",
            },
            Self::Rustc => OutputFlags {
                alone: "--emit=* --out-dir=* --error-format=* --json=*",
                with_value: "-o --emit --out-dir --error-format --json",
            },
            Self::Llc => OutputFlags {
                alone: "-o=* --o=* -filetype=* --filetype=*",
                with_value: "-o --o -filetype --filetype",
            },
        }
    }
}
