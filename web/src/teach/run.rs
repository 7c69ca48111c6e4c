//! The Run tab: the lowered code on real inputs, instruction by instruction, and the plot.

use leptos::prelude::*;
use spillscope_core::engine::FrameIndex;
use spillscope_core::teach::course::settings;
use spillscope_worker::questions::program::Parameter;
use spillscope_worker::questions::run::{AskPlot, AskRun, Machine};

use super::drawing;
use super::lab::Lab;
use super::stepper::stepper;
use crate::widgets::{badge, boxed, fresh, live, paragraph, text};

pub fn view(lab: Lab) -> AnyView {
    let page = lab.page;
    let run = page.watch(|| Some(AskRun));
    let range = Memo::new(move |_| {
        let all = run.get().and_then(|run| Some(Result::as_ref(&run).ok()?.length)).unwrap_or(0);
        (page.settings.executed.get().unwrap_or(all).min(all), 0, all)
    });
    let go = Callback::new(move |count: usize| {
        page.settings.executed.set(count);
        page.engine.withdraw::<AskRun>();
        page.ask(AskRun, move |run| {
            let Ok(machine) = run else { return };
            machine.other_function.into_iter().for_each(|name| page.select_function(name));
            machine.last.map_or_else(|| page.settings.selected.clear(), |last| page.reveal(last));
        });
    });

    let parameters =
        Memo::new(move |_| lab.program.get().map(|program| program.parameters.clone()).unwrap_or_default());
    let inputs = fresh(move || parameters.get().into_iter().map(|parameter| input(lab, parameter)).collect());
    let result = live(move || match run.get().as_deref() {
        Some(Ok(machine)) => outcome(machine),
        Some(Err(error)) => vec![paragraph("bad", error)],
        None => Vec::new(),
    });
    let part = move |draw: fn(&Machine) -> Vec<AnyView>| {
        live(move || run.get().and_then(|run| Some(draw(Result::as_ref(&run).ok()?))).unwrap_or_default())
    };
    let machine = vec![
        boxed("inputs", vec![inputs]),
        boxed("result", vec![result]),
        boxed(
            "inline",
            vec![stepper("Instruction", range, go), part(|machine| vec![text("muted", &machine.so_far)])],
        ),
        boxed("machine-state", vec![part(machine_state)]),
    ];
    boxed("concrete-run", vec![boxed("machine", machine), drawing("Plot", page.watch(|| Some(AskPlot)))])
}

fn machine_state(machine: &Machine) -> Vec<AnyView> {
    let place = |(name, words): &(String, String), slot: Option<i32>| {
        let name = text(if slot.is_some() { "muted" } else { "tok-register" }, name);
        view! { <div data-frame-index=slot>{slot.map(FrameIndex).map(badge)}{name}<b>{words.clone()}</b></div> }
            .into_any()
    };
    let slots = machine.slots.iter().zip(0..).map(|(slot, index)| place(slot, Some(index)));
    machine.registers.iter().map(|register| place(register, None)).chain(slots).collect()
}

fn input(lab: Lab, Parameter { name, is_array, default }: Parameter) -> AnyView {
    let (inputs, key) = (lab.page.settings.inputs, format!("{}{name}", settings::INPUT));
    let read = key.clone();
    let value = Memo::new(move |_| inputs.get().get(&read).unwrap_or(&default).trim_start().to_owned());
    let typed = move |event| {
        // A lesson takes an empty setting for none, which would bring the default back.
        let text = Some(event_target_value(&event)).filter(|text| !text.is_empty());
        inputs.update(|inputs| _ = inputs.insert(key.clone(), text.unwrap_or(" ".to_owned())));
        lab.page.settings.executed.clear();
    };
    view! {
        <label class=if is_array { "array" } else { "" }>
            {name.clone()}
            <input type="text" name=name spellcheck="false" prop:value=value on:input=typed />
        </label>
    }
    .into_any()
}

fn outcome(machine: &Machine) -> Vec<AnyView> {
    let Some((outcome, source)) = &machine.outcome else { return Vec::new() };
    let verdict = match source {
        None => text("good", "✓ as the source does"),
        Some(source) => text("bad", &format!("✗ but the source {source}")),
    };
    vec![text("sentence", &format!("The machine {outcome} ")), verdict]
}
