//! Threads for the core, and a bar on the terminal once work has taken a while.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;
use spillscope_core::engine::Workers;

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Parallel {
    bar: ProgressBar,
}

impl Workers for Parallel {
    fn batch(&self) -> usize {
        16 * rayon::current_num_threads()
    }

    fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        self.bar.set_length(self.bar.length().unwrap_or(0).max(self.bar.position() + count as u64));
        let counted = |index| {
            let result = work(index);
            self.bar.inc(1);
            result
        };
        // Functions differ too much in size to be handed out in runs.
        (0..count).into_par_iter().with_max_len(1).map(counted).collect()
    }
}

/// `functions` is how many there are to do, if that is known.
pub fn in_parallel<T>(doing: &str, functions: usize, work: impl FnOnce(&Parallel) -> T) -> T {
    showing("{msg} {bar:30} {pos}/{len} functions, {elapsed}", doing, |bar| {
        bar.set_length(functions as u64);
        work(&Parallel { bar: bar.clone() })
    })
}

pub fn waiting<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    showing("{spinner} {msg}, {elapsed}", doing, |_| work())
}

fn showing<T>(template: &str, doing: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    let bar = ProgressBar::hidden().with_style(style).with_message(doing.to_owned());
    let (running, ended) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        });
        let _running = running;
        work(bar)
    });
    bar.finish_and_clear();
    result
}
