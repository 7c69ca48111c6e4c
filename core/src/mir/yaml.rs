//! The part of YAML that MIR uses, read one level at a time from raw text.
//!
//! A value stays a slice of the source until someone asks for its entries, items or scalar. That is
//! what lets the reader skip `registers:` and the printer keep everything it did not change.

use std::borrow::Cow;

use super::operand::{byte_set, find_in};

/// The keys and raw values of a block or flow map.
pub fn entries(value: &str) -> impl Iterator<Item = (&str, &str)> {
    children(value, b'{').filter_map(|entry| {
        let colon = entry.bytes().position(|byte| byte == b':')?;
        Some((key(&entry[..colon]), &entry[colon + 1..]))
    })
}

/// What stands before a colon, without spaces and quotes.
pub(super) fn key(written: &str) -> &str {
    match written.trim_ascii() {
        quoted if quoted.starts_with(['\'', '"']) => scalar(quoted),
        plain => plain,
    }
}

/// The raw value under `key` in a map.
pub fn get<'a>(map: &'a str, key: &str) -> Option<&'a str> {
    let Some(indent) = block_indent(map) else {
        return entries(map).find(|(name, _)| *name == key).map(|(_, value)| value);
    };
    // Going straight to the key's line spares splitting the entries above it.
    let mut candidates = memchr::memmem::find_iter(map.as_bytes(), key);
    let line_start = candidates.find_map(|at| {
        let is_whole = map.get(at + key.len()..)?.trim_start_matches(['\'', '"', ' ']).starts_with(':');
        let above = map[..at].trim_end_matches(['\'', '"']).strip_suffix(indent)?;
        (is_whole && above.ends_with('\n')).then_some(above.len())
    })?;
    let (entry, _) = next_in_block(&map[line_start..])?;
    entry.split_once(':').filter(|(written, _)| self::key(written) == key).map(|(_, value)| value)
}

/// The same for a map that is an item of a list, whose first key may stand beside the dash.
pub fn get_in_item<'a>(item: &'a str, key: &str) -> Option<&'a str> {
    get(item, key).or_else(|| get(&item[item.find('\n')?..], key))
}

/// The indentation of a block collection that starts below its key; `None` for any other value.
pub(super) fn block_indent(value: &str) -> Option<&str> {
    let content = value.trim_ascii_start();
    let space = &value[..value.len() - content.len()];
    let indent = &space[space.bytes().rposition(|byte| byte == b'\n')? + 1..];
    (!content.is_empty() && !content.starts_with(['{', '[', '#'])).then_some(indent)
}

/// The raw items of a block or flow list.
pub fn items(value: &str) -> impl Iterator<Item = &str> {
    children(value, b'[').map(|item| {
        let item = item.trim_ascii_start();
        item.strip_prefix('-').filter(|rest| rest.starts_with(char::is_whitespace)).unwrap_or(item)
    })
}

/// A scalar without its quotes and comment. Escapes are left as written; see [`unescaped`].
pub fn scalar(value: &str) -> &str {
    let value = value.trim_ascii();
    match value.as_bytes().first() {
        Some(&quote @ (b'\'' | b'"')) => {
            let end = quoted_end(value.as_bytes(), 0);
            value[1..end].strip_suffix(char::from(quote)).unwrap_or(&value[1..end])
        }
        _ => value[..find_in(value.as_bytes(), 0, &const { byte_set(b"\n#") })].trim_ascii_end(),
    }
}

/// In any base that llc reads: `0x10`, `0b11`, `0o17` or `017`.
pub fn integer(value: &str) -> Option<i64> {
    let text = scalar(value);
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (radix, digits) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &magnitude[2..]),
        [b'0', b'b' | b'B', ..] => (2, &magnitude[2..]),
        [b'0', b'o', ..] => (8, &magnitude[2..]),
        [b'0', _, ..] => (8, &magnitude[1..]),
        _ => (10, magnitude),
    };
    if digits.starts_with(['+', '-']) {
        return None;
    }
    let number = i64::from_str_radix(digits, radix).ok()?;
    Some(if text.starts_with('-') { -number } else { number })
}

