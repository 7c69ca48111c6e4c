//! A scrolling list of equal lines, of which only the visible ones are in the DOM.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use spillscope_core::view::fold::Viewport;
use web_sys::ResizeObserver;

use crate::dom;
use crate::patch::patch;

/// Give `node` to a `<div class="scroller">`, whose style sets the line height as `--row`. Its one
/// child holds the lines that [`Scroller::fill`] draws.
#[derive(Clone, Copy)]
pub struct Scroller {
    pub node: NodeRef<Div>,
    /// The positions to draw.
    pub window: Memo<Range<usize>>,
    pub viewport: RwSignal<Viewport>,
    count: Signal<usize>,
    is_hidden: RwSignal<bool>,
    /// Whether the viewport has moved and the element not yet.
    is_ahead: StoredValue<bool>,
}

impl Scroller {
    pub fn new(count: Signal<usize>) -> Self {
        let viewport = RwSignal::new(Viewport { top: 0.0, height: 400.0, line_height: 22.0 });
        let window = Memo::new(move |_| viewport.get().window(count.get()));
        let scroller = Self {
            node: NodeRef::new(),
            window,
            viewport,
            count,
            is_hidden: RwSignal::new(false),
            is_ahead: StoredValue::new(false),
        };
        scroller.node.on_load(move |element| {
            dom::listen(&element, "scroll", move |_: web_sys::Event| scroller.measure());
            if let Ok(observer) = ResizeObserver::new(&dom::callback(move || scroller.measure())) {
                observer.observe(&element);
            }
        });
        scroller
    }

    /// Keeps the visible lines drawn. `draw` is reactive, and gives one element's markup for each position.
    pub fn fill(self, draw: Box<dyn Fn(Range<usize>) -> Vec<String>>) {
        let visible = super::watched(Box::new(move || {
            let window = self.window.get();
            (self.count.get(), window.start, if self.is_hidden.get() { Vec::new() } else { draw(window) })
        }));
        Effect::new(move |drawn: Option<Option<(usize, Vec<String>)>>| {
            let (list, (count, start, new)) = (self.node.get()?.first_element_child()?, visible());
            let (old_start, old) = drawn.flatten().unwrap_or_default();
            if old.is_empty() {
                list.set_text_content(None);
            }
            // Lines that have only scrolled keep their elements; all others are changed in place.
            let (gone, added) = (start.saturating_sub(old_start), old_start.saturating_sub(start));
            let gone = if gone < old.len() { gone } else { 0 };
            let added = new.get(..added).unwrap_or_default().concat();
            (0..gone).filter_map(|_| list.first_element_child()).for_each(|line| line.remove());
            _ = list.insert_adjacent_html("afterbegin", &added);
            patch(&list, &(added + &old[gone..].concat()), &new.concat());

            let style = format!("height:calc({count} * var(--row));padding-top:calc({start} * var(--row))");
            _ = list.set_attribute("style", &style);
            Some((start, new))
        });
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

    fn measure(self) {
        let Some(element) = self.node.try_get_untracked().flatten() else { return };
        let style = window().get_computed_style(&element).ok().flatten();
        let line_height = style.and_then(|style| {
            style.get_property_value("--row").ok()?.strip_suffix("px")?.parse::<u32>().ok()
        });
        let is_hidden = element.client_height() == 0;
        self.is_hidden.maybe_update(|was| std::mem::replace(was, is_hidden) != is_hidden);
        if let Some(line_height) = line_height.filter(|_| !is_hidden) {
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
