//! The files of saved work, in IndexedDB, which has room for large ones.

use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::window;
use spillscope_core::engine::Input;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode};

use crate::dom;

const STORE: &str = "files";

pub async fn put(id: &str, files: &[Input]) -> Result<(), JsValue> {
    let record = Array::new();
    for file in files {
        record.push(&Array::of2(&file.name.as_str().into(), &Uint8Array::from(file.text.as_bytes())));
    }
    transact(&|store| store.put_with_key(&record, &id.into())).await.map(drop)
}

pub async fn get(id: &str) -> Result<Vec<Input>, JsValue> {
    let record: Array =
        transact(&|store| store.get(&id.into())).await?.dyn_into().map_err(|_| "it is no longer there")?;
    let file = |file: JsValue| {
        let file: Array = file.unchecked_into();
        Input {
            name: file.get(0).as_string().unwrap_or_default(),
            text: dom::decode(&file.get(1).unchecked_into()),
        }
    };
    Ok(record.iter().map(file).collect())
}

pub async fn delete(id: &str) {
    _ = transact(&|store| store.delete(&id.into())).await;
}

/// Makes one request, and gives its result once the transaction is on disk.
async fn transact(ask: &dyn Fn(IdbObjectStore) -> Result<IdbRequest, JsValue>) -> Result<JsValue, JsValue> {
    let transaction =
        database().await?.transaction_with_str_and_mode(STORE, IdbTransactionMode::Readwrite)?;
    let request = ask(transaction.object_store(STORE)?)?;
    let ended = Promise::new(&mut |resolve, reject| {
        transaction.set_oncomplete(Some(&resolve));
        transaction.set_onabort(Some(&reject));
    });
    JsFuture::from(ended).await.map_err(|_| "its storage is full")?;
    request.result()
}

async fn database() -> Result<IdbDatabase, JsValue> {
    thread_local! {
        /// One connection, so that writes land in the order in which they were made.
        static OPENED: Result<(IdbRequest, Promise), JsValue> = open();
    }
    let (request, opened) = OPENED.with(Clone::clone)?;
    JsFuture::from(opened).await.map_err(|_| "its storage is blocked")?;
    Ok(request.result()?.unchecked_into())
}

fn open() -> Result<(IdbRequest, Promise), JsValue> {
    let request = window()
        .indexed_db()?
        .ok_or("its storage is blocked")?
        .open_with_u32("spillscope", super::VERSION)?;
    let created = request.clone();
    request.set_onupgradeneeded(Some(&dom::callback(move || {
        _ = created
            .result()
            .and_then(|database| database.unchecked_into::<IdbDatabase>().create_object_store(STORE));
    })));
    let opened = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    Ok((request.into(), opened))
}
