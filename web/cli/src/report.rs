//! `spillscope report`.

use anyhow::Result;
use spillscope_core::engine::ModuleReport;
use spillscope_core::engine::report::{Cell, Comparison, Report, Table, counted};

use crate::arguments::{self, ReportFormat};
use crate::terminal::{self, FAINT, STRONG, inline, styled};
use crate::{Status, input, progress};

pub fn run(arguments: &arguments::Report) -> Result<Status> {
    let (options, wanted) = (arguments.settings.options()?, arguments.passes.wanted());
    let before = arguments.before.as_deref().map(|file| input::read(file, wanted)).transpose()?;
    let document = input::open(before, arguments.subject.load(wanted)?, options)?;
    let report = progress::in_parallel("Reading", 0, |workers| document.report_on(workers));
    let is_known = |function: &Report| function.summary.spill_instructions().get().is_some();
    let is_decided = !document.is_partial() && report.functions.iter().all(is_known);
    if arguments.format != ReportFormat::Json {
        terminal::notes(&report.notes);
    }
    match arguments.format {
        ReportFormat::Text => terminal::print_styled(&text(&report, arguments.top))?,
        ReportFormat::Json => terminal::print_json(&report.with_tables())?,
        ReportFormat::Csv => terminal::print_plain(&overview(&report).csv())?,
        ReportFormat::Markdown => terminal::print_plain(&overview(&report).markdown())?,
    }
    Ok(if is_decided { Status::Fine } else { Status::Undecided })
}

fn overview(report: &ModuleReport) -> Table {
    if report.comparison.is_empty() {
        report.table_of_functions()
    } else {
        Table::of_comparisons(&report.comparison)
    }
}

fn text(report: &ModuleReport, top: usize) -> String {
    let mut spilling: Vec<&Report> =
        report.functions.iter().filter(|function| !function.slots.is_empty()).collect();
    let cost = |function: &Report| function.summary.cost.value().unwrap_or(0.0);
    spilling.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    let mut text = String::new();
    if !report.comparison.is_empty() {
        text = changes(&report.comparison, top) + "\n";
    }
    for function in spilling.iter().take(top) {
        text += &format!(
            "{}\n{}\n",
            styled(STRONG, &function.summary.name),
            aligned(&Table::of_slots(function), top)
        );
    }
    text + &format!("Spills in {} of {}.\n", spilling.len(), counted(report.functions.len(), "function"))
}

/// The functions of two builds that differ, worst first.
pub fn changes(comparisons: &[Comparison], top: usize) -> String {
    aligned(&Table::of_comparisons(comparisons), top)
}

/// The first `top` rows in columns, with numbers to the right.
fn aligned(table: &Table, top: usize) -> String {
    let rows = &table.rows[..top.min(table.rows.len())];
    let cells: Vec<Vec<String>> = rows
        .iter()
        .map(|row| row.iter().map(|cell| inline(&cell.to_string()).into_owned()).collect())
        .collect();
    let heading: Vec<String> = table.columns.iter().map(|column| column.to_string()).collect();
    let line = |row: &[String]| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let width =
                cells.iter().chain([&heading]).map(|row| row[column].chars().count()).max().unwrap_or(0);
            let is_number = rows.iter().any(|row| matches!(row[column], Cell::Number(_)));
            line += &if is_number { format!("  {cell:>width$}") } else { format!("  {cell:width$}") };
        }
        line.trim_end().to_owned()
    };
    let mut text = styled(FAINT, &line(&heading)) + "\n";
    text.extend(cells.iter().map(|row| line(row) + "\n"));
    if table.rows.len() > top {
        text += &(styled(FAINT, &format!("  and {} more", table.rows.len() - top)) + "\n");
    }
    text
}
