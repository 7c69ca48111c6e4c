//! A function reduced to what the report looks at, whether it came as MIR or as assembly.
//!
//! Instructions are known by their position, counted from 0 in layout order.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Known;
use super::budget::{Processor, RegisterLimits};
use super::coverage::Coverage;
use super::values::Binding;
use crate::flow::Graph;
use crate::isa::RegClass;
use crate::listing::{CLASS_SIZE, Direction, PHYSICAL_UNITS, Units, ValueBase};
use crate::mir::{FrameIndex, Function};

pub(crate) struct ReportCode {
    pub budget: Option<&'static dyn RegisterLimits>,
    pub graph: Graph,
    /// The positions in each block.
    pub blocks: Vec<Range<usize>>,
    block_of: Vec<u32>,
    /// In order of position, an instruction's reads before its writes.
    pub touches: Vec<Touch>,
    /// The inputs of PHIs, each with the block that it comes from.
    pub reads_at_end: Vec<(usize, Units)>,
    /// In order of position, until [`Slots::find`](super::Slots::find) takes them.
    pub moves: Vec<SlotMove>,
    /// Whole-register copies, in order of position: where, to, from.
    pub copies: Vec<(usize, Units, Units)>,
    /// Calls and changes of the execution mask, after which no register is taken to hold what it did.
    pub barriers: Vec<usize>,
    /// Those of the barriers that are calls.
    pub calls: Vec<usize>,
    /// Whether a call may leave a result in a register that `touches` does not have it write.
    pub hides_call_results: bool,
    /// Where a listing says that variables are. MIR is asked only when they are wanted.
    pub bindings: Vec<Binding>,
    /// By position, the addresses in a disassembly. Empty for any other input.
    pub addresses: Vec<u64>,
    /// By position, what `perf annotate` prints beside each instruction. Empty for any other input.
    pub shares: Vec<f32>,
    /// In order of their units.
    pub virtuals: Vec<Virtual>,
    /// Whether `touches` is complete enough to count pressure.
    pub knows_pressure: bool,
    /// The slots that the trace says keep a register for the caller.
    pub callee_saves: FxHashSet<FrameIndex>,
    /// The slots to which the trace gives an offset.
    pub laid_out: FxHashSet<FrameIndex>,
    /// How many lanes a vector register has.
    pub lanes: u32,
    /// Scratch memory in use that is not a spill.
    pub arrays: Vec<Array>,
    /// The accesses to that: position, direction and bytes.
    pub array_accesses: Vec<(usize, Direction, u32)>,
    /// Its size.
    pub array_bytes: Known<u32>,
    /// By its start, the end of each slot that no one access covers.
    pub slot_ends: FxHashMap<(SlotPlace, i64), i64>,
    pub coverage: Coverage,
}

#[derive(Clone, Copy)]
pub(crate) struct Touch {
    position: u32,
    pub units: Units,
    pub writes: bool,
}

pub(crate) struct Virtual {
    pub name: String,
    pub class: usize,
    pub llvm_class: &'static RegClass,
    pub units: Units,
}

pub(crate) struct Array {
    pub index: Option<FrameIndex>,
    pub description: String,
    pub position: Option<usize>,
}

/// A value going to its slot or coming back.
#[derive(Clone, Copy)]
pub(crate) struct SlotMove {
    position: u32,
    pub direction: Direction,
    pub place: SlotPlace,
    offset: i32,
    pub bytes: u32,
    /// The register stored or loaded, unless the access is folded into another operation.
    pub register: Option<Units>,
    /// The slot's number, where the input or the trace gives one.
    pub slot: Option<FrameIndex>,
    /// False for an access to the frame that is not known to be a spill, but may overlap one.
    pub is_spill: bool,
    /// Nothing in the input says that it is one.
    pub is_inferred: bool,
    /// It was seen to keep a register for the caller, or to give it back.
    pub is_save: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SlotPlace {
    Object(FrameIndex),
    Memory(ValueBase, Scale),
    /// The lanes of the vector register with this unit.
    Lanes(u32),
    Register(u32),
}

/// In a frame with scalable vectors, an address has a part in bytes and one that grows with the vector
/// length. Offsets count the part by which the access's size goes, and the other part is given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scale {
    Bytes { vectors: i32 },
    Vectors { bytes: i32 },
}

impl Touch {
    pub fn new(position: usize, units: Units, writes: bool) -> Self {
        Self { position: position as u32, units, writes }
    }

    pub fn position(&self) -> usize {
        self.position as usize
    }
}

