//! What the machine notes as it runs: faults, and on request every write.

use rustc_hash::FxHashMap;

use super::model::{Cell, Side};
use super::state::{Bytes, Location};
use super::value::Value;

/// Something that went wrong, or may have: where paths were merged it is only a suspicion.
#[derive(Clone, Copy)]
pub struct Fault {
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
        role: Role,
        expected: Value,
        found: Value,
        location: Option<Location>,
    },
    /// An access that the before function does not make, at an address that is not in the frame.
    Stray {
        address: Value,
        location: Option<Location>,
    },
    OutsideFrame(Bytes),
    BeyondStackPointer(Bytes),
    OverLocal(Bytes, usize),
    /// An access to a local that only the before function makes.
    Dropped,
    /// An access to a local with other flags than before.
    Flavor,
    /// A call made while the stack pointer does not protect the frame.
    Unprotected(Value),
    /// The stack pointer is used while it is not aligned.
    Misaligned(Value),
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
        cell: Cell,
        expected: Value,
        found: Value,
    },
    Unmatched,
}

/// Why two values had to be equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Operand,
    Mask,
    Address,
    Preserved,
    /// The unwinder takes this register from there.
    Unwound(Cell),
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
    pub changes: Vec<Change>,
    /// For a result, the before function's step and register that it came from.
    pub origins: FxHashMap<Value, (usize, Option<Location>)>,
    /// For a register's value on entry, the first virtual register that got it.
    pub arguments: FxHashMap<Value, Location>,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub location: Location,
    pub old: Value,
    pub new: Value,
}
