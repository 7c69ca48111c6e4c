//! One line above a listing that leads straight to its costliest spill and the loop around it.

use leptos::prelude::*;
use spillscope_core::ErrorKind;
use spillscope_core::engine::report::{Report, counted, rounded};
use spillscope_core::engine::{Origin, Sides};

use super::{Destination, Insight, describe, without_slots};
use crate::Panel;
use crate::extend::Place;
use crate::widgets::{badge, text};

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
            true => insight.link(Destination::Panel(Panel::Pressure), "See whether it will spill"),
            false => text("", &without_slots(&report.summary)),
        };
        let mut parts = vec![costliest(insight, &report).unwrap_or_else(nothing)];
        parts.extend(report.summary.occupancy.as_ref().map(|known| {
            let waves =
                known.get().map(|occupancy| format!("{} of {} waves", occupancy.waves, occupancy.most_waves));
            insight.link(
                Destination::Panel(Panel::Pressure),
                &format!("Occupancy {}", waves.as_deref().unwrap_or("unknown")),
            )
        }));
        if page.document.read().as_ref().is_some_and(|document| document.is_pair()) {
            parts.push(insight.link(Destination::Panel(Panel::Changes), "Compare the builds"));
        }
        let parts = parts.into_iter().map(|part| view! { <span>{part}</span> }).collect_view();
        view! { <div class="headline">{parts}</div> }.into_any()
    });
}

fn costliest(insight: Insight, report: &Report) -> Option<AnyView> {
    report.summary.worst_slot_cost.value()?;
    let slot = report.slots.iter().find(|slot| !slot.staging)?;
    let site = &slot.hottest()?.site;
    let block = &report.blocks[site.block as usize];
    let header = block.loop_header.map(|header| report.blocks[header as usize].id);
    let looping = match header {
        Some(_) => "inside ".to_owned(),
        None if block.loop_depth > 0 => format!("inside a loop of depth {}", block.loop_depth),
        None if report.summary.is_excerpt => "outside every loop that these lines show".to_owned(),
        None if report.blocks.iter().any(|block| block.loop_depth > 0) => "outside every loop".to_owned(),
        None => "and the function has no loops".to_owned(),
    };
    let to_loop = header.map(|header| {
        insight.link(
            Destination::Loop(header),
            &format!("the loop at bb.{}, depth {}", header.0, block.loop_depth),
        )
    });
    let counts = format!(
        " {} and {} run about {} times a call, most often in ",
        counted(slot.store_instructions as usize, "store"),
        counted(slot.reload_instructions as usize, "reload"),
        rounded(slot.cost),
    );
    let to_access = insight.link(Destination::Access(site.position, slot.index), &describe(report, site));
    let title = if report.summary.is_excerpt { "Costliest spill in these lines" } else { "Costliest spill" };
    let sentence = view! {
        <strong>{title}</strong>" "{badge(slot.index)}" "<code>{slot.home.clone()}</code>
        {counts}{to_access}", "{looping}{to_loop}"."
    };
    Some(sentence.into_any())
}
