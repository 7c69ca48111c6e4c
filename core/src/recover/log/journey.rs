//! Follows each slot from the pass that creates it, through colouring, to its lanes or offset.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::lanes::{self, SlotLane};
use super::pass_name::PassRole;
use super::{Effect, History, PassRun};
use crate::mir::{FrameIndex, ObjectKind};
use crate::recover::renumbering::Renumbering;
use crate::trace::{Change, Place, Trace};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Journey {
    /// In pipeline order; never empty.
    pub stages: Vec<Stage>,
    /// The pass from which on it is no stack object, or is not followed.
    #[serde(skip)]
    leaves_frame: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Stage {
    /// An index into the function's passes.
    pub pass: usize,
    /// The slot's number after this pass.
    pub slot: FrameIndex,
    /// What the pass did with it.
    pub event: String,
}

/// What a pass did: its dumps aligned, and the slots' new numbers if those can be told.
pub(crate) type PassStep = (Trace, Option<Renumbering>);

impl Journey {
    /// Whether this is the journey of the slot that has the number `slot` after `pass`.
    pub fn is_at(&self, pass: usize, slot: FrameIndex) -> bool {
        let stage = self.stages.iter().take_while(|stage| stage.pass <= pass).last();
        stage.is_some_and(|stage| stage.slot == slot && (self.is_object_after(pass) || stage.pass == pass))
    }

    pub(crate) fn is_object_after(&self, pass: usize) -> bool {
        self.leaves_frame.is_none_or(|left| pass < left)
    }

    fn slot(&self) -> FrameIndex {
        self.stages[self.stages.len() - 1].slot
    }

    fn leave(&mut self, pass: usize, event: String) {
        self.stages.push(Stage { pass, slot: self.slot(), event });
        self.leaves_frame = Some(pass);
    }
}

impl History {
    /// A pass for which `step` gives nothing cannot be read, and is passed over.
    pub fn journeys(&self, step: impl Fn(&PassRun) -> Option<PassStep>) -> Vec<Journey> {
        let passes = self.passes();
        let mut journeys: Vec<Journey> = Vec::new();
        // The journeys that go on in lanes.
        let mut in_lanes: Vec<(usize, Vec<SlotLane>)> = Vec::new();
        for (pass, run) in passes.iter().enumerate().filter(|(_, run)| run.effect != Effect::None) {
            let moved = self.follow_lanes(run, &mut in_lanes);
            let may_hide_colouring = !run.is_alone && self.dumps[run.dumps.0].pass.awaits_colouring();
            let concerns_slots =
                run.effect.concerns_slots() || run.role == PassRole::Colouring || may_hide_colouring;
            if !concerns_slots && moved.is_empty() {
                continue;
            }
            let Some((trace, renumbering)) = step(run) else { continue };
            let after = &self.dumps[run.dumps.1];
            let slots_by_line = if moved.is_empty() { FxHashMap::default() } else { slots_by_line(&trace) };
            for (journey, lanes) in moved.into_iter().map(|at| &in_lanes[at]) {
                let journey = &mut journeys[*journey];
                let slot =
                    slots_by_line.get(&(after.line + lanes[0].line)).copied().unwrap_or(journey.slot());
                journey.stages.push(Stage { pass, slot, event: lanes::describe(lanes) });
            }

            start(&mut journeys, pass, &trace, false);
            let (offsets, lanes) = (offsets(&trace), lanes::placed(&trace, after));
            let is_lost = renumbering.is_none() && (may_hide_colouring || run.role == PassRole::Colouring);
            let renumbering = renumbering.unwrap_or_default();
            for (at, journey) in
                journeys.iter_mut().enumerate().filter(|(_, each)| each.leaves_frame.is_none())
            {
                let old = journey.slot();
                let slot = renumbering.of(old);
                if is_lost {
                    journey.leave(
                        pass,
                        "not followed: the log does not show how slots were renumbered".to_owned(),
                    );
                } else if let Some(lanes) = lanes.get(&old) {
                    journey.leave(pass, lanes::describe(lanes));
                    in_lanes.push((at, lanes.clone()));
                } else if trace.after.frame().get(slot).is_none() || renumbering.reuses(old) {
                    journey.leave(pass, "removed".to_owned());
                } else if slot != old {
                    journey.stages.push(Stage { pass, slot, event: format!("becomes slot {}", slot.0) });
                } else if let Some(offset) = offsets.get(&slot) {
                    journey.stages.push(Stage { pass, slot, event: format!("offset {offset}") });
                }
            }
            let created = journeys.len();
            start(&mut journeys, pass, &trace, true);
            for journey in &mut journeys[created..] {
                let slot = journey.slot();
                let placed = offsets.get(&slot).map(|offset| format!("offset {offset}"));
                journey.stages.extend(placed.map(|event| Stage { pass, slot, event }));
            }
        }
        journeys
    }

    /// Gives the places in `in_lanes` of those whose register the pass changed.
    fn follow_lanes(&self, run: &PassRun, in_lanes: &mut [(usize, Vec<SlotLane>)]) -> Vec<usize> {
        let moves = lanes::Moves::across(&self.dumps[run.dumps.0], &self.dumps[run.dumps.1], in_lanes);
        let mut moved = Vec::new();
        for (at, (_, lanes)) in in_lanes.iter_mut().enumerate() {
            if moves.follow(lanes) {
                moved.push(at);
            }
        }
        moved
    }
}

/// Starts a journey for each spill slot that has none, on one side of a pass.
fn start(journeys: &mut Vec<Journey>, pass: usize, trace: &Trace, is_after: bool) {
    let travelling = journeys.iter().filter(|journey| journey.leaves_frame.is_none());
    let followed: FxHashSet<FrameIndex> = travelling.map(Journey::slot).collect();
    let function = if is_after { &trace.after } else { &trace.before };
    for object in function.frame().objects() {
        if object.kind == ObjectKind::SpillSlot && !followed.contains(&object.index) {
            let is_new = trace.before.frame().get(object.index).is_none();
            let event =
                format!("{} with {} bytes", if is_new { "created" } else { "already there" }, object.size);
            // Its old number is one of the pass before.
            let pass = if is_after { pass } else { pass.saturating_sub(1) };
            journeys.push(Journey {
                stages: vec![Stage { pass, slot: object.index, event }],
                leaves_frame: None,
            });
        }
    }
}

fn offsets(trace: &Trace) -> FxHashMap<FrameIndex, i64> {
    let offset = |(_, change): (_, &Change)| match change {
        Change::Placed { frame_index, place: Place::Memory { offset } } => Some((*frame_index, *offset)),
        _ => None,
    };
    trace.changes().filter_map(offset).collect()
}

/// The slot that each line of the later dump uses.
fn slots_by_line(trace: &Trace) -> FxHashMap<u32, FrameIndex> {
    let mut slots = FxHashMap::default();
    for decision in &trace.decisions {
        let Some(slot) = decision.cause.frame_index else { continue };
        let ids = decision.changes.iter().filter_map(Change::instruction).chain(decision.cause.instruction);
        for id in ids.filter(|&id| trace.after.block_of(id).is_some()) {
            slots.insert(trace.after.line_of(id), slot);
        }
    }
    slots
}
