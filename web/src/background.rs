//! Waiting, for as long as it is of use.

use std::pin::Pin;

use leptos::prelude::untrack;
use leptos::task::spawn_local_scoped_with_cancellation;

/// Starts `work`, and drops it when the effect, memo or view that calls this runs again or goes away.
pub fn spawn(work: impl Future<Output = ()> + 'static) {
    fn erased(work: Pin<Box<dyn Future<Output = ()>>>) {
        untrack(|| spawn_local_scoped_with_cancellation(work));
    }
    erased(Box::pin(work));
}
