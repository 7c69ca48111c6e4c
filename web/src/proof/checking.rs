//! Runs the checker after the page has been drawn, in slices shorter than a frame.

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::check::{Checker, Report};
use spillscope_core::import::Shown;

use super::Proof;
use crate::{Shared, Tone, dom};

const SLICE_MILLISECONDS: f64 = 9.0;
/// The instructions between two looks at the clock.
const BUDGET: usize = 500;

pub fn install(proof: Proof) {
    Effect::new(move || {
        let subject = proof.subject.get();
        proof.report.set(None);
        proof.checker.set_value(None);
        proof.execution.set_value(None);
        proof.replayed.set(None);
        proof.steps.set(0);
        proof.page.mark("proof", Vec::new());
        if let Some(shown) = subject {
            spawn_local(check(proof, shown));
        }
    });
}

/// Whether the panes hold one function, not a lowering of one.
pub fn is_alone(shown: &Shown) -> bool {
    shown.is_lone() || shown.problem.is_some()
}

async fn check(proof: Proof, shown: Shared<Shown>) {
    let is_current = || proof.subject.try_get_untracked().flatten().as_ref() == Some(&shown);
    // While a slider moves, the panes change with every frame and there is nothing to check yet.
    dom::painted().await;
    dom::painted().await;
    if !is_current() {
        return;
    }
    let after = shown.trace.after.clone();
    let mut checker = match is_alone(&shown) {
        true => Checker::alone(after, shown.config.clone()),
        false => Checker::new(shown.trace.before.clone(), after, shown.config.clone()),
    };
    while is_current() {
        if let Some(report) = slice(&mut checker) {
            let sites = report.findings.iter().flat_map(|finding| {
                let tone = if finding.is_violation() { Tone::Bad } else { Tone::Warn };
                [
                    finding.instruction.as_ref().map(|site| proof.mark(site, tone)),
                    finding.destroyed_by.as_ref().map(|site| proof.mark(site, Tone::Warn)),
                ]
            });
            proof.page.mark("proof", sites.flatten().collect());
            proof.checker.set_value(Some(checker));
            return proof.report.set(Some(Shared::new(report)));
        }
        dom::sleep(0).await;
    }
}

fn slice(checker: &mut Checker) -> Option<Report> {
    let end = js_sys::Date::now() + SLICE_MILLISECONDS;
    while js_sys::Date::now() < end {
        if let Some(report) = checker.advance(BUDGET) {
            return Some(report.clone());
        }
    }
    None
}
