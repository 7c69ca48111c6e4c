//! Recovers a trace from two listings, by replaying their difference through a [`Rewriter`].

use std::collections::BTreeSet;
use std::ops::Range;

use super::matching;
use super::observation::Observation;
use crate::mir::{BlockId, FrameIndex, Function, Instruction, InstructionId, Position, yaml};
use crate::report::{Analysis, Move, Place, lane_register, within};
use crate::trace::{self, Cause, Change, Rewriter, Trace};

/// How far down the removed spills an inserted access looks for the one it came from.
const LOOKAHEAD: usize = 64;

/// The `after` of the result has the blocks, instructions, stack objects and lines of `after`.
pub(super) fn align(before: &Analysis, after: &Analysis) -> Trace {
    let mut aligner =
        Aligner { before, after, rewriter: Rewriter::new(before.function.clone()), placed: BTreeSet::new() };
    let kept = aligner.align_blocks();
    aligner.align_frame();
    for (at, block) in after.function.blocks().iter().enumerate() {
        let old = before
            .function
            .position(block.id)
            .filter(|_| kept[at])
            .map_or(0..0, |at| before.code.blocks[at].clone());
        aligner.align_instructions(block.id, old, after.code.blocks[at].clone());
    }
    aligner.align_headers();
    let mut trace = aligner.rewriter.finish();
    let ids: Vec<InstructionId> = trace.after.instructions().map(|(id, _)| id).collect();
    for (&id, &read) in ids.iter().zip(&after.ids) {
        trace.after.set_line(id, after.function.line_of(read));
    }
    trace
}

/// Adds a decision that changes nothing for each access that the trace does not yet tie to a slot, and
/// records where such slots are. `analysis` is of the same instructions as `trace.after`.
pub(super) fn mark_accesses(trace: Trace, analysis: &Analysis) -> Trace {
    let ids: Vec<InstructionId> = trace.after.instructions().map(|(id, _)| id).collect();
    let mut placed = vec![false; analysis.slots.slots.len()];
    let mut rewriter = Rewriter::resume(trace);
    for &(at, each) in analysis.slots.spills() {
        let (id, slot) = (ids[each.position()], analysis.slots.slots[at].index);
        let is_tied =
            rewriter.trace().decision_of(id).is_some_and(|decision| decision.cause.frame_index.is_some());
        if each.slot.is_none() && !std::mem::replace(&mut placed[at], true) {
            let home = analysis.slots.slots[at].home(&analysis.code);
            rewriter.because(Cause::slot(slot), Observation::Recovered { slot, home });
            place(analysis, &each, 0).into_iter().for_each(|place| rewriter.place(slot, place));
        }
        if !is_tied && id.index() < rewriter.trace().before.id_count() {
            let cause = Cause { instruction: Some(id), frame_index: Some(slot) };
            rewriter.because(cause, Observation::Access { direction: each.direction, slot });
        }
    }
    rewriter.finish()
}

struct Aligner<'a> {
    before: &'a Analysis<'a>,
    after: &'a Analysis<'a>,
    rewriter: Rewriter,
    /// The parts of slots whose lanes are recorded.
    placed: BTreeSet<(FrameIndex, u32)>,
}

/// An instruction that went, and those that came in its place.
struct Replacement {
    removed: Option<usize>,
    inserted: Vec<usize>,
}

