//! Linear scan: a bar for each interval, the sweep line, and the active list.
//!
//! Statement `i` reads at position `2i` and writes at `2i + 1`.

use std::ops::Range;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use super::{RegisterLabel, RoundState, ValueStatus};
use crate::mir::FrameIndex;
use crate::regalloc::steps::StepEvent;
use crate::regalloc::{Interval, VariableId};

/// The most statements that are shown at once.
const STATEMENTS: usize = 28;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IntervalPicture {
    /// The positions that are shown, and the source line of each statement among them.
    pub positions: Range<usize>,
    pub lines: Vec<u32>,
    /// The intervals were given as numbers, so those are points and not lines.
    pub is_bare: bool,
    pub rows: Vec<IntervalRow>,
    pub sweep: Option<usize>,
    /// Each register with its interval's value and last line, in order of their ends; then the free ones.
    pub active: Vec<(RegisterLabel, Option<(ArcStr, u32)>)>,
}

/// A value of the source. The temporaries of a spilled one share its row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IntervalRow {
    pub name: ArcStr,
    /// Once it is spilled.
    pub slot: Option<FrameIndex>,
    pub spilled_earlier: bool,
    pub bars: Vec<IntervalBar>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IntervalBar {
    pub positions: Range<usize>,
    pub status: ValueStatus,
    pub is_subject: bool,
}

pub(super) fn picture(state: &RoundState) -> IntervalPicture {
    let (code, sweep) = (&state.round.code, sweep(state));
    let count = code.statements.len().min(STATEMENTS);
    let first = (sweep.unwrap_or(0) / 2).saturating_sub(STATEMENTS / 3).min(code.statements.len() - count);
    let positions = 2 * first..2 * (first + count);
    let is_shown = |interval: &Interval| interval.start < positions.end && interval.end >= positions.start;
    let mut intervals: Vec<Interval> = state.round.intervals.iter().copied().filter(is_shown).collect();
    let owner = |interval: &Interval| code.variable(interval.value).carries.unwrap_or(interval.value);
    intervals.sort_by_key(owner);
    let rows = intervals.chunk_by(|one, next| owner(one) == owner(next));
    IntervalPicture {
        rows: rows.map(|own| row(state, owner(&own[0]), own)).collect(),
        positions,
        lines: code.statements[first..first + count].iter().map(|statement| statement.line).collect(),
        is_bare: state.allocated.is_bare,
        sweep,
        active: sweep.map_or(Vec::new(), |sweep| active(state, sweep)),
    }
}

fn row(state: &RoundState, value: VariableId, intervals: &[Interval]) -> IntervalRow {
    let is_spilled = *state.status(value) == ValueStatus::Spilled;
    let spilled_earlier = !is_spilled && intervals.iter().all(|interval| interval.value != value);
    let slot = if is_spilled || spilled_earlier { state.slot(value) } else { None };
    let bar = |interval: &Interval| IntervalBar {
        positions: interval.start..interval.end + 1,
        status: state.status(interval.value).clone(),
        is_subject: state.subject == Some(interval.value),
    };
    IntervalRow { name: state.name(value), slot, spilled_earlier, bars: intervals.iter().map(bar).collect() }
}

/// The start of the interval that the step is about.
fn sweep(state: &RoundState) -> Option<usize> {
    let value = match &state.step.event {
        StepEvent::Assign { value, .. } => value,
        StepEvent::Victim(choice) => choice.needed_by.as_ref()?,
        _ => return state.step.statement.map(|index| 2 * index + 1),
    };
    state.round.intervals.iter().find(|interval| interval.value == value.id).map(|interval| interval.start)
}

fn active(state: &RoundState, sweep: usize) -> Vec<(RegisterLabel, Option<(ArcStr, u32)>)> {
    let covers = |interval: &&Interval| (interval.start..=interval.end).contains(&sweep);
    let mut covering: Vec<&Interval> = state.round.intervals.iter().filter(covers).collect();
    covering.sort_by_key(|interval| interval.end);
    let mut active = Vec::new();
    for interval in covering {
        if let ValueStatus::In(register) = state.status(interval.value) {
            let line = state.round.code.statements[interval.end / 2].line;
            active.push((register.clone(), Some((state.name(interval.value), line))));
        }
    }
    for register in state.allocated.offers.registers().map(|register| state.label(register)) {
        if active.iter().all(|(held, _)| *held != register) {
            active.push((register, None));
        }
    }
    active
}
