//! The bar above the program: allocator, registers and switches, and what they cost.

use leptos::prelude::*;
use spillscope_core::teach::course::settings;
use spillscope_core::teach::{Algorithm, Options, ValueClass};
use spillscope_worker::questions::program::{AskTraffic, Program};

use super::lab::Lab;
use super::stepper::slider;
use crate::widgets::{boxed, fresh, live, select, text, toggle};

type Switch = (&'static str, &'static str, &'static str, fn(&mut Options) -> &mut bool);

const SWITCHES: [Switch; 3] = [
    (settings::CALLEE_SAVED, "Callee-saved", "Half of the registers survive a call", |options| {
        &mut options.callee_saved
    }),
    (settings::REMATERIALIZE, "Rematerialise", "Make a constant again in place of reloading it", |options| {
        &mut options.rematerialize
    }),
    (settings::SHARE_SLOTS, "Share slots", "Values that are never live together use one slot", |options| {
        &mut options.share_slots
    }),
];

const ONE_PASS: Switch =
    (settings::ONE_PASS, "One pass", "Sweep once, and give spill code registers of its own", |options| {
        &mut options.one_pass
    });

pub fn view(lab: Lab) -> AnyView {
    let algorithm = move |algorithm: Algorithm| {
        toggle(
            algorithm.title(),
            "",
            move || lab.algorithm() == algorithm,
            move || {
                lab.options.update(|options| options.algorithm = algorithm);
                lab.start_over();
            },
        )
    };
    let files =
        Memo::new(move |_| lab.program.get().map(|program| program.registers.clone()).unwrap_or_default());
    let sliders = move || {
        let present = ValueClass::ALL.into_iter().zip(files.get()).filter(|(_, (noun, _))| !noun.is_empty());
        present.map(|(class, (noun, available))| registers(lab, class, &noun, available)).collect()
    };
    let algorithms = Memo::new(move |_| {
        let suitable = lab.program.get().and_then(|program| Some(program.bare.clone()?.0));
        suitable.unwrap_or(Algorithm::ALL.into())
    });
    let offered = Memo::new(move |_| (!lab.is_bare(), lab.algorithm() == Algorithm::LinearScan));
    let switches = move || match offered.get() {
        (false, _) => Vec::new(),
        (true, false) => SWITCHES.map(|entry| switch(lab, entry)).into(),
        (true, true) => SWITCHES.into_iter().chain([ONE_PASS]).map(|entry| switch(lab, entry)).collect(),
    };
    let algorithms = fresh(move || algorithms.get().into_iter().map(algorithm).collect());
    boxed("allocation-controls", vec![boxed("segmented", vec![algorithms]), fresh(sliders), fresh(switches)])
}

/// For the top bar: the target, the function, and the cost of the allocation.
pub fn subject(lab: Lab) -> AnyView {
    let cost = lab.page.draw(|| AskTraffic, |traffic| vec![text("traffic", traffic)]);
    let choices = live(move || lab.program.get().map(|program| choices(lab, &program)).unwrap_or_default());
    boxed("allocation-subject", vec![choices, cost])
}

fn registers(lab: Lab, class: ValueClass, noun: &str, available: usize) -> AnyView {
    let range = Memo::new(move |_| (lab.offered(class), 1, available));
    let set = Callback::new(move |count| lab.set_registers(class, count));
    let count = live(move || vec![text("count", &range.get().0.to_string())]);
    boxed("registers", vec![text("", noun), slider(noun, range, set), count])
}

fn switch(lab: Lab, (key, label, hint, field): Switch) -> AnyView {
    let changed = move |event| {
        lab.options.update(|options| *field(options) = event_target_checked(&event));
        // Slots are shared after every victim is chosen, so the student's choices still stand.
        if key == settings::SHARE_SLOTS { lab.page.forget_position() } else { lab.start_over() }
    };
    view! {
        <label title=hint>
            <input type="checkbox" name=key prop:checked=move || *field(&mut lab.options.get()) on:change=changed />
            {label}
        </label>
    }
    .into_any()
}

fn choices(lab: Lab, program: &Program) -> Vec<AnyView> {
    let mut parts = vec![select("Target", program.targets.clone(), &program.target, move |target| {
        lab.page.settings.target.set(target);
        lab.start_over();
    })];
    if program.functions.len() > 1 {
        let names = program.functions.iter().map(|name| (name.clone(), name.clone())).collect();
        parts.push(select("Function", names, &program.functions[program.function], move |name| {
            lab.page.select_function(name)
        }));
    }
    parts
}
