//! Executes the RISC-V instructions that the back end and the frame lowering write.

use super::{BRANCHES, CONVENTION, IMMEDIATE_OPCODES, OPCODES, number};
use crate::backend::Signature;
use crate::backend::simulator::{
    Continuation, JUNK, Launch, MEMORY_ADDRESS, PerThread, Simulator, THREADS, WordMemory, explicit_operands,
    stand_in,
};
use crate::mir::{Instruction, Operand};
use crate::regalloc::ValueClass;

const SP: usize = 2;
const A0: usize = 10;
const STACK_TOP: u64 = 1 << 40;
const CALLER_SAVED: [usize; 16] = [1, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31];

pub struct RiscvSimulator {
    registers: [u64; 32],
    memory: WordMemory,
}

impl RiscvSimulator {
    pub fn new(Launch { arguments, memory, .. }: Launch) -> Self {
        let mut machine = Self { registers: [JUNK.into(); 32], memory };
        (machine.registers[0], machine.registers[SP]) = (0, STACK_TOP);
        for (position, argument) in arguments.into_iter().enumerate() {
            let argument = argument as i32 as u64;
            match machine.stack_argument(position) {
                Some(address) => machine.memory.store_words(address, 2, argument),
                None => machine.registers[A0 + position] = argument,
            }
        }
        machine
    }

    fn stack_argument(&self, position: usize) -> Option<u64> {
        Some(self.registers[SP].wrapping_add(CONVENTION.stack_offset(position)? as u64))
    }

    fn read(&self, operand: &Operand) -> Option<u64> {
        operand.immediate().map(|constant| constant as u64).or_else(|| Some(self.registers[number(operand)?]))
    }
}

impl Simulator for RiscvSimulator {
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation> {
        let (opcode, operands) = (instruction.opcode(), explicit_operands(instruction));
        let read = |index: usize| self.read(operands.get(index)?);
        let sum = || Some(read(1)?.wrapping_add(read(2)?));
        let result = match opcode {
            "PseudoBR" => return Continuation::branch(true, operands.first()?),
            "PseudoCALL" => {
                return Some(Continuation::Call(operands.first()?.value.rsplit_once('@')?.1.to_owned()));
            }
            "PseudoRET" => return Some(Continuation::Return),
            "SW" | "SD" => {
                self.memory.store_words(sum()?, if opcode == "SD" { 2 } else { 1 }, read(0)?);
                return Some(Continuation::Continue);
            }
            "LW" => self.memory.load(sum()?) as i32 as u64,
            "LD" => self.memory.load_words(sum()?, 2),
            "COPY" => read(1)?,
            "PseudoLLA" => MEMORY_ADDRESS,
            "LUI" => (read(1)? << 12) as i32 as u64,
            "ADD" | "ADDI" => sum()?,
            "SUB" => read(1)?.wrapping_sub(read(2)?),
            "SLLI" => read(1)? << (read(2)? & 63),
            "SLTU" | "SLTIU" => (read(1)? < read(2)?).into(),
            _ => match BRANCHES.meaning(opcode) {
                Some(relation) => {
                    return Continuation::branch(
                        relation.holds(read(0)? as i32, read(1)? as i32),
                        operands.get(2)?,
                    );
                }
                None => OPCODES
                    .meaning(opcode)
                    .or(IMMEDIATE_OPCODES.meaning(opcode))?
                    .apply(read(1)? as i32, read(2)? as i32) as u64,
            },
        };
        self.registers[number(operands.first()?)?] = result;
        self.registers[0] = 0;
        Some(Continuation::Continue)
    }

    fn stand_in(&mut self, signature: &Signature) {
        let argument = |position| match self.stack_argument(position) {
            Some(address) => self.memory.load(address) as i32,
            None => self.registers[A0 + position] as i32,
        };
        let result = stand_in(signature, &argument);
        CALLER_SAVED.into_iter().for_each(|index| self.registers[index] = JUNK.into());
        self.registers[A0] = result as u64;
    }

    fn register(&self, _: ValueClass, number: u8) -> PerThread {
        [self.registers.get(usize::from(number)).map_or(0, |&value| value as i32); THREADS]
    }

    fn result(&self) -> PerThread {
        self.register(ValueClass::Scalar, A0 as u8)
    }

    fn memory(&self) -> &WordMemory {
        &self.memory
    }
}
