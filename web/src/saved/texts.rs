//! The files of saved work, in IndexedDB, which has room for large ones.

use std::cell::RefCell;

use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::window;
use spillscope_core::view::work::VERSION;
use spillscope_worker::File;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode};

use crate::dom;

const STORE: &str = "files";

type Connection = Result<(IdbRequest, Promise), JsValue>;

thread_local! {
    /// One connection, so that writes land in the order in which they were made.
    static CONNECTION: RefCell<Option<Connection>> = const { RefCell::new(None) };
}

pub async fn put(id: &str, files: &[File]) -> Result<(), JsValue> {
    let record = Array::new();
    for file in files {
        let bytes = match file.content.short() {
            Some(text) => Uint8Array::from(text.as_bytes()),
            None => dom::bytes_of(&file.content.blob()).await?,
        };
        record.push(&Array::of2(&file.name.as_str().into(), &bytes));
    }
    transact(&|store| store.put_with_key(&record, &id.into())).await.map(drop)
}

pub async fn get(id: &str) -> Result<Vec<File>, JsValue> {
    let record: Array =
        transact(&|store| store.get(&id.into())).await?.dyn_into().map_err(|_| "it is no longer there")?;
    let mut files = Vec::new();
    for file in record.iter() {
        let file: Array = file.unchecked_into();
        let content = dom::bulk_of_bytes(&file.get(1).unchecked_into())?;
        files.push(File { name: file.get(0).as_string().unwrap_or_default(), content });
    }
    Ok(files)
}

pub async fn delete(id: &str) {
    _ = transact(&|store| store.delete(&id.into())).await;
}

/// Makes one request, and gives its result once the transaction is on disk.
async fn transact(ask: &dyn Fn(IdbObjectStore) -> Result<IdbRequest, JsValue>) -> Result<JsValue, JsValue> {
    let begin =
        async || database().await?.transaction_with_str_and_mode(STORE, IdbTransactionMode::Readwrite);
    let mut transaction = begin().await;
    // The browser may close a connection at any time, and one that failed to open may open now.
    if transaction.is_err() {
        CONNECTION.take();
        transaction = begin().await;
    }
    let transaction = transaction?;
    let request = ask(transaction.object_store(STORE)?)?;
    let ended = Promise::new(&mut |resolve, reject| {
        transaction.set_oncomplete(Some(&resolve));
        transaction.set_onabort(Some(&reject));
    });
    JsFuture::from(ended).await.map_err(|_| "its storage is full")?;
    request.result()
}

async fn database() -> Result<IdbDatabase, JsValue> {
    let (request, opened) =
        CONNECTION.with_borrow_mut(|connection| connection.get_or_insert_with(open).clone())?;
    JsFuture::from(opened).await.map_err(|_| "its storage is blocked")?;
    Ok(request.result()?.unchecked_into())
}

fn open() -> Connection {
    let request =
        window().indexed_db()?.ok_or("its storage is blocked")?.open_with_u32("spillscope", VERSION)?;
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
