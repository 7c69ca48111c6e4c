//! Compiles the teaching language for one wave of a gfx900.
//!
//! A function that no other calls is a kernel. Its first argument is a buffer, whose address stays
//! in `s[34:35]`; an array is a byte offset into that buffer, and so fits one register. Thread *n*
//! leaves its result in the buffer's word *n*. Any other function takes its arguments in `v0` and
//! up, and returns in `v0`.

mod lanes;
mod select;
mod simulator;

use super::abi;
use super::registers::RegisterSet;
use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    Backend, BodyText, EntryValue, FunctionFacts, Location, MachineOperation, Signature, Threads,
};
use crate::regalloc::{RegisterFile, SpillSlot, ValueClass, ValueKind};
use crate::trace::Rewriter;
use crate::words::join;

const BUFFER: &str = "$sgpr34_sgpr35";
const KERNEL_ARGUMENTS: &str = "$sgpr4_sgpr5";
const SCRATCH_RESOURCE: &str = "$sgpr0_sgpr1_sgpr2_sgpr3";
const SCALAR_SCRATCH: u8 = 6;
/// This one and the next.
const VECTOR_SCRATCH: u8 = 24;
/// In a function that diverges: the threads that entered it, and the place that each thread waits for.
const ALL_THREADS: &str = "$sgpr28_sgpr29";
const WAITS_FOR: &str = "$vgpr26";
/// What a function would otherwise be handed in registers.
const UNUSED_INPUTS: [&str; 8] = [
    "dispatch-id",
    "dispatch-ptr",
    "flat-scratch-init",
    "implicitarg-ptr",
    "queue-ptr",
    "workgroup-id-y",
    "workgroup-id-z",
    "lds-kernel-id",
];

pub struct AmdgpuBackend;

impl Backend for AmdgpuBackend {
    fn threads(&self) -> Threads {
        Threads::Lanes
    }

    fn divides(&self) -> bool {
        false
    }

    fn registers(&self, class: ValueClass) -> RegisterFile {
        match class {
            ValueClass::Scalar => RegisterFile {
                title: "SGPRs",
                prefix: "s",
                volatile: &[8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27],
                preserved: &[48, 49, 50, 51, 52, 53, 54, 55, 64, 65, 66, 67],
                scratch: SCALAR_SCRATCH,
                ..RegisterFile::NONE
            },
            ValueClass::Vector => RegisterFile {
                title: "VGPRs",
                prefix: "v",
                volatile: &[
                    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                ],
                preserved: &[40, 41, 42, 43, 44, 45, 46, 47],
                scratch: VECTOR_SCRATCH,
                ..RegisterFile::NONE
            },
        }
    }

    fn spell(&self, class: ValueClass, number: u8, _: ValueKind) -> String {
        select::text(Location::Register(class, number)).to_string()
    }

    fn input(&self, facts: &FunctionFacts, input: EntryValue) -> Location {
        match (input, facts.is_root) {
            (EntryValue::Parameter(position), true) => Location::Incoming(position),
            (EntryValue::Parameter(position), false) => self.argument(position),
            (EntryValue::Thread, true) => Location::Register(ValueClass::Vector, 0),
            (EntryValue::Thread, false) => Location::Thread,
        }
    }

    fn argument(&self, position: usize) -> Location {
        Location::Register(ValueClass::Vector, position as u8)
    }

    fn select(&self, facts: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
        select::select(facts, body, instruction);
    }

    fn module(&self, signatures: &[Signature], all_facts: &[FunctionFacts]) -> String {
        let mut text = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=si-lower-sgpr-spills %s -o -\n--- |\n  \
                        target triple = \"amdgcn-amd-amdhsa\"\n"
            .to_owned();
        for (index, signature) in signatures.iter().enumerate() {
            let (name, types) = (&signature.name, join(&signature.parameters, |_| "i32".to_owned()));
            text += &match all_facts.get(index) {
                Some(facts) if facts.is_root => {
                    let comma = if types.is_empty() { "" } else { ", " };
                    format!(
                        "  define amdgpu_kernel void @{name}(ptr addrspace(1){comma}{types}) #0 {{ unreachable }}\n"
                    )
                }
                Some(_) => format!("  define hidden i32 @{name}({types}) #0 {{ unreachable }}\n"),
                None => format!("  declare hidden i32 @{name}({types}) #0\n"),
            };
        }
        let unused: String = UNUSED_INPUTS.iter().map(|input| format!(" \"amdgpu-no-{input}\"")).collect();
        text + &format!(
            "  attributes #0 = {{ nounwind \"target-cpu\"=\"gfx900\" \"amdgpu-flat-work-group-size\"=\"1,64\"{unused} }}\n...\n"
        )
    }

    fn properties(&self, facts: &FunctionFacts) -> String {
        let calls = facts.widest_call.is_some();
        let [scalars, vectors] =
            ValueClass::ALL.map(|class| facts.slots.iter().any(|slot| slot.class == class));
        let text = format!(
            "frameInfo:\n  adjustsStack: {calls}\n  hasCalls: {calls}\nmachineFunctionInfo:\n  isEntryFunction: {}\n  \
             hasSpilledSGPRs: {scalars}\n  hasSpilledVGPRs: {vectors}\n  scratchRSrcReg: '{SCRATCH_RESOURCE}'\n  \
             stackPtrOffsetReg: '$sgpr32'\n  sgprForEXECCopy: '$sgpr100_sgpr101'\n",
            facts.is_root
        );
        if !facts.is_root {
            return text + "  frameOffsetReg: '$sgpr33'\n  returnsVoid: false\n";
        }
        text + &format!(
            "  explicitKernArgSize: {}\n  maxKernArgAlign: 8\n  argumentInfo:\n    \
             privateSegmentBuffer: {{ reg: '{SCRATCH_RESOURCE}' }}\n    kernargSegmentPtr: {{ reg: '{KERNEL_ARGUMENTS}' }}\n    \
             workGroupIDX: {{ reg: '$sgpr6' }}\n    privateSegmentWaveByteOffset: {{ reg: '$sgpr7' }}\n    \
             workItemIDX: {{ reg: '$vgpr0' }}\n",
            kernel_argument_offset(facts.signature.parameters.len())
        )
    }

    fn slot(&self, slot: &SpillSlot) -> &'static str {
        match slot.class {
            ValueClass::Scalar => "size: 4, alignment: 4, stack-id: sgpr-spill",
            ValueClass::Vector => "size: 4, alignment: 4",
        }
    }

    fn also_live(&self, facts: &FunctionFacts, is_entry: bool) -> &'static [&'static str] {
        match is_entry {
            true if facts.is_root => &[KERNEL_ARGUMENTS],
            false if facts.diverges => &[BUFFER, ALL_THREADS, WAITS_FOR],
            _ => &[BUFFER],
        }
    }

    fn passes(&self) -> &'static [&'static str] {
        &["si-lower-sgpr-spills", "prologepilog"]
    }

    fn between_passes(&self, rewriter: &mut Rewriter) {
        lanes::assign_registers(rewriter);
    }

    fn simulator(&self, launch: Launch) -> Box<dyn Simulator> {
        Box::new(simulator::AmdgpuSimulator::new(launch))
    }
}

/// The buffer's address comes first.
fn kernel_argument_offset(position: usize) -> usize {
    8 + 4 * position
}

fn clobbered_by_call() -> RegisterSet {
    abi::clobbered_by("csr_amdgpu", abi::SavedSgprs::Striped)
}
