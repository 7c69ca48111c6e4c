//! `lower`.

use js_sys::{Object, Reflect};
use serde::Serialize;
use spillscope_core::Error;
use spillscope_core::engine::{Decision, Document};
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::{text, to_js};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Failure<'a> {
    name: &'a str,
    error: &'a Error,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoweredFunction<'a> {
    name: &'a str,
    passes: Vec<&'static str>,
    trace: Vec<Decision>,
    error: Option<Error>,
}

/// Lowers the spills in a `.mir` file. Throws if no function in it can be lowered.
#[wasm_bindgen(unchecked_return_type = "Lowered")]
pub fn lower(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] source: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsError> {
    let options = GivenOptions::new(options)?.settings()?;
    let lowered = spillscope_core::lower(text(&source)?, &options)?;
    let errors: Vec<_> = lowered.errors.iter().map(|(name, error)| Failure { name, error }).collect();
    let result = object([("output", lowered.output.as_str().into()), ("errors", to_js(&errors)?)]);
    // Traces are many times the size of the text, and most callers want only the text. A getter
    // holds the JavaScript value, so a result that is kept costs no wasm memory.
    let reopen = move || Ok(Document::open_mir(text(&source)?, options.clone())?);
    define_lazily(&result, "notes", reopen.clone(), |document| to_js(&document.lowering_notes()));
    define_lazily(&result, "functions", reopen, functions);
    Ok(result.into())
}

fn define_lazily(
    result: &Object,
    name: &str,
    open: impl Fn() -> Result<Document, JsError> + 'static,
    work_out: fn(&Document) -> Result<JsValue, JsError>,
) {
    let mut cached: Option<JsValue> = None;
    let getter = Closure::<dyn FnMut() -> Result<JsValue, JsError>>::new(move || {
        let value = cached.take().map_or_else(|| work_out(&open()?), Ok)?;
        Ok(cached.insert(value).clone())
    });
    let descriptor = object([("get", getter.into_js_value()), ("enumerable", true.into())]);
    Object::define_property(result, &name.into(), &descriptor);
}

fn functions(document: &Document) -> Result<JsValue, JsError> {
    let functions = js_sys::Array::new();
    for (index, name) in document.names.iter().enumerate() {
        let (passes, trace, error) = match document.lower_function(index) {
            Ok(lowering) => {
                (lowering.passes().iter().map(|pass| pass.name).collect(), lowering.trace.decisions, None)
            }
            Err(error) => (Vec::new(), Vec::new(), Some(error)),
        };
        functions.push(&to_js(&LoweredFunction { name, passes, trace, error })?);
    }
    Ok(functions.into())
}

fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    for (key, value) in fields {
        _ = Reflect::set(&object, &key.into(), &value);
    }
    object
}
