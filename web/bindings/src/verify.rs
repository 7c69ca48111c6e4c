//! `verify`.

use spillscope_core::engine::{Document, Input};
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::{text, to_js};

#[wasm_bindgen(typescript_custom_section)]
const OVERLOADS: &str = r#"
/** Checks that each function of `after` does what its namesake in `before` does. Throws if either file is unusable. */
export function verify(before: string | Uint8Array, after: string | Uint8Array, options?: Options): Verified;
/** Checks every pass of a log that it can, from register allocation on. */
export function verify(log: string | Uint8Array, options?: Options): VerifiedLog;
"#;

/// Checks that each function of `after` does what its namesake in `before` does. Throws if either
/// file is unusable. Given a pass log alone, it checks the passes.
#[wasm_bindgen(skip_typescript)]
pub fn verify(before: JsValue, after: JsValue, options: JsValue) -> Result<JsValue, JsError> {
    if !after.is_string() && !after.is_instance_of::<js_sys::Uint8Array>() && options.is_undefined() {
        let log =
            Document::open(vec![Input::new("", text(&before)?)], GivenOptions::new(after)?.settings()?)?;
        return to_js(&log.verify_passes()?);
    }
    let options = GivenOptions::new(options)?.settings()?;
    to_js(&spillscope_core::engine::verify(text(&before)?, text(&after)?, &options)?)
}
