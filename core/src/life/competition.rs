//! What is live before allocation, and how many registers there are for it.
//!
//! The before function's instruction at position `p` reads at point `2p` and writes at point `2p + 1`.

use std::ops::Range;
use std::sync::Arc;

use super::ValueId;
use super::pieces::merged;
use crate::flow::BitSet;
use crate::isa::{Reg, RegClass, RegSet};
use crate::listing::{PHYSICAL_UNITS, Units};
use crate::mir::InstructionId;
use crate::report::{Analysis, Limit, RegisterLimits, ReportCode, live_out};

/// How many points share a list of the values that are live among them.
const POINTS_IN_BUCKET: u32 = 128;

pub(super) struct Competition {
    pub machine: &'static dyn RegisterLimits,
    pub classes: Vec<ValueRegisterClass>,
    pub calls: Vec<Call>,
    pub limits: Vec<Limit>,
    /// By position.
    pub ids: Vec<InstructionId>,
    pub frequencies: Vec<f64>,
    /// By value, its units and the index of its class.
    values: Vec<(Units, usize)>,
    /// By unit, the points at which it is live, in order.
    ranges: Vec<Vec<Range<u32>>>,
    /// By value, the points at which any of it is live, with both ends included, and how many those are.
    extents: Vec<(Vec<[u32; 2]>, u32)>,
    buckets: Vec<Vec<ValueId>>,
}

/// One of LLVM's register classes that a value has.
pub(super) struct ValueRegisterClass {
    pub name: &'static str,
    /// The index of the kind of register that it is counted under.
    pub kind: usize,
    /// Those that the allocator may use.
    pub members: Vec<(Reg, Units)>,
    pub units: BitSet,
    /// By point, how many of those units are needed by what can be nowhere else.
    pub demand: Vec<u32>,
}

pub(super) struct Call {
    pub position: u32,
    /// `None` if its mask is not known.
    pub kept: Option<Arc<RegSet>>,
    /// By class, the units that survive it.
    pub survivors: Arc<[BitSet]>,
    /// By class, how many units are live across it.
    pub across: Vec<u32>,
}

impl Competition {
    pub fn new(
        before: &Analysis,
        machine: &'static dyn RegisterLimits,
        reserved: &BitSet,
        limits: Vec<Limit>,
        calls: &[(InstructionId, Option<Arc<RegSet>>)],
    ) -> Self {
        let (mut classes, mut values) = (Vec::<ValueRegisterClass>::new(), Vec::new());
        for register in &before.code.virtuals {
            let known = classes.iter().position(|class| class.name == register.llvm_class.name);
            values.push((register.units, known.unwrap_or(classes.len())));
            if known.is_none() {
                classes.push(ValueRegisterClass::new(register.llvm_class, register.class, machine, reserved));
            }
        }
        let mut competition = Self {
            machine,
            classes,
            calls: Vec::new(),
            limits,
            ids: before.ids.clone(),
            frequencies: (0..before.ids.len()).map(|position| before.frequency_at(position)).collect(),
            values,
            ranges: live_ranges(&before.code),
            extents: Vec::new(),
            buckets: vec![Vec::new(); 2 * before.ids.len() / POINTS_IN_BUCKET as usize + 1],
        };
        competition.add_extents();
        for class in 0..competition.classes.len() {
            competition.classes[class].demand = competition.demand(class);
        }
        competition.add_calls(calls);
        competition
    }

    pub fn class_of(&self, value: ValueId) -> usize {
        self.values[value.0 as usize].1
    }

    /// Whether every register of one class is, or overlaps only, registers of another.
    pub fn is_within(&self, narrow: usize, wide: usize) -> bool {
        is_subset(&self.classes[narrow].units, &self.classes[wide].units)
    }

    /// Whether values of one class cross a call only in registers that another class would have there. One that
    /// has no such registers of its own is split, and that piece is given a wider class if there is one.
    pub fn is_rival_across(&self, call: &Call, narrow: usize, wide: usize) -> bool {
        if call.survivors[narrow].is_empty() {
            narrow == wide || self.is_within(narrow, wide) && !self.is_within(wide, narrow)
        } else {
            is_subset(&call.survivors[narrow], &call.survivors[wide])
        }
    }

    /// How many of the units of a class that survive a call are needed by its rivals.
    pub fn demand_across(&self, call: &Call, class: usize) -> u32 {
        let is_rival = |&other: &usize| call.across[other] > 0 && self.is_rival_across(call, other, class);
        (0..self.classes.len()).filter(is_rival).map(|other| call.across[other]).sum()
    }

    /// Where any of a value is live, in order. Both ends are included.
    pub fn extent(&self, value: ValueId) -> &[[u32; 2]] {
        &self.extents[value.0 as usize].0
    }

    /// At how many points it is live.
    pub fn length(&self, value: ValueId) -> u32 {
        self.extents[value.0 as usize].1
    }

    /// All values that are live at a point, among some that are live nearby.
    pub fn live_near(&self, point: u32) -> &[ValueId] {
        &self.buckets[(point / POINTS_IN_BUCKET) as usize]
    }

    /// How many of a value's units are live throughout some points, with no write in between.
    pub fn live_units(&self, value: ValueId, points: &Range<u32>) -> u32 {
        let is_live = |&unit: &u32| {
            let ranges = &self.ranges[unit as usize];
            let found = ranges.get(ranges.partition_point(|range| range.end <= points.start));
            found.is_some_and(|range| range.start <= points.start && points.end <= range.end)
        };
        self.values[value.0 as usize].0.iter().filter(is_live).count() as u32
    }

