//! A scrolling list of equal lines, of which only the visible ones are in the DOM.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use spillscope_core::view::fold::Viewport;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ResizeObserver};

use crate::dom;

/// Give `node` to a `<div class="scroller">`, whose style sets the line height as `--row`. Its one
/// child holds the lines, each with its position in the list as `--index`.
#[derive(Clone, Copy)]
pub struct Scroller {
    pub node: NodeRef<Div>,
    /// The positions to draw.
    pub window: Memo<Range<usize>>,
    pub viewport: RwSignal<Viewport>,
    count: Signal<usize>,
    /// Whether the viewport has moved and the element not yet.
    is_ahead: StoredValue<bool>,
}

impl Scroller {
    pub fn new(count: Signal<usize>) -> Self {
        let viewport = RwSignal::new(Viewport { top: 0.0, height: 400.0, line_height: 22.0 });
        let window = Memo::new(move |_| viewport.get().window(count.get()));
        let scroller =
            Self { node: NodeRef::new(), window, viewport, count, is_ahead: StoredValue::new(false) };
        scroller.node.on_load(move |element| {
            dom::listen(&element, "scroll", move |_: web_sys::Event| scroller.measure());
            if let Ok(observer) = ResizeObserver::new(&dom::callback(move || scroller.measure())) {
                observer.observe(&element);
            }
        });
        Effect::new(move || {
            scroller.node.track();
            scroller.stretch(count.get());
        });
        scroller
    }

    /// Scrolls until the line at `position` is in sight. The window moves now and the element with the
    /// next frame, so lines are drawn and laid out once, where they end up.
    pub fn show(self, position: usize) {
        let mut viewport = self.viewport.get_untracked();
        let end = self.count.get_untracked() as f64 * viewport.line_height - viewport.height;
        viewport.top = viewport.top_showing(position).min(end).max(0.0);
        self.viewport.set(viewport);
        if self.is_ahead.try_update_value(|is_ahead| std::mem::replace(is_ahead, true)) == Some(false) {
            request_animation_frame(move || {
                if let Some(element) = self.node.try_get_untracked().flatten() {
                    element.set_scroll_top(self.viewport.get_untracked().top as i32);
                }
                self.is_ahead.try_set_value(false);
                self.measure();
            });
        }
    }

    fn stretch(self, count: usize) {
        if let Some(lines) = self.node.get_untracked().and_then(|element| element.first_element_child()) {
            _ = HtmlElement::style(lines.unchecked_ref())
                .set_property("height", &format!("calc({count} * var(--row))"));
        }
    }

    fn measure(self) {
        let Some(element) = self.node.try_get_untracked().flatten() else { return };
        let style = window().get_computed_style(&element).ok().flatten();
        let line_height = style.and_then(|style| {
            style.get_property_value("--row").ok()?.strip_suffix("px")?.parse::<u32>().ok()
        });
        if let Some(line_height) = line_height.filter(|_| element.client_height() > 0) {
            let top = if self.is_ahead.get_value() {
                self.viewport.get_untracked().top
            } else {
                element.scroll_top().into()
            };
            let height = element.client_height().into();
            self.viewport.set(Viewport { top, height, line_height: line_height.into() });
        }
    }
}
