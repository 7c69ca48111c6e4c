//! The Liveness panel: the sets on the control-flow graph, iteration by iteration.

use leptos::prelude::*;
use spillscope_worker::questions::allocator::AskLiveness;

use super::lab::Lab;
use super::scrolled_picture;
use super::stepper::stepper;
use crate::widgets::{boxed, live, paragraph, toggle};

const EQUATIONS: [&str; 2] = ["in = use ∪ (out − def)", "out = ∪ in of each successor"];

pub fn view(lab: Lab) -> AnyView {
    let (chosen, is_forward) = (lab.page.settings.iteration, lab.page.settings.solves_forward);
    let step = lab.page.watch(|| Some(AskLiveness));
    let range = Memo::new(move |_| {
        let (iteration, last) = step.get().map_or((0, 0), |step| (step.iteration, step.iterations));
        (chosen.get().unwrap_or(iteration).min(last), 0, last)
    });
    let order = |label, hint, forward| {
        toggle(label, hint, move || is_forward.get() == forward, move || is_forward.set(forward))
    };
    let bar = vec![
        stepper("Iteration", range, Callback::new(move |iteration: usize| chosen.set(iteration))),
        boxed(
            "segmented",
            vec![
                order("Backward", "From the last statement to the first, the way liveness flows", false),
                order("Forward", "From the first statement to the last, which takes more iterations", true),
            ],
        ),
    ];
    let sentence = move || match step.get() {
        Some(step) => vec![paragraph("sentence", &step.sentence)],
        None => lab.error().iter().map(|error| paragraph("sentence", &error.to_string())).collect(),
    };
    view! {
        <div class="allocator">
            <div class="narration">
                {boxed("inline", bar)}
                <div class="step-story" aria-live="polite">{live(sentence)}</div>
                {boxed("equations muted", EQUATIONS.map(|equation| paragraph("", equation)).into())}
            </div>
            {scrolled_picture("Liveness on the control-flow graph", move || step.get()?.drawing.clone())}
        </div>
    }
    .into_any()
}
