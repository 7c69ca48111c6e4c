//! Call frame information: where an unwinder looks for the caller's registers if a callee throws.

use std::rc::Rc;

use super::effects::EffectBuilder;
use super::lanes::ACTIVE;
use super::machine::SymbolicMachine;
use super::model::{RegisterCell, Side};
use super::op::{Lanes, Op, Temp, TermOperator};
use super::program::{NoteKind, Program};
use super::record::{ComparisonRole, FaultKind};
use super::state::{Bytes, LocationId, StateStorage, SymbolicState};
use super::value::{AddressBase, SymbolicValue, TermNode};
use crate::mir::{Instruction, Operand};

pub const CFI: &str = "CFI_INSTRUCTION";

/// One entry of the unwind table. It holds a number, or nothing while it is as on entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnwindRule {
    /// The number of the cell from which the stack pointer on entry is found, and what to add to it.
    Anchor,
    Distance,
    /// How far from there a cell is saved.
    Saved(RegisterCell),
    /// How many bytes of pushed arguments are taken off the stack before a landing pad is entered.
    Arguments,
}

impl EffectBuilder<'_> {
    /// `None` for a directive that is not followed, which must then be the same on both sides.
    pub(super) fn unwind_directive(&mut self, instruction: &Instruction) -> Option<()> {
        let text = instruction.operand_text()[1];
        // A label may stand after the directive's name.
        let (start, rest) = text.split_once("<mcsymbol ").unwrap_or((text, ""));
        let parts = [start, rest.split_once('>').map_or("", |(_, end)| end)];
        let mut words = parts.into_iter().flat_map(|part| part.split([' ', ','])).filter(|it| !it.is_empty());
        let (directive, words) = (words.next()?, words.collect::<Vec<_>>());
        match (directive, &words[..]) {
            ("def_cfa", [register, distance]) => {
                self.set_anchor(register)?;
                self.set_rule(UnwindRule::Distance, distance)
            }
            ("def_cfa_register", [register]) => self.set_anchor(register),
            ("def_cfa_offset", [distance]) => self.set_rule(UnwindRule::Distance, distance),
            // Only the after function's table is followed, and the other may have nothing to adjust yet.
            ("adjust_cfa_offset", [_]) if self.side == Side::Before => Some(()),
            ("adjust_cfa_offset", [change]) => {
                let location =
                    self.tables.locations.intern(self.side, StateStorage::Unwind(UnwindRule::Distance));
                let old = self.push(Op::Read(location));
                let new = self.offset(old, change.parse::<i32>().ok()?.into());
                self.write_rule(UnwindRule::Distance, new);
                Some(())
            }
            // `DW_CFA_GNU_args_size`, with its size as a ULEB128.
            ("escape", ["0x2e", size @ ..]) if (1..=4).contains(&size.len()) => {
                let mut bytes = 0;
                for (at, text) in size.iter().enumerate() {
                    let byte = u8::from_str_radix(text.strip_prefix("0x")?, 16).ok()?;
                    if (byte < 0x80) != (at + 1 == size.len()) {
                        return None;
                    }
                    bytes |= i64::from(byte & 0x7f) << (7 * at);
                }
                self.pushes_arguments(bytes);
                Some(())
            }
            ("offset", [register, offset]) => {
                let rule = UnwindRule::Saved(self.unwound_cell(register)?);
                self.set_rule(rule, offset)
            }
            ("restore" | "same_value", [register]) => {
                let rule = UnwindRule::Saved(self.unwound_cell(register)?);
                let nothing = self.undefined();
                self.write_rule(rule, nothing);
                Some(())
            }
            _ => None,
        }
    }

    /// The calls from here on have this many bytes of arguments that a landing pad must not find on the stack.
    pub fn pushes_arguments(&mut self, bytes: i64) {
        let bytes = self.constant(bytes);
        self.write_rule(UnwindRule::Arguments, bytes);
    }

    fn unwound_cell(&mut self, register: &str) -> Option<RegisterCell> {
        let operand = Operand::parse(register);
        self.instructions.isa?.register(operand.physical()?)?;
        Some(self.place(&operand).filter(|place| place.has_cells())?.first)
            .filter(|cell| !self.convention.flags.contains(cell))
    }

    /// A directive that finds the stack pointer on entry at a computed distance from a register.
    pub fn unwind_from(&mut self, register: &str, distance: Temp) -> Option<()> {
        self.write_rule(UnwindRule::Distance, distance);
        self.set_anchor(register)
    }

    fn set_anchor(&mut self, register: &str) -> Option<()> {
        let cell = self.unwound_cell(register)?;
        self.location(cell);
        let number = self.constant(cell.number().into());
        self.write_rule(UnwindRule::Anchor, number);
        Some(())
    }

    fn set_rule(&mut self, rule: UnwindRule, number: &str) -> Option<()> {
        let number = self.constant(number.parse::<i32>().ok()?.into());
        self.write_rule(rule, number);
        Some(())
    }

    fn write_rule(&mut self, rule: UnwindRule, value: Temp) {
        let location = self.tables.locations.intern(self.side, StateStorage::Unwind(rule));
        self.push(Op::Write(location, value, Lanes::Scalar));
    }
}

