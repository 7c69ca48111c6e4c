//! The visible lines of the panes. A line's elements last for as long as it reads the same, so
//! scrolling, folding and stepping draw only what is new and move the rest.

use std::ops::Range;

use leptos::prelude::*;
use spillscope_core::view::fold::Line;
use spillscope_core::view::markup::{self, Style};
use spillscope_core::view::{Content, Side, View, counted};

use crate::widgets::{boxed, fresh, live};
use crate::{Page, Tone};

/// Tells a line from any that reads otherwise, among the views of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    contents: [Option<Content>; 2],
    /// Where the After text is in memory, as a step may rewrite it.
    text: Option<usize>,
    continues: bool,
    folded_rows: Option<usize>,
}

/// Where a line now is, and which rows it stands for.
#[derive(Clone, Default, PartialEq)]
struct Spot {
    position: usize,
    rows: Range<usize>,
}

pub fn visible_lines(page: Page, style: Memo<Style>) -> AnyView {
    let visible = Memo::new(move |_| {
        let Some(view) = page.view.get() else { return Vec::new() };
        let lines = page.lines.get();
        let entry = |position| {
            let line: &Line = lines.all().get(position)?;
            Some((key(&view, line), Spot { position, rows: line.rows() }))
        };
        page.scroller.window.get().filter_map(entry).collect::<Vec<_>>()
    });
    fresh(move || {
        page.shown.track();
        let style = style.get();
        let draw = move |(key, _): (Key, Spot)| {
            let find =
                move || visible.read().iter().find(|(other, _)| *other == key).map(|(_, spot)| spot.clone());
            let spot = Memo::new(move |last: Option<&Spot>| find().or(last.cloned()).unwrap_or_default());
            line(page, key, spot, style)
        };
        vec![view! { <For each=move || visible.get() key=|(key, _)| *key children=draw /> }.into_any()]
    })
}

fn key(view: &View, line: &Line) -> Key {
    let row = &view.rows[line.rows().start];
    Key {
        contents: [row.before, row.after],
        text: view.text(row, Side::After).map(|text| text.as_ptr().addr()),
        continues: row.continues,
        folded_rows: matches!(line, Line::Fold(_)).then(|| line.rows().len()),
    }
}

fn line(page: Page, key: Key, spot: Memo<Spot>, style: Style) -> AnyView {
    let Some(view) = page.view.get_untracked() else { return ().into_any() };
    let (class, cells) = match key.folded_rows {
        Some(count) => {
            let label =
                if view.shown.is_lone() { counted(count, "line") } else { format!("{count} unchanged") };
            ("row", vec![view! { <div class="fold" role="gridcell">{label}</div> }.into_any()])
        }
        None => {
            let sides = if view.shown.is_lone() { &[Side::After][..] } else { &[Side::Before, Side::After] };
            let cells = sides.iter().map(|&side| cell(page, &view, spot, side, style)).collect();
            (if view.rows[spot.get_untracked().rows.start].is_label() { "row block" } else { "row" }, cells)
        }
    };
    let node = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        let (Some(node), Spot { position, rows }) = (node.get(), spot.get()) else { return };
        for (name, value) in [
            ("id", format!("line-{position}")),
            ("style", format!("--index:{position}")),
            ("aria-rowindex", (position + 1).to_string()),
            ("data-row", rows.start.to_string()),
        ] {
            _ = node.set_attribute(name, &value);
        }
    });
    let selected =
        move || page.selected.number().is_some_and(|row| spot.read().rows.contains(&row)).to_string();
    view! { <div class=class role="row" node_ref=node aria-selected=selected>{cells}</div> }.into_any()
}

fn cell(page: Page, view: &View, spot: Memo<Spot>, side: Side, style: Style) -> AnyView {
    let index = spot.get_untracked().rows.start;
    let row = &view.rows[index];
    let (class, instruction) = (markup::cell_class(row, side), row.instruction(side));
    let class = move || {
        let marks = page.marks.read();
        let mark = marks.iter().find(|(_, mark)| mark.side == side && Some(mark.instruction) == instruction);
        let mark = mark.map_or("", |(_, mark)| match mark.tone {
            Tone::Bad => " mark-bad",
            Tone::Warn => " mark-warn",
            Tone::Current => " mark-current",
        });
        format!("cell {class}{mark}")
    };
    let slot = row.slots.first().filter(|_| row.on(side).is_some() || row.continues);
    let gutter = (side == Side::After).then(|| gutter(page, spot));
    view! {
        <div
            class=class
            role="gridcell"
            data-pane=if side == Side::Before { "before" } else { "after" }
            data-frame-index=slot.map(|slot| slot.0.to_string())
        >
            <div class="content" inner_html=markup::cell(view, index, side, style)></div>
            {gutter}
        </div>
    }
    .into_any()
}

fn gutter(page: Page, spot: Memo<Spot>) -> AnyView {
    live(move || {
        let Some(view) = page.view.get() else { return Vec::new() };
        let Some(row) = view.rows.get(spot.read().rows.start) else { return Vec::new() };
        let gutters = page.extensions.read_value().gutters.clone();
        gutters.iter().filter_map(|draw| draw(&view, row)).map(|part| boxed("gutter", vec![part])).collect()
    })
}
