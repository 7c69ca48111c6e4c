//! Draws the core's plain data as HTML and SVG. Whatever came from a user goes through [`escape`].
//! Colours come from the page's styles, by class.

pub mod panes;
pub mod storage;
pub mod teach;

use std::borrow::Cow;

use spillscope_core::engine::FrameIndex;
use spillscope_core::view::slot_label;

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

/// A slot's numbered badge.
pub fn badge(slot: FrameIndex) -> String {
    format!(r#"<span class="badge" data-frame-index="{}">{}</span>"#, slot.0, slot_label(slot))
}

/// The attribute that ties an element to its slot in the rest of the page.
fn slot_attribute(slot: Option<FrameIndex>) -> String {
    slot.map(|slot| format!(r#" data-frame-index="{}""#, slot.0)).unwrap_or_default()
}
