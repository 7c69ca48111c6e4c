//! What leaves the page: downloads, copied text and links.

use std::sync::Arc;

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::{Origin, Shown, Sides};
use spillscope_core::view::work::{WORK_EXTENSION, Work};
use spillscope_core::view::{Side, counted};

use super::Question;
use super::tables::TableKind;
use crate::reading::edit_key;
use crate::server::announce;
use crate::{Bulk, Bundle, File, Model, Shared, Tone};

/// Which downloads there are.
#[derive(Serialize, Deserialize)]
pub struct AskExports;

#[derive(Serialize, Deserialize)]
pub struct Exports {
    pub has_lowered: bool,
    pub has_trace: bool,
    pub has_assembly: bool,
}

impl Question for AskExports {
    type Answer = Exports;

    fn answer(&self, model: &Model) -> Option<Exports> {
        Some(Exports {
            has_lowered: lowered(model).is_some(),
            has_trace: traced(model).is_some(),
            has_assembly: model.lab.prefers_assembly() && lowered(model).is_some(),
        })
    }
}

/// The dumps in a log are not files that llc can load.
fn lowered(model: &Model) -> Option<Shared<Shown>> {
    if model.is_stale() {
        return None;
    }
    let original = model.original.get()?;
    matches!(original.origin, Origin::Lowered(_) | Origin::Mir(Sides::Two)).then_some(original)
}

/// An edit that cannot be read has no trace.
fn traced(model: &Model) -> Option<Shared<Shown>> {
    match model.edit.get() {
        _ if model.is_stale() => None,
        Some(edit) if edit.unreadable.is_some() => None,
        Some(edit) => edit.shown,
        None => model.original.get(),
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum AskDownload {
    Lowered,
    /// Of a program, as the allocator left it.
    Assembly,
    Trace,
    Edit,
    /// The first file as it stands.
    Input,
    /// The files and settings.
    Work,
    Csv(TableKind),
    Markdown(TableKind),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Download {
    /// With its media type.
    pub file: Option<(File, String)>,
    /// What it leaves out, or why there is none.
    pub notices: Vec<(Tone, String)>,
}

impl Question for AskDownload {
    type Answer = Download;

    fn answer(&self, model: &Model) -> Option<Download> {
        announce("Preparing the download".to_owned());
        let (input, mut download) = (model.files.get().into_iter().next()?, Download::default());
        let (name, media_type, text) = match *self {
            Self::Lowered => {
                let Some(text) = download.lowered_file(model) else { return Some(download) };
                (format!("{}.lowered.mir", input.name.trim_end_matches(".mir")), "text/plain", text)
            }
            Self::Assembly => {
                let current = model.lab.current.get()?;
                (
                    format!("{}.s", input.name.trim_end_matches(".tac")),
                    "text/plain",
                    current.allocation.assembly(&current.listing)?,
                )
            }
            Self::Trace => {
                let shown = traced(model)?;
                (format!("{}.trace.json", shown.trace.after.name()), "application/json", shown.export())
            }
            Self::Edit => {
                ("edited function.mir".to_owned(), "text/plain", model.edit.get()?.text.to_string())
            }
            Self::Input => (input.name, "text/plain", input.text.to_string()),
            Self::Work => (input.name + WORK_EXTENSION, "application/json", work(model).to_file()),
            Self::Csv(kind) => (format!("{}.csv", kind.name()), "text/csv", kind.whole(model)?.csv()),
            Self::Markdown(kind) => {
                (format!("{}.md", kind.name()), "text/markdown", kind.whole(model)?.markdown())
            }
        };
        download.file = Some((File { name, content: Bulk::new(text) }, media_type.to_owned()));
        Some(download)
    }
}

impl Download {
    /// The whole file if it is ours to lower, and otherwise the one function with its module's IR.
    fn lowered_file(&mut self, model: &Model) -> Option<String> {
        let original = lowered(model)?;
        if let Some(current) = model.lab.current.get() {
            let functions = current.shown.iter().map(|shown| shown.0.clone()).collect();
            return Some(self.with_edits(model, current.listing.output(), functions));
        }
        let Some(document) = model.document.get().filter(|document| document.is_ours_to_lower()) else {
            return Some(self.with_edits(model, original.to_mir(), vec![original.0]));
        };
        let lowered =
            document.lower().inspect_err(|error| self.notices.push((Tone::Bad, error.to_string()))).ok()?;
        if let Some((name, error)) = lowered.errors.first() {
            let count = counted(lowered.errors.len(), "function");
            let message =
                format!("The download leaves {count} as in the input, under a comment. In {name}, {error}");
            self.notices.push((Tone::Warn, message));
        }
        let edits = model.settings.edits.get();
        let is_edited = |name: &str| edits.keys().any(|key| key.starts_with(name));
        let edited = (0..document.names.len()).filter(|&index| is_edited(&document.names[index]));
        let edited = edited.filter_map(|index| document.lower_function(index).ok().map(Arc::new)).collect();
        Some(self.with_edits(model, lowered.output, edited))
    }

    /// `file`, with the user's edit in place of each of `functions` that has one.
    fn with_edits(&mut self, model: &Model, mut file: String, functions: Vec<Arc<Shown>>) -> String {
        let edits = model.settings.edits.get();
        for shown in functions {
            let Some(edit) = edits.get(&edit_key(&shown)) else { continue };
            let lowered = shown.trace.after.to_string();
            if let Some(start) = file.find(&lowered) {
                file.replace_range(start..start + lowered.len(), &format!("{}\n", edit.trim_end()));
            } else {
                let name = shown.trace.after.name();
                let message =
                    format!("The download leaves out your edit of {name}. Export, Your edit has it.");
                self.notices.push((Tone::Warn, message));
            }
        }
        file
    }
}

fn work(model: &Model) -> Work {
    Work { files: model.files.get(), settings: model.opened.read().settings.to_stored() }
}

/// The exact text of one side of the rows from one to another.
#[derive(Serialize, Deserialize)]
pub struct AskCopy(pub usize, pub usize, pub Side);

impl Question for AskCopy {
    type Answer = Bulk;

    fn answer(&self, model: &Model) -> Option<Bulk> {
        let (view, Self(from, to, side)) = (model.view()?, self);
        Some(Bulk::new(view.copy(*from..=view.rows.len().saturating_sub(1).min(*to), *side)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskLink;

impl Question for AskLink {
    /// Its fragment, or why there is none.
    type Answer = Result<String, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        Some(work(model).to_fragment().map_err(|error| error.to_string()))
    }
}

/// The work that was saved as this file.
#[derive(Serialize, Deserialize)]
pub struct AskUnpacked(pub File);

impl Question for AskUnpacked {
    type Answer = Result<Bundle, String>;

    fn answer(&self, _: &Model) -> Option<Self::Answer> {
        announce(format!("Reading {}", self.0.name));
        Some(Work::from_files(vec![self.0.input()]).map(Bundle::from).map_err(|error| error.to_string()))
    }
}
