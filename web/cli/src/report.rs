//! `spillscope report`.

use anyhow::Result;
use spillscope_core::engine::report::{Comparison, Report, Table, TableCell, Trend, Unit, counted, rounded};
use spillscope_core::engine::{Document, ModuleReport, readable_name};

use crate::arguments::{self, ReportFormat};
use crate::terminal::{self, FAINT, STRONG, inline, styled};
use crate::{Status, input, progress};

/// What text and Markdown are both made of.
enum Part {
    Heading(String),
    Paragraph(String),
    Table(Table),
}

/// Of each list, only the first `top` are shown.
struct Outline {
    parts: Vec<Part>,
    top: usize,
}

pub fn run(arguments: &arguments::Report) -> Result<Status> {
    let (options, wanted) = (arguments.settings.options()?, arguments.passes.wanted());
    let before = arguments.before.as_deref().map(|file| input::read(file, wanted)).transpose()?;
    let document = input::open(before, arguments.subject.load(wanted)?, options)?;
    let sources = arguments.beside.sources(&document)?;
    let mut document =
        document.with_sources(sources).with_trips(arguments.trips.iter().cloned().collect())?;
    if let Some(profile) = arguments.beside.profile()? {
        document = document.with_profile(profile.text)?;
    }
    let prints_few = matches!(arguments.format, ReportFormat::Text | ReportFormat::Markdown)
        && document.names.len() / 10 > arguments.top;
    let report = if prints_few {
        report_for_outline(&document, arguments.top)
    } else {
        progress::in_parallel("Reading", 0, |workers| document.report_on(workers))
    };
    let is_decided =
        report.totals.is_some() || !document.is_partial() && report.functions.iter().all(is_counted);
    if arguments.format != ReportFormat::Json {
        terminal::notes(&report.notes);
    }
    match arguments.format {
        ReportFormat::Text => terminal::print_styled(&Outline::of(&report, arguments.top).text())?,
        ReportFormat::Markdown => terminal::print_plain(&Outline::of(&report, arguments.top).markdown())?,
        ReportFormat::Json => terminal::print_json(&report.with_tables())?,
        ReportFormat::Csv if document.is_pair() => {
            terminal::print_plain(&Table::of_comparisons(&report.comparison).csv())?
        }
        ReportFormat::Csv => terminal::print_plain(&report.table_of_functions().csv())?,
    }
    Ok(if is_decided { Status::Fine } else { Status::Undecided })
}

/// What differs between two builds.
pub fn print_changes(document: &Document) -> Result<()> {
    let report = progress::in_parallel("Comparing", 0, |workers| document.report_on(workers));
    terminal::print_styled(&Outline::of(&report, 3).text())
}

/// Only the functions that are printed are analysed in full.
fn report_for_outline(document: &Document, top: usize) -> ModuleReport {
    let mut report = progress::in_parallel("Reading", 0, |workers| document.brief_report_on(workers));
    for index in by_cost(&report.functions).into_iter().take(top) {
        report.functions[index] = document.report_of(index);
    }
    report
}

/// The indexes of the functions that have spills or private arrays, the costliest first.
fn by_cost(functions: &[Report]) -> Vec<usize> {
    let has_traffic = |&index: &usize| {
        let function = &functions[index];
        let spills = function.slots.iter().any(|slot| !slot.callee_saved);
        is_counted(function) && (spills || function.summary.array_bytes.value() != Some(0))
    };
    let mut costly: Vec<usize> = (0..functions.len()).filter(has_traffic).collect();
    // What is measured does not compare with what is estimated, and comes first.
    let key = |&index: &usize| {
        let summary = &functions[index].summary;
        (summary.cost_unit != Unit::PerCall, summary.weighted_cost().value())
    };
    costly.sort_by(|a, b| key(b).partial_cmp(&key(a)).unwrap_or(std::cmp::Ordering::Equal));
    costly
}

fn is_counted(function: &Report) -> bool {
    function.summary.spill_instructions().get().is_some()
}

impl Outline {
    fn of(report: &ModuleReport, top: usize) -> Self {
        let mut outline = Self { parts: Vec::new(), top };
        if let Some(totals) = &report.totals {
            outline.parts.push(Part::Table(totals.clone().without_empty_columns(1)));
        } else if report.comparison.is_empty() {
            outline.add_functions(&report.functions);
        } else {
            outline.add_comparisons(&report.comparison);
        }
        outline
    }

