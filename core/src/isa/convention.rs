//! Which registers survive a call.

use super::{PhysicalRegister, UnitSet};

/// A first register, and how many there are from it upwards.
pub type RegisterRun<R> = (R, u8);

#[derive(Clone, Copy, Debug)]
pub struct CallingConvention<R: 'static> {
    /// The register masks that stand for it on a call, in any release.
    pub masks: &'static [&'static str],
    /// Lists of runs, so that conventions can share them.
    pub saved: &'static [&'static [RegisterRun<R>]],
}

impl<R: PhysicalRegister> CallingConvention<R> {
    /// In the order of [`Self::saved`].
    pub fn preserved(self) -> impl Iterator<Item = R> + Clone {
        let runs = self.saved.iter().copied().flatten();
        runs.flat_map(|&(first, count)| (0..count).map(move |index| first.plus(index)))
    }

    pub fn preserved_set(self) -> UnitSet<R> {
        self.preserved().collect()
    }
}
