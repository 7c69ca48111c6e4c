//! The Costs tab: what each slot costs. For assembly, also our totals beside the file's own.

use std::collections::BTreeSet;

use leptos::prelude::*;
use spillscope_core::engine::Origin;
use spillscope_core::engine::report::{Known, Report, SlotCost, Stated, Table, rounded};

use super::table::downloads;
use super::{Destination, Insight, without_slots};
use crate::Panel;
use crate::extend::Place;
use crate::widgets::{badge, boxed, paragraph, text, toggle};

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
        let accesses: Vec<_> = report.slots.iter().map(|slot| (slot.index, hottest(slot))).collect();
        let leads = Box::new(move |row: usize| {
            let (slot, destination) = accesses[row];
            let first =
                view! { <button class="link" title="Go to its most frequent access">{badge(slot)}</button> };
            (destination, first.into_any())
        });
        let table = insight.table(Table::of_slots(report), leads, Table::SLOT_COST, order);
        boxed("report", vec![boxed("caption", vec![text("", &totals(report)), switch]), table])
    });

    let states_totals = move || {
        page.shown.get().is_some_and(|shown| matches!(shown.origin, Origin::Assembly(..)))
            && insight.report.get().is_some_and(|report| !report.stated.is_empty())
    };
    page.add_panel(Panel::Metadata, states_totals, move || {
        boxed("report-table", insight.report.get().iter().map(|report| stated(&report.stated)).collect())
    });

    page.add(Place::ExportMenu, move || {
        let table = move || Some(Table::of_slots(&*insight.report.get_untracked()?));
        (insight.is_offered() && !page.is_stale.get())
            .then(|| downloads("Slot costs", "slots", table))
            .into_any()
    });
}

fn hottest(slot: &SlotCost) -> Destination {
    Destination::Access(slot.hottest().map_or(0, |access| access.site.position), slot.index)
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

fn stated(rows: &[Stated]) -> AnyView {
    let row = |row: &Stated| {
        let why = row.explanation.as_deref().map_or_else(|| text("good", "They agree."), |why| text("", why));
        view! {
            <tr>
                <td>{row.what}</td>
                <td class="number">{row.ours.to_string()}</td>
                <td class="number">{row.theirs.to_string()}</td>
                <td><code>{row.key}</code></td>
                <td class="wraps">{why}</td>
            </tr>
        }
    };
    view! {
        <table>
            <thead>
                <tr><th>"What"</th><th class="number">"We count"</th><th class="number">"The file says"</th><th>"In"</th><th>"Why they differ"</th></tr>
            </thead>
            <tbody>{rows.iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
