//! What the assembly languages of CPUs have in common.

use super::{
    AddressValue, Direction, FrameAccess, Line, LineEffects, RegisterValues, SpillComment, Statement, Units,
    immediate, words,
};

/// One instruction, with all that is needed to read its operands.
pub struct LineOperands<'a> {
    pub statement: Statement<'a>,
    pub mark: Option<SpillComment>,
    pub values: &'a RegisterValues,
    /// Reads an operand that is one register.
    pub register: fn(&str) -> Option<Units>,
}

impl<'a> LineOperands<'a> {
    pub fn new(line: Line<'a>, values: &'a RegisterValues, register: fn(&str) -> Option<Units>) -> Self {
        Self { statement: Statement::new(line.code), mark: line.mark(), values, register }
    }

    pub fn register_at(&self, index: usize) -> Option<Units> {
        (self.register)(self.statement.operand(index))
    }

    pub fn value_at(&self, index: usize) -> Option<AddressValue> {
        self.values.operand(self.statement.operand(index), self.register_at(index))
    }

    /// The operand that names memory, as `[sp, #16]`, `16(sp)` and `qword ptr [rsp + 16]` do.
    pub fn memory_index(&self) -> Option<usize> {
        self.statement.operands.iter().position(|operand| {
            let inside = match operand.rsplit_once('(') {
                Some((_, inside)) => Some(inside),
                None => operand.split_once('[').map(|(_, inside)| inside),
            };
            inside.is_some_and(|inside| words(inside).any(|word| (self.register)(word).is_some()))
        })
    }

    /// The registers read and written, given which operands are results.
    pub fn touches(&self, is_result: impl Fn(usize) -> bool) -> LineEffects {
        let mut effects = LineEffects::default();
        for (index, operand) in self.statement.operands.iter().enumerate() {
            let list = if is_result(index) { &mut effects.writes } else { &mut effects.reads };
            list.extend(words(operand).filter_map(self.register));
        }
        effects
    }

    /// The base register of a memory operand, and what follows it or, in `16(sp)`, stands before it.
    pub fn base_and_offset(&self, index: usize) -> Option<(Units, &'a str)> {
        let operand = self.statement.operand(index);
        let (base, offset) = match operand.split_once('[') {
            Some((_, inside)) => {
                let inside = inside.split(']').next()?;
                inside.split_at(inside.find([',', ' ']).unwrap_or(inside.len()))
            }
            None => {
                let (offset, inside) = operand.split_once('(')?;
                (inside.split(')').next()?, offset)
            }
        };
        Some(((self.register)(base)?, offset.trim_start_matches([',', ' ', '+', '*'])))
    }

    /// The address of a memory operand that is a register and a constant.
    pub fn address(&self, index: usize) -> Option<AddressValue> {
        let (base, offset) = self.base_and_offset(index)?;
        let offset = if offset.is_empty() { 0 } else { immediate(offset)? };
        Some(self.values.of(base).moved_by(offset))
    }

    /// The access to `address`, if it is marked or in the frame. An unmarked one may still touch a slot.
    pub fn access(
        &self,
        address: AddressValue,
        is_store: bool,
        bytes: u32,
        register: Option<Units>,
    ) -> Option<FrameAccess> {
        let direction = match self.mark {
            Some(mark) => mark.direction,
            None if !self.values.is_in_frame(address) => return None,
            None if is_store => Direction::Store,
            None => Direction::Reload,
        };
        Some(FrameAccess::new(direction, address, bytes, register))
    }

    /// The bytes that the comment gives, or else `guess`.
    pub fn marked_bytes(&self, guess: u32) -> u32 {
        self.mark.and_then(|mark| mark.bytes).unwrap_or(guess)
    }

    /// The sum or difference of the last two operands, of which the first may be the result as well.
    pub fn sum(&self, is_difference: bool) -> Option<AddressValue> {
        let first = self.statement.operands.len().checked_sub(2).filter(|&first| first < 2)?;
        let (left, right) = (self.value_at(first)?, self.value_at(first + 1)?);
        if is_difference { left.minus(right) } else { left.plus(right) }
    }

    /// The sum of two operands. A register with a small constant counts the trips of a loop, since the offset
    /// of a slot would be written as a number.
    pub fn add(&self, left: usize, right: usize) -> Option<AddressValue> {
        const LEAST_FAR_OFFSET: i64 = 2048;
        let is_counter = |index| {
            let held = self.register_at(index).and_then(|units| self.values.of(units).as_constant());
            held.is_some_and(|constant| constant.abs() < LEAST_FAR_OFFSET)
        };
        let (first, second) = (self.value_at(left)?, self.value_at(right)?);
        if first.base.is_stack() && is_counter(right) {
            Some(first.indexed_by(Some(second)))
        } else if second.base.is_stack() && is_counter(left) {
            Some(second.indexed_by(Some(first)))
        } else {
            first.plus(second)
        }
    }

    /// How `[sp, #-16]!` and `[sp], #16` move their base.
    pub fn writeback(&self, memory: usize, address: AddressValue) -> Option<(Units, AddressValue)> {
        let step = immediate(self.statement.operand(memory + 1));
        if step.is_none() && !self.statement.operand(memory).ends_with('!') {
            return None;
        }
        Some((self.base_and_offset(memory)?.0, address.moved_by(step.unwrap_or(0))))
    }
}
