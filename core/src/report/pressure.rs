//! How many registers of each class are live at each instruction, and which at the peak.

use super::Limit;
use super::analysis::Analysis;
use super::code::ReportCode;
use super::data::{Live, Pressure, SlotCost};
use super::mirrors::{self, MirroredStretch};
use crate::flow::{BitSet, Mentions};
use crate::listing::{CLASS_SIZE, MAX_CLASSES};

/// All but that of the stack pointer.
const COUNTED_CLASSES: usize = MAX_CLASSES - 1;

struct LiveRegisters<'a> {
    code: &'a ReportCode,
    live_out: Vec<BitSet>,
    classes: Vec<u8>,
}

/// What is live along a function.
struct LiveCounts {
    /// By class and position, the registers in use just before or just after it, whichever is more.
    /// A class that is never in use has no entries.
    registers: [Vec<u32>; COUNTED_CLASSES],
    /// By class and position, how many more that is than just after it.
    freed: [Vec<u8>; COUNTED_CLASSES],
    /// The position and the unit of each last use, in order.
    deaths: Vec<(u32, u32)>,
}

/// A set of units that knows how many it has of each class.
struct LiveSet<'a> {
    classes: &'a [u8],
    has: Vec<bool>,
    counts: [u32; MAX_CLASSES],
}

impl<'a> LiveRegisters<'a> {
    pub fn compute(code: &'a ReportCode) -> Self {
        let classes = (0..code.unit_count() as u32).map(|unit| code.class_of(unit) as u8).collect();
        Self { code, live_out: live_out(code), classes }
    }

    pub fn counts(&self) -> LiveCounts {
        let (mut registers, mut freed) =
            ([const { Vec::new() }; COUNTED_CLASSES], [const { Vec::new() }; COUNTED_CLASSES]);
        let mut deaths = Vec::new();
        let mut live = self.empty_set();
        for block in (0..self.code.blocks.len()).rev() {
            let mut previous = None;
            self.walk(block, &mut live, &mut deaths, |position, live| {
                let is_before = previous.replace(position) == Some(position);
                for (class, &now) in
                    live.counts[..COUNTED_CLASSES].iter().enumerate().filter(|&(_, &now)| now > 0)
                {
                    registers[class].resize(self.code.len(), 0);
                    freed[class].resize(self.code.len(), 0);
                    let most = &mut registers[class][position];
                    if is_before {
                        freed[class][position] = now.saturating_sub(*most).try_into().unwrap_or(u8::MAX);
                    }
                    *most = now.max(*most);
                }
            });
        }
        deaths.reverse();
        LiveCounts { registers, freed, deaths }
    }

    /// The units of a class that `counts` counted at a position.
    fn live_at(&self, position: usize, class: usize) -> Vec<u32> {
        let mut found = Vec::new();
        self.walk(self.code.block_at(position), &mut self.empty_set(), &mut Vec::new(), |at, live| {
            if at == position && live.counts[class] as usize > found.len() {
                let units = (0..).zip(live.has.iter().zip(&self.classes));
                found = units
                    .filter(|&(_, (&has, &of))| has && usize::from(of) == class)
                    .map(|(unit, _)| unit)
                    .collect();
            }
        });
        found
    }

    /// Goes up through a block, showing what is live after and then before each instruction.
    fn walk(
        &self,
        block: usize,
        live: &mut LiveSet,
        deaths: &mut Vec<(u32, u32)>,
        mut visit: impl FnMut(usize, &LiveSet),
    ) {
        let all = self.code.touches_in(self.code.blocks[block].clone());
        self.live_out[block].iter().for_each(|unit| live.set(unit, true));
        let counts_both = self.code.budget.is_some_and(|budget| budget.counts_operands_with_results());
        let mut rest = all;
        for position in self.code.blocks[block].clone().rev() {
            let own = rest.iter().rev().take_while(|touch| touch.position() == position).count();
            let (earlier, touches) = rest.split_at(rest.len() - own);
            rest = earlier;
            let units = |writes| {
                touches
                    .iter()
                    .filter(move |touch| touch.writes == writes)
                    .flat_map(|touch| touch.units.iter())
            };
            let mentioned = touches.iter().flat_map(|touch| touch.units.iter());
            deaths.extend(
                mentioned.filter(|&unit| !live.has[unit as usize]).map(|unit| (position as u32, unit)),
            );
            // A result that nothing reads still needs a register.
            units(true).for_each(|unit| live.set(unit, true));
            if counts_both {
                units(false).for_each(|unit| live.set(unit, true));
            }
            visit(position, live);
            units(true).for_each(|unit| live.set(unit, false));
            units(false).for_each(|unit| live.set(unit, true));
            visit(position, live);
        }
        let mentioned = all.iter().flat_map(|touch| touch.units.iter());
        self.live_out[block].iter().chain(mentioned).for_each(|unit| live.set(unit, false));
    }

