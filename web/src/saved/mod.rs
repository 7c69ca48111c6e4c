//! Work that outlives a reload.
//!
//! Each piece of work is an [`Entry`] in `localStorage` and its files in IndexedDB, under one id.
//! A tab writes only under an id that it made itself, so two tabs never overwrite each other,
//! and it remembers in `sessionStorage` which entry it shows.

mod entry;
pub mod recent;
mod texts;

use std::cell::RefCell;
use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::engine::Input;
use spillscope_core::view::work::Work;
use spillscope_worker::{Bundle, File};
use wasm_bindgen::JsValue;
use web_sys::Event;

use self::entry::Entry;
use crate::{Opened, Page, Provenance, Tone, dom, examples};

/// Larger inputs are not copied into the browser's storage.
const LARGEST: usize = 32 << 20;
/// So many entries are kept of work that exists elsewhere too. Typed work stays until it is removed.
const KEPT: usize = 8;

#[derive(Default)]
struct Tab {
    entry: Entry,
    /// The `Opened::count` for which this tab made the entry's id.
    made_for: Option<u32>,
    /// Set while opening an entry whose files are stored already.
    resuming: bool,
    /// Counts the changes of text.
    revision: u32,
    /// By id, typed work that is not in storage, yet or at all.
    unsaved: BTreeMap<String, Version>,
    /// By id, what waits to be written. Only the latest version waits, however fast the user types.
    queue: BTreeMap<String, Version>,
    is_writing: bool,
    has_asked_to_persist: bool,
    /// What was said of a failure to save, and for which id.
    warning: Option<(String, String)>,
}

#[derive(Clone)]
struct Version {
    entry: Entry,
    files: Vec<File>,
    revision: u32,
}

thread_local! {
    static TAB: RefCell<Tab> = RefCell::default();
}

/// Saves the page's work whenever it changes.
pub fn keep(page: Page) {
    let function = Memo::new(move |_| page.outline.get()?.function.clone());
    Effect::new(move |previous: Option<Opened>| {
        let opened = page.opened.get();
        let has_new_text = previous.is_none_or(|previous| {
            previous.count != opened.count
                || !File::are_same(&previous.files, &opened.files)
                || previous.settings.hand_in != opened.settings.hand_in
                || previous.settings.edits != opened.settings.edits
        });
        if !opened.files.is_empty() {
            save(page, &opened, function.get(), has_new_text);
        }
        opened
    });

    dom::listen(&window(), "pagehide", |_: Event| {
        Entry::release();
        // A reload cuts short the last writes to IndexedDB, so their text goes with the tab's entry.
        TAB.with_borrow(|tab| {
            if let Some(version) = tab.unsaved.get(&tab.entry.id) {
                // A long text would not fit there.
                let input = |file: &File| Some(Input::new(&file.name, file.content.short()?.clone()));
                _ = version
                    .files
                    .iter()
                    .map(input)
                    .collect::<Option<_>>()
                    .map(|files| tab.entry.remember(files));
            }
        });
    });
    dom::listen(&window(), "pageshow", |_: Event| TAB.with_borrow(|tab| tab.entry.hold()));
    dom::listen(&window(), "beforeunload", |event: Event| {
        if TAB.with_borrow(|tab| !tab.unsaved.is_empty()) {
            event.prevent_default();
        }
    });
    // Each place in the tab's history has the id of the work that was open there.
    dom::listen(&window(), "popstate", move |_: Event| {
        let id = window().history().and_then(|history| history.state()).ok().and_then(|id| id.as_string());
        if let Some(entry) = earlier().into_iter().find(|entry| Some(&entry.id) == id.as_ref()) {
            resume(page, entry);
        }
    });
}

fn save(page: Page, opened: &Opened, function: Option<String>, has_new_text: bool) {
    let (names, size) =
        (File::title(&opened.files), opened.files.iter().map(|file| file.content.size()).sum());
    let title = function.map_or(names.clone(), |function| format!("{function} · {names}"));
    let (entry, to_write) = TAB.with_borrow_mut(|tab| tab.follow(opened, title, has_new_text));
    if let Ok(history) = window().history()
        && history.state().ok().and_then(|id| id.as_string()).as_ref() != Some(&entry.id)
    {
        _ = history.replace_state(&entry.id.as_str().into(), "");
    }
    if has_new_text {
        entry.hold();
    }
    if size > LARGEST {
        Entry::forget();
        return warn(page, &entry, &format!("it is larger than {} MB", LARGEST >> 20));
    }
    // Only the tab that made the id speaks for it to other tabs.
    let is_own = TAB.with_borrow(|tab| tab.made_for == Some(opened.count));
    let published = if is_own { entry.publish() } else { Ok(()) };
    if let Err(error) = published.and_then(|()| entry.remember(Vec::new())) {
        return warn(page, &entry, &dom::describe(&error));
    }
    let Some(version) = to_write else { return };
    let was_writing = TAB.with_borrow_mut(|tab| {
        tab.queue.insert(entry.id, version);
        std::mem::replace(&mut tab.is_writing, true)
    });
    if !was_writing {
        spawn_local(write_queue(page, size));
    }
}

