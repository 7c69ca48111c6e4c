//! Whether each virtual register has been defined, and not killed since, wherever it is read.

use super::passages::Passages;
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
        let passages = Passages::new(program.blocks.iter().map(|it| (&it.predecessors, &it.successors)));
        let mut faults = Vec::new();
        for (index, history) in self.registers.iter().enumerate() {
            let fault =
                history.fault.or_else(|| history.undefined_read(program, &passages, index, &mut visitor));
            faults.extend(fault.map(|id| (format!("%{}", self.names.get(index as u32)), id)));
        }
        faults
    }
}

impl VirtualRegisterUses {
    fn read(&mut self, block: usize, id: InstructionId) {
        match self.live_at_end.last() {
            Some(&(last, true)) if last == block => {}
            Some(&(last, false)) if last == block => self.fault = self.fault.or(Some(id)),
            _ if self.exposed.last().is_some_and(|&(last, _)| last == block) => {}
            _ => self.exposed.push((block, id)),
        }
    }

    /// Searches back from each read. `visitor` says for each block which register last searched it.
    fn undefined_read(
        &self,
        program: &Program,
        passages: &Passages,
        own: usize,
        visitor: &mut [usize],
    ) -> Option<InstructionId> {
        let ends = &self.live_at_end;
        let mut pending = self.exposed.clone();
        while let Some((block, id)) = pending.pop() {
            if block == 0 {
                return Some(id);
            }
            let last_change = ends[..ends.partition_point(|&(at, _)| at < block)].last();
            let head = passages.head(last_change.map_or(0, |&(at, _)| at), block);
            let passed = head.unwrap_or(block)..block;
            let others = program.blocks[block].predecessors.iter().copied().filter(|it| !passed.contains(it));
            for earlier in others.chain(head) {
                match ends.binary_search_by_key(&earlier, |&(at, _)| at) {
                    Ok(at) if ends[at].1 => {}
                    Ok(_) => return Some(id),
                    Err(_) if visitor[earlier] == own => {}
                    Err(_) => {
                        visitor[earlier] = own;
                        pending.push((earlier, id));
                    }
                }
            }
        }
        None
    }
}
