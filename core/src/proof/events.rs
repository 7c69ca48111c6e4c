//! Keeps the two sides in step.
//!
//! Each side runs its modelled instructions freely until it reaches an *event*: an opaque
//! instruction or an access to memory that the program can see. Events must pair up in order and
//! read the same values, and then both get the same fresh results.

use std::rc::Rc;

use super::lanes::{ACTIVE, INACTIVE, LaneParts, LaneReach};
use super::machine::SymbolicMachine;
use super::model::Side;
use super::op::{Lanes, MemoryAccess, Op, Temp, TermOperator};
use super::program::Program;
use super::record::{ComparisonRole, FaultKind};
use super::state::LocationId;
use super::value::{SymbolicValue, TermNode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Opaque(u32),
    Memory { store: bool, access: MemoryAccess },
}

#[derive(Clone, Copy)]
pub(super) struct ObservedValue {
    pub parts: LaneParts,
    pub role: ComparisonRole,
    pub location: Option<LocationId>,
    pub fixed: Option<FixedOperand>,
}

/// Where the after function must have a value, and how it is read from there.
#[derive(Clone, Copy)]
pub(super) struct FixedOperand {
    pub location: LocationId,
    narrowing: Option<TermOperator>,
    lanes: Lanes,
}

impl Event {
    pub(super) fn pairs_with(self, other: Event) -> bool {
        match (self, other) {
            (Event::Memory { store, access }, Event::Memory { store: also, access: with }) => {
                store == also && access.bytes == with.bytes
            }
            _ => self == other,
        }
    }
}

impl SymbolicMachine {
    /// Runs up to and through the next event. Returns false at the end of the block.
    pub fn advance(&mut self) -> bool {
        let program = Rc::clone(&self.program);
        for side in Side::BOTH {
            self.run(&program, side, self.cursors[side as usize].end);
        }
        let [before, after] = [0, 1].map(|side| self.cursors[side].waiting);
        self.events += 1;
        let alone = match (before, after) {
            (None, None) => return false,
            (Some(a), Some(b)) if a.pairs_with(b) && (self.trusts_order(a) || self.are_alike(a)) => {
                self.compare_events(&program, a != b);
                self.results.clear();
                Side::BOTH.into_iter().for_each(|side| self.resume(side, true));
                if let Some(targets) = self.early_targets() {
                    for side in Side::BOTH {
                        self.run(&program, side, self.cursors[side as usize].step + 1);
                    }
                    self.depart(targets);
                }
                return true;
            }
            (None, _) => Side::After,
            (_, None) | (Some(Event::Memory { .. }), _) => Side::Before,
            (_, Some(Event::Memory { .. })) => Side::After,
            _ if self.opaque_left(Side::After) > self.opaque_left(Side::Before) => Side::After,
            _ => Side::Before,
        };
        let in_step =
            self.trusts_accesses() && self.opaque_left(Side::After) == self.opaque_left(Side::Before);
        if in_step && self.waits_at_needed_access() {
            self.fault(Side::Before, FaultKind::Dropped);
        } else {
            let is_access = matches!(self.cursors[alone as usize].waiting, Some(Event::Memory { .. }));
            self.derailed |= !is_access || self.trusts_accesses();
            self.fault(alone, FaultKind::Unmatched);
        }
        self.resume(alone, false);
        true
    }

    /// Whether the nth event of this kind on one side must be the nth on the other.
    fn trusts_order(&self, event: Event) -> bool {
        if matches!(event, Event::Memory { .. }) { self.trusts_accesses() } else { !self.derailed }
    }

    pub(super) fn trusts_accesses(&self) -> bool {
        !self.derailed && !self.program.blocks[self.block].rearranges_accesses
    }

    /// Whether the two waiting events are the same beyond doubt.
    fn are_alike(&self, event: Event) -> bool {
        let [before, after] = &self.cursors;
        match event {
            Event::Opaque(_) => {
                self.program.code[0].fingerprint(before.step) == self.program.code[1].fingerprint(after.step)
            }
            Event::Memory { .. } => {
                before.observed.first().map(|it| it.parts) == after.observed.first().map(|it| it.parts)
            }
        }
    }

    fn opaque_left(&self, side: Side) -> u32 {
        let (cursor, steps) = (&self.cursors[side as usize], &self.program.code[side as usize].steps);
        let ahead = steps.get(cursor.step..cursor.end).unwrap_or_default();
        match (ahead.first(), ahead.last()) {
            (Some(first), Some(last)) => {
                last.opaque_before + u32::from(last.traits.opaque) - first.opaque_before
            }
            _ => 0,
        }
    }

    /// Lets a side pass the event that it waits at.
    fn resume(&mut self, side: Side, paired: bool) {
        if side == Side::After && self.program.convention.probing.is_some() {
            self.end_fresh_stack();
        }
        let cursor = &mut self.cursors[side as usize];
        (cursor.event, cursor.results) = ((self.events, paired), 0);
        cursor.observed.clear();
        cursor.symmetric = None;
        let loaded = match cursor.waiting.take() {
            Some(Event::Memory { store: false, .. }) => self.result(side, None, false),
            _ => SymbolicValue::UNDEFINED,
        };
        self.cursors[side as usize].temps.push([loaded; 2]);
    }

