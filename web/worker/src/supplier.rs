//! Fetches a target's instruction table when an input first needs it.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{XmlHttpRequest, XmlHttpRequestResponseType};

use crate::protocol::Reply;
use crate::server::{announce, post};

#[wasm_bindgen]
extern "C" {
    /// Of a file of the site. The script that starts the worker defines this.
    #[wasm_bindgen(js_name = addressOf)]
    fn address_of(path: &str) -> String;
}

/// The core asks in the middle of its work, so this waits. Only the worker does: the page can still end it.
pub fn fetch_table(file: &str) -> String {
    let path = format!("tables/{file}");
    announce(format!("Loading {path}"));
    text_at(&address_of(&path)).unwrap_or_else(|| {
        post(&Reply::Unable(format!("Could not load {path}, which this input needs.")));
        wasm_bindgen::throw_str("the page ends this worker")
    })
}

fn text_at(address: &str) -> Option<String> {
    let request = XmlHttpRequest::new().ok()?;
    request.open_with_async("GET", address, false).ok()?;
    // Bytes are copied into wasm at once, and a string letter by letter.
    request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
    request.send().ok()?;
    if request.status().ok()? != 200 {
        return None;
    }
    String::from_utf8(Uint8Array::new(&request.response().ok()?).to_vec()).ok()
}
