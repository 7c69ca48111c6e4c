//! Why a value left its register. This is our reading of the code before allocation, not LLVM's own account.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::absence::{Absence, overlaps};
use super::competition::{Call, Competition};
use super::{Lives, Role, ValueId};
use crate::mir::InstructionId;
use crate::words::counted;

const FAST_HABIT: &str = "The fast allocator spills whatever outlives its block or crosses a call.";

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Why {
    pub cause: SpillCause,
    /// The first names the cause. Code stands between backticks.
    pub sentences: Vec<String>,
    /// The before function's instruction at which registers are scarcest while the value has none.
    pub at: Option<InstructionId>,
    /// What is live there and wants the same registers, this value too. The least used come first.
    pub competitors: Vec<Competitor>,
    /// A register that could have held the value for all the time that it had none.
    pub free_register: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SpillCause {
    /// More is live across a call than survives it.
    Call,
    /// More is live than there are registers.
    Pressure,
    /// There are enough registers, but too few of the value's class.
    Class,
    /// There are enough of every kind.
    Unforced,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Competitor {
    pub value: ValueId,
    /// `%30`.
    pub name: String,
    /// How many it needs there.
    pub registers: u32,
    /// Where it is there. `None` if it is not kept, or its place is unknown.
    pub place: Option<String>,
    pub has_register: bool,
}

/// A place in the before function, and how the registers of a class go round there.
#[derive(Clone, Copy)]
struct Shortage<'a> {
    point: u32,
    call: Option<&'a Call>,
    class: usize,
    needed: u32,
    available: u32,
}

impl Why {
    /// Whether the allocator might have done without this spill.
    pub fn is_avoidable(&self) -> bool {
        self.cause == SpillCause::Unforced || self.free_register.is_some()
    }

    fn unknown(sentence: String) -> Self {
        let sentences = vec![sentence];
        Self { cause: SpillCause::Unknown, sentences, at: None, competitors: Vec::new(), free_register: None }
    }
}

impl Shortage<'_> {
    fn excess(&self) -> i64 {
        i64::from(self.needed) - i64::from(self.available)
    }

    fn points(&self) -> Range<u32> {
        self.call.map_or(self.point..self.point + 1, Call::points)
    }
}

impl Lives {
    /// `None` for a value that is neither spilled nor made again.
    pub fn why(&self, value: ValueId) -> Option<Why> {
        let life = self.life(value);
        if !life.is_spilled() && life.count(Role::Remake) == 0 {
            return None;
        }
        let unknown =
            |reason| Some(Why::unknown(format!("Why `{}` has no register is unknown: {reason}.", life.name)));
        let Some(competition) = &self.competition else {
            let mut why = unknown("we cannot tell which registers this function reserves")?;
            if self.is_fast && life.is_spilled() {
                why.sentences.push(FAST_HABIT.to_owned());
            }
            return Some(why);
        };
        if self.counts_used_only && !self.knows_registers(competition, value) {
            return unknown(
                "without the rewriter, this input does not show which registers the allocator had",
            );
        }
        if !life.lost_at.is_empty() {
            return unknown("the proof does not find it at every use");
        }
        let absence = self.absence(competition, value);
        let calls = self.calls_missed(competition, value, &absence);
        if calls.iter().any(|call| call.kept.is_none()) {
            return unknown("we cannot tell which registers survive a call that it crosses");
        }
        let at_call = worst(competition, call_shortages(competition, value, &calls));
        let elsewhere = worst(competition, self.shortages(competition, value, &absence));
        let forcing = [at_call, elsewhere].into_iter().flatten().find(|shortage| shortage.excess() > 0);
        let closest = [elsewhere, at_call].into_iter().flatten().max_by_key(Shortage::excess);
        let shortage = forcing.or(closest);
        // Where no register survives, there is nothing to compete for.
        let contested = shortage.filter(|shortage| shortage.available > 0);
        let competitors = contested.map(|it| self.competitors(competition, &it)).unwrap_or_default();
        let free_register = self.free_register(competition, value, &absence, &calls);

        let (cause, mut sentences) = match forcing {
            Some(shortage) => self.tell_shortage(competition, value, &shortage, &competitors),
            None => (SpillCause::Unforced, vec![self.tell_plenty(competition, value, elsewhere, at_call)]),
        };
        match &free_register {
            Some(free) if forcing.is_some() => {
                sentences.push(format!(
                    "Yet with the other spills made, `{free}` is free all the time that it waits."
                ));
            }
            Some(free) if shortage.is_some() => sentences.push(format!("`{free}` is free all that time.")),
            None if forcing.is_none() && shortage.is_some() && self.knows_registers(competition, value) => {
                sentences.push("But no one register of its class is left free all that time.".to_owned());
            }
            _ => {}
        }
        if self.counts_used_only && forcing.is_some() {
            sentences.push("Only registers that the function uses are counted.".to_owned());
        }
        if !life.is_spilled() {
            sentences.push("It is cheap to make again, so the allocator gives it up readily.".to_owned());
        } else if self.is_fast {
            sentences.push(FAST_HABIT.to_owned());
        }
        let at = shortage.map(|shortage| competition.ids[shortage.point as usize / 2]);
        Some(Why { cause, sentences, at, competitors, free_register })
    }

