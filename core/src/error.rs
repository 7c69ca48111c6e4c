//! What can go wrong with an input, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Problem"))]
pub struct Error {
    pub kind: ErrorKind,
    /// One-based; 0 when no line is to blame.
    pub line: u32,
    /// One-based, in characters; 0 when the whole line is meant.
    pub column: u32,
    pub message: String,
    /// A shell command that produces usable input.
    pub command: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ProblemKind"))]
pub enum ErrorKind {
    /// The input is malformed.
    Invalid,
    /// The input is past a stated limit of size or nesting.
    Limit,
    /// The input is fine, but needs something that spillscope does not do.
    Unsupported,
    /// The input is from another point in the compiler; `command` says how to get there.
    WrongStage,
}

/// Something in the input that was ignored or assumed, and did not stop the work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// One-based; 0 when no line is meant.
    pub line: u32,
    pub message: String,
}

impl Note {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    /// In the order of their lines, and each message only where it first applies.
    pub fn sentences(mut notes: Vec<Self>) -> Vec<String> {
        notes.sort();
        let mut said = rustc_hash::FxHashSet::default();
        notes.iter().filter(|note| said.insert(&note.message)).map(Self::to_string).collect()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 0 {
            write!(f, "At line {}: ", self.line)?;
        }
        f.write_str(&self.message)
    }
}

impl Error {
    pub fn invalid(line: u32, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, line, message.into())
    }

    pub fn limit(line: u32, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, line, message.into())
    }

    pub fn unsupported(line: u32, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, line, message.into())
    }

    pub fn wrong_stage(line: u32, message: impl Into<String>, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..Self::new(ErrorKind::WrongStage, line, message.into()) }
    }

    pub fn at_column(self, column: u32) -> Self {
        Self { column, ..self }
    }

    fn new(kind: ErrorKind, line: u32, message: String) -> Self {
        Self { kind, line, column: 0, message, command: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (0, _) => {}
            (line, 0) => write!(f, "line {line}: ")?,
            (line, column) => write!(f, "line {line}, column {column}: ")?,
        }
        if self.kind == ErrorKind::Unsupported {
            f.write_str("not supported: ")?;
        }
        f.write_str(&self.message)?;
        self.command.iter().try_for_each(|command| write!(f, " Run: {command}"))
    }
}

impl std::error::Error for Error {}
