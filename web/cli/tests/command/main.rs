//! Runs the command as a user does, in a folder outside the checkout.

mod check;
mod compilers;
mod files;
mod grade;
#[cfg(feature = "page")]
mod open;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

struct Ran {
    status: i32,
    output: String,
    messages: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.output).unwrap_or_else(|error| panic!("{error}: {}", self.messages))
    }

    #[track_caller]
    fn is(self, status: i32, words: &str) -> Self {
        let all = format!("{}{}", self.output, self.messages);
        assert!(self.status == status && all.contains(words), "status {}:\n{all}", self.status);
        self
    }
}

struct Folder(TempDir);

fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn example(name: &str) -> String {
    std::fs::read_to_string(checkout("static/examples").join(name)).unwrap()
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spillscope"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let ran = child.wait_with_output().unwrap();
        let [output, messages] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: ran.status.code().unwrap(), output, messages }
    }
}

/// A function that reloads this many slots in each trip of a loop, after storing them.
fn looping(name: &str, slots: usize) -> String {
    let each =
        |what: &str| (0..slots).map(|slot| what.replace("AT", &(8 * slot).to_string())).collect::<String>();
    let stores = each("\tstr x1, [sp, #AT] // 8-byte Spill\n");
    let reloads = each("\tldr x1, [sp, #AT] // 8-byte Reload\n");
    format!(
        "{name}: // @{name}\n// %bb.0:\n\tsub sp, sp, #64\n{stores}.LBB0_1: // =>This Inner Loop Header: Depth=1\n{reloads}\
         \tstr x1, [x2], #8\n\tsubs x0, x0, #1\n\tb.ne .LBB0_1\n// %bb.2:\n\tadd sp, sp, #64\n\tret\n.Lfunc_end0:\n"
    )
}
