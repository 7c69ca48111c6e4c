//! Frames with an area for vectors whose length is known only at run time.
//!
//! The length stays a symbol, so an address is a base, some bytes and some lengths. One word stands for a whole
//! register. What is kept above the area, in it and below it has a base each, and must keep to its side of
//! the area's edge. Then the three are apart at any length.

use super::effects::EffectBuilder;
use super::layout::{Local, STACK_ALIGNMENT};
use super::machine::SymbolicMachine;
use super::model::Side;
use super::op::{MemoryAccess, Op, Temp, TermOperator};
use super::record::FaultKind;
use super::state::Bytes;
use super::value::{AddressBase, SymbolicValue, TermNode, TermTable};
use crate::mir::StackObject;

const REGISTER_UNITS: i64 = StackObject::VECTOR_UNITS;
/// No architecture has longer registers, and with no more of them than this no product wraps.
const MAX_LENGTH: i64 = 8192;
const MAX_COUNT: i64 = 1 << 16;

/// Where the after function claims to have the area.
#[derive(Clone, Copy, Debug)]
pub struct VectorArea {
    pub registers: i64,
    /// The least length in bytes, a multiple of the stack's alignment.
    pub least_length: i64,
    /// The top of the area, from the stack pointer on entry.
    pub edge: i64,
    /// If the locals are below the area: what to add to an offset, to count it from [`AddressBase::Lowered`].
    pub lowered_bias: Option<i64>,
    /// If the stack pointer is rounded once the area is allocated: its bottom, from [`AddressBase::Realigned`].
    pub realigned_bottom: Option<i64>,
}

impl VectorArea {
    /// The least and greatest distance of [`AddressBase::Lowered`] from the origin.
    pub(super) fn span(self) -> (i64, i64) {
        (-self.registers * MAX_LENGTH, -self.registers * self.least_length)
    }

    /// The area's bottom, as a base, some bytes and some lengths.
    fn bottom(self) -> (AddressBase, i64, i64) {
        match self.realigned_bottom {
            Some(bytes) => (AddressBase::Realigned, bytes, 0),
            None => (AddressBase::Origin, self.edge, -self.registers),
        }
    }

    /// The offset from its top of an address that starts a register in it, or would below it.
    fn offset(self, base: AddressBase, bytes: i64, lengths: i64) -> Option<i64> {
        let (own_base, own_bytes, lowest) = self.bottom();
        let from_top = lengths - lowest - self.registers;
        ((base, bytes) == (own_base, own_bytes) && from_top < 0).then_some(from_top * REGISTER_UNITS)
    }

    /// Whether it can end up above its edge, if rounding leaves the stack pointer at most this far from the origin.
    pub(super) fn rises_too_high(self, most: i64) -> bool {
        self.realigned_bottom.is_none_or(|bottom| bottom.saturating_add(most) > self.edge)
    }

    fn admits(self, base: AddressBase, offset: i64, size: i64) -> bool {
        match base {
            AddressBase::Origin => offset >= self.edge,
            AddressBase::Lowered => {
                self.realigned_bottom.is_none() && offset.saturating_add(size) <= self.edge
            }
            AddressBase::Realigned => Some(offset.saturating_add(size)) <= self.realigned_bottom,
            AddressBase::Vectors => offset >= -self.registers * REGISTER_UNITS && offset + size <= 0,
            _ => true,
        }
    }

    /// What makes the layout impossible. Locals in the area must come in order.
    pub(super) fn faults(self, locals: &[Local]) -> Vec<String> {
        let strays = locals.iter().filter(|local| !self.admits(local.base, local.offset, local.size));
        let mut faults: Vec<_> =
            strays.map(|local| format!("{} crosses an edge of the vector area.", local.name)).collect();
        let vectors: Vec<_> = locals.iter().filter(|local| local.base == AddressBase::Vectors).collect();
        for (at, local) in vectors.iter().enumerate() {
            let (base, bytes, lengths) = self.bottom();
            let distance = (lengths + self.registers + local.offset / REGISTER_UNITS) * self.least_length;
            let is_assured = base == AddressBase::Realigned || local.alignment <= STACK_ALIGNMENT;
            if local.offset % REGISTER_UNITS != 0 || (bytes | distance) % local.alignment != 0 || !is_assured
            {
                faults.push(format!("{} is not aligned to {} bytes.", local.name, local.alignment));
            }
            if let Some(next) = vectors.get(at + 1).filter(|next| next.offset < local.offset + local.size) {
                faults.push(format!("The frame puts {} and {} in the same bytes.", local.name, next.name));
            }
        }
        faults
    }
}

impl EffectBuilder<'_> {
    /// The size in bytes of this many vector registers.
    pub fn lengths(&mut self, count: i64) -> Temp {
        self.push(Op::Lengths(count))
    }
}

impl TermTable {
    pub(super) fn lengths(&mut self, count: i64) -> SymbolicValue {
        if count == 0 { self.constant(0) } else { self.leaf(TermNode::Lengths(count), 0, true) }
    }

