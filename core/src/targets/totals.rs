//! The totals that a compiler prints for each function, without the code.

use super::{Options, TARGETS};
use crate::listing::{StatedResources, Total};
use crate::report::{Table, TableCell};

#[derive(Clone)]
pub struct Totals {
    /// What printed them.
    pub tool: &'static str,
    /// The headings of a function's name, its processor and then its figures, of which the second counts spills.
    pub columns: &'static [&'static str],
    pub rows: Vec<TotalsRow>,
    /// As [`Gpu::is_sized_at_launch`](super::Gpu::is_sized_at_launch).
    pub is_sized_at_launch: bool,
    /// How to get the code, and the command for it.
    pub advice: &'static str,
    pub command: &'static str,
}

#[derive(Clone, Default)]
pub struct TotalsRow {
    pub name: String,
    /// What the function may be called in a listing.
    pub symbols: Vec<String>,
    pub cpu: Option<String>,
    /// `None` where the compiler gives none.
    pub figures: Vec<Option<u32>>,
    /// The figures that can be counted in the code too, and those that its occupancy depends on.
    pub checked: Vec<Total>,
    pub resources: StatedResources,
}

impl Totals {
    pub fn find(text: &str, options: &Options) -> Option<Self> {
        TARGETS.iter().filter_map(|target| target.gpu()).find_map(|gpu| gpu.totals(text, options))
    }

    pub fn table(&self) -> Table {
        let row = |row: &TotalsRow| {
            let names =
                [TableCell::Text(row.name.clone()), TableCell::Text(row.cpu.clone().unwrap_or_default())];
            let figures = row
                .figures
                .iter()
                .map(|figure| figure.map_or(TableCell::Text(String::new()), TableCell::from));
            names.into_iter().chain(figures).collect()
        };
        Table { columns: self.columns.to_vec(), rows: self.rows.iter().map(row).collect(), is_ranked: false }
    }
}
