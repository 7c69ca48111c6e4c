//! `allocate`.

use js_sys::JsString;
use serde::Serialize;
use spillscope_core::engine::Decision;
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::{Allocation, LoweredProgram, Options, SpillSlot, Traffic};
use wasm_bindgen::prelude::*;

use crate::options::GivenOptions;
use crate::{text, to_js};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Allocated<'a> {
    /// Fully lowered MIR.
    output: String,
    /// The MIR that the allocator wrote, with frame indices and spill pseudos.
    before: &'a str,
    /// The program for the machine's assembler, with the platform's C convention, where the target prints one.
    assembly: Option<String>,
    functions: Vec<AllocatedFunction<'a>>,
    /// The spill code in the text.
    written: Traffic,
    /// Present with `inputs`.
    run: Option<Run>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct AllocatedFunction<'a> {
    name: &'a str,
    /// The allocator's steps, then the decisions of the lowerings.
    trace: &'a [Decision],
    /// The registers that were on offer.
    registers: Vec<&'a str>,
    /// By frame index.
    slots: &'a [SpillSlot],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Run {
    /// A GPU runs four threads and so has four results.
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
    let lowered = allocation.lower()?;
    let functions =
        allocation.functions.iter().zip(&lowered.lowerings).map(|(allocated, lowering)| AllocatedFunction {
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
        output: lowered.output(),
        before: lowered.input(),
        assembly: allocation.assembly(&lowered),
        functions: functions.collect(),
        written: allocation.traffic(None),
        run: inputs.map(|inputs| run(&allocation, &lowered, &inputs)).transpose()?.flatten(),
    })
}

fn run(
    allocation: &Allocation,
    lowered: &LoweredProgram,
    inputs: &[Argument],
) -> Result<Option<Run>, JsError> {
    allocation.compiled.interpret(0, inputs)?;
    let run = allocation.run(lowered, 0, inputs, usize::MAX)?;
    Ok(run.outcome.map(|outcome| Run {
        results: outcome.results[..allocation.compiled.backend.threads().count()].to_vec(),
        inputs: outcome.arguments,
        executed: run.traffic,
    }))
}
