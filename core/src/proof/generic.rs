//! The instructions and operand flags that every target has.

use super::effects::EffectBuilder;
use super::model::{CellShape, RegisterCell, RegisterCells, Side};
use super::op::{Lanes, Temp, TermOperator};
use super::probe_loops::PROBE_LOOP;
use super::unwinding::CFI;
use crate::mir::{Instruction, Operand, OperandKind, VirtualRegister};

impl EffectBuilder<'_> {
    pub(super) fn generic(&mut self, instruction: &Instruction) -> Option<()> {
        let mut operands = instruction.operands();
        match instruction.opcode() {
            "COPY" => {
                let (to, from) = (operands.next().filter(Operand::is_def)?, operands.next()?);
                self.generic_copy(&to, &from, operands.any(|operand| operand.is_def()))
            }
            "KILL" => match (operands.next().filter(Operand::is_def), operands.next()) {
                (Some(to), Some(from)) if to.physical().is_none() => self.generic_copy(&to, &from, false),
                _ => Some(()),
            },
            "IMPLICIT_DEF" => {
                let place = self.place(&operands.next()?)?;
                self.make_undefined(place);
                Some(())
            }
            PROBE_LOOP => self.probe_loop(instruction),
            CFI => self.unwind_directive(instruction),
            _ => None,
        }
    }

    fn make_undefined(&mut self, place: RegisterCells) {
        let nothing = self.undefined();
        for word in 0..place.count {
            self.write_word(place, word, nothing, Lanes::Enabled);
        }
    }

    /// A copy of a narrow register becomes a move that zeroes the rest of it, or nothing at all. So the
    /// before function may count on those zeros only if it defines the wide register too. A copy of what
    /// is called `undef` always becomes nothing.
    fn generic_copy(&mut self, to: &Operand, from: &Operand, defines_more: bool) -> Option<()> {
        let (place, source) = (self.place(to)?, self.place(from)?);
        if from.is_undef() {
            self.make_undefined(place);
            return Some(());
        }
        if place == source && place.has_cells() {
            self.discarded.retain(|cell| !place.contains(*cell));
            self.discard();
            return Some(());
        }
        let is_loose = self.side == Side::Before && !defines_more && !self.convention.builds_frame();
        let cleared = (0..place.clears).map(|word| place.first.plus(place.count + word));
        match (place.shape, source.shape) {
            (CellShape::Low(bytes), CellShape::Low(same))
                if is_loose && bytes == same && place.count == 1 =>
            {
                let whole = self.read_word(source.shaped(CellShape::Whole), 0);
                let value = self.low_bytes_of_copy(whole, bytes);
                self.write_word(place.shaped(CellShape::Whole), 0, value, Lanes::Enabled);
            }
            _ => self.copy(to, from)?,
        }
        if is_loose {
            self.discarded.extend(cleared);
        }
        self.discard();
        Some(())
    }

    /// What a copy of the low bytes of a word gives. The before function may not count on the others.
    pub fn low_bytes_of_copy(&mut self, word: Temp, bytes: u8) -> Temp {
        let is_loose = self.side == Side::Before && bytes < self.convention.word_bytes;
        self.unary(if is_loose { TermOperator::Loose(bytes) } else { TermOperator::Low(bytes) }, word)
    }

    /// `$ax = …, implicit-def $rax` leaves nothing in the other bytes, unless it reads `$rax` implicitly too.
    fn discarded_cell(&mut self, instruction: &Instruction) -> Option<RegisterCell> {
        let part = instruction.definitions().next().filter(|part| part.physical().is_some())?;
        let part = self.place(&part).filter(|part| matches!(part.shape, CellShape::Part { .. }))?;
        let (mut is_defined, mut is_read) = (false, false);
        for operand in instruction.arguments().filter(Operand::is_implicit) {
            if self.place(&operand).is_some_and(|whole| whole.first == part.first && whole != part) {
                is_defined |= operand.is_def();
                is_read |= !operand.is_def();
            }
        }
        (is_defined && !is_read).then_some(part.first)
    }

    /// `undef %0.sub0 = …` leaves nothing in the other words of `%0`.
    pub(super) fn discard_rest_of_results(&mut self, instruction: &Instruction) {
        self.discarded.clear();
        if self.side == Side::Before
            && !self.convention.builds_frame()
            && let Some(cell) = self.discarded_cell(instruction)
        {
            self.discarded.push(cell);
        }
        if !instruction.has_virtual_register() {
            return;
        }
        for result in instruction.operands().filter(|operand| operand.is_def() && operand.is_undef()) {
            let Some(register) = result.virtual_register().filter(|it| it.sub_register.is_some()) else {
                continue;
            };
            let kind = OperandKind::Virtual(VirtualRegister { sub_register: None, ..register });
            let whole = self.place(&Operand { kind, ..result });
            self.discarded.extend(whole.into_iter().flat_map(|whole| whole.each_cell()));
        }
    }
}