    pub(super) fn result(
        &mut self,
        side: Side,
        location: Option<LocationId>,
        is_fixed: bool,
    ) -> SymbolicValue {
        let cursor = &mut self.cursors[side as usize];
        let (event, paired) = cursor.event;
        let nth = cursor.results;
        cursor.results += u32::from(!is_fixed);
        let uniform = location.is_some_and(|location| !self.locations.is_vector(location));
        let value = match self.results.get(nth as usize) {
            _ if !paired => self.values.leaf(TermNode::Unmodelled(event), self.rank, uniform),
            _ if is_fixed && let Some(cell) = location.and_then(|it| self.locations.cell(it)) => {
                self.values.leaf(TermNode::FixedResult(event, cell), self.rank, uniform)
            }
            Some(&shared) => shared,
            None => {
                let value = self.values.fresh(TermNode::Result(event, nth), self.rank, uniform);
                self.results.push(value);
                value
            }
        };
        if self.journal.is_kept && side == Side::Before {
            self.journal.origins.insert(value, (cursor.step, location));
        }
        value
    }

    pub(super) fn observe(
        &mut self,
        side: Side,
        ops: &[Op],
        value: Temp,
        lanes: Lanes,
        role: ComparisonRole,
    ) {
        let parts = self.seen(side, self.cursors[side as usize].temps[value.index()], lanes);
        let location = self.cursors[side as usize].source(ops, value);
        self.cursors[side as usize].observed.push(ObservedValue { parts, role, location, fixed: None });
    }

    pub(super) fn observe_fixed(&mut self, ops: &[Op], value: Temp, lanes: Lanes, location: LocationId) {
        self.observe(Side::Before, ops, value, lanes, ComparisonRole::Operand);
        let narrowing = if let Op::Apply(operator, ..) = ops[value.index()] { Some(operator) } else { None };
        if let Some(observation) = self.cursors[Side::Before as usize].observed.last_mut() {
            observation.fixed = Some(FixedOperand { location, narrowing, lanes });
        }
    }

    /// What an instruction that reads these lanes gets of a value.
    fn seen(&mut self, side: Side, mut parts: LaneParts, lanes: Lanes) -> LaneParts {
        for (part, reach) in parts.iter_mut().zip(self.reach(side, lanes)) {
            *part = if reach == LaneReach::Nothing {
                SymbolicValue::UNDEFINED
            } else {
                self.values.seen(reach, *part)
            };
        }
        parts
    }

    fn read_fixed(&mut self, FixedOperand { location, narrowing, lanes }: FixedOperand) -> ObservedValue {
        let mut parts = self.read(location);
        if let Some(operator) = narrowing {
            parts = self.apply(Side::After, operator, parts, parts);
        }
        let parts = self.seen(Side::After, parts, lanes);
        ObservedValue { parts, role: ComparisonRole::Operand, location: Some(location), fixed: None }
    }

    /// Puts the after function's operands in the order that is more like the before function's. Either is
    /// right, so a poor choice can only cost a proof.
    fn order_symmetric_operands(&mut self) {
        let ([before, after], values) = (&mut self.cursors, &self.values);
        let Some((starts, length)) = after.symmetric else { return };
        let ([first, second], length) = (starts.map(usize::from), usize::from(length));
        let likeness = |old: usize, new: usize| -> usize {
            let pairs = before.observed.iter().skip(old).zip(&after.observed[new..new + length]);
            pairs.map(|(old, new)| values.likeness(old.parts[ACTIVE], new.parts[ACTIVE])).sum()
        };
        if likeness(first, second) + likeness(second, first)
            > likeness(first, first) + likeness(second, second)
        {
            (0..length).for_each(|word| after.observed.swap(first + word, second + word));
        }
    }

    fn compare_events(&mut self, program: &Program, flags_differ: bool) {
        self.order_symmetric_operands();
        let traits = |side: usize| program.code[side].steps[self.cursors[side].step].traits;
        let (before, after) = (traits(0), traits(1));
        let known = self.faults.len();
        if (before.reads_mask || after.reads_mask)
            && let Some(cells) = program.masks
        {
            let [expected, found] = Side::BOTH.map(|side| self.mask(side));
            for word in 0..2 {
                self.expect(ComparisonRole::Mask, expected[word], found[word], Some(cells[1].enabled[word]));
            }
        }
        let masks_agree = self.faults.len() == known;
        // Once the lists of operands are out of step, only the fixed registers can be compared.
        let mut in_step = self.cursors[0].observed.len() <= self.cursors[1].observed.len();
        for at in 0..self.cursors[0].observed.len() {
            let (wanted, listed) = (self.cursors[0].observed[at], self.cursors[1].observed.get(at).copied());
            let seen = match (wanted.fixed, listed) {
                (Some(fixed), _) => {
                    in_step &= listed.is_some_and(|listed| listed.location == Some(fixed.location));
                    self.read_fixed(fixed)
                }
                (None, Some(listed)) if in_step => listed,
                (None, _) => continue,
            };
            for part in [ACTIVE, INACTIVE] {
                let location =
                    seen.location.map(|at| at.part(if self.locations.is_vector(at) { part } else { 0 }));
                if masks_agree || !self.journal.is_kept {
                    self.expect(seen.role, wanted.parts[part], seen.parts[part], location);
                }
            }
        }
        if !in_step {
            self.fault(Side::After, FaultKind::Unmatched);
        }
        if flags_differ {
            // A later pass adds the cache bits that a volatile or atomic access needs.
            let is_late = program.convention.had_frame();
            self.fault(Side::After, if is_late { FaultKind::Unmatched } else { FaultKind::Flavor });
        }
        if !after.is_terminator && program.convention.builds_frame() {
            self.check_stack_move();
        }
        if after.exits {
            self.check_exit();
        } else if after.calls {
            self.check_call();
        }
    }

    /// A store, or a load from the frame.
    fn waits_at_needed_access(&self) -> bool {
        let cursor = &self.cursors[Side::Before as usize];
        let Some(Event::Memory { store, .. }) = cursor.waiting else { return false };
        store || cursor.observed.first().is_some_and(|address| self.position(address.parts[ACTIVE]).is_some())
    }
}
