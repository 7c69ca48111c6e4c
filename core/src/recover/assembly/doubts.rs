//! Decides which accesses of a listing are spills where its comments leave that open, and what stays unknown.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::inference::{FrameClues, FrameUse, Uncommented, infer, mark_saves};
use super::pushes::Pushes;
use super::totals::words_stored;
use super::{Context, SpillEvidence, own_lanes};
use crate::listing::{Direction, Measure, SpillComment, ValueBase};
use crate::mir::Function;
use crate::report::{
    Array, Basis, Known, ReportCode, SlotMove, SlotPlace, Slots, Storage, borrowings, counted,
};

/// Accesses are known by their index in `ReportCode::moves`.
#[derive(Default)]
pub(super) struct Doubts {
    /// The accesses that a comment marks in part, each group with the bytes that it marks.
    partly_marked: Vec<(Vec<usize>, u32)>,
    /// The accesses that move less than their comment says, each with the bytes of the whole.
    parts: Vec<(usize, u32)>,
    /// The positions of the comments that stand for no access.
    unmatched: Vec<usize>,
    /// The accesses in a bundle that has no comment.
    pub in_bare_bundles: Vec<usize>,
    /// The position of a callee save that should have a comment and has none.
    pub unmarked_save: Option<usize>,
    /// The positions of the accesses to the frame whose offsets could not be read.
    pub unread_offsets: Vec<usize>,
    pub pushes: Pushes,
    pub clues: FrameClues,
    /// The accesses that turn out not to be to the frame.
    elsewhere: Vec<usize>,
}

type LineAt<'a> = &'a dyn Fn(usize) -> u32;

impl Doubts {
    /// Takes the accesses that the comment at `position` stands for.
    pub fn add_marked(
        &mut self,
        code: &mut ReportCode,
        mark: SpillComment,
        position: usize,
        moves: Vec<usize>,
    ) {
        let moved: u32 = moves.iter().map(|&at| code.moves[at].bytes).sum();
        let bytes = mark.bytes.unwrap_or(moved);
        match moves[..] {
            [] => self.unmatched.push(position),
            [only] if moved < bytes => self.parts.push((only, bytes)),
            [_, _, ..] if bytes < moved => return self.partly_marked.push((moves, bytes)),
            _ => {}
        }
        for at in moves {
            code.moves[at].is_spill = true;
        }
    }

    pub fn settle(
        mut self,
        function: &Function,
        code: &mut ReportCode,
        context: &Context,
        line_at: LineAt,
    ) -> Slots {
        for &position in &self.unmatched {
            code.coverage.lose_counts(line_at(position), "a spill comment matches no access");
        }
        self.settle_partly_marked(code);
        self.settle_bare_bundles(code, context, line_at);
        self.join_parts(code);
        self.drop_other_memory(function, code, context);
        self.restore_lost_comments(code, context, line_at);
        self.find_unmarked(code, context, function.line(), line_at);
        if code.moves.iter().any(|each| each.is_inferred) {
            code.coverage.weaken(Basis::Inferred);
        }
        let mut is_elsewhere = vec![false; code.moves.len()];
        self.elsewhere.iter().for_each(|&at| is_elsewhere[at] = true);
        let mut is_elsewhere = is_elsewhere.into_iter();
        code.moves.retain(|_| is_elsewhere.next() == Some(false));
        self.pushes.add_saves(code, context.evidence);
        code.moves.sort_by_key(|each| each.position());
        own_lanes::remove(code);
        let has_frame = context.declared.total(Measure::MemoryBytes) != Some(0);
        let is_private = context.frame.is_some_and(|frame| frame.is_private);
        if is_private && has_frame && code.coverage.counts != Basis::Unknown {
            add_array(code, context.evidence);
        }

        let slots = Slots::find(function, code);
        if !code.arrays.is_empty() {
            let in_memory = slots.slots.iter().filter(|slot| slot.storage == Storage::Memory);
            let rest = |total| in_memory.fold(total, |rest: u32, slot| rest.saturating_sub(slot.bytes()));
            code.array_bytes = context
                .declared
                .total(Measure::MemoryBytes)
                .map(rest)
                .map_or(Known::Unknown, Known::Inferred);
        }
        let stated = context.declared.total(Measure::WordsStoredElsewhere);
        if stated > Some(0) && words_stored(&slots, false) == 0 {
            code.coverage.lose_counts(function.line(), "the metadata counts spills that no comment shows");
        }
        note_unfollowed_addresses(code, &slots, line_at);
        slots
    }

    /// Where a comment covers fewer bytes than its instructions move, the spills are those whose address
    /// is a slot elsewhere, and failing that the first.
    fn settle_partly_marked(&mut self, code: &mut ReportCode) {
        if self.partly_marked.is_empty() {
            return;
        }
        let moves = &mut code.moves;
        let spills = MemoryRanges::of(moves.iter().filter(|each| each.is_spill));
        for (group, bytes) in &mut self.partly_marked {
            group.sort_by_key(|&at| !spills.overlap(&moves[at]));
            for &at in &*group {
                moves[at].is_spill = *bytes > 0;
                *bytes = bytes.saturating_sub(moves[at].bytes);
            }
        }
    }

