//! The verdict, its findings, the two steppers, and editing the After pane.

mod edit;
mod findings;
mod lowering;
mod run;
mod timeline;

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_worker::questions::execution::AskExecution;
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::passes::AskOtherFault;
use spillscope_worker::questions::verdict::{AskVerdict, Checking, Site};

use crate::extend::Place;
use crate::{Answer, Mark, Page, Panel, Tone};

/// What the parts share.
#[derive(Clone, Copy)]
struct Proof {
    page: Page,
    checking: Answer<Checking>,
    /// A new one for each function that is checked.
    run: Memo<RwSignal<Run>>,
}

/// How far the user has taken the execution.
#[derive(Clone, Default)]
struct Run {
    position: AskExecution,
    /// The step at which a replayed finding shows, and its message.
    replayed: Option<(usize, String)>,
}

pub fn install(page: Page) {
    let checking = page.watch(|| Some(AskVerdict));
    let run = Memo::new(move |_| {
        let _subject = (page.revision.get(), page.settings.edits.get());
        RwSignal::new(Run::default())
    });
    let proof = Proof { page, checking, run };
    Effect::new(move || {
        page.mark("proof", checking.get().map(|checking| marks(&checking)).unwrap_or_default())
    });
    go_to_faults(proof);
    edit::install(proof);
    page.add(Place::Status, move || findings::status(proof));
    lowering::install(page);
    page.add_panel(Panel::Proof, move || checking.is(|it| it.has_verdict), move || findings::tab(proof));
    page.add_panel(Panel::Execution, move || checking.is(|it| it.is_executable), move || run::tab(proof));
}

fn marks(checking: &Checking) -> Vec<Mark> {
    let mut marks = Vec::new();
    for finding in checking.judgement.iter().flat_map(|judgement| &judgement.findings) {
        let tone = if finding.is_violation { Tone::Bad } else { Tone::Warn };
        marks.extend(finding.instruction.as_ref().map(|site| mark(site, tone)));
        marks.extend(finding.destroyed_by.as_ref().map(|site| mark(site, Tone::Warn)));
    }
    marks
}

fn mark(site: &Site, tone: Tone) -> Mark {
    Mark { side: site.side, instruction: site.id, tone }
}

/// A log turns to its first violated pass, in whichever function, unless the user has begun to look around.
fn go_to_faults(Proof { page, checking, .. }: Proof) {
    let is_untouched =
        move || untrack(|| page.settings.log_pass.get().is_none() && page.settings.pinned.get().is_none());
    Effect::new(move || {
        let violated = checking.get().and_then(|checking| checking.violated_pass.clone());
        if let Some((pass, _)) = violated
            && page.engine.has_caught_up()
            && is_untouched()
        {
            page.select_pass(pass, None);
        }
    });
    let other = page.watch(|| Some(AskOtherFault));
    Effect::new(move || match other.get() {
        Some(fault) if is_untouched() && untrack(|| page.engine.has_caught_up()) => {
            page.select_function(fault.key.clone());
            page.select_pass(fault.pass, None);
        }
        Some(fault) => page.notify(Tone::Bad, fault.sentence.clone()),
        None => {}
    });
}

impl Proof {
    /// Why the edit, as it now stands, cannot be read.
    fn unreadable(self) -> Option<Error> {
        self.page.outline.get()?.unreadable_edit.clone()
    }

    fn is_edited(self) -> bool {
        self.page.outline.is(|outline| outline.edit.is_some())
    }

    fn go_to(self, site: &Site) {
        self.page.reveal_whole(AskRow::Instruction(site.id));
    }
}
