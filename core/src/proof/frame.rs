//! What the calling convention promises on entry, and asks at each access, call and exit.

use std::rc::Rc;

use super::lanes::ACTIVE;
use super::layout::STACK_ALIGNMENT;
use super::machine::SymbolicMachine;
use super::model::{FrameShape, Side};
use super::op::TermOperator;
use super::record::{ComparisonRole, FaultKind};
use super::state::{Bytes, LocationId, StateStorage, SymbolicState};
use super::unwinding::UnwindRule;
use super::value::{AddressBase, SymbolicValue, TermNode};

impl SymbolicMachine {
    /// Both sides start with the same value in each register.
    pub(super) fn entry_state(&mut self) -> SymbolicState {
        let program = Rc::clone(&self.program);
        let convention = &program.convention;
        let body =
            convention.frame.filter(|frame| !frame.laid_out_before).map(|frame| frame.body_stack_pointer);
        let [on_entry, in_body] = [None, body].map(|place| {
            let (base, offset) = place.unwrap_or((AddressBase::Origin, -convention.pushed_by_call));
            let address = self.address(base, offset);
            let scale = self.values.constant(convention.stack_scale.into());
            self.values.apply(TermOperator::ShiftLeft, address, scale)
        });
        let has_caller = !convention.frame.is_some_and(|frame| frame.starts_at_zero);
        let record =
            convention.frame_record.map(|(cell, offset)| (cell, self.address(AddressBase::Origin, offset)));
        let mut state = SymbolicState::default();
        if convention.pushed_by_call > 0 && !convention.unwound.is_empty() {
            let distance = self.values.constant(convention.pushed_by_call);
            state.set(
                self.locations.intern(Side::After, StateStorage::Unwind(UnwindRule::Distance)),
                distance,
            );
        }
        for (location, description) in self.locations.iter() {
            let cell = match (description.storage, convention.mask) {
                (StateStorage::Register(cell), _) if !cell.is_virtual() => cell,
                (StateStorage::PathMask(word), Some(mask)) => mask[usize::from(word)],
                _ => continue,
            };
            let is_stack_pointer = Some(cell) == convention.stack_pointer;
            let renamed = convention.renamed.iter().find(|&&(old, _)| old == cell);
            let value = match description.side {
                Side::Before if let Some(&(_, new)) = renamed => {
                    self.values.leaf(TermNode::Entry(new), 0, false)
                }
                Side::Before if convention.set_up_by_prologue.contains(&cell) => match record {
                    Some((pointer, address)) if pointer == cell => address,
                    _ => continue,
                },
                Side::Before
                    if convention.signs_return_address && convention.return_address.contains(&cell) =>
                {
                    let plain = self.values.leaf(TermNode::Entry(cell), 0, true);
                    self.values.unary(TermOperator::Signed, plain)
                }
                Side::Before if is_stack_pointer && body.is_some() => in_body,
                _ if is_stack_pointer && has_caller => on_entry,
                _ => self.values.leaf(TermNode::Entry(cell), 0, !cell.is_vector()),
            };
            state.set(location, value);
        }
        state
    }

    /// The least and greatest distance from the origin that a position can have.
    pub(super) fn span(&self, base: AddressBase, offset: i64) -> Option<(i64, i64)> {
        let (least, most) = match base {
            AddressBase::Origin => (0, 0),
            AddressBase::Realigned => {
                let vectors = self.program.convention.vector_area.map_or((0, 0), |area| area.span());
                self.values.realignment.map(|(least, most)| (least + vectors.0, most + vectors.1))?
            }
            AddressBase::Lowered => self.program.convention.vector_area?.span(),
            _ => return None,
        };
        Some((least.saturating_add(offset), most.saturating_add(offset)))
    }

    /// The after function's stack pointer: where it is kept, and its value in one thread's bytes.
    pub(super) fn stack_pointer(&mut self) -> Option<(LocationId, SymbolicValue)> {
        let location = self.program.stack_pointers?[Side::After as usize];
        let (pointer, scale) = (self.state.get(location), self.program.convention.stack_scale);
        let by = self.values.constant(scale.into());
        Some((
            location,
            if scale == 0 { pointer } else { self.values.apply(TermOperator::ShiftRight, pointer, by) },
        ))
    }

