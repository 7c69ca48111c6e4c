//! Sorts the stretches that were followed by value, into pieces, and by place, into the rows of the chart.

use rustc_hash::FxHashMap;

use super::follow::Followed;
use super::{Lives, Mark, Occupant, Piece, PlaceKind, Role, ValueId};
use crate::proof::{Side, TrackedHome};
use crate::report::Analysis;

/// A word of a value is in a place, from one time through another.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    pub word: u32,
    pub place: usize,
    /// An index into the value's pieces.
    pub piece: u32,
    pub from: u32,
    pub to: u32,
    /// The latest `to` of this stay and the value's earlier ones.
    pub reach: u32,
}

/// Sets of stretches that are joined as they are found to belong together.
struct StretchGroups(Vec<usize>);

impl StretchGroups {
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a] = b;
    }
}

impl Lives {
    pub(super) fn gather(&mut self, followed: &Followed, homes: &[TrackedHome], before: &Analysis) {
        let by_name: FxHashMap<&str, ValueId> =
            before.code.virtuals.iter().map(|register| register.name.as_str()).zip(self.all()).collect();
        let owner = |home: &TrackedHome| match home {
            TrackedHome::Virtual { name, word } => Some((*by_name.get(name.as_str())?, *word)),
            _ => None,
        };
        let owners: Vec<Option<(ValueId, u32)>> = homes.iter().map(owner).collect();
        let mut own_stretches = vec![Vec::new(); self.values.len()];
        self.occupants = vec![Vec::new(); self.places.all.len()];
        for (at, stretch) in followed.stretches.iter().enumerate() {
            let (place, from, to) = (self.places.locate(stretch.home).place, stretch.from, stretch.to);
            let owner = owners[stretch.owner.0 as usize];
            self.occupants[place].push(Occupant { value: owner.map(|(value, _)| value), from, to });
            let Some((value, word)) = owner else { continue };
            self.stays[value.0 as usize].push(Stay { word, place, piece: 0, from, to, reach: 0 });
            own_stretches[value.0 as usize].push(at);
            if let (TrackedHome::Virtual { name, .. }, home @ TrackedHome::Physical { .. }) =
                (&homes[stretch.owner.0 as usize], &homes[stretch.home.0 as usize])
            {
                self.assigned.entry((name.clone(), word)).or_insert_with(|| home.clone());
            }
        }
        self.occupants.iter_mut().for_each(merge_occupants);
        for (at, (place, occupants)) in self.places.all.iter().zip(&self.occupants).enumerate() {
            self.busy.push(merged(occupants.iter().map(|occupant| [occupant.from, occupant.to]).collect()));
            self.unit_places.extend(place.unit.map(|unit| (unit, at)));
        }

        let mut groups = StretchGroups((0..followed.stretches.len()).collect());
        followed.joins.iter().for_each(|&(a, b)| groups.join(a, b));
        let mut ranks = vec![0; before.code.blocks.len()];
        before.code.graph.reverse_postorder.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let mut piece_of = vec![0; followed.stretches.len()];
        for (value, own) in own_stretches.iter().enumerate() {
            self.join_neighbours(value, own, followed, &mut groups);
            let mut pieces: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
            own.iter().for_each(|&at| pieces.entry(groups.leader(at)).or_default().push(at));
            let mut pieces: Vec<Vec<usize>> = pieces.into_values().collect();
            let start = |&at: &usize| (ranks[followed.stretches[at].block], followed.stretches[at].from, at);
            pieces.sort_by_cached_key(|members| members.iter().map(start).min());
            for (index, members) in pieces.iter().enumerate() {
                members.iter().for_each(|&at| piece_of[at] = index as u32);
                let piece = self.piece(members, followed);
                self.values[value].pieces.push(piece);
            }
            for (stay, &at) in self.stays[value].iter_mut().zip(own) {
                stay.piece = piece_of[at];
            }
            self.stays[value].sort_unstable_by_key(|stay| stay.from);
            let mut reach = 0;
            for stay in &mut self.stays[value] {
                reach = stay.to.max(reach);
                stay.reach = reach;
            }
            if self.values[value].pieces.iter().any(|piece| piece.kind == PlaceKind::Virtual) {
                self.unassigned_kinds.insert(before.code.virtuals[value].class as u32);
            }
        }

        let mut marks = Vec::new();
        for &(id, role, at) in &followed.roles {
            let Some((value, _)) = owners[followed.stretches[at].owner.0 as usize] else { continue };
            marks.push((value, self.clock.after_position(id), role, id, at));
        }
        marks.sort_unstable();
        marks.dedup_by_key(|&mut (value, position, role, ..)| (value, position, role));
        for (value, _, role, id, at) in marks {
            let life = &mut self.values[value.0 as usize];
            life.marks.push(Mark { side: Side::After, id, role, piece: Some(piece_of[at]) });
            if matches!(role, Role::Store | Role::Reload) {
                life.cost += before.block_frequency(followed.stretches[at].block);
            }
        }
    }

