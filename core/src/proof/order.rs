//! How the instructions of a pair of blocks line up, and where their threads rejoin.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::model::Side;
use super::op::{MaskUse, Op, TermOperator};
use super::program::{BlockPair, DecodedFunction, DecodedStep, NoteKind, Program};
use crate::mir::Instruction;

/// How a block's opaque instructions compare with those before.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum EventOrder {
    #[default]
    Kept,
    /// Some were added or removed, so only those with the same operands pair up.
    Gapped,
    /// Some were moved or changed, so even then a pair may be none, and a mismatch is no evidence.
    Mixed,
}

/// Whether some block has more stores than before, and whether some has fewer.
#[derive(Clone, Copy, Default)]
pub struct StoreChanges {
    are_gained: bool,
    are_lost: bool,
}

/// A load or store, by hashes of more and more of it, and by how many instructions of other kinds precede it.
struct AccessSummary {
    opcode: u64,
    form: u64,
    text: u64,
    opaque: u32,
    calls: u32,
    stores: bool,
}

impl StoreChanges {
    pub fn of(program: &Program) -> Self {
        let mut stores = StoreChanges::default();
        if !program.convention.builds_frame() {
            for at in 0..program.blocks.len() {
                let [old, new] =
                    Side::BOTH.map(|side| program.accesses(side, at).iter().filter(|it| it.stores).count());
                stores.are_gained |= new > old;
                stores.are_lost |= new < old;
            }
        }
        stores
    }
}

impl Program {
    pub(super) fn close_block(&mut self, at: usize) {
        let starts = at
            .checked_sub(1)
            .map_or([0; 2], |previous| self.blocks[previous].steps.clone().map(|steps| steps.end));
        self.blocks[at].steps = [0, 1].map(|side| starts[side]..self.code[side].steps.len());
        self.find_restore_after_loop(at);
        let block = &mut self.blocks[at];
        let uses = self.code[0].steps[block.steps[0].clone()].iter().filter_map(|step| step.traits.mask_use);
        let leading =
            uses.filter(|it| !matches!(it, MaskUse::Flips | MaskUse::Sets)).take_while(|it| it.rejoins());
        block.leading_restores = if block.predecessors.is_empty() { 0 } else { leading.count() as u32 };
        block.awaits_lanes = block.leading_restores > 0;
        self.note_spills_before_restore(at);
        self.pair_twins(at);
    }

    pub(super) fn compare_order(&mut self, at: usize, stores: StoreChanges) {
        self.blocks[at].order = self.order_in(at);
        // Building a frame moves nothing of the program's.
        if !self.convention.builds_frame() {
            self.blocks[at].rearranges_accesses = self.rearranges_accesses(at, stores);
        }
        let is_late = !self.convention.builds_frame() && self.code[0].classes.is_empty();
        self.blocks[at].misleads =
            self.blocks[at].order == EventOrder::Mixed || is_late && self.drops_needless_step(at);
    }

    /// The loads and stores of a block, but for those that name a spill slot.
    fn accesses(&self, side: Side, at: usize) -> Vec<AccessSummary> {
        let (code, steps) = (&self.code[side as usize], self.blocks[at].steps[side as usize].clone());
        let (mut found, mut opaque, mut calls) = (Vec::new(), 0, 0);
        for index in steps {
            let (step, instruction) = (&code.steps[index], code.instruction(index));
            opaque += u32::from(step.traits.opaque);
            calls += u32::from(step.traits.calls);
            let ops = code.ops(step);
            let stores = ops.iter().any(|op| matches!(op, Op::Store(..)));
            if (stores || ops.iter().any(|op| matches!(op, Op::Load(..))))
                && !self.layout.names_slot(side, ops)
            {
                let numbers = instruction.operands().filter_map(|operand| operand.immediate());
                let form = numbers.fold(0, |hash, number| FxBuildHasher.hash_one((hash, number)));
                let opcode = FxBuildHasher.hash_one(instruction.opcode());
                found.push(AccessSummary {
                    opcode,
                    form,
                    text: code.fingerprint(index),
                    opaque,
                    calls,
                    stores,
                });
            }
        }
        found
    }

