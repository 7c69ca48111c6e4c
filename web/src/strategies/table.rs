//! Every strategy on the function on screen: what it costs, and what the checker says of it.

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::{Cost, Shown};

use super::{Strategies, TODAY};
use crate::widgets::{boxed, live};
use crate::{background, dom};

#[derive(Clone)]
struct Entry {
    name: &'static str,
    /// Unset until it has been lowered.
    cost: Option<Cost>,
    /// A class and a sentence.
    verdict: (&'static str, String),
}

pub fn view(strategies: Strategies) -> AnyView {
    let Some(names) = strategies.names() else { return ().into_any() };
    let pending = |name| Entry { name, cost: None, verdict: ("muted", "Checking…".to_owned()) };
    let entries = RwSignal::new(names.iter().copied().map(pending).collect::<Vec<_>>());
    background::spawn(async move {
        for (row, name) in names.into_iter().enumerate() {
            dom::sleep(0).await;
            let Some(lowering) = untrack(|| strategies.lower(name)) else { return };
            measure(lowering, row, entries).await;
        }
    });
    boxed("strategies", vec![live(move || vec![table(strategies, &entries.read())])])
}

/// Fills in one row.
async fn measure(lowering: Result<Shown, Error>, row: usize, entries: RwSignal<Vec<Entry>>) {
    let shown = match lowering {
        Ok(lowering) => lowering,
        Err(error) => return entries.write()[row].verdict = ("warn", format!("Gives no code: {error}.")),
    };
    entries.write()[row].cost = Some(Cost::of(&shown.trace));
    let Some(mut checker) = shown.checker() else { return };
    let report = background::verdict(&mut checker).await;
    let finding = report.findings.first().map_or("", |finding| &finding.message);
    entries.write()[row].verdict = match report.verdict {
        Verdict::Proved => ("good", "✓ Proved".to_owned()),
        Verdict::Violated => ("bad", format!("✗ {finding}")),
        Verdict::Unknown => ("muted", format!("Not proved. {}", report.reason.unwrap_or_default())),
    };
}

fn table(strategies: Strategies, entries: &[Entry]) -> AnyView {
    let compared = strategies.compared.get();
    let baseline = entries.iter().find(|entry| entry.name == compared.as_deref().unwrap_or(TODAY));
    let baseline = baseline.and_then(|entry| entry.cost);
    let headings =
        ["Instructions", "Lanes", "Registers", "Bytes"].map(|name| view! { <th class="figure">{name}</th> });
    let rows = entries.iter().map(|entry| row(strategies, entry.clone(), baseline)).collect_view();
    view! {
        <table>
            <thead><tr><th>"Strategy"</th>{headings}<th>"Checker"</th><th><span class="unseen">"Panes"</span></th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

fn row(strategies: Strategies, entry: Entry, baseline: Option<Cost>) -> AnyView {
    let Entry { name, cost, verdict: (class, verdict) } = entry;
    let (title, description) =
        (strategies.title(name), strategies.find(name).map(|strategy| strategy.description));
    let is_chosen = name == strategies.chosen_name();
    let is_compared = strategies.compared.get().as_deref() == Some(name);
    let figures =
        |cost: Cost| [cost.instructions as i64, cost.lanes as i64, cost.registers as i64, cost.bytes];
    let cells = [0, 1, 2, 3].map(|column| {
        let [figure, baseline] = [cost, baseline].map(|cost| Some(figures(cost?)[column]));
        let change = figure.zip(baseline).map(|(new, old)| new.saturating_sub(old)).filter(|&change| change != 0);
        view! { <td class="figure"><small>{change.map(|change| format!("({change:+}) "))}</small>{figure}</td> }
    });
    view! {
        <tr data-strategy=name>
            <th scope="row" title=description>{title}</th>
            {cells}
            <td class=format!("strategy-verdict {class}")>{verdict}</td>
            <td>
                <div class="segmented">
                    <button data-show=name aria-pressed=is_chosen.to_string() aria-label=format!("Show {title}") on:click=move |_| strategies.choose(name)>
                        "Show"
                    </button>
                    <button
                        data-compare=name
                        aria-pressed=is_compared.to_string()
                        aria-label=format!("Compare with {title}")
                        disabled=is_chosen
                        on:click=move |_| strategies.compare((!is_compared).then_some(name))
                    >
                        "Compare"
                    </button>
                </div>
            </td>
        </tr>
    }
    .into_any()
}
