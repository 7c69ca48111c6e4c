//! What one cell of the panes holds, and the marks beside their scrollbar.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::fold::{Importance, PaneLine, PaneLines};
use super::text::{CodeRun, Detail, drawn, runs, spelled};
use super::{RowContent, Side, View};
use crate::engine::Origin;
use crate::mir::FrameIndex;

/// How the panes write instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellStyle {
    pub detail: Detail,
    /// Whether the After pane is in the target's assembly language, where it has one.
    pub assembly: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PaneCell {
    Label { name: String, attributes: String, loop_depth: u32 },
    Instruction { code: Vec<CodeRun>, is_bundled: bool },
}

/// The lines, in bands of equal height, and the bands in which each slot or no slot is notable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScrollMarks {
    pub lines: usize,
    pub bands: usize,
    pub runs: Vec<(Option<FrameIndex>, Vec<Range<usize>>)>,
}

impl View {
    pub fn cell(&self, index: usize, side: Side, style: CellStyle) -> Option<PaneCell> {
        let row = &self.rows[index];
        let text = self.text(row, side)?;
        let Some(RowContent::Instruction(id)) = row.on(side) else {
            let (name, attributes) = match text.find(" (") {
                Some(at) if style.detail == Detail::Compact => text.split_at(at),
                _ => (text, ""),
            };
            let (name, attributes) = (name.to_owned(), attributes.trim().to_owned());
            return Some(PaneCell::Label { name, attributes, loop_depth: self.loop_depth(row.block) });
        };
        let function = self.function(side);
        let assembly = match self.shown.config.target {
            Some(target) if style.assembly && side == Side::After => target.assembly(function, &function[id]),
            _ => None,
        };
        let code = match assembly {
            Some(assembly) => runs(&assembly, Detail::Exact),
            None if let Origin::Assembly(..) = self.shown.origin => runs(text, Detail::Exact),
            None => runs(text, self.detail(row, style.detail)),
        };
        Some(PaneCell::Instruction { code, is_bundled: function.is_bundled(id) })
    }

    /// The length in characters of the longest cell in `lines`.
    pub fn longest(&self, lines: &[PaneLine], style: CellStyle) -> usize {
        let mut longest = 0;
        for line in lines {
            let PaneLine::Row(index) = line else { continue };
            let row = &self.rows[*index];
            for text in [Side::Before, Side::After].into_iter().filter_map(|side| self.text(row, side)) {
                // No spelling is longer than the text.
                if text.len() > longest {
                    longest = longest.max(spelled(drawn(text), self.detail(row, style.detail)).len());
                }
            }
        }
        longest
    }

    pub fn scroll_marks(&self, lines: &PaneLines) -> ScrollMarks {
        const BANDS: usize = 300;
        let lines = lines.all();
        let bands = BANDS.min(lines.len());
        let mut runs: BTreeMap<Option<FrameIndex>, Vec<Range<usize>>> = BTreeMap::new();
        for (position, line) in lines.iter().enumerate() {
            let PaneLine::Row(index) = line else { continue };
            let row = &self.rows[*index];
            if row.importance() == Importance::Notable {
                let band = position * bands / lines.len();
                let runs = runs.entry(row.slots.first().copied()).or_default();
                match runs.last_mut() {
                    Some(run) if run.end >= band => run.end = band + 1,
                    _ => runs.push(band..band + 1),
                }
            }
        }
        ScrollMarks { lines: lines.len(), bands, runs: runs.into_iter().collect() }
    }
}
