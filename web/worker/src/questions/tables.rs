//! The tables of slots, of functions and of changes, sorted and cut to what is drawn.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::Document;
use spillscope_core::engine::report::{
    Comparison, Known, Report, Summary, Table, TableCell, VariableChange, counted, rounded,
};

use super::reports::without_slots;
use super::{Question, variables};
use crate::job::{Progress, pause_at};
use crate::reading::function_key;
use crate::{Destination, Model, Phrase, Shared, names};

/// More rows than this are left to the downloads.
const MOST_ROWS: usize = 250;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TableKind {
    Loops,
    LoopChanges,
    Slots,
    Functions,
    Changes,
    Variables,
    VariableChanges,
}

/// The column to sort by, and whether the largest comes first. `None` keeps the table's own ranking.
pub type Order = Option<(usize, bool)>;

#[derive(Serialize, Deserialize)]
pub struct AskTable(pub TableKind, pub Order);

#[derive(Serialize, Deserialize)]
pub struct Sorted {
    pub caption: String,
    /// Those that are not blank.
    pub columns: Vec<Column>,
    pub order: (usize, bool),
    pub rows: Vec<Row>,
    /// How many rows the whole table has.
    pub count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Column {
    pub index: usize,
    pub name: String,
    pub is_number: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub destination: Destination,
    pub is_current: bool,
    /// What stands for the first cell.
    pub lead: Phrase,
    pub cells: Vec<Figure>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Figure {
    pub class: String,
    pub text: String,
    /// The length of the bar behind it, in per cent.
    pub bar: Option<u32>,
}

impl Question for AskTable {
    /// Or why there is none, or none yet.
    type Answer = Result<Sorted, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let Self(kind, order) = *self;
        if kind == TableKind::LoopChanges {
            return loop_changes(model, order);
        }
        if kind == TableKind::Slots {
            return Some(slots(&*model.report()?, order));
        }
        if kind == TableKind::VariableChanges {
            return variable_changes(model, order);
        }
        let document = model.document.get()?;
        let pending =
            |done: usize| Some(Err(format!("Reading function {} of {}…", done + 1, document.names.len())));
        let (caption, table, functions, bar): (_, _, Vec<usize>, _) = if let Some(totals) = document.totals()
        {
            let count = totals.rows.len();
            let caption = format!("{}, as the compiler counts them.", counted(count, "function"));
            (caption, totals, (0..count).collect(), Table::SPILLS_IN_TOTALS)
        } else if kind == TableKind::Functions {
            let summaries = match model.job(|model| Some(survey(model.document.get()?, Document::summary)))? {
                Progress::Running(done) => return pending(done),
                Progress::Done(summaries) => summaries,
            };
            (
                overview(&summaries),
                Table::of_functions(&summaries),
                (0..summaries.len()).collect(),
                Table::FUNCTION_COST,
            )
        } else {
            let mut changes =
                match model.job(|model| Some(survey(model.document.get()?, Document::comparison)))? {
                    Progress::Running(done) => return pending(done),
                    Progress::Done(changes) => changes.to_vec(),
                };
            Comparison::rank(&mut changes);
            let functions = changes.iter().map(|each| each.index).collect();
            (balance(&changes), Table::of_comparisons(&changes), functions, Table::COST_CHANGE)
        };
        let row = |row: usize| Row {
            destination: Destination::Function(function_key(&document, functions[row])),
            is_current: model.function.get() == Some(functions[row]),
            lead: Phrase::Text(names::short(&document.names[functions[row]])),
            cells: Vec::new(),
        };
        Some(Ok(Sorted::new(caption, &table, bar, order, &row)))
    }
}

impl TableKind {
    /// For a file.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Loops => "loops",
            Self::LoopChanges => "changes-by-loop",
            Self::Slots => "slots",
            Self::Functions => "functions",
            Self::Changes => "changes",
            Self::Variables => "variables",
            Self::VariableChanges => "changes-by-variable",
        }
    }

    pub(super) fn whole(self, model: &Model) -> Option<Table> {
        Some(match self {
            Self::Loops | Self::Slots | Self::Variables if model.is_stale() => return None,
            Self::Slots => Table::of_slots(&*model.report()?),
            Self::Loops => Table::of_loops(&*model.report()?),
            Self::LoopChanges => Table::of_loop_changes(&*model.cached(own_comparison)?),
            Self::Functions if let Some(totals) = model.document.get()?.totals() => totals,
            Self::Functions => {
                let document = model.document.get()?;
                Table::of_functions(
                    &(0..document.names.len()).map(|index| document.summary(index)).collect::<Vec<_>>(),
                )
            }
            Self::Variables => Table::of_variables(&*model.report()?),
            Self::VariableChanges => Table::of_variable_changes(&model.cached(changed_variables)?),
            Self::Changes => Table::of_comparisons(&model.document.get()?.comparisons()),
        })
    }
}