    fn say(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Paragraph(text.into()));
    }

    fn add_table(&mut self, mut table: Table) {
        let left_out = table.rows.len().saturating_sub(self.top);
        table.rows.truncate(self.top);
        if !table.rows.is_empty() {
            self.parts.push(Part::Table(table));
        }
        if left_out > 0 {
            self.say(format!("And {left_out} more."));
        }
    }

    fn add_functions(&mut self, functions: &[Report]) {
        let costly = by_cost(functions);
        for &index in costly.iter().take(self.top) {
            self.add_function(&functions[index]);
        }
        let unknown: Vec<&Report> = functions.iter().filter(|function| !is_counted(function)).collect();
        for Report { summary, .. } in unknown.iter().take(self.top) {
            self.parts.push(Part::Heading(readable_name(&summary.name)));
            let because = summary.error.as_ref().or(summary.unknown_because.as_ref());
            self.say(format!("Its spills are unknown. {}", because.map_or("", String::as_str)));
        }
        let mut total = format!(
            "{}: {} with spills or private arrays",
            counted(functions.len(), "function"),
            costly.len()
        );
        if !unknown.is_empty() {
            total += &format!(", {} unknown", unknown.len());
        }
        self.parts.push(Part::Heading(
            total + if costly.len().max(unknown.len()) > self.top { ". --top shows more." } else { "." },
        ));
    }

    fn add_function(&mut self, function: &Report) {
        let summary = &function.summary;
        self.parts.push(Part::Heading(readable_name(&summary.name)));
        if let Some(headline) = &function.headline {
            self.say(&headline.text);
        }
        if summary.array_bytes.value() != Some(0) {
            self.say(format!(
                "Private arrays take {} bytes of scratch.",
                TableCell::from(summary.array_bytes)
            ));
        }
        if let Some(occupancy) = summary.known_occupancy() {
            self.say(format!("{}: {}. {}", occupancy.title, occupancy.waves, occupancy.explanation));
        }
        if let Some(steps) = &function.steps
            && let Some(advice) = &steps.advice
        {
            if !function.headline.as_ref().is_some_and(|headline| headline.text.contains(advice)) {
                self.say(advice);
            }
            self.parts.push(Part::Table(steps.table()));
        }
        self.add_table(variables(function).without_empty_columns(1));
        self.add_table(Table::of_loops(function).without_empty_columns(1));
        if summary.guessed_trips {
            self.say("The totals rest on guessed trips; give --trips or --profile.");
        }
    }

    fn add_comparisons(&mut self, comparisons: &[Comparison]) {
        let differs = |each: &&Comparison| {
            let waves = each.waves_lost().is_some_and(|lost| lost != 0);
            let spills = [&each.before, &each.after]
                .into_iter()
                .flatten()
                .any(|it| it.weighted_cost().value() != Some(0.0));
            let is_unknown = each.cost_change.value().is_none() && spills;
            each.costs_more()
                || each.costs_less()
                || waves
                || is_unknown
                || each.loops.iter().any(|it| it.trend != Trend::Same)
        };
        let mut changed: Vec<&Comparison> = comparisons.iter().filter(differs).collect();
        // They are ranked from worst to best, but of the gains the greatest matter most.
        changed
            .chunk_by_mut(|a, b| a.costs_less() && b.costs_less() && a.waves_lost() == b.waves_lost())
            .for_each(<[_]>::reverse);
        for each in changed.iter().take(self.top) {
            self.parts.push(Part::Heading(readable_name(&each.name)));
            self.say(each.verdict());
            self.add_table(Table::of_loop_changes(each));
            let mut variables =
                Vec::from_iter(each.variables.iter().filter(|it| rounded(it.change()) != "0"));
            variables.sort_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
            let rows = variables.iter().map(|it| {
                vec![
                    TableCell::Text(it.name.to_string()),
                    TableCell::Number(it.before),
                    TableCell::Number(it.after),
                ]
            });
            let columns = vec!["Variable", "Weighted cost before", "Weighted cost after"];
            self.add_table(Table { columns, rows: rows.collect(), is_ranked: true });
        }
        let total =
            format!("{}: {} changed or unknown", counted(comparisons.len(), "function"), changed.len());
        self.parts
            .push(Part::Heading(total + if changed.len() > self.top { ". --top shows more." } else { "." }));
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for part in &self.parts {
            text += &match part {
                Part::Heading(heading) if text.is_empty() => styled(STRONG, heading) + "\n",
                Part::Heading(heading) => format!("\n{}\n", styled(STRONG, heading)),
                Part::Paragraph(paragraph) => format!("  {}\n", inline(paragraph)),
                Part::Table(table) => format!("\n{}", aligned(table)),
            };
        }
        text
    }

    fn markdown(&self) -> String {
        let part = |part: &Part| match part {
            Part::Heading(heading) => format!("**{}**\n", Table::escape_markdown(heading)),
            Part::Paragraph(paragraph) => Table::escape_markdown(paragraph) + "\n",
            Part::Table(table) => table.markdown(),
        };
        self.parts.iter().map(part).collect::<Vec<_>>().join("\n")
    }
}

/// With lines in place of the sentences of [`Table::of_variables`], which no terminal is wide enough for.
fn variables(function: &Report) -> Table {
    let mut table = Table::of_variables(function);
    table.columns.pop();
    table.columns.extend(["Made at", "Hottest at"]);
    for (row, variable) in table.rows.iter_mut().zip(&function.variables) {
        row.pop();
        let sites = [variable.defined_at.as_ref(), Some(&variable.hottest)];
        row.extend(sites.map(|site| {
            site.and_then(|site| site.source.as_deref())
                .map_or(TableCell::BLANK, |line| TableCell::Text(line.to_owned()))
        }));
    }
    table
}

/// In columns, with numbers to the right. A heading takes two lines, to keep them narrow.
fn aligned(table: &Table) -> String {
    let halves = |heading: &&'static str| {
        let nearest_middle = heading.match_indices(' ').min_by_key(|(at, _)| at.abs_diff(heading.len() / 2));
        nearest_middle.map_or(["", heading], |(at, _)| [&heading[..at], &heading[at + 1..]])
    };
    let mut lines: Vec<Vec<String>> = (0..2)
        .map(|half| table.columns.iter().map(|heading| halves(heading)[half].to_owned()).collect())
        .collect();
    lines.extend(
        table.rows.iter().map(|row| row.iter().map(|cell| inline(&cell.to_string()).into_owned()).collect()),
    );
    for column in 0..table.columns.len() {
        let width = lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let is_number = table.is_numeric(column);
        for cell in lines.iter_mut().map(|line| &mut line[column]) {
            *cell = if is_number { format!("  {cell:>width$}") } else { format!("  {cell:width$}") };
        }
    }
    let line = |(number, cells): (usize, &Vec<String>)| {
        styled(if number < 2 { FAINT } else { anstyle::Style::new() }, cells.concat().trim_end()) + "\n"
    };
    lines.iter().enumerate().map(line).collect()
}
