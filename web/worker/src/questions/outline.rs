//! What is shown, in a few words: for the top bar, the notices, the headers and the tabs.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::{Kind, Origin, Pass, SettingOrigin, Shown};
use spillscope_core::{Error, Note};

use super::Question;
use crate::{Model, names};

#[derive(Serialize, Deserialize)]
pub struct AskOutline;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    /// How many the document has.
    pub functions: usize,
    /// The chosen one's name, made short and readable, even if it cannot be shown.
    pub function: Option<String>,
    pub target: Option<String>,
    pub is_pair: bool,
    /// Whether the document is a compiler's totals, with no code.
    pub has_only_totals: bool,
    /// Whether the settings for a block's size and its shared memory apply.
    pub is_sized_at_launch: bool,
    /// Why the files, as they now stand, cannot be shown.
    pub problem: Option<Error>,
    /// Whether the panes are from before a slip in typing.
    pub is_stale: bool,
    /// The compiler's own error.
    pub failure: Option<String>,
    pub notes: Vec<String>,
    pub panes: Option<Panes>,
    /// The key of the user's edit of the After pane, and why that cannot be read.
    pub edit: Option<String>,
    pub unreadable_edit: Option<Error>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Panes {
    /// The function's name as the file has it.
    pub symbol: String,
    pub titles: [String; 2],
    pub is_lone: bool,
    pub has_assembly: bool,
    /// It starts as assembly, and the setting says when it is MIR.
    pub prefers_assembly: bool,
    pub knows_slots: bool,
    /// Whether the file has totals of its own.
    pub states_totals: bool,
    /// The passes that made the After pane, and the runs of passes that could: each as a setting and in words.
    pub stage: (String, String),
    pub stages: Vec<(String, String)>,
}

impl Question for AskOutline {
    type Answer = Outline;

    fn answer(&self, model: &Model) -> Option<Outline> {
        let (reading, document, edit) = (model.reading.get(), model.document.get(), model.edit.get());
        let failure = document.as_ref().and_then(|document| document.failure.clone());
        let mut notes: Vec<String> = document.iter().flat_map(|document| document.notes.clone()).collect();
        notes.extend(Note::sentences(reading.shown.iter().flat_map(|shown| shown.notes()).collect()));
        notes.retain(|note| Some(note) != failure.as_ref());
        let name = match (&document, model.function.get()) {
            (Some(document), Some(index)) => document.names.get(index).map(String::as_str),
            _ => reading.shown.as_ref().map(|shown| shown.trace.after.name()),
        };
        let has_only_totals = document.as_ref().is_some_and(|document| document.kind() == Kind::Totals);
        Some(Outline {
            has_only_totals,
            is_sized_at_launch: document
                .as_ref()
                .is_some_and(|document| document.are_totals_sized_at_launch())
                || reading.shown.as_ref().is_some_and(|shown| shown.settings().is_sized_at_launch),
            functions: document.as_ref().map_or(0, |document| document.names.len()),
            function: name.map(names::short),
            target: reading.shown.as_deref().map(target),
            is_pair: document.as_ref().is_some_and(|document| document.is_pair()),
            problem: if has_only_totals { None } else { reading.problem.clone() },
            is_stale: reading.is_stale,
            failure,
            notes,
            panes: model.shown().map(|shown| Panes::new(model, &shown)),
            unreadable_edit: edit.as_ref().and_then(|edit| edit.unreadable.clone()),
            edit: edit.map(|edit| edit.key),
        })
    }
}

fn target(shown: &Shown) -> String {
    let (settings, summary) = (shown.settings(), shown.target_summary());
    let is_assumed = [&settings.triple, &settings.cpu]
        .iter()
        .any(|setting| setting.origin == SettingOrigin::Assumed && !setting.value.is_empty());
    match summary {
        _ if summary.is_empty() => "Unknown target".to_owned(),
        _ if is_assumed => summary + " (assumed)",
        _ => summary,
    }
}

impl Panes {
    fn new(model: &Model, shown: &Shown) -> Self {
        let stage = |passes: &[&Pass]| {
            let names: Vec<&str> = passes.iter().map(|pass| pass.name).collect();
            (names.join(","), names.join(" + "))
        };
        Self {
            symbol: shown.trace.after.name().to_owned(),
            titles: shown.titles.clone(),
            is_lone: shown.is_lone(),
            prefers_assembly: model.lab.prefers_assembly(),
            has_assembly: shown.has_assembly(),
            knows_slots: shown.knows_slots(),
            states_totals: matches!(shown.origin, Origin::Assembly(..))
                && model.report().is_some_and(|report| !report.stated.is_empty()),
            stage: stage(shown.passes()),
            stages: shown.stages().iter().map(|passes| stage(passes)).collect(),
        }
    }
}
