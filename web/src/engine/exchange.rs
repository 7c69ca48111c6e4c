//! Sending the next request, taking its reply, and ending a worker that is dead or at obsolete work.

use std::collections::BTreeMap;

use js_sys::Date;
use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_worker::protocol::{Change, Demand, Reply, Request, WatchId, pack, unpack};
use spillscope_worker::{File, Opened};
use web_sys::{Event, MessageEvent, Worker};

use super::{Engine, Single};
use crate::dom;

/// After so long, work shows as progress, and newer work ends it.
const PATIENCE_MILLISECONDS: f64 = 200.0;
/// Jobs wait so long after a change. While a slider moves, there is nothing worth checking yet.
const REST_MILLISECONDS: f64 = 30.0;

/// One worker, and what it has been told.
pub(super) struct Connection {
    worker: Worker,
    told: Option<(Opened, bool)>,
    questions: BTreeMap<WatchId, Vec<u8>>,
}

/// The request that is out.
pub(super) struct Sent {
    count: u32,
    revision: u32,
    time: f64,
    single: Option<Single>,
    is_advance: bool,
    stage: Option<String>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Engine {
    /// Sends what there is to send, once the changes of this turn are made.
    pub(super) fn wake(self) {
        if !std::mem::replace(&mut self.desk.write_value().is_woken, true) {
            spawn_local(async move {
                self.desk.write_value().is_woken = false;
                untrack(|| self.send());
            });
        }
    }

    /// Whether every question has its answer, but for what jobs have yet to add.
    pub fn is_settled(self) -> bool {
        let desk = self.desk.read_value();
        let is_sending =
            desk.is_woken || desk.is_launching || desk.sent.as_ref().is_some_and(|sent| !sent.is_advance);
        drop(desk);
        !is_sending && !untrack(|| self.has_news())
    }

    /// Ends the worker, and asks nothing until other work is opened.
    pub fn close(self) {
        self.is_halted.set(true);
        self.disconnect();
    }

    fn send(self) {
        let (is_waiting, is_connected, jobs_due) = self.desk.with_value(|desk| {
            (desk.sent.is_some() || desk.is_launching, desk.connection.is_some(), desk.jobs_due)
        });
        if is_waiting {
            return;
        }
        let has_news = self.has_news();
        if !is_connected {
            if has_news {
                spawn_local(self.connect());
            }
            return;
        }
        if !has_news && jobs_due.is_none_or(|time| Date::now() < time) {
            return;
        }
        let (change, questions, is_halted) = (self.change(), self.changed_questions(), self.is_halted.get());
        let mut desk = self.desk.write_value();
        let single = if desk.owes_refresh && !is_halted { None } else { desk.queue.pop_front() };
        desk.owes_refresh = single.is_some();
        let Some(connection) = &mut desk.connection else { return };
        let demand = match &single {
            Some(single) => Demand::Answer((single.write)()),
            None if !has_news => Demand::Advance,
            None => {
                for (id, question) in questions.clone() {
                    connection.questions.remove(&id);
                    connection.questions.extend(question.map(|question| (id, question)));
                }
                Demand::Refresh(questions)
            }
        };
        connection.told = Some((self.opened.get(), self.editing.get()));
        _ = connection.worker.post_message(&pack(&Request { change, demand }));
        let (count, revision) = (self.opened.read().count, self.revision.get());
        desk.sent =
            Some(Sent { count, revision, time: Date::now(), single, is_advance: !has_news, stage: None });
        if !std::mem::replace(&mut desk.has_timer, true) {
            spawn_local(self.supervise());
        }
    }

    fn has_news(self) -> bool {
        let (has_single, owes_refresh) =
            self.desk.with_value(|desk| (!desk.queue.is_empty(), desk.owes_refresh));
        has_single
            || !self.is_halted.get()
                && (owes_refresh || self.change().is_some() || !self.changed_questions().is_empty())
    }

    /// What the worker has yet to hear of what is open.
    fn change(self) -> Option<Change> {
        let (desk, opened, is_editing) = (self.desk.read_value(), self.opened.read(), self.editing.get());
        let told = desk.connection.as_ref().and_then(|connection| connection.told.as_ref());
        let has_files = told.is_some_and(|(told, _)| File::are_same(&told.files, &opened.files));
        let has_rest = told.is_some_and(|(told, was_editing)| {
            told.count == opened.count && told.settings == opened.settings && *was_editing == is_editing
        });
        (!has_files || !has_rest).then(|| Change {
            count: opened.count,
            files: (!has_files).then(|| opened.files.clone()),
            settings: opened.settings.clone(),
            is_editing,
        })
    }

    /// The standing questions that the worker lacks, and `None` for those that it should drop.
    fn changed_questions(self) -> Vec<(WatchId, Option<Vec<u8>>)> {
        let standing = self.desk.read_value().standing.clone();
        let wanted = standing.iter().filter_map(|(&id, standing)| Some((id, standing.question.try_get()??)));
        let wanted: BTreeMap<_, _> = wanted.collect();
        let (desk, none) = (self.desk.read_value(), BTreeMap::new());
        let known = desk.connection.as_ref().map_or(&none, |connection| &connection.questions);
        let mut changed: Vec<_> =
            known.keys().filter(|id| !wanted.contains_key(id)).map(|&id| (id, None)).collect();
        for (id, question) in wanted {
            if known.get(&id) != Some(&question) {
                changed.push((id, Some(question)));
            }
        }
        changed
    }

    async fn connect(self) {
        if std::mem::replace(&mut self.desk.write_value().is_launching, true) {
            return;
        }
        spawn_local(async move {
            dom::sleep(PATIENCE_MILLISECONDS as i32).await;
            if self.desk.read_value().is_launching {
                self.say_busy(Some("Loading the engine".to_owned()));
            }
        });
        let launching = (self.desk.read_value().launcher)();
        let launched = launching.await;
        self.desk.write_value().is_launching = false;
        self.say_busy(None);
        let worker = match launched {
            Ok(worker) => worker,
            Err(message) => {
                self.desk.write_value().queue.clear();
                return self.halt(message);
            }
        };
        // An event may still come from a worker that has been ended.
        let is_current = move |event: &Event| {
            self.desk.read_value().connection.as_ref().is_some_and(|it| it.worker == event_target(event))
        };
        dom::listen(&worker, "message", move |event: MessageEvent| {
            if is_current(&event) {
                untrack(|| self.receive(unpack(event.data())));
            }
        });
        // Running out of memory or stack stops the worker without a panic.
        dom::listen(&worker, "error", move |event: Event| {
            event.prevent_default();
            if is_current(&event) {
                self.restart(&dom::describe(&event));
            }
        });
        self.desk.write_value().connection =
            Some(Connection { worker, told: None, questions: BTreeMap::new() });
        self.wake();
    }

    fn receive(self, reply: Reply) {
        match reply {
            Reply::Stage(stage) => {
                if let Some(sent) = &mut self.desk.write_value().sent {
                    sent.stage = Some(stage);
                }
                return;
            }
            Reply::Unable(message) => {
                self.disconnect();
                self.halt(message);
            }
            Reply::Panicked(message) => return self.restart(&message),
            Reply::Answer(answer) => {
                let sent = self.desk.write_value().sent.take();
                if let Some(single) = sent.and_then(|sent| sent.single) {
                    (single.then)(&answer);
                }
            }
            Reply::Refreshed { answers, has_jobs } => {
                let Some(sent) = self.desk.write_value().sent.take() else { return };
                self.refresh(&sent, answers);
                let rest = if sent.is_advance { 0.0 } else { REST_MILLISECONDS };
                self.desk.write_value().jobs_due = has_jobs.then(|| Date::now() + rest);
            }
        }
        self.say_busy(None);
        self.wake();
    }

    fn refresh(self, sent: &Sent, answers: Vec<(WatchId, Vec<u8>)>) {
        let mut answers = BTreeMap::from_iter(answers);
        let standing = self.desk.read_value().standing.clone();
        for (id, standing) in standing {
            let is_asked =
                self.desk.read_value().connection.as_ref().is_some_and(|it| it.questions.contains_key(&id));
            if let Some(answer) = answers.remove(&id) {
                standing.answer.try_set((standing.read)(&answer));
            } else if !is_asked {
                standing.answer.try_maybe_update(|answer| (answer.take().is_some(), ()));
            }
        }
        if self.answered.get() != Some((sent.count, sent.revision)) {
            self.answered.set(Some((sent.count, sent.revision)));
        }
        let actions = std::mem::take(&mut self.desk.write_value().after_refresh);
        actions.into_iter().for_each(|action| action());
    }

    /// Looks at the clock for as long as the worker has something to do.
    async fn supervise(self) {
        while self.desk.with_value(|desk| desk.sent.is_some() || desk.jobs_due.is_some()) {
            dom::sleep(REST_MILLISECONDS as i32).await;
            let overdue = self.desk.with_value(|desk| {
                let sent =
                    desk.sent.as_ref().filter(|sent| Date::now() - sent.time > PATIENCE_MILLISECONDS)?;
                Some((sent.revision, sent.is_advance, sent.stage.clone()))
            });
            match overdue {
                Some((revision, ..)) if revision != self.revision.get_untracked() => self.disconnect(),
                // A long slice of a job holds up nothing until something else is asked.
                Some((_, true, _)) if !untrack(|| self.has_news()) => {}
                Some((.., stage)) => self.say_busy(Some(stage.unwrap_or("Working".to_owned()))),
                None => {}
            }
            self.wake();
        }
        self.desk.write_value().has_timer = false;
    }

    fn say_busy(self, stage: Option<String>) {
        if *self.busy.read_untracked() != stage {
            self.busy.set(stage);
        }
    }

    fn restart(self, cause: &str) {
        self.say_busy(None);
        self.disconnect();
        if self.trouble.read_untracked().is_some() {
            self.halt(format!(
                "The engine stops on this input, which is a bug in spillscope. Your text is kept. {cause}"
            ));
        } else {
            self.trouble
                .set(Some(format!("The engine stopped and was started again. Your text is kept. {cause}")));
        }
        self.wake();
    }

    fn halt(self, message: String) {
        self.trouble.set(Some(message));
        self.is_halted.set(true);
        self.answered.set(None);
    }

    fn disconnect(self) {
        self.desk.update_value(|desk| {
            (desk.connection, desk.sent, desk.jobs_due, desk.owes_refresh) = (None, None, None, false)
        });
    }
}