    fn add_extents(&mut self) {
        for (value, (units, _)) in (0..).map(ValueId).zip(&self.values) {
            let ranges = units.iter().flat_map(|unit| &self.ranges[unit as usize]);
            let extent = merged(ranges.map(|range| [range.start, range.end - 1]).collect());
            for [first, last] in &extent {
                for bucket in first / POINTS_IN_BUCKET..=last / POINTS_IN_BUCKET {
                    let live = &mut self.buckets[bucket as usize];
                    if live.last() != Some(&value) {
                        live.push(value);
                    }
                }
            }
            let length = extent.iter().map(|[first, last]| last - first + 1).sum();
            self.extents.push((extent, length));
        }
    }

    fn demand(&self, class: usize) -> Vec<u32> {
        let rivals: Vec<bool> = (0..self.classes.len()).map(|other| self.is_within(other, class)).collect();
        let virtuals =
            self.values.iter().filter(|&&(_, other)| rivals[other]).flat_map(|(units, _)| units.iter());
        // First the change at each point, then the running total.
        let mut changes = vec![0_i32; 2 * self.ids.len() + 1];
        for unit in virtuals.chain(self.classes[class].units.iter()) {
            for range in &self.ranges[unit as usize] {
                changes[range.start as usize] += 1;
                changes[range.end as usize] -= 1;
            }
        }
        let mut total = 0;
        let add = |change| {
            total += change;
            total as u32
        };
        changes.into_iter().map(add).collect()
    }

    fn add_calls(&mut self, calls: &[(InstructionId, Option<Arc<RegSet>>)]) {
        let mut calls = calls.iter().peekable();
        for (position, &id) in (0..).zip(&self.ids) {
            let Some((_, kept)) = calls.next_if(|(call, _)| *call == id) else { continue };
            let survivors = match self.calls.last().filter(|last| last.kept == *kept) {
                Some(last) => Arc::clone(&last.survivors),
                None => self.classes.iter().map(|class| class.survivors(kept.as_deref())).collect(),
            };
            self.calls.push(Call {
                position,
                kept: kept.clone(),
                survivors,
                across: vec![0; self.classes.len()],
            });
        }
        for &(units, class) in &self.values {
            for range in units.iter().flat_map(|unit| &self.ranges[unit as usize]) {
                let first = self.calls.partition_point(|call| 2 * call.position < range.start);
                for call in self.calls[first..].iter_mut().take_while(|call| call.points().end <= range.end) {
                    call.across[class] += 1;
                }
            }
        }
    }
}

impl ValueRegisterClass {
    fn new(class: &RegClass, kind: usize, machine: &dyn RegisterLimits, reserved: &BitSet) -> Self {
        let is_usable = |units: &Units| {
            *units != Units::STACK_POINTER && !units.iter().any(|unit| reserved.contains(unit))
        };
        let usable = |member| Some((member, machine.registers().covered_by(member).filter(is_usable)?));
        let members: Vec<(Reg, Units)> = class.members.iter().filter_map(usable).collect();
        let units = members.iter().flat_map(|(_, units)| units.iter()).collect();
        Self { name: class.name, kind, members, units, demand: Vec::new() }
    }

    fn survivors(&self, kept: Option<&RegSet>) -> BitSet {
        let surviving =
            self.members.iter().filter(|&&(member, _)| kept.is_some_and(|it| it.contains(member)));
        surviving.flat_map(|(_, units)| units.iter()).collect()
    }
}

impl Call {
    pub fn points(&self) -> Range<u32> {
        2 * self.position..2 * self.position + 2
    }
}

fn is_subset(part: &BitSet, whole: &BitSet) -> bool {
    part.without(whole).is_empty()
}

/// A write always starts a range, and one that nothing reads still has a point.
fn live_ranges(code: &ReportCode) -> Vec<Vec<Range<u32>>> {
    let count = code.unit_count().max(PHYSICAL_UNITS as usize);
    // While going backwards: the ranges found so far, the units with an open one, and by unit where that ends.
    let (mut ranges, mut open, mut ends) =
        (vec![Vec::<Range<u32>>::new(); count], BitSet::default(), vec![0; count]);
    for (block, live) in code.blocks.iter().zip(live_out(code)).rev() {
        let end = 2 * block.end as u32;
        for unit in open.without(&live).iter().map(|unit| unit as usize) {
            ranges[unit].push(end..ends[unit]);
        }
        for unit in live.without(&open).iter().map(|unit| unit as usize) {
            ends[unit] = ranges[unit].pop_if(|next| next.start == end).map_or(end, |next| next.end);
        }
        open = live;
        for touch in code.touches_in(block.clone()).iter().rev() {
            let written_at = 2 * touch.position() as u32 + 1;
            for unit in touch.units.iter() {
                let (ranges, end) = (&mut ranges[unit as usize], &mut ends[unit as usize]);
                if !touch.writes {
                    if open.insert(unit) {
                        *end = written_at;
                    }
                } else if ranges.last().is_none_or(|next| next.start != written_at) {
                    ranges.push(written_at..if open.contains(unit) { *end } else { written_at + 1 });
                    open.remove(unit);
                }
            }
        }
    }
    for unit in open.iter().map(|unit| unit as usize) {
        ranges[unit].push(0..ends[unit]);
    }
    for ranges in &mut ranges {
        ranges.retain(|range| !range.is_empty());
        ranges.reverse();
    }
    ranges
}
