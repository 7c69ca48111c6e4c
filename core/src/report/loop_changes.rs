//! Two builds of a function, loop by loop.
//!
//! A loop's *load* is what one trip moves if it takes every branch, with its inner loops at their stated trips, or
//! else at a few. It rests on no guess of probabilities, so it changes only when the code does.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{LoopCost, TripsFrom};

/// A guessed trip count may be this many times too high or too low.
const SPREAD: f64 = 8.0;
const FEW_TRIPS: f64 = 4.0;
/// A loop that is entered in fewer trips of the loop around it than this may never run.
const RARELY: f64 = 0.25;
/// A trip that is this many times as long as in the other build may do the work of several.
const RESHAPED: f64 = 1.6;

/// A loop that only one build has counts towards the loop around it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LoopChange {
    pub before: Option<LoopCost>,
    pub after: Option<LoopCost>,
    /// Of a trip with its inner loops.
    pub trend: Trend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Trend {
    Worse,
    /// One build's trip is much longer, as if unrolled, and the answer depends on whether it is.
    Unclear,
    Better,
    Same,
}

/// A loop with all that is inside it.
#[derive(Clone, Copy, Default)]
pub(super) struct NestTotals {
    /// Of one trip, in accesses to memory.
    pub load: f64,
    /// Of one trip, in other instructions.
    length: f64,
    trips: f64,
    pub is_guessed: bool,
    /// Of all its trips, as estimated, and if every guess were too high.
    cost: f64,
    least_cost: f64,
}

struct Nest<'a> {
    loops: &'a [LoopCost],
    /// By loop and last for the function, the loops just inside it, in the order of the source.
    inner: Vec<Vec<usize>>,
    totals: Vec<NestTotals>,
}

pub(super) struct Pairing<'a> {
    nests: [Nest<'a>; 2],
    /// Each loop's index in either build. A pair comes before those inside it.
    pub pairs: Vec<[Option<usize>; 2]>,
}

impl Trend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Unclear => "cannot tell",
            Self::Better => "better",
            Self::Same => "same",
        }
    }

    /// A load may grow by `allowed`, where 1 is not at all.
    pub(super) fn of([old, new]: [NestTotals; 2], allowed: f64) -> Self {
        let between = |old: f64, new: f64| {
            if new > old * allowed * (1.0 + 1e-9) {
                Self::Worse
            } else if new < old * (1.0 - 1e-9) {
                Self::Better
            } else {
                Self::Same
            }
        };
        if !old.is_guessed && !new.is_guessed {
            return between(old.load * old.trips, new.load * new.trips);
        }
        let by_trip = between(old.load, new.load);
        match old.stretch_to(new) {
            Some(stretch)
                if (between(old.load * stretch, new.load) == Self::Worse) != (by_trip == Self::Worse) =>
            {
                Self::Unclear
            }
            _ => by_trip,
        }
    }
}

impl NestTotals {
    /// How many times as long the other's trip is, if that is far from 1. It is rounded away from 1, as
    /// unrolling does not repeat the instructions that count.
    fn stretch_to(self, other: Self) -> Option<f64> {
        let stretch = other.length / self.length;
        if !stretch.is_normal() || (1.0 / RESHAPED..=RESHAPED).contains(&stretch) {
            return None;
        }
        Some(if stretch > 1.0 { stretch.ceil() } else { stretch.recip().ceil().recip() })
    }

    fn add(&mut self, inner: Self) {
        self.load += inner.trips * inner.load;
        self.length += inner.trips * inner.length;
        self.cost += inner.cost;
        self.least_cost += inner.least_cost;
    }
}

impl<'a> Nest<'a> {
    fn new(loops: &'a [LoopCost]) -> Self {
        let own = |each: &LoopCost| {
            let is_guessed = each.trips_from == TripsFrom::Guess;
            let (cost, length) = (each.weighted_cost(), each.other_instructions.into());
            let trips = if is_guessed { FEW_TRIPS } else { each.trips };
            NestTotals { load: each.written.weighted(), length, trips, is_guessed, cost, least_cost: cost }
        };
        let mut totals: Vec<NestTotals> = loops.iter().map(own).chain([NestTotals::default()]).collect();
        let mut inner = vec![Vec::new(); totals.len()];
        for (index, each) in loops.iter().enumerate().rev() {
            if totals[index].is_guessed {
                totals[index].least_cost /= SPREAD;
            }
            // A saved report may say anything.
            let parent = each
                .parent
                .map(|parent| parent as usize)
                .filter(|&parent| parent < index)
                .unwrap_or(loops.len());
            let nest = totals[index];
            totals[parent].add(nest);
            inner[parent].push(index);
        }
        inner.iter_mut().for_each(|inner| inner.sort_by_key(|&index| (source_line(&loops[index]), index)));
        Self { loops, inner, totals }
    }

    fn is_rarely_entered(&self, each: &LoopCost) -> bool {
        let outer = each.parent.and_then(|parent| self.loops.get(parent as usize));
        each.frequency < RARELY * each.trips * outer.map_or(1.0, |outer| outer.frequency)
    }
}

/// Without its file, as two builds often come from copies of one.
fn source_line(each: &LoopCost) -> Option<u32> {
    each.site.source.as_ref()?.rsplit_once(':')?.1.parse().ok()
}

