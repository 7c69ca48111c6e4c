//! Executes the AMDGPU instructions that the back end and the two lowerings write, on all 64 lanes
//! of one wave. Only the first few are active, but spilled SGPRs use the rest.

use super::select::{SCALAR_COMPARISONS, SCALAR_OPCODES, VECTOR_COMPARISONS, VECTOR_OPCODES};
use super::{clobbered_by_call, kernel_argument_offset};
use crate::backend::simulator::{
    Continuation, JUNK, Launch, PerThread, Simulator, THREADS, WordMemory, explicit_operands, stand_in,
};
use crate::backend::{Operator, Relation, Signature};
use crate::mir::{Instruction, Operand};
use crate::regalloc::ValueClass;
use crate::targets::amdgpu::registers::{Bank, Register};

const WAVE: usize = 64;
const BUFFER: Register = Register::new(Bank::Sgpr, 34, 2);
const STACK_AND_FRAME_POINTERS: Register = Register::new(Bank::Sgpr, 32, 2);
const KERNEL_ARGUMENTS: u64 = 1 << 36;
const SCRATCH: u64 = 1 << 40;

pub struct AmdgpuSimulator {
    /// By [`Register::units`].
    scalars: Vec<u32>,
    vectors: Vec<[u32; WAVE]>,
    scc: bool,
    is_kernel: bool,
    memory: WordMemory,
}

impl AmdgpuSimulator {
    pub fn new(Launch { function, arguments, memory }: Launch) -> Self {
        let is_kernel = function.properties().flag("machineFunctionInfo.isEntryFunction");
        let (scalars, vectors) = (vec![JUNK; Register::UNITS], vec![[JUNK; WAVE]; 256]);
        let mut machine = Self { scalars, vectors, scc: false, is_kernel, memory };
        machine.set_scalars(Register::EXEC, (1 << THREADS) - 1);
        if is_kernel {
            // The buffer is at address zero, and starts with the results.
            machine.set_scalars(Register::new(Bank::Sgpr, 4, 2), KERNEL_ARGUMENTS);
            machine.memory.store_words(KERNEL_ARGUMENTS, 2, 0);
            (0..THREADS as u64).for_each(|thread| machine.memory.store(4 * thread, 0));
            machine.vectors[0] = std::array::from_fn(|lane| lane as u32);
        } else {
            machine.set_scalars(BUFFER, 0);
            machine.set_scalars(STACK_AND_FRAME_POINTERS, 0);
        }
        for (position, argument) in arguments.into_iter().enumerate() {
            if is_kernel {
                let address = KERNEL_ARGUMENTS + kernel_argument_offset(position) as u64;
                machine.memory.store(address, argument as u32);
            } else {
                machine.vectors[position] = [argument as u32; WAVE];
            }
        }
        machine
    }

    /// Only the first two dwords of a tuple are read and written.
    fn scalars(&self, register: Register) -> u64 {
        register.units().take(2).rev().fold(0, |high, unit| high << 32 | u64::from(self.scalars[unit]))
    }

    fn set_scalars(&mut self, register: Register, value: u64) {
        for (unit, word) in register.units().zip([value as u32, (value >> 32) as u32]) {
            self.scalars[unit] = word;
        }
    }

    fn active(&self) -> impl Iterator<Item = usize> + use<> {
        let exec = self.scalars(Register::EXEC);
        (0..WAVE).filter(move |lane| exec >> lane & 1 == 1)
    }

    fn scalar(&self, operand: &Operand) -> Option<u64> {
        match operand.immediate() {
            Some(immediate) => Some(immediate as u64),
            None => Some(self.scalars(scalar_register(operand)?)),
        }
    }

    fn lanes(&self, operand: &Operand) -> Option<[u32; WAVE]> {
        vgpr(operand).map(|index| self.vectors[index]).or_else(|| Some([self.scalar(operand)? as u32; WAVE]))
    }

