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
use spillscope_core::engine::proof::{Checker, Execution, Report, Site};

use crate::extend::Place;
use crate::{Choice, Mark, Page, Shared, Tone};

const PROOF_TAB: &str = "Proof";
const EXECUTION_TAB: &str = "Execution";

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
    tall: Choice,
    /// How many steps of the execution have run.
    steps: RwSignal<usize>,
    /// The step at which a replayed finding shows, and its message.
    replayed: RwSignal<Option<(usize, String)>>,
    /// The last edit of the After pane that could be read.
    edit: RwSignal<Option<Shared<Shown>>>,
    /// Why the edit, as it now stands, cannot be read.
    unreadable: RwSignal<Option<Error>>,
}

pub fn install(page: Page) {
    let edit = RwSignal::new(None::<Shared<Shown>>);
    // Another feature's replacement, such as two strategies side by side, is no lowering.
    let is_edit = move |shown: &Shared<Shown>| edit.read().as_ref() == Some(shown);
    let subject = Memo::new(move |_| {
        let shown = page.shown.get().filter(|shown| passes::is_checked(page, shown))?;
        (page.replacement.read().is_none() || is_edit(&shown)).then_some(shown)
    });
    let proof = Proof {
        page,
        subject,
        report: RwSignal::new(None),
        checker: StoredValue::new_local(None),
        execution: StoredValue::new_local(None),
        tall: page.choice("tall"),
        steps: RwSignal::new(0),
        replayed: RwSignal::new(None),
        edit,
        unreadable: RwSignal::new(None),
    };
    checking::install(proof);
    passes::install(page);
    edit::install(proof);
    page.add(Place::Status, move || findings::status(proof));
    lowering::install(page);
    page.add_tab(PROOF_TAB, move || findings::has_verdict(proof), move || findings::tab(proof));
    page.add_tab(
        EXECUTION_TAB,
        move || subject.read().as_ref().is_some_and(|it| it.settings().is_checked),
        move || run::tab(proof),
    );
}

impl Proof {
    fn mark(self, site: &Site, tone: Tone) -> Mark {
        let side = site.side;
        Mark { side, instruction: site.id, tone }
    }

    fn go_to(self, site: &Site) {
        self.page.step.clear();
        self.page.reveal(site.id);
    }
}
