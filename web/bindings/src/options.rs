//! Reads a function's options, and names one that is unknown or of the wrong type.

use js_sys::{Array, JSON, Object};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use spillscope_core::Options;
use spillscope_core::engine::Text;
use wasm_bindgen::prelude::*;

/// The options that have not been read yet. One that is `undefined` or `null` counts as left out.
pub struct GivenOptions {
    entries: Vec<(String, JsValue)>,
    /// The names that [`Self::take`] was asked for.
    taken: Vec<&'static str>,
}

impl GivenOptions {
    pub fn new(options: JsValue) -> Result<Self, JsError> {
        let mut entries = Vec::new();
        if options.is_object() && !Array::is_array(&options) {
            for entry in Object::entries(options.unchecked_ref::<Object>()).iter() {
                let entry: Array = entry.unchecked_into();
                entries.push((entry.get(0).as_string().unwrap_or_default(), entry.get(1)));
            }
        } else if !is_absent(&options) {
            return Err(JsError::new("the options must be an object"));
        }
        Ok(Self { entries, taken: Vec::new() })
    }

    /// An option that the core's types do not have.
    pub fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, JsError> {
        serde_wasm_bindgen::from_value(self.take_value(name))
            .map_err(|error| wrong_value(name, error.to_string().trim_start_matches("Error: ")))
    }

    /// An option that is another input.
    pub fn take_text(&mut self, name: &'static str) -> Result<Option<Text>, JsError> {
        match self.take_value(name) {
            value if is_absent(&value) => Ok(None),
            value => {
                crate::text(&value).map(Some).map_err(|_| wrong_value(name, "it must be a string or bytes"))
            }
        }
    }

    fn take_value(&mut self, name: &'static str) -> JsValue {
        self.taken.push(name);
        let at = self.entries.iter().position(|(key, _)| key == name);
        at.map_or(JsValue::UNDEFINED, |at| self.entries.remove(at).1)
    }

    /// All that are left, as the fields of a `T`.
    pub fn finish<T: Default + Serialize + DeserializeOwned>(self) -> Result<T, JsError> {
        let mut fields: Map<String, Value> = serde_json::from_value(serde_json::to_value(T::default())?)?;
        let mut options = T::default();
        for (name, value) in self.entries {
            if !fields.contains_key(&name) {
                let known: Vec<_> = fields.keys().map(String::as_str).chain(self.taken).collect();
                return Err(JsError::new(&format!(
                    "unknown option `{name}`; there are {}",
                    known.join(", ")
                )));
            }
            if is_absent(&value) {
                continue;
            }
            // JSON leaves out what is `undefined` further down, too.
            let json = JSON::stringify(&value).ok().and_then(|text| text.as_string());
            let json = json.ok_or_else(|| wrong_value(&name, "it must be plain data"))?;
            fields.insert(
                name.clone(),
                serde_json::from_str(&json).map_err(|error| wrong_value(&name, error))?,
            );
            // Reading after each one tells which is at fault.
            options =
                serde_json::from_value(fields.clone().into()).map_err(|error| wrong_value(&name, error))?;
        }
        Ok(options)
    }

    /// All that are left, as a target's settings.
    pub fn settings(self) -> Result<Options, JsError> {
        let options: Options = self.finish()?;
        options.check()?;
        Ok(options)
    }
}

fn is_absent(value: &JsValue) -> bool {
    value.is_undefined() || value.is_null()
}

fn wrong_value(name: &str, cause: impl std::fmt::Display) -> JsError {
    JsError::new(&format!("the option `{name}` is wrong: {cause}"))
}
