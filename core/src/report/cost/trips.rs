//! Finds the trip counts that the code states: a counter that starts at a constant distance from its bound,
//! and moves by a constant in each trip. It may be in a register or in a slot.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::TRIPS_ALLOWED;
use crate::listing::{
    CounterOperation, CounterRelation, CounterTerm, CounterTest, CounterWidth, Direction, Sum,
};
use crate::report::Analysis;
use crate::report::code::{SlotMove, SlotPlace, within};

/// How many blocks and instructions are looked at for one exit, and how many assignments in a row are followed.
const MOST_STEPS: u32 = 2000;
const MOST_ASSIGNMENTS: u32 = 12;
/// A loop with more exits is a search, not a count.
const MOST_EXITS: usize = 8;

/// A loop is left from this block in this trip, unless it was left earlier.
#[derive(Clone, Copy)]
pub(super) struct CountedExit {
    pub block: usize,
    pub trips: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CounterHome {
    Register(u32),
    Slot(SlotPlace, i64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CounterOrigin {
    Zero,
    /// What a home holds as the trip starts.
    Trip(CounterHome),
    /// What it holds as this block starts.
    Block(usize, CounterHome),
    /// What the instruction at this position gave it.
    Write(usize, CounterHome),
}

/// `origin + offset`. No sum of the 64-bit constants that a walk meets overflows that.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CounterValue {
    origin: CounterOrigin,
    offset: i128,
}

pub(super) struct TripCounter<'a> {
    analysis: &'a Analysis<'a>,
    /// By home, the positions that write it, in order.
    writes: FxHashMap<CounterHome, Vec<usize>>,
    steps_left: Cell<u32>,
}

/// Follows values backwards, as far as the start of a trip if there is a header.
#[derive(Clone, Copy)]
struct BackwardWalk<'a> {
    counter: &'a TripCounter<'a>,
    header: Option<usize>,
    assignments_left: u32,
}

