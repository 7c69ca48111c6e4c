//! Work that outlives a reload.
//!
//! Each piece of work is an [`Entry`] in `localStorage` and its files in IndexedDB, under one id.
//! A tab writes only under an id that it made itself, so two tabs never overwrite each other,
//! and it remembers in `sessionStorage` which entry it shows.

mod texts;

use std::cell::RefCell;

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::engine::Input;
use spillscope_core::view::work::{Settings, VERSION, Work};
use wasm_bindgen::JsValue;
use web_sys::{Event, Storage};

use crate::widgets::{boxed, button, heading, item};
use crate::{Page, Provenance, Tone, dom, examples};

/// Larger inputs are not copied into the browser's storage.
const LARGEST: usize = 32 << 20;
/// So many entries are kept of work that exists elsewhere too. Typed work stays until it is removed.
const KEPT: usize = 8;

#[derive(Clone, Default)]
struct Entry {
    /// The time of its making, then a random part.
    id: String,
    title: String,
    provenance: Option<Provenance>,
    settings: Settings,
}

#[derive(Default)]
struct Tab {
    entry: Entry,
    /// The `opened_count` for which this tab made the entry's id.
    made_for: Option<u32>,
    /// Set while opening an entry whose files are stored already.
    resuming: bool,
    /// Files that are not in storage, yet or at all.
    unsaved: Vec<(Entry, Vec<Input>)>,
}

thread_local! {
    static TAB: RefCell<Tab> = RefCell::default();
}

impl Entry {
    fn encode(&self, files: Vec<Input>) -> String {
        let mut settings = self.settings.clone();
        let provenance = self.provenance.map_or(0, |provenance| provenance as u8).to_string();
        for (key, value) in [("/id", &self.id), ("/title", &self.title), ("/provenance", &provenance)] {
            settings.insert(key.to_owned(), value.clone());
        }
        Work { files, settings }.to_json()
    }

    fn decode(json: &str) -> Option<Self> {
        let mut settings = Work::from_json(json)?.settings;
        let provenance = settings.remove("/provenance")?.parse::<usize>().ok()?;
        let provenance =
            [Provenance::Supplied, Provenance::Opened, Provenance::Typed].get(provenance).copied();
        Some(Self { id: settings.remove("/id")?, title: settings.remove("/title")?, provenance, settings })
    }

    /// Only the tab that made the id speaks for it to other tabs.
    fn store(&self, is_own: bool) -> Result<(), JsValue> {
        let json = self.encode(Vec::new());
        if is_own {
            local()?.set_item(&key(&self.id), &json)?;
        }
        session()?.set_item(&key(""), &json)
    }

    fn is_typed(&self) -> bool {
        self.provenance == Some(Provenance::Typed)
    }
}

fn key(id: &str) -> String {
    format!("spillscope.v{VERSION}.work.{id}")
}

fn local() -> Result<Storage, JsValue> {
    window().local_storage()?.ok_or("its storage is blocked".into())
}

fn session() -> Result<Storage, JsValue> {
    window().session_storage()?.ok_or("its storage is blocked".into())
}

/// The stored entries, newest first.
fn stored() -> Vec<Entry> {
    let Ok(storage) = local() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let keys: std::collections::BTreeSet<String> = keys.filter(|name| name.starts_with(&key(""))).collect();
    keys.iter().rev().filter_map(|name| Entry::decode(&storage.get_item(name).ok()??)).collect()
}

fn remove(id: String) {
    TAB.with_borrow_mut(|tab| tab.unsaved.retain(|(entry, _)| entry.id != id));
    _ = local().and_then(|storage| storage.remove_item(&key(&id)));
    spawn_local(async move { texts::delete(&id).await });
}

/// Saves the page's work whenever it changes.
pub fn keep(page: Page) {
    let warned = StoredValue::new(None);
    let warn = move |reason: String| {
        let subject = Some((page.opened_count.get_untracked(), page.provenance.get_untracked()));
        let is_own = page.provenance.get_untracked() != Provenance::Supplied;
        if warned.try_update_value(|warned| std::mem::replace(warned, subject)) != Some(subject) && is_own {
            page.notify(Tone::Warn, format!("This work may not survive a reload, as the browser cannot keep it: {reason}. Share, Save as a file keeps a copy."));
        }
    };
    let store = move |entry: &Entry| {
        let is_own = TAB.with_borrow(|tab| tab.made_for == Some(page.opened_count.get_untracked()));
        entry.store(is_own).inspect_err(|error| warn(dom::describe(error))).is_ok()
    };

    Effect::new(move |previous: Option<Vec<Input>>| {
        let (opened, provenance) = (page.opened_count.get(), page.provenance.get());
        let work = Work { files: page.files.get(), settings: page.settings.get() };
        let same_text = |(old, new): (&Input, &Input)| std::ptr::eq(old.text.as_str(), new.text.as_str());
        let same_files = previous.is_some_and(|files| {
            files.len() == work.files.len() && files.iter().zip(&work.files).all(same_text)
        });
        if work.files.is_empty() {
            return work.files;
        }
        let (entry, write_files) =
            TAB.with_borrow_mut(|tab| tab.follow(&work, provenance, opened, same_files));
        if work.size() > LARGEST {
            _ = session().and_then(|storage| storage.remove_item(&key("")));
            if entry.is_typed() {
                warn(format!("it is larger than {} MB", LARGEST >> 20));
            }
        } else if store(&entry) && write_files {
            let work = work.clone();
            spawn_local(async move {
                if let Err(error) = write(&entry.id, work).await {
                    warn(dom::describe(&error));
                }
            });
        }
        work.files
    });

    // A reload cuts short the last writes to IndexedDB, so their text goes with the tab's entry.
    dom::listen(&window(), "pagehide", |_: Event| {
        TAB.with_borrow(|tab| {
            if let Some((_, files)) = tab.unsaved.iter().find(|(entry, _)| entry.id == tab.entry.id) {
                _ = session()
                    .and_then(|storage| storage.set_item(&key(""), &tab.entry.encode(files.clone())));
            }
        });
    });
    dom::listen(&window(), "beforeunload", |event: Event| {
        if TAB.with_borrow(|tab| !tab.unsaved.is_empty()) {
            event.prevent_default();
        }
    });
}

