//! The two panes as one scrolling grid, with the strip of spills beside the scrollbar.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::{ScrollMarks, Side};
use spillscope_worker::questions::exports::AskCopy;
use spillscope_worker::questions::moving::{AskRow, AskUnfold};
use spillscope_worker::questions::panes::{AskStrip, Content, Line};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element, KeyboardEvent, MouseEvent, Node, WheelEvent};

use super::row::Row;
use super::{export, headers};
use crate::extend::Place;
use crate::{Page, dom};

pub fn view(page: Page) -> AnyView {
    let scroller = page.scroller;
    let pan = NodeRef::<Div>::new();
    let panned = RwSignal::new(0);
    let pan_by = move |distance: i32| {
        pan.get_untracked().iter().for_each(|pan| pan.set_scroll_left(pan.scroll_left() + distance))
    };

    let held = Signal::derive(move || {
        page.lines.get().map(|lines| (lines.excerpt.count, lines.excerpt.positions()))
    });
    let rows = scroller.lines("rowgroup", held, move |position| view! { <Row page position /> }.into_any());
    let lone = move || page.panes.read().as_ref().is_some_and(|panes| panes.is_lone);
    let pan_width = move || {
        Some(format!("width:calc({}% + {}ch)", if lone() { 0 } else { 50 }, page.lines.get()?.longest + 12))
    };
    let active = move || {
        let (lines, row) = (page.lines.get()?, page.settings.selected.get()?);
        let has_row =
            |&position: &usize| lines.excerpt.get(position).is_some_and(|line| line.rows.contains(&row));
        scroller.window(lines.excerpt.count).find(has_row).map(|position| format!("line-{position}"))
    };

    let root = NodeRef::<Div>::new();
    root.on_load(move |root| {
        let root = Element::clone(&root);
        dom::listen(&window(), "copy", move |event| _ = copy(page, &root, &event));
    });
    view! {
        <div
            class=move || if lone() { "listing lone" } else { "listing" }
            data-stale=move || page.is_stale.get() || page.engine.busy.read().is_some() && !page.engine.has_caught_up()
            node_ref=root
            data-function=move || page.panes.get().map(|panes| panes.symbol)
        >
            {headers::view(page)}
            <div class="listing-body">
                <div
                    class="scroller"
                    node_ref=scroller.node
                    role="grid"
                    tabindex="0"
                    aria-label="Instructions"
                    aria-rowcount=move || held.get().map_or(0, |(count, _)| count).to_string()
                    aria-activedescendant=active
                    style=move || format!("--pan:{}px", panned.get())
                    on:mousedown=confine_selection
                    on:mouseover=move |event| page.hovered_row.set(row_at(&event))
                    on:mouseleave=move |_| page.hovered_row.set(None)
                    on:click=move |event| _ = click(page, &event)
                    on:keydown=move |event| _ = key(page, &pan_by, &event)
                    on:wheel=move |event: WheelEvent| pan_by(event.delta_x() as i32)
                >
                    {rows}
                </div>
                <div class="strip" aria-hidden="true" on:click=move |event| _ = click_strip(page, &event)><Strip page /></div>
                {page.parts(Place::OverPanes)}
            </div>
            <div
                class="pan mono"
                node_ref=pan
                tabindex="0"
                role="group"
                aria-label="Scroll long lines"
                on:scroll=move |event| panned.set(event_target::<Element>(&event).scroll_left())
            >
                <div style=move || pan_width().unwrap_or_default()></div>
            </div>
        </div>
    }
    .into_any()
}

/// One path for each slot, however many accesses it has.
#[component]
fn Strip(page: Page) -> impl IntoView {
    let marks = page.watch(|| Some(AskStrip));
    let path = |(slot, runs): (Option<FrameIndex>, Vec<Range<usize>>)| {
        let path: String = runs.iter().map(|run| format!("M7 {}V{}", run.start, run.end)).collect();
        view! { <path data-frame-index=slot.map(|slot| slot.0) d=path /> }
    };
    move || {
        let ScrollMarks { lines, bands, runs } = ScrollMarks::clone(&*marks.get()?);
        Some(view! {
            <svg viewBox=format!("0 0 14 {bands}") preserveAspectRatio="none" style=format!("--lines:{lines}")>
                {runs.into_iter().map(path).collect_view()}
            </svg>
        })
    }
}