impl Tab {
    /// Brings the entry up to date, and gives the files if they need writing.
    fn follow(&mut self, opened: &Opened, title: String, has_new_text: bool) -> (Entry, Option<Version>) {
        let needs_writing = !std::mem::take(&mut self.resuming) && has_new_text;
        let is_fork = needs_writing && self.made_for.replace(opened.count) != Some(opened.count);
        let id = if is_fork { entry::new_id() } else { self.entry.id.clone() };
        self.entry =
            Entry { id, title, provenance: opened.provenance, settings: opened.settings.to_stored() };
        if !needs_writing {
            return (self.entry.clone(), None);
        }
        self.revision += 1;
        let version =
            Version { entry: self.entry.clone(), files: opened.files.clone(), revision: self.revision };
        if opened.provenance == Provenance::Typed {
            self.unsaved.insert(self.entry.id.clone(), version.clone());
            if !std::mem::replace(&mut self.has_asked_to_persist, true) {
                ask_to_persist();
            }
        }
        (self.entry.clone(), Some(version))
    }
}

/// Without this, a browser that is short of room may clear the site's storage.
fn ask_to_persist() {
    let storage = window().navigator().storage();
    // A page that is not served securely has none.
    if !storage.is_undefined() {
        _ = storage.persist();
    }
}

async fn write_queue(page: Page, bytes: usize) {
    loop {
        // Copying a large file takes a few frames, so it waits until the file is on screen.
        if bytes > 1 << 20 {
            dom::sleep(500).await;
        }
        let Some((id, version)) = TAB.with_borrow_mut(|tab| tab.queue.pop_first()) else { break };
        match texts::put(&id, &version.files).await {
            Ok(()) => written(page, &version),
            Err(error) => warn(page, &version.entry, &dom::describe(&error)),
        }
    }
    TAB.with_borrow_mut(|tab| tab.is_writing = false);
    let all = Entry::published();
    for provenance in [Provenance::Supplied, Provenance::Opened] {
        all.iter().filter(|entry| entry.provenance == provenance).skip(KEPT).for_each(remove);
    }
}

fn written(page: Page, version: &Version) {
    let id = &version.entry.id;
    let warning = TAB.with_borrow_mut(|tab| {
        tab.unsaved.retain(|_, other| other.revision != version.revision);
        tab.warning.take_if(|(other, _)| other == id && !tab.unsaved.contains_key(id))
    });
    if let Some((_, message)) = warning {
        page.retract(&message);
    }
}

/// Says once that the work is not kept.
fn warn(page: Page, entry: &Entry, reason: &str) {
    if entry.provenance == Provenance::Supplied {
        return;
    }
    let message = format!(
        "This work may not survive a reload, as the browser cannot keep it: {reason}. Share, Save as a file keeps a copy."
    );
    let warning = (entry.id.clone(), message.clone());
    if TAB.with_borrow_mut(|tab| tab.warning.replace(warning.clone())) != Some(warning) {
        page.notify(Tone::Warn, message);
    }
}

/// What some tab shows is left alone.
fn remove(entry: &Entry) {
    if entry.is_held() {
        return;
    }
    let id = entry.id.clone();
    TAB.with_borrow_mut(|tab| (tab.unsaved.remove(&id), tab.queue.remove(&id)));
    Entry::withdraw(&id);
    spawn_local(async move { texts::delete(&id).await });
}

/// All work but what is open, newest first.
fn earlier() -> Vec<Entry> {
    let mut entries: BTreeMap<_, _> = Entry::published().into_iter().map(|it| (it.id.clone(), it)).collect();
    TAB.with_borrow(|tab| {
        entries.extend(tab.unsaved.iter().map(|(id, version)| (id.clone(), version.entry.clone())));
        entries.remove(&tab.entry.id);
    });
    entries.into_values().rev().collect()
}

/// Opens what this tab showed before, or else the newest work of any tab, or else the first example.
pub fn restore(page: Page) {
    match Entry::remembered().or_else(|| Some((Entry::published().into_iter().next()?, Vec::new()))) {
        Some((entry, files)) if files.is_empty() => resume(page, entry),
        Some((entry, files)) => {
            page.open_as(Work { files, settings: entry.settings.clone() }, Provenance::Typed);
            // This tab made the id, and finishes the write that was cut short under it.
            let count = page.opened_count.get_untracked();
            TAB.with_borrow_mut(|tab| (tab.entry, tab.made_for) = (entry, Some(count)));
        }
        None => {
            page.is_first_visit.set(true);
            page.open(examples::first());
        }
    }
}

fn resume(page: Page, entry: Entry) {
    let request = page.request();
    let in_memory = TAB.with_borrow(|tab| tab.unsaved.get(&entry.id).or(tab.queue.get(&entry.id)).cloned());
    spawn_local(async move {
        let files: Result<_, JsValue> = match in_memory {
            Some(version) => Ok(version.files),
            None => texts::get(&entry.id).await,
        };
        match files {
            _ if !page.is_latest(request) => {}
            Ok(files) => {
                page.answer(
                    request,
                    Ok(Bundle { files, settings: entry.settings.clone() }),
                    entry.provenance,
                );
                TAB.with_borrow_mut(|tab| (tab.entry, tab.resuming) = (entry, true));
            }
            Err(error) => {
                if entry.provenance != Provenance::Supplied {
                    let (title, cause) = (entry.title, dom::describe(&error));
                    page.notify(Tone::Warn, format!("The browser could not give back {title}: {cause}."));
                }
                if page.opened_count.get_untracked() == 0 {
                    page.answer(request, Ok(examples::first().into()), Provenance::Supplied);
                }
            }
        }
    });
}
