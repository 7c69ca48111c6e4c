//! Runs the installed LLVM 22. Text goes in on standard input, so no path ends up in the output.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn output(program: &str, arguments: &[&str], input: &str) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let mut pipe = child.stdin.take().expect("a piped input");
    std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input.as_bytes()));
        child.wait_with_output().expect("a running child")
    })
}

/// A command's standard output, or its standard error if it fails.
pub fn run(program: &str, arguments: &[&str], input: &str) -> Result<String, String> {
    let output = output(program, arguments, input);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// `llc` on LLVM IR.
pub fn llc(flags: &[&str], ir: &str) -> Result<String, String> {
    run("llc-22", &[flags, &["-o", "-"]].concat(), ir)
}

/// `llc` on MIR.
pub fn llc_mir(flags: &[&str], mir: &str) -> Result<String, String> {
    llc(&[&["-x", "mir"], flags].concat(), mir)
}

/// The LLVM IR of a C or C++ file, at `-O2` unless `flags` say otherwise.
pub fn compile_c(source: &Path, flags: &[&str]) -> String {
    let include = format!("-I{}", source.parent().expect("a file").display());
    let language = if source.extension().is_some_and(|extension| extension == "cpp") { "c++" } else { "c" };
    let arguments =
        [&["-O2", "-w", "-x", language, &include], flags, &["-S", "-emit-llvm", "-", "-o", "-"]].concat();
    run("clang-22", &arguments, &crate::read(source)).unwrap_or_else(|error| panic!("{error}"))
}

/// The MIR on either side of a pass, the first under a `# RUN:` line.
pub fn around_pass(ir: &str, flags: &[&str], pass: &str) -> Result<(String, String), String> {
    let stop = |side: &str| llc(&[flags, &[&format!("-stop-{side}={pass}")]].concat(), ir);
    Ok((format!("# RUN: llc {} -run-pass={pass}\n{}", flags.join(" "), stop("before")?), stop("after")?))
}

/// Whether the rest of the compiler, with its verifier on, accepts `mir` as the output of `pass`.
pub fn accepts(mir: &str, flags: &[&str], pass: &str) -> Result<(), String> {
    llc_mir(&[flags, &[&format!("-start-after={pass}"), "-verify-machineinstrs"]].concat(), mir).map(drop)
}
