//! The verdict in the top bar, and the tab that gives its grounds.

use leptos::prelude::*;
use spillscope_core::engine::proof::{Finding, FindingSite, Report, Verdict};
use spillscope_core::view::counted;
use spillscope_core::view::text::{Detail, runs};

use super::{Proof, passes, run};
use crate::Panel;
use crate::widgets::{boxed, button, code, paragraph, pieces, text};

const PROMISE: &str = "On every path, each instruction that the lowering left alone reads the same values as \
    before, all spill code stays inside the frame and can be encoded, and the caller gets its registers back.";

/// One function by itself has a verdict only if something is wrong with it.
pub fn has_verdict(proof: Proof) -> bool {
    let is_violated = || proof.report.get().is_some_and(|report| report.verdict == Verdict::Violated);
    proof.subject.get().is_some_and(|shown| !shown.is_lone() || is_violated())
}

fn headline(proof: Proof, report: &Report) -> String {
    let at = passes::covered(proof.page).map(|covered| format!(" in {covered}")).unwrap_or_default();
    match (report.verdict, report.reloads) {
        (Verdict::Proved, 0) => format!("✓ Proved{at}"),
        (Verdict::Proved, reloads) => format!("✓ {} proved{at}", counted(reloads, "reload")),
        (Verdict::Violated, _) => format!("✗ Violated{at}: {}", counted(report.findings.len(), "finding")),
        (Verdict::Unknown, _) => format!("? Unknown{at}"),
    }
}

pub fn status(proof: Proof) -> AnyView {
    let page = proof.page;
    if page.is_stale.get() {
        return text("verdict warn", "Out of date: the input has an error");
    }
    let is_edited = page.edit.read().is_some();
    let is_violated = proof.report.get().is_some_and(|report| report.verdict == Verdict::Violated);
    if let Some((pass, covered)) = passes::first_violated(page).filter(|_| !is_violated && !is_edited) {
        let go = button(&format!("✗ Violated in {covered}"), "verdict bad", move || {
            page.select_pass(pass, None)
        });
        return view! { <div role="status">{go}</div> }.into_any();
    }
    if !has_verdict(proof) {
        return ().into_any();
    }
    if proof.unreadable.read().is_some() {
        return text("verdict warn", "Your edit cannot be read");
    }
    // Another pass may yet turn out wrong.
    let report = proof.report.get().filter(|_| is_violated || !passes::are_pending(page));
    let has_failed = page.document.read().as_ref().is_some_and(|document| document.failure.is_some());
    let class = match report.as_ref().map(|report| report.verdict) {
        None => "verdict muted",
        Some(Verdict::Proved) if has_failed => "verdict muted",
        Some(Verdict::Proved) => "verdict good",
        Some(Verdict::Violated) => "verdict bad",
        Some(Verdict::Unknown) => "verdict warn",
    };
    let is_busy = report.is_none().to_string();
    let label = report.as_ref().map_or("Checking…".to_owned(), |report| headline(proof, report));
    let open = move || {
        proof.page.settings.panel.set(Panel::Proof);
        let first = report.iter().flat_map(|report| &report.findings).find_map(|it| it.instruction.as_ref());
        first.into_iter().for_each(|site| proof.go_to(site));
    };
    view! { <div role="status" aria-busy=is_busy>{button(&label, class, open)}</div> }.into_any()
}

pub fn tab(proof: Proof) -> AnyView {
    if let Some(error) = proof.unreadable.get() {
        return paragraph("empty", &format!("Your edit of the After pane cannot be read: {error}"));
    }
    let Some(report) = proof.report.get() else { return paragraph("empty", "Checking…") };
    let mut parts: Vec<AnyView> = report.findings.iter().map(|finding| card(proof, finding)).collect();
    if report.verdict == Verdict::Proved {
        parts.push(paragraph("sentence good", &headline(proof, &report)));
        parts.push(paragraph("", PROMISE));
        parts.push(paragraph(
            "muted",
            "Watch the values move under Execution, or press “Edit this pane” above the lowered code and break something.",
        ));
    } else if report.verdict == Verdict::Unknown {
        parts.insert(
            0,
            paragraph("sentence warn", "The checker found no fault, but could not prove that there is none."),
        );
        parts.extend(
            report.reason.iter().filter(|_| report.findings.is_empty()).map(|reason| paragraph("", reason)),
        );
    }
    boxed("proof", parts)
}

fn card(proof: Proof, finding: &Finding) -> AnyView {
    let mut facts = Vec::new();
    let mut fact = |name, value: Option<AnyView>| {
        facts.extend(value.into_iter().flat_map(|value| [text("muted", name), value]))
    };
    fact("At", finding.instruction.as_ref().map(|site| link(proof, site)));
    fact("Expected", finding.expected.as_ref().map(|value| text("mono", value)));
    fact("Defined by", finding.defined_by.as_ref().map(|site| link(proof, site)));
    fact("Found", finding.found.as_ref().map(|value| text("mono", value)));
    fact("Destroyed by", finding.destroyed_by.as_ref().map(|site| link(proof, site)));
    let replayed = finding.clone();
    let replay = (!finding.path.is_empty())
        .then(|| button("Replay the path", "outlined", move || run::replay(proof, &replayed)));
    let title = boxed("title", [paragraph("sentence", &finding.message)].into_iter().chain(replay).collect());
    boxed(
        if finding.is_violation() { "finding" } else { "finding doubt" },
        vec![title, boxed("facts", facts)],
    )
}

/// An instruction that goes to its row when clicked.
pub fn link(proof: Proof, site: &FindingSite) -> AnyView {
    let (text, site) = (code(pieces(runs(&site.text, Detail::Compact))), site.clone());
    view! { <button class="site mono" on:click=move |_| proof.go_to(&site)>{text}</button> }.into_any()
}
