//! A button that opens a panel. The browser's popover gives it dismissal and focus handling.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, KeyboardEvent};

use crate::dom;

/// `label` and `content` are reactive, and `content` exists only while the menu is open.
/// A click on an [`item`] closes it. `class` goes on the button.
pub fn menu(
    class: &'static str,
    label: impl Fn() -> String + Send + Sync + 'static,
    content: impl Fn() -> Vec<AnyView> + Send + Sync + 'static,
) -> AnyView {
    draw(class, Arc::new(label), Arc::new(content))
}

fn draw(
    class: &'static str,
    label: Arc<dyn Fn() -> String + Send + Sync>,
    content: Arc<dyn Fn() -> Vec<AnyView> + Send + Sync>,
) -> AnyView {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let id = format!("menu-{}", COUNT.fetch_add(1, Ordering::Relaxed));
    let open = RwSignal::new(false);
    let before_toggle = move |event: Event| {
        let panel: HtmlElement = event_target(&event);
        open.set(!panel.matches(":popover-open").unwrap_or_default());
        place(&panel);
    };
    let toggled = |event: Event| {
        if let Some(search) = dom::find_all(&event_target(&event), "[type=search]").pop() {
            _ = search.unchecked_ref::<HtmlElement>().focus();
        }
    };
    view! {
        <button class=format!("menu-button {class}") popovertarget=id.clone()>
            <span>{move || label()}</span>
        </button>
        <div
            class="menu"
            id=id
            popover="auto"
            on:beforetoggle=before_toggle
            on:toggle=toggled
            on:keydown=move_focus
        >
            {super::live(move || if open.get() { content() } else { Vec::new() })}
        </div>
    }
    .into_any()
}

/// One choice in a menu. `detail` goes under the title, or beside it if `class` has `split`;
/// the class `current` marks the choice in force.
pub fn item(class: &'static str, title: &str, detail: &str, action: impl Fn() + 'static) -> AnyView {
    fn draw(class: &'static str, title: &str, detail: &str, action: Box<dyn Fn()>) -> AnyView {
        let click = move |event: web_sys::MouseEvent| {
            if let Some(panel) = dom::closest(&event, ".menu") {
                _ = panel.unchecked_ref::<HtmlElement>().hide_popover();
            }
            action();
        };
        view! {
            <button class=format!("item {class}") aria-current=class.contains("current").to_string() on:click=click>
                {title.to_owned()}
                <small>{detail.to_owned()}</small>
            </button>
        }
        .into_any()
    }
    draw(class, title, detail, Box::new(action))
}

/// Puts the panel under its button, or above it when that is low in the window.
fn place(panel: &HtmlElement) {
    let (Some(button), Some(root)) = (panel.previous_element_sibling(), document().document_element()) else {
        return;
    };
    let (button, height) = (button.get_bounding_client_rect(), f64::from(root.client_height()));
    let (edge, distance) = if button.top() < height * 0.6 {
        ("top", button.bottom())
    } else {
        ("bottom", height - button.top())
    };
    let (distance, left) = (distance as i32 + 4, button.left() as i32);
    let style = format!(
        "{edge}:{distance}px;left:clamp(8px,{left}px,100vw - 388px);max-height:calc(100dvh - {distance}px - 8px)"
    );
    _ = panel.set_attribute("style", &style);
}

/// Up and down go through the items, and Enter in a search field takes the first.
fn move_focus(event: KeyboardEvent) {
    let Some(panel) = dom::closest(&event, ".menu") else { return };
    let stops = dom::find_all(&panel, "[type=search], .item");
    let Some(at) = stops.iter().position(|stop| Some(stop) == document().active_element().as_ref()) else {
        return;
    };
    let stop = |index: usize| stops[index % stops.len()].unchecked_ref::<HtmlElement>();
    match event.key().as_str() {
        "ArrowDown" => _ = stop(at + 1).focus(),
        "ArrowUp" => _ = stop(at + stops.len() - 1).focus(),
        "Enter" if dom::is_typing(&event) => stop(at + 1).click(),
        _ => return,
    }
    event.prevent_default();
}