    /// Runs an instruction that writes scalar registers, and returns what it writes.
    fn scalar_result(&mut self, opcode: &str, operands: &[Operand]) -> Option<u64> {
        let read = |index: usize| self.scalar(operands.get(index)?);
        let lanes = |index: usize| self.lanes(operands.get(index)?);
        let apply =
            |operator: Operator| Some(u64::from(operator.apply(read(1)? as i32, read(2)? as i32) as u32));
        Some(match opcode {
            "COPY" | "S_MOV_B32" | "S_MOV_B64" => read(1)?,
            "S_CSELECT_B32" => read(if self.scc { 1 } else { 2 })?,
            "S_LOAD_DWORD_IMM" | "S_LOAD_DWORDX2_IMM" | "S_LOAD_DWORD_SGPR" => {
                self.memory.load_words(read(1)?.wrapping_add(read(2)?), 2)
            }
            "V_READFIRSTLANE_B32" => lanes(1)?[self.active().next()?].into(),
            "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE_B32" => lanes(1)?[read(2)? as usize % WAVE].into(),
            "S_OR_SAVEEXEC_B64" | "S_XOR_SAVEEXEC_B64" | "S_AND_SAVEEXEC_B64" => {
                let (exec, mask) = (self.scalars(Register::EXEC), read(1)?);
                let changed = match opcode {
                    "S_OR_SAVEEXEC_B64" => exec | mask,
                    "S_XOR_SAVEEXEC_B64" => exec ^ mask,
                    _ => exec & mask,
                };
                self.set_scalars(Register::EXEC, changed);
                exec
            }
            "S_XOR_B64" => read(1)? ^ read(2)?,
            "S_LSHL2_ADD_U32" => (read(1)? << 2).wrapping_add(read(2)?),
            // These only set up addresses that this machine does not need: scratch and code.
            "S_ADD_U32" | "S_ADDC_U32" => apply(Operator::Add)?,
            "SI_PC_ADD_REL_OFFSET" => 0,
            _ if opcode.starts_with("V_CMP_") => self.compare(comparison(opcode)?, lanes(1)?, lanes(2)?),
            _ => apply(SCALAR_OPCODES.meaning(opcode)?)?,
        })
    }

    /// The active lanes in which a comparison holds.
    fn compare(&self, comparison: Relation, left: [u32; WAVE], right: [u32; WAVE]) -> u64 {
        let holds = |lane: usize| comparison.holds(left[lane] as i32, right[lane] as i32);
        self.active().fold(0, |mask, lane| mask | u64::from(holds(lane)) << lane)
    }

    /// What an instruction would write to a VGPR if every lane were active.
    fn vector_result(&self, opcode: &str, operands: &[Operand]) -> Option<[u32; WAVE]> {
        let read = |index: usize| self.scalar(operands.get(index)?);
        let lanes = |index: usize| self.lanes(operands.get(index)?);
        let each = |left: usize, right: usize, compute: &dyn Fn(usize, u32, u32) -> u32| {
            let (left, right, mut result) = (lanes(left)?, lanes(right)?, [0; WAVE]);
            self.active().for_each(|lane| result[lane] = compute(lane, left[lane], right[lane]));
            Some(result)
        };
        match opcode {
            "COPY" | "V_MOV_B32_e32" => lanes(1),
            "V_LSHL_ADD_U32_e64" => {
                let shift = read(2)? as u32;
                each(1, 3, &|_, index, base| index.wrapping_shl(shift).wrapping_add(base))
            }
            "V_MBCNT_LO_U32_B32_e64" => each(1, 2, &|lane, _, count| count.wrapping_add(lane.min(32) as u32)),
            "V_MBCNT_HI_U32_B32_e64" => {
                each(1, 2, &|lane, _, count| count.wrapping_add(lane.saturating_sub(32) as u32))
            }
            "V_CNDMASK_B32_e64" => {
                let mask = read(5)?;
                each(2, 4, &|lane, clear, set| if mask >> lane & 1 == 1 { set } else { clear })
            }
            "GLOBAL_LOAD_DWORD_SADDR" => {
                let base = read(1)?;
                each(2, 3, &|_, offset, more| {
                    self.memory.load(base.wrapping_add(offset.wrapping_add(more).into()))
                })
            }
            "BUFFER_LOAD_DWORD_OFFSET" => {
                each(2, 3, &|lane, wave, offset| self.memory.load(scratch(wave, offset, lane)))
            }
            _ => {
                let operator = VECTOR_OPCODES.meaning(opcode)?;
                let (left, right) = if operator.shifts() { (2, 1) } else { (1, 2) };
                each(left, right, &|_, left, right| operator.apply(left as i32, right as i32) as u32)
            }
        }
    }
}

