//! Executes the AArch64 instructions that the back end and the frame lowering write.

use super::{CONDITIONS, OPCODES, REGISTER_ARGUMENTS};
use crate::backend::simulator::{
    Continuation, JUNK, Launch, MEMORY_ADDRESS, PerThread, Simulator, THREADS, WordMemory, explicit_operands,
    stand_in,
};
use crate::backend::{Operator, Signature};
use crate::mir::{Instruction, Operand};
use crate::regalloc::ValueClass;
use crate::targets::aarch64::registers::Register;

const SP: usize = Register::SP.number as usize;
const STACK_TOP: u64 = 1 << 40;
/// `x0` to `x18`.
const CALLER_SAVED: usize = 19;

pub struct Aarch64Simulator {
    registers: [u64; 32],
    /// The operands of the last comparison, which stand for the flags.
    compared: (i32, i32),
    memory: WordMemory,
}

impl Aarch64Simulator {
    pub fn new(Launch { arguments, memory, .. }: Launch) -> Self {
        let mut machine = Self { registers: [JUNK.into(); 32], compared: (0, 0), memory };
        machine.registers[SP] = STACK_TOP;
        for (position, argument) in arguments.into_iter().enumerate() {
            match machine.stack_argument(position) {
                Some(address) => machine.memory.store_words(address, 2, argument),
                None => machine.registers[position] = argument,
            }
        }
        machine
    }

    fn stack_argument(&self, position: usize) -> Option<u64> {
        Some(self.registers[SP].wrapping_add(8 * position.checked_sub(REGISTER_ARGUMENTS)? as u64))
    }

    fn read(&self, operand: &Operand) -> Option<u64> {
        if let Some(immediate) = operand.immediate() {
            return Some(immediate as u64);
        }
        if matches!(operand.physical()?, "wzr" | "xzr") {
            return Some(0);
        }
        let (index, mask) = decode(operand)?;
        Some(self.registers[index] & mask)
    }

    fn write(&mut self, operand: &Operand, value: u64) -> Option<()> {
        let (index, mask) = decode(operand)?;
        self.registers[index] = value & mask;
        Some(())
    }

    fn holds(&self, condition: u64) -> Option<bool> {
        Some(CONDITIONS.meaning(condition)?.holds(self.compared.0, self.compared.1))
    }

    /// `LDR`, `STR`, `LDP` and `STP`, of `W` or `X` registers, in each addressing form.
    fn access(&mut self, opcode: &str, operands: &[Operand]) -> Option<()> {
        let (loads, unscaled) = (opcode.starts_with("LD"), opcode.get(2..4)? == "UR");
        let count = if opcode.get(2..3)? == "P" { 2 } else { 1 };
        let (width, form) = opcode.get(if unscaled { 4.. } else { 3.. })?.split_at_checked(1)?;
        let (size, writes_back) = (if width == "X" { 8 } else { 4 }, matches!(form, "pre" | "post"));
        let (data, address) = operands.get(usize::from(writes_back)..)?.split_at_checked(count)?;
        let (base, offset) = (self.read(address.first()?)?, self.read(address.get(1)?)? as i32);
        let scale = if unscaled || writes_back && count == 1 { 1 } else { size };
        let moved = base.wrapping_add_signed(i64::from(offset) * scale as i64);
        for (register, position) in data.iter().zip(0..) {
            let address = if form == "post" { base } else { moved }.wrapping_add(position * size);
            if loads {
                self.write(register, self.memory.load_words(address, size / 4))?;
            } else {
                self.memory.store_words(address, size / 4, self.read(register)?);
            }
        }
        if writes_back { self.write(&operands[0], moved) } else { Some(()) }
    }
}

impl Simulator for Aarch64Simulator {
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation> {
        let (opcode, operands) = (instruction.opcode(), explicit_operands(instruction));
        let read = |index: usize| self.read(operands.get(index)?);
        let apply = |operator: Operator| Some(operator.apply(read(1)? as i32, read(2)? as i32) as u64);
        let result = match opcode {
            "CFI_INSTRUCTION" => return Some(Continuation::Continue),
            "B" => return Continuation::branch(true, operands.first()?),
            "Bcc" => return Continuation::branch(self.holds(read(0)?)?, operands.get(1)?),
            "BL" => return Continuation::call(operands.first()?),
            "RET_ReallyLR" => return Some(Continuation::Return),
            "SUBSWrr" | "SUBSWri" => {
                self.compared = (read(1)? as i32, read(2)? as i32);
                return Some(Continuation::Continue);
            }
            "COPY" | "MOVi32imm" => read(1)?,
            "CSINCWr" if self.holds(read(3)?)? => read(1)?,
            "CSINCWr" => read(2)? + 1,
            "ADDWri" | "ADDXri" => read(1)?.wrapping_add(read(2)? << (read(3)? & 63)),
            "SUBWri" | "SUBXri" => read(1)?.wrapping_sub(read(2)? << (read(3)? & 63)),
            "MADDWrrr" => apply(Operator::Multiply)?.wrapping_add(read(3)?),
            "MSUBWrrr" => read(3)?.wrapping_sub(apply(Operator::Multiply)?),
            "SDIVWr" => apply(Operator::Divide)?,
            "MOVaddr" => MEMORY_ADDRESS,
            "ADDXrx" => read(1)?.wrapping_add(read(2)? << (read(3)? & 7)),
            "SBFMWri" => apply(Operator::ShiftRight)?,
            "UBFMWri" => read(1)? << (!read(3)? & 31),
            _ if opcode.starts_with("LD") || opcode.starts_with("ST") => {
                return self.access(opcode, &operands).map(|()| Continuation::Continue);
            }
            _ => apply(OPCODES.meaning(opcode)?)?,
        };
        self.write(operands.first()?, result).map(|()| Continuation::Continue)
    }

    fn stand_in(&mut self, signature: &Signature) {
        let argument = |position| match self.stack_argument(position) {
            Some(address) => self.memory.load(address) as i32,
            None => self.registers[position] as i32,
        };
        let result = stand_in(signature, &argument);
        self.registers[..CALLER_SAVED].fill(JUNK.into());
        self.registers[0] = u64::from(result as u32);
    }

    fn register(&self, _: ValueClass, number: u8) -> PerThread {
        [self.registers.get(usize::from(number)).map_or(0, |&value| value as i32); THREADS]
    }

    fn result(&self) -> PerThread {
        self.register(ValueClass::Scalar, 0)
    }

    fn memory(&self) -> &WordMemory {
        &self.memory
    }
}

/// A register's index, and which of its bits the name covers.
fn decode(operand: &Operand) -> Option<(usize, u64)> {
    let register = Register::parse(operand.physical()?).filter(|register| register.is_general())?;
    Some((register.number.into(), if register.bytes() == 4 { u32::MAX.into() } else { u64::MAX }))
}
