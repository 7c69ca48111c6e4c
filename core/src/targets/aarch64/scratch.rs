//! Which registers the code reads and writes, and so which one can hold the address of a far slot.

use super::FramePlan;
use super::convention::Convention;
use super::registers::{Register, RegisterSet};
use crate::flow::{BitSet, Control, Mentions};
use crate::mir::{Block, Function, Instruction, InstructionId};
use crate::targets::effects::{self, OperandRegister};
use crate::targets::scavenger::{RegisterEffects, Scavenger, longest_idle};
use crate::targets::{Config, shared};

pub enum Scratch {
    Free(Register),
    /// It holds a live value, which must be kept somewhere meanwhile.
    Borrowed(Register),
}

/// Looks at a block when it is first asked about it, as most have no far slot.
#[derive(Default)]
pub struct ScratchFinder {
    /// The block last asked about, and the position in it.
    last: Option<(Scavenger<Register>, usize)>,
    /// By block, for a function that does not promise to list its live-ins.
    inferred_live_out: Option<Vec<BitSet>>,
}

impl ScratchFinder {
    /// A register that may be written just before `id` and read by it. A block's requests must come in order.
    pub fn find(&mut self, plan: &FramePlan, function: &Function, id: InstructionId) -> Option<Scratch> {
        let at = function.position(function.block_of(id)?)?;
        let preserved = plan.survey.convention.preserved_set();
        // A preserved register that is never saved holds the caller's value throughout.
        let unsaved = preserved - plan.saves.registers();
        if self.last.as_ref().is_none_or(|(block, _)| block.block != at) {
            let mut live_out = unsaved;
            if !function.properties().flag("tracksRegLiveness") {
                let inferred =
                    self.inferred_live_out.get_or_insert_with(|| infer_live_out(function, plan.config));
                live_out.extend(inferred[at].iter().map(|number| Register::x(number as u8)));
            }
            self.last = Some((Scavenger::new(function, at, live_out, preserved), 0));
        }
        let (block, position) = self.last.as_mut()?;
        *position += block.code[*position..].iter().position(|(own, _)| *own == id)?;
        // Argument registers are tried last.
        let candidates = (8..31).chain(0..8).map(Register::x);
        let busy = plan.survey.reserved | unsaved | block.live_before(*position, function);
        if let Some(free) = busy.first_outside(candidates.clone()) {
            return Some(Scratch::Free(free));
        }
        let earlier = std::iter::successors(Some(id), |&id| function.previous(id)).map(|id| &function[id]);
        longest_idle(candidates, plan.survey.reserved, earlier).map(Scratch::Borrowed)
    }
}

pub type Effects = effects::Effects<Register>;

impl OperandRegister for Register {
    const DEBUG_VALUES_READ: bool = false;

    fn named(name: &str) -> RegisterSet {
        RegisterSet::named(name)
    }

    fn clobbered(mask: &str) -> RegisterSet {
        Convention::of_mask(mask).map(Convention::clobbered).unwrap_or_default()
    }
}

impl RegisterEffects for Register {
    fn control(instruction: &Instruction) -> Control {
        shared::control(&super::ISA, instruction)
    }

    fn live_into(block: &Block) -> RegisterSet {
        block
            .live_ins
            .iter()
            .fold(RegisterSet::default(), |live, each| live | RegisterSet::named(&each.register))
    }

    fn step_back(live: &mut RegisterSet, instruction: &Instruction) {
        let Effects { read, written } = Effects::of(instruction);
        *live = (*live - written) | read;
    }

    fn touched_by(instruction: &Instruction) -> RegisterSet {
        let Effects { read, written } = Effects::of(instruction);
        read | written
    }
}

/// By block, the numbers of the general registers that later code reads.
fn infer_live_out(function: &Function, config: &Config) -> Vec<BitSet> {
    let mut mentions = Mentions::default();
    for (at, block) in function.blocks().iter().enumerate() {
        for (_, instruction) in function.instructions_in(block) {
            let effects = Effects::of(instruction);
            for number in 0..31 {
                if effects.read.overlaps(Register::x(number)) {
                    mentions.read(at, number.into());
                }
                if effects.written.overlaps(Register::x(number)) {
                    mentions.write(at, number.into());
                }
            }
        }
    }
    mentions.live_out(&config.graph(function).predecessors)
}
