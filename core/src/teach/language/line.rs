//! A cursor over the tokens of one line, which knows where to point when one is wrong.

use super::MAX_PARAMETERS;
use super::lexer::{Lexeme, LexemeKind};
use crate::{Error, Result};

pub(super) struct LineCursor<'a> {
    pub number: u32,
    pub text: &'a str,
    pub tokens: Vec<Lexeme<'a>>,
    pub position: usize,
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
            (_, "/" | "%") => "; there is no division, and comments start with `#`",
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
