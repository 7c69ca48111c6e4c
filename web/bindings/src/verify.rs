//! `verify`.

use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::{text, to_js};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface Site {
  side: "before" | "after";
  /** The instruction's index in its function. */
  id: number;
  /** The N of `bb.N`. */
  block: number;
  /** One-based, in that side's file. */
  line: number;
  text: string;
}
export interface Finding {
  /** All but `unmodelled` are violations. */
  kind: "wrong-value" | "wrong-mask" | "wrong-address" | "not-preserved" | "outside-frame"
    | "unencodable" | "before-mask-restore" | "unmodelled";
  message: string;
  /** Where it shows; null for a fault of the frame's layout. */
  instruction: Site | null;
  location: string | null;
  expected: string | null;
  found: string | null;
  /** The before function's instruction whose result was expected. */
  definedBy: Site | null;
  /** What overwrote that result or, if nothing did, put the wrong value there. */
  destroyedBy: Site | null;
  /** The after function's blocks from its entry to the fault. */
  path: number[];
}
export interface VerifiedFunction {
  name: string;
  verdict: "proved" | "violated" | "unknown";
  /** Why the verdict is unknown. */
  reason: string | null;
  findings: Finding[];
  /** How many of the before function's instructions read a spill slot. */
  reloads: number;
}
export interface Verified {
  functions: VerifiedFunction[];
}
"#;

/// Checks that each function of `after` does what its namesake in `before` does. Throws if either
/// file is unusable.
#[wasm_bindgen(unchecked_return_type = "Verified")]
pub fn verify(
    before: js_sys::JsString,
    after: js_sys::JsString,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsError> {
    let options = GivenOptions::new(options)?.settings()?;
    to_js(&spillscope_core::check::verify(text(&before)?, text(&after)?, &options)?)
}
