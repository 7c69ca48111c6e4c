//! The npm package: the core's entry points as JavaScript functions, with TypeScript types.

mod allocate;
mod grade;
mod lower;
mod options;
mod report;
#[cfg(test)]
mod typescript;
mod verify;

use js_sys::Uint8Array;
use serde::Serialize;
use spillscope_core::engine::Text;
use wasm_bindgen::prelude::*;

/// Faster than the standard library's allocator for wasm, and smaller.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("../types.d.ts");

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
    fn encode(this: &TextEncoder, text: &JsValue) -> Vec<u8>;
}

/// A string, or the bytes of a file.
fn text(source: &JsValue) -> Result<Text, JsError> {
    let bytes = match source.dyn_ref::<Uint8Array>() {
        Some(bytes) => bytes.to_vec(),
        // The host's encoder is many times faster than the loop that wasm-bindgen passes strings with.
        None if source.is_string() => TextEncoder::new().encode(source),
        None => return Err(JsError::new("the source must be a string, or the bytes of a file")),
    };
    Ok(spillscope_core::decode(&bytes))
}

/// Plain objects and `null`, as `JSON.parse` would give.
fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
