//! Counts stores and reloads.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{AnalysedFunction, SourcePoint, WorkingCode};
use crate::words::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Traffic {
    pub stores: u32,
    pub reloads: u32,
}

impl Traffic {
    pub fn total(self) -> u32 {
        self.stores + self.reloads
    }

    /// Every write of a value in a slot is a store and every read a reload, `runs` times over.
    pub fn of(code: &WorkingCode, runs: &dyn Fn(SourcePoint) -> u32) -> Self {
        let mut traffic = Self::default();
        for statement in &code.statements {
            let weight = |value| if code.in_slot(value) { runs(statement.origin) } else { 0 };
            traffic.stores += statement.writes().map(weight).sum::<u32>();
            traffic.reloads += statement.fetches().map(weight).sum::<u32>();
        }
        traffic
    }
}

impl AnalysedFunction {
    /// The stores and reloads of an allocation of this function, each weighted by the loops around it.
    pub fn spill_cost(&self, allocated: &WorkingCode) -> u64 {
        let mut cost = 0;
        for statement in &allocated.statements {
            let accesses =
                statement.writes().chain(statement.fetches()).filter(|&value| allocated.in_slot(value));
            let from = statement.origin.statement();
            let to = match statement.origin {
                SourcePoint::With(_) => from,
                SourcePoint::Taken(_) => self.liveness.flow.target(from).unwrap_or(from),
                SourcePoint::FallingFrom(_) => from + 1,
            };
            cost += accesses.count() as u64 * self.nest.edge_weight(from, to);
        }
        cost
    }
}

impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (stores, reloads) = (self.stores as usize, self.reloads as usize);
        write!(f, "{} and {}", counted(stores, "store"), counted(reloads, "reload"))
    }
}
