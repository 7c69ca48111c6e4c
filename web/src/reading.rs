//! From the files to the function in the panes.

use leptos::prelude::*;
use spillscope_core::Options;
use spillscope_core::engine::{Document, Origin, Shown};

use crate::{Page, Shared};

pub fn install(page: Page) {
    let options = Memo::new(move |_| {
        let settings = page.settings.read();
        let setting = |key: &str| settings.get(key).cloned();
        Options {
            pass: setting("pass"),
            target: setting("target"),
            cpu: setting("cpu"),
            features: setting("features"),
            relocation_model: setting("relocation_model"),
            strategy: setting("strategy"),
        }
    });
    // The `opened_count` of the work that the document is from.
    let document_of = StoredValue::new(0);
    let swapped = page.choice("swapped");

    Effect::new(move || {
        let files = page.files.get();
        if page.language.is_on() || files.is_empty() {
            page.problem.set(None);
            return page.document.set(None);
        }
        match Document::open(files, options.get()) {
            Ok(mut document) => {
                if swapped.is_on() {
                    document.swap();
                }
                document_of.set_value(page.opened_count.get_untracked());
                page.document.set(Some(document));
            }
            Err(error) => {
                page.problem.set(Some(error));
                // The panes keep their last view, but other files' functions are no longer on offer.
                if document_of.get_value() != page.opened_count.get_untracked() {
                    page.document.set(None);
                }
            }
        }
    });

    Effect::new(move |previous: Option<Option<(u32, usize)>>| {
        let (index, log_pass) = (page.function.get()?, page.log_pass.number());
        let document = page.document.read();
        let subject = (document_of.get_value(), index);
        // The settings already belong to other files, which are about to be read.
        if subject.0 != page.opened_count.get_untracked() {
            return None;
        }
        let is_new = previous.flatten() != Some(subject);
        let shown = document.as_ref()?.show(index, log_pass);
        let problem = match &shown {
            Err(error) | Ok(Shown { origin: Origin::NotLowered(error), .. }) => Some(error.clone()),
            Ok(_) => None,
        };
        // A slip while typing leaves the last good view.
        let keeps_view = problem.is_some() && !is_new && page.editing.get_untracked();
        page.problem.set(problem);
        match shown {
            _ if keeps_view => {}
            Ok(shown) => page.show(Shared::new(shown)),
            Err(_) => page.clear(),
        }
        if is_new {
            page.reveal_selection();
        }
        Some(subject)
    });
}

/// How a link names a function: by its name, with `#2`, `#3` and so on for later namesakes.
pub fn function_key(document: &Document, index: usize) -> String {
    let names = &document.names;
    let Some(name) = names.get(index) else { return String::new() };
    match names[..index].iter().filter(|other| *other == name).count() {
        0 => name.to_string(),
        earlier => format!("{name}#{}", earlier + 1),
    }
}

pub fn find_function(document: &Document, key: &str) -> Option<usize> {
    let names = &document.names;
    let nth = |name: &str, nth: usize| {
        (0..names.len()).filter(|&index| names[index] == name).nth(nth.checked_sub(1)?)
    };
    nth(key, 1).or_else(|| key.rsplit_once('#').and_then(|(name, number)| nth(name, number.parse().ok()?)))
}
