//! What is open, shown and selected.
//!
//! ```text
//! opened ─▶ document ─▶ original ─▶ (edit, comparison) ─▶ shown + step ─▶ view ─▶ lines
//! ```
//!
//! Each is a memo of those before it, so none can lag behind what is open.

use std::ops::Range;

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::{BlockId, Document, FrameIndex, Input, InstructionId, PassRun, Shown, Text};
use spillscope_core::view::fold::{PaneLines, with_context};
use spillscope_core::view::work::Work;
use spillscope_core::view::{PaneRow, Side, View};

use crate::extend::Extensions;
use crate::opened::are_same_files;
use crate::reading::{self, Edit, Reading};
use crate::settings::Choices;
use crate::shell::crash;
use crate::widgets::Scroller;
use crate::{Opened, Provenance, Shared};

/// The state lives as long as the page does.
pub type Page = &'static State;

pub struct State {
    pub opened: RwSignal<Opened>,
    pub opened_count: Memo<u32>,
    pub files: Memo<Vec<Input>>,
    pub settings: Choices,

    pub document: Memo<Option<Document>>,
    /// The function's index in the document.
    pub function: Memo<Option<usize>>,
    /// The function's passes, in a log.
    pub passes: Memo<Shared<Vec<PassRun>>>,
    /// The verdict on each of those, once it is known.
    pub pass_verdicts: RwSignal<Vec<Option<Verdict>>>,
    /// The function as the files give it.
    pub original: Memo<Option<Shared<Shown>>>,
    /// Why the files, as they now stand, cannot be shown.
    pub problem: Memo<Option<Error>>,
    /// As [`Reading::is_stale`].
    pub is_stale: Memo<bool>,
    pub(crate) edit: Memo<Option<Edit>>,
    /// `teach` sets this once: what a program gives in place of a document.
    pub(crate) program: RwSignal<Signal<Reading>>,
    /// `strategies` sets this once: two lowerings side by side.
    pub(crate) comparison: RwSignal<Signal<Option<Shared<Shown>>>>,
    pub shown: Memo<Option<Shared<Shown>>>,
    pub view: Memo<Option<Shared<View>>>,
    pub lines: Memo<Shared<PaneLines>>,

    pub hovered: RwSignal<Option<FrameIndex>>,
    pub hovered_row: RwSignal<Option<usize>>,
    /// The hovered slot, or else the pinned one.
    pub lit: Memo<Option<FrameIndex>>,
    pub editing: RwSignal<bool>,
    /// Sends the input's editor to the line at fault.
    pub(crate) go_to_fault: Trigger,
    pub mode: RwSignal<Mode>,
    /// Whether this browser had no saved work.
    pub(crate) is_first_visit: RwSignal<bool>,

    /// The name of a large file that is being read, and the percentage done.
    pub(crate) progress: RwSignal<Option<(String, u32)>>,
    pub(crate) notices: RwSignal<Vec<(Tone, String)>>,
    pub(crate) marks: RwSignal<Vec<(&'static str, Mark)>>,
    /// Of the panes.
    pub(crate) scroller: Scroller,
    pub(crate) extensions: StoredValue<Extensions, LocalStorage>,
    opened_folds: RwSignal<OpenedFolds>,
    requests: StoredValue<u32>,
}

/// The user's wish for some work that is still on its way. A later one overrules it.
#[derive(Clone, Copy)]
pub struct Request(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Normal,
    Embed,
    Present,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Bad,
    Warn,
    /// Of interest, and nothing wrong.
    Current,
}

/// A cell that a feature draws attention to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub side: Side,
    pub instruction: InstructionId,
    pub tone: Tone,
}

/// Row numbers mean something only in the view that they were taken from.
#[derive(Default)]
struct OpenedFolds {
    view: Option<Shared<View>>,
    rows: Vec<Range<usize>>,
}

