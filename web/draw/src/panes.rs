//! The cells of the two panes, and the marks beside their scrollbar.

use std::fmt::Write;

use spillscope_core::view::text::{CodeRun, TokenKind};
use spillscope_core::view::{PaneCell, PaneRow, RowChange, ScrollMarks, Side};

use crate::{badge, escape, slot_attribute};

/// A line of code as spans with `tok-…` classes.
pub fn code(runs: &[CodeRun]) -> String {
    let mut html = String::with_capacity(256);
    for (kind, text) in runs {
        match token_class(*kind) {
            "" => html += &escape(text),
            class => html.extend(["<span class=\"", class, "\">", &escape(text), "</span>"]),
        }
    }
    html
}

pub fn token_class(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Plain => "",
        TokenKind::Opcode => "tok-opcode",
        TokenKind::Register => "tok-register",
        TokenKind::Number => "tok-number",
        TokenKind::Symbol => "tok-symbol",
        TokenKind::Quiet => "tok-quiet",
    }
}

pub fn cell_class(row: &PaneRow, side: Side) -> &'static str {
    match (row.change, side) {
        _ if row.on(side).is_none() => "absent",
        (RowChange::Kept, _) => "kept",
        (RowChange::Rewritten, _) => "rewritten",
        (RowChange::Replaced, Side::Before) => "removed",
        (RowChange::Replaced, Side::After) => "inserted",
    }
}

/// The badges and code of one cell of a row.
pub fn cell(row: &PaneRow, cell: Option<PaneCell>) -> String {
    match cell {
        None => String::new(),
        Some(PaneCell::Label { name, attributes, loop_depth }) => {
            let note = if loop_depth == 0 { String::new() } else { format!("loop, depth {loop_depth}") };
            let (name, attributes) = (escape(&name), escape(&attributes));
            format!(
                r#"<span class="badges"></span><code title="{attributes}">{name}  <span class="tok-quiet">{note}</span></code>"#
            )
        }
        Some(PaneCell::Instruction { code: runs, is_bundled }) => {
            let badges: String = row.slots.iter().take(4).map(|&slot| badge(slot)).collect();
            let indent = if is_bundled { "  " } else { "" };
            format!(r#"<span class="badges">{badges}</span><code>{indent}{}</code>"#, code(&runs))
        }
    }
}

/// One path for each slot, however many accesses it has.
pub fn strip(ScrollMarks { lines, bands, runs }: &ScrollMarks) -> String {
    let mut svg =
        format!(r#"<svg viewBox="0 0 14 {bands}" preserveAspectRatio="none" style="--lines:{lines}">"#);
    for (slot, runs) in runs {
        _ = write!(svg, r#"<path{} d=""#, slot_attribute(*slot));
        for run in runs {
            _ = write!(svg, "M7 {}V{}", run.start, run.end);
        }
        svg += r#""/>"#;
    }
    svg + "</svg>"
}