    pub(super) fn check_bounds(&mut self, bytes: Bytes, is_shared: bool) {
        let end = |start: i64| start.saturating_add(bytes.size.into());
        if let AddressBase::Slot(slot) = bytes.base {
            if bytes.offset < 0 || end(bytes.offset) > self.program.layout.slot_size(slot) {
                self.fault(Side::After, FaultKind::OutsideFrame(bytes));
            }
            return;
        }
        self.check_vector_area(bytes, is_shared);
        let (Some(frame), Some((least, most))) =
            (self.program.convention.frame, self.span(bytes.base, bytes.offset))
        else {
            return;
        };
        let pointer = self.stack_pointer().and_then(|(_, pointer)| self.position(pointer));
        let is_below = match bytes.base {
            AddressBase::Realigned => bytes.offset < frame.realigned_bottom(),
            _ => most < -frame.size - frame.red_zone,
        };
        let outside = if frame.grows_up {
            least < 0 || end(most) > frame.size
        } else {
            end(most) > -self.program.convention.pushed_by_call || pointer.is_none() && is_below
        };
        let exposed = !frame.grows_up
            && pointer.is_some_and(|(base, offset)| match self.span(base, offset) {
                _ if base == bytes.base => bytes.offset < offset.saturating_sub(frame.red_zone),
                Some((_, top)) => least < top.saturating_sub(frame.red_zone),
                None => false,
            });
        if exposed {
            self.fault(Side::After, FaultKind::BeyondStackPointer(bytes));
        } else if outside && !is_shared {
            self.fault(Side::After, FaultKind::OutsideFrame(bytes));
        }
    }

    /// The hardware may insist on this for an access through the stack pointer, and every callee does.
    pub(super) fn check_alignment(&mut self, base: Option<LocationId>) {
        let convention = &self.program.convention;
        let is_pushed = convention.pushed_by_call > 0;
        let always = convention.frame.is_some_and(|frame| !frame.grows_up) && !is_pushed;
        let is_coarse =
            self.values.realignment.is_some_and(|(least, most)| most - least + 1 < STACK_ALIGNMENT);
        let alignment = convention.stack_alignment();
        let is_odd = |(base, offset): (AddressBase, i64)| {
            offset % alignment != 0 || base == AddressBase::Realigned && is_coarse && is_pushed
        };
        if let Some((location, pointer)) = self.stack_pointer()
            && (always || base.is_none())
            && base.is_none_or(|base| base == location)
            && self.position(pointer).is_some_and(is_odd)
        {
            self.fault(Side::After, FaultKind::Misaligned(pointer));
        }
    }

    pub(super) fn note_push(&mut self, location: LocationId, bytes: Bytes) {
        let is_beyond = |frame: FrameShape| match bytes.base {
            AddressBase::Origin | AddressBase::Lowered => bytes.offset < -frame.size,
            AddressBase::Vectors => false,
            _ => bytes.offset < frame.realigned_bottom(),
        };
        if self.program.convention.frame.is_some_and(|frame| !frame.grows_up && is_beyond(frame))
            && !self.pushed.contains(&location)
        {
            self.pushed.push(location);
        }
    }

    /// A callee overwrites whatever was pushed and popped.
    fn clobber_popped(&mut self, pointer: Option<(AddressBase, i64)>) {
        for at in 0..self.pushed.len() {
            let location = self.pushed[at];
            if let StateStorage::Memory(bytes) = self.storage(location)
                && pointer.is_none_or(|(base, offset)| base != bytes.base || bytes.offset < offset)
            {
                let junk = self.values.leaf(TermNode::Clobbered(self.events), self.rank, false);
                self.set(Side::After, location, junk);
            }
        }
    }

    /// Where the program itself has moved the stack pointer, as `alloca` does, the after function must
    /// have too by the next event, or what lies there is not protected.
    pub(super) fn check_stack_move(&mut self) {
        let Some([before, after]) = self.program.stack_pointers else { return };
        let pointer = self.state.get(before);
        let earlier = std::mem::replace(&mut self.program_stack_pointer, pointer);
        // Giving arguments back can wait, for ever after a call that does not return.
        let [(base, old), (same, new)] = [earlier, pointer].map(|it| self.values.split(it));
        let gives_back = self.program.convention.pushed_by_call > 0 && base == same && new > old;
        if earlier != pointer && !gives_back {
            self.expect(ComparisonRole::Convention, pointer, self.state.get(after), Some(after));
        }
    }

    /// A signal may come at any time, and its handler builds a frame at the stack pointer.
    pub(super) fn check_new_stack_pointer(&mut self, pointer: SymbolicValue) {
        let (Some(frame), Some([before, after])) =
            (self.program.convention.frame, self.program.stack_pointers)
        else {
            return;
        };
        if frame.grows_up {
            return;
        }
        let position = self.position(pointer);
        let is_data = self
            .values
            .split(pointer)
            .0
            .is_none_or(|rest| matches!(self.values.node(rest), TermNode::Entry(_)));
        if is_data || matches!(position, Some((AddressBase::Origin, 1..))) {
            self.expect(ComparisonRole::Convention, self.state.get(before), pointer, Some(after));
        }
        let Some((AddressBase::Origin, offset)) = position else { return };
        if offset <= -frame.size || self.position(self.state.get(after)).is_some_and(|(_, old)| old >= offset)
        {
            return;
        }
        let is_exposed =
            |bytes: Bytes| bytes.base == AddressBase::Origin && bytes.offset < offset - frame.red_zone;
        let exposed = self.locations.iter().filter(|(location, it)| {
            it.side == Side::After
                && matches!(it.storage, StateStorage::Memory(bytes) if is_exposed(bytes))
                && self.state.get(*location) != SymbolicValue::UNDEFINED
        });
        for location in exposed.map(|(location, _)| location).collect::<Vec<_>>() {
            self.state.set(location, SymbolicValue::UNDEFINED);
        }
    }

