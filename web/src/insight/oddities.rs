//! The Oddities tab.

use leptos::prelude::*;
use spillscope_core::engine::report::{Oddity, Report};

use super::{Destination, Insight, describe, without_slots};
use crate::Panel;
use crate::widgets::{badge, boxed, paragraph};

/// How many of each kind are listed, costliest first, and how many places for each.
const MOST_OF_A_KIND: usize = 50;
const MOST_SITES: usize = 4;

pub(super) fn install(insight: Insight) {
    insight.add_panel(Panel::Oddities, move |report| {
        if report.oddities.is_empty() && report.summary.slots.value().is_none() {
            return paragraph("empty", &without_slots(&report.summary));
        }
        if report.oddities.is_empty() {
            let none = "Nothing odd: no needless or loop-invariant reload, no store without a reload, and no private array.";
            return paragraph("empty", none);
        }
        let kinds = report.oddities.chunk_by(|a, b| a.kind == b.kind);
        boxed("oddities", kinds.map(|kind| section(insight, report, kind)).collect())
    });
}

fn section(insight: Insight, report: &Report, oddities: &[Oddity]) -> AnyView {
    let (kind, count) = (oddities[0].kind, oddities.len());
    let entry = |oddity: &Oddity| {
        let sites = oddity.sites.chunk_by(|a, b| a.block == b.block).take(MOST_SITES).map(|sites| &sites[0]);
        let links =
            sites.map(|site| insight.link(Destination::Instruction(site.position), &describe(report, site)));
        view! { <li>{oddity.slot.map(badge)}" "{oddity.message.clone()}{links.collect_view()}</li> }
    };
    let entries = oddities.iter().take(MOST_OF_A_KIND).map(entry).collect_view();
    let rest =
        (count > MOST_OF_A_KIND).then(|| format!("and {} more, which cost less", count - MOST_OF_A_KIND));
    view! {
        <h2>{format!("{} · {count}", kind.title())}</h2>
        <p class="muted">{kind.explanation()}</p>
        <ul>{entries}{rest.map(|rest| view! { <li class="muted">{rest}</li> })}</ul>
    }
    .into_any()
}
