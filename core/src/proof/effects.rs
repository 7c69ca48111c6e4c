//! The small language in which a target says what an instruction does.
//!
//! Effects happen in the order in which they are stated. A load with post-increment is:
//!
//! ```text
//! let base = effects.operand(&base_operand)?;
//! let value = effects.load(base, MemoryAccess::scalar(8));
//! effects.assign(&destination, value)?;
//! let moved = effects.offset(base, 16);
//! effects.assign(&base_operand, moved)?;
//! ```

use smallvec::SmallVec;

use super::classes::Classes;
use super::model::{AbiRules, CellShape, Model, OpcodeFacts, RegisterCell, RegisterCells, Side};
use super::op::{Lanes, MaskUse, MemoryAccess, Op, StepTraits, Temp, TermOperator};
use super::program::{DecodingTables, NoteKind};
use super::stand_in::StandIn;
use super::state::LocationId;
use crate::isa::InstrInfo;
use crate::mir::{BlockId, FrameIndex, Function, InstructionId, Operand, OperandKind};

/// Collects the effects of one instruction.
pub struct EffectBuilder<'a> {
    pub side: Side,
    /// The instruction is in the after function, and so far the before function has none like it.
    pub is_new: bool,
    pub(super) id: InstructionId,
    pub(super) info: Option<&'static InstrInfo>,
    pub(super) function: &'a Function,
    pub(super) classes: &'a Classes,
    pub(super) instructions: &'a OpcodeFacts,
    pub(super) model: &'a dyn Model,
    pub(super) convention: &'a AbiRules,
    pub(super) tables: &'a mut DecodingTables,
    pub(super) ops: &'a mut Vec<Op>,
    pub(super) traits: StepTraits,
    /// The words that the instruction leaves undefined, until its first write has said so.
    pub(super) discarded: SmallVec<[RegisterCell; 4]>,
    /// A register was written that cannot be, so what was stated does not hold.
    pub(super) is_refuted: bool,
    /// What the instruction loads [never changes](super::unchanging).
    pub(super) reads_constant: bool,
    /// Two operands that may come in either order.
    pub(super) symmetric: Option<[usize; 2]>,
    pub(super) stand_in: Option<(RegisterCell, StandIn)>,
}

/// Values.
impl EffectBuilder<'_> {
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

    pub fn builds_frame(&self) -> bool {
        self.convention.builds_frame()
    }

    pub fn reads_constant(&self) -> bool {
        self.reads_constant
    }

    pub fn undefined(&mut self) -> Temp {
        self.push(Op::Undefined)
    }

    /// What a physical cell held when the function was entered.
    pub fn on_entry(&mut self, cell: RegisterCell) -> Temp {
        self.push(Op::Entry(cell))
    }

    /// The same, but as an address in the frame for the stack pointer.
    pub fn initial(&mut self, cell: RegisterCell) -> Temp {
        let location = self.location(cell);
        self.push(Op::Initial(location))
    }

    /// What a physical cell holds in the before function, which has run up to its next event.
    pub fn in_before(&mut self, cell: RegisterCell) -> Temp {
        let location = self.tables.locations.of_register(Side::Before, cell);
        self.push(Op::Read(location))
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

    pub fn apply(&mut self, operator: TermOperator, left: Temp, right: Temp) -> Temp {
        self.push(Op::Apply(operator, left, right))
    }

    pub fn unary(&mut self, operator: TermOperator, value: Temp) -> Temp {
        self.apply(operator, value, value)
    }

    pub fn with_constant(&mut self, operator: TermOperator, left: Temp, right: i64) -> Temp {
        let right = self.constant(right);
        self.apply(operator, left, right)
    }

    pub fn offset(&mut self, value: Temp, by: i64) -> Temp {
        if by == 0 { value } else { self.with_constant(TermOperator::Add, value, by) }
    }

    /// A function about which nothing is known but that equal operands give equal results.
    pub fn function(&mut self, name: &str, left: Temp, right: Temp) -> Temp {
        let name = self.tables.texts.intern(name);
        self.apply(TermOperator::Named(name), left, right)
    }

    /// A flag, told apart by name, that is set only if the sum of its operands overflows.
    pub fn carry(&mut self, name: &str, left: Temp, right: Temp) -> Temp {
        let name = self.tables.texts.intern(name);
        self.apply(TermOperator::Carry(name), left, right)
    }

    #[inline]
    pub(super) fn push(&mut self, op: Op) -> Temp {
        self.ops.push(op);
        Temp(self.ops.len() as u32 - 1)
    }
}

