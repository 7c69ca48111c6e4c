//! Whether a function got worse from one build to the next. What is unknown never passes.

use serde::Deserialize;

use super::loop_changes::{NestTotals, Pairing};
use super::{Basis, Known, LoopCost, Report, SlotCost, Storage, Trend, rounded};
use crate::{Error, Result};

/// What a gate looks at. It reads from the JSON of a function's report, so that a saved one can stand for a build.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct GateFigures {
    summary: GateTotals,
    slots: Vec<SavedSlot>,
    loops: Vec<LoopCost>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct GateTotals {
    name: String,
    instructions_in_loops: Option<u32>,
    memory_bytes: Option<u32>,
    array_bytes: Option<u32>,
    occupancy: Option<Waves>,
    basis: SavedBases,
    is_excerpt: bool,
    unknown_because: Option<String>,
    error: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
struct Waves {
    waves: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct SavedBases {
    /// Only a kernel has one.
    occupancy: Option<Basis>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedSlot {
    storage: Storage,
    callee_saved: bool,
    bytes: u32,
}

/// How much worse a function may get.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowances {
    pub loops_percent: u32,
    pub scratch_bytes: u32,
    pub waves: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    /// False where it cannot be told whether the function got worse.
    pub is_certain: bool,
    pub message: String,
    /// `file:line` of the program's source.
    pub source: Option<String>,
}

impl GateFigures {
    pub fn of(report: &Report) -> Self {
        let summary = &report.summary;
        let slot = |slot: &SlotCost| SavedSlot {
            storage: slot.storage,
            callee_saved: slot.callee_saved,
            bytes: slot.bytes,
        };
        Self {
            summary: GateTotals {
                name: summary.name.clone(),
                instructions_in_loops: summary.instructions_in_loops.value(),
                memory_bytes: summary.memory_bytes.value(),
                array_bytes: summary.array_bytes.value(),
                occupancy: summary.known_occupancy().map(|occupancy| Waves { waves: occupancy.waves }),
                basis: SavedBases { occupancy: summary.occupancy.as_ref().map(Known::basis) },
                is_excerpt: summary.is_excerpt,
                unknown_because: summary.unknown_because.clone(),
                error: summary.error.clone(),
            },
            slots: report.slots.iter().map(slot).collect(),
            loops: report.loops.clone(),
        }
    }

    /// `None` unless the text is JSON other than an exported trace.
    pub fn of_saved_report(text: &str) -> Option<Result<Vec<Self>>> {
        #[derive(Deserialize)]
        struct Saved {
            functions: Vec<GateFigures>,
        }
        let is_json = text.trim_start().strip_prefix('{')?.trim_start().starts_with('"');
        if !is_json || text.contains("\"spillscope-trace\"") {
            return None;
        }
        Some(serde_json::from_str(text).map(|saved: Saved| saved.functions).map_err(|error| {
            Error::invalid(
                0,
                format!("this JSON is not a whole report of this version of spillscope: {error}"),
            )
        }))
    }

    pub fn name(&self) -> &str {
        &self.summary.name
    }

    /// With private arrays, and without the registers that it keeps for its caller.
    fn scratch_bytes(&self) -> Option<u32> {
        let saves = self.slots.iter().filter(|slot| slot.callee_saved && slot.storage == Storage::Memory);
        Some(
            saves.fold(self.summary.memory_bytes?.saturating_add(self.summary.array_bytes?), |rest, slot| {
                rest.saturating_sub(slot.bytes)
            }),
        )
    }

    /// Why its spills cannot be counted, if so.
    fn doubt(&self) -> Option<String> {
        let summary = &self.summary;
        let is_unknown = summary.instructions_in_loops.is_none() || self.scratch_bytes().is_none();
        let because = || {
            summary
                .error
                .clone()
                .or(summary.unknown_because.clone())
                .unwrap_or("Nothing gives the size of its private arrays.".to_owned())
        };
        is_unknown.then(because)
    }
}

impl Allowances {
    /// A function that is new is compared with no spills at all.
    pub fn objections(&self, before: Option<&GateFigures>, after: &GateFigures) -> Vec<Objection> {
        let mut found = Vec::new();
        let mut object = |is_certain, message| found.push(Objection { is_certain, message, source: None });
        for (side, figures) in [("old", before), ("new", Some(after))] {
            if let Some(doubt) = figures.and_then(GateFigures::doubt) {
                object(false, format!("the spills of the {side} build are not all known. {doubt}"));
            }
        }
        if before.is_some_and(|before| before.summary.is_excerpt != after.summary.is_excerpt) {
            object(false, "one build has only a part of it".to_owned());
            return found;
        }
        let both =
            |figure: fn(&GateFigures) -> Option<u32>| before.map_or(Some(0), figure).zip(figure(after));
        let in_loops = both(|figures| figures.summary.instructions_in_loops);
        // An excerpt's loops may be known only from its comments.
        if let Some((old, new)) = in_loops
            && after.summary.is_excerpt
            && u64::from(new) * 100 > u64::from(old) * (100 + u64::from(self.loops_percent))
        {
            object(true, format!("spill instructions in loops rose from {old} to {new}"));
        }
        if let Some((old, new)) = both(GateFigures::scratch_bytes)
            && new.saturating_sub(old) > self.scratch_bytes
        {
            object(true, format!("scratch grew from {old} to {new} bytes"));
        }
        let is_kernel = |figures: &GateFigures| figures.summary.basis.occupancy.is_some();
        if before.is_some_and(|before| is_kernel(before) || is_kernel(after)) {
            match both(|figures| Some(figures.summary.occupancy.as_ref()?.waves)) {
                Some((old, new)) if old.saturating_sub(new) > self.waves => {
                    object(true, format!("occupancy fell from {old} to {new} waves"));
                }
                Some(_) => {}
                None => object(false, "its occupancy is not known in both builds".to_owned()),
            }
        }
        if in_loops.is_some() && !after.summary.is_excerpt {
            found.splice(..0, self.loop_objections(before.map_or(&[], |before| &before.loops), &after.loops));
        }
        found
    }

    /// One for each loop that got worse, unless a loop inside it did.
    fn loop_objections(&self, before: &[LoopCost], after: &[LoopCost]) -> Vec<Objection> {
        let pairing = Pairing::new(before, after);
        let mut found = Vec::new();
        let mut object = |totals: [NestTotals; 2], each: &LoopCost, what: String| {
            let (is_certain, message) = match Trend::of(totals, 1.0 + f64::from(self.loops_percent) / 100.0) {
                Trend::Worse => (true, what),
                Trend::Unclear => {
                    (false, format!("{what}, but a trip is much longer in one build, as if unrolled"))
                }
                Trend::Better | Trend::Same => return false,
            };
            found.push(Objection {
                is_certain,
                message,
                source: each.site.source.as_deref().map(str::to_owned),
            });
            true
        };
        let mut is_explained = vec![false; after.len()];
        for &pair in pairing.pairs.iter().rev() {
            let ([Some(old), Some(new)], [_, Some(index)]) = (pairing.loops(pair), pair) else { continue };
            let totals = pairing.totals(pair);
            let [old_load, new_load] = totals.map(|nest| rounded(nest.load));
            let mut what = format!(
                "a trip of the loop at {} went from {old_load} to {new_load} weighted accesses",
                new.name()
            );
            if old.trips != new.trips && totals.iter().all(|nest| !nest.is_guessed) {
                what += &format!(", and its trips from {} to {}", rounded(old.trips), rounded(new.trips));
            }
            if (is_explained[index] || object(totals, new, what))
                && let Some(outer) = new.parent.and_then(|parent| is_explained.get_mut(parent as usize))
            {
                *outer = true;
            }
        }
        let added =
            pairing.pairs.iter().filter(|pair| pair[0].is_none()).filter_map(|&pair| pairing.loops(pair)[1]);
        if let Some(worst) = added.max_by(|a, b| a.weighted_cost().total_cmp(&b.weighted_cost())) {
            let load = rounded(worst.written.weighted());
            object(
                pairing.unpaired(),
                worst,
                format!("a trip of the new loop at {} has {load} weighted accesses", worst.name()),
            );
        }
        found
    }
}