impl State {
    pub(crate) fn create() -> Page {
        let opened = RwSignal::new(Opened::default());
        let opened_count = Memo::new(move |_| opened.read().count);
        let files = Memo::new_with_compare(
            move |_| opened.read().files.clone(),
            |old, new| !old.zip(new).is_some_and(|(old, new)| are_same_files(old, new)),
        );
        let settings = Choices::new(opened);
        let (hovered, opened_folds) = (RwSignal::new(None), RwSignal::new(OpenedFolds::default()));
        let editing = RwSignal::new(false);
        let program = RwSignal::new(Signal::stored(Reading::default()));
        let comparison = RwSignal::new(Signal::stored(None::<Shared<Shown>>));

        let attempt = Memo::new_with_compare(move |_| reading::document(files.get(), &settings), |_, _| true);
        let document = Memo::new_with_compare(move |_| attempt.get()?.ok(), |_, _| true);
        let function = Memo::new(move |_| {
            let (name, document) = (settings.function.get(), document.read());
            let document = document.as_ref()?;
            Some(
                name.and_then(|name| reading::find_function(document, &name))
                    .unwrap_or_else(|| document.first_function()),
            )
        });
        let passes = Memo::new(move |_| {
            let document = document.read();
            Shared::new(
                document.as_ref().zip(function.get()).map_or_else(Vec::new, |(it, index)| it.passes(index)),
            )
        });
        let last_subject = StoredValue::new((0, None));
        let reading = Memo::new(move |last: Option<&Reading>| {
            let subject = (opened_count.get(), settings.function.get());
            let is_same = std::mem::replace(&mut *last_subject.write_value(), subject.clone()) == subject;
            let (index, log_pass) = (function.get().unwrap_or(0), settings.log_pass.get());
            let reading = match &*attempt.read() {
                None => return program.get().get(),
                Some(Ok(document)) => Reading::new(document.show(index, log_pass)),
                Some(Err(error)) => Reading::new(Err(error.clone())),
            };
            match last {
                Some(last) if is_same && reading.problem.is_some() && editing.get() => reading.or_stale(last),
                _ => reading,
            }
        });
        let original = Memo::new(move |_| reading.read().shown.clone());
        let edit = Memo::new(move |last: Option<&Option<Edit>>| {
            let mut edits = Some(settings.edits.get()).filter(|edits| !edits.is_empty())?;
            let original = original.get()?;
            let text = edits.remove(&reading::edit_key(&original))?;
            Some(Edit::new(original, text, last.and_then(Option::as_ref)))
        });
        let shown = Memo::new(move |_| {
            comparison.get().get().or_else(|| edit.get()?.shown).or_else(|| original.get())
        });
        let whole = Memo::new(move |_| Some(Shared::new(View::new(shown.get()?.0))));
        let view = Memo::new(move |_| {
            let whole = whole.get()?;
            Some(settings.step.get().and_then(|count| whole.at_step(count)).map_or(whole, Shared::new))
        });
        let lines = Memo::new(move |_| {
            let Some(view) = view.get() else { return Shared::new(PaneLines::default()) };
            let folds = opened_folds.read();
            let mut opened = if folds.view.as_ref() == Some(&view) { folds.rows.clone() } else { Vec::new() };
            opened.extend(settings.unfolded.get().then(|| 0..view.rows.len()));
            Shared::new(view.lines(&opened))
        });

        Box::leak(Box::new(State {
            opened,
            opened_count,
            files,
            settings,
            document,
            function,
            passes,
            pass_verdicts: RwSignal::new(Vec::new()),
            original,
            problem: Memo::new(move |_| reading.read().problem.clone()),
            is_stale: Memo::new(move |_| reading.read().is_stale),
            edit,
            program,
            comparison,
            shown,
            view,
            lines,
            hovered,
            hovered_row: RwSignal::new(None),
            lit: Memo::new(move |_| hovered.get().or_else(|| settings.pinned.get())),
            editing,
            go_to_fault: Trigger::new(),
            mode: RwSignal::new(Mode::Normal),
            is_first_visit: RwSignal::new(false),
            progress: RwSignal::new(None),
            notices: RwSignal::new(Vec::new()),
            marks: RwSignal::new(Vec::new()),
            scroller: Scroller::new(Signal::derive(move || lines.get().all().len())),
            extensions: StoredValue::new_local(Extensions::default()),
            opened_folds,
            requests: StoredValue::new(0),
        }))
    }

    /// Replaces the files and every setting. What was open stays under Recent.
    pub fn open(&self, work: Work) {
        self.open_as(work, Provenance::Supplied);
    }

    pub fn open_as(&self, work: Work, provenance: Provenance) {
        self.answer(self.request(), Ok(work), provenance);
    }

    /// Call this when the user asks for work that takes time to get. It ends what was said of earlier work.
    pub fn request(&self) -> Request {
        self.notices.set(Vec::new());
        self.progress.set(None);
        self.requests.update_value(|count| *count += 1);
        Request(self.requests.get_value())
    }

    pub fn is_latest(&self, request: Request) -> bool {
        request.0 == self.requests.get_value()
    }

    /// Opens the work or says why there is none, unless the user has since asked for something else.
    pub fn answer(&self, request: Request, work: Result<Work, String>, provenance: Provenance) {
        if !self.is_latest(request) {
            return;
        }
        self.progress.set(None);
        self.hovered.set(None);
        match work {
            Ok(work) => self.change(|opened| opened.replace(work, provenance)),
            Err(message) => self.notify(Tone::Bad, message),
        }
    }

    /// Records what the user typed into one of the files.
    pub fn edit_file(&self, file: usize, text: Text) {
        self.change(|opened| {
            opened.provenance = Provenance::Typed;
            if let Some(file) = opened.files.get_mut(file) {
                file.text = text;
            }
        });
    }

