//! Puts what a run measured in place of the estimates.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Frequencies, TripsFrom, Unit};
use crate::flow::Graph;
use crate::report::Analysis;

/// Instructions that are further apart than this are not next to each other.
const LONGEST_INSTRUCTION: u64 = 16;

/// Counts or samples by address, for one program or library.
#[derive(Debug)]
pub(crate) struct MeasuredProfile {
    unit: Unit,
    /// Each with its function's index in `starts`.
    counts: BTreeMap<u64, (f64, usize)>,
    indices: FxHashMap<String, usize>,
    /// By function, its lowest address.
    starts: Vec<u64>,
}

impl MeasuredProfile {
    pub fn new(unit: Unit) -> Self {
        Self { unit, counts: BTreeMap::new(), indices: FxHashMap::default(), starts: Vec::new() }
    }

    pub fn add(&mut self, function: &str, address: u64, count: f64) {
        let index = self.indices.get(function).copied().unwrap_or_else(|| {
            self.indices.insert(function.to_owned(), self.starts.len());
            self.starts.push(address);
            self.starts.len() - 1
        });
        self.starts[index] = self.starts[index].min(address);
        self.counts.entry(address).or_insert((0.0, index)).0 += count;
    }

    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.indices.keys().map(String::as_str)
    }

    /// By instruction. `None` if the profile does not have the function, or has other code in its place.
    fn counts_of(&self, name: &str, addresses: &[u64]) -> Option<Vec<f64>> {
        let first = *addresses.first()?;
        let owner = self.counts.get(&first).map(|&(_, index)| index);
        // An object file has other addresses than the program that it went into.
        let shift = match (self.indices.get(name), owner) {
            (Some(&index), _) if owner != Some(index) => self.starts[index].wrapping_sub(first),
            (None, Some(owner)) if self.starts[owner] != first => return None,
            (None, None) if self.unit == Unit::Samples => return None,
            _ => 0,
        };
        let addresses: Vec<u64> = addresses.iter().map(|address| address.wrapping_add(shift)).collect();
        let splits_an_instruction = |pair: &[u64]| {
            (2..=LONGEST_INSTRUCTION).contains(&pair[1].wrapping_sub(pair[0]))
                && self
                    .counts
                    .range(pair[0].saturating_add(1)..)
                    .next()
                    .is_some_and(|(&next, _)| next < pair[1])
        };
        if addresses.windows(2).any(splits_an_instruction) {
            return None;
        }
        Some(
            addresses
                .iter()
                .map(|address| self.counts.get(address).map_or(0.0, |&(count, _)| count))
                .collect(),
        )
    }
}

pub(super) fn apply(analysis: &Analysis, frequencies: &mut Frequencies) {
    let (code, loops) = (&analysis.code, &analysis.loops);
    let Some((unit, counts)) = measured(analysis) else { return };
    frequencies.unit = unit;
    frequencies.blocks =
        Vec::from_iter(code.blocks.iter().map(|positions| match &counts[positions.clone()] {
            // A sample falls on some instruction near the one that took the time.
            counts if unit == Unit::Samples => counts.iter().sum::<f64>() / counts.len().max(1) as f64,
            // One that repeats itself, as `rep stos` does, is counted each time.
            counts => counts.iter().copied().reduce(f64::min).unwrap_or(0.0),
        }));
    frequencies.trips.iter_mut().for_each(|trips| trips.in_all = 0.0);
    for (block, count) in frequencies.blocks.iter().enumerate() {
        if loops.is_entry(block)
            && let Some(index) = loops.innermost(block)
        {
            frequencies.trips[index].in_all += count;
        }
    }
    // Samples are too few to say how often a loop was entered.
    if unit == Unit::Samples {
        return;
    }
    frequencies.instructions = counts;
    let taken = edge_counts(&code.graph, &frequencies.blocks);
    let mut entered = vec![Some(0.0); loops.loops.len()];
    for (block, &count) in frequencies.blocks.iter().enumerate() {
        if loops.innermost(block).is_none() && frequencies.blocks[0] > 0.0 {
            frequencies.in_a_trip[block] = count / frequencies.blocks[0];
        }
        let Some(index) = loops.innermost(block).filter(|&index| frequencies.trips[index].in_all > 0.0)
        else {
            continue;
        };
        frequencies.in_a_trip[block] = count / frequencies.trips[index].in_all;
        for &from in code.graph.predecessors[block].iter().filter(|&&from| !loops.holds(index, from)) {
            entered[index] = entered[index].zip(taken.get(&(from, block))).map(|(sum, count)| sum + count);
        }
    }
    for (trips, entered) in frequencies.trips.iter_mut().zip(entered) {
        if let Some(entered) = entered.filter(|&entered| entered > 0.0) {
            (trips.each_time, trips.from) = (trips.in_all / entered, TripsFrom::Profile);
        } else if trips.in_all == 0.0 {
            (trips.each_time, trips.from) = (0.0, TripsFrom::Profile);
        }
    }
}

/// By position, from the user's profile or else from the listing's own column.
fn measured(analysis: &Analysis) -> Option<(Unit, Vec<f64>)> {
    let code = &analysis.code;
    match analysis.runs.and_then(|runs| runs.profile.as_ref()) {
        Some(profile) => Some((profile.unit, profile.counts_of(analysis.function.name(), &code.addresses)?)),
        None if code.shares.iter().any(|&share| share > 0.0) => {
            Some((Unit::Samples, code.shares.iter().map(|&share| share.into()).collect()))
        }
        None => None,
    }
}

/// How often each edge was taken, as far as that follows from the counts of the blocks: where all
/// but one of the edges into a block or out of it are known, so is that one.
fn edge_counts(graph: &Graph, blocks: &[f64]) -> FxHashMap<(usize, usize), f64> {
    // Side `2 × block` is the edges out of a block, and the next side those into it.
    let edges = |side: usize| {
        let (block, is_out) = (side / 2, side.is_multiple_of(2));
        let others = if is_out { &graph.successors[block] } else { &graph.predecessors[block] };
        others.iter().map(move |&other| if is_out { (block, other) } else { (other, block) })
    };
    let mut unknown: Vec<usize> = (0..2 * blocks.len()).map(|side| edges(side).len()).collect();
    let mut rest: Vec<f64> = blocks.iter().flat_map(|&count| [count; 2]).collect();
    let mut taken = FxHashMap::default();
    let mut pending: Vec<usize> = (0..unknown.len()).collect();
    while let Some(side) = pending.pop() {
        // The first block is also entered by calls.
        if side == 1 || unknown[side] == 0 || unknown[side] > 1 && rest[side] > 0.0 {
            continue;
        }
        for (from, to) in edges(side) {
            if taken.contains_key(&(from, to)) {
                continue;
            }
            let count = rest[side].max(0.0);
            taken.insert((from, to), count);
            for end in [2 * from, 2 * to + 1] {
                (unknown[end], rest[end]) = (unknown[end] - 1, rest[end] - count);
                pending.push(end);
            }
        }
    }
    taken
}