impl<'a> TripCounter<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let mut writes: FxHashMap<CounterHome, Vec<usize>> = FxHashMap::default();
        for touch in analysis.code.touches.iter().filter(|touch| touch.writes && touch.units.is_physical()) {
            touch.units.iter().for_each(|unit| {
                writes.entry(CounterHome::Register(unit)).or_default().push(touch.position())
            });
        }
        for (_, each) in analysis.slots.moves.iter().filter(|(_, each)| each.direction == Direction::Store) {
            for offset in (each.offset()..each.end()).step_by(4) {
                writes.entry(CounterHome::Slot(each.place, offset)).or_default().push(each.position());
            }
        }
        Self { analysis, writes, steps_left: Cell::new(0) }
    }

    /// `exits` are the blocks of the loop itself that can leave it.
    pub fn count(&self, index: usize, exits: &[usize]) -> Option<CountedExit> {
        let Analysis { code, loops, dominators, .. } = self.analysis;
        let header = loops.loops[index].header;
        let (latches, entries): (Vec<usize>, Vec<usize>) =
            code.graph.predecessors[header].iter().partition(|&&from| loops.holds(index, from));
        if exits.len() > MOST_EXITS || !latches.iter().all(|&latch| dominators.dominates(header, latch)) {
            return None;
        }
        let count = |&block: &usize| {
            self.steps_left.set(MOST_STEPS);
            let (position, sum, relation, width) = self.test(block)?;
            let progress = |term| {
                let (start, step) = self.progress(index, term, position, &latches, &entries)?;
                let is_whole = !self.has_other_upper_half(term, start, &entries);
                is_whole.then(|| (start.read_as(width), step))
            };
            let ((left, left_step), (right, right_step)) = (progress(sum.left)?, progress(sum.right)?);
            let first = combine(left, right, sum.is_difference)
                .filter(|first| first.origin == CounterOrigin::Zero)?;
            let step = if sum.is_difference { left_step - right_step } else { left_step + right_step };
            Some(CountedExit { block, trips: trips(first.offset, step, relation)? })
        };
        let in_every_trip =
            |&&block: &&usize| latches.iter().all(|&latch| dominators.dominates(block, latch));
        exits.iter().filter(in_every_trip).filter_map(count).min_by(|a, b| a.trips.total_cmp(&b.trips))
    }

    fn take_step(&self) -> Option<()> {
        self.steps_left.set(self.steps_left.get().checked_sub(1)?);
        Some(())
    }

    /// The test that decides a block's one conditional branch, where it is made, and on how many bits.
    fn test(&self, block: usize) -> Option<(usize, Sum, CounterRelation, CounterWidth)> {
        let code = &self.analysis.code;
        if code.graph.successors[block].len() != 2 {
            return None;
        }
        let mut backwards =
            code.blocks[block].clone().rev().map(|position| (position, self.analysis.operation(position)));
        let (position, (flags, own), width) =
            backwards.by_ref().take(3).find_map(|(position, it)| Some((position, it.branch?, it.width)))?;
        if let CounterTest { sum: Some(sum), relation } = own {
            return Some((position, sum, relation?, width));
        }
        for (position, operation) in backwards {
            self.take_step()?;
            if let Some((_, test)) = operation.flags.filter(|(written, _)| *written == flags) {
                return Some((position, test?.sum?, own.relation.or(test?.relation)?, operation.width));
            }
        }
        None
    }

    /// What a term is in the first trip, and how much each trip adds.
    fn progress(
        &self,
        index: usize,
        term: CounterTerm,
        position: usize,
        latches: &[usize],
        entries: &[usize],
    ) -> Option<(CounterValue, i128)> {
        let Analysis { code, loops, .. } = self.analysis;
        let within = BackwardWalk {
            counter: self,
            header: Some(loops.loops[index].header),
            assignments_left: MOST_ASSIGNMENTS,
        };
        let value = within.term(term, position)?;
        let home = match value.origin {
            CounterOrigin::Zero => return Some((value, 0)),
            CounterOrigin::Trip(home) => home,
            CounterOrigin::Block(..) | CounterOrigin::Write(..) => return None,
        };
        let at_ends = |walk: BackwardWalk, blocks: &[usize]| {
            agreed(blocks.iter().map(|&block| walk.held(home, block, code.blocks[block].end)))
        };
        let next = at_ends(within, latches).filter(|next| next.origin == value.origin)?;
        let start = at_ends(BackwardWalk { header: None, ..within }, entries)?;
        Some((CounterValue { offset: start.offset + value.offset, ..start }, next.offset))
    }

    /// Of a pair of registers only the first is followed, so the second must start as no more than its sign.
    fn has_other_upper_half(&self, term: CounterTerm, start: CounterValue, entries: &[usize]) -> bool {
        let CounterTerm::Register(pair) = term else { return false };
        let before = BackwardWalk { counter: self, header: None, assignments_left: MOST_ASSIGNMENTS };
        let differs = |&block: &usize| {
            let upper = before.held(
                CounterHome::Register(pair.first + 1),
                block,
                self.analysis.code.blocks[block].end,
            );
            upper.is_some_and(|upper| {
                upper.origin == CounterOrigin::Zero && upper.offset != start.offset >> 32
            })
        };
        pair.count() == 2 && start.origin == CounterOrigin::Zero && entries.iter().any(differs)
    }

    fn last_write(&self, home: CounterHome, block: usize, before: usize) -> Option<usize> {
        let start = self.analysis.code.blocks[block].start;
        within(self.writes.get(&home)?, start..before, |&position| position).last().copied()
    }

    /// The one place of the frame, or lane, that an instruction touches.
    fn move_at(&self, position: usize) -> Option<&SlotMove> {
        let moves = self.analysis.slots.moves_at(position);
        let (_, first) = moves.first()?;
        moves.iter().all(|(_, each)| slot_of(each) == slot_of(first)).then_some(first)
    }

    fn home(&self, term: CounterTerm, position: usize) -> Option<CounterHome> {
        match term {
            CounterTerm::Constant(_) => None,
            CounterTerm::Register(register) => Some(CounterHome::Register(register.first)),
            CounterTerm::Other => self.move_at(position).map(slot_of),
        }
    }
}

impl CounterValue {
    /// As an instruction of this width takes it.
    fn read_as(self, width: CounterWidth) -> Self {
        let offset = if width == CounterWidth::Bits64 { self.offset } else { (self.offset as i32).into() };
        Self { offset, ..self }
    }

    /// As such an instruction leaves it in a whole register.
    fn written_as(self, width: CounterWidth) -> Self {
        if width == CounterWidth::ZeroExtended32 && self.origin == CounterOrigin::Zero {
            return Self { offset: (self.offset as u32).into(), ..self };
        }
        self.read_as(width)
    }
}

