//! The ops that instructions are decoded into, and the terms in which a target asks for them.

use super::model::RegisterCell;
use super::probes::LoopTraits;
use super::state::LocationId;
use crate::mir::FrameIndex;

/// A value computed earlier in the same instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Temp(pub(super) u32);

/// Arithmetic is on whole cells. Unary operators take their operand twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermOperator {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    /// Adds a one-bit flag.
    AddCarry,
    /// Bit 0, as a flag.
    LowBit,
    /// The low bytes, extended with zeros.
    Low(u8),
    /// The low bytes, below others that may hold anything.
    Loose(u8),
    /// A value as a register of flags keeps it, and such a register's content as a value.
    ToFlags,
    FromFlags,
    HighHalf,
    JoinHalves,
    SecondByte,
    /// The left with some bytes, from the first or the second on, replaced by the right.
    Replace {
        first: u8,
        bytes: u8,
    },
    /// The value in the first enabled lane.
    FirstLane,
    /// The word at an address that is never written while the function runs. A load from a
    /// symbol that only the after function makes gives this too.
    Fetch,
    /// Any other function of its operands, told apart by name. See [`super::EffectBuilder::function`].
    Named(u32),
    /// The same for a flag that says whether a sum overflows, which one of small numbers does not.
    Carry(u32),
    /// A return address with its signature.
    Signed,
    /// The two words of a mask.
    Pair,
    /// Memory after a store of some bytes at some distance covered part of it.
    Splice(i8, u8),
}

/// The lanes that an effect touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    /// There is one value for all threads.
    Scalar,
    Enabled,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// At most one cell's.
    pub bytes: u8,
    pub lanes: Lanes,
    /// Whatever else must stay as it was when the program's own access is rewritten, such as cache bits.
    pub flavor: u16,
}

/// What an instruction means for the execution mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskUse {
    /// Threads that waited rejoin.
    Restores,
    /// Threads that waited run while the others wait, as at an `else`.
    Switches,
    /// Some threads start to wait.
    Narrows,
    /// A branch that the waiting threads may be thought to take the other way.
    Branches,
    /// Spill code swaps the enabled and the disabled lanes.
    Flips,
    /// The mask is copied from a register. Spill code does that to put back a mask that it borrowed;
    /// on the way out of a loop that ran until no thread was left, it [`Restores`](Self::Restores).
    Sets,
}

#[derive(Clone, Copy)]
pub(super) enum Op {
    Read(LocationId),
    Constant(i64),
    Symbol(u32),
    Lengths(i64),
    Entry(RegisterCell),
    Initial(LocationId),
    Undefined,
    Object(FrameIndex),
    /// The next result of the last event or, if the register is fixed, the one that belongs there.
    Result(LocationId, bool),
    /// The next result of the last event, which goes to memory.
    Stored,
    Apply(TermOperator, Temp, Temp),
    ReadLane(Temp, u8),
    Load(Temp, MemoryAccess),
    Store(Temp, Temp, MemoryAccess),
    /// A load of a word that gives junk, rather than a fault, if a local is there.
    Pop(Temp),
    /// With its size, and whether it stores.
    Probe(Temp, u8, bool),
    /// With its goal and its step.
    ProbeLoop(Temp, Temp, LoopTraits),
    Write(LocationId, Temp, Lanes),
    WriteLane(LocationId, u8, Temp),
    Observe(Temp, Lanes),
    /// The after function must have the value in this location, whatever its operand says.
    ObserveFixed(Temp, Lanes, LocationId),
    /// With whether the word above it counts too.
    ObserveNumber(i64, bool),
    /// Two runs of observations may come in either order: where each starts, and their length.
    Symmetric([u8; 2], u8),
    Require(Temp, Temp, u32),
    Opaque(u32),
    Clobber(u32),
    /// Acts on the step's [`MaskUse`].
    FollowMask,
}

/// What is known of an instruction without running it.
#[derive(Clone, Copy, Default)]
pub(super) struct StepTraits {
    /// It is in the after function only.
    pub is_new: bool,
    pub opaque: bool,
    pub calls: bool,
    pub exits: bool,
    pub is_terminator: bool,
    /// Some words of its operands are not live; [`Program::forgotten`](super::program::Program) has them.
    pub forgets: bool,
    /// The unwind table or the frame has just changed, so the table is tried ahead of it.
    pub tries_unwinding: bool,
    pub reads_mask: bool,
    pub writes_mask: bool,
    pub starts_else: bool,
    pub spills_enabled_lanes: bool,
    pub mask_use: Option<MaskUse>,
}

impl Temp {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl TermOperator {
    pub(super) fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Multiply | Self::And | Self::Or | Self::Xor)
    }
}

impl MaskUse {
    pub(super) fn rejoins(self) -> bool {
        matches!(self, Self::Restores | Self::Switches)
    }
}

impl MemoryAccess {
    /// The flavor of an access whose one word stands for a whole vector register, of any length.
    pub const WHOLE_VECTOR: u16 = u16::MAX;

    pub const fn scalar(bytes: u8) -> MemoryAccess {
        MemoryAccess { bytes, lanes: Lanes::Scalar, flavor: 0 }
    }
}
