//! How often the code runs: estimated from the code itself, or measured by a profile.

mod branches;
mod callgrind;
mod frequency;
mod profile;
mod traffic;
mod trips;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::callgrind::{is_callgrind, read_callgrind};
pub(crate) use self::profile::MeasuredProfile;
pub use self::traffic::{LoopCost, SpillTraffic, Transfers};
use super::Analysis;

/// What the user may give as the trips of a loop.
pub const TRIPS_ALLOWED: std::ops::RangeInclusive<f64> = 1.0..=1e15;

/// What the user knows of how a program runs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Runs {
    pub profile: Option<Arc<MeasuredProfile>>,
    /// By a loop's `key`, or by its `file:line`.
    pub trips: BTreeMap<String, f64>,
}

/// What a frequency or a cost counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CostUnit"))]
pub enum Unit {
    /// Executions in one call, as estimated.
    #[default]
    PerCall,
    /// Executions in the whole of a run that was profiled.
    Executions,
    /// The samples of `perf annotate`, as it prints them, shared evenly within each block.
    Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum TripsFrom {
    Code,
    Profile,
    User,
    Guess,
}

pub(crate) struct Frequencies {
    pub unit: Unit,
    pub blocks: Vec<f64>,
    /// By position, where a profile counts each instruction; else empty.
    instructions: Vec<f64>,
    /// By block, how often it runs in one trip of its innermost loop.
    in_a_trip: Vec<f64>,
    /// By block, whether it is on the way to each back edge of that loop.
    is_in_every_trip: Vec<bool>,
    /// By loop.
    trips: Vec<Trips>,
}

#[derive(Clone, Copy)]
struct Trips {
    /// Each time that the loop is entered.
    each_time: f64,
    from: TripsFrom,
    /// In the unit of the frequencies.
    in_all: f64,
}

impl Unit {
    /// As the heading of a column.
    pub fn title(self) -> &'static str {
        match self {
            Self::PerCall => "Executions per call",
            Self::Executions => "Measured executions",
            Self::Samples => "Measured samples",
        }
    }
}

impl TripsFrom {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "stated by the code",
            Self::Profile => "measured",
            Self::User => "given by you",
            Self::Guess => "guessed",
        }
    }
}

impl Frequencies {
    pub fn of(analysis: &Analysis) -> Self {
        let mut frequencies = frequency::estimate(analysis);
        profile::apply(analysis, &mut frequencies);
        frequencies
    }

    /// The last trip may end early, and is counted whole.
    pub fn in_a_trip(&self, block: usize) -> f64 {
        if self.is_in_every_trip[block] { 1.0 } else { self.in_a_trip[block] }
    }

    pub fn at(&self, position: usize, block: usize) -> f64 {
        self.instructions.get(position).copied().unwrap_or(self.blocks[block])
    }
}

impl Analysis<'_> {
    /// What names a loop to [`Runs::trips`] whatever its line.
    fn loop_key(&self, header: usize) -> String {
        format!("{}:bb.{}", self.function.name(), self.function.blocks()[header].id.0)
    }

    fn edited_trips(&self, header: usize) -> Option<f64> {
        let trips = &self.runs.filter(|runs| !runs.trips.is_empty())?.trips;
        trips
            .get(&self.loop_key(header))
            .or_else(|| trips.get(self.loop_site(header).source?.as_str()))
            .copied()
    }
}
