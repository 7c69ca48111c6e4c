//! Finds and runs the user's own programs, never through a shell, with our files in a temporary folder.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;

use crate::{progress, terminal};

/// The temporary folders that exist now.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A temporary folder, which goes when it is dropped or the command is interrupted.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Result<Self> {
        let mut folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = TempDir::with_prefix("spillscope-").context("cannot make a temporary folder")?;
        folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Its files whose names end so, in order of name.
    pub fn files(&self, extension: &str) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in std::fs::read_dir(self.path())? {
            files.push(entry?.path());
        }
        files.retain(|file| file.extension().is_some_and(|own| own == extension));
        files.sort();
        Ok(files)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        FOLDERS.lock().unwrap_or_else(PoisonError::into_inner).retain(|folder| folder != self.path());
    }
}

pub fn clean_up_when_interrupted() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        let folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        for folder in folders.iter() {
            _ = std::fs::remove_dir_all(folder);
        }
        std::process::exit(130);
    })?)
}

/// The program that the environment variable names, or else the first of `names` that is on the path.
/// Each may have a version after it, as `llc-22` does. The newest is taken, as it reads what the others do.
pub fn find(variable: &str, names: &[&str]) -> Result<Command> {
    if let Some(program) = std::env::var_os(variable) {
        return Ok(Command::new(program));
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let installed: BTreeSet<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    for name in names {
        let version = |file: &str| match file.trim_end_matches(".exe").strip_prefix(name)? {
            "" => Some(llvm_release(file).unwrap_or(u32::MAX)),
            suffix => suffix.strip_prefix('-')?.parse().ok(),
        };
        if let Some((_, file)) = installed.iter().filter_map(|file| Some((version(file)?, file))).max() {
            return Ok(Command::new(file));
        }
    }
    bail!("this needs {}, which is not on the PATH; install it, or name it in {variable}", names.join(" or "))
}

fn llvm_release(program: &str) -> Option<u32> {
    let version = String::from_utf8(ask(Command::new(program).arg("--version")).ok()?.stdout).ok()?;
    version.split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
}

/// As it would be typed.
fn spelled(command: &Command) -> String {
    let quoted = |word: &OsStr| {
        let word = word.to_string_lossy();
        let is_plain =
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=+,./:@".contains(c));
        if is_plain { word.into_owned() } else { shlex::try_quote(&word).unwrap_or_default().into_owned() }
    };
    let settings = command
        .get_envs()
        .map(|(name, value)| format!("{}={}", quoted(name), quoted(value.unwrap_or_default())));
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(quoted);
    settings.chain(words).collect::<Vec<_>>().join(" ")
}

/// Runs a program without saying so, whatever its exit status.
pub fn ask(command: &mut Command) -> Result<Output> {
    let program = command.get_program().to_string_lossy().into_owned();
    command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("cannot find {program}; is it installed, and on the PATH?"),
        _ => anyhow!("cannot run {program}: {error}"),
    })
}

/// Prints a command and runs it, whatever its exit status.
pub fn attempt(command: &mut Command) -> Result<Output> {
    terminal::say("running", spelled(command));
    // A compiler may be told to read its source from there.
    command.stdin(Stdio::inherit());
    progress::waiting("Running", || ask(command))
}

/// Prints a command, runs it, and gives what it printed.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = attempt(command)?;
    if !output.status.success() {
        return Err(failure(command, &output));
    }
    Ok(output.stdout)
}

/// Has the program's own message.
pub fn failure(command: &Command, output: &Output) -> anyhow::Error {
    let message =
        String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let message = anstream::adapter::strip_str(&message);
    anyhow!("{} failed ({})\n{message}", command.get_program().to_string_lossy(), output.status)
}
