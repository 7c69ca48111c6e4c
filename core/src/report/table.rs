//! The report's tables, and their CSV and Markdown forms. A name stays text in both.

use serde::Serialize;

use super::comparison::Comparison;
use super::data::{Report, Summary};
use super::known::Known;
use super::{LoopChange, LoopCost, SpillTraffic, TripsFrom, Unit};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Totals"))]
pub struct Table {
    pub columns: Vec<&'static str>,
    #[cfg_attr(feature = "typescript", ts(type = "Array<Array<number | string | null>>"))]
    pub rows: Vec<Vec<TableCell>>,
    /// Whether the rows are in order of importance already, which no one column gives.
    #[serde(skip)]
    pub is_ranked: bool,
}

#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(untagged)]
pub enum TableCell {
    Number(f64),
    Text(String),
    Unknown,
}

impl Table {
    /// The column by which each table ranks its rows.
    pub const SLOT_COST: usize = 7;

    pub const FUNCTION_COST: usize = 7;
    pub const SPILLS_IN_TOTALS: usize = 3;
    pub const COST_CHANGE: usize = 1;
    pub const LOOP_TREND: usize = 1;
    /// The heading of the loops' column that the user can change.
    pub const TRIPS: &str = "Trips";

    /// One row for each of `report.slots`.
    pub fn of_slots(report: &Report) -> Self {
        let row = |slot: &super::SlotCost| {
            let hottest = slot.hottest().map(|access| &access.site);
            let block = hottest.map(|site| format!("bb.{}", report.blocks[site.block as usize].id.0));
            let source = hottest.and_then(|site| site.source.as_deref());
            let role = match (slot.staging, slot.callee_saved) {
                (true, _) => ", on the way to memory",
                (_, true) => ", callee-saved",
                _ => "",
            };
            vec![
                TableCell::Number(slot.index.0.into()),
                TableCell::Text(slot.home.clone()),
                TableCell::Text(format!("{}{role}", slot.storage.name())),
                slot.bytes.into(),
                slot.store_instructions.into(),
                slot.reload_instructions.into(),
                slot.loop_depth.into(),
                TableCell::Number(slot.cost),
                TableCell::Text(
                    [block.as_deref(), source].into_iter().flatten().collect::<Vec<_>>().join(" at "),
                ),
                TableCell::Text(slot.names.join(", ")),
                TableCell::Text(slot.basis.name().to_owned()),
            ]
        };
        let columns = vec![
            "Slot",
            "Home",
            "Kept in",
            "Bytes",
            "Store instructions",
            "Reload instructions",
            "Loop depth",
            report.summary.cost_unit.title(),
            "Hottest in",
            "Holds",
            "Basis",
        ];
        Self { columns, rows: report.slots.iter().map(row).collect(), is_ranked: true }
    }

    /// One row for each of `report.variables`.
    pub fn of_variables(report: &Report) -> Self {
        let row = |variable: &super::SpilledVariable| {
            vec![
                TableCell::Text(variable.name.to_string()),
                (variable.slots.len() as u32).into(),
                variable.store_instructions.into(),
                variable.reload_instructions.into(),
                TableCell::Number(variable.cost),
                TableCell::Text(variable.why.clone()),
            ]
        };
        let columns = vec![
            "Variable",
            "Slots",
            "Store instructions",
            "Reload instructions",
            report.summary.cost_unit.title(),
            "Why",
        ];
        Self { columns, rows: report.variables.iter().map(row).collect(), is_ranked: true }
    }

    /// One row for each of [`Report::costly_loops`].
    pub fn of_loops(report: &Report) -> Self {
        let row = |each: &LoopCost| {
            let SpillTraffic { memory, lanes, registers, arrays } = each.per_trip;
            let numbers = [
                memory.reloads,
                memory.stores,
                memory.bytes,
                lanes.accesses(),
                registers.accesses(),
                arrays.accesses(),
                arrays.bytes,
            ];
            let mut cells = vec![TableCell::Text(each.name().to_owned()), each.depth.into()];
            cells.extend(numbers.map(TableCell::Number));
            cells.push(TableCell::Text(
                match (each.is_every_trip, report.summary.cost_unit) {
                    (true, _) => "exact",
                    (false, Unit::Executions) => "measured mean",
                    (false, _) => "guessed mean",
                }
                .to_owned(),
            ));
            cells.extend([
                TableCell::Number(each.trips),
                TableCell::Text(each.trips_from.name().to_owned()),
                TableCell::Number(each.weighted_cost()),
            ]);
            cells
        };
        let columns = vec![
            "Loop",
            "Depth",
            "Reloads a trip",
            "Stores a trip",
            "Bytes a trip",
            "Lane moves",
            "Register moves",
            "Array accesses",
            "Array bytes",
            "Those are",
            Self::TRIPS,
            "Trips are",
            "Weighted cost",
        ];
        Self { columns, rows: report.costly_loops().into_iter().map(row).collect(), is_ranked: true }
    }

