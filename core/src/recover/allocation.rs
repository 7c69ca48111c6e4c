//! Pairs the instructions on either side of a register allocator.
//!
//! It changes nearly every register, so operands say little. But it keeps the order of all that computes,
//! and only copies, spill code and instructions without sources come and go. So those are paired last,
//! each kind between the pairs that are known by then.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use super::attribution::spill_at;
use super::matching::{self, IndexPair};
use crate::mir::{Instruction, ObjectKind, Operand, OperandKind};
use crate::report::{Analysis, Direction};

/// How many instructions further on a partner is looked for.
const LOOKAHEAD: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum InstructionRole {
    Fixed,
    /// It has no virtual source, so it may be made again elsewhere.
    Remakable,
    Copy,
    Debug,
}

pub(super) struct Allocated<'a> {
    sides: [&'a Analysis<'a>; 2],
    /// By side and position: its kind, and a hash of all but its registers.
    shapes: [Vec<(InstructionRole, u64)>; 2],
    /// Each virtual register, with where an instruction of the after function has it.
    seen: FxHashSet<(&'a str, u64)>,
    /// By block, the pairs so far, counted from the start of the function.
    pairs: Vec<Vec<IndexPair>>,
}

impl<'a> Allocated<'a> {
    /// `None` unless virtual registers were given physical ones or slots between the two.
    pub fn between(before: &'a Analysis<'a>, after: &'a Analysis<'a>, blocks: &[IndexPair]) -> Option<Self> {
        if !allocates(before, after) {
            return None;
        }
        let sides = [before, after];
        let mut allocated =
            Self { sides, shapes: shapes(sides), seen: FxHashSet::default(), pairs: Vec::new() };
        allocated.pairs.resize(after.code.blocks.len(), Vec::new());
        allocated.refine(blocks, |own, old, new| own.alike(InstructionRole::Fixed, old, new));
        allocated.refine(blocks, |own, old, new| own.alike(InstructionRole::Remakable, old, new));
        allocated.refine(blocks, Self::folded);
        allocated.note_registers();
        allocated.refine(blocks, Self::copies);
        allocated.refine(blocks, |own, old, new| own.alike(InstructionRole::Debug, old, new));
        Some(allocated)
    }

    /// For a block of the after function. Indices count from the start of either range.
    pub fn pairs(&self, block: usize, old: usize, new: usize) -> Vec<IndexPair> {
        self.pairs[block].iter().map(|&(from, to)| (from - old, to - new)).collect()
    }

    /// Adds what `find` pairs in each stretch that has no pairs yet.
    fn refine(
        &mut self,
        blocks: &[IndexPair],
        find: impl Fn(&Self, Range<usize>, Range<usize>) -> Vec<IndexPair>,
    ) {
        for &(from, to) in blocks {
            let (old, new) = (&self.sides[0].code.blocks[from], &self.sides[1].code.blocks[to]);
            let (mut refined, mut next) = (Vec::new(), (old.start, new.start));
            for pair in self.pairs[to].iter().copied().map(Some).chain([None]) {
                let end = pair.unwrap_or((old.end, new.end));
                if next.0 < end.0 && next.1 < end.1 {
                    refined.extend(find(self, next.0..end.0, next.1..end.1));
                }
                refined.extend(pair);
                next = (end.0 + 1, end.1 + 1);
            }
            self.pairs[to] = refined;
        }
    }

    fn alike(&self, kind: InstructionRole, old: Range<usize>, new: Range<usize>) -> Vec<IndexPair> {
        let of_kind = |side: usize, range: Range<usize>| -> (Vec<usize>, Vec<u64>) {
            let shapes = range.map(|at| (at, self.shapes[side][at]));
            shapes.filter(|(_, shape)| shape.0 == kind).map(|(at, shape)| (at, shape.1)).unzip()
        };
        let (old, new) = (of_kind(0, old), of_kind(1, new));
        matching::longest_common(&old.1, &new.1)
            .into_iter()
            .map(|(from, to)| (old.0[from], new.0[to]))
            .collect()
    }

    /// An instruction that went, and one that reads or writes a slot in place of a register.
    fn folded(&self, old: Range<usize>, new: Range<usize>) -> Vec<IndexPair> {
        in_order(old, new, |from, to| {
            let opcodes = [self.instruction(0, from).opcode(), self.instruction(1, to).opcode()];
            matches!(self.shapes[0][from].0, InstructionRole::Fixed | InstructionRole::Remakable)
                && opcodes[0].get(..3) == opcodes[1].get(..3)
                && spill_at(self.sides[1], to).is_some_and(|(_, access)| access.register.is_none())
        })
    }

    fn note_registers(&mut self) {
        for (from, to) in self.pairs.concat() {
            let (old, new) = (self.instruction(0, from), self.instruction(1, to));
            // Folding keeps the results in their places.
            let count = if old.opcode() == new.opcode() { usize::MAX } else { new.definitions().count() };
            for (old, new) in old.operands().zip(new.operands()).take(count) {
                if let Some((name, place)) = self.placement(&old, &new) {
                    self.seen.extend([(name, place), (name, ANYWHERE)]);
                }
            }
        }
    }

