//! Groups moves into slots: by number where the input has one, else by address or by lane.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Basis;
use super::analysis::Analysis;
use super::code::{ReportCode, Scale, SlotMove, SlotPlace, within};
use super::data::Storage;
use super::lanes::{self, lane_register};
use crate::listing::ValueBase;
use crate::mir::{FrameIndex, Function};

pub(crate) struct Slots {
    /// In order of index.
    pub slots: Vec<FoundSlot>,
    /// The moves that belong to a slot, each with its place in `slots`, in order of position.
    pub moves: Vec<(usize, SlotMove)>,
}

/// Numbers the four-byte parts of all slots in one run.
pub(super) struct SlotWords<'a> {
    slots: &'a [FoundSlot],
    /// By slot, its first word.
    firsts: Vec<u32>,
    /// By word, its slot.
    pub owners: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct FoundSlot {
    pub index: FrameIndex,
    pub storage: Storage,
    /// The stretches of storage that make it up, in order.
    pub pieces: Vec<SlotPiece>,
    /// The size of its stack object, if it has one. Memory operands need not cover that: the two halves of
    /// a saved pair of scalars both name offset 0, and scalars that pass through lanes are stored as one dword.
    object_bytes: Option<u32>,
    /// Its lanes travel with their register to memory or to another register, and are not followed there.
    pub travels: bool,
    /// Whether the input says of any of its accesses that it is a spill.
    pub basis: Basis,
}

#[derive(Clone, Copy)]
pub(crate) struct SlotPiece {
    pub place: SlotPlace,
    pub start: i64,
    pub end: i64,
}

impl Slots {
    /// Takes the moves out of `code`.
    pub fn find(function: &Function, code: &mut ReportCode) -> Self {
        code.touches.shrink_to_fit();
        let mut moves = std::mem::take(&mut code.moves);
        moves.shrink_to_fit();
        let travelling = lanes::follow(code, &mut moves);
        // A scalar spill reaches memory through lanes of a temporary, which are not its home.
        let in_lanes = |each: &SlotMove| matches!(each.place, SlotPlace::Lanes(_));
        let in_memory = |each: &&SlotMove| matches!(each.place, SlotPlace::Object(_) | SlotPlace::Memory(..));
        let in_memory: FxHashSet<FrameIndex> =
            moves.iter().filter(in_memory).filter_map(|each| each.slot).collect();
        moves.retain(|each| !(in_lanes(each) && each.slot.is_some_and(|slot| in_memory.contains(&slot))));
        let mut spills: Vec<&SlotMove> = moves.iter().filter(|each| each.is_spill).collect();
        spills.sort_by_key(|each| (each.slot.is_none(), each.slot, each.place, each.offset()));

        let mut slots: Vec<FoundSlot> = Vec::new();
        let mut next_index = function.frame().next_index().0;
        let mut previous = None;
        for each in spills {
            let end = code
                .slot_ends
                .get(&(each.place, each.offset()))
                .map_or(each.end(), |&end| end.max(each.end()));
            let piece = SlotPiece { place: each.place, start: each.offset(), end };
            let same = previous.replace(each.slot) == Some(each.slot);
            let last = if same { slots.last_mut() } else { None };
            let joins = |last: &SlotPiece| {
                last.place == piece.place
                    && (piece.start < last.end || each.slot.is_some() && piece.start == last.end)
            };
            match last.map(|slot| &mut slot.pieces) {
                Some(pieces) if pieces.last().is_some_and(joins) => {
                    let at = pieces.len() - 1;
                    pieces[at].end = pieces[at].end.max(piece.end);
                }
                Some(pieces) if each.slot.is_some() => pieces.push(piece),
                _ => {
                    // Numbered slots sort first, so the numbers made up here are past all of theirs.
                    let index = each.slot.unwrap_or(FrameIndex(next_index));
                    next_index = next_index.max(index.0.saturating_add(1));
                    slots.push(FoundSlot::new(index, piece, function, code));
                }
            }
        }

        let mut by_address = Vec::new();
        for (at, slot) in slots.iter_mut().enumerate() {
            slot.travels = slot.pieces.iter().any(|piece| travelling.contains(&piece.place));
            by_address.extend(slot.pieces.iter().map(|piece| (*piece, at)));
        }
        by_address.sort_by_key(|(piece, _)| (piece.place, piece.start));
        let mut owned = Vec::with_capacity(moves.len());
        for each in moves {
            if let Some(index) = each.slot {
                owned.extend(slots.binary_search_by_key(&index, |slot| slot.index).ok().map(|at| (at, each)));
                continue;
            }
            let end = by_address
                .partition_point(|(piece, _)| (piece.place, piece.start) < (each.place, each.end()));
            let overlapping = by_address[..end]
                .iter()
                .rev()
                .take_while(|(piece, _)| piece.place == each.place && piece.end > each.offset());
            owned.extend(overlapping.take(if each.is_spill { 1 } else { 16 }).map(|&(_, at)| (at, each)));
        }
        for (at, _) in owned.iter().filter(|(_, each)| each.is_spill && !each.is_inferred) {
            slots[*at].basis = Basis::Stated;
        }
        Self { slots, moves: owned }
    }

