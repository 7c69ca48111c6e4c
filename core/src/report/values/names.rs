//! Gives the variables' names to the values that carry them.

use std::cmp::Reverse;

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::bindings::{Binding, Seat};
use super::flow::{HeldContent, ValueFlow, WordLocation};
use crate::listing::Direction;
use crate::mir::debug::DebugVariable;
use crate::report::{SlotMove, Slots};

/// A value keeps no more names than this. It has one for each inlined function that it is passed to.
const MOST_NAMES: usize = 32;
/// A variable is taken for an array if one of its pieces has this many of the same size before it.
const ARRAY_PIECE: u32 = 4;

/// An index into [`VariableNames::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NameId(u32);

#[derive(Default)]
pub(super) struct VariableNames {
    /// In order of first mention, each with whether it is an array.
    variables: Vec<(DebugVariable, bool)>,
    mentions: Vec<(HeldContent, NameId)>,
    /// The names said to be in the very location, and those of a root wherever it went. The best is first.
    direct: FxHashMap<HeldContent, Vec<NameId>>,
    by_root: FxHashMap<HeldContent, Vec<NameId>>,
}

impl VariableNames {
    /// Asks `flow` about every binding. [`Self::settle`] comes once that is settled.
    pub fn ask(bindings: &[Binding], slots: &Slots, flow: &mut ValueFlow) -> Self {
        let mut pieces = Vec::new();
        for (at, slot) in slots.slots.iter().enumerate() {
            pieces.extend(slot.pieces.iter().map(|piece| (piece.place, piece.start, at)));
        }
        pieces.sort_unstable();
        let mut names = Self::default();
        let mut ids = FxHashMap::default();
        for binding in bindings {
            let id = *ids.entry(&binding.variable).or_insert_with(|| {
                names.variables.push((binding.variable.clone(), false));
                NameId(names.variables.len() as u32 - 1)
            });
            names.variables[id.0 as usize].1 |= binding.piece >= Some(ARRAY_PIECE);
            let locations = match binding.seat {
                Seat::Register(units) => units.iter(),
                // GCC may put a variable in its slot just before the store, while another value is still there.
                Seat::Memory(..) if is_overwritten_next(binding, slots) => continue,
                Seat::Memory(place, offset) => {
                    let below = pieces.partition_point(|piece| (piece.0, piece.1) <= (place, offset));
                    let first_byte = SlotMove::spill(0, Direction::Reload, place, offset, 1, None);
                    pieces[..below].last().map_or(0..0, |&(.., slot)| flow.words(slot, &first_byte))
                }
            };
            let contents =
                locations.filter_map(|location| flow.content(WordLocation(location), binding.point));
            names.mentions.extend(contents.map(|content| (content, id)));
        }
        names
    }

    pub fn settle(&mut self, flow: &ValueFlow) {
        let mentions = std::mem::take(&mut self.mentions);
        self.by_root = self.ranked(mentions.iter().map(|&(content, id)| (flow.root(content), id)).collect());
        self.direct = self.ranked(mentions);
    }

    /// One constant may start off several variables, so what is said of the location itself counts first.
    pub fn of(&self, content: HeldContent, flow: &ValueFlow) -> &[NameId] {
        self.direct.get(&content).map_or_else(|| self.of_root(flow.root(content)), Vec::as_slice)
    }

    pub fn of_root(&self, root: HeldContent) -> &[NameId] {
        self.by_root.get(&root).map_or(&[], Vec::as_slice)
    }

    pub fn variable(&self, id: NameId) -> &DebugVariable {
        &self.variables[id.0 as usize].0
    }

    /// `sum`, or `acc[]`.
    pub fn label(&self, id: NameId) -> ArcStr {
        match &self.variables[id.0 as usize] {
            (variable, true) => format!("{}[]", variable.name).into(),
            (variable, false) => variable.name.clone(),
        }
    }

    /// Whether a name says nothing to the user: it is what a library's inlined method calls its operand.
    pub fn is_vague(&self, id: NameId) -> bool {
        let DebugVariable { name, is_inlined } = self.variable(id);
        *is_inlined && (name.starts_with('_') || ["self", "this", "rhs", "other"].contains(&name.as_str()))
    }

    /// Of a list with repeats, each name once: the function's own first, then the most mentioned.
    pub fn rank(&self, mut mentions: Vec<NameId>) -> Vec<NameId> {
        mentions.sort_unstable();
        let mut counted: Vec<_> = mentions.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
        counted.sort_by_key(|&(id, count)| (self.is_vague(id), self.variable(id).is_inlined, Reverse(count)));
        counted.into_iter().take(MOST_NAMES).map(|(id, _)| id).collect()
    }

    fn ranked(&self, mut mentions: Vec<(HeldContent, NameId)>) -> FxHashMap<HeldContent, Vec<NameId>> {
        mentions.sort_unstable();
        let runs = mentions.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| (run[0].0, self.rank(run.iter().map(|&(_, id)| id).collect()))).collect()
    }
}

/// Whether the instruction after a binding stores to its memory without reading it.
fn is_overwritten_next(binding: &Binding, slots: &Slots) -> bool {
    let next = slots.moves_at(binding.point.position);
    let Seat::Memory(place, offset) = binding.seat else { return false };
    next.iter().any(|(_, each)| each.place == place && each.offset() == offset)
        && next.iter().all(|(_, each)| each.direction == Direction::Store)
}
