//! What is open and selected, and the worker's answers that many parts draw.

use leptos::prelude::*;
use spillscope_core::engine::{FrameIndex, InstructionId, Text};
use spillscope_core::view::Side;
use spillscope_worker::questions::Question;
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::outline::{AskOutline, Outline, Panes};
use spillscope_worker::questions::panes::{AskLines, AskSelection, Lines, Selection};
use spillscope_worker::questions::program_source::{AskSourcePane, SourcePane};
use spillscope_worker::questions::values::{AskStory, Story};
use spillscope_worker::{Bulk, Bundle, Choices, File};

use crate::extend::Extensions;
use crate::shell::crash;
use crate::widgets::{Scroller, live};
use crate::{Answer, Engine, Launcher, Opened, Provenance, Tone};

/// The state lives as long as the page does.
pub type Page = &'static State;

pub struct State {
    pub opened: RwSignal<Opened>,
    pub opened_count: Memo<u32>,
    pub files: Memo<Vec<File>>,
    pub settings: Choices,
    /// Counts up when the files change, or a setting that decides which function is shown and how it is lowered.
    pub revision: Memo<u32>,

    pub engine: Engine,
    pub outline: Answer<Outline>,
    /// Two parts of the outline that change less often.
    pub panes: Memo<Option<Panes>>,
    pub is_stale: Memo<bool>,
    /// Those in sight, and some around them.
    pub lines: Answer<Lines>,
    pub selection: Answer<Selection>,
    pub source_pane: Answer<SourcePane>,
    /// Whether a source file is open beside the input.
    pub has_source: Memo<bool>,
    pub story: Answer<Story>,

    /// The line of the source that the pointer is on, and the one whose instructions are marked.
    pub hovered_line: RwSignal<Option<u32>>,
    pub linked_line: Memo<Option<u32>>,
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

    /// The name of a large file that is being read from disk.
    pub(crate) loading: RwSignal<Option<String>>,
    pub(crate) notices: RwSignal<Vec<(Tone, String)>>,
    pub(crate) marks: RwSignal<Vec<(&'static str, Mark)>>,
    /// Of the panes.
    pub(crate) scroller: Scroller,
    pub(crate) extensions: StoredValue<Extensions, LocalStorage>,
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

/// A cell that a feature draws attention to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub side: Side,
    pub instruction: InstructionId,
    pub tone: Tone,
}

impl State {
    pub(crate) fn create(launcher: Launcher) -> Page {
        let (opened, editing) = (RwSignal::new(Opened::default()), RwSignal::new(false));
        let opened_count = Memo::new(move |_| opened.read().count);
        let files = Memo::new_with_compare(
            move |_| opened.read().files.clone(),
            |old, new| !old.zip(new).is_some_and(|(old, new)| File::are_same(old, new)),
        );
        let last_subject = StoredValue::new(Opened::default());
        let revision = Memo::new(move |last: Option<&u32>| {
            let (mut subject, mut earlier) = (opened.get(), last_subject.write_value());
            subject.settings = subject.settings.subject();
            let is_same = earlier.count == subject.count
                && earlier.settings == subject.settings
                && File::are_same(&earlier.files, &subject.files);
            *earlier = subject;
            last.map_or(0, |last| last + u32::from(!is_same))
        });
        let (settings, scroller) = (Choices::new(opened), Scroller::new());
        let engine = Engine::new(launcher, opened, editing, revision);
        let (outline, selection) = (engine.watch(|| Some(AskOutline)), engine.watch(|| Some(AskSelection)));
        let source_pane = engine.watch(|| Some(AskSourcePane));
        let (hovered, hovered_line) = (RwSignal::new(None), RwSignal::new(None));

        Box::leak(Box::new(State {
            opened,
            opened_count,
            files,
            settings,
            revision,
            engine,
            outline,
            panes: Memo::new(move |_| outline.get()?.panes.clone()),
            is_stale: Memo::new(move |_| outline.is(|outline| outline.is_stale)),
            lines: engine.watch(move || Some(AskLines(scroller.span.get()))),
            selection,
            source_pane,
            has_source: Memo::new(move |_| source_pane.is(|pane| !matches!(pane, SourcePane::Wanted(_)))),
            story: engine.watch(|| Some(AskStory)),
            hovered_line,
            linked_line: Memo::new(move |_| hovered_line.get().or_else(|| selection.get()?.source_line)),
            hovered,
            hovered_row: RwSignal::new(None),
            lit: Memo::new(move |_| hovered.get().or_else(|| settings.pinned.get())),
            editing,
            go_to_fault: Trigger::new(),
            mode: RwSignal::new(Mode::Normal),
            is_first_visit: RwSignal::new(false),
            loading: RwSignal::new(None),
            notices: RwSignal::new(Vec::new()),
            marks: RwSignal::new(Vec::new()),
            scroller,
            extensions: StoredValue::new_local(Extensions::default()),
            requests: StoredValue::new(0),
        }))
    }

