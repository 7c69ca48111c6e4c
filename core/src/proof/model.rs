//! What a target tells the checker: its registers, its calling convention, and what the
//! instructions that spill code is made of do.

use super::effects::EffectBuilder;
use super::probe_loops::ProbeStep;
use super::probes::Probing;
use super::rules::Review;
use super::scalable::VectorArea;
use super::value::AddressBase;
use crate::flow::Control;
use crate::isa::{InstrInfo, Isa};
use crate::mir::{FrameIndex, Instruction, Operand};

/// What is known of every instruction, modelled or not.
pub struct OpcodeFacts {
    pub isa: Option<&'static Isa>,
    /// The functions are known to be of the release that `isa` describes.
    pub is_current: bool,
    pub control: Box<dyn Fn(&Instruction) -> Control>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Side {
    Before,
    After,
}

pub trait Model {
    fn convention(&self) -> AbiRules;

    /// The cells of a register operand, which has a `class` if it is virtual. `None` makes the verdict
    /// unknown, so a register that overlaps no cell and that spill code never touches should be
    /// [`RegisterCells::APART`].
    fn place(&self, register: &Operand, class: Option<&str>) -> Option<RegisterCells>;

    /// The part of a register that an operand of this class uses, where that is not all of it.
    fn narrowed(&self, place: RegisterCells, _class: &str) -> RegisterCells {
        place
    }

    /// What all the forms that an allocator may give an instruction have in common. `None` for spill code.
    fn family<'a>(&self, instruction: &'a Instruction) -> Option<&'a str> {
        let is_spill_code = matches!(instruction.opcode(), "COPY" | "KILL")
            || instruction.has_frame_index() && instruction.memory_operands().next().is_some();
        (!is_spill_code).then(|| instruction.opcode())
    }

    /// Which of the table's variants gives the classes of operands on this processor. `None` if
    /// LLVM's own code does not keep to them.
    fn variant(&self) -> Option<usize> {
        Some(0)
    }

    /// The words of an opaque instruction's operand that it does not look at, as bits.
    fn unread_words(&self, _instruction: &Instruction, _operand: usize) -> u64 {
        0
    }

    /// Adds the target's own rules for an instruction's operands to those of the table.
    fn review(&self, _review: &mut Review) {}

    /// Says what an instruction does. `None` drops whatever was said and makes it
    /// [`EffectBuilder::opaque`], which is right for everything that a lowering leaves alone. It is asked
    /// once for each distinct text on a side.
    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()>;

    /// The part that an instruction could have in a loop that probes the stack. Single probes are stated
    /// with [`EffectBuilder::probe`], and [`AbiRules::probing`] says how many there must be.
    fn probe_step<'a>(&self, _instruction: &'a Instruction) -> Option<ProbeStep<'a>> {
        None
    }

    /// Whether a call with this register mask leaves a physical cell alone; `None` if the mask
    /// is not known. The empty mask asks for the reserved registers, which any call keeps.
    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool>;

    /// The name of the mask that a log abridges to these first registers, if it is a usual one.
    fn abridged_mask(&self, _shown: &str) -> Option<&'static str> {
        None
    }

    /// A physical cell as findings and the stepper call it.
    fn name(&self, cell: RegisterCell) -> String;
}

/// One word of a register. Targets number their physical cells as they like, below 2^24.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterCell(u32);

/// The cells behind a register operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterCells {
    /// For a virtual register, the word within it: the checker adds the register's number.
    pub first: RegisterCell,
    pub count: u32,
    pub shape: CellShape,
    /// How many further cells a write sets to zero, as `d0` does to the top of `q0`.
    pub clears: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellShape {
    Whole,
    /// The low bytes of a cell. A write zeroes the others.
    Low(u8),
    /// A 16-bit half of a 32-bit cell. A write keeps the other.
    Half {
        high: bool,
    },
    /// One or two bytes of a cell, from the first or the second on. A write keeps the others.
    Part {
        first: u8,
        bytes: u8,
    },
    /// Every other cell. A write zeroes those between.
    Spaced,
    /// Reads as zero and ignores writes.
    Zero,
    /// It cannot be written, and its value is known by its name.
    Constant,
    /// It has no cells. Whatever names it is opaque, and must name it on both sides.
    Apart,
}

