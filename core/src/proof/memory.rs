//! Loads and stores. The address tells spill code from the program's own accesses.

use std::rc::Rc;

use super::events::Event;
use super::lanes::{ACTIVE, INACTIVE, LaneParts, LaneReach};
use super::machine::{SymbolicMachine, source};
use super::model::Side;
use super::op::{Lanes, MemoryAccess, Op, Temp, TermOperator};
use super::record::{ComparisonRole, FaultKind};
use super::state::{Bytes, LocationId, StateStorage};
use super::value::{AddressBase, SymbolicValue, TermNode};
use crate::mir::FrameIndex;

impl SymbolicMachine {
    pub(super) fn address(&mut self, base: AddressBase, offset: i64) -> SymbolicValue {
        if base == AddressBase::Origin
            && self.program.convention.frame.is_some_and(|frame| frame.starts_at_zero)
        {
            return self.values.constant(offset);
        }
        if let (AddressBase::Vectors, Some(area)) = (base, self.program.convention.vector_area) {
            return self.address_among_vectors(area, offset);
        }
        let base = self.values.base(base);
        self.values.offset(base, offset)
    }

    pub(super) fn object_address(&mut self, side: Side, object: FrameIndex) -> SymbolicValue {
        match self.program.layout.address(side, object) {
            Some((base, offset)) => self.address(base, offset),
            None => self.unmodelled(),
        }
    }

    /// Where an address points, if that is a known place in the frame.
    pub fn position(&self, address: SymbolicValue) -> Option<(AddressBase, i64)> {
        match self.values.split(address) {
            (None, offset) => {
                self.program.convention.frame?.starts_at_zero.then_some((AddressBase::Origin, offset))
            }
            (Some(base), offset) => match self.values.node(base) {
                TermNode::Base(base) => Some((base, offset)),
                _ => None,
            },
        }
    }

    /// A load, or a store of `value`: spill code if it touches bytes that the program cannot see,
    /// and otherwise an event.
    pub(super) fn access(
        &mut self,
        side: Side,
        ops: &[Op],
        address: Temp,
        value: Option<Temp>,
        access: MemoryAccess,
    ) -> Option<LaneParts> {
        let program = Rc::clone(&self.program);
        let event = Event::Memory { store: value.is_some(), access };
        let (reach, parts) =
            (self.reach(side, access.lanes), self.cursors[side as usize].temps[address.index()]);
        let pointer = match reach {
            [active, LaneReach::Nothing] => self.values.seen(active, parts[ACTIVE]),
            [LaneReach::Nothing, _] => parts[INACTIVE],
            [active, _] => self.values.either(self.values.seen(active, parts[ACTIVE]), parts[INACTIVE]),
        };
        let vector = access.lanes != Lanes::Scalar;
        let bytes = self.position_of(pointer, access, value.is_some()).map(|(base, offset)| Bytes {
            base,
            offset,
            size: access.bytes,
            vector,
        });
        let local = bytes.and_then(|bytes| program.layout.local_at(bytes));
        let private = bytes.filter(|bytes| match bytes.base {
            AddressBase::Slot(_) => true,
            AddressBase::Local(_) => false,
            _ if program.convention.had_frame() => program.layout.is_in_slot(*bytes),
            _ => local.is_none() && side == Side::After && program.convention.frame.is_some(),
        });
        let partner = &self.cursors[Side::Before as usize];
        let expected =
            partner.waiting.filter(|waiting| waiting.pairs_with(event)).and(partner.observed.first());
        let is_event = match (side, expected) {
            (Side::Before, _) => private.is_none(),
            (Side::After, Some(wanted)) => {
                private.is_none()
                    || (wanted.parts[ACTIVE] == pointer
                        && !matches!(bytes, Some(Bytes { base: AddressBase::Slot(_), .. })))
            }
            (Side::After, None) => false,
        };
        if side == Side::After && program.convention.probing.is_some() {
            self.touch(pointer);
        }
        if let (Side::After, Some(bytes)) = (side, bytes) {
            self.check_bounds(bytes, is_event || private.is_none());
            if let Some(base) = source(ops, address) {
                self.check_alignment(Some(base));
            }
        }
        // A store that spans several slots leaves something unknown in each.
        if let (Some(bytes), None, Some(_)) = (bytes, private, value)
            && program.layout.touches_slot(bytes)
        {
            let (location, unknown) =
                (self.locations.intern(side, StateStorage::Memory(bytes)), self.unmodelled());
            self.store(side, location, bytes, [unknown; 2], access.lanes);
        }
        if is_event {
            self.observe(side, ops, address, access.lanes, ComparisonRole::Address);
            if let Some(value) = value {
                self.observe(side, ops, value, access.lanes, ComparisonRole::Operand);
            }
            self.cursors[side as usize].waiting = Some(event);
            return None;
        }
        if let Some(bytes) = private {
            let location = self.locations.intern(side, StateStorage::Memory(bytes));
            if let Some(value) = value {
                self.note_push(location, bytes);
                let parts = self.moved(side, ops, value);
                self.store(side, location, bytes, parts, access.lanes);
            } else {
                let cursor = &mut self.cursors[side as usize];
                cursor.loads.push((Temp(cursor.temps.len() as u32), location));
            }
            return Some(self.read(location));
        }
        if value.is_none() && self.is_symbolic(pointer) {
            return Some([self.values.unary(TermOperator::Fetch, pointer); 2]);
        }
        let kind = match (bytes, local) {
            _ if !self.trusts_accesses() => FaultKind::Unmatched,
            (Some(bytes), Some(local)) => FaultKind::OverLocal(bytes, local),
            (Some(_), None) => FaultKind::Unmatched,
            _ => FaultKind::Stray { address: pointer, location: source(ops, address) },
        };
        self.fault(side, kind);
        Some([self.unmodelled(); 2])
    }