    /// A copy stays one, or becomes the store or the reload of the physical register that it names.
    fn copies(&self, old: Range<usize>, new: Range<usize>) -> Vec<IndexPair> {
        in_order(old, new, |from, to| {
            let (old, new) = (self.instruction(0, from), self.instruction(1, to));
            let (InstructionRole::Copy, Some(result), Some(source)) =
                (self.shapes[0][from].0, old.operand(0), old.operand(1))
            else {
                return false;
            };
            if let Some((_, access)) = spill_at(self.sides[1], to) {
                let fixed = if access.direction == Direction::Store { source } else { result };
                return fixed.physical().is_some() && new.operands().any(|it| it.kind == fixed.kind);
            }
            let fits = |old: &Operand, at| new.operand(at).is_some_and(|new| self.fits(old, &new));
            let is_fixed = |operand: &Operand| operand.physical().is_some();
            let (result_fits, source_fits) = (fits(&result, 0), fits(&source, 1));
            // A value that only copies name has not been seen anywhere.
            self.shapes[1][to].0 == InstructionRole::Copy
                && (result_fits || source_fits)
                && (result_fits || !is_fixed(&result) && !self.was_seen(&result))
                && (source_fits || !is_fixed(&source) && !self.was_seen(&source))
        })
    }

    fn fits(&self, old: &Operand<'a>, new: &Operand) -> bool {
        old.kind == new.kind
            || old.virtual_register().zip(new.virtual_register()).is_some_and(|(a, b)| a.name == b.name)
            || self.placement(old, new).is_some_and(|placed| self.seen.contains(&placed))
    }

    fn was_seen(&self, operand: &Operand<'a>) -> bool {
        operand.virtual_register().is_some_and(|register| self.seen.contains(&(register.name, ANYWHERE)))
    }

    /// A virtual register, and a number for the register in which it starts if `new` stands for `old`.
    fn placement(&self, old: &Operand<'a>, new: &Operand) -> Option<(&'a str, u64)> {
        let (register, budget) = (old.virtual_register()?, self.sides[1].code.budget?);
        let place = match new.kind {
            OperandKind::Virtual(other) => FxBuildHasher.hash_one(other.name),
            OperandKind::Physical(name) => match budget.registers().physical(name) {
                Some(units) => {
                    let part = register.sub_register.and_then(|name| budget.sub_register(name));
                    units.first.wrapping_sub(part.map_or(0, |(first, _)| first)).into()
                }
                None => FxBuildHasher.hash_one(name),
            },
            _ => return None,
        };
        Some((register.name, place))
    }

    fn instruction(&self, side: usize, position: usize) -> &'a Instruction {
        let side = self.sides[side];
        &side.function[side.ids[position]]
    }
}

/// Stands for any register in [`Allocated::seen`].
const ANYWHERE: u64 = u64::MAX;

/// A pass that lowers spills adds physical registers too, and perhaps slots for callee saves.
fn allocates(before: &Analysis, after: &Analysis) -> bool {
    let [old, new] = [before, after].map(|side| {
        let physical = side.code.touches.iter().filter(|touch| touch.units.is_physical()).count();
        (physical, side.code.touches.len() - physical)
    });
    let has_own_slot = |side: &Analysis, other: &Analysis| {
        let mut slots = side.function.frame().objects().filter(|object| object.kind == ObjectKind::SpillSlot);
        slots.any(|slot| {
            slot.callee_saved_register.is_none() && other.function.frame().get(slot.index).is_none()
        })
    };
    let is_rewritten = new.0 > old.0 && new.1 < old.1;
    is_rewritten || old.1 > 0 && has_own_slot(after, before) && !has_own_slot(before, after)
}

fn shapes(sides: [&Analysis; 2]) -> [Vec<(InstructionRole, u64)>; 2] {
    let mut remakable = FxHashSet::default();
    let mut shapes = sides.map(|side| {
        let shapes = side.function.instructions().map(|(_, instruction)| match instruction.opcode() {
            _ if instruction.is_debug() => (InstructionRole::Debug, shape(instruction)),
            opcode if opcode.ends_with("COPY") || opcode == "KILL" => (InstructionRole::Copy, 0),
            _ => (InstructionRole::Fixed, shape(instruction)),
        });
        shapes.collect::<Vec<_>>()
    });
    for ((_, instruction), &(_, shape)) in sides[0].function.instructions().zip(&shapes[0]) {
        let is_virtual = |operand: Operand| operand.virtual_register().is_some();
        if instruction.definitions().any(is_virtual) && !instruction.arguments().any(is_virtual) {
            remakable.insert(shape);
        }
    }
    for (kind, shape) in shapes.iter_mut().flatten() {
        if *kind == InstructionRole::Fixed && remakable.contains(shape) {
            *kind = InstructionRole::Remakable;
        }
    }
    shapes
}

fn shape(instruction: &Instruction) -> u64 {
    let mut hasher = FxHasher::default();
    instruction.opcode().hash(&mut hasher);
    for operand in instruction.operands().filter(|operand| !operand.is_implicit()) {
        if !matches!(operand.kind, OperandKind::Physical(_) | OperandKind::Virtual(_)) {
            operand.value.hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Gives each of `old` the first of `new` that fits and follows the last one taken.
fn in_order(old: Range<usize>, mut new: Range<usize>, fits: impl Fn(usize, usize) -> bool) -> Vec<IndexPair> {
    let mut pairs = Vec::new();
    for from in old {
        if let Some(to) = new.clone().take(LOOKAHEAD).find(|&to| fits(from, to)) {
            pairs.push((from, to));
            new.start = to + 1;
        }
    }
    pairs
}