impl Aligner<'_> {
    /// Gives, for each block of `after`, whether it carries on a block of `before`.
    fn align_blocks(&mut self) -> Vec<bool> {
        let (old, new) = (self.before.function.blocks(), self.after.function.blocks());
        let numbers =
            |blocks: &[crate::mir::Block]| blocks.iter().map(|block| block.id.0.into()).collect::<Vec<u64>>();
        let pairs = matching::common(&numbers(old), &numbers(new));
        let mut kept = vec![false; new.len()];
        pairs.iter().for_each(|&(_, at)| kept[at] = true);
        if pairs.len() < old.len().max(new.len()) {
            self.rewriter.because(Cause::FUNCTION, Observation::Blocks);
        }
        for at in matching::gaps(&pairs, old.len(), new.len()).flat_map(|(gone, _, _)| gone) {
            self.before.code.blocks[at]
                .clone()
                .for_each(|position| self.rewriter.remove(self.before.ids[position]));
            self.rewriter.apply(Change::BlockRemoved { block: old[at].id });
        }
        for (_, added, next) in matching::gaps(&pairs, old.len(), new.len()) {
            for block in &new[added] {
                let before = next.map(|(_, at)| new[at].id);
                self.rewriter.apply(Change::BlockInserted {
                    block: block.id,
                    label: block.label.clone(),
                    before,
                });
            }
        }
        kept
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
                analysis.slots.spills().any(|(_, each)| matches!(each.place, Place::Object(_)))
            };
            let laid_out = addressed(self.after) || new.objects().any(|object| object.offset != 0);
            for object in new.objects().filter(|_| laid_out) {
                let (slot, offset) = (object.index, object.offset);
                self.rewriter
                    .because(Cause::slot(slot), Observation::Offset { slot, offset })
                    .place(slot, trace::Place::Memory { offset });
            }
        }
    }

    fn align_instructions(&mut self, block: BlockId, old: Range<usize>, new: Range<usize>) {
        let (before, after) = (self.before, self.after);
        let pairs =
            matching::instructions(&instructions(before, old.clone()), &instructions(after, new.clone()));
        let shift = |range: Range<usize>, by: usize| range.start + by..range.end + by;
        for (removed, inserted, pair) in matching::gaps(&pairs, old.len(), new.len()) {
            let anchor =
                pair.map_or(Position::EndOf(block), |(at, _)| Position::Before(before.ids[old.start + at]));
            for replacement in self.attribute(shift(removed, old.start), shift(inserted, new.start)) {
                self.replace(&replacement, anchor);
            }
            if let Some((from, to)) = pair {
                self.rewrite(old.start + from, new.start + to);
            }
        }
    }

    /// Hands each inserted access to the removed spill that it stands for. What else was inserted, such as
    /// the setting up of an address, goes with the access that follows it.
    fn attribute(&self, removed: Range<usize>, inserted: Range<usize>) -> Vec<Replacement> {
        let mut replacements = Vec::new();
        let mut waiting = Vec::new();
        let (mut next, mut bytes_left) = (removed.start, 0);
        for position in inserted {
            waiting.push(position);
            let Some((_, new)) = self.new_spill_at(position) else { continue };
            let stands_for = |&at: &usize| {
                spill_at(self.before, at).is_some_and(|(_, old)| {
                    // VCC is spilled too, and is in no class.
                    let shares_register = old
                        .register
                        .zip(new.register)
                        .map_or(old.register == new.register, |(old, new)| old.iter().contains(&new.first));
                    old.slot.is_some()
                        && old.direction == new.direction
                        && (old.slot == new.slot || new.slot.is_none() && shares_register)
                })
            };
            let open = replacements.last_mut().filter(|last: &&mut Replacement| {
                bytes_left > 0 && last.removed.as_ref().is_some_and(stands_for)
            });
            if let Some(open) = open {
                open.inserted.append(&mut waiting);
            } else if let Some(at) = (next..removed.end).take(LOOKAHEAD).find(stands_for) {
                replacements
                    .extend((next..at).map(|at| Replacement { removed: Some(at), inserted: Vec::new() }));
                replacements.push(Replacement { removed: Some(at), inserted: std::mem::take(&mut waiting) });
                (next, bytes_left) = (at + 1, spill_at(self.before, at).map_or(0, |(_, old)| old.bytes));
            } else {
                waiting.pop();
                let groups = [std::mem::take(&mut waiting), vec![position]]
                    .into_iter()
                    .filter(|group| !group.is_empty());
                replacements.extend(groups.map(|inserted| Replacement { removed: None, inserted }));
            }
            bytes_left = bytes_left.saturating_sub(new.bytes);
        }
        // The rest face each other in order, the last removed taking all that is left.
        let mut rest = waiting.into_iter();
        for at in next..removed.end {
            let inserted = rest.by_ref().take(if at + 1 == removed.end { usize::MAX } else { 1 }).collect();
            replacements.push(Replacement { removed: Some(at), inserted });
        }
        replacements
            .extend((rest.len() > 0).then(|| Replacement { removed: None, inserted: rest.collect() }));
        replacements
    }

    fn replace(&mut self, replacement: &Replacement, anchor: Position) {
        let Replacement { removed, inserted } = replacement;
        // A slot that only its address identifies has another number in each listing.
        let old = removed.and_then(|at| spill_at(self.before, at)).filter(|(_, old)| old.slot.is_some());
        let new = inserted.iter().find_map(|&at| self.new_spill_at(at));
        let reason = match (old, new) {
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
            if matches!(each.place, Place::Lanes(_)) && self.placed.insert((slot, part)) {
                place(self.after, &each, part).into_iter().for_each(|place| self.rewriter.place(slot, place));
            }
        }
        instruction.into_iter().for_each(|id| self.rewriter.remove(id));
    }

    fn rewrite(&mut self, from: usize, to: usize) {
        let id = self.before.ids[from];
        let (old, new) = (&self.before.function[id], &self.after.function[self.after.ids[to]]);
        if old == new {
            return;
        }
        let reason = match (old.frame_index(), new.frame_index()) {
            (Some(from), Some(to)) if from != to => Observation::Renumbered { from, to },
            (Some(slot), None) => Observation::Addressed { slot },
            _ => Observation::Rewritten,
        };
        let frame_index =
            new.frame_index().or(old.frame_index()).or(self.new_spill_at(to).map(|(slot, _)| slot));
        self.rewriter
            .because(Cause { instruction: Some(id), frame_index }, reason)
            .apply(Change::Rewritten { id, instruction: new.clone() });
    }

    /// A slot that `after` knows only by its lanes is numbered past those of `before`.
    fn new_spill_at(&self, position: usize) -> Option<(FrameIndex, Move)> {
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

fn instructions<'a>(analysis: &Analysis<'a>, positions: Range<usize>) -> Vec<&'a Instruction> {
    analysis.ids[positions].iter().map(|&id| &analysis.function[id]).collect()
}

fn spill_at(analysis: &Analysis, position: usize) -> Option<(FrameIndex, Move)> {
    let moves = within(&analysis.slots.moves, position..position + 1, |(_, each)| each.position());
    moves.iter().find(|(_, each)| each.is_spill).map(|&(slot, each)| (analysis.slots.slots[slot].index, each))
}

/// Where a move to a lane or a register puts a part of its slot.
fn place(analysis: &Analysis, each: &Move, part: u32) -> Option<trace::Place> {
    let lanes = analysis.code.lanes;
    let register = |unit| analysis.code.operand_name(unit).into();
    match each.place {
        Place::Lanes(unit) => {
            let lane = (each.offset() / 4) as u32;
            Some(trace::Place::Lane {
                part,
                register: register(lane_register(unit)),
                lane,
                lanes: if lane < lanes { lanes } else { 64 },
            })
        }
        Place::Register(unit) => Some(trace::Place::Register { part, register: register(unit) }),
        Place::Object(_) | Place::Memory(_) => None,
    }
}
