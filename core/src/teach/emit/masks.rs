//! Writes a function whose threads can take different branches.
//!
//! The blocks run in the order of the text, each for the threads that wait for it. A branch only says which
//! block each thread waits for next, and the code goes back while any thread waits for an earlier one.

use super::MirWriter;
use crate::backend::{BodyText, MachineOperation, MaskStep};
use crate::mir::BlockId;
use crate::regalloc::{SourcePoint, ValueHome};
use crate::teach::program::Operation;

impl MirWriter<'_> {
    pub(super) fn masked_body(&self) -> BodyText {
        // A register that is dead for one thread is live for another.
        let in_registers =
            self.code.set_of(&|value| matches!(self.code.variable(value).home, Some(ValueHome::Register(_))));
        let count = (0..self.flow.blocks.len()).take_while(|&block| !self.is_detour(block)).count();
        let mut body = BodyText::default();
        for block in 0..count {
            let last = self.flow.blocks[block].end - 1;
            let repeated = self.destination(last).filter(|&target| target <= block);
            let successors: Vec<usize> = repeated.into_iter().chain([block + 1]).collect();
            body.text += &self.block_header(block, &successors, &in_registers);
            if block > 0 {
                body.line = self.code.statements[self.flow.blocks[block].start].line;
                self.mask(&mut body, MaskStep::Wake(block));
            }
            for index in self.flow.blocks[block].start..last {
                body.line = self.code.statements[index].line;
                self.statement(&mut body, index);
            }
            self.leave_block(&mut body, block);
            if let Some(target) = repeated {
                self.mask(&mut body, MaskStep::Wake(target));
                self.mask(&mut body, MaskStep::Repeat(BlockId(target as u32)));
            }
        }
        body.text += &self.block_header(count, &[], &in_registers);
        self.mask(&mut body, MaskStep::End);
        body
    }

    /// Writes the last statement, after which every thread waits for something.
    fn leave_block(&self, body: &mut BodyText, block: usize) {
        let last = self.flow.blocks[block].end - 1;
        let statement = &self.code.statements[last];
        body.line = statement.line;
        let operation = if statement.kind.falls_through() && statement.kind.target().is_none() {
            None
        } else {
            Some(self.source.operation_of(statement))
        };
        match (operation, self.destination(last)) {
            (Some(Operation::Return { result, .. }), _) => {
                return self.mask(body, MaskStep::Finish(result.map(|result| self.location(result))));
            }
            (Some(Operation::Branch { comparison, left, right, .. }), Some(target)) => {
                let (left, right) = (self.location(left), self.location(right));
                self.mask(body, MaskStep::Narrow { comparison, left, right });
                if let Some(detour) = self.detour(last) {
                    (detour.start..detour.end - 1).for_each(|index| self.statement(body, index));
                }
                self.mask(body, MaskStep::WaitFor(target));
                self.mask(body, MaskStep::Others);
            }
            (_, Some(target)) => return self.mask(body, MaskStep::WaitFor(target)),
            (_, None) => self.statement(body, last),
        }
        self.mask(body, MaskStep::WaitFor(block + 1));
    }

    /// The block that a branch or a jump leads to in the end.
    fn destination(&self, statement: usize) -> Option<usize> {
        let jump = self.detour(statement).map_or(statement, |detour| detour.end - 1);
        Some(self.flow.block_of(self.flow.target(jump)?))
    }

    /// The statements that an allocator put on a branch's edge. The last is a jump.
    fn detour(&self, branch: usize) -> Option<std::ops::Range<usize>> {
        let block = self.flow.block_of(self.flow.target(branch)?);
        if self.is_detour(block) { Some(self.flow.blocks[block].clone()) } else { None }
    }

    /// Such blocks come after all others.
    fn is_detour(&self, block: usize) -> bool {
        matches!(self.code.statements[self.flow.blocks[block].start].origin, SourcePoint::Taken(_))
    }

    fn mask(&self, body: &mut BodyText, step: MaskStep) {
        self.backend.select(self.facts, body, MachineOperation::Mask(step));
    }
}
