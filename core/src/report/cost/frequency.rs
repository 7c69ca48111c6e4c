//! How often each block runs for one call of the function.
//!
//! Each loop, innermost first, is run once with a mass of 1 at its start. The mass that leaves becomes the
//! branch probabilities of the loop as one node of the loop around it.

use rustc_hash::FxHashMap;

use super::branches::Branches;
use super::trips::{CountedExit, TripCounter};
use super::{Frequencies, Trips, TripsFrom, Unit};
use crate::flow::Loops;
use crate::report::Analysis;

/// What a loop is taken to run where nothing says, as in LLVM.
pub(super) const GUESSED_TRIPS: f64 = 32.0;
/// The same for one that holds others whose trips are not stated, so that depth alone does not decide the ranking.
const GUESSED_OUTER_TRIPS: f64 = 16.0;
/// The trip count of a loop with no way out, as in LLVM.
const ENDLESS_TRIPS: f64 = 4096.0;
/// Keeps absurd nests finite.
const MAX_FREQUENCY: f64 = 1e30;

pub(super) type WeightedEdges = Vec<(usize, f64)>;

/// A loop, or the whole function.
#[derive(Clone, Default)]
struct Region {
    /// Its own blocks, and the header of each loop just inside it, which stands for that loop.
    members: Vec<usize>,
    /// Those of its own blocks that can leave it.
    exits: Vec<usize>,
    /// Whether a branch leaves it for another function.
    has_hidden_exit: bool,
    holds_uncounted_loop: bool,
    /// How often it is entered in one trip of the region around it.
    entering: f64,
    /// Where it is left for, and how likely each is.
    leaving: WeightedEdges,
}

struct Estimator<'a> {
    analysis: &'a Analysis<'a>,
    loops: &'a Loops,
    branches: Branches<'a>,
    /// By loop, and last the whole function.
    regions: Vec<Region>,
    /// By block, how often it runs in one trip of its innermost loop.
    in_a_trip: Vec<f64>,
}

pub(super) fn estimate(analysis: &Analysis) -> Frequencies {
    let (graph, loops) = (&analysis.code.graph, &analysis.loops);
    let whole = loops.loops.len();
    let mut regions = vec![Region::default(); whole + 1];
    for &block in &graph.reverse_postorder {
        let index = loops.innermost(block).unwrap_or(whole);
        regions[index].members.push(block);
        let Some(found) = loops.loops.get(index) else { continue };
        if graph.successors[block].iter().any(|&to| !loops.holds(index, to)) {
            regions[index].exits.push(block);
        }
        if found.header == block {
            regions[found.parent.unwrap_or(whole)].members.push(block);
        }
    }
    for &block in &analysis.code.coverage.leaving_blocks {
        loops.around(block).for_each(|index| regions[index].has_hidden_exit = true);
    }
    let in_a_trip = vec![0.0; graph.successors.len()];
    let mut estimator = Estimator { analysis, loops, branches: Branches::new(analysis), regions, in_a_trip };
    let mut trips = Vec::new();
    if whole > 0 {
        let counter = TripCounter::new(analysis);
        trips.extend((0..whole).map(|index| estimator.run_loop(index, &counter)));
    }
    estimator.run(whole, None);

    for index in (0..whole).rev() {
        let outer = loops.loops[index].parent.map_or(1.0, |parent| trips[parent].in_all);
        trips[index].in_all =
            (outer * estimator.regions[index].entering * trips[index].each_time).min(MAX_FREQUENCY);
    }
    let in_all = |(block, in_a_trip): (usize, &f64)| {
        in_a_trip * loops.innermost(block).map_or(1.0, |index| trips[index].in_all)
    };
    let mut blocks: Vec<f64> = estimator.in_a_trip.iter().enumerate().map(in_all).collect();
    add_stated_loops(&mut blocks, loops, &analysis.code.coverage.stated_loops);
    Frequencies {
        unit: Unit::PerCall,
        blocks,
        instructions: Vec::new(),
        in_a_trip: estimator.in_a_trip,
        is_in_every_trip: in_every_trip(analysis),
        trips,
    }
}

fn in_every_trip(Analysis { code, loops, dominators, .. }: &Analysis) -> Vec<bool> {
    // By loop, the last block that is on the way to each of its back edges.
    let mut last: Vec<Option<usize>> = vec![None; loops.loops.len()];
    for (block, predecessors) in code.graph.predecessors.iter().enumerate() {
        if !loops.is_entry(block) {
            continue;
        }
        let Some(index) = loops.innermost(block) else { continue };
        let latches = predecessors.iter().copied().filter(|&from| loops.holds(index, from));
        last[index] = latches.chain(last[index]).reduce(|a, b| dominators.common(a, b));
    }
    let is_sure = |block| {
        loops
            .innermost(block)
            .and_then(|index| last[index])
            .is_some_and(|last| dominators.dominates(block, last))
    };
    (0..code.blocks.len()).map(is_sure).collect()
}

