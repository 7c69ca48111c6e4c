//! Which LLVM wrote a function. `llc` prints every key that it knows, so the newest key gives its age.

use crate::mir::{Function, Instruction};

/// The first of the releases that write alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    /// AMDGPU's buffer instructions have one more immediate.
    Llvm14,
    /// Lanes are moved by `V_WRITELANE_B32` and `V_READLANE_B32` from the start.
    Llvm16,
    /// Virtual registers have no flags, and lane VGPRs are allocated among the others.
    /// Only AMDGPU's files tell it from 16.
    Llvm18,
    /// Every SGPR from `s30` up is still callee-saved.
    Llvm20,
    /// A frame still has a single save point.
    Llvm21,
    /// Today's, and any later one.
    Llvm22,
}

impl Release {
    /// A short file written by hand is taken as current unless its spelling says otherwise.
    pub fn of(function: &Function) -> Self {
        let properties = function.properties();
        let has = |key| properties.raw(key).is_some();
        if !properties.is_written_by_llc() {
            if function.instructions().any(|(_, each)| is_old_buffer_access(each)) {
                return Self::Llvm14;
            }
        } else if !has("hasEHContTarget") {
            let keys = [
                ("noPhis", Self::Llvm20),
                ("machineFunctionInfo.isChainFunction", Self::Llvm18),
                ("debugInstrRef", Self::Llvm16),
            ];
            return keys.into_iter().find(|(key, _)| has(key)).map_or(Self::Llvm14, |(_, release)| release);
        }
        let save_point = properties.raw("frameInfo.savePoint").unwrap_or_default();
        if save_point.trim_start().starts_with('\'') { Self::Llvm21 } else { Self::Llvm22 }
    }
}

fn is_old_buffer_access(instruction: &Instruction) -> bool {
    let old_count = match instruction.opcode() {
        "BUFFER_LOAD_DWORD_OFFSET" | "BUFFER_STORE_DWORD_OFFSET" => 7,
        "BUFFER_LOAD_DWORD_OFFEN" | "BUFFER_STORE_DWORD_OFFEN" => 8,
        _ => return false,
    };
    instruction.operands().filter(|operand| !operand.is_implicit()).count() == old_count
}