    pub(super) fn pop(&mut self, side: Side, ops: &[Op], address: Temp) -> Option<LaneParts> {
        let (pointer, size) =
            (self.cursors[side as usize].temps[address.index()][ACTIVE], self.values.word_bytes);
        let bytes = self.position(pointer).map(|(base, offset)| Bytes { base, offset, size, vector: false });
        if bytes.is_some_and(|bytes| self.program.layout.local_at(bytes).is_none()) {
            return self.access(side, ops, address, None, MemoryAccess::scalar(size));
        }
        // The stack pointer itself is checked at each call and exit.
        Some([self.values.leaf(TermNode::Clobbered(self.events), self.rank, false); 2])
    }

    /// Whether an address is a symbol's, or was fetched from one.
    fn is_symbolic(&self, address: SymbolicValue) -> bool {
        match self.values.node(address) {
            TermNode::Symbol(_) => true,
            TermNode::Offset(rest, _)
            | TermNode::Apply(TermOperator::Fetch | TermOperator::Low(_), rest, _) => self.is_symbolic(rest),
            _ => false,
        }
    }

    pub(super) fn store(
        &mut self,
        side: Side,
        location: LocationId,
        bytes: Bytes,
        parts: LaneParts,
        lanes: Lanes,
    ) {
        let narrowed = parts.map(|part| self.values.unary(TermOperator::Low(bytes.size), part));
        self.write(side, location, narrowed, lanes);
        for other in self.locations.describe(location).overlaps.clone() {
            let StateStorage::Memory(theirs) = self.storage(other) else { continue };
            let old = self.read(other);
            let end = |it: Bytes| {
                it.offset + if self.program.convention.is_big_endian { it.size.into() } else { 0 }
            };
            let is_low_part =
                end(theirs) == end(bytes) && theirs.size <= bytes.size && theirs.vector == bytes.vector;
            let new = [ACTIVE, INACTIVE].map(|part| {
                if is_low_part {
                    return self.values.unary(TermOperator::Low(theirs.size), narrowed[part]);
                }
                if !self.trusts_accesses() {
                    return self.unmodelled();
                }
                let distance = (bytes.offset - theirs.offset) as i8;
                self.values.apply(TermOperator::Splice(distance, bytes.size), narrowed[part], old[part])
            });
            self.write(side, other, new, lanes);
        }
    }
}
