//! Long work, done between frames.

use std::pin::Pin;

use leptos::prelude::untrack;
use leptos::task::spawn_local_scoped_with_cancellation;
use spillscope_core::engine::proof::{Checker, Report};

use crate::dom;

/// How long work goes on before the page gets a turn.
const SLICE_MILLISECONDS: f64 = 8.0;
/// The instructions that are checked between two looks at the clock.
const CHECKED_AT_ONCE: usize = 500;

/// Starts `work`, and drops it when the effect, memo or view that calls this runs again or goes away.
pub fn spawn(work: impl Future<Output = ()> + 'static) {
    fn erased(work: Pin<Box<dyn Future<Output = ()>>>) {
        untrack(|| spawn_local_scoped_with_cancellation(work));
    }
    erased(Box::pin(work));
}

/// The time at which a loop next gives way to the page.
#[derive(Default)]
pub struct Pace(f64);

impl Pace {
    /// Lets the page have a turn: the first time, and then whenever a slice is used up.
    pub async fn give_way(&mut self) {
        if js_sys::Date::now() >= self.0 {
            dom::sleep(0).await;
            self.0 = js_sys::Date::now() + SLICE_MILLISECONDS;
        }
    }
}

pub async fn verdict(checker: &mut Checker) -> Report {
    let mut pace = Pace::default();
    loop {
        pace.give_way().await;
        if let Some(report) = checker.advance(CHECKED_AT_ONCE) {
            return report.clone();
        }
    }
}
