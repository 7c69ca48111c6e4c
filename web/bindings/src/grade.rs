//! `grade`.

use spillscope_core::teach::grading::{self, GradeOptions};
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::{text, to_js};

/// Grades a student's allocation of a program in the teaching language. It throws only for a fault in the program or the options.
#[wasm_bindgen(unchecked_return_type = "Grade")]
pub fn grade(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] program: JsValue,
    #[wasm_bindgen(js_name = handIn, unchecked_param_type = "string | Uint8Array")] hand_in: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Partial<GradeOptions>")] options: JsValue,
) -> Result<JsValue, JsError> {
    let options: GradeOptions = GivenOptions::new(options)?.finish()?;
    to_js(&grading::grade(&text(&program)?, &text(&hand_in)?, &options)?)
}