    /// Joins all that a value has in one slot, and what it has in one register or tuple without a break.
    fn join_neighbours(&self, value: usize, own: &[usize], followed: &Followed, groups: &mut StretchGroups) {
        let mut sorted = Vec::with_capacity(own.len());
        for (&at, stay) in own.iter().zip(&self.stays[value]) {
            let (stretch, kind) = (&followed.stretches[at], self.places.all[stay.place].kind);
            let location = self.places.locate(stretch.home);
            let first_word = match kind {
                PlaceKind::Register => location.word.wrapping_sub(stay.word),
                _ => 0,
            };
            let empty_block =
                (kind.is_register() && !stretch.has_instructions(&self.clock)).then_some(stretch.block);
            sorted.push((
                (kind, first_word, &location.virtual_register, empty_block),
                stay.from,
                stay.to,
                at,
            ));
        }
        sorted.sort_unstable();
        for together in sorted.chunk_by(|a, b| a.0 == b.0) {
            let mut end = together[0].2;
            for pair in together.windows(2) {
                let ((kind, ..), from, to, at) = pair[1];
                // From one block to the next, only an edge joins.
                let starts_block = from == self.clock.blocks[followed.stretches[at].block].start;
                if !kind.is_register() || from <= end || from == end + 1 && !starts_block {
                    groups.join(pair[0].3, at);
                }
                end = end.max(to);
            }
        }
    }

    fn piece(&self, members: &[usize], followed: &Followed) -> Piece {
        let stretches = || members.iter().map(|&at| &followed.stretches[at]);
        let locations = || stretches().map(|stretch| self.places.locate(stretch.home));
        let mut places: Vec<_> = locations().map(|location| &self.places.all[location.place]).collect();
        places.sort_by_key(|place| (place.rank, &place.name));
        let mut names = vec![places[0].name.as_str(), places[places.len() - 1].name.as_str()];
        names.dedup();

        let positions =
            stretches().filter(|it| it.has_instructions(&self.clock)).map(|it| [it.from / 2, it.to / 2]);
        let spans = merged(positions.collect()).into_iter();
        Piece {
            place: names.join("–"),
            kind: places[0].kind,
            virtual_register: locations().find_map(|location| location.virtual_register.clone()),
            spans: spans.map(|span| span.map(|position| self.clock.ids[position as usize])).collect(),
        }
    }
}

/// The same numbers as the fewest ranges, in order. Both ends are included.
pub(super) fn merged(mut ranges: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
    ranges.sort_unstable();
    ranges.dedup_by(|next, last| {
        let touches = next[0] <= last[1] + 1;
        if touches {
            last[1] = last[1].max(next[1]);
        }
        touches
    });
    ranges
}

fn merge_occupants(occupants: &mut Vec<Occupant>) {
    occupants.sort_unstable_by_key(|occupant| occupant.value);
    let mut all = Vec::new();
    for same in occupants.chunk_by(|a, b| a.value == b.value) {
        let ranges = merged(same.iter().map(|occupant| [occupant.from, occupant.to]).collect());
        all.extend(ranges.into_iter().map(|[from, to]| Occupant { value: same[0].value, from, to }));
    }
    all.sort_unstable_by_key(|occupant| (occupant.from, occupant.to));
    *occupants = all;
}
