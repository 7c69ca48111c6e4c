//! Historical strategies: which there are, two side by side, and what each costs.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::proof::Verdict;
use spillscope_core::engine::{About, Cost, Document, Origin, Shown, Strategy};

use super::{Question, verdict};
use crate::job::pause;
use crate::{Model, Shared};

/// Names today's lowering where an empty value would mean no comparison.
pub const TODAY: &str = "today";

#[derive(Serialize, Deserialize)]
pub struct AskStrategies;

#[derive(Serialize, Deserialize)]
pub struct Strategies {
    /// Today's, and those that are on offer for the function.
    pub offered: Vec<Offer>,
    /// The historical one that the panes were lowered with.
    pub in_use: Option<Offer>,
    /// What the panes compare, or why they cannot.
    pub comparison: Option<Result<String, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub name: String,
    pub title: String,
    pub description: String,
}

impl Question for AskStrategies {
    type Answer = Strategies;

    fn answer(&self, model: &Model) -> Option<Strategies> {
        let offer = |name: &str| Offer {
            name: name.to_owned(),
            title: title(model, name).to_owned(),
            description: find(model, name).map_or("", |strategy| strategy.description).to_owned(),
        };
        let sentence = |shown: Shared<Shown>| {
            let [left, right] = &shown.titles;
            if shown.trace.changes().any(|(_, change)| change.instruction().is_some()) {
                format!("“{left}” is on the left and “{right}” on the right.")
            } else {
                format!("“{left}” and “{right}” give the same code for this function.")
            }
        };
        let offered = names(model)?.into_iter().map(offer).collect();
        let in_use = model.settings.strategy.get().and_then(|name| Some(offer(find(model, &name)?.name)));
        Some(Strategies {
            offered,
            in_use,
            comparison: comparison(model).map(|compared| compared.map(sentence)),
        })
    }
}

/// The target, if it has strategies and the panes show a lowering of ours.
fn about(model: &Model) -> Option<&'static About> {
    if model.is_stale() || !model.document.get()?.is_ours_to_lower() {
        return None;
    }
    model.original.get()?.settings().about.filter(|about| !about.strategies.is_empty())
}

fn names(model: &Model) -> Option<Vec<&'static str>> {
    about(model)?;
    let listed = model.original.get()?.strategies();
    Some([TODAY].into_iter().chain(listed.iter().map(|strategy| strategy.name)).collect())
}

fn find(model: &Model, name: &str) -> Option<&'static Strategy> {
    about(model)?.strategies.iter().find(|strategy| strategy.name == name)
}

fn title(model: &Model, name: &str) -> &'static str {
    find(model, name).map_or("Today", |strategy| strategy.title)
}

fn lower(document: &Document, original: &Shown, name: &str) -> spillscope_core::Result<Shown> {
    document.lower_with_strategy(original, Some(name).filter(|&name| name != TODAY))
}

/// What the panes show while comparing, or why they cannot.
pub(crate) fn comparison(model: &Model) -> Option<Result<Shared<Shown>, String>> {
    model.cached(compare).as_deref().cloned()
}

fn compare(model: &Model) -> Option<Result<Shared<Shown>, String>> {
    let (name, original) = (model.settings.compared.get()?, model.original.get()?);
    if about(model).is_none() || name != TODAY && find(model, &name).is_none() {
        return None;
    }
    let titles = [title(model, &name), title(model, &model.settings.strategy.get().unwrap_or_default())];
    Some(match (lower(&*model.document.get()?, &original, &name), &original.origin) {
        (Err(error), _) => Err(format!("“{}” gives no code: {error}.", titles[0])),
        (_, Origin::NotLowered(_)) => Err(format!("“{}” gives no code.", titles[1])),
        (Ok(left), _) => match original.beside(&left, titles) {
            Some(both) => Ok(Shared::new(both)),
            None => Err("Their blocks differ, so they cannot be lined up.".to_owned()),
        },
    })
}

/// A row for each strategy on offer, once all are checked.
#[derive(Serialize, Deserialize)]
pub struct AskStrategyTable;

#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    /// Instructions, lanes, registers and bytes, if it gives code.
    pub cost: Option<[i64; 4]>,
    /// A class and a sentence.
    pub verdict: (String, String),
}

impl Question for AskStrategyTable {
    type Answer = Vec<Measured>;

    fn answer(&self, model: &Model) -> Option<Vec<Measured>> {
        let start =
            |model: Model| Some(measure_all(model.document.get()?, model.original.get()?, names(&model)?));
        Some(model.job(start)?.done()?.to_vec())
    }
}

async fn measure_all(document: Shared<Document>, original: Shared<Shown>, names: Vec<&str>) -> Vec<Measured> {
    let mut rows = Vec::new();
    for name in names {
        pause().await;
        rows.push(match lower(&document, &original, name) {
            Ok(shown) => measure(&shown).await,
            Err(error) => {
                Measured { cost: None, verdict: ("warn".to_owned(), format!("Gives no code: {error}.")) }
            }
        });
    }
    rows
}

async fn measure(shown: &Shown) -> Measured {
    let cost = Cost::of(&shown.trace);
    let report = verdict::finish(&mut shown.checker().expect("a lowering has a checker")).await;
    let finding = report.findings.first().map_or("", |finding| &finding.message);
    let (class, sentence) = match report.verdict {
        Verdict::Proved => ("good", "✓ Proved".to_owned()),
        Verdict::Violated => ("bad", format!("✗ {finding}")),
        Verdict::Unknown => ("muted", format!("Not proved. {}", report.reason.unwrap_or_default())),
    };
    Measured {
        cost: Some([cost.instructions as i64, cost.lanes as i64, cost.registers as i64, cost.bytes]),
        verdict: (class.to_owned(), sentence),
    }
}