impl SlotMove {
    /// A spill whose slot has no number yet.
    pub fn spill(
        position: usize,
        direction: Direction,
        place: SlotPlace,
        offset: i64,
        bytes: u32,
        register: Option<Units>,
    ) -> Self {
        let (position, offset) = (position as u32, offset as i32);
        Self {
            position,
            direction,
            place,
            offset,
            bytes,
            register,
            slot: None,
            is_spill: true,
            is_inferred: false,
            is_save: false,
        }
    }

    pub fn inferred(self) -> Self {
        Self { is_inferred: true, ..self }
    }

    pub fn of_slot(self, slot: Option<FrameIndex>) -> Self {
        Self { slot, ..self }
    }

    pub fn position(&self) -> usize {
        self.position as usize
    }

    /// In bytes from the start of `place`; a lane is four. It wraps at 32 bits, as the largest frames do.
    pub fn offset(&self) -> i64 {
        self.offset.into()
    }

    pub fn end(&self) -> i64 {
        self.offset() + i64::from(self.bytes)
    }
}

impl ReportCode {
    pub fn new(function: &Function, processor: &dyn Processor) -> Self {
        let budget = processor.budget();
        let mut end = 0;
        let blocks = function.blocks().iter().map(|block| {
            let start = end;
            end += function.instructions_in(block).count();
            start..end
        });
        let blocks: Vec<Range<usize>> = blocks.collect();
        Self {
            budget,
            graph: processor.graph(function),
            lanes: processor.lanes(function),
            block_of: (0..)
                .zip(&blocks)
                .flat_map(|(at, block)| std::iter::repeat_n(at, block.len()))
                .collect(),
            blocks,
            // Few functions need more, and growing by doubling would take far more.
            touches: Vec::with_capacity(end + end / 2),
            reads_at_end: Vec::new(),
            moves: Vec::with_capacity(end),
            copies: Vec::new(),
            barriers: Vec::new(),
            calls: Vec::new(),
            hides_call_results: false,
            bindings: Vec::new(),
            addresses: Vec::new(),
            shares: Vec::new(),
            virtuals: Vec::new(),
            knows_pressure: budget.is_some(),
            arrays: Vec::new(),
            array_accesses: Vec::new(),
            array_bytes: Known::Stated(0),
            slot_ends: FxHashMap::default(),
            coverage: Coverage::default(),
            callee_saves: FxHashSet::default(),
            laid_out: FxHashSet::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.end)
    }

    pub fn block_at(&self, position: usize) -> usize {
        self.block_of[position] as usize
    }

    pub fn touches_in(&self, positions: Range<usize>) -> &[Touch] {
        within(&self.touches, positions, Touch::position)
    }

    /// Where, to and from, if the instruction at a position is a copy.
    pub fn copy_at(&self, position: usize) -> Option<(usize, Units, Units)> {
        within(&self.copies, position..position + 1, |copy| copy.0).first().copied()
    }

    pub fn unit_count(&self) -> usize {
        self.virtuals.last().map_or(PHYSICAL_UNITS, |last| last.units.iter().end) as usize
    }

    /// The virtual register that a unit is part of.
    pub fn virtual_at(&self, unit: u32) -> Option<&Virtual> {
        let after = self.virtuals.partition_point(|each| each.units.first <= unit);
        self.virtuals.get(after.checked_sub(1)?)
    }

    pub fn class_of(&self, unit: u32) -> usize {
        self.virtual_at(unit).map_or((unit / CLASS_SIZE) as usize, |found| found.class)
    }

    /// A register of lanes as MIR spells it.
    pub fn operand_name(&self, unit: u32) -> String {
        let name = self.budget.and_then(|budget| budget.registers().name_in_mir(unit));
        name.map_or_else(|| self.register_name(unit), |name| format!("${name}"))
    }

    pub fn register_name(&self, unit: u32) -> String {
        match (self.virtual_at(unit), self.budget) {
            (Some(found), _) => format!("%{}", found.name),
            _ if unit == Units::STACK_POINTER.first => "entry sp".to_owned(),
            (None, Some(budget)) => budget.registers().name(unit),
            (None, None) => String::new(),
        }
    }
}

/// The items, sorted by position, that lie within `positions`.
pub(crate) fn within<T>(items: &[T], positions: Range<usize>, position: impl Fn(&T) -> usize) -> &[T] {
    let from = |start: usize| items.partition_point(|item| position(item) < start);
    &items[from(positions.start)..from(positions.end)]
}

/// Takes from the front of `items`, which are sorted by position, those that lie before `end`.
pub(super) fn take_before<'a, T>(items: &mut &'a [T], end: usize, position: impl Fn(&T) -> usize) -> &'a [T] {
    let (taken, rest) = items.split_at(items.iter().take_while(|item| position(item) < end).count());
    *items = rest;
    taken
}
