//! The Flow tab: the control-flow graph, with its loops and where the spills are paid for.
//!
//! Blocks stand in one row in the order of the listing. Jumps forward arc above and jumps back below,
//! so no edge crosses a block however large the graph.

use std::ops::Range;

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::engine::report::{BlockCost, Report, counted, rounded};

use web_sys::{Element, KeyboardEvent};

use super::Insight;
use crate::widgets::{boxed, text};
use crate::{Page, Panel, dom};

const STEP: usize = 104;
const BOX_WIDTH: usize = 84;
const BOX_HEIGHT: usize = 46;
/// The room above and below the blocks, for arcs.
const ABOVE: usize = 40;
const BELOW: usize = 44;
/// Of a larger graph, this many blocks around the costliest are drawn.
const MOST_BLOCKS: usize = 600;

pub(super) fn install(insight: Insight) {
    insight.add_panel(Panel::Flow, move |report| {
        let blocks = &report.blocks;
        let hottest = (0..blocks.len())
            .rev()
            .max_by(|&a, &b| warmth(&blocks[a]).total_cmp(&warmth(&blocks[b])))
            .unwrap_or(0);
        let start = hottest.saturating_sub(MOST_BLOCKS / 2).min(blocks.len().saturating_sub(MOST_BLOCKS));
        let drawn = start..blocks.len().min(start + MOST_BLOCKS);
        let loops = (0..).zip(blocks).filter(|(at, block)| block.loop_header == Some(*at)).count();
        let part = if drawn.len() < blocks.len() {
            format!(", of which the {MOST_BLOCKS} around the costliest are drawn")
        } else {
            String::new()
        };
        let heat = match report.summary.cost.value() {
            Some(_) => "The warmer a block, the more stores and reloads a call executes there.",
            None => "Their stores and reloads are unknown.",
        };
        let caption =
            format!("{}{part}; {}. {heat}", counted(blocks.len(), "block"), counted(loops, "loop"),);
        let selected = untrack(|| insight.page.selected_row()).filter(|row| row.is_label());
        let centre =
            selected.and_then(|row| blocks.iter().position(|block| block.id == row.block)).unwrap_or(hottest);
        let offset = (centre.saturating_sub(start) * STEP + STEP / 2) as i32;
        spawn_local(async move {
            dom::painted().await;
            dom::find(".flow")
                .iter()
                .for_each(|graph| graph.set_scroll_left(offset - graph.client_width() / 2));
        });
        let entry = if drawn.contains(&centre) { centre } else { hottest };
        let graph = boxed("flow", vec![graph(insight.page, report, drawn, entry)]);
        boxed("report", vec![boxed("caption", vec![text("", &caption)]), graph])
    });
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

/// A block whose cost is unknown is drawn without colour.
fn warmth(block: &BlockCost) -> f64 {
    block.cost.value().unwrap_or(0.0)
}

/// Tab stops at the block at `entry`.
fn graph(page: Page, report: &Report, drawn: Range<usize>, entry: usize) -> AnyView {
    let (width, height) = (drawn.len() * STEP + 8, ABOVE + BOX_HEIGHT + BELOW);
    let left = |at: usize| 14 + (at - drawn.start) * STEP;
    let (mut loops, mut edges) = (Vec::new(), Vec::new());
    let deepest = report.blocks.iter().map(|block| block.loop_depth).max().unwrap_or(0);
    for depth in 1..=deepest.min(4) {
        let mut at = drawn.start;
        // Two loops side by side are told apart by their headers.
        let together = |a: &BlockCost, b: &BlockCost| {
            (a.loop_depth >= depth) == (b.loop_depth >= depth)
                && (a.loop_header == b.loop_header || a.loop_depth.max(b.loop_depth) > depth)
        };
        for run in report.blocks[drawn.clone()].chunk_by(together) {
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
    for from in drawn.clone() {
        for to in report.blocks[from].successors.iter().map(|&to| to as usize).filter(|to| drawn.contains(to))
        {
            edges.push(edge(left(from), left(to)));
        }
    }
    let hottest = report.blocks.iter().map(warmth).fold(f64::MIN_POSITIVE, f64::max);
    let nodes = drawn
        .clone()
        .map(|at| node(page, &report.blocks[at], at, left(at), hottest, at == entry))
        .collect_view();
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

fn node(page: Page, block: &BlockCost, at: usize, left: usize, hottest: f64, is_entry: bool) -> AnyView {
    let (number, frequency, centre) = (block.id.0, rounded(block.frequency), BOX_WIDTH / 2);
    let heat = if warmth(block) > 0.0 { 8 + (52.0 * (warmth(block) / hottest).sqrt()) as u32 } else { 0 };
    let header = if block.loop_header == Some(at as u32) { " ↻" } else { "" };
    let (spills, counts) = match block.store_instructions.value().zip(block.reload_instructions.value()) {
        None => ("?".to_owned(), "its stores and reloads are unknown".to_owned()),
        Some((stores, reloads)) => (
            if stores + reloads > 0 { format!("{stores} st · {reloads} re") } else { String::new() },
            format!(
                "{}, {}",
                counted(stores as usize, "store instruction"),
                counted(reloads as usize, "reload instruction")
            ),
        ),
    };
    let tab_index = if is_entry { 0 } else { -1 };
    let title = format!("Runs {frequency} times a call: {counts}");
    let id = block.id;
    view! {
        <g
            data-block=number
            role="button"
            tabindex=tab_index
            transform=format!("translate({left} {ABOVE})")
            style=format!("--heat:{heat}%")
            on:click=move |_| page.reveal_block(id)
            on:keydown=move |event| key(&event, || page.reveal_block(id))
        >
            {leptos::svg::title().child(title)}
            <rect width=BOX_WIDTH height=BOX_HEIGHT rx="5" />
            <text class="name" x=centre y="15">{format!("bb.{number}{header}")}</text>
            <text x=centre y="28">{format!("×{frequency}")}</text>
            <text x=centre y="40">{spills}</text>
        </g>
    }
    .into_any()
}
