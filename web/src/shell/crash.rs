//! What the user sees should the page itself panic. It fills in a part of `index.html`, as the views may be mid-update.

use std::cell::RefCell;

use leptos::prelude::*;
use spillscope_worker::{Bulk, File};
use wasm_bindgen::JsCast;
use web_sys::{Element, ErrorEvent};

use crate::{Opened, dom};

/// A text area slows to a halt past this.
const LONGEST_SHOWN: usize = 2 << 20;

thread_local! {
    static FILES: RefCell<Vec<File>> = const { RefCell::new(Vec::new()) };
}

pub fn watch() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        _ = show(&panic.to_string());
    }));
    // Running out of memory or stack stops the module without a panic.
    dom::listen(&window(), "error", |event: ErrorEvent| {
        if event.error().is_instance_of::<js_sys::WebAssembly::RuntimeError>()
            || event.error().is_instance_of::<js_sys::RangeError>()
        {
            _ = show(&event.message());
        }
    });
}

/// Call this before anything reads the files.
pub fn keep(opened: &Opened) {
    let edits = opened
        .settings
        .edits
        .values()
        .map(|text| File { name: "edited function.mir".to_owned(), content: Bulk::new(text.clone()) });
    let hand_in = opened.settings.hand_in.iter();
    let hand_in = hand_in.map(|text| File { name: "hand-in.txt".to_owned(), content: Bulk::new(text) });
    FILES.set(opened.files.iter().cloned().chain(edits).chain(hand_in).collect());
}

fn show(message: &str) -> Option<()> {
    let screen = dom::find("#crash[hidden]")?;
    let part = |parent: &Element, selector| parent.query_selector(selector).ok()?;
    screen.set_hidden(false);
    part(&screen, "pre")?.set_text_content(Some(message));
    // Another query makes the browser load the page again.
    let restart =
        format!("?restart={}#example={}", js_sys::Date::now() as u64, crate::examples::all().next()?.name);
    part(&screen, "a")?.set_attribute("href", &restart).ok()?;
    let pattern = part(&screen, "section")?;
    pattern.remove();
    for file in FILES.take() {
        let section: Element = pattern.clone_node_with_deep(true).ok()?.unchecked_into();
        let (link, area) = (part(&section, "a")?, part(&section, "textarea")?);
        link.set_text_content(Some(&format!("Save {}", file.name)));
        link.set_attribute("download", &file.name).ok()?;
        link.set_attribute("href", &dom::object_url("text/plain", &file.content).unwrap_or_default()).ok()?;
        if let Some(text) = file.content.short().filter(|text| text.len() <= LONGEST_SHOWN) {
            area.set_text_content(Some(text));
        } else {
            area.remove();
        }
        screen.append_child(&section).ok()?;
    }
    Some(())
}
