//! One measure of time for both functions.
//!
//! The after function's instructions are counted in layout order, debug instructions aside. The one at
//! position `p` reads at time `2p` and writes at `2p + 1`. An instruction of the before function has the times
//! of its partner or, if it is gone, the first time after the last instruction that stayed.

use std::ops::Range;

use crate::mir::{Function, Instruction, InstructionId};
use crate::proof::Side;
use crate::report::Analysis;

pub(super) struct Clock {
    /// By position in the after function.
    pub ids: Vec<InstructionId>,
    /// By block, its times.
    pub blocks: Vec<Range<u32>>,
    /// By side and id. Those of the before function count its debug instructions too.
    positions: [Vec<Option<u32>>; 2],
    /// By position in the before function, when it reads and when it writes.
    before: Vec<[u32; 2]>,
    /// By side and position, how many earlier instructions both sides have, copies aside.
    gaps: [Vec<u32>; 2],
}

impl Clock {
    pub fn new(before: &Analysis, after: &Function) -> Self {
        let (mut ids, mut blocks) = (Vec::new(), Vec::new());
        for block in after.blocks() {
            let start = 2 * ids.len() as u32;
            ids.extend(after.instructions_in(block).filter(|(_, it)| !it.is_debug()).map(|(id, _)| id));
            blocks.push(start..2 * ids.len() as u32);
        }
        let count = before.function.id_count().max(after.id_count());
        let positions = [&before.ids, &ids].map(|ids| {
            let mut positions = vec![None; count];
            (0..).zip(ids).for_each(|(position, id)| positions[id.index()] = Some(position));
            positions
        });
        let is_anchor = |id: InstructionId| {
            positions.iter().all(|side| side[id.index()].is_some()) && !is_copy(&before.function[id])
        };
        let gaps = [&before.ids, &ids].map(|ids| {
            let mut anchors = 0;
            let mut next = |&id: &InstructionId| {
                let earlier = anchors;
                anchors += u32::from(is_anchor(id));
                earlier
            };
            ids.iter().map(&mut next).collect()
        });

        let mut times = Vec::with_capacity(before.ids.len());
        for (at, block) in before.code.blocks.iter().enumerate() {
            let within = blocks.get(at).cloned().unwrap_or_default();
            let mut next = within.start;
            for id in &before.ids[block.clone()] {
                match positions[Side::After as usize][id.index()] {
                    Some(position) => {
                        times.push([2 * position, 2 * position + 1]);
                        next = 2 * position + 2;
                    }
                    None => times.push([next.min(last(&within)); 2]),
                }
            }
        }
        Self { ids, blocks, positions, before: times, gaps }
    }

    pub fn after_position(&self, id: InstructionId) -> Option<u32> {
        *self.positions[Side::After as usize].get(id.index())?
    }

    pub fn before_position(&self, id: InstructionId) -> Option<u32> {
        *self.positions[Side::Before as usize].get(id.index())?
    }

    /// When an instruction reads, and when it writes.
    pub fn times(&self, side: Side, id: InstructionId) -> [u32; 2] {
        let position = self.position(side, id);
        if side == Side::Before { self.before[position] } else { [0, 1].map(|it| 2 * position as u32 + it) }
    }

    /// The time of a point of the before function, which has two for each instruction too.
    pub fn time_of_point(&self, point: u32) -> u32 {
        self.before[point as usize / 2][point as usize % 2]
    }

    /// Whether only copies and spill code lie between two instructions.
    pub fn are_neighbours(&self, before: InstructionId, after: InstructionId) -> bool {
        self.gaps[0][self.position(Side::Before, before)] == self.gaps[1][self.position(Side::After, after)]
    }

    fn position(&self, side: Side, id: InstructionId) -> usize {
        self.positions[side as usize].get(id.index()).copied().flatten().unwrap_or(0) as usize
    }
}

/// The last time of a block. An empty one has only its start.
pub(super) fn last(block: &Range<u32>) -> u32 {
    block.end.saturating_sub(1).max(block.start)
}

pub(super) fn is_copy(instruction: &Instruction) -> bool {
    instruction.opcode().ends_with("COPY")
}