/// Registers.
impl EffectBuilder<'_> {
    /// The cells of a register operand that can be modelled.
    pub fn place(&mut self, operand: &Operand) -> Option<RegisterCells> {
        self.any_place(operand).filter(|place| place.shape != CellShape::Apart)
    }

    /// The part of that which the instruction uses, if the operand is at this position.
    pub fn place_of_operand(&mut self, operand: &Operand, index: usize) -> Option<RegisterCells> {
        self.place(operand).map(|place| self.narrowed(place, index))
    }

    pub(super) fn narrowed(&self, place: RegisterCells, index: usize) -> RegisterCells {
        let class = self.info.and_then(|info| info.operands.get(index)?.class(0));
        class.map_or(place, |class| self.model.narrowed(place, class))
    }

    pub(super) fn any_place(&mut self, operand: &Operand) -> Option<RegisterCells> {
        let (name, is_virtual) = match operand.kind {
            OperandKind::Physical(name) => (name, false),
            OperandKind::Virtual(register) => (register.name, true),
            _ => return None,
        };
        let mut place = self.model.place(operand, self.classes.get(operand))?;
        if is_virtual || place.shape == CellShape::Constant {
            if place.first.number() + place.count + place.clears > RegisterCell::WORDS {
                return None;
            }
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
        let (place, source) = (self.place(to)?, self.place(from)?);
        let fits = place.count == source.count && (place.first.is_vector() || !source.first.is_vector());
        if !fits {
            return None;
        }
        let mut words: SmallVec<[Temp; 4]> =
            (0..source.count).map(|word| self.read_word(source, word)).collect();
        if self.convention.flags.contains(&source.first) && source.has_cells() {
            words[0] = self.unary(TermOperator::FromFlags, words[0]);
        }
        if self.convention.flags.contains(&place.first) && place.has_cells() {
            words[0] = self.unary(TermOperator::ToFlags, words[0]);
        }
        (0..).zip(words).for_each(|(word, value)| self.write_word(place, word, value, lanes));
        Some(())
    }

    /// A word of an operand. The before function makes no use of one that it calls `undef`.
    pub fn read_source(&mut self, operand: &Operand, place: RegisterCells, word: u32) -> Temp {
        if operand.is_undef() && self.side == Side::Before {
            self.undefined()
        } else {
            self.read_word(place, word)
        }
    }

    pub fn read_word(&mut self, place: RegisterCells, word: u32) -> Temp {
        if place.shape == CellShape::Zero {
            return self.constant(0);
        }
        let value = self.read(place.cell_of(word));
        match place.shape {
            CellShape::Low(bytes) | CellShape::Part { first: 0, bytes } => {
                self.unary(TermOperator::Low(bytes), value)
            }
            CellShape::Part { .. } => self.unary(TermOperator::SecondByte, value),
            CellShape::Half { high } => {
                self.unary(if high { TermOperator::HighHalf } else { TermOperator::Low(2) }, value)
            }
            _ => value,
        }
    }

    /// `lanes` matters only to a vector register.
    pub fn write_word(&mut self, place: RegisterCells, word: u32, value: Temp, lanes: Lanes) {
        self.discard();
        let cell = place.cell_of(word);
        let value = match place.shape {
            CellShape::Zero => return,
            CellShape::Constant | CellShape::Apart => {
                self.is_refuted = true;
                return;
            }
            CellShape::Whole | CellShape::Spaced => value,
            CellShape::Low(bytes) => self.unary(TermOperator::Low(bytes), value),
            CellShape::Part { first, bytes } => {
                let (new, old) = (self.unary(TermOperator::Low(bytes), value), self.read(cell));
                self.apply(TermOperator::Replace { first, bytes }, old, new)
            }
            CellShape::Half { high } => {
                let (new, kept) = (
                    self.unary(TermOperator::Low(2), value),
                    self.read_word(place.shaped(CellShape::Half { high: !high }), word),
                );
                if high {
                    self.apply(TermOperator::JoinHalves, kept, new)
                } else {
                    self.apply(TermOperator::JoinHalves, new, kept)
                }
            }
        };
        self.write_lanes(cell, value, lanes);
        let clears = match place.shape {
            CellShape::Spaced => 1,
            _ if word + 1 == place.count => place.clears,
            _ => 0,
        };
        for cleared in 1..=clears {
            let zero = self.constant(0);
            self.write(cell.plus(cleared), zero);
        }
    }

    pub(super) fn discard(&mut self) {
        for cell in std::mem::take(&mut self.discarded) {
            let nothing = self.undefined();
            self.write(cell, nothing);
        }
    }

    pub fn read(&mut self, cell: RegisterCell) -> Temp {
        if let Some(word) = self.word_of_stand_in(cell) {
            return *word;
        }
        let location = self.location(cell);
        self.push(Op::Read(location))
    }

    /// Writes a cell; of a vector, the enabled lanes.
    pub fn write(&mut self, cell: RegisterCell, value: Temp) {
        self.write_lanes(cell, value, Lanes::Enabled);
    }

    fn write_lanes(&mut self, cell: RegisterCell, value: Temp, lanes: Lanes) {
        if let Some(word) = self.word_of_stand_in(cell) {
            *word = value;
            return;
        }
        self.traits.writes_mask |= self.convention.mask.is_some_and(|mask| mask.contains(&cell));
        let location = self.location(cell);
        self.push(Op::Write(location, value, lanes));
    }

    /// Reads one lane, enabled or not.
    pub fn read_lane(&mut self, vector: RegisterCell, lane: u8) -> Temp {
        let vector = self.read(vector);
        self.push(Op::ReadLane(vector, lane % 64))
    }

    /// Writes one lane, enabled or not.
    pub fn write_lane(&mut self, vector: RegisterCell, lane: u8, value: Temp) {
        let location = self.location(vector);
        self.push(Op::WriteLane(location, lane % 64, value));
    }

    pub(super) fn location(&mut self, cell: RegisterCell) -> LocationId {
        self.tables.locations.of_register(self.side, cell)
    }
}

