//! What an instruction does, in the terms that every dialect shares, and what registers hold.

use smallvec::SmallVec;

use super::{Direction, PHYSICAL_UNITS, Units, immediate};

#[derive(Default)]
pub struct LineEffects {
    pub reads: SmallVec<[Units; 6]>,
    pub writes: SmallVec<[Units; 6]>,
    /// A call, or anything else that changes registers it does not name.
    pub is_barrier: bool,
    /// It takes arguments and gives results as the target's [`FrameConvention`](super::FrameConvention) has it.
    pub is_call: bool,
    pub assignment: Option<(Units, AddressValue)>,
    /// In an exception handler, the assignment gives a register the value it has in the function's body.
    pub recovers_frame: bool,
    /// To and from.
    pub copy: Option<(Units, Units)>,
    /// The copy is of a kind that spills to a register are made of.
    pub may_park: bool,
    pub memory: SmallVec<[FrameAccess; 2]>,
    /// What a push or a pop of a register does.
    pub stacked: Option<FrameAccess>,
    /// It reaches the frame at an offset that could not be read.
    pub has_unread_offset: bool,
    /// It writes to memory, in the frame or not.
    pub stores: bool,
    /// All that it does is to move registers to or from memory.
    pub is_transfer: bool,
    /// The register among `reads` that only says where in memory the access is.
    pub base: Option<Units>,
    pub lane: Option<LaneMove>,
}

/// An access that could be to the frame.
#[derive(Clone, Copy)]
pub struct FrameAccess {
    pub direction: Direction,
    pub address: AddressValue,
    pub bytes: u32,
    /// Whether it moves `bytes` for each unit of the vector length.
    pub is_scalable: bool,
    /// The register stored or loaded, unless the access is folded into another operation.
    pub register: Option<Units>,
    /// What it goes through, on a target where a descriptor tells the frame from other memory.
    pub descriptor: Option<Units>,
    /// The compiler always comments such an access if it is a spill or a callee save.
    pub is_commented_if_saving: bool,
    /// It was merged from two others, and lost their comments.
    pub is_never_commented: bool,
    /// Set where compilers use such an instruction only for spills, or never for one.
    pub is_spill: Option<bool>,
}

#[derive(Clone, Copy)]
pub struct LaneMove {
    pub direction: Direction,
    pub vector: Units,
    pub lane: i64,
    pub scalar: Option<Units>,
}

/// `base + offset + scaled × vscale`. The numbers wrap at 32 bits, as the largest frames do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AddressValue {
    pub(crate) base: ValueBase,
    pub offset: i32,
    pub scaled: i32,
    /// Something that is known only at run time is added, so it is an address in an array.
    pub is_indexed: bool,
}

/// What an address in assembly is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ValueBase {
    Zero,
    /// What the register with this unit held when the function was entered.
    Entry(u16),
    /// What the instruction at a position left in the register with this unit.
    Computed(u32, u16),
    /// The address at this position could not be read.
    Unknown(u32),
}

/// What every register holds at one point.
#[derive(Clone)]
pub struct RegisterValues {
    by_unit: Vec<AddressValue>,
    /// What the stack pointer was counted from once it was realigned. A base pointer may keep that.
    pub(crate) realigned: Option<ValueBase>,
    /// In an excerpt, the frame pointer as the missing prologue may have set it.
    frame_pointer: Option<ValueBase>,
    /// The units that hold an address on the stack, besides the stack pointer.
    pointers: Vec<u32>,
}

impl ValueBase {
    /// Whether it is something that the stack pointer has held.
    pub(crate) fn is_stack(self) -> bool {
        matches!(self, Self::Entry(unit) | Self::Computed(_, unit) if u32::from(unit) == Units::STACK_POINTER.first)
    }
}

impl FrameAccess {
    /// No one instruction moves more than this.
    const MAX_BYTES: u32 = 1024;

    pub fn new(direction: Direction, address: AddressValue, bytes: u32, register: Option<Units>) -> Self {
        Self {
            direction,
            address,
            bytes: bytes.clamp(1, Self::MAX_BYTES),
            is_scalable: false,
            register,
            descriptor: None,
            is_commented_if_saving: false,
            is_never_commented: false,
            is_spill: None,
        }
    }
}

impl AddressValue {
    pub(crate) fn at(base: ValueBase) -> Self {
        Self { base, offset: 0, scaled: 0, is_indexed: false }
    }

