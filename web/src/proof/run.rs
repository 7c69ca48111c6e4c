//! The execution, instruction by instruction, with the values in registers, lanes and memory.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_core::engine::BlockId;
use spillscope_core::engine::proof::{Execution, Finding, Holding, HoldingKind};

use super::Proof;
use super::findings::link;
use super::timeline::timeline;
use crate::widgets::{boxed, button, live, paragraph, text};
use crate::{Panel, Tone, dom};

/// How many of the places written last fit in a column of the dock, and of the enlarged dock.
const ROWS: usize = 6;
const TALL_ROWS: usize = 20;
/// How far back the place that a value is read from is looked for, and how many such places are added.
const SEARCHED_ROWS: usize = 1024;
const MOST_SOURCES: usize = 4;
const COLUMNS: [(HoldingKind, &str); 3] =
    [(HoldingKind::Register, "Registers"), (HoldingKind::Lane, "Lanes"), (HoldingKind::Memory, "Memory")];

impl Proof {
    fn with_execution<T>(self, action: impl FnOnce(&mut Execution) -> T) -> Option<T> {
        let mut execution = self.execution.write_value();
        if execution.is_none() {
            *execution = self.checker.read_value().as_ref()?.execution();
        }
        execution.as_mut().map(action)
    }

    fn run_to(self, steps: usize) {
        self.steps.set(steps);
        let site = self.with_execution(|execution| execution.site(steps.checked_sub(1)?)).flatten();
        self.page.mark("run", site.iter().map(|site| self.mark(site, Tone::Current)).collect());
        site.iter().for_each(|site| self.go_to(site));
    }

    fn choose(self, path: &[BlockId]) {
        self.replayed.set(None);
        let length = self.with_execution(|execution| {
            execution.follow(path);
            execution.len()
        });
        self.run_to(length.unwrap_or(0).min(self.steps.get_untracked() + 1));
        // The button that was pressed goes away.
        dom::find(".execution [data-action=forward]").iter().for_each(|forward| dom::focus(forward));
    }
}

/// Opens the Execution tab at a finding, with the path to it behind.
pub fn replay(proof: Proof, finding: &Finding) {
    let steps = proof.with_execution(|execution| {
        execution.follow(&finding.path);
        let at_fault =
            finding.instruction.as_ref().and_then(|site| execution.count_through(site, finding.path.len()));
        at_fault.unwrap_or(execution.len())
    });
    proof.replayed.set(steps.map(|steps| (steps, finding.message.clone())));
    proof.page.settings.panel.set(Panel::Execution);
    proof.run_to(steps.unwrap_or(0));
}

pub fn tab(proof: Proof) -> AnyView {
    let Some(report) = proof.report.get() else { return paragraph("empty", "Checking…") };
    if proof.with_execution(|_| ()).is_none() {
        return paragraph("empty", report.reason.as_deref().unwrap_or_default());
    }
    on_cleanup(move || proof.page.mark("run", Vec::new()));
    let position = Signal::derive(move || {
        (proof.steps.get(), proof.with_execution(|execution| execution.len()).unwrap_or(0))
    });
    let header = vec![
        timeline("Execution", position, Arc::new(move |steps| proof.run_to(steps))),
        live(move || current(proof)),
    ];
    let table = move || {
        let (steps, rows) =
            (proof.steps.get(), if proof.page.settings.tall.get() { TALL_ROWS } else { ROWS });
        let holdings =
            |limit| proof.with_execution(|execution| execution.holdings(steps, limit)).unwrap_or_default();
        // Two kinds have room for two columns each.
        let roomy = holdings(2 * rows);
        let has_all_kinds = COLUMNS.iter().all(|&(kind, _)| roomy.iter().any(|holding| holding.kind == kind));
        let recent = if has_all_kinds { holdings(rows) } else { roomy };
        columns(proof, &with_sources(recent, holdings(SEARCHED_ROWS)))
    };
    let fault = move || {
        let replayed = proof.replayed.get().filter(|(step, _)| *step == proof.steps.get());
        replayed.iter().map(|(_, message)| paragraph("bad", message)).collect()
    };
    boxed("execution", vec![boxed("controls", header), live(fault), boxed("holdings", vec![live(table)])])
}

/// The instruction that has just run and, at a branch, the ways on.
fn current(proof: Proof) -> Vec<AnyView> {
    let steps = proof.steps.get();
    let state = proof.with_execution(|execution| {
        (steps.checked_sub(1).and_then(|last| execution.site(last)), execution.branch(steps))
    });
    let (site, branch) = state.unwrap_or_default();
    let mut parts =
        vec![site.map_or_else(|| text("muted", "Nothing has run yet."), |site| link(proof, &site))];
    if let Some((path, ways)) = branch {
        parts.push(text("muted", "Which way?"));
        for way in ways {
            let path = [&path[..], &[way]].concat();
            parts.push(button(&format!("bb.{}", way.0), "outlined", move || proof.choose(&path)));
        }
    }
    parts
}

/// `recent`, after those of `all` that hold what was just written: a reload may read a lane of long ago.
fn with_sources(recent: Vec<Holding>, mut all: Vec<Holding>) -> Vec<Holding> {
    let is_moved =
        |old: &Holding| recent.iter().any(|it| it.replaced.is_some() && it.identity == old.identity);
    all.retain(|old| is_moved(old) && recent.iter().all(|it| it.place != old.place));
    all.into_iter().take(MOST_SOURCES).chain(recent).collect()
}

/// A value has one colour wherever it is, and the places that hold what was just written are lit.
fn columns(proof: Proof, holdings: &[Holding]) -> Vec<AnyView> {
    let moved: Vec<u32> = holdings.iter().filter(|it| it.replaced.is_some()).map(|it| it.identity).collect();
    let row = |holding: &Holding| {
        let Holding { place, value, identity, origin, replaced, .. } = holding.clone();
        let state = match &replaced {
            Some(_) => "written",
            None if moved.contains(&identity) => "same",
            None => "",
        };
        let class = format!("{state}{}", if origin.is_some() { " has-origin" } else { "" });
        let title =
            format!("{place}: {value}{}", replaced.map(|old| format!(", was {old}")).unwrap_or_default());
        let go = move |_| origin.into_iter().for_each(|id| proof.page.reveal(id));
        view! {
            <li class=class style=format!("--hue:{}", identity % 360 * 137 % 360) title=title on:click=go>
                <b>{place}</b>" "{value}
            </li>
        }
    };
    let column = |(kind, title): (HoldingKind, &'static str)| {
        let rows: Vec<_> = holdings.iter().filter(|holding| holding.kind == kind).map(&row).collect();
        (!rows.is_empty()).then(|| view! { <div><h2>{title}</h2><ul>{rows}</ul></div> }.into_any())
    };
    COLUMNS.into_iter().filter_map(column).collect()
}
