//! One function in two builds.

use serde::Serialize;

use super::data::Summary;
use super::known::Known;
use super::loop_changes::{LoopChange, Pairing};
use super::values::VariableChange;
use super::{LoopCost, TableCell, Unit};

/// A smaller change in cost is rounded away wherever it is shown.
const LEAST_CHANGE: f64 = 0.005;

/// The function is missing from one build if it was added or removed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Comparison {
    pub name: String,
    pub before: Option<Summary>,
    pub after: Option<Summary>,
    /// How much more one call moves, in accesses to memory, with those to private arrays. Unknown unless both
    /// builds have a cost, the two can be compared, and no guess decides which is higher.
    pub cost_change: Known<f64>,
    /// Why two costs give no change.
    pub unclear_because: Option<String>,
    /// The loops that move anything in either build, the worse ones first.
    pub loops: Vec<LoopChange>,
    /// Worst regression first. Empty unless both builds name what they spill.
    pub variables: Vec<VariableChange>,
    /// The function's index in its document.
    #[serde(skip)]
    pub index: usize,
}

impl Comparison {
    pub fn new(index: usize, name: String, sides: [Option<(Summary, Vec<LoopCost>)>; 2]) -> Self {
        let (mut cost_change, mut unclear_because, mut loops) = (Known::Unknown, None, Vec::new());
        if let [Some((old, old_loops)), Some((new, new_loops))] = &sides
            && old.is_excerpt == new.is_excerpt
            && old.traffic.get().and(new.traffic.get()).is_some()
        {
            let pairing = Pairing::new(old_loops, new_loops);
            loops = pairing.changes();
            let change = new.weighted_cost().combine(old.weighted_cost(), |new, old| new - old);
            if old.cost_unit != Unit::PerCall || new.cost_unit != Unit::PerCall {
                unclear_because = Some("Samples of different runs have no common measure.".to_owned());
            } else if let Some(change) = change.value().filter(|change| change.abs() >= LEAST_CHANGE) {
                unclear_because = pairing.doubt(change);
            }
            if unclear_because.is_none() {
                cost_change = change;
            }
        }
        let [before, after] = sides.map(|side| side.map(|(summary, _)| summary));
        Self { name, before, after, cost_change, unclear_because, loops, variables: Vec::new(), index }
    }

    /// How the two builds compare, in sentences.
    pub fn verdict(&self) -> String {
        let (Some(old), Some(new)) = (&self.before, &self.after) else {
            return format!("Only the {} build has it.", if self.before.is_some() { "old" } else { "new" });
        };
        let [from, to] = [old, new].map(|summary| TableCell::from(summary.weighted_cost()));
        let guessed = if old.guessed_trips || new.guessed_trips { ", with guessed trips" } else { "" };
        let mut text = match &self.unclear_because {
            Some(because) => format!("Cannot tell which build moves more. {because}"),
            None if self.cost_change.value().is_none() => {
                "The costs of the two builds cannot be compared.".to_owned()
            }
            None if self.costs_more() => {
                format!("Worse: the weighted cost rose from {from} to {to}{guessed}.")
            }
            None if self.costs_less() => {
                format!("Better: the weighted cost fell from {from} to {to}{guessed}.")
            }
            None => "The weighted cost is the same.".to_owned(),
        };
        if let (Some(from), Some(to)) = (old.array_bytes.value(), new.array_bytes.value())
            && from != to
        {
            text += &format!(" Private arrays went from {from} to {to} bytes.");
        }
        if let (Some(from), Some(to)) = (old.known_occupancy(), new.known_occupancy())
            && from.waves != to.waves
        {
            text += &format!(" Occupancy went from {} to {} {}s.", from.waves, to.waves, to.noun);
        }
        text
    }

    pub fn is_in_both(&self) -> bool {
        self.before.is_some() && self.after.is_some()
    }

    pub fn costs_more(&self) -> bool {
        self.visible_change() > 0.0
    }

    pub fn costs_less(&self) -> bool {
        self.visible_change() < 0.0
    }

    /// `None` unless both builds have an occupancy.
    pub fn waves_lost(&self) -> Option<i64> {
        let waves = |side: &Option<Summary>| Some(i64::from(side.as_ref()?.known_occupancy()?.waves));
        Some(waves(&self.before)? - waves(&self.after)?)
    }

    /// Puts the worst regression first: by cost, and between equals by waves lost. A change that is
    /// unclear comes before those that are none. Functions of which neither can be compared come last.
    pub fn rank(comparisons: &mut [Self]) {
        let key = |each: &Self| {
            let lost = each.waves_lost().unwrap_or(0);
            let is_unclear = each.unclear_because.is_some();
            (
                each.cost_change.value().is_some() || lost != 0 || is_unclear,
                each.visible_change(),
                (lost, is_unclear),
            )
        };
        comparisons.sort_by(|a, b| {
            let (a, b) = (key(a), key(b));
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(b.2.cmp(&a.2))
        });
    }

    /// Of ranked comparisons, the worst regression, or else one that is unclear, or else the greatest gain.
    pub fn most_telling(ranked: &[Self]) -> Option<&Self> {
        let is_worse = |each: &&Self| each.costs_more() || each.waves_lost().is_some_and(|lost| lost > 0);
        let is_better = |each: &&Self| each.costs_less() || each.waves_lost().is_some_and(|lost| lost < 0);
        ranked
            .iter()
            .find(is_worse)
            .or_else(|| ranked.iter().find(|each| each.unclear_because.is_some()))
            .or_else(|| ranked.iter().rfind(is_better))
    }

    /// Zero where no change is known.
    fn visible_change(&self) -> f64 {
        self.cost_change.value().filter(|change| change.abs() >= LEAST_CHANGE).unwrap_or(0.0)
    }
}
