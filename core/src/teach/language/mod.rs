//! The teaching language: text in, a checked [`SourceProgram`] out.

mod bare;
mod divergence;
mod lexer;
mod line;
mod parser;
mod resolve;
mod slips;

pub(crate) use self::lexer::without_comment;
pub use self::lexer::{Lexeme, LexemeKind, tokens};
use super::program::SourceProgram;
use crate::backend::Backend;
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

pub fn compile(source: &str, backend: &dyn Backend) -> Result<SourceProgram> {
    if source.len() > MAX_BYTES {
        return Err(Error::limit(0, format!("the program is over the limit of {MAX_BYTES} bytes")));
    }
    let source = &*input::tidy(source.into());
    let mut lines = line::lines(source)?;
    if lines.first().is_some_and(|line| [bare::GRAPH, bare::INTERVALS].contains(&line.tokens[0].text)) {
        return bare::parse(&mut lines, backend);
    }
    let (mut program, threads) = (parser::parse(&mut lines, backend)?, backend.threads());
    resolve::resolve(&mut program, threads)
        .and_then(|()| divergence::classify(&mut program, threads))
        .map_err(|fault| fault.locate(source))?;
    Ok(program)
}

/// Reads functions whose names stand for places, which may hold anything or nothing.
pub(super) fn parse_only(source: &str, backend: &dyn Backend) -> Result<SourceProgram> {
    let mut program = parser::parse(&mut line::lines(source)?, backend)?;
    for function in &mut program.functions {
        resolve::resolve_labels(function).map_err(|fault| fault.error)?;
    }
    Ok(program)
}

/// Whether a text is in this language rather than MIR or assembly, going by its first line. That may have a slip
/// in it, as in `Fn f(a):`, which [`compile`] then explains.
pub fn is_source(text: &str) -> bool {
    let head = input::tidy(text[..text.floor_char_boundary(HEAD_BYTES)].into());
    let mut lines = head.lines().map(|line| tokens(without_comment(line)));
    let Some(first) = lines.find(|tokens| !tokens.is_empty()) else { return false };
    match first.iter().map(|token| token.text).collect::<Vec<_>>()[..] {
        ["fn", ":"] => false,
        ["fn", ..] | [bare::GRAPH | bare::INTERVALS] | ["live", "in", ..] | ["live", "-", "in", ..] => true,
        // Assembly can start with such a label too, and then has an instruction or a directive.
        [bare::GRAPH | bare::INTERVALS, ":"] => {
            lines.find(|tokens| !tokens.is_empty()).is_none_or(|next| bare::is_entry(&next))
        }
        [keyword, _, "(", .., ":"] => slips::keyword_like(keyword) == Some("fn"),
        _ => false,
    }
}

/// A 32-bit integer as a program may write it: decimal or hexadecimal, with or without a sign.
pub fn integer(text: &str) -> Option<i32> {
    match text.strip_prefix(['-', '−']) {
        Some(digits) => Some((magnitude(digits)? as i32).wrapping_neg()),
        None => Some(magnitude(text)? as i32),
    }
}

fn magnitude(text: &str) -> Option<u32> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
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
