//! The table of loops, in which their trips can be typed.

use leptos::prelude::*;
use spillscope_core::engine::Input;
use spillscope_core::engine::report::TRIPS_ALLOWED;
use spillscope_worker::questions::loops::{AskLoops, LoopRow, Loops};
use web_sys::HtmlInputElement;

use crate::Page;
use crate::widgets::{boxed, button, text};

pub(super) fn view(page: Page) -> AnyView {
    page.draw(|| AskLoops, move |loops| vec![caption(page, loops), table(page, loops)])
}

fn caption(page: Page, loops: &Loops) -> AnyView {
    let mut parts = Vec::new();
    if loops.is_measured {
        parts.push(view! { <strong class="measured">"Measured"</strong> }.into_any());
    }
    parts.push(text("", &loops.caption));
    if page.files.read().iter().any(|file| Input::is_profile_name(&file.name)) {
        parts.push(button("Close profile", "", move || page.close_companions(Input::is_profile_name)));
    }
    if !page.settings.trips.get().is_empty() {
        parts.push(button("Reset trips", "", move || page.settings.trips.clear()));
    }
    boxed("report", vec![boxed("caption", parts)])
}

fn table(page: Page, loops: &Loops) -> AnyView {
    let class = |column: usize| if loops.columns[column].1 { "number" } else { "" };
    let cell = |row: &LoopRow, column: usize| {
        let content = if column == 0 {
            let destination = row.destination.clone();
            button(&row.cells[0], "link", move || page.go(destination.clone()))
        } else if loops.trips_column == Some(column) {
            trips_field(page, loops.function.clone(), row, column)
        } else {
            text("", &row.cells[column])
        };
        view! { <td class=class(column)>{content}</td> }
    };
    let columns = || 0..loops.columns.len();
    let headings =
        columns().map(|at| view! { <th scope="col" class=class(at)>{loops.columns[at].0.clone()}</th> });
    let rows =
        loops.rows.iter().map(|row| view! { <tr>{columns().map(|at| cell(row, at)).collect_view()}</tr> });
    let (headings, rows) = (headings.collect_view(), rows.collect_view());
    view! { <div class="loop-table"><table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table></div> }
        .into_any()
}

/// A guess stands in it as a placeholder, and comes back when it is emptied.
fn trips_field(page: Page, function: String, row: &LoopRow, column: usize) -> AnyView {
    let (key, trips) = (row.key.clone(), row.cells[column].clone());
    let changed = move |event| {
        let field: HtmlInputElement = event_target(&event);
        if !field.report_validity() {
            return;
        }
        page.settings.function.set(function.clone());
        page.settings.trips.update(|trips| match field.value().parse() {
            Ok(count) => _ = trips.insert(key.clone(), count),
            Err(_) => _ = trips.remove(&key),
        });
    };
    let (value, placeholder) = if row.is_guessed { (String::new(), trips) } else { (trips, String::new()) };
    view! {
        <input
            type="number"
            min=*TRIPS_ALLOWED.start()
            max=*TRIPS_ALLOWED.end()
            step="any"
            aria-label=format!("Trips of the loop at {}", row.cells[0])
            placeholder=placeholder
            prop:value=value
            on:change=changed
        />
    }
    .into_any()
}
