//! Names what holds no machine code that can be read, and the command of the user's own tool that leads on.

use crate::Error;

/// What something is, how it is told, and what to do.
struct Foreign {
    /// Any one tells it. One that starts with `^` must start a line, after its indentation.
    signs: &'static [&'static str],
    message: &'static str,
    /// Empty where no command leads to anything that spillscope reads.
    command: &'static str,
}

const CLANG: &str = "clang -O2 -gline-tables-only -S file.c";
const RUSTC: &str = "rustc -O -g --crate-type lib --emit asm file.rs";
const HIPCC: &str = "hipcc -O3 -gline-tables-only --offload-arch=gfx942 --save-temps -c file.hip";

const LLVM_IR: Foreign = Foreign {
    signs: &["^; ModuleID", " = load ", " = getelementptr ", " = tail call "],
    message: "this is LLVM IR, which has no spills yet. Open the MIR that llc makes of it; without \
              -stop-before, llc writes assembly, and with -print-after-all a log of every pass.",
    command: "llc file.ll -stop-before=prologepilog -o file.mir",
};

/// Output of other tools, which may look like assembly or MIR in places.
const OUTPUTS: &[Foreign] = &[
    Foreign {
        signs: &["^.target sm_", "^.reg .", "^.visible .entry", "^ld.param."],
        message: "this is PTX, whose registers are virtual. ptxas spills later: open file.sass.",
        command: "ptxas -arch=sm_80 -lineinfo file.ptx -o file.cubin && nvdisasm -gi file.cubin >file.sass",
    },
    Foreign {
        signs: &["^--- !Missed", "^--- !Analysis", "^--- !Passed"],
        message: "these are optimization remarks, which have totals but no code. Open the assembly of the same build.",
        command: CLANG,
    },
    Foreign {
        signs: &["^bb0: {"],
        message: "this is Rust's MIR, which has no registers; the MIR that spillscope reads is LLVM's. Open file.s.",
        command: RUSTC,
    },
    Foreign {
        signs: &[" STEXT ", "^TEXT "],
        message: "this is Go's assembly, which spillscope does not read.",
        command: "",
    },
];

/// Totals, then languages. Each comes before those whose signs it shares.
const SOURCES: &[Foreign] = &[
    Foreign {
        signs: &["^ptxas info", "^ptxas warning", "^Resource usage:"],
        message: "these are some of NVIDIA's totals, without the spills of each function. Open the SASS.",
        command: "cuobjdump -sass -elf file.o",
    },
    Foreign {
        signs: &["kernel-resource-usage]"],
        message: "these are the totals of -Rpass-analysis=kernel-resource-usage, without the code. Add this to \
                  the same clang or hipcc command, and open the .s file that it leaves for the GPU.",
        command: "clang -gline-tables-only --save-temps …",
    },
    Foreign {
        signs: &[" generated in function", " generated in loop", "=stack-frame-layout]"],
        message: "these are the totals of LLVM's remarks, without the code. Open the assembly of the same build.",
        command: CLANG,
    },
    Foreign {
        signs: &["^@triton.", "^tt.func", "^import triton"],
        message: "this is Triton source or IR. Run the kernel on an AMD GPU and open the .amdgcn file that \
                  appears in its cache.",
        command: "TRITON_CACHE_DIR=cache python kernel.py",
    },
    Foreign {
        signs: &["^func.func", "^llvm.func", "^gpu.module"],
        message: "this is MLIR, which has no spills yet. Lower it to the llvm dialect, and open file.s.",
        command: "mlir-translate --mlir-to-llvmir file.mlir | llc -o file.s",
    },
    Foreign {
        signs: &["hip_runtime", "hipLaunchKernel", "hipMalloc", "hipThreadIdx", "__HIP_"],
        message: "this is HIP source. Compile it for your GPU and open the .s file with amdgcn in its name.",
        command: HIPCC,
    },
    // HIP has to include its runtime, and CUDA does not.
    Foreign {
        signs: &["__global__", "__device__", "cuda_runtime", "cudaMalloc"],
        message: "this is CUDA source. Compile it for your GPU and open file.sass.",
        command: "nvcc -arch=sm_80 -cubin -lineinfo file.cu && nvdisasm -gi file.cubin >file.sass",
    },
    Foreign {
        signs: &["^#include <metal_", "^using namespace metal"],
        message: "this is Metal source, whose compiler shows no machine code. Xcode's GPU profiler gives the \
                  bytes spilled.",
        command: "",
    },
    Foreign {
        signs: &["__kernel", "^kernel void", "get_global_id"],
        message: "this is OpenCL source. Compile it for your GPU and open file.s.",
        command: "clang -O2 -gline-tables-only -target amdgcn-amd-amdhsa -mcpu=gfx942 -S file.cl",
    },
    Foreign {
        signs: &[
            "^#version ",
            "^[numthreads",
            ": SV_",
            "^@compute",
            "^@fragment",
            "^@vertex",
            "^OpCapability",
        ],
        message: "this is a shader, which your graphics driver compiles. Open the assembly that an LLVM-based \
                  driver dumps for it.",
        command: "",
    },
    Foreign {
        signs: &["@import(", "^export fn ", "comptime "],
        message: "this is Zig source. Compile it and open file.s.",
        command: "zig build-obj -O ReleaseFast -femit-asm=file.s file.zig",
    },
    Foreign {
        signs: &[
            "^fn ",
            "^pub fn ",
            "^pub unsafe fn ",
            "^pub extern ",
            "^let mut ",
            "^use std::",
            "^#[derive",
            "^impl ",
        ],
        message: "this is Rust source. Compile it and open file.s.",
        command: RUSTC,
    },
    Foreign {
        signs: &["^package main", "^import (", "^import \"", " := range ", "^for i := "],
        message: "this is Go source. Go's compiler writes assembly of its own kind, which spillscope does not read.",
        command: "",
    },
    Foreign {
        signs: &["^import Foundation", "^public func ", ") -> Int", ") -> Double", ") -> Float"],
        message: "this is Swift source. Compile it and open file.s.",
        command: "swiftc -O -g -emit-assembly file.swift -o file.s",
    },
    Foreign {
        signs: &[
            "^subroutine ",
            "^SUBROUTINE ",
            "^implicit none",
            "^IMPLICIT NONE",
            "^end program",
            "^end do",
        ],
        message: "this is Fortran source. Compile it and open file.s.",
        command: "flang -O2 -g -S file.f90",
    },
    Foreign {
        signs: &[
            "@inbounds ",
            "@simd ",
            "::Vector{",
            "::Float64",
            "^using LinearAlgebra",
            " in eachindex(",
            " in 1:",
        ],
        message: "this is Julia source. Open the assembly that Julia prints for a call.",
        command: "@code_native dump_module=true f(x)",
    },
    Foreign {
        signs: &["^def ", "^import numpy", "^import torch"],
        message: "this is Python source, which is not compiled to machine code by itself. Open the assembly that \
                  its compiler keeps; in Numba, `inspect_asm()` gives it.",
        command: "",
    },
    Foreign {
        signs: &[
            "^public class ",
            "^public static ",
            "^import java",
            "^using System",
            "^function ",
            "^(module",
        ],
        message: "this is source code, and not MIR, a pass log or assembly. Open the assembly that its compiler writes.",
        command: "",
    },
    LLVM_IR,
    Foreign {
        signs: &["^template", "std::", "^namespace ", "^using namespace "],
        message: "this is C++ source. Compile it and open file.s.",
        command: "clang++ -O2 -gline-tables-only -S file.cpp",
    },
    Foreign {
        signs: &[
            "^#include",
            "^#define ",
            "^typedef ",
            "^void ",
            "^int ",
            "^long ",
            "^float ",
            "^double ",
            "^unsigned ",
            "^static ",
            "^uint32_t ",
            "^uint64_t ",
            "^size_t ",
            "^for (int ",
            "^__attribute__",
        ],
        message: "this is C or C++ source. Compile it and open file.s.",
        command: CLANG,
    },
];

