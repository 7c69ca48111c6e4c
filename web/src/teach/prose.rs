//! A lesson's text.

use leptos::prelude::*;
use spillscope_core::teach::course::markdown::{Element, Markup};

/// `act` gets the changes that a link asks for.
#[component]
pub fn Prose(blocks: Vec<Markup>, act: Callback<String>) -> impl IntoView {
    view! { <div class="prose">{draw(blocks, act, "td")}</div> }
}

/// `cell` is the tag of a table's cells here.
fn draw(all: Vec<Markup>, act: Callback<String>, cell: &'static str) -> Vec<AnyView> {
    let one = |markup| match markup {
        Markup::Text(text) => text.into_any(),
        Markup::Element(element, children) => {
            let children = draw(children, act, if element == Element::HeaderRow { "th" } else { cell });
            wrap(element, children, act, cell)
        }
    };
    all.into_iter().map(one).collect()
}

fn wrap(element: Element, children: Vec<AnyView>, act: Callback<String>, cell: &'static str) -> AnyView {
    let tag = match element {
        Element::Action(changes) => {
            let click = move |_| act.run(changes.clone());
            return view! { <button type="button" class="action" on:click=click>{children}</button> }
                .into_any();
        }
        Element::Link(address) => {
            return view! { <a href=address target="_blank" rel="noreferrer">{children}</a> }.into_any();
        }
        Element::Numbers(first) => return view! { <ol start=first>{children}</ol> }.into_any(),
        Element::Paragraph => "p",
        Element::Title | Element::Heading => "h3",
        Element::Quote => "blockquote",
        Element::CodeBlock(_) => "pre",
        Element::Bullets => "ul",
        Element::Item => "li",
        Element::Table => "table",
        Element::HeaderRow | Element::Row => "tr",
        Element::Cell => cell,
        Element::Rule => "hr",
        Element::LineBreak => "br",
        Element::Code => "code",
        Element::Strong => "strong",
        Element::Emphasis => "em",
        Element::Struck => "s",
    };
    leptos::html::custom(tag).child(children).into_any()
}