impl<'a> Pairing<'a> {
    /// The loops inside a pair go by their order if there are as many, as an edit moves lines, and else by their lines.
    pub fn new(before: &'a [LoopCost], after: &'a [LoopCost]) -> Self {
        let [old, new] = [before, after].map(Nest::new);
        let mut pairs = Vec::new();
        let mut pending = VecDeque::from([[Some(before.len()), Some(after.len())]]);
        while let Some([from, to]) = pending.pop_front() {
            let olds = from.map_or(&[][..], |index| &old.inner[index]);
            let news = to.map_or(&[][..], |index| &new.inner[index]);
            let line = |each: &LoopCost| if olds.len() == news.len() { None } else { source_line(each) };
            let mut unpaired: FxHashMap<Option<u32>, VecDeque<usize>> = FxHashMap::default();
            olds.iter().for_each(|&index| unpaired.entry(line(&before[index])).or_default().push_back(index));
            let first = pairs.len();
            for &index in news {
                let key = line(&after[index]);
                let partners =
                    if key.is_some() || olds.len() == news.len() { unpaired.get_mut(&key) } else { None };
                pairs.push([partners.and_then(VecDeque::pop_front), Some(index)]);
            }
            let mut gone: Vec<usize> = unpaired.into_values().flatten().collect();
            gone.sort_unstable();
            pairs.extend(gone.into_iter().map(|index| [Some(index), None]));
            pending.extend(&pairs[first..]);
        }
        Self { nests: [old, new], pairs }
    }

    pub fn loops(&self, pair: [Option<usize>; 2]) -> [Option<&'a LoopCost>; 2] {
        [0, 1].map(|side| pair[side].map(|index| &self.nests[side].loops[index]))
    }

    pub fn totals(&self, pair: [Option<usize>; 2]) -> [NestTotals; 2] {
        [0, 1].map(|side| pair[side].map_or_else(NestTotals::default, |index| self.nests[side].totals[index]))
    }

    /// The outermost loops that have no partner, as if they were one in each build.
    pub fn unpaired(&self) -> [NestTotals; 2] {
        let mut sums = [NestTotals { trips: 1.0, ..NestTotals::default() }; 2];
        for &pair in self.pairs.iter().filter(|pair| pair.contains(&None)) {
            let side = usize::from(pair[0].is_none());
            let nest = self.totals(pair)[side];
            if self.loops(pair)[side].is_some_and(|each| each.parent.is_none()) && nest.load > 0.0 {
                sums[side].add(nest);
                sums[side].is_guessed |= nest.is_guessed;
            }
        }
        sums
    }

    /// Those that move anything themselves, the worse ones first.
    pub fn changes(&self) -> Vec<LoopChange> {
        let mut changes = Vec::new();
        for &pair in &self.pairs {
            let loops = self.loops(pair);
            if loops.iter().flatten().any(|each| each.written.weighted() > 0.0) {
                let [before, after] = loops.map(Option::<&_>::cloned);
                changes.push(LoopChange { before, after, trend: Trend::of(self.totals(pair), 1.0) });
            }
        }
        let size = |change: &LoopChange| {
            let cost = |side: &Option<LoopCost>| side.as_ref().map_or(0.0, LoopCost::weighted_cost);
            (cost(&change.after) - cost(&change.before)).abs()
        };
        changes.sort_by(|a, b| a.trend.cmp(&b.trend).then(size(b).total_cmp(&size(a))));
        changes
    }

    /// Why the estimated `change` in the function's cost might as well have the other sign.
    pub fn doubt(&self, change: f64) -> Option<String> {
        let turns = |shift: f64| (change + shift) / change <= 1e-9;
        for &pair in self.pairs.iter().rev() {
            let [old, new] = self.totals(pair);
            let [before, after] = self.loops(pair);
            let name = after.or(before).map_or("", LoopCost::name);
            let own_change = new.cost - old.cost;
            let mut sides = self.nests.iter().zip([before, after]);
            if sides.any(|(nest, each)| each.is_some_and(|each| nest.is_rarely_entered(each)))
                && turns(-own_change)
            {
                return Some(format!(
                    "It depends on how often the loop at {name} is reached, which is not known."
                ));
            }
            if !old.is_guessed && !new.is_guessed {
                continue;
            }
            if old.stretch_to(new).is_some_and(|stretch| {
                turns(new.cost / stretch - new.cost) || turns(old.cost * (1.0 - stretch))
            }) {
                return Some(format!(
                    "A trip of the loop at {name} is much longer in one build, as if unrolled, and its trips are not known."
                ));
            }
            if let (Some(before), Some(after)) = (before, after) {
                // What the change would be if both went round as often.
                let shift = if old.is_guessed {
                    old.cost * (1.0 - after.trips / before.trips)
                } else {
                    new.cost * (before.trips / after.trips - 1.0)
                };
                if turns(shift) {
                    return Some(format!("The trips of the loop at {name} are not known in both builds."));
                }
            }
            if turns(own_change * (SPREAD - 1.0)) || turns(own_change * (1.0 / SPREAD - 1.0)) {
                return Some(format!("It depends on the trips of the loop at {name}, which are not known."));
            }
        }
        let [old, new] = self.totals(self.nests.each_ref().map(|nest| Some(nest.loops.len())));
        let with_few_trips = (new.least_cost - new.cost) - (old.least_cost - old.cost);
        turns(with_few_trips).then(|| "It depends on the trips of its loops, which are not known.".to_owned())
    }
}
