//! Values that the before function still holds on some path, although LLVM knows that nothing needs them.
//!
//! A run that is to confirm a suspicion forgets them, so that they raise no false alarm. A proof does
//! not, so such a pair is unknown.

use super::execution::Execution;
use super::lanes::{ACTIVE, INACTIVE};
use super::model::Side;
use super::op::MaskUse;
use super::state::{LocationInfo, StateStorage};
use super::value::SymbolicValue;

impl Execution {
    /// On the way from the path's last block to `next`.
    pub(super) fn forget_stale_values(&mut self, next: usize) {
        let Some(&(last, _)) = self.path.last() else { return };
        for &location in &self.machine.program.blocks[last].dead_at_end {
            self.machine.state.set(location, SymbolicValue::UNDEFINED);
        }
        // Building a frame keeps each slot, and so whatever is in it.
        if self.machine.program.convention.builds_frame() {
            return;
        }
        if self.spills_nothing(last) {
            self.forget(|place| matches!(place.storage, StateStorage::Memory(_)));
        }
        self.blur_waiting_threads(last);
        if self.takes_if_and_else(last, next) {
            self.forget(|place| place.storage.is_vector() && place.part == ACTIVE);
        }
    }

    /// The spill of an undefined value is a `KILL`, which does not say whose slot is now undefined.
    fn spills_nothing(&self, block: usize) -> bool {
        let (code, block) = (&self.machine.program.code[0], &self.machine.program.blocks[block]);
        let opcodes = block.steps[0].clone().map(|step| code.instruction(step).opcode());
        opcodes.clone().zip(opcodes.skip(1)).any(|pair| pair == ("IMPLICIT_DEF", "KILL"))
    }

    /// A wave may run both a divergent `if` and its `else`, but no thread does.
    fn takes_if_and_else(&self, between: usize, next: usize) -> bool {
        let program = &self.machine.program;
        let [.., (previous, _), _] = self.path[..] else { return false };
        let block = &program.blocks[between];
        let first = |blocks: &[usize]| blocks.iter().copied().min_by_key(|&at| program.blocks[at].position);
        program.code[0].steps[block.steps[0].clone()].iter().any(|step| step.traits.starts_else)
            && first(&block.predecessors) != Some(previous)
            && first(&block.successors) == Some(next)
    }

    /// The threads that start to wait at a branch hold what the path's threads do, and not what a
    /// whole-wave write has left to those that waited already. The machine cannot tell the two apart.
    fn blur_waiting_threads(&mut self, block: usize) {
        let machine = &mut self.machine;
        let steps = &machine.program.code[0].steps[machine.program.blocks[block].steps[0].clone()];
        if !steps.iter().any(|step| step.traits.mask_use == Some(MaskUse::Branches)) {
            return;
        }
        for location in machine.disturbed.clone() {
            let ([active, inactive], waiting) = (machine.read(location), location.part(INACTIVE));
            if inactive != active
                && inactive != machine.initial.get(waiting)
                && machine.values.written_lanes(active) == 0
            {
                let unknown = machine.unmodelled();
                machine.state.set(waiting, unknown);
            }
        }
    }

    /// Single lanes belong to the wave, so they stay.
    fn forget(&mut self, is_stale: impl Fn(&LocationInfo) -> bool) {
        self.has_forgotten = true;
        let machine = &mut self.machine;
        for (location, place) in machine.locations.iter() {
            if place.side == Side::Before
                && is_stale(place)
                && machine.values.written_lanes(machine.state.get(location)) == 0
            {
                machine.state.set(location, SymbolicValue::UNDEFINED);
            }
        }
    }
}
