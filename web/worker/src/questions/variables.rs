//! The spills in the user's terms: the headline, and why the selected variable is spilled.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::ErrorKind;
use spillscope_core::engine::report::{
    Access, ConstraintKind, Headline, Mention, Naming, Report, Site, SpilledVariable,
};
use spillscope_core::engine::{FrameIndex, InstructionId, Origin, Sides};
use spillscope_core::teach::drawings::shorten;
use spillscope_core::view::PaneRow;

use super::panes::Gutter;
use super::{Question, reports};
use crate::{Destination, Model, Panel, Phrase, Prose, Shared};

/// Beside an instruction, a name is cut to this length.
const LONGEST_NOTE: usize = 20;

/// Whether the panes hold a compiler's output as it is, so that no lowering explains it.
fn is_listing(model: &Model) -> bool {
    model.shown().is_some_and(|shown| {
        matches!(shown.origin, Origin::Assembly(..) | Origin::NotLowered(_) | Origin::Mir(Sides::One))
    })
}

/// The report, if it gives some value a name or a line. Where it cannot, it is not worked out.
pub(super) fn telling_report(model: &Model) -> Option<Shared<Report>> {
    let is_telling = model.cached(|model| {
        if model.settings.is_program.get() {
            return None;
        }
        let shown = model.shown()?;
        if !is_listing(model) && !shown.has_line_info() {
            return None;
        }
        let tells = |variable: &SpilledVariable| variable.is_named() || variable.naming == Naming::Line;
        Some(model.report()?.variables.iter().any(tells))
    });
    if *is_telling? { model.report() } else { None }
}

/// The variable that a row stores or reloads, as an index into the report's.
fn variable_of(model: &Model, report: &Report, row: &PaneRow) -> Option<u32> {
    let (&slot, position) = (row.slots.first()?, reports::position(model, row)?);
    let accesses = &reports::slot_cost(model, report, slot)?.accesses;
    let at = accesses.binary_search_by_key(&position, |access| access.site.position).ok()?;
    accesses[at].value.variable
}

/// That of the selected row, or else the costliest in its slot.
pub(super) fn selected_variable(model: &Model, report: &Report) -> Option<u32> {
    let row = model.selected_row()?;
    variable_of(model, report, &row).or_else(|| {
        let slot = row.slots.first()?;
        Some(report.variables.iter().position(|variable| variable.slots.contains(slot))? as u32)
    })
}

/// To a variable's most frequent access to one of its slots.
pub(super) fn access_in(
    model: &Model,
    report: &Report,
    variable: u32,
    slot: FrameIndex,
) -> Option<Destination> {
    let accesses = reports::slot_cost(model, report, slot)?.accesses.iter().rev();
    let own = accesses.filter(|access| access.value.variable == Some(variable));
    let hottest = own.max_by(|a, b| a.frequency.total_cmp(&b.frequency))?;
    Some(Destination::Access(report.instructions[hottest.site.position as usize], slot))
}

/// To its most frequent access of all.
pub(super) fn hottest_access(model: &Model, report: &Report, number: u32) -> Option<Destination> {
    let variable = &report.variables[number as usize];
    let position = variable.hottest.position;
    let is_hottest =
        |access: &Access| access.site.position == position && access.value.variable == Some(number);
    let mut slots = variable.slots.iter().filter_map(|&slot| reports::slot_cost(model, report, slot));
    let slot = slots.find(|slot| slot.accesses.iter().any(is_hottest))?;
    Some(Destination::Access(report.instructions[position as usize], slot.index))
}

/// Where to start reading a listing: at the first variable of its headline.
pub(super) fn opening_instruction(model: &Model) -> Option<InstructionId> {
    let report = telling_report(model).filter(|_| model.shown().is_some_and(|shown| shown.is_lone()))?;
    let first = *report.headline.as_ref()?.variables.first()?;
    Some(report.instructions[report.variables[first as usize].hottest.position as usize])
}

/// The name of what a row moves.
pub(super) fn name_note(model: &Model, row: &PaneRow) -> Option<Gutter> {
    let report = telling_report(model)?;
    let variable = &report.variables[variable_of(model, &report, row)? as usize];
    variable.is_named().then(|| Gutter::Note {
        class: "variable-name".to_owned(),
        text: shorten(&variable.name, LONGEST_NOTE),
    })
}

/// One line above the panes: which variables cost most, in which loop, and why.
#[derive(Serialize, Deserialize)]
pub struct AskHeadline;

impl Question for AskHeadline {
    type Answer = Vec<Prose>;