    /// The normal form of arithmetic on a number of lengths.
    pub(super) fn scale(
        &mut self,
        operator: TermOperator,
        left: SymbolicValue,
        right: SymbolicValue,
    ) -> Option<SymbolicValue> {
        let count = match (operator, self.node(left), self.node(right)) {
            (TermOperator::Subtract, _, TermNode::Lengths(count)) => {
                let negated = self.lengths(-count);
                return Some(self.apply(TermOperator::Add, left, negated));
            }
            (TermOperator::Multiply, TermNode::Lengths(count), TermNode::Constant(factor)) => {
                count.checked_mul(factor)?
            }
            (TermOperator::ShiftLeft, TermNode::Lengths(count), TermNode::Constant(bits @ 0..16)) => {
                count << bits
            }
            (TermOperator::ShiftRight, TermNode::Lengths(count @ 1..), TermNode::Constant(bits @ 0..16)) => {
                (count % (1 << bits) == 0).then_some(count >> bits)?
            }
            _ => return None,
        };
        (-MAX_COUNT..MAX_COUNT).contains(&count).then(|| self.lengths(count))
    }

    /// The sum of two terms that have no constant part, if one is a number of lengths.
    pub(super) fn add_lengths(&mut self, left: SymbolicValue, right: SymbolicValue) -> Option<SymbolicValue> {
        let ((base, count), more) = match (self.node(left), self.node(right)) {
            (_, TermNode::Lengths(more)) => (self.base_and_lengths(left)?, more),
            (TermNode::Lengths(more), _) => (self.base_and_lengths(right)?, more),
            _ => return None,
        };
        let count = Some(count + more).filter(|count| count.abs() < MAX_COUNT)?;
        Some(match base {
            None => self.lengths(count),
            Some(base) if count == 0 => self.base(base),
            Some(AddressBase::Origin) if count == -self.vector_registers => self.base(AddressBase::Lowered),
            Some(base) => {
                let (base, lengths) = (self.base(base), self.lengths(count));
                self.term(TermNode::Apply(TermOperator::Add, base, lengths), &[base, lengths])
            }
        })
    }

    fn base_and_lengths(&self, value: SymbolicValue) -> Option<(Option<AddressBase>, i64)> {
        match self.node(value) {
            TermNode::Lengths(count) => Some((None, count)),
            TermNode::Base(AddressBase::Lowered) => Some((Some(AddressBase::Origin), -self.vector_registers)),
            TermNode::Base(base) => Some((Some(base), 0)),
            TermNode::Apply(TermOperator::Add, base, lengths) => {
                match (self.node(base), self.node(lengths)) {
                    (TermNode::Base(base), TermNode::Lengths(count)) if base != AddressBase::Lowered => {
                        Some((Some(base), count))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl SymbolicMachine {
    pub(super) fn address_among_vectors(&mut self, area: VectorArea, offset: i64) -> SymbolicValue {
        let (base, bytes, lengths) = area.bottom();
        let start = self.address(base, bytes);
        let lengths = self.values.lengths(lengths + area.registers + offset / REGISTER_UNITS);
        self.values.apply(TermOperator::Add, start, lengths)
    }

    /// Where an access goes, if that is a known place in the frame. A scalar load can read a vector's first word.
    pub(super) fn position_of(
        &self,
        address: SymbolicValue,
        access: MemoryAccess,
        is_store: bool,
    ) -> Option<(AddressBase, i64)> {
        let (area, is_whole) =
            (self.program.convention.vector_area, access.flavor == MemoryAccess::WHOLE_VECTOR);
        if is_whole || area.is_some() && !is_store {
            let (rest, bytes) = self.values.split(address);
            match self.values.base_and_lengths(rest?)? {
                (Some(slot @ AddressBase::Slot(_)), count) if bytes == 0 => {
                    return Some((slot, count * REGISTER_UNITS));
                }
                (Some(base), count)
                    if let Some(offset) = area.and_then(|area| area.offset(base, bytes, count)) =>
                {
                    return Some((AddressBase::Vectors, offset));
                }
                _ if is_whole => return None,
                _ => {}
            }
        }
        self.position(address)
    }

    /// Spill code keeps to its side of the edge, and nothing uses the area while the stack pointer is above it.
    pub(super) fn check_vector_area(&mut self, bytes: Bytes, is_shared: bool) {
        let Some(area) = self.program.convention.vector_area else { return };
        let pointer = self.stack_pointer().map(|(_, pointer)| self.values.split(pointer));
        let is_exposed = pointer.is_some_and(|(rest, offset)| {
            let known = rest.and_then(|rest| self.values.base_and_lengths(rest));
            let (base, bytes, lengths) = area.bottom();
            known.is_some_and(|(own, count)| own != Some(base) || count > lengths || offset > bytes)
        });
        if bytes.base == AddressBase::Vectors && is_exposed {
            self.fault(Side::After, FaultKind::BeyondStackPointer(bytes));
        } else if !is_shared && !area.admits(bytes.base, bytes.offset, bytes.size.into()) {
            self.fault(Side::After, FaultKind::OutsideFrame(bytes));
        }
    }
}