    /// No pass has a reason to drop or add a store and nothing else, or to move one past a call.
    fn rearranges_accesses(&self, at: usize, stores: StoreChanges) -> bool {
        let [old, new] = Side::BOTH.map(|side| self.accesses(side, at));
        let is_permuted = |key: fn(&AccessSummary) -> (u64, u64)| {
            let [mut old, mut new] = [&old, &new].map(|list| list.iter().map(key).collect::<Vec<_>>());
            let differs = old != new;
            old.sort_unstable();
            new.sort_unstable();
            differs && old == new
        };
        let place = |it: &AccessSummary| (it.opcode, it.opaque);
        if old.iter().map(place).eq(new.iter().map(place)) {
            return is_permuted(|it| (it.opcode, it.text)) || is_permuted(|it| (it.opcode, it.form));
        }
        if old.len() == new.len() {
            let [mut old, mut new] = [old, new].map(|list| {
                list.iter().map(|it| (it.text, it.calls * u32::from(it.stores))).collect::<Vec<_>>()
            });
            old.sort_unstable();
            new.sort_unstable();
            return old == new || !old.iter().map(|it| it.0).eq(new.iter().map(|it| it.0));
        }
        let (few, many, may_be_elsewhere) =
            if new.len() < old.len() { (new, old, stores.are_gained) } else { (old, new, stores.are_lost) };
        let mut kept = few.iter().peekable();
        let mut extra = many
            .iter()
            .filter(|it| kept.next_if(|own| place(own) == place(it) && own.form == it.form).is_none());
        may_be_elsewhere || !extra.all(|it| it.stores) || kept.next().is_some()
    }

    /// Whether the block has lost an instruction that LLVM can see to be needless and the checker cannot:
    /// a move of the constant that a branch has just tested for, or the masking of a comparison's result.
    fn drops_needless_step(&self, at: usize) -> bool {
        let block = &self.blocks[at];
        let has_lost = |is_of_kind: &dyn Fn(usize, &[Op]) -> bool| {
            let [old, new] = [0, 1].map(|side| {
                let (code, steps) = (&self.code[side], block.steps[side].clone());
                code.steps[steps].iter().filter(|step| is_of_kind(side, code.ops(step))).count()
            });
            new < old
        };
        let moves_constant = |_, ops: &[Op]| {
            matches!(ops.first(), Some(Op::Constant(_)))
                && ops
                    .iter()
                    .all(|op| matches!(op, Op::Constant(_) | Op::Apply(..) | Op::Write(..) | Op::Undefined))
        };
        let applies_mask = |side: usize, ops: &[Op]| {
            let mask = self.masks.map(|masks| masks[side].enabled[0]);
            ops.iter().any(|op| matches!(op, Op::Apply(TermOperator::And, ..)))
                && ops.iter().any(|op| matches!(*op, Op::Read(location) if Some(location) == mask))
        };
        let follows_test = matches!(block.predecessors[..], [test] if self.blocks[test].successors.len() > 1);
        follows_test && has_lost(&moves_constant) || self.convention.had_frame() && has_lost(&applies_mask)
    }

    /// A loop that branches on the mask ends with no thread enabled. Unless spill code has borrowed
    /// the mask since, the first copy into it brings them all back.
    fn find_restore_after_loop(&mut self, at: usize) {
        let &[latch] = &self.blocks[at].predecessors[..] else { return };
        let BlockPair { steps, successors, .. } = &self.blocks[latch];
        let branches = self.code[0].steps[steps[0].clone()]
            .iter()
            .any(|step| step.traits.mask_use == Some(MaskUse::Branches));
        if !branches || !successors.iter().any(|&next| next <= latch && next != at) {
            return;
        }
        for (code, steps) in self.code.iter_mut().zip(self.blocks[at].steps.clone()) {
            let mut is_borrowed = false;
            for DecodedStep { traits, .. } in
                code.steps[steps].iter_mut().filter(|step| step.traits.writes_mask)
            {
                match traits.mask_use {
                    None => is_borrowed = true,
                    Some(MaskUse::Flips) => {}
                    Some(MaskUse::Sets) if is_borrowed => is_borrowed = false,
                    Some(MaskUse::Sets) => {
                        traits.mask_use = Some(MaskUse::Restores);
                        break;
                    }
                    Some(_) => break,
                }
            }
        }
    }

