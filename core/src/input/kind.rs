//! Tells what a text is from its first decisive line.

use serde::Serialize;

use crate::Error;

/// What the user handed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A `.mir` file, or any part of one down to a single instruction.
    Mir,
    /// Output of `-print-after-all` and its relatives, or one function from it.
    Log,
    /// Assembly as a compiler prints it.
    Assembly,
    /// A trace exported as JSON.
    Trace,
}

/// Inputs that hold no machine code we can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    Empty,
    LlvmIr,
    Bitcode,
    Hip,
    OpenCl,
    C,
    Triton,
    Teaching,
    Ptx,
    Disassembly,
    Object,
    Utf16,
    Binary,
    Unknown,
}

impl Kind {
    /// Classifies text whose line ends and Markdown fences are already dealt with.
    pub fn of(text: &str) -> Result<Kind, Foreign> {
        if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
            return Ok(Kind::Trace);
        }
        // Warnings quote source lines, so source counts only when nothing else is found.
        text.lines().find_map(|line| decisive(line.trim())).unwrap_or_else(|| Err(source(text)))
    }
}

impl Foreign {
    /// Recognises bytes that were never text from what decoding them as UTF-8 left.
    pub(super) fn of_binary(head: &str) -> Option<Foreign> {
        let zeros = head.bytes().filter(|&byte| byte == 0).count();
        let printable = head.bytes().filter(u8::is_ascii_graphic).count();
        Some(match head {
            _ if head.starts_with("\x7fELF") || head.starts_with("__CLANG_OFFLOAD_BUNDLE__") => {
                Foreign::Object
            }
            _ if head.starts_with("BC\u{fffd}") => Foreign::Bitcode,
            _ if zeros == 0 || printable * 2 > head.len() && zeros * 100 < head.len() => return None,
            _ if zeros * 3 > head.len() && printable * 4 > head.len() => Foreign::Utf16,
            _ => Foreign::Binary,
        })
    }

    /// What this is, and the command that turns it into something we read.
    pub fn error(self) -> Error {
        const ASSEMBLY: &str = "clang -O2 -gline-tables-only -S file.c";
        let (message, command) = match self {
            Self::Empty => {
                return Error::invalid(0, "the input is empty; expected MIR, a pass log or assembly");
            }
            Self::Unknown => {
                return Error::invalid(
                    1,
                    "this is not MIR, a pass log or assembly; `clang -O2 -S file.c` writes assembly",
                );
            }
            Self::Teaching => {
                return Error::invalid(
                    0,
                    "this is the teaching language, which has no spills until it is allocated",
                );
            }
            Self::LlvmIr => (
                "this is LLVM IR, which has no spills yet. Open the MIR that llc makes of it; without \
                 -stop-before, llc writes assembly, and with -print-after-all a log of every pass.",
                "llc file.ll -stop-before=prologepilog -o file.mir",
            ),
            Self::Bitcode => {
                ("this is LLVM bitcode, which has no spills yet. Open its assembly.", "llc file.bc -o file.s")
            }
            Self::Hip => (
                "this is HIP or CUDA source. Compile it for your GPU and open the .s file with amdgcn in its name.",
                "hipcc -O3 -gline-tables-only --offload-arch=gfx942 --save-temps -c file.hip",
            ),
            Self::OpenCl => (
                "this is OpenCL source. Compile it for your GPU and open file.s.",
                "clang -O2 -gline-tables-only -target amdgcn-amd-amdhsa -mcpu=gfx942 -S file.cl",
            ),
            Self::C => ("this is C or C++ source. Compile it and open file.s.", ASSEMBLY),
            Self::Triton => (
                "this is Triton source or IR. Run the kernel and open the .amdgcn file that appears in its cache.",
                "TRITON_CACHE_DIR=cache python kernel.py",
            ),
            Self::Ptx => (
                "this is PTX, whose registers are virtual. ptxas spills later, and prints only totals.",
                "ptxas -v file.ptx",
            ),
            Self::Disassembly => (
                "this is a disassembly, which has lost the Spill and Reload comments. Open the compiler's own assembly.",
                ASSEMBLY,
            ),
            Self::Object => (
                "this is an object file or executable, where spills are no longer marked. Open the compiler's \
                 assembly; hipcc keeps it with --save-temps.",
                ASSEMBLY,
            ),
            Self::Utf16 => (
                "this text is UTF-16, as Windows PowerShell's `>` writes it. Save it as UTF-8.",
                "Get-Content file | Set-Content -Encoding utf8 new-file",
            ),
            Self::Binary => (
                "this is a binary file. Unpack it if it is an archive; if it is compiled code, open its assembly.",
                ASSEMBLY,
            ),
        };
        Error::wrong_stage(0, message, command)
    }
}

