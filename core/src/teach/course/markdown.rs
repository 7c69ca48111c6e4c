//! A lesson's Markdown, as a tree of plain data. HTML stays text, and an image is only its description,
//! so a lesson can neither run nor fetch anything.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How deep lists, quotes and emphasis may nest.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Markup {
    Text(String),
    Element(Element, Vec<Markup>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Element {
    Paragraph,
    /// A heading with one `#`.
    Title,
    Heading,
    Quote,
    /// With what follows its opening fence.
    CodeBlock(String),
    Bullets,
    /// With the first number.
    Numbers(u64),
    Item,
    Table,
    HeaderRow,
    Row,
    Cell,
    Rule,
    LineBreak,
    Code,
    Strong,
    Emphasis,
    Struck,
    /// Makes these changes to the lesson's settings.
    Action(String),
    /// Leads to this `https` address.
    Link(String),
}

impl Markup {
    /// Its text without any formatting.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Element(_, children) => children.iter().map(Self::plain).collect(),
        }
    }

    /// The changes to the settings that each link in it makes.
    pub fn actions(&self) -> Vec<&str> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::Element(Element::Action(changes), _) => vec![changes],
            Self::Element(_, children) => children.iter().flat_map(Self::actions).collect(),
        }
    }
}

pub fn read(markdown: &str) -> Result<Vec<Markup>> {
    let markdown = bracket_actions(markdown);
    let mut children = Vec::new();
    // The elements that are open, each with the siblings before it. `None` keeps only its contents.
    let mut open: Vec<(Option<Element>, Vec<Markup>)> = Vec::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(Error::limit(0, format!("a lesson's Markdown may nest {MAX_DEPTH} deep")));
            }
            Event::Start(tag) => open.push((element(tag), std::mem::take(&mut children))),
            Event::End(_) => {
                let (closed, siblings) = open.pop().unwrap_or_default();
                let contents = std::mem::replace(&mut children, siblings);
                match closed {
                    Some(element) => children.push(Markup::Element(element, contents)),
                    None => children.extend(contents),
                }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                children.push(Markup::Text(text.into_string()));
            }
            Event::Code(text) => {
                children.push(Markup::Element(Element::Code, vec![Markup::Text(text.into_string())]))
            }
            Event::SoftBreak => children.push(Markup::Text("\n".to_owned())),
            Event::HardBreak => children.push(Markup::Element(Element::LineBreak, Vec::new())),
            Event::Rule => children.push(Markup::Element(Element::Rule, Vec::new())),
            _ => {}
        }
    }
    Ok(children)
}

fn element(tag: Tag) -> Option<Element> {
    Some(match tag {
        Tag::Paragraph | Tag::HtmlBlock => Element::Paragraph,
        Tag::Heading { level: HeadingLevel::H1, .. } => Element::Title,
        Tag::Heading { .. } => Element::Heading,
        Tag::BlockQuote(_) => Element::Quote,
        Tag::CodeBlock(CodeBlockKind::Fenced(name)) => Element::CodeBlock(name.into_string()),
        Tag::CodeBlock(CodeBlockKind::Indented) => Element::CodeBlock(String::new()),
        Tag::List(None) => Element::Bullets,
        Tag::List(Some(first)) => Element::Numbers(first),
        Tag::Item => Element::Item,
        Tag::Table(_) => Element::Table,
        Tag::TableHead => Element::HeaderRow,
        Tag::TableRow => Element::Row,
        Tag::TableCell => Element::Cell,
        Tag::Strong => Element::Strong,
        Tag::Emphasis => Element::Emphasis,
        Tag::Strikethrough => Element::Struck,
        Tag::Link { dest_url, .. } => match dest_url.strip_prefix('#') {
            Some(changes) => Element::Action(changes.to_owned()),
            None if dest_url.starts_with("https://") => Element::Link(dest_url.into_string()),
            None => return None,
        },
        _ => return None,
    })
}

/// A setting may hold spaces, as in `[both](#open=a.mir b.mir)`. CommonMark wants such an address in angle brackets.
fn bracket_actions(markdown: &str) -> String {
    let mut pieces = markdown.split("](#");
    let mut bracketed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(')') {
            Some((changes, rest)) if changes.contains(' ') && !changes.contains(['\n', '"']) => {
                bracketed.extend(["](<#", changes, ">)", rest]);
            }
            _ => bracketed.extend(["](#", piece]),
        }
    }
    bracketed
}
