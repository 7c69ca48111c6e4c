//! A report's table, sorted by a click on a heading, and its downloads.

use std::cmp::Ordering;
use std::fmt::Write;

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::engine::report::{Cell, Table, rounded};
use spillscope_draw::escape;
use web_sys::MouseEvent;

use super::Insight;
use crate::dom;
use crate::widgets::{boxed, button, field, live};

/// More rows than this are left to the downloads.
const MOST_ROWS: usize = 250;

/// How one row is drawn: the attributes of its `<tr>`, and the markup of its first cell.
#[derive(Clone)]
pub(super) struct Lead {
    pub attributes: String,
    pub first: String,
}

/// By the row's index in its table. It is asked only for the rows that are drawn.
pub(super) type Leads = Box<dyn Fn(usize) -> Lead>;

/// The column to sort by, and whether the largest comes first. `None` keeps the table's own ranking.
pub(super) type Order = RwSignal<Option<(usize, bool)>>;

impl Insight {
    /// The column `bar` is drawn with a bar behind each number.
    pub(super) fn table(self, table: Table, leads: Leads, bar: usize, order: Order) -> AnyView {
        let sort = move |event: MouseEvent| {
            let heading = dom::closest(&event, "[data-sort]");
            let Some(column) = heading.and_then(|heading| dom::number_attribute(&heading, "data-sort"))
            else {
                return;
            };
            order.update(|order| *order = Some((column, order.unwrap_or((bar, true)) != (column, true))));
            // The heading is drawn anew, and a keyboard user is still on it.
            spawn_local(async move {
                dom::painted().await;
                dom::find(&format!("[data-sort='{column}']")).iter().for_each(|heading| _ = heading.focus());
            });
        };
        let rows = live(move || vec![self.html("", markup(&table, &leads, bar, order.get()))]);
        view! { <div class="report-table" on:click=sort>{rows}</div> }.into_any()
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

fn markup(table: &Table, lead: &Leads, bar: usize, chosen: Option<(usize, bool)>) -> String {
    let (sorted_by, descending) = chosen.unwrap_or((bar, true));
    let is_blank = |cell: &Cell| matches!(cell, Cell::Text(text) if text.is_empty());
    let columns: Vec<usize> = (0..table.columns.len())
        .filter(|&column| !table.rows.iter().all(|row| is_blank(&row[column])))
        .collect();
    let mut html = String::from("<table><thead><tr>");
    for &column in &columns {
        let is_number = column > 0 && table.rows.iter().any(|row| matches!(row[column], Cell::Number(_)));
        let sort = if column != sorted_by {
            "none"
        } else if descending {
            "descending"
        } else {
            "ascending"
        };
        let (class, title) = (if is_number { "number" } else { "" }, table.columns[column]);
        _ = write!(
            html,
            r#"<th scope="col" class="{class}" aria-sort="{sort}"><button data-sort="{column}">{title}</button></th>"#
        );
    }
    html += "</tr></thead><tbody>";

    let mut rows: Vec<_> = table.rows.iter().zip(0..).collect();
    let lacks_value = |cell: &Cell| is_blank(cell) || *cell == Cell::Unknown;
    if chosen.is_some() || !table.is_ranked {
        rows.sort_by(|(a, _), (b, _)| {
            let (a, b) = (&a[sorted_by], &b[sorted_by]);
            let order = if descending { b.partial_cmp(a) } else { a.partial_cmp(b) };
            lacks_value(a).cmp(&lacks_value(b)).then(order.unwrap_or(Ordering::Equal))
        });
    }
    let size = |row: &Vec<Cell>| if let Cell::Number(number) = row[bar] { number.abs() } else { 0.0 };
    let largest = table.rows.iter().map(size).fold(f64::MIN_POSITIVE, f64::max);
    for &(row, index) in rows.iter().take(MOST_ROWS) {
        let lead = lead(index);
        _ = write!(html, "<tr {}><td>{}</td>", lead.attributes, lead.first);
        for &column in columns.iter().skip(1) {
            _ = match &row[column] {
                Cell::Number(number) if column == bar => {
                    let (class, share) =
                        (if *number < 0.0 { " gain" } else { "" }, (100.0 * size(row) / largest) as u32);
                    write!(
                        html,
                        r#"<td class="number bar{class}" style="--share:{share}%">{}</td>"#,
                        rounded(*number)
                    )
                }
                Cell::Number(number) => write!(html, r#"<td class="number">{}</td>"#, rounded(*number)),
                Cell::Text(text) => write!(html, "<td>{}</td>", escape(text)),
                Cell::Unknown => write!(html, r#"<td class="number muted">unknown</td>"#),
            };
        }
        html += "</tr>";
    }
    html += "</tbody></table>";
    if rows.len() > MOST_ROWS {
        _ = write!(
            html,
            r#"<p class="caption">The first {MOST_ROWS} of {} rows. Export has them all.</p>"#,
            rows.len()
        );
    }
    html
}
