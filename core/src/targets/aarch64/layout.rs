//! Gives every local and spill slot its offset, working down from the save area.

use std::cmp::Reverse;
use std::ops::Range;

use super::anchors;
use super::reason::{Placement, Reason};
use super::saves::Saves;
use super::survey::{STACK_ALIGNMENT, Survey};
use crate::mir::{FrameIndex, StackObject};
use crate::targets::Config;
use crate::targets::shared::align;
use crate::trace::{Cause, Place, Rewriter};

/// Places the objects and returns the size of the whole frame.
pub fn assign(survey: &Survey, saves: &Saves, config: &Config, rewriter: &mut Rewriter) -> i64 {
    let function = rewriter.function();
    let is_anchored = anchors::are_used(function, survey, config);
    let local_bytes = function.properties().number("frameInfo.localFrameSize").unwrap_or(0).max(0);
    let guard = function.properties().text("frameInfo.stackProtector").and_then(FrameIndex::parse);
    let is_placed =
        |index| saves.iter().any(|save| save.slot == index) || saves.emergency_slot == Some(index);
    let (fixed, mut objects): (Vec<_>, Vec<_>) = (function.frame().objects())
        .filter(|object| !is_placed(object.index))
        .cloned()
        .partition(|object| object.index.is_fixed());
    // By default only `-O0` selects instructions with GlobalISel, which leaves `selected` set.
    let is_unoptimised = config.run_line.is_unoptimised()
        || config.definition.has("optnone") && function.properties().flag("selected");
    let mut stacker = Stacker { depth: saves.bytes, rewriter };

    for object in &fixed {
        stacker.put(object.index, object.size, object.offset, Placement::Argument);
        stacker.depth = stacker.depth.max(-object.offset);
    }
    // The emergency slot must be within reach of whichever register addresses it.
    let near_record = survey.frame_pointer.is_some() && !survey.is_realigned;
    if near_record && let Some(slot) = saves.emergency_slot {
        stacker.push(slot, 8, 8, Placement::Emergency);
    }
    if is_anchored {
        stacker.push_block(
            objects.extract_if(.., |object| object.local_offset.is_some()).collect(),
            local_bytes,
        );
    } else if guard.is_some() {
        // The earlier layout of the locals is all that MIR keeps of which are arrays and go next to the guard.
        objects.sort_by_key(|object| (Some(object.index) != guard, Reverse(object.local_offset)));
    }
    let fills_gaps = guard.is_none() && !is_unoptimised;
    let mut gap = if fills_gaps { Gap::in_save_area(saves) } else { Gap::default() };
    for object in &objects {
        let placement = if Some(object.index) == guard { Placement::Guard } else { Placement::Next };
        match gap.take(object) {
            Some(offset) => stacker.put(object.index, object.size, offset, Placement::Gap),
            None => stacker.push(object.index, object.size, object.alignment, placement),
        }
    }
    let bottom_slot = if near_record { None } else { saves.emergency_slot };
    let depth = if bottom_slot.is_some() { align(stacker.depth + 8, 8) } else { stacker.depth };
    let size = align(depth + survey.call_area(), survey.alignment.max(STACK_ALIGNMENT));
    if let Some(slot) = bottom_slot {
        stacker.put(slot, 8, survey.call_area() - size, Placement::Emergency);
    }
    size
}

struct Stacker<'a> {
    /// The bytes in use below the stack pointer on entry.
    depth: i64,
    rewriter: &'a mut Rewriter,
}

impl Stacker<'_> {
    fn put(&mut self, slot: FrameIndex, size: i64, offset: i64, placement: Placement) {
        self.rewriter.because(Cause::slot(slot), Reason::Placed { slot, size, offset, placement });
        self.rewriter.place(slot, Place::Memory { offset });
    }

    fn push(&mut self, slot: FrameIndex, size: i64, alignment: i64, placement: Placement) {
        self.depth = align(self.depth + size, alignment);
        self.put(slot, size, -self.depth, placement);
    }

    /// Keeps the locals at the distances from each other that an earlier pass chose.
    fn push_block(&mut self, locals: Vec<StackObject>, bytes: i64) {
        let top = align(self.depth, locals.iter().map(|local| local.alignment).fold(1, i64::max));
        self.depth = top + bytes;
        for local in locals {
            let offset = local.local_offset.unwrap_or(0) - top;
            self.depth = self.depth.max(-offset);
            self.put(local.index, local.size, offset, Placement::Anchored);
        }
    }
}

/// The padding that an odd number of saves leaves, as the depth of each byte that is still free.
#[derive(Default)]
struct Gap(Vec<i64>);

impl Gap {
    fn in_save_area(saves: &Saves) -> Self {
        let taken: Vec<Range<i64>> =
            saves.iter().map(|save| -save.offset - save.register.bytes()..-save.offset).collect();
        Self((0..saves.bytes).filter(|depth| !taken.iter().any(|range| range.contains(depth))).collect())
    }

    fn take(&mut self, object: &StackObject) -> Option<i64> {
        let size = usize::try_from(object.size).ok().filter(|&size| size > 0)?;
        let at = self.0.windows(size).position(|run| {
            run[size - 1] - run[0] == object.size - 1 && (run[0] + object.size) % object.alignment == 0
        })?;
        self.0.drain(at..at + size).next_back().map(|deepest| -deepest - 1)
    }
}
