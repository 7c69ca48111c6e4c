//! Starting a worker. Its script is a blob, which a page that is opened from disk may also run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;

use js_sys::WebAssembly;
use leptos::prelude::document;
use spillscope_worker::Bulk;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Worker;

use crate::dom;

/// Gives a new worker that runs `spillscope_worker::serve`, or says why it cannot.
pub type Launcher = fn() -> Pin<Box<dyn Future<Output = Result<Worker, String>>>>;

/// The first message is the compiled module, whose `main` listens for the rest.
const START: &str = "\nonmessage = ({ data }) => wasm_bindgen.initSync({ module: data });";

thread_local! {
    /// The script's address and the module. With these kept, starting again takes a moment and no network.
    static LOADED: RefCell<Option<(String, JsValue)>> = const { RefCell::new(None) };
}

pub fn site_launcher() -> Pin<Box<dyn Future<Output = Result<Worker, String>>>> {
    Box::pin(async {
        let (script, module) = match LOADED.with_borrow(Clone::clone) {
            Some(loaded) => loaded,
            None => load().await?,
        };
        let worker = Worker::new(&script).map_err(refused)?;
        worker.post_message(&module).map_err(refused)?;
        LOADED.set(Some((script, module)));
        Ok(worker)
    })
}

async fn load() -> Result<(String, JsValue), String> {
    let glue = dom::asset("engine/worker.js").await?;
    let module =
        JsFuture::from(WebAssembly::compile(&dom::asset_bytes("engine/worker_bg.wasm").await?.into()));
    let script = Bulk::new(format!("{glue}{}{START}", define_address_of()));
    let script = dom::object_url("text/javascript", &script);
    Ok((script.map_err(refused)?, module.await.map_err(refused)?))
}

/// A script in a blob knows neither where the site is nor which tables the one-file page has inside it.
fn define_address_of() -> String {
    let mut inside = BTreeMap::new();
    for link in document()
        .document_element()
        .iter()
        .flat_map(|root| dom::find_all(root, "link[data-asset^='tables/']"))
    {
        inside.extend(link.get_attribute("data-asset").zip(link.get_attribute("href")));
    }
    let known = serde_json::to_string(&(inside, document().base_uri().ok().flatten())).unwrap_or_default();
    format!(
        "\nconst [inside, site] = {known};\nself.addressOf = path => inside[path] ?? new URL(path, site).href;"
    )
}

fn refused(error: JsValue) -> String {
    format!("Could not start the engine: {}", dom::describe(&error))
}