    /// One row for each of `comparison.loops`.
    pub fn of_loop_changes(comparison: &Comparison) -> Self {
        const FIGURES: [fn(&LoopCost) -> TableCell; 3] = [
            |each| TableCell::Number(each.per_trip.weighted()),
            |each| TableCell::Number(each.per_trip.memory.bytes + each.per_trip.arrays.bytes),
            |each| {
                if each.trips_from == TripsFrom::Guess {
                    TableCell::Unknown
                } else {
                    TableCell::Number(each.trips)
                }
            },
        ];
        let row = |change: &LoopChange| {
            let name = change.after.as_ref().or(change.before.as_ref()).map_or("", LoopCost::name);
            let trend = match (&change.before, &change.after) {
                (None, _) => "new",
                (_, None) => "gone",
                _ => change.trend.name(),
            };
            let sides = FIGURES.iter().flat_map(|figure| {
                [&change.before, &change.after].map(|side| side.as_ref().map_or(TableCell::BLANK, figure))
            });
            [name, trend].map(|text| TableCell::Text(text.to_owned())).into_iter().chain(sides).collect()
        };
        let columns = vec![
            "Loop",
            "With inner loops",
            "Weighted a trip before",
            "Weighted a trip after",
            "Bytes before",
            "Bytes after",
            "Trips before",
            "Trips after",
        ];
        Self { columns, rows: comparison.loops.iter().map(row).collect(), is_ranked: true }
    }

    /// Without the columns from `first` on in which every row has zero, or nothing.
    pub fn without_empty_columns(mut self, first: usize) -> Self {
        for column in (first..self.columns.len()).rev() {
            if self.rows.iter().all(|row| [TableCell::Number(0.0), TableCell::BLANK].contains(&row[column])) {
                self.columns.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }

    /// One row for each variable of a function in two builds.
    pub fn of_variable_changes(changes: &[super::VariableChange]) -> Self {
        let row = |each: &super::VariableChange| {
            let costs = [each.change(), each.before, each.after].map(TableCell::Number);
            [TableCell::Text(each.name.to_string())].into_iter().chain(costs).collect()
        };
        let columns = vec!["Variable", "Change in cost", "Cost before", "Cost after"];
        Self { columns, rows: changes.iter().map(row).collect(), is_ranked: true }
    }

    pub fn of_functions(summaries: &[Summary]) -> Self {
        // A function that a profile leaves out has only an estimate, which would not compare.
        let unit = summaries
            .iter()
            .map(|summary| summary.cost_unit)
            .find(|&unit| unit != Unit::PerCall)
            .unwrap_or_default();
        let row = |summary: &Summary| {
            vec![
                TableCell::Text(summary.name.clone()),
                summary.instructions.into(),
                summary.slots.into(),
                summary.memory_bytes.into(),
                summary.store_instructions.into(),
                summary.reload_instructions.into(),
                summary.instructions_in_loops.into(),
                if summary.cost_unit == unit { summary.cost.into() } else { TableCell::Unknown },
                TableCell::waves(summary),
                TableCell::Text(
                    summary.error.clone().or_else(|| summary.unknown_because.clone()).unwrap_or_default(),
                ),
                TableCell::Text(if summary.guessed_trips { "guessed" } else { "" }.to_owned()),
                summary.array_bytes.into(),
                summary.traffic.map(|traffic| traffic.arrays.accesses()).into(),
            ]
        };
        let columns = vec![
            "Function",
            "Instructions",
            "Slots",
            "Bytes in memory",
            "Store instructions",
            "Reload instructions",
            "In loops",
            unit.title(),
            summaries.iter().find_map(Summary::known_occupancy).map_or("Waves per SIMD", |it| it.title),
            "Problem",
            "Trips",
            "Array bytes",
            "Array accesses",
        ];
        Self { columns, rows: summaries.iter().map(row).collect(), is_ranked: false }
    }

    /// `comparisons` are ranked. The cells of a build that lacks a function are blank.
    pub fn of_comparisons(comparisons: &[Comparison]) -> Self {
        const FIGURES: [fn(&Summary) -> TableCell; 6] = [
            |summary| summary.cost.into(),
            |summary| summary.spill_instructions().into(),
            |summary| summary.memory_bytes.into(),
            TableCell::waves,
            |summary| summary.traffic.map(|traffic| traffic.arrays.accesses()).into(),
            |summary| summary.array_bytes.into(),
        ];
        let row = |each: &Comparison| {
            let sides = FIGURES.iter().flat_map(|figure| {
                [&each.before, &each.after].map(|side| side.as_ref().map_or(TableCell::BLANK, figure))
            });
            let doubt = TableCell::Text(each.unclear_because.clone().unwrap_or_default());
            let change = if each.is_in_both() { each.cost_change.into() } else { TableCell::BLANK };
            [TableCell::Text(each.name.clone()), change].into_iter().chain(sides).chain([doubt]).collect()
        };
        let columns = vec![
            "Function",
            "Change in weighted cost",
            "Executions before",
            "Executions after",
            "Spill instructions before",
            "Spill instructions after",
            "Bytes before",
            "Bytes after",
            "Waves before",
            "Waves after",
            "Array accesses before",
            "Array accesses after",
            "Array bytes before",
            "Array bytes after",
            "Cannot tell",
        ];
        Self { columns, rows: comparisons.iter().map(row).collect(), is_ranked: true }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], TableCell::Number(_)))
    }

    /// RFC 4180. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn csv(&self) -> String {
        let quote = |text: &str| {
            let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        };
        self.lines(quote).map(|cells| cells.join(",") + "\r\n").collect()
    }

    /// A GitHub table, with every character that could start markup or a link escaped.
    pub fn markdown(&self) -> String {
        let mut lines: Vec<Vec<String>> = self.lines(Self::escape_markdown).collect();
        lines.insert(
            1,
            (0..self.columns.len())
                .map(|column| if self.is_numeric(column) { "---:" } else { "---" }.to_owned())
                .collect(),
        );
        lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }

    pub fn escape_markdown(text: &str) -> String {
        let mut escaped = String::new();
        for c in text.chars() {
            if "\\`*_[]<>|&~$:@#!.".contains(c) {
                escaped.push('\\');
            }
            escaped.push(if c.is_control() { ' ' } else { c });
        }
        escaped
    }

    fn lines(&self, text: fn(&str) -> String) -> impl Iterator<Item = Vec<String>> {
        let cell = move |cell: &TableCell| match cell {
            TableCell::Number(number) => rounded(*number),
            _ => text(&cell.to_string()),
        };
        let header = self.columns.iter().map(|column| text(column)).collect();
        std::iter::once(header).chain(self.rows.iter().map(move |row| row.iter().map(cell).collect()))
    }
}

