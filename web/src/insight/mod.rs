//! The pass timeline and the reports.

mod costs;
mod flow;
mod gutter;
mod headline;
mod links;
mod module;
mod oddities;
mod pressure;
mod table;
mod timeline;

use leptos::prelude::*;
use spillscope_core::engine::InstructionId;
use spillscope_core::engine::report::{Report, Site, Summary};

use self::links::Destination;
use crate::{Page, Panel, Shared};

/// The report on the function in the panes. It is worked out when something first reads it.
#[derive(Clone, Copy)]
struct Insight {
    page: Page,
    report: Memo<Option<Shared<Report>>>,
}

pub fn install(page: Page) {
    let report = Memo::new(move |_| Some(Shared::new(page.shown.get()?.report())));
    let insight = Insight { page, report };
    timeline::install(insight);
    headline::install(insight);
    costs::install(insight);
    pressure::install(insight);
    flow::install(insight);
    oddities::install(insight);
    module::install(insight);
    gutter::install(insight);
}

impl Insight {
    /// Lessons have pictures of their own.
    fn is_offered(self) -> bool {
        !self.page.settings.is_program.get() && self.page.shown.read().is_some()
    }

    fn add_panel(self, panel: Panel, draw: impl Fn(&Report) -> AnyView + 'static) {
        let draw = move || self.report.get().map_or_else(|| ().into_any(), |report| draw(&report));
        self.page.add_panel(panel, move || self.is_offered(), draw);
    }

    fn instruction(self, position: usize) -> Option<InstructionId> {
        self.report.get_untracked()?.instructions.get(position).copied()
    }
}

/// What to say of a function whose counts are unknown, or in which no slot was found.
fn without_slots(summary: &Summary) -> String {
    match (summary.slots.value(), &summary.unknown_because) {
        (Some(0), _) if summary.is_excerpt => "These lines have no spills.".to_owned(),
        (Some(0), _) => "This function has no spills.".to_owned(),
        (_, cause) => format!("Its spills are unknown. {}", cause.as_deref().unwrap_or_default()),
    }
}

/// `bb.4`, or `bb.4 (kernel.hip:12)` where there is line info.
fn describe(report: &Report, site: &Site) -> String {
    let block = &report.blocks[site.block as usize];
    let source = site.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
    format!("bb.{}{source}", block.id.0)
}
