//! Decides which accesses of a listing are spills where its comments leave that open, and what stays unknown.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Context;
use super::totals::words_stored;
use crate::listing::{Base, Direction, Mark, Measure, Units};
use crate::mir::Function;
use crate::report::{Array, Basis, Code, Move, Place, Slots, borrowings, counted};

/// Accesses are known by their index in `Code::moves`.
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
    /// By access.
    pub descriptors: Vec<Option<Units>>,
}

type LineAt<'a> = &'a dyn Fn(usize) -> u32;

impl Doubts {
    /// Takes the accesses that the comment at `position` stands for.
    pub fn add_marked(&mut self, code: &mut Code, mark: Mark, position: usize, moves: Vec<usize>) {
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
        code: &mut Code,
        context: &Context,
        line_at: LineAt,
    ) -> Slots {
        for &position in &self.unmatched {
            code.coverage.lose_counts(line_at(position), "a spill comment matches no access");
        }
        self.settle_partly_marked(code);
        self.settle_bare_bundles(code, context, line_at);
        self.join_parts(code);
        self.require_comments(code, context, function.line(), line_at);
        if code.moves.iter().any(|each| !matches!(each.place, Place::Memory(..))) {
            code.coverage.weaken(Basis::Inferred);
        }

        // Other descriptors lead to memory that is no part of the frame.
        let own =
            code.moves.iter().zip(&self.descriptors).find(|(each, _)| each.is_spill && is_in_memory(each));
        let own = own.map_or(context.dialect.frame_descriptor(), |(_, &descriptor)| descriptor);
        let mut descriptors = self.descriptors.iter();
        code.moves.retain(|each| {
            let descriptor = descriptors.next().copied().flatten();
            each.is_spill || descriptor.is_none() || descriptor == own
        });
        code.moves.sort_by_key(|each| each.position());
        let has_frame = context.declared.total(Measure::MemoryBytes) != Some(0);
        if code.knows_pressure && has_frame && code.coverage.counts != Basis::Unknown {
            code.arrays.extend(array(code));
        }

        let slots = Slots::find(function, code);
        let stated = context.declared.total(Measure::WordsStoredElsewhere);
        if stated > Some(0) && words_stored(&slots, false) == 0 {
            code.coverage.lose_counts(function.line(), "the metadata counts spills that no comment shows");
        }
        note_unfollowed_addresses(code, &slots, line_at);
        slots
    }

