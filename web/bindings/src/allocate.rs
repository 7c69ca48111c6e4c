//! `allocate`.

use js_sys::JsString;
use serde::Serialize;
use spillscope_core::regalloc::{SpillSlot, Traffic};
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::{Allocation, LoweredProgram, Options};
use spillscope_core::trace::Decision;
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::{text, to_js};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface AllocateOptions {
  /** Default: "aarch64". */
  target?: "aarch64" | "amdgpu" | "ptx";
  /** How many to offer; on AMDGPU, how many scalar ones. More than there are means all. Default: 4. */
  registers?: number;
  /** AMDGPU only. Default: as many as `registers`. */
  vectorRegisters?: number;
  /** Default: "linear-scan". */
  algorithm?: "linear-scan" | "graph-coloring" | "next-use";
  /** Half of the registers on offer survive a call. */
  calleeSaved?: boolean;
  rematerialize?: boolean;
  shareSlots?: boolean;
  /** Each names the victim for the "victim" event with that `decision` number. */
  overrules?: { function?: number; decision: number; victim: string }[];
  /** Runs the lowered code of the first function on these. */
  inputs?: (number | number[])[];
}
export interface Traffic {
  stores: number;
  reloads: number;
}
export interface AllocatedFunction {
  name: string;
  /** The allocator's steps, then the decisions of the lowerings. */
  trace: Decision[];
  /** The registers that were on offer. */
  registers: string[];
  /** By frame index. */
  slots: { class: "scalar" | "vector"; kind: "integer" | "array"; values: string[] }[];
}
export interface Allocated {
  /** Fully lowered MIR. */
  output: string;
  /** The MIR that the allocator wrote, with frame indices and spill pseudos. */
  before: string;
  functions: AllocatedFunction[];
  /** The spill code in the text. */
  written: Traffic;
  /** Present with `inputs`. A GPU runs four threads and so has four results. */
  run: { results: number[]; inputs: (number | number[])[]; executed: Traffic } | null;
}
"#;

#[derive(Serialize)]
struct Allocated<'a> {
    output: String,
    before: &'a str,
    functions: Vec<AllocatedFunction<'a>>,
    written: Traffic,
    run: Option<Run>,
}

#[derive(Serialize)]
struct AllocatedFunction<'a> {
    name: &'a str,
    trace: &'a [Decision],
    registers: Vec<&'a str>,
    slots: &'a [SpillSlot],
}

#[derive(Serialize)]
struct Run {
    results: Vec<i32>,
    inputs: Vec<Argument>,
    executed: Traffic,
}

/// Compiles a program in the teaching language, allocates its registers and lowers its spills.
#[wasm_bindgen(unchecked_return_type = "Allocated")]
pub fn allocate(
    source: JsString,
    #[wasm_bindgen(unchecked_optional_param_type = "AllocateOptions")] options: JsValue,
) -> Result<JsValue, JsError> {
    let source = text(&source)?;
    let mut options = GivenOptions::new(options)?;
    let inputs: Option<Vec<Argument>> = options.take("inputs")?;
    let allocation = spillscope_core::allocate::allocate(&source, &options.finish::<Options>()?)?;
    let listing = allocation.lower()?;
    let functions =
        allocation.functions.iter().zip(&listing.lowerings).map(|(allocated, lowering)| AllocatedFunction {
            name: lowering.trace.before.name(),
            trace: &lowering.trace.decisions,
            registers: allocated
                .offers
                .0
                .iter()
                .flat_map(|offer| &offer.names)
                .map(|name| name.as_str())
                .collect(),
            slots: &allocated.slots,
        });
    to_js(&Allocated {
        output: listing.output(),
        before: listing.session.module.source(),
        functions: functions.collect(),
        written: allocation.traffic(None),
        run: inputs.map(|inputs| run(&allocation, &listing, &inputs)).transpose()?.flatten(),
    })
}

fn run(
    allocation: &Allocation,
    listing: &LoweredProgram,
    inputs: &[Argument],
) -> Result<Option<Run>, JsError> {
    allocation.compiled.interpret(0, inputs)?;
    let run = allocation.run(listing, 0, inputs, usize::MAX)?;
    Ok(run.outcome.map(|outcome| Run {
        results: outcome.results[..allocation.compiled.backend.threads().count()].to_vec(),
        inputs: outcome.arguments,
        executed: run.traffic,
    }))
}
