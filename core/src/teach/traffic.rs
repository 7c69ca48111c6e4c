//! Counts stores and reloads: as written, and as executed.

use std::sync::Arc;

use super::interpret::Profile;
use super::{Allocation, CompiledProgram, Options};
use crate::regalloc::{Algorithm, Traffic, ValueClass};

impl Allocation {
    /// The spill code that a run with this profile executes or, without one, that is written.
    pub fn traffic(&self, profile: Option<&Profile>) -> Traffic {
        let mut sum = Traffic::default();
        for (function, allocated) in self.functions.iter().enumerate() {
            let runs = |origin| profile.map_or(1, |profile| profile.count(function, origin));
            let traffic = Traffic::of(&allocated.code, &runs);
            sum.stores += traffic.stores;
            sum.reloads += traffic.reloads;
        }
        sum
    }
}

impl CompiledProgram {
    /// The numbers of registers worth plotting: from the fewest that work to one past the pressure.
    pub fn counts_of_interest(&self, class: ValueClass) -> std::ops::RangeInclusive<usize> {
        let pressure = (0..self.program.functions.len()).map(|function| self.pressure(function, class)).max();
        let fewest = self.fewest_registers(class).max(1);
        fewest..=(pressure.unwrap_or(0) + 1).max(fewest + 3).min(self.backend.registers(class).size())
    }

    /// What each of [`Algorithm::ALL`] executes with `count` registers of a class, left to itself.
    /// `None` unless one of them can allocate the program so.
    pub fn compare(
        self: &Arc<Self>,
        options: &Options,
        class: ValueClass,
        count: usize,
        profile: &Profile,
    ) -> Option<[Option<Traffic>; Algorithm::ALL.len()]> {
        let mut options = options.clone();
        options.set_count(class, count);
        let all = Algorithm::ALL.map(|algorithm| {
            options.algorithm = algorithm;
            Some(self.allocate(&options).ok()?.traffic(Some(profile)))
        });
        if all.iter().any(Option::is_some) { Some(all) } else { None }
    }
}
