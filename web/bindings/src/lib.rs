//! The npm package: the core's entry points as JavaScript functions, with TypeScript types.

mod allocate;
mod lower;
mod options;
mod report;
mod verify;

use js_sys::JsString;
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// Faster than the standard library's allocator for wasm, and smaller.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
extern "C" {
    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsString) -> Vec<u8>;
}

/// The host's encoder is many times faster than the loop that wasm-bindgen passes strings with.
fn text(source: &JsString) -> Result<String, JsError> {
    if !source.is_string() {
        return Err(JsError::new("the source must be a string"));
    }
    Ok(String::from_utf8(TextEncoder::new().encode(source))?)
}

/// Plain objects and `null`, as `JSON.parse` would give.
fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
