//! Coloured code.

use leptos::prelude::*;
use spillscope_core::view::text::{CodeRun, Detail, TokenKind, tokens};

/// Text, and its class.
pub type Piece = (String, &'static str);

pub fn code(pieces: Vec<Piece>) -> impl IntoView {
    pieces.into_iter().map(|(text, class)| view! { <span class=class>{text}</span> }).collect_view()
}

pub fn pieces(runs: Vec<CodeRun>) -> Vec<Piece> {
    let class = |kind| match kind {
        TokenKind::Plain => "",
        TokenKind::Opcode => "tok-opcode",
        TokenKind::Register => "tok-register",
        TokenKind::Number => "tok-number",
        TokenKind::Symbol => "tok-symbol",
        TokenKind::Quiet => "tok-quiet",
    };
    runs.into_iter().map(|(kind, text)| (text, class(kind))).collect()
}

/// For a line of MIR or of assembly.
pub fn mir_colours(line: &str) -> Vec<Piece> {
    pieces(tokens(line, Detail::Exact).map(|(kind, text)| (kind, text.to_owned())).collect())
}
