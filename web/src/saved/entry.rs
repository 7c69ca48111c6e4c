//! What is known of a piece of saved work without its files, in `localStorage` and `sessionStorage`.

use std::collections::BTreeSet;

use leptos::prelude::window;
use spillscope_core::engine::Input;
use spillscope_core::view::work::{Settings, VERSION, Work};
use wasm_bindgen::JsValue;
use web_sys::Storage;

use crate::Provenance;

/// A tab that crashed never lets go of its entry, so a hold ends by itself after a week.
const HOLD_MILLISECONDS: u64 = 7 * 24 * 3_600_000;

#[derive(Clone, Default)]
pub struct Entry {
    /// The time of its making, then a random part.
    pub id: String,
    pub title: String,
    pub provenance: Provenance,
    pub settings: Settings,
}

thread_local! {
    static HOLD_KEY: String = format!("{}{}", hold_prefix(), new_id());
}

impl Entry {
    fn encode(&self, files: Vec<Input>) -> String {
        let mut settings = self.settings.clone();
        let provenance = (self.provenance as u8).to_string();
        for (key, value) in [("/id", &self.id), ("/title", &self.title), ("/provenance", &provenance)] {
            settings.insert(key.to_owned(), value.clone());
        }
        Work { files, settings }.to_json()
    }

    fn decode(json: &str) -> Option<(Self, Vec<Input>)> {
        let Work { files, mut settings } = Work::from_json(json)?;
        let provenance = match settings.remove("/provenance")?.as_str() {
            "0" => Provenance::Supplied,
            "1" => Provenance::Opened,
            _ => Provenance::Typed,
        };
        let (id, title) = (settings.remove("/id")?, settings.remove("/title")?);
        Some((Self { id, title, provenance, settings }, files))
    }

    /// For every tab to find.
    pub fn publish(&self) -> Result<(), JsValue> {
        local()?.set_item(&key(&self.id), &self.encode(Vec::new()))
    }

    /// For this tab to find after a reload.
    pub fn remember(&self, files: Vec<Input>) -> Result<(), JsValue> {
        session()?.set_item(&key(""), &self.encode(files))
    }

    pub fn remembered() -> Option<(Self, Vec<Input>)> {
        Self::decode(&session().ok()?.get_item(&key("")).ok()??)
    }

    pub fn forget() {
        _ = session().and_then(|storage| storage.remove_item(&key("")));
    }

    /// Newest first.
    pub fn published() -> Vec<Self> {
        values(&key("")).iter().rev().filter_map(|json| Some(Self::decode(json)?.0)).collect()
    }

    pub fn withdraw(id: &str) {
        _ = local().and_then(|storage| storage.remove_item(&key(id)));
    }

    /// Tells other tabs that this one shows the entry.
    pub fn hold(&self) {
        let value = format!("{} {}", js_sys::Date::now() as u64, self.id);
        _ = local().and_then(|storage| HOLD_KEY.with(|key| storage.set_item(key, &value)));
    }

    pub fn release() {
        _ = local().and_then(|storage| HOLD_KEY.with(|key| storage.remove_item(key)));
    }

    /// Whether some tab shows it.
    pub fn is_held(&self) -> bool {
        let oldest = js_sys::Date::now() as u64 - HOLD_MILLISECONDS;
        let holds = values(&hold_prefix());
        let mut holds = holds.iter().filter_map(|hold| hold.split_once(' '));
        holds.any(|(time, id)| id == self.id && time.parse().is_ok_and(|time: u64| time > oldest))
    }

    /// In milliseconds since 1970.
    pub fn made(&self) -> u64 {
        self.id.split('.').next().and_then(|time| time.parse().ok()).unwrap_or_default()
    }
}

pub fn new_id() -> String {
    format!("{}.{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e9) as u32)
}

fn key(id: &str) -> String {
    format!("spillscope.v{VERSION}.work.{id}")
}

fn hold_prefix() -> String {
    format!("spillscope.v{VERSION}.tab.")
}

/// Of the keys in `localStorage` that start so, in their order.
fn values(prefix: &str) -> Vec<String> {
    let Ok(storage) = local() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let keys: BTreeSet<String> = keys.filter(|name| name.starts_with(prefix)).collect();
    keys.iter().filter_map(|name| storage.get_item(name).ok()?).collect()
}

fn local() -> Result<Storage, JsValue> {
    window().local_storage()?.ok_or("its storage is blocked".into())
}

fn session() -> Result<Storage, JsValue> {
    window().session_storage()?.ok_or("its storage is blocked".into())
}
