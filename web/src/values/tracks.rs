//! A picture with a row for each register and slot, and the code from left to right.

use leptos::prelude::*;
use spillscope_worker::Destination;
use spillscope_worker::questions::values::{Column, Stretch, Tick, Track, Tracks};

use crate::Page;
use crate::widgets::{boxed, paragraph, text};

const LEGEND: [&str; 7] = ["definition", "use", "copy", "store", "reload", "remake", "call"];

pub(super) fn view(page: Page, name: &str, answer: &Result<Tracks, String>) -> Vec<AnyView> {
    let tracks = match answer {
        Ok(tracks) => tracks,
        Err(why) => return vec![paragraph("empty", why)],
    };
    let column = |Column { at, instruction, line, title }| {
        let go = move |_| page.go(Destination::ValueAt(instruction));
        view! { <button style=format!("left:{at}%") title=title on:click=go>{line}</button> }
    };
    let is_drawn = |role: &&str| tracks.rows.iter().flat_map(|row| &row.ticks).any(|tick| tick.role == *role);
    let key = |role: &'static str| {
        view! { <span class="key"><i class=format!("tick {role}")></i>{role}</span> }.into_any()
    };
    let mut caption = vec![text("", &tracks.caption)];
    caption.extend(LEGEND.into_iter().filter(is_drawn).map(key));
    let cursor = tracks.cursor.map_or_else(String::new, |[from, to]| format!("--from:{from}%;--to:{to}%"));
    let picture = view! {
        <div class=format!("tracks {name}") style=cursor>
            <div class="track lines">
                <span>"line"</span>
                <div>{tracks.columns.iter().cloned().map(column).collect_view()}</div>
            </div>
            {tracks.rows.iter().cloned().map(|row| track(page, row)).collect_view()}
            {boxed("tracks-caption", caption)}
        </div>
    };
    vec![picture.into_any()]
}

/// The same values and instructions are links under Why and rows of the panes, so these take no tab stops.
fn track(page: Page, Track { place, class, slot, stretches, ticks }: Track) -> impl IntoView {
    let stretch = |Stretch { span: [from, to], label, value, is_lit }| {
        let (class, title) = (if is_lit { "stretch lit" } else { "stretch" }, label.clone());
        view! { <span class=class style=format!("left:{from}%;width:{}%", to - from) data-value=value title=title>{label}</span> }
    };
    let tick = |Tick { at, role, instruction, line }| {
        let go = move |event: web_sys::MouseEvent| {
            // Or the row's slot would be pinned in place of the value.
            event.stop_propagation();
            page.go(Destination::ValueAt(instruction));
        };
        let title = format!("{role} at line {line}");
        view! { <i class=format!("tick {role}") style=format!("left:{at}%") title=title on:click=go></i> }
    };
    let title = place.clone();
    view! {
        <div class=format!("track {class}") data-frame-index=slot.map(|slot| slot.0)>
            <span title=title>{place}</span>
            <div>{stretches.into_iter().map(stretch).collect_view()}{ticks.into_iter().map(tick).collect_view()}</div>
        </div>
    }
}
