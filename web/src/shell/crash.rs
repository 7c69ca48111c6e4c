//! What the user sees should the engine panic. It uses the DOM directly, as the views may be mid-update.

use std::cell::RefCell;

use leptos::prelude::*;
use spillscope_core::engine::Input;
use spillscope_draw::escape;
use wasm_bindgen::JsCast;
use web_sys::ErrorEvent;

use crate::{Opened, dom};

/// A text area slows to a halt past this.
const LONGEST_SHOWN: usize = 2 << 20;

thread_local! {
    static FILES: RefCell<Vec<Input>> = const { RefCell::new(Vec::new()) };
}

pub fn watch() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        show(&panic.to_string());
    }));
    // Running out of memory or stack stops the engine without a panic.
    dom::listen(&window(), "error", |event: ErrorEvent| {
        if event.error().is_instance_of::<js_sys::WebAssembly::RuntimeError>()
            || event.error().is_instance_of::<js_sys::RangeError>()
        {
            show(&event.message());
        }
    });
}

/// Call this before anything reads the files.
pub fn keep(opened: &Opened) {
    let edits = opened.settings.edits.values().map(|text| Input::new("edited function.mir", text.clone()));
    FILES.set(opened.files.iter().cloned().chain(edits).collect());
}

fn show(message: &str) {
    let Some(body) = document().body().filter(|_| dom::find("#crash").is_none()) else { return };
    let mut texts = String::new();
    for file in FILES.take() {
        let (name, url) = (escape(&file.name), dom::object_url("text/plain", &file.text).unwrap_or_default());
        texts += &format!("<a download=\"{name}\" href=\"{url}\">Save {name}</a>");
        if file.text.len() <= LONGEST_SHOWN {
            texts += &format!("<textarea readonly aria-label=\"{name}\">\n{}</textarea>", escape(&file.text));
        }
    }
    let html = format!(
        "<div id=\"crash\" role=\"alert\"><h1>spillscope stopped</h1>\
         <p>This is a bug in spillscope, not in your input. Your text is below. \
         <a href=\"?restart={}#example={}\">Start again with an example</a></p><pre>{}</pre>{texts}</div>",
        // Another query makes the browser load the page again.
        js_sys::Date::now() as u64,
        crate::examples::all().next().map_or("", |example| example.name),
        escape(message)
    );
    _ = body.insert_adjacent_html("beforeend", &html);
}
