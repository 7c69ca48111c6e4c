//! Finds the callee saves among pushes and pops, which no compiler comments.

use super::SpillEvidence;
use crate::report::{ReportCode, SlotMove};

#[derive(Default)]
pub(super) struct Pushes {
    /// The first push of each register that belongs to the caller. One at another address only aligns the stack.
    saves: Vec<SlotMove>,
    /// Every push and pop of a register.
    all: Vec<SlotMove>,
}

impl Pushes {
    /// `is_save` says that it stores a register which belongs to the caller.
    pub fn add(&mut self, found: SlotMove, is_save: bool) {
        if is_save && self.saves.iter().all(|save| save.register != found.register) {
            self.saves.push(found);
        }
        self.all.push(found);
    }

    /// Adds the saves to `code.moves`, with the pops or the loads that restore them.
    pub fn add_saves(&self, code: &mut ReportCode, evidence: SpillEvidence) {
        let key = |each: &SlotMove| (each.place, each.offset(), each.register);
        let belongs = |each: &SlotMove| self.saves.iter().any(|save| key(save) == key(each));
        code.moves.extend(self.all.iter().copied().filter(belongs));
        for each in code.moves.iter_mut().filter(|each| belongs(each)) {
            (each.is_spill, each.is_save, each.is_inferred) = (true, true, evidence == SpillEvidence::None);
        }
    }
}
