//! The user's earlier work, at the top of the Examples menu.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::entry::Entry;
use crate::widgets::{button, heading, item};
use crate::{Page, Provenance};

pub fn menu(page: Page) -> Vec<AnyView> {
    let removed = Trigger::new();
    removed.track();
    let mut entries = super::earlier();
    entries.retain(|entry| entry.provenance != Provenance::Supplied);
    let title = (!entries.is_empty()).then(|| heading("Recent"));
    title
        .into_iter()
        .chain(entries.into_iter().map(|entry| view! { <Recent page entry removed /> }.into_any()))
        .collect()
}

#[component]
fn Recent(page: Page, entry: Entry, removed: Trigger) -> impl IntoView {
    let made =
        js_sys::Date::new(&(entry.made() as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
    let verb = if entry.provenance == Provenance::Typed { "Edited" } else { "Opened" };
    let is_held = entry.is_held();
    let detail =
        format!("{verb} {}{}", String::from(made), if is_held { "; open in another tab" } else { "" });
    let (title, resumed) = (entry.title.clone(), entry.clone());
    let remove = move || {
        super::remove(&entry);
        removed.notify();
    };
    view! {
        <div class="recent">
            {item("", &title, &detail, move || super::resume(page, resumed.clone()))}
            {(!is_held).then(|| button("Remove", "muted", remove))}
        </div>
    }
}
