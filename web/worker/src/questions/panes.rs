//! The lines of the panes that are in sight, and why the selected one is there.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use spillscope_core::engine::{FrameIndex, InstructionId, Origin};
use spillscope_core::teach::drawings::shorten;
use spillscope_core::view::fold::PaneLine;
use spillscope_core::view::text::Detail;
use spillscope_core::view::{CellStyle, PaneCell, PaneRow, RowChange, ScrollMarks, Side, View, counted};

use super::values::{self, LifeGutter, ValueOperand};
use super::{Question, program_source, reports, variables};
use crate::Model;

const MOST_BADGES: usize = 4;
/// A row that more decisions touched shows the first of them.
const MOST_SENTENCES: usize = 6;
/// A longer instruction is not sent along with its cell, and is shown only in part.
const LONGEST_EXACT: usize = 20_000;
/// The marks of further slots share one colour.
const MOST_COLOURED: usize = 300;

/// A part of a long list. One that reaches past the end is moved back.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub first: usize,
    pub length: usize,
}

/// The items of a [`Span`].
#[derive(Serialize, Deserialize)]
pub struct Excerpt<T> {
    /// Of the whole list.
    pub count: usize,
    pub first: usize,
    pub items: Vec<T>,
}

#[derive(Serialize, Deserialize)]
pub struct AskLines(pub Span);

#[derive(Serialize, Deserialize)]
pub struct Lines {
    pub excerpt: Excerpt<Line>,
    /// The length in characters of the longest cell among them.
    pub longest: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub rows: Range<usize>,
    pub is_label: bool,
    pub source_line: Option<u32>,
    pub content: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Fold(String),
    Cells(Vec<Cell>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub side: Side,
    /// `absent`, `kept`, `rewritten`, `removed` or `inserted`.
    pub change: String,
    pub instruction: Option<InstructionId>,
    pub slot: Option<FrameIndex>,
    /// In its file.
    pub line: Option<u32>,
    pub badges: Vec<FrameIndex>,
    pub text: Option<PaneCell>,
    pub values: Vec<ValueOperand>,
    /// What copying it gives, unless that is very long.
    pub exact: Option<String>,
    pub gutters: Vec<Gutter>,
}

/// What stands at the right end of a row.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Gutter {
    Note {
        class: String,
        text: String,
    },
    /// A column for each slot: the slot and the classes of its bar, where it is live.
    Lifetimes(Vec<Option<(FrameIndex, String)>>),
    Life(LifeGutter),
}

impl Span {
    pub(crate) fn of<T>(self, count: usize, item: impl FnMut(usize) -> T) -> Excerpt<T> {
        let first = self.first.min(count.saturating_sub(self.length));
        Excerpt { count, first, items: (first..count.min(first + self.length)).map(item).collect() }
    }
}

impl<T> Excerpt<T> {
    pub fn positions(&self) -> Range<usize> {
        self.first..self.first + self.items.len()
    }

    pub fn get(&self, position: usize) -> Option<&T> {
        self.items.get(position.checked_sub(self.first)?)
    }
}

impl Question for AskLines {
    type Answer = Lines;

    fn answer(&self, model: &Model) -> Option<Lines> {
        let (view, lines) = (model.view()?, model.lines()?);
        let detail = if model.settings.exact.get() { Detail::Exact } else { Detail::Compact };
        let assembly = if model.lab.prefers_assembly() {
            !model.settings.shows_mir.get()
        } else {
            model.settings.assembly.get()
        };
        let (style, lines) = (CellStyle { detail, assembly }, lines.all());
        let excerpt = self.0.of(lines.len(), |position| Line::new(model, &view, &lines[position], style));
        Some(Lines { longest: view.longest(&lines[excerpt.positions()], style), excerpt })
    }
}

impl Line {
    fn new(model: &Model, view: &View, line: &PaneLine, style: CellStyle) -> Self {
        let (rows, is_lone) = (line.rows(), view.shown.is_lone());
        let &PaneLine::Row(index) = line else {
            let label =
                if is_lone { counted(rows.len(), "line") } else { format!("{} unchanged", rows.len()) };
            return Self { rows, is_label: false, source_line: None, content: Content::Fold(label) };
        };
        let (row, sides) = (&view.rows[index], &[Side::Before, Side::After][usize::from(is_lone)..]);
        let cells = sides.iter().map(|&side| Cell::new(model, view, index, side, style)).collect();
        Self {
            rows,
            is_label: row.is_label(),
            source_line: source_line(model, row),
            content: Content::Cells(cells),
        }
    }
}

