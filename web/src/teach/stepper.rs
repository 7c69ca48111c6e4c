//! A slider, and the buttons that step one both ways.

use leptos::prelude::*;

use crate::widgets::boxed;

/// `range` gives the value, then the least and the most.
pub fn slider(label: &str, range: Memo<(usize, usize, usize)>, set: Callback<usize>) -> AnyView {
    // The value is set after the limits, or the browser would clamp it to the old ones.
    let input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        let (Some(input), (value, least, most)) = (input.get(), range.get()) else { return };
        input.set_min(&least.to_string());
        input.set_max(&most.to_string());
        input.set_value(&value.to_string());
    });
    let moved = move |event| event_target_value(&event).parse().into_iter().for_each(|value| set.run(value));
    view! { <input type="range" node_ref=input aria-label=label.to_owned() on:input=moved /> }.into_any()
}

/// `label` names what is stepped through.
pub fn stepper(label: &'static str, range: Memo<(usize, usize, usize)>, set: Callback<usize>) -> AnyView {
    let arrow = move |sign: &'static str, name: &str, forward: bool| {
        let click = move |_| {
            let (value, least, most) = range.get_untracked();
            set.run(if forward { value + 1 } else { value.saturating_sub(1) }.clamp(least, most));
        };
        view! { <button class="outlined" aria-label=format!("{name} {}", label.to_ascii_lowercase()) on:click=click>{sign}</button> }.into_any()
    };
    boxed("stepper", vec![arrow("◀", "Previous", false), slider(label, range, set), arrow("▶", "Next", true)])
}
