//! The registers that a GPU kernel needs, against those that each occupancy allows.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::report::Step;

use super::Question;
use crate::Model;

#[derive(Serialize, Deserialize)]
pub struct AskSteps;

#[derive(Serialize, Deserialize)]
pub struct StepTable {
    pub advice: Option<String>,
    /// Of the two columns of numbers.
    pub headings: [String; 2],
    pub rows: Vec<StepRow>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StepRow {
    pub waves: u32,
    pub registers: u32,
    pub remark: String,
    pub setting: String,
    pub is_current: bool,
    pub is_advised: bool,
}

impl Question for AskSteps {
    type Answer = StepTable;

    fn answer(&self, model: &Model) -> Option<StepTable> {
        let report = model.report()?;
        let steps = report.steps.as_ref().filter(|steps| !steps.steps.is_empty())?;
        let row = |step: &Step| StepRow {
            waves: step.waves,
            registers: step.registers,
            remark: steps.remark(step),
            setting: step.setting.clone(),
            is_current: steps.current() == Some(step),
            is_advised: steps.advised() == Some(step),
        };
        Some(StepTable {
            // The table has the setting as code.
            advice: steps.advice.as_ref().map(|advice| advice.replace('`', "")),
            headings: [format!("Occupancy in {}s", steps.noun), format!("{}s allowed", steps.class)],
            rows: steps.steps.iter().map(row).collect(),
        })
    }
}
