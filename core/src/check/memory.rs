//! The machine's writes and memory accesses, and what the calling convention asks of it.

use std::rc::Rc;

use super::effects::{Access, Lanes, Op, Operator, Temp};
use super::lanes::{ACTIVE, INACTIVE, Parts, Reach};
use super::machine::{Event, Machine, source};
use super::record::{FaultKind, Role};
use super::semantics::Side;
use super::state::{Bytes, Location, State, Storage};
use super::value::{Base, Node, Value};

impl Machine {
    /// Both sides start with the same value in each register.
    pub(super) fn entry_state(&mut self) -> State {
        let program = Rc::clone(&self.program);
        let convention = &program.convention;
        let body =
            convention.frame.filter(|frame| !frame.laid_out_before).map(|frame| frame.body_stack_pointer);
        let [on_entry, in_body] = [Some((Base::Origin, 0)), body].map(|place| {
            let (base, offset) = place.unwrap_or((Base::Origin, 0));
            let address = self.address(base, offset);
            let scale = self.values.constant(convention.stack_scale.into());
            self.values.apply(Operator::ShiftLeft, address, scale)
        });
        let has_caller = !convention.frame.is_some_and(|frame| frame.starts_at_zero);
        let mut state = State::default();
        for (location, description) in self.locations.iter() {
            let cell = match (description.storage, convention.mask) {
                (Storage::Register(cell), _) if !cell.is_virtual() => cell,
                (Storage::PathMask(word), Some(mask)) => mask[usize::from(word)],
                _ => continue,
            };
            let is_stack_pointer = Some(cell) == convention.stack_pointer;
            let value = match description.side {
                Side::Before if convention.set_up_by_prologue.contains(&cell) => continue,
                Side::Before if is_stack_pointer && body.is_some() => in_body,
                _ if is_stack_pointer && has_caller => on_entry,
                _ => self.values.leaf(Node::Entry(cell), 0, !cell.is_vector()),
            };
            state.set(location, value);
        }
        state
    }

    pub(super) fn reach(&mut self, side: Side, lanes: Lanes) -> [Reach; 2] {
        match (lanes, self.program.masks) {
            (Lanes::All, _) => [Reach::Everything; 2],
            (Lanes::Enabled, Some(masks)) => {
                let path = masks[side as usize].path.map(|word| self.state.get(word));
                self.values.coverage(self.mask(side), path, self.program.convention.lanes)
            }
            _ => [Reach::Everything, Reach::Nothing],
        }
    }

    /// The mask of the current path, unless it is still that of the function's entry.
    fn later_path(&self, side: Side) -> Option<Value> {
        let word = self.program.masks?[side as usize].path[0];
        Some(self.state.get(word)).filter(|&mask| mask != self.initial.get(word))
    }

    /// A value on its way to another location. An untouched inactive part stands for whatever
    /// the waiting threads hold, so a copy of it is good only while the same threads wait.
    pub(super) fn moved(&mut self, side: Side, ops: &[Op], temp: Temp) -> Parts {
        let mut parts = self.cursors[side as usize].temps[temp.index()];
        if let Op::Read(location) = ops[temp.index()]
            && self.locations.is_vector(location)
            && matches!(self.values.node(parts[INACTIVE]), Node::Entry(_))
            && let Some(path) = self.later_path(side)
            && matches!(self.reach(side, Lanes::Enabled)[INACTIVE], Reach::Everything)
        {
            parts[INACTIVE] = self.values.term(Node::Parked(parts[INACTIVE], path), &[path]);
        }
        parts
    }

    /// The reverse of [`Self::moved`], for a value that comes back to its register.
    fn returned(&mut self, side: Side, location: Location, value: Value) -> Value {
        let (untouched, Some(path)) = (self.initial.get(location), self.later_path(side)) else {
            return value;
        };
        let leaves = self.program.blocks[self.block].successors.is_empty();
        if self.values.node(value) == Node::Parked(untouched, path) {
            untouched
        } else if value == untouched && value != Value::UNDEFINED && !leaves {
            self.values.term(Node::Parked(value, Value::UNDEFINED), &[])
        } else {
            value
        }
    }

