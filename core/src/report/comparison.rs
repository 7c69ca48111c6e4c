//! One function in two builds.

use serde::Serialize;

use super::data::Summary;
use super::known::Known;
use super::values::VariableChange;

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
    /// How many more stores and reloads one call executes. Unknown unless both builds have a cost,
    /// and the two can be compared.
    pub cost_change: Known<f64>,
    /// Worst regression first. Empty unless both builds name what they spill.
    pub variables: Vec<VariableChange>,
    /// The function's index in its document.
    #[serde(skip)]
    pub index: usize,
}

impl Comparison {
    pub fn new(index: usize, name: String, before: Option<Summary>, after: Option<Summary>) -> Self {
        let cost = |side: &Option<Summary>| side.as_ref().map_or(Known::Unknown, |summary| summary.cost);
        let is_excerpt = |side: &Option<Summary>| side.as_ref().is_some_and(|summary| summary.is_excerpt);
        let cost_change = if is_excerpt(&before) == is_excerpt(&after) {
            cost(&after).combine(cost(&before), |new, old| new - old)
        } else {
            Known::Unknown
        };
        Self { name, before, after, cost_change, variables: Vec::new(), index }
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

    /// Puts the worst regression first: by cost, and between equals by waves lost. Functions of which
    /// neither can be compared come last.
    pub fn rank(comparisons: &mut [Self]) {
        let key = |each: &Self| {
            let lost = each.waves_lost().unwrap_or(0);
            (each.cost_change.value().is_some() || lost != 0, each.visible_change(), lost)
        };
        comparisons.sort_by(|a, b| {
            let (a, b) = (key(a), key(b));
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(b.2.cmp(&a.2))
        });
    }

    /// Of ranked comparisons, the worst regression, or else the greatest gain.
    pub fn most_telling(ranked: &[Self]) -> Option<&Self> {
        let is_worse = |each: &&Self| each.costs_more() || each.waves_lost().is_some_and(|lost| lost > 0);
        let is_better = |each: &&Self| each.costs_less() || each.waves_lost().is_some_and(|lost| lost < 0);
        ranked.iter().find(is_worse).or_else(|| ranked.iter().rfind(is_better))
    }

    /// Zero where no change is known.
    fn visible_change(&self) -> f64 {
        self.cost_change.value().filter(|change| change.abs() >= LEAST_CHANGE).unwrap_or(0.0)
    }
}
