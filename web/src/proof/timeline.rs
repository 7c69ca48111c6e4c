//! Back, play, forward and a scrubber.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::dom;

const PLAY_MILLISECONDS: i32 = 600;

/// `position` gives the current step and the last, and is reactive. `name` starts each label.
pub fn timeline(
    name: &'static str,
    position: Signal<(usize, usize)>,
    go: Arc<dyn Fn(usize) + Send + Sync>,
) -> AnyView {
    // Each start of play takes a new number, and a player stops when it finds another there.
    let (playing, starts) = (RwSignal::new(None::<u32>), StoredValue::new(0));
    let go = StoredValue::new(go);
    let seek = move |to: usize| {
        playing.set(None);
        go.get_value()(to.min(position.get_untracked().1));
    };
    let play = move || {
        let (at, last) = position.get_untracked();
        if playing.get_untracked().is_some() {
            return playing.set(None);
        }
        go.get_value()(if at == last { 0 } else { at + 1 });
        starts.update_value(|count| *count += 1);
        let mine = Some(starts.get_value());
        playing.set(mine);
        spawn_local(async move {
            loop {
                dom::sleep(PLAY_MILLISECONDS).await;
                if playing.try_get_untracked() != Some(mine) {
                    return;
                }
                match position.get_untracked() {
                    (at, last) if at < last => go.get_value()(at + 1),
                    _ => return playing.set(None),
                }
            }
        });
    };
    let control = |action: Box<dyn Fn() -> &'static str + Send + Sync>, press: Box<dyn Fn()>| {
        let action = Signal::derive(action);
        view! { <button data-action=move || action.get() aria-label=move || format!("{name}: {}", action.get()) on:click=move |_| press()></button> }
    };
    view! {
        <div class="transport" data-timeline=name>
            {vec![
                control(Box::new(|| "back"), Box::new(move || seek(position.get_untracked().0.saturating_sub(1)))),
                control(Box::new(move || if playing.read().is_some() { "pause" } else { "play" }), Box::new(play)),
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
