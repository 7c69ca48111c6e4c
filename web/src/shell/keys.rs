//! Keys that work anywhere in the page, and the list of all keys.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent};

use crate::{Mode, Page, dom};

const HELP: &[(&[&str], &str)] = &[
    (&["n", "p"], "Next or previous access to the pinned slot, or to any"),
    (&["↑", "↓"], "Move through the rows or the slots"),
    (&["←", "→"], "Scroll long lines"),
    (&["Enter"], "Open a fold, or pin the row’s slot"),
    (&["Esc"], "Unpin, or stop presenting"),
    (&["f"], "Find a function"),
    (&["x"], "Exact or compact text"),
    (&["u"], "Unfold or fold"),
    (&["e"], "Edit the input"),
    (&["o"], "Open a file"),
];

pub fn install(page: Page, root: &Element) {
    let root = root.clone();
    dom::listen(&window(), "keydown", move |event: KeyboardEvent| {
        let modified = event.ctrl_key() || event.meta_key() || event.alt_key();
        let in_menu = dom::find(":popover-open").is_some();
        if modified || in_menu || event.default_prevented() || dom::is_typing(&event) || !root.is_connected()
        {
            return;
        }
        let click = |selector| dom::find(selector).iter().for_each(|control| control.click());
        match event.key().as_str() {
            "n" => page.walk(true),
            "p" => page.walk(false),
            "x" => page.exact.toggle(),
            "u" => page.set_unfolded(!untrack(|| page.unfolded.is_on())),
            "e" => page.editing.update(|editing| *editing = !*editing),
            "f" | "/" => click(".function-button"),
            "o" => click("input[type=file]"),
            "?" => click(".view-button"),
            "Escape" if untrack(|| page.pinned.is_on()) => page.pinned.clear(),
            "Escape" if page.mode.get_untracked() == Mode::Present => page.mode.set(Mode::Normal),
            _ => return,
        }
        event.prevent_default();
    });
}

pub fn help() -> AnyView {
    let mut html = String::new();
    for (keys, action) in HELP {
        html += &format!("<dt><kbd>{}</kbd></dt><dd>{action}</dd>", keys.join("</kbd><kbd>"));
    }
    view! { <dl class="keys" inner_html=html></dl> }.into_any()
}