    /// For each class that has all the value's registers, the worst point at which it has none.
    fn shortages(
        &self,
        competition: &Competition,
        value: ValueId,
        absence: &Absence,
    ) -> Vec<Shortage<'static>> {
        let own = competition.class_of(value);
        let points = competition.extent(value).iter().flat_map(|&[first, last]| first..=last);
        let points: Vec<u32> = points.filter(|&point| absence.has(self.clock.time_of_point(point))).collect();
        let mut shortages = Vec::new();
        for (at, class) in
            competition.classes.iter().enumerate().filter(|&(at, _)| competition.is_within(own, at))
        {
            let available = class.units.len() as u32;
            let peak = points.iter().rev().max_by_key(|&&point| class.demand[point as usize]);
            shortages.extend(peak.map(|&point| Shortage {
                point,
                call: None,
                class: at,
                needed: class.demand[point as usize],
                available,
            }));
        }
        shortages
    }

    fn competitors(&self, competition: &Competition, shortage: &Shortage) -> Vec<Competitor> {
        let is_rival = |class| match shortage.call {
            Some(call) => competition.is_rival_across(call, class, shortage.class),
            None => competition.is_within(class, shortage.class),
        };
        let rivals: Vec<bool> = (0..competition.classes.len()).map(is_rival).collect();
        let time = self.clock.time_of_point(shortage.points().end - 1);
        let mut competitors = Vec::new();
        for &value in competition.live_near(shortage.point) {
            let registers = competition.live_units(value, &shortage.points());
            if registers == 0 || !rivals[competition.class_of(value)] {
                continue;
            }
            let stays = self.stays_at(value, time);
            let place = stays.map(|stay| &self.places.all[stay.place]).min_by_key(|it| (it.kind, it.rank));
            let has_register = place.is_some_and(|place| place.kind.is_register());
            competitors.push(Competitor {
                value,
                name: self.life(value).name.clone(),
                registers,
                place: place.map(|it| it.name.clone()),
                has_register,
            });
        }
        competitors.sort_by(|a, b| self.life(a.value).weight.total_cmp(&self.life(b.value).weight));
        competitors
    }

    /// Whether it is known what every register that the value could have holds.
    fn knows_registers(&self, competition: &Competition, value: ValueId) -> bool {
        let kind = competition.classes[competition.class_of(value)].kind;
        self.caveat.is_none() && !self.unassigned_kinds.contains(kind as u32)
    }

    /// Whether anything is in a register while a value has none.
    fn is_taken(&self, unit: u32, absence: &Absence) -> bool {
        let Some(&place) = self.unit_places.get(&unit) else { return false };
        absence.0.iter().any(|&times| overlaps(&self.busy[place], times))
    }

    fn free_register(
        &self,
        competition: &Competition,
        value: ValueId,
        absence: &Absence,
        calls: &[&Call],
    ) -> Option<String> {
        if !self.knows_registers(competition, value) {
            return None;
        }
        let class = &competition.classes[competition.class_of(value)];
        let (_, units) = class.members.iter().find(|&&(member, units)| {
            !units.iter().any(|unit| self.is_taken(unit, absence))
                && calls.iter().all(|call| call.kept.as_ref().is_some_and(|kept| kept.contains(member)))
        })?;
        let mut names =
            [units.first, units.iter().end - 1].map(|it| competition.machine.registers().name(it)).to_vec();
        names.dedup();
        Some(names.join("–"))
    }

    fn tell_shortage(
        &self,
        competition: &Competition,
        value: ValueId,
        shortage: &Shortage,
        competitors: &[Competitor],
    ) -> (SpillCause, Vec<String>) {
        let (name, class) = (&self.life(value).name, &competition.classes[shortage.class]);
        let (line, Shortage { needed, available, .. }) = (self.lines[shortage.point as usize / 2], *shortage);
        let values = counted(competitors.len(), "value");
        let is_one_each = competitors.len() == needed as usize;
        let is_narrow = competition
            .classes
            .iter()
            .any(|it| it.units.len() > 2 * class.units.len() && it.kind == class.kind);
        let kind = kind_name(competition, shortage.class);
        let (cause, sentence) = match shortage.call {
            Some(_) if available == 0 => {
                let sentence = format!(
                    "`{name}` is live across the call at line {line}, which no register of its class, `{}`, survives.",
                    class.name
                );
                return (SpillCause::Call, vec![sentence]);
            }
            Some(_) if is_one_each => (
                SpillCause::Call,
                format!(
                    "across the call at line {line}, where {values} need the {available} registers that survive"
                ),
            ),
            Some(_) => (
                SpillCause::Call,
                format!(
                    "across the call at line {line}, where {values} need {needed} registers and {available} survive"
                ),
            ),
            None if is_narrow => (
                SpillCause::Class,
                format!(
                    "at line {line}, where {needed} registers of class `{}` are needed and it has {available}",
                    class.name
                ),
            ),
            None if is_one_each => {
                (SpillCause::Pressure, format!("at line {line}, where {values} need the {available} {kind}"))
            }
            None => {
                let own: u32 = competitors.iter().map(|competitor| competitor.registers).sum();
                let fixed = if own < needed { " and the physical operands" } else { "" };
                let sentence = format!(
                    "at line {line}, where {values}{fixed} need {needed} {kind} and there are {available}"
                );
                (SpillCause::Pressure, sentence)
            }
        };
        let mut sentences = vec![format!("`{name}` is live {sentence}.")];
        sentences.push(self.tell_choice(competition, value, competitors));
        let limit = if cause == SpillCause::Pressure { competition.limits.get(class.kind) } else { None };
        sentences.extend(limit.map(|limit| format!("The limit is {}: {}.", limit.registers, limit.reason)));
        (cause, sentences)
    }

    /// Why this one of the competitors.
    fn tell_choice(&self, competition: &Competition, value: ValueId, competitors: &[Competitor]) -> String {
        let life = self.life(value);
        let weight = |value| self.life(value).weight;
        let density = |value| weight(value) / f64::from(competition.length(value));
        let is_less = |a: f64, b: f64| a < b * (1.0 - 1e-6);
        let lighter: Vec<_> =
            competitors.iter().filter(|it| is_less(weight(it.value), weight(value))).collect();
        let kept: Vec<_> = lighter.iter().filter(|competitor| competitor.has_register).collect();
        if lighter.is_empty() {
            let is_tied =
                competitors.iter().any(|it| it.value != value && !is_less(weight(value), weight(it.value)));
            let sentence = if is_tied {
                "None of them has fewer weighted uses."
            } else {
                "It has the fewest weighted uses of them."
            };
            sentence.to_owned()
        } else if kept.is_empty() {
            format!("Of them, {} fewer weighted uses, and no register there either.", have(lighter.len()))
        } else if life.is_spilled()
            && kept.iter().all(|competitor| is_less(life.cost, weight(competitor.value)))
        {
            "Some that keep a register there have fewer weighted uses, but its stores and reloads run less often still."
                .to_owned()
        } else if kept.iter().all(|competitor| !is_less(density(competitor.value), density(value))) {
            "Some that keep a register there have fewer weighted uses, but more for the length of their lives."
                .to_owned()
        } else {
            format!(
                "Weights do not explain the choice: {} fewer weighted uses and a register there.",
                have(kept.len())
            )
        }
    }

    fn tell_plenty(
        &self,
        competition: &Competition,
        value: ValueId,
        elsewhere: Option<Shortage>,
        at_call: Option<Shortage>,
    ) -> String {
        let name = &self.life(value).name;
        let Some(Shortage { needed, available, class, .. }) = elsewhere else {
            return format!("Pressure did not force this: `{name}` is in a register wherever it is live.");
        };
        let across = at_call.map_or_else(String::new, |Shortage { needed, available, .. }| {
            format!(", and {needed} of the {available} that survive a call")
        });
        let kind = kind_name(competition, class);
        format!(
            "Pressure did not force this: while `{name}` has no register, the code needs at most {needed} of the \
             {available} {kind}{across}."
        )
    }
}

