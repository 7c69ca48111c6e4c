//! What a document says of all its functions: totals, comparisons, and which one to look at first.

use std::sync::Arc;

use serde::Serialize;

use super::source::{OpenedSource, SourceContent};
use super::{Document, Origin, Shown};
use crate::input::Kind;
use crate::recover::assembly::SMALL_BYTES;
use crate::report::{Basis, Comparison, Known, LoopCost, Report, Runs, Summary, Table, Unit, VariableChange};
use crate::targets::Options;
use crate::workers::{InOrder, Workers};
use crate::{Error, Note, Result};

/// The report on every function.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ModuleReport {
    pub kind: Kind,
    pub notes: Vec<String>,
    pub functions: Vec<Report>,
    /// Of two inputs, worst regression first.
    pub comparison: Vec<Comparison>,
    /// Of an input that has only a compiler's totals, those.
    pub totals: Option<Table>,
}

/// What the package's `report` returns, and the command prints as JSON.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ModuleReport"))]
pub struct ReportWithTables {
    #[serde(flatten)]
    report: ModuleReport,
    tables: Tables,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Tables {
    functions: Written,
    comparison: Written,
    /// One for each function.
    slots: Vec<Written>,
    loops: Vec<Written>,
    variables: Vec<Written>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Table"))]
struct Written {
    csv: String,
    markdown: String,
}

impl ModuleReport {
    pub fn table_of_functions(&self) -> Table {
        if let Some(totals) = &self.totals {
            return totals.clone();
        }
        Table::of_functions(
            &self.functions.iter().map(|function| function.summary.clone()).collect::<Vec<_>>(),
        )
    }

    pub fn with_tables(self) -> ReportWithTables {
        let write = |table: Table| Written { csv: table.csv(), markdown: table.markdown() };
        let tables = Tables {
            functions: write(self.table_of_functions()),
            comparison: write(Table::of_comparisons(&self.comparison)),
            slots: self.functions.iter().map(Table::of_slots).map(write).collect(),
            loops: self.functions.iter().map(Table::of_loops).map(write).collect(),
            variables: self.functions.iter().map(Table::of_variables).map(write).collect(),
        };
        ReportWithTables { report: self, tables }
    }
}

impl Document {
    /// About how many stores and reloads a function has, from a search of its text.
    pub fn spill_count(&self, index: usize) -> Known<usize> {
        let counts = self.sides(index).into_iter().flatten().map(|(source, at)| source.spill_count(at));
        counts.reduce(|a, b| a.combine(b, usize::max)).unwrap_or_default()
    }

    /// A function's row in the overview.
    pub fn summary(&self, index: usize) -> Summary {
        let name = self.names.get(index).map_or("", String::as_str);
        self.final_form(index).map_or_else(|error| failed(name, &error), |shown| shown.summary())
    }

    /// The table of an input that has only a compiler's totals.
    pub fn totals(&self) -> Option<Table> {
        let SourceContent::Totals(totals) = &self.after.content else { return None };
        Some(totals.table())
    }

    /// Whether those depend on the options for a block's size and its shared memory.
    pub fn are_totals_sized_at_launch(&self) -> bool {
        matches!(&self.after.content, SourceContent::Totals(totals) if totals.is_sized_at_launch)
    }

    /// Every function of two inputs, worst regression first.
    pub fn comparisons(&self) -> Vec<Comparison> {
        self.comparisons_on(&InOrder)
    }

    fn comparisons_on(&self, workers: &impl Workers) -> Vec<Comparison> {
        if !self.is_pair() {
            return Vec::new();
        }
        let mut all = workers.map(self.names.len(), |index| self.comparison(index));
        Comparison::rank(&mut all);
        all
    }

    /// One function in both inputs.
    pub fn comparison(&self, index: usize) -> Comparison {
        let sides = self.sides(index).map(|side| side.map(|(source, at)| self.compared(source, at)));
        let mut comparison =
            Comparison::new(index, self.names.get(index).cloned().unwrap_or_default(), sides);
        if self.mixes_assembly_and_mir() && comparison.cost_change.basis() == Basis::Inferred {
            comparison.cost_change = Known::Unknown;
        }
        comparison
    }

    /// What [`Self::comparison`] leaves out, as it takes a whole report on each build.
    pub fn variable_changes(&self, comparison: &Comparison) -> Vec<VariableChange> {
        let spills = |side: &Option<Summary>| side.as_ref().is_some_and(|it| it.slots.value() != Some(0));
        if comparison.cost_change.value().is_none() && comparison.unclear_because.is_none()
            || !spills(&comparison.before) && !spills(&comparison.after)
        {
            return Vec::new();
        }
        let report = |side: Option<(&OpenedSource, usize)>| {
            side.and_then(|(source, at)| self.estimated(source, at).ok())
        };
        match self.sides(comparison.index).map(report) {
            [Some(before), Some(after)] => VariableChange::between(&before.report(), &after.report()),
            _ => Vec::new(),
        }
    }

    /// Reads every function. One that cannot be read has its error in its summary.
    pub fn report(&self) -> ModuleReport {
        self.report_on(&InOrder)
    }

    /// [`Self::report`], with the functions shared among `workers`.
    pub fn report_on(&self, workers: &impl Workers) -> ModuleReport {
        self.report_with(workers, Shown::report)
    }

    /// [`Self::report_on`] with only each function's totals, slots and loops, which is enough to rank a whole
    /// program's. [`Self::report_of`] gives the rest.
    pub fn brief_report_on(&self, workers: &impl Workers) -> ModuleReport {
        self.report_with(workers, |shown| shown.analyse().brief_report())
    }

    /// One function of [`Self::report`].
    pub fn report_of(&self, index: usize) -> Report {
        self.function_report(index, Shown::report).0
    }

    fn report_with(&self, workers: &impl Workers, report: fn(&Shown) -> Report) -> ModuleReport {
        let reports = workers.map(self.names.len(), |index| self.function_report(index, report));
        let (functions, notes): (Vec<_>, Vec<_>) = reports.into_iter().unzip();
        let mut notes = notes.concat();
        if self.kind() == Kind::Trace && self.options != Options::default() {
            notes.push(Note::new(0, "An exported trace keeps its own settings, so the options are ignored."));
        } else if self.kind() == Kind::Assembly && self.options.target.is_some() {
            notes.push(Note::new(0, "Assembly shows its own target, so the option `target` is ignored."));
        }
        let mut comparison = self.comparisons_on(workers);
        let changes = workers.map(comparison.len(), |rank| self.variable_changes(&comparison[rank]));
        comparison.iter_mut().zip(changes).for_each(|(each, variables)| each.variables = variables);
        notes.extend(self.unused_trips(&functions, &comparison));
        ModuleReport {
            kind: self.kind(),
            totals: self.totals(),
            notes: [self.notes.clone(), Note::sentences(notes)].concat(),
            functions,
            comparison,
        }
    }

    fn function_report(&self, index: usize, report: fn(&Shown) -> Report) -> (Report, Vec<Note>) {
        let shown = match self.final_form(index) {
            Ok(shown) => shown,
            Err(error) => {
                return (
                    Report { summary: failed(&self.names[index], &error), ..Report::default() },
                    Vec::new(),
                );
            }
        };
        let mut notes = shown.notes();
        if let Origin::NotLowered(problem) = &shown.origin {
            let cause = Error { line: 0, ..problem.clone() };
            notes.push(Note::new(problem.line, format!("Reported as it came, not lowered: {cause}")));
        }
        let report = report(&shown);
        if self.runs.profile.is_some()
            && report.summary.cost_unit == Unit::PerCall
            && report.slots.iter().any(|slot| !slot.callee_saved)
        {
            let name = &report.summary.name;
            notes.push(Note::new(
                0,
                format!(
                    "The profile lacks {name}, or is of another build of it, so its costs are estimates."
                ),
            ));
        }
        (report, notes)
    }

    /// Of a `.mir` file after lowering, and of a log at its last dump.
    fn final_form(&self, index: usize) -> Result<Shown> {
        if self.is_ours_to_lower() || self.kind() == Kind::Trace {
            return self.show(index, None);
        }
        let (source, at) = self.latest(index)?;
        self.listed(source, at)
    }

    fn listed(&self, source: &OpenedSource, at: usize) -> Result<Shown> {
        Ok(Shown::unmarked(source.listing(at, &self.options)?)
            .with_sources(&self.source_files)
            .with_runs(&self.runs))
    }

    /// A profile is of one build, so comparisons go without it.
    fn estimated(&self, source: &OpenedSource, at: usize) -> Result<Shown> {
        Ok(self
            .listed(source, at)?
            .with_runs(&Arc::new(Runs { profile: None, trips: self.runs.trips.clone() })))
    }

    fn compared(&self, source: &OpenedSource, at: usize) -> (Summary, Vec<LoopCost>) {
        match self.estimated(source, at) {
            Ok(shown) => {
                let analysis = shown.analyse();
                (analysis.summary(), analysis.loop_costs())
            }
            Err(error) => (failed(&source.names[at], &error), Vec::new()),
        }
    }

    /// The function most worth opening on: one that failed or, of two inputs, changed. Finding the costliest
    /// means reading them all, so outside small assembly the count of spills decides.
    pub fn first_function(&self) -> usize {
        if let SourceContent::Log(log) = &self.after.content
            && let Some(failed) = log.failed_function
            && !self.is_pair()
        {
            return failed;
        }
        if self.names.len() < 2 {
            return 0;
        }
        let is_small =
            matches!(&self.after.content, SourceContent::Assembly(assembly) if assembly.is_small());
        let dumped_bytes = || (0..self.after.names.len()).map(|at| self.after.text(at).len()).sum::<usize>();
        let is_small_log =
            matches!(self.after.content, SourceContent::Log(_)) && dumped_bytes() <= SMALL_BYTES;
        if (is_small || is_small_log)
            && let Some(changed) = Comparison::most_telling(&self.comparisons())
        {
            return changed.index;
        }
        let weight = |index: usize| {
            let differs = match self.sides(index) {
                [Some((old, from)), Some((new, to))] => old.text(from) != new.text(to),
                _ => false,
            };
            let spills = match self.spill_count(index).value() {
                None if !is_small && let Ok((source, at)) = self.latest(index) => {
                    source.frame_mentions(at) as f64
                }
                None | Some(0) => f64::MIN,
                Some(_) if is_small => self.summary(index).worst_slot_cost.value().unwrap_or(0.0),
                Some(count) => count as f64,
            };
            (index, differs, spills)
        };
        let weights = (0..self.names.len()).rev().map(weight);
        weights.max_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))).map_or(0, |(index, ..)| index)
    }
}

fn failed(name: &str, error: &Error) -> Summary {
    Summary { name: name.to_owned(), error: Some(error.to_string()), ..Summary::default() }
}
