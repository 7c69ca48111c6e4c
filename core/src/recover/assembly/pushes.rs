//! Finds the callee saves among pushes and pops, which no compiler comments.

use super::SpillEvidence;
use crate::listing::{AddressValue, Units};
use crate::report::{ReportCode, SlotMove, SlotPlace};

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

    /// Whether this register is saved at this address. For the frame pointer that is the frame's own address,
    /// which a program may pass on, and where no variable starts.
    pub fn is_save_of(&self, register: Option<Units>, address: AddressValue) -> bool {
        let is_there = |save: &SlotMove| {
            matches!(save.place, SlotPlace::Memory(base, _) if base == address.base)
                && save.offset() == i64::from(address.offset)
        };
        !address.is_indexed && self.saves.iter().any(|save| save.register == register && is_there(save))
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
