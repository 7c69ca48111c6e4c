//! Which LLVM wrote a file, as far as spelling goes. The rules applied are always today's.

use crate::mir::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    /// Buffer instructions have one more immediate.
    Llvm14,
    /// Lanes are moved by `V_WRITELANE_B32` and `V_READLANE_B32` from the start.
    Llvm16,
    /// Virtual registers have no flags, and lane VGPRs are allocated among the others.
    Llvm18,
    Llvm20,
}

impl Dialect {
    /// `llc` prints every key that it knows, so the newest key gives its age. A short file written by
    /// hand is taken as current unless a buffer instruction says otherwise.
    pub fn of(function: &Function) -> Self {
        let has = |key| function.properties().raw(key).is_some();
        if !function.properties().is_written_by_llc() {
            let mut buffers = function.instructions().filter(|(_, each)| {
                matches!(
                    each.opcode(),
                    "BUFFER_LOAD_DWORD_OFFSET"
                        | "BUFFER_STORE_DWORD_OFFSET"
                        | "BUFFER_LOAD_DWORD_OFFEN"
                        | "BUFFER_STORE_DWORD_OFFEN"
                )
            });
            let old = buffers.any(|(_, each)| {
                let explicit = each.operands().filter(|operand| !operand.is_implicit()).count();
                explicit == 7 + usize::from(each.opcode().ends_with("OFFEN"))
            });
            if old { Self::Llvm14 } else { Self::Llvm20 }
        } else if has("noPhis") {
            Self::Llvm20
        } else if has("machineFunctionInfo.isChainFunction") {
            Self::Llvm18
        } else if has("debugInstrRef") {
            Self::Llvm16
        } else {
            Self::Llvm14
        }
    }

    /// `None` for today's.
    pub fn releases(self) -> Option<&'static str> {
        ["14–15", "16–17", "18–19"].get(self as usize).copied()
    }

    /// What follows a buffer instruction's cache policy.
    pub fn buffer_tail(self) -> &'static str {
        if self == Self::Llvm14 { "0, 0" } else { "0" }
    }

    pub fn write_lane(self) -> &'static str {
        if self < Self::Llvm18 { "V_WRITELANE_B32" } else { "SI_SPILL_S32_TO_VGPR" }
    }

    pub fn read_lane(self) -> &'static str {
        if self < Self::Llvm18 { "V_READLANE_B32" } else { "SI_RESTORE_S32_FROM_VGPR" }
    }
}
