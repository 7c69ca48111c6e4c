//! What a target can tell from MIR that has no header, as in a paste or a dump, or that is only searched.

use super::TARGETS;
use crate::mir::Instruction;

pub trait PartialMir: Sync {
    /// Parts of the opcodes that move a value to or from a lane, which have no memory operand.
    fn lane_move_words(&self) -> &'static [&'static str];

    /// Parts of the opcodes of spills that are lowered before the frame is.
    fn early_spill_words(&self) -> &'static [&'static str];

    /// What the opcode of one of the target's spill pseudos says of its slot.
    fn pseudo_slot(&self, instruction: &Instruction) -> Option<PseudoSlot>;

    /// `None` if a dump with this body is not the target's.
    fn dump_facts(&self, body: &str, is_laid_out: bool) -> Option<DumpFacts>;
}

pub struct PseudoSlot {
    pub bits: Option<u16>,
    pub stack_id: Option<&'static str>,
}

#[derive(Default)]
pub struct DumpFacts {
    /// Whether nothing calls the function, so that its frame need not keep the stack aligned.
    pub is_entry: bool,
    /// The target's own keys of a `.mir` file.
    pub keys: String,
}

/// Text that does not name its target is put to them all.
pub(crate) fn partial_readers() -> impl Iterator<Item = &'static dyn PartialMir> {
    TARGETS.iter().filter_map(|target| target.partial_mir())
}
