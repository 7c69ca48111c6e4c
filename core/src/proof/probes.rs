//! Stack probes: a function that asks for them must touch its stack often enough to meet a guard page.
//!
//! Within a block the machine follows the lowest address that the after function has touched. A block
//! starts with its stack pointer counted as touched, and may leave only a little untouched at its end.

use super::effects::EffectBuilder;
use super::layout::STACK_ALIGNMENT;
use super::machine::SymbolicMachine;
use super::model::{FrameShape, Side};
use super::op::{Op, Temp};
use super::record::FaultKind;
use super::state::{Bytes, StateStorage};
use super::value::{AddressBase, SymbolicValue, TermNode};
use crate::mir::Instruction;

/// How far the stack pointer may be below the lowest address that was touched.
#[derive(Clone, Copy, Debug)]
pub struct Probing {
    /// At any moment.
    pub reach: i64,
    /// At a call, and at the end of a block.
    pub left: i64,
}

/// What the machine knows of the stack within a block.
#[derive(Clone, Copy, Default)]
pub struct TouchedStack {
    lowest: SymbolicValue,
    /// The stack pointer before the current instruction.
    pointer: SymbolicValue,
    /// The stack pointer at the last event. The program has kept nothing below that.
    fresh_below: SymbolicValue,
}

#[derive(Clone, Copy)]
pub struct LoopTraits {
    /// The loop stops only if its step divides the distance.
    must_divide: bool,
    touches_goal: bool,
    /// The program chooses the distance, which cannot be known.
    is_dynamic: bool,
}

impl EffectBuilder<'_> {
    /// A load whose result is thrown away or a store of junk, of at most a word, that only the after function
    /// makes. It counts as a touch, and a store must hit nothing that is kept.
    pub fn probe(&mut self, address: Temp, bytes: u8, is_store: bool) {
        self.push(Op::Probe(address, bytes, is_store));
    }

    /// The program's own allocation down to `goal`, which a loop that probes will make. It pairs with any such
    /// loop that is not marked `frame-setup`.
    pub fn probed_allocation(&mut self, goal: Temp) -> Option<()> {
        self.observe(goal);
        self.event("probed allocation");
        self.write(self.convention.stack_pointer?, goal);
        Some(())
    }

    pub(super) fn probe_loop(&mut self, instruction: &Instruction) -> Option<()> {
        let mut operands = instruction.operands();
        let (goal, step) = (self.operand(&operands.next()?)?, self.operand(&operands.next()?)?);
        let mut flag = || Some(operands.next()?.immediate()? == 1);
        let is_dynamic = !instruction.flags().contains("frame-setup");
        let traits = LoopTraits { must_divide: flag()?, touches_goal: flag()?, is_dynamic };
        self.push(Op::ProbeLoop(goal, step, traits));
        if is_dynamic {
            self.probed_allocation(goal)?;
        } else {
            self.write(self.convention.stack_pointer?, goal);
        }
        for overwritten in operands {
            let (place, junk) = (self.place(&overwritten)?, self.undefined());
            place.each_cell().for_each(|cell| self.write(cell, junk));
        }
        Some(())
    }
}

impl SymbolicMachine {
    fn current_stack_pointer(&mut self) -> SymbolicValue {
        self.stack_pointer().map_or(SymbolicValue::UNDEFINED, |(_, pointer)| pointer)
    }

    /// The least and the most by which `low` can be below `high`.
    fn distance(&self, high: SymbolicValue, low: SymbolicValue) -> Option<(i64, i64)> {
        let [(top, above), (bottom, below)] = [high, low].map(|address| self.values.split(address));
        if top == bottom {
            return Some((above.saturating_sub(below), above.saturating_sub(below)));
        }
        let span = |address| self.position(address).and_then(|(base, offset)| self.span(base, offset));
        let (high, low) = (span(high)?, span(low)?);
        Some((high.0.saturating_sub(low.1), high.1.saturating_sub(low.0)))
    }

    pub(super) fn start_probing(&mut self) {
        let pointer = self.current_stack_pointer();
        self.touched = TouchedStack { lowest: pointer, pointer, fresh_below: pointer };
    }

    /// After an event the program may keep something anywhere above the stack pointer.
    pub(super) fn end_fresh_stack(&mut self) {
        self.touched.fresh_below = self.current_stack_pointer();
    }

