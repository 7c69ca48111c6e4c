//! Gives stack objects their offsets, working down from the top of the frame.

use std::cmp::Reverse;
use std::ops::Range;

use super::reason::{Placed, Placement};
use crate::mir::{FrameIndex, Function, StackObject};
use crate::targets::Config;
use crate::targets::shared::align;
use crate::trace::{Cause, Place, Rewriter};

pub struct Stacker<'a> {
    /// The bytes in use below the stack pointer on entry.
    pub depth: i64,
    pub rewriter: &'a mut Rewriter,
}

impl Stacker<'_> {
    pub fn put(&mut self, slot: FrameIndex, size: i64, offset: i64, placement: Placement) {
        self.rewriter.because(Cause::slot(slot), Placed { slot, size, offset, placement });
        self.rewriter.place(slot, Place::Memory { offset });
    }

    pub fn push(&mut self, slot: FrameIndex, size: i64, alignment: i64, placement: Placement) {
        self.depth = align(self.depth + size, alignment);
        self.put(slot, size, -self.depth, placement);
    }

    /// Notes an object whose offset the calling convention chose, and goes on below it.
    pub fn keep(&mut self, fixed: &StackObject, placement: Placement) {
        self.put(fixed.index, fixed.size, fixed.offset, placement);
        self.depth = self.depth.max(-fixed.offset);
    }

    /// Places locals and spill slots in order, but the stack guard and its arrays first. If `is_anchored`,
    /// the locals keep the distances from each other that an earlier pass chose.
    pub fn push_all(&mut self, mut objects: Vec<StackObject>, is_anchored: bool, gap: Gap) {
        let guard = guard(self.rewriter.function());
        if is_anchored {
            self.push_block(objects.extract_if(.., |object| object.local_offset.is_some()).collect());
        } else if guard.is_some() {
            // The earlier layout of the locals is all that MIR keeps of which are arrays and go next to the guard.
            objects.sort_by_key(|object| (Some(object.index) != guard, Reverse(object.local_offset)));
        }
        let mut gap = if guard.is_some() { Gap::default() } else { gap };
        for object in &objects {
            let placement = if Some(object.index) == guard { Placement::Guard } else { Placement::Next };
            match gap.take(object) {
                Some(offset) => self.put(object.index, object.size, offset, Placement::Gap),
                None => self.push(object.index, object.size, object.alignment, placement),
            }
        }
    }

    fn push_block(&mut self, locals: Vec<StackObject>) {
        let bytes = self.rewriter.function().properties().number("frameInfo.localFrameSize");
        let top = align(self.depth, locals.iter().map(|local| local.alignment).fold(1, i64::max));
        self.depth = top + bytes.unwrap_or(0).max(0);
        for local in locals {
            let offset = local.local_offset.unwrap_or(0) - top;
            self.depth = self.depth.max(-offset);
            self.put(local.index, local.size, offset, Placement::Anchored);
        }
    }
}

/// The padding between the saves, as the depth of each byte that is still free.
#[derive(Default)]
pub struct Gap(Vec<i64>);

impl Gap {
    /// Of the top `bytes` of the frame, those at none of the offsets that are `taken`.
    pub fn between(bytes: i64, taken: &[Range<i64>]) -> Self {
        Self((0..bytes).filter(|depth| !taken.iter().any(|range| range.contains(&(-depth - 1)))).collect())
    }

    fn take(&mut self, object: &StackObject) -> Option<i64> {
        let size = usize::try_from(object.size).ok().filter(|&size| size > 0)?;
        let at = self.0.windows(size).position(|run| {
            run[size - 1] - run[0] == object.size - 1 && (run[0] + object.size) % object.alignment == 0
        })?;
        self.0.drain(at..at + size).next_back().map(|deepest| -deepest - 1)
    }
}

/// The slot of the stack protector.
pub fn guard(function: &Function) -> Option<FrameIndex> {
    function.properties().text("frameInfo.stackProtector").and_then(FrameIndex::parse)
}

/// Whether `llc` ran at `-O0`, where it neither fills gaps nor orders objects.
pub fn is_unoptimised(function: &Function, config: &Config) -> bool {
    // By default only `-O0` selects instructions with GlobalISel, which leaves `selected` set.
    config.run_line.is_unoptimised()
        || config.definition.has("optnone") && function.properties().flag("selected")
}

/// The bytes that the objects on the ordinary stack take, if they are laid out in order.
pub fn estimate(function: &Function) -> i64 {
    let objects = || function.frame().objects().filter(|object| object.stack_id.is_none());
    let fixed = objects().filter(|object| object.index.is_fixed()).map(|object| object.offset);
    objects()
        .filter(|object| !object.index.is_fixed())
        .fold(-fixed.fold(0, i64::min), |bytes, object| align(bytes + object.size, object.alignment))
}
