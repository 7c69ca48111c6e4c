//! Changes the elements made from one piece of markup into those of another. Keeping an element
//! spares the browser its style, layout and paint, which cost more than anything the engine does.
//!
//! The markup must be our own: every tag closed, every value in double quotes, and text through `escape`.

use spillscope_draw::unescape;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

/// `parent` must hold what `old` says, though it may have further attributes.
pub fn patch(parent: &Element, mut old: &str, mut new: &str) {
    let mut child = parent.first_child();
    while old != new {
        let (Some(node), Some((was, old_rest))) = (child, Piece::first(old)) else {
            _ = parent.insert_adjacent_html("beforeend", new);
            return;
        };
        (child, old) = (node.next_sibling(), old_rest);
        match Piece::first(new).filter(|(now, _)| now.name == was.name) {
            Some((now, new_rest)) => {
                update(&node, was, now);
                new = new_rest;
            }
            None => _ = parent.remove_child(&node),
        }
    }
}

fn update(node: &Node, was: Piece, now: Piece) {
    let element: &Element = node.unchecked_ref();
    if was.attributes != now.attributes {
        for (name, _) in was.attributes().filter(|(name, _)| now.attributes().all(|(kept, _)| kept != *name))
        {
            _ = element.remove_attribute(name);
        }
        for (name, value) in now.attributes().filter(|new| was.attributes().all(|old| old != *new)) {
            _ = element.set_attribute(name, &unescape(value));
        }
    }
    match now.name {
        _ if was.content == now.content => {}
        "" => node.set_node_value(Some(&unescape(now.content))),
        _ => patch(element, was.content, now.content),
    }
}

/// An element, or text if it has no name.
#[derive(Clone, Copy)]
struct Piece<'a> {
    name: &'a str,
    attributes: &'a str,
    content: &'a str,
}

impl<'a> Piece<'a> {
    /// The piece that `markup` starts with, and what follows it.
    fn first(markup: &'a str) -> Option<(Self, &'a str)> {
        let bytes = markup.as_bytes();
        let find = |byte, from: usize| Some(from + memchr::memchr(byte, bytes.get(from..)?)?);
        if *bytes.first()? != b'<' {
            let (content, rest) = markup.split_at(find(b'<', 0).unwrap_or(markup.len()));
            return Some((Self { name: "", attributes: "", content }, rest));
        }
        let tag_end = find(b'>', 0)?;
        let (name, attributes) =
            markup[1..tag_end].split_at(find(b' ', 0).map_or(tag_end, |at| at.min(tag_end)) - 1);
        let (mut start, mut end, mut depth) = (0, tag_end, 0);
        loop {
            depth += if bytes[start + 1] == b'/' { -1 } else { i32::from(bytes[end - 1] != b'/') };
            if depth == 0 {
                let content = markup.get(tag_end + 1..start).unwrap_or_default();
                return Some((Self { name, attributes, content }, &markup[end + 1..]));
            }
            start = find(b'<', end)?;
            end = find(b'>', start)?;
        }
    }

    fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mut rest = self.attributes;
        std::iter::from_fn(move || {
            let open = memchr::memchr(b'"', rest.as_bytes())?;
            let close = open + 1 + memchr::memchr(b'"', &rest.as_bytes()[open + 1..])?;
            let attribute = (&rest[1..open - 1], &rest[open + 1..close]);
            rest = &rest[close + 1..];
            Some(attribute)
        })
    }
}
