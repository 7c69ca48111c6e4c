//! What keeps each variable out of a register: the calls that it is live across, or the peak in its life.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::wording::{capitalised, list, place, registers};
use super::{AccessAt, Constraint, ConstraintKind, Naming, SpilledVariable, by_frequency};
use crate::listing::Direction;
use crate::report::lifetimes::Lifetimes;
use crate::report::{Access, Analysis, Pressure, Report, Slots, counted};

/// How many of the variables that are live at a peak are named.
const MOST_RIVALS: usize = 4;

/// Finds the greatest of any run of items, as a segment tree.
struct Maxima<T>(Vec<T>);

/// What a variable meets while it waits.
struct WaitingLife<'a> {
    calls: usize,
    /// The position of the most frequent of those.
    call: Option<usize>,
    pressure: Option<&'a Pressure>,
    /// The position at which the most registers of its class are needed.
    peak: Option<usize>,
}

/// `places` says where each of the analysis's spills is in the report, and `groups` where each variable's are.
pub(super) fn add(analysis: &Analysis, places: &[AccessAt], groups: &[Vec<AccessAt>], report: &mut Report) {
    if groups.is_empty() {
        return;
    }
    let code = &*analysis.code;
    let variable_at = |&(slot, nth): &AccessAt| report.slots[slot].accesses[nth].value.variable;
    let owners: Vec<Option<u32>> = places.iter().map(variable_at).collect();
    let mut classes = vec![None; groups.len()];
    for ((_, each), owner) in analysis.slots.spills().zip(&owners) {
        if let (Some(owner), Some(units), Some(budget)) = (owner, each.register, code.budget) {
            classes[*owner as usize] = budget.registers().classes.get(code.class_of(units.first));
        }
    }
    // Frequencies are not negative, so their bits have their order.
    let calls =
        Maxima::new(code.calls.iter().map(|&call| (analysis.frequency_at(call).to_bits(), Reverse(call))));
    let peaks: Vec<_> = report.pressure.iter().map(demands).collect();
    let rivals: Vec<_> = report.pressure.iter().map(rivals).collect();
    let mut explained = Vec::with_capacity(groups.len());
    for (at, waits) in waits(analysis, &owners, groups.len()).into_iter().enumerate() {
        let class =
            report.pressure.iter().position(|it| classes[at].is_some_and(|class| class.name == it.class));
        let first_call = |position: usize| code.calls.partition_point(|&call| call < position);
        let crossed = || waits.iter().map(|wait| first_call(wait.start)..first_call(wait.end));
        let life = WaitingLife {
            calls: crossed().map(|calls| calls.len()).sum(),
            call: crossed().filter_map(|run| calls.of(run)).max().map(|(_, Reverse(call))| call),
            pressure: class.map(|class| &report.pressure[class]),
            peak: class
                .and_then(|class| waits.iter().filter_map(|wait| peaks[class].of(wait.clone())).max())
                .map(|(_, Reverse(peak))| peak),
        };
        let variable = &report.variables[at];
        let accesses: Vec<&Access> =
            groups[at].iter().map(|&(slot, nth)| &report.slots[slot].accesses[nth]).collect();
        let mut sentences = vec![origin(analysis, variable, &accesses)];
        let constraint = life.constraint(analysis);
        sentences.extend(life.sentences(
            analysis,
            constraint.as_ref(),
            class.map_or(&[], |class| &rivals[class]),
        ));
        explained.push((constraint, sentences.join(" ")));
    }
    for (variable, (constraint, why)) in report.variables.iter_mut().zip(explained) {
        (variable.constraint, variable.why) = (constraint, why);
    }
}

/// By variable, the positions at which it is in some slot and wanted, in order and apart.
fn waits(analysis: &Analysis, owners: &[Option<u32>], count: usize) -> Vec<Vec<Range<usize>>> {
    // A slot that variables take turns in counts as one for each.
    let mut apart = Slots { slots: Vec::new(), moves: Vec::new() };
    let mut numbers = FxHashMap::default();
    for (&(slot, each), owner) in analysis.slots.spills().zip(owners) {
        let Some(owner) = owner else { continue };
        let number = *numbers.entry((slot, *owner)).or_insert_with(|| {
            apart.slots.push(analysis.slots.slots[slot].clone());
            apart.slots.len() - 1
        });
        apart.moves.push((number, each));
    }
    let lifetimes = Lifetimes::compute(&analysis.code, &apart, true);
    let mut waits: Vec<Vec<Range<usize>>> = vec![Vec::new(); count];
    for ((_, owner), number) in numbers {
        let ranges = lifetimes.ranges[number].iter().map(|&(first, last)| first as usize..last as usize + 1);
        waits[owner as usize].extend(ranges);
    }
    for ranges in &mut waits {
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
    }
    waits
}

fn demands(pressure: &Pressure) -> Maxima<(u32, Reverse<usize>)> {
    Maxima::new(
        (0..pressure.registers.len()).map(|position| (pressure.demand_at(position), Reverse(position))),
    )
}