impl Simulator for AmdgpuSimulator {
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation> {
        let (opcode, operands) = (instruction.opcode(), explicit_operands(instruction));
        let read = |index: usize| self.scalar(operands.get(index)?);
        let lanes = |index: usize| self.lanes(operands.get(index)?);
        let branch = |is_taken| Continuation::branch(is_taken, operands.first()?);
        match opcode {
            "CFI_INSTRUCTION" | "IMPLICIT_DEF" | "KILL" => {}
            "S_BRANCH" => return branch(true),
            "S_CBRANCH_SCC1" => return branch(self.scc),
            "S_CBRANCH_VCCNZ" => return branch(self.scalars(Register::VCC) != 0),
            "S_CBRANCH_EXECNZ" => return branch(self.scalars(Register::EXEC) != 0),
            "V_CMP_EQ_I32_e32" => {
                self.set_scalars(Register::VCC, self.compare(Relation::Equal, lanes(0)?, lanes(1)?))
            }
            "SI_CALL" => return Continuation::call(operands.get(2)?),
            "S_ENDPGM" | "SI_RETURN" => return Some(Continuation::Return),
            "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32" => {
                let (value, lane) = (read(1)? as u32, read(2)? as usize % WAVE);
                self.vectors[vgpr(&operands[0])?][lane] = value;
            }
            "GLOBAL_STORE_DWORD_SADDR" => {
                let (offsets, values, base) = (lanes(0)?, lanes(1)?, read(2)?.wrapping_add(read(3)?));
                self.active().for_each(|lane| {
                    self.memory.store(base.wrapping_add(offsets[lane].into()), values[lane])
                });
            }
            "BUFFER_STORE_DWORD_OFFSET" => {
                let (values, wave, offset) = (lanes(0)?, read(2)? as u32, read(3)? as u32);
                self.active().for_each(|lane| self.memory.store(scratch(wave, offset, lane), values[lane]));
            }
            _ if opcode.starts_with("S_CMP_") => {
                self.scc = comparison(opcode)?.holds(read(0)? as i32, read(1)? as i32)
            }
            _ => match vgpr(operands.first()?) {
                Some(index) => {
                    let result = self.vector_result(opcode, &operands)?;
                    self.active().for_each(|lane| self.vectors[index][lane] = result[lane]);
                }
                None => {
                    let result = self.scalar_result(opcode, &operands)?;
                    self.set_scalars(scalar_register(&operands[0])?, result);
                    // Nothing written here reads a carry, so a stray write only has to do harm.
                    if instruction.text().contains("$scc") && opcode != "S_CSELECT_B32" {
                        self.scc = !self.scc;
                    }
                }
            },
        }
        Some(Continuation::Continue)
    }

    fn stand_in(&mut self, signature: &Signature) {
        let clobbered = clobbered_by_call();
        for lane in self.active() {
            let result = stand_in(signature, &|position| self.vectors[position][lane] as i32);
            clobbered.dwords(Bank::Vgpr).for_each(|vgpr| self.vectors[usize::from(vgpr.first)][lane] = JUNK);
            self.vectors[0][lane] = result as u32;
        }
        self.scalars[4..STACK_AND_FRAME_POINTERS.units().start].fill(JUNK);
    }

    fn register(&self, class: ValueClass, number: u8) -> PerThread {
        std::array::from_fn(|lane| match class {
            ValueClass::Scalar => self.scalars.get(usize::from(number)).map_or(0, |&value| value as i32),
            ValueClass::Vector => self.vectors[usize::from(number)][lane] as i32,
        })
    }

    fn active_threads(&self) -> [bool; THREADS] {
        std::array::from_fn(|lane| self.scalars(Register::EXEC) >> lane & 1 == 1)
    }

    fn result(&self) -> PerThread {
        if self.is_kernel {
            std::array::from_fn(|lane| self.memory.load(4 * lane as u64) as i32)
        } else {
            self.register(ValueClass::Vector, 0)
        }
    }

    fn memory(&self) -> &WordMemory {
        &self.memory
    }
}

/// Scratch is interleaved by lane. A scalar offset counts the whole wave's bytes, and an immediate
/// one counts a single lane's.
fn scratch(wave_offset: u32, offset: u32, lane: usize) -> u64 {
    SCRATCH + u64::from(wave_offset) + u64::from(offset) * WAVE as u64 + 4 * lane as u64
}

fn vgpr(operand: &Operand) -> Option<usize> {
    Register::of(operand).filter(|register| register.bank == Bank::Vgpr).map(|register| register.first.into())
}

fn scalar_register(operand: &Operand) -> Option<Register> {
    Register::of(operand).filter(|register| !register.is_vector())
}

fn comparison(opcode: &str) -> Option<Relation> {
    let name = opcode.split('_').nth(2)?;
    SCALAR_COMPARISONS.meaning(name).or(VECTOR_COMPARISONS.meaning(name))
}