    pub(super) fn write(&mut self, side: Side, location: Location, mut parts: Parts, lanes: Lanes) {
        if !self.locations.is_vector(location) {
            return self.set(side, location, parts[ACTIVE]);
        }
        let reach = self.reach(side, lanes);
        if reach[INACTIVE] == Reach::Everything && lanes == Lanes::Enabled {
            parts[INACTIVE] = self.returned(side, location.part(INACTIVE), parts[INACTIVE]);
        }
        if reach[INACTIVE] != Reach::Nothing && !self.disturbed.contains(&location) {
            self.disturbed.push(location);
        }
        for part in [ACTIVE, INACTIVE].into_iter().filter(|&part| reach[part] != Reach::Nothing) {
            let value = self.values.blend(reach[part], parts[part], self.state.get(location.part(part)));
            self.set(side, location.part(part), value);
        }
    }

    fn address(&mut self, base: Base, offset: i64) -> Value {
        if base == Base::Origin && self.program.convention.frame.is_some_and(|frame| frame.starts_at_zero) {
            return self.values.constant(offset);
        }
        let base = self.values.base(base);
        self.values.offset(base, offset)
    }

    pub(super) fn object_address(&mut self, side: Side, object: crate::mir::FrameIndex) -> Value {
        match self.program.layout.address(side, object) {
            Some((base, offset)) => self.address(base, offset),
            None => self.unmodelled(),
        }
    }

    /// Where an address points, if that is a known place in the frame.
    pub fn position(&self, address: Value) -> Option<(Base, i64)> {
        match self.values.split(address) {
            (None, offset) => self.program.convention.frame?.starts_at_zero.then_some((Base::Origin, offset)),
            (Some(base), offset) => match self.values.node(base) {
                Node::Base(base) => Some((base, offset)),
                _ => None,
            },
        }
    }

    pub(super) fn waits_at_local(&self) -> bool {
        let cursor = &self.cursors[Side::Before as usize];
        matches!(cursor.waiting, Some(Event::Memory { .. }))
            && cursor.observed.first().is_some_and(|address| self.position(address.parts[ACTIVE]).is_some())
    }

    /// A load, or a store of `value`: spill code if it touches bytes that the program cannot see,
    /// and otherwise an event.
    pub(super) fn access(
        &mut self,
        side: Side,
        ops: &[Op],
        address: Temp,
        value: Option<Temp>,
        access: Access,
    ) -> Option<Parts> {
        let program = Rc::clone(&self.program);
        let event = Event::Memory { store: value.is_some(), access };
        let (reach, parts) =
            (self.reach(side, access.lanes), self.cursors[side as usize].temps[address.index()]);
        let pointer = match reach {
            [active, Reach::Nothing] => self.values.seen(active, parts[ACTIVE]),
            [Reach::Nothing, _] => parts[INACTIVE],
            [active, _] => self.values.either(self.values.seen(active, parts[ACTIVE]), parts[INACTIVE]),
        };
        let vector = access.lanes != Lanes::Scalar;
        let bytes =
            self.position(pointer).map(|(base, offset)| Bytes { base, offset, size: access.bytes, vector });
        let local = bytes.and_then(|bytes| program.layout.local_at(bytes));
        let private = bytes.filter(|bytes| match bytes.base {
            Base::Slot(_) => true,
            Base::Local(_) => false,
            _ => {
                local.is_none()
                    && program
                        .convention
                        .frame
                        .is_some_and(|frame| frame.laid_out_before || side == Side::After)
            }
        });
        let partner = &self.cursors[Side::Before as usize];
        let expected =
            partner.waiting.filter(|waiting| waiting.pairs_with(event)).and(partner.observed.first());
        let is_event = match (side, expected) {
            (Side::Before, _) => private.is_none(),
            (Side::After, Some(wanted)) => {
                private.is_none()
                    || (wanted.parts[ACTIVE] == pointer
                        && !matches!(bytes, Some(Bytes { base: Base::Slot(_), .. })))
            }
            (Side::After, None) => false,
        };
        if let (Side::After, Some(bytes)) = (side, bytes) {
            self.check_bounds(bytes, is_event);
        }
        if is_event {
            self.observe(side, ops, address, access.lanes, Role::Address);
            if let Some(value) = value {
                self.observe(side, ops, value, access.lanes, Role::Operand);
            }
            self.cursors[side as usize].waiting = Some(event);
            return None;
        }
        if let Some(bytes) = private {
            let location = self.locations.intern(side, Storage::Memory(bytes));
            if let Some(value) = value {
                let parts = self.moved(side, ops, value);
                self.store(side, location, bytes, parts, access.lanes);
            }
            return Some(self.read(location));
        }
        if value.is_none() && self.is_symbolic(pointer) {
            return Some([self.values.unary(Operator::Fetch, pointer); 2]);
        }
        let kind = match (bytes, local) {
            _ if self.derailed => FaultKind::Unmatched,
            (Some(bytes), Some(local)) => FaultKind::OverLocal(bytes, local),
            _ => FaultKind::Stray { address: pointer, location: source(ops, address) },
        };
        self.fault(side, kind);
        Some([self.unmodelled(); 2])
    }

