//! The control-flow graph, with its loops and where the spills are paid for.

use reactive_graph::graph::untrack;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::BlockId;
use spillscope_core::engine::report::{BlockCost, counted, rounded};

use super::Question;
use crate::Model;

/// Of a larger graph, this many blocks around the costliest are drawn.
const MOST_BLOCKS: usize = 600;

#[derive(Serialize, Deserialize)]
pub struct AskFlow;

#[derive(Serialize, Deserialize)]
pub struct Flow {
    pub caption: String,
    /// In the order of the listing.
    pub blocks: Vec<Block>,
    /// The position of the selected block, or else of the costliest.
    pub entry: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Block {
    pub id: BlockId,
    pub loop_depth: u32,
    /// The same for the blocks of one loop.
    pub loop_header: Option<u32>,
    /// Their positions.
    pub successors: Vec<usize>,
    /// In per cent.
    pub heat: u32,
    /// Its name, its frequency and its spill code.
    pub labels: [String; 3],
    pub title: String,
}

impl Question for AskFlow {
    type Answer = Flow;

    fn answer(&self, model: &Model) -> Option<Flow> {
        let report = model.report()?;
        let blocks = &report.blocks;
        let hottest =
            (0..blocks.len()).rev().max_by(|&a, &b| warmth(&blocks[a]).total_cmp(&warmth(&blocks[b])))?;
        let start = hottest.saturating_sub(MOST_BLOCKS / 2).min(blocks.len().saturating_sub(MOST_BLOCKS));
        let drawn = start..blocks.len().min(start + MOST_BLOCKS);
        let loops = (0..).zip(blocks).filter(|(at, block)| block.loop_header == Some(*at)).count();
        let part = if drawn.len() < blocks.len() {
            format!(", of which the {MOST_BLOCKS} around the costliest are drawn")
        } else {
            String::new()
        };
        let heat = match report.summary.cost.value() {
            Some(_) => "The warmer a block, the more stores and reloads a call executes there.",
            None => "Their stores and reloads are unknown.",
        };
        let selected = untrack(|| model.selected_row()).filter(|row| row.is_label());
        let selected = selected.and_then(|row| drawn.clone().find(|&at| blocks[at].id == row.block));
        let block = |at: usize| {
            let successors =
                blocks[at].successors.iter().map(|&to| to as usize).filter(|to| drawn.contains(to));
            Block::new(&blocks[at], at, warmth(&blocks[hottest]), successors.map(|to| to - start).collect())
        };
        Some(Flow {
            caption: format!("{}{part}; {}. {heat}", counted(blocks.len(), "block"), counted(loops, "loop")),
            blocks: drawn.clone().map(block).collect(),
            entry: selected.unwrap_or(hottest) - start,
        })
    }
}

/// A block whose cost is unknown is drawn without colour.
fn warmth(block: &BlockCost) -> f64 {
    block.cost.value().unwrap_or(0.0)
}

impl Block {
    fn new(block: &BlockCost, at: usize, hottest: f64, successors: Vec<usize>) -> Self {
        let frequency = rounded(block.frequency);
        let header = if block.loop_header == Some(at as u32) { " ↻" } else { "" };
        let (spills, counts) = match block.store_instructions.value().zip(block.reload_instructions.value()) {
            None => ("?".to_owned(), "its stores and reloads are unknown".to_owned()),
            Some((stores, reloads)) => (
                if stores + reloads > 0 { format!("{stores} st · {reloads} re") } else { String::new() },
                format!(
                    "{}, {}",
                    counted(stores as usize, "store instruction"),
                    counted(reloads as usize, "reload instruction")
                ),
            ),
        };
        Self {
            id: block.id,
            loop_depth: block.loop_depth,
            loop_header: block.loop_header,
            successors,
            heat: if warmth(block) > 0.0 { 8 + (52.0 * (warmth(block) / hottest).sqrt()) as u32 } else { 0 },
            labels: [format!("bb.{}{header}", block.id.0), format!("×{frequency}"), spills],
            title: format!("Runs {frequency} times a call: {counts}"),
        }
    }
}
