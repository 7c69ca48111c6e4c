//! The Markdown that lessons use: paragraphs, headings, lists, code, emphasis and links.
//!
//! A full CommonMark parser would be a tenth of the page's download. HTML in a lesson stays text.

use crate::view::markup::escape;

pub(super) fn html(markdown: &str) -> String {
    let mut html = String::new();
    for block in markdown.split("\n\n").map(str::trim).filter(|block| !block.is_empty()) {
        html += &if let Some(items) = block.strip_prefix("- ") {
            format!(
                "<ul>{}</ul>",
                items.split("\n- ").map(|item| wrap("li", &inline(item))).collect::<String>()
            )
        } else if block.starts_with("##") {
            wrap("h3", &inline(block.trim_start_matches(['#', ' '])))
        } else {
            wrap("p", &inline(block))
        };
    }
    html
}

fn inline(mut text: &str) -> String {
    let mut html = String::new();
    while let Some(start) = text.find(['`', '*', '[']) {
        html += &escape(&text[..start]);
        let (markup, rest) =
            span(&text[start..]).unwrap_or_else(|| (text[start..=start].to_owned(), &text[start + 1..]));
        html += &markup;
        text = rest;
    }
    html + &escape(text)
}

/// The span that `text` starts with, and what follows it.
fn span(text: &str) -> Option<(String, &str)> {
    for (mark, tag) in [("`", "code"), ("**", "strong"), ("*", "em")] {
        if let Some(opened) = text.strip_prefix(mark) {
            let (inside, rest) =
                opened.split_once(mark).filter(|_| tag == "code" || !opened.starts_with(' '))?;
            return Some((wrap(tag, &escape(inside)), rest));
        }
    }
    let (label, rest) = text.strip_prefix('[')?.split_once(']')?;
    let (address, rest) = rest.strip_prefix('(')?.split_once(')')?;
    // The label has no `]`, so it holds no link, and this goes one level deep.
    let (label, address) = (inline(label), escape(address));
    let markup = match address.strip_prefix('#') {
        Some(changes) => {
            format!(r#"<button type="button" class="action" data-changes="{changes}">{label}</button>"#)
        }
        None if address.starts_with("https://") => {
            format!(r#"<a href="{address}" target="_blank" rel="noreferrer">{label}</a>"#)
        }
        None => label,
    };
    Some((markup, rest))
}

fn wrap(tag: &str, html: &str) -> String {
    format!("<{tag}>{html}</{tag}>")
}