    /// Whether an address is a symbol's, or was fetched from one.
    fn is_symbolic(&self, address: Value) -> bool {
        match self.values.node(address) {
            Node::Symbol(_) => true,
            Node::Offset(rest, _) | Node::Apply(Operator::Fetch | Operator::Low(_), rest, _) => {
                self.is_symbolic(rest)
            }
            _ => false,
        }
    }

    fn store(&mut self, side: Side, location: Location, bytes: Bytes, parts: Parts, lanes: Lanes) {
        let narrowed = parts.map(|part| self.values.unary(Operator::Low(bytes.size), part));
        self.write(side, location, narrowed, lanes);
        for other in self.locations.describe(location).overlaps.clone() {
            let Storage::Memory(theirs) = self.storage(other) else { continue };
            let old = self.read(other);
            let new = [ACTIVE, INACTIVE].map(|part| {
                if theirs.offset == bytes.offset && theirs.size <= bytes.size && theirs.vector == bytes.vector
                {
                    return self.values.unary(Operator::Low(theirs.size), narrowed[part]);
                }
                let distance = (bytes.offset - theirs.offset) as i8;
                self.values.apply(Operator::Splice(distance, bytes.size), narrowed[part], old[part])
            });
            self.write(side, other, new, lanes);
        }
    }

    /// The least and greatest distance from the origin that a position can have.
    pub(super) fn span(&self, base: Base, offset: i64) -> Option<(i64, i64)> {
        let (least, most) = match base {
            Base::Origin => (0, 0),
            Base::Realigned => self.values.realignment?,
            _ => return None,
        };
        Some((least.saturating_add(offset), most.saturating_add(offset)))
    }

    /// The after function's stack pointer: where it is kept, and its value in one thread's bytes.
    fn stack_pointer(&mut self) -> Option<(Location, Value)> {
        let location = self.program.stack_pointers?[Side::After as usize];
        let (pointer, scale) = (self.state.get(location), self.program.convention.stack_scale);
        let by = self.values.constant(scale.into());
        Some((
            location,
            if scale == 0 { pointer } else { self.values.apply(Operator::ShiftRight, pointer, by) },
        ))
    }