impl Foreign {
    fn is_in(&self, text: &str) -> bool {
        self.signs.iter().any(|sign| match sign.strip_prefix('^') {
            Some(start) => text.match_indices(start).any(|(at, _)| {
                let above = text[..at].trim_end_matches([' ', '\t']);
                above.is_empty() || above.ends_with('\n')
            }),
            None => text.contains(sign),
        })
    }

    fn error(&self) -> Error {
        if self.command.is_empty() {
            return Error::invalid(0, self.message);
        }
        Error::wrong_stage(0, self.message, self.command)
    }
}

pub(crate) fn llvm_ir() -> Error {
    LLVM_IR.error()
}

/// Another tool's listing.
pub(crate) fn output(head: &str) -> Option<Error> {
    OUTPUTS.iter().find(|foreign| foreign.is_in(head)).map(Foreign::error)
}

/// A program's source, or a compiler's totals.
pub(crate) fn source(head: &str) -> Option<Error> {
    if head.lines().any(|line| line.trim_start().starts_with("fn ") && line.trim_end().ends_with("):")) {
        return Some(Error::invalid(
            0,
            "this is the teaching language, which has no spills until it is allocated",
        ));
    }
    SOURCES.iter().find(|foreign| foreign.is_in(head)).map(Foreign::error)
}

/// Bytes that were never text, from what decoding them left.
pub(crate) fn binary(head: &str) -> Option<Error> {
    const OBJECTS: [&str; 4] =
        ["\x7fELF", "__CLANG_OFFLOAD_BUNDLE__", "!<arch>", "\u{fffd}\u{fffd}\u{fffd}\u{fffd}"];
    let zeros = head.bytes().filter(|&byte| byte == 0).count();
    if head.starts_with("BC\u{fffd}") {
        let message = "this is LLVM bitcode, which has no spills yet. Open its assembly.";
        Some(Error::wrong_stage(0, message, "llc file.bc -o file.s"))
    } else if zeros > 0 && OBJECTS.iter().any(|start| head.starts_with(start)) {
        let message = "this is an object file or executable. Open its disassembly.";
        Some(Error::wrong_stage(0, message, "objdump -dlr --no-show-raw-insn file.o > file.txt"))
    } else if zeros * 100 >= head.len().max(200)
        || zeros > 0 && head.matches('\u{fffd}').count() * 10 > head.len()
    {
        let message = "this is not text as it was read. Unpack it if it is an archive, and open the assembly if it \
                       is compiled code. If it is UTF-16, read it as that, or save it with a byte-order mark.";
        Some(Error::invalid(0, message))
    } else {
        None
    }
}
