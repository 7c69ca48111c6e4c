//! Lights a slot everywhere at once. This works on the `data-frame-index` attribute alone, so a view
//! takes part without any code of its own, and a hover touches only the elements that change.

use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use web_sys::{Element, Event, MutationObserver, MutationObserverInit};

use crate::{Page, dom};

pub fn install(page: Page, root: &Element) {
    let hover = move |slot| {
        if page.hovered.get_untracked() != slot {
            page.hovered.set(slot);
        }
    };
    for name in ["mouseover", "focusin"] {
        dom::listen(root, name, move |event: Event| hover(slot_at(&event)));
    }
    for name in ["mouseleave", "focusout"] {
        dom::listen(root, name, move |_: Event| hover(None));
    }
    dom::listen(root, "click", move |event: Event| {
        if let Some(name) = dom::closest(&event, "[data-value]").and_then(|it| it.get_attribute("data-value"))
        {
            return page.choose_value(name);
        }
        let Some(slot) = slot_at(&event) else { return };
        let unpins = dom::closest(&event, ".slot, .storage").is_some();
        if unpins && page.settings.pinned.get_untracked() == Some(slot) {
            page.settings.pinned.clear()
        } else {
            page.pin(slot)
        }
    });

    // Elements that appear, or are reused for another slot, are lit before they are painted.
    let (watched, lit) = (root.clone(), root.clone());
    if let Ok(observer) = MutationObserver::new(&dom::callback(move || {
        page.lit.get_untracked().into_iter().for_each(|slot| light(&watched, Some(slot)))
    })) {
        let options = MutationObserverInit::new();
        options.set_subtree(true);
        options.set_child_list(true);
        options.set_attribute_filter(&js_sys::Array::of1(&"data-frame-index".into()));
        _ = observer.observe_with_options(root, &options);
    }
    Effect::new(move || light(&lit, page.lit.get()));
}

fn slot_at(event: &Event) -> Option<FrameIndex> {
    dom::slot_of(&dom::closest(event, "[data-frame-index]")?)
}

fn light(root: &Element, slot: Option<FrameIndex>) {
    let wanted = format!("[data-frame-index='{}']", slot.map(|slot| slot.0.to_string()).unwrap_or_default());
    for element in
        dom::find_all(root, &format!("[data-highlighted]:not({wanted}), {wanted}:not([data-highlighted])"))
    {
        _ = element.toggle_attribute("data-highlighted");
    }
}