    /// An access in a bundle with no comment is a spill if its address is a slot elsewhere. It is none if
    /// the address is used unmarked elsewhere, or is not both stored and loaded. The metadata may tell the rest.
    fn settle_bare_bundles(&mut self, code: &mut ReportCode, context: &Context, line_at: LineAt) {
        if self.in_bare_bundles.is_empty() || context.declared.comments_bundles {
            return;
        }
        let moves = &mut code.moves;
        let spills = MemoryRanges::of(moves.iter().filter(|each| each.is_spill));
        let bundled: FxHashSet<usize> = self.in_bare_bundles.iter().copied().collect();
        let unmarked = moves.iter().enumerate().filter(|(at, each)| !each.is_spill && !bundled.contains(at));
        let variables = MemoryRanges::of(unmarked.map(|(_, each)| each));
        let [stored, loaded] = [Direction::Store, Direction::Reload].map(|direction| {
            MemoryRanges::of(
                self.in_bare_bundles.iter().map(|&at| &moves[at]).filter(|each| each.direction == direction),
            )
        });
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for &at in &self.in_bare_bundles {
            let each = &moves[at];
            let is_constant = match each.place {
                SlotPlace::Memory(ValueBase::Computed(..), _) => spills.has_place(each.place),
                _ => true,
            };
            if spills.overlap(each) {
                found.push(at);
            } else if is_constant && !variables.overlap(each) && stored.overlap(each) && loaded.overlap(each)
            {
                open.push(at);
            }
        }
        found.iter().for_each(|&at| moves[at].is_spill = true);

        let words =
            |each: &SlotMove| if each.direction == Direction::Store { each.bytes.div_ceil(4) } else { 0 };
        let counted: u32 = moves
            .iter()
            .filter(|each| each.is_spill && !matches!(each.place, SlotPlace::Lanes(_)))
            .map(words)
            .sum();
        let in_doubt: u32 = open.iter().map(|&at| words(&moves[at])).sum();
        if !found.is_empty() || !open.is_empty() {
            code.coverage.weaken(Basis::Inferred);
        }
        let Some(first) = open.iter().map(|&at| moves[at].position()).min() else { return };
        match context.declared.total(Measure::WordsStoredElsewhere) {
            Some(stated) if stated >= counted + in_doubt => open.iter().for_each(|&at| moves[at].is_spill = true),
            Some(stated) if stated <= counted => {}
            _ => code.coverage.lose_counts(
                line_at(first),
                "an address is used only in bundles, where LLVM writes no comment, so it may be a spill or a variable",
            ),
        }
    }

    /// A slot that takes several instructions has its whole size in the comment of each.
    fn join_parts(&self, code: &mut ReportCode) {
        let mut parts: Vec<_> = self.parts.iter().map(|&(at, whole)| (code.moves[at], whole)).collect();
        parts.sort_by_key(|(each, _)| (each.place, each.offset()));
        let mut rest = &parts[..];
        while let [(first, whole), ..] = rest {
            let end = first.offset() + i64::from(*whole);
            let is_inside = |(each, own): &&(SlotMove, u32)| {
                each.place == first.place && own == whole && each.end() <= end
            };
            let (inside, later) = rest.split_at(rest.iter().take_while(is_inside).count());
            code.slot_ends.insert((first.place, first.offset()), inside[inside.len() - 1].0.end());
            rest = later;
        }
    }

    /// Other descriptors lead to memory that is no part of the frame.
    fn drop_other_memory(&mut self, function: &Function, code: &ReportCode, context: &Context) {
        let uses = &mut self.clues.uses;
        if uses.iter().all(|each| each.descriptor.is_none()) {
            return;
        }
        let marked = uses.iter().find(|each| code.moves[each.at].is_spill);
        let own = marked.map_or_else(|| context.dialect.frame_descriptor(function), |each| each.descriptor);
        let is_other = |each: &mut FrameUse| {
            !code.moves[each.at].is_spill && each.descriptor.is_some() && each.descriptor != own
        };
        self.elsewhere.extend(uses.extract_if(.., is_other).map(|each| each.at));
    }

    /// A slot whose stores all lack their comments, or whose reloads do, shows that some were filtered out. Every
    /// access to a slot then counts.
    fn restore_lost_comments(&self, code: &mut ReportCode, context: &Context, line_at: LineAt) {
        if context.evidence != SpillEvidence::Comments {
            return;
        }
        let marked = |direction| {
            MemoryRanges::of(code.moves.iter().filter(|each| each.is_spill && each.direction == direction))
        };
        let (stored, reloaded) = (marked(Direction::Store), marked(Direction::Reload));
        let is_unmarked_in_slot = |&at: &usize| {
            let each = &code.moves[at];
            !each.is_spill && (stored.overlap(each) || reloaded.overlap(each))
        };
        let unmarked: Vec<usize> =
            self.clues.uses.iter().map(|each| each.at).filter(is_unmarked_in_slot).collect();
        let lacks_like = |each: &&SlotMove| match each.direction {
            Direction::Store => !stored.overlap(each),
            Direction::Reload => !reloaded.overlap(each),
        };
        let Some(first) = unmarked.iter().map(|&at| &code.moves[at]).find(lacks_like) else { return };
        let cause = "an access to a spill slot lacks its comment, so such accesses are inferred";
        code.coverage.note(line_at(first.position()), cause);
        for at in unmarked {
            (code.moves[at].is_spill, code.moves[at].is_inferred) = (true, true);
        }
        if let Some(frame) = context.frame {
            infer(code, &self.clues, frame, Uncommented::Updates);
        }
    }

