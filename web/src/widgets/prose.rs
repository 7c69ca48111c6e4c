//! A sentence with links.

use leptos::prelude::*;
use spillscope_worker::Phrase;

use super::badge;
use crate::Page;

pub fn prose(page: Page, phrases: &[Phrase]) -> Vec<AnyView> {
    let draw = |phrase: Phrase| match phrase {
        Phrase::Text(text) => text.into_any(),
        Phrase::Strong(text) => view! { <strong>{text}</strong> }.into_any(),
        Phrase::Code(text) => view! { <code>{text}</code> }.into_any(),
        Phrase::Badge(slot) => badge(slot),
        Phrase::Link(to, text) => {
            let slot = to.slot();
            view! { <button class="link" data-frame-index=slot on:click=move |_| page.go(to.clone())>{text}</button> }.into_any()
        }
    };
    phrases.iter().cloned().map(draw).collect()
}

/// Each of several in a `<span>`.
pub fn spans(page: Page, all: &[Vec<Phrase>]) -> Vec<AnyView> {
    all.iter().map(|phrases| view! { <span>{prose(page, phrases)}</span> }.into_any()).collect()
}