/// The variables that take the most at the function's peak, each with how much.
fn rivals(pressure: &Pressure) -> Vec<String> {
    let mut sums: FxHashMap<&str, u32> = FxHashMap::default();
    for live in &pressure.live_at_peak {
        if let Some(name) = &live.variable {
            *sums.entry(name).or_default() += live.registers;
        }
    }
    let mut sums: Vec<(&str, u32)> = sums.into_iter().collect();
    sums.sort_by_key(|&(name, count)| (Reverse(count), name));
    let word = |(name, count)| if count > 1 { format!("{name} ({count})") } else { String::from(name) };
    sums.into_iter().take(MOST_RIVALS).map(word).collect()
}

/// Where a variable is made and where it is wanted.
fn origin(analysis: &Analysis, variable: &SpilledVariable, accesses: &[&Access]) -> String {
    let going = |direction| accesses.iter().copied().filter(move |access| access.direction == direction);
    let mut clauses = Vec::new();
    if going(Direction::Store).max_by(by_frequency).is_some_and(|store| store.value.is_argument) {
        clauses.push("comes from the caller".to_owned());
    } else if let Some(site) = &variable.defined_at
        && variable.naming != Naming::Line
        && (site.source.is_none() || analysis.own_source_at(site.position as usize).is_some())
    {
        clauses.push(format!("is computed at {}", place(site)));
    }
    clauses.push(format!("waits in {}", counted(variable.slots.len(), "slot")));
    if let Some(reload) = going(Direction::Reload).max_by(by_frequency) {
        let most = if variable.reload_instructions > 1 { "most often " } else { "" };
        clauses.push(match &reload.value.used_at {
            Some(site) => format!("is reloaded {most}for {}", place(site)),
            None => format!("is reloaded {most}at {}", place(&reload.site)),
        });
    }
    format!("{} {}.", capitalised(variable.phrase()), list(&clauses))
}

impl WaitingLife<'_> {
    /// The peak, if it leaves no register free.
    fn full_at(&self) -> Option<usize> {
        let pressure = self.pressure?;
        self.peak.filter(|&peak| {
            pressure.limit.as_ref().is_some_and(|it| pressure.demand_at(peak) >= it.registers)
        })
    }

    /// Where there are both, the one that is met more often binds.
    fn constraint(&self, analysis: &Analysis) -> Option<Constraint> {
        let (kind, position) = match (self.call, self.full_at()) {
            (Some(call), Some(peak)) if analysis.frequency_at(peak) > analysis.frequency_at(call) => {
                (ConstraintKind::Peak, peak)
            }
            (Some(call), _) => (ConstraintKind::Calls, call),
            (None, peak) => (ConstraintKind::Peak, peak?),
        };
        let class = self.pressure.map(|pressure| pressure.class);
        Some(Constraint { kind, site: analysis.site(position), calls: self.calls as u32, class })
    }

    fn sentences(
        &self,
        analysis: &Analysis,
        constraint: Option<&Constraint>,
        rivals: &[String],
    ) -> Vec<String> {
        let mut sentences = Vec::new();
        if let Some(call) = self.call {
            let at = place(&analysis.site(call));
            sentences.push(match self.calls {
                1 => format!("It is live across the call at {at}, and only callee-saved registers survive that."),
                calls => format!(
                    "It is live across {calls} calls, most often the one at {at}, and only callee-saved registers \
                     survive those."
                ),
            });
        }
        let (Some(pressure), Some(peak)) = (self.pressure, self.peak) else { return sentences };
        let Some(limit) = &pressure.limit else { return sentences };
        let (at, needed) = (place(&analysis.site(peak)), registers(pressure.demand_at(peak), pressure.class));
        if self.full_at().is_some() {
            let is_functions_peak = peak == pressure.peak.position as usize && !rivals.is_empty();
            let among =
                if is_functions_peak { format!(", among them {}", list(rivals)) } else { String::new() };
            let binds = constraint.is_some_and(|constraint| constraint.kind == ConstraintKind::Peak);
            sentences.insert(
                if binds { 0 } else { sentences.len() },
                format!("At {at}, the values that are live need {needed}{among}."),
            );
        } else if self.call.is_none() {
            sentences.push(format!(
                "It crosses no call, and no more than {needed} are needed while it waits, so the cause does not show \
                 here: an instruction may need particular registers, or the allocator chose badly."
            ));
        } else {
            // What is said of a CPU's registers includes how many survive a call.
            let class = if pressure.class.contains(char::is_lowercase) { " registers" } else { "s" };
            if analysis.code.lanes == 1 {
                sentences.push(format!("{}{class}: {}.", pressure.class, limit.reason));
            }
            return sentences;
        }
        sentences.push(format!("The limit is {}: {}.", limit.registers, limit.reason.trim_end_matches('.')));
        sentences
    }
}

impl<T: Copy + Ord> Maxima<T> {
    fn new(items: impl Iterator<Item = T>) -> Self {
        let items: Vec<T> = items.collect();
        let mut tree = items.repeat(2);
        for at in (1..items.len()).rev() {
            tree[at] = tree[2 * at].max(tree[2 * at + 1]);
        }
        Self(tree)
    }

    fn of(&self, run: Range<usize>) -> Option<T> {
        let count = self.0.len() / 2;
        let (mut start, mut end, mut most) = (count + run.start, count + run.end.min(count), None);
        while start < end {
            if start % 2 == 1 {
                most = most.max(Some(self.0[start]));
            }
            if end % 2 == 1 {
                most = most.max(Some(self.0[end - 1]));
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
        most
    }
}