fn own_comparison(model: &Model) -> Option<Comparison> {
    Some(model.document.get()?.comparison(model.function.get()?))
}

fn loop_changes(model: &Model, order: Order) -> Option<Result<Sorted, String>> {
    let (comparison, report) = (model.cached(own_comparison)?, model.report()?);
    if comparison.loops.is_empty() {
        return Some(Err(format!("{} There are no spills in loops to compare.", comparison.verdict())));
    }
    let table = Table::of_loop_changes(&comparison);
    let row = |row: usize| {
        let after = comparison.loops[row].after.as_ref();
        let instruction = after.and_then(|each| report.instructions.get(each.site.position as usize));
        Row {
            destination: instruction
                .map_or(Destination::Panel(crate::Panel::LoopChanges), |&id| Destination::Instruction(id)),
            is_current: false,
            lead: Phrase::Text(table.rows[row][0].to_string()),
            cells: Vec::new(),
        }
    };
    Some(Ok(Sorted::new(comparison.verdict(), &table, Table::LOOP_TREND, order, &row)))
}

/// Something about each function.
async fn survey<T>(document: Shared<Document>, read: fn(&Document, usize) -> T) -> Vec<T> {
    let mut rows = Vec::new();
    for index in 0..document.names.len() {
        pause_at(index).await;
        rows.push(read(&document, index));
    }
    rows
}

fn slots(report: &Report, order: Order) -> Result<Sorted, String> {
    if report.slots.is_empty() {
        return Err(without_slots(&report.summary));
    }
    let row = |row: usize| {
        let slot = &report.slots[row];
        let position = slot.hottest().map_or(0, |access| access.site.position);
        let instruction = report.instructions.get(position as usize);
        Row {
            destination: instruction
                .map_or(Destination::Panel(crate::Panel::Costs), |&id| Destination::Access(id, slot.index)),
            is_current: false,
            lead: Phrase::Badge(slot.index),
            cells: Vec::new(),
        }
    };
    Ok(Sorted::new(totals(report), &Table::of_slots(report), Table::SLOT_COST, order, &row))
}

fn changed_variables(model: &Model) -> Option<Vec<VariableChange>> {
    Some(model.document.get()?.variable_changes(&*model.cached(own_comparison)?))
}

fn variable_changes(model: &Model, order: Order) -> Option<Result<Sorted, String>> {
    let (changes, report) = (model.cached(changed_variables)?, model.report()?);
    if changes.is_empty() {
        let why = "No variables to compare. That takes two costs that can be compared, and names for what each \
                   build spills: compile both with -g.";
        return Some(Err(why.to_owned()));
    }
    let row = |row: usize| {
        let number = report.variables.iter().position(|variable| changes[row].is_about(variable));
        let access = number.and_then(|number| variables::hottest_access(model, &report, number as u32));
        Row {
            destination: access.unwrap_or(Destination::Panel(crate::Panel::VariableChanges)),
            is_current: false,
            lead: Phrase::Code(changes[row].name.to_string()),
            cells: Vec::new(),
        }
    };
    let caption = "This function, worst regression first. A variable that has a name in only one build is among \
                   the values without a name in the other.";
    let table = Table::of_variable_changes(&changes);
    Some(Ok(Sorted::new(caption.to_owned(), &table, Table::COST_CHANGE, order, &row)))
}

