//! A lesson's text.

use spillscope_core::teach::course::markdown::{Inline, TextBlock};

use crate::escape;

pub fn prose(blocks: &[TextBlock]) -> String {
    let block = |block: &TextBlock| match block {
        TextBlock::Paragraph(parts) => wrap("p", &inlines(parts)),
        TextBlock::Heading(parts) => wrap("h3", &inlines(parts)),
        TextBlock::List(items) => {
            wrap("ul", &items.iter().map(|item| wrap("li", &inlines(item))).collect::<String>())
        }
    };
    blocks.iter().map(block).collect()
}

fn inlines(parts: &[Inline]) -> String {
    let inline = |part: &Inline| match part {
        Inline::Text(text) => escape(text),
        Inline::Code(text) => wrap("code", &escape(text)),
        Inline::Strong(text) => wrap("strong", &escape(text)),
        Inline::Emphasis(text) => wrap("em", &escape(text)),
        Inline::Action(label, changes) => {
            let (label, changes) = (inlines(label), escape(changes));
            format!(r#"<button type="button" class="action" data-changes="{changes}">{label}</button>"#)
        }
        Inline::Link(label, address) => {
            format!(
                r#"<a href="{}" target="_blank" rel="noreferrer">{}</a>"#,
                escape(address),
                inlines(label)
            )
        }
    };
    parts.iter().map(inline).collect()
}

fn wrap(tag: &str, html: &str) -> String {
    format!("<{tag}>{html}</{tag}>")
}
