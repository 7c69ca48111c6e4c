//! The settings that are saved with the work and carried by links, one at a time.

use std::str::FromStr;

use leptos::prelude::*;
use spillscope_core::view::work::Settings;

/// One setting, as a signal.
#[derive(Clone, Copy)]
pub struct Choice {
    pub(crate) key: &'static str,
    settings: RwSignal<Settings>,
    value: Memo<Option<String>>,
}

impl Choice {
    pub(crate) fn new(settings: RwSignal<Settings>, key: &'static str) -> Self {
        Self { key, settings, value: Memo::new(move |_| settings.read().get(key).cloned()) }
    }

    pub fn get(&self) -> Option<String> {
        self.value.get()
    }

    pub fn number<T: FromStr>(&self) -> Option<T> {
        self.get()?.parse().ok()
    }

    pub fn is_on(&self) -> bool {
        self.get().is_some()
    }

    pub fn set(&self, value: impl ToString) {
        self.set_or_clear(Some(value.to_string()));
    }

    pub fn clear(&self) {
        self.set_or_clear(None);
    }

    pub fn switch(&self, on: bool) {
        self.set_or_clear(on.then(|| "on".to_owned()));
    }

    pub fn toggle(&self) {
        self.switch(self.value.get_untracked().is_none());
    }

    /// An empty value clears too.
    pub fn set_or_clear(&self, value: Option<String>) {
        let value = value.filter(|value| !value.is_empty());
        if self.settings.read_untracked().get(self.key) != value.as_ref() {
            self.settings.update(|settings| match value {
                Some(value) => drop(settings.insert(self.key.to_owned(), value)),
                None => drop(settings.remove(self.key)),
            });
        }
    }
}
