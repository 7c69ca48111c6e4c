//! The Oddities tab.

use std::fmt::Write;

use spillscope_core::engine::report::{Oddity, Report};
use spillscope_draw::{badge, escape};

use super::html::link_to;
use super::{Insight, describe, without_slots};
use crate::Panel;
use crate::widgets::paragraph;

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
        insight.html("oddities", report.oddities.chunk_by(|a, b| a.kind == b.kind).map(|kind| section(report, kind)).collect())
    });
}

fn section(report: &Report, oddities: &[Oddity]) -> String {
    let kind = oddities[0].kind;
    let mut html = format!(
        r#"<h2>{} · {}</h2><p class="muted">{}</p><ul>"#,
        kind.title(),
        oddities.len(),
        kind.explanation()
    );
    for oddity in oddities.iter().take(MOST_OF_A_KIND) {
        _ = write!(html, "<li>{} {}", oddity.slot.map(badge).unwrap_or_default(), escape(&oddity.message));
        for site in oddity.sites.chunk_by(|a, b| a.block == b.block).take(MOST_SITES) {
            html += &link_to(site[0].position, &describe(report, &site[0]));
        }
    }
    if oddities.len() > MOST_OF_A_KIND {
        _ = write!(
            html,
            r#"<li class="muted">and {} more, which cost less"#,
            oddities.len() - MOST_OF_A_KIND
        );
    }
    html + "</ul>"
}
