//! The small language in which a target says what an instruction does.
//!
//! Effects happen in the order in which they are stated. A load with post-increment is:
//!
//! ```text
//! let base = effects.operand(&base_operand)?;
//! let value = effects.load(base, Access::scalar(8));
//! effects.assign(&destination, value)?;
//! let moved = effects.offset(base, 16);
//! effects.assign(&base_operand, moved)?;
//! ```

use smallvec::SmallVec;

use super::op::{Access, Lanes, MaskUse, Op, Operator, Temp, Traits};
use super::program::{Note, NoteKind, Tables};
use super::semantics::{Cell, Convention, Model, Place, Shape, Side};
use super::state::Location;
use crate::mir::{BlockId, FrameIndex, Function, Operand, OperandKind};

/// Collects the effects of one instruction.
pub struct Effects<'a> {
    pub side: Side,
    /// The instruction is in the after function, and so far the before function has none like it.
    pub is_new: bool,
    pub(super) step: usize,
    pub(super) function: &'a Function,
    pub(super) model: &'a dyn Model,
    pub(super) convention: &'a Convention,
    pub(super) tables: &'a mut Tables,
    pub(super) ops: &'a mut Vec<Op>,
    pub(super) traits: Traits,
}

/// Values.
impl Effects<'_> {
    pub fn constant(&mut self, number: i64) -> Temp {
        self.push(Op::Constant(number))
    }

    /// A constant known by its name, such as a global's address.
    pub fn symbol(&mut self, name: &str) -> Temp {
        let name = self.tables.texts.intern(name);
        self.push(Op::Symbol(name))
    }

    /// A block's place in the layout, which is the same on both sides where its number may not be.
    pub fn position(&self, block: BlockId) -> Option<usize> {
        self.function.position(block)
    }

    pub fn undefined(&mut self) -> Temp {
        self.push(Op::Undefined)
    }

    /// What a physical cell held when the function was entered.
    pub fn on_entry(&mut self, cell: Cell) -> Temp {
        self.push(Op::Entry(cell))
    }

    /// The address of a stack object.
    pub fn object(&mut self, index: FrameIndex) -> Temp {
        self.push(Op::Object(index))
    }

    /// The address of a stack object that this instruction uses as a spill slot, whatever its `type`.
    pub fn slot(&mut self, index: FrameIndex) -> Temp {
        self.tables.objects[self.side as usize].entry(index).or_default().spilled_to = true;
        self.object(index)
    }

    pub fn apply(&mut self, operator: Operator, left: Temp, right: Temp) -> Temp {
        self.push(Op::Apply(operator, left, right))
    }

    pub fn unary(&mut self, operator: Operator, value: Temp) -> Temp {
        self.apply(operator, value, value)
    }

    pub fn with_constant(&mut self, operator: Operator, left: Temp, right: i64) -> Temp {
        let right = self.constant(right);
        self.apply(operator, left, right)
    }

    pub fn offset(&mut self, value: Temp, by: i64) -> Temp {
        if by == 0 { value } else { self.with_constant(Operator::Add, value, by) }
    }

    /// A function about which nothing is known but that equal operands give equal results.
    pub fn function(&mut self, name: &str, left: Temp, right: Temp) -> Temp {
        let name = self.tables.texts.intern(name);
        self.apply(Operator::Named(name), left, right)
    }

    /// A flag, told apart by name, that is set only if the sum of its operands overflows.
    pub fn carry(&mut self, name: &str, left: Temp, right: Temp) -> Temp {
        let name = self.tables.texts.intern(name);
        self.apply(Operator::Carry(name), left, right)
    }

    #[inline]
    pub(super) fn push(&mut self, op: Op) -> Temp {
        self.ops.push(op);
        Temp(self.ops.len() as u32 - 1)
    }
}

