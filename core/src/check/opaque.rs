//! Instructions that the checker knows only by their operands.

use std::fmt::Write;

use smallvec::SmallVec;

use super::effects::Effects;
use super::op::{Lanes, MaskUse, Op, Temp};
use super::semantics::{Place, Shape, Side};
use crate::mir::{Instruction, Operand, OperandKind};

impl Effects<'_> {
    /// The other side must have the same instruction, reading the same values, and then both
    /// write the same. `lanes` are those that it reads of a vector.
    pub fn opaque(&mut self, instruction: &Instruction, lanes: Lanes) {
        let mut key = std::mem::take(&mut self.tables.key);
        key.clear();
        key.push_str(instruction.opcode());
        let mut defined: SmallVec<[Place; 4]> = SmallVec::new();
        let mut mask = None;
        self.traits.calls = instruction.register_mask().is_some();
        for operand in instruction.operands() {
            match operand.kind {
                OperandKind::Physical(_) | OperandKind::Virtual(_) => {
                    let Some(place) = self.place(&operand) else {
                        self.tables.unknown_register.get_or_insert_with(|| operand.value.to_owned());
                        continue;
                    };
                    if !operand.is_def() {
                        self.observe_register(&operand, place, lanes);
                    } else if !(self.traits.calls && self.is_stack_pointer(place)) {
                        // A super-register named beside its part is only there for liveness.
                        if !operand.is_implicit() || !defined.iter().any(|part| part.overlaps(place)) {
                            key.push_str(" =");
                            defined.push(place);
                        }
                    }
                }
                OperandKind::Immediate(number) if (i32::MIN.into()..=u32::MAX.into()).contains(&number) => {
                    self.push(Op::ObserveNumber(number));
                }
                OperandKind::FrameIndex(index) => {
                    let address = self.object(index);
                    self.observe(address);
                }
                OperandKind::Block(block) => {
                    let _ = write!(key, " %{:?}", self.position(block));
                }
                kind => {
                    key.extend([" ", operand.value]);
                    mask = if let OperandKind::RegisterMask(name) = kind { Some(name) } else { mask };
                }
            }
        }
        self.event(&key);
        self.tables.key = key;
        if let Some(mask) = mask {
            self.call(mask);
        }
        for place in defined {
            self.define(place);
        }
        if self.traits.writes_mask {
            self.mask_use(MaskUse::Narrows);
        }
    }

    /// The building blocks of [`Self::opaque`], for instructions that differ in form but must do
    /// the same: observe the inputs in a fixed order, name the event, then define the outputs.
    pub fn observe(&mut self, value: Temp) {
        self.push(Op::Observe(value, Lanes::Scalar));
    }

    /// Pairs with the event of the same `key` on the other side. One for each instruction.
    pub fn event(&mut self, key: &str) {
        let key = self.tables.texts.intern(key);
        self.traits.opaque = true;
        self.push(Op::Opaque(key));
    }

    /// After an event: overwrites what a call with this register mask may.
    pub fn call(&mut self, mask: &str) {
        let call = (self.side, self.tables.texts.intern(mask));
        let known = self.tables.calls.iter().position(|&known| known == call);
        let index = known.unwrap_or(self.tables.calls.len());
        self.tables.calls.extend(known.is_none().then_some(call));
        (self.traits.calls, self.traits.reads_mask) = (true, true);
        self.push(Op::Clobber(index as u32));
    }

    /// After an event: gives a register the event's next result.
    pub fn define(&mut self, place: Place) {
        self.traits.reads_mask |= place.first.is_vector();
        for word in 0..place.count {
            let location = self.location(place.first.plus(word));
            let result = self.push(Op::Result(location));
            self.write_word(place, word, result, Lanes::Enabled);
        }
    }

    fn observe_register(&mut self, operand: &Operand, place: Place, lanes: Lanes) {
        let convention = self.convention;
        if operand.is_implicit() && convention.mask.is_some_and(|mask| mask[0] == place.first) {
            self.traits.reads_mask = true;
            return;
        }
        // The stack pointer at a call or return, and the return address, are the convention's business.
        let leaves = self.traits.calls || self.traits.exits;
        let ignored = (leaves && self.is_stack_pointer(place))
            || (self.traits.exits && convention.return_address.contains(&place.first))
            || (self.side == Side::Before && operand.is_undef());
        let vector = place.first.is_vector();
        self.traits.reads_mask |= vector;
        for word in 0..place.count {
            let value = if ignored { self.undefined() } else { self.read_word(place, word) };
            self.push(Op::Observe(value, if vector { lanes } else { Lanes::Scalar }));
        }
    }

    fn is_stack_pointer(&self, place: Place) -> bool {
        place.shape != Shape::Zero && Some(place.first) == self.convention.stack_pointer
    }
}
