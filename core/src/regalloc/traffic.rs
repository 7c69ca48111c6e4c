//! Counts stores and reloads.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{SourcePoint, WorkingCode};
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
            traffic.reloads += statement.reads().map(weight).sum::<u32>();
        }
        traffic
    }
}

impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (stores, reloads) = (self.stores as usize, self.reloads as usize);
        write!(f, "{} and {}", counted(stores, "store"), counted(reloads, "reload"))
    }
}