fn decisive(line: &str) -> Option<Result<Kind, Foreign>> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    if line.contains("*** IR Dump ")
        || starts(&["# Machine code for function ", "Frame Objects:", "Function Live Ins:"])
    {
        Some(Ok(Kind::Log))
    } else if starts(&["#", ";", "//"]) {
        None
    } else if starts(&["\"format\": \"spillscope", "{\"format\":\"spillscope"]) {
        Some(Ok(Kind::Trace))
    } else if has_slot_index(line) {
        Some(Ok(Kind::Log))
    } else if starts(&["--- |", "name:", "body:"]) || is_mir_code(line) {
        Some(Ok(Kind::Mir))
    } else if starts(&["define ", "declare ", "target triple", "target datalayout", "source_filename"]) {
        Some(Err(Foreign::LlvmIr))
    } else if starts(&[".version ", ".target sm_"]) {
        Some(Err(Foreign::Ptx))
    } else if line.contains("file format ") || starts(&["Disassembly of section"]) {
        Some(Err(Foreign::Disassembly))
    } else {
        const DIRECTIVES: [&str; 8] = [
            ".text",
            ".file",
            ".section",
            ".globl",
            ".p2align",
            ".amdgcn_target",
            ".cfi_startproc",
            ".intel_syntax",
        ];
        let is_access = (line.contains("-byte ") || line.contains("Unknown-size "))
            && (line.ends_with(" Spill") || line.ends_with(" Reload"));
        let is_gpu =
            is_amdgpu_mnemonic(first) && !rest.starts_with(['=', '+', '-', '*']) && !line.ends_with(';');
        let is_directive = DIRECTIVES.contains(&first) && !rest.starts_with('=');
        let is_return = matches!(line, "ret" | "retq" | "retl");
        (is_access || is_gpu || is_directive || is_return || starts(&[".LBB"])).then_some(Ok(Kind::Assembly))
    }
}

fn source(text: &str) -> Foreign {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    if text.trim().is_empty() {
        Foreign::Empty
    } else if has(&["@triton.", "tt.func"]) {
        Foreign::Triton
    } else if has(&["__global__", "hip_runtime", "__device__"]) {
        Foreign::Hip
    } else if has(&["__kernel", "kernel void", "get_global_id"]) {
        Foreign::OpenCl
    } else if text.lines().any(|line| line.trim_start().starts_with("fn ") && line.trim_end().ends_with("):"))
    {
        Foreign::Teaching
    } else if has(&["#include", ") {", "){", ")\n{"]) {
        Foreign::C
    } else if has(&["; ModuleID", " = load ", " = call ", " = getelementptr "]) {
        Foreign::LlvmIr
    } else {
        Foreign::Unknown
    }
}

/// Whether a trimmed line starts with a position such as `128B`.
fn has_slot_index(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with("B\t") || rest.starts_with("B "))
}

pub(crate) fn is_amdgpu_mnemonic(word: &str) -> bool {
    ["v_", "s_", "buffer_", "scratch_", "global_", "flat_", "ds_"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
        && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Whether a trimmed line is a block label or a machine instruction.
pub(crate) fn is_mir_code(line: &str) -> bool {
    if let Some(label) = line.strip_prefix("bb.") {
        return label.starts_with(|c: char| c.is_ascii_digit()) && label.ends_with(':');
    }
    let is_register = |word: &str| {
        word.strip_prefix(['$', '%'])
            .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()))
    };
    let is_opcode = |word: &str| {
        word.bytes().filter(u8::is_ascii_uppercase).count() >= 2
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    // Flags such as `renamable` and `frame-setup` are the only lower-case words before the opcode.
    let mut words = line
        .split_ascii_whitespace()
        .filter(|word| !word.starts_with(|c: char| c.is_ascii_lowercase()) || is_opcode(word));
    match words.next() {
        Some(first) if is_register(first) => {
            words.skip_while(|&word| word != "=").nth(1).is_some_and(is_opcode)
        }
        Some(first) if is_opcode(first) => {
            first.starts_with("S_") || first.starts_with("RET") || words.any(is_register)
        }
        _ => false,
    }
}
