//! Follows a slot's lanes from dump to dump, as their register is allocated and moved.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::dump::Dump;
use crate::mir::{FrameIndex, Instruction};
use crate::recover::matching;
use crate::trace::{Change, Place, Trace};

/// One lane of a slot, known by an instruction that moves it.
#[derive(Clone)]
pub(super) struct SlotLane {
    /// Of the instruction, counted from the start of the latest dump, so that it holds for any that are alike.
    pub line: u32,
    opcode: String,
    /// Which of its operands the lane is in.
    operand: usize,
    register: String,
    lane: u32,
}

/// By the line of each lane move in one dump, its line and register in the next.
pub(super) struct Moves(FxHashMap<u32, (u32, String)>);

impl Moves {
    pub fn across(before: &Dump, after: &Dump, followed: &[(usize, Vec<SlotLane>)]) -> Self {
        let lanes = followed.iter().flat_map(|(_, lanes)| lanes);
        let kinds: FxHashMap<&str, usize> = lanes.map(|lane| (lane.opcode.as_str(), lane.operand)).collect();
        let mut moves = FxHashMap::default();
        for (opcode, operand) in kinds {
            let (old_keys, old) = listed(before, opcode, operand);
            let (new_keys, new) = listed(after, opcode, operand);
            let pairs = matching::common(&old_keys, &new_keys);
            moves.extend(pairs.into_iter().map(|(from, to)| (old[from].0, new[to].clone())));
        }
        Self(moves)
    }

    /// Brings `lanes` up to date, and says whether a register changed.
    pub fn follow(&self, lanes: &mut [SlotLane]) -> bool {
        let mut has_moved = false;
        for lane in lanes {
            if let Some((line, register)) = self.0.get(&lane.line) {
                has_moved |= lane.register != *register;
                (lane.line, lane.register) = (*line, register.clone());
            }
        }
        has_moved
    }
}

/// Of each instruction with `opcode`: a hash of the value and the lane, and its line and register.
fn listed(dump: &Dump, opcode: &str, operand: usize) -> (Vec<u64>, Vec<(u32, String)>) {
    let read = |(line, text): (u32, &str)| {
        let instruction = Instruction::new(text);
        let mut hasher = FxHasher::default();
        for (_, other) in instruction.operands().take(3).enumerate().filter(|&(at, _)| at != operand) {
            other.value.hash(&mut hasher);
        }
        Some((hasher.finish(), (line - dump.line, register(instruction.operand(operand)?.value).to_owned())))
    };
    dump.lines().filter(|(_, text)| text.contains(opcode)).filter_map(read).unzip()
}

/// An operand without its class.
fn register(operand: &str) -> &str {
    operand.split([':', '(']).next().unwrap_or(operand)
}

/// The lanes that an aligned pass gives to slots.
pub(super) fn placed(trace: &Trace, after: &Dump) -> FxHashMap<FrameIndex, Vec<SlotLane>> {
    let mut lanes: FxHashMap<FrameIndex, Vec<SlotLane>> = FxHashMap::default();
    for changes in trace.decisions.iter().flat_map(|decision| decision.changes.windows(2)) {
        if let [Change::Inserted { id, instruction, .. }, Change::Placed { frame_index, place }] = changes
            && let Place::Lane { register: holder, lane, .. } = place
            && let Some(operand) =
                instruction.operands().position(|each| register(each.value) == holder.as_str())
        {
            let (line, opcode) =
                (trace.after.line_of(*id).saturating_sub(after.line), instruction.opcode().to_owned());
            let lane = SlotLane { line, opcode, operand, register: holder.to_string(), lane: *lane };
            lanes.entry(*frame_index).or_default().push(lane);
        }
    }
    lanes
}

/// `lanes 0–3 of %7`.
pub(super) fn describe(lanes: &[SlotLane]) -> String {
    let runs = lanes.chunk_by(|a, b| a.register == b.register && a.lane + 1 == b.lane).map(|run| match run {
        [first, .., last] => format!("lanes {}–{} of {}", first.lane, last.lane, first.register),
        _ => format!("lane {} of {}", run[0].lane, run[0].register),
    });
    runs.collect::<Vec<_>>().join(", ")
}
