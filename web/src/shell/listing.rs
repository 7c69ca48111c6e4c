//! The two panes as one scrolling grid, with the strip of spills beside the scrollbar.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::fold::PaneLine;
use spillscope_core::view::text::Detail;
use spillscope_core::view::{CellStyle, ScrollMarks, Side};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element, KeyboardEvent, MouseEvent, Node, WheelEvent};

use super::headers;
use super::row::Row;
use crate::extend::Place;
use crate::{Page, dom};

pub fn view(page: Page) -> AnyView {
    let scroller = page.scroller;
    let assembly = page.settings.assembly;
    let pan = NodeRef::<Div>::new();
    let panned = RwSignal::new(0);
    let pan_by = move |distance: i32| {
        pan.get_untracked().iter().for_each(|pan| pan.set_scroll_left(pan.scroll_left() + distance))
    };

    let style = Memo::new(move |_| CellStyle {
        detail: if page.settings.exact.get() { Detail::Exact } else { Detail::Compact },
        assembly: assembly.get(),
    });
    let rows = scroller.lines("rowgroup", move |position| view! { <Row page position style /> }.into_any());
    let pan_width = move || {
        let (view, lines) = (page.view.get()?, page.lines.get());
        let visible = lines.all().get(scroller.window.get())?;
        let longest = view.longest(visible, style.get());
        Some(format!("width:calc({}% + {}ch)", if view.shown.is_lone() { 0 } else { 50 }, longest + 12))
    };
    let active = move || {
        let position = page.lines.get().position(page.settings.selected.get()?);
        scroller.window.get().contains(&position).then(|| format!("line-{position}"))
    };
    let lone = move || page.shown.get().is_some_and(|shown| shown.is_lone());

    let root = NodeRef::<Div>::new();
    root.on_load(move |root| {
        let root = Element::clone(&root);
        dom::listen(&window(), "copy", move |event| _ = copy(page, &root, &event));
    });
    view! {
        <div
            class=move || if lone() { "listing lone" } else { "listing" }
            data-stale=move || page.is_stale.get()
            node_ref=root
            data-function=move || page.view.get().map(|view| view.trace().after.name().to_owned())
        >
            {headers::view(page)}
            <div class="listing-body">
                <div
                    class="scroller"
                    node_ref=scroller.node
                    role="grid"
                    tabindex="0"
                    aria-label="Instructions"
                    aria-rowcount=move || page.lines.get().all().len().to_string()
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
    let marks = Memo::new(move |_| Some(page.view.get()?.scroll_marks(&page.lines.get())));
    let path = |(slot, runs): (Option<FrameIndex>, Vec<Range<usize>>)| {
        let path: String = runs.iter().map(|run| format!("M7 {}V{}", run.start, run.end)).collect();
        view! { <path data-frame-index=slot.map(|slot| slot.0) d=path /> }
    };
    move || {
        let ScrollMarks { lines, bands, runs } = marks.get()?;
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
    open_fold(page, row)
}

fn open_fold(page: Page, row: usize) -> Option<()> {
    let lines = page.lines.get_untracked();
    let PaneLine::Fold(rows) = lines.all().get(lines.position(row))? else { return None };
    page.unfold(rows.clone());
    Some(())
}

fn click_strip(page: Page, event: &MouseEvent) -> Option<()> {
    let bounds = dom::closest(event, "svg")?.get_bounding_client_rect();
    let lines = page.lines.get_untracked();
    let position =
        ((f64::from(event.client_y()) - bounds.top()) / bounds.height() * lines.all().len() as f64) as usize;
    let row = lines.all().get(position)?.rows().start;
    // A mark stands for many lines, so go to the nearest that has its slot.
    let (view, slot) = (page.view.get_untracked()?, page.hovered.get_untracked());
    let marked =
        (0..view.rows.len()).filter(|&other| slot.is_some_and(|slot| view.rows[other].slots.contains(&slot)));
    page.select(marked.min_by_key(|other| other.abs_diff(row)).unwrap_or(row));
    Some(())
}

fn key(page: Page, pan_by: &dyn Fn(i32), event: &KeyboardEvent) -> Option<()> {
    let lines = page.lines.get_untracked();
    let row = page.settings.selected.get_untracked().unwrap_or(0);
    let (at, last) = (lines.position(row), lines.all().len().checked_sub(1)?);
    let go = |position: usize| page.select(lines.all()[position.min(last)].rows().start);
    let page_length = page.scroller.viewport.get_untracked().page_length();
    match event.key().as_str() {
        _ if event.alt_key() => return None,
        "ArrowDown" => go(at + 1),
        "ArrowUp" => go(at.saturating_sub(1)),
        "PageDown" => go(at + page_length),
        "PageUp" => go(at.saturating_sub(page_length)),
        "Home" => go(0),
        "End" => go(last),
        "ArrowLeft" => pan_by(-60),
        "ArrowRight" => pan_by(60),
        "Enter" | " " => {
            if open_fold(page, row).is_none() {
                page.pin(*untrack(|| page.selected_row())?.slots.first()?);
            }
        }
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
        let row = page
            .settings
            .selected
            .get_untracked()
            .filter(|_| document().active_element().as_ref() == Some(&scroller))?;
        (row, row)
    } else {
        (row_at(selection.anchor_node())?, row_at(selection.focus_node())?)
    };
    let side = if scroller.get_attribute("data-selecting").as_deref() == Some("before") {
        Side::Before
    } else {
        Side::After
    };
    let text = page.view.get_untracked()?.copy(from.min(to)..=from.max(to), side);
    event.clipboard_data()?.set_data("text/plain", &text).ok()?;
    event.prevent_default();
    Some(())
}
