//! Checks every pass of a log that gets a verdict, so that the one on screen cannot hide another's fault.

use leptos::prelude::*;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::{Origin, PassRun, Scrutiny, Shown};

use crate::names::short;
use crate::{Page, Shared, Tone, background, dom};

pub fn install(page: Page) {
    Effect::new(move || {
        let passes = page.passes.get();
        page.pass_verdicts.set(vec![None; passes.len()]);
        if let Some(function) = page.function.get_untracked().filter(|_| !passes.is_empty()) {
            background::spawn(check(page, function, passes));
        }
    });
}

/// Checks the function on screen and then, unless the user chose that one, the others.
async fn check(page: Page, function: usize, passes: Shared<Vec<PassRun>>) {
    dom::painted().await;
    let is_untouched =
        || untrack(|| page.settings.log_pass.get().is_none() && page.settings.pinned.get().is_none());
    for (index, run) in passes.iter().enumerate() {
        let Some(verdict) = verdict(page, function, run).await else { continue };
        page.pass_verdicts.update(|verdicts| {
            if let Some(known) = verdicts.get_mut(index) {
                *known = Some(verdict);
            }
        });
        if verdict == Verdict::Violated && is_untouched() {
            page.select_pass(index, None);
        }
    }
    let Some(document) = page.document.get_untracked() else { return };
    if untrack(|| page.settings.function.get().is_some() || first_violated(page).is_some()) {
        return;
    }
    for other in (0..document.names.len()).filter(|&other| other != function) {
        dom::sleep(0).await;
        for (index, run) in document.passes(other).iter().enumerate() {
            if verdict(page, other, run).await != Some(Verdict::Violated) {
                continue;
            }
            if is_untouched() {
                page.select_function(other);
                page.select_pass(index, None);
            } else {
                let name = short(&document.names[other]);
                page.notify(Tone::Bad, format!("Another function, {name}, is violated in {}.", run.covers));
            }
            return;
        }
    }
}

async fn verdict(page: Page, function: usize, run: &PassRun) -> Option<Verdict> {
    if run.scrutiny == Scrutiny::None {
        return None;
    }
    dom::sleep(0).await;
    let checker =
        page.document.with_untracked(|document| document.as_ref()?.pass_checker(function, run).ok());
    Some(match checker {
        Some(mut checker) => background::verdict(&mut checker).await.verdict,
        None => Verdict::Unknown,
    })
}

/// Whether what is shown gets a verdict.
pub fn is_checked(page: Page, shown: &Shown) -> bool {
    match shown.origin {
        Origin::Assembly(..) => false,
        Origin::LogPass(_, pass) => {
            page.passes.get().get(pass).is_some_and(|run| run.scrutiny != Scrutiny::None)
        }
        _ => true,
    }
}

/// What the verdict on the panes covers, in a log.
pub fn covered(page: Page) -> Option<String> {
    Some(page.passes.get().get(page.shown.get()?.log_pass()?)?.covers.clone())
}

/// The first pass that is violated, and what it covers.
pub fn first_violated(page: Page) -> Option<(usize, String)> {
    let index = page.pass_verdicts.read().iter().position(|verdict| *verdict == Some(Verdict::Violated))?;
    Some((index, page.passes.get().get(index)?.covers.clone()))
}

pub fn are_pending(page: Page) -> bool {
    let verdicts = page.pass_verdicts.read();
    page.passes
        .get()
        .iter()
        .zip(verdicts.iter())
        .any(|(run, verdict)| run.scrutiny == Scrutiny::Required && verdict.is_none())
}