/// Registers.
impl Effects<'_> {
    /// The cells of a register operand.
    pub fn place(&mut self, operand: &Operand) -> Option<Place> {
        let (name, is_virtual) = match operand.kind {
            OperandKind::Physical(name) => (name, false),
            OperandKind::Virtual(register) => (register.name, true),
            _ => return None,
        };
        let mut place = self.model.place(self.side, operand)?;
        if is_virtual || place.shape == Shape::Apart {
            (place.first.number() + place.count + place.clears <= Cell::WORDS).then_some(())?;
            place.first = place.first.named(self.tables.names.intern(name), is_virtual);
        }
        Some(place)
    }

    /// The value of an immediate, a frame index, or a register of one cell.
    pub fn operand(&mut self, operand: &Operand) -> Option<Temp> {
        match operand.kind {
            OperandKind::Immediate(number) => Some(self.constant(number)),
            OperandKind::FrameIndex(index) => Some(self.object(index)),
            _ if operand.is_undef() => Some(self.undefined()),
            _ => self.place(operand).filter(|place| place.count == 1).map(|place| self.read_word(place, 0)),
        }
    }

    /// Writes a register of one cell.
    pub fn assign(&mut self, register: &Operand, value: Temp) -> Option<()> {
        let place = self.place(register).filter(|place| place.count == 1)?;
        self.write_word(place, 0, value, Lanes::Enabled);
        Some(())
    }

    /// Copies a register into one of as many cells.
    pub fn copy(&mut self, to: &Operand, from: &Operand) -> Option<()> {
        self.copy_lanes(to, from, Lanes::Enabled)
    }

    pub fn copy_lanes(&mut self, to: &Operand, from: &Operand, lanes: Lanes) -> Option<()> {
        let (to, from) = (self.place(to)?, self.place(from)?);
        (to.count == from.count && (to.first.is_vector() || !from.first.is_vector())).then_some(())?;
        let words: SmallVec<[Temp; 4]> = (0..from.count).map(|word| self.read_word(from, word)).collect();
        (0..).zip(words).for_each(|(word, value)| self.write_word(to, word, value, lanes));
        Some(())
    }

    pub fn read_word(&mut self, place: Place, word: u32) -> Temp {
        if place.shape == Shape::Zero {
            return self.constant(0);
        }
        let value = self.read(place.first.plus(word));
        match place.shape {
            Shape::Low(bytes) => self.unary(Operator::Low(bytes), value),
            Shape::Half { high } => {
                self.unary(if high { Operator::HighHalf } else { Operator::Low(2) }, value)
            }
            _ => value,
        }
    }

    /// `lanes` matters only to a vector register.
    pub fn write_word(&mut self, place: Place, word: u32, value: Temp, lanes: Lanes) {
        let cell = place.first.plus(word);
        let value = match place.shape {
            Shape::Zero => return,
            Shape::Whole | Shape::Apart => value,
            Shape::Low(bytes) => self.unary(Operator::Low(bytes), value),
            Shape::Half { high } => {
                let (new, kept) = (
                    self.unary(Operator::Low(2), value),
                    self.read_word(place.shaped(Shape::Half { high: !high }), word),
                );
                if high {
                    self.apply(Operator::JoinHalves, kept, new)
                } else {
                    self.apply(Operator::JoinHalves, new, kept)
                }
            }
        };
        self.write_lanes(cell, value, lanes);
        for cleared in (1..=place.clears).filter(|_| word + 1 == place.count) {
            let zero = self.constant(0);
            self.write(cell.plus(cleared), zero);
        }
    }

    pub fn read(&mut self, cell: Cell) -> Temp {
        let location = self.location(cell);
        self.push(Op::Read(location))
    }

    /// Writes a cell; of a vector, the enabled lanes.
    pub fn write(&mut self, cell: Cell, value: Temp) {
        self.write_lanes(cell, value, Lanes::Enabled);
    }

    fn write_lanes(&mut self, cell: Cell, value: Temp, lanes: Lanes) {
        self.traits.writes_mask |= self.convention.mask.is_some_and(|mask| mask.contains(&cell));
        let location = self.location(cell);
        self.push(Op::Write(location, value, lanes));
    }

    /// Reads one lane, enabled or not.
    pub fn read_lane(&mut self, vector: Cell, lane: u8) -> Temp {
        let vector = self.read(vector);
        self.push(Op::ReadLane(vector, lane % 64))
    }

    /// Writes one lane, enabled or not.
    pub fn write_lane(&mut self, vector: Cell, lane: u8, value: Temp) {
        let location = self.location(vector);
        self.push(Op::WriteLane(location, lane % 64, value));
    }

    pub(super) fn location(&mut self, cell: Cell) -> Location {
        self.tables.locations.of_register(self.side, cell)
    }
}

/// Memory, and claims about the instruction.
impl Effects<'_> {
    /// State every load that might be spill code, and every form that one on a frame index can be
    /// rewritten to. The machine tells spill code from the program's own accesses by the address.
    pub fn load(&mut self, address: Temp, access: Access) -> Temp {
        self.traits.reads_mask |= access.lanes == Lanes::Enabled;
        self.push(Op::Load(address, access))
    }

    pub fn store(&mut self, address: Temp, value: Temp, access: Access) {
        self.traits.reads_mask |= access.lanes == Lanes::Enabled;
        self.push(Op::Store(address, value, access));
    }

    /// In the after function, `found` must equal `expected`, which `what` names.
    pub fn require(&mut self, found: Temp, expected: Temp, what: &str) {
        if self.side == Side::After {
            let what = self.tables.texts.intern(what);
            self.push(Op::Require(found, expected, what));
        }
    }

    /// The instruction cannot be encoded, for the reason in `sentence`. In the after function
    /// that is a violation. Its effects should be stated all the same.
    pub fn illegal(&mut self, sentence: impl Into<String>) {
        if self.side == Side::After {
            self.note(NoteKind::Illegal(sentence.into()));
        }
    }

    /// The instruction does something that cannot be stated, so the verdict is at best unknown.
    pub fn unsupported(&mut self, sentence: impl Into<String>) {
        self.note(NoteKind::Unsupported(sentence.into()));
    }

    fn note(&mut self, kind: NoteKind) {
        self.tables.notes.push(Note { side: self.side, step: self.step, kind });
    }

    /// To be stated after the instruction's writes.
    pub fn mask_use(&mut self, mask_use: MaskUse) {
        self.traits.mask_use = Some(mask_use);
        self.push(Op::FollowMask);
    }

    /// Although the instruction ends the function, there is no caller to give registers back to.
    pub fn ends_program(&mut self) {
        self.traits.exits = false;
    }

    /// The instruction spills or reloads only the enabled lanes of a vector.
    pub fn spills_enabled_lanes(&mut self) {
        self.traits.spills_enabled_lanes = true;
    }
}
