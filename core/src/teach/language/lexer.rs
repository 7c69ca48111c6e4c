//! Splits one line into tokens. The parser and the editor's colours both start here.

use crate::backend::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme<'a> {
    pub kind: LexemeKind,
    pub text: &'a str,
    /// Where the token starts in its line, in bytes.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Keyword,
    Name,
    Number,
    Assign,
    Operator(Operator),
    Punctuation,
    Comment,
    Unknown,
}

impl Lexeme<'_> {
    /// Counted from one, in characters.
    pub fn column(&self, line: &str) -> u32 {
        line[..self.offset].chars().count() as u32 + 1
    }
}

/// A line up to its comment.
pub(crate) fn without_comment(line: &str) -> &str {
    let code = line.split('#').next().unwrap_or_default();
    code.split("//").next().unwrap_or_default()
}

/// The tokens of a line. It never fails: a stray character becomes [`LexemeKind::Unknown`].
pub fn tokens(line: &str) -> Vec<Lexeme<'_>> {
    let mut tokens: Vec<Lexeme> = Vec::new();
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let Some(first) = rest.chars().next() else { return tokens };
        // After an assignment sign or an `if`, `<-` is a comparison with something negative.
        let may_assign =
            !tokens.iter().any(|token| matches!(token.kind, LexemeKind::Assign | LexemeKind::Keyword));
        let (kind, length) = next(rest, first, may_assign);
        tokens.push(Lexeme { kind, text: &rest[..length], offset: line.len() - rest.len() });
        rest = &rest[length..];
    }
}

fn next(rest: &str, first: char, may_assign: bool) -> (LexemeKind, usize) {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    if in_word(first) {
        let length = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
        let kind = match &rest[..length] {
            "fn" | "if" | "goto" | "return" => LexemeKind::Keyword,
            _ if first.is_ascii_digit() => LexemeKind::Number,
            _ => LexemeKind::Name,
        };
        return (kind, length);
    }
    if rest.starts_with("//") {
        return (LexemeKind::Comment, rest.len());
    }
    if rest.starts_with(":=") || may_assign && rest.starts_with("<-") {
        return (LexemeKind::Assign, 2);
    }
    if let Some((text, operator)) = Operator::SPELLINGS.iter().find(|(text, _)| rest.starts_with(text)) {
        return (LexemeKind::Operator(*operator), text.len());
    }
    match first {
        '#' => (LexemeKind::Comment, rest.len()),
        '=' | '←' => (LexemeKind::Assign, first.len_utf8()),
        '(' | ')' | '[' | ']' | ',' | ':' | ';' => (LexemeKind::Punctuation, 1),
        _ => (LexemeKind::Unknown, first.len_utf8()),
    }
}
