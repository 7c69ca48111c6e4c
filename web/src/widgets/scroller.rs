//! A scrolling list of equal lines, of which only the visible ones are in the DOM.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use spillscope_core::view::fold::Viewport;
use spillscope_worker::questions::panes::Span;
use web_sys::ResizeObserver;

use crate::dom;

/// At least so many lines beyond each edge are at hand, so that scrolling does not wait for the worker.
const MARGIN: usize = 12;

/// Give `node` to a `<div class="scroller">`, whose style sets the line height as `--row`. Its one
/// child is [`Scroller::lines`].
#[derive(Clone, Copy)]
pub struct Scroller {
    pub node: NodeRef<Div>,
    /// The lines to have at hand.
    pub span: Memo<Span>,
    pub viewport: RwSignal<Viewport>,
    pub is_hidden: RwSignal<bool>,
    /// How often the viewport has moved and the element not yet.
    moves: StoredValue<u32>,
    /// The position and the count that were last aimed at.
    aimed: StoredValue<Option<(usize, usize)>>,
}

impl Scroller {
    pub(crate) fn new() -> Self {
        let viewport = RwSignal::new(Viewport { top: 0.0, height: 400.0, line_height: 22.0 });
        let span = Memo::new(move |_| {
            let window = viewport.get().window(usize::MAX);
            let first = (window.start / MARGIN).saturating_sub(1) * MARGIN;
            Span { first, length: viewport.get().page_length() + 3 * MARGIN }
        });
        let scroller = Self {
            node: NodeRef::new(),
            span,
            viewport,
            is_hidden: RwSignal::new(false),
            moves: StoredValue::new(0),
            aimed: StoredValue::new(None),
        };
        // A list that is drawn anew has another element.
        Effect::new(move || {
            let Some(element) = scroller.node.get() else { return };
            dom::listen(&element, "scroll", move |_: web_sys::Event| scroller.measure());
            if let Ok(observer) = ResizeObserver::new(&dom::callback(move || scroller.measure())) {
                observer.observe(&element);
            }
        });
        scroller
    }

    /// The positions in sight, out of `count`.
    pub fn window(self, count: usize) -> Range<usize> {
        self.viewport.get().window(count)
    }

    /// The visible lines. `held` is how many there are, and which of them are at hand.
    /// `draw` makes one, which then follows the position that it is given.
    pub fn lines(
        self,
        role: &'static str,
        held: Signal<Option<(usize, Range<usize>)>>,
        draw: impl Fn(Memo<usize>) -> AnyView + Clone + Send + 'static,
    ) -> AnyView {
        // A line's key is its position plus a shift. Lines that only scroll keep their keys, and after a jump the
        // shift gives the old keys to the new lines, as changing an element costs less than making one.
        let keys = Memo::new(move |last: Option<&(Range<usize>, isize)>| {
            let (old, shift) = last.cloned().unwrap_or_default();
            let (count, held) =
                if self.is_hidden.get() { Default::default() } else { held.get().unwrap_or_default() };
            // Until the lines in sight have come, those that are drawn stay.
            let is_held = |window: &Range<usize>| held.start <= window.start && window.end <= held.end;
            let window = [self.window(count), old.clone()].into_iter().find(is_held).unwrap_or_default();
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
            let (count, start) = (held.get().map_or(0, |(count, _)| count), keys.read().0.start);
            format!("height:calc({count} * var(--row));padding-top:calc({start} * var(--row))")
        };
        view! { <div role=role style=style><For each key=|key| *key children=line /></div> }.into_any()
    }

    /// Moves the window until the line at `position`, out of `count`, is in sight. The element stays until
    /// [`Self::arrive`], so lines are drawn and laid out once, where they end up.
    pub fn aim(self, position: usize, count: usize) {
        let mut viewport = self.viewport.get_untracked();
        let end = count as f64 * viewport.line_height - viewport.height;
        viewport.top = viewport.top_showing(position).min(end).max(0.0);
        self.viewport.set(viewport);
        self.aimed.set_value(Some((position, count)));
        self.moves.update_value(|moves| *moves += 1);
    }

    /// The same for other lines than before, so the line is put a third down even if it is in sight.
    pub fn aim_afresh(self, position: usize, count: usize) {
        self.viewport.update(|viewport| {
            viewport.top = position.saturating_sub(viewport.page_length() / 3) as f64 * viewport.line_height;
        });
        self.aim(position, count);
    }

    pub fn arrive(self) {
        request_animation_frame(move || {
            if let Some(element) = self.node.try_get_untracked().flatten() {
                element.set_scroll_top(self.viewport.get_untracked().top as i32);
            }
            self.moves.try_update_value(|moves| *moves -= 1);
            self.measure();
        });
    }

    fn measure(self) {
        let Some(element) = self.node.try_get_untracked().flatten() else { return };
        let style = window().get_computed_style(&element).ok().flatten();
        let line_height = style.and_then(|style| {
            style.get_property_value("--row").ok()?.strip_suffix("px")?.parse::<u32>().ok()
        });
        let is_hidden = element.client_height() == 0;
        self.is_hidden.maybe_update(|was| std::mem::replace(was, is_hidden) != is_hidden);
        if let Some(line_height) = line_height
            && !is_hidden
        {
            let top = if self.moves.get_value() > 0 {
                self.viewport.get_untracked().top
            } else {
                element.scroll_top().into()
            };
            let height = element.client_height().into();
            let earlier = self.viewport.get_untracked();
            self.viewport.set(Viewport { top, height, line_height: line_height.into() });
            // A notice or a banner that comes must not push the line out of sight.
            if let Some((position, count)) = self.aimed.get_value()
                && height < earlier.height
                && earlier.window(count).contains(&position)
            {
                self.aim(position, count);
                self.arrive();
            }
        }
    }
}
