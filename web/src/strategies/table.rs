//! Every strategy on the function on screen: what it costs, and what the checker says of it.

use leptos::prelude::*;
use spillscope_worker::questions::strategies::{AskStrategyTable, Measured, Offer, Strategies, TODAY};

use super::{choose, chosen, compare};
use crate::widgets::{boxed, live};
use crate::{Answer, Page};

pub fn view(page: Page, strategies: Answer<Strategies>) -> AnyView {
    let measured = page.watch(|| Some(AskStrategyTable));
    let draw = move || {
        let measured = measured.get().map(|rows| rows.to_vec()).unwrap_or_default();
        strategies.get().iter().map(|strategies| table(page, &strategies.offered, &measured)).collect()
    };
    boxed("strategies", vec![live(draw)])
}

fn table(page: Page, offered: &[Offer], measured: &[Measured]) -> AnyView {
    let compared = page.settings.compared.get();
    let baseline = offered.iter().position(|offer| offer.name == compared.as_deref().unwrap_or(TODAY));
    let baseline = baseline.and_then(|index| measured.get(index)?.cost);
    let headings =
        ["Instructions", "Lanes", "Registers", "Bytes"].map(|name| view! { <th class="figure">{name}</th> });
    let rows = offered
        .iter()
        .enumerate()
        .map(|(index, offer)| row(page, offer.clone(), measured.get(index), baseline));
    view! {
        <table>
            <thead><tr><th>"Strategy"</th>{headings}<th>"Checker"</th><th><span class="unseen">"Panes"</span></th></tr></thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn row(page: Page, offer: Offer, measured: Option<&Measured>, baseline: Option<[i64; 4]>) -> AnyView {
    let Offer { name, title, description } = offer;
    let (class, verdict) =
        measured.map_or(("muted".to_owned(), "Checking…".to_owned()), |it| it.verdict.clone());
    let is_chosen = name == chosen(page);
    let is_compared = page.settings.compared.get().as_ref() == Some(&name);
    let cells = [0, 1, 2, 3].map(|column| {
        let [figure, baseline] = [measured.and_then(|it| it.cost), baseline].map(|cost| Some(cost?[column]));
        let change = figure.zip(baseline).map(|(new, old)| new.saturating_sub(old)).filter(|&change| change != 0);
        view! { <td class="figure"><small>{change.map(|change| format!("({change:+}) "))}</small>{figure}</td> }
    });
    let (shown, compared) = (name.clone(), (!is_compared).then(|| name.clone()));
    view! {
        <tr data-strategy=name.clone()>
            <th scope="row" title=description>{title.clone()}</th>
            {cells}
            <td class=format!("strategy-verdict {class}")>{verdict}</td>
            <td>
                <div class="segmented">
                    <button data-show=name.clone() aria-pressed=is_chosen.to_string() aria-label=format!("Show {title}") on:click=move |_| choose(page, &shown)>
                        "Show"
                    </button>
                    <button
                        data-compare=name.clone()
                        aria-pressed=is_compared.to_string()
                        aria-label=format!("Compare with {title}")
                        disabled=is_chosen
                        on:click=move |_| compare(page, compared.as_deref())
                    >
                        "Compare"
                    </button>
                </div>
            </td>
        </tr>
    }
    .into_any()
}
