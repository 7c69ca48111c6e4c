//! Counts stores and reloads: as written, and as executed.

use std::sync::Arc;

use serde::Serialize;

use super::code::{Class, Code, Origin};
use super::interpret::Profile;
use super::{Algorithm, Allocation, Compiled, Options};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    pub stores: u32,
    pub reloads: u32,
}

/// One allocator's executed traffic for each number of registers.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub algorithm: Algorithm,
    pub points: Vec<(usize, Traffic)>,
}

impl Traffic {
    pub fn total(self) -> u32 {
        self.stores + self.reloads
    }

    /// Every write of a value in a slot is a store and every read a reload, `runs` times over.
    pub(super) fn of(code: &Code, runs: &dyn Fn(Origin) -> u32) -> Self {
        let mut traffic = Self::default();
        for statement in &code.statements {
            let weight = |value| if code.in_slot(value) { runs(statement.origin) } else { 0 };
            statement.operation.for_each_write(&mut |value| traffic.stores += weight(value));
            statement.operation.for_each_read(&mut |value| traffic.reloads += weight(value));
        }
        traffic
    }
}

impl Allocation {
    /// The spill code that a run with this profile executes or, without one, that is written.
    pub fn traffic(&self, profile: Option<&Profile>) -> Traffic {
        self.functions.iter().enumerate().fold(Traffic::default(), |sum, (function, allocated)| {
            let traffic = Traffic::of(&allocated.code, &|origin| {
                profile.map_or(1, |profile| profile.count(function, origin))
            });
            Traffic { stores: sum.stores + traffic.stores, reloads: sum.reloads + traffic.reloads }
        })
    }
}

impl Compiled {
    /// The numbers of registers worth plotting: from the fewest that work to one past the pressure.
    pub fn counts_of_interest(&self, class: Class) -> std::ops::RangeInclusive<usize> {
        let pressure = (0..self.program.functions.len()).map(|function| self.pressure(function, class)).max();
        let fewest = self.fewest_registers(class).max(1);
        fewest..=(pressure.unwrap_or(0) + 1).max(fewest + 3).min(self.backend.registers(class).size())
    }

    /// What each allocator executes as the number of registers of one class varies.
    pub fn curves(self: &Arc<Self>, options: &Options, class: Class, profile: &Profile) -> [Curve; 3] {
        Algorithm::ALL.map(|algorithm| {
            let mut options = Options { algorithm, ..options.clone() };
            let point = |count| {
                options.set_count(class, count);
                Some((count, self.allocate(&options).ok()?.traffic(Some(profile))))
            };
            Curve { algorithm, points: self.counts_of_interest(class).filter_map(point).collect() }
        })
    }
}