/// Memory, and claims about the instruction.
impl EffectBuilder<'_> {
    /// State every load that might be spill code, and every form that one on a frame index can be
    /// rewritten to. The machine tells spill code from the program's own accesses by the address.
    pub fn load(&mut self, address: Temp, access: MemoryAccess) -> Temp {
        if self.reads_constant && access.lanes == Lanes::Scalar && !self.convention.is_big_endian {
            return self.unary(TermOperator::Fetch, address);
        }
        self.traits.reads_mask |= access.lanes == Lanes::Enabled;
        self.push(Op::Load(address, access))
    }

    /// A load of a word by the after function that may be there only to move the stack pointer.
    pub fn pop(&mut self, address: Temp) -> Temp {
        self.push(Op::Pop(address))
    }

    pub fn store(&mut self, address: Temp, value: Temp, access: MemoryAccess) {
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
        self.tables.note(self.side, self.id, kind);
    }

    /// To be stated after the instruction's writes.
    pub fn mask_use(&mut self, mask_use: MaskUse) {
        self.traits.mask_use = Some(mask_use);
        self.push(Op::FollowMask);
    }

    /// The instruction lets the threads that skipped an `if` run its `else`.
    pub fn starts_else(&mut self) {
        self.traits.starts_else = true;
    }

    /// Although the instruction ends the function, there is no caller to give registers back to.
    pub fn ends_program(&mut self) {
        self.traits.exits = false;
    }

    /// Although the instruction is a plain jump, it goes back to the caller.
    pub fn returns(&mut self) {
        self.traits.exits = true;
    }

    /// The instruction spills or reloads only the enabled lanes of a vector.
    pub fn spills_enabled_lanes(&mut self) {
        self.traits.spills_enabled_lanes = true;
    }
}
