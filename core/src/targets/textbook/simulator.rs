//! Executes the textbook machine's instructions.

use rustc_hash::FxHashMap;

use super::backend::{BRANCHES, FIRST_INCOMING, FIRST_OUTGOING, OPCODES, RESULT};
use super::number;
use crate::backend::simulator::{
    Continuation, JUNK, Launch, MEMORY_ADDRESS, PerThread, Simulator, THREADS, WordMemory, explicit_operands,
    stand_in,
};
use crate::backend::{MEMORY_WORDS, Signature};
use crate::mir::{Instruction, Operand};
use crate::regalloc::ValueClass;

/// The registers and slots of one call, by number.
type Activation = FxHashMap<u32, i32>;

pub struct TextbookSimulator {
    top: Activation,
    callers: Vec<Activation>,
    memory: WordMemory,
}

impl TextbookSimulator {
    pub fn new(Launch { arguments, memory, .. }: Launch) -> Self {
        let top =
            (FIRST_INCOMING.into()..).zip(arguments.into_iter().map(|argument| argument as i32)).collect();
        Self { top, callers: Vec::new(), memory }
    }

    fn held(&self, number: u32) -> i32 {
        self.top.get(&number).copied().unwrap_or(JUNK as i32)
    }

    fn read(&self, operand: &Operand) -> Option<i32> {
        operand
            .immediate()
            .map(|constant| constant as i32)
            .or_else(|| Some(self.held(number(operand.physical()?)?)))
    }

    fn finish_call(&mut self, result: i32) {
        if let Some(caller) = self.callers.pop() {
            self.top = caller;
        }
        self.top.insert(RESULT.into(), result);
    }
}

impl Simulator for TextbookSimulator {
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation> {
        let (opcode, operands) = (instruction.opcode(), explicit_operands(instruction));
        let read = |index: usize| self.read(operands.get(index)?);
        let address = || match opcode {
            "GET_WORD" | "SET_WORD" => {
                Some(MEMORY_ADDRESS + 4 * (read(1)?.wrapping_add(read(2)?) & (MEMORY_WORDS - 1)) as u64)
            }
            _ => Some(read(1)?.wrapping_add(read(2)?.wrapping_mul(4)) as u64),
        };
        let result = match opcode {
            "GOTO" => return Continuation::branch(true, operands.first()?),
            "LEAVE_FUNCTION" => {
                self.finish_call(read(0).unwrap_or(0));
                return Some(Continuation::Return);
            }
            "CALL" => {
                let passed = (0..operands.len().checked_sub(2)? as u32).map(|position| {
                    (u32::from(FIRST_INCOMING) + position, self.held(u32::from(FIRST_OUTGOING) + position))
                });
                let callee = passed.collect();
                for lost in instruction.operands().filter(Operand::is_def) {
                    self.top.remove(&number(lost.physical()?)?);
                }
                self.callers.push(std::mem::replace(&mut self.top, callee));
                return Continuation::call(&operands[1]);
            }
            "SET_ELEMENT" | "SET_WORD" => {
                self.memory.store(address()?, read(0)? as u32);
                return Some(Continuation::Continue);
            }
            "GET_ELEMENT" | "GET_WORD" => self.memory.load(address()?) as i32,
            "COPY" | "CONSTANT" | "LOAD" | "STORE" => read(1)?,
            _ => match BRANCHES.meaning(opcode) {
                Some(relation) => {
                    return Continuation::branch(relation.holds(read(0)?, read(1)?), operands.get(2)?);
                }
                None => OPCODES.meaning(opcode)?.apply(read(1)?, read(2)?),
            },
        };
        self.top.insert(number(operands.first()?.physical()?)?, result);
        Some(Continuation::Continue)
    }

    fn stand_in(&mut self, signature: &Signature) {
        self.finish_call(stand_in(signature, &|position| {
            self.held(u32::from(FIRST_INCOMING) + position as u32)
        }));
    }

    fn register(&self, _: ValueClass, number: u8) -> PerThread {
        [self.held(number.into()); THREADS]
    }

    fn result(&self) -> PerThread {
        self.register(ValueClass::Scalar, RESULT)
    }

    fn memory(&self) -> &WordMemory {
        &self.memory
    }
}
