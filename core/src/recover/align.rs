//! Recovers a trace from two listings, by replaying their difference through a [`Rewriter`].

use std::collections::BTreeSet;
use std::ops::Range;

use super::allocation::Allocated;
use super::attribution::{Replacement, apart, attribute, spill_at};
use super::blocks;
use super::matching::{self, IndexPair, Keys};
use super::observation::Observation;
use super::renumbering::Renumbering;
use crate::mir::{BlockId, FrameIndex, Function, InstructionId, Position, yaml};
use crate::report::{Analysis, SlotMove, SlotPlace, lane_register};
use crate::trace::{self, Cause, Change, Decision, Reason, Rewriter, Trace};

/// The `after` of the result has the blocks, instructions, stack objects and lines of `after`.
pub(crate) fn align(before: &Analysis, after: &Analysis, renumbering: &Renumbering) -> Trace {
    let old_keys = Keys::of(before.function, renumbering);
    let new_keys = Keys::of(after.function, &Renumbering::default());
    let pairs = blocks::pair((before, &old_keys), (after, &new_keys));
    let allocated = Allocated::between(before, after, &pairs);
    let mut aligner = Aligner {
        is_allocation: allocated.is_some(),
        before,
        after,
        renumbering,
        rewriter: Rewriter::new(before.function.clone()),
        placed: BTreeSet::new(),
        moved: [before, after].map(|side| vec![None; side.code.blocks.len()]),
    };
    for (old, new) in blocks::moved((before, &old_keys), (after, &new_keys), &pairs) {
        let ids = Some((before.function.blocks()[old].id, after.function.blocks()[new].id));
        (aligner.moved[0][old], aligner.moved[1][new]) = (ids, ids);
    }
    aligner.align_blocks(&pairs);
    aligner.align_frame();
    let mut pairs = pairs.into_iter().peekable();
    for (at, block) in after.function.blocks().iter().enumerate() {
        let old = pairs.next_if(|pair| pair.1 == at).map_or(0..0, |(old, _)| before.code.blocks[old].clone());
        let new = after.code.blocks[at].clone();
        let same = match &allocated {
            Some(allocated) => allocated.pairs(at, old.start, new.start),
            None => old_keys.pair(old.clone(), &new_keys, new.clone()),
        };
        aligner.align_instructions(block.id, &same, old, new);
    }
    aligner.align_headers();
    let mut trace = aligner.rewriter.finish();
    let ids: Vec<InstructionId> = trace.after.instructions().map(|(id, _)| id).collect();
    for (&id, &read) in ids.iter().zip(&after.ids) {
        trace.after.set_line(id, after.function.line_of(read));
    }
    trace
}

/// Records where the slots without a number are, and adds a decision that changes nothing for each access
/// that the trace does not yet tie to a slot. `analysis` is of the same instructions as `trace.after`.
pub(crate) fn mark_accesses(trace: Trace, analysis: &Analysis) -> Trace {
    let slots = &analysis.slots.slots;
    let mut placed = vec![false; slots.len()];
    let mut rewriter = Rewriter::resume(trace);
    for (at, each) in analysis.slots.spills().filter(|(_, each)| each.slot.is_none()) {
        if !std::mem::replace(&mut placed[*at], true) {
            let (slot, home) = (slots[*at].index, slots[*at].home(analysis));
            rewriter.because(Cause::slot(slot), Observation::Recovered { slot, home });
            if let Some(place) = place(analysis, each, 0) {
                rewriter.place(slot, place);
            }
        }
    }

    let mut trace = rewriter.finish();
    let ids: Vec<InstructionId> = trace.after.instructions().map(|(id, _)| id).collect();
    // A listing has a decision for every access, so those of a slot share their two reasons.
    let mut reasons = vec![[None, None]; slots.len()];
    trace.decisions.reserve_exact(analysis.slots.spills().count());
    for &(at, each) in analysis.slots.spills() {
        let (id, slot, direction) = (ids[each.position()], slots[at].index, each.direction);
        let is_tied = trace.decision_of(id).is_some_and(|decision| decision.cause.frame_index.is_some());
        if !is_tied && id.index() < trace.before.id_count() {
            let reason = reasons[at][direction as usize]
                .get_or_insert_with(|| Reason::new(Observation::Access { direction, slot }));
            let cause = Cause { instruction: Some(id), frame_index: Some(slot) };
            trace.decisions.push(Decision { cause, reason: reason.clone(), changes: Vec::new() });
        }
    }
    trace
}

struct Aligner<'a> {
    before: &'a Analysis<'a>,
    after: &'a Analysis<'a>,
    renumbering: &'a Renumbering,
    rewriter: Rewriter,
    /// Whether registers were allocated between the two.
    is_allocation: bool,
    /// The parts of slots whose lanes are recorded.
    placed: BTreeSet<(FrameIndex, u32)>,
    /// By side and block, its old and new number if it moved.
    moved: [Vec<Option<(BlockId, BlockId)>>; 2],
}

