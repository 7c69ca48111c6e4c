//! What can be said of each pair of blocks before either is run: the order of their instructions,
//! their exits, LLVM's rules for operands, and the notes on liveness.

use rustc_hash::FxHashSet;

use super::liveness::StatedLiveness;
use super::model::Side;
use super::op::Op;
use super::order::StoreChanges;
use super::program::{NoteKind, Program};
use super::rules::OperandRules;

pub struct BlockSurvey {
    program: Program,
    block: usize,
    stores: StoreChanges,
    rules: OperandRules,
    liveness: [StatedLiveness; 2],
}

impl BlockSurvey {
    pub fn new(program: Program) -> Self {
        BlockSurvey {
            block: 0,
            stores: StoreChanges::of(&program),
            rules: OperandRules::new(&program),
            liveness: Side::BOTH.map(|side| StatedLiveness::new(&program, side)),
            program,
        }
    }

    /// Looks at about `budget` instructions. Returns true when none is left.
    pub fn advance(&mut self, budget: usize) -> bool {
        let (program, mut work) = (&mut self.program, 0);
        while self.block < program.blocks.len() && work < budget {
            program.compare_order(self.block, self.stores);
            program.skip_to_landing(self.block);
            program.find_exits(self.block);
            program.note_stray_directives(self.block);
            program.find_unwinding_points(self.block);
            self.rules.check(program, self.block);
            for liveness in &mut self.liveness {
                liveness.follow(program, self.block);
            }
            work += program.blocks[self.block].steps.iter().map(|steps| steps.len() + 1).sum::<usize>();
            self.block += 1;
        }
        self.block == program.blocks.len()
    }

    pub fn finish(self) -> Program {
        let BlockSurvey { mut program, liveness, .. } = self;
        StatedLiveness::conclude(liveness, &mut program);
        program.note_reserved_registers();
        program
    }
}

impl Program {
    /// Only the program itself may write a reserved register, even for a moment.
    fn note_reserved_registers(&mut self) {
        let written = |op: &Op| match *op {
            Op::Write(to, ..) => {
                self.tables.locations.cell(to).filter(|it| self.convention.reserved.contains(it))
            }
            _ => None,
        };
        let [before, after] = &self.code;
        let mut known: FxHashSet<_> = before.ops.iter().filter_map(written).collect();
        if after.ops.iter().filter_map(written).all(|cell| known.contains(&cell)) {
            return;
        }
        let writes = after
            .steps
            .iter()
            .flat_map(|step| after.ops(step).iter().filter_map(written).map(|cell| (step.id, cell)));
        let new: Vec<_> = writes.filter(|&(_, cell)| known.insert(cell)).collect();
        for (id, cell) in new {
            let sentence =
                format!("{} is reserved, so this function may not write it.", self.cell_name(cell));
            self.tables.note(Side::After, id, NoteKind::Illegal(sentence));
        }
    }
}