    pub(super) fn words(&self) -> SlotWords<'_> {
        let (mut firsts, mut owners) = (Vec::new(), Vec::new());
        for (at, slot) in self.slots.iter().enumerate() {
            firsts.push(owners.len() as u32);
            owners.extend(std::iter::repeat_n(at, slot.part_count() as usize));
        }
        SlotWords { slots: &self.slots, firsts, owners }
    }

    pub fn moves_at(&self, position: usize) -> &[(usize, SlotMove)] {
        within(&self.moves, position..position + 1, |(_, each)| each.position())
    }

    /// The stores and reloads, without the other accesses that overlap a slot.
    pub fn spills(&self) -> impl Iterator<Item = &(usize, SlotMove)> {
        self.moves.iter().filter(|(_, each)| each.is_spill)
    }
}

impl SlotWords<'_> {
    /// Those that a move touches.
    pub fn of(&self, slot: usize, each: &SlotMove) -> Range<u32> {
        let (parts, first) = (self.slots[slot].parts(each), self.firsts[slot]);
        first + parts.start..first + parts.end
    }
}

impl FoundSlot {
    fn new(index: FrameIndex, piece: SlotPiece, function: &Function, code: &ReportCode) -> Self {
        let object = if piece.place == SlotPlace::Object(index) { function.frame().get(index) } else { None };
        let object_bytes =
            object.and_then(|object| u32::try_from(object.size).ok()).filter(|&bytes| bytes > 0);
        let is_for_lanes =
            object.zip(code.budget).is_some_and(|(object, budget)| budget.is_meant_for_lanes(object));
        let storage = match piece.place {
            SlotPlace::Object(_) if is_for_lanes => Storage::Lanes,
            SlotPlace::Object(_) | SlotPlace::Memory(..) => Storage::Memory,
            SlotPlace::Lanes(_) => Storage::Lanes,
            SlotPlace::Register(_) => Storage::Register,
        };
        Self { index, storage, pieces: vec![piece], object_bytes, travels: false, basis: Basis::Inferred }
    }

    /// Whether it is a lane through which other slots' values pass on their way to memory and back.
    pub fn is_staging(&self) -> bool {
        matches!(self.pieces[0].place, SlotPlace::Lanes(lanes) if lanes::is_staging(lanes))
    }

    pub fn bytes(&self) -> u32 {
        self.object_bytes.unwrap_or_else(|| self.accessed_bytes())
    }

    pub fn accessed_bytes(&self) -> u32 {
        self.pieces.iter().map(|piece| piece.end - piece.start).sum::<i64>().try_into().unwrap_or(u32::MAX)
    }

    /// The four-byte parts of the slot that a move touches.
    fn parts(&self, each: &SlotMove) -> Range<u32> {
        let mut before = 0;
        for piece in &self.pieces {
            let (start, end) = (each.offset().max(piece.start), each.end().min(piece.end));
            if piece.place == each.place && start < end {
                let part = |offset: i64| {
                    ((before + offset - piece.start) / 4).min(self.part_count() as i64 - 1) as u32
                };
                return part(start)..part(end - 1) + 1;
            }
            before += piece.end - piece.start;
        }
        0..0
    }

    /// Beyond 1 KiB, the last part stands for the rest.
    fn part_count(&self) -> u32 {
        self.accessed_bytes().div_ceil(4).clamp(1, 256)
    }

    /// Where it is, such as `v40[3]`, `s32+16` or `frame+128`; `%stack.3` until it has a place.
    pub fn home(&self, analysis: &Analysis) -> String {
        let code = &analysis.code;
        let describe = |&SlotPiece { place, start, end }: &SlotPiece| match place {
            SlotPlace::Object(index) => match analysis.function.frame().get(index) {
                Some(object) if code.laid_out.contains(&index) => format!("frame{:+}", object.offset),
                _ => index.to_string(),
            },
            SlotPlace::Memory(base, scale) => {
                let distance = match scale {
                    Scale::Bytes { vectors: 0 } => format!("{start:+}"),
                    Scale::Bytes { vectors } => format!("{start:+}{vectors:+}×vscale"),
                    Scale::Vectors { bytes } => format!("{bytes:+}{start:+}×vscale"),
                };
                match base {
                    ValueBase::Zero => format!("scratch{distance}"),
                    ValueBase::Entry(unit) => format!("{}{distance}", code.register_name(unit.into())),
                    ValueBase::Computed(_, unit) => format!("{}′{distance}", code.register_name(unit.into())),
                    ValueBase::Unknown(_) => "unknown address".to_owned(),
                }
            }
            SlotPlace::Lanes(unit) => {
                let (name, first, last) = (code.register_name(lane_register(unit)), start / 4, end / 4 - 1);
                if first == last { format!("{name}[{first}]") } else { format!("{name}[{first}:{last}]") }
            }
            SlotPlace::Register(unit) => code.register_name(unit),
        };
        let mut names: Vec<String> = self.pieces.iter().map(describe).collect();
        names.dedup();
        names.join(" ")
    }
}
