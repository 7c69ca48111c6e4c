//! The report in words: the headline, the oddities, the file's own totals, and what stands beside the code.

use std::collections::BTreeMap;

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::ErrorKind;
use spillscope_core::engine::report::{Direction, Oddity, Report, Site, SlotCost, Summary, counted, rounded};
use spillscope_core::engine::{BlockId, InstructionId, Origin, Sides};
use spillscope_core::view::{PaneRow, RowContent, View};

use super::Question;
use super::panes::Gutter;
use crate::{Destination, Model, Panel, Phrase, Prose};

/// How many oddities of each kind are listed, costliest first, and how many places for each.
const MOST_OF_A_KIND: usize = 50;
const MOST_SITES: usize = 4;
/// Bars are drawn for this many of the costliest slots, and for the pinned one.
const MOST_BARS: usize = 12;

/// What to say of a function whose counts are unknown, or in which no slot was found.
pub(super) fn without_slots(summary: &Summary) -> String {
    let cause = summary.unknown_because.as_deref().filter(|_| summary.slots.value() != Some(0));
    [verdict_on_slots(summary)].into_iter().chain(cause).collect::<Vec<_>>().join(" ")
}

/// The same without the cause, which a notice above the panes gives.
fn verdict_on_slots(summary: &Summary) -> &'static str {
    match summary.slots.value() {
        Some(0) if summary.is_excerpt => "These lines have no spills.",
        Some(0) => "This function has no spills.",
        _ => "Its spills are unknown.",
    }
}

/// `bb.4`, or `bb.4 (kernel.hip:12)` where there is line info.
pub(super) fn describe(report: &Report, site: &Site) -> String {
    let block = &report.blocks[site.block as usize];
    let source = site.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
    format!("bb.{}{source}", block.id.0)
}

/// To the instruction at a position in the report.
pub(super) fn link(report: &Report, position: u32, text: String) -> Phrase {
    Phrase::Link(Destination::Instruction(report.instructions[position as usize]), text)
}

/// One line above a listing that leads straight to its costliest spill and the loop around it.
#[derive(Serialize, Deserialize)]
pub struct AskHeadline;

impl Question for AskHeadline {
    type Answer = Vec<Prose>;

    fn answer(&self, model: &Model) -> Option<Vec<Prose>> {
        if !matches!(
            model.shown()?.origin,
            Origin::Assembly(..) | Origin::NotLowered(_) | Origin::Mir(Sides::One)
        ) {
            return None;
        }
        let report = model.report()?;
        let to_panel = |panel, text: &str| vec![Phrase::Link(Destination::Panel(panel), text.to_owned())];
        let is_early =
            model.reading.get().problem.is_some_and(|problem| problem.kind == ErrorKind::WrongStage);
        let mut parts = vec![match costliest(&report) {
            Some(sentence) => sentence,
            None if is_early => to_panel(Panel::Pressure, "See whether it will spill"),
            None => vec![Phrase::text(verdict_on_slots(&report.summary))],
        }];
        if let Some(known) = &report.summary.occupancy {
            let waves =
                known.get().map(|occupancy| format!("{} of {} waves", occupancy.waves, occupancy.most_waves));
            parts.push(to_panel(
                Panel::Pressure,
                &format!("Occupancy {}", waves.as_deref().unwrap_or("unknown")),
            ));
        }
        if model.document.get().is_some_and(|document| document.is_pair()) {
            parts.push(to_panel(Panel::Changes, "Compare the builds"));
        }
        Some(parts)
    }
}

fn costliest(report: &Report) -> Option<Prose> {
    report.summary.worst_slot_cost.value()?;
    let slot = report.slots.iter().find(|slot| !slot.staging)?;
    let site = &slot.hottest()?.site;
    let block = &report.blocks[site.block as usize];
    let title = if report.summary.is_excerpt { "Costliest spill in these lines" } else { "Costliest spill" };
    let counts = format!(
        " {} and {} run about {} times a call, most often in ",
        counted(slot.store_instructions as usize, "store"),
        counted(slot.reload_instructions as usize, "reload"),
        rounded(slot.cost),
    );
    let access = Destination::Access(report.instructions[site.position as usize], slot.index);
    let mut sentence = vec![
        Phrase::Strong(title.to_owned()),
        Phrase::text(" "),
        Phrase::Badge(slot.index),
        Phrase::text(" "),
        Phrase::Code(slot.home.clone()),
        Phrase::Text(counts),
        Phrase::Link(access, describe(report, site)),
    ];
    let header = block.loop_header.map(|header| report.blocks[header as usize].id);
    sentence.push(Phrase::Text(match header {
        Some(_) => ", inside ".to_owned(),
        None if block.loop_depth > 0 => format!(", inside a loop of depth {}", block.loop_depth),
        None if report.summary.is_excerpt => ", outside every loop that these lines show".to_owned(),
        None if report.blocks.iter().any(|block| block.loop_depth > 0) => ", outside every loop".to_owned(),
        None => ", and the function has no loops".to_owned(),
    }));
    if let Some(header) = header {
        let text = format!("the loop at bb.{}, depth {}", header.0, block.loop_depth);
        sentence.push(Phrase::Link(Destination::Loop(header), text));
    }
    sentence.push(Phrase::text("."));
    Some(sentence)
}

#[derive(Serialize, Deserialize)]
pub struct AskOddities;

