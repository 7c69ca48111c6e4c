//! The report's tables, and their CSV and Markdown forms. A name stays text in both.

use serde::Serialize;

use super::data::{Report, Summary};

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Cell {
    Number(f64),
    Text(String),
}

/// One function in two builds. It is missing from one if it was added or removed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub name: String,
    pub before: Option<Summary>,
    pub after: Option<Summary>,
    /// How many more stores and reloads one call executes.
    pub cost_change: f64,
}

impl Comparison {
    pub fn new(name: String, before: Option<Summary>, after: Option<Summary>) -> Self {
        let cost = |summary: &Option<Summary>| summary.as_ref().map_or(0.0, |summary| summary.cost);
        Self { name, cost_change: cost(&after) - cost(&before), before, after }
    }

    /// Puts the worst regression first: by cost, and between equals by waves lost.
    pub fn rank(comparisons: &mut [Self]) {
        let waves = |summary: &Option<Summary>| {
            summary.as_ref().and_then(|summary| Some(i64::from(summary.occupancy.as_ref()?.waves)))
        };
        let lost = |each: &Self| {
            waves(&each.before).zip(waves(&each.after)).map_or(0, |(before, after)| before - after)
        };
        comparisons.sort_by(|a, b| b.cost_change.total_cmp(&a.cost_change).then(lost(b).cmp(&lost(a))));
    }
}

impl Table {
    /// The column by which each table ranks its rows.
    pub const SLOT_COST: usize = 7;
    pub const FUNCTION_COST: usize = 7;
    pub const COST_CHANGE: usize = 1;

    /// One row for each of `report.slots`.
    pub fn of_slots(report: &Report) -> Self {
        let row = |slot: &super::SlotCost| {
            let hottest = slot.hottest().map(|access| &access.site);
            let block = hottest.map(|site| format!("bb.{}", report.blocks[site.block as usize].id.0));
            let source = hottest.and_then(|site| site.source.as_deref());
            vec![
                Cell::Number(slot.index.0.into()),
                Cell::Text(slot.home.clone()),
                Cell::Text(format!(
                    "{}{}",
                    slot.storage.name(),
                    if slot.callee_saved { ", callee-saved" } else { "" }
                )),
                slot.bytes.into(),
                slot.store_instructions.into(),
                slot.reload_instructions.into(),
                slot.loop_depth.into(),
                Cell::Number(slot.cost),
                Cell::Text([block.as_deref(), source].into_iter().flatten().collect::<Vec<_>>().join(" at ")),
            ]
        };
        let columns = &[
            "Slot",
            "Home",
            "Kept in",
            "Bytes",
            "Store instructions",
            "Reload instructions",
            "Loop depth",
            "Executions per call",
            "Hottest in",
        ];
        Self { columns, rows: report.slots.iter().map(row).collect() }
    }

    pub fn of_functions(summaries: &[Summary]) -> Self {
        let row = |summary: &Summary| {
            vec![
                Cell::Text(summary.name.clone()),
                summary.instructions.into(),
                summary.slots.into(),
                summary.memory_bytes.into(),
                summary.store_instructions.into(),
                summary.reload_instructions.into(),
                summary.instructions_in_loops.into(),
                Cell::Number(summary.cost),
                Cell::or_blank(summary.occupancy.as_ref().map(|occupancy| occupancy.waves)),
                Cell::Text(summary.error.clone().unwrap_or_default()),
            ]
        };
        let columns = &[
            "Function",
            "Instructions",
            "Slots",
            "Bytes in memory",
            "Store instructions",
            "Reload instructions",
            "In loops",
            "Executions per call",
            "Waves per SIMD",
            "Problem",
        ];
        Self { columns, rows: summaries.iter().map(row).collect() }
    }

    pub fn of_comparisons(comparisons: &[Comparison]) -> Self {
        const FIGURES: [fn(&Summary) -> Option<f64>; 4] = [
            |summary| Some(summary.cost),
            |summary| Some((summary.store_instructions + summary.reload_instructions).into()),
            |summary| Some(summary.memory_bytes.into()),
            |summary| Some(summary.occupancy.as_ref()?.waves.into()),
        ];
        let row = |each: &Comparison| {
            let sides = FIGURES.iter().flat_map(|figure| {
                [&each.before, &each.after].map(|side| Cell::or_blank(side.as_ref().and_then(figure)))
            });
            [Cell::Text(each.name.clone()), Cell::Number(each.cost_change)].into_iter().chain(sides).collect()
        };
        let columns = &[
            "Function",
            "Change in executions per call",
            "Executions before",
            "Executions after",
            "Spill instructions before",
            "Spill instructions after",
            "Bytes before",
            "Bytes after",
            "Waves before",
            "Waves after",
        ];
        Self { columns, rows: comparisons.iter().map(row).collect() }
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
        let escape = |text: &str| {
            text.chars().fold(String::new(), |mut escaped, c| {
                escaped.extend("\\`*_[]<>|&~$:@#!.".contains(c).then_some('\\'));
                escaped.push(if c.is_control() { ' ' } else { c });
                escaped
            })
        };
        let is_numeric = |column: usize| self.rows.iter().any(|row| matches!(row[column], Cell::Number(_)));
        let mut lines: Vec<Vec<String>> = self.lines(escape).collect();
        lines.insert(
            1,
            (0..self.columns.len())
                .map(|column| if is_numeric(column) { "---:" } else { "---" }.to_owned())
                .collect(),
        );
        lines.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
    }

    fn lines(&self, text: fn(&str) -> String) -> impl Iterator<Item = Vec<String>> {
        let cell = move |cell: &Cell| match cell {
            Cell::Number(number) => rounded(*number),
            Cell::Text(content) => text(content),
        };
        let header = self.columns.iter().map(|column| text(column)).collect();
        std::iter::once(header).chain(self.rows.iter().map(move |row| row.iter().map(cell).collect()))
    }
}

impl Cell {
    fn or_blank(number: Option<impl Into<f64>>) -> Self {
        number.map_or(Self::Text(String::new()), |number| Self::Number(number.into()))
    }
}

impl From<u32> for Cell {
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
            columns: &["Name", "Cost"],
            rows: vec![vec![Cell::Text(name.to_owned()), Cell::Number(-1.25)]],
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
