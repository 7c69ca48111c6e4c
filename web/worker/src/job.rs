//! Long work, done in slices between the page's requests, and only while some standing question waits for it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use reactive_graph::prelude::*;
use reactive_graph::signal::ArcTrigger;
use send_wrapper::SendWrapper;

use crate::{Model, Shared};

/// A request may have to wait this long.
const SLICE_MILLISECONDS: f64 = 6.0;

pub enum Progress<T> {
    /// With what the job last gave to [`pause_at`].
    Running(usize),
    Done(Shared<T>),
}

type Outcome = Arc<dyn Any + Send + Sync>;

struct Job {
    work: Pin<Box<dyn Future<Output = Outcome>>>,
    reached: usize,
    outcome: Option<Outcome>,
}

thread_local! {
    /// Notified by each request, so that an answer which waits for a job looks at it again.
    static TURN: ArcTrigger = ArcTrigger::new();
    static DEADLINE: Cell<f64> = const { Cell::new(0.0) };
    static ARE_UNFINISHED: Cell<bool> = const { Cell::new(false) };
    static REACHED: Cell<usize> = const { Cell::new(0) };
}

impl Model {
    /// The job that `start` makes, which is dropped for another when something that `start` read changes.
    /// The job itself must read no signal. `start` is a named function, as for [`Model::cached`].
    pub(crate) fn job<T: Send + Sync + 'static, F: Future<Output = T> + 'static>(
        &self,
        start: impl Fn(Model) -> Option<F> + Send + Sync + 'static,
    ) -> Option<Progress<T>> {
        let job = self.cached(move |model| {
            let work = start(*model)?;
            let work = Box::pin(async { Arc::new(work.await) as Outcome });
            Some(SendWrapper::new(RefCell::new(Job { work, reached: 0, outcome: None })))
        })?;
        let mut job = job.borrow_mut();
        Some(
            job.advance()
                .map_or(Progress::Running(job.reached), |outcome| Progress::Done(Shared::cast(outcome))),
        )
    }
}

impl Job {
    fn advance(&mut self) -> Option<Outcome> {
        if self.outcome.is_none() && has_time() {
            match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(outcome) => self.outcome = Some(outcome),
                Poll::Pending => self.reached = REACHED.get(),
            }
        }
        if self.outcome.is_none() {
            ARE_UNFINISHED.set(true);
            TURN.with(ArcTrigger::track);
        }
        self.outcome.clone()
    }
}

impl<T> Progress<T> {
    pub fn done(self) -> Option<Shared<T>> {
        if let Self::Done(outcome) = self { Some(outcome) } else { None }
    }
}

/// Gives way to the page's requests if the slice is used up.
pub async fn pause() {
    pause_at(0).await;
}

/// The same, saying how far the job has got.
pub async fn pause_at(reached: usize) {
    REACHED.set(reached);
    std::future::poll_fn(|_| if has_time() { Poll::Ready(()) } else { Poll::Pending }).await;
}

pub fn begin_turn(has_slice: bool) {
    DEADLINE.set(if has_slice { js_sys::Date::now() + SLICE_MILLISECONDS } else { 0.0 });
    ARE_UNFINISHED.set(false);
    TURN.with(ArcTrigger::notify);
}

/// Whether an answer of this turn waits for a job.
pub fn are_unfinished() -> bool {
    ARE_UNFINISHED.get()
}

fn has_time() -> bool {
    js_sys::Date::now() < DEADLINE.get()
}