/// Those of one kind.
#[derive(Serialize, Deserialize)]
pub struct Oddities {
    pub title: String,
    pub explanation: String,
    pub listed: Vec<Prose>,
    /// How many more there are.
    pub rest: usize,
}

impl Question for AskOddities {
    /// Or why there are none.
    type Answer = Result<Vec<Oddities>, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let report = model.report()?;
        if report.oddities.is_empty() && report.summary.slots.value().is_none() {
            return Some(Err(without_slots(&report.summary)));
        }
        if report.oddities.is_empty() {
            let none = "Nothing odd: no needless or loop-invariant reload, no store without a reload, and no private array.";
            return Some(Err(none.to_owned()));
        }
        let section = |oddities: &[Oddity]| Oddities {
            title: format!("{} · {}", oddities[0].kind.title(), oddities.len()),
            explanation: oddities[0].kind.explanation().to_owned(),
            listed: oddities.iter().take(MOST_OF_A_KIND).map(|each| oddity(&report, each)).collect(),
            rest: oddities.len().saturating_sub(MOST_OF_A_KIND),
        };
        Some(Ok(report.oddities.chunk_by(|a, b| a.kind == b.kind).map(section).collect()))
    }
}

fn oddity(report: &Report, oddity: &Oddity) -> Prose {
    let mut prose = Vec::from_iter(oddity.slot.map(Phrase::Badge));
    prose.push(Phrase::Text(format!(" {}", oddity.message)));
    for sites in oddity.sites.chunk_by(|a, b| a.block == b.block).take(MOST_SITES) {
        prose.push(link(report, sites[0].position, describe(report, &sites[0])));
    }
    prose
}

/// Our totals beside the file's own.
#[derive(Serialize, Deserialize)]
pub struct AskStated;

#[derive(Clone, Serialize, Deserialize)]
pub struct Stated {
    pub what: String,
    pub ours: String,
    pub theirs: String,
    pub key: String,
    /// Why they differ, if they do.
    pub explanation: Option<String>,
}

impl Question for AskStated {
    type Answer = Vec<Stated>;

    fn answer(&self, model: &Model) -> Option<Vec<Stated>> {
        let report = model.report()?;
        let rows = report.stated.iter().map(|row| Stated {
            what: row.what.to_owned(),
            ours: row.ours.to_string(),
            theirs: row.theirs.to_string(),
            key: row.key.to_owned(),
            explanation: row.explanation.clone(),
        });
        Some(rows.collect())
    }
}

/// Finds a row in the report.
struct Index {
    positions: BTreeMap<InstructionId, u32>,
    block_starts: BTreeMap<BlockId, u32>,
    sources: BTreeMap<InstructionId, String>,
}

fn index(model: &Model) -> Option<Index> {
    let report = model.report()?;
    let sites = report.slots.iter().flat_map(|slot| &slot.accesses).map(|access| &access.site);
    let source =
        |site: &Site| Some((report.instructions[site.position as usize], site.source.as_deref()?.to_owned()));
    Some(Index {
        positions: report.instructions.iter().copied().zip(0..).collect(),
        block_starts: report.blocks.iter().map(|block| (block.id, block.start)).collect(),
        sources: sites.filter_map(source).collect(),
    })
}

/// A spill's source line, in assembly.
pub(super) fn source_note(model: &Model, view: &View, row: &PaneRow) -> Option<Gutter> {
    let (Some(RowContent::Instruction(id)), Origin::Assembly(..)) = (row.after, &view.shown.origin) else {
        return None;
    };
    Some(Gutter::Note {
        class: "source-line".to_owned(),
        text: model.cached(index)?.sources.get(&id)?.clone(),
    })
}

pub(super) fn lifetimes(model: &Model, row: &PaneRow) -> Option<Gutter> {
    if !model.settings.lifetimes.get() || model.settings.is_program.get() {
        return None;
    }
    let (report, index, pinned) = (model.report()?, model.cached(index)?, model.settings.pinned.get());
    let (position, is_label) = match row.after {
        Some(RowContent::Instruction(id)) => (index.positions.get(&id), false),
        Some(RowContent::Label(block)) => (index.block_starts.get(&block), true),
        None => (None, false),
    };
    let drawn = report
        .slots
        .iter()
        .enumerate()
        .filter(|&(rank, slot)| rank < MOST_BARS || Some(slot.index) == pinned);
    Some(Gutter::Lifetimes(
        drawn.map(|(_, slot)| Some((slot.index, bar(slot, *position?, is_label)?))).collect(),
    ))
}

/// The classes of a slot's bar at a position, or at the label just above it, if the slot is live there.
fn bar(slot: &SlotCost, position: u32, is_label: bool) -> Option<String> {
    let after = slot.lifetime.partition_point(|&(start, _)| start <= position);
    let &(start, end) = slot.lifetime[..after].last().filter(|&&(_, end)| position <= end)?;
    let access = slot
        .accesses
        .binary_search_by_key(&position, |access| access.site.position)
        .ok()
        .map(|at| slot.accesses[at].direction);
    let is_store = access == Some(Direction::Store);
    match access {
        _ if is_label => (start < position || !is_store).then(|| "live".to_owned()),
        None => Some("live".to_owned()),
        Some(_) if is_store => Some(format!("live store{}", if start == position { " first" } else { "" })),
        Some(_) => Some(format!("live reload{}", if end == position { " last" } else { "" })),
    }
}
