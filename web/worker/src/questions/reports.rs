//! The report in words: the oddities, the file's own totals, and what stands beside the code.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use spillscope_core::engine::report::{Direction, Oddity, Report, Site, SlotCost, Summary};
use spillscope_core::engine::{BlockId, FrameIndex, InstructionId, Origin};
use spillscope_core::view::{PaneRow, RowContent, Side, View};

use super::Question;
use super::panes::Gutter;
use crate::{Destination, Model, Phrase, Prose};

/// How many oddities of each kind are listed, costliest first, and how many places for each.
const MOST_OF_A_KIND: usize = 50;
const MOST_SITES: usize = 4;
/// Bars are drawn for this many of the costliest slots, and for the pinned one.
const MOST_BARS: usize = 12;

/// What to say of a function whose counts are unknown, or in which no slot was found.
pub(super) fn without_slots(summary: &Summary) -> String {
    let cause = if summary.slots.value() != Some(0) { summary.unknown_because.as_deref() } else { None };
    [verdict_on_slots(summary)].into_iter().chain(cause).collect::<Vec<_>>().join(" ")
}

/// The same without the cause, which a notice above the panes gives.
pub(super) fn verdict_on_slots(summary: &Summary) -> &'static str {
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
    slot_ranks: BTreeMap<FrameIndex, usize>,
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
        slot_ranks: report.slots.iter().map(|slot| slot.index).zip(0..).collect(),
    })
}

/// Of a row's instruction in the After pane.
pub(super) fn position(model: &Model, row: &PaneRow) -> Option<u32> {
    model.cached(index)?.positions.get(&row.instruction(Side::After)?).copied()
}

/// `report` is the model's.
pub(super) fn slot_cost<'a>(model: &Model, report: &'a Report, slot: FrameIndex) -> Option<&'a SlotCost> {
    report.slots.get(*model.cached(index)?.slot_ranks.get(&slot)?)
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
