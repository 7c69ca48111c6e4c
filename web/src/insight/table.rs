//! A report's table, sorted by a click on a heading, and its downloads.

use std::cmp::Ordering;

use leptos::prelude::*;
use spillscope_core::engine::report::{Cell, Table, rounded};

use super::{Destination, Insight};
use crate::dom;
use crate::widgets::{boxed, button, field, live, paragraph};

/// More rows than this are left to the downloads.
const MOST_ROWS: usize = 250;

/// Where a row leads and what its first cell holds, by its index in its table. It is asked only for the rows that
/// are drawn.
pub(super) type Leads = Box<dyn Fn(usize) -> (Destination, AnyView)>;

/// The column to sort by, and whether the largest comes first. `None` keeps the table's own ranking.
pub(super) type Order = RwSignal<Option<(usize, bool)>>;

impl Insight {
    /// The column `bar` is drawn with a bar behind each number.
    pub(super) fn table(self, table: Table, leads: Leads, bar: usize, order: Order) -> AnyView {
        boxed("report-table", vec![live(move || vec![self.sorted(&table, &leads, bar, order)])])
    }

    fn sorted(self, table: &Table, leads: &Leads, bar: usize, order: Order) -> AnyView {
        let (sorted_by, descending) = order.get().unwrap_or((bar, true));
        let columns: Vec<usize> = (0..table.columns.len())
            .filter(|&column| !table.rows.iter().all(|row| is_blank(&row[column])))
            .collect();
        let heading = |&column: &usize| {
            let is_number = column > 0 && table.rows.iter().any(|row| matches!(row[column], Cell::Number(_)));
            let sort = match descending {
                _ if column != sorted_by => "none",
                true => "descending",
                false => "ascending",
            };
            let click = move |_| order.set(Some((column, sort != "descending")));
            view! {
                <th scope="col" class=if is_number { "number" } else { "" } aria-sort=sort>
                    <button on:click=click>{table.columns[column]}</button>
                </th>
            }
        };

        let mut rows: Vec<_> = table.rows.iter().zip(0..).collect();
        if order.get().is_some() || !table.is_ranked {
            rows.sort_by(|(a, _), (b, _)| compare(&a[sorted_by], &b[sorted_by], descending));
        }
        let size = |row: &Vec<Cell>| if let Cell::Number(number) = row[bar] { number.abs() } else { 0.0 };
        let largest = table.rows.iter().map(size).fold(f64::MIN_POSITIVE, f64::max);
        let current = self.page.function.get().map(Destination::Function);
        let row = |&(row, index): &(&Vec<Cell>, usize)| {
            let (destination, first) = leads(index);
            let cells =
                columns.iter().skip(1).map(|&column| cell(&row[column], (column == bar).then_some(largest)));
            let cells = cells.collect_view();
            view! {
                <tr
                    class=if destination.slot().is_some() { "of-slot" } else { "of-function" }
                    data-frame-index=destination.slot()
                    aria-current=(current == Some(destination)).to_string()
                    on:click=move |_| self.go(destination)
                >
                    <td>{first}</td>
                    {cells}
                </tr>
            }
        };
        let rest = (rows.len() > MOST_ROWS).then(|| {
            paragraph(
                "caption",
                &format!("The first {MOST_ROWS} of {} rows. Export has them all.", rows.len()),
            )
        });
        view! {
            <table>
                <thead><tr>{columns.iter().map(heading).collect_view()}</tr></thead>
                <tbody>{rows.iter().take(MOST_ROWS).map(row).collect_view()}</tbody>
            </table>
            {rest}
        }
        .into_any()
    }
}

/// A line of the Export menu.
pub(super) fn downloads(
    title: &str,
    file: &'static str,
    table: impl Fn() -> Option<Table> + Copy + 'static,
) -> AnyView {
    let download = move |label, extension: &'static str, media_type, write: fn(&Table) -> String| {
        button(label, "outlined", move || {
            table()
                .iter()
                .for_each(|table| dom::download(&format!("{file}.{extension}"), media_type, &write(table)));
        })
    };
    let buttons = vec![
        download("CSV", "csv", "text/csv", Table::csv),
        download("Markdown", "md", "text/markdown", Table::markdown),
    ];
    field(title, boxed("inline", buttons))
}

fn is_blank(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if text.is_empty())
}

/// Cells without a value come last either way.
fn compare(a: &Cell, b: &Cell, descending: bool) -> Ordering {
    let lacks_value = |cell: &Cell| is_blank(cell) || *cell == Cell::Unknown;
    let order = if descending { b.partial_cmp(a) } else { a.partial_cmp(b) };
    lacks_value(a).cmp(&lacks_value(b)).then(order.unwrap_or(Ordering::Equal))
}

/// With `full_bar`, a number has a bar behind it, which that size would fill.
fn cell(cell: &Cell, full_bar: Option<f64>) -> impl IntoView + use<> {
    let (class, share, text) = match (cell, full_bar) {
        (&Cell::Number(number), Some(full)) => {
            let class = if number < 0.0 { "number bar gain" } else { "number bar" };
            (class, format!("--share:{}%", (100.0 * number.abs() / full) as u32), rounded(number))
        }
        (&Cell::Number(number), None) => ("number", String::new(), rounded(number)),
        (Cell::Text(text), _) => ("", String::new(), text.to_string()),
        (Cell::Unknown, _) => ("number muted", String::new(), "unknown".to_owned()),
    };
    view! { <td class=class style=share>{text}</td> }
}