fn row_at(event: &MouseEvent) -> Option<usize> {
    dom::number_attribute(&dom::closest(event, "[data-row]")?, "data-row")
}

fn click(page: Page, event: &MouseEvent) -> Option<()> {
    let row = row_at(event)?;
    page.settings.selected.set(row);
    dom::closest(event, ".fold")?;
    page.ask(AskUnfold, |()| ());
    Some(())
}

fn click_strip(page: Page, event: &MouseEvent) -> Option<()> {
    let bounds = dom::closest(event, "svg")?.get_bounding_client_rect();
    let share = (f64::from(event.client_y()) - bounds.top()) / bounds.height();
    page.reveal_row(AskRow::Strip(share, page.hovered.get_untracked()));
    Some(())
}

fn key(page: Page, pan_by: &dyn Fn(i32), event: &KeyboardEvent) -> Option<()> {
    let go = |distance: i32| page.reveal_row(AskRow::Line(distance));
    let page_length = page.scroller.viewport.get_untracked().page_length() as i32;
    match event.key().as_str() {
        _ if event.alt_key() => return None,
        "ArrowDown" => go(1),
        "ArrowUp" => go(-1),
        "PageDown" => go(page_length),
        "PageUp" => go(-page_length),
        "Home" => go(i32::MIN),
        "End" => go(i32::MAX),
        "ArrowLeft" => pan_by(-60),
        "ArrowRight" => pan_by(60),
        "Enter" | " " => page.open_selected(),
        _ => return None,
    }
    event.prevent_default();
    Some(())
}

/// Keeps a dragged selection in the pane where it starts.
fn confine_selection(event: MouseEvent) {
    let pane = dom::closest(&event, "[data-pane]").and_then(|cell| cell.get_attribute("data-pane"));
    if let (Some(scroller), Some(pane)) = (dom::closest(&event, ".scroller"), pane) {
        _ = scroller.set_attribute("data-selecting", &pane);
    }
}

/// Copies the exact text of the rows that the selection touches, or else of the selected row.
fn copy(page: Page, listing: &Element, event: &ClipboardEvent) -> Option<()> {
    let scroller = listing.query_selector(".scroller").ok()??;
    let selection = window().get_selection().ok()??;
    let row_at = |node: Option<Node>| -> Option<usize> {
        let node = node.filter(|node| scroller.contains(Some(node)))?;
        let element = node.dyn_ref::<Element>().cloned().or_else(|| node.parent_element())?;
        dom::number_attribute(&element.closest("[data-row]").ok()??, "data-row")
    };
    let (from, to) = if selection.is_collapsed() {
        if document().active_element().as_ref() != Some(&scroller) {
            return None;
        }
        let row = page.settings.selected.get_untracked()?;
        (row, row)
    } else {
        (row_at(selection.anchor_node())?, row_at(selection.focus_node())?)
    };
    let side = if scroller.get_attribute("data-selecting").as_deref() == Some("before") {
        Side::Before
    } else {
        Side::After
    };
    let (first, last) = (from.min(to), from.max(to));
    event.prevent_default();
    // The event cannot wait for the worker, and the other way to the clipboard is closed to some pages.
    let in_sight = page.lines.get_untracked().and_then(|lines| {
        let line = |row| lines.excerpt.items.iter().find(|line| line.rows.start == row);
        (first..=last).map(|row| exact(line(row)?, side)).collect::<Option<String>>()
    });
    match in_sight {
        Some(text) => event.clipboard_data()?.set_data("text/plain", &text).ok()?,
        None => export::copy(page, AskCopy(first, last, side)),
    }
    Some(())
}

fn exact(line: &Line, side: Side) -> Option<&str> {
    let Content::Cells(cells) = &line.content else { return None };
    cells.iter().find(|cell| cell.side == side)?.exact.as_deref()
}
