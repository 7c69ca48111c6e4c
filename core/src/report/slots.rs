//! Groups moves into slots: by number where the input has one, else by address or by (VGPR, lane).

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Base, Code, Direction, Move, Place, within};
use super::data::Storage;
use crate::mir::{FrameIndex, Function};

pub(crate) struct Slots {
    /// In order of index.
    pub slots: Vec<Slot>,
    /// The moves that belong to a slot, each with its place in `slots`, in order of position.
    pub moves: Vec<(usize, Move)>,
}

pub(crate) struct Slot {
    pub index: FrameIndex,
    /// The stretches of storage that make it up, in order.
    pub pieces: Vec<Piece>,
    /// Its lanes travel with their register to memory or to another register, and are not followed there.
    pub travels: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub place: Place,
    pub start: i64,
    pub end: i64,
}

impl Slots {
    pub fn find(function: &Function, code: &Code) -> Self {
        let (moves, travelling) = follow_lanes(code);
        let mut spills: Vec<&Move> = moves.iter().filter(|each| each.is_spill).collect();
        spills.sort_by_key(|each| (each.slot.is_none(), each.slot, each.place, each.offset));

        let mut slots: Vec<Slot> = Vec::new();
        let mut next_index = function.frame().next_index().0;
        let mut previous = None;
        for each in spills {
            let piece =
                Piece { place: each.place, start: each.offset, end: each.offset + i64::from(each.bytes) };
            let same = previous.replace(each.slot) == Some(each.slot);
            let last = slots.last_mut().filter(|_| same);
            let joins = |last: &Piece| {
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
                    slots.push(Slot { index, pieces: vec![piece], travels: false });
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
            let end = by_address.partition_point(|(piece, _)| {
                (piece.place, piece.start) < (each.place, each.offset + i64::from(each.bytes))
            });
            let overlapping = by_address[..end]
                .iter()
                .rev()
                .take_while(|(piece, _)| piece.place == each.place && piece.end > each.offset);
            owned.extend(overlapping.take(if each.is_spill { 1 } else { 16 }).map(|&(_, at)| (at, each)));
        }
        Self { slots, moves: owned }
    }

    /// The stores and reloads, without the other accesses that overlap a slot.
    pub fn spills(&self) -> impl Iterator<Item = &(usize, Move)> {
        self.moves.iter().filter(|(_, each)| each.is_spill)
    }
}

impl Slot {
    pub fn bytes(&self) -> u32 {
        self.pieces.iter().map(|piece| piece.end - piece.start).sum::<i64>().try_into().unwrap_or(u32::MAX)
    }

