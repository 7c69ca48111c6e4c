//! The checker's machine on one path, instruction by instruction.

use std::cell::RefCell;

use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::proof::{Execution, Holding, HoldingKind};
use spillscope_core::engine::{BlockId, InstructionId};

use super::Question;
use super::verdict::{Site, checked};
use crate::Model;

/// How many of the places written last fit in a column of the dock, and of the enlarged dock.
const ROWS: usize = 6;
const TALL_ROWS: usize = 20;
/// How far back the place that a value is read from is looked for, and how many such places are added.
const SEARCHED_ROWS: usize = 1024;
const MOST_SOURCES: usize = 4;
const COLUMNS: [(HoldingKind, &str); 3] =
    [(HoldingKind::Register, "Registers"), (HoldingKind::Lane, "Lanes"), (HoldingKind::Memory, "Memory")];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AskExecution {
    /// The blocks that were chosen. The machine runs on from them to the next branch.
    pub path: Vec<BlockId>,
    pub steps: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Executed {
    /// How many steps the path has.
    pub length: usize,
    /// The instruction that has just run.
    pub site: Option<Site>,
    /// At a branch, the path so far and the ways on.
    pub branch: Option<(Vec<BlockId>, Vec<BlockId>)>,
    /// Each with its title.
    pub columns: Vec<(String, Vec<Place>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub name: String,
    pub value: String,
    /// The same wherever the same value is.
    pub identity: u32,
    pub origin: Option<InstructionId>,
    /// What was there, if the last step wrote the place.
    pub replaced: Option<String>,
    /// Whether its value is one that the last step wrote somewhere.
    pub was_moved: bool,
}

/// Looks at the execution that follows `path`.
fn with_execution<T>(model: &Model, path: &[BlockId], look: impl FnOnce(&Execution) -> T) -> Option<T> {
    let checked = checked(model)?;
    let last = model.cached(|model| {
        super::verdict::checked(model)?;
        Some(SendWrapper::new(RefCell::new(None::<(Vec<BlockId>, Execution)>)))
    })?;
    let mut last = last.borrow_mut();
    if last.as_ref().is_none_or(|(followed, _)| followed != path) {
        let mut execution = checked.checker.execution()?;
        if !path.is_empty() {
            execution.follow(path);
        }
        *last = Some((path.to_vec(), execution));
    }
    last.as_ref().map(|(_, execution)| look(execution))
}

impl Question for AskExecution {
    type Answer = Executed;

    fn answer(&self, model: &Model) -> Option<Executed> {
        let rows = if model.settings.tall.get() { TALL_ROWS } else { ROWS };
        with_execution(model, &self.path, |execution| {
            let steps = self.steps.min(execution.len());
            Executed {
                length: execution.len(),
                site: steps.checked_sub(1).and_then(|last| execution.site(last)).as_ref().map(Site::new),
                branch: execution.branch(steps),
                columns: columns(&holdings(execution, steps, rows)),
            }
        })
    }
}

/// The places written last, after older ones that hold what was just written: a reload may read a lane of long ago.
fn holdings(execution: &Execution, steps: usize, rows: usize) -> Vec<Holding> {
    // Two kinds have room for two columns each.
    let roomy = execution.holdings(steps, 2 * rows);
    let has_all_kinds = COLUMNS.iter().all(|&(kind, _)| roomy.iter().any(|holding| holding.kind == kind));
    let recent = if has_all_kinds { execution.holdings(steps, rows) } else { roomy };
    let mut sources = execution.holdings(steps, SEARCHED_ROWS);
    sources.retain(|old| was_moved(old, &recent) && recent.iter().all(|it| it.place != old.place));
    sources.into_iter().take(MOST_SOURCES).chain(recent).collect()
}

fn was_moved(holding: &Holding, recent: &[Holding]) -> bool {
    recent.iter().any(|other| other.replaced.is_some() && other.identity == holding.identity)
}

fn columns(holdings: &[Holding]) -> Vec<(String, Vec<Place>)> {
    let place = |holding: &Holding| {
        let Holding { place, value, identity, origin, replaced, .. } = holding.clone();
        Place { name: place, value, identity, origin, replaced, was_moved: was_moved(holding, holdings) }
    };
    let column = |(kind, title): (HoldingKind, &str)| {
        let places: Vec<Place> = holdings.iter().filter(|holding| holding.kind == kind).map(place).collect();
        (!places.is_empty()).then(|| (title.to_owned(), places))
    };
    COLUMNS.into_iter().filter_map(column).collect()
}

/// The path to the finding with this index, and the step at which it shows.
#[derive(Serialize, Deserialize)]
pub struct AskReplay(pub usize);

impl Question for AskReplay {
    type Answer = AskExecution;

    fn answer(&self, model: &Model) -> Option<AskExecution> {
        let checked = checked(model)?;
        let finding = checked.report.findings.get(self.0)?;
        with_execution(model, &finding.path, |execution| {
            let site = finding.instruction.as_ref();
            let at_fault = site.and_then(|site| execution.count_through(site, finding.path.len()));
            AskExecution { path: finding.path.clone(), steps: at_fault.unwrap_or(execution.len()) }
        })
    }
}
