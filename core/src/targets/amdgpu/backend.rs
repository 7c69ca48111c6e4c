//! Compiles the teaching language for one wave of a gfx900.
//!
//! A function that no other calls is a kernel. Its first argument is a buffer, whose address stays
//! in `s[34:35]`; an array is a byte offset into that buffer, and so fits one register. Thread *n*
//! leaves its result in the buffer's word *n*. Any other function takes its arguments in `v0` and
//! up, and returns in `v0`.

mod lanes;
mod machine;
mod select;

use super::abi;
use super::registers::Register;
use crate::allocate::backend::{Backend, Body, Frame, Location, Selected};
use crate::allocate::code::{Class, Input, Kind, Program, join};
use crate::allocate::machine::{Launch, Machine};
use crate::allocate::{RegisterFile, Slot, Threads};
use crate::trace::Rewriter;

const BUFFER: &str = "$sgpr34_sgpr35";
const KERNEL_ARGUMENTS: &str = "$sgpr4_sgpr5";
const SCRATCH_RESOURCE: &str = "$sgpr0_sgpr1_sgpr2_sgpr3";
const SCALAR_SCRATCH: u8 = 6;
/// This one and the next.
const VECTOR_SCRATCH: u8 = 24;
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

    fn registers(&self, class: Class) -> RegisterFile {
        match class {
            Class::Scalar => RegisterFile {
                title: "SGPRs",
                prefix: "s",
                volatile: &[8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27],
                preserved: &[48, 49, 50, 51, 52, 53, 54, 55, 64, 65, 66, 67],
                scratch: SCALAR_SCRATCH,
            },
            Class::Vector => RegisterFile {
                title: "VGPRs",
                prefix: "v",
                volatile: &[
                    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
                ],
                preserved: &[40, 41, 42, 43, 44, 45, 46, 47],
                scratch: VECTOR_SCRATCH,
            },
        }
    }

    fn spell(&self, class: Class, number: u8, _: Kind) -> String {
        select::text(Location::Register(class, number)).to_string()
    }

    fn input(&self, frame: &Frame, input: Input) -> Location {
        match (input, frame.is_root) {
            (Input::Parameter(position), true) => Location::Incoming(position),
            (Input::Parameter(position), false) => self.argument(position),
            (Input::Thread, true) => Location::Register(Class::Vector, 0),
            (Input::Thread, false) => Location::Thread,
        }
    }

    fn argument(&self, position: usize) -> Location {
        Location::Register(Class::Vector, position as u8)
    }

    fn result(&self) -> Location {
        self.argument(0)
    }

    fn select(&self, frame: &Frame, body: &mut Body, instruction: Selected) {
        select::select(frame, body, instruction);
    }

    fn module(&self, program: &Program, frames: &[Frame]) -> String {
        let mut text = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=si-lower-sgpr-spills %s -o -\n--- |\n  \
                        target triple = \"amdgcn-amd-amdhsa\"\n"
            .to_owned();
        for (index, signature) in program.signatures.iter().enumerate() {
            let (name, types) = (&signature.name, join(&signature.parameters, |_| "i32".to_owned()));
            text += &match frames.get(index) {
                Some(frame) if frame.is_root => {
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

    fn properties(&self, frame: &Frame) -> String {
        let calls = frame.widest_call.is_some();
        let [scalars, vectors] = Class::ALL.map(|class| frame.slots.iter().any(|slot| slot.class == class));
        let text = format!(
            "frameInfo:\n  adjustsStack: {calls}\n  hasCalls: {calls}\nmachineFunctionInfo:\n  isEntryFunction: {}\n  \
             hasSpilledSGPRs: {scalars}\n  hasSpilledVGPRs: {vectors}\n  scratchRSrcReg: '{SCRATCH_RESOURCE}'\n  \
             stackPtrOffsetReg: '$sgpr32'\n  sgprForEXECCopy: '$sgpr100_sgpr101'\n",
            frame.is_root
        );
        if !frame.is_root {
            return text + "  frameOffsetReg: '$sgpr33'\n  returnsVoid: false\n";
        }
        text + &format!(
            "  explicitKernArgSize: {}\n  maxKernArgAlign: 8\n  argumentInfo:\n    \
             privateSegmentBuffer: {{ reg: '{SCRATCH_RESOURCE}' }}\n    kernargSegmentPtr: {{ reg: '{KERNEL_ARGUMENTS}' }}\n    \
             workGroupIDX: {{ reg: '$sgpr6' }}\n    privateSegmentWaveByteOffset: {{ reg: '$sgpr7' }}\n    \
             workItemIDX: {{ reg: '$vgpr0' }}\n",
            kernel_argument_offset(frame.signature.parameters.len())
        )
    }

    fn slot(&self, slot: &Slot) -> &'static str {
        match slot.class {
            Class::Scalar => "size: 4, alignment: 4, stack-id: sgpr-spill",
            Class::Vector => "size: 4, alignment: 4",
        }
    }

    fn also_live(&self, frame: &Frame, is_entry: bool) -> &'static [&'static str] {
        if is_entry && frame.is_root { &[KERNEL_ARGUMENTS] } else { &[BUFFER] }
    }

    fn passes(&self) -> &'static [&'static str] {
        &["si-lower-sgpr-spills", "prologepilog"]
    }

    fn between_passes(&self, rewriter: &mut Rewriter) {
        lanes::assign_registers(rewriter);
    }

    fn machine(&self, launch: Launch) -> Box<dyn Machine> {
        Box::new(machine::AmdgpuMachine::new(launch))
    }
}

/// The buffer's address comes first.
fn kernel_argument_offset(position: usize) -> usize {
    8 + 4 * position
}

/// Says which VGPRs, by number, a call overwrites.
fn clobbered_vgprs() -> impl Fn(usize) -> bool {
    let clobbered = abi::clobbered_by("csr_amdgpu", abi::SavedSgprs::Striped);
    move |vgpr| clobbered.overlaps(Register::vgpr(vgpr as u16))
}
