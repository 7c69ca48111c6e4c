//! Controls that the shell and the features share. Each is compiled once, however often it is used,
//! which keeps the download small.

mod code;
mod editor;
mod menu;
mod picture;
mod prose;
mod scroller;

pub use code::{Piece, code, mir_colours, pieces};
pub use editor::{Editor, LineMark, Notes};
pub use menu::{item, menu};
pub use picture::Picture;
pub use prose::{prose, spans};
pub use scroller::Scroller;

use std::sync::Arc;

use leptos::either::Either;
use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::slot_label;

/// `class` is empty, `outlined` or `primary`.
pub fn button(label: &str, class: &'static str, action: impl Fn() + 'static) -> AnyView {
    fn draw(label: &str, class: &'static str, action: Box<dyn Fn()>) -> AnyView {
        view! { <button class=class on:click=move |_| action()>{label.to_owned()}</button> }.into_any()
    }
    draw(label, class, Box::new(action))
}

/// A button that stays down while `pressed`.
pub fn toggle(
    label: &str,
    hint: &'static str,
    pressed: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    fn draw(
        label: &str,
        hint: &'static str,
        pressed: Arc<dyn Fn() -> bool + Send + Sync>,
        action: Box<dyn Fn()>,
    ) -> AnyView {
        view! {
            <button title=hint aria-pressed=move || pressed().to_string() on:click=move |_| action()>
                {label.to_owned()}
            </button>
        }
        .into_any()
    }
    draw(label, hint, Arc::new(pressed), Box::new(action))
}

/// A drop-down of `(value, text)`. `label` is for screen readers.
pub fn select(
    label: &'static str,
    options: Vec<(String, String)>,
    current: &str,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    fn draw(
        label: &'static str,
        options: Vec<(String, String)>,
        current: &str,
        choose: Box<dyn Fn(String)>,
    ) -> AnyView {
        let option = |(value, text): (String, String)| {
            let selected = value == current;
            view! { <option value=value selected=selected prop:selected=selected>{text}</option> }
        };
        view! {
            <select aria-label=label on:change=move |event| choose(event_target_value(&event))>
                {options.into_iter().map(option).collect_view()}
            </select>
        }
        .into_any()
    }
    draw(label, options, current, Box::new(choose))
}

/// A line of a menu with a name on the left and a control on the right.
pub fn field(name: &str, control: AnyView) -> AnyView {
    boxed("field", vec![text("", name), control])
}

pub fn badge(slot: FrameIndex) -> AnyView {
    view! { <span class="badge" data-frame-index=slot.0.to_string()>{slot_label(slot)}</span> }.into_any()
}

/// A `<div>`.
pub fn boxed(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

/// A `<span>`.
pub fn text(class: &'static str, text: &str) -> AnyView {
    view! { <span class=class>{text.to_owned()}</span> }.into_any()
}

/// A `<p>`.
pub fn paragraph(class: &'static str, text: &str) -> AnyView {
    view! { <p class=class>{text.to_owned()}</p> }.into_any()
}

pub fn heading(text: &str) -> AnyView {
    view! { <h2>{text.to_owned()}</h2> }.into_any()
}

/// A part that is drawn again whenever a signal that `draw` reads changes.
pub fn live(draw: impl Fn() -> Vec<AnyView> + 'static) -> AnyView {
    fn erased(draw: Box<dyn Fn() -> Vec<AnyView>>) -> AnyView {
        watched(draw).into_any()
    }
    erased(Box::new(draw))
}

/// Like [`live`], but with new elements each time, where `live` reuses them with their focus and scroll.
pub fn fresh(draw: impl Fn() -> Vec<AnyView> + 'static) -> AnyView {
    let odd = StoredValue::new(false);
    live(move || {
        odd.update_value(|odd| *odd = !*odd);
        let parts = draw();
        vec![if odd.get_value() { Either::Left(parts) } else { Either::Right(parts) }.into_any()]
    })
}

/// `draw`, for one effect to call. In Leptos 0.8 an effect misses a change of a memo if it first reads another
/// that depends on that one and stays equal. A memo misses nothing, so this draws inside one.
fn watched<T: Default + 'static>(draw: Box<dyn Fn() -> T>) -> impl Fn() -> T + Send + Sync {
    let (draw, drawn) = (StoredValue::new_local(draw), StoredValue::new_local(None));
    let changed = Memo::new_with_compare(move |_| drawn.set_value(Some(draw.read_value()())), |_, _| true);
    move || {
        changed.try_get();
        let drawn = drawn.try_update_value(Option::take).flatten();
        drawn.or_else(|| untrack(|| draw.try_with_value(|draw| draw()))).unwrap_or_default()
    }
}