impl Cell {
    fn new(model: &Model, view: &View, index: usize, side: Side, style: CellStyle) -> Self {
        let row = &view.rows[index];
        let instruction = row.instruction(side);
        let change = match (row.change, side) {
            _ if row.on(side).is_none() => "absent",
            (RowChange::Kept, _) => "kept",
            (RowChange::Rewritten, _) => "rewritten",
            (RowChange::Replaced, Side::Before) => "removed",
            (RowChange::Replaced, Side::After) => "inserted",
        };
        // Findings cite these lines. A program's rows have its own, and a lowering's After is in no file.
        let is_from_file = (side == Side::Before || !matches!(view.shown.origin, Origin::Lowered(_)))
            && !model.settings.is_program.get();
        let is_long = view.text(row, side).is_some_and(|text| text.len() > LONGEST_EXACT);
        let mut text = view.cell(index, side, style);
        let values = match (&mut text, instruction) {
            (Some(PaneCell::Instruction { code, .. }), Some(id)) => {
                values::split_operands(model, view, (side, id), code)
            }
            _ => Vec::new(),
        };
        let mut gutters = if side == Side::After { gutters(model, view, row) } else { Vec::new() };
        gutters.extend(values::life_gutter(model, view, index, side).map(Gutter::Life));
        Self {
            side,
            change: change.to_owned(),
            instruction,
            slot: if row.on(side).is_some() || row.continues { row.slots.first().copied() } else { None },
            line: instruction
                .map(|id| view.function(side).line_of(id))
                .filter(|&line| line > 0 && is_from_file),
            badges: if instruction.is_some() {
                row.slots.iter().take(MOST_BADGES).copied().collect()
            } else {
                Vec::new()
            },
            text,
            values,
            exact: (!is_long).then(|| view.copy(index..=index, side)),
            gutters,
        }
    }
}

/// The line of the source text that a row is for.
pub(crate) fn source_line(model: &Model, row: &PaneRow) -> Option<u32> {
    model.lab.line_of(row).or_else(|| program_source::line_of(model, row))
}

fn gutters(model: &Model, view: &View, row: &PaneRow) -> Vec<Gutter> {
    let all = [
        variables::name_note(model, row),
        reports::source_note(model, view, row),
        reports::lifetimes(model, row),
        program_note(model, row),
    ];
    all.into_iter().flatten().collect()
}

/// The variables of a row's slot, and its line in the program.
fn program_note(model: &Model, row: &PaneRow) -> Option<Gutter> {
    let line = model.lab.line_of(row)?;
    let names = model.lab.with_allocated(|allocated| {
        let slot = allocated.slots.get(usize::try_from(row.slots.first()?.0).ok()?)?;
        Some(shorten(&slot.values.join(" "), 8))
    })?;
    Some(Gutter::Note {
        class: "from-line".to_owned(),
        text: format!("{} :{line}", names.unwrap_or_default()),
    })
}

/// The marks beside the scrollbar.
#[derive(Serialize, Deserialize)]
pub struct AskStrip;

impl Question for AskStrip {
    type Answer = ScrollMarks;

    fn answer(&self, model: &Model) -> Option<ScrollMarks> {
        let mut marks = model.view()?.scroll_marks(&*model.lines()?);
        if marks.runs.len() > MOST_COLOURED {
            let mut rest: Vec<_> = marks.runs.drain(MOST_COLOURED..).flat_map(|(_, runs)| runs).collect();
            rest.sort_by_key(|run| (run.start, run.end));
            rest.dedup();
            marks.runs.insert(0, (None, rest));
        }
        Some(marks)
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskSelection;

#[derive(Default, Serialize, Deserialize)]
pub struct Selection {
    pub slot: Option<FrameIndex>,
    /// Only of a program in the teaching language. Of compiled code, one line may fill the panes.
    pub source_line: Option<u32>,
    /// Why the row is there or, without an instruction, the function in one sentence.
    pub sentences: Vec<String>,
    /// The instruction's text.
    pub exact: Option<String>,
}

impl Question for AskSelection {
    type Answer = Selection;

    fn answer(&self, model: &Model) -> Option<Selection> {
        let view = model.view()?;
        let Some(row) = model.selected_row().filter(|row| !row.is_label()) else {
            let hint = "Select an instruction to see why it is there.".to_owned();
            return Some(Selection { sentences: vec![view.summary(), hint], ..Selection::default() });
        };
        let slot = row.slots.first().copied();
        let mut sentences = view.reasons(&row);
        if sentences.is_empty() {
            sentences.push(view.describe_untouched(&row));
        }
        for placement in slot.map(|slot| view.placement_reasons(slot)).unwrap_or_default() {
            if !sentences.contains(&placement) {
                sentences.push(placement);
            }
        }
        sentences.truncate(MOST_SENTENCES);
        let exact = view.text(&row, Side::After).or(view.text(&row, Side::Before));
        let exact = exact.map(|text| shorten(text, LONGEST_EXACT));
        Some(Selection { slot, source_line: model.lab.line_of(&row), sentences, exact })
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskLowering;

#[derive(Serialize, Deserialize)]
pub struct Lowering {
    pub decisions: usize,
    /// The latest decision, where no selected row stands for it.
    pub latest: Option<String>,
}

impl Question for AskLowering {
    type Answer = Lowering;

    fn answer(&self, model: &Model) -> Option<Lowering> {
        let shown = model.shown().filter(|shown| !shown.is_lone() && !shown.trace.decisions.is_empty())?;
        let decisions = &shown.trace.decisions;
        let step = if model.settings.selected.get().is_none() { model.settings.step.get() } else { None };
        let latest = match step {
            None => None,
            Some(0) => Some("Nothing is lowered yet.".to_owned()),
            Some(step) => decisions.get(step - 1).map(|decision| format!("Step {step}. {}", decision.reason)),
        };
        Some(Lowering { decisions: decisions.len(), latest })
    }
}
