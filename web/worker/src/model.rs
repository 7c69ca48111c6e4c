//! All that follows from what is open.
//!
//! ```text
//! opened ─▶ document ─▶ original ─▶ (edit, comparison) ─▶ shown + step ─▶ view ─▶ lines
//! ```
//!
//! Each is a memo of those before it, so none can lag behind, and none is worked out until a question reads it.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use reactive_graph::computed::{ArcMemo, Memo};
use reactive_graph::owner::StoredValue;
use reactive_graph::prelude::*;
use reactive_graph::signal::RwSignal;
use spillscope_core::engine::report::Report;
use spillscope_core::engine::{Document, Input, PassRun, Shown};
use spillscope_core::view::fold::PaneLines;
use spillscope_core::view::{PaneRow, View};

use crate::lab::Lab;
use crate::protocol::Change;
use crate::reading::{self, Edit, Reading};
use crate::server::announce;
use crate::{Choices, Opened, Shared, names, questions};

type Cached = Option<Arc<dyn Any + Send + Sync>>;

#[derive(Clone, Copy)]
pub struct Model {
    pub(crate) opened: RwSignal<Opened>,
    pub(crate) files: RwSignal<Vec<Input>>,
    pub(crate) settings: Choices,
    pub(crate) document: Memo<Option<Shared<Document>>>,
    /// The function's index in the document.
    pub(crate) function: Memo<Option<usize>>,
    pub(crate) reading: Memo<Reading>,
    /// The function as the files give it.
    pub(crate) original: Memo<Option<Shared<Shown>>>,
    pub(crate) edit: Memo<Option<Edit>>,
    /// What a program gives in place of a document.
    pub(crate) lab: Lab,
    is_editing: RwSignal<bool>,
    opened_folds: RwSignal<OpenedFolds>,
    cache: StoredValue<BTreeMap<TypeId, ArcMemo<Cached>>>,
}

/// Row numbers mean something only in the view that they were taken from.
#[derive(Default)]
struct OpenedFolds {
    view: Option<Shared<View>>,
    rows: Vec<Range<usize>>,
}

impl Model {
    pub(crate) fn new() -> Self {
        let (opened, files) = (RwSignal::new(Opened::default()), RwSignal::new(Vec::new()));
        let (count, settings) = (Memo::new(move |_| opened.read().count), Choices::new(opened));
        let (is_editing, lab) = (RwSignal::new(false), Lab::new(count, files, settings));

        let read = Memo::new(move |_| Some(reading::document(files.get(), &settings)?.map(Shared::new)));
        let attempt =
            Memo::new(move |_| Some(read.get()?.map(|document| reading::with_trips(document, &settings))));
        let document = Memo::new(move |_| attempt.get()?.ok());
        let function = Memo::new(move |_| {
            let (name, document) = (settings.function.get(), document.get()?);
            let named = name.and_then(|name| reading::find_function(&document, &name));
            Some(named.unwrap_or_else(|| document.first_function()))
        });
        let direct = Memo::new(move |_| {
            let (index, log_pass) = (function.get().unwrap_or(0), settings.log_pass.get());
            let Some(document) = attempt.get() else { return lab.reading() };
            Reading::new(document.and_then(|document| {
                announce(format!(
                    "Working on {}",
                    names::short(document.names.get(index).map_or("", |name| name))
                ));
                document.show(index, log_pass)
            }))
        });
        let last_subject = StoredValue::new((0, None));
        let reading = Memo::new(move |last: Option<&Reading>| {
            let subject = (count.get(), settings.function.get());
            let is_same = std::mem::replace(&mut *last_subject.write_value(), subject.clone()) == subject;
            let reading = direct.get();
            match last {
                Some(last) if is_same && reading.problem.is_some() && is_editing.get() => {
                    reading.or_stale(last)
                }
                _ => reading,
            }
        });
        let original = Memo::new(move |_| reading.read().shown.clone());
        let edit = Memo::new(move |last: Option<&Option<Edit>>| {
            let mut edits = Some(settings.edits.get()).filter(|edits| !edits.is_empty())?;
            let original = original.get()?;
            let (key, text) = edits.remove_entry(&reading::edit_key(&original))?;
            Some(Edit::new(original, key, text, last.and_then(Option::as_ref)))
        });
        let (opened_folds, cache) =
            (RwSignal::new(OpenedFolds::default()), StoredValue::new(BTreeMap::new()));
        Self {
            opened,
            files,
            settings,
            document,
            function,
            reading,
            original,
            edit,
            lab,
            is_editing,
            opened_folds,
            cache,
        }
    }

