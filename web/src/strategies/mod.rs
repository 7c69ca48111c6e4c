//! Picking and comparing historical strategies.

mod table;

use leptos::prelude::*;
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::strategies::{AskStrategies, Strategies, TODAY};

use crate::extend::Place;
use crate::widgets::{boxed, button, field, select, text};
use crate::{Page, Panel};

pub fn install(page: Page) {
    let strategies = page.watch(|| Some(AskStrategies));
    page.add(Place::TargetMenu, move || {
        strategies.get().map(|strategies| picker(page, &strategies)).into_any()
    });
    page.add(Place::Banner, move || {
        strategies.get().and_then(|strategies| banner(page, &strategies)).into_any()
    });
    page.add_panel(
        Panel::Strategies,
        move || strategies.get().is_some(),
        move || table::view(page, strategies),
    );
}

/// The one that the page lowers with, on the right in a comparison.
fn chosen(page: Page) -> String {
    page.settings.strategy.get().unwrap_or(TODAY.to_owned())
}

fn choose(page: Page, name: &str) {
    page.settings.strategy.set((name != TODAY).then(|| name.to_owned()));
    compare(page, page.settings.compared.get_untracked().as_deref().filter(|&compared| compared != name));
}

/// Puts one on the left.
fn compare(page: Page, name: Option<&str>) {
    page.settings.compared.set(name.map(str::to_owned));
    page.forget_position();
    page.reveal_row(AskRow::Selection);
}

fn picker(page: Page, strategies: &Strategies) -> AnyView {
    let options = strategies.offered.iter().map(|offer| (offer.name.clone(), offer.title.clone()));
    field("Strategy", select("Strategy", options.collect(), &chosen(page), move |name| choose(page, &name)))
}

/// Old code must never pass for today's, so a strategy is announced for as long as it is in use.
fn banner(page: Page, strategies: &Strategies) -> Option<AnyView> {
    let stop = || button("Stop comparing", "outlined", move || compare(page, None));
    let (class, heading, sentence, actions) = match &strategies.comparison {
        Some(Ok(sentence)) => ("notice comparison", "Comparing", sentence, vec![stop()]),
        Some(Err(sentence)) => ("notice warning", "Cannot compare", sentence, vec![stop()]),
        None => {
            let offer = strategies.in_use.as_ref()?;
            let with_today = button("Compare with today", "outlined", move || {
                compare(page, Some(TODAY));
                page.settings.panel.set(Panel::Strategies);
            });
            let actions = vec![with_today, button("Back to today", "", move || choose(page, TODAY))];
            ("notice warning", offer.title.as_str(), &offer.description, actions)
        }
    };
    let message = boxed("strategy-message", vec![text("strategy-heading", heading), text("", sentence)]);
    Some(boxed(class, [message].into_iter().chain(actions).collect()))
}
