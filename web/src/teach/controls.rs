//! The bar above the program: allocator, registers and switches, and what they cost.

use leptos::prelude::*;
use spillscope_core::teach::course::settings;
use spillscope_core::teach::{self, Algorithm, Options, ValueClass};

use super::lab::Lab;
use super::stepper::slider;
use crate::widgets::{boxed, fresh, live, select, text, toggle};

type Switch = (&'static str, &'static str, &'static str, fn(&Options) -> bool);

const SWITCHES: [Switch; 3] = [
    (settings::CALLEE_SAVED, "Callee-saved", "Half of the registers survive a call", |options| {
        options.callee_saved
    }),
    (settings::REMATERIALIZE, "Rematerialise", "Make a constant again in place of reloading it", |options| {
        options.rematerialize
    }),
    (settings::SHARE_SLOTS, "Share slots", "Values that are never live together use one slot", |options| {
        options.share_slots
    }),
];

pub fn view(lab: &'static Lab) -> AnyView {
    let algorithm = move |algorithm: Algorithm| {
        toggle(
            algorithm.title(),
            "",
            move || lab.options.read().algorithm == algorithm,
            move || {
                lab.change(settings::ALGORITHM, algorithm.name());
                lab.start_over();
            },
        )
    };
    let titles = Memo::new(move |_| ValueClass::ALL.map(|class| lab.noun(class)));
    let sliders = move || {
        let present = ValueClass::ALL.into_iter().filter(|&class| !titles.get()[class as usize].is_empty());
        present.map(|class| untrack(|| registers(lab, class))).collect()
    };
    let mut parts = vec![boxed("segmented", Algorithm::ALL.map(algorithm).into()), fresh(sliders)];
    parts.extend(SWITCHES.map(|entry| switch(lab, entry)));

    boxed("allocation-controls", parts)
}

/// For the top bar: the target, the function, and the cost of the allocation.
pub fn subject(lab: &'static Lab) -> AnyView {
    let cost = move || {
        lab.current
            .get()
            .iter()
            .filter(|_| !lab.page.is_stale.get())
            .map(|current| text("traffic", &lab.traffic(&current.allocation)))
            .collect()
    };
    boxed("allocation-subject", vec![live(move || choices(lab)), live(cost)])
}

fn registers(lab: &'static Lab, class: ValueClass) -> AnyView {
    let range = Memo::new(move |_| {
        (lab.options.read().count(class).min(lab.available(class)), 1, lab.available(class))
    });
    let set = Callback::new(move |count| lab.set_registers(class, count));
    let count = live(move || vec![text("count", &range.get().0.to_string())]);
    boxed("registers", vec![text("", lab.noun(class)), slider(lab.noun(class), range, set), count])
}

fn switch(lab: &'static Lab, (key, label, hint, is_on): Switch) -> AnyView {
    let changed = move |event| {
        lab.change(key, if event_target_checked(&event) { "on" } else { "" });
        // Slots are shared after every victim is chosen, so the student's choices still stand.
        if key == settings::SHARE_SLOTS { lab.page.forget_position() } else { lab.start_over() }
    };
    view! {
        <label title=hint>
            <input type="checkbox" name=key prop:checked=move || is_on(&lab.options.read()) on:change=changed />
            {label}
        </label>
    }
    .into_any()
}

fn choices(lab: &'static Lab) -> Vec<AnyView> {
    let targets =
        teach::targets().map(|target| (target.about().name.to_owned(), target.about().title.to_owned()));
    let mut parts = vec![select("Target", targets.collect(), &lab.target.read(), move |target| {
        lab.page.settings.target.set(target);
        lab.start_over();
    })];
    if let Some(compiled) = lab.compiled.get().filter(|compiled| compiled.program.functions.len() > 1) {
        let defined = compiled.program.signatures.iter().take(compiled.program.functions.len());
        let names = defined
            .enumerate()
            .map(|(index, signature)| (index.to_string(), signature.name.to_string()))
            .collect();
        let choose =
            move |index: String| index.parse().into_iter().for_each(|index| lab.select_function(index));
        parts.push(select("Function", names, &lab.function.get().to_string(), choose));
    }
    parts
}
