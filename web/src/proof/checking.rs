//! Runs the checker after the page has been drawn, in slices shorter than a frame.

use leptos::prelude::*;
use spillscope_core::engine::Shown;

use super::Proof;
use crate::{Shared, Tone, background, dom};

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
            background::spawn(check(proof, shown));
        }
    });
}

async fn check(proof: Proof, shown: Shared<Shown>) {
    // While a slider moves, the panes change with every frame and there is nothing to check yet.
    dom::painted().await;
    dom::painted().await;
    let Some(mut checker) = shown.checker() else { return };
    let report = background::verdict(&mut checker).await;
    let sites = report.findings.iter().flat_map(|finding| {
        let tone = if finding.is_violation() { Tone::Bad } else { Tone::Warn };
        [
            finding.instruction.as_ref().map(|site| proof.mark(site, tone)),
            finding.destroyed_by.as_ref().map(|site| proof.mark(site, Tone::Warn)),
        ]
    });
    proof.page.mark("proof", sites.flatten().collect());
    proof.checker.set_value(Some(checker));
    proof.report.set(Some(Shared::new(report)));
}
