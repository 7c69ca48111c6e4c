//! `report`.

use std::collections::BTreeMap;

use spillscope_core::engine::{Document, Input};
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::to_js;

/// Why each function of a `.mir` file, a pass log or assembly spills, and what that costs.
#[wasm_bindgen(unchecked_return_type = "ModuleReport")]
pub fn report(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] source: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "ReportOptions")] options: JsValue,
) -> Result<JsValue, JsError> {
    let source = crate::text(&source)?;
    let mut options = GivenOptions::new(options)?;
    let before = options.take_text("before")?;
    let sources: BTreeMap<String, String> = options.take("sources")?.unwrap_or_default();
    let sources = sources.into_iter().map(|(name, text)| Input::new(name, text)).collect();
    let profile = options.take_text("profile")?;
    let trips: BTreeMap<String, f64> = options.take("trips")?.unwrap_or_default();
    // The names settle which of the two comes first.
    let inputs =
        before.map(|before| Input::new("before", before)).into_iter().chain([Input::new("after", source)]);
    let mut document =
        Document::open(inputs.collect(), options.settings()?)?.with_sources(sources).with_trips(trips)?;
    if let Some(profile) = profile {
        document = document.with_profile(profile)?;
    }
    to_js(&document.report().with_tables())
}