    fn empty_set(&self) -> LiveSet<'_> {
        LiveSet { classes: &self.classes, has: vec![false; self.classes.len()], counts: [0; MAX_CLASSES] }
    }
}

impl LiveSet<'_> {
    fn set(&mut self, unit: u32, now: bool) {
        let was = std::mem::replace(&mut self.has[unit as usize], now);
        let count = &mut self.counts[usize::from(self.classes[unit as usize])];
        *count = *count + u32::from(now) - u32::from(was);
    }
}

/// The units that are live at the end of each block.
pub(crate) fn live_out(code: &ReportCode) -> Vec<BitSet> {
    let mut at_end = code.reads_at_end.clone();
    at_end.sort_by_key(|&(block, _)| block);
    let mut at_end = at_end.into_iter().peekable();
    let mut mentions = Mentions::default();
    for (block, positions) in code.blocks.iter().enumerate() {
        for touch in code.touches_in(positions.clone()) {
            for unit in touch.units.iter() {
                if touch.writes { mentions.write(block, unit) } else { mentions.read(block, unit) }
            }
        }
        while let Some((_, units)) = at_end.next_if(|&(from, _)| from == block) {
            units.iter().for_each(|unit| mentions.read_at_end(block, unit));
        }
    }
    mentions.live_out(&code.graph.predecessors)
}

/// For each class: the highest register named plus one, or the peak if registers are still virtual.
pub(crate) fn registers_used(code: &ReportCode) -> [u32; MAX_CLASSES] {
    let mut used = [0; MAX_CLASSES];
    for units in code.touches.iter().map(|touch| touch.units).filter(|units| units.is_physical()) {
        let used = &mut used[units.class()];
        *used = (units.number() + units.count()).max(*used);
    }
    if !code.virtuals.is_empty() {
        for (most, column) in used.iter_mut().zip(LiveRegisters::compute(code).counts().registers) {
            *most = column.into_iter().fold(*most, u32::max);
        }
    }
    used
}

