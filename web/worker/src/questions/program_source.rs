//! The program's source beside its code, with each line's spills and pressure.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::report::{counted, rounded};
use spillscope_core::engine::{AnnotatedSource, FileLine, FrameIndex, InstructionId};
use spillscope_core::teach::drawings::shorten;
use spillscope_core::view::PaneRow;

use super::panes::{Excerpt, Span};
use super::{Question, pressure, reports};
use crate::{Model, Shared};

/// Of a longer line, as generated code has, the start is shown.
const LONGEST_LINE: usize = 400;
/// So many of the files that the input names are offered.
const MOST_WANTED: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct AskSourcePane;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum SourcePane {
    /// No source is open, but the input names these files.
    Wanted(String),
    /// Why none of the open files can be shown.
    Unrelated(String),
    Shown(SourceHeading),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceHeading {
    /// Those with code of this function: each one's name, and an instruction of its costliest line.
    pub files: Vec<(String, InstructionId)>,
    /// Which of those is shown.
    pub shown: usize,
    pub line_count: usize,
    /// The line of the selected row, and the one to scroll to.
    pub selected: Option<u32>,
    pub focus: u32,
    /// The register class that the gutter counts.
    pub class: Option<String>,
    pub warning: Option<String>,
}

/// `None` unless a source file is open.
fn annotated(model: &Model) -> Option<Shared<AnnotatedSource>> {
    model.cached(|model| {
        let shown = model.shown().filter(|shown| shown.has_source_files())?;
        let report = model.report()?;
        Some(shown.annotated_source(&report, pressure::chosen(model, &report)))
    })
}

fn place_of(model: &Model, source: &AnnotatedSource, row: &PaneRow) -> Option<FileLine> {
    source.place(reports::position(model, row)?)
}

/// The pane follows the selected row from file to file.
fn focus(model: &Model) -> Option<FileLine> {
    let focus = model.cached(|model| {
        let source = annotated(model)?;
        let selected = model.selected_row().and_then(|row| place_of(model, &source, &row));
        selected.or_else(|| source.costliest(None))
    });
    Some(*focus?)
}

/// A row's line, if it is in the file that is shown.
pub(super) fn line_of(model: &Model, row: &PaneRow) -> Option<u32> {
    let place = place_of(model, &*annotated(model)?, row)?;
    (place.file == focus(model)?.file).then_some(place.line)
}

/// What a line of the file that is shown leads to: its access to the pinned slot, or else its most frequent one.
pub(super) fn instruction_for(model: &Model, line: u32) -> Option<InstructionId> {
    let (source, report, pinned) = (annotated(model)?, model.report()?, model.settings.pinned.get());
    let place = FileLine { line, ..focus(model)? };
    let accesses = report.slots.iter().filter(|slot| Some(slot.index) == pinned).flat_map(|it| &it.accesses);
    let own = accesses.map(|access| access.site.position).find(|&at| source.place(at) == Some(place));
    Some(report.instructions[own.unwrap_or(source.lines.get(&place)?.position) as usize])
}

/// The nearest line with code below or above the selected one.
pub(super) fn next_line(model: &Model, forward: bool) -> Option<u32> {
    let (source, focus) = (annotated(model)?, focus(model)?);
    let next =
        if forward { source.lines.range(focus..).nth(1) } else { source.lines.range(..focus).next_back() };
    next.filter(|(place, _)| place.file == focus.file).map(|(place, _)| place.line)
}

/// The user's own files that the input names, in words.
fn wanted(model: &Model) -> Option<String> {
    let paths = model.document.get()?.source_paths();
    let mut names: Vec<String> = Vec::new();
    for path in paths.iter().take(MOST_WANTED) {
        names.extend(path.rsplit(['/', '\\']).next().map(str::to_owned));
    }
    if paths.len() > MOST_WANTED {
        names.push(counted(paths.len() - MOST_WANTED, "other file"));
    }
    (!names.is_empty()).then(|| names.join(", "))
}

impl Question for AskSourcePane {
    type Answer = SourcePane;

    fn answer(&self, model: &Model) -> Option<SourcePane> {
        let has_lines = *model.cached(|model| Some(model.shown()?.has_line_info()))?;
        let wanted =
            || if has_lines { model.cached(wanted).map(|names| String::clone(&names)) } else { None };
        let Some(source) = annotated(model) else { return wanted().map(SourcePane::Wanted) };
        let Some(focus) = focus(model) else {
            return Some(SourcePane::Unrelated(match wanted() {
                Some(names) => {
                    format!("None of this function comes from the open source. The input names {names}.")
                }
                None => "This function has no line info, which ties code to its source. Compile it with -g."
                    .to_owned(),
            }));
        };
        let (report, files) = (model.report()?, source.files());
        let entry = |&file: &usize| {
            let position = source.lines[&source.costliest(Some(file))?].position;
            Some((source.name(file).to_owned(), report.instructions[position as usize]))
        };
        let line_count = source.line_count(focus.file);
        let last = source.lines.keys().rfind(|place| place.file == focus.file)?.line;
        Some(SourcePane::Shown(SourceHeading {
            files: files.iter().map(entry).collect::<Option<_>>()?,
            shown: files.iter().position(|&file| file == focus.file)?,
            line_count,
            selected: model.selected_row().and_then(|row| line_of(model, &row)),
            focus: focus.line,
            class: source.class.map(|(class, _)| class.to_owned()),
            warning: (last as usize > line_count).then(|| {
                format!(
                    "Some code is from line {last}, past this file's end. It was built from another version."
                )
            }),
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskSourceLines(pub Span);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceRow {
    pub text: String,
    pub has_code: bool,
    /// Of a line that spills: its cost, and the length of its bar in per cent.
    pub cost: Option<(String, u32)>,
    /// The registers that it needs, and whether that is over the limit.
    pub demand: Option<(u32, bool)>,
    pub slots: Vec<FrameIndex>,
    /// The figures in words.
    pub hint: String,
}

impl Question for AskSourceLines {
    type Answer = Excerpt<SourceRow>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let (source, file) = (annotated(model)?, focus(model)?.file);
        let knows_costs = model.report()?.summary.cost.value().is_some();
        let highest = source.lines[&source.costliest(None)?].cost;
        let row = |position: usize| {
            let place = FileLine { file, line: position as u32 + 1 };
            let text = shorten(source.text(place).unwrap_or_default(), LONGEST_LINE);
            let mut row = SourceRow { text, ..SourceRow::default() };
            let Some(figures) = source.lines.get(&place) else { return row };
            row.has_code = true;
            row.slots.clone_from(&figures.slots);
            let mut sentences = Vec::new();
            if !figures.slots.is_empty() && knows_costs {
                let (stores, reloads) = (figures.stores as usize, figures.reloads as usize);
                row.cost = Some((brief(figures.cost), percent(figures.cost, highest)));
                sentences.push(format!(
                    "{} and {}, which cost {}.",
                    counted(stores, "store"),
                    counted(reloads, "reload"),
                    rounded(figures.cost)
                ));
            }
            if let (Some(demand), Some((class, limit))) = (figures.demand, source.class) {
                row.demand = Some((demand, limit.is_some_and(|limit| demand > limit)));
                let limit = limit.map(|limit| format!(", against a limit of {limit}")).unwrap_or_default();
                sentences.push(format!("{class}: up to {demand} live{limit}."));
            }
            SourceRow { hint: sentences.join(" "), ..row }
        };
        Some(self.0.of(source.line_count(file), row))
    }
}

/// A cost in a few characters: `0.5`, `693`, `13k`.
pub(super) fn brief(cost: f64) -> String {
    match cost {
        1e12.. => format!("{cost:.0e}"),
        1e9.. => format!("{}G", rounded_roughly(cost / 1e9)),
        1e6.. => format!("{}M", rounded_roughly(cost / 1e6)),
        1e3.. => format!("{}k", rounded_roughly(cost / 1e3)),
        0.1.. | 0.0 => rounded_roughly(cost),
        _ => "<0.1".to_owned(),
    }
}

fn rounded_roughly(number: f64) -> String {
    if number < 10.0 { format!("{}", (number * 10.0).round() / 10.0) } else { format!("{number:.0}") }
}

pub(super) fn percent(cost: f64, highest: f64) -> u32 {
    (100.0 * cost / highest.max(f64::MIN_POSITIVE)).ceil() as u32
}
