//! Executes the x86-64 instructions that the back end and the frame lowering write.

use super::{AX, CONDITIONS, CONVENTION, CX, DX, OPCODES, split};
use crate::backend::simulator::{
    Continuation, JUNK, Launch, MEMORY_ADDRESS, PerThread, Simulator, THREADS, WordMemory, explicit_operands,
    stand_in,
};
use crate::backend::{Operator, Signature};
use crate::mir::{Instruction, Operand};
use crate::regalloc::ValueClass;
use crate::targets::x86::registers::Register;

const SP: usize = Register::SP.0 as usize;
const STACK_TOP: u64 = 1 << 40;
const CALLER_SAVED: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];

pub struct X86Simulator {
    registers: [u64; 16],
    /// The operands of the last comparison, which stand for the flags.
    compared: (i32, i32),
    memory: WordMemory,
}

impl X86Simulator {
    pub fn new(Launch { arguments, memory, .. }: Launch) -> Self {
        let mut machine = Self { registers: [JUNK.into(); 16], compared: (0, 0), memory };
        machine.registers[SP] = STACK_TOP - 8;
        for (position, argument) in arguments.into_iter().enumerate() {
            match machine.stack_argument(position) {
                Some(address) => machine.memory.store_words(address, 2, argument),
                None => machine.registers[usize::from(CONVENTION.arguments[position])] = argument,
            }
        }
        machine
    }

    /// The return address comes first.
    fn stack_argument(&self, position: usize) -> Option<u64> {
        Some(self.registers[SP].wrapping_add(8 + CONVENTION.stack_offset(position)? as u64))
    }

    fn read(&self, operand: &Operand) -> Option<u64> {
        match operand.immediate() {
            Some(immediate) => Some(immediate as u64),
            None if operand.value == "$noreg" => Some(0),
            None => decode(operand).map(|(index, mask)| self.registers[index] & mask),
        }
    }

    fn write(&mut self, operand: &Operand, value: u64) -> Option<Continuation> {
        let (index, mask) = decode(operand)?;
        self.registers[index] = value & mask;
        Some(Continuation::Continue)
    }

    fn address(&self, operands: &[Operand]) -> Option<u64> {
        let [base, scale, index, displacement, ..] = operands else { return None };
        if base.value == "$rip" {
            return Some(MEMORY_ADDRESS);
        }
        let scaled = self.read(index)?.wrapping_mul(self.read(scale)?);
        Some(self.read(base)?.wrapping_add(scaled).wrapping_add(self.read(displacement)?))
    }

    fn move_stack(&mut self, bytes: i64) -> u64 {
        self.registers[SP] = self.registers[SP].wrapping_add_signed(bytes);
        self.registers[SP]
    }
}

impl Simulator for X86Simulator {
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation> {
        let (opcode, operands) = (instruction.opcode(), explicit_operands(instruction));
        let read = |index: usize| self.read(operands.get(index)?);
        let holds = || Some(CONDITIONS.meaning(read(1)? as i64)?.holds(self.compared.0, self.compared.1));
        let held = |number: u8| self.registers[usize::from(number)] as i32;
        let (name, bits, form) = split(opcode).unwrap_or((opcode, 32, ""));
        let result = match (name, form) {
            ("JMP_1", _) => return Continuation::branch(true, operands.first()?),
            ("JCC_1", _) => return Continuation::branch(holds()?, operands.first()?),
            ("CALL", _) => {
                self.move_stack(-8);
                return Some(Continuation::Call(operands.first()?.value.rsplit_once('@')?.1.to_owned()));
            }
            ("RET", _) => {
                self.move_stack(8);
                return Some(Continuation::Return);
            }
            ("CDQ" | "IDIV" | "CMP" | "PUSH", _) | ("MOV", "mr" | "mi") => {
                match name {
                    "CDQ" => self.registers[usize::from(DX)] = u64::from((held(AX) >> 31) as u32),
                    "IDIV" => {
                        let (dividend, divisor) = (held(AX), read(0)? as i32);
                        self.registers[usize::from(AX)] =
                            u64::from(Operator::Divide.apply(dividend, divisor) as u32);
                        self.registers[usize::from(DX)] =
                            u64::from(Operator::Remainder.apply(dividend, divisor) as u32);
                    }
                    "CMP" => self.compared = (read(0)? as i32, read(1)? as i32),
                    "PUSH" => {
                        let (value, address) = (read(0)?, self.move_stack(-8));
                        self.memory.store_words(address, 2, value);
                    }
                    _ => self.memory.store_words(self.address(&operands)?, (bits / 32).into(), read(5)?),
                }
                return Some(Continuation::Continue);
            }
            ("POP", _) => {
                let address = self.move_stack(8).wrapping_sub(8);
                self.memory.load_words(address, 2)
            }
            ("MOV", "rm") => self.memory.load_words(self.address(operands.get(1..)?)?, (bits / 32).into()),
            ("LEA", _) => self.address(operands.get(1..)?)?,
            ("COPY" | "MOV" | "MOVZX", _) => read(1)?,
            ("MOVSX", _) => read(1)? as i32 as u64,
            ("SETCCr", _) => holds()?.into(),
            ("NEG", _) => read(1)?.wrapping_neg(),
            ("ADD", _) => read(1)?.wrapping_add(read(2)?),
            ("SUB", _) => read(1)?.wrapping_sub(read(2)?),
            (_, "rCL") => OPCODES.meaning(name)?.apply(read(1)? as i32, held(CX)) as u64,
            _ => OPCODES.meaning(name)?.apply(read(1)? as i32, read(2)? as i32) as u64,
        };
        self.write(operands.first()?, result)
    }

    fn stand_in(&mut self, signature: &Signature) {
        let argument = |position| match self.stack_argument(position) {
            Some(address) => self.memory.load(address) as i32,
            None => self.registers[usize::from(CONVENTION.arguments[position])] as i32,
        };
        let result = stand_in(signature, &argument);
        CALLER_SAVED.into_iter().for_each(|index| self.registers[index] = JUNK.into());
        self.registers[usize::from(AX)] = u64::from(result as u32);
        self.move_stack(8);
    }

    fn register(&self, _: ValueClass, number: u8) -> PerThread {
        [self.registers.get(usize::from(number)).map_or(0, |&value| value as i32); THREADS]
    }

    fn result(&self) -> PerThread {
        self.register(ValueClass::Scalar, AX)
    }

    fn memory(&self) -> &WordMemory {
        &self.memory
    }
}

/// A register's index, and which of its bits the name covers. A byte holds only 0 or 1 here.
fn decode(operand: &Operand) -> Option<(usize, u64)> {
    let name = operand.physical()?;
    let register = Register::containing(name)?;
    Some((register.0.into(), if register.name() == name { u64::MAX } else { u32::MAX.into() }))
}
