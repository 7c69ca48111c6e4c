//! The Markdown that lessons use: paragraphs, headings, lists, code, emphasis and links.
//!
//! A full CommonMark parser would be a tenth of the page's download. HTML in a lesson stays text.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TextBlock {
    Paragraph(Vec<Inline>),
    Heading(Vec<Inline>),
    List(Vec<Vec<Inline>>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Inline {
    Text(String),
    Code(String),
    Strong(String),
    Emphasis(String),
    /// Makes these changes to the lesson's settings.
    Action(Vec<Inline>, String),
    /// Leads to this `https` address.
    Link(Vec<Inline>, String),
}

pub fn read(markdown: &str) -> Vec<TextBlock> {
    let block = |block: &str| {
        if let Some(items) = block.strip_prefix("- ") {
            TextBlock::List(items.split("\n- ").map(inlines).collect())
        } else if block.starts_with("##") {
            TextBlock::Heading(inlines(block.trim_start_matches(['#', ' '])))
        } else {
            TextBlock::Paragraph(inlines(block))
        }
    };
    markdown.split("\n\n").map(str::trim).filter(|block| !block.is_empty()).map(block).collect()
}

fn inlines(mut text: &str) -> Vec<Inline> {
    let mut parts = Vec::new();
    while let Some(start) = text.find(['`', '*', '[']) {
        let (marked, plain_end, rest) = match span(&text[start..]) {
            Some((marked, rest)) => (marked, start, rest),
            None => (Vec::new(), start + 1, &text[start + 1..]),
        };
        parts.push(Inline::Text(text[..plain_end].to_owned()));
        parts.extend(marked);
        text = rest;
    }
    parts.push(Inline::Text(text.to_owned()));
    parts
}

/// The span that `text` starts with, and what follows it.
fn span(text: &str) -> Option<(Vec<Inline>, &str)> {
    let marks = [("`", Inline::Code as fn(_) -> _), ("**", Inline::Strong), ("*", Inline::Emphasis)];
    for (mark, inline) in marks {
        let Some(opened) = text.strip_prefix(mark) else { continue };
        if mark != "`" && opened.starts_with(' ') {
            return None;
        }
        let (inside, rest) = opened.split_once(mark)?;
        return Some((vec![inline(inside.to_owned())], rest));
    }
    let (label, rest) = text.strip_prefix('[')?.split_once(']')?;
    let (address, rest) = rest.strip_prefix('(')?.split_once(')')?;
    // The label has no `]`, so it holds no link, and this goes one level deep.
    let label = inlines(label);
    let marked = match address.strip_prefix('#') {
        Some(changes) => vec![Inline::Action(label, changes.to_owned())],
        None if address.starts_with("https://") => vec![Inline::Link(label, address.to_owned())],
        None => label,
    };
    Some((marked, rest))
}