impl BackwardWalk<'_> {
    /// As the instruction at `position` reads it.
    fn term(self, term: CounterTerm, position: usize) -> Option<CounterValue> {
        if let CounterTerm::Constant(offset) = term {
            return Some(CounterValue { origin: CounterOrigin::Zero, offset: offset.into() });
        }
        self.held(self.counter.home(term, position)?, self.counter.analysis.code.block_at(position), position)
    }

    /// What a home holds in a block, just before a position. `None` if that takes too long to find.
    fn held(self, home: CounterHome, mut block: usize, mut before: usize) -> Option<CounterValue> {
        let code = &self.counter.analysis.code;
        loop {
            self.counter.take_step()?;
            if let Some(position) = self.counter.last_write(home, block, before) {
                return self.written(home, position);
            }
            match code.graph.predecessors[block][..] {
                [only] if block != 0 && Some(block) != self.header => {
                    (block, before) = (only, code.blocks[only].end)
                }
                _ => return self.merged(home, block),
            }
        }
    }

    /// What it holds where paths join.
    fn merged(self, home: CounterHome, join: usize) -> Option<CounterValue> {
        let code = &self.counter.analysis.code;
        let (mut values, mut pending, mut seen) = (Vec::new(), vec![join], FxHashSet::default());
        while let Some(block) = pending.pop() {
            if Some(block) == self.header || block == 0 {
                let origin = if Some(block) == self.header {
                    CounterOrigin::Trip(home)
                } else {
                    CounterOrigin::Block(0, home)
                };
                values.push(Some(CounterValue { origin, offset: 0 }));
                continue;
            }
            for &from in code.graph.predecessors[block].iter().filter(|&&from| seen.insert(from)) {
                self.counter.take_step()?;
                match self.counter.last_write(home, from, code.blocks[from].end) {
                    // A value that goes round an outer loop is not followed round it.
                    Some(_) if self.counter.analysis.dominators.dominates(join, from) => values.push(None),
                    Some(position) => values.push(self.written(home, position)),
                    None => pending.push(from),
                }
            }
        }
        Some(
            agreed(values.into_iter())
                .unwrap_or(CounterValue { origin: CounterOrigin::Block(join, home), offset: 0 }),
        )
    }

    fn written(self, home: CounterHome, position: usize) -> Option<CounterValue> {
        let earlier = Self { assignments_left: self.assignments_left.checked_sub(1)?, ..self };
        let counter = self.counter;
        let value = match (counter.analysis.operation(position), counter.move_at(position)) {
            (CounterOperation { result: Some((to, sum)), width, .. }, _)
                if counter.home(to, position) == Some(home) =>
            {
                let both = earlier.term(sum.left, position).zip(earlier.term(sum.right, position));
                both.and_then(|(left, right)| {
                    Some(combine(left, right, sum.is_difference)?.written_as(width))
                })
            }
            (_, Some(each @ SlotMove { register: Some(register), .. })) => match each.direction {
                Direction::Store if home == slot_of(each) => {
                    earlier.term(CounterTerm::Register(*register), position)
                }
                Direction::Reload if home == CounterHome::Register(register.first) => {
                    earlier.term(CounterTerm::Other, position)
                }
                _ => None,
            },
            _ => None,
        };
        Some(value.unwrap_or(CounterValue { origin: CounterOrigin::Write(position, home), offset: 0 }))
    }
}

fn slot_of(each: &SlotMove) -> CounterHome {
    CounterHome::Slot(each.place, each.offset())
}

fn agreed(mut values: impl Iterator<Item = Option<CounterValue>>) -> Option<CounterValue> {
    let first = values.next()??;
    values.all(|value| value == Some(first)).then_some(first)
}

fn combine(left: CounterValue, right: CounterValue, is_difference: bool) -> Option<CounterValue> {
    let origin = match (left.origin, right.origin) {
        (left, right) if is_difference && left == right => CounterOrigin::Zero,
        (origin, CounterOrigin::Zero) => origin,
        (CounterOrigin::Zero, origin) if !is_difference => origin,
        _ => return None,
    };
    let offset = if is_difference { left.offset - right.offset } else { left.offset + right.offset };
    Some(CounterValue { origin, offset })
}

/// The trip in which a sum that starts at `first` comes to stand otherwise to zero.
fn trips(first: i128, step: i128, relation: CounterRelation) -> Option<f64> {
    // `x <= 0` is `x - 1 < 0`.
    let first = first - i128::from(relation == CounterRelation::LessOrEqual);
    let steps = match relation {
        CounterRelation::Equal | CounterRelation::NotEqual => {
            (first.checked_rem(step)? == 0).then(|| -first / step).filter(|&steps| steps > 0)?
        }
        _ if first < 0 && step > 0 => (step - 1 - first) / step,
        _ if first >= 0 && step < 0 => first / -step + 1,
        _ => return None,
    };
    Some((steps + 1) as f64).filter(|trips| TRIPS_ALLOWED.contains(trips))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_what_running_the_loop_gives() {
        for (first, step) in (-20..20).flat_map(|first| (-5..5).map(move |step| (first, step))) {
            for relation in [CounterRelation::Equal, CounterRelation::Less, CounterRelation::LessOrEqual] {
                let holds = |steps: u32| match (relation, first + i128::from(steps) * step) {
                    (CounterRelation::Equal | CounterRelation::NotEqual, sum) => sum == 0,
                    (CounterRelation::Less, sum) => sum < 0,
                    (CounterRelation::LessOrEqual, sum) => sum <= 0,
                };
                let run = (1..100).find(|&steps| holds(steps) != holds(0)).map(|steps| f64::from(steps + 1));
                // A loop that goes on only while two things are equal counts nothing.
                let expected = if relation != CounterRelation::Equal || first != 0 { run } else { None };
                assert_eq!(trips(first, step, relation), expected, "{first} by {step}");
            }
        }
    }
}
