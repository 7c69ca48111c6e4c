//! The execution, instruction by instruction, with the values in registers, lanes and memory.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_core::engine::BlockId;
use spillscope_worker::questions::execution::{AskExecution, AskReplay, Executed, Place};

use super::findings::link;
use super::timeline::timeline;
use super::{Proof, Run, mark};
use crate::widgets::{boxed, button, live, paragraph, text};
use crate::{Panel, Tone, dom};

/// Opens the Execution tab at the finding with this index, with the path to it behind.
pub fn replay(proof: Proof, finding: usize, message: String) {
    proof.page.ask(AskReplay(finding), move |position| {
        proof.run.get_untracked().set(Run { replayed: Some((position.steps, message)), position });
        proof.page.settings.panel.set(Panel::Execution);
    });
}

fn choose(proof: Proof, path: Vec<BlockId>) {
    proof.run.get_untracked().update(|run| {
        *run = Run { position: AskExecution { path, steps: run.position.steps + 1 }, replayed: None }
    });
    // The button that was pressed goes away.
    dom::find(".execution [data-action=forward]").iter().for_each(|forward| dom::focus(forward));
}

pub fn tab(proof: Proof) -> AnyView {
    let (page, run) = (proof.page, move || proof.run.get().get());
    let executed = page.watch(move || Some(run().position));
    let site = Memo::new(move |_| executed.get()?.site.clone());
    Effect::new(move || {
        let site = site.get();
        page.mark("run", site.iter().map(|site| mark(site, Tone::Current)).collect());
        site.iter().for_each(|site| proof.go_to(site));
    });
    on_cleanup(move || page.mark("run", Vec::new()));

    let position = Signal::derive(move || {
        let length = executed.get().map_or(0, |executed| executed.length);
        (run().position.steps.min(length), length)
    });
    let is_ready = Memo::new(move |_| executed.get().is_some());
    live(move || {
        if !is_ready.get() {
            let reason = proof
                .checking
                .get()
                .and_then(|it| Some(it.judgement.as_ref()?.reason.clone().unwrap_or_default()));
            return vec![paragraph("empty", reason.as_deref().unwrap_or("Checking…"))];
        }
        let go = move |steps| proof.run.get_untracked().update(|run| run.position.steps = steps);
        let part = move |draw: fn(Proof, &Executed) -> Vec<AnyView>| {
            live(move || executed.get().map(|executed| draw(proof, &executed)).unwrap_or_default())
        };
        let fault = move || {
            let Run { position, replayed } = run();
            replayed
                .iter()
                .filter(|(step, _)| *step == position.steps)
                .map(|(_, message)| paragraph("bad", message))
                .collect()
        };
        let header = boxed("controls", vec![timeline("Execution", position, Arc::new(go)), part(current)]);
        vec![boxed("execution", vec![header, live(fault), boxed("holdings", vec![part(columns)])])]
    })
}

/// The instruction that has just run and, at a branch, the ways on.
fn current(proof: Proof, executed: &Executed) -> Vec<AnyView> {
    let site = executed.site.as_ref();
    let mut parts =
        vec![site.map_or_else(|| text("muted", "Nothing has run yet."), |site| link(proof, site))];
    if let Some((path, ways)) = &executed.branch {
        parts.push(text("muted", "Which way?"));
        for &way in ways {
            let path = [&path[..], &[way]].concat();
            parts.push(button(&format!("bb.{}", way.0), "outlined", move || choose(proof, path.clone())));
        }
    }
    parts
}

/// A value has one colour wherever it is, and the places that hold what was just written are lit.
fn columns(proof: Proof, executed: &Executed) -> Vec<AnyView> {
    let row = |Place { name, value, identity, origin, replaced, was_moved }| {
        let state = match &replaced {
            Some(_) => "written",
            None if was_moved => "same",
            None => "",
        };
        let class = format!("{state}{}", if origin.is_some() { " has-origin" } else { "" });
        let title =
            format!("{name}: {value}{}", replaced.map(|old| format!(", was {old}")).unwrap_or_default());
        let go = move |_| origin.into_iter().for_each(|id| proof.page.reveal(id));
        view! {
            <li class=class style=format!("--hue:{}", identity % 360 * 137 % 360) title=title on:click=go>
                <b>{name}</b>" "{value}
            </li>
        }
    };
    let column = |(title, places): (String, Vec<Place>)| {
        view! { <div><h2>{title}</h2><ul>{places.into_iter().map(row).collect_view()}</ul></div> }.into_any()
    };
    executed.columns.iter().cloned().map(column).collect()
}
