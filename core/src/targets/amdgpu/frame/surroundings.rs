//! A block as it was before its frame indices were resolved, and what is live in it. Most blocks
//! never need a temporary, so liveness is worked out on demand.

use std::cell::{Cell, OnceCell};
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::flow::{Control, Graph};
use crate::mir::{Block, Function, Instruction, InstructionId};
use crate::targets::amdgpu::code;
use crate::targets::amdgpu::liveness::{live_into, step_back};
use crate::targets::amdgpu::mentions::{Mentions, Role};
use crate::targets::amdgpu::registers::{Register, RegisterSet};

/// The registers that hold the caller's values.
pub struct Kept {
    pub throughout: RegisterSet,
    pub at_returns: RegisterSet,
}

pub struct Surroundings<'a> {
    kept: &'a Kept,
    /// The block's position in the function.
    at: usize,
    code: Vec<(InstructionId, Instruction)>,
    /// With the position of each user of a frame index, last first.
    live_after: OnceCell<Vec<(usize, RegisterSet)>>,
    /// The end of the stretch for which the last answer about SCC holds, and that answer.
    scc: Cell<(usize, bool)>,
}

impl<'a> Surroundings<'a> {
    /// `None` if the block uses no frame index.
    pub fn of(function: &Function, at: usize, kept: &'a Kept) -> Option<Self> {
        let code = || function.instructions_in(&function.blocks()[at]);
        code().any(|(_, each)| each.has_frame_index()).then(|| Self {
            kept,
            at,
            code: code().map(|(id, each)| (id, each.clone())).collect(),
            live_after: OnceCell::new(),
            scc: Cell::new((0, false)),
        })
    }

    pub fn frame_users(&self) -> impl Iterator<Item = (usize, InstructionId)> {
        let users = self.code.iter().enumerate().filter(|(_, (_, each))| each.has_frame_index());
        users.map(|(position, (id, _))| (position, *id))
    }

    pub fn instruction(&self, position: usize) -> &Instruction {
        &self.code[position].1
    }

    /// The users of frame indices must be asked about in order.
    pub fn live_after(&self, position: usize, function: &Function) -> &RegisterSet {
        let all = self.live_after.get_or_init(|| {
            let (mut live, mut all) = (self.live_out(function), Vec::new());
            for (position, (_, instruction)) in self.code.iter().enumerate().skip(position).rev() {
                if instruction.has_frame_index() {
                    all.push((position, live.clone()));
                }
                step_back(&mut live, instruction);
            }
            all
        });
        &all[all.partition_point(|(later, _)| *later > position)].1
    }

    /// Whether SCC is live before an instruction; these too must come in order. Every whole-wave
    /// spill asks, and the next mention of SCC settles it without the liveness of all else.
    pub fn is_scc_live(&self, position: usize, function: &Function) -> bool {
        if position >= self.scc.get().0 {
            let next =
                (position..self.code.len()).find_map(|at| Some((at + 1, reads_scc(self.instruction(at))?)));
            let at_end = || (self.code.len(), self.successors(function).any(has_scc_live_in));
            self.scc.set(next.unwrap_or_else(at_end));
        }
        self.scc.get().1
    }

    fn live_out(&self, function: &Function) -> RegisterSet {
        let mut live = self.kept.throughout.clone();
        self.successors(function).for_each(|next| live.union_with(&live_into(next)));
        if self.code.last().is_some_and(|(_, last)| code::control(last) == Control::Return) {
            live.union_with(&self.kept.at_returns);
        }
        live
    }

    fn successors<'f>(&self, function: &'f Function) -> impl Iterator<Item = &'f Block> {
        Graph::successors_of(function, self.at, &code::control)
            .into_iter()
            .map(|next| &function.blocks()[next])
    }
}

/// `None` if the instruction neither reads nor writes SCC.
fn reads_scc(instruction: &Instruction) -> Option<bool> {
    static NAME: LazyLock<Finder> = LazyLock::new(|| Finder::new("$scc"));
    NAME.find(instruction.text().as_bytes()).filter(|_| !instruction.is_debug())?;
    let roles = Mentions::of(instruction)
        .filter(|&(register, role)| register == Register::SCC && role != Role::Ignored);
    roles.map(|(_, role)| role == Role::Read).max()
}

fn has_scc_live_in(block: &Block) -> bool {
    block.live_ins.iter().any(|live_in| live_in.register == "scc")
}