fn call_shortages<'a>(competition: &Competition, value: ValueId, calls: &[&'a Call]) -> Vec<Shortage<'a>> {
    let own = competition.class_of(value);
    let mut shortages = Vec::new();
    for &call in calls {
        for class in
            (0..competition.classes.len()).filter(|&class| competition.is_rival_across(call, own, class))
        {
            let (needed, available) =
                (competition.demand_across(call, class), call.survivors[class].len() as u32);
            shortages.push(Shortage {
                point: call.points().start,
                call: Some(call),
                class,
                needed,
                available,
            });
        }
    }
    shortages
}

/// Of those that are short, one in the widest class. Then the greatest, the hottest and the first.
fn worst<'a>(competition: &Competition, shortages: Vec<Shortage<'a>>) -> Option<Shortage<'a>> {
    let rank = |it: &Shortage| (if it.excess() > 0 { it.available + 1 } else { 0 }, it.excess());
    let frequency = |it: &Shortage| competition.frequencies[it.point as usize / 2];
    shortages
        .into_iter()
        .rev()
        .max_by(|a, b| rank(a).cmp(&rank(b)).then(frequency(a).total_cmp(&frequency(b))))
}

/// `GPRs`, `vector registers`.
fn kind_name(competition: &Competition, class: usize) -> String {
    let name = competition.machine.registers().classes[competition.classes[class].kind].name;
    if name.ends_with('R') { format!("{name}s") } else { format!("{} registers", name.to_lowercase()) }
}

fn have(count: usize) -> String {
    if count == 1 { "one has".to_owned() } else { format!("{count} have") }
}
