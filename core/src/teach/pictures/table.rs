//! Farthest next use: the register table, beside what each register held over the last statements.

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use super::{RegisterLabel, RoundState};
use crate::mir::FrameIndex;
use crate::regalloc::OfferedRegister;
use crate::regalloc::steps::{AllocatorStep, NamedValue, Resident, StepEvent};

/// The most statements that the history has.
pub const COLUMNS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TablePicture {
    pub rows: Vec<RegisterRow>,
    /// The last statements: each one's line, and its stores and reloads.
    pub columns: Vec<(u32, Vec<SlotTransfer>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegisterRow {
    pub register: RegisterLabel,
    pub holds: Option<HeldValue>,
    /// Each stay of a value, or of none, and how many columns it lasts.
    pub history: Vec<(Option<ArcStr>, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldValue {
    pub name: ArcStr,
    /// In words.
    pub next_use: String,
    pub is_dirty: bool,
    pub is_subject: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlotTransfer {
    pub name: ArcStr,
    pub slot: Option<FrameIndex>,
    pub is_store: bool,
}

pub(super) fn picture(state: &RoundState) -> TablePicture {
    // The step that finishes has no table, so the one before it stands in.
    let count = state.steps.iter().rposition(|step| step.table.is_some()).map_or(0, |last| last + 1);
    let steps = &state.steps[..count];
    let mut columns: Vec<&[AllocatorStep]> =
        steps.chunk_by(|one, next| one.statement == next.statement).rev().take(COLUMNS).collect();
    columns.reverse();
    let row = |register| {
        let held_in = |steps: &&[AllocatorStep]| Some(entry(steps.last()?, register)?.value);
        let held: Vec<_> = columns.iter().map(held_in).collect();
        let stays = held.chunk_by(|one, next| one == next);
        let history = stays.map(|stay| (stay[0].map(|value| state.name(value)), stay.len())).collect();
        let holds = steps.last().and_then(|step| held_value(state, step, register));
        RegisterRow { register: state.label(register), holds, history }
    };
    TablePicture {
        rows: state.allocated.offers.registers().map(row).collect(),
        columns: columns.iter().map(|steps| (steps[0].line.unwrap_or(0), transfers(state, steps))).collect(),
    }
}

fn entry(step: &AllocatorStep, register: OfferedRegister) -> Option<&Resident> {
    step.table.as_ref()?.entries.iter().find(|entry| entry.register == register)
}

fn held_value(state: &RoundState, step: &AllocatorStep, register: OfferedRegister) -> Option<HeldValue> {
    let &Resident { value, dirty, .. } = entry(step, register)?;
    let distance = state.round.distances.as_ref()?.at(step.statement?, step.table.as_ref()?.has_read, value);
    let next_use = distance.map_or("never".to_owned(), |distance| distance.to_string());
    let is_subject = state.subject == Some(value);
    Some(HeldValue { name: state.name(value), next_use, is_dirty: dirty, is_subject })
}

fn transfers(state: &RoundState, steps: &[AllocatorStep]) -> Vec<SlotTransfer> {
    let mut transfers = Vec::new();
    let mut add = |value: &NamedValue, is_store| {
        transfers.push(SlotTransfer { name: value.text.clone(), slot: state.slot(value.id), is_store })
    };
    for step in steps {
        match &step.event {
            StepEvent::Evict { value, stored: true, .. } | StepEvent::Clean { value } => add(value, true),
            StepEvent::Reload { value, constant: None, .. } => add(value, false),
            StepEvent::Reconcile { stores, reloads, .. } => {
                stores.iter().for_each(|value| add(value, true));
                reloads.iter().for_each(|value| add(value, false));
            }
            _ => {}
        }
    }
    transfers
}
