//! The Functions tab, and for two builds the Changes tab.

use leptos::prelude::*;
use spillscope_core::import::Document;
use spillscope_core::report::{Comparison, Summary, Table, counted};

use super::Insight;
use super::html::link;
use super::table::{Lead, downloads};
use crate::Page;
use crate::background::{self, Pace};
use crate::extend::Place;
use crate::names::readable;
use crate::widgets::{boxed, paragraph, text};

/// Something about each function of the document, worked out between frames once it is first asked for.
struct Survey<T: Send + Sync + 'static> {
    /// A new signal for each document.
    rows: Memo<RwSignal<Vec<T>>>,
}

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    let has = move |test: fn(&Document) -> bool| page.document.read().as_ref().is_some_and(test);

    let (summaries, order) =
        (Survey::new(page, Document::summary), RwSignal::new((Table::FUNCTION_COST, true)));
    page.add_tab(
        "Functions",
        move || has(|document| document.names.len() > 1),
        move || {
            summaries.draw(page, |summaries: &[Summary]| {
                let spilling = summaries.iter().filter(|summary| summary.slots > 0).count();
                let caption = format!("{}; {spilling} with spills.", counted(summaries.len(), "function"));
                listing(insight, &caption, Table::of_functions(summaries), Table::FUNCTION_COST, order)
            })
        },
    );

    let (changes, order) =
        (Survey::new(page, Document::comparison), RwSignal::new((Table::COST_CHANGE, true)));
    page.add_tab(
        "Changes",
        move || has(Document::is_pair),
        move || {
            changes.draw(page, |changes: &[Comparison]| {
                let count =
                    |sign: f64| changes.iter().filter(|each| each.cost_change * sign >= 0.005).count();
                let caption = format!(
                    "{} compared: spill code runs more often in {} and less in {}.",
                    counted(changes.len(), "function"),
                    count(1.0),
                    count(-1.0)
                );
                listing(insight, &caption, Table::of_comparisons(changes), Table::COST_CHANGE, order)
            })
        },
    );

    page.add(Place::ExportMenu, move || {
        let of_document =
            move |table: fn(&Document) -> Table| move || page.document.read_untracked().as_ref().map(table);
        let functions = |document: &Document| {
            Table::of_functions(
                &(0..document.names.len()).map(|index| document.summary(index)).collect::<Vec<_>>(),
            )
        };
        let changes = |document: &Document| Table::of_comparisons(&document.comparisons());
        let functions =
            has(|_| true).then(|| downloads("All functions", "functions", of_document(functions)));
        (functions, has(Document::is_pair).then(|| downloads("Changes", "changes", of_document(changes))))
            .into_any()
    });
}

/// `table` has a row for each function, in the document's order.
fn listing(insight: Insight, caption: &str, table: Table, bar: usize, order: super::table::Order) -> AnyView {
    let current = insight.page.function.get();
    let names = insight.page.document.read_untracked().as_ref().map(|document| document.names.clone());
    let leads = Box::new(move |index: usize| Lead {
        attributes: format!(r#"data-open="{index}" aria-current="{}""#, current == Some(index)),
        first: link(
            "",
            &readable(names.as_ref().and_then(|names| names.get(index)).map_or("", String::as_str)),
        ),
    });
    boxed("report", vec![boxed("caption", vec![text("", caption)]), insight.table(table, leads, bar, order)])
}

impl<T: Send + Sync + 'static> Survey<T> {
    fn new(page: Page, read: fn(&Document, usize) -> T) -> Self {
        let rows = Memo::new(move |_| {
            let (rows, document) = (RwSignal::new(Vec::new()), page.document.get());
            background::spawn(async move {
                let (Some(document), mut pace) = (document, Pace::default()) else { return };
                for index in 0..document.names.len() {
                    pace.give_way().await;
                    rows.write().push(read(&document, index));
                }
            });
            rows
        });
        Self { rows }
    }

    fn draw(&self, page: Page, draw: impl Fn(&[T]) -> AnyView) -> AnyView {
        let total = page.document.read().as_ref().map_or(0, |document| document.names.len());
        self.rows.get().with(|rows| match rows.len() {
            done if done < total => paragraph("empty", &format!("Reading function {} of {total}…", done + 1)),
            _ => draw(rows),
        })
    }
}
