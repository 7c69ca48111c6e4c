//! The verdict in the top bar, and the tab that gives its grounds.

use leptos::prelude::*;
use spillscope_core::engine::proof::Verdict;
use spillscope_worker::questions::verdict::{Finding, Site};

use super::{Proof, run};
use crate::Panel;
use crate::widgets::{boxed, button, code, paragraph, pieces, text};

const PROMISE: &str = "On every path, each instruction that the lowering left alone reads the same values as \
    before, all spill code stays inside the frame and can be encoded, and the caller gets its registers back.";

pub fn status(proof: Proof) -> AnyView {
    let page = proof.page;
    // A student would take the verdict on a hidden solution for one on their own answer.
    if page.settings.hides_solution.get() && page.settings.is_program.get() {
        return ().into_any();
    }
    if page.is_stale.get() {
        return text("verdict warn", "Out of date: the input has an error");
    }
    let Some(checking) = proof.checking.get() else { return ().into_any() };
    // While the worker is at a change, the last verdict is about something else.
    let is_behind = page.engine.busy.read().is_some();
    let is_violated = checking.judgement.as_ref().is_some_and(|it| it.verdict == Verdict::Violated);
    if let Some((pass, covered)) = checking.violated_pass.clone()
        && !is_violated
        && !proof.is_edited()
        && !is_behind
    {
        let go = button(&format!("✗ Violated in {covered}"), "verdict bad", move || {
            page.select_pass(pass, None)
        });
        return view! { <div role="status">{go}</div> }.into_any();
    }
    if !checking.has_verdict {
        return ().into_any();
    }
    if proof.unreadable().is_some() {
        return text("verdict warn", "Your edit cannot be read");
    }
    let judgement = if !is_behind && (is_violated || !checking.are_passes_pending) {
        checking.judgement.as_ref()
    } else {
        None
    };
    // One pass that is proved says nothing of the others.
    let coverage = match judgement {
        Some(judgement) if judgement.verdict == Verdict::Proved => checking.coverage.as_ref(),
        _ => None,
    };
    let class = match judgement.map(|judgement| judgement.verdict) {
        None => "verdict muted",
        Some(Verdict::Proved) if page.outline.is(|outline| outline.failure.is_some()) => "verdict muted",
        Some(Verdict::Proved) if coverage.is_some_and(|it| it.verdict != Verdict::Proved) => "verdict warn",
        Some(Verdict::Proved) => "verdict good",
        Some(Verdict::Violated) => "verdict bad",
        Some(Verdict::Unknown) => "verdict warn",
    };
    let first = judgement.iter().flat_map(|it| &it.findings).find_map(|finding| finding.instruction.clone());
    let headline = judgement.map_or("Checking…", |judgement| &judgement.headline);
    let label = match coverage {
        Some(coverage) => format!("{headline} · {}", coverage.summary),
        None => headline.to_owned(),
    };
    let hint = coverage.map(|coverage| coverage.sentences.join("\n"));
    let open = button(&label, class, move || {
        page.settings.panel.set(Panel::Proof);
        first.iter().for_each(|site| proof.go_to(site));
    });
    view! { <div role="status" title=hint aria-busy=judgement.is_none().to_string()>{open}</div> }.into_any()
}

pub fn tab(proof: Proof) -> AnyView {
    if let Some(error) = proof.unreadable() {
        return paragraph("empty", &format!("Your edit of the After pane cannot be read: {error}"));
    }
    let checking = proof.checking.get();
    let Some(judgement) = checking.as_ref().and_then(|checking| checking.judgement.as_ref()) else {
        return paragraph("empty", "Checking…");
    };
    let mut parts: Vec<AnyView> =
        judgement.findings.iter().enumerate().map(|(index, it)| card(proof, index, it)).collect();
    if judgement.verdict == Verdict::Proved {
        parts.push(paragraph("sentence good", &judgement.headline));
        parts.push(paragraph("", PROMISE));
        parts.push(paragraph(
            "muted",
            "Watch the values move under Execution, or press “Edit this pane” above the lowered code and break something.",
        ));
    } else if judgement.verdict == Verdict::Unknown {
        parts.insert(
            0,
            paragraph("sentence warn", "The checker found no fault, but could not prove that there is none."),
        );
        parts.extend(
            judgement
                .reason
                .iter()
                .filter(|_| judgement.findings.is_empty())
                .map(|reason| paragraph("", reason)),
        );
    }
    if let Some(coverage) = checking.as_ref().and_then(|checking| checking.coverage.as_ref()) {
        let sentences = coverage.sentences.iter().map(|sentence| paragraph("", sentence)).collect();
        // Right below the headline of a proof, and after the findings of any other verdict.
        let position = if judgement.verdict == Verdict::Proved { 1 } else { parts.len() };
        parts.insert(position, boxed("coverage", sentences));
    }
    boxed("proof", parts)
}

fn card(proof: Proof, index: usize, finding: &Finding) -> AnyView {
    let mut facts = Vec::new();
    let mut fact = |name, value: Option<AnyView>| {
        facts.extend(value.into_iter().flat_map(|value| [text("muted", name), value]))
    };
    fact("At", finding.instruction.as_ref().map(|site| link(proof, site)));
    fact("Expected", finding.expected.as_ref().map(|value| text("mono", value)));
    fact("Defined by", finding.defined_by.as_ref().map(|site| link(proof, site)));
    fact("Found", finding.found.as_ref().map(|value| text("mono", value)));
    fact("Destroyed by", finding.destroyed_by.as_ref().map(|site| link(proof, site)));
    let message = finding.message.clone();
    let replay = finding
        .has_path
        .then(|| button("Replay the path", "outlined", move || run::replay(proof, index, message.clone())));
    let title = boxed("title", [paragraph("sentence", &finding.message)].into_iter().chain(replay).collect());
    boxed(if finding.is_violation { "finding" } else { "finding doubt" }, vec![title, boxed("facts", facts)])
}

/// An instruction that goes to its row when clicked.
pub fn link(proof: Proof, site: &Site) -> AnyView {
    let (text, site) = (code(pieces(site.code.clone())), site.clone());
    view! { <button class="site mono" on:click=move |_| proof.go_to(&site)>{text}</button> }.into_any()
}
