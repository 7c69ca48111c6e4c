//! From the files to the function in the panes.

use spillscope_core::engine::{Document, Input, Origin, Shown, Text};
use spillscope_core::teach::course::{Lesson, is_lesson};
use spillscope_core::{Error, Options, Result};

use crate::{Choices, Shared};

/// What the files, as they now stand, give.
#[derive(Clone, Default, PartialEq)]
pub struct Reading {
    pub shown: Option<Shared<Shown>>,
    pub problem: Option<Error>,
    /// Whether `shown` is from before a slip in typing. Nothing may vouch for it or export it.
    pub is_stale: bool,
}

/// An edit of the After pane.
#[derive(Clone, PartialEq)]
pub struct Edit {
    original: Shared<Shown>,
    /// As [`edit_key`] gives it.
    pub key: String,
    pub text: Text,
    /// From the last text that could be read.
    pub shown: Option<Shared<Shown>>,
    pub unreadable: Option<Error>,
}

/// `None` for a program or a lesson, which `lab` and `questions::lessons` read.
pub fn document(files: Vec<Input>, settings: &Choices) -> Option<Result<Document>> {
    if files.is_empty() || settings.is_program.get() {
        return None;
    }
    if let [file] = &files[..]
        && is_lesson(&file.text)
        && settings.lesson.get().is_none()
    {
        return Lesson::read(&file.text, crate::Settings::KEYS)
            .and_then(|lesson| lesson.work(""))
            .err()
            .map(Err);
    }
    let options = Options {
        pass: settings.pass.get(),
        target: settings.target.get(),
        cpu: settings.cpu.get(),
        features: settings.features.get(),
        relocation_model: settings.relocation_model.get(),
        strategy: settings.strategy.get(),
        block_size: settings.block_size.get().filter(|threads| (1..=Options::MOST_THREADS).contains(threads)),
        shared_bytes: settings.shared_bytes.get(),
    };
    let mut document = Document::open(files, options);
    if let Ok(document) = &mut document
        && settings.swapped.get()
    {
        document.swap();
    }
    Some(document)
}

/// Those that are not allowed, which only a damaged link has, are ignored.
pub fn with_trips(document: Shared<Document>, settings: &Choices) -> Shared<Document> {
    let trips = settings.trips.get();
    if trips.is_empty() {
        return document;
    }
    Document::clone(&document).with_trips(trips).map_or(document, Shared::new)
}

impl Reading {
    pub fn new(shown: Result<Shown>) -> Self {
        let problem = match &shown {
            Err(error) | Ok(Shown { origin: Origin::NotLowered(error), .. }) => Some(error.clone()),
            Ok(_) => None,
        };
        Self { shown: shown.ok().map(Shared::new), problem, is_stale: false }
    }

    /// The same problem, with the view of `last` if that was a good one.
    pub fn or_stale(self, last: &Self) -> Self {
        if last.shown.is_none() || last.problem.is_some() && !last.is_stale {
            return self;
        }
        Self { shown: last.shown.clone(), is_stale: true, ..self }
    }
}

impl Edit {
    pub fn new(original: Shared<Shown>, key: String, text: Text, last: Option<&Self>) -> Self {
        let last = last.filter(|last| last.original == original);
        if let Some(last) = last.filter(|last| last.text == text) {
            return last.clone();
        }
        let (shown, unreadable) = match original.edited(&text) {
            Ok(edited) => (Some(Shared::new(edited)), None),
            Err(error) => (last.and_then(|last| last.shown.clone()), Some(error)),
        };
        Self { original, key, text, shown, unreadable }
    }
}

/// What an edit is kept under. Links carry this.
pub fn edit_key(shown: &Shown) -> String {
    let hash =
        crate::names::hash(shown.trace.before.instructions().flat_map(|(_, each)| each.text().bytes()));
    let settings = shown.settings();
    let passes: String = shown.passes().iter().map(|pass| pass.name).collect();
    let strategy = settings.strategy.as_deref().unwrap_or_default();
    format!(
        "{} {hash:x} {}{} {passes} {strategy}",
        shown.trace.before.name(),
        settings.cpu.value,
        settings.features
    )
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
