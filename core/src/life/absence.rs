//! When a value is live and in no register.

use super::competition::{Call, Competition};
use super::pieces::merged;
use super::{Lives, ValueId};

/// The times at which some of a value is live and in no register: ranges in order, with both ends included.
pub(super) struct Absence(pub Vec<[u32; 2]>);

/// What is counted at each time.
#[derive(Clone, Copy)]
enum Tally {
    LiveRanges,
    WordsAnywhere,
    WordsInRegisters,
}

impl Absence {
    pub fn has(&self, time: u32) -> bool {
        overlaps(&self.0, [time, time])
    }
}

/// For ranges that are in order and apart.
pub(super) fn overlaps(ranges: &[[u32; 2]], [from, to]: [u32; 2]) -> bool {
    let next = ranges.get(ranges.partition_point(|&[_, last]| last < from));
    next.is_some_and(|&[first, _]| first <= to)
}

impl Lives {
    pub(super) fn absence(&self, competition: &Competition, value: ValueId) -> Absence {
        let mut changes: Vec<(u32, Tally, i32)> = Vec::new();
        let mut add = |tally, ranges: Vec<[u32; 2]>| {
            for [from, to] in merged(ranges) {
                changes.extend([(from, tally, 1), (to + 1, tally, -1)]);
            }
        };
        let times = |range: &[u32; 2]| range.map(|point| self.clock.time_of_point(point));
        add(Tally::LiveRanges, competition.extent(value).iter().map(times).collect());
        let mut stays = self.stays[value.0 as usize].clone();
        stays.sort_unstable_by_key(|stay| stay.word);
        for word in stays.chunk_by(|a, b| a.word == b.word) {
            let in_registers = word.iter().filter(|stay| self.places.all[stay.place].kind.is_register());
            add(Tally::WordsAnywhere, word.iter().map(|stay| [stay.from, stay.to]).collect());
            add(Tally::WordsInRegisters, in_registers.map(|stay| [stay.from, stay.to]).collect());
        }
        changes.sort_unstable_by_key(|&(time, ..)| time);

        let (mut counts, mut absent) = ([0; 3], Vec::new());
        for pair in changes.windows(2) {
            let ((time, tally, change), (next_time, ..)) = (pair[0], pair[1]);
            counts[tally as usize] += change;
            let [live, anywhere, in_registers] = counts;
            if time < next_time && (in_registers < anywhere || live > 0 && anywhere == 0) {
                absent.push([time, next_time - 1]);
            }
        }
        Absence(merged(absent))
    }

    /// The calls that a value is live across without a register.
    pub(super) fn calls_missed<'a>(
        &self,
        competition: &'a Competition,
        value: ValueId,
        absence: &Absence,
    ) -> Vec<&'a Call> {
        let mut missed = Vec::new();
        for &[first, last] in competition.extent(value) {
            let start = competition.calls.partition_point(|call| call.points().start < first);
            for call in competition.calls[start..].iter().take_while(|call| call.points().start < last) {
                let is_absent = absence.has(self.clock.time_of_point(call.points().end - 1));
                if is_absent && competition.live_units(value, &call.points()) > 0 {
                    missed.push(call);
                }
            }
        }
        missed
    }
}