    fn check_bounds(&mut self, bytes: Bytes, is_event: bool) {
        let end = |start: i64| start.saturating_add(bytes.size.into());
        if let Base::Slot(slot) = bytes.base {
            if bytes.offset < 0 || end(bytes.offset) > self.program.layout.slot_size(slot) {
                self.fault(Side::After, FaultKind::OutsideFrame(bytes));
            }
            return;
        }
        let (Some(frame), Some((least, most))) =
            (self.program.convention.frame, self.span(bytes.base, bytes.offset))
        else {
            return;
        };
        let pointer = self.stack_pointer().and_then(|(_, pointer)| self.position(pointer));
        let outside = if frame.grows_up {
            least < 0 || end(most) > frame.size
        } else {
            end(most) > 0 || (pointer.is_none() && most < -frame.size - frame.red_zone)
        };
        let exposed =
            pointer.filter(|_| !frame.grows_up).is_some_and(|(base, offset)| match self.span(base, offset) {
                _ if base == bytes.base => bytes.offset < offset.saturating_sub(frame.red_zone),
                Some((_, top)) => least < top.saturating_sub(frame.red_zone),
                None => false,
            });
        if exposed {
            self.fault(Side::After, FaultKind::BeyondStackPointer(bytes));
        } else if outside && !is_event {
            self.fault(Side::After, FaultKind::OutsideFrame(bytes));
        }
    }

    /// A callee builds its frame at the stack pointer, and finds its stack arguments there.
    pub(super) fn check_call(&mut self) {
        let (Some(frame), Some([before, _])) = (self.program.convention.frame, self.program.stack_pointers)
        else {
            return;
        };
        let Some((location, pointer)) = self.stack_pointer() else { return };
        let span = self.position(pointer).and_then(|(base, offset)| self.span(base, offset));
        if span.is_none() || frame.outgoing > 0 {
            self.expect(Role::Operand, self.state.get(before), self.state.get(location), Some(location));
        }
        if span
            .is_some_and(|(least, most)| if frame.grows_up { least < frame.size } else { most > -frame.size })
        {
            self.fault(Side::After, FaultKind::Unprotected(pointer));
        }
    }

    /// The caller expects its registers back, except those that carry the result.
    pub(super) fn check_exit(&mut self) {
        let program = Rc::clone(&self.program);
        for &(location, before) in &program.preserved {
            let mut results = self.cursors[0].observed.iter().zip(&self.cursors[1].observed);
            if !results.any(|(wanted, seen)| {
                seen.location == Some(location) && wanted.parts[ACTIVE] != Value::UNDEFINED
            }) {
                let before = before.filter(|_| self.state.get(location) != self.initial.get(location));
                let expected = before.map_or(self.initial.get(location), |before| self.state.get(before));
                self.expect(Role::Preserved, expected, self.state.get(location), Some(location));
            }
        }
    }

    /// In a realigned frame, whether the locals get their alignment and keep clear of what is
    /// addressed from the entry stack pointer, however far the rounding moves them.
    pub fn realignment_fault(&self) -> Option<String> {
        let (least, most) = self.values.realignment?;
        let locals = &self.program.layout.locals;
        if let Some(local) =
            locals.iter().find(|local| local.base == Base::Realigned && local.alignment > most - least + 1)
        {
            return Some(format!(
                "The frame is realigned to {} bytes, but {} needs {}.",
                most - least + 1,
                local.name,
                local.alignment
            ));
        }
        let spills = self.locations.iter().filter_map(|(_, it)| match it.storage {
            Storage::Memory(bytes) if it.side == Side::After => {
                Some((bytes.base, bytes.offset, i64::from(bytes.size)))
            }
            _ => None,
        });
        let pieces: Vec<_> =
            spills.chain(locals.iter().map(|local| (local.base, local.offset, local.size))).collect();
        let from = |wanted| {
            pieces
                .iter()
                .filter(move |piece| piece.0 == wanted)
                .map(|&(_, offset, size)| (offset, offset.saturating_add(size)))
        };
        let start = from(Base::Realigned).map(|(start, _)| start).min()?.saturating_add(least);
        let end = from(Base::Realigned).map(|(_, end)| end).max()?.saturating_add(most);
        let (offset, _) = from(Base::Origin).find(|&(first, last)| first < end && start < last)?;
        Some(format!("The realigned part of the frame may overlap what is kept at stack{offset:+}."))
    }
}
