//! What the machine notes as it runs: faults, and on request every write.

use rustc_hash::FxHashMap;

use super::model::{RegisterCell, Side};
use super::state::{Bytes, LocationId};
use super::value::SymbolicValue;

/// Something that went wrong, or may have: where paths were merged it is only a suspicion.
#[derive(Clone, Copy)]
pub struct MachineFault {
    pub block: usize,
    pub side: Side,
    pub step: usize,
    /// How many instructions the journal held.
    pub moment: usize,
    pub kind: FaultKind,
}

#[derive(Clone, Copy)]
pub enum FaultKind {
    Differs {
        role: ComparisonRole,
        expected: SymbolicValue,
        found: SymbolicValue,
        location: Option<LocationId>,
    },
    /// An access that the before function does not make, at an address that is not in the frame.
    Stray {
        address: SymbolicValue,
        location: Option<LocationId>,
    },
    OutsideFrame(Bytes),
    BeyondStackPointer(Bytes),
    OverLocal(Bytes, usize),
    /// An access to a local that only the before function makes.
    Dropped,
    /// An access to a local with other flags than before.
    Flavor,
    /// A call made while the stack pointer does not protect the frame.
    Unprotected(SymbolicValue),
    /// The stack pointer is used while it is not aligned.
    Misaligned(SymbolicValue),
    /// The stack pointer is this far below the lowest address that was touched.
    Unprobed {
        bytes: i64,
        limit: i64,
    },
    /// A loop that probes the stack cannot cover this distance in its steps.
    EndlessProbe {
        bytes: i64,
        step: i64,
    },
    /// The unwind table at a call depends on the path to it.
    UnwindingVaries,
    /// Between calls, the unwind table may not lead to this.
    UnwindingDiffers {
        cell: RegisterCell,
        expected: SymbolicValue,
        found: SymbolicValue,
    },
    Unmatched,
}

/// Why two values had to be equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ComparisonRole {
    Operand,
    Mask,
    Address,
    Preserved,
    /// The unwinder takes this register from there.
    Unwound(RegisterCell),
    /// A callee or the caller takes the register to be as the program left it.
    Convention,
    /// A precondition of the target's, by the index of its description.
    Required(u32),
}

/// What the after function did, for the stepper and for explaining a fault.
#[derive(Default)]
pub struct Journal {
    pub is_kept: bool,
    /// Each executed step, and the index of its first change.
    pub steps: Vec<(usize, usize)>,
    pub changes: Vec<JournalEntry>,
    /// For a result, the before function's step and register that it came from.
    pub origins: FxHashMap<SymbolicValue, (usize, Option<LocationId>)>,
    /// For a register's value on entry, the first virtual register that got it.
    pub arguments: FxHashMap<SymbolicValue, LocationId>,
}

#[derive(Clone, Copy)]
pub struct JournalEntry {
    pub location: LocationId,
    pub old: SymbolicValue,
    pub new: SymbolicValue,
}
