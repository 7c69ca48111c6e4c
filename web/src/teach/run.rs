//! The Run tab: the lowered code on real inputs, instruction by instruction, and the plot.

use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::teach::course::settings;
use spillscope_core::teach::drawings::{Point, plot};
use spillscope_core::teach::run::{Contents, Run};
use spillscope_core::teach::{Algorithm, Options, Parameter, ValueClass, ValueKind};
use spillscope_core::view::{counted, join};

use super::drawing;
use super::lab::Lab;
use super::stepper::stepper;
use crate::background::{self, Pace};
use crate::widgets::{badge, boxed, fresh, live, paragraph, text};

pub fn view(lab: &'static Lab) -> AnyView {
    let run =
        move |limit: usize| {
            if let Some(error) = lab.error.get() {
                return Some(Err(error));
            }
            let (current, reference) = (lab.current.get()?, lab.reference.get()?);
            Some(reference.and_then(|reference| {
                current.allocation.run(&current.listing, 0, &reference.arguments, limit)
            }))
        };
    let whole = Memo::new(move |_| run(usize::MAX));
    let part = Memo::new(move |_| lab.page.settings.executed.get().map_or_else(|| whole.get(), run)?.ok());
    let range = Memo::new(move |_| {
        let all = whole.get().and_then(Result::ok).map_or(0, |run| run.instructions);
        (lab.page.settings.executed.get().unwrap_or(all).min(all), 0, all)
    });
    let go = Callback::new(move |count: usize| {
        lab.page.settings.executed.set(count);
        match part.get_untracked() {
            Some(run) if run.function != lab.function.get_untracked() => lab.select_function(run.function),
            Some(Run { last: Some(last), .. }) => lab.page.reveal(last),
            _ => lab.page.settings.selected.clear(),
        }
    });

    let parameters = Memo::new(move |_| {
        lab.compiled.get().map(|compiled| compiled.program.signatures[0].parameters.clone())
    });
    let inputs = fresh(move || {
        parameters.get().into_iter().flatten().map(|parameter| input(lab, parameter)).collect()
    });
    let result = live(move || match whole.get() {
        Some(Ok(run)) => outcome(lab, &run),
        Some(Err(error)) => vec![paragraph("bad", &error.to_string())],
        None => Vec::new(),
    });
    let so_far = live(move || {
        part.get()
            .map(|run| {
                text(
                    "muted",
                    &format!("{} run, with {}", counted(run.instructions, "instruction"), run.traffic),
                )
            })
            .into_iter()
            .collect()
    });
    let state = boxed(
        "machine-state",
        vec![live(move || part.read().as_ref().map(machine_state).unwrap_or_default())],
    );
    let machine = vec![
        boxed("inputs", vec![inputs]),
        boxed("result", vec![result]),
        boxed("inline", vec![stepper("Instruction", range, go), so_far]),
        state,
    ];
    boxed("concrete-run", vec![boxed("machine", machine), chart(lab)])
}

/// The machine's registers and slots. A dash stands for what holds nothing.
fn machine_state(run: &Run) -> Vec<AnyView> {
    let place = |contents: &Contents, slot: Option<i32>| {
        let words = join(&contents.words, |word| word.map_or("–".to_owned(), |word| word.to_string()));
        let name = text(if slot.is_some() { "muted" } else { "tok-register" }, &contents.name);
        view! { <div data-frame-index=slot>{slot.map(FrameIndex).map(badge)}{name}<b>{words}</b></div> }
            .into_any()
    };
    let slots = run.slots.iter().zip(0..).map(|(slot, index)| place(slot, Some(index)));
    run.registers.iter().map(|register| place(register, None)).chain(slots).collect()
}

fn input(lab: &'static Lab, parameter: Parameter) -> AnyView {
    let (name, key) = (parameter.name.to_string(), format!("{}{}", settings::INPUT, parameter.name));
    let typed = move |event| {
        // An empty setting would bring the default back under the user's hands.
        let text = event_target_value(&event);
        lab.change(&key, if text.is_empty() { " " } else { &text });
        lab.page.settings.executed.clear();
    };
    let class = if parameter.kind == ValueKind::Array { "array" } else { "" };
    let value = Memo::new(move |_| {
        settings::input(&lab.page.settings.teaching.get(), &parameter).trim_start().to_owned()
    });
    view! {
        <label class=class>
            {name.clone()}
            <input type="text" name=name spellcheck="false" prop:value=value on:input=typed />
        </label>
    }
    .into_any()
}

fn outcome(lab: &Lab, run: &Run) -> Vec<AnyView> {
    let (Some(outcome), Some(Ok(reference)), Some(compiled)) =
        (&run.outcome, lab.reference.get(), lab.compiled.get())
    else {
        return Vec::new();
    };
    let verdict = match *outcome == reference.outcome {
        true => text("good", "✓ as the source does"),
        false => text(
            "bad",
            &format!("✗ but the source {}", compiled.describe(&reference.arguments, &reference.outcome)),
        ),
    };
    vec![
        text("sentence", &format!("The machine {} ", compiled.describe(&reference.arguments, outcome))),
        verdict,
    ]
}

fn chart(lab: &'static Lab) -> AnyView {
    let class = lab.varied;
    // Leaving out what the plot itself varies keeps it from being worked out again as that moves.
    let fixed = Memo::new(move |_| {
        let mut options = Options { algorithm: Algorithm::LinearScan, ..lab.options.get() };
        options.set_count(class.get(), 0);
        options.vector_registers =
            options.vector_registers.map(|count| count.min(lab.available(ValueClass::Vector)));
        options
    });
    let points = RwSignal::new(Vec::<Point>::new());
    Effect::new(move || {
        let (Some(compiled), Some(Ok(reference))) =
            (lab.compiled.get().filter(|_| lab.is_fresh.get()), lab.reference.get())
        else {
            return points.set(Vec::new());
        };
        let (class, options) = (class.get(), fixed.get());
        background::spawn(async move {
            let (mut found, mut pace) = (Vec::new(), Pace::default());
            for count in compiled.counts_of_interest(class) {
                pace.give_way().await;
                let traffic = compiled.0.compare(&options, class, count, &reference.profile);
                found.extend(traffic.map(|traffic| (count, traffic)));
            }
            points.set(found);
        });
    });
    drawing("Plot", move || match &points.read()[..] {
        [] => None,
        points => Some(plot(points, lab.options.read().count(class.get()), lab.noun(class.get()))),
    })
}