impl Program {
    /// The table follows the layout, not the paths. A later pass makes the two agree, provided that
    /// each directive is in the block of its prologue or epilogue.
    pub(super) fn note_stray_directives(&mut self, at: usize) {
        if self.convention.unwound.is_empty() || !self.convention.builds_frame() {
            return;
        }
        let function = &self.code[Side::After as usize].function;
        for flag in ["frame-setup", "frame-destroy"] {
            let mut marked =
                function.instructions_in(&function.blocks()[at]).filter(|(_, it)| it.flags().contains(flag));
            if let Some((id, first)) = marked.next()
                && first.opcode() == CFI
                && marked.all(|(_, other)| other.opcode() == CFI)
            {
                let sentence =
                    format!("This `{flag}` directive is not in the block of the code that it describes.");
                self.tables.note(Side::After, id, NoteKind::Unsupported(sentence));
            }
        }
    }

    /// Marks each instruction that is frame code, or follows some.
    pub(super) fn find_unwinding_points(&mut self, at: usize) {
        if !self.convention.unwinds_everywhere || !self.convention.builds_frame() {
            return;
        }
        let (code, steps) =
            (&mut self.code[Side::After as usize], self.blocks[at].steps[Side::After as usize].clone());
        let pointer = self.stack_pointers.map(|[_, after]| after);
        let (mut follows_change, mut follows_sum) = (false, false);
        for index in steps {
            let (instruction, ops) = (code.instruction(index), code.ops(&code.steps[index]));
            let is_directive = instruction.opcode() == CFI;
            let moves_pointer = ops.iter().any(|op| matches!(*op, Op::Write(to, ..) if Some(to) == pointer));
            let is_frame_code = moves_pointer || instruction.flags().contains("frame-");
            // LLVM has one directive for a distance that takes several sums, or a sum and a probe.
            let is_sum = moves_pointer
                && !ops.iter().any(|op| matches!(op, Op::Load(..) | Op::Store(..) | Op::Pop(_)))
                || follows_sum && ops.iter().any(|op| matches!(op, Op::Probe(..)));
            code.steps[index].traits.tries_unwinding =
                !(is_directive || is_sum && follows_sum) && (is_frame_code || follows_change);
            (follows_change, follows_sum) = (is_directive || is_frame_code, is_sum);
        }
    }
}

impl SymbolicMachine {
    /// No exception starts here, so what is wrong is no more than a doubt. Where paths with different rules
    /// have met, only the layout says which hold.
    pub(super) fn check_unwinding_between_calls(&mut self) {
        let known = self.faults.len();
        self.follow_unwind_table(false);
        for mut fault in self.faults.split_off(known) {
            if let FaultKind::Differs { role: ComparisonRole::Unwound(cell), expected, found, .. } =
                fault.kind
            {
                fault.kind = FaultKind::UnwindingDiffers { cell, expected, found };
                self.faults.push(fault);
            }
        }
    }

    /// At a call, the table must lead to the stack pointer and the registers that the caller had.
    pub(super) fn check_unwinding(&mut self) {
        self.follow_unwind_table(true);
    }

