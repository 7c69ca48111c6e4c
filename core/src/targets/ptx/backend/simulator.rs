//! Executes the PTX instructions that the back end and the slot lowering write.

use rustc_hash::FxHashMap;

use super::{COMPARISONS, FIRST_ARGUMENT, OPCODES};
use crate::backend::simulator::{
    Continuation, JUNK, Launch, PerThread, Simulator, THREADS, WordMemory, explicit_operands, stand_in,
};
use crate::backend::{Operator, Signature};
use crate::mir::{Instruction, Operand};
use crate::regalloc::ValueClass;

type Wide = [u64; THREADS];

/// Every call has registers of its own.
#[derive(Default)]
struct CallRegisters {
    parameters: Vec<Wide>,
    registers: FxHashMap<String, Wide>,
}

pub struct PtxSimulator {
    top: CallRegisters,
    callers: Vec<CallRegisters>,
    memory: WordMemory,
}

impl PtxSimulator {
    pub fn new(Launch { arguments, memory, .. }: Launch) -> Self {
        let parameters = arguments.into_iter().map(|argument| [argument; THREADS]).collect();
        Self { top: CallRegisters { parameters, ..CallRegisters::default() }, callers: Vec::new(), memory }
    }

    fn read(&self, operand: &Operand) -> Option<Wide> {
        Some(match operand.physical() {
            Some("tid_x") => std::array::from_fn(|lane| lane as u64),
            Some(name) => self.named(name),
            None => [operand.immediate()? as u64; THREADS],
        })
    }

    fn named(&self, name: &str) -> Wide {
        self.top.registers.get(name).copied().unwrap_or([JUNK.into(); THREADS])
    }

    fn finish_call(&mut self, result: Wide) {
        if let Some(caller) = self.callers.pop() {
            self.top = caller;
        }
        self.top.registers.insert(format!("r{FIRST_ARGUMENT}"), result);
    }
}

impl Simulator for PtxSimulator {
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation> {
        let operands = explicit_operands(instruction);
        // The lower-case end of an opcode only says which operands are immediates.
        let opcode = instruction.opcode().trim_end_matches(|c: char| c.is_ascii_lowercase());
        let read = |index: usize| self.read(operands.get(index)?);
        let each = |compute: &dyn Fn(u64, u64) -> u64| {
            let (left, right) = (read(1)?, read(2)?);
            Some(std::array::from_fn(|lane| compute(left[lane], right[lane])))
        };
        let result: Wide = match opcode {
            "DECLAREREG" => [JUNK.into(); THREADS],
            "BRA" => {
                let taken = read(1).is_none_or(|predicate| predicate[0] != 0);
                return Continuation::branch(taken, operands.first()?);
            }
            "RET" => {
                self.finish_call(read(0)?);
                return Some(Continuation::Return);
            }
            "CALL" => {
                let parameters = (2..operands.len().checked_sub(2)?).map(read).collect::<Option<_>>()?;
                self.callers.push(std::mem::take(&mut self.top));
                self.top.parameters = parameters;
                return Continuation::call(operands.get(1)?);
            }
            "STGLOBALU32" => {
                let (values, addresses) = (read(0)?, each(&u64::wrapping_add)?);
                (0..THREADS).for_each(|lane| self.memory.store(addresses[lane], values[lane] as u32));
                return Some(Continuation::Continue);
            }
            "LDGLOBALU32" => each(&|base, offset| self.memory.load(base.wrapping_add(offset)).into())?,
            "LDPARAMU32" | "LDPARAMU64" => *self.top.parameters.get(read(1)?[0] as usize)?,
            "MOVU64" | "STACKSTOREI64" | "STACKLOADI64" => read(1)?,
            "MOVU32" | "STACKSTOREI32" | "STACKLOADI32" => read(1)?.map(|value| (value as u32).into()),
            "ADDS64" => each(&u64::wrapping_add)?,
            "MULWIDES32" => each(&|left, right| (i64::from(left as i32) * i64::from(right as i32)) as u64)?,
            "SELPB32" => {
                let (chosen, other, predicate) = (read(1)?, read(2)?, read(3)?);
                std::array::from_fn(|lane| if predicate[lane] != 0 { chosen[lane] } else { other[lane] })
            }
            // Unlike the language, PTX shifts everything out when the count is too large.
            "SHLB32" => each(&|value, count| (value as u32).checked_shl(count as u32).unwrap_or(0).into())?,
            "SHRS32" => each(&|value, count| ((value as i32 >> (count as u32).min(31)) as u32).into())?,
            _ => {
                let operator = operator(opcode)?;
                each(&|left, right| (operator.apply(left as i32, right as i32) as u32).into())?
            }
        };
        self.top.registers.insert(operands.first()?.physical()?.to_owned(), result);
        // `r3` and `rd3` are one register to the allocator, so writing either spoils the other.
        if let Some(name) = operands[0].physical()?.strip_prefix('r') {
            let other = name.strip_prefix('d').map_or(format!("rd{name}"), |number| format!("r{number}"));
            self.top.registers.remove(&other);
        }
        Some(Continuation::Continue)
    }

    fn stand_in(&mut self, signature: &Signature) {
        let lane =
            |lane: usize| stand_in(signature, &|position| self.top.parameters[position][lane] as i32) as u32;
        self.finish_call(std::array::from_fn(|index| lane(index).into()));
    }

    fn register(&self, _: ValueClass, number: u8) -> PerThread {
        let pointer = self.top.registers.get(&format!("rd{number}")).copied();
        pointer.unwrap_or_else(|| self.named(&format!("r{number}"))).map(|value| value as i32)
    }

    fn result(&self) -> PerThread {
        self.register(ValueClass::Scalar, FIRST_ARGUMENT)
    }

    fn memory(&self) -> &WordMemory {
        &self.memory
    }
}

fn operator(opcode: &str) -> Option<Operator> {
    match opcode.strip_prefix("SETP") {
        Some(rest) => COMPARISONS.meaning(rest.strip_suffix("S32")?).map(Operator::Compare),
        None => OPCODES.meaning(opcode),
    }
}
