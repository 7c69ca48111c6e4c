//! The verdict, its findings, the two steppers, and editing the After pane.

mod checking;
mod edit;
mod findings;
mod lowering;
mod passes;
mod run;
mod timeline;

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_core::engine::Shown;
use spillscope_core::engine::proof::{Checker, Execution, FindingSite, Report};

use crate::extend::Place;
use crate::{Mark, Page, Panel, Shared, Tone};

/// What the parts share.
#[derive(Clone, Copy)]
struct Proof {
    page: Page,
    /// What is being checked, if the panes show something that can be.
    subject: Memo<Option<Shared<Shown>>>,
    /// `None` until the checker is done with the subject.
    report: RwSignal<Option<Shared<Report>>>,
    checker: StoredValue<Option<Checker>, LocalStorage>,
    /// Made when the Execution tab first needs it.
    execution: StoredValue<Option<Execution>, LocalStorage>,
    /// How many steps of the execution have run.
    steps: RwSignal<usize>,
    /// The step at which a replayed finding shows, and its message.
    replayed: RwSignal<Option<(usize, String)>>,
    /// Why the edit, as it now stands, cannot be read.
    unreadable: Memo<Option<Error>>,
}

pub fn install(page: Page) {
    let subject = Memo::new(move |_| {
        // Two strategies side by side are no lowering.
        let is_lowering = page.comparison.get().read().is_none();
        page.shown
            .get()
            .filter(|shown| is_lowering && !page.is_stale.get() && passes::is_checked(page, shown))
    });
    let proof = Proof {
        page,
        subject,
        report: RwSignal::new(None),
        checker: StoredValue::new_local(None),
        execution: StoredValue::new_local(None),
        steps: RwSignal::new(0),
        replayed: RwSignal::new(None),
        unreadable: Memo::new(move |_| page.edit.get()?.unreadable),
    };
    checking::install(proof);
    passes::install(page);
    edit::install(proof);
    page.add(Place::Status, move || findings::status(proof));
    lowering::install(page);
    page.add_panel(Panel::Proof, move || findings::has_verdict(proof), move || findings::tab(proof));
    page.add_panel(
        Panel::Execution,
        move || subject.read().as_ref().is_some_and(|it| it.settings().is_checked),
        move || run::tab(proof),
    );
}

impl Proof {
    fn mark(self, site: &FindingSite, tone: Tone) -> Mark {
        let side = site.side;
        Mark { side, instruction: site.id, tone }
    }

    fn go_to(self, site: &FindingSite) {
        self.page.settings.step.clear();
        self.page.reveal(site.id);
    }
}
