//! What is open, shown and selected.
//!
//! ```text
//! files + options ─▶ document ─▶ original ─▶ (replacement) ─▶ shown + step ─▶ view ─▶ lines
//! ```

use std::ops::Range;

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::{BlockId, Document, FrameIndex, Input, InstructionId, PassRun, Shown};
use spillscope_core::teach::language::is_source;
use spillscope_core::view::fold::{PaneLines, with_context};
use spillscope_core::view::work::{Settings, Work};
use spillscope_core::view::{PaneRow, Side, View};

use crate::extend::Extensions;
use crate::shell::crash;
use crate::widgets::Scroller;
use crate::{Choice, Shared};

/// The state lives as long as the page does.
pub type Page = &'static State;

pub struct State {
    pub files: RwSignal<Vec<Input>>,
    /// Saved with the work and carried by links. Use it through [`State::choice`].
    pub settings: RwSignal<Settings>,
    /// Counts the calls of [`State::open`].
    pub opened_count: RwSignal<u32>,
    pub provenance: RwSignal<Provenance>,
    /// Set when the files are a program in the teaching language. The shell then leaves them to
    /// `teach`, which calls [`State::show`].
    pub language: Choice,

    /// The last input that could be read. Updating it shows the function anew.
    pub document: RwSignal<Option<Document>>,
    /// The function's index in the document.
    pub function: Memo<Option<usize>>,
    /// The function's passes, in a log.
    pub passes: Memo<Shared<Vec<PassRun>>>,
    /// The verdict on each of those, once it is known.
    pub pass_verdicts: RwSignal<Vec<Option<Verdict>>>,
    /// Which pass of a log is shown; the most telling one if unset.
    pub log_pass: Choice,
    /// What was last given to [`State::show`].
    pub original: RwSignal<Option<Shared<Shown>>>,
    /// Takes the original's place in the panes, until the next [`State::show`].
    pub replacement: RwSignal<Option<Shared<Shown>>>,
    pub shown: Memo<Option<Shared<Shown>>>,
    /// How many decisions of the shown trace the panes include; all if unset.
    pub step: Choice,
    pub view: Memo<Option<Shared<View>>>,
    pub lines: Memo<Shared<PaneLines>>,

    /// An index into the view's rows.
    pub selected: Choice,
    pub pinned: Choice,
    pub hovered: RwSignal<Option<FrameIndex>>,
    pub hovered_row: RwSignal<Option<usize>>,
    /// The hovered slot, or else the pinned one.
    pub lit: Memo<Option<FrameIndex>>,
    /// The name of the dock's open tab.
    pub tab: Choice,
    pub exact: Choice,
    pub unfolded: Choice,
    pub editing: RwSignal<bool>,
    pub mode: RwSignal<Mode>,

    /// Why the files, as they now stand, cannot be shown.
    pub problem: RwSignal<Option<Error>>,
    /// The name of a large file that is being read, and the percentage done.
    pub(crate) progress: RwSignal<Option<(String, u32)>>,

