//! One line of MIR or assembly as coloured tokens, in full or with the noise left out.
//!
//! This works on text alone, so it serves every target and every kind of listing.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::mir::starts_with_flag;
use crate::targets::TARGETS;

/// More of a line than this is not drawn; copying still gives all of it.
const LONGEST_LINE: usize = 4000;

/// How much of an instruction is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Short register names; no flags, register classes, implicit or memory operands.
    Compact,
    /// Short register names, and nothing left out.
    Complete,
    /// The very text.
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenKind {
    Plain,
    Opcode,
    Register,
    Number,
    Symbol,
    /// What [`Detail::Compact`] leaves out, and comments.
    Quiet,
}

/// Text of one colour.
pub type CodeRun = (TokenKind, String);

/// A line as `detail` writes it. Separators go with what they follow, which halves the nodes that a
/// browser has to lay out.
pub fn runs(line: &str, detail: Detail) -> Vec<CodeRun> {
    let mut runs: Vec<CodeRun> = Vec::new();
    for (kind, token) in tokens(drawn(line), detail) {
        if runs.last().is_none_or(|(last, _)| *last != kind && !matches!(token, " " | ",")) {
            runs.push((kind, String::new()));
        }
        let last = runs.len() - 1;
        spell(&mut runs[last].1, token, detail);
    }
    runs
}

pub(super) fn drawn(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LINE)]
}

/// Splits a line into the pieces that `detail` shows, as the line has them.
pub fn tokens(line: &str, detail: Detail) -> impl Iterator<Item = (TokenKind, &str)> {
    let (mut rest, mut previous, mut seen_opcode) = (line, None, false);
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let noise = noise_length(rest, previous);
            let (piece, tail) = rest.split_at(if noise > 0 { noise } else { piece_length(rest) });
            rest = tail;
            let kind = match noise {
                0 => classify(piece, seen_opcode),
                _ if detail == Detail::Compact => continue,
                _ => TokenKind::Quiet,
            };
            seen_opcode |= kind == TokenKind::Opcode;
            previous = Some(kind);
            return Some((kind, piece));
        }
        None
    })
}

/// Appends one of the [`tokens`] as `detail` writes it.
fn spell(out: &mut String, mut token: &str, detail: Detail) {
    while detail != Detail::Exact && token.as_bytes().contains(&b'$') {
        let (piece, tail) = token.split_at(piece_length(token));
        match piece.strip_prefix('$') {
            Some(name) if !name.is_empty() => spell_register(out, name),
            _ => out.push_str(piece),
        }
        token = tail;
    }
    out.push_str(token);
}

/// A whole line as `detail` writes it.
pub fn spelled(line: &str, detail: Detail) -> String {
    let mut out = String::with_capacity(line.len());
    tokens(line, detail).for_each(|(_, token)| spell(&mut out, token, detail));
    out
}

/// Rewrites each physical register in `text` as assembly would: `$d4_d5` is `d[4:5]`.
pub fn shorten_registers(text: &str) -> String {
    let mut short = String::new();
    spell(&mut short, text, Detail::Complete);
    short
}

fn spell_register(out: &mut String, name: &str) {
    let first = &name[..name.bytes().take_while(|&byte| byte != b'_').count()];
    let bank = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let short_bank = TARGETS.iter().find_map(|target| target.register_prefix(bank)).unwrap_or(bank);
    if first.len() == name.len() {
        return out.extend([short_bank, &name[bank.len()..]]);
    }
    let numbers: Option<Vec<u32>> =
        name.split('_').map(|part| part.strip_prefix(bank)?.parse().ok()).collect();
    match numbers.as_deref() {
        Some(all @ [first, .., last]) if all.is_sorted_by(|one, next| one.checked_add(1) == Some(*next)) => {
            _ = write!(out, "{short_bank}[{first}:{last}]")
        }
        _ => out.push_str(&name.replace(bank, short_bank)),
    }
}

/// How the operands start that the compact view leaves out.
const SIDE_OPERANDS: [&str; 6] =
    ["implicit ", "implicit-def ", "debug-location ", "debug-instr-number ", "pcsections ", "mmra "];

/// The length of the part at the start of `text` that the compact view leaves out, or 0.
fn noise_length(text: &str, previous: Option<TokenKind>) -> usize {
    let after_separator = text.strip_prefix(", ").or(text.strip_prefix(' '));
    let is_side_operand = |next: &&str| SIDE_OPERANDS.iter().any(|start| next.starts_with(start));
    if text.starts_with(" :: ") {
        text.len()
    } else if let Some(operand) = after_separator.filter(is_side_operand) {
        text.len() - operand.len() + operand_length(operand)
    } else if text.starts_with(|first: char| first.is_ascii_lowercase()) && starts_with_flag(text) {
        word_length(text) + 1
    } else if previous != Some(TokenKind::Register) {
        0
    } else if let Some(class) = text.strip_prefix(':') {
        1 + word_length(class)
    } else if text.starts_with('(') {
        text.find(')').map_or(0, |end| end + 1)
    } else {
        0
    }
}

fn operand_length(text: &str) -> usize {
    let mut depth = 0usize;
    let mut at = 0;
    while let Some(next) = text.as_bytes().get(at) {
        match next {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => break,
            b' ' if text[at..].starts_with(" :: ") => break,
            _ => {}
        }
        at += piece_length(&text[at..]);
    }
    at
}

fn word_length(text: &str) -> usize {
    let is_part = |byte: &u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-' | b'#' | 128..);
    text.bytes().take_while(is_part).count()
}

/// The length of the word, string, comment or single character that `text` starts with.
fn piece_length(text: &str) -> usize {
    let through =
        |close: &str, from: usize| text[from..].find(close).map_or(text.len(), |at| from + at + close.len());
    match text.as_bytes() {
        [] => 0,
        [b'"', ..] => through("\"", 1),
        [b'/', b'*', ..] => through("*/", 2),
        [b';', ..] | [b'/', b'/', ..] | [b'#', b' ', ..] => text.len(),
        [b'$' | b'%' | b'@' | b'&' | b'!', ..] => 1 + word_length(&text[1..]),
        _ => word_length(text).max(1),
    }
}

fn classify(piece: &str, seen_opcode: bool) -> TokenKind {
    let names_place = ["%stack.", "%fixed-stack.", "%bb.", "%const.", "%jump-table.", "%subreg."];
    match piece.as_bytes() {
        [b';', ..] | [b'/', b'*' | b'/', ..] | [b'#', b' ', ..] => TokenKind::Quiet,
        [b'@' | b'&' | b'!' | b'"', ..] => TokenKind::Symbol,
        [b'%', ..] if names_place.iter().any(|prefix| piece.starts_with(prefix)) => TokenKind::Symbol,
        [b'$' | b'%', ..] => TokenKind::Register,
        [b'0'..=b'9', ..] | [b'-' | b'#', b'0'..=b'9' | b'-', ..] => TokenKind::Number,
        [first, ..] if first.is_ascii_alphabetic() && !seen_opcode => TokenKind::Opcode,
        [b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9', ..] => TokenKind::Register,
        _ => TokenKind::Plain,
    }
}