    fn order_in(&self, at: usize) -> EventOrder {
        let [before, after] = &self.code;
        let opaque = |side: usize| {
            self.blocks[at].steps[side].clone().filter(move |&step| self.code[side].steps[step].traits.opaque)
        };
        let key = |code: &DecodedFunction, step| {
            code.ops(&code.steps[step])
                .iter()
                .find_map(|op| if let Op::Opaque(key) = *op { Some(key) } else { None })
        };
        if !opaque(0).map(|step| key(before, step)).eq(opaque(1).map(|step| key(after, step))) {
            let [old, new] = [0, 1]
                .map(|side| opaque(side).map(|step| self.code[side].fingerprint(step)).collect::<Vec<_>>());
            let (few, mut many) =
                if old.len() < new.len() { (old, new.into_iter()) } else { (new, old.into_iter()) };
            return if few.into_iter().all(|kept| many.any(|it| it == kept)) {
                EventOrder::Gapped
            } else {
                EventOrder::Mixed
            };
        }
        // The events agree. Instructions or their operands may still have changed places, but not
        // where the opcode changed too: that is the target calling two forms equivalent.
        let changed = opaque(0).zip(opaque(1)).filter(|&(old, new)| {
            let (old, new) = (before.instruction(old), after.instruction(new));
            old != new && old.opcode() == new.opcode()
        });
        // Colouring gives slots each other's numbers.
        let changed = changed.filter(|&(old, new)| {
            let operands = [before.instruction(old), after.instruction(new)].map(Instruction::operands);
            let [old, new] =
                operands.map(|all| all.filter(|it| it.frame_index().is_none()).map(|it| it.value));
            !old.eq(new)
        });
        let changed: Vec<_> = changed.collect();
        let sum = |code: &DecodedFunction, step| {
            code.instruction(step)
                .operands()
                .map(|it| FxBuildHasher.hash_one(it.value))
                .fold(0, u64::wrapping_add)
        };
        let differences = changed.iter().map(|&(old, new)| sum(before, old).wrapping_sub(sum(after, new)));
        let is_permuted = differences.clone().any(|it| it == 0)
            || !changed.is_empty() && differences.fold(0, u64::wrapping_add) == 0;
        // An allocator moves nothing, and what it may swap is known.
        if is_permuted && before.classes.is_empty() { EventOrder::Mixed } else { EventOrder::Kept }
    }

    /// The threads that wait for the restore miss any vector spill or reload ahead of it.
    fn note_spills_before_restore(&mut self, at: usize) {
        let (block, steps) = (&self.blocks[at], &self.code[1].steps);
        let mut restores =
            block.steps[1].clone().filter(|&step| steps[step].traits.mask_use.is_some_and(MaskUse::rejoins));
        if !block.awaits_lanes {
            return;
        }
        let Some(restore) = restores.next() else { return };
        let mut borrowed_mask = false;
        for DecodedStep { id, traits, .. } in &steps[block.steps[1].start..restore] {
            if traits.mask_use == Some(MaskUse::Flips) {
                return;
            }
            borrowed_mask ^= traits.writes_mask;
            if traits.spills_enabled_lanes && !borrowed_mask {
                self.tables.note(Side::After, *id, NoteKind::BeforeRestore(restore));
            }
        }
    }

    /// Pairs computations that both sides have the same number of times in a block, so that a
    /// wrong input is reported where it is first read, and even if the result is never used.
    fn pair_twins(&mut self, at: usize) {
        let mut by_text: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, code) in self.code.iter().enumerate() {
            for step in self.blocks[at].steps[side].clone() {
                if let Some(fingerprint) = code.steps[step].computation {
                    by_text.entry(fingerprint).or_default()[side].push(step);
                }
            }
        }
        for [before, after] in by_text.into_values().filter(|[before, after]| before.len() == after.len()) {
            for (before, after) in before.into_iter().zip(after) {
                self.code[0].steps[before].twin = Some(before as u32);
                self.code[1].steps[after].twin = Some(before as u32);
            }
        }
    }
}
