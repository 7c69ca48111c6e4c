//! Two builds of a function, variable by variable.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use serde::Serialize;

use crate::report::{Report, SpilledVariable};

/// Lines and slots differ from one build to the next, so all values without a name share one row.
const UNNAMED: &str = "values without a name";

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VariableChange {
    #[cfg_attr(feature = "typescript", ts(as = "String"))]
    pub name: ArcStr,
    /// Its weighted cost in either build.
    pub before: f64,
    pub after: f64,
}

impl VariableChange {
    /// The worst regression first. There are none unless each build that spills has a cost and names something,
    /// as a variable that only lost its name would pass for a gain.
    pub(crate) fn between(before: &Report, after: &Report) -> Vec<Self> {
        let can_tell = |report: &Report| {
            let has_names = report.variables.is_empty() || report.variables.iter().any(|it| it.is_named());
            has_names && report.summary.cost.value().is_some()
        };
        if !can_tell(before) || !can_tell(after) {
            return Vec::new();
        }
        let mut rows: BTreeMap<&str, Self> = BTreeMap::new();
        for (report, is_after) in [(before, false), (after, true)] {
            for variable in &report.variables {
                let name = if variable.is_named() { &variable.name } else { UNNAMED };
                let new = || Self { name: name.into(), before: 0.0, after: 0.0 };
                let row = rows.entry(name.trim_end_matches("[]")).or_insert_with(new);
                let cost = if is_after { &mut row.after } else { &mut row.before };
                *cost += variable.weighted_cost;
            }
        }
        let mut rows: Vec<Self> = rows.into_values().collect();
        rows.sort_by(|a, b| b.change().total_cmp(&a.change()));
        rows
    }

    /// Whether a variable of either build counts in this row by its name.
    pub fn is_about(&self, variable: &SpilledVariable) -> bool {
        variable.is_named() && variable.name.trim_end_matches("[]") == self.name.trim_end_matches("[]")
    }

    pub fn change(&self) -> f64 {
        self.after - self.before
    }
}
