//! What an instruction does, in the terms that every dialect shares, and what registers hold.

use smallvec::SmallVec;

use super::statement::immediate;
use crate::report::{Base, Budget, Direction, PHYSICAL_UNITS, Units};

/// An access that could be to the frame: direction, address, bytes, and the register moved.
pub(super) type Memory = (Direction, Value, u32, Option<Units>);

/// What one instruction does, as its machine's dialect reads it.
#[derive(Default)]
pub(super) struct Effects {
    pub reads: SmallVec<[Units; 6]>,
    pub writes: SmallVec<[Units; 6]>,
    /// A call, or anything else that changes registers it does not name.
    pub is_barrier: bool,
    pub assignment: Option<(Units, Value)>,
    pub copy: Option<(Units, Units)>,
    pub memory: SmallVec<[Memory; 2]>,
    /// Direction, vector register, lane and scalar register.
    pub lane: Option<(Direction, Units, i64, Option<Units>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub base: Base,
    pub offset: i64,
}

/// What every register holds at one point.
pub(super) struct Values {
    values: Vec<Value>,
    pub budget: &'static dyn Budget,
}

impl Value {
    pub fn constant(offset: i64) -> Self {
        Self { base: Base::Zero, offset }
    }

    /// Offsets wrap at 32 bits, as the largest frames do.
    pub fn plus(self, other: Self) -> Option<Self> {
        let base = if other.base == Base::Zero {
            self.base
        } else {
            Some(other.base).filter(|_| self.base == Base::Zero)?
        };
        Some(Self { base, offset: i64::from((self.offset + other.offset) as i32) })
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(Self::constant(-other.offset)).filter(|_| other.base == Base::Zero)
    }
}

impl Values {
    pub fn on_entry(budget: &'static dyn Budget) -> Self {
        let value = |unit| Value { base: Base::Entry(unit as u16), offset: 0 };
        Self { values: (0..PHYSICAL_UNITS).map(value).collect(), budget }
    }

    /// Returns what the unit held.
    pub fn set(&mut self, unit: u32, value: Value) -> Value {
        std::mem::replace(&mut self.values[unit as usize], value)
    }

    pub fn of(&self, register: Units) -> Value {
        self.values[register.first as usize]
    }

    /// The value of an operand that is `register` or else a number.
    pub fn operand(&self, text: &str, register: Option<Units>) -> Option<Value> {
        register.map(|register| self.of(register)).or_else(|| immediate(text).map(Value::constant))
    }
}
