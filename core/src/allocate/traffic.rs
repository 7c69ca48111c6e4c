//! Counts stores and reloads: as written, and as executed.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::code::{Class, Code, Origin};
use super::interpret::Profile;
use super::{Algorithm, Allocation, Compiled, Options};
use crate::report::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    pub stores: u32,
    pub reloads: u32,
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

    /// What each of [`Algorithm::ALL`] executes with `count` registers of a class, left to itself.
    pub fn compare(
        self: &Arc<Self>,
        options: &Options,
        class: Class,
        count: usize,
        profile: &Profile,
    ) -> Option<[Traffic; 3]> {
        let mut options = options.clone();
        options.set_count(class, count);
        let [first, second, third] = Algorithm::ALL.map(|algorithm| {
            options.algorithm = algorithm;
            Some(self.allocate(&options).ok()?.traffic(Some(profile)))
        });
        Some([first?, second?, third?])
    }
}

impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} and {}",
            counted(self.stores as usize, "store"),
            counted(self.reloads as usize, "reload")
        )
    }
}
