//! Whether each virtual register has been defined, and not killed since, wherever it is read.

use rustc_hash::FxHashMap;

use super::program::{Interner, Program};
use crate::mir::{Flags, Instruction, InstructionId};

#[derive(Default)]
pub struct VirtualLiveness {
    names: Interner,
    registers: Vec<VirtualRegisterUses>,
}

#[derive(Default)]
struct VirtualRegisterUses {
    /// For each block that defines or kills it, in order, whether it is live at the end.
    live_at_end: Vec<(usize, bool)>,
    /// The first read in each block that relies on the blocks before.
    exposed: Vec<(usize, InstructionId)>,
    fault: Option<InstructionId>,
}

impl VirtualLiveness {
    /// Instructions must come in order.
    pub fn follow(&mut self, block: usize, id: InstructionId, instruction: &Instruction) {
        let mut changes = smallvec::SmallVec::<[(usize, bool); 4]>::new();
        for operand in instruction.operands() {
            let Some(register) = operand.virtual_register() else { continue };
            let index = self.names.intern(register.name) as usize;
            if index == self.registers.len() {
                self.registers.push(VirtualRegisterUses::default());
            }
            // To write a part is to read the rest.
            let reads = !operand.is_def() || register.sub_register.is_some();
            if reads && !operand.flags.intersects(Flags::UNDEF | Flags::INTERNAL) {
                self.registers[index].read(block, id);
            }
            if operand.is_def() || operand.is_killed() {
                changes.push((index, operand.is_def() && !operand.is_dead()));
            }
        }
        changes.sort_by_key(|&(_, is_live)| is_live);
        for (index, is_live) in changes {
            let ends = &mut self.registers[index].live_at_end;
            ends.pop_if(|(last, _)| *last == block);
            ends.push((block, is_live));
        }
    }

    /// Each register that is read where it may be dead, with such a read.
    pub fn faults(&self, program: &Program) -> Vec<(String, InstructionId)> {
        let mut visitor = vec![usize::MAX; program.blocks.len()];
        let mut faults = Vec::new();
        for (index, history) in self.registers.iter().enumerate() {
            let fault = history.fault.or_else(|| history.undefined_read(program, index, &mut visitor));
            faults.extend(fault.map(|id| (format!("%{}", self.names.get(index as u32)), id)));
        }
        faults
    }
}

impl VirtualRegisterUses {
    fn read(&mut self, block: usize, id: InstructionId) {
        match self.live_at_end.last() {
            Some(&(last, is_live)) if last == block => self.fault = self.fault.or((!is_live).then_some(id)),
            _ if self.exposed.last().is_some_and(|&(last, _)| last == block) => {}
            _ => self.exposed.push((block, id)),
        }
    }

    /// Searches back from each read. `visitor` says for each block which register last searched it.
    fn undefined_read(&self, program: &Program, own: usize, visitor: &mut [usize]) -> Option<InstructionId> {
        let ends: FxHashMap<usize, bool> = match self.exposed.is_empty() {
            true => return None,
            false => self.live_at_end.iter().copied().collect(),
        };
        let mut pending = self.exposed.clone();
        while let Some((block, id)) = pending.pop() {
            if block == 0 {
                return Some(id);
            }
            for &earlier in &program.blocks[block].predecessors {
                match ends.get(&earlier) {
                    Some(true) => {}
                    Some(false) => return Some(id),
                    None if visitor[earlier] == own => {}
                    None => {
                        visitor[earlier] = own;
                        pending.push((earlier, id));
                    }
                }
            }
        }
        None
    }
}