impl Tab {
    /// Brings the entry up to date, and says whether the files need writing.
    fn follow(
        &mut self,
        work: &Work,
        provenance: Provenance,
        opened: u32,
        same_files: bool,
    ) -> (Entry, bool) {
        // A feature may keep typed text in a setting, and that too must not go under another tab's id.
        let is_new_text = |(key, value): (&String, &String)| {
            value.contains('\n') && self.entry.settings.get(key) != Some(value)
        };
        let must_fork = self.made_for != Some(opened) && work.settings.iter().any(is_new_text);
        let write_files = !std::mem::take(&mut self.resuming) && (!same_files || must_fork);
        if write_files && self.made_for.replace(opened) != Some(opened) {
            self.entry.id =
                format!("{}.{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32);
        }
        let id = std::mem::take(&mut self.entry.id);
        self.entry =
            Entry { id, title: work.title(), provenance: Some(provenance), settings: work.settings.clone() };
        if write_files && self.entry.is_typed() {
            self.unsaved.retain(|(entry, _)| entry.id != self.entry.id);
            self.unsaved.push((self.entry.clone(), work.files.clone()));
        }
        (self.entry.clone(), write_files)
    }
}

async fn write(id: &str, work: Work) -> Result<(), JsValue> {
    // Copying a large file takes a few frames, so it waits until the file is on screen.
    if work.size() > 1 << 20 {
        dom::sleep(500).await;
    }
    texts::put(id, &work.files).await?;
    TAB.with_borrow_mut(|tab| tab.unsaved.retain(|(entry, files)| entry.id != id || *files != work.files));
    let all = stored();
    for provenance in [Provenance::Supplied, Provenance::Opened] {
        all.iter()
            .filter(|entry| entry.provenance == Some(provenance))
            .skip(KEPT)
            .for_each(|entry| remove(entry.id.clone()));
    }
    Ok(())
}

/// Opens what this tab showed before, or else the newest work of any tab, or else the first example.
pub fn restore(page: Page) {
    let own = session().ok().and_then(|storage| storage.get_item(&key("")).ok()?).unwrap_or_default();
    let files = Work::from_json(&own).map(|work| work.files).unwrap_or_default();
    match Entry::decode(&own).or_else(|| stored().into_iter().next()) {
        Some(entry) if !files.is_empty() => {
            page.open_as(Work { files, settings: entry.settings.clone() }, Provenance::Typed);
            // This tab made the id, and finishes the write that was cut short under it.
            let opened = page.opened_count.get_untracked();
            TAB.with_borrow_mut(|tab| (tab.entry, tab.made_for) = (entry, Some(opened)));
        }
        Some(entry) => resume(page, entry),
        None => examples::open_first(page),
    }
}

fn resume(page: Page, entry: Entry) {
    let opened = page.opened_count.get_untracked();
    let unsaved = TAB.with_borrow(|tab| {
        tab.unsaved.iter().find(|(other, _)| other.id == entry.id).map(|(_, files)| files.clone())
    });
    spawn_local(async move {
        let files = match unsaved {
            Some(files) => Ok(files),
            None => texts::get(&entry.id).await,
        };
        match files {
            _ if page.opened_count.get_untracked() != opened => {}
            Ok(files) => {
                page.open_as(
                    Work { files, settings: entry.settings.clone() },
                    entry.provenance.unwrap_or(Provenance::Typed),
                );
                TAB.with_borrow_mut(|tab| (tab.entry, tab.resuming) = (entry, true));
            }
            Err(error) => {
                if entry.provenance != Some(Provenance::Supplied) {
                    page.notify(
                        Tone::Warn,
                        format!(
                            "The browser could not give back {}: {}.",
                            entry.title,
                            dom::describe(&error)
                        ),
                    );
                }
                if opened == 0 {
                    examples::open_first(page);
                }
            }
        }
    });
}

/// The user's earlier work, for the top of the Examples menu.
pub fn recent_menu(page: Page) -> Vec<AnyView> {
    let changed = RwSignal::new(());
    changed.track();
    let (current, mut entries) = TAB.with_borrow(|tab| {
        (tab.entry.id.clone(), tab.unsaved.iter().rev().map(|(entry, _)| entry.clone()).collect::<Vec<_>>())
    });
    let unsaved = entries.clone();
    entries.extend(stored().into_iter().filter(|entry| unsaved.iter().all(|other| other.id != entry.id)));
    entries.retain(|entry| entry.id != current && entry.provenance != Some(Provenance::Supplied));

    let mut parts = Vec::from_iter((!entries.is_empty()).then(|| heading("Recent")));
    for entry in entries {
        let made = entry.id.split('.').next().and_then(|time| time.parse::<u64>().ok()).unwrap_or_default();
        let made = js_sys::Date::new(&(made as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
        let detail = format!("{} {}", if entry.is_typed() { "Edited" } else { "Opened" }, String::from(made));
        let (id, title) = (entry.id.clone(), entry.title.clone());
        let forget = button("Remove", "muted", move || {
            remove(id.clone());
            changed.notify();
        });
        parts.push(boxed(
            "recent",
            vec![item("", &title, &detail, move || resume(page, entry.clone())), forget],
        ));
    }
    parts
}