    fn check_reserved(&mut self) {
        for at in 0..self.program.reserved.len() {
            let [before, after] = self.program.reserved[at];
            self.expect(
                ComparisonRole::Convention,
                self.state.get(before),
                self.state.get(after),
                Some(after),
            );
        }
    }

    /// A callee builds its frame at the stack pointer, and finds its stack arguments there.
    pub(super) fn check_call(&mut self) {
        self.check_untouched(|probing| probing.left);
        self.check_reserved();
        let (Some(frame), Some([before, _])) = (self.program.convention.frame, self.program.stack_pointers)
        else {
            return;
        };
        let Some((location, pointer)) = self.stack_pointer() else { return };
        let span = self.position(pointer).and_then(|(base, offset)| self.span(base, offset));
        let has_moved = self.state.get(before) != self.initial.get(before);
        let has_vectors = self.program.convention.vector_area.is_some();
        if span.is_none() || has_vectors || has_moved || frame.outgoing > 0 || frame.laid_out_before {
            self.expect(
                ComparisonRole::Convention,
                self.state.get(before),
                self.state.get(location),
                Some(location),
            );
        }
        let is_short = |(least, most)| if frame.grows_up { least < frame.size } else { most > -frame.size };
        if !frame.laid_out_before && span.is_some_and(is_short) {
            self.fault(Side::After, FaultKind::Unprotected(pointer));
        }
        if let Some((cell, offset)) = self.program.convention.frame_record {
            let (location, record) =
                (self.locations.of_register(Side::After, cell), self.address(AddressBase::Origin, offset));
            self.expect(ComparisonRole::Convention, record, self.state.get(location), Some(location));
        }
        self.check_alignment(None);
        self.check_unwinding();
        self.clobber_popped(self.position(pointer));
    }

    /// The caller expects its registers back, except those that carry the result.
    pub(super) fn check_exit(&mut self) {
        self.check_reserved();
        let program = Rc::clone(&self.program);
        for &(location, before) in &program.preserved {
            let mut results = self.cursors[0].observed.iter().zip(&self.cursors[1].observed);
            if !results.any(|(wanted, seen)| {
                let place = wanted.fixed.map(|fixed| fixed.location).or(seen.location);
                place == Some(location) && wanted.parts[ACTIVE] != SymbolicValue::UNDEFINED
            }) {
                let before =
                    if self.state.get(location) != self.initial.get(location) { before } else { None };
                let expected = before.map_or(self.initial.get(location), |before| self.state.get(before));
                self.expect(ComparisonRole::Preserved, expected, self.state.get(location), Some(location));
            }
        }
    }

    /// In a realigned frame, whether the locals get their alignment and keep clear of what is
    /// addressed from the entry stack pointer, however far the rounding moves them.
    pub fn realignment_fault(&self) -> Option<String> {
        let (least, most) = self.values.realignment?;
        if self.program.convention.vector_area.is_some_and(|area| area.rises_too_high(most)) {
            return Some("The realigned vector area may overlap the saved registers.".to_owned());
        }
        let locals = &self.program.layout.locals;
        if let Some(local) = locals.iter().find(|local| {
            matches!(local.base, AddressBase::Realigned | AddressBase::Vectors)
                && local.alignment > most - least + 1
        }) {
            return Some(format!(
                "The frame is realigned to {} bytes, but {} needs {}.",
                most - least + 1,
                local.name,
                local.alignment
            ));
        }
        let spills = self.locations.iter().filter_map(|(_, it)| match it.storage {
            StateStorage::Memory(bytes) if it.side == Side::After => {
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
        let start = from(AddressBase::Realigned).map(|(start, _)| start).min()?.saturating_add(least);
        let end = from(AddressBase::Realigned).map(|(_, end)| end).max()?.saturating_add(most);
        let (offset, _) = from(AddressBase::Origin).find(|&(first, last)| first < end && start < last)?;
        Some(format!("The realigned part of the frame may overlap what is kept at stack{offset:+}."))
    }
}