    pub(crate) function_name: Choice,
    pub(crate) notices: RwSignal<Vec<(Tone, String)>>,
    pub(crate) marks: RwSignal<Vec<(&'static str, Mark)>>,
    /// Of the panes.
    pub(crate) scroller: Scroller,
    pub(crate) extensions: StoredValue<Extensions, LocalStorage>,
    opened_folds: RwSignal<OpenedFolds>,
}

/// Where the files came from, which decides how carefully they are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// An example or a lesson.
    Supplied,
    /// A file or a link, which the user still has.
    Opened,
    /// Typed or pasted: there may be no other copy.
    Typed,
}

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
        let settings = RwSignal::new(Settings::new());
        let choice = |key| Choice::new(settings, key);
        let (function_name, step, pinned, unfolded) =
            (choice("function"), choice("step"), choice("slot"), choice("unfolded"));
        let document = RwSignal::new(None::<Document>);
        let (original, replacement) = (RwSignal::new(None::<Shared<Shown>>), RwSignal::new(None));
        let (hovered, opened_folds) = (RwSignal::new(None), RwSignal::new(OpenedFolds::default()));

        let function = Memo::new(move |_| {
            let (name, document) = (function_name.get(), document.read());
            let document = document.as_ref()?;
            Some(
                name.and_then(|name| crate::reading::find_function(document, &name))
                    .unwrap_or_else(|| document.first_function()),
            )
        });
        let passes = Memo::new(move |_| {
            let document = document.read();
            Shared::new(
                document.as_ref().zip(function.get()).map_or_else(Vec::new, |(it, index)| it.passes(index)),
            )
        });
        let shown = Memo::new(move |_| replacement.get().or_else(|| original.get()));
        let whole = Memo::new(move |_| Some(Shared::new(View::new(shown.get()?.0))));
        let view = Memo::new(move |_| {
            let whole = whole.get()?;
            Some(step.number().and_then(|count| whole.at_step(count)).map_or(whole, Shared::new))
        });
        let lines = Memo::new(move |_| {
            let Some(view) = view.get() else { return Shared::new(PaneLines::default()) };
            let folds = opened_folds.read();
            let mut opened = if folds.view.as_ref() == Some(&view) { folds.rows.clone() } else { Vec::new() };
            opened.extend(unfolded.is_on().then(|| 0..view.rows.len()));
            Shared::new(view.lines(&opened))
        });

        Box::leak(Box::new(State {
            files: RwSignal::new(Vec::new()),
            settings,
            opened_count: RwSignal::new(0),
            provenance: RwSignal::new(Provenance::Supplied),
            language: choice("language"),
            document,
            function,
            passes,
            pass_verdicts: RwSignal::new(Vec::new()),
            log_pass: choice("log_pass"),
            original,
            replacement,
            shown,
            step,
            view,
            lines,
            selected: choice("row"),
            pinned,
            hovered,
            hovered_row: RwSignal::new(None),
            lit: Memo::new(move |_| hovered.get().or_else(|| pinned.number().map(FrameIndex))),
            tab: choice("tab"),
            exact: choice("exact"),
            unfolded,
            editing: RwSignal::new(false),
            mode: RwSignal::new(Mode::Normal),
            problem: RwSignal::new(None),
            progress: RwSignal::new(None),
            function_name,
            notices: RwSignal::new(Vec::new()),
            marks: RwSignal::new(Vec::new()),
            scroller: Scroller::new(Signal::derive(move || lines.get().all().len())),
            extensions: StoredValue::new_local(Extensions::default()),
            opened_folds,
        }))
    }

    /// One setting. Create it once, in `install`. The fields of `Options` are settings under their own names.
    pub fn choice(&self, key: &'static str) -> Choice {
        Choice::new(self.settings, key)
    }

    /// Replaces the files and every setting. What was open stays under Recent.
    pub fn open(&self, work: Work) {
        self.open_as(work, Provenance::Supplied);
    }

    pub fn open_as(&self, mut work: Work, provenance: Provenance) {
        crash::keep(&work.files);
        if matches!(&work.files[..], [file] if is_source(&file.text)) {
            work.settings.insert(self.language.key.to_owned(), "program".to_owned());
        }
        self.opened_count.update(|count| *count += 1);
        self.provenance.set(provenance);
        self.settings.set(work.settings);
        self.files.set(work.files);
        self.hovered.set(None);
    }

    /// Records what the user typed into one of the files.
    pub fn edit(&self, file: usize, text: &str) {
        self.provenance.set(Provenance::Typed);
        self.files.update(|files| files.get_mut(file).into_iter().for_each(|file| file.text = text.into()));
        crash::keep(&self.files.read_untracked());
    }

    pub fn work(&self) -> Work {
        Work { files: self.files.get_untracked(), settings: self.settings.get_untracked() }
    }

    /// Puts a function in the panes.
    pub fn show(&self, shown: Shared<Shown>) {
        self.replacement.set(None);
        self.original.set(Some(shown));
    }

    /// Empties the panes.
    pub fn clear(&self) {
        self.replacement.set(None);
        self.original.set(None);
    }

    /// Shows the document's function at `index`, from its start.
    pub fn select_function(&self, index: usize) {
        let key = self
            .document
            .with_untracked(|document| Some(crate::reading::function_key(document.as_ref()?, index)));
        self.function_name.set_or_clear(key);
        self.log_pass.clear();
        self.forget_position();
    }

    /// Shows a pass of the log, with a slot pinned under the number that it has there.
    pub fn select_pass(&'static self, pass: usize, slot: Option<FrameIndex>) {
        self.log_pass.set(pass);
        self.forget_position();
        self.pinned.set_or_clear(slot.map(|slot| slot.0.to_string()));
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
        for choice in [self.selected, self.pinned, self.step] {
            choice.clear();
        }
    }

    /// Selects an instruction of either pane, unfolding and scrolling as needed.
    pub fn reveal(&self, instruction: InstructionId) {
        self.reveal_found(&|view| view.rows.of(instruction));
    }

    /// Goes to the selected row, or selects the first one of interest if there is none.
    pub fn reveal_selection(&self) {
        let selected = untrack(|| self.selected.number());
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
        let (from, slot) = untrack(|| (self.selected.number(), self.pinned.number().map(FrameIndex)));
        self.reveal_found(&|view| view.rows.walk(from, slot, forward));
    }

    /// Keeps a slot lit, and goes to its first access unless one is selected.
    pub fn pin(&self, slot: FrameIndex) {
        self.pinned.set(slot.0);
        if !untrack(|| self.selected_row()).is_some_and(|row| row.slots.contains(&slot)) {
            self.reveal_found(&|view| view.rows.walk(None, Some(slot), true));
        }
    }

    pub fn selected_row(&self) -> Option<PaneRow> {
        self.view.get()?.rows.get(self.selected.number::<usize>()?).cloned()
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

    pub(crate) fn select(&self, row: usize) {
        self.selected.set(row);
        self.scroller.show(self.lines.get_untracked().position(row));
    }

    /// Shows or folds all unchanged code, keeping the selected row in sight.
    pub(crate) fn set_unfolded(&self, on: bool) {
        self.unfolded.switch(on);
        untrack(|| self.selected.number()).into_iter().for_each(|row| self.select(row));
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
