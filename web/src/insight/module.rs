//! The Functions tab, and for two builds the Changes tab.

use leptos::prelude::*;
use spillscope_core::engine::Document;
use spillscope_core::engine::report::{Comparison, Summary, Table, counted};

use super::table::{Order, downloads};
use super::{Destination, Insight};
use crate::background::{self, Pace};
use crate::extend::Place;
use crate::names::short;
use crate::widgets::{boxed, paragraph, text};
use crate::{Page, Panel};

/// Something about each function of the document, worked out between frames once it is first asked for.
struct Survey<T: Send + Sync + 'static> {
    /// A new signal for each document.
    rows: Memo<RwSignal<Vec<T>>>,
}

pub(super) fn install(insight: Insight) {
    let page = insight.page;
    let has = move |test: fn(&Document) -> bool| page.document.read().as_ref().is_some_and(test);

    let (summaries, order) = (Survey::new(page, Document::summary), RwSignal::new(None));
    page.add_panel(
        Panel::Functions,
        move || has(|document| document.names.len() > 1),
        move || {
            summaries.draw(page, |summaries: &[Summary]| {
                let table = Table::of_functions(summaries);
                let functions = (0..summaries.len()).collect();
                listing(insight, &overview(summaries), table, functions, Table::FUNCTION_COST, order)
            })
        },
    );

    let (changes, order) = (Survey::new(page, Document::comparison), RwSignal::new(None));
    page.add_panel(
        Panel::Changes,
        move || has(Document::is_pair),
        move || {
            changes.draw(page, |changes: &[Comparison]| {
                let mut changes = changes.to_vec();
                Comparison::rank(&mut changes);
                let (table, functions) =
                    (Table::of_comparisons(&changes), changes.iter().map(|each| each.index).collect());
                listing(insight, &balance(&changes), table, functions, Table::COST_CHANGE, order)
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

fn overview(summaries: &[Summary]) -> String {
    let counts = || summaries.iter().map(|summary| summary.spill_instructions().value());
    let spilling = counts().filter(|&count| count > Some(0)).count();
    let functions = counted(summaries.len(), "function");
    match counts().filter(Option::is_none).count() {
        0 => format!("{functions}; {spilling} with spills."),
        unknown if unknown == summaries.len() => format!("{functions}, whose spills are unknown."),
        unknown => format!("{functions}; {spilling} with spills, and {unknown} whose spills are unknown."),
    }
}

fn balance(changes: &[Comparison]) -> String {
    let count = |test: fn(&Comparison) -> bool| changes.iter().filter(|each| test(each)).count();
    let mut sentences = vec![match count(|each| each.cost_change.value().is_some()) {
        0 => "No function's spills can be compared.".to_owned(),
        compared => format!(
            "{} compared: spill code runs more often in {} and less in {}.",
            counted(compared, "function"),
            count(Comparison::costs_more),
            count(Comparison::costs_less)
        ),
    }];
    for (what, functions) in [
        ("Occupancy falls in", count(|each| each.waves_lost() > Some(0))),
        ("The change is unknown in", count(|each| each.is_in_both() && each.cost_change.value().is_none())),
        ("Only one build has", count(|each| !each.is_in_both())),
    ] {
        if functions > 0 {
            sentences.push(format!("{what} {}.", counted(functions, "function")));
        }
    }
    sentences.join(" ")
}

/// `functions` has, for each row of `table`, its function's index in the document.
fn listing(
    insight: Insight,
    caption: &str,
    table: Table,
    functions: Vec<usize>,
    bar: usize,
    order: Order,
) -> AnyView {
    let names = insight.page.document.read_untracked().as_ref().map(|document| document.names.clone());
    let leads = Box::new(move |row: usize| {
        let index = functions[row];
        let name = short(names.as_ref().and_then(|names| names.get(index)).map_or("", String::as_str));
        (Destination::Function(index), view! { <button class="link">{name}</button> }.into_any())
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
