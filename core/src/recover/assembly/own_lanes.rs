//! Tells the lanes that a program writes for itself, as the reductions behind atomics do, from spills.
//!
//! A register that holds spills in its lanes is only ever read a lane at a time, copied, or stored to the frame.
//! One that goes on into any other instruction holds the program's data.

use rustc_hash::FxHashSet;

use crate::flow::Mentions;
use crate::listing::Direction;
use crate::report::{ReportCode, SlotMove, SlotPlace, Touch, within};

/// Takes the program's own writes of lanes out of `code.moves`, which are in order of position.
pub(super) fn remove(code: &mut ReportCode) {
    let holders: FxHashSet<u32> = code.moves.iter().filter_map(written_register).collect();
    if holders.is_empty() {
        return;
    }
    let mut mentions = Mentions::default();
    for touch in code.touches.iter().filter(|touch| is_of_data(code, touch)) {
        let block = code.block_at(touch.position());
        for unit in touch.units.iter().filter(|unit| holders.contains(unit)) {
            if touch.writes { mentions.write(block, unit) } else { mentions.read(block, unit) }
        }
    }
    let mut live = mentions.live_out(&code.graph.predecessors);
    let mut own = FxHashSet::default();
    for touch in code.touches.iter().rev() {
        let live = &mut live[code.block_at(touch.position())];
        for unit in touch.units.iter().filter(|unit| holders.contains(unit)) {
            if !is_of_data(code, touch) {
                if touch.writes && live.contains(unit) {
                    own.insert(touch.position());
                }
            } else if touch.writes {
                live.remove(unit);
            } else {
                live.insert(unit);
            }
        }
    }
    code.moves.retain(|each| written_register(each).is_none() || !own.contains(&each.position()));
}

/// The register of which a move writes one lane.
fn written_register(each: &SlotMove) -> Option<u32> {
    match (each.place, each.direction) {
        (SlotPlace::Lanes(unit), Direction::Store) => Some(unit),
        _ => None,
    }
}

/// Whether a register is given a new value, or is read as only the program's data would be.
fn is_of_data(code: &ReportCode, touch: &Touch) -> bool {
    let moves = within(&code.moves, touch.position()..touch.position() + 1, SlotMove::position);
    if touch.writes {
        return moves.iter().all(|each| written_register(each).is_none());
    }
    moves.is_empty() && code.copy_at(touch.position()).is_none()
}
