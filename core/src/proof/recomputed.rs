//! Instructions that a register allocator makes again where their result is needed, or drops.
//!
//! They cannot pair up in order. But one that only computes gives the same result from the same
//! operands wherever it stands, so it is a function whose name is its opcode.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::effects::EffectBuilder;
use super::model::{CellShape, Model, RegisterCells};
use super::op::{Lanes, Temp};
use crate::isa::Traits;
use crate::mir::{Function, Instruction, Operand, OperandKind};

#[derive(Default)]
pub struct Recomputed {
    /// Those that some block has more or fewer of after allocation, or has elsewhere.
    opcodes: FxHashSet<Box<str>>,
    /// Those of them that a block has more of while it has fewer of another.
    newcomers: FxHashSet<Box<str>>,
    /// The registers that either function writes implicitly, such as the rounding mode.
    written: FxHashSet<Box<str>>,
}

impl Recomputed {
    /// The functions have the same blocks.
    pub fn find(before: &Function, after: &Function, model: &dyn Model) -> Self {
        let mut found = Recomputed::default();
        for (old, new) in before.blocks().iter().zip(after.blocks()) {
            found.compare([(before, old), (after, new)].map(|(function, block)| {
                let code = function.instructions_in(block).map(|(_, instruction)| instruction);
                code.filter(|it| !it.is_debug()).filter_map(|it| model.family(it)).collect()
            }));
        }
        for (_, instruction) in before.instructions().filter(|(_, each)| each.text().contains("implicit-def"))
        {
            for name in instruction.arguments().filter(Operand::is_def).filter_map(|it| it.physical()) {
                if !found.written.contains(name) {
                    found.written.insert(name.into());
                }
            }
        }
        found
    }

    fn compare(&mut self, [old, new]: [Vec<&str>; 2]) {
        if old == new {
            return;
        }
        let mut surplus: FxHashMap<&str, i32> = FxHashMap::default();
        for (opcode, sign) in old.iter().map(|it| (it, -1)).chain(new.iter().map(|it| (it, 1))) {
            *surplus.entry(opcode).or_default() += sign;
        }
        if surplus.values().any(|&count| count < 0) {
            self.newcomers.extend(surplus.iter().filter(|&(_, &count)| count > 0).map(|(&it, _)| it.into()));
        }
        self.opcodes.extend(surplus.into_iter().filter(|&(_, count)| count != 0).map(|(it, _)| it.into()));
        // What is made again in its own block comes later than it did.
        let mut new = new.into_iter().peekable();
        for opcode in old {
            while new.next_if(|&next| self.opcodes.contains(next)).is_some() {}
            if !self.opcodes.contains(opcode) && new.next_if_eq(&opcode).is_none() {
                self.opcodes.insert(opcode.into());
            }
        }
    }
}

impl EffectBuilder<'_> {
    /// `None`, with nothing written, if the instruction is not one of these.
    pub(super) fn recomputed(&mut self, instruction: &Instruction) -> Option<()> {
        let Recomputed { opcodes, newcomers, .. } = &self.tables.recomputed;
        if opcodes.is_empty() || !self.only_computes() {
            return None;
        }
        // One that LLVM does not make again may be an unknown form of the one that is gone, and so no fault.
        let (family, may_be_new) = (self.model.family(instruction)?, self.info?.has(Traits::REMATERIALISES));
        if !opcodes.contains(family) || newcomers.contains(family) && !may_be_new {
            return None;
        }
        let mut name = instruction.opcode().to_owned();
        let (mut sources, mut results) =
            (SmallVec::<[Temp; 8]>::new(), SmallVec::<[RegisterCells; 2]>::new());
        let mut is_per_lane = false;
        for (index, operand) in instruction.operands().enumerate() {
            let place = match operand.kind {
                OperandKind::Physical(_) | OperandKind::Virtual(_) => {
                    self.any_place(&operand).map(|place| self.narrowed(place, index))?
                }
                OperandKind::FrameIndex(index) => {
                    sources.push(self.object(index));
                    continue;
                }
                _ => {
                    name.extend([" ", operand.value]);
                    continue;
                }
            };
            let is_mask =
                self.convention.mask.is_some_and(|mask| mask.iter().any(|&cell| place.contains(cell)));
            let is_about_liveness = operand.is_implicit() && results.iter().any(|part| part.overlaps(place));
            if place.shape == CellShape::Apart {
                if operand.is_def() || self.tables.recomputed.written.contains(operand.physical()?) {
                    return None;
                }
                name.extend([" ", operand.value]);
            } else if is_mask {
                if operand.is_def() || !operand.is_implicit() {
                    return None;
                }
                is_per_lane = true;
            } else if is_about_liveness {
                continue;
            } else if operand.is_def() {
                results.push(place);
            } else if !operand.is_implicit() || self.is_implied(&operand) {
                is_per_lane |= place.first.is_vector();
                sources.extend((0..place.count).map(|word| self.read_source(&operand, place, word)));
            } else if !self.is_beside_its_part(instruction, place) {
                return None;
            }
        }
        // A scalar result of a vector instruction depends on which lanes are enabled.
        if is_per_lane && results.iter().any(|place| !place.first.is_vector()) {
            return None;
        }
        let mut value = self.symbol(&name);
        for source in sources {
            value = self.function("of", value, source);
        }
        let words = results.iter().flat_map(|&place| (0..place.count).map(move |word| (place, word)));
        for (nth, (place, word)) in words.enumerate() {
            let result = self.function(&format!("word {nth}"), value, value);
            self.write_word(place, word, result, Lanes::Enabled);
        }
        Some(())
    }

    /// It touches no memory, or only reads some that never changes.
    fn only_computes(&self) -> bool {
        let harmless = Traits::COMMUTES | Traits::LOADS | Traits::REMATERIALISES;
        self.info.is_some_and(|info| {
            harmless.contains(info.traits) && (self.reads_constant || !info.has(Traits::LOADS))
        })
    }

    /// Whether an implicit operand is a wider register that is named only to keep it live.
    fn is_beside_its_part(&mut self, instruction: &Instruction, whole: RegisterCells) -> bool {
        let mut explicit = instruction.operands().filter(|operand| !operand.is_implicit());
        explicit.any(|operand| self.any_place(&operand).is_some_and(|part| part.overlaps(whole)))
    }
}