    fn follow_unwind_table(&mut self, is_call: bool) {
        let program = Rc::clone(&self.program);
        let Some(stack_pointer) = program.convention.stack_pointer else { return };
        if program.convention.unwound.is_empty() {
            return;
        }
        let (Ok(anchor), Some(distance)) = (self.rule(UnwindRule::Anchor), self.unwind_distance()) else {
            return self.doubt_unwinding();
        };
        let anchor =
            self.register(anchor.map_or(stack_pointer, |number| RegisterCell::scalar(number as u32)));
        let found = self.values.apply(TermOperator::Add, self.state.get(anchor), distance);
        let origin = self.values.base(AddressBase::Origin);
        self.expect(ComparisonRole::Unwound(stack_pointer), origin, found, Some(anchor));
        let pointer = self.register(stack_pointer);
        let top = self
            .position(self.state.get(pointer))
            .filter(|&(base, _)| base == AddressBase::Origin)
            .map(|it| it.1);
        for &cell in &program.convention.unwound {
            let register = self.register(cell);
            let (location, found) = match self.rule(UnwindRule::Saved(cell)) {
                // An epilogue need not take back the rule for what it has popped.
                Ok(Some(offset)) if !is_call && top.is_some_and(|top| offset < top) => {
                    (register, self.state.get(register))
                }
                Ok(Some(offset)) => {
                    let bytes = Bytes {
                        base: AddressBase::Origin,
                        offset,
                        size: self.values.word_bytes,
                        vector: false,
                    };
                    let location = self.locations.intern(Side::After, StateStorage::Memory(bytes));
                    (location, self.read(location)[ACTIVE])
                }
                // The call itself overwrites the return address.
                Ok(None) if is_call && program.convention.return_address.contains(&cell) => {
                    (register, self.values.leaf(TermNode::Clobbered(self.events), self.rank, false))
                }
                Ok(None) => (register, self.state.get(register)),
                Err(()) => return self.doubt_unwinding(),
            };
            let mut expected = self.initial.get(register);
            if program.convention.signs_return_address && program.convention.return_address.contains(&cell) {
                let signed = self.values.unary(TermOperator::Signed, expected);
                expected = if is_call || found == signed { signed } else { expected };
            }
            self.expect(ComparisonRole::Unwound(cell), expected, found, Some(location));
        }
    }

    /// What an unwinder makes of the state at a call before it enters a landing pad.
    pub(super) fn drop_pushed_arguments(&mut self, state: &mut SymbolicState) {
        if self.program.convention.pushed_by_call == 0 {
            return;
        }
        let Some(pointers) = self.program.stack_pointers else {
            return;
        };
        for side in Side::BOTH {
            let [bytes, anchor, distance] = [UnwindRule::Arguments, UnwindRule::Anchor, UnwindRule::Distance]
                .map(|rule| self.locations.intern(side, StateStorage::Unwind(rule)));
            let (bytes, pointer) = (state.get(bytes), pointers[side as usize]);
            if bytes == SymbolicValue::UNDEFINED {
                continue;
            }
            state.set(pointer, self.values.apply(TermOperator::Add, state.get(pointer), bytes));
            let anchor =
                self.values.as_constant(state.get(anchor)).map(|number| RegisterCell::scalar(number as u32));
            if side == Side::After
                && anchor.is_none_or(|cell| Some(cell) == self.program.convention.stack_pointer)
            {
                state.set(distance, self.values.apply(TermOperator::Subtract, state.get(distance), bytes));
            }
        }
    }

    /// An error if the rule depends on the path, which no table can express.
    fn rule(&mut self, rule: UnwindRule) -> Result<Option<i64>, ()> {
        let location = self.locations.intern(Side::After, StateStorage::Unwind(rule));
        match self.state.get(location) {
            SymbolicValue::UNDEFINED => Ok(None),
            value => self.values.as_constant(value).map(Some).ok_or(()),
        }
    }

    /// A number, perhaps with some vector lengths. `None` if it depends on the path.
    fn unwind_distance(&mut self) -> Option<SymbolicValue> {
        let distance =
            self.state.get(self.locations.intern(Side::After, StateStorage::Unwind(UnwindRule::Distance)));
        match self.values.split(distance).0.map(|rest| self.values.node(rest)) {
            Some(TermNode::Undefined) => Some(self.values.constant(0)),
            None | Some(TermNode::Lengths(_)) => Some(distance),
            _ => None,
        }
    }

    fn register(&mut self, cell: RegisterCell) -> LocationId {
        self.locations.of_register(Side::After, cell)
    }

    fn doubt_unwinding(&mut self) {
        self.fault(Side::After, FaultKind::UnwindingVaries);
    }
}