    /// Decides on the accesses of a function in which LLVM marked none.
    fn find_unmarked(&self, code: &mut ReportCode, context: &Context, line: u32, line_at: LineAt) {
        // Where a save lacks its comment, the comments were filtered out.
        let unmarked_save =
            if !code.moves.iter().any(|each| each.is_spill) { self.unmarked_save } else { None };
        match (context.evidence, context.frame, unmarked_save) {
            (SpillEvidence::Comments, _, None) => {}
            (evidence, Some(frame), _) => {
                for &position in &self.unread_offsets {
                    let cause = "an offset from the stack pointer is a name, or a number in a syntax that is not read";
                    code.coverage.lose_counts(line_at(position), cause);
                }
                if evidence == SpillEvidence::SpillArea {
                    infer(code, &self.clues, frame, Uncommented::Pairs);
                } else {
                    infer(code, &self.clues, frame, Uncommented::All);
                    code.coverage.weaken(Basis::Inferred);
                }
                let mut copies = code.copies.iter();
                if let Some(&(position, ..)) = copies.find(|&&(_, to, _)| context.dialect.parks_in(to)) {
                    let cause = "a copy to another kind of register may be a spill, and is not counted without LLVM's comment";
                    code.coverage.note(line_at(position), cause);
                }
            }
            (SpillEvidence::Comments, None, Some(position)) => code.coverage.lose_counts(
                line_at(position),
                "a register is saved with no Spill comment, so spills may lack theirs",
            ),
            (_, None, _) => code
                .coverage
                .lose_counts_quietly(line, "the function has none of LLVM's Spill and Reload comments"),
        }
        mark_saves(code, &self.clues);
    }
}

fn is_in_memory(each: &SlotMove) -> bool {
    matches!(each.place, SlotPlace::Memory(..))
}

/// Such accesses are counted, but which of them share a slot is not known.
fn note_unfollowed_addresses(code: &mut ReportCode, slots: &Slots, line_at: LineAt) {
    let mut is_stored = vec![false; slots.slots.len()];
    for (slot, each) in &slots.moves {
        is_stored[*slot] |= each.direction == Direction::Store;
    }
    for &(slot, each) in slots.spills().filter(|(_, each)| is_in_memory(each)) {
        let line = line_at(each.position());
        if matches!(each.place, SlotPlace::Memory(ValueBase::Unknown(_), _)) {
            code.coverage.lose_slots(line, "a spill comment matches no access whose address can be followed");
        } else if !code.coverage.is_excerpt
            && !each.is_inferred
            && !std::mem::replace(&mut is_stored[slot], true)
        {
            code.coverage.lose_slots(line, "a reload matches no store, so some address was not followed");
        }
    }
}

/// Stretches of memory, each by its start and with its bytes.
struct MemoryRanges(BTreeMap<(SlotPlace, i64), u32>);

impl MemoryRanges {
    fn of<'a>(moves: impl Iterator<Item = &'a SlotMove>) -> Self {
        Self(moves.map(|each| ((each.place, each.offset()), each.bytes)).collect())
    }

    fn has_place(&self, place: SlotPlace) -> bool {
        self.0.range((place, i64::MIN)..).next().is_some_and(|(&(own, _), _)| own == place)
    }

    fn overlap(&self, each: &SlotMove) -> bool {
        let below = self.0.range(..(each.place, each.end())).next_back();
        below.is_some_and(|(&(place, start), &bytes)| {
            place == each.place && each.offset() < start + i64::from(bytes)
        })
    }
}

/// The scratch accesses that are no spills, and do not save a register that a spill borrows.
fn add_array(code: &mut ReportCode, evidence: SpillEvidence) {
    let address = |each: &SlotMove| (each.place, each.offset());
    let borrowed: FxHashSet<_> =
        borrowings(&code.moves).iter().map(|span| address(&code.moves[span.start])).collect();
    let others = code
        .moves
        .iter()
        .filter(|each| is_in_memory(each) && !each.is_spill && !borrowed.contains(&address(each)));
    code.array_accesses = others.map(|each| (each.position(), each.direction, each.bytes)).collect();
    let Some(&(position, ..)) = code.array_accesses.first() else { return };
    let count = counted(code.array_accesses.len(), "scratch instruction");
    code.arrays.push(Array {
        index: None,
        description: match evidence {
            SpillEvidence::Comments => format!("{count} with no Spill or Reload comment"),
            _ => format!("{count} outside the spill slots"),
        },
        position: Some(position),
    });
}
