//! How many registers of each class are live at each instruction, and which at the peak.

use super::Limit;
use super::analysis::Analysis;
use super::budget::{CLASS_SIZE, MAX_CLASSES};
use super::code::Code;
use super::data::{Live, Pressure, SlotCost};
use crate::flow::{BitSet, Mentions};

/// All but that of the stack pointer.
const COUNTED_CLASSES: usize = MAX_CLASSES - 1;

struct Registers<'a> {
    code: &'a Code,
    live_out: Vec<BitSet>,
    classes: Vec<u8>,
}

/// A set of units that knows how many it has of each class.
struct LiveSet<'a> {
    classes: &'a [u8],
    has: Vec<bool>,
    counts: [u32; MAX_CLASSES],
}

impl<'a> Registers<'a> {
    pub fn compute(code: &'a Code) -> Self {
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
        let classes = (0..code.unit_count() as u32).map(|unit| code.class_of(unit) as u8).collect();
        Self { code, live_out: mentions.live_out(&code.graph.predecessors), classes }
    }

    /// By class and position, the registers in use just before or just after it, whichever is more.
    /// A class that is never in use has no entries.
    pub fn along(&self) -> [Vec<u32>; COUNTED_CLASSES] {
        let mut along = [const { Vec::new() }; COUNTED_CLASSES];
        let mut live = self.empty_set();
        for block in 0..self.code.blocks.len() {
            self.walk(block, &mut live, |position, live| {
                for (column, now) in along.iter_mut().zip(live.counts).filter(|&(_, now)| now > 0) {
                    column.resize(self.code.len(), 0);
                    column[position] = now.max(column[position]);
                }
            });
        }
        along
    }

    /// The units of a class that `along` counted at a position.
    fn live_at(&self, position: usize, class: usize) -> Vec<u32> {
        let mut found = Vec::new();
        self.walk(self.code.block_at(position), &mut self.empty_set(), |at, live| {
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
    fn walk(&self, block: usize, live: &mut LiveSet, mut visit: impl FnMut(usize, &LiveSet)) {
        let all = self.code.touches_in(self.code.blocks[block].clone());
        self.live_out[block].iter().for_each(|unit| live.set(unit, true));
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
            // A result that nothing reads still needs a register.
            units(true).for_each(|unit| live.set(unit, true));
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

/// For each class: the highest register named plus one, or the peak if registers are still virtual.
pub(crate) fn registers_used(code: &Code) -> [u32; MAX_CLASSES] {
    let mut used = [0; MAX_CLASSES];
    for units in code.touches.iter().map(|touch| touch.units).filter(|units| units.is_physical()) {
        let used = &mut used[units.class()];
        *used = (units.number() + units.count()).max(*used);
    }
    if !code.virtuals.is_empty() {
        for (most, column) in used.iter_mut().zip(Registers::compute(code).along()) {
            *most = column.into_iter().fold(*most, u32::max);
        }
    }
    used
}

/// `slots` are in the order of `analysis.slots`.
pub(super) fn pressure(analysis: &Analysis, slots: &[SlotCost], limits: &[Limit]) -> Vec<Pressure> {
    let code = &analysis.code;
    let Some(budget) = code.budget.filter(|_| code.knows_pressure) else { return Vec::new() };
    let registers = Registers::compute(code);

    // By slot: the class of what it holds, and how many registers' worth.
    let mut held = vec![None; slots.len()];
    for &(at, each) in analysis.slots.spills().filter(|(at, _)| !slots[*at].callee_saved) {
        if let Some(units) = each.register {
            let count = (u64::from(analysis.slots.slots[at].accessed_bytes()) * u64::from(units.count())
                / u64::from(each.bytes))
            .clamp(1, CLASS_SIZE.into());
            held[at] = Some((code.class_of(units.first), count as u32));
        }
    }

    let of_class = |(class, (about, mut in_registers)): (usize, (&super::Class, Vec<u32>))| {
        let waiting = || {
            slots
                .iter()
                .zip(&held)
                .filter_map(|(slot, held)| Some((slot, held.filter(|held| held.0 == class)?.1)))
        };
        if in_registers.is_empty() && waiting().next().is_none() {
            return None;
        }
        in_registers.resize(code.len(), 0);
        // First the change at each position, then the running total.
        let mut spilled_registers = vec![0_u32; code.len()];
        let mut change = |at: u32, by: u32| {
            spilled_registers[at as usize] = spilled_registers[at as usize].wrapping_add(by)
        };
        for (slot, count) in waiting() {
            // At the store and at the last reload, the value is counted in its register.
            for &(start, end) in slot.lifetime.iter().filter(|(start, end)| start < end) {
                change(start + 1, count);
                change(end, count.wrapping_neg());
            }
        }
        spilled_registers.iter_mut().fold(0, |total, step| {
            *step = step.wrapping_add(total);
            *step
        });
        let demand = |&position: &usize| in_registers[position] + spilled_registers[position];
        let peak = (0..code.len()).rev().max_by_key(demand).filter(|peak| demand(peak) > 0)?;

        let mut live_at_peak = live_values(code, &registers.live_at(peak, class), peak);
        let at_peak = |&(start, end): &(u32, u32)| (start as usize) < peak && peak < end as usize;
        live_at_peak.extend(waiting().filter_map(|(slot, registers)| {
            let written_at = Some(slot.lifetime.iter().copied().find(at_peak)?.0);
            Some(Live { name: slot.home.clone(), registers, slot: Some(slot.index), written_at })
        }));
        Some(Pressure {
            class: about.name,
            limit: limits.get(class).cloned(),
            registers: in_registers,
            spilled_registers,
            peak: analysis.site(peak),
            live_at_peak,
        })
    };
    budget.classes().iter().zip(registers.along()).enumerate().filter_map(of_class).collect()
}

/// Names live units, joining the parts of a virtual register and neighbours written together.
fn live_values(code: &Code, units: &[u32], peak: usize) -> Vec<Live> {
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
        }
    };
    units.chunk_by(together).map(value).collect()
}
