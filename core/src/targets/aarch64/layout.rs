//! Gives every local and spill slot its offset, working down from the save area.

use super::anchors;
use super::saves::Saves;
use super::survey::{STACK_ALIGNMENT, Survey};
use crate::targets::Config;
use crate::targets::frame::{self, Gap, Placement, Stacker};
use crate::targets::shared::align;
use crate::trace::Rewriter;

/// Places the objects and returns the size of the whole frame.
pub fn assign(survey: &Survey, saves: &Saves, config: &Config, rewriter: &mut Rewriter) -> i64 {
    let function = rewriter.function();
    let is_anchored = anchors::are_used(function, survey, config);
    let is_placed =
        |index| saves.iter().any(|save| save.slot == index) || saves.emergency_slot == Some(index);
    let (fixed, objects): (Vec<_>, Vec<_>) = (function.frame().objects())
        .filter(|object| !is_placed(object.index))
        .cloned()
        .partition(|object| object.index.is_fixed());
    let saved: Vec<_> = saves.iter().map(|save| save.offset..save.offset + save.register.bytes()).collect();
    let gap = if frame::is_unoptimised(function, config) {
        Gap::default()
    } else {
        Gap::between(saves.bytes, &saved)
    };
    let mut stacker = Stacker { depth: saves.bytes, rewriter };

    for object in &fixed {
        stacker.keep(object, Placement::Argument);
    }
    // The emergency slot must be within reach of whichever register addresses it.
    let near_record = survey.frame_pointer.is_some() && !survey.is_realigned;
    if near_record && let Some(slot) = saves.emergency_slot {
        stacker.push(slot, 8, 8, Placement::Emergency);
    }
    stacker.push_all(objects, is_anchored, gap);
    let bottom_slot = if near_record { None } else { saves.emergency_slot };
    let depth = if bottom_slot.is_some() { align(stacker.depth + 8, 8) } else { stacker.depth };
    let size = align(depth + survey.call_area(), survey.alignment.max(STACK_ALIGNMENT));
    if let Some(slot) = bottom_slot {
        stacker.put(slot, 8, survey.call_area() - size, Placement::Emergency);
    }
    size
}