#[derive(Clone, Debug, Default)]
pub struct AbiRules {
    /// The size of a cell; arithmetic wraps at it.
    pub word_bytes: u8,
    /// The lanes of a vector cell, and the low and high word of the mask that enables them.
    pub lanes: u8,
    pub mask: Option<[RegisterCell; 2]>,
    pub stack_pointer: Option<RegisterCell>,
    /// What the stack pointer is a multiple of at a call, if that is less than usual.
    pub lesser_stack_alignment: Option<i64>,
    /// The stack pointer holds a thread's address shifted left by this many bits.
    pub stack_scale: u8,
    /// The size of the return address, if a call pushes it. Offsets in the frame then count from above it,
    /// and the stack pointer need be aligned only at calls.
    pub pushed_by_call: i64,
    /// `None` while the after function's stack objects have no addresses.
    pub frame: Option<FrameShape>,
    /// Part of that frame, but not of its size.
    pub vector_area: Option<VectorArea>,
    /// Until there is a frame, a scalable slot counts as this many times its least size.
    pub scalable_slot_scale: Option<i64>,
    /// What must hold its entry value again at a return or tail call of the after function.
    pub preserved: Vec<RegisterCell>,
    /// What may instead hold the same as in the before function, whose business it was to save it. If
    /// that has its frame already, everything that is preserved counts as this.
    pub preserved_as_before: Vec<RegisterCell>,
    /// What only the program may write, and calls and exits must find as it left it.
    pub reserved: Vec<RegisterCell>,
    /// What LLVM takes to be live everywhere, besides those.
    pub always_live: Vec<RegisterCell>,
    /// Cells that hold a few flags, so that no other value comes back from them.
    pub flags: Vec<RegisterCell>,
    /// How many bits of a live-in's lane mask stand for each cell, or 0 if that is not known.
    pub lane_mask_bits: u8,
    /// What the unwind table must lead to at each call. Empty if there is no table to follow.
    pub unwound: Vec<RegisterCell>,
    /// It must do so at every instruction, for a signal or a profiler.
    pub unwinds_everywhere: bool,
    /// What the unwinder passes to a landing pad.
    pub set_by_unwinder: Vec<RegisterCell>,
    /// The frame pointer, and where it must point from the entry stack pointer at each call.
    pub frame_record: Option<(RegisterCell, i64)>,
    /// Set if the function asks for stack probes, and this is the step that builds its frame.
    pub probing: Option<Probing>,
    pub is_big_endian: bool,
    /// Those of `preserved` that a return reads without the before function having saved them.
    pub return_address: Vec<RegisterCell>,
    /// The after function's prologue signs it. That is what the before function's body then finds in its
    /// register, and what an unwinder must find.
    pub signs_return_address: bool,
    /// If set, the inactive lanes of every vector register but these are preserved too.
    pub preserves_inactive_lanes_except: Option<Vec<RegisterCell>>,
    /// Objects of the before function that are there for spill code, although their `type` does not say so.
    pub emergency_slots: Vec<FrameIndex>,
    /// What the before function may read although only the after function's prologue sets it.
    pub set_up_by_prologue: Vec<RegisterCell>,
    /// Cells in which the before function expects nothing on entry, each with the cell that takes its
    /// place. It is taken to start with what that holds, so that both sides compute with the same junk.
    pub renamed: Vec<(RegisterCell, RegisterCell)>,
}

/// The after function's frame, in bytes of one thread. Its `stack:` offsets say where the locals
/// are meant to be; the checker verifies that they are disjoint, aligned, and used consistently.
#[derive(Clone, Copy, Debug)]
pub struct FrameShape {
    /// Growing up, the frame is `0..size` from the entry stack pointer, whether or not that
    /// moves. Growing down it is `-size..0`, and no access may be below the stack pointer.
    pub grows_up: bool,
    pub size: i64,
    /// There is no caller, and addresses count from zero.
    pub starts_at_zero: bool,
    /// In a realigned frame, a local is at its offset plus this from the realigned pointer.
    pub realigned_bias: Option<i64>,
    /// How far below the stack pointer a leaf may go.
    pub red_zone: i64,
    /// The most bytes of arguments that a call finds at the stack pointer.
    pub outgoing: i64,
    /// Those bytes are part of the frame. Otherwise the stack pointer moves around each call.
    pub holds_outgoing: bool,
    /// The before function has its frame already, so its accesses to spill slots have addresses too.
    pub laid_out_before: bool,
    /// Otherwise, what the stack pointer means there: its value between prologue and epilogue.
    pub body_stack_pointer: (AddressBase, i64),
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Before, Side::After];
}

