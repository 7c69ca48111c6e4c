//! Merging states where paths meet, and finding what a loop changes.
//!
//! Locations that hold one value on every incoming edge share one phi, which is how "the slot
//! before holds what the lane after holds" survives a join.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lanes::lanes_of;
use super::state::{LocationId, LocationTable, SymbolicState};
use super::value::{SymbolicValue, TermNode, TermTable};

/// A value that depends on the edge taken into a block.
pub struct MergedValue {
    pub block: usize,
    /// The value for each predecessor. `None` stands for all the edges that enter a loop.
    pub incoming: Vec<(Option<usize>, SymbolicValue)>,
}

/// A location or, with a lane number, one lane of it.
type Component = (u32, Option<u8>);

/// What is known to change around a loop: components, in classes that change alike. Classes are
/// only ever added or split, so repeated walks settle.
#[derive(Default)]
pub struct Varying {
    classes: BTreeMap<Component, u32>,
}

pub struct Joiner<'a> {
    pub values: &'a mut TermTable,
    pub phis: &'a mut Vec<MergedValue>,
    pub locations: &'a LocationTable,
    pub block: usize,
    pub rank: u32,
}

impl Joiner<'_> {
    /// The state at a block that is reached by `edges`.
    pub fn merge(&mut self, mut edges: Vec<(usize, SymbolicState)>) -> SymbolicState {
        if edges.len() < 2 {
            return edges.pop().map(|(_, state)| state).unwrap_or_default();
        }
        let mut merged = edges[0].1.clone();
        let mut differing: Vec<LocationId> =
            edges[1..].iter().flat_map(|(_, state)| merged.differences(state)).collect();
        differing.sort_by_key(|location| location.0);
        differing.dedup();
        // By what a component holds on each edge, for the varying and for the uniform.
        let (mut shared, mut held) =
            (<[FxHashMap<Vec<SymbolicValue>, SymbolicValue>; 2]>::default(), Vec::new());
        for location in differing {
            let mut phi = |joiner: &mut Self, lane: Option<u8>| {
                held.clear();
                held.extend(edges.iter().map(|(_, state)| joiner.component(state, (location.0, lane))));
                if held.iter().all(|&value| value == held[0]) {
                    return held[0];
                }
                let uniform = joiner.is_uniform((location.0, lane));
                let shared = &mut shared[usize::from(uniform)];
                shared.get(&held).copied().unwrap_or_else(|| {
                    let from = edges.iter().map(|&(block, _)| Some(block));
                    let phi = joiner.phi(from.zip(held.iter().copied()).collect(), uniform);
                    shared.insert(held.clone(), phi);
                    phi
                })
            };
            let rest = phi(self, None);
            let written = edges.iter().map(|(_, state)| self.values.written_lanes(state.get(location)));
            let bits = written.fold(0, |all, bits| all | bits);
            let mut value = rest;
            if bits != 0 {
                let mut table = [None; 64];
                for lane in lanes_of(bits) {
                    table[usize::from(lane)] = Some(phi(self, Some(lane)));
                }
                value = self.values.pack(rest, &table);
            }
            merged.set(location, value);
        }
        merged
    }

    /// The state at a loop's header: `entry`, with a phi in whatever varies.
    pub fn enter_loop(&mut self, entry: &SymbolicState, varying: &Varying) -> SymbolicState {
        let mut header = entry.clone();
        let mut shared = FxHashMap::default();
        for (&component, &class) in &varying.classes {
            let (first, uniform) = (self.component(entry, component), self.is_uniform(component));
            let phi = *shared
                .entry((class, first, uniform))
                .or_insert_with(|| self.phi(vec![(None, first)], uniform));
            let location = LocationId(component.0);
            let held = header.get(location);
            let value = match component.1 {
                Some(lane) => self.values.with_lane(held, lane, phi),
                None if self.values.rest(held) == held => phi,
                None => self.values.pack(phi, &self.values.unpack(held).1),
            };
            header.set(location, value);
        }
        header
    }

    /// Checks the state on the edge from `latch` against what the header assumed. If it does not
    /// fit, weakens the assumption and returns false.
    pub fn close_loop(
        &mut self,
        header: &SymbolicState,
        latch: usize,
        back: &SymbolicState,
        varying: &mut Varying,
    ) -> bool {
        let mut holds = true;
        for location in header.differences(back) {
            let written = [header, back].map(|state| self.values.written_lanes(state.get(location)));
            for lane in lanes_of(written[0] | written[1]).map(Some).chain([None]) {
                let component = (location.0, lane);
                if !varying.classes.contains_key(&component)
                    && self.component(header, component) != self.component(back, component)
                {
                    varying.classes.insert(component, u32::MAX);
                    holds = false;
                }
            }
        }
        let mut carried = FxHashMap::default();
        let mut refined = FxHashMap::default();
        for (&component, class) in &mut varying.classes {
            let (phi, next) = (self.component(header, component), self.component(back, component));
            let is_new = !carried.contains_key(&phi);
            holds &= *carried.entry(phi).or_insert(next) == next;
            if holds
                && is_new
                && let TermNode::Phi(index) = self.values.node(phi)
            {
                self.phis[index as usize].incoming.push((Some(latch), next));
            }
            let count = refined.len() as u32;
            *class = *refined.entry((*class, next)).or_insert(count);
        }
        holds
    }

    fn component(&mut self, state: &SymbolicState, (location, lane): Component) -> SymbolicValue {
        let value = state.get(LocationId(location));
        match lane {
            Some(lane) => self.values.lane(value, lane),
            None => self.values.rest(value),
        }
    }

    /// Threads may arrive by different edges, so a vector's phi is not the phi of a scalar.
    fn is_uniform(&self, (location, lane): Component) -> bool {
        lane.is_some() || !self.locations.is_vector(LocationId(location))
    }

    fn phi(&mut self, incoming: Vec<(Option<usize>, SymbolicValue)>, uniform: bool) -> SymbolicValue {
        self.phis.push(MergedValue { block: self.block, incoming });
        self.values.fresh(TermNode::Phi(self.phis.len() as u32 - 1), self.rank, uniform)
    }
}
