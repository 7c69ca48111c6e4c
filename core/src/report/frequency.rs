//! How often each block runs for one call of the function.
//!
//! Each loop, innermost first, is run once with a mass of 1 entering its header. The mass that comes
//! back along its back edges gives its trip count, and the mass that leaves becomes the branch
//! probabilities of the loop as one node of the loop around it.

use rustc_hash::FxHashMap;

use crate::flow::{Graph, Loops};
use crate::mir::Function;

/// The trip count of a loop with no way out, as in LLVM.
const ENDLESS_TRIPS: f64 = 4096.0;
/// Without probabilities, staying in a loop is this many times as likely as leaving it, as in LLVM.
const STAY_WEIGHT: f64 = 31.0;
/// Keeps absurd nests finite.
const MAX_FREQUENCY: f64 = 1e30;

pub(super) fn frequencies(function: &Function, graph: &Graph, loops: &Loops) -> Vec<f64> {
    let whole = loops.loops.len();
    let innermost = |block| loops.around(block).next().unwrap_or(whole);
    let parent = |region: usize| loops.loops[region].parent.unwrap_or(whole);
    let heads = |block| loops.loops.get(innermost(block)).is_some_and(|found| found.header == block);

    // A loop's header is a member of the loop around it too, where it stands for the whole loop.
    let mut members = vec![Vec::new(); whole + 1];
    for &block in &graph.reverse_postorder {
        members[innermost(block)].push(block);
        if heads(block) {
            members[parent(innermost(block))].push(block);
        }
    }

    let mut local = vec![0.0; graph.successors.len()];
    let mut entering = vec![1.0; whole + 1];
    let mut trips = vec![1.0; whole + 1];
    let mut exits: Vec<Vec<(usize, f64)>> = vec![Vec::new(); whole + 1];
    for (region, members) in members.iter().enumerate() {
        let mut mass: FxHashMap<usize, f64> = members.iter().map(|&block| (block, 0.0)).collect();
        mass.extend(members.first().map(|&header| (header, 1.0)));
        let mut leaving: Vec<(usize, f64)> = Vec::new();
        for &block in members {
            let here = mass.insert(block, 0.0).unwrap_or_default();
            let edges = if innermost(block) == region {
                local[block] = here;
                probabilities(function, graph, loops, block)
            } else {
                entering[innermost(block)] = here;
                std::mem::take(&mut exits[innermost(block)])
            };
            for (to, probability) in edges {
                match mass.get_mut(&to) {
                    Some(arriving) => *arriving += here * probability,
                    None => leaving.push((to, here * probability)),
                }
            }
        }
        if let Some(found) = loops.loops.get(region) {
            let leaves = 1.0 - mass.get(&found.header).copied().unwrap_or_default();
            trips[region] = if leaves > 1e-9 { 1.0 / leaves } else { ENDLESS_TRIPS };
        }
        exits[region] = leaving.into_iter().map(|(to, mass)| (to, mass * trips[region])).collect();
    }

    let mut scale = vec![1.0; whole + 1];
    for region in (0..whole).rev() {
        scale[region] = (scale[parent(region)] * entering[region] * trips[region]).min(MAX_FREQUENCY);
    }
    local.iter().enumerate().map(|(block, local)| local * scale[innermost(block)]).collect()
}

/// In an excerpt, a block runs more often for each loop around it that only comments tell of.
pub(super) fn add_stated_loops(frequencies: &mut [f64], loops: &Loops, stated: &[(u32, bool)]) {
    for (block, (frequency, &(depth, _))) in frequencies.iter_mut().zip(stated).enumerate() {
        // What leads to a block that the start does not reach is left out.
        let within_excerpt = if *frequency > 0.0 { *frequency } else { 1.0 };
        let unseen = depth.saturating_sub(loops.depth(block)).min(20);
        *frequency = (within_excerpt * (STAY_WEIGHT + 1.0).powi(unseen as i32)).min(MAX_FREQUENCY);
    }
}

fn probabilities(function: &Function, graph: &Graph, loops: &Loops, block: usize) -> Vec<(usize, f64)> {
    let listed = function.blocks()[block].successors.iter().flatten();
    let given: Option<Vec<_>> =
        listed.map(|to| Some((function.position(to.block)?, f64::from(to.weight?)))).collect();
    let mut edges =
        given.filter(|edges| edges.iter().any(|&(_, weight)| weight > 0.0)).unwrap_or_else(|| {
            let own = loops.around(block).next();
            let stays =
                |&to: &usize| own.is_none_or(|own| loops.around(to).find(|&each| each >= own) == Some(own));
            let successors = &graph.successors[block];
            let staying = successors.iter().filter(|to| stays(to)).count() as f64;
            let weight = |to| {
                if stays(to) { STAY_WEIGHT / staying } else { 1.0 / (successors.len() as f64 - staying) }
            };
            successors.iter().map(|to| (*to, weight(to))).collect()
        });
    let total: f64 = edges.iter().map(|(_, weight)| weight).sum();
    edges.iter_mut().for_each(|(_, weight)| *weight /= total);
    edges
}
