//! Instructions that the checker knows only by their operands and by LLVM's table.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::effects::EffectBuilder;
use super::inline_asm::{self, AsmConstraint};
use super::model::{CellShape, RegisterCells, Side};
use super::op::{Lanes, MaskUse, Op, Temp, TermOperator};
use super::rules::stated_tie;
use crate::isa::{InstrInfo, Traits};
use crate::mir::{Instruction, Operand, OperandKind};

/// How much the choice of a register matters to an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// Any register that holds the value will do.
    Free,
    /// The hardware or a convention uses this one, whatever the after function's operand says.
    Fixed,
    /// It must be the same on both sides, or nothing can be said.
    Named,
}

/// What a memory operand says of an access whose cache bits a late pass may set.
const UNUSUAL_ACCESSES: [&str; 7] =
    ["volatile ", "non-temporal ", " monotonic ", " acquire ", " release ", " acq_rel ", " seq_cst "];

/// An opaque instruction, while its operands are read.
struct OpaqueOperands {
    /// What must be the same on both sides.
    key: String,
    results: SmallVec<[(RegisterCells, Choice); 4]>,
    lanes: Lanes,
    /// The words of the current operand that the instruction does not look at, as bits.
    unread: u64,
}

impl EffectBuilder<'_> {
    /// The other side must have the same instruction, reading the same values, and then both
    /// write the same. `lanes` are those that it reads of a vector.
    pub fn opaque(&mut self, instruction: &Instruction, lanes: Lanes) {
        self.opaque_with(instruction, lanes, Choice::Free);
    }

    /// The same, where `usual` holds for the physical registers that no other rule is about.
    pub fn opaque_with(&mut self, instruction: &Instruction, lanes: Lanes, usual: Choice) {
        if usual == Choice::Free && lanes != Lanes::All && self.recomputed(instruction).is_some() {
            return;
        }
        self.opaque_except(instruction, lanes, usual, &[]);
    }

    /// The same, but for the operands at these positions, whose meaning has been observed already.
    pub fn opaque_except(
        &mut self,
        instruction: &Instruction,
        lanes: Lanes,
        usual: Choice,
        done: &[Range<usize>],
    ) {
        let (opcode, mask) = (instruction.opcode(), instruction.register_mask());
        if self.info.is_none() && self.instructions.isa.is_some() && self.side == Side::After {
            self.unsupported(format!(
                "LLVM 22 has no instruction {opcode}, so the checker cannot tell what it does."
            ));
        }
        self.traits.calls = mask.is_some();
        let leaves =
            self.traits.calls || self.traits.exits || self.info.is_some_and(|it| it.has(Traits::CALLS));
        let mut reading = OpaqueOperands {
            key: std::mem::take(&mut self.tables.key),
            results: SmallVec::new(),
            lanes,
            unread: 0,
        };
        reading.key.clear();
        reading.key.push_str(opcode);
        let (groups, implied) = (inline_asm::groups(instruction), self.implied_operands());
        let (mut listed, mut starts) = (0_u64, SmallVec::<[usize; 8]>::new());
        let may_get_cache_bits = self.convention.had_frame()
            && instruction.memory_operands().any(|it| UNUSUAL_ACCESSES.iter().any(|word| it.contains(word)));
        for (index, operand) in instruction.operands().enumerate() {
            if self.symmetric.is_some() {
                starts.push(self.observations());
            }
            if done.iter().any(|range| range.contains(&index)) {
                continue;
            }
            if !matches!(operand.kind, OperandKind::Physical(_) | OperandKind::Virtual(_))
                || inline_asm::is_logged_flag(&operand)
            {
                // Inline assembly with more or fewer groups is another instruction.
                if groups.get(index).is_some_and(Option::is_none) && operand.immediate().is_some() {
                    reading.key.push_str(" flag");
                }
                if may_get_cache_bits && operand.immediate().is_some() {
                    reading.key.extend([" ", operand.value]);
                } else {
                    self.read_other(&operand, index, &mut reading.key);
                }
                continue;
            }
            let implied_at = implied.iter().position(|text| is_same_operand(text, &operand));
            listed |= implied_at.map_or(0, |at| 1 << (at % 64));
            let constraint = groups.get(index).copied().flatten().map(|group| group.constraint);
            // The assembly's text overwrites this very register, even if nothing reads the result.
            if constraint == Some(AsmConstraint::Fixed) && operand.is_def() {
                reading.key.extend(operand.physical().into_iter().flat_map(|name| [" ", name]));
            }
            let choice = match constraint {
                _ if operand.physical().is_none() => Choice::Free,
                Some(AsmConstraint::Fixed) => Choice::Fixed,
                Some(AsmConstraint::Address) if self.tables.unchanging.is_some() => Choice::Free,
                Some(AsmConstraint::Address | AsmConstraint::Unknown) => Choice::Named,
                _ if implied_at.is_some() || leaves && operand.is_implicit() => Choice::Fixed,
                // A return calls its address `undef`.
                _ if self.traits.exits && !operand.is_def() && self.is_return_address(&operand) => {
                    Choice::Named
                }
                // The operands that follow a return's own are its results, and a call's own result is its link.
                _ if self.traits.exits && self.info.is_some_and(|info| index >= info.operands.len()) => {
                    Choice::Fixed
                }
                _ if leaves && operand.is_def() => Choice::Named,
                _ => usual,
            };
            if operand.is_implicit() && stated_tie(&operand).is_some() {
                reading.key.push_str(" tied");
            }
            reading.unread = self.model.unread_words(instruction, index);
            let Some(place) = self.known_place(&operand) else { continue };
            let place = match constraint {
                Some(AsmConstraint::Class(class)) => self.model.narrowed(place, &class.to_lowercase()),
                _ => self.narrowed(place, index),
            };
            self.read_register(&operand, place, choice, implied_at.is_some(), &mut reading);
        }
        if self.symmetric.is_some() {
            starts.push(self.observations());
        }
        if let Some([first, second]) = self.symmetric.filter(|&[_, second]| second + 1 < starts.len())
            && let [length, other] = [first, second].map(|at| starts[at + 1] - starts[at])
            && length == other
        {
            self.push(Op::Symmetric([first, second].map(|at| starts[at] as u8), length as u8));
        }
        reading.unread = 0;
        // Other releases imply other registers.
        if self.instructions.is_current {
            for (at, text) in implied.iter().enumerate() {
                if listed >> (at % 64) & 1 == 0
                    && let operand = Operand::parse(text)
                    && let Some(place) = self.known_place(&operand)
                {
                    self.read_register(&operand, place, Choice::Fixed, true, &mut reading);
                }
            }
        }
        self.event(&reading.key);
        self.tables.key = reading.key;
        if let Some(mask) = mask {
            self.call(mask);
        }
        for (place, choice) in reading.results {
            self.define(place, choice);
        }
        if self.traits.writes_mask {
            self.mask_use(MaskUse::Narrows);
        }
    }

    /// The registers that the opcode reads and writes whether or not they are listed, as operands.
    fn implied_operands(&mut self) -> Rc<[String]> {
        let (Some(isa), Some(info)) = (self.instructions.isa, self.info) else { return Rc::default() };
        let known = self.tables.implied.entry(std::ptr::from_ref::<InstrInfo>(info).addr());
        Rc::clone(known.or_insert_with(|| {
            let writes = info.implicit_writes.iter().map(|&it| format!("implicit-def ${}", isa.name(it)));
            writes
                .chain(info.implicit_reads.iter().map(|&it| format!("implicit ${}", isa.name(it))))
                .collect()
        }))
    }

    pub(super) fn is_implied(&mut self, operand: &Operand) -> bool {
        self.implied_operands().iter().any(|text| is_same_operand(text, operand))
    }

    fn is_return_address(&mut self, operand: &Operand) -> bool {
        operand.is_undef()
            || self.place(operand).is_some_and(|it| self.convention.return_address.contains(&it.first))
    }

    /// Ahead of [`Self::opaque`]: these two sources may come in either order.
    pub fn symmetric_in(&mut self, operands: Option<[usize; 2]>) {
        self.symmetric = operands;
    }

    fn observations(&self) -> usize {
        let is_observation =
            |op: &&Op| matches!(op, Op::Observe(..) | Op::ObserveFixed(..) | Op::ObserveNumber(..));
        self.ops.iter().filter(is_observation).count()
    }

    /// A register that is not known may overlap any other, so then nothing can be shown.
    fn known_place(&mut self, operand: &Operand) -> Option<RegisterCells> {
        let place = self.any_place(operand);
        if place.is_none() {
            let reason = || format!("The checker does not know the register {}.", operand.value);
            self.tables.obstacle.get_or_insert_with(reason);
        }
        place
    }

    fn read_register(
        &mut self,
        operand: &Operand,
        place: RegisterCells,
        choice: Choice,
        is_implied: bool,
        reading: &mut OpaqueOperands,
    ) {
        let is_apart = matches!(place.shape, CellShape::Apart | CellShape::Constant);
        if choice == Choice::Named || is_apart && !is_implied {
            reading
                .key
                .extend([if operand.is_def() { " =" } else { " " }, operand.physical().unwrap_or_default()]);
        }
        // To some loads and stores the zero register is no register at all.
        if place.shape == CellShape::Zero
            && self.info.is_some_and(|info| info.has(Traits::LOADS | Traits::STORES))
        {
            reading.key.push_str(" zero");
        }
        if is_apart {
            return;
        }
        if !operand.is_def() {
            return self.observe_words(operand, place, choice, reading.lanes, reading.unread);
        }
        // A super-register named beside its part is only there for liveness.
        let is_written_too = |part: RegisterCells| is_implied && matches!(part.shape, CellShape::Part { .. });
        let is_notional = operand.is_implicit()
            && reading.results.iter().any(|&(part, _)| part.overlaps(place) && !is_written_too(part));
        let is_kept = self.traits.calls && self.is_stack_pointer(place);
        if !is_notional && !is_kept {
            if choice != Choice::Fixed {
                reading.key.push_str(" =");
            }
            reading.results.push((place, choice));
        }
    }

    fn read_other(&mut self, operand: &Operand, index: usize, key: &mut String) {
        match operand.kind {
            // A pass that reorders blocks turns conditions round.
            OperandKind::Immediate(_) if self.traits.is_terminator && !self.convention.builds_frame() => {
                key.extend([" ", operand.value]);
            }
            OperandKind::Immediate(number) if (i32::MIN.into()..=u32::MAX.into()).contains(&number) => {
                // To an operand of 32 bits, -1 and 4294967295 are one number.
                let has_high_word =
                    self.convention.word_bytes == 4 && self.operand_bits(index).is_some_and(|bits| bits > 32);
                if number > i32::MAX.into() && self.operand_bits(index).is_none() {
                    key.push_str(" unsigned");
                } else if has_high_word {
                    key.push_str(" wide");
                }
                self.push(Op::ObserveNumber(number, has_high_word));
            }
            OperandKind::FrameIndex(index) => {
                let address = self.object(index);
                self.observe(address);
            }
            OperandKind::Block(block) => _ = write!(key, " %{:?}", self.position(block)),
            _ => key.extend([" ", operand.value]),
        }
    }

    /// The size of the registers that could stand at this operand or, for a move of a constant, of its result.
    fn operand_bits(&self, index: usize) -> Option<u32> {
        let (info, variant) = (self.info?, self.model.variant()?);
        let is_move =
            info.results == 1 && info.operands.len() == 2 && Traits::REMATERIALISES.contains(info.traits);
        let class = match info.operands.get(index)?.class(variant) {
            None if is_move => info.operands[0].class(variant)?,
            class => class?,
        };
        Some(self.instructions.isa?.class(class)?.bits)
    }

    /// The building blocks of [`Self::opaque`], for instructions that differ in form but must do
    /// the same: observe the inputs in a fixed order, name the event, then define the outputs.
    pub fn observe(&mut self, value: Temp) {
        self.push(Op::Observe(value, Lanes::Scalar));
    }

    pub fn observe_register(
        &mut self,
        operand: &Operand,
        place: RegisterCells,
        choice: Choice,
        lanes: Lanes,
    ) {
        self.observe_words(operand, place, choice, lanes, 0);
    }

    fn observe_words(
        &mut self,
        operand: &Operand,
        place: RegisterCells,
        choice: Choice,
        lanes: Lanes,
        unread: u64,
    ) {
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
        let lanes = if vector { lanes } else { Lanes::Scalar };
        for word in 0..place.count {
            let ignored = ignored || unread >> (word % 64) & 1 == 1;
            let value = if ignored { self.undefined() } else { self.read_word(place, word) };
            if choice == Choice::Fixed
                && self.side == Side::Before
                && !ignored
                && place.shape != CellShape::Zero
            {
                let location = self.tables.locations.of_register(Side::After, place.cell_of(word));
                self.push(Op::ObserveFixed(value, lanes, location));
            } else {
                self.push(Op::Observe(value, lanes));
            }
        }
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
        if known.is_none() {
            self.tables.calls.push(call);
        }
        (self.traits.calls, self.traits.reads_mask) = (true, true);
        self.push(Op::Clobber(index as u32));
    }

    /// After an event: gives a register the event's next result or, if it is fixed, the one that belongs there.
    pub fn define(&mut self, place: RegisterCells, choice: Choice) {
        self.traits.reads_mask |= place.first.is_vector();
        for word in 0..place.count {
            let location = self.location(place.cell_of(word));
            let mut result = self.push(Op::Result(location, choice == Choice::Fixed));
            if choice == Choice::Fixed && matches!(place.shape, CellShape::Part { first: 1, .. }) {
                result = self.unary(TermOperator::SecondByte, result);
            }
            self.write_word(place, word, result, Lanes::Enabled);
        }
    }

    /// After an event: its next result, for memory rather than a register.
    pub fn result(&mut self) -> Temp {
        self.push(Op::Stored)
    }

    fn is_stack_pointer(&self, place: RegisterCells) -> bool {
        place.shape != CellShape::Zero && Some(place.first) == self.convention.stack_pointer
    }
}

/// Whether `operand` is the implied one, or the low half that stands for it where only that is used.
fn is_same_operand(implied: &str, operand: &Operand) -> bool {
    if !operand.is_implicit() {
        return false;
    }
    let Some((kind, name)) = implied.split_once('$') else { return false };
    operand.is_def() == kind.contains("def")
        && operand
            .physical()
            .and_then(|own| own.strip_prefix(name))
            .is_some_and(|rest| matches!(rest, "" | "_lo"))
}
