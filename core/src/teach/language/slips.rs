//! Finds what a line that is no statement was meant to be.

use super::lexer::LexemeKind;
use super::line::LineCursor;
use crate::Error;
use crate::backend::Operator;

const KEYWORDS: [&str; 4] = ["return", "goto", "if", "fn"];
/// Words of other languages, and the keyword that does their job here.
const FOREIGN: [(&str, &str); 9] = [
    ("ret", "return"),
    ("jmp", "goto"),
    ("jump", "goto"),
    ("go", "goto"),
    ("def", "fn"),
    ("fun", "fn"),
    ("func", "fn"),
    ("function", "fn"),
    ("proc", "fn"),
];

/// The keyword that a name is one slip away from: a letter wrong, missing or extra, or two exchanged.
pub(super) fn keyword_like(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    if let Some(&(_, keyword)) = FOREIGN.iter().find(|(word, _)| *word == name) {
        return Some(keyword);
    }
    KEYWORDS.into_iter().find(|keyword| is_one_slip(&name, keyword))
}

fn is_one_slip(name: &str, keyword: &str) -> bool {
    // Too many short names are a letter away from `if` and `fn`.
    if keyword.len() == 2 {
        return name == keyword || name.chars().rev().eq(keyword.chars());
    }
    strsim::osa_distance(name, keyword) <= 1
}

pub(super) fn misspelled(line: &LineCursor, name: &str, keyword: &str) -> Error {
    line.error_behind(format!("`{name}` is not a keyword; did you mean `{keyword}`?"))
}

/// For a line that starts with a name, just read, and has no assignment after it. `is_label`: a `goto` names it.
pub(super) fn explain(line: &LineCursor, name: &str, is_label: bool) -> Error {
    if matches!(name, "while" | "for" | "else" | "do") {
        return line.error_behind(format!("there is no `{name}`; write it with a label, `if` and `goto`"));
    }
    let lacks_colon = || line.error_behind(format!("a label ends with a colon: write `{name}:`"));
    if is_label {
        return lacks_colon();
    }
    if let Some(keyword) = keyword_like(name) {
        return misspelled(line, name, keyword);
    }
    let kind = |ahead| line.peek(ahead).map(|token| token.kind);
    match (kind(0), kind(1)) {
        (None, _) => lacks_colon(),
        (Some(LexemeKind::Name), Some(LexemeKind::Assign)) => line.error_behind(format!(
            "a variable needs no declaration; leave out `{name}`, or end it with a colon if it is a label"
        )),
        (Some(LexemeKind::Operator(operator @ (Operator::Add | Operator::Subtract))), second)
            if second == kind(0) =>
        {
            line.error(format!("there is no `{operator}{operator}`; write `{name} {operator}= 1`"))
        }
        _ => line.unexpected("`=`"),
    }
}