impl TableCell {
    pub const BLANK: Self = Self::Text(String::new());

    fn waves(summary: &Summary) -> Self {
        summary.occupancy.as_ref().map_or(Self::BLANK, |known| known.map(|occupancy| occupancy.waves).into())
    }
}

impl std::fmt::Display for TableCell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => f.write_str(&rounded(*number)),
            Self::Text(text) => f.write_str(text),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

impl<T: Copy + Into<f64>> From<Known<T>> for TableCell {
    fn from(known: Known<T>) -> Self {
        known.value().map_or(Self::Unknown, |number| Self::Number(number.into()))
    }
}

impl From<u32> for TableCell {
    fn from(count: u32) -> Self {
        Self::Number(count.into())
    }
}

/// A frequency or a cost with the digits that mean something: `1280`, `19.4`, `0.06`.
pub fn rounded(number: f64) -> String {
    let decimals = [100.0, 1.0].iter().take_while(|&&bound| number.abs() < bound).count() as u32;
    let scale = 10_u128.pow(decimals);
    let scaled = (number.abs() * scale as f64).round() as u128;
    let fraction = format!("{:01$}", scaled % scale, decimals as usize);
    let sign = if number < 0.0 && scaled > 0 { "-" } else { "" };
    format!("{sign}{}.{}", scaled / scale, fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(name: &str) -> Table {
        Table {
            columns: vec!["Name", "Cost"],
            rows: vec![vec![TableCell::Text(name.to_owned()), TableCell::Number(-1.25)]],
            is_ranked: false,
        }
    }

    #[test]
    fn a_formula_stays_text_in_csv_and_a_negative_number_stays_a_number() {
        assert_eq!(table("=cmd(\"a,b\")").csv(), "\"Name\",\"Cost\"\r\n\"'=cmd(\"\"a,b\"\")\",-1.3\r\n");
    }

    #[test]
    fn markup_stays_text_in_markdown() {
        let expected = "| Name | Cost |\n| --- | ---: |\n| \\<b\\>\\|\\[a\\](x\\:y) z | -1.3 |\n";
        assert_eq!(table("<b>|[a](x:y)\nz").markdown(), expected);
    }

    #[test]
    fn numbers_keep_the_digits_that_matter() {
        assert_eq!([1280.4, 19.96, 0.0625, 0.0, -0.001].map(rounded), ["1280", "20", "0.06", "0", "0"]);
    }
}
