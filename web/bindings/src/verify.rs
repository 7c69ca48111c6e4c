//! `verify`.

use spillscope_core::import::{self, Input};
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
export interface VerifiedPass extends VerifiedFunction {
  /** LLVM's short name. */
  pass: string;
  /** What lies between the two dumps: the pass, or "passes up to" it where the log may leave some out. */
  covers: string;
}
export interface VerifiedLog {
  /** What was assumed or left out. An error that the compiler reported comes first. */
  notes: string[];
  /** Each has the verdict of its first violated pass, else of its first unknown one. */
  functions: (VerifiedFunction & { passes: VerifiedPass[]; /** Other passes that changed the code. */ unchecked: string[] })[];
}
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
        let log = import::open(vec![Input::new("", text(&before)?)], GivenOptions::new(after)?.settings()?)?;
        return to_js(&log.verify_passes()?);
    }
    let options = GivenOptions::new(options)?.settings()?;
    to_js(&spillscope_core::check::verify(text(&before)?, text(&after)?, &options)?)
}
