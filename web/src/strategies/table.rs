//! Every strategy on the function on screen: what it costs, and what the checker says of it.

use std::fmt::Write as _;

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::{Cost, Shown};
use spillscope_draw::escape;

use super::{Strategies, TODAY};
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
    let click = move |event: web_sys::MouseEvent| {
        let Some(button) = dom::closest(&event, "button") else { return };
        let is_pressed = button.get_attribute("aria-pressed").as_deref() == Some("true");
        match (button.get_attribute("data-show"), button.get_attribute("data-compare")) {
            (Some(name), _) => strategies.choose(&name),
            (_, name) => strategies.compare(name.as_deref().filter(|_| !is_pressed)),
        }
    };
    view! { <div class="strategies" on:click=click inner_html=move || markup(strategies, &entries.read())></div> }.into_any()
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

fn markup(strategies: Strategies, entries: &[Entry]) -> String {
    let (chosen, compared) = (strategies.chosen_name(), strategies.compared.get());
    let figures =
        |cost: Cost| [cost.instructions as i64, cost.lanes as i64, cost.registers as i64, cost.bytes];
    let baseline = entries.iter().find(|entry| entry.name == compared.as_deref().unwrap_or(TODAY));
    let baseline = baseline.and_then(|entry| entry.cost).map(figures);
    let mut html = String::from(
        "<table><tr><th>Strategy<th class=figure>Instructions<th class=figure>Lanes<th class=figure>Registers\
         <th class=figure>Bytes<th>Checker<th><span class=unseen>Panes</span>",
    );
    for Entry { name, cost, verdict: (class, verdict) } in entries {
        let (title, is_chosen) = (escape(strategies.title(name)), *name == chosen);
        let description = strategies.find(name).map_or("", |strategy| strategy.description);
        _ = write!(
            html,
            r#"<tr data-strategy="{name}"><th scope=row title="{}">{title}"#,
            escape(description)
        );
        for column in 0..4 {
            html += "<td class=figure>";
            if let Some(figure) = cost.map(|cost| figures(cost)[column]) {
                let change = baseline.map_or(0, |baseline| figure.saturating_sub(baseline[column]));
                _ = if change == 0 {
                    write!(html, "{figure}")
                } else {
                    write!(html, "<small>({change:+})</small> {figure}")
                };
            }
        }
        _ = write!(
            html,
            r#"<td class="strategy-verdict {class}">{}<td><div class=segmented><button data-show="{name}" aria-pressed={is_chosen} aria-label="Show {title}">Show</button><button data-compare="{name}" aria-pressed={} aria-label="Compare with {title}"{}>Compare</button></div>"#,
            escape(verdict),
            compared.as_deref() == Some(name),
            if is_chosen { " disabled" } else { "" },
        );
    }
    html + "</table>"
}