    /// What a register held when the function was entered.
    pub(crate) fn on_entry(register: Units) -> Self {
        Self::at(ValueBase::Entry(register.first as u16))
    }

    pub fn constant(offset: i64) -> Self {
        Self::at(ValueBase::Zero).moved_by(offset)
    }

    /// This many bytes for each unit of the vector length.
    pub fn scalable(bytes: i64) -> Self {
        Self { scaled: bytes as i32, ..Self::constant(0) }
    }

    pub fn moved_by(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i32), ..self }
    }

    pub fn indexed(self) -> Self {
        Self { is_indexed: true, ..self }
    }

    /// This address with an index added. A constant index is that of a loop's first trip, which is at the
    /// array's start unless the loop runs backwards.
    pub fn indexed_by(self, index: Option<Self>) -> Self {
        const MOST_BIAS: i64 = 16;
        match index {
            Some(index) if index.base.is_stack() => index.moved_by(self.offset.into()).indexed(),
            _ => {
                let first = index.and_then(Self::as_constant).filter(|&first| first <= MOST_BIAS);
                self.moved_by(first.unwrap_or(0)).indexed()
            }
        }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let mut is_indexed = self.is_indexed || other.is_indexed;
        let base = match (self.base, other.base) {
            (base, ValueBase::Zero) | (ValueBase::Zero, base) => base,
            (left, right) if left.is_stack() != right.is_stack() => {
                is_indexed = true;
                if left.is_stack() { left } else { right }
            }
            _ => return None,
        };
        let (offset, scaled) =
            (self.offset.wrapping_add(other.offset), self.scaled.wrapping_add(other.scaled));
        Some(Self { base, offset, scaled, is_indexed })
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        match other.times(-1) {
            Some(negative) => self.plus(negative),
            None => (self.base.is_stack() && !other.base.is_stack()).then(|| self.indexed()),
        }
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        let [offset, scaled] = [self.offset, self.scaled].map(|part| part.wrapping_mul(factor as i32));
        (self.base == ValueBase::Zero).then_some(Self { offset, scaled, ..self })
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.base == ValueBase::Zero && self.scaled == 0 && !self.is_indexed).then_some(self.offset.into())
    }
}

impl RegisterValues {
    /// `frame_pointer` is given for code whose prologue is missing.
    pub fn on_entry(frame_pointer: Option<Units>) -> Self {
        let by_unit =
            (0..PHYSICAL_UNITS).map(|unit| AddressValue::at(ValueBase::Entry(unit as u16))).collect();
        let frame_pointer = frame_pointer.map(|units| ValueBase::Entry(units.first as u16));
        Self { by_unit, realigned: None, frame_pointer, pointers: Vec::new() }
    }

    /// Returns what the unit held.
    pub fn set(&mut self, unit: u32, value: AddressValue) -> AddressValue {
        if unit == Units::STACK_POINTER.first && matches!(value.base, ValueBase::Computed(..)) {
            self.realigned.get_or_insert(value.base);
        }
        let earlier = std::mem::replace(&mut self.by_unit[unit as usize], value);
        match (earlier.base.is_stack(), value.base.is_stack()) {
            (false, true) if unit != Units::STACK_POINTER.first => self.pointers.push(unit),
            (true, false) => self.pointers.retain(|&held| held != unit),
            _ => {}
        }
        earlier
    }

    /// The addresses on the stack that units other than the stack pointer hold.
    pub(crate) fn pointers(&self) -> impl Iterator<Item = (u32, AddressValue)> {
        self.pointers.iter().map(|&unit| (unit, self.by_unit[unit as usize]))
    }

    pub fn of(&self, register: Units) -> AddressValue {
        self.by_unit[register.first as usize]
    }

    /// The value of an operand that is `register` or else a number.
    pub fn operand(&self, text: &str, register: Option<Units>) -> Option<AddressValue> {
        register.map(|register| self.of(register)).or_else(|| immediate(text).map(AddressValue::constant))
    }

    /// Whether an address is counted from the stack pointer, as it was on entry or after the prologue, or is now.
    pub fn is_in_frame(&self, address: AddressValue) -> bool {
        let stack = Units::STACK_POINTER;
        address.base == ValueBase::Entry(stack.first as u16)
            || Some(address.base) == self.frame_pointer && address.offset < 0
            || address.base == self.of(stack).base
            || Some(address.base) == self.realigned
    }
}