    /// Where a comment covers fewer bytes than its instructions move, the spills are those whose address
    /// is a slot elsewhere, and failing that the first.
    fn settle_partly_marked(&mut self, code: &mut Code) {
        if self.partly_marked.is_empty() {
            return;
        }
        let moves = &mut code.moves;
        let spills = Addresses::of(moves.iter().filter(|each| each.is_spill));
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
    fn settle_bare_bundles(&mut self, code: &mut Code, context: &Context, line_at: LineAt) {
        if self.in_bare_bundles.is_empty() || context.declared.comments_bundles {
            return;
        }
        let moves = &mut code.moves;
        let spills = Addresses::of(moves.iter().filter(|each| each.is_spill));
        let bundled: FxHashSet<usize> = self.in_bare_bundles.iter().copied().collect();
        let unmarked = moves.iter().enumerate().filter(|(at, each)| !each.is_spill && !bundled.contains(at));
        let variables = Addresses::of(unmarked.map(|(_, each)| each));
        let [stored, loaded] = [Direction::Store, Direction::Reload].map(|direction| {
            Addresses::of(
                self.in_bare_bundles.iter().map(|&at| &moves[at]).filter(|each| each.direction == direction),
            )
        });
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for &at in &self.in_bare_bundles {
            let each = &moves[at];
            let is_constant = match each.place {
                Place::Memory(Base::Computed(..), _) => spills.has_place(each.place),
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

        let words = |each: &Move| if each.direction == Direction::Store { each.bytes.div_ceil(4) } else { 0 };
        let counted: u32 = moves
            .iter()
            .filter(|each| each.is_spill && !matches!(each.place, Place::Lanes(_)))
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
    fn join_parts(&self, code: &mut Code) {
        let mut parts: Vec<_> = self.parts.iter().map(|&(at, whole)| (code.moves[at], whole)).collect();
        parts.sort_by_key(|(each, _)| (each.place, each.offset()));
        let mut rest = &parts[..];
        while let [(first, whole), ..] = rest {
            let end = first.offset() + i64::from(*whole);
            let is_inside =
                |(each, own): &&(Move, u32)| each.place == first.place && own == whole && each.end() <= end;
            let (inside, later) = rest.split_at(rest.iter().take_while(is_inside).count());
            code.slot_ends.insert((first.place, first.offset()), inside[inside.len() - 1].0.end());
            rest = later;
        }
    }

    /// Without comments, only a function that cannot have spilled unseen has a count.
    fn require_comments(&self, code: &mut Code, context: &Context, line: u32, line_at: LineAt) {
        if !context.is_commented {
            let may_hide_spills = !context.dialect.knows_every_register()
                || code.coverage.is_open
                || code.moves.iter().any(is_in_memory)
                || code.touches.iter().any(|touch| context.dialect.parks_in(touch.units));
            code.coverage.weaken(Basis::Inferred);
            if may_hide_spills {
                code.coverage
                    .lose_counts_quietly(line, "the function has none of LLVM's Spill and Reload comments");
            }
        } else if let Some(position) = self.unmarked_save
            && !code.moves.iter().any(|each| each.is_spill)
        {
            code.coverage.lose_counts(
                line_at(position),
                "a register is saved with no Spill comment, so spills may lack theirs",
            );
        }
    }
}

fn is_in_memory(each: &Move) -> bool {
    matches!(each.place, Place::Memory(..))
}

/// Such accesses are counted, but which of them share a slot is not known.
fn note_unfollowed_addresses(code: &mut Code, slots: &Slots, line_at: LineAt) {
    let mut is_stored = vec![false; slots.slots.len()];
    for (slot, each) in &slots.moves {
        is_stored[*slot] |= each.direction == Direction::Store;
    }
    for &(slot, each) in slots.spills().filter(|(_, each)| is_in_memory(each)) {
        let line = line_at(each.position());
        if matches!(each.place, Place::Memory(Base::Unknown(_), _)) {
            code.coverage.lose_slots(line, "a spill comment matches no access whose address can be followed");
        } else if !code.coverage.is_excerpt && !std::mem::replace(&mut is_stored[slot], true) {
            code.coverage.lose_slots(line, "a reload matches no store, so some address was not followed");
        }
    }
}

/// Stretches of memory, each by its start and with its bytes.
struct Addresses(BTreeMap<(Place, i64), u32>);

impl Addresses {
    fn of<'a>(moves: impl Iterator<Item = &'a Move>) -> Self {
        Self(moves.map(|each| ((each.place, each.offset()), each.bytes)).collect())
    }

    fn has_place(&self, place: Place) -> bool {
        self.0.range((place, i64::MIN)..).next().is_some_and(|(&(own, _), _)| own == place)
    }

    fn overlap(&self, each: &Move) -> bool {
        let below = self.0.range(..(each.place, each.end())).next_back();
        below.is_some_and(|(&(place, start), &bytes)| {
            place == each.place && each.offset() < start + i64::from(bytes)
        })
    }
}

/// The scratch accesses that are no spills, and do not save a register that a spill borrows.
fn array(code: &Code) -> Option<Array> {
    let address = |each: &Move| (each.place, each.offset());
    let borrowed: FxHashSet<_> =
        borrowings(&code.moves).iter().map(|span| address(&code.moves[span.start])).collect();
    let mut others = code
        .moves
        .iter()
        .filter(|each| is_in_memory(each) && !each.is_spill && !borrowed.contains(&address(each)));
    let position = others.next()?.position();
    let count = counted(others.count() + 1, "scratch instruction");
    Some(Array {
        index: None,
        description: format!("{count} with no Spill or Reload comment"),
        position: Some(position),
    })
}
