//! The teaching language: text in, a checked [`SourceProgram`] out.

mod divergence;
mod lexer;
mod line;
mod parser;
mod resolve;

pub use self::lexer::{Lexeme, LexemeKind, tokens};
use super::program::SourceProgram;
use crate::backend::Threads;
use crate::{Error, Result, input};

/// Limits, each far above what a course needs.
pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_STATEMENTS: usize = 5_000;
pub const MAX_PARAMETERS: usize = 24;
/// Values live at one point. The interference graph grows with the square of this.
pub const MAX_PRESSURE: usize = 500;

/// A program's first function starts within this much of it.
const HEAD_BYTES: usize = 16 << 10;

/// A fault found after parsing, when only the line and perhaps a word on it are known.
#[derive(Clone, Debug, PartialEq, Eq)]
struct WordError {
    word: String,
    error: Error,
}

pub fn compile(source: &str, threads: Threads) -> Result<SourceProgram> {
    if source.len() > MAX_BYTES {
        return Err(Error::limit(0, format!("the program is over the limit of {MAX_BYTES} bytes")));
    }
    let source = &*input::tidy(source.into());
    let mut program = parser::parse(source)?;
    resolve::resolve(&mut program, threads)
        .and_then(|()| divergence::classify(&mut program, threads))
        .map_err(|fault| fault.locate(source))?;
    Ok(program)
}

/// Whether a text is in this language rather than MIR or assembly: it starts with `fn`.
pub fn is_source(text: &str) -> bool {
    let head = input::tidy(text[..text.floor_char_boundary(HEAD_BYTES)].into());
    let mut firsts = head.lines().filter_map(|line| line.split_whitespace().next());
    firsts.find(|word| !word.starts_with('#')) == Some("fn")
}

impl WordError {
    pub fn new(line: u32, word: &str, message: String) -> Self {
        Self { word: word.to_owned(), error: Error::invalid(line, message) }
    }

    /// Points at the word's last use on the line, if it is there.
    fn locate(self, source: &str) -> Error {
        let text = source.lines().nth(self.error.line.saturating_sub(1) as usize).unwrap_or_default();
        let word = tokens(text).into_iter().rfind(|token| token.text == self.word);
        self.error.at_column(word.map_or(0, |token| token.column(text)))
    }
}

impl From<Error> for WordError {
    fn from(error: Error) -> Self {
        Self { word: String::new(), error }
    }
}
