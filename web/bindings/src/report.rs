//! `report`.

use serde::Serialize;
use spillscope_core::import::{self, Input, ModuleReport};
use spillscope_core::report::Table;
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::to_js;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface ReportOptions extends Options {
  /** An earlier build, to compare with. */
  before?: string | Uint8Array;
}
export interface ModuleReport {
  kind: "mir" | "log" | "assembly" | "trace";
  /** What was assumed or left out. */
  notes: string[];
  functions: FunctionReport[];
  /** With `before`: worst regression first. */
  comparison: Comparison[];
  tables: { functions: Table; comparison: Table; /** One for each function. */ slots: Table[] };
}
export interface Table { csv: string; markdown: string }
export interface FunctionReport {
  summary: Summary;
  /** Costliest first. */
  slots: SlotCost[];
  blocks: BlockCost[];
  pressure: Pressure[];
  oddities: Oddity[];
  /** Our totals beside those that the assembly states. */
  stated: { what: string; key: string; ours: number; theirs: number; explanation: string | null }[];
  /** Whether the input had no branch probabilities. */
  guessedFrequencies: boolean;
}
export type Basis = "stated" | "measured" | "inferred" | "unknown";
/** A figure that is unknown is null. */
export interface Summary {
  name: string;
  instructions: number | null;
  slots: number | null;
  storeInstructions: number | null;
  reloadInstructions: number | null;
  instructionsInLoops: number | null;
  memoryBytes: number | null;
  /** Stores and reloads executed in one call. */
  cost: number | null;
  worstSlotCost: number | null;
  occupancy: Occupancy | null;
  /** How each figure is known. `occupancy` is null for a function that is no GPU kernel. */
  basis: { counts: Basis; slots: Basis; cost: Basis; occupancy: Basis | null };
  /** Whether the input lacks the function's start or end. */
  isExcerpt: boolean;
  /** Why the counts, or else the slots, are unknown. */
  unknownBecause: string | null;
  /** Why the function could not be read. */
  error: string | null;
}
export interface Occupancy {
  waves: number;
  mostWaves: number;
  explanation: string;
  /** How many registers fewer would raise it. */
  savings: { class: string; registers: number }[];
}
export interface Site {
  /** Counted from 0 in layout order. */
  position: number;
  /** An index into `blocks`. */
  block: number;
  /** In the input; 0 for an instruction that spillscope wrote. */
  line: number;
  /** `file:line`, from line info. */
  source: string | null;
}
export interface SlotCost {
  index: number;
  home: string;
  storage: "memory" | "lanes" | "register";
  calleeSaved: boolean;
  /** A lane that only carries other slots' values to memory and back. */
  staging: boolean;
  bytes: number;
  storeInstructions: number;
  reloadInstructions: number;
  loopDepth: number;
  cost: number;
  accesses: { direction: "store" | "reload"; bytes: number; frequency: number; site: Site }[];
  /** Stretches of positions, both ends included. */
  lifetime: [number, number][];
}
export interface BlockCost {
  id: number;
  start: number;
  instructions: number;
  successors: number[];
  loopDepth: number;
  loopHeader: number | null;
  frequency: number;
  storeInstructions: number | null;
  reloadInstructions: number | null;
  cost: number | null;
}
export interface Pressure {
  class: string;
  limit: { registers: number; reason: string } | null;
  /** By position. */
  registers: number[];
  spilledRegisters: number[];
  peak: Site;
  liveAtPeak: { name: string; registers: number; slot: number | null; writtenAt: number | null }[];
}
export interface Oddity {
  kind: "private-array" | "redundant-reload" | "dead-store" | "invariant-reload";
  slot: number | null;
  message: string;
  sites: Site[];
  cost: number;
}
export interface Comparison { name: string; before: Summary | null; after: Summary | null; costChange: number | null }
"#;

#[derive(Serialize)]
struct Written {
    csv: String,
    markdown: String,
}

#[derive(Serialize)]
struct Tables {
    functions: Written,
    comparison: Written,
    slots: Vec<Written>,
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
    let report = import::open(inputs.collect(), options.settings()?)?.report();
    let result = to_js(&report)?;
    _ = js_sys::Reflect::set(&result, &"tables".into(), &to_js(&tables(&report))?);
    Ok(result)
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