/// `slots` are in the order of `analysis.slots`.
pub(super) fn pressure(analysis: &Analysis, slots: &[SlotCost], limits: &[Limit]) -> Vec<Pressure> {
    let code = &analysis.code;
    let (Some(budget), true) = (code.budget, code.knows_pressure) else { return Vec::new() };
    let registers = LiveRegisters::compute(code);
    let LiveCounts { registers: in_registers, freed, deaths } = registers.counts();
    let mut mirrored = vec![Vec::new(); slots.len()];
    for stretch in mirrors::stretches(code, &analysis.slots, &registers.live_out, &deaths) {
        mirrored[stretch.slot].push(stretch);
    }

    // By slot: the class of what it holds, and how many registers' worth.
    let mut held = vec![None; slots.len()];
    for &(at, each) in
        analysis.slots.spills().filter(|(at, _)| !slots[*at].callee_saved && !slots[*at].staging)
    {
        if let Some(units) = each.register {
            let count = (u64::from(analysis.slots.slots[at].accessed_bytes()) * u64::from(units.count())
                / u64::from(each.bytes))
            .clamp(1, CLASS_SIZE.into());
            held[at] = Some((code.class_of(units.first), count as u32));
        }
    }

    let of_class = |(class, (about, mut in_registers)): (usize, (&super::PressureClass, Vec<u32>))| {
        let waiting = || {
            let of_class = |at: usize| Some((at, held[at].filter(|held| held.0 == class)?.1));
            (0..slots.len()).filter_map(of_class)
        };
        if in_registers.is_empty() && waiting().next().is_none() {
            return None;
        }
        in_registers.resize(code.len(), 0);
        // First the change at each position, then the running total.
        let mut changes = vec![0_i64; code.len() + 1];
        // By position, the mirrors that it reads for the last time.
        let mut last_reads = vec![0_u8; code.len()];
        for (at, count) in waiting() {
            let lifetime = &slots[at].lifetime;
            for stretch in lifetime.iter().map(waits).filter(|stretch| !stretch.is_empty()) {
                changes[stretch.start] += i64::from(count);
                changes[stretch.end] -= i64::from(count);
            }
            for &MirroredStretch { start, end, is_ended, .. } in &mirrored[at] {
                let first = lifetime.partition_point(|&(_, last)| last as usize <= start);
                for stretch in lifetime[first..].iter().map(waits).take_while(|stretch| stretch.start <= end)
                {
                    let (from, to) = (stretch.start.max(start), stretch.end.min(end));
                    if from < to {
                        changes[from] -= 1;
                        changes[to] += 1;
                    }
                    if is_ended && stretch.contains(&end) {
                        last_reads[end] = last_reads[end].saturating_add(1);
                    }
                }
            }
        }
        let mut total = 0;
        let spilled = |position: usize| {
            total += changes[position];
            // Where the registers are counted ahead of an instruction, those that it frees are among them.
            let in_both = last_reads[position].min(freed[class].get(position).copied().unwrap_or(0));
            u32::try_from(total - i64::from(in_both)).unwrap_or(0)
        };
        let spilled_registers: Vec<u32> = (0..code.len()).map(spilled).collect();
        let demand = |&position: &usize| in_registers[position] + spilled_registers[position];
        let peak = (0..code.len()).rev().max_by_key(demand).filter(|peak| demand(peak) > 0)?;

        let mut live_at_peak = live_values(code, &registers.live_at(peak, class), peak);
        let mut may_be_freed = usize::from(freed[class].get(peak).copied().unwrap_or(0));
        for (at, count) in waiting() {
            let slot = &slots[at];
            let Some(&(written_at, _)) = slot.lifetime.iter().find(|stretch| waits(stretch).contains(&peak))
            else {
                continue;
            };
            let throughout =
                mirrored[at].iter().filter(|each| (each.start..each.end).contains(&peak)).count();
            let freed = mirrored[at]
                .iter()
                .filter(|each| each.is_ended && each.end == peak)
                .count()
                .min(may_be_freed);
            may_be_freed -= freed;
            let registers = count.saturating_sub((throughout + freed) as u32);
            if registers > 0 {
                live_at_peak.push(Live {
                    name: slot.home.clone(),
                    registers,
                    slot: Some(slot.index),
                    written_at: Some(written_at),
                    variable: None,
                    unit: None,
                });
            }
        }
        Some(Pressure {
            class: about.name,
            limit: limits.get(class).cloned(),
            registers: in_registers,
            spilled_registers,
            peak: analysis.site(peak),
            live_at_peak,
        })
    };
    budget.registers().classes.iter().zip(in_registers).enumerate().filter_map(of_class).collect()
}

/// The positions at which a slot counts. At the store and at the last reload, its value is in a register.
fn waits(&(start, end): &(u32, u32)) -> std::ops::Range<usize> {
    start as usize + 1..end as usize
}

/// Names live units, joining the parts of a virtual register and neighbours written together.
fn live_values(code: &ReportCode, units: &[u32], peak: usize) -> Vec<Live> {
    let mut written_at = vec![None; code.unit_count()];
    for touch in code.touches_in(0..peak + 1).iter().filter(|touch| touch.writes) {
        touch.units.iter().for_each(|unit| written_at[unit as usize] = Some(touch.position() as u32));
    }
    let together = |&a: &u32, &b: &u32| match (code.virtual_at(a), code.virtual_at(b)) {
        (None, None) => {
            a + 1 == b && written_at[a as usize].is_some() && written_at[a as usize] == written_at[b as usize]
        }
        (a, b) => a.map(|a| a.units) == b.map(|b| b.units),
    };
    let value = |run: &[u32]| {
        let mut names = vec![code.register_name(run[0]), code.register_name(run[run.len() - 1])];
        names.dedup();
        Live {
            name: names.join("–"),
            registers: run.len() as u32,
            slot: None,
            written_at: written_at[run[0] as usize],
            variable: None,
            unit: Some(run[0]),
        }
    };
    units.chunk_by(together).map(value).collect()
}
