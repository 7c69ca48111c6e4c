//! What `ptxas -v` prints.

use memchr::memmem;

use super::budget::{KernelLaunch, RESERVED};
use crate::listing::{Measure, StatedResources, Total};
use crate::targets::{Options, Totals, TotalsRow};

const COLUMNS: [&str; 9] = [
    "Function",
    "GPU",
    "Registers",
    "Spill store bytes",
    "Spill load bytes",
    "Stack frame bytes",
    "Static shared bytes",
    "Block size",
    "Warps for each SM",
];

const TRAFFIC: [&str; 2] = [
    "The totals may be of another build, or the listing lacks ptxas's record and a spill was taken for a variable.",
    "The totals may be of another build, or the listing lacks ptxas's record and a variable was taken for a spill.",
];
const FRAME: [&str; 2] = [
    "We count spill slots. The frame also holds private arrays, outgoing arguments, padding and the slots of subroutines.",
    "A subroutine keeps its slots in the frame of its kernel. Otherwise the totals are of another build.",
];
const REGISTERS: [&str; 2] = [
    "We count the registers that the code names. ptxas adds those of functions that it calls, and may round up.",
    "The totals are of another build.",
];

#[derive(Default)]
struct CompiledFunction<'a> {
    name: &'a str,
    cpu: Option<&'a str>,
    kernel: Option<&'a str>,
    registers: Option<u32>,
    stored: Option<u32>,
    loaded: Option<u32>,
    frame: Option<u32>,
    shared: Option<u32>,
    barriers: u32,
}

/// The number that stands before `unit`.
fn number_before(line: &str, unit: &str) -> Option<u32> {
    line.split_once(unit)?.0.rsplit(' ').next()?.parse().ok()
}

pub fn read(text: &str, options: &Options) -> Option<Totals> {
    memmem::find(text.as_bytes(), b" bytes spill stores")?;
    let mut functions: Vec<CompiledFunction> = Vec::new();
    // The kernel that is being compiled, and its GPU.
    let mut entry: Option<(&str, &str)> = None;
    for line in text.lines() {
        if let Some((_, rest)) = line.split_once("Compiling entry function '") {
            entry =
                rest.split_once("' for '").map(|(name, cpu)| (name, cpu.trim_end().trim_end_matches('\'')));
        } else if let Some((_, name)) = line.split_once("Function properties for ") {
            let name = name.trim();
            let kernel = entry.map(|(kernel, _)| kernel).filter(|&kernel| kernel != name);
            functions.push(CompiledFunction {
                name,
                cpu: entry.map(|(_, cpu)| cpu),
                kernel,
                ..CompiledFunction::default()
            });
        } else if line.contains(" bytes gmem") {
            // Each run of ptxas starts with this.
            entry = None;
        } else if line.contains(" bytes spill stores") && !line.contains("warning") {
            if functions.last().is_none_or(|last| last.stored.is_some()) {
                functions.push(CompiledFunction {
                    name: crate::mir::Function::PASTED,
                    ..CompiledFunction::default()
                });
            }
            let last = functions.last_mut()?;
            last.frame = number_before(line, " bytes stack frame");
            last.stored = number_before(line, " bytes spill stores");
            last.loaded = number_before(line, " bytes spill loads");
        } else if let Some(last) = functions.last_mut()
            && line.contains("Used ")
        {
            last.registers = number_before(line, " registers");
            last.shared = number_before(line, " bytes smem").or(last.registers.map(|_| 0));
            last.barriers = number_before(line, " barriers").unwrap_or(0);
        }
    }
    (!functions.is_empty()).then(|| Totals {
        tool: "ptxas",
        columns: &COLUMNS,
        rows: functions.iter().map(|function| function.row(options)).collect(),
        is_sized_at_launch: true,
        advice: "Open the SASS of the same build, beside them or alone.",
        command: super::CUOBJDUMP,
    })
}

impl CompiledFunction<'_> {
    fn row(&self, options: &Options) -> TotalsRow {
        let launch =
            self.cpu.and_then(|cpu| KernelLaunch::new(cpu, options, None, self.shared, self.barriers));
        let running = launch.zip(self.registers).map(|(KernelLaunch { gpu, block, .. }, registers)| {
            (block.threads, gpu.occupancy(&block, registers).waves)
        });
        let (threads, warps) = running.unzip();
        let total = |(measure, what, key, value, reasons): (_, _, _, Option<u32>, _)| {
            Some(Total { measure, what, key, value: value?, reasons })
        };
        let checked = [
            (Measure::BytesStored, "Bytes in spill stores", "spill stores", self.stored, TRAFFIC),
            (Measure::BytesReloaded, "Bytes in spill loads", "spill loads", self.loaded, TRAFFIC),
            (Measure::MemoryBytes, "Bytes of stack for each thread", "stack frame", self.frame, FRAME),
            (
                Measure::Registers(RESERVED),
                "Registers for each thread",
                "registers",
                self.registers,
                REGISTERS,
            ),
        ];
        TotalsRow {
            name: self.name.to_owned(),
            cpu: self.cpu.map(str::to_owned),
            // One that is compiled by itself cannot be told from a subroutine of the kernel before it.
            symbols: self
                .kernel
                .iter()
                .map(|kernel| format!("${kernel}${}", self.name))
                .chain([self.name.to_owned()])
                .collect(),
            figures: vec![self.registers, self.stored, self.loaded, self.frame, self.shared, threads, warps],
            checked: checked.into_iter().filter_map(total).collect(),
            resources: StatedResources {
                all_vectors: self.registers,
                // Code that uses shared memory and declares none gets its size at the launch.
                shared_bytes: self.shared.filter(|&bytes| bytes > 0),
                ..StatedResources::default()
            },
        }
    }
}
