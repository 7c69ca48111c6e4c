//! Finding a row, and opening the folds over it.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::{BlockId, Change, FrameIndex, InstructionId};
use spillscope_core::view::View;
use spillscope_core::view::fold::{PaneLine, PaneLines, with_context};

use super::{Question, panes, program_source, values, variables};
use crate::Model;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum AskRow {
    /// Of either pane.
    Instruction(InstructionId),
    /// The instruction that is this far through the report, from 0 to 1.
    Share(f64),
    Block(BlockId),
    /// One for a line of the source.
    SourceLine(u32),
    /// One for the next or previous line of a source file that has code.
    NextSourceLine {
        forward: bool,
    },
    /// The selected one, or else the first of interest.
    Selection,
    /// The one that the latest step of the lowering is about.
    Step,
    /// The selected one if it has the pinned slot, or else that slot's first access.
    Pinned,
    /// The next or previous row of the chosen value, else access to the pinned slot, else to any.
    Access {
        forward: bool,
    },
    /// So many lines below the selected one, which may be a fold.
    Line(i32),
    /// The line that is this far down, or the nearest row that has the slot.
    Strip(f64, Option<FrameIndex>),
}

#[derive(Serialize, Deserialize)]
pub struct Found {
    pub row: usize,
    /// Of its line, among `count`.
    pub position: usize,
    pub count: usize,
}

impl AskRow {
    /// Whether two in a row go further than one.
    pub fn is_relative(self) -> bool {
        matches!(self, Self::Access { .. } | Self::Line(_) | Self::Pinned | Self::Selection)
    }

    fn find(self, model: &Model, view: &View, lines: &PaneLines) -> Option<usize> {
        let (rows, pinned) = (&view.rows, model.settings.pinned.get());
        let selected = model.settings.selected.get().filter(|&row| row < rows.len());
        match self {
            Self::Instruction(id) => rows.of(id),
            Self::Share(share) => {
                let instructions = &model.report()?.instructions;
                rows.of(*instructions.get((share * instructions.len() as f64) as usize)?)
            }
            Self::Block(block) => rows.of_block(block),
            Self::NextSourceLine { forward } => {
                rows.of(program_source::instruction_for(model, program_source::next_line(model, forward)?)?)
            }
            Self::SourceLine(line) if !model.settings.is_program.get() => {
                rows.of(program_source::instruction_for(model, line)?)
            }
            Self::SourceLine(line) => {
                rows.iter().position(|row| panes::source_line(model, row) == Some(line))
            }
            Self::Selection if model.settings.is_program.get() => selected.or(Some(0)),
            Self::Selection => selected
                .or_else(|| values::chosen_rows(model, view).first().copied())
                .or_else(|| rows.of(variables::opening_instruction(model)?))
                .or_else(|| view.first_of_interest()),
            Self::Step => {
                let latest = view.trace().decisions.last()?;
                rows.of(latest
                    .cause
                    .instruction
                    .or_else(|| latest.changes.iter().find_map(Change::instruction))?)
            }
            Self::Pinned => {
                let slot = pinned?;
                selected
                    .filter(|&row| rows[row].slots.contains(&slot))
                    .or_else(|| rows.walk(None, pinned, true))
            }
            Self::Access { forward } => next_among(&values::chosen_rows(model, view), selected, forward)
                .or_else(|| rows.walk(selected, pinned, forward)),
            Self::Line(distance) => {
                let position = lines.position(selected.unwrap_or(0)).saturating_add_signed(distance as isize);
                Some(lines.all().get(position).or(lines.all().last())?.rows().start)
            }
            Self::Strip(share, slot) => {
                let row = lines.all().get((share * lines.all().len() as f64) as usize)?.rows().start;
                let marked = (0..rows.len())
                    .filter(|&other| slot.is_some_and(|slot| rows[other].slots.contains(&slot)));
                Some(marked.min_by_key(|other| other.abs_diff(row)).unwrap_or(row))
            }
        }
    }
}

/// Of some rows in order, the one after or before `from`, going round at the ends.
fn next_among(rows: &[usize], from: Option<usize>, forward: bool) -> Option<usize> {
    let next = if forward {
        rows.iter().find(|&&row| Some(row) > from).or(rows.first())
    } else {
        rows.iter().rfind(|&&row| Some(row) < from).or(rows.last())
    };
    next.copied()
}

impl Question for AskRow {
    type Answer = Found;

    fn answer(&self, model: &Model) -> Option<Found> {
        let lines = model.lines()?;
        let row = self.find(model, &*model.view()?, &lines)?;
        if lines.hides(row) && !matches!(self, Self::Line(_) | Self::Strip(..)) {
            model.unfold(with_context(row));
        }
        let lines = model.lines()?;
        Some(Found { row, position: lines.position(row), count: lines.all().len() })
    }
}

/// Opens the fold that the selected row is in. There is no answer if it is in none.
#[derive(Serialize, Deserialize)]
pub struct AskUnfold;

impl Question for AskUnfold {
    type Answer = ();

    fn answer(&self, model: &Model) -> Option<()> {
        let lines = model.lines()?;
        let PaneLine::Fold(rows) =
            lines.all().get(lines.position(model.settings.selected.get().unwrap_or(0)))?
        else {
            return None;
        };
        model.unfold(rows.clone());
        Some(())
    }
}
