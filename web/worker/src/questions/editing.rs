//! What an editor starts with.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::{Shown, Text};
use spillscope_core::view::Side;

use super::Question;
use crate::reading::edit_key;
use crate::{Bulk, Model};

/// Where to put the caret in the file with this index: at the fault, or else at the selected instruction or the
/// nearest one that was read from the file.
#[derive(Serialize, Deserialize)]
pub struct AskCaret(pub usize);

impl Question for AskCaret {
    type Answer = u32;

    fn answer(&self, model: &Model) -> Option<u32> {
        if let Some(problem) = model.reading.get().problem.filter(|problem| problem.line > 0) {
            return Some(problem.line);
        }
        let view = model.view()?;
        let side = if self.0 > 0 || view.shown.is_lone() { Side::After } else { Side::Before };
        let selected = model.settings.selected.get().or_else(|| view.first_of_interest()).unwrap_or(0);
        let mut nearest = view.rows.iter().take(selected + 1).rev().chain(view.rows.iter().skip(selected));
        nearest.find_map(|row| {
            Some(view.function(side).line_of(row.instruction(side)?)).filter(|&line| line > 0)
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskAfterText;

#[derive(Serialize, Deserialize)]
pub struct AfterText {
    /// What an edit is kept under.
    pub key: String,
    pub text: Text,
    pub caret: u32,
}

impl Question for AskAfterText {
    /// Or why it cannot be edited.
    type Answer = Result<AfterText, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let (original, edit) = (model.original.get()?, model.edit.get());
        let fault = edit.as_ref().and_then(|edit| Some(edit.unreadable.as_ref()?.line));
        let text = edit.map_or_else(|| original.trace.after.to_string().into(), |edit| edit.text);
        // An edit is a setting, which is copied whenever another one changes.
        if text.len() > Bulk::LONGEST_SHORT {
            return Some(Err(format!(
                "A function over {} MB cannot be edited here. Export it, change it, and open both files.",
                Bulk::LONGEST_SHORT >> 20
            )));
        }
        let caret = fault.or_else(|| selected_line(model, &text)).unwrap_or(1);
        Some(Ok(AfterText { key: edit_key(&original), text, caret }))
    }
}

/// The line of `text` that has the selected row, or the nearest instruction below it.
fn selected_line(model: &Model, text: &str) -> Option<u32> {
    let (view, lines) = (model.view()?, Shown::lines_of_edit(text).ok()?);
    let above = view.rows.iter().take(model.settings.selected.get().unwrap_or(0));
    lines.get(above.filter_map(|row| row.instruction(Side::After)).count()).or(lines.last()).copied()
}
