//! Beside the code: each spill's source line, and slot lifetimes as bars.

use std::collections::BTreeMap;

use leptos::prelude::*;
use spillscope_core::engine::report::{Report, SlotCost};
use spillscope_core::engine::{BlockId, FrameIndex, InstructionId, Origin};
use spillscope_core::view::{PaneRow, RowContent};

use super::Insight;
use crate::Shared;
use crate::extend::Gutter;

/// Bars are drawn for this many of the costliest slots, and for the pinned one.
const MOST_BARS: usize = 12;

/// Finds a row in the report.
struct Index {
    report: Shared<Report>,
    positions: BTreeMap<InstructionId, u32>,
    block_starts: BTreeMap<BlockId, u32>,
    sources: BTreeMap<InstructionId, String>,
}

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    let lifetimes = page.settings.lifetimes;
    let index = Memo::new(move |_| Some(Shared::new(Index::new(insight.report.get()?))));
    page.add_gutter(move |view, row| {
        let Some(RowContent::Instruction(id)) =
            row.after.filter(|_| matches!(view.shown.origin, Origin::Assembly(..)))
        else {
            return None;
        };
        Some(Gutter::Note { class: "source-line", text: index.get()?.sources.get(&id)?.clone() })
    });
    page.add_gutter(move |_, row| {
        let index = (lifetimes.get() && insight.is_offered()).then(|| index.get()).flatten()?;
        Some(index.bars(row, page.settings.pinned.get()))
    });
}

impl Index {
    fn new(report: Shared<Report>) -> Self {
        let sites = report.slots.iter().flat_map(|slot| &slot.accesses).map(|access| &access.site);
        Self {
            positions: report.instructions.iter().copied().zip(0..).collect(),
            block_starts: report.blocks.iter().map(|block| (block.id, block.start)).collect(),
            sources: sites
                .filter_map(|site| {
                    Some((report.instructions[site.position as usize], site.source.as_deref()?.to_owned()))
                })
                .collect(),
            report: report.clone(),
        }
    }

    fn bars(&self, row: &PaneRow, pinned: Option<FrameIndex>) -> Gutter {
        let (position, is_label) = match row.after {
            Some(RowContent::Instruction(id)) => (self.positions.get(&id), false),
            Some(RowContent::Label(block)) => (self.block_starts.get(&block), true),
            None => (None, false),
        };
        let slots = self.report.slots.iter().enumerate();
        let drawn = slots.filter(|&(rank, slot)| rank < MOST_BARS || Some(slot.index) == pinned);
        Gutter::Lifetimes(
            drawn.map(|(_, slot)| Some((slot.index, shape(slot, *position?, is_label)?))).collect(),
        )
    }
}

/// The classes of a slot's bar at a position, or at the label just above it, if the slot is live there.
fn shape(slot: &SlotCost, position: u32, is_label: bool) -> Option<String> {
    let after = slot.lifetime.partition_point(|&(start, _)| start <= position);
    let &(start, end) = slot.lifetime[..after].last().filter(|&&(_, end)| position <= end)?;
    let access = slot
        .accesses
        .binary_search_by_key(&position, |access| access.site.position)
        .ok()
        .map(|at| slot.accesses[at].direction);
    let is_store = access == Some(spillscope_core::engine::report::Direction::Store);
    match access {
        _ if is_label => (start < position || !is_store).then(|| "live".to_owned()),
        None => Some("live".to_owned()),
        Some(_) if is_store => Some(format!("live store{}", if start == position { " first" } else { "" })),
        Some(_) => Some(format!("live reload{}", if end == position { " last" } else { "" })),
    }
}