    pub(crate) fn follow(&self, change: Change) {
        if let Some(files) = change.files {
            announce(format!("Reading {}", crate::File::title(&files)));
            self.files.set(files.iter().map(crate::File::input).collect());
        }
        self.opened.set(Opened { count: change.count, settings: change.settings, ..Opened::default() });
        if self.is_editing.get() != change.is_editing {
            self.is_editing.set(change.is_editing);
        }
    }

    /// What `work_out` gives, kept until something that it read changes. Its type is the key, so it must be a named
    /// function or a closure that captures nothing.
    pub(crate) fn cached<T: Send + Sync + 'static, F: Fn(&Model) -> Option<T> + Send + Sync + 'static>(
        &self,
        work_out: F,
    ) -> Option<Shared<T>> {
        let erased = Box::new(move |model: &Model| -> Cached { Some(Arc::new(work_out(model)?)) });
        self.cached_any(TypeId::of::<F>(), erased).map(Shared::cast)
    }

    fn cached_any(&self, key: TypeId, work_out: Box<dyn Fn(&Model) -> Cached + Send + Sync>) -> Cached {
        let create = || {
            let model = *self;
            let differ =
                |old: Option<&Cached>, new: Option<&Cached>| !matches!((old, new), (Some(None), Some(None)));
            ArcMemo::new_with_compare(move |_| work_out(&model), differ)
        };
        let memo = self.cache.write_value().entry(key).or_insert_with(create).clone();
        memo.get()
    }

    /// As [`Reading::is_stale`].
    pub(crate) fn is_stale(&self) -> bool {
        self.reading.read().is_stale
    }

    /// What the panes show: a comparison, an edit, or else the original.
    pub(crate) fn shown(&self) -> Option<Shared<Shown>> {
        let compared = questions::strategies::comparison(self).and_then(Result::ok);
        compared.or_else(|| self.edit.get()?.shown).or_else(|| self.original.get())
    }

    /// Of that, as far as the user has stepped.
    pub(crate) fn view(&self) -> Option<Shared<View>> {
        let whole = |model: &Model| model.cached(|model| Some(View::new(model.shown()?.0)));
        let stepped = self.cached(move |model| {
            let count = model.settings.step.get()?;
            whole(model)?.at_step(count)
        });
        stepped.or_else(|| whole(self))
    }

    pub(crate) fn lines(&self) -> Option<Shared<PaneLines>> {
        self.cached(|model| {
            let (view, folds) = (model.view()?, model.opened_folds.read());
            let mut opened = if folds.view.as_ref() == Some(&view) { folds.rows.clone() } else { Vec::new() };
            opened.extend(model.settings.unfolded.get().then(|| 0..view.rows.len()));
            Some(view.lines(&opened))
        })
    }

    pub(crate) fn report(&self) -> Option<Shared<Report>> {
        self.cached(|model| Some(model.shown()?.report()))
    }

    /// The function's passes, in a log.
    pub(crate) fn passes(&self) -> Option<Shared<Vec<PassRun>>> {
        self.cached(|model| {
            Some(model.document.get()?.passes(model.function.get()?)).filter(|passes| !passes.is_empty())
        })
    }

    pub(crate) fn selected_row(&self) -> Option<PaneRow> {
        self.view()?.rows.get(self.settings.selected.get()?).cloned()
    }

    pub(crate) fn unfold(&self, rows: Range<usize>) {
        let view = self.view();
        self.opened_folds.update(|folds| {
            if folds.view != view {
                *folds = OpenedFolds { view, rows: Vec::new() };
            }
            folds.rows.push(rows);
        });
    }
}
