//! What a target can tell from MIR that has no header, as in a paste or a dump, or that is only searched.

use super::TARGETS;
use crate::mir::Instruction;

pub trait PartialMir: Sync {
    /// Parts of the opcodes that move a value to or from a lane, which have no memory operand.
    fn lane_move_words(&self) -> &'static [&'static str] {
        &[]
    }

    /// Parts of the opcodes that early spills become, whose slots are then gone.
    fn lowered_spill_words(&self) -> &'static [&'static str] {
        &[]
    }

    /// Parts of the opcodes of spills that are lowered before the frame is.
    fn early_spill_words(&self) -> &'static [&'static str] {
        &[]
    }

    /// What the opcode of one of the target's spill pseudos says of its slot.
    fn pseudo_slot(&self, _: &Instruction) -> Option<PseudoSlot> {
        None
    }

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
    /// The bytes of a return address on the stack. A dump counts its offsets from below them, and MIR from above.
    pub pushed_by_call: i64,
    pub prologue: Option<Prologue>,
}

/// How far a prologue is seen to take the stack pointer, and what the whole frame is a multiple of.
/// Both count what the call pushed.
pub struct Prologue {
    pub bytes: u64,
    pub alignment: u64,
}

/// Text that does not name its target is put to them all.
pub(crate) fn partial_readers() -> impl Iterator<Item = &'static dyn PartialMir> {
    TARGETS.iter().filter_map(|target| target.partial_mir())
}
