//! Rewrites the rare spellings that llc accepts in a body as it would print them itself, so that the
//! reader, and everything that looks at an instruction's text, has one spelling to deal with.
//!
//! They are comments among the operands, tabs, a comma after the last operand, and code on the line
//! of a label or a brace.

use super::lines;

pub(super) struct Respelled {
    pub text: String,
    /// The offsets of the lines that continue one of the original's, in order.
    pub continuations: Vec<usize>,
}

pub(super) fn respell(document: &str) -> Respelled {
    let mut out = Respelled { text: String::with_capacity(document.len()), continuations: Vec::new() };
    let (mut in_body, mut in_comment) = (false, false);
    for (_, line) in lines(document) {
        let code = line.trim_ascii();
        if !line.starts_with([' ', '\t']) && !code.is_empty() && !code.starts_with('#') {
            in_body = line.starts_with("body:");
        }
        if !in_body || !line.starts_with([' ', '\t']) {
            out.text.push_str(line);
            continue;
        }
        let indent = &line[..line.len() - line.trim_ascii_start().len()];
        let (statements, comment) = split(code, &mut in_comment);
        if statements.is_empty() {
            out.text.push_str(indent.trim_end_matches(['\r', '\n']));
        }
        for (position, statement) in statements.iter().enumerate() {
            if position > 0 {
                out.text.push('\n');
                out.continuations.push(out.text.len());
            }
            out.text.extend([indent, statement]);
        }
        out.text.extend([if comment.is_empty() || statements.is_empty() { "" } else { " " }, comment, "\n"]);
    }
    out
}

/// What belongs on lines of its own, and the `;` comment that follows.
fn split<'a>(mut rest: &'a str, in_comment: &mut bool) -> (Vec<String>, &'a str) {
    let (mut statements, mut current, mut depth) = (Vec::new(), String::new(), 0u32);
    let mut finish = |current: &mut String| {
        let statement = current.trim_ascii().trim_end_matches([',', ' ']);
        if !statement.is_empty() {
            statements.push(statement.replacen("liveins :", "liveins:", 1).replacen(
                "successors :",
                "successors:",
                1,
            ));
        }
        current.clear();
    };
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        if *in_comment || rest.starts_with("/*") {
            let from = if *in_comment { 0 } else { 2 };
            let end = rest[from..].find("*/").map(|at| from + at + 2);
            length = end.unwrap_or(rest.len());
            if !*in_comment
                && end.is_some()
                && explains_number(current.as_bytes(), &rest.as_bytes()[length..])
            {
                current.push_str(&rest[..length]);
            } else if !current.ends_with(' ') && !rest[length..].starts_with([' ', ',']) {
                current.push(' ');
            }
            *in_comment = end.is_none();
        } else {
            match character {
                ';' if depth == 0 => break,
                '"' => {
                    length = rest[1..].find('"').map_or(rest.len(), |at| at + 2);
                    current.push_str(&rest[..length]);
                }
                ' ' | '\t' if current.is_empty() || current.ends_with(' ') => {}
                '\t' => current.push(' '),
                '}' if depth == 0 => {
                    finish(&mut current);
                    current.push('}');
                }
                _ => current.push(character),
            }
            match character {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                '{' | '}' if depth == 0 => finish(&mut current),
                ':' if depth == 0 && current.trim_ascii_start().starts_with("bb.") => finish(&mut current),
                _ => {}
            }
        }
        rest = &rest[length..];
    }
    finish(&mut current);
    (statements, rest)
}

/// Whether a comment between these two texts stands where llc writes them: `14 /* CC::al */,`.
pub(super) fn explains_number(before: &[u8], after: &[u8]) -> bool {
    let Some(before) = before.strip_suffix(b" ") else { return false };
    let digits = before.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0
        && matches!(before[..before.len() - digits].last(), Some(b' ' | b'-' | b','))
        && matches!(after.trim_ascii_start(), [] | [b',' | b':' | b';' | b'{', ..])
}
