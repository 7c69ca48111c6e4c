//! The npm package: the core's entry points as JavaScript functions, with TypeScript types.

mod allocate;
mod lower;
mod report;
mod verify;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// Plain objects and `null`, as `JSON.parse` would give.
fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// Reads an optional options object.
fn from_js<T: DeserializeOwned + Default>(options: JsValue) -> Result<T, JsError> {
    Ok(serde_wasm_bindgen::from_value::<Option<T>>(options)?.unwrap_or_default())
}
