//! The page's side of the protocol: it keeps the worker told of what is open, and brings back answers.
//!
//! One request is out at a time, and it is made from the latest state, so nothing piles up behind slow work.
//! The standing answers of one reply are all about one state, and reach the screen together.

mod exchange;
mod launch;

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::marker::PhantomData;
use std::sync::Arc;

use leptos::prelude::*;
use spillscope_worker::protocol::{WatchId, decode};
use spillscope_worker::questions::Question;
use spillscope_worker::{Opened, Shared};

use self::exchange::{Connection, Sent};
pub use self::launch::{Launcher, site_launcher};

#[derive(Clone, Copy)]
pub struct Engine {
    /// What the worker is at, once that has taken a noticeable time.
    pub busy: RwSignal<Option<String>>,
    /// Why the worker had to be started again.
    pub trouble: RwSignal<Option<String>>,
    /// Whether it failed twice on the same work. Nothing is shown until that changes, or the user tries again.
    pub is_halted: RwSignal<bool>,
    opened: RwSignal<Opened>,
    editing: RwSignal<bool>,
    revision: Memo<u32>,
    /// The `Opened::count` and the revision that the standing answers are about.
    answered: RwSignal<Option<(u32, u32)>>,
    is_same_work: Memo<bool>,
    desk: StoredValue<Desk, LocalStorage>,
}

struct Desk {
    launcher: Launcher,
    connection: Option<Connection>,
    is_launching: bool,
    is_woken: bool,
    standing: BTreeMap<WatchId, Standing>,
    last_id: WatchId,
    queue: VecDeque<Single>,
    sent: Option<Sent>,
    /// Set by a single question, so that many in a row cannot keep the screen from following.
    owes_refresh: bool,
    after_refresh: Vec<Box<dyn FnOnce()>>,
    /// When the worker's jobs may go on, if it has any.
    jobs_due: Option<f64>,
    has_timer: bool,
}

#[derive(Clone, Copy)]
struct Standing {
    question: Memo<Option<Vec<u8>>>,
    read: fn(&[u8]) -> Option<Erased>,
    answer: RwSignal<Option<Erased>>,
}

/// A question that is asked once.
struct Single {
    name: &'static str,
    write: Box<dyn Fn() -> Vec<u8>>,
    then: AnswerHandler,
}

type AnswerHandler = Box<dyn FnOnce(&[u8])>;

/// An answer of any type, so that the signals around answers are compiled once.
#[derive(Clone)]
struct Erased(Arc<dyn Any + Send + Sync>);

/// The answer to a standing question, as a signal.
pub struct Answer<T>(Memo<Option<Erased>>, PhantomData<fn() -> T>);

impl Engine {
    /// Work on one `revision` is given up for a later one.
    pub(crate) fn new(
        launcher: Launcher,
        opened: RwSignal<Opened>,
        editing: RwSignal<bool>,
        revision: Memo<u32>,
    ) -> Self {
        let answered = RwSignal::new(None::<(u32, u32)>);
        let engine = Self {
            busy: RwSignal::new(None),
            trouble: RwSignal::new(None),
            is_halted: RwSignal::new(false),
            opened,
            editing,
            revision,
            answered,
            is_same_work: Memo::new(move |_| {
                answered.get().is_some_and(|(count, _)| count == opened.read().count)
            }),
            desk: StoredValue::new_local(Desk {
                launcher,
                connection: None,
                is_launching: false,
                is_woken: false,
                standing: BTreeMap::new(),
                last_id: 0,
                queue: VecDeque::new(),
                sent: None,
                owes_refresh: false,
                after_refresh: Vec::new(),
                jobs_due: None,
                has_timer: false,
            }),
        };
        Effect::new(move || {
            opened.track();
            editing.track();
            engine.try_again();
        });
        engine
    }

    /// Keeps the answer to `question` up to date for as long as the caller's view lives. There is none while new
    /// work is being read. `question` is reactive, and gives `None` to ask nothing.
    pub fn watch<Q: Question>(
        self,
        question: impl Fn() -> Option<Q> + Send + Sync + 'static,
    ) -> Answer<Q::Answer> {
        Answer(self.stand(Box::new(move || Some(question()?.to_bytes())), read::<Q>, false), PhantomData)
    }

    /// The same for an answer that stays true when other work is opened.
    pub fn watch_lasting<Q: Question>(
        self,
        question: impl Fn() -> Option<Q> + Send + Sync + 'static,
    ) -> Answer<Q::Answer> {
        Answer(self.stand(Box::new(move || Some(question()?.to_bytes())), read::<Q>, true), PhantomData)
    }

    fn stand(
        self,
        question: Box<dyn Fn() -> Option<Vec<u8>> + Send + Sync>,
        read: fn(&[u8]) -> Option<Erased>,
        is_lasting: bool,
    ) -> Memo<Option<Erased>> {
        let (question, answer) = (Memo::new(move |_| question()), RwSignal::new(None));
        let id = {
            let mut desk = self.desk.write_value();
            desk.last_id += 1;
            let id = desk.last_id;
            desk.standing.insert(id, Standing { question, read, answer });
            id
        };
        Effect::new(move || {
            question.try_with(|_| ());
            self.wake();
        });
        on_cleanup(move || {
            self.desk.write_value().standing.remove(&id);
            self.wake();
        });
        Memo::new(move |_| {
            if question.read().is_some() && (is_lasting || self.is_same_work.get()) {
                answer.get()
            } else {
                None
            }
        })
    }

    /// Asks once. `then` is not called if newer work, or the end of the worker, cuts the question short.
    pub fn ask<Q: Question>(self, question: Q, then: impl FnOnce(Option<Q::Answer>) + 'static) {
        let (write, then) =
            (Box::new(move || question.to_bytes()), Box::new(move |bytes: &[u8]| then(decode(bytes))));
        self.desk.write_value().queue.push_back(Single { name: Q::NAME, write, then });
        self.wake();
    }

    /// Drops the questions of this type that have not been sent.
    pub fn withdraw<Q: Question>(self) {
        self.desk.write_value().queue.retain(|single| single.name != Q::NAME);
    }

    /// How many questions wait to be sent.
    pub fn backlog(self) -> usize {
        self.desk.read_value().queue.len()
    }

    /// For the `then` of a question: calls `action` once the standing answers have followed.
    pub fn after_refresh(self, action: impl FnOnce() + 'static) {
        self.desk.write_value().after_refresh.push(Box::new(action));
    }

    /// Whether the standing answers are about the function and the options that are chosen now.
    pub fn has_caught_up(self) -> bool {
        self.answered.get().is_some_and(|(_, revision)| revision == self.revision.get())
    }

    pub fn try_again(self) {
        if self.trouble.read_untracked().is_some() {
            self.trouble.set(None);
            self.is_halted.set(false);
        }
        self.wake();
    }
}

fn read<Q: Question>(bytes: &[u8]) -> Option<Erased> {
    Some(Erased(Arc::new(decode::<Option<Q::Answer>>(bytes)?)))
}

impl PartialEq for Erased {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Copy for Answer<T> {}

impl<T> Clone for Answer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync + 'static> Answer<T> {
    pub fn get(self) -> Option<Shared<T>> {
        Some(Shared::cast(self.0.try_get()??.0))
    }

    pub fn get_untracked(self) -> Option<Shared<T>> {
        untrack(|| self.get())
    }

    /// Whether there is an answer, and it passes the test.
    pub fn is(self, test: impl FnOnce(&T) -> bool) -> bool {
        self.get().is_some_and(|answer| test(&answer))
    }
}
