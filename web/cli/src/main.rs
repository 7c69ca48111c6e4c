//! The `spillscope` command: from source code, or whatever a compiler wrote, to the page, a report or a gate.

mod arguments;
mod beside;
mod check;
mod compiler;
mod grade;
mod input;
mod lower;
mod open;
mod progress;
mod report;
mod terminal;
mod tools;
mod verify;
mod why;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::arguments::{Arguments, Verb};

/// The exit status. Of several, the last in this order stands: what is known to be wrong outweighs what is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    /// Something could not be read or decided.
    Undecided,
    /// Worse, or violated.
    Failed,
}

fn run(verb: Verb) -> Result<Status> {
    tools::clean_up_when_interrupted()?;
    match verb {
        Verb::Open(arguments) => open::run(&arguments),
        Verb::Report(arguments) => report::run(&arguments),
        Verb::Check(arguments) => check::run(&arguments),
        Verb::Lower(arguments) => lower::run(&arguments),
        Verb::Verify(arguments) => verify::run(&arguments),
        Verb::Why(arguments) => why::run(&arguments),
        Verb::Grade(arguments) => grade::run(&arguments),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "spillscope", &mut script);
            terminal::print_plain(&String::from_utf8(script)?)?;
            Ok(Status::Fine)
        }
    }
}

fn main() -> ExitCode {
    let status = run(Arguments::parse().verb).unwrap_or_else(|error| {
        terminal::error(&error);
        Status::Undecided
    });
    ExitCode::from(match status {
        Status::Fine => 0,
        Status::Failed => 1,
        Status::Undecided => 2,
    })
}