impl OpcodeFacts {
    pub fn info(&self, instruction: &Instruction) -> Option<&'static InstrInfo> {
        self.isa?.instruction(instruction.opcode())
    }
}

impl AbiRules {
    pub fn stack_alignment(&self) -> i64 {
        self.lesser_stack_alignment.unwrap_or(super::layout::STACK_ALIGNMENT)
    }

    /// Whether the step between the two functions is the one that builds the frame.
    pub fn builds_frame(&self) -> bool {
        self.frame.is_some_and(|frame| !frame.laid_out_before)
    }

    pub fn had_frame(&self) -> bool {
        self.frame.is_some_and(|frame| frame.laid_out_before)
    }
}

impl FrameShape {
    /// Where a realigned frame starts, from the rounded stack pointer. The locals may be allocated before
    /// the rounding or after it.
    pub(super) fn realigned_bottom(self) -> i64 {
        match self.body_stack_pointer {
            (AddressBase::Realigned, offset) if !self.grows_up => offset,
            _ => 0,
        }
    }
}

impl RegisterCell {
    const VECTOR: u32 = 1 << 31;
    const VIRTUAL: u32 = 1 << 30;
    const APART: u32 = 1 << 29;
    /// A virtual register may have this many words.
    pub(super) const WORDS: u32 = 64;

    pub const fn scalar(number: u32) -> RegisterCell {
        RegisterCell(number)
    }

    /// A cell with one word for each lane.
    pub const fn vector(number: u32) -> RegisterCell {
        RegisterCell(number | Self::VECTOR)
    }

    pub const fn number(self) -> u32 {
        self.0 & (Self::APART - 1)
    }

    pub const fn plus(self, words: u32) -> RegisterCell {
        RegisterCell(self.0 + words)
    }

    pub const fn is_vector(self) -> bool {
        self.0 & Self::VECTOR != 0
    }

    pub(super) const fn is_virtual(self) -> bool {
        self.0 & Self::VIRTUAL != 0
    }

    pub(super) const fn is_apart(self) -> bool {
        self.0 & Self::APART != 0
    }

    /// This word of the register whose name has the given index.
    pub(super) const fn named(self, name: u32, is_virtual: bool) -> RegisterCell {
        let kind = if is_virtual { Self::VIRTUAL } else { Self::APART };
        RegisterCell(self.0 & Self::VECTOR | kind | (name * Self::WORDS + self.number() % Self::WORDS))
    }
}

impl RegisterCells {
    pub const ZERO: RegisterCells = RegisterCells::cell(RegisterCell(0)).shaped(CellShape::Zero);
    pub const CONSTANT: RegisterCells = RegisterCells::cell(RegisterCell(0)).shaped(CellShape::Constant);
    pub const APART: RegisterCells = RegisterCells::cell(RegisterCell(0)).shaped(CellShape::Apart);

    pub const fn cell(cell: RegisterCell) -> RegisterCells {
        RegisterCells::cells(cell, 1)
    }

    pub const fn cells(first: RegisterCell, count: u32) -> RegisterCells {
        RegisterCells { first, count, shape: CellShape::Whole, clears: 0 }
    }

    pub const fn shaped(self, shape: CellShape) -> RegisterCells {
        RegisterCells { shape, ..self }
    }

    pub const fn clearing(self, clears: u32) -> RegisterCells {
        RegisterCells { clears, ..self }
    }

    pub fn has_cells(self) -> bool {
        !matches!(self.shape, CellShape::Zero | CellShape::Constant | CellShape::Apart)
    }

    pub fn cell_of(self, word: u32) -> RegisterCell {
        self.first.plus(if self.shape == CellShape::Spaced { 2 * word } else { word })
    }

    pub fn each_cell(self) -> impl Iterator<Item = RegisterCell> {
        (0..self.count).map(move |word| self.cell_of(word))
    }

    pub fn contains(self, cell: RegisterCell) -> bool {
        self.has_cells() && (self.first.0..self.cell_of(self.count).0).contains(&cell.0)
    }

    pub fn overlaps(self, other: RegisterCells) -> bool {
        match (self.shape, other.shape) {
            (CellShape::Part { first, bytes: 1 }, CellShape::Part { first: other, bytes: 1 })
                if first != other =>
            {
                false
            }
            (CellShape::Half { high }, CellShape::Half { high: also }) if high != also => false,
            _ => {
                other.has_cells() && self.contains(other.first)
                    || self.has_cells() && other.contains(self.first)
            }
        }
    }
}