    pub(super) fn touch(&mut self, address: SymbolicValue) {
        let is_lower = self.distance(self.touched.lowest, address).is_some_and(|(least, _)| least > 0);
        if is_lower || address == self.current_stack_pointer() {
            self.touched.lowest = address;
        }
    }

    /// After each instruction. Where the program moves the stack pointer itself, probing is its own business.
    pub(super) fn follow_stack_pointer(&mut self, is_new: bool) {
        let pointer = self.current_stack_pointer();
        if std::mem::replace(&mut self.touched.pointer, pointer) != pointer && !is_new {
            self.touched.lowest = pointer;
        }
        // The arguments of a call that has returned are kept no longer.
        let size = self.program.convention.frame.map_or(0, |frame| frame.size);
        let is_in_frame = self.position(pointer).is_some_and(|(base, offset)| match base {
            AddressBase::Origin => offset > -size,
            _ => offset > self.program.convention.frame.map_or(0, FrameShape::realigned_bottom),
        });
        if !is_in_frame
            && self.distance(pointer, self.touched.fresh_below).is_some_and(|(least, _)| least > 0)
        {
            self.touched.fresh_below = pointer;
        }
        let cursor = &self.cursors[Side::After as usize];
        self.check_untouched(if cursor.step + 1 == cursor.end { |it| it.left } else { |it| it.reach });
    }

    pub(super) fn check_untouched(&mut self, limit: fn(Probing) -> i64) {
        let Some(probing) = self.program.convention.probing else { return };
        let pointer = self.current_stack_pointer();
        match self.distance(self.touched.lowest, pointer) {
            Some((_, most)) if most & -STACK_ALIGNMENT <= limit(probing) => return,
            Some((_, most)) => {
                self.fault(Side::After, FaultKind::Unprobed { bytes: most, limit: limit(probing) })
            }
            None => {}
        }
        self.touched.lowest = pointer;
    }

    pub(super) fn probe(&mut self, address: SymbolicValue, size: u8, is_store: bool) {
        let (pointer, fresh) = (self.current_stack_pointer(), self.touched.fresh_below);
        let is_fresh = self.distance(fresh, address).is_some_and(|(least, _)| least >= size.into());
        if address != pointer || is_store && !is_fresh {
            return self.fault(Side::After, FaultKind::Unmatched);
        }
        self.touch(address);
        self.check_alignment(self.program.stack_pointers.map(|[_, after]| after));
        if let Some((base, offset)) = self.position(address)
            && is_store
        {
            let bytes = Bytes { base, offset, size, vector: false };
            // Junk where nothing is kept claims no bytes, so a frame that is realigned later may have them.
            if base == AddressBase::Origin && !self.locations.has_memory_near(Side::After, bytes) {
                return;
            }
            let location = self.locations.intern(Side::After, StateStorage::Memory(bytes));
            let junk = self.values.leaf(TermNode::Clobbered(self.events), self.rank, false);
            self.store(Side::After, location, bytes, [junk; 2], super::Lanes::Scalar);
        }
    }

    pub(super) fn probe_loop(&mut self, goal: SymbolicValue, step: SymbolicValue, traits: LoopTraits) {
        let pointer = self.current_stack_pointer();
        let Some(step) =
            self.values.as_constant(step).filter(|step| *step > 0 && step % STACK_ALIGNMENT == 0)
        else {
            return self.fault(Side::After, FaultKind::Unmatched);
        };
        match self.distance(pointer, goal) {
            Some((least, most)) if traits.must_divide && least == most => {
                if least <= 0 || least % step != 0 {
                    self.fault(Side::After, FaultKind::EndlessProbe { bytes: least, step });
                }
            }
            Some((0.., _)) if !traits.must_divide => {}
            None if traits.is_dynamic && !traits.must_divide => {}
            _ => self.fault(Side::After, FaultKind::Unmatched),
        }
        let untouched = self.distance(self.touched.lowest, pointer).map_or(0, |(_, most)| most.max(0));
        let bytes = untouched.saturating_add(step);
        if let Some(probing) =
            self.program.convention.probing.filter(|it| bytes & -STACK_ALIGNMENT > it.reach)
        {
            self.fault(Side::After, FaultKind::Unprobed { bytes, limit: probing.reach });
        }
        self.touched.lowest = self.values.offset(goal, if traits.touches_goal { 0 } else { step });
    }
}