    /// Records what the user typed into the After pane, or takes it back.
    pub fn edit_after(&self, text: Option<Text>) {
        let Some(key) = self.original.get_untracked().map(|original| reading::edit_key(&original)) else {
            return;
        };
        self.change(|opened| {
            opened.provenance = Provenance::Typed;
            (opened.settings.step, opened.settings.selected) = (None, None);
            match text {
                Some(text) => opened.settings.edits.insert(key, text),
                None => opened.settings.edits.remove(&key),
            };
        });
    }

    fn change(&self, change: impl FnOnce(&mut Opened)) {
        self.opened.update(change);
        crash::keep(&self.opened.read_untracked());
    }

    pub fn work(&self) -> Work {
        self.opened.read_untracked().work()
    }

    /// The names of the files.
    pub fn title(&self) -> String {
        Work::new(self.files.get(), &[]).title()
    }

    /// Shows the document's function at `index`, from its start.
    pub fn select_function(&self, index: usize) {
        let key =
            self.document.with_untracked(|document| Some(reading::function_key(document.as_ref()?, index)));
        self.settings.function.set(key);
        self.settings.log_pass.clear();
        self.forget_position();
    }

    /// Shows a pass of the log, with a slot pinned under the number that it has there.
    pub fn select_pass(&'static self, pass: usize, slot: Option<FrameIndex>) {
        self.settings.log_pass.set(pass);
        self.forget_position();
        self.settings.pinned.set(slot);
        leptos::task::spawn_local(async move {
            crate::dom::painted().await;
            match slot {
                Some(slot) => self.pin(slot),
                None => self.reveal_selection(),
            }
        });
    }

    /// Drops what would mean something else in another trace.
    pub fn forget_position(&self) {
        self.settings.selected.clear();
        self.settings.pinned.clear();
        self.settings.step.clear();
    }

    /// Selects an instruction of either pane, unfolding and scrolling as needed.
    pub fn reveal(&self, instruction: InstructionId) {
        self.reveal_found(&|view| view.rows.of(instruction));
    }

    /// Goes to the selected row, or selects the first one of interest if there is none.
    pub fn reveal_selection(&self) {
        let selected = self.settings.selected.get_untracked();
        self.reveal_found(&|view| selected.or_else(|| view.rows.first_of_interest()));
    }

    pub fn reveal_block(&self, block: BlockId) {
        self.reveal_found(&|view| view.rows.of_block(block));
    }

    pub fn reveal_row(&self, row: usize) {
        if self.lines.get_untracked().hides(row) {
            self.unfold(with_context(row));
        }
        self.select(row);
    }

    /// Selects the next or previous access to the pinned slot, or to any if none is pinned.
    pub fn walk(&self, forward: bool) {
        let (from, slot) = untrack(|| (self.settings.selected.get(), self.settings.pinned.get()));
        self.reveal_found(&|view| view.rows.walk(from, slot, forward));
    }

    /// Keeps a slot lit, and goes to its first access unless one is selected.
    pub fn pin(&self, slot: FrameIndex) {
        self.settings.pinned.set(slot);
        if !untrack(|| self.selected_row()).is_some_and(|row| row.slots.contains(&slot)) {
            self.reveal_found(&|view| view.rows.walk(None, Some(slot), true));
        }
    }

    pub fn selected_row(&self) -> Option<PaneRow> {
        self.view.get()?.rows.get(self.settings.selected.get()?).cloned()
    }

    /// Replaces the marks that were set under the name `owner`.
    pub fn mark(&self, owner: &'static str, marks: Vec<Mark>) {
        self.marks.maybe_update(|all| {
            let changes = !marks.is_empty() || all.iter().any(|(other, _)| *other == owner);
            all.retain(|(other, _)| *other != owner);
            all.extend(marks.into_iter().map(|mark| (owner, mark)));
            changes
        });
    }

    /// Says something above the panes, until the user dismisses it.
    pub fn notify(&self, tone: Tone, text: String) {
        self.notices.update(|notices| {
            notices.retain(|(_, other)| *other != text);
            notices.push((tone, text));
        });
    }

    /// Takes back what [`State::notify`] said.
    pub fn retract(&self, text: &str) {
        self.notices.update(|notices| notices.retain(|(_, other)| other != text));
    }

    pub(crate) fn select(&self, row: usize) {
        self.settings.selected.set(row);
        self.scroller.show(self.lines.get_untracked().position(row));
    }

    /// Shows or folds all unchanged code, keeping the selected row in sight.
    pub(crate) fn set_unfolded(&self, on: bool) {
        self.settings.unfolded.set(on);
        self.settings.selected.get_untracked().into_iter().for_each(|row| self.select(row));
    }

    pub(crate) fn unfold(&self, rows: Range<usize>) {
        let view = self.view.get_untracked();
        self.opened_folds.update(|folds| {
            if folds.view != view {
                *folds = OpenedFolds { view, rows: Vec::new() };
            }
            folds.rows.push(rows);
        });
    }

    fn reveal_found(&self, find: &dyn Fn(&View) -> Option<usize>) {
        if let Some(row) = self.view.get_untracked().and_then(|view| find(&view)) {
            self.reveal_row(row);
        }
    }
}
