//! What one trip of each loop moves, and how many trips it is taken to run.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::report::{Report, Table, TableCell, TripsFrom, Unit, rounded};

use super::Question;
use crate::reading::function_key;
use crate::{Destination, Model};

/// The rest are left to the downloads.
const MOST_LOOPS: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct AskLoops;

#[derive(Serialize, Deserialize)]
pub struct Loops {
    /// The key of the function. Other trips may make another one the costliest, so an edit holds on to this.
    pub function: String,
    pub is_measured: bool,
    pub caption: String,
    /// Each heading, and whether numbers stand under it.
    pub columns: Vec<(String, bool)>,
    /// The index of the column that can be edited.
    pub trips_column: Option<usize>,
    /// Costliest first.
    pub rows: Vec<LoopRow>,
}

#[derive(Serialize, Deserialize)]
pub struct LoopRow {
    /// What the setting `trips` knows it by.
    pub key: String,
    pub destination: Destination,
    pub is_guessed: bool,
    pub cells: Vec<String>,
}

impl Question for AskLoops {
    type Answer = Loops;

    fn answer(&self, model: &Model) -> Option<Loops> {
        let report = model.report()?;
        let loops = report.costly_loops();
        if loops.is_empty() {
            return None;
        }
        let table = Table::of_loops(&report).without_empty_columns(1);
        let mut rows = Vec::new();
        for (each, cells) in loops.iter().zip(&table.rows).take(MOST_LOOPS) {
            rows.push(LoopRow {
                key: each.key.clone(),
                destination: Destination::Instruction(*report.instructions.get(each.site.position as usize)?),
                is_guessed: each.trips_from == TripsFrom::Guess,
                cells: cells.iter().map(TableCell::to_string).collect(),
            });
        }
        let mut columns = Vec::new();
        for (name, cell) in table.columns.iter().zip(&table.rows[0]) {
            columns.push((name.to_string(), matches!(cell, TableCell::Number(_))));
        }
        let is_measured = report.summary.cost_unit != Unit::PerCall;
        let trips_column = table.columns.iter().position(|&name| name == Table::TRIPS);
        Some(Loops {
            function: function_key(&*model.document.get()?, model.function.get()?),
            is_measured,
            caption: caption(&report, loops.len()),
            columns,
            trips_column: if is_measured { None } else { trips_column },
            rows,
        })
    }
}

fn caption(report: &Report, loops: usize) -> String {
    let basis = match report.summary.cost_unit {
        Unit::Executions => "Trips and costs are those of the profiled run.",
        Unit::Samples => "Costs are perf's samples, shared evenly within each block.",
        Unit::PerCall if report.summary.guessed_trips => {
            "The costs rest on guessed trips: type the real ones, or open a profile."
        }
        Unit::PerCall => "No trips are guessed.",
    };
    let mut caption = format!("What one trip moves, without the loops inside it. {basis}");
    if loops > MOST_LOOPS {
        caption += &format!(" These are the costliest {MOST_LOOPS} of {loops} loops.");
    }
    caption
}

/// How often the function's spill code runs, and what that rests on.
pub(super) fn executions(report: &Report, cost: f64) -> String {
    let (summary, cost) = (&report.summary, rounded(cost));
    let guess = match (summary.guessed_trips, report.guessed_frequencies) {
        (true, _) => ", with guessed trips",
        (false, true) => ", with guessed branches",
        (false, false) => "",
    };
    match summary.cost_unit {
        Unit::Executions => format!("The profiled run executed {cost}."),
        Unit::Samples => format!("They have {cost} of perf's samples."),
        Unit::PerCall if summary.is_excerpt => format!("These lines execute about {cost}{guess}."),
        Unit::PerCall => format!("A call executes about {cost}{guess}."),
    }
}
