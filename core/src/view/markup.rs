//! Text on its way into HTML or SVG. Whatever came from a user goes through [`escape`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::fold::{Line, Lines, Weight};
use super::text::{Detail, TokenKind, spell, spelled, tokens};
use super::{Content, Fate, Row, Side, View, slot_label};
use crate::mir::FrameIndex;

/// More of a line than this is not drawn; copying still gives all of it.
const LONGEST_LINE: usize = 4000;

const ENTITIES: [(&str, &str); 5] =
    [("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;"), ("&", "&amp;")];

/// Makes `text` safe between tags and inside a quoted attribute.
pub fn escape(text: &str) -> String {
    if text
        .bytes()
        .all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'<' | b'>' | b'"' | b'\'' | b'&'))
    {
        return text.to_owned();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match ENTITIES.iter().find(|(plain, _)| plain.starts_with(c)) {
            Some((_, entity)) => escaped += entity,
            // XML has no way to write these.
            None if c.is_control() && !c.is_ascii_whitespace() => escaped.push(char::REPLACEMENT_CHARACTER),
            None => escaped.push(c),
        }
    }
    escaped
}

/// The text that [`escape`] made this from.
pub fn unescape(markup: &str) -> Cow<'_, str> {
    if !markup.as_bytes().contains(&b'&') {
        return markup.into();
    }
    ENTITIES.iter().fold(markup.into(), |text, (plain, entity)| text.replace(entity, plain).into())
}

/// A line of code as spans with `tok-…` classes.
pub fn code(line: &str, detail: Detail) -> String {
    let (mut html, mut text) = (String::with_capacity(256), String::new());
    let mut tokens = tokens(drawn(line), detail).peekable();
    while let Some((kind, token)) = tokens.next() {
        spell(&mut text, token, detail);
        // Separators go with what they follow, which halves the nodes that a browser has to lay out.
        while let Some((_, token)) =
            tokens.next_if(|&(next, token)| next == kind || matches!(token, " " | ","))
        {
            spell(&mut text, token, detail);
        }
        let class = match kind {
            TokenKind::Plain => "",
            TokenKind::Opcode => "opcode",
            TokenKind::Register => "register",
            TokenKind::Number => "number",
            TokenKind::Symbol => "symbol",
            TokenKind::Quiet => "quiet",
        };
        match class {
            "" => html += &escape(&text),
            _ => html.extend(["<span class=\"tok-", class, "\">", &escape(&text), "</span>"]),
        }
        text.clear();
    }
    html
}

/// A slot's numbered badge.
pub fn badge(slot: FrameIndex) -> String {
    format!(r#"<span class="badge" data-frame-index="{}">{}</span>"#, slot.0, slot_label(slot))
}

/// How the panes write instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub detail: Detail,
    /// Whether the After pane is in the target's assembly language, where it has one.
    pub assembly: bool,
}

pub fn cell_class(row: &Row, side: Side) -> &'static str {
    match (row.fate, side) {
        _ if row.on(side).is_none() => "absent",
        (Fate::Kept, _) => "kept",
        (Fate::Rewritten, _) => "rewritten",
        (Fate::Replaced, Side::Before) => "removed",
        (Fate::Replaced, Side::After) => "inserted",
    }
}

/// The badges and code of one cell.
pub fn cell(view: &View, index: usize, side: Side, style: Style) -> String {
    let row = &view.rows[index];
    let (Some(content), Some(text)) = (row.on(side), view.text(row, side)) else { return String::new() };
    let Content::Instruction(id) = content else {
        let (name, attributes) =
            text.split_at(text.find(" (").filter(|_| style.detail == Detail::Compact).unwrap_or(text.len()));
        let note = match view.loop_depth(row.block) {
            0 => String::new(),
            depth => format!("loop, depth {depth}"),
        };
        return format!(
            r#"<span class="badges"></span><code title="{}">{}  <span class="tok-quiet">{note}</span></code>"#,
            escape(attributes.trim()),
            escape(name)
        );
    };
    let function = view.function(side);
    let target = view.shown.config.target.filter(|_| style.assembly && side == Side::After);
    let code = match target.and_then(|target| target.assembly(function, &function[id])) {
        Some(assembly) => code(&assembly, Detail::Exact),
        None if view.shown.is_assembly => code(text, Detail::Exact),
        None => code(text, view.detail(row, style.detail)),
    };
    let badges: String = row.slots.iter().take(4).map(|&slot| badge(slot)).collect();
    let indent = if function.is_bundled(id) { "  " } else { "" };
    format!(r#"<span class="badges">{badges}</span><code>{indent}{code}</code>"#)
}

/// The length in characters of the longest cell in `lines`.
pub fn longest(view: &View, lines: &[Line], style: Style) -> usize {
    let mut longest = 0;
    for line in lines {
        let Line::Row(index) = line else { continue };
        let row = &view.rows[*index];
        for text in [Side::Before, Side::After].into_iter().filter_map(|side| view.text(row, side)) {
            // No spelling is longer than the text.
            if text.len() > longest {
                longest = longest.max(spelled(drawn(text), view.detail(row, style.detail)).len());
            }
        }
    }
    longest
}

/// The marks beside the scrollbar: one path for each slot, however many accesses it has.
pub fn strip(view: &View, lines: &Lines) -> String {
    const BANDS: usize = 300;
    let lines = lines.all();
    let bands = BANDS.min(lines.len());
    let mut runs: BTreeMap<Option<FrameIndex>, Vec<Range<usize>>> = BTreeMap::new();
    for (position, line) in lines.iter().enumerate() {
        let Line::Row(index) = line else { continue };
        let row = &view.rows[*index];
        if row.weight() == Weight::Notable {
            let band = position * bands / lines.len();
            let runs = runs.entry(row.slots.first().copied()).or_default();
            match runs.last_mut() {
                Some(run) if run.end >= band => run.end = band + 1,
                _ => runs.push(band..band + 1),
            }
        }
    }
    let mut svg = format!(
        r#"<svg viewBox="0 0 14 {bands}" preserveAspectRatio="none" style="--lines:{}">"#,
        lines.len()
    );
    for (slot, runs) in runs {
        let slot = slot.map(|slot| format!(r#" data-frame-index="{}""#, slot.0)).unwrap_or_default();
        _ = write!(svg, r#"<path{slot} d=""#);
        runs.iter().for_each(|run| _ = write!(svg, "M7 {}V{}", run.start, run.end));
        svg += r#""/>"#;
    }
    svg + "</svg>"
}

fn drawn(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LINE)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_code_stays_text() {
        assert_eq!(
            code(r#"BL @"<b a='&'>""#, Detail::Compact),
            "<span class=\"tok-opcode\">BL </span><span class=\"tok-symbol\">@&quot;&lt;b a=&#39;&amp;&#39;&gt;&quot;</span>"
        );
    }
}
