//! Picking and comparing historical strategies.

mod table;

use leptos::prelude::*;
use spillscope_core::Error;
use spillscope_core::engine::{About, Origin, Shown, Strategy};

use crate::extend::Place;
use crate::widgets::{boxed, button, field, select, text};
use crate::{Choice, Page, Panel, Shared};

/// Names today's lowering where an empty value would mean no comparison.
const TODAY: &str = "today";

#[derive(Clone, Copy)]
struct Strategies {
    page: Page,
    /// The one that the page lowers with, on the right in a comparison. Unset for today's.
    chosen: Choice<Option<String>>,
    /// The one on the left.
    compared: Choice<Option<String>>,
}

pub fn install(page: Page) {
    let strategies = Strategies { page, chosen: page.settings.strategy, compared: page.settings.compared };
    let comparison = Memo::new(move |_| strategies.comparison());
    let shown = Memo::new(move |_| comparison.get()?.ok());
    page.comparison.set(shown.into());
    Effect::new(move |was_comparing: Option<bool>| {
        let is_comparing = shown.read().is_some();
        if is_comparing || was_comparing == Some(true) {
            page.reveal_selection();
        }
        is_comparing
    });
    page.add(Place::TargetMenu, move || strategies.picker().into_any());
    page.add(Place::Banner, move || strategies.banner(comparison.get()).into_any());
    page.add_panel(Panel::Strategies, move || strategies.about().is_some(), move || table::view(strategies));
}

impl Strategies {
    /// The target, if it has strategies and the panes show a lowering of ours.
    fn about(self) -> Option<&'static About> {
        if self.page.is_stale.get() || !self.page.document.read().as_ref()?.is_ours_to_lower() {
            return None;
        }
        self.page.original.get()?.settings().about.filter(|about| !about.strategies.is_empty())
    }

    /// Today's, and those that are on offer for the function.
    fn names(self) -> Option<Vec<&'static str>> {
        self.about()?;
        let listed = self.page.original.get()?.strategies();
        Some([TODAY].into_iter().chain(listed.iter().map(|strategy| strategy.name)).collect())
    }

    fn find(self, name: &str) -> Option<&'static Strategy> {
        self.about()?.strategies.iter().find(|strategy| strategy.name == name)
    }

    fn chosen_name(self) -> String {
        self.chosen.get().unwrap_or(TODAY.to_owned())
    }

    fn title(self, name: &str) -> &'static str {
        self.find(name).map_or("Today", |strategy| strategy.title)
    }

    fn choose(self, name: &str) {
        self.chosen.set((name != TODAY).then(|| name.to_owned()));
        if untrack(|| self.compared.get()).as_deref() == Some(name) {
            self.compared.clear();
        }
        self.page.forget_position();
    }

    fn compare(self, name: Option<&str>) {
        self.compared.set(name.map(str::to_owned));
        self.page.forget_position();
    }

    /// The function on screen, lowered another way.
    fn lower(self, name: &str) -> Option<Result<Shown, Error>> {
        let (document, original) = (self.page.document.read(), self.page.original.get()?);
        Some(document.as_ref()?.lower_with_strategy(&original, Some(name).filter(|&name| name != TODAY)))
    }

    /// What the panes show while comparing, or why they cannot.
    fn comparison(self) -> Option<Result<Shared<Shown>, String>> {
        let (name, original) = (self.compared.get()?, self.page.original.get()?);
        (name == TODAY && self.about().is_some() || self.find(&name).is_some()).then_some(())?;
        let titles = [self.title(&name), self.title(&self.chosen_name())];
        Some(match (self.lower(&name)?, &original.origin) {
            (Err(error), _) => Err(format!("“{}” gives no code: {error}.", titles[0])),
            (_, Origin::NotLowered(_)) => Err(format!("“{}” gives no code.", titles[1])),
            (Ok(left), _) => match original.beside(&left, titles) {
                Some(both) => Ok(Shared::new(both)),
                None => Err("Their blocks differ, so they cannot be lined up.".to_owned()),
            },
        })
    }

    fn picker(self) -> Option<AnyView> {
        let options = self.names()?.into_iter().map(|name| (name.to_owned(), self.title(name).to_owned()));
        let picker =
            select("Strategy", options.collect(), &self.chosen_name(), move |name| self.choose(&name));
        Some(field("Strategy", picker))
    }

    /// Old code must never pass for today's, so a strategy is announced for as long as it is in use.
    fn banner(self, comparison: Option<Result<Shared<Shown>, String>>) -> Option<AnyView> {
        let stop = || button("Stop comparing", "outlined", move || self.compare(None));
        let (class, heading, sentence, actions) = match comparison {
            Some(Ok(shown)) => {
                let [left, right] = &shown.titles;
                let sentence = match shown.trace.changes().any(|(_, change)| change.instruction().is_some()) {
                    true => format!("“{left}” is on the left and “{right}” on the right."),
                    false => format!("“{left}” and “{right}” give the same code for this function."),
                };
                ("notice comparison", "Comparing", sentence, vec![stop()])
            }
            Some(Err(sentence)) => ("notice warning", "Cannot compare", sentence, vec![stop()]),
            None => {
                let strategy = self.find(&self.chosen.get()?)?;
                let compare = button("Compare with today", "outlined", move || {
                    self.compare(Some(TODAY));
                    self.page.settings.panel.set(Panel::Strategies);
                });
                let actions = vec![compare, button("Back to today", "", move || self.choose(TODAY))];
                ("notice warning", strategy.title, strategy.description.to_owned(), actions)
            }
        };
        let message = boxed("strategy-message", vec![text("strategy-heading", heading), text("", &sentence)]);
        Some(boxed(class, [message].into_iter().chain(actions).collect()))
    }
}
