//! A report's table, sorted by a click on a heading, and its downloads.

use leptos::prelude::*;
use spillscope_worker::questions::exports::AskDownload;
use spillscope_worker::questions::tables::{AskTable, Column, Figure, Order, Row, Sorted, TableKind};

use crate::Page;
use crate::shell::export::download;
use crate::widgets::{boxed, button, field, paragraph, prose, text};

/// `control` stands beside the caption.
pub(super) fn table(
    page: Page,
    kind: TableKind,
    order: RwSignal<Order>,
    control: impl Fn() -> Option<AnyView> + 'static,
) -> AnyView {
    page.draw(
        move || AskTable(kind, order.get()),
        move |answer| match answer {
            Err(why) => vec![paragraph("empty", why)],
            Ok(table) => {
                let caption =
                    boxed("caption", [text("", &table.caption)].into_iter().chain(control()).collect());
                vec![boxed("report", vec![caption, boxed("report-table", vec![sorted(page, table, order)])])]
            }
        },
    )
}

fn sorted(page: Page, table: &Sorted, order: RwSignal<Order>) -> AnyView {
    let heading = |column: &Column| {
        let (index, class) = (column.index, if column.is_number { "number" } else { "" });
        let sort = match table.order {
            (sorted_by, _) if sorted_by != index => "none",
            (_, true) => "descending",
            (_, false) => "ascending",
        };
        let click = move |_| order.set(Some((index, sort != "descending")));
        view! { <th scope="col" class=class aria-sort=sort><button on:click=click>{column.name.clone()}</button></th> }
    };
    let cell = |Figure { class, text, bar }| {
        view! { <td class=class style=bar.map(|share| format!("--share:{share}%")).unwrap_or_default()>{text}</td> }
    };
    let row = |row: &Row| {
        let (destination, slot) = (row.destination.clone(), row.destination.slot());
        let hint = slot.map(|_| "Go to its most frequent access");
        view! {
            <tr
                class=if slot.is_some() { "of-slot" } else { "of-function" }
                data-frame-index=slot
                aria-current=row.is_current.to_string()
                on:click=move |_| page.go(destination.clone())
            >
                <td><button class="link" title=hint>{prose(page, std::slice::from_ref(&row.lead))}</button></td>
                {row.cells.iter().cloned().map(cell).collect_view()}
            </tr>
        }
    };
    let rest = (table.count > table.rows.len()).then(|| {
        paragraph(
            "caption",
            &format!("The first {} of {} rows. Export has them all.", table.rows.len(), table.count),
        )
    });
    view! {
        <table>
            <thead><tr>{table.columns.iter().map(heading).collect_view()}</tr></thead>
            <tbody>{table.rows.iter().map(row).collect_view()}</tbody>
        </table>
        {rest}
    }
    .into_any()
}

/// A line of the Export menu.
pub(super) fn downloads(page: Page, title: &str, kind: TableKind) -> AnyView {
    let forms = [("CSV", AskDownload::Csv(kind)), ("Markdown", AskDownload::Markdown(kind))];
    let buttons = forms.map(|(label, form)| button(label, "outlined", move || download(page, form)));
    field(title, boxed("inline", buttons.into()))
}
