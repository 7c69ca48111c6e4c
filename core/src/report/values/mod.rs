//! Which value is spilled, and why.
//!
//! `flow` follows values through registers and slots, `tracing` finds where each spilled one was made and what it
//! is called, and this file groups the accesses by that name. `constraints` and `headline` put them into words.

mod assignment;
mod bindings;
mod changes;
mod constraints;
mod data;
mod flow;
mod headline;
mod names;
mod partition;
mod sources;
mod tracing;
mod wording;

use std::cmp::{Ordering, Reverse};

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

pub(crate) use self::bindings::{Binding, Seat};
pub use self::changes::VariableChange;
pub use self::data::{Constraint, ConstraintKind, Headline, Mention, Naming, SpilledValue, SpilledVariable};
pub(crate) use self::flow::CodePoint;
pub(crate) use self::sources::{SourceFile, SourceFiles};
use self::tracing::{Birth, TracedValues, ValueLabel};
use super::{Access, Analysis, Direction, Report, SlotCost};

/// Where an access is in a report: an index into its slots, and one into that slot's accesses.
type AccessAt = (usize, usize);

/// Adds the values, the variables and the headline to a report that is otherwise complete.
pub(crate) fn explain(analysis: &Analysis, sources: &SourceFiles, report: &mut Report) {
    let mut at_peaks = Vec::new();
    for pressure in &report.pressure {
        let units = pressure.live_at_peak.iter().filter_map(|live| live.unit);
        at_peaks.extend(units.map(|unit| (unit, pressure.peak.position as usize)));
    }
    let traces = tracing::trace(analysis, sources, &at_peaks);
    let places = places(analysis, report);
    let groups = group(analysis, &traces, &places, report);
    name_slots(report);
    name_live_values(traces.registers, report);
    constraints::add(analysis, &places, &groups, report);
    report.headline = headline::headline(analysis, report);
}

/// Where each of the analysis's spills is in the report.
fn places(analysis: &Analysis, report: &Report) -> Vec<AccessAt> {
    let ranks: FxHashMap<_, _> =
        report.slots.iter().enumerate().map(|(rank, slot)| (slot.index, rank)).collect();
    let mut counts = vec![0; report.slots.len()];
    let place = |&(slot, _): &(usize, _)| {
        counts[slot] += 1;
        (ranks[&analysis.slots.slots[slot].index], counts[slot] - 1)
    };
    analysis.slots.spills().map(place).collect()
}

/// Fills in each access's value and the variables, and gives the accesses of each of those.
fn group(
    analysis: &Analysis,
    traces: &TracedValues,
    places: &[AccessAt],
    report: &mut Report,
) -> Vec<Vec<AccessAt>> {
    let mut groups = vec![Vec::new(); traces.labels.len()];
    for (traced, &(slot, nth)) in traces.moves.iter().zip(places) {
        let is_value = !report.slots[slot].callee_saved && !report.slots[slot].staging;
        if !is_value {
            continue;
        }
        groups[traced.label].push((slot, nth));
        report.slots[slot].accesses[nth].value = SpilledValue {
            variables: traced.variables.clone(),
            defined_at: traced.birth.map(|birth| match birth {
                Birth::At(position) => analysis.site(position),
                Birth::Argument(_) => analysis.site(0),
            }),
            used_at: traced.used_at.map(|position| analysis.site(position)),
            is_argument: matches!(traced.birth, Some(Birth::Argument(_))),
            variable: None,
        };
    }
    let groups = join_namesakes(&traces.labels, groups);
    let mut variables: Vec<_> = groups
        .into_iter()
        .filter_map(|(label, group)| Some((variable(label, &group, &report.slots)?, group)))
        .collect();
    variables.sort_by(|(a, _), (b, _)| b.weighted_cost.total_cmp(&a.weighted_cost));
    for (number, (_, group)) in (0..).zip(&variables) {
        group.iter().for_each(|&(slot, nth)| report.slots[slot].accesses[nth].value.variable = Some(number));
    }
    let groups;
    (report.variables, groups) = variables.into_iter().unzip();
    groups
}

