//! An instruction with memory folded into it, stated as the instruction that it was made of.

use smallvec::SmallVec;

use super::effects::EffectBuilder;
use super::model::RegisterCell;
use super::op::Temp;
use crate::mir::Instruction;

/// A register that is nowhere in the state. Its words are values of the current instruction.
pub type StandIn = SmallVec<[Temp; 8]>;

impl EffectBuilder<'_> {
    /// The virtual register that stands for the memory.
    pub const STAND_IN: &'static str = "folded";

    /// Runs `describe` as if `instruction` stood here, with `words` in [`Self::STAND_IN`]. Gives what is
    /// there afterwards.
    pub fn instead(
        &mut self,
        instruction: &Instruction,
        words: StandIn,
        describe: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<StandIn> {
        let own = std::mem::replace(&mut self.info, self.instructions.info(instruction));
        self.stand_in =
            Some((RegisterCell::scalar(0).named(self.tables.names.intern(Self::STAND_IN), true), words));
        let described = describe(self);
        self.info = own;
        described.and(self.stand_in.take()).map(|(_, words)| words)
    }

    pub(super) fn word_of_stand_in(&mut self, cell: RegisterCell) -> Option<&mut Temp> {
        if !cell.is_virtual() {
            return None;
        }
        let (first, words) = self.stand_in.as_mut()?;
        words.get_mut(cell.number().checked_sub(first.number())? as usize)
    }
}
