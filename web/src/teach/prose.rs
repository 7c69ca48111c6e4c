//! A lesson's text.

use leptos::prelude::*;
use spillscope_core::teach::course::markdown::{Inline, TextBlock};

/// `act` gets the changes that a link asks for.
#[component]
pub fn Prose(blocks: Vec<TextBlock>, act: Callback<String>) -> impl IntoView {
    let block = move |block| match block {
        TextBlock::Paragraph(parts) => view! { <p>{inlines(parts, act)}</p> }.into_any(),
        TextBlock::Heading(parts) => view! { <h3>{inlines(parts, act)}</h3> }.into_any(),
        TextBlock::List(items) => {
            let items = items.into_iter().map(|item| view! { <li>{inlines(item, act)}</li> });
            view! { <ul>{items.collect_view()}</ul> }.into_any()
        }
    };
    view! { <div class="prose">{blocks.into_iter().map(block).collect_view()}</div> }
}

fn inlines(parts: Vec<Inline>, act: Callback<String>) -> Vec<AnyView> {
    let inline = |part| match part {
        Inline::Text(text) => text.into_any(),
        Inline::Code(text) => view! { <code>{text}</code> }.into_any(),
        Inline::Strong(text) => view! { <strong>{text}</strong> }.into_any(),
        Inline::Emphasis(text) => view! { <em>{text}</em> }.into_any(),
        Inline::Action(label, changes) => {
            let click = move |_| act.run(changes.clone());
            view! { <button type="button" class="action" on:click=click>{inlines(label, act)}</button> }
                .into_any()
        }
        Inline::Link(label, address) => {
            view! { <a href=address target="_blank" rel="noreferrer">{inlines(label, act)}</a> }.into_any()
        }
    };
    parts.into_iter().map(inline).collect()
}
