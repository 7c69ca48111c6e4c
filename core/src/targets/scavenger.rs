//! Finds a register for the code that replaces a frame index.

use std::cell::OnceCell;

use crate::flow::{Control, Graph};
use crate::isa::{PhysicalRegister, UnitSet};
use crate::mir::{Block, Function, Instruction, InstructionId};

/// How far back LLVM looks for the register that has gone unmentioned the longest.
pub const LOOK_BACK: usize = 25;

/// What a target's code does with its registers.
pub trait RegisterEffects: PhysicalRegister {
    fn control(instruction: &Instruction) -> Control;

    fn live_into(block: &Block) -> UnitSet<Self>;

    /// Turns the registers live after an instruction into those live before it.
    fn step_back(live: &mut UnitSet<Self>, instruction: &Instruction);

    /// The registers that an instruction reads, writes or clobbers.
    fn touched_by(instruction: &Instruction) -> UnitSet<Self>;
}

/// A block as it was before its frame indices were resolved, and what is live in it. Most blocks
/// never need a temporary, so liveness is worked out on demand.
pub struct Scavenger<R: RegisterEffects> {
    /// The block's position in the function.
    pub block: usize,
    pub code: Vec<(InstructionId, Instruction)>,
    /// What is live at its end although no successor lists it.
    kept: UnitSet<R>,
    /// With the position of each user of a frame index, last first.
    live_after: OnceCell<Vec<(usize, UnitSet<R>)>>,
}

impl<R: RegisterEffects> Scavenger<R> {
    /// The caller's values are in some registers `throughout`, and back in others `at_returns`.
    pub fn new(function: &Function, block: usize, throughout: UnitSet<R>, at_returns: UnitSet<R>) -> Self {
        let code = function.instructions_in(&function.blocks()[block]);
        let code: Vec<_> = code.map(|(id, each)| (id, each.clone())).collect();
        let last = code.iter().rfind(|(_, each)| !each.is_debug());
        let returns = last.is_some_and(|(_, last)| R::control(last) == Control::Return);
        let kept = if returns { throughout | at_returns } else { throughout };
        Self { block, code, kept, live_after: OnceCell::new() }
    }

    pub fn instruction(&self, position: usize) -> &Instruction {
        &self.code[position].1
    }

    /// For a user of a frame index. They must be asked about in order.
    pub fn live_after(&self, position: usize, function: &Function) -> UnitSet<R> {
        let all = self.live_after.get_or_init(|| {
            let mut live = self.successors(function).fold(self.kept, |live, next| live | R::live_into(next));
            let mut all = Vec::new();
            for (position, (_, instruction)) in self.code.iter().enumerate().skip(position).rev() {
                if instruction.has_frame_index() {
                    all.push((position, live));
                }
                if !instruction.is_debug() {
                    R::step_back(&mut live, instruction);
                }
            }
            all
        });
        all[all.partition_point(|(later, _)| *later > position)].1
    }

    pub fn live_before(&self, position: usize, function: &Function) -> UnitSet<R> {
        let mut live = self.live_after(position, function);
        R::step_back(&mut live, self.instruction(position));
        live
    }

    pub fn successors<'f>(&self, function: &'f Function) -> impl Iterator<Item = &'f Block> + use<'f, R> {
        Graph::successors_of(function, self.block, &R::control)
            .into_iter()
            .map(|next| &function.blocks()[next])
    }
}

/// The register to borrow when none is free: the one of `candidates` that the `earlier` instructions,
/// nearest first, leave alone the longest.
pub fn longest_idle<'a, R: RegisterEffects>(
    candidates: impl Iterator<Item = R> + Clone,
    mut busy: UnitSet<R>,
    earlier: impl Iterator<Item = &'a Instruction>,
) -> Option<R> {
    let idle = earlier.take(LOOK_BACK).map_while(|instruction| {
        busy |= R::touched_by(instruction);
        busy.first_outside(candidates.clone())
    });
    idle.last()
}