/// The debug info may name some elements of an array, and only the source the others.
fn join_namesakes(labels: &[ValueLabel], groups: Vec<Vec<AccessAt>>) -> Vec<(ValueLabel, Vec<AccessAt>)> {
    let mut joined: Vec<(ValueLabel, Vec<AccessAt>)> = Vec::new();
    let mut numbers = FxHashMap::default();
    for (label, group) in labels.iter().zip(groups) {
        let number = *numbers.entry(label.name.trim_end_matches("[]")).or_insert(joined.len());
        match joined.get_mut(number) {
            Some((first, accesses)) => {
                accesses.extend(group);
                if label.name.len() > first.name.len() {
                    first.name = label.name.clone();
                }
            }
            None => joined.push((label.clone(), group)),
        }
    }
    joined
}

fn variable(label: ValueLabel, group: &[AccessAt], slots: &[SlotCost]) -> Option<SpilledVariable> {
    let accesses = || group.iter().map(|&(slot, nth)| &slots[slot].accesses[nth]);
    let going = |direction| accesses().filter(move |access| access.direction == direction);
    let made = going(Direction::Store).filter(|store| store.value.defined_at.is_some());
    let mut ranks: Vec<usize> = group.iter().map(|&(slot, _)| slot).collect();
    ranks.sort_unstable();
    ranks.dedup();
    Some(SpilledVariable {
        name: label.name,
        naming: label.naming,
        slots: ranks.into_iter().map(|rank| slots[rank].index).collect(),
        store_instructions: going(Direction::Store).count() as u32,
        reload_instructions: going(Direction::Reload).count() as u32,
        cost: accesses().map(|access| access.frequency).sum(),
        weighted_cost: accesses().map(|access| access.weighted_cost()).sum(),
        defined_at: made.max_by(by_frequency).and_then(|store| store.value.defined_at.clone()),
        hottest: accesses().max_by(by_frequency)?.site.clone(),
        constraint: None,
        why: String::new(),
    })
}

/// Of accesses that run as often, a reload and then the first counts as the more frequent.
fn by_frequency(a: &&Access, b: &&Access) -> Ordering {
    let rank = |access: &Access| (access.direction == Direction::Reload, Reverse(access.site.position));
    a.frequency.total_cmp(&b.frequency).then(rank(a).cmp(&rank(b)))
}

fn name_slots(report: &mut Report) {
    for slot in &mut report.slots {
        let costs =
            slot.accesses.iter().filter_map(|access| Some((access.value.variable?, access.frequency)));
        let variables = costliest_first(costs).into_iter().map(|number| &report.variables[number as usize]);
        let described = variables.filter(|variable| variable.naming != Naming::Slot);
        slot.names = described.map(|variable| variable.name.clone()).collect();
    }
}

/// Each key once, by the sum of its costs.
fn costliest_first(costs: impl Iterator<Item = (u32, f64)>) -> Vec<u32> {
    let mut sums = std::collections::BTreeMap::new();
    costs.for_each(|(key, cost)| *sums.entry(key).or_insert(0.0) += cost);
    let mut sums: Vec<(u32, f64)> = sums.into_iter().collect();
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums.into_iter().map(|(key, _)| key).collect()
}

/// `in_registers` has a name for each value in a register, in the order of the report.
fn name_live_values(in_registers: Vec<Option<ArcStr>>, report: &mut Report) {
    let slots: FxHashMap<_, _> = report.slots.iter().map(|slot| (slot.index, slot)).collect();
    let mut in_registers = in_registers.into_iter();
    for pressure in &mut report.pressure {
        let peak = pressure.peak.position;
        for live in &mut pressure.live_at_peak {
            let Some(slot) = live.slot else {
                live.variable = in_registers.next().flatten();
                continue;
            };
            // A slot is live on the way to a reload, or round a loop from its last access.
            let accesses = &slots[&slot].accesses;
            let next = accesses.iter().find(|access| access.site.position >= peak);
            let earlier = accesses.iter().rfind(|access| access.site.position < peak);
            let access = next.filter(|access| access.direction == Direction::Reload).or(earlier).or(next);
            let variable =
                access.and_then(|access| access.value.variable).map(|at| &report.variables[at as usize]);
            live.variable =
                variable.filter(|variable| variable.is_named()).map(|variable| variable.name.clone());
        }
    }
}
