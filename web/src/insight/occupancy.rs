//! What GPUs add to the reports: the steps of occupancy, how a kernel is launched, and a compiler's totals.

use leptos::prelude::*;
use spillscope_core::Options;
use spillscope_worker::questions::occupancy::{AskSteps, StepRow, StepTable};
use spillscope_worker::questions::tables::TableKind;

use super::table::table;
use crate::extend::Place;
use crate::widgets::{boxed, button, field, live, paragraph};
use crate::{Choice, Page, dom};

pub(super) fn install(page: Page) {
    page.add(Place::TargetMenu, move || launch(page));
    let has_totals = Memo::new(move |_| page.outline.is(|outline| outline.has_only_totals));
    let order = RwSignal::new(None);
    page.add(Place::Banner, move || {
        if !has_totals.get() {
            return ().into_any();
        }
        boxed("totals", vec![table(page, TableKind::Functions, order, || None), launch(page)])
    });
}

/// For the Pressure tab.
pub(super) fn steps(page: Page) -> AnyView {
    let draw = move |table: &StepTable| {
        let row = |row: StepRow| {
            let StepRow { waves, registers, remark, setting, is_current, is_advised } = row;
            let copied = setting.clone();
            view! {
                <tr aria-current=is_current.to_string() data-advised=is_advised>
                    <td class="number">{waves}</td>
                    <td class="number">{registers}</td>
                    <td>{remark}</td>
                    <td><code>{setting}</code></td>
                    <td>{button("Copy", "link", move || dom::copy(page, &copied))}</td>
                </tr>
            }
        };
        let [waves, registers] = table.headings.clone();
        let rows = view! {
            <table>
                <thead>
                    <tr><th class="number">{waves}</th><th class="number">{registers}</th><th>"This kernel"</th><th colspan="2">"Setting"</th></tr>
                </thead>
                <tbody>{table.rows.iter().cloned().map(row).collect_view()}</tbody>
            </table>
        };
        let advice = table.advice.iter().map(|advice| paragraph("advice", advice));
        advice.chain([boxed("report-table", vec![rows.into_any()])]).collect()
    };
    boxed("occupancy-steps", vec![page.draw(|| AskSteps, draw), launch(page)])
}

/// The settings that a CUDA kernel gets only when it is launched.
fn launch(page: Page) -> AnyView {
    let is_offered = Memo::new(move |_| page.outline.is(|outline| outline.is_sized_at_launch));
    live(move || {
        if !is_offered.get() {
            return Vec::new();
        }
        let fields = vec![
            number("Block size", page.settings.block_size, 1, Options::MOST_THREADS),
            number("Dynamic shared bytes", page.settings.shared_bytes, 0, MOST_SHARED_BYTES),
        ];
        vec![boxed("launch", fields)]
    })
}

/// More than any GPU has.
const MOST_SHARED_BYTES: u32 = 1 << 20;

/// A number that is out of range changes nothing, and the browser says why.
fn number(name: &'static str, choice: Choice<Option<u32>>, least: u32, most: u32) -> AnyView {
    let choose = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        if input.report_validity() {
            choice.set(input.value().parse::<f64>().ok().map(|number| number as u32));
        }
    };
    let value = move || choice.get().map(|number| number.to_string()).unwrap_or_default();
    let input = view! {
        <input type="number" aria-label=name placeholder="not set" min=least max=most prop:value=value on:change=choose />
    };
    field(name, input.into_any())
}
