//! A cursor over the tokens of one line, which knows where to point when one is wrong.

use super::lexer::{Lexeme, LexemeKind, tokens, without_comment};
use super::{MAX_PARAMETERS, MAX_STATEMENTS};
use crate::backend::Operator;
use crate::{Error, Result};

const MAX_LINE_BYTES: usize = 2_000;

pub(super) struct LineCursor<'a> {
    pub number: u32,
    pub text: &'a str,
    pub tokens: Vec<Lexeme<'a>>,
    pub position: usize,
}

/// The lines that have more than a comment.
pub(super) fn lines(source: &str) -> Result<Vec<LineCursor<'_>>> {
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(source.lines()) {
        let statement = without_comment(text);
        if statement.len() > MAX_LINE_BYTES {
            let message = format!("the line is over the limit of {MAX_LINE_BYTES} bytes");
            return Err(Error::limit(number, message));
        }
        let line = LineCursor { number, text, tokens: tokens(statement), position: 0 };
        if line.tokens.is_empty() {
            continue;
        }
        if lines.len() == MAX_STATEMENTS {
            let message = format!("the program is over the limit of {MAX_STATEMENTS} statements");
            return Err(Error::limit(number, message));
        }
        lines.push(line);
    }
    Ok(lines)
}

impl<'a> LineCursor<'a> {
    pub fn peek(&self, ahead: usize) -> Option<Lexeme<'a>> {
        self.tokens.get(self.position + ahead).copied()
    }

    pub fn names_before(&self, text: &str) -> bool {
        self.peek(0).is_some_and(|token| token.kind == LexemeKind::Name)
            && self.peek(1).is_some_and(|token| token.text == text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0).is_some_and(|token| token.text == text);
        if found {
            self.position += 1;
        }
        found
    }

    pub fn next_is(&self, kind: LexemeKind) -> bool {
        self.peek(0).is_some_and(|token| token.kind == kind)
    }

    pub fn eat_minus(&mut self) -> bool {
        let found = self.next_is(LexemeKind::Operator(Operator::Subtract));
        if found {
            self.position += 1;
        }
        found
    }

    /// Reads `live-in:` or `live in:`, where `side` is `in`.
    pub fn eat_live(&mut self, side: &str) -> bool {
        let start = self.position;
        if self.eat("live") {
            self.eat_minus();
            if self.eat(side) && (self.eat(":") || self.next_is(LexemeKind::Name)) {
                return true;
            }
        }
        self.position = start;
        false
    }

    /// Reads names to the end of the line, with or without commas.
    pub fn names(&mut self) -> Result<Vec<&'a str>> {
        let mut names = Vec::new();
        while self.peek(0).is_some_and(|token| token.text != ";") {
            let name = self.name("a name")?;
            if names.contains(&name) {
                return Err(self.error_behind(format!("`{name}` is listed twice")));
            }
            names.push(name);
            self.eat(",");
        }
        Ok(names)
    }

    /// Reads a number without a sign.
    pub fn magnitude(&mut self, expected: &str) -> Result<u32> {
        let text = self.take(LexemeKind::Number, expected)?;
        super::magnitude(text).ok_or_else(|| self.error_behind(format!("`{text}` is not a 32-bit integer")))
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn take(&mut self, kind: LexemeKind, expected: &str) -> Result<&'a str> {
        let token =
            self.peek(0).filter(|token| token.kind == kind).ok_or_else(|| self.unexpected(expected))?;
        self.position += 1;
        Ok(token.text)
    }

    pub fn name(&mut self, expected: &str) -> Result<&'a str> {
        self.take(LexemeKind::Name, expected)
    }

    pub fn assignment(&mut self) -> Result<()> {
        self.take(LexemeKind::Assign, "`=`").map(drop)
    }

    pub fn function_name(&mut self) -> Result<&'a str> {
        let name = self.name("the function's name")?;
        if name.is_ascii() {
            return Ok(name);
        }
        Err(self.error_behind("a function's name becomes a symbol, so it must be ASCII".to_owned()))
    }

    /// Reads `(item, item)`.
    pub fn list(&mut self, item: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect("(")?;
        if self.eat(")") {
            return Ok(());
        }
        for _ in 0..MAX_PARAMETERS {
            item(self)?;
            if !self.eat(",") {
                return self.expect(")");
            }
        }
        Err(Error::limit(self.number, format!("a function is limited to {MAX_PARAMETERS} parameters")))
    }

    pub fn end(&mut self) -> Result<()> {
        self.eat(";");
        if self.peek(0).is_none() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let Some(token) = self.peek(0) else {
            return self.error_behind(format!("expected {expected} after this"));
        };
        let hint = match (token.kind, token.text) {
            (_, "{" | "}") => "; there are no blocks, only labels, `if` and `goto`",
            (LexemeKind::Operator(_), _) | (_, "(" | "[") => {
                "; a line does one operation, so give each part a variable of its own"
            }
            _ => "",
        };
        self.error(format!("expected {expected}, found `{}`{hint}", token.text.escape_debug()))
    }

    pub fn error(&self, message: String) -> Error {
        self.error_at(self.position, message)
    }

    pub fn error_behind(&self, message: String) -> Error {
        self.error_at(self.position.saturating_sub(1), message)
    }

    fn error_at(&self, position: usize, message: String) -> Error {
        let token = self.tokens.get(position).or(self.tokens.last());
        Error::invalid(self.number, message).at_column(token.map_or(0, |token| token.column(self.text)))
    }
}
