//! The Costs tab: what each slot and each function costs, what changed between two builds, and for assembly our
//! totals beside the file's own.

use leptos::prelude::*;
use spillscope_worker::questions::reports::{AskStated, Stated};
use spillscope_worker::questions::tables::TableKind;

use super::is_offered;
use super::table::{downloads, table};
use crate::extend::Place;
use crate::widgets::{boxed, text, toggle};
use crate::{Page, Panel};

pub(super) fn install(page: Page) {
    let lifetimes = page.settings.lifetimes;
    let switch = move || {
        let hint = "Draw beside the code where the costliest slots hold a value";
        Some(toggle("Lifetimes", hint, move || lifetimes.get(), move || lifetimes.toggle()))
    };
    let [slots, functions, changes, variables] = [(); 4].map(|()| RwSignal::new(None));
    let is_pair = move || page.outline.is(|outline| outline.is_pair);
    page.add_panel(
        Panel::Costs,
        move || is_offered(page),
        move || vec![super::loops::view(page), table(page, TableKind::Slots, slots, switch)].into_any(),
    );
    page.add_panel(
        Panel::Functions,
        move || page.outline.is(|outline| outline.functions > 1),
        move || table(page, TableKind::Functions, functions, || None),
    );
    page.add_panel(Panel::Changes, is_pair, move || table(page, TableKind::Changes, changes, || None));
    let loops = RwSignal::new(None);
    page.add_panel(Panel::LoopChanges, is_pair, move || table(page, TableKind::LoopChanges, loops, || None));
    page.add_panel(Panel::VariableChanges, is_pair, move || {
        table(page, TableKind::VariableChanges, variables, || None)
    });
    page.add_panel(
        Panel::Metadata,
        move || page.panes.read().as_ref().is_some_and(|panes| panes.states_totals),
        move || boxed("report-table", vec![page.draw(|| AskStated, |rows| vec![stated(rows)])]),
    );

    page.add(Place::ExportMenu, move || {
        let offers = [
            (is_offered(page) && !page.is_stale.get(), "Loop costs", TableKind::Loops),
            (is_offered(page) && !page.is_stale.get(), "Slot costs", TableKind::Slots),
            (is_offered(page) && !page.is_stale.get(), "Variables", TableKind::Variables),
            (page.outline.is(|outline| outline.functions > 0), "All functions", TableKind::Functions),
            (is_pair(), "Changes", TableKind::Changes),
            (is_pair(), "Changes by loop", TableKind::LoopChanges),
            (is_pair(), "Changes by variable", TableKind::VariableChanges),
        ];
        let offered = offers.into_iter().filter(|(is_offered, ..)| *is_offered);
        offered.map(|(_, title, kind)| downloads(page, title, kind)).collect_view().into_any()
    });
}

fn stated(rows: &[Stated]) -> AnyView {
    let row = |row: Stated| {
        let why = row.explanation.as_deref().map_or_else(|| text("good", "They agree."), |why| text("", why));
        view! {
            <tr>
                <td>{row.what}</td>
                <td class="number">{row.ours}</td>
                <td class="number">{row.theirs}</td>
                <td><code>{row.key}</code></td>
                <td class="wraps">{why}</td>
            </tr>
        }
    };
    view! {
        <table>
            <thead>
                <tr><th>"What"</th><th class="number">"We count"</th><th class="number">"The file says"</th><th>"In"</th><th>"Why they differ"</th></tr>
            </thead>
            <tbody>{rows.iter().cloned().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