pub fn boolean(value: &str) -> Option<bool> {
    match scalar(value) {
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// A scalar with its escapes resolved.
pub fn unescaped(value: &str) -> Cow<'_, str> {
    let (value, text) = (value.trim_ascii(), scalar(value));
    match value.as_bytes().first() {
        Some(b'\'') if text.contains("''") => text.replace("''", "'").into(),
        Some(b'"') if text.contains('\\') => {
            let json = format!("\"{}\"", text.replace("\\x", "\\u00"));
            serde_json::from_str::<String>(&json).map_or(text.into(), Cow::from)
        }
        _ => text.into(),
    }
}

/// Splits a collection into its elements; `open` is the bracket of its flow form.
fn children(value: &str, open: u8) -> impl Iterator<Item = &str> {
    let content = skip_comments(value);
    let flow = content.strip_prefix(char::from(open));
    let is_null = content.starts_with(['n', '~']) && matches!(scalar(content), "null" | "~");
    let mut rest = if is_null { "" } else { flow.unwrap_or(value) };
    std::iter::from_fn(move || {
        let (child, tail) = if flow.is_some() { next_in_flow(rest)? } else { next_in_block(rest)? };
        rest = tail;
        Some(child)
    })
    .filter(|child| !child.trim_ascii_start().is_empty())
}

fn skip_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        if !text.starts_with('#') {
            return text;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

fn next_in_flow(text: &str) -> Option<(&str, &str)> {
    let text = skip_comments(text);
    let bytes = text.as_bytes();
    let (mut at, mut depth) = (0, 0u32);
    loop {
        at = find_in(bytes, at, &const { byte_set(b"'\"{}[],#") });
        let Some(byte) = bytes.get(at) else { break };
        match byte {
            b'\'' | b'"' => at = quoted_end(bytes, at) - 1,
            b'#' if bytes[at - 1].is_ascii_whitespace() => {
                at = find_in(bytes, at, &const { byte_set(b"\n") })
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 0 => return Some((&text[..at], "")),
            b'}' | b']' => depth -= 1,
            b',' if depth == 0 => return Some((&text[..at], &text[at + 1..])),
            _ => {}
        }
        at += 1;
    }
    (!text.is_empty()).then_some((text, ""))
}

/// An element of a block collection is a line and every deeper line below it.
fn next_in_block(text: &str) -> Option<(&str, &str)> {
    let mut lines = super::lines(text).filter_map(|(at, line)| {
        let content = line.trim_ascii_start();
        let indent = line.len() - content.len();
        (!content.is_empty() && !content.starts_with('#')).then_some((at, indent, content))
    });
    let (start, indent, first) = lines.next()?;
    // A list may sit at the same depth as its key, and so may a closing bracket.
    let continues =
        |line: &str| line.starts_with(['}', ']']) || line.starts_with('-') && !first.starts_with('-');
    let end =
        lines.find(|(_, depth, line)| *depth <= indent && !continues(line)).map_or(text.len(), |next| next.0);
    Some((&text[start..end], &text[end..]))
}

/// The offset just past the quoted scalar that opens at `start`.
fn quoted_end(bytes: &[u8], start: usize) -> usize {
    let quote = bytes[start];
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        match (byte, quote) {
            (b'\\', b'"') => at += 1,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&quote) => at += 1,
            _ if byte == quote => return at + 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_and_flow_forms_read_alike() {
        for map in [" { a: 'x, ''y''', b: [ 1, 2 ] }", "\n  a: 'x, ''y''' # note\n  b:\n  - 1\n  - 2\n"] {
            assert_eq!(get(map, "a").map(unescaped).as_deref(), Some("x, 'y'"));
            assert_eq!(items(get(map, "b").unwrap()).map(scalar).collect::<Vec<_>>(), ["1", "2"]);
        }
    }
}
