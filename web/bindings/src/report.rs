//! `report`.

use serde::Serialize;
use spillscope_core::engine::report::Table;
use spillscope_core::engine::{Document, Input, ModuleReport};
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::to_js;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Table"))]
struct Written {
    csv: String,
    markdown: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Tables {
    functions: Written,
    comparison: Written,
    /// One for each function.
    slots: Vec<Written>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ModuleReport"))]
pub struct ReportWithTables {
    #[serde(flatten)]
    report: ModuleReport,
    tables: Tables,
}

/// Why each function of a `.mir` file, a pass log or assembly spills, and what that costs.
#[wasm_bindgen(unchecked_return_type = "ModuleReport")]
pub fn report(
    #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] source: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "ReportOptions")] options: JsValue,
) -> Result<JsValue, JsError> {
    let source = crate::text(&source)?;
    let mut options = GivenOptions::new(options)?;
    let before = options.take_text("before")?;
    // The names settle which of the two comes first.
    let inputs =
        before.map(|before| Input::new("before", before)).into_iter().chain([Input::new("after", source)]);
    let report = Document::open(inputs.collect(), options.settings()?)?.report();
    to_js(&ReportWithTables { tables: tables(&report), report })
}

fn tables(report: &ModuleReport) -> Tables {
    let write = |table: Table| Written { csv: table.csv(), markdown: table.markdown() };
    let summaries: Vec<_> = report.functions.iter().map(|function| function.summary.clone()).collect();
    Tables {
        functions: write(Table::of_functions(&summaries)),
        comparison: write(Table::of_comparisons(&report.comparison)),
        slots: report.functions.iter().map(Table::of_slots).map(write).collect(),
    }
}