impl Estimator<'_> {
    fn run_loop(&mut self, index: usize, counter: &TripCounter) -> Trips {
        let count = counter.count(index, &self.regions[index].exits);
        let edited = self.analysis.edited_trips(self.loops.loops[index].header);
        let ways_out = self.run(index, count) + usize::from(self.regions[index].has_hidden_exit);
        let region = &mut self.regions[index];
        let leaves: f64 = region.leaving.iter().map(|(_, mass)| mass).sum();
        self.branches.weigh_exits(&mut region.leaving, self.loops.loops[index].parent);
        let guess = match self.branches.are_given {
            true if leaves > 1e-9 => 1.0 / leaves,
            true => ENDLESS_TRIPS,
            false if region.holds_uncounted_loop => GUESSED_OUTER_TRIPS,
            false => GUESSED_TRIPS,
        };
        if let Some(parent) = self.loops.loops[index].parent {
            self.regions[parent].holds_uncounted_loop |= count.is_none() || ways_out != 1;
        }
        let (each_time, from) = match (edited, count) {
            (Some(edited), _) => (edited, TripsFrom::User),
            (_, Some(count)) if ways_out == 1 => (count.trips, TripsFrom::Code),
            (_, Some(count)) => (guess.min(count.trips), TripsFrom::Guess),
            (None, None) => (guess, TripsFrom::Guess),
        };
        Trips { each_time, from, in_all: 0.0 }
    }

    /// Runs one trip, and says how many edges leave.
    fn run(&mut self, index: usize, count: Option<CountedExit>) -> usize {
        let members = std::mem::take(&mut self.regions[index].members);
        let loops = self.loops;
        let inner = |member: usize| loops.innermost(member).filter(|&own| own != index);
        let starts_trip = |block: usize| loops.innermost(block) == Some(index) && loops.is_entry(block);
        let places: FxHashMap<usize, usize> = members.iter().copied().zip(0..).collect();
        // The member that is the block, or whose loop holds it.
        let place_of = |block: usize| {
            let standing = loops.around(block).take_while(|&each| each < index).last();
            places.get(&standing.map_or(block, |each| loops.loops[each].header)).copied()
        };

        // By member, its edges to other members and out of the region.
        let mut edges: Vec<(WeightedEdges, WeightedEdges)> = Vec::with_capacity(members.len());
        let mut waiting_for = vec![0; members.len()];
        for &member in &members {
            let all = match inner(member) {
                Some(inner) => std::mem::take(&mut self.regions[inner].leaving),
                None => {
                    let exits = self.regions[index].exits.len() as f64;
                    let stated = count.filter(|count| count.block == member).map(|count| 1.0 / count.trips);
                    self.branches.probabilities(member, stated, exits)
                }
            };
            let (mut staying, mut leaving) = (Vec::new(), Vec::new());
            for (to, probability) in all.into_iter().filter(|&(to, _)| !starts_trip(to)) {
                match place_of(to) {
                    Some(place) => staying.push((place, probability)),
                    None => leaving.push((to, probability)),
                }
            }
            staying.iter().for_each(|&(place, _)| waiting_for[place] += 1);
            edges.push((staying, leaving));
        }

        // Nothing else leads to an entry. Several share the mass evenly.
        let mut ready: Vec<usize> = (0..members.len()).filter(|&place| waiting_for[place] == 0).collect();
        let mut mass = vec![0.0; members.len()];
        ready.iter().for_each(|&place| mass[place] = 1.0 / ready.len() as f64);
        let mut left = Vec::new();
        while let Some(place) = ready.pop() {
            let (here, (staying, leaving)) = (mass[place], &edges[place]);
            match inner(members[place]) {
                Some(inner) => self.regions[inner].entering = here,
                None => self.in_a_trip[members[place]] = here,
            }
            left.extend(leaving.iter().map(|&(to, probability)| (to, here * probability)));
            for &(next, probability) in staying {
                mass[next] += here * probability;
                waiting_for[next] -= 1;
                if waiting_for[next] == 0 {
                    ready.push(next);
                }
            }
        }
        self.regions[index].leaving = left;
        self.regions[index].leaving.len()
    }
}

/// In an excerpt, a block runs more often for each loop around it that only comments tell of.
fn add_stated_loops(frequencies: &mut [f64], loops: &Loops, stated: &[(u32, bool)]) {
    for (block, (frequency, &(depth, _))) in frequencies.iter_mut().zip(stated).enumerate() {
        // What leads to a block that the start does not reach is left out.
        let within_excerpt = if *frequency > 0.0 { *frequency } else { 1.0 };
        let unseen = depth.saturating_sub(loops.depth(block)).min(20);
        *frequency = (within_excerpt * GUESSED_TRIPS.powi(unseen as i32)).min(MAX_FREQUENCY);
    }
}
