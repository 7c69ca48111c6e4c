//! How each release spells AMDGPU's spill code. The rules applied are always today's.

use crate::targets::Release;

impl Release {
    /// The releases that share its spelling; `None` for today's.
    pub(super) fn old_spelling(self) -> Option<&'static str> {
        match self {
            Self::Llvm14 => Some("14–15"),
            Self::Llvm16 => Some("16–17"),
            Self::Llvm18 => Some("18–19"),
            _ => None,
        }
    }

    /// What follows a buffer instruction's cache policy.
    pub(super) fn buffer_tail(self) -> &'static str {
        if self == Self::Llvm14 { "0, 0" } else { "0" }
    }

    pub(super) fn write_lane(self) -> &'static str {
        if self < Self::Llvm18 { "V_WRITELANE_B32" } else { "SI_SPILL_S32_TO_VGPR" }
    }

    pub(super) fn read_lane(self) -> &'static str {
        if self < Self::Llvm18 { "V_READLANE_B32" } else { "SI_RESTORE_S32_FROM_VGPR" }
    }
}