    /// The four-byte parts of the slot that a move touches.
    pub fn parts(&self, each: &Move) -> std::ops::Range<u32> {
        let mut before = 0;
        for piece in &self.pieces {
            let (start, end) =
                (each.offset.max(piece.start), (each.offset + i64::from(each.bytes)).min(piece.end));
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
    pub fn part_count(&self) -> u32 {
        self.bytes().div_ceil(4).clamp(1, 256)
    }

    pub fn storage(&self, function: &Function) -> Storage {
        match self.pieces[0].place {
            // Until it is lowered, a scalar spill is only promised to lanes.
            Place::Object(index)
                if function
                    .frame()
                    .get(index)
                    .is_some_and(|object| object.stack_id.as_deref() == Some("sgpr-spill")) =>
            {
                Storage::Lanes
            }
            Place::Object(_) | Place::Memory(_) => Storage::Memory,
            Place::Lanes(_) => Storage::Lanes,
            Place::Register(_) => Storage::Register,
        }
    }

    /// Where it is, such as `v40[3]` or `sp-24`.
    pub fn home(&self, code: &Code) -> String {
        let describe = |piece: &Piece| match piece.place {
            Place::Object(index) => Some(index.to_string()),
            Place::Memory(Base::Zero) => Some(format!("scratch{:+}", piece.start)),
            Place::Memory(Base::Entry(unit)) => {
                Some(format!("{}{:+}", code.register_name(unit), piece.start))
            }
            Place::Memory(Base::Computed(_, unit)) => {
                Some(format!("{}′{:+}", code.register_name(unit), piece.start))
            }
            Place::Memory(Base::Unknown(_)) => Some("unknown address".to_owned()),
            Place::Lanes(unit) if piece.end - piece.start == 4 => {
                Some(format!("{}[{}]", code.register_name(lane_register(unit)), piece.start / 4))
            }
            Place::Lanes(unit) => Some(format!(
                "{}[{}:{}]",
                code.register_name(lane_register(unit)),
                piece.start / 4,
                piece.end / 4 - 1
            )),
            Place::Register(unit) => Some(code.register_name(unit)),
        };
        let mut names: Vec<String> = self.pieces.iter().filter_map(describe).collect();
        names.dedup();
        names.join(" ")
    }
}

/// One register may hold several sets of lanes in turn. Bits from here up tell them apart.
const GENERATION: u32 = 1 << 24;

/// The register in which a set of lanes was first written.
pub(crate) fn lane_register(lanes: u32) -> u32 {
    lanes % GENERATION
}

/// A register of lanes is itself copied, spilled and reloaded into other registers. This renames each
/// lane move after the set of lanes it reaches, and drops reads of lanes that no spill wrote, which are
/// the program's own. It also gives the sets that travel so.
///
/// Layout order stands in for control flow: a reload comes just before its use, and a first pass finds
/// what each place in memory holds.
fn follow_lanes(code: &Code) -> (Vec<Move>, FxHashSet<Place>) {
    let mut moves = code.moves.clone();
    let mut travelling = FxHashSet::default();
    if !moves.iter().any(|each| matches!(each.place, Place::Lanes(_))) {
        return (moves, travelling);
    }
    let written_in: FxHashSet<Place> =
        moves.iter().filter(|each| each.direction == Direction::Store).map(|each| each.place).collect();
    let mut in_memory: FxHashMap<(Place, i64), u32> = FxHashMap::default();
    for _ in 0..2 {
        let mut in_register: FxHashMap<u32, u32> = FxHashMap::default();
        let mut generations: FxHashMap<u32, u32> = FxHashMap::default();
        // Registers whose lanes are safe elsewhere and which have since been given something else.
        let mut stored_away: FxHashSet<u32> = FxHashSet::default();
        let mut from = 0;
        for (renamed, each) in moves.iter_mut().zip(&code.moves) {
            for &(_, to, source) in within(&code.copies, from..each.position, |copy| copy.0) {
                if let Some(&lanes) = in_register.get(&source.first).filter(|_| to.count == 1) {
                    in_register.insert(to.first, lanes);
                    travelling.insert(Place::Lanes(lanes));
                }
            }
            for touch in code.touches_in(from..each.position).iter().filter(|touch| touch.writes) {
                let is_move = |position| {
                    !within(&code.moves, position..position + 1, |each| each.position).is_empty()
                        || !within(&code.copies, position..position + 1, |copy| copy.0).is_empty()
                };
                if stored_away.contains(&touch.units.first) && !is_move(touch.position) {
                    stored_away.remove(&touch.units.first);
                    in_register.remove(&touch.units.first);
                }
            }
            from = each.position;
            let register = each.register.filter(|units| units.count == 1).map(|units| units.first);
            match (each.place, each.direction, register) {
                (Place::Lanes(unit), Direction::Store, _) => {
                    let lanes = *in_register.entry(unit).or_insert_with(|| {
                        let generation = generations.entry(unit).or_default();
                        *generation = generation.saturating_add(1).min(255);
                        unit + (*generation - 1) * GENERATION
                    });
                    renamed.place = Place::Lanes(lanes);
                }
                (Place::Lanes(unit), Direction::Reload, _) => {
                    renamed.place = Place::Lanes(in_register.get(&unit).copied().unwrap_or(unit));
                    renamed.is_spill = each.slot.is_some()
                        || in_register.contains_key(&unit)
                        || written_in.contains(&each.place);
                }
                (place, Direction::Store, Some(unit)) => {
                    if let Some(&lanes) = in_register.get(&unit) {
                        in_memory.insert((place, each.offset), lanes);
                        travelling.insert(Place::Lanes(lanes));
                        stored_away.insert(unit);
                    }
                }
                (place, Direction::Reload, Some(unit)) => {
                    if let Some(&lanes) = in_memory.get(&(place, each.offset)) {
                        in_register.insert(unit, lanes);
                    }
                }
                _ => {}
            }
        }
    }
    (moves, travelling)
}
