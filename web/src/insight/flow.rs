//! The Flow tab: the control-flow graph, with its loops and where the spills are paid for.
//!
//! Blocks stand in one row in the order of the listing. Jumps forward arc above and jumps back below,
//! so no edge crosses a block however large the graph.

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_worker::questions::flow::{AskFlow, Block, Flow};
use spillscope_worker::questions::moving::AskRow;
use web_sys::{Element, KeyboardEvent};

use super::is_offered;
use crate::widgets::{boxed, text};
use crate::{Page, Panel, dom};

const STEP: usize = 104;
const BOX_WIDTH: usize = 84;
const BOX_HEIGHT: usize = 46;
/// The room above and below the blocks, for arcs.
const ABOVE: usize = 40;
const BELOW: usize = 44;

pub(super) fn install(page: Page) {
    let draw = move |flow: &Flow| {
        let offset = (flow.entry * STEP + STEP / 2) as i32;
        spawn_local(async move {
            dom::painted().await;
            dom::find(".flow")
                .iter()
                .for_each(|graph| graph.set_scroll_left(offset - graph.client_width() / 2));
        });
        let caption = boxed("caption", vec![text("", &flow.caption)]);
        vec![boxed("report", vec![caption, boxed("flow", vec![graph(page, flow)])])]
    };
    page.add_panel(Panel::Flow, move || is_offered(page), move || page.draw(|| AskFlow, draw));
}

/// The arrows go from block to block, and Enter goes to a block's code.
fn key(event: &KeyboardEvent, go: impl Fn()) {
    let block: Element = event_target(event);
    match event.key().as_str() {
        "ArrowLeft" => block.previous_element_sibling().iter().for_each(dom::focus),
        "ArrowRight" => block.next_element_sibling().iter().for_each(dom::focus),
        "Enter" | " " => go(),
        _ => return,
    }
    event.prevent_default();
}

/// Tab stops at the block at `entry`.
fn graph(page: Page, Flow { blocks, entry, .. }: &Flow) -> AnyView {
    let (width, height) = (blocks.len() * STEP + 8, ABOVE + BOX_HEIGHT + BELOW);
    let left = |at: usize| 14 + at * STEP;
    let (mut loops, mut edges) = (Vec::new(), Vec::new());
    let deepest = blocks.iter().map(|block| block.loop_depth).max().unwrap_or(0);
    for depth in 1..=deepest.min(4) {
        let mut at = 0;
        // Two loops side by side are told apart by their headers.
        let together = |a: &Block, b: &Block| {
            (a.loop_depth >= depth) == (b.loop_depth >= depth)
                && (a.loop_header == b.loop_header || a.loop_depth.max(b.loop_depth) > depth)
        };
        for run in blocks.chunk_by(together) {
            let margin = 11 - 2 * depth as usize;
            if run[0].loop_depth >= depth {
                let (x, y) = (left(at) - margin, ABOVE - margin);
                let (width, height) =
                    ((run.len() - 1) * STEP + BOX_WIDTH + 2 * margin, BOX_HEIGHT + 2 * margin);
                loops.push(view! { <rect class="loop" x=x y=y width=width height=height rx="9" /> });
            }
            at += run.len();
        }
    }
    for (from, block) in blocks.iter().enumerate() {
        edges.extend(block.successors.iter().map(|&to| edge(left(from), left(to))));
    }
    let nodes =
        blocks.iter().enumerate().map(|(at, block)| node(page, block, left(at), at == *entry)).collect_view();
    view! {
        <svg data-picture="flow" role="group" aria-label="Control-flow graph with spill heat" width=width height=height viewBox=format!("0 0 {width} {height}")>
            {loops}
            {edges}
            {nodes}
        </svg>
    }
    .into_any()
}

/// `from` and `to` are the left edges of two blocks.
fn edge(from: usize, to: usize) -> impl IntoView {
    let (near, far, bottom) = (BOX_WIDTH / 4, BOX_WIDTH * 3 / 4, ABOVE + BOX_HEIGHT);
    // Longer jumps arc higher, but never out of the picture.
    let rise = 48 - 90 / (from.abs_diff(to) / STEP + 3);
    let (class, path) = if to == from + STEP {
        ("edge", format!("M{} {}H{to}m-5-3 5 3-5 3", from + BOX_WIDTH, ABOVE + BOX_HEIGHT / 2))
    } else if to > from {
        (
            "edge",
            format!(
                "M{} {ABOVE}c0-{rise} {span}-{rise} {span} 0m-4-5 4 5 2-6",
                from + far,
                span = to + near - from - far
            ),
        )
    } else {
        (
            "edge back",
            format!(
                "M{} {bottom}c0 {rise}-{span} {rise}-{span} 0m-2 6 2-6 4 5",
                from + far,
                span = from + far - to - near
            ),
        )
    };
    view! { <path class=class d=path /> }
}

fn node(page: Page, block: &Block, left: usize, is_entry: bool) -> AnyView {
    let (id, heat, title, [name, frequency, spills]) =
        (block.id, block.heat, block.title.clone(), block.labels.clone());
    let (centre, tab_index) = (BOX_WIDTH / 2, if is_entry { 0 } else { -1 });
    let go = move || page.reveal_row(AskRow::Block(id));
    view! {
        <g
            data-block=id.0
            role="button"
            tabindex=tab_index
            transform=format!("translate({left} {ABOVE})")
            style=format!("--heat:{heat}%")
            on:click=move |_| go()
            on:keydown=move |event| key(&event, go)
        >
            {leptos::svg::title().child(title)}
            <rect width=BOX_WIDTH height=BOX_HEIGHT rx="5" />
            <text class="name" x=centre y="15">{name}</text>
            <text x=centre y="28">{frequency}</text>
            <text x=centre y="40">{spills}</text>
        </g>
    }
    .into_any()
}
