//! Keys that work anywhere in the page, and the list of all keys.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent};

use crate::{Mode, Page, dom};

const HELP: &[(&[&str], &str)] = &[
    (&["n", "p"], "Next or previous access to the chosen value, the pinned slot, or any slot"),
    (&["↑", "↓"], "Move through the rows or the slots"),
    (&["←", "→"], "Scroll long lines"),
    (&["Enter"], "Open a fold, or pin the row’s slot"),
    (&["Esc"], "Let go of the value or the slot, or stop presenting"),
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
            "x" => page.settings.exact.toggle(),
            "u" => page.set_unfolded(!page.settings.unfolded.get_untracked()),
            "e" => page.editing.update(|editing| *editing = !*editing),
            "f" | "/" => click(".function-button"),
            "o" => super::choose_files(),
            "?" => click(".view-button"),
            "Escape" if page.settings.value.get_untracked().is_some() => page.settings.value.clear(),
            "Escape" if page.settings.pinned.get_untracked().is_some() => page.settings.pinned.clear(),
            "Escape" if page.mode.get_untracked() == Mode::Present => page.mode.set(Mode::Normal),
            _ => return,
        }
        event.prevent_default();
    });
}

pub fn help() -> AnyView {
    let entry = |(keys, action): &(&[&'static str], &'static str)| {
        view! {
            <dt>{keys.iter().map(|&key| view! { <kbd>{key}</kbd> }).collect_view()}</dt>
            <dd>{*action}</dd>
        }
    };
    view! { <dl class="keys">{HELP.iter().map(entry).collect_view()}</dl> }.into_any()
}
