//! Back, play, forward and a scrubber.

use std::sync::Arc;

use leptos::prelude::*;

use crate::{background, dom};

const PLAY_MILLISECONDS: i32 = 600;

/// `position` gives the current step and the last, and is reactive. `name` starts each label.
pub fn timeline(
    name: &'static str,
    position: Signal<(usize, usize)>,
    go: Arc<dyn Fn(usize) + Send + Sync>,
) -> AnyView {
    let (playing, go) = (RwSignal::new(false), StoredValue::new(go));
    let seek = move |to: usize| {
        playing.set(false);
        go.get_value()(to.min(position.get_untracked().1));
    };
    let play = move || {
        let (at, last) = position.get_untracked();
        if !playing.get_untracked() {
            go.get_value()(if at == last { 0 } else { at + 1 });
        }
        playing.update(|playing| *playing = !*playing);
    };
    Effect::new(move || {
        if playing.get() {
            background::spawn(async move {
                loop {
                    dom::sleep(PLAY_MILLISECONDS).await;
                    match position.get_untracked() {
                        (at, last) if at < last => go.get_value()(at + 1),
                        _ => return playing.set(false),
                    }
                }
            });
        }
    });
    let control = |action: Box<dyn Fn() -> &'static str + Send + Sync>, press: Box<dyn Fn()>| {
        let action = Signal::derive(action);
        view! { <button data-action=move || action.get() aria-label=move || format!("{name}: {}", action.get()) on:click=move |_| press()></button> }
    };
    view! {
        <div class="transport" data-timeline=name>
            {vec![
                control(Box::new(|| "back"), Box::new(move || seek(position.get_untracked().0.saturating_sub(1)))),
                control(Box::new(move || if playing.get() { "pause" } else { "play" }), Box::new(play)),
                control(Box::new(|| "forward"), Box::new(move || seek(position.get_untracked().0 + 1))),
            ]}
            <input
                type="range"
                aria-label=format!("{name}: step")
                max=move || position.get().1.to_string()
                prop:value=move || position.get().0.to_string()
                on:input=move |event| seek(event_target_value(&event).parse().unwrap_or(0))
            />
            <span>{move || format!("{} of {}", position.get().0, position.get().1)}</span>
        </div>
    }
    .into_any()
}