    /// As [`Engine::watch`]. The part that reads the answer must not be the one that calls this.
    pub fn watch<Q: Question>(
        &self,
        question: impl Fn() -> Option<Q> + Send + Sync + 'static,
    ) -> Answer<Q::Answer> {
        self.engine.watch(question)
    }

    /// A part that shows the answer to a question, while there is one. Both closures are reactive.
    pub fn draw<Q: Question>(
        &self,
        question: impl Fn() -> Q + Send + Sync + 'static,
        draw: impl Fn(&Q::Answer) -> Vec<AnyView> + 'static,
    ) -> AnyView {
        let answer = self.watch(move || Some(question()));
        live(move || answer.get().map(|answer| draw(&answer)).unwrap_or_default())
    }

    /// Asks once, and goes on if there is an answer.
    pub fn ask<Q: Question>(&self, question: Q, then: impl FnOnce(Q::Answer) + 'static) {
        self.engine.ask(question, |answer| _ = answer.map(then));
    }

    /// Replaces the files and every setting. What was open stays under Recent.
    pub fn open(&'static self, work: impl Into<Bundle>) {
        self.open_as(work, Provenance::Supplied);
    }

    pub fn open_as(&'static self, work: impl Into<Bundle>, provenance: Provenance) {
        self.answer(self.request(), Ok(work.into()), provenance);
    }

    /// Call this when the user asks for work that takes time to get. It ends what was said of earlier work.
    pub fn request(&self) -> Request {
        self.notices.set(Vec::new());
        self.loading.set(None);
        self.requests.update_value(|count| *count += 1);
        Request(self.requests.get_value())
    }

    pub fn is_latest(&self, request: Request) -> bool {
        request.0 == self.requests.get_value()
    }

    /// Opens the work or says why there is none, unless the user has since asked for something else.
    pub fn answer(&'static self, request: Request, work: Result<Bundle, String>, provenance: Provenance) {
        if !self.is_latest(request) {
            return;
        }
        self.loading.set(None);
        self.hovered.set(None);
        match work {
            Ok(work) => {
                self.change(|opened| opened.replace(work, provenance));
                self.engine.withdraw::<AskRow>();
                self.reveal_row(AskRow::Selection);
            }
            Err(message) => self.notify(Tone::Bad, message),
        }
    }

    /// Puts these beside what is open, in place of any of the same names.
    pub fn add_companions(&self, files: Vec<File>) {
        self.loading.set(None);
        self.change(|opened| {
            opened.files.retain(|old| files.iter().all(|new| new.name != old.name));
            opened.files.extend(files);
            opened.settings.hides_source = false;
        });
    }

    /// Records what the user typed into one of the files.
    pub fn edit_file(&self, file: usize, content: Bulk) {
        self.change(|opened| {
            opened.provenance = Provenance::Typed;
            opened.edit(file, content);
        });
    }

    pub fn edit_hand_in(&self, text: String) {
        self.change(|opened| {
            opened.provenance = Provenance::Typed;
            opened.settings.hand_in = Some(text);
        });
    }

    /// Records what the user typed into the After pane, or takes it back.
    pub fn edit_after(&self, key: String, text: Option<Text>) {
        self.change(|opened| {
            opened.provenance = Provenance::Typed;
            (opened.settings.step, opened.settings.selected) = (None, None);
            match text {
                Some(text) => opened.settings.edits.insert(key, text),
                None => opened.settings.edits.remove(&key),
            };
        });
    }

    /// Closes the files beside the input whose names pass this test.
    pub fn close_companions(&self, is_closed: fn(&str) -> bool) {
        self.change(|opened| opened.files.retain(|file| !is_closed(&file.name)));
    }

    fn change(&self, change: impl FnOnce(&mut Opened)) {
        self.opened.update(change);
        crash::keep(&self.opened.read_untracked());
    }

    /// The names of the files.
    pub fn title(&self) -> String {
        File::title(&self.files.read())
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
}