    fn answer(&self, model: &Model) -> Option<Vec<Prose>> {
        let report = if is_listing(model) { model.report()? } else { telling_report(model)? };
        let to_panel = |panel, text: &str| vec![Phrase::Link(Destination::Panel(panel), text.to_owned())];
        let is_early =
            model.reading.get().problem.is_some_and(|problem| problem.kind == ErrorKind::WrongStage);
        let keeps_only_saves = report.summary.cost.value().is_some() && !report.slots.is_empty();
        let mut parts = vec![match &report.headline {
            Some(headline) => linked(model, &report, headline),
            None if keeps_only_saves => {
                vec![Phrase::text("No value is spilled: the slots only keep registers for the caller.")]
            }
            None if is_early => to_panel(Panel::Pressure, "See whether it will spill"),
            None => vec![Phrase::text(reports::verdict_on_slots(&report.summary))],
        }];
        if let Some(known) = &report.summary.occupancy {
            let waves = known.get().map(|occupancy| {
                format!("{} of {} {}s", occupancy.waves, occupancy.most_waves, occupancy.noun)
            });
            parts.push(to_panel(
                Panel::Pressure,
                &format!("Occupancy {}", waves.as_deref().unwrap_or("unknown")),
            ));
        }
        if model.document.get().is_some_and(|document| document.is_pair()) {
            parts.push(to_panel(Panel::Changes, "Compare the builds"));
        }
        Some(parts)
    }
}

fn linked(model: &Model, report: &Report, headline: &Headline) -> Prose {
    let mut prose = Vec::new();
    for (text, mention) in &headline.pieces {
        let destination = match *mention {
            None => None,
            Some(Mention::Variable(number)) => hottest_access(model, report, number),
            Some(Mention::Loop(header)) => Some(Destination::Loop(report.blocks[header as usize].id)),
            Some(Mention::Position(at)) => Some(Destination::Instruction(report.instructions[at as usize])),
            Some(Mention::Pressure) => {
                prose.extend(demand(text));
                continue;
            }
        };
        prose.push(match destination {
            Some(destination) => Phrase::Link(destination, text.clone()),
            None => Phrase::text(text),
        });
    }
    prose
}

/// A link does not wrap, so only the first clause is one. What stands in backquotes is for the user to type.
fn demand(sentence: &str) -> Prose {
    let (clause, rest) = sentence.split_at(sentence.find([',', ';']).unwrap_or(sentence.len()));
    let mut prose = vec![Phrase::Link(Destination::Panel(Panel::Pressure), clause.to_owned())];
    for (nth, piece) in rest.split('`').enumerate() {
        prose.push(if nth % 2 == 1 { Phrase::Code(piece.to_owned()) } else { Phrase::text(piece) });
    }
    prose
}

/// What keeps the selected row's variable out of a register.
#[derive(Serialize, Deserialize)]
pub struct AskVariableWhy;

#[derive(Serialize, Deserialize)]
pub struct VariableWhy {
    /// Whether it comes before what is said of the row itself.
    pub leads: bool,
    pub sentences: Prose,
    /// To the instructions that those are about.
    pub links: Prose,
}

impl Question for AskVariableWhy {
    type Answer = VariableWhy;

    fn answer(&self, model: &Model) -> Option<VariableWhy> {
        // The code before allocation tells more, and the value's story has that.
        if super::values::AskAllocates.answer(model).is_some() {
            return None;
        }
        let report = if is_listing(model) { model.report()? } else { telling_report(model)? };
        let variable = &report.variables[selected_variable(model, &report)? as usize];
        let sentences = match variable.why.split_once(variable.name.as_str()) {
            Some((before, after)) => {
                vec![Phrase::text(before), Phrase::Strong(variable.name.to_string()), Phrase::text(after)]
            }
            None => vec![Phrase::text(&variable.why)],
        };
        let link = |site: &Site, text: &str| reports::link(&report, site.position, text.to_owned());
        let mut links =
            Vec::from_iter(variable.defined_at.as_ref().map(|site| link(site, "Where it is made")));
        links.push(link(&variable.hottest, "Its most frequent access"));
        links.extend(variable.constraint.as_ref().map(|constraint| match constraint.kind {
            ConstraintKind::Calls => link(&constraint.site, "The call"),
            ConstraintKind::Peak => link(&constraint.site, "The peak"),
        }));
        let leads = is_listing(model) || model.shown()?.has_source_files();
        Some(VariableWhy { leads, sentences, links })
    }
}
