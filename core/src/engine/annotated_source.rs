//! A function's spills and register pressure, by line of the source files that were opened with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Shown;
use crate::mir::{FrameIndex, debug};
use crate::report::{Direction, Pressure, Report, SourceFiles};

/// A line of one of the opened files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileLine {
    pub file: usize,
    /// From 1.
    pub line: u32,
}

/// What the code of one line does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineFigures {
    /// Weighted, as a slot's is. Callee saves are left out.
    pub cost: f64,
    pub stores: u32,
    pub reloads: u32,
    /// Costliest first.
    pub slots: Vec<FrameIndex>,
    /// The most registers of [`AnnotatedSource::class`] that it needs, with those of spilled values.
    pub demand: Option<u32>,
    /// The position of its most frequent store or reload, or else of its first instruction.
    pub position: u32,
    /// How often that store or reload runs.
    most_runs: Option<f64>,
}

#[derive(Debug)]
pub struct AnnotatedSource {
    files: Arc<SourceFiles>,
    /// By position in the report.
    places: Vec<Option<FileLine>>,
    /// Of each line that has code.
    pub lines: BTreeMap<FileLine, LineFigures>,
    /// The register class that is counted, and its limit.
    pub class: Option<(&'static str, Option<u32>)>,
}

impl Shown {
    /// Whether the function's text says which lines it comes from. This takes no analysis.
    pub fn has_line_info(&self) -> bool {
        match self.context() {
            Some(context) => context.has_line_info(),
            None => debug::has_locations(&self.trace.after),
        }
    }

    pub fn has_source_files(&self) -> bool {
        !self.source_files.0.is_empty()
    }

    /// `report` is its own, and `pressure` one of that report's.
    pub fn annotated_source(&self, report: &Report, pressure: Option<&Pressure>) -> AnnotatedSource {
        let analysis = self.analyse();
        let mut files_by_path = BTreeMap::new();
        let place = |position| {
            let source = analysis.source_at(position)?;
            let path = source.file.as_ref()?;
            let file = *files_by_path.entry(path).or_insert_with(|| self.source_files.find(path));
            Some(FileLine { file: file?, line: source.line })
        };
        let mut annotated = AnnotatedSource {
            files: self.source_files.clone(),
            places: (0..report.instructions.len()).map(place).collect(),
            lines: BTreeMap::new(),
            class: pressure.map(|it| (it.class, it.limit.as_ref().map(|limit| limit.registers))),
        };
        annotated.add_instructions(pressure);
        annotated.add_spills(report);
        annotated
    }
}

impl AnnotatedSource {
    fn add_instructions(&mut self, pressure: Option<&Pressure>) {
        for (position, place) in self.places.iter().enumerate() {
            let Some(place) = *place else { continue };
            let first = || LineFigures { position: position as u32, ..LineFigures::default() };
            let figures = self.lines.entry(place).or_insert_with(first);
            figures.demand = figures.demand.max(pressure.map(|pressure| pressure.demand_at(position)));
        }
    }

    fn add_spills(&mut self, report: &Report) {
        for slot in &report.slots {
            for access in slot.accesses.iter().filter(|access| access.value.variable.is_some()) {
                let place = self.place(access.site.position);
                let Some(figures) = place.and_then(|place| self.lines.get_mut(&place)) else { continue };
                figures.cost += access.weighted_cost();
                match access.direction {
                    Direction::Store => figures.stores += 1,
                    Direction::Reload => figures.reloads += 1,
                }
                if figures.slots.last() != Some(&slot.index) {
                    figures.slots.push(slot.index);
                }
                if figures.most_runs < Some(access.frequency) {
                    (figures.most_runs, figures.position) = (Some(access.frequency), access.site.position);
                }
            }
        }
    }

    /// The line that the instruction at a position comes from, if its file is open.
    pub fn place(&self, position: u32) -> Option<FileLine> {
        *self.places.get(position as usize)?
    }

    /// The line whose spills cost most, or else the first with code.
    pub fn costliest(&self, file: Option<usize>) -> Option<FileLine> {
        let lines = self.lines.iter().filter(|(place, _)| file.is_none_or(|file| file == place.file));
        lines.rev().max_by(|a, b| a.1.cost.total_cmp(&b.1.cost)).map(|(&place, _)| place)
    }

    /// The files that have code of this function.
    pub fn files(&self) -> Vec<usize> {
        let mut files: Vec<usize> = self.lines.keys().map(|place| place.file).collect();
        files.dedup();
        files
    }

    pub fn name(&self, file: usize) -> &str {
        &self.files.0[file].name
    }

    pub fn line_count(&self, file: usize) -> usize {
        self.files.0[file].line_count()
    }

    pub fn text(&self, place: FileLine) -> Option<&str> {
        self.files.0[place.file].line(place.line)
    }
}
