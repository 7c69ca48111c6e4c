//! A scrolling list of equal lines, of which only the visible ones are in the DOM.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use spillscope_core::view::fold::Viewport;
use web_sys::ResizeObserver;

use crate::dom;

/// Give `node` to a `<div class="scroller">`, whose style sets the line height as `--row`. Its one
/// child is [`Scroller::lines`].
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

    /// The visible lines. `draw` makes one, which then follows the position that it is given.
    pub fn lines(
        self,
        role: &'static str,
        draw: impl Fn(Memo<usize>) -> AnyView + Clone + Send + 'static,
    ) -> AnyView {
        // A line's key is its position plus a shift. Lines that only scroll keep their keys, and after a jump the
        // shift gives the old keys to the new lines, as changing an element costs less than making one.
        let keys = Memo::new(move |last: Option<&(Range<usize>, isize)>| {
            let window = if self.is_hidden.get() { 0..0 } else { self.window.get() };
            let (old, shift) = last.cloned().unwrap_or_default();
            let overlaps = window.start < old.end && old.start < window.end;
            let jump = if overlaps { 0 } else { window.start as isize - old.start as isize };
            (window, shift - jump)
        });
        let each = move || {
            let (window, shift) = keys.get();
            window.map(move |position| position as isize + shift)
        };
        let line = move |key: isize| draw(Memo::new(move |_| (key - keys.read().1) as usize));
        let style = move || {
            let (count, start) = (self.count.get(), keys.read().0.start);
            format!("height:calc({count} * var(--row));padding-top:calc({start} * var(--row))")
        };
        view! { <div role=role style=style><For each key=|key| *key children=line /></div> }.into_any()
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