impl Aligner<'_> {
    fn align_blocks(&mut self, pairs: &[IndexPair]) {
        let (old, new) = (self.before.function.blocks(), self.after.function.blocks());
        let is_renumbered = pairs.iter().any(|&(from, to)| old[from].id != new[to].id);
        for at in matching::gaps(pairs, old.len(), new.len()).flat_map(|(gone, _, _)| gone) {
            let reason =
                self.moved[0][at].map_or(Observation::Blocks, |(from, to)| Observation::Moved { from, to });
            self.rewriter.because(Cause::FUNCTION, reason);
            self.before.code.blocks[at]
                .clone()
                .for_each(|position| self.rewriter.remove(self.before.ids[position]));
            self.rewriter.apply(Change::BlockRemoved { block: old[at].id });
        }
        if is_renumbered || pairs.len() < new.len() {
            self.rewriter.because(Cause::FUNCTION, Observation::Blocks);
        }
        if is_renumbered {
            let blocks = pairs.iter().map(|&(_, at)| (new[at].id, new[at].label.clone())).collect();
            self.rewriter.apply(Change::BlocksRenumbered { blocks });
        }
        for (_, added, next) in matching::gaps(pairs, old.len(), new.len()) {
            for block in &new[added] {
                let before = next.map(|(_, at)| new[at].id);
                self.rewriter.apply(Change::BlockInserted {
                    block: block.id,
                    label: block.label.clone(),
                    before,
                });
            }
        }
    }

    fn align_frame(&mut self) {
        let (old, new) = (self.before.function.frame(), self.after.function.frame());
        let gone: Vec<_> = old.objects().filter(|object| new.get(object.index).is_none()).collect();
        let changed: Vec<_> = new.objects().filter(|&object| old.get(object.index) != Some(object)).collect();
        if !gone.is_empty() || !changed.is_empty() {
            self.rewriter.because(Cause::FUNCTION, Observation::Frame);
        }
        gone.into_iter().for_each(|object| self.rewriter.remove_object(object.index));
        changed.into_iter().for_each(|object| self.rewriter.set_object(object.clone()));

        let names_objects = |function: &Function| {
            function.instructions().any(|(_, each)| !each.is_debug() && each.frame_index().is_some())
        };
        if names_objects(self.before.function) && !names_objects(self.after.function) {
            // The pass that turns scalar spills into lanes leaves memory alone, and no offset means anything yet.
            let addressed = |analysis: &Analysis| {
                analysis.slots.spills().any(|(_, each)| matches!(each.place, SlotPlace::Object(_)))
            };
            let laid_out = addressed(self.after) || new.objects().any(|object| object.offset != 0);
            if laid_out {
                for object in new.objects() {
                    let (slot, offset) = (object.index, object.offset);
                    self.rewriter
                        .because(Cause::slot(slot), Observation::Offset { slot, offset })
                        .place(slot, trace::Place::Memory { offset });
                }
            }
        }
    }

    fn align_instructions(
        &mut self,
        block: BlockId,
        pairs: &[IndexPair],
        old: Range<usize>,
        new: Range<usize>,
    ) {
        let before = self.before;
        let shift = |range: Range<usize>, by: usize| range.start + by..range.end + by;
        for (removed, inserted, pair) in matching::gaps(pairs, old.len(), new.len()) {
            let anchor =
                pair.map_or(Position::EndOf(block), |(at, _)| Position::Before(before.ids[old.start + at]));
            let (removed, inserted) = (shift(removed, old.start), shift(inserted, new.start));
            let replacements = if self.is_allocation {
                apart(removed, inserted)
            } else {
                attribute(before, self.after, removed, inserted)
            };
            for replacement in replacements {
                self.replace(&replacement, anchor);
            }
            if let Some((from, to)) = pair {
                self.rewrite(old.start + from, new.start + to);
            }
        }
    }

    fn replace(&mut self, replacement: &Replacement, anchor: Position) {
        let Replacement { removed, inserted } = replacement;
        // A slot that only its address identifies has another number in each listing.
        let old = removed.and_then(|at| spill_at(self.before, at)).filter(|(_, old)| old.slot.is_some());
        let old = old.map(|(slot, old)| (self.renumbering.of(slot), old));
        let new = inserted.iter().find_map(|&at| self.new_spill_at(at));
        let moved = inserted.first().and_then(|&at| self.moved[1][self.after.code.block_at(at)]);
        let reason = match (old, new) {
            _ if let Some((from, to)) = moved => Observation::Moved { from, to },
            (Some((slot, old)), _) => {
                Observation::Expanded { direction: old.direction, slot, instructions: inserted.len() }
            }
            (None, Some((slot, new))) => Observation::Added { direction: new.direction, slot },
            (None, None) => {
                Observation::Replaced { removed: usize::from(removed.is_some()), inserted: inserted.len() }
            }
        };
        let instruction = removed.map(|at| self.before.ids[at]);
        let named = instruction.and_then(|id| self.before.function[id].frame_index());
        let named = named.map(|slot| self.renumbering.of(slot));
        self.rewriter
            .because(Cause { instruction, frame_index: old.or(new).map(|(slot, _)| slot).or(named) }, reason);
        for &position in inserted {
            let id = InstructionId(self.rewriter.function().id_count() as u32);
            let instruction = self.after.function[self.after.ids[position]].clone();
            self.rewriter.apply(Change::Inserted { id, position: anchor, instruction });
            let Some((own, each)) = self.new_spill_at(position) else { continue };
            let part =
                old.and_then(|(_, old)| each.register?.first.checked_sub(old.register?.first)).unwrap_or(0);
            let slot = old.map_or(own, |(slot, _)| slot);
            if matches!(each.place, SlotPlace::Lanes(_))
                && self.placed.insert((slot, part))
                && let Some(place) = place(self.after, &each, part)
            {
                self.rewriter.place(slot, place);
            }
        }
        if let Some(id) = instruction {
            self.rewriter.remove(id);
        }
    }

    fn rewrite(&mut self, from: usize, to: usize) {
        let id = self.before.ids[from];
        let (old, new) = (&self.before.function[id], &self.after.function[self.after.ids[to]]);
        if old == new {
            return;
        }
        let reason = match (old.frame_index(), new.frame_index()) {
            (Some(from), Some(to)) if from != to && self.renumbering.of(from) == to => {
                Observation::Renumbered { from, to }
            }
            (Some(slot), None) => Observation::Addressed { slot },
            (None, Some(slot)) if self.is_allocation => Observation::Folded { slot },
            _ if self.is_allocation => Observation::Allocated,
            _ => Observation::Rewritten,
        };
        let frame_index =
            new.frame_index().or(old.frame_index()).or(self.new_spill_at(to).map(|(slot, _)| slot));
        self.rewriter
            .because(Cause { instruction: Some(id), frame_index }, reason)
            .apply(Change::Rewritten { id, instruction: new.clone() });
    }

    /// A slot that `after` knows only by its lanes is numbered past those of `before`.
    fn new_spill_at(&self, position: usize) -> Option<(FrameIndex, SlotMove)> {
        let (slot, each) = spill_at(self.after, position)?;
        let taken = if each.slot.is_none() { self.before.function.frame().next_index().0 } else { 0 };
        Some((FrameIndex(slot.0.saturating_add(taken)), each))
    }

    fn align_headers(&mut self) {
        let (now, wanted) = (self.rewriter.function(), self.after.function);
        let mut changes = Vec::new();
        for (own, block) in now.blocks().iter().zip(wanted.blocks()) {
            if own.live_ins != block.live_ins {
                changes.push(Change::LiveInsSet { block: block.id, live_ins: block.live_ins.clone() });
            }
            if own.successors != block.successors {
                changes.push(Change::SuccessorsSet {
                    block: block.id,
                    successors: block.successors.clone().unwrap_or_default(),
                });
            }
        }
        for ((id, _), &read) in now.instructions().zip(&self.after.ids) {
            if now.is_bundled(id) != wanted.is_bundled(read) && now.previous(id).is_some() {
                changes.push(Change::Bundled { id, bundled: wanted.is_bundled(read) });
            }
        }
        let keys = |section: &'static str| {
            yaml::entries(wanted.properties().raw(section).unwrap_or_default())
                .map(move |(key, _)| format!("{section}.{key}"))
        };
        let whole = ["registers", "liveins", "noVRegs", "noPhis", "isSSA"].map(String::from);
        for path in whole.into_iter().chain(keys("frameInfo")).chain(keys("machineFunctionInfo")) {
            if let Some(value) =
                wanted.properties().raw(&path).filter(|&value| now.properties().raw(&path) != Some(value))
            {
                changes.push(Change::PropertySet {
                    value: value.trim_start_matches(' ').trim_end().to_owned(),
                    path,
                });
            }
        }
        if !changes.is_empty() {
            self.rewriter.because(Cause::FUNCTION, Observation::Headers);
        }
        changes.into_iter().for_each(|change| self.rewriter.apply(change));
    }
}

/// Where a move to a lane or a register puts a part of its slot.
fn place(analysis: &Analysis, each: &SlotMove, part: u32) -> Option<trace::Place> {
    let lanes = analysis.code.lanes;
    let register = |unit| analysis.code.operand_name(unit).into();
    match each.place {
        SlotPlace::Lanes(unit) => {
            let lane = (each.offset() / 4) as u32;
            Some(trace::Place::Lane {
                part,
                register: register(lane_register(unit)),
                lane,
                lanes: if lane < lanes { lanes } else { 64 },
            })
        }
        SlotPlace::Register(unit) => Some(trace::Place::Register { part, register: register(unit) }),
        SlotPlace::Object(_) | SlotPlace::Memory(..) => None,
    }
}
