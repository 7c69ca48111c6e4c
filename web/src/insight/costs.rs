//! The Costs tab: what each slot costs. For assembly, also our totals beside the file's own.

use std::collections::BTreeSet;
use std::fmt::Write;

use leptos::prelude::*;
use spillscope_core::engine::Origin;
use spillscope_core::engine::report::{Known, Report, SlotCost, Table, rounded};
use spillscope_draw::{badge, escape};

use super::table::{Lead, downloads};
use super::{Insight, without_slots};
use crate::Panel;
use crate::extend::Place;
use crate::widgets::{boxed, paragraph, text, toggle};

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    let order = RwSignal::new(None);
    let lifetimes = page.settings.lifetimes;
    insight.add_panel(Panel::Costs, move |report| {
        if report.slots.is_empty() {
            return paragraph("empty", &without_slots(&report.summary));
        }
        let hint = "Draw beside the code where the costliest slots hold a value";
        let switch = toggle("Lifetimes", hint, move || lifetimes.get(), move || lifetimes.toggle());
        let leads: Vec<Lead> = report.slots.iter().map(lead).collect();
        let leads = Box::new(move |index: usize| leads[index].clone());
        let table = insight.table(Table::of_slots(report), leads, Table::SLOT_COST, order);
        boxed("report", vec![boxed("caption", vec![text("", &totals(report)), switch]), table])
    });

    let states_totals = move || {
        page.shown.get().is_some_and(|shown| matches!(shown.origin, Origin::Assembly(..)))
            && insight.report.get().is_some_and(|report| !report.stated.is_empty())
    };
    page.add_panel(Panel::Metadata, states_totals, move || {
        insight.html("report-table", insight.report.get().map(|report| stated(&report)).unwrap_or_default())
    });

    page.add(Place::ExportMenu, move || {
        let table = move || Some(Table::of_slots(&*insight.report.get_untracked()?));
        (insight.is_offered() && !page.is_stale.get())
            .then(|| downloads("Slot costs", "slots", table))
            .into_any()
    });
}

fn lead(slot: &SlotCost) -> Lead {
    let position = slot.hottest().map_or(0, |access| access.site.position);
    Lead {
        attributes: format!(r#"data-frame-index="{}" data-position="{position}""#, slot.index.0),
        first: format!(
            r#"<button class="link" title="Go to its most frequent access">{}</button>"#,
            badge(slot.index)
        ),
    }
}

fn totals(report: &Report) -> String {
    let summary = &report.summary;
    let counts = [summary.store_instructions, summary.reload_instructions, summary.instructions_in_loops];
    let ([Some(stores), Some(reloads), Some(in_loops)], Some(cost)) =
        (counts.map(Known::value), summary.cost.value())
    else {
        return format!("{} These are the slots that could be found.", without_slots(summary));
    };
    let saves = report.slots.iter().filter(|slot| slot.callee_saved).flat_map(|slot| &slot.accesses);
    let saves = match saves.map(|access| access.site.position).collect::<BTreeSet<_>>().len() {
        0 => String::new(),
        count => format!(" and {count} for callee-saved registers"),
    };
    let guess = if report.guessed_frequencies { ", if branches are even and loops run 32 times" } else { "" };
    let run = if summary.is_excerpt { "These lines execute" } else { "A call executes" };
    format!(
        "{stores} store and {reloads} reload instructions: {in_loops} in loops{saves}. {run} about {}{guess}.",
        rounded(cost),
    )
}

fn stated(report: &Report) -> String {
    let mut html = String::from(
        r#"<table><thead><tr><th>What<th class="number">We count<th class="number">The file says<th>In<th>Why they differ</thead><tbody>"#,
    );
    for row in &report.stated {
        let why = row
            .explanation
            .as_deref()
            .map_or_else(|| r#"<span class="good">They agree.</span>"#.to_owned(), escape);
        let (what, ours, theirs, key) = (row.what, row.ours, row.theirs, row.key);
        _ = write!(
            html,
            r#"<tr><td>{what}<td class="number">{ours}<td class="number">{theirs}<td><code>{key}</code><td class="wraps">{why}"#
        );
    }
    html + "</tbody></table>"
}