impl Sorted {
    /// The column `bar` has a bar behind each number. `row` gives a row of the table, but for its cells.
    fn new(caption: String, table: &Table, bar: usize, order: Order, row: &dyn Fn(usize) -> Row) -> Self {
        let (sorted_by, descending) = order.unwrap_or((bar, true));
        let cells = |column: usize| table.rows.iter().map(move |row| &row[column]);
        let column = |index: usize| Column {
            index,
            name: table.columns[index].to_owned(),
            is_number: index > 0 && cells(index).any(|cell| matches!(cell, TableCell::Number(_))),
        };
        let columns: Vec<Column> =
            (0..table.columns.len()).filter(|&index| !cells(index).all(is_blank)).map(column).collect();
        let mut ranking: Vec<usize> = (0..table.rows.len()).collect();
        if order.is_some() || !table.is_ranked {
            ranking
                .sort_by(|&a, &b| compare(&table.rows[a][sorted_by], &table.rows[b][sorted_by], descending));
        }
        let size = |cell: &TableCell| if let TableCell::Number(number) = cell { number.abs() } else { 0.0 };
        let largest = cells(bar).map(size).fold(f64::MIN_POSITIVE, f64::max);
        let mut rows = Vec::new();
        for index in ranking.into_iter().take(MOST_ROWS) {
            let figure = |column: &Column| {
                Figure::new(&table.rows[index][column.index], (column.index == bar).then_some(largest))
            };
            rows.push(Row { cells: columns.iter().skip(1).map(figure).collect(), ..row(index) });
        }
        Self { caption, columns, order: (sorted_by, descending), rows, count: table.rows.len() }
    }
}

impl Figure {
    /// With `full_bar`, a number has a bar behind it, which that size would fill.
    fn new(cell: &TableCell, full_bar: Option<f64>) -> Self {
        let (class, bar, text) = match (cell, full_bar) {
            (&TableCell::Number(number), Some(full)) => {
                let class = if number < 0.0 { "number bar gain" } else { "number bar" };
                (class, Some((100.0 * number.abs() / full) as u32), rounded(number))
            }
            (&TableCell::Number(number), None) => ("number", None, rounded(number)),
            (TableCell::Text(text), _) => ("", None, text.to_string()),
            (TableCell::Unknown, _) => ("number muted", None, "unknown".to_owned()),
        };
        Self { class: class.to_owned(), text, bar }
    }
}

fn is_blank(cell: &TableCell) -> bool {
    matches!(cell, TableCell::Text(text) if text.is_empty())
}

/// Cells without a value come last either way.
fn compare(a: &TableCell, b: &TableCell, descending: bool) -> Ordering {
    let lacks_value = |cell: &TableCell| is_blank(cell) || *cell == TableCell::Unknown;
    let order = if descending { b.partial_cmp(a) } else { a.partial_cmp(b) };
    lacks_value(a).cmp(&lacks_value(b)).then(order.unwrap_or(Ordering::Equal))
}

fn totals(report: &Report) -> String {
    let summary = &report.summary;
    let counts = [summary.store_instructions, summary.reload_instructions, summary.instructions_in_loops];
    let ([Some(stores), Some(reloads), Some(in_loops)], Some(cost)) =
        (counts.map(Known::value), summary.cost.value())
    else {
        return format!("{} These are the slots that could be found.", without_slots(summary));
    };
    let saves = report.slots.iter().filter(|slot| slot.callee_saved).flat_map(|slot| &slot.accesses);
    let saves = match saves.map(|access| access.site.position).collect::<BTreeSet<_>>().len() {
        0 => String::new(),
        count => format!(" and {count} for callee-saved registers"),
    };
    let executions = super::loops::executions(report, cost);
    format!("{stores} store and {reloads} reload instructions: {in_loops} in loops{saves}. {executions}")
}

fn overview(summaries: &[Summary]) -> String {
    let counts = || summaries.iter().map(|summary| summary.spill_instructions().value());
    let spilling = counts().filter(|&count| count > Some(0)).count();
    let functions = counted(summaries.len(), "function");
    match counts().filter(Option::is_none).count() {
        0 => format!("{functions}; {spilling} with spills."),
        unknown if unknown == summaries.len() => format!("{functions}, whose spills are unknown."),
        unknown => format!("{functions}; {spilling} with spills, and {unknown} whose spills are unknown."),
    }
}

fn balance(changes: &[Comparison]) -> String {
    let count = |test: fn(&Comparison) -> bool| changes.iter().filter(|each| test(each)).count();
    let mut sentences = vec![match count(|each| each.cost_change.value().is_some()) {
        0 => "No function's spills can be compared.".to_owned(),
        compared => format!(
            "{} compared: spill code runs more often in {} and less in {}.",
            counted(compared, "function"),
            count(Comparison::costs_more),
            count(Comparison::costs_less)
        ),
    }];
    for (what, functions) in [
        ("Occupancy falls in", count(|each| each.waves_lost() > Some(0))),
        ("The change is unknown in", count(|each| each.is_in_both() && each.cost_change.value().is_none())),
        ("Only one build has", count(|each| !each.is_in_both())),
    ] {
        if functions > 0 {
            sentences.push(format!("{what} {}.", counted(functions, "function")));
        }
    }
    sentences.join(" ")
}
