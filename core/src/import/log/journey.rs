//! Follows each slot from the pass that creates it, through colouring, to its lanes or offset.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::timeline::Role;
use super::{Effect, PassRun};
use crate::mir::{FrameIndex, ObjectKind};
use crate::trace::{Change, Place, Trace};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Journey {
    /// In pipeline order; never empty.
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Stage {
    /// An index into the function's passes.
    pub pass: usize,
    /// The slot's number from this pass on.
    pub slot: FrameIndex,
    /// What the pass did with it.
    pub event: String,
}

impl Journey {
    /// `trace` aligns the dumps around a pass. A pass that cannot be read is passed over.
    pub(crate) fn of_every_slot(passes: &[PassRun], trace: impl Fn(usize) -> Option<Trace>) -> Vec<Self> {
        let mut journeys: Vec<Self> = Vec::new();
        // By slot number, the journeys that have not ended.
        let mut travelling: FxHashMap<FrameIndex, Vec<usize>> = FxHashMap::default();
        for (pass, run) in passes.iter().enumerate() {
            // Colouring may renumber slots without saving any.
            let renumbers = Role::of(&run.title) == Role::Colouring && run.effect != Effect::None;
            let Some(trace) = (run.effect.concerns_slots() || renumbers).then(|| trace(pass)).flatten()
            else {
                continue;
            };
            let mut start = |slot, event, travelling: &mut FxHashMap<_, Vec<_>>| {
                travelling.entry(slot).or_default().push(journeys.len());
                journeys.push(Self { stages: vec![Stage { pass, slot, event }] });
            };
            for (frame, verb) in
                [(trace.before.frame(), "already there with"), (trace.after.frame(), "created with")]
            {
                let is_new = |index| verb != "created with" || trace.before.frame().get(index).is_none();
                for object in frame
                    .objects()
                    .filter(|object| object.kind == ObjectKind::SpillSlot && is_new(object.index))
                {
                    if !travelling.contains_key(&object.index) {
                        start(object.index, format!("{verb} {} bytes", object.size), &mut travelling);
                    }
                }
            }
            let mut next: FxHashMap<FrameIndex, Vec<usize>> = FxHashMap::default();
            let (renamed, homes) = (renamed(&trace), homes(&trace));
            for (old, followed) in travelling {
                let slot = renamed.get(&old).copied().unwrap_or(old);
                let event = match homes.get(&old) {
                    Some(home) => Some(home.clone()),
                    None if slot != old => Some(format!("becomes slot {}", slot.0)),
                    None => (trace.before.frame().get(old).is_some()
                        && trace.after.frame().get(old).is_none())
                    .then(|| "removed".to_owned()),
                };
                for &journey in &followed {
                    journeys[journey].stages.extend(event.clone().map(|event| Stage { pass, slot, event }));
                }
                next.entry(slot).or_default().extend(followed);
            }
            travelling = next;
        }
        journeys
    }

    /// Whether this is the journey of the slot that has the number `slot` on either side of `pass`.
    pub fn is_at(&self, pass: usize, slot: FrameIndex) -> bool {
        let number = |until: usize| {
            self.stages.iter().take_while(|stage| stage.pass < until).last().map(|stage| stage.slot)
        };
        number(pass + 1) == Some(slot) || number(pass) == Some(slot)
    }
}

/// The new number of each slot whose instructions now name another.
fn renamed(trace: &Trace) -> FxHashMap<FrameIndex, FrameIndex> {
    let renaming = |(_, change): (_, &Change)| match change {
        Change::Rewritten { id, instruction } => {
            trace.before[*id].frame_index().zip(instruction.frame_index())
        }
        _ => None,
    };
    trace.changes().filter_map(renaming).collect()
}

fn homes(trace: &Trace) -> FxHashMap<FrameIndex, String> {
    let mut lanes: FxHashMap<FrameIndex, Vec<(&str, u32)>> = FxHashMap::default();
    let mut homes = FxHashMap::default();
    for (_, change) in trace.changes() {
        match change {
            Change::Placed { frame_index, place: Place::Lane { register, lane, .. } } => {
                lanes.entry(*frame_index).or_default().push((register, *lane))
            }
            Change::Placed { frame_index, place: Place::Memory { offset } } => {
                drop(homes.insert(*frame_index, format!("offset {offset}")))
            }
            _ => {}
        }
    }
    let describe = |run: &[(&str, u32)]| match run {
        [(register, first), .., (_, last)] => format!("lanes {first}–{last} of {register}"),
        _ => run.iter().map(|(register, lane)| format!("lane {lane} of {register}")).collect(),
    };
    for (slot, lanes) in lanes {
        let runs: Vec<String> = lanes.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1).map(describe).collect();
        homes.insert(slot, runs.join(", "));
    }
    homes
}
