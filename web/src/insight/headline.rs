//! One line above a listing that leads straight to its costliest spill and the loop around it.

use leptos::prelude::*;
use spillscope_core::ErrorKind;
use spillscope_core::engine::report::{Report, counted, rounded};
use spillscope_core::engine::{Origin, Sides};
use spillscope_draw::{badge, escape};

use super::html::link;
use super::{Insight, describe, without_slots};
use crate::extend::Place;

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    page.add(Place::Banner, move || {
        let is_listing = page.shown.get().is_some_and(|shown| {
            matches!(shown.origin, Origin::Assembly(..) | Origin::NotLowered(_) | Origin::Mir(Sides::One))
        });
        let Some(report) = is_listing.then(|| insight.report.get()).flatten() else { return ().into_any() };
        let is_early =
            page.problem.read().as_ref().is_some_and(|problem| problem.kind == ErrorKind::WrongStage);
        let nothing = || match is_early {
            true => link(r#"data-tab="Pressure""#, "See whether it will spill"),
            false => escape(&without_slots(&report.summary)),
        };
        let mut parts = vec![costliest(&report).unwrap_or_else(nothing)];
        parts.extend(report.summary.occupancy.as_ref().map(|known| {
            let waves =
                known.get().map(|occupancy| format!("{} of {} waves", occupancy.waves, occupancy.most_waves));
            link(r#"data-tab="Pressure""#, &format!("Occupancy {}", waves.as_deref().unwrap_or("unknown")))
        }));
        if page.document.read().as_ref().is_some_and(|document| document.is_pair()) {
            parts.push(link(r#"data-tab="Changes""#, "Compare the builds"));
        }
        insight.html("headline", parts.iter().map(|part| format!("<span>{part}</span>")).collect())
    });
}

fn costliest(report: &Report) -> Option<String> {
    report.summary.worst_slot_cost.value()?;
    let slot = report.slots.iter().find(|slot| !slot.staging)?;
    let site = &slot.hottest()?.site;
    let block = &report.blocks[site.block as usize];
    let target = format!(r#"data-frame-index="{}" data-position="{}""#, slot.index.0, site.position);
    let looping = match block.loop_header {
        Some(header) => {
            let header = report.blocks[header as usize].id.0;
            let target = format!(r#"data-block="{header}" data-tab="Flow""#);
            format!(
                "inside {}",
                link(&target, &format!("the loop at bb.{header}, depth {}", block.loop_depth))
            )
        }
        None if block.loop_depth > 0 => format!("inside a loop of depth {}", block.loop_depth),
        None if report.summary.is_excerpt => "outside every loop that these lines show".to_owned(),
        None if report.blocks.iter().any(|block| block.loop_depth > 0) => "outside every loop".to_owned(),
        None => "and the function has no loops".to_owned(),
    };
    Some(format!(
        "<strong>Costliest spill{}</strong> {} <code>{}</code> {} and {} run about {} times a call, most often in {}, {looping}.",
        if report.summary.is_excerpt { " in these lines" } else { "" },
        badge(slot.index),
        escape(&slot.home),
        counted(slot.store_instructions as usize, "store"),
        counted(slot.reload_instructions as usize, "reload"),
        rounded(slot.cost),
        link(&target, &describe(report, site)),
    ))
}
